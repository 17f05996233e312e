"""A text's own notation and ranges come before what its letters suggest, in either markup."""

import re

import pytest

from bounds.results import Verdict

PROVED, REFUTED, UNKNOWN = Verdict.PROVED, Verdict.REFUTED, Verdict.UNKNOWN


@pytest.fixture(params=["paper.tex", "notes.md"])
def verdicts(request, read, decide):
    """Of each step. In the text, displays stand between `@`."""

    def of(text):
        display = r"\\[ \1 \\]" if request.param == "paper.tex" else r"\n\n$$\n\1\n$$\n\n"
        found = read(re.sub("@(.*?)@", display, text), request.param)
        return [decide(job).verdict for job in found]

    return of


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"Let $x > 0$. @2x \le 0{,}125\,x@", REFUTED),
        (r"Let $x > 0$. @2x \le 1{,}5x@", REFUTED),
        (r"Let $x > 0$. @0,5 x \le x@", PROVED),
        (r"Let $x > 0$. @x \le 1,5x@", PROVED),
        (r"Let $x > 0$. @2x \le 1{,}645 x@", UNKNOWN),
        (r"Let $x > 0$. @2x \le 1,645 x@", UNKNOWN),
        (r"Let $x > 0$. @20x \le 10{,}000 x@", PROVED),
        (r"Let $x > 0$. @20x \le 1,250,000 x@", PROVED),
        (r"Let $0 < x \le 0,5$. @2x^2 \le x@", PROVED),
        (r"Let $0 < x \le 1,5$. @x^2 \le x@", REFUTED),
        (r"Let $p = 0,5$. @4p(1-p) = 1@", UNKNOWN),
        (r"Let $x > 0$. @\max(x, 0,5) \le x + 1@", UNKNOWN),
        (r"Let $x \in (0,1)$. @\max(0,1-x) \le 1@", PROVED),
    ],
)
def test_a_decimal_comma_is_no_list_and_no_thousands(verdicts, text, verdict):
    assert verdicts(text) == [verdict]


@pytest.mark.parametrize(
    "convention",
    [
        "All logarithms are to base 2.",
        "Logs are base two.",
        "Logarithms are taken to the base $2$.",
        "Throughout we use base-2 logarithms.",
        "All logarithms are binary.",
        "Logarithms are binary throughout.",
        "We take 2 as the base of all logarithms.",
        r"All logarithms are base-2 unless we write $\ln$.",
        "The base of the logarithm is 2.",
        r"Here and below, $\log$ denotes the binary logarithm.",
        r"We write $\log$ for $\log_2$.",
        r"We use the convention $\log = \log_2$.",
        r"The symbol $\log$ is to base $2$, and $\ln$ is the natural logarithm.",
        r"All logs are in base 2. Natural logarithms are written $\ln$.",
    ],
)
def test_a_stated_base_is_that_of_log_and_not_of_ln(verdicts, convention):
    steps = r"Let $x > 0$. @\log 2 = 1@ Next @\log(1+x) \le x@ Last @\ln(1+x) \le x@"
    assert verdicts(f"{convention} {steps}") == [PROVED, REFUTED, PROVED]


@pytest.mark.parametrize(
    "text",
    [
        "STEP (Our logarithms have base 2.)",
        "In this section logarithms are to base 10. STEP",
        "All logarithms are to base $b$. STEP",
        "We work in base 2. STEP",
        "Entropy is measured in bits. STEP",
    ],
)
def test_a_base_in_doubt_decides_nothing(verdicts, text):
    assert verdicts(text.replace("STEP", r"Then @\log e = 1.@")) == [UNKNOWN]


@pytest.mark.parametrize(
    "declaration",
    [
        r"Let $A$ and $B$ be symmetric $d \times d$ matrices.",
        r"Let $A, B \in \mathbb{R}^{n \times n}$.",
        r"Take two square matrices $A$, $B$.",
        r"Suppose $A$ and $B$ are bounded linear operators.",
        r"Let $A, B \succeq 0$.",
        r"Let $A$ be positive definite.",
        r"Here $A$ denotes the empirical covariance matrix.",
        r"Let $A, B$ be elements of a group $G$.",
        r"Let $A, B \in \mathrm{GL}(n)$.",
        r"Let $A$ be a complex number.",
        r"For all $A, B \in \mathbb{C}$,",
        r"Put $A = \begin{pmatrix} 0 & 1 \\ 0 & 0 \end{pmatrix}$.",
        r"Let $M$ be a matrix, and put $A = 2M$.",
    ],
)
def test_what_is_no_real_number_is_not_taken_for_one(verdicts, declaration):
    verdict = verdicts(rf"{declaration} @(A + B)^2 = A^2 + 2AB + B^2@")[-1]
    assert verdict in (UNKNOWN, Verdict.SUSPECT)


def test_one_member_of_a_family_speaks_for_the_others(verdicts):
    assert verdicts(r"Let $A_1, \dots, A_n$ be matrices. @A_i A_j = A_j A_i@") == [UNKNOWN]


def test_a_name_can_be_a_number_again(verdicts):
    assert verdicts(r"Let $x$ be a vector. Now let $x$ be a positive number. @x \le 2x@") == [
        PROVED
    ]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"Let $e$ be the estimation error. @e \le e^2@", UNKNOWN),
        (r"We have @e \le e^2@ where $e$ denotes the residual.", UNKNOWN),
        (r"The error $e > 0$ is fixed. @e \le e^2@", UNKNOWN),
        (r"Let $e \in (0, 1)$. @e^2 \le e@", PROVED),
        (r"Let $0 < \pi < 1$ be the prior. @\pi \le \pi^2@", REFUTED),
        (r"Let $\pi$ denote the base rate. @3 \le \pi@", UNKNOWN),
        (r"Denote by $e$ the error. The size of $e$ matters. @e \le 3@", UNKNOWN),
        (r"Define @e = y - x.@ Then @e \le e^2@", UNKNOWN),
        (r"Let $t$ be real. @|e^{it}| = e^{it}@", UNKNOWN),
        (r"Dividing by $e$, @e \le e^2@", PROVED),
        (r"For a policy $\pi$, @3 \le \pi@", UNKNOWN),
        (r"Let $a > 0$. @a \le \pi(a)@", UNKNOWN),
        (r"Let $e \in (0, 1)$ and $x > 0$. @1 + x \le e^x@", UNKNOWN),
        (r"Let $e$ be Euler's number. @e \le e^2@", PROVED),
        (r"Using $\pi < 4$, @\pi^2 \le 10@", PROVED),
        (r"Let $\Phi$ be the standard normal cdf. @\Phi(0) = 1/2@", PROVED),
        (r"Let $\Phi$ be a potential. @\Phi(0) = 1/2@", UNKNOWN),
        (r"$\Phi$ is the normal cdf. Now let $\Phi$ be a potential. @\Phi(0) = 1/2@", UNKNOWN),
        (r"Let $\Gamma(v)$ be the degree of $v$. @\Gamma(1) = 1@", UNKNOWN),
        (r"Let $\mathrm{kl}(p, q) = (p - q)^2$. @\mathrm{kl}(1/2, 1/4) = 1/16@", PROVED),
    ],
)
def test_a_symbol_that_the_text_introduces_loses_its_usual_meaning(verdicts, text, verdict):
    assert verdicts(text)[-1] is verdict


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"Let $x$ be any nonzero real number. @\log(x^2) = 2\log x@", UNKNOWN),
        (r"Let $x \ne 0$. @\log(x^2) = 2\log x@", UNKNOWN),
        (r"Let $x \in [-1, 1]$. @(\sqrt{x})^2 = x@", UNKNOWN),
        (r"Let $x > 0$. @\log(1 - x) \le -x@", UNKNOWN),
        (r"Let $a, b > 0$ and $c = a - b$. @\sqrt{c} \le \sqrt{a}@", UNKNOWN),
        (r"Suppose $y$ is negative. @\log(y^2) = 2\log y@", UNKNOWN),
        (r"Let $x \in [0, 1]$. @\log(1 - x) \le -x@", PROVED),
        (r"Let $\sigma$ be a real number with $\sigma^2 > 0$. @\sqrt{\sigma^2} = \sigma@", REFUTED),
        (r"Let $\sigma^2 > 0$. @\sqrt{\sigma^2} = \sigma@", PROVED),
    ],
)
def test_a_step_must_be_defined_inside_its_stated_range(verdicts, text, verdict):
    assert verdicts(text) == [verdict]


@pytest.mark.parametrize(
    "text",
    [
        r"The negative drift $y$ satisfies @2y \le y@",
        r"The shift $y$ is not necessarily positive. @y \le 2y@",
        r"The reward $y$ has a minus sign. @2y \le y@",
        r"Let $q$ be the conjugate exponent. @q \le q^2@",
        r"Let $x$ and $y$ have opposite signs. @(x+y)^2 \le x^2 + y^2@",
        r"Let $n \ge 1$. We can find $N$ so that whenever $n \ge N$, @n + 5 \le 2n@",
        r"Recall that $\eta$ was chosen to be larger than one. @\eta \le \eta^2@",
        r"Let $n \in \mathbb{N}$. There exists $N$ s.t. $\forall n \geq N$, @n + 5 \le 2n@",
        r"Let $n \ge 1$. Now $\exists N \, \forall n > N$: @n + 5 \le 2n@",
        r"Let $n \ge 1$. For all but finitely many $n$, @n + 5 \le 2n@",
        r"Let $n \ge 1$, and assume $2n \gg 1$. @n + 5 \le 2n@",
        r"Let $n \ge 1$. Eventually @n + 5 \le 2n@",
        r"Let $\epsilon > 1$. @\varepsilon \le \varepsilon^2@",
        r"Let $\theta < 0$. @2\vartheta \le \vartheta@",
        r"@θ \le ϑ@",
        r"Let $n \ge 1$ be an integer. @\sum_{i=1}^n a_i = n a_i@",
        r"Let $n \ge 1$ be an integer. @\sum_{i=1}^n a_{pi} = n a_{pi}@",
        r"Let $n \ge 1$ be an integer and $b = 2a_i$. @\sum_{i=1}^n b = nb@",
    ],
)
def test_no_verdict_rests_on_a_guess_from_a_letter(verdicts, text):
    assert verdicts(text) == [UNKNOWN]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"@\forall x \ge 0, \quad 2x + 1 \le x@", REFUTED),
        (r"Let $y > 1$. @\forall x \in (0, 1), \quad x \le 2y@", PROVED),
        (r"@\forall x > 0 \; x \le 2x@", PROVED),
        (r"@\forall x, \quad |\sin x| \le 1@", PROVED),
        (r"@\forall x > 0 : x^2 \le x@", REFUTED),
        (r"Let $x \in ]0, 1[$. @x^2 < x@", PROVED),
        (r"Let $x \in \left]0; 1\right]$. @x^2 < x@", REFUTED),
        (r"@\forall x \in [1, +\infty[, \quad x \le x^2@", PROVED),
    ],
)
def test_quantifiers_and_french_intervals_give_ranges(verdicts, text, verdict):
    assert verdicts(text) == [verdict]


@pytest.mark.parametrize(
    "text",
    [
        r"For the loss $y$, which is negative, we have @2y \le y@",
        r"As $y$ stays below zero, @2y \le y@",
        r"Let $y$ be non-positive. @2y \le y@",
        r"Because $\delta$ exceeds one, @\delta \le \delta^2@",
    ],
)
def test_a_range_in_words_overrides_the_usual_one(verdicts, text):
    assert verdicts(text) == [PROVED]


def test_an_equation_is_not_proved_from_its_solution(verdicts):
    assert verdicts(r"Let $x, y > 0$. @2x &= 4y \\ x &= 2y@") == [UNKNOWN, UNKNOWN]


def test_pseudocode_asserts_nothing(read, decide):
    text = (
        r"Let $k \ge 1$. \begin{algorithmic} \Until $2k^2 \le k$ \[ 2k = k + 1 \] \end{algorithmic}"
    )
    assert [decide(job).verdict for job in read(text)] == [UNKNOWN]


@pytest.mark.parametrize(
    ("comment", "expected"), [("skip", [REFUTED, UNKNOWN]), ("given x <= 1", [REFUTED, PROVED])]
)
def test_a_comment_does_not_reach_back(verdicts, comment, expected):
    text = f"Let $x > 0$. Then @x^2 \\le x@ and so\n% bounds: {comment}\n@x^3 \\le x@"
    assert verdicts(text) == expected
