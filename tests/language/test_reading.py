import pickle
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from language.expressions import expressions

from bounds.language.parser import DEEPEST_TERM, parse
from bounds.numerics.rigorous import value
from bounds.output.formulas import latex
from bounds.readers.claims import read_claim
from bounds.terms import Symbol, substitute
from bounds.terms.errors import Unreadable


@pytest.mark.parametrize(
    ("text", "expected"),
    [("-2^2", -4), ("2^3^2", 512), ("2**-1*4", 2), ("8/4/2", 1), ("1 - 2 - 3", -4), ("0^0", 1),
     ("0.1*30", 3), ("1e-9*10^9", 1), ("sum(k, k, 3, 2)", 0), ("binomial(3, 5)", 0)],
)  # fmt: skip
def test_operators_have_pythons_precedence_and_numbers_are_exact(text, expected):
    assert value(parse(text)) == expected


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("Δ_i²·ε ≤ ⌈μ₁⌉ − ln(λ)", "Delta_i^2*epsilon <= ceil(mu_1) - log(lambda)"),
        ("n ∈ ℤ", "n in Integers"),
        ("√(x)\u00a0≥ x⁻¹ × π", "sqrt(x) >= x^-1*pi"),
        ("x == y", "x = y"),
    ],
)
def test_unicode_mathematics_reads_as_its_ascii_spelling(typed, clean):
    assert parse(typed) == parse(clean)


@pytest.mark.parametrize(
    ("text", "cause", "column"),
    [
        ("2n > 1", "missing operator", 1),
        ("nε > 1", "missing operator", 1),
        ("exp[x] > 1", "round brackets", 3),
        ("sqr(x) > 1", "did you mean `sqrt`", 0),
        ("|x| > 1", "abs(x)", 0),
        ("x => 1", "found `>`", 3),
        ("(x > 1", "expected `)`", 6),
        ("log(x, 2) > 1", "too many arguments", 5),
        ("X ~ normal(0, 1)", "did you mean `Normal`", 4),
        ("(x > 1) + 2 > 0", "a relation is not a number", 0),
        ("X ~ Discrete([1, 2], [1])", "one probability for each value", 4),
        ("__import__('os')", "unknown function", 0),
    ],
)
def test_an_error_names_its_cause_and_points_at_it(text, cause, column):
    with pytest.raises(Unreadable) as error:
        parse(text)
    assert cause in error.value.message
    assert error.value.column == column


@pytest.mark.parametrize(
    ("show", "givens", "cause"),
    [
        ("e > 1", ["e > 0"], "constant `e`"),
        ("x > 1", ["0 < pi < 1"], "constant `pi`"),
        ("x > 1", ["e = 2*x"], "constant `e`"),
        ("x + 1", [], "not a relation"),
        ("X > 1", ["X ~ Normal(0, 1)"], "is random"),
        ("Y > 1", ["X ~ Normal(0, 1)", "Y = 2*X"], "is random"),
        ("P(X > 1) < 1", [], "no random variable"),
        ("P(X > 1) < 1", ["X > 0", "X ~ Normal(0, 1)"], "used or declared before"),
        ("E(mean(X, X)) < 1", ["X ~ Poisson(1)"], "is random"),
        ("E(Y) < 1", ["X ~ Poisson(1)", "Y ~ Normal(X, 1)"], "is random"),
        ("eps >= 0", ["ε > 0"], "one spelling"),
        ("a40 > 0", [f"a{i + 1} = a{i}*a{i}" for i in range(40)], "too large"),
        ("a400 > 0", [f"a{i + 1} = a{i} + 1" for i in range(400)], "too deep"),
    ],
)
def test_a_claim_with_no_meaning_is_refused(show, givens, cause):
    with pytest.raises(Unreadable, match=cause):
        read_claim(show, givens)


def test_an_equation_defines_a_name_only_when_it_is_new():
    claim = read_claim("u > 0", ["n in Integers", "n = 2*m", "u = n + 1", "v = v^2"])
    assert claim.definitions == {"u": parse("n + 1")}
    assert claim.parameters == ("n", "m", "v")


@pytest.mark.parametrize(
    "text",
    ["(" * 100_000 + "x" + ")" * 100_000, "-" * 5000 + "x", "x" + "+x" * 5000, "1e999999999"],
    ids=["brackets", "signs", "terms", "digits"],
)  # fmt: skip
def test_input_past_a_limit_is_refused(text):
    with pytest.raises(Unreadable, match="the limit is"):
        parse(text)


@pytest.mark.parametrize("wrap", ["abs({})", "{} + 1", "1/2^{}"])
def test_the_deepest_term_allowed_prints_and_pickles(wrap):
    text = "x"
    for _ in range((DEEPEST_TERM - 2) // (1 + wrap.count("^"))):
        text = wrap.format(text)
    term = parse(text)
    assert parse(str(term)) == term == pickle.loads(pickle.dumps(term))
    assert "x" in latex(term)


@given(expressions, expressions, st.sampled_from(["{} <= {}", "not 0 < {} < {} or x = 1"]))
def test_printing_then_parsing_gives_the_same_term(left, right, template):
    term = parse(template.format(left, right))
    assert parse(str(term)) == term


WORDS = "x 2 1e3 . ( ) [ ] , + - * / ^ < <= = ~ and or not in Integers P sum Normal ETC regret"


@settings(max_examples=500)
@given(st.text() | st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join))
def test_any_text_is_read_faithfully_or_refused(text):
    with suppress(Unreadable):
        term = parse(text)
        assert parse(str(term)) == term


def test_substitution_does_not_capture_an_index():
    total = substitute(parse("sum(k*x, k, 1, 3)"), {"x": Symbol("k")})
    assert value(total, {"k": 10}) == 60
