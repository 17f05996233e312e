import shutil
import subprocess

import pytest

import bounds


@pytest.mark.parametrize(
    ("text", "tex"),
    [
        ("3 + 16*log(n)/Delta_i^2", r"3 + \frac{16 \log n}{\Delta_i^2}"),
        ("mu_hat_n - mu_star", r"\hat\mu_n - \mu^{\star}"),
        ("ceil(x) - (a - b)", r"\lceil x\rceil - (a - b)"),
        ("(a + b) + (c*d)", "a + b + c d"),
        ("log(2*K/delta)*n", r"\log(2 K/\delta) n"),
        ("log(n)*K", r"\log(n) K"),
        ("log(n)^2", r"(\log n)^2"),
        ("n^(2/3)*2", r"n^{2/3} \cdot 2"),
        ("2^(1/(2*n))", "2^{1/(2 n)}"),
        ("(-x)^2 - -y", "(-x)^2 - (-y)"),
        ("(x^2)^3", "(x^2)^3"),
        ("factorial(2*n)", "(2 n)!"),
        ("2*(1/3)", r"2 \cdot \frac{1}{3}"),
        ("sum(k, k, 1, n)*n", r"\left( \sum_{k=1}^{n} k \right) n"),
        ("0 < x <= 1e-9", r"0 < x \le 10^{-9}"),
        ("exp(-eps^2/(2*sigma^2))", r"\exp\left( -\frac{\varepsilon^2}{2 \sigma^2} \right)"),
        ("P(mean(X, n) >= mu)", r"\mathbb{P}(\hat\mu_n \ge \mu)"),
        ("E(mean(X, n) - mean(Y, n))", r"\mathbb{E}[\bar{X}_n - \bar{Y}_n]"),
    ],
)
def test_a_formula_reads_as_an_author_would_write_it(text, tex):
    assert bounds.latex(text) == tex


def compiled(folder, tex):
    """The log of a second pass, which has the cross-references, and the text of the PDF."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("pdflatex and pdftotext are not installed")
    (folder / "main.tex").write_text(tex, encoding="utf-8")
    for _ in range(2):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "main.tex"]
        process = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
        assert process.returncode == 0, process.stdout[-1500:]
    text = subprocess.check_output(["pdftotext", "main.pdf", "-"], cwd=folder, text=True)
    return process.stdout, text


def test_the_document_compiles_cleanly_and_users_text_stays_text(everything, tmp_path):
    tex = bounds.latex(everything)
    log, text = compiled(tmp_path, tex)
    assert r"Theorem~\ref{thm:markov}" in tex
    for complaint in ("Overfull", "undefined", "multiply"):
        assert complaint not in log
    for piece in ("<script>", r"\input{x}", "100%", "[red]x[/red]"):
        assert piece in text


def test_a_fragment_chosen_by_name_can_be_input(command, tmp_path):
    assert command("latex", "chebyshev", "--fragment", "-o", tmp_path / "piece.tex")[0] == 0
    _, text = compiled(
        tmp_path,
        r"\documentclass{article}\usepackage{amsmath,amssymb,amsthm,graphicx}"
        r"\newtheorem{theorem}{Theorem}\newtheorem{lemma}{Lemma}"
        r"\begin{document}\input{piece}\end{document}",
    )
    assert "Theorem 1 (chebyshev)" in text
    assert "Theorem 2" not in text


def test_statements_come_without_their_proofs(command):
    _, tex = command("latex", "chebyshev", "--statements")
    assert r"\begin{theorem}[{chebyshev}]" in tex
    assert "proof" not in tex and r"\begin{lemma}" not in tex


def test_what_is_derived_can_be_pasted(command, tmp_path):
    given = ["--given", "eps > 0", "--given", "0 < delta < 1"]
    _, tex = command("derive", "2*exp(-n*eps^2/2) <= delta", "--solve", "n", *given, "--latex")
    assert r"n \ge \frac{2 \log(2/\delta)}{\varepsilon^2}" in tex
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    assert "closed form" in compiled(tmp_path, f"{preamble}\n{tex}\\end{{document}}")[1]
