import os
import subprocess
import sys
import time

import pytest
import reference

from bounds.queries import estimating

UCB_GIVEN = ["n in Integers", "n >= 2", "Delta > 0"]
UCB_LINE = "ceil(8*log(n^2)/((1-1/2)^2*Delta^2)) + 1 + 1/n <= 3 + 16*log(n)/Delta^2"
TRUE, FALSE, INVALID = ({"show": show} for show in ("x^2 >= 0", "x^2 > 0", "1/x = 1/x"))
# Fermat's theorem for cubes: true, and out of the prover's reach.
OPEN = {
    "given": [f"{n} in Integers and {n} >= 1" for n in "abc"],
    "show": "a^3 + b^3 != c^3",
}


def flags(givens):
    return [word for given in givens for word in ("--given", given)]


def test_the_published_ucb_line_is_refuted_with_small_numbers(command):
    status, output = command("prove", UCB_LINE, *flags(UCB_GIVEN), "--json")
    [result] = output["results"]
    assert (status, result["verdict"]) == (1, "refuted")
    assert reference.is_counterexample(UCB_GIVEN, UCB_LINE, result["counterexample"])
    assert all(len(value) <= 3 for value in result["counterexample"].values())
    assert float(result["left"]) > float(result["right"])


@pytest.mark.parametrize(
    ("claims", "status"),
    [([TRUE], 0), ([TRUE, INVALID, FALSE], 1), ([OPEN, INVALID], 2), ([TRUE, OPEN], 3)],
)
def test_the_exit_status_is_that_of_the_worst_verdict(command, claim_file, claims, status):
    assert command("check", claim_file(*claims), "--timeout", 3)[0] == status


def test_a_syntax_error_shows_file_line_and_caret_and_the_rest_runs(command, claim_file):
    path = claim_file(TRUE, {"show": "1 + 2n > 0"}, FALSE)
    _, output = command("check", path)
    assert f"{path}:7: invalid: c1" in output
    lines = output.splitlines()
    caret = next(number for number, line in enumerate(lines) if line.strip() == "^")
    assert lines[caret - 1][lines[caret].index("^")] == "n"
    assert "3 claims: 1 proved, 1 refuted, 1 invalid." in output


@pytest.mark.parametrize("show", ["-x^2<=0", "-1<0", "-h^2<=0", "-o^2<=0"])
def test_a_claim_may_start_with_a_minus_sign(command, show):
    assert command("prove", show, "--given", "-y<0")[0] == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["prove"], "required"),
        (["prove", "x > 0", "--timeout", "-1"], "timeout"),
        (["check", "--jobs", "0", "markov"], "jobs"),
        (["check", "missing.toml"], "cannot be opened"),
        (["check", "markof"], "did you mean `markov`"),
        (["check", "paper.pdf"], "only .toml"),
        (["estimate", "P(X > t)", "--given", "X ~ Normal(0, 1)"], "`t` has no value"),
        (["estimate", "P(X > 0)", "--given", "X ~ Bernoulli(2)"], "2 <= 1"),
        (["estimate", "regret(ETC(0), [Bernoulli(1)], 5)"], "undefined"),
        (["estimate", "1", "--confidence", "99"], "confidence"),
        (["derive", "x^2"], "say what to derive"),
        (["derive", "x^2", "--minimize", "y"], "does not appear"),
    ],
)
def test_wrong_usage_names_its_cause(command, words, cause):
    status, output = command(*words)
    assert status == 2
    assert cause in output


def test_a_derivation_that_is_cut_short_is_unknown_and_not_wrong_usage(command):
    status, output = command("derive", "x^2 + exp(x)", "--minimize", "x", "--timeout", 1e-6)
    assert status == 3
    assert "timeout" in output


def test_an_estimate_with_nothing_to_show_at_its_timeout_is_unknown(command, monkeypatch):
    monkeypatch.setattr(estimating, "estimate", lambda *_: [time.sleep(0.01) for _ in range(999)])
    status, output = command("estimate", "1", "--timeout", 0.05)
    assert status == 3
    assert "timeout" in output


def test_an_estimate_takes_its_numbers_from_the_givens(command):
    givens = ["n in Integers", "n = 2", "X ~ Bernoulli(1/4)"]
    status, output = command("estimate", "P(total(X, n) >= 1)", *flags(givens), "--json")
    assert (status, output["value"]) == (0, 7 / 16)
    assert output.keys() >= {"low", "high", "method", "samples", "seconds"}


def test_a_folder_gives_its_claim_files_and_documents_once(command, claim_file, tmp_path):
    claim_file(TRUE, name="mine.toml")
    (tmp_path / "pyproject.toml").write_text("[project]\n")
    (tmp_path / "a.tex").write_text("Let $x > 0$. Then \\[ x + 1 \\ge 2\\sqrt{x}. \\]\n")
    (tmp_path / "main.tex").write_text(
        "\\documentclass{article}\\begin{document}\n\\input{a}\n\\end{document}\n"
    )
    status, output = command("check", tmp_path, "--json")
    files = [os.path.basename(result["file"]) for result in output["results"]]
    assert (status, files) == (0, ["mine.toml", "a.tex"])


def test_only_the_edited_step_of_a_document_is_checked_again(command, tmp_path):
    paper = tmp_path / "paper.md"
    text = "Let $z > 0$. Then\n\n$$z + 9 \\ge 6\\sqrt{z}$$\n\nand\n\n$$z + 4 \\ge 4\\sqrt{z}$$\n"
    paper.write_text(text)
    command("check", paper)
    paper.write_text("\n" + text.replace("4\\sqrt", "5\\sqrt"))
    kept, edited = command("check", paper, "--json")[1]["results"]
    assert (kept["verdict"], kept["line"], kept["seconds"]) == ("proved", 4, 0)
    assert edited["verdict"] == "refuted"
    assert command("check", paper, "--no-cache", "--json")[1]["results"][0]["seconds"] > 0


def test_an_input_is_never_overwritten(command, claim_file):
    path = claim_file(TRUE)
    before = path.read_text()
    assert command("latex", path, "-o", path)[0] == 2
    assert path.read_text() == before


def test_an_easy_claim_loads_no_heavy_library():
    script = (
        "import sys, bounds, bounds.frontends.cli as c; c.main(['prove', 'x^2 + 1 > x']);"
        "import bounds.running.serving as worker, bounds.checking.claims as checking;"
        "worker.prepare(); [*checking.stages(bounds.claim('x^2 + 1 > x'), bounds.Options())];"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert loaded[0] == "proved"
    assert not {"sympy", "scipy", "numba", "hypothesis"} & set(loaded)
