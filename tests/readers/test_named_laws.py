"""Uniform and conditional laws, random vectors, entropies and returns in a paper's steps."""

import pytest

from bounds.results import Verdict

RETURN = r"Let $G_t = \sum_{k=0}^\infty \gamma^k R_{t+k+1}$ with $0 < \gamma < 1$. Then"
COVARIANCE = r"Let $X \in \mathbb R^d$ be a random vector with mean $m$ and covariance $S$. Then"
CONDITIONAL = r"H(X|Y) = \sum_y P_Y(y) \sum_x P_{X|Y}(x|y) \log \frac{1}{P_{X|Y}(x|y)}"
WOODBURY = r"(A + X^\top X)^{-1} = A^{-1} - A^{-1} X^\top (I + X A^{-1} X^\top)^{-1} X A^{-1}"
SQUARE = (
    r"\langle u, s \rangle - \frac12 \langle u, V u \rangle"
    r" = \frac12 \|s\|_{V^{-1}}^2 - \frac12 \|u - V^{-1} s\|_V^2"
)
# Each step needs its words.
WITH_WORDS = [
    ("Let $I$ be uniform on $[K]$.", r"\E[a_I] = \frac1K \sum_{i=1}^K a_i"),
    (r"Let $I \sim \mathrm{Unif}([K])$.", r"\E[a_I] = \frac1K \sum_{i=1}^K a_i"),
    (
        r"Here $i_t \in \{1, \dots, m\}$ is selected at random.",
        r"\E[f_{i_t}(x)] = \frac1m \sum_{i=1}^m f_i(x)",
    ),
    (
        r"Let $i$ be chosen uniformly at random from $\{1, \dots, n\}$.",
        r"\E\|\nabla f_i(x)\|^2 = \frac1n \sum_{j=1}^n \|\nabla f_j(x)\|^2",
    ),
    (
        "Let $u$ be the uniform distribution over $[k]$. Then",
        r"\|p - u\|_2^2 = \sum_{i=1}^k (p(i) - 1/k)^2",
    ),
    (r"Let $p_i \propto e^{-L_i}$ for $i \in [K]$. Then", r"\sum_{i=1}^K p_i = 1"),
    (COVARIANCE, r"\E\|X - m\|^2 = \mathrm{tr}(S)"),
    (r"Let $X \sim N(0, S)$. Then", r"\E\langle u, X \rangle^2 = u^\top S u"),
    (r"Let $A \succeq B \succ 0$. Then", r"\det A \ge \det B"),
    (r"Let $X \to Y \to Z$ be a Markov chain.", r"I(X; Z) \le I(X; Y)"),
    (r"Let $0 \preceq A \preceq L I$. Then", r"x^\top A x \le L \|x\|^2"),
    ("This holds with $A$ symmetric, so", r"x^\top A y = y^\top A x"),
    (
        r"Let $\mathrm{Wealth}_t = \mathrm{Wealth}_{t-1} (1 + g_t)$. Then",
        r"\mathrm{Wealth}_0 \prod_{t=1}^T (1 + g_t) = \mathrm{Wealth}_T",
    ),
    (RETURN, r"G_t = R_{t+1} + \gamma G_{t+1}"),
    (
        r"Let $Q_{n+1} = Q_n + c (R_n - Q_n)$. Then",
        r"(1 - c)^n Q_1 + \sum_{i=1}^n c (1 - c)^{n-i} R_i = Q_{n+1}",
    ),
    (
        r"Let $V_t = I + \sum_{s=1}^t x_s x_s^\top$. Then",
        r"\det V_t = \det V_{t-1} (1 + \|x_t\|_{V_{t-1}^{-1}}^2)",
    ),
]


@pytest.mark.parametrize(("words", "step"), WITH_WORDS)
def test_a_step_is_proved_by_its_words_and_not_without_them(verdict, words, step):
    assert verdict(words, step) is Verdict.PROVED
    assert verdict("So", step) is not Verdict.PROVED


@pytest.mark.parametrize(
    "step",
    [
        CONDITIONAL,
        r"H(X, Y) = H(X) + H(Y|X)",
        r"H(X) \le \log |\mathcal X|",
        r"H(Y|X) = \sum_x P_X(x) H(Y|X=x)",
        r"I(X;Y) = \sum_{x,y} P_{XY}(x,y) \log \frac{P_{XY}(x,y)}{P_X(x) P_Y(y)}",
        r"\sum_a \pi(a|s) Q(s,a) \le \max_{a \in \mathcal A} Q(s,a)",
        r"\sum_{s'} P(s'|s,a) |V(s') - W(s')| \le \|V - W\|_\infty",
        r"\sum_a p(a|s) \nabla_\theta \log p(a|s) = \sum_a \nabla_\theta p(a|s)",
        r"\Pi_n[X > t] \le \Pi_n[X > t - 1]",
        r"\sum_{i \in S} a_i + \sum_{i \notin S} a_i = \sum_{i=1}^n a_i",
        r"\prod_{j \ne i} a_j = \prod_{j \ne i, j \in U} a_j \prod_{j \ne i, j \notin U} a_j",
        r"\sum_{i \ne j} x_i x_j = (\sum_{i=1}^n x_i)^2 - \sum_{i=1}^n x_i^2",
        r"\|A - B\|_F = \sqrt{\sum_{i=1}^n \sum_{j=1}^n (A_{ij} - B_{ij})^2}",
        r"|\max_a |f(a)| - \max_a |g(a)|| \le \max_a |f(a) - g(a)|",
        r"\int_0^1 t \|y - x\|^2 dt = \frac12 \|y - x\|^2",
    ],
)
def test_a_step_is_proved_by_its_notation(verdict, step):
    assert verdict("So", step) is Verdict.PROVED


@pytest.mark.parametrize(
    ("words", "step"),
    [
        ("So", r"\sum_{s' \in \mathcal G} P(s'|s,a) = 1"),
        ("So", r"\sum_a Q(a|s) = 1"),
        ("So", r"\sum_s \pi(a|s) = 1"),
        ("So", r"Q(X > t) \le \Pr(X > t)"),
        ("So", r"\sum_{i=1, i \in S}^n a_i = \sum_{i=1}^n a_i"),
        (
            r"Let $I \in [K]$ be drawn at random according to $p$.",
            r"\E[a_I] = \frac1K \sum_{i=1}^K a_i",
        ),
        ("Let $I$ be uniform on $[K]$.", r"\E[X_I] = \frac1K \sum_{i=1}^K \E[X_i]"),
        ("Let $I$ be uniform on $[0, 1]$.", r"\E[I] = 1"),
        (
            r"Let $I \in [K]$ be drawn at random, with probability $p_i$.",
            r"\E[a_I] = \frac1K \sum_{i=1}^K a_i",
        ),
        ("Let $i$ be uniform on $[n]$.", r"\E[a_i \mid i] = \frac1n \sum_{j=1}^n a_j"),
        ("So", r"\E[\int_0^1 \|X\|^2 dt] \le (\E[\int_0^1 \|X\| dt])^2"),
        (COVARIANCE.replace("and cov", "and inverse cov"), r"\E\|X - m\|^2 = \mathrm{tr}(S)"),
        (r"Let $X \sim \mathrm{Poisson}(\lambda)$.", r"\E[X (X - 1)] = \lambda"),
        ("So", r"\Pr_Q(A) \Pr(B) = \Pr(A) \Pr_Q(B)"),
        (RETURN, r"G_t = R_{t+1} + \gamma^2 G_{t+1}"),
    ],
)
def test_no_more_holds_than_is_said(verdict, words, step):
    assert verdict(words, step) not in (Verdict.PROVED, Verdict.SUPPORTED)


@pytest.mark.parametrize(
    ("words", "step", "slips"),
    [
        ("So", CONDITIONAL, [(r"\frac{1}{P_{X|Y}(x|y)}", "P_{X|Y}(x|y)")]),
        ("Let $A$ be an invertible matrix. Then", WOODBURY, [("X A^{-1} X", "X X")]),
        ("So", r"\Pr(A) = \Pr(A \cap G) + \Pr(A \cap G^c)", [("G^c", "G")]),
        (COVARIANCE, r"\E\|X\|^2 = \mathrm{tr}(S) + \|m\|^2", [("+", "-")]),
        (
            "Let $V$ be positive definite.",
            SQUARE,
            [(r"\frac12 \langle", r"\langle"), ("}}^2", "}}")],
        ),
    ],
)
def test_a_slip_in_an_identity_is_suspect(verdict, words, step, slips):
    assert verdict(words, step) is Verdict.PROVED
    for old, new in slips:
        step = step.replace(old, new)
    assert verdict(words, step) is Verdict.SUSPECT


def test_a_density_is_not_taken_for_1_where_two_laws_are_compared(verdict):
    for step in (r"\Pr_Q(X > t) \le \Pr(X > t)", r"\E_Q[X^2] \le \E[X^2]", r"\E_Q[X] = \E[X]"):
        assert verdict("So", step) is not Verdict.PROVED


def test_an_order_between_vectors_is_not_supported_by_assuming_it(verdict):
    assert verdict(r"Let $x, y \in \mathbb R^d$.", r"A x \ge A y") is Verdict.UNKNOWN


def test_a_matrix_beside_the_vector_of_ones_may_be_stochastic(verdict):
    step = r"M (q - c \mathbf 1) = M q - c \mathbf 1"
    assert verdict(r"Let $q \in \mathbb R^d$ and $M$ be a matrix.", step) is not Verdict.SUSPECT
