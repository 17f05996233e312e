"""What independence, equal laws, conditioning, tuning and induction give to a paper's steps."""

import pytest

from bounds.results import Verdict

ESTIMATE = r"Let $I_t \sim p_t$ and $\hat\ell_{t,i} = \frac{\ell_{t,i}}{p_{t,i}} 1_{I_t = i}$."
CONTRACTS = r"Let $0 < q < 1$. We have §\|x_{t+1} - z\| \le q \|x_t - z\|§ Recursively,"
TUNED = r"We get §R \le \frac{\log K}{\eta} + \frac{\eta T}{2}§ Optimizing over $\eta$,"
# Each step needs its words.
WITH_WORDS = [
    ("Let $X$ and $Y$ be independent.", r"\E[e^{s (X + Y)}] = \E[e^{s X}] \E[e^{s Y}]"),
    ("Let $X, Y$ be independent.", r"\Var(X + Y) = \Var(X) + \Var(Y)"),
    ("Let $X'$ be an independent copy of $X$.", r"\Var(X) = \frac12 \E[(X - X')^2]"),
    ("By independence,", r"\E[e^{s \sum_{i=1}^n X_i}] = \prod_{i=1}^n \E[e^{s X_i}]"),
    ("Let $X_i$ be i.i.d.", r"\prod_{i=1}^n \E[e^{s X_i}] = (\E[e^{s X_1}])^n"),
    ("Let $X_i$ be i.i.d.", r"\E[\frac1n \sum_{i=1}^n f(X_i)] = \E[f(X_1)]"),
    ("Let $X_i$ be i.i.d.", r"\Pr(\max_{1 \le i \le d} X_i \le c) = \Pr(X_1 \le c)^d"),
    (
        "Let $X_t$ be a martingale difference sequence.",
        r"\E[(\sum_{t=1}^n X_t)^2] = \sum_{t=1}^n \E[X_t^2]",
    ),
    ("Let $M_t$ be a supermartingale with $M_0 = 1$.", r"\E[M_t] \le 1"),
    (
        r"Let $\E[g_t \mid x_t] = v_t$.",
        r"\E[\langle g_t, x_t \rangle] = \E[\langle v_t, x_t \rangle]",
    ),
    (ESTIMATE, r"\E_t[\hat\ell_{t,i}] = \ell_{t,i}"),
    ("It draws $I_t$ from $p_t$.", r"\E[\ell_{t,I_t}] = \E[\sum_{i=1}^K p_{t,i} \ell_{t,i}]"),
    (CONTRACTS, r"\|x_T - z\| \le q^T \|x_0 - z\|"),
    (TUNED, r"R \le \sqrt{2 T \log K}"),
    (r"Let $y = \mathrm{Proj}_K(x - g)$.", r"\|y - x^*\| \le \|x - g - x^*\|"),
    (
        r"Let $f$ be $m$-strongly convex.",
        r"\langle \nabla f(x) - \nabla f(y), x - y \rangle \ge m \|x - y\|^2",
    ),
    (r"Let $q = e^{-n u^2}$, where $u > 0$. So", r"u = \sqrt{\log(1/q)/n}"),
    (r"Let $h(s) = \log \E[e^{s X}]$. So", r"h'(s) \E[e^{s X}] = \E[X e^{s X}]"),
    ("Let $A$ be the event that $X > 1$.", r"\Pr(A^c) = \Pr(X \le 1)"),
    (r"Define the event $G = \{X < 1\}$.", r"\Pr(G^c) = \Pr(X \ge 1)"),
    (r"Let $G = \{X < 1\} \cap \{Y < 1\}$.", r"\Pr(G^c) \le \Pr(X \ge 1) + \Pr(Y \ge 1)"),
    (r"Let $X \ge 0$.", r"\E[X] = \int_0^\infty \Pr(X > t) dt"),
    ("Let $a > 0$.", r"\int_0^\infty \Pr(X > t) dt \le a + \int_a^\infty \Pr(X > t) dt"),
]


@pytest.mark.parametrize(("words", "step"), WITH_WORDS)
def test_a_step_is_proved_by_its_words_and_not_without_them(verdict, words, step):
    assert verdict(words, step) is Verdict.PROVED
    assert verdict("So", step) is not Verdict.PROVED


@pytest.mark.parametrize(
    "step",
    [
        r"\E[\langle p_t, \hat\ell_t \rangle] = \E[\langle p_t, \E[\hat\ell_t \mid p_t] \rangle]",
        r"\E[\E[X Y \mid X]] = \E[X \E[Y \mid X]]",
        r"\E[e^{\sum_{i=1}^n D_i}] = \E[e^{\sum_{i=1}^{n-1} D_i} \E_{n-1}[e^{D_n}]]",
        r"\E[e^{s X}] = 1 + s \E[X] + \sum_{k=2}^\infty \frac{s^k \E[X^k]}{k!}",
        r"\E[|\frac1n \sum_{i=1}^n X_i|] \le \E[(\frac1n \sum_{i=1}^n X_i)^2]^{1/2}",
        r"\E[e^{s X_i} e^{-s X_i}] = 1",
        r"\|X\|_{L^1} \le \|X\|_{L^2}",
        r"\KL(\mathcal N(a, \sigma^2), \mathcal N(b, \sigma^2)) = \frac{(a - b)^2}{2 \sigma^2}",
        r"1 - r - \frac{c (1 - r)}{2} + O(c^2) = (1 - \frac c2)(1 - r) + O(c^2)",
    ],
)
def test_a_step_about_means_needs_no_words(verdict, step):
    assert verdict("So", step) is Verdict.PROVED


@pytest.mark.parametrize(
    ("words", "step"),
    [
        ("Let $X$ and $Y$ be independent.", r"\E[X Z] = \E[X] \E[Z]"),
        ("Let $X$ and $Y$ be independent.", r"\E[X^2] = \E[X] \E[X]"),
        ("Let $X$ and $Y$ be independent.", r"\E[X] = \E[Y]"),
        ("Let $X_i$ be independent.", r"\E[X_1^2] = \E[X_2^2]"),
        ("Let $X_i$ be i.i.d.", r"\E[X_1 X_2] = \E[X_1 X_1]"),
        ("Let $X_i$ be i.i.d.", r"\Pr(\max_{1 \le i \le d} X_i \ge c) = \Pr(X_1 \ge c)^d"),
        ("Let $X_i$ be i.i.d.", r"\E[\hat f(X_2)] = \E[\hat f(X_1)]"),
        ("Let $X_i$ be uncorrelated.", r"\E[\prod_{i=1}^n X_i] = \prod_{i=1}^n \E[X_i]"),
        (
            "Let $X_i$ be uncorrelated.",
            r"\Var(\sum_{i=1}^n X_i^2) = \sum_{i=1}^n \Var(X_i^2)",
        ),
        ("So", r"\E[Z Y] = \E[Z \E[Y \mid X]]"),
        ("So", r"\E[Y_t^2] = \E[Y_t \E[Y_t \mid \mathcal F_{t-1}]]"),
        ("So", r"\E[X_{t+1} Y_t] = \E[X_{t+1} \E[Y_t \mid \mathcal F_{t-1}]]"),
        (ESTIMATE, r"\E_t[\hat\ell_{t,i}^2] = \ell_{t,i}^2"),
        (r"Let $I_t \sim p_t$.", r"\E[X_t 1_{I_t = i}] = \E[X_t p_{t,i}]"),
        (CONTRACTS, r"\|x_T - z\| \le q^{T+1} \|x_0 - z\|"),
        (TUNED, r"R \le \sqrt{T \log K}"),
        (TUNED.replace("Optimizing over", "For that"), r"R \le \sqrt{2 T \log K}"),
        (r"With Bregman's distance, let $y = \Pi_K(x)$.", r"\|y - x^*\| \le \|x - x^*\|"),
        ("So", r"a + b + O(c) = a + O(c)"),
    ],
)
def test_no_more_follows_than_the_words_say(verdict, words, step):
    assert verdict(words, step) is not Verdict.PROVED
