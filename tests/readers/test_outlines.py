"""Steps that are judged by their shape: chains of lines, optima, limits and usual assumptions."""

import pytest

from bounds.results import Verdict

LINE = r"We know that §%s§ "


@pytest.fixture
def last(steps, decide):
    """The result of the last step of a text whose displays stand between `§`."""
    return lambda text, name="paper.tex": decide(steps(text, name)[-1])


@pytest.mark.parametrize(
    "text",
    [
        LINE % r"\mathbb{E}[N_i] \le m + n \Pr[Y - a \ge Z]"
        + LINE % r"\Pr[Y - Z \ge a] \le e^{-m}"
        + r"So §\mathbb{E}[N_i] \le m + n e^{-m}§",
        r"§\sup_{w \in K} \frac1n \sum_{i=1}^n \langle w, x_i \rangle"
        r" = \frac1n \sup_{w \in K} \langle w, \sum_{i=1}^n x_i \rangle§",
        r"Let $\eta > 0$. Then §\arg\min_{w \in K} \frac{1}{2\eta} \|w - a\|^2 + b"
        r" = \arg\min_{w \in K} \|a - w\|^2§",
        r"§\arg\max_{x \in K} f(x) = \arg\min_{x \in K} 1 - f(x)§",
        r"§\sup_\theta (w_1 + w_2)^2 \ge \sup_\theta 4 w_1 w_2§",
        r"§\lim_{n \to \infty} (a_n + b_n)^2 \le \lim_{n \to \infty} 2 (a_n^2 + b_n^2)§",
        r"§\limsup_{n \to \infty} \Pr[X_n > 0] \le 1§",
        r"§\mathbb{E}[X] = \mathbb{E}[X \mid Y > 0] \Pr[Y > 0]"
        r" + \mathbb{E}[X \mid Y \le 0] \Pr[Y \le 0]§",
        r"§\Pr[X \ge t] = \Pr[e^{sX} \ge e^{st}]§",
        r"§x^\top P x + 2 x^\top P y + y^\top P y = (x + y)^\top P (x + y)§",
        r"Let $\mathbb{E}[\sigma_i] = 0$. Then §\mathbb{E}|\sum_{i=1}^n \sigma_i a_i|"
        r" \le \sqrt{\mathbb{E}[|\sum_{i=1}^n \sigma_i a_i|^2]}§",
        r"Let $f$ be convex. Then §0 \le \langle \nabla f(x), x - x^* \rangle§",
        r"\begin{theorem} If Exp3 is run with $\hat\ell_{i,t} = \ell_{i,t} / q_{i,t}$, then all"
        r" is well. \end{theorem} \begin{proof} So §q_{k,t} \hat\ell_{k,t} = \ell_{k,t}§",
        r"\begin{lemma} Let $f$ be $G$-Lipschitz. \end{lemma} By Lipschitzness,"
        r" §f(a) - f(b) \le G |a - b|§",
        r"§{\rm I\!E}[2X] = 2\,{\rm I\!E}[X]§",
        r"Let $t > 0$. Then §\int_0^\infty e^{-tx} {\rm d}x = 1/t§",
        r"§\begin{aligned} x^2 + 2 &\ge x^2 + 1 \\ &\vdots \\ &\ge 2x \end{aligned}§",
    ],
)
def test_it_is_proved(last, text):
    assert last(text).verdict is Verdict.PROVED


@pytest.mark.parametrize(
    "text",
    [
        LINE % r"\operatorname{tr}(ABC) \le 1" + r"So §\operatorname{tr}(BAC) \le 1§",
        LINE % r"\Pr[Y > a] \le \delta" + r"So §\Pr[Y \ge a] \le \delta§",
        r"§\sup_{x \in K} f(x) + \sup_{x \in K} g(x) \le \sup_{x \in K} (f(x) + g(x))§",
        r"§\max_{x \in K} f(x) \le \max_{x \in L} f(x)§",
        r"§\max_{x \in K} f(x) = \min_{x \in K} f(x)§",
        r"§\arg\max_{x \in K} f(x) = \arg\min_{x \in K} f(x)§",
        r"§\arg\max_{x \in K} f(x) = \arg\max_{x \in L} f(x)§",
        r"Let $c < 0$. Then §\arg\max_{x \in K} c \cdot f(x) = \arg\max_{x \in K} f(x)§",
        r"§\sup_\theta w_1 \le w_1§",
        r"§\min(\sup_\theta w_1, \sup_\theta w_2) \le \sup_\theta \min(w_1, w_2)§",
        r"§\liminf_{n \to \infty} \max(a_n, b_n)"
        r" \le \max(\liminf_{n \to \infty} a_n, \liminf_{n \to \infty} b_n)§",
        r"§\lim_{n \to \infty} a_n \le a_n§",
        r"§\lim_{n \to \infty} 1/(1 + n^2) > 0§",
        r"§\lim_{n \to \infty} a_n = \lim_{n \to 0} a_n§",
        LINE % r"\lim_{n \to \infty} a_n = 0" + r"So §\lim_{n \to \infty} n a_n = 0§",
        r"§x^\top A y = y^\top A x§",
        r"§\mathbb{E}|\sum_{i=1}^n \sigma_i| = \mathbb{E}[\sum_{i=1}^n \sigma_i]§",
        r"Let $f$ be concave. Then §0 \le \langle \nabla f(x), x - x^* \rangle§",
        r"\begin{lemma} Let $f$ be $G$-Lipschitz. \end{lemma} Then §f(a) - f(b) \le G |a - b|§",
    ],
)
def test_it_is_not_proved(last, text):
    assert last(text).verdict is not Verdict.PROVED


@pytest.mark.parametrize(
    "text",
    [
        r"§m \log(\sum_{i=1}^d \frac{x_i}{m} \frac{1}{x_i}) = m \log \frac{m}{d}§",
        r"§0 - \frac11 (0 - p_1) = -p_1§",
        r"Let $\alpha > 2$. Then §\sum_{s=1}^t t^{-2\alpha} = t^{1 - \alpha}§",
    ],
)
def test_a_slip_raises_an_alarm(last, text):
    assert last(text).verdict in (Verdict.SUSPECT, Verdict.REFUTED)


@pytest.mark.parametrize(
    "text",
    [
        r"§\min_{1 \le i \le n} \sum_{t=1}^T a_{t,i} = \sum_{t=1}^T a_{t,i^*}§",
        LINE % r"\sum_{t=1}^T a_t \le \sum_{t=1}^T b_t"
        + r"and §\text{total loss} = \sum_{t=1}^T a_t§",
    ],
)
def test_a_name_that_was_not_explained_raises_no_alarm(last, text):
    assert last(text).verdict is Verdict.UNKNOWN


@pytest.mark.parametrize("step", [r"{\rm d}y = x\,{\rm d}x", r"2u\,du = dt", r"d\theta = -dx/x"])
def test_a_change_of_variable_is_not_judged(last, step):
    assert "differentials" in last(f"Then §{step}§").reason


def test_a_proof_in_outline_says_what_its_names_stand_for(last):
    lines = LINE % r"\mathbb{E}[X] \le \mathbb{E}[Y]" + LINE % r"\mathbb{E}[Y] \le 1"
    result = last(lines + r"So §\mathbb{E}[X] \le 1§")
    assert any(use.endswith("stands for `E(X)`") for use in result.uses)


def test_an_equation_array_may_stand_in_a_markdown_display(last):
    text = "$$\n\\begin{eqnarray}\n(a + b)^2 & \\ge & 4ab \\nonumber\n\\end{eqnarray}\n$$\n"
    assert last(text, "notes.md").verdict is Verdict.PROVED


def test_an_entropy_has_the_base_that_holds_where_it_stands(last):
    text = r"We have $H(X) \ge 0$. \section{Bits} All logarithms are to base 2. Then"
    text += r" §2 H(X) = -2 \sum_x P_X(x) \log P_X(x)§"
    assert last(text).verdict is Verdict.PROVED
