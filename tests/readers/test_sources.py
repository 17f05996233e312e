"""Files are read as people save them, and what cannot be read is refused with its line."""

import json

import pytest

from bounds.referee.steps import jobs
from bounds.results import Role, Verdict

GOOD = "Let $x > 0$. Then \\[ x \\le 2x. \\]\n"


def shown(found):
    return [str(job.first.claim.show) for job in found if job.first.claim]


def faults(found):
    return [job.first for job in found if job.first.verdict is Verdict.INVALID]


@pytest.mark.parametrize(
    ("preamble", "formula"),
    [
        (r"\newcommand{\tw}[1]{2#1}", r"x \le \tw x"),
        (r"\newcommand\tw[2][2]{#1#2}", r"x \le \tw{x}"),
        (r"\def\a{x}\def\b{2\a}", r"\a \le \b"),
        (r"\let\old\le \renewcommand{\le}{\old 2}", r"x \le x"),
        (r"\def\a{2}{\def\a{3}}", r"x \le \a x"),
        (r"\NewDocumentCommand{\tw}{m}{2#1}", r"x \le \tw{x}"),
        (r"\DeclarePairedDelimiter{\p}{(}{)}", r"x \le \p[\big]{2x}"),
        (r"\NewDocumentCommand{\tw}{O{2} m}{#1#2}", r"x \le \tw{x}"),
        (r"\DeclarePairedDelimiterX{\p}[2]{(}{)}{#1#2}", r"x \le \p*{2}{x}"),
        ("", r"\MoveEqLeft x \IEEEnonumber \displaybreak \\ \le 2x"),
        (r"\newif\ifa \atrue \ifa\def\a{2}\else\def\a{3}\fi", r"x \le \a x"),
        (r"\iffalse \ifx ab \fi \[ 1 \le 0 \] \fi", r"x \le 2x"),
        (r"\begin{comment} \[ 1 \le 0 \] \end{comment} \verb|$|", r"x \le 2x"),
        ("50\\% % \\[ 1 \\le 0 \\]\n", r"x \le 2x"),
        (
            r"\def\each#1{\ifx\each#1\else\one{#1}\expandafter\each\fi}"
            r"\def\one#1{\expandafter\def\csname v#1\endcsname{#1}} \each xy\each",
            r"\vx \le 2\vx",
        ),
    ],
)
def test_macros_and_conditionals_are_expanded(read, preamble, formula):
    found = read(rf"{preamble} \[ {formula} \]")
    assert (shown(found), faults(found)) == (["x <= 2*x"], [])


@pytest.mark.parametrize(
    "body",
    [
        "\\begin{align} a + b \n&\\le 2a \\\\ &\\quad + b \\nonumber\\\\[2pt]\n&< c \\end{align}",
        "\\begin{eqnarray} a + b \n&\\le& \\left( 2a \\right. \\\\ && \\left. + b \\right) \\\\\n"
        "&<& c \\end{eqnarray}",
        "\\begin{multline} a + b \n\\le 2a + \\\\ b \n< c \\end{multline}",
        "\\[ a + b \n\\le 2a + b \\]\\[ \n< c \\]",
    ],
)
def test_a_chain_is_split_at_the_lines_of_its_signs(read, body):
    found = read(body)
    assert shown(found) == ["a + b <= 2*a + b", "2*a + b < c"]
    assert [job.first.place.line for job in found] == [2, 3]


def test_the_options_of_a_math_fence_are_no_part_of_its_formula(read):
    assert shown(read("```{math}\n:label: a\nx \\le 2x\n```\n", "notes.md")) == ["x <= 2*x"]


@pytest.mark.parametrize("name", ["paper.tex", "notes.md"])
def test_a_byte_order_mark_and_crlf_change_nothing(read, name):
    text = "Let $x > 0$.\n\nThen\n$$ x\n\\le 2x. $$\n"
    [clean], [saved] = read(text, name), read("\ufeff" + text.replace("\n", "\r\n"), name)
    assert saved.first == clean.first
    assert clean.first.place.line == 5


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5, or $6 with tax.\n\n$$x \\le 2x$$",
        "```\n$$1 \\le 0$$\n```\n`$$1 \\le 0$$` <!-- $$1 \\le 0$$ -->\n\n$$x \\le 2x$$",
        "> $$\n> x \\le 2x\n> $$",
        "1. First\n\n    $$x \\le 2x$$",
        "```math\nx \\le 2x\n```",
        "\\\\[ x \\\\le 2x \\\\]",
        "$\\newcommand{\\tw}{2}$\n\n$$x \\le \\tw x$$",
    ],
)
def test_markdown_is_read_in_each_of_its_dialects(read, text):
    assert shown(read(text, "notes.md")) == ["x <= 2*x"]


def test_a_notebook_step_names_its_cell_and_its_line_in_the_file(read):
    cells = [
        {"cell_type": "code", "source": ["'$$1 \\le 0$$'"]},
        {"cell_type": "markdown", "source": ["Then\n", "$$x \\le 2x$$"]},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    [job] = read(text, "notes.ipynb")
    assert job.first.place.cell == 2
    assert "2x" in text.split("\n")[job.first.place.line - 1]


def test_included_files_and_local_packages_are_read(read, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "mine.sty").write_text(r"\newcommand{\tw}{2}")
    (tmp_path / "parts/proof.tex").write_text("\n" + r"\[ x \le \tw x \]")
    [job] = read(r"\usepackage{amsmath,mine} Let $x > 0$. \input{parts/proof}")
    assert str(job.first.place) == f"{tmp_path}/parts/proof.tex:2"
    assert (str(job.first.claim.show), job.first.origins) == ("x <= 2*x", ("paper.tex:1",))


@pytest.mark.parametrize("name", ["../secret", "link", "FOLDER/secret.tex"])
def test_input_stays_inside_the_folder(tmp_path, name):
    (tmp_path / "secret.tex").write_text(GOOD)
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/link.tex").symlink_to(tmp_path / "secret.tex")
    (tmp_path / "paper/main.tex").write_text(rf"\input{{{name.replace('FOLDER', str(tmp_path))}}}")
    [job] = jobs(tmp_path / "paper/main.tex")
    assert "outside the folder" in job.first.reason


DOUBLING = "".join(rf"\def\m{'m' * n}{{\m{'m' * (n + 1)}\m{'m' * (n + 1)}}}" for n in range(40))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\def\a{\a} \a", "expands without end"),
        (r"\def\a#1{\a{#1#1}} \a x", "expands without end"),
        (DOUBLING + r"\m", "200,000 symbols"),
        (r"\input{paper}", "include each other"),
        (r"\input{nothing}", "no such file"),
        (r"\[" + "(" * 100_000 + r"\]", "20,000 symbols"),
        ("$x\n\n", "never closed"),
        ("% bounds: given x >\n", "expected"),
        ("% bounds: gven x > 0\n", "gven"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_refused_with_its_line_and_costs_no_other_step(read, text, cause):
    found = read(f"\n{text} {GOOD}")
    [fault] = faults(found)
    assert cause in fault.reason
    assert (fault.place.line, fault.role) == (2, Role.CLAIM)
    assert shown(found) == ["x <= 2*x"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("paper.tex", GOOD.encode("utf-16"), "UTF-8"),
        ("notes.ipynb", b'{"cells": [', "not a notebook"),
        ("notes.ipynb", b"[1]", "not a notebook"),
    ],
)
def test_a_file_that_cannot_be_read_is_invalid(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    [fault] = faults(jobs(tmp_path / name))
    assert cause in fault.reason
