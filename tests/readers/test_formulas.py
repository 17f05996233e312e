"""The grammar reads what authors write, and refuses what readers disagree on."""

import math
import re
import tomllib
from itertools import combinations
from pathlib import Path

import pytest

from bounds.language.parser import parse
from bounds.numerics.rigorous import approximate
from bounds.readers.claims import read_claim
from bounds.readers.latex_claims import read_formula
from bounds.terms import Number, Symbol, all_of, call
from bounds.terms.errors import Unreadable
from bounds.vocabulary.functions import FUNCTIONS

CORPUS = tomllib.loads((Path(__file__).parents[1] / "corpus/formulas.toml").read_text())["claim"]
DECLARED = [parse(given) for given in ("n > 0", "a > 0", "lambda > 0", "X ~ Normal(0, 1)")]


@pytest.mark.parametrize("entry", CORPUS, ids=lambda entry: entry["name"])
def test_the_corpus_is_read_as_labelled(entry):
    if entry["expect"] == "invalid":
        with pytest.raises(Unreadable, match=r"ambiguous: either `.+` or `.+`"):
            read_claim(entry["show"], entry["given"])
        return
    claim = read_claim(entry["show"], entry["given"])
    point = {name: Number(value) for value, name in enumerate(claim.parameters, 5)}
    if "$x < 0$" in entry["given"]:
        point["x"] = Number(-3)
    left, right = (approximate(side, point) for side in claim.goal.args)
    assert math.isclose(left, right) == (entry["expect"] == "true")


@pytest.mark.parametrize(
    ("latex", "meaning"),
    [
        (r"{a \over b+1}", "a/(b + 1)"),
        (r"{n \choose 2}", "binomial(n, 2)"),
        (r"\frac\alpha2 x", "alpha/2*x"),
        (r"\sqrt2x", "sqrt(2)*x"),
        (r"\sqrt\frac{a}{b}", "sqrt(a/b)"),
        (r"\ln\ln n + 1", "log(log(n)) + 1"),
        (r"\log_2^2 n", "(log(n)/log(2))^2"),
        (r"\log 2n", "log(2*n)"),
        (r"\log KT", "log(K*T)"),
        (r"\log n!", "log(factorial(n))"),
        (r"\exp\{-x\}y", "exp(-x)*y"),
        (r"\cosh^2 x - \sinh^2 x", "cosh(x)^2 - sinh(x)^2"),
        (r"\Phi(-x)", "Phi(-x)"),
        (r"n2^n", "n*2^n"),
        (r"1\,000\,000", "1000000"),
        (r"a{-}b", "a - b"),
        (r"x ={}& y", "x = y"),
        (r"\hat p(1-\hat p)", "p_hat*(1 - p_hat)"),
        (r"|x|-2|y|", "abs(x) - 2*abs(y)"),
        (r"|2|x|-1|", "abs(2*abs(x) - 1)"),
        (r"2a \wedge b", "min(2*a, b)"),
        (r"x^+", "max(x, 0)"),
        (r"{\mu^*}^2", "mu_star^2"),
        (r"\binom nk p^k(1-p)^{n-k}", "binomial(n, k)*p^k*(1 - p)^(n - k)"),
        (r"\sum_{i=1}^n\sum_{j=1}^i ij", "sum(sum(i*j, j, 1, i), i, 1, n)"),
        (r"\sum_{1\le i\le n} i + n", "sum(i, i, 1, n) + n"),
        (r"\prod_{k=1}^2 (x+k)", "(x + 1)*(x + 2)"),
        (r"\prod_{k=1}^n k", "factorial(n)"),
        (r"a \overset{(i)}{\le} b < c", "a <= b < c"),
        (r"x > 0 \land y > 0", "x > 0 and y > 0"),
        (r"x \le 0 \text{ or } x \ge 1", "x <= 0 or x >= 1"),
        (r"\Pr[|X| > t]", "P(abs(X) > t)"),
        (r"\mathbb{E} X^2", "E(X^2)"),
        (r"\mathbb{E}[X]^2", "E(X)^2"),
        (r"\operatorname{Var}(X)", "Var(X)"),
        (r"\mathbb{P}(\bar X_n \ge t)", "P(mean(X, n) >= t)"),
        (r"\mathbb{P}(\sum_{i=1}^n X_i \ge t)", "P(total(X, n) >= t)"),
        (r"Y \sim \mathcal{N}(\mu, \sigma^2)", "Y ~ Normal(mu, sigma)"),
        (r"Y \sim \text{Unif}[0,1]", "Y ~ Uniform(0, 1)"),
        ("x² + √x ≤ ½·Δᵢ − ε", "x^2 + sqrt(x) <= 1/2*Delta_i - varepsilon"),
        ("μ̂ ≥ 2π", "mu_hat >= 2*pi"),
    ],
)
def test_a_formula_has_its_usual_meaning(latex, meaning):
    assert all_of(read_formula(latex, DECLARED)) == parse(meaning)


@pytest.mark.parametrize(
    ("latex", "statements"),
    [
        ("a, b > 0", ["a > 0", "b > 0"]),
        ("0 < a, b < 1", ["0 < a < 1", "0 < b < 1"]),
        ("a > 0, b < 1", ["a > 0", "b < 1"]),
        (r"\delta \in (0, 1]", ["0 < delta <= 1"]),
        (r"x \in (-\infty, 0]", ["x <= 0"]),
        (r"x \in \mathbb{R}", []),
        ("n ∈ ℕ", ["n in Integers", "n >= 0"]),
        (r"n \in \mathbb{Z}_{>0}", ["n in Integers", "n > 0"]),
        (r"k \in \{0, 1, \dots, n\}", ["k in Integers", "k >= 0", "k <= n"]),
        (r"k \in [n]", ["k in Integers", "k >= 1", "k <= n"]),
    ],
)
def test_a_given_says_each_thing_of_each_name(latex, statements):
    assert [*map(str, read_formula(latex))] == statements


@pytest.mark.parametrize(
    ("latex", "first", "second"),
    [
        (r"e^{-x^2/2\sigma^2}", "exp(-x^2/2*sigma^2)", "exp(-x^2/(2*sigma^2))"),
        ("a/b/c", "a/b/c", "a/(b/c)"),
        (r"\log K/\delta", "log(K)/delta", "log(K/delta)"),
        (r"\log a \vee 1", "max(log(a), 1)", "log(max(a, 1))"),
        (r"2\frac12", "2*(1/2)", "2 + 1/2"),
        ("{a+b}c", "(a + b)*c", "a + b*c"),
        ("{2n}^2", "(2*n)^2", "2*n^2"),
        ("(x)_-", "max(-x, 0)", "min(x, 0)"),
        (r"\mathbb{E}(X-1)^2", "E(X - 1)^2", "E((X - 1)^2)"),
    ],
)
def test_an_ambiguous_formula_is_refused_with_both_readings(latex, first, second):
    with pytest.raises(Unreadable, match=re.escape(f"`{first}` or `{second}`")):
        read_formula(latex, DECLARED)


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        ("x^y^z", "double superscript"),
        ("n!!", "`!`"),
        ("1e-9", "Euler"),
        ("3 4", "operator is missing"),
        ("(x + 1", "no partner"),
        (r"a \pm b", "pm"),
        (r"\coth x", "no value"),
        (r"\Phi^{-1}(x)", "ambiguous"),
        (r"\sum_i x_i", "give `i` a range"),
        (r"\sum_{i=1}^n i + i", "ambiguous"),
        (r"\frac{dy}{dx}", "derivative"),
        (r"0 < x \wedge x < 1", "ambiguous"),
        (r"k \in \{1, 3, \dots, n\}", "dots"),
        ("(" * 100_000 + "x" + ")" * 100_000, "20,000 symbols"),
        ("(" * 50 + "x" + ")" * 50, "nested"),
        ("+".join("x" * 500), "too long or too deep"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_refused_with_the_cause(latex, cause):
    with pytest.raises(Unreadable, match=re.escape(cause)):
        read_formula(latex, DECLARED)


@pytest.mark.parametrize("given", ["ε > 0", r"$\epsilon > 0$"])
def test_a_claim_in_the_other_form_of_a_given_letter_is_refused(given):
    with pytest.raises(Unreadable, match="one spelling"):
        read_claim(r"$\varepsilon \le 2\varepsilon$", [given])


@pytest.mark.parametrize("head", FUNCTIONS)
def test_each_spelling_in_a_record_is_read(head):
    function = FUNCTIONS[head]
    arguments = function.parameters
    symbols = [rf"\operatorname{{{function.symbol}}}"] if function.symbol else []
    for spelling in (*function.commands, *symbols):
        assert read_formula(f"{spelling}({', '.join(arguments)})") == [
            call(head, *map(Symbol, arguments))
        ]


def test_distinct_symbols_have_distinct_names():
    symbols = r"""
        x x' x'' x^* x_* x_{star} \hat{x} x_{hat} \bar{x} \tilde{x} \mathbf{x} \mathcal{X} X x_i
        x_{ij} x_{i,j} x_{i_j} x_{i+1} x_{i-1} x_{i^*} x_i^* x_{i'} x_i' x^{(i)} x^{(i)}_j x_\mu
        x_{mu} \epsilon \varepsilon \ell l θ ϑ \phi \varphi ρ ϱ
    """
    for first, second in combinations(symbols.split(), 2):
        assert read_formula(first) != read_formula(second), (first, second)


@pytest.mark.parametrize(
    "spellings",
    [
        (r"\hat\mu_n", r"\widehat{\mu}_{n}", r"\hat{\mu_n}"),
        (r"\mu^\star_i", r"\mu_i^*", r"\mu^{\ast}_{i}"),
        (r"T_\max", r"T_{\text{max}}", "T_{max}"),
    ],
)
def test_one_symbol_has_one_name(spellings):
    assert len({read_formula(spelling)[0] for spelling in spellings}) == 1
