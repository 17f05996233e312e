"""A command that writes a file loses none."""

import os
import subprocess
import sys

import pytest

from bounds.frontends import commands

MAIN = r"""\documentclass{article}\usepackage{macros}\begin{document}
\input{intro} Let $x > 0$. Then \[ x + 1 \ge 2\sqrt{x}. \]
\end{document}
"""


@pytest.fixture
def thesis(tmp_path):
    for name, text in {"main.tex": MAIN, "intro.tex": "Only prose.", "macros.sty": "%"}.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.fixture
def no_work(monkeypatch):
    monkeypatch.setattr(commands, "run", lambda *_: pytest.fail("it began to check"))
    monkeypatch.setattr(commands.api, "compare", lambda **_: pytest.fail("it began to simulate"))


@pytest.mark.parametrize("target", ["main.tex", ""])
@pytest.mark.parametrize("name", ["main.tex", "intro.tex", "macros.sty", "link", "hard-link"])
def test_a_file_that_was_read_is_not_replaced_even_by_force(command, thesis, no_work, target, name):
    (thesis / "link").symlink_to("intro.tex")
    os.link(thesis / "intro.tex", thesis / "hard-link")
    before = (thesis / name).read_text()
    status, output = command("latex", thesis / target, "-o", thesis / name, "--force")
    assert (status, (thesis / name).read_text()) == (2, before)
    assert "is an input" in output


@pytest.mark.parametrize("words", [["latex", "markov"], ["report", "markov"], ["compare"]])
@pytest.mark.parametrize(
    ("name", "cause"), [("intro.tex", "--force"), ("", "a folder"), ("no/such.tex", "missing")]
)
def test_a_bad_place_is_refused_before_any_work(command, thesis, no_work, words, name, cause):
    status, output = command(*words, "-o", thesis / name)
    assert (status, (thesis / "intro.tex").read_text()) == (2, "Only prose.")
    assert cause in output


@pytest.mark.parametrize("words", [["latex"], ["latex", "--fragment"], ["report"]])
def test_its_own_file_is_replaced_until_someone_edits_it(command, claim_file, tmp_path, words):
    output = tmp_path / "out"
    for name in ("first", "second"):
        assert command(*words, claim_file({"name": name, "show": "1 > 0"}), "-o", output)[0] == 0
        assert name in output.read_text()
    edited = output.read_text() + "A remark of mine."
    output.write_text(edited)
    again = [*words, claim_file({"show": "1 > 0"}), "-o", output]
    assert (command(*again)[0], output.read_text()) == (2, edited)
    assert command(*again, "--force")[0] == 0
    assert "of mine" not in output.read_text()


def test_a_folder_may_hold_its_own_results(command, thesis):
    first, second = (command("latex", thesis, "-o", thesis / "results.tex") for _ in range(2))
    assert first == second
    assert first[0] == 0


def test_a_failed_write_leaves_the_earlier_file_whole(claim_file, tmp_path):
    resource = pytest.importorskip("resource")
    output, claims = tmp_path / "out.tex", claim_file({"show": "1 > 0"})
    output.write_text("earlier")
    process = subprocess.run(
        [sys.executable, "-B", "-m", "bounds", "latex", claims, "-o", output, "--force"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
        text=True,
    )
    assert (process.returncode, output.read_text()) == (2, "earlier")
    assert "cannot write" in process.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.tex", "test.claims.toml"]
