"""The language server under headless Neovim, its fixes, and the ways in for CI."""

import json
import shutil
import subprocess
import sys

import pytest
from interface import stalling

from bounds.editor.checks import Change, Checker
from bounds.editor.fixes import fix_for
from bounds.editor.rereading import Rereader
from bounds.readers.documents import read_document
from bounds.referee.steps import document_jobs
from bounds.results import Options, Result, Verdict
from bounds.results.jobs import Job
from bounds.results.outcomes import ALARMS
from bounds.running.cache import StepCache
from bounds.running.dispatch import Watcher, run

SESSION = r"""
local seen = {}
local function marks() return vim.diagnostic.get(0) end
local function ask(method, params)
  return vim.lsp.buf_request_sync(0, method, params, 60000)[1].result
end
local client = vim.lsp.start_client({ cmd = { vim.env.PYTHON, "-m", "bounds", "lsp" } })
vim.lsp.buf_attach_client(0, client)
vim.wait(60000, function() return vim.lsp.get_client_by_id(client).initialized end)
vim.api.nvim_buf_set_lines(0, 1, 2, true, { [[é \[ \sqrt{ab} \le \frac{a + b}{4} \] ]] })
vim.wait(60000, function() return #marks() > 0 end)
seen.mark = marks()[1]
vim.api.nvim_win_set_cursor(0, { 2, 12 })
seen.hover = ask("textDocument/hover", vim.lsp.util.make_position_params()).contents.value
local range = vim.lsp.util.make_range_params()
range.context = { diagnostics = {} }
vim.lsp.util.apply_workspace_edit(ask("textDocument/codeAction", range)[1].edit, "utf-16")
seen.cleared = vim.wait(60000, function() return #marks() == 0 end)
seen.line = vim.api.nvim_get_current_line()
vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen.json")
"""


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim")
def test_neovim_marks_explains_and_mends_unsaved_text(tmp_path, monkeypatch):
    (tmp_path / "main.tex").write_text(
        r"\documentclass{article}\begin{document} Let $a, b > 0$. \input{part} \end{document}"
    )
    saved = "Then\n" + r"\[ a + b > a \]" + "\n"
    (tmp_path / "part.tex").write_text(saved)
    (tmp_path / "session.lua").write_text(SESSION, encoding="utf-8")
    monkeypatch.setenv("PYTHON", sys.executable)
    command = ["nvim", "--headless", "--clean", "-n", "part.tex", "+luafile session.lua", "+qa!"]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=240, stdin=subprocess.DEVNULL)
    seen = json.loads((tmp_path / "seen.json").read_text(encoding="utf-8"))
    assert (seen["mark"]["lnum"], seen["mark"]["severity"]) == (1, 1)
    assert "holds with 2 in place of 4" in seen["mark"]["message"]
    assert "a > 0   (main.tex:1)" in seen["hover"]
    assert (seen["line"].strip(), seen["cleared"]) == (
        r"é \[ \sqrt{ab} \le \frac{a + b}{2} \]",
        True,
    )
    assert (tmp_path / "part.tex").read_text() == saved


CLAIM = '[[claim]]\nname = "c"  # mine\n{}show = "{}"\n\n[[claim]]\nname = "d"\nshow = "1 < 2"\n'


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.tex", r"\[ (a + b)^2 = a^2 + 3ab + b^2 \]", r"\[ (a + b)^2 = a^2 + 2ab + b^2 \]"),
        ("a.md", r"$$ a^2 + b^2 \leq 2ab $$", r"$$ a^2 + b^2 \ge  2ab $$"),
        (
            "a.tex",
            "Let $n \\ge 1$.\n\\[ \\log n \\ge 1 \\]",
            "Let $n \\ge 1$.\n% bounds: given n >= e\n\\[ \\log n \\ge 1 \\]",
        ),
        ("a.claims.toml", CLAIM.format("", "x^2 > 0"), CLAIM.format("", "x^2 >= 0")),
    ],
)
def test_a_repair_becomes_an_edit_that_is_proved(tmp_path, name, before, after):
    change, checker, shown = (
        Change(tmp_path / name, 1, {tmp_path / name: before}),
        Checker(Options()),
        [],
    )
    checker.check(change, bool, shown.append)
    [refuted] = [result for result in shown[-1] if result.verdict == "refuted"]
    fix = fix_for(refuted, change, checker)
    assert fix.applied(before) == after


SECTION = r"""\section{Part}
Let $x_NUMBER > 0$ and $c = NUMBER$.
\begin{proof} By Lemma \ref{late},
\[ f(x_NUMBER) \le c + \log(1 + x_NUMBER) \le c + x_NUMBER \]
\end{proof}
"""
PAPER = (
    "".join(SECTION.replace("NUMBER", str(number)) for number in range(1, 9))
    + r"\section{Late} \begin{lemma}\label{late} For $y > 0$, \[ f(y) \le \log y \] \end{lemma}"
)


@pytest.mark.parametrize(
    ("old", "new", "is_resumed"),
    [
        ("c + x_8", "c + 2x_8", True),
        ("$c = 6$", "$c = 60$ and $d = 1$", True),
        ("c + x_1 ", "c + 2x_1 ", False),
        (r"\le \log y", r"\le y", False),  # Earlier proofs cite it.
        ("$c = 7$.", "$c = 7$. Some logarithms are to base 2.", False),
    ],
)
def test_reading_on_from_a_bookmark_is_as_reading_afresh(tmp_path, old, new, is_resumed):
    path, rereader, cache = tmp_path / "a.tex", Rereader(), StepCache(Options(cache=True))
    for text in (PAPER, PAPER.replace(old, new), PAPER):
        path.write_text(text)
        document = read_document(path)
        passages = [*rereader.steps(document)]
        again, afresh = rereader.walk.jobs(document), document_jobs(document)
        assert [(x.first, cache.entry(x)) for x in again] == [
            (x.first, cache.entry(x)) for x in afresh
        ]
    assert (len(passages) < len(rereader.passages) / 2) == is_resumed


def test_a_slip_is_shown_before_the_text_after_it_is_read(tmp_path):
    path, checker, shown = tmp_path / "a.tex", Checker(Options(repair=False)), []
    first = PAPER.replace("c + x_7", "c + x_7/2")
    checker.check(Change(path, 1, {path: first}), bool, id)
    checker.check(
        Change(path, 9, {path: first.replace("c + x_2", "c + x_2/2")}), bool, shown.append
    )
    alarms = [{x.place.line for x in results if x.verdict in ALARMS} for results in shown]
    assert alarms[0] == alarms[-1] == {9, 34}
    assert len(shown[0]) < len(shown[-1]) / 2


def test_the_urgent_job_goes_first_and_stale_ones_are_dropped():
    jobs = [Job(Result(str(number), Verdict.UNKNOWN), stalling.succeed) for number in range(9)]
    done = []
    watcher = Watcher(lambda job: job.first.name != "7", lambda: bool(done))
    results = run(jobs, Options(jobs=1), lambda count, _: done.append(count), watcher=watcher)
    assert [result.name for result in results if not result.unfinished] == ["7"]


def piped(text, *words):
    command = [sys.executable, "-m", "bounds", "check", "-", *words]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False)


def test_standard_input_gives_annotations_that_its_text_cannot_forge():
    found = piped("Fine.\n$$ 2^2 > 5 $$ 50%", "--format", "github", "--stdin-name", "a,b\n::c.md")
    first, summary = found.stdout.splitlines()
    assert first.startswith("::error file=a%2Cb%0A%3A%3Ac.md,line=2,col=8,title=refuted")
    assert (found.returncode, summary[:6]) == (1, "1 step")


def test_standard_input_may_hold_claims():
    assert piped(CLAIM.format("", "x^2 >= 0").replace("\n", "\r\n")).returncode == 0
