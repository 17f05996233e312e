"""A step assumes what a reader would take the text to assume there, and nothing else."""

import pytest

from bounds.language.parser import parse
from bounds.referee.givens import DEFINED

STEP = r"\[ x + n \le 2x + 2n \]"


def assumed(jobs):
    """By the last step that is no definition."""
    first = [job.first for job in jobs if job.first.claim][-1]
    pairs = zip(first.claim.given, first.origins, strict=True)
    return {str(given) for given, origin in pairs if origin != DEFINED}


@pytest.mark.parametrize(
    ("text", "givens"),
    [
        (r"Let $x \in (0,1]$. Then STEP", "0 < x; x <= 1"),
        (r"Fix $x>0$ and an integer $n \ge 2$. Then STEP", "x > 0; n in Integers; n >= 2"),
        (r"Let $n$ be a positive integer. STEP", "n in Integers; n >= 1"),
        (r"Let $x$ and $n$ be non-negative reals. STEP", "x >= 0; n >= 0"),
        (r"For integers $1 \le x \le n$, STEP", "x in Integers; n in Integers; 1 <= x; x <= n"),
        (r"Let $1 \le x \le n$ be an integer. STEP", "x in Integers; 1 <= x; x <= n"),
        (r"For an integer $n\ge1$ and $x \ge 0$, STEP", "n in Integers; n >= 1; x >= 0"),
        (r"Take positive numbers $x$ and $n$. STEP", "x > 0; n > 0"),
        (r"The gap $x$ lies in $(0, 1]$. STEP", "0 < x; x <= 1"),
        (r"Let $n$ be an integer greater than $1$. STEP", "n in Integers; n > 1"),
        (r"Suppose that $x$ is at most $1/n$. STEP", "x <= 1/n"),
        (r"Fix an instance with gap $x \le 1$. STEP", "x <= 1"),
        (r"Let $n$ (the horizon) be a positive integer. STEP", "n in Integers; n >= 1"),
        (r"We have $n \ge 2$ arms. STEP", "n >= 2"),
        (r"Suppose that \[ x n \le 1. \] Then STEP", "x*n <= 1"),
        (r"Let $n>0$ be such that \[ x \le n. \] Then STEP", "n > 0; x <= n"),
        (r"Put \[ x := 1/n. \] Then STEP", "x = 1/n"),
        (r"Write $1/n =: x$. Then STEP", "x = 1/n"),
        (r"Choosing $x = n^2$ gives STEP", "x = n^2"),
        (r"STEP where $x = \sqrt{n}$.", "x = sqrt(n)"),
        (r"STEP for all $x \ge 1$ and $n \ge 3$.", "x >= 1; n >= 3"),
        (r"STEP as long as $x \le 1$.", "x <= 1"),
        (r"STEP The last step uses $n \ge 3$.", "n >= 3"),
        (r"\[ x + n \le 2x + 2n, \qquad x \ge 0. \]", "x >= 0"),
        (r"\[ \forall x > 0, \quad x + n \le 2x + 2n \]", "x > 0"),
        (r"\[ x + n \le 2x + 2n \quad (n = 1, 2, \dots) \]", "n in Integers; n >= 1"),
        (r"\[ x + n \le 2x + 2n \tag{since $x \ge 0$} \]", "x >= 0"),
        (r"\[ x + n \le 2x + 2n, \quad x = n^2 \]", "x = n^2"),
        ("% bounds: given n >= 2\n STEP", "n >= 2"),
        ("% bounds: given $n \\in [1, 2]$\n Let $x>0$. STEP", "1 <= n; n <= 2; x > 0"),
        # Relations and ranges in words.
        (r"Let $x > 0$. Taking $x$ to be $1/n$ gives STEP", "x = 1/n"),
        (r"Denote by $x$ the ratio $1/n$. STEP", "x = 1/n"),
        (r"Take $x$ to be $n$-smooth. STEP", ""),
        (r"Let $x$ be a real number strictly between $0$ and $2$. STEP", "0 < x; x < 2"),
        (r"Play with $n$ an integer between $1$ and $9$. STEP", "n in Integers; 1 <= n; n <= 9"),
        (r"Let $n$ be an integer of at least $2$. STEP", "n in Integers; n >= 2"),
        (r"Let $n$ be an even integer. STEP", "n in Integers; n/2 in Integers"),
        (r"Let $n$ be an odd integer. Now let $n$ be any integer. STEP", "n in Integers"),
        (r"If $x$ and $n$ are at least $1$, then STEP", "x >= 1; n >= 1"),
        (r"Let $x$ be a probability in the open interval $(0,1)$. STEP", "0 < x; x < 1"),
        (r"Let $n$ be a positive integer less than $9$. STEP", "n in Integers; n >= 1; n < 9"),
        (r"Let $n$, a positive integer, be the horizon. STEP", "n in Integers; n >= 1"),
        (r"Fix an integer horizon $n$ and a positive step size $x$. STEP", "n in Integers; x > 0"),
        (r"Fix $x$ arms and a horizon $n$, both integers. STEP", "x in Integers; n in Integers"),
        (r"Choose $n$ large enough that $n \ge 1/x$. STEP", "n >= 1/x"),
        (r"Form $x$ pairs, so that $n = 2x$. STEP", "n = 2*x"),
        (r"Let $x > 0$. Optimising gives $x = 1/n$, and so STEP", "x = 1/n"),
        (r"Let $x > 0$. STEP after substituting $x = 1/n$.", "x = 1/n"),
        (r"STEP the last step because $x \le 1$.", "x <= 1"),
        (r"STEP so long as $x \le 1$.", "x <= 1"),
        (r"\[ x + n \le 2x + 2n \quad \because x > 0 \]", "x > 0"),
        # What a later sentence overrides, and what it only adds to.
        (r"Let $x \in (0,1)$. Now let $x \ge 0$. STEP", "x >= 0"),
        (r"Let $x > 0$. Assume $x \le 1$. STEP", "x > 0; x <= 1"),
        (r"Let $x > 0$. Now choose $x = 2n$. STEP", "x = 2*n"),
        (r"Set $x = 2n$. Next let $x > 0$. STEP", "x > 0"),
        (r"Let $n \ge 1$ be an integer. For $n \ge 3$, STEP", "n in Integers; n >= 1; n >= 3"),
        (r"Let $x \ge 1$ be an integer. Now let $x > 0$. STEP", "x > 0"),
        (r"For $x \le 1$, \[ x \le x+1. \] For $x \ge 1$, STEP", "x >= 1"),
        (r"Let $x \in (0,1)$. \section{B} Here $x$ ranges over $(0,2]$. STEP", "0 < x; x <= 2"),
        (r"Let $x \in (0,1)$. For $x \in (0,2)$, STEP", "0 < x; x < 2"),
        (r"Let $x \in (0,1)$. Now $x$ is any real number. STEP", ""),
        (r"Set $x = 1/n$. \section{B} Given $x > 0$, STEP", "x > 0"),
        (r"Set $x = 1/n$. \section{B} Assume $x > 0$. STEP", "x = 1/n; x > 0"),
        (r"Suppose $x \le 1/n$. Now suppose $x > 1/n$. STEP", "x > 1/n"),
        (r"Suppose $x \le 1/n$. Now suppose $x > 1/n$. In both cases STEP", ""),
        # The range of a quoted law is not the step's.
        (r"Let $x > 0$. STEP where we used $\log(1+x) \le x$ for all $x > -1$.", "x > 0"),
        (r"Let $x > 0$. Using $1+x \le e^x$ for all real $x$, STEP", "x > 0"),
        (r"Let $x>0$. \[ x \le 2x \quad\text{since } x < e^x \text{ for all } x > -1 \]", "x > 0"),
        # A theorem's condition holds in its proof, unless it is one case.
        (r"\begin{thm} If $x>0$, all is well. \end{thm} \begin{proof} STEP \end{proof}", "x > 0"),
        (r"\begin{thm} If $x>0$, A. If $n>0$, B. \end{thm} \begin{proof} STEP \end{proof}", ""),
        (r"\begin{thm} A. Moreover, if $x>0$, B. \end{thm} \begin{proof} STEP \end{proof}", ""),
        # What lapses.
        (r"Let $x>0$. Then \[ x \le x^2 \quad \text{if } x \ge 1, \] and STEP", "x > 0"),
        (r"Let $x>0$. If $x \le 1$, then \[ x^2 \le x. \] In general STEP", "x > 0"),
        (r"Let $x>0$. For $x \le 1$, \[ x^2 \le x. \] Also STEP", "x > 0"),
        (r"\begin{lemma} Let $x>0$. \end{lemma} STEP", ""),
        (r"\begin{lemma} Let $x>0$. \end{lemma} \begin{proof} STEP \end{proof}", "x > 0"),
        (r"\begin{lemma} Let $x>0$. \end{lemma} \begin{proof} So. \end{proof} STEP", ""),
        (r"\begin{assumption} $x>0$. \end{assumption} STEP", "x > 0"),
        (r"\section{A} Let $x>0$. \section{B} STEP", "x > 0"),
        (r"\chapter{A} Let $x>0$. \chapter{B} STEP", ""),
        (r"\section{A} In this section, $x>0$. \section{B} STEP", ""),
        (r"\section{The easy case} Assume $x>0$. \section{B} STEP", ""),
        (r"Let $n \ge 1$. \section{A} Let $n \ge 9$. \section{B} STEP", "n >= 1"),
        (
            r"\begin{lemma}\label{a} Let $x>0$. \end{lemma} \begin{lemma} Let $n>0$. \end{lemma}"
            r"\section{Proof of Lemma \ref{a}} \subsection{First} STEP",
            "x > 0",
        ),
        # What is said without being assumed.
        (r"Both sides vanish at $x = 0$, and STEP", ""),
        (r"STEP with equality when $x = 0$.", ""),
        (r"STEP which is small if $x \le 1$.", ""),
        (r"STEP Now choose $x = 1/n$.", ""),
        (r"We do not assume $x \le 1$. STEP", ""),
        (r"We want $x \le 1$. STEP", ""),
        (r"For example, $n = 100$ will do. STEP", ""),
        (r"If $x \le 0$ or $x \ge 1$, then STEP", ""),
        (r"Since $x + n \le 2x + 2n$, we get STEP", ""),
        (r"Assume $2x + 2n \ge x + n$. Then STEP", ""),
        ("% Let $x > 0$.\n STEP", ""),
    ],
)
def test_a_step_assumes_just_what_the_text_gives(read, text, givens):
    assert assumed(read(text.replace("STEP", STEP))) == set(filter(None, givens.split("; ")))


@pytest.mark.parametrize(
    ("text", "givens"),
    [
        ("**Lemma 1.** Let $x>0$. Then\n\n$$x \\le 2x.$$\n\n*Proof.* So\n\nSTEP", "x > 0"),
        ("**Lemma 1.** Let $x>0$. Then\n\n$$x \\le 2x.$$\n\nNext,\n\nSTEP", ""),
        ("## Lemma 1\nLet $x>0$.\n## Proof\nSTEP", "x > 0"),
        ("## Lemma 1\nLet $x>0$.\n## Regret\nSTEP", ""),
        ("We get\n\nSTEP\n\nwhere $x > 0$.", "x > 0"),
        ("<!-- bounds: given x > 0 -->\n\nSTEP", "x > 0"),
        ("Let $$x>0$$ be given. Then\n\nSTEP", "x > 0"),
    ],
)
def test_markdown_has_the_same_scopes(read, text, givens):
    jobs = read(text.replace("STEP", r"$$ x + n \le 2x + 2n $$"), "notes.md")
    assert assumed(jobs) == set(filter(None, givens.split("; ")))


@pytest.mark.parametrize("kind", ["theorem", "thm", "prop", "corollary*", "lemmabox"])
def test_a_statement_is_assumed_in_its_proof_and_not_after(read, kind):
    stated = rf"\begin{{{kind}}} Let $x > 0$. \end{{{kind}}} \begin{{remark}} So. \end{{remark}}"
    assert assumed(read(rf"{stated} \begin{{proof}} {STEP} \end{{proof}}")) == {"x > 0"}
    assert assumed(read(f"{stated} {STEP}")) == set()


def test_each_assumption_names_its_origin(read):
    [job] = read("Let $x > 0$.\n\nThen " + STEP, given=[parse("n >= 2")])
    origins = dict(zip(map(str, job.first.claim.given), job.first.origins, strict=True))
    assert origins == {"x > 0": "paper.tex:1", "n >= 2": "--given"}


def test_functions_and_sequences_are_written_out(read):
    text = r"Let $h(u) = u^2$ and $\eta_t = 1/t$. \[ h'(y) \le h(y+1) + \sum_{s=1}^n \eta_s \]"
    assert str(read(text)[-1].first.claim.show) == "2*y <= (y + 1)^2 + sum(1/s, s, 1, n)"


def test_moving_a_step_leaves_its_stages_equal(read):
    text = "Let $x > 0$. Then " + STEP
    [here], [there] = read(text), read("\nSomething else.\n\n" + text, "other.tex")
    assert here.first.place != there.first.place
    assert repr(here.stages.args) == repr(there.stages.args)
