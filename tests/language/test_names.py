"""A name has one meaning, however it is typed or bound."""

import pytest
import sympy

import bounds
from bounds.language.domains import domain
from bounds.language.parser import parse
from bounds.terms import Binder, Lambda, Sort, Symbol, call, replace, substitute

k, n, x = sympy.symbols("k n x")
COUNTS = ["n in Integers", "n >= 1"]


def test_binders_are_equal_up_to_the_name_of_the_index():
    assert parse("sum(sum(i*j, j, 1, i), i, 1, n)") == parse("sum(sum(j*i, i, 1, j), j, 1, n)")
    assert parse("sum(sum(i, j, 1, n), i, 1, n)") != parse("sum(sum(j, j, 1, n), i, 1, n)")
    assert parse("sum(k, k, 1, n)") != parse("sum(k, j, 1, n)")


def test_substitution_captures_no_index():
    moved = substitute(parse("sum(k*x, k, 1, x)"), {"x": Symbol("k")})
    assert isinstance(moved, Binder)
    assert moved == parse("sum(j*k, j, 1, k)")
    table, j = Symbol("a", arity=1), Symbol("j")
    total = replace(call("sum", table(j), j, 1, 3), {table: Lambda((Symbol("t"),), parse("t*j"))})
    assert total == parse("sum(i*j, i, 1, 3)")


def test_a_binder_binds_only_the_symbol_of_its_sort():
    index, real = Symbol("k", Sort.INT), Symbol("k")
    assert call("sum", index * real, index, 1, 3).names == {"k"}


def test_deeply_nested_sums_are_built_at_once():
    text = "+".join(f"k{depth}" for depth in range(60))
    for depth in range(60):
        text = f"sum({text}, k{depth}, 1, 2)"
    assert not parse(text).names


def test_an_index_is_freed_under_a_name_of_its_own():
    condition = domain(parse("k + sum(1/k, k, 0, 3)"))
    assert not condition.names


@pytest.mark.parametrize(
    ("show", "given"),
    [
        ("P(sum(1/(X - k), k, 1, 3) > 0) <= 1", ["X ~ Discrete([k + 1, k + 2], [1/2, 1/2])"]),
        ("0*sum(1/k, k, 0, 3) + P(k_1 > 0) <= 1", ["k > 0", "k_1 ~ Uniform(1, 2)"]),
        ("0*sum(1/k, k, 0, 3) + P(k > 0) <= 1", ["k ~ Uniform(1, 2)"]),
        ("n*sum(a_i^2, i, 1, n) <= sum(a_i, i, 1, n)^2", COUNTS),
        ("sum(sum(w_ti, i, 1, n), t, 1, n) = n^2*w_ti", COUNTS),
        ("sum(u, i, 1, n) = n*u", [*COUNTS, "u = aᵢ^2"]),
        ("sum(a_i, i, 1, n) >= 0", [*COUNTS, "i > 0", "a_i > 0"]),
        ("x²^3 = x^6", []),
        ("x²⁻¹ = x", ["x > 0"]),
        ("φ ≤ ϕ", []),
    ],
)
def test_a_claim_that_rests_on_a_misread_name_is_invalid(show, given):
    assert bounds.prove(show, given).verdict == "invalid"


def test_a_subscript_that_is_no_index_is_a_constant():
    assert bounds.prove("sum(x_min, i, 1, n) = n*x_min", COUNTS).verdict == "proved"


@pytest.mark.parametrize("show", ["θ ≤ ϑ", "ρ ≤ ϱ"])
def test_a_variant_letter_is_another_name(show):
    assert bounds.prove(show).verdict == "refuted"


@pytest.mark.parametrize(
    ("assumptions", "holds", "fails"),
    [
        ({"positive": True}, "delta > 0", "delta >= 1"),
        ({"prime": True}, "delta >= 2", "delta >= 3"),
        ({"composite": True}, "delta >= 4", "delta >= 5"),
        ({"zero": True}, "delta = 0", "delta = 1"),
        ({"positive": False}, "delta <= 0", "delta < 0"),
        ({"odd": True, "positive": True}, "delta >= 1", "delta >= 2"),
        ({"noninteger": True}, "delta != 1", "delta != 1/2"),
    ],
)
def test_a_sympy_symbol_keeps_its_assumptions(assumptions, holds, fails):
    delta = sympy.Symbol("δ", **assumptions)
    mentioned = sympy.Ge(delta**2 + 1, 0, evaluate=False)
    assert bounds.prove(holds, [mentioned]).verdict == "proved"
    assert bounds.prove(fails, [mentioned]).verdict == "refuted"


def test_no_counterexample_to_a_claim_about_primes_is_composite():
    p = sympy.Symbol("p", prime=True)
    assert bounds.prove(sympy.Ne(p, 9, evaluate=False)).verdict != "refuted"


@pytest.mark.parametrize(
    "show",
    [
        sympy.Symbol("α") <= sympy.Symbol("alpha"),
        sympy.Dummy("x") <= sympy.Dummy("x"),
        sympy.Eq(sympy.Sum(k, (sympy.Symbol("k", integer=True), 1, 3)), 6),
        sympy.Function("exp")(x) > 0,
        *(
            sympy.Ne(sympy.Symbol("z", **{key: True}) ** 2, 2, evaluate=False)
            for key in ("complex", "imaginary", "rational", "irrational")
        ),
    ],
    ids=str,
)
def test_sympy_input_that_would_change_its_meaning_is_refused(show):
    assert bounds.prove(show).verdict == "invalid"


def test_a_backward_sum_means_the_same_on_both_sides_of_sympy():
    backward = sympy.Sum(k, (k, 5, 2))
    assert bounds.prove(sympy.Eq(backward, backward.doit(), evaluate=False)).verdict == "proved"
    assert bounds.prove(sympy.Eq(backward, 0, evaluate=False)).verdict == "refuted"
    exported = bounds.to_sympy(parse("sum(k, k, 5, n)"))
    (size,) = exported.free_symbols
    assert [exported.subs(size, value).doit() for value in (2, 6)] == [0, 11]


def test_a_forward_sympy_sum_is_proved_from_givens_in_text():
    assert bounds.prove(sympy.Sum(1 / k**2, (k, 1, n)) <= 2, COUNTS).verdict == "proved"
