"""What the kernel assumes of vectors and matrices is true, by the reference evaluator."""

import random
from fractions import Fraction

import numpy as np
import pytest
import reference
import sympy

from bounds.logic.trusted import kernel
from bounds.logic.trusted.notation import Sum, randoms
from bounds.logic.trusted.syntax import E
from bounds.logic.trusted.vectors import (
    FACTS,
    det,
    dot,
    expand,
    fact,
    inverse,
    norm,
    norm_1,
    norm_by,
    norm_inf,
    outer,
    trace,
    transpose,
)
from bounds.logic.trusted.words import IDENTITY, normal_forms
from bounds.terms import (
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    call,
    conjuncts,
    equal,
    replace,
    subterms,
)
from bounds.terms.errors import Refused

a, b = Symbol("a"), Symbol("b")
x, y, z = (Symbol(name, Sort.VECTOR) for name in "xyz")
A, B, C = (Symbol(name, Sort.MATRIX) for name in "ABC")


def drawn_matrix(rng, size):
    """Of any kind, symmetric, semidefinite and perhaps singular, or definite."""
    root = rng.integers(-2, 3, (size, size))
    thin = root[: rng.integers(size + 1)]
    return [root, root + root.T, thin.T @ thin, root.T @ root + np.eye(size, dtype=int)][
        rng.integers(4)
    ]


def drawn_point(rng):
    size = rng.integers(1, 4)
    point = {name: Fraction(int(rng.integers(-6, 13)), 2) for name in "abc"}
    point |= {name: rng.integers(-2, 3, size) * Fraction(1) for name in "xyz"}
    return point | {name: drawn_matrix(rng, size) * Fraction(1) for name in "ABCM"}


def hardest_vectors(matrix):
    """Where a quadratic form is least, and where a matrix stretches most."""
    floats = matrix.astype(float)
    found = [np.linalg.eigh(floats + floats.T)[1][:, 0], np.linalg.svd(floats)[2][0]]
    found += sympy.Matrix(matrix).nullspace()
    return [np.array([Fraction(str(k)) for k in vector]) for vector in found]


def holds(formula, point):
    match formula:
        case Apply("and", parts):
            return all(holds(part, point) for part in parts)
        case Apply("implies", (condition, consequence)):
            return not holds(condition, point) or holds(consequence, point)
        case Binder(body=body):
            vectors = hardest_vectors(point["M"])
            vectors += [reference.value("z/norm(z)", {"z": vector}) for vector in vectors]
            return all(holds(body, point | {"z": vector}) for vector in vectors)
        case Apply("in", (matrix, _)):
            return reference.holds(f"0*identity() <= {matrix} and det({matrix}) > 0", point)
    return reference.holds(str(formula), point)


def points(count):
    rng = np.random.default_rng(0)
    return [drawn_point(rng) for _ in range(count)]


@pytest.mark.parametrize("name", FACTS)
def test_an_assumed_fact_holds(name):
    formula, tried = fact(name).conclusion, points(60)
    assert [point for point in tried if not holds(formula, point)] == []
    for part in conjuncts(formula):
        if part.head == "implies":
            assert any(holds(part.args[0], point) for point in tried), "the test is empty"


@pytest.mark.parametrize("name", [name for name, x in FACTS.items() if x.head == "implies"])
def test_an_assumed_fact_fails_without_its_condition(name):
    def fails(point):
        try:
            return not holds(FACTS[name].args[1], point)
        except reference.Undefined:
            return True

    assert any(map(fails, points(60)))


def drawn_term(rng, sort, depth):
    leaves = {"n": [a, b, Number(2), Number(0)], "v": [x, y, z], "m": [A, B, C, IDENTITY]}
    ways = {
        "n": ["+nn", "-nn", "*nn", "dot vv", "trace m", "det m", "norm v", "norm_1 v", "square v"],
        "v": ["+vv", "-vv", "*nv", "*mv", "*mv", "neg v"],
        "m": ["+mm", "-mm", "*mm", "*mm", "*mn", "outer vv", "transpose m"],
    }
    if not depth or rng.random() < 0.15:
        return rng.choice(leaves[sort])
    way = rng.choice(ways[sort])
    head, sorts = way.split() if " " in way else (way[0], way[1:])
    args = [drawn_term(rng, each, depth - 1) for each in sorts]
    return norm(*args) ** 2 if head == "square" else call(head, *args)


# Equations to rewrite by, and how to make them true at a point.
EQUATIONS = {
    "none": ([], {}),
    "a step": ([equal(z, x - a * (A * y))], {"z": "x - a*(A*y)"}),
    "an image": ([equal(A * x, y)], {"y": "A*x"}),
    "a product": ([equal(A * B, C + outer(x, y))], {"C": "A*B - outer(x, y)"}),
    "a symmetry": ([equal(transpose(A), A)], {"A": "A + transpose(A)"}),
    "a number": ([equal(dot(x, y), a), equal(trace(A), b)], {"a": "dot(x, y)", "b": "trace(A)"}),
    "a multiple": ([equal(a * B, C)], {"C": "a*B"}),
    "a rank one": ([equal(outer(x, y), C)], {"C": "outer(x, y)"}),
}


@pytest.mark.parametrize("name", EQUATIONS)
def test_a_term_equals_its_normal_form(name):
    (equations, values), rng = EQUATIONS[name], random.Random(name)
    changed = 0
    for point in points(80):
        point |= {symbol: reference.value(value, point) for symbol, value in values.items()}
        term = drawn_term(rng, rng.choice("nvm"), 3)
        normal = normal_forms(*equations).term(term)
        theorem = expand(term, normal, [*map(kernel.assume, equations)])
        changed += normal != term
        # The zero vector has no name in the language.
        zero = {Symbol("0", Sort.VECTOR): x}
        assert reference.holds(str(replace(theorem.conclusion, zero)), point), (term, normal)
    assert changed > 40


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (A * B, B * A),
        (transpose(A), A),
        (transpose(A * B), transpose(A) * transpose(B)),
        (outer(x, y), outer(y, x)),
        (dot(x, A * y), dot(y, A * x)),
        (trace(A * B * C), trace(B * A * C)),
        (trace(IDENTITY), 1 + 0 * a),
        (A * inverse(A), IDENTITY),
        (det(A + B), det(A) + det(B)),
        (a * x / a, x),
        (norm(a * x), a * norm(x)),
        (norm(A) ** 2, trace(transpose(A) * A)),
        (norm_1(x) ** 2, dot(x, x)),
        (norm_inf(x), norm(x)),
        (norm_by(x, A) ** 2, dot(x, A * x)),
        (norm_by(x, -A), norm_by(x, A)),
        (A <= B, B <= A),
        (a * dot(x, y) <= a, dot(x, y) <= 1),
    ],
    ids=str,
)
def test_expansion_refuses_what_is_not_always_so(before, after):
    with pytest.raises(Refused):
        expand(before, after)


def test_an_equation_is_not_used_under_a_binder_or_an_expectation():
    t, table = Symbol("t", Sort.INT), Symbol("g", Sort.VECTOR, arity=1)
    with pytest.raises(Refused):
        expand(Sum(table(t), t, 1, 3), Sum(x, t, 1, 3), [kernel.assume(equal(table(t), x))])
    (v,) = randoms("v", sort=Sort.VECTOR)
    with pytest.raises(Refused):
        expand(E(norm(v)), E(norm(x)), [kernel.assume(equal(v, x))])


@pytest.mark.parametrize(
    "equation", [equal(a * IDENTITY, A), equal(2 * x, y), equal(x + y, z), A <= B], ids=str
)
def test_only_an_equation_for_one_product_rewrites(equation):
    with pytest.raises(Refused, match="cannot rewrite"):
        expand(x, x, [kernel.assume(equation)])


def test_equations_that_go_round_in_a_circle_are_refused():
    with pytest.raises(Refused, match="circle"):
        expand(x, z, [kernel.assume(equal(x, y)), kernel.assume(equal(y, x))])


def test_an_expansion_assumes_its_equations():
    assert expand(A * x, y, [kernel.assume(equal(A * x, y))]).hypotheses == (equal(A * x, y),)


def test_a_bound_vector_does_not_capture_a_free_one():
    general = fact("test of semidefiniteness")
    instance = kernel.instantiate(general, {Symbol("M", Sort.MATRIX): outer(z, z)})
    (universal,) = (part for part in subterms(instance.conclusion) if isinstance(part, Binder))
    assert universal.index != z
