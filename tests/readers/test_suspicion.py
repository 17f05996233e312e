"""A slip is suspect once its neighbour is proved, and a step that may be right is not."""

import pytest

from bounds.results import Verdict

VECTORS = r"Let $x, y \in \mathbb{R}^d$. "
LEMMA = r"\begin{lemma} %s \end{lemma}"


@pytest.mark.parametrize(
    ("text", "step", "right", "slipped"),
    [
        (VECTORS, r"d \|x + y\|^2 = d \|x\|^2 + %s \langle x, y \rangle + d \|y\|^2", "2d", "d"),
        (
            "",
            r"\sum_{i=1}^n c \sqrt{a_i} = c %s",
            r"\sum_{i=1}^n \sqrt{a_i}",
            r"\sqrt{\sum_{i=1}^n a_i}",
        ),
        ("", r"\sum_{i=1}^n (c a_i - c b a_i) = \sum_{i=1}^n c %s", "(1 - b) a_i", "(1 - b a_i)"),
        (
            r"Let $M_t = \exp(s \sum_{i=1}^t X_i - s^2 t/2)$.",
            r"\mathbb{E}_{t-1}[M_t] = M_{t-1} \mathbb{E}_{t-1}[\exp(s X_t - %s)]",
            "s^2/2",
            "s^2",
        ),
        ("", r"\inf_{s > 0} e^{s^2} e^{-s x} = \inf_{s > 0} e^{%s}", "s^2 - s x", "s^2 - 2 s x"),
        ("", r"\sup_{\|w\|_1 \le B} \langle w, v \rangle = %s \|v\|_\infty", "B", "2B"),
        (
            "Let $t > 0$.",
            r"\inf_{s > 0} e^{s^2 \sigma^2/2 - s t} = e^{-t^2/%s}",
            r"(2\sigma^2)",
            r"\sigma^2",
        ),
        ("Let $A, B > 0$.", r"\min_{\eta > 0} (\frac{A}{\eta} + \eta B) = %s\sqrt{AB}", "2", ""),
        (
            "Let $X_i$ be independent with mean zero.",
            r"\E[(\sum_{i=1}^n X_i)^2] = %s \sum_{i=1}^n \E[X_i^2]",
            "",
            "2",
        ),
    ],
)
def test_a_step_is_proved_and_its_slip_is_suspect(steps, decide, text, step, right, slipped):
    found = [decide(steps(f"{text} Then §{step % part}§")[-1]) for part in (right, slipped)]
    assert [result.verdict for result in found] == [Verdict.PROVED, Verdict.SUSPECT]


@pytest.mark.parametrize(
    "step",
    [
        r"\max_{0 \le p \le 1/3} p(1 - p) = 1/4",
        r"\min_{0 \le p \le 1} p(1 - p) = 1/4",
        r"\inf_{s > 0} (s^2 + 2s) = -1",
        r"\E[(\sum_{i=1}^n X_i)^2] = \sum_{i=1}^n \E[X_i^2]",
    ],
)
def test_a_flat_point_must_be_the_best_and_only_independent_variances_add(steps, decide, step):
    [job] = steps(f"Let $X_i$ have mean zero. Then §{step}§")
    assert decide(job).verdict not in (Verdict.PROVED, Verdict.SUPPORTED)


def test_an_earlier_identity_does_not_hide_a_slip(steps, decide):
    earlier = r"§\|x + y\|^2 = \|x\|^2 + 2 \langle x, y \rangle + \|y\|^2§"
    slipped = r"§\|x - y\|^2 = \|x\|^2 - \langle x, y \rangle + \|y\|^2§"
    assert decide(steps(f"Note that {earlier} Also {slipped}")[-1]).verdict is Verdict.SUSPECT


def test_a_lemma_whose_sides_speak_of_the_same_things_may_be_suspect(steps, decide):
    [job] = steps(LEMMA % r"For all $x, y$, §\|x + y\|^2 \le \|x\|^2 + 2\|y\|^2§")
    assert decide(job).verdict is Verdict.SUSPECT


@pytest.mark.parametrize(
    "text",
    [
        r"Let $D_t = a_t - b$. Then §\sum_{t=1}^T a_t - b = \sum_{t=1}^T D_t§",
        r"Let $\|u\| = \|v\| = 1$. By the choice of them, §|\langle u, v \rangle| \le 1/4§",
        r"Then §\sum_{i=1}^n w_i^2 a_i^2 b_i^2 \le \sum_{i=1}^n w_i^2 a_i b_i^2 a_i c_i§",
        r"In this example §H(X|Y) \ne H(Y|X)§",
        r"Let $0 < s < 1$. In the limit §\|\nabla f(x_t)\|^2 \le s \|\nabla f(x_t)\|^2§",
        r"Then §(1 - \eta_t)(f(x_t) - f(u)) + \|x_t - u\| = (1 - 1)(f(x_t) - f(u)) + \|x_t - u\|§",
        r"Let $a_t \in [K]$. Then §N_{a_t} = \sum_{k=0}^{K-1} \mathbf 1\{a_t = k\} N_k§",
        r"Now §\sup_y L(x^*, y) \le L(x^*, y^*)§",
        r"We have §\ln \mathbb{E} e^{s (X - \mathbb{E}[X])} \le \psi(s) \quad\text{and}\quad "
        r"\ln \mathbb{E} e^{s (\mathbb{E}[X] - X)} \le \psi(s)§",
        LEMMA % r"First §R_n \le 4 \ln(1/\delta) \sqrt n§ Also §R_n \le \ln(1/\delta) \sqrt n§",
    ],
)
def test_a_step_that_leans_on_what_was_not_read_raises_no_alarm(steps, decide, text):
    assert decide(steps(text)[-1]).verdict is Verdict.UNKNOWN


DRAWS = r"Let $t > 0$, and let $X_1, \dots, X_n$ be independent random variables %s. "
MEAN = r"\Pr[\frac1n \sum_{i=1}^n X_i - m \ge t] \le "


@pytest.mark.parametrize(
    ("words", "step", "right", "slipped"),
    [
        ("with values in $[0, 1]$ and mean $m$", MEAN + "e^{-%s n t^2}", "2", "4"),
        (r"with mean $m$ and variance $\sigma^2$", MEAN + r"\frac{\sigma^2}{%s t^2}", "n", "4n"),
        (
            r"such that $0 \le X_i \le 2$",
            r"\Pr[\sum_{i=1}^n X_i - \mathbb{E}[\sum_{i=1}^n X_i] \ge t] \le e^{-t^2/(%s)}",
            "2n",
            "n",
        ),
    ],
)
def test_a_tail_bound_is_judged_by_the_class_of_its_draws(
    steps, decide, words, step, right, slipped
):
    found = [decide(steps(f"{DRAWS % words} §{step % part}§")[-1]) for part in (right, slipped)]
    assert [result.verdict for result in found] == [Verdict.PROVED, Verdict.SUSPECT]


def test_terms_that_may_be_dependent_are_no_draws(steps, decide):
    text = DRAWS.replace("independent ", "") % "with values in $[0, 1]$ and mean $m$"
    assert decide(steps(f"{text} §{MEAN} e^{{-2 n t^2}}§")[-1]).verdict is not Verdict.PROVED


@pytest.mark.parametrize(
    ("between", "verdict"),
    [("", Verdict.PROVED), ("Now let $X$ be a random variable with mean $0$.", Verdict.UNKNOWN)],
)
def test_a_law_proves_a_step_until_its_variable_is_replaced(steps, decide, between, verdict):
    text = rf"Let $X \sim \mathcal N(0, 1)$. {between} So §\mathbb{{E}} e^{{sX}} \le e^{{s^2/2}}§"
    assert decide(steps(text)[-1]).verdict is verdict
