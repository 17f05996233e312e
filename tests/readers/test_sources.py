"""Files are read as people save them, and what cannot be read is refused with its line."""

import json

import pytest

from bounds.readers.documents import read_document, read_documents
from bounds.referee.steps import document_jobs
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
        (r"\NewDocumentCommand{\tw}{s o m}{\IfNoValueTF{#2}{2}{#2}#3}", r"\tw*[]{x} \le \tw x"),
        (r"\NewDocumentCommand{\tw}{s d()}{\IfBooleanT{#1}{2}#2}", r"\tw(x) \le \tw*(x)"),
        (r"\def\tw1{2}", r"x \le \tw1 x"),
        (r"\def\tw[#1]{2#1}", r"x \le \tw[x]"),
        (r"\newcommand{\tw}[1]{\ifthenelse{\equal{#1}{}}{x}{2#1}}", r"\tw{} \le \tw{x}"),
        (r"\def\tw#1{\if\relax\detokenize{#1}\relax x\else 2#1\fi}", r"\tw{} \le \tw{x}"),
        (r"\newtoggle{a} \toggletrue{a}", r"x \le \iftoggle{a}{2}{3}x"),
        (r"\DeclarePairedDelimiterXPP{\p}[1]{2}(){}{#1}", r"x \le \p{x}"),
        (r"\def\tw{\mathpalette\raisebox{1ex}{$2$}}", r"x \le \tw x"),
        (r"\usepackage{physics}", r"x \le 2\qty(x)"),
        (r"\newcommand{tw}{2}", r"x \le \tw x"),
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


@pytest.mark.parametrize("inclusion", [r"\input{parts/one}", r"  \include{./parts/one.tex}"])
def test_a_chapter_alone_has_the_macros_of_the_file_that_includes_it(read, tmp_path, inclusion):
    for folder in (".git", "parts"):
        (tmp_path / folder).mkdir()
    for file, value, body in (("a", 3, f"% {inclusion}"), ("b", 2, inclusion)):
        preamble = rf"\documentclass{{book}} \newcommand{{\tw}}{{{value}}} \begin{{document}}"
        (tmp_path / f"{file}.tex").write_text(f"{preamble} $$1<0$$\n{body}")
    found = read("$$x \\le \\tw x$$", "parts/one.tex")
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
        "> ```math\n> x \\le 2x\n> ```",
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
    [job] = document_jobs(read_document(tmp_path / "paper/main.tex"))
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
        pytest.param(r"\[" + "x + " * 1_000_000 + r"1 \le y \]", "20,000 symbols", id="formula"),
        pytest.param("$x$" + "word " * 100_000 + "$x$", "200,000 characters", id="prose"),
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
    [fault] = faults(document_jobs(read_document(tmp_path / name)))
    assert cause in fault.reason


@pytest.mark.parametrize(
    "definition",
    [
        r"\newenvironment{eq}{\begin{equation}\begin{aligned}}{\end{aligned}\end{equation}}",
        r"\newenvironment{eq}{\[\small}{\]}",
        r"\newenvironment{eq}{\equation}{\endequation}",
        r"\def\be{\begin{align}}\def\ee{\end{align}}\newenvironment{eq}{\be}{\ee}",
        r"\NewEnviron{eq}{\begin{align}\BODY\end{align}}",
        r"\NewDocumentEnvironment{eq}{}{$$}{$$}",
    ],
)
def test_an_environment_that_wraps_a_display_is_one(read, definition):
    found = read(definition + r"\begin{eq} x \le 2x \end{eq}")
    assert (shown(found), faults(found)) == (["x <= 2*x"], [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("paper.tex", "\n\\begin{maths} x^2 \\le \\frac{x}{2} \\end{maths}"),
        ("paper.tex", "\n\\be x \\geq 2x \\ee"),
        ("notes.md", "\n{% math %} x \\le 2x {% endmath %}"),
        ("notes.md", "\n$$ x < 2x"),
    ],
)
def test_a_display_that_is_not_recognised_is_a_fault(read, name, text):
    [fault] = faults(read(text, name))
    assert ("not recognised" in fault.reason, fault.place.line) == (True, 2)


def test_a_display_whose_relations_are_not_found_is_listed(read):
    [job] = read(r"\[ \begin{cases} x \le 1 \\ y \le 2 \end{cases} \]")
    assert job.first.verdict is Verdict.UNKNOWN


def test_a_failure_of_the_reader_costs_one_formula(read, monkeypatch):
    assert faults(read(r"\[ 0 \le \mathbb{E}\frac{X}{2} \]")) == []
    monkeypatch.setattr("bounds.readers.quantities.Quantities.quantity", lambda *_: [][0])
    failed, good = read(r"\[ 0 \le \mathbb{E}[X] \]" + GOOD)
    assert "IndexError" in failed.first.reason
    assert shown([good]) == ["x <= 2*x"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.qmd", '```{python}\ns = "$$1 < 0$$"\n```\n::: {#thm-a}\n## Title\nLET\n\nSTEP\n:::'),
        ("a.Rmd", "```{r, echo=FALSE}\n$$1 < 0$$\n```\n```{lemma, name='A'}\nLET\n\nSTEP\n```"),
        ("a.md", "````{prf:theorem} A\n:label: a\nLET\n```{math}\nx \\le 2x\n```\n````"),
        ("a.md", ":::{prf:lemma}\nLET\n```{code-cell}\n$$1 < 0$$\n```\nSTEP\n:::"),
        ("a.md", '!!! theorem "A"\n\n    LET\n\n    ??? note\n\n        STEP\n'),
        ("A.MD", "\\begin{lemma}\nLET\n\nSTEP\n\\end{lemma}"),
    ],
)
def test_a_block_of_markdown_is_read_and_keeps_its_hypotheses(read, name, text):
    text = f"{text}\nNext,\n\nSTEP".replace("LET", "Let $x > 0$.")
    inside, after = read(text.replace("STEP", r"$$x \le 2x.$$"), name)
    assert shown([inside, after]) == ["x <= 2*x"] * 2
    assert (len(inside.first.claim.given), len(after.first.claim.given)) == (1, 0)


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("main.TEX", r"\documentclass[a4paper]{mine}"),
        ("main.tex", r"\input{../macros}"),
        ("main.tex", r"\input{macros}"),
        ("main.tex", r"\documentclass[../book.tex]{subfiles}"),
        ("main.md", "---\nheader-includes:\n- \\newcommand{\\tw}{2}\n---"),
        ("main.md", "---\nmath:\n  '\\tw': '2'\n---"),
        ("main.md", "\\newcommand{\\tw}{\n2}"),
        ("main.qmd", "---\ninclude-in-header: macros.tex\n---"),
        ("main.qmd", "{{< include ../macros.tex >}}"),
        ("main.tex", "% !TEX root = ../book.tex"),
    ],
)
def test_macros_are_found_anywhere_in_the_repository(read, tmp_path, name, opening):
    for folder in (".git", "paper"):
        (tmp_path / folder).mkdir()
    for file in ("mine.cls", "macros.tex"):
        (tmp_path / file).write_text(r"\newcommand{\tw}{2}")
    (tmp_path / "book.tex").write_text(r"\input{macros} \begin{document} $$1<0$$ \end{document}")
    found = read(opening + "\n\n$$x \\le \\tw x$$", f"paper/{name}")
    assert (shown(found), faults(found)) == (["x <= 2*x"], [])


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ("_quarto.yml", "format:\n  html:\n    include-in-header: macros.tex"),
        ("myst.yml", "project:\n  math:\n    '\\tw': '2'"),
        ("_config.yml", 'macros:\n  "tw": ["\\\\mathrm{2}"]'),
        ("index.Rmd", "\\newcommand{\\tw}{2}\n\n$$1 < 0$$"),
    ],
)
def test_a_chapter_has_the_macros_of_its_book(read, tmp_path, settings, text):
    (tmp_path / settings).write_text(text)
    (tmp_path / "macros.tex").write_text(r"\newcommand{\tw}{2}")
    assert shown(read("$$x \\le \\tw x$$", "chapter.qmd")) == ["x <= 2*x"]


@pytest.mark.parametrize(
    ("name", "text", "columns"),
    [
        ("a.tex", "So\n\\[ a < b \\le c \\]", [6, 10]),
        ("a.md", "So\n\n$$a < b \\le c$$", [5, 9]),
        ("a.md", "> $$\n> a < b \\le c\n> $$", [5, 9]),
    ],
)
def test_a_step_has_the_column_of_its_sign(read, name, text, columns):
    assert [job.first.place.column for job in read(text, name)] == columns


def test_a_part_of_a_document_is_not_also_read_alone(tmp_path):
    files = {
        "a.tex": r"\documentclass[main]{subfiles} \begin{document} \input{b} \end{document}",
        "b.tex": "Only prose.",
        "main.tex": r"\usepackage{mine} \begin{document} \subfile{a} \end{document}",
        "mine.sty": "",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    [document] = read_documents(sorted(tmp_path.glob("*.tex")))
    assert document.path.name == "main.tex"
    assert {path.name for path in document.files} == files.keys()


@pytest.mark.parametrize("opening", ["", "% !TEX root = ../gone.tex"])
def test_a_section_of_a_chapter_has_the_macros_of_its_book(read, tmp_path, opening):
    for folder in (".git", "one"):
        (tmp_path / folder).mkdir()
    book = r"\documentclass{book} \newcommand{\tw}{2} \begin{document} \input{one/chapter}"
    (tmp_path / "book.tex").write_text(book)
    (tmp_path / "one/chapter.tex").write_text(r"\input{one/section} \input{one/chapter}")
    assert shown(read(opening + "\n$$x \\le \\tw x$$", "one/section.tex")) == ["x <= 2*x"]
