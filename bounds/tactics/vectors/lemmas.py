"""General theorems derived from the assumed facts, each proved once, and how to use one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from bounds.logic.matching import is_a
from bounds.logic.routine import by_prover
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import Abs, randoms, sqrt, unequal
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.syntax import Value, implies
from bounds.logic.trusted.vectors import (
    definite,
    det,
    dot,
    expand,
    fact,
    inverse,
    norm,
    outer,
    semidefinite,
    symmetric,
)
from bounds.logic.trusted.words import IDENTITY, normal_forms
from bounds.tactics.vectors.equations import added, restated
from bounds.terms import TRUE, Sort, Symbol, Term, all_of, call, children, conjuncts, equal, symbols

# A lemma is proved of fixed symbols, for only then can its conditions be discharged.
a, b, p, q, r = map(Symbol, "abpqr")
x, y, z = (Symbol(name, Sort.VECTOR) for name in "xyz")
A, B, C = (Symbol(name, Sort.MATRIX) for name in "ABC")


def at(theorem: Theorem, *conditions: Theorem, **values: Value) -> Theorem:
    """An instance of a general theorem; given its conditions, what follows from them."""
    named = {old: values[old.name] for old in symbols(theorem.conclusion) if old.name in values}
    instance = kernel.instantiate(theorem, named)
    if not conditions:
        return instance
    return kernel.detach(children(instance.conclusion)[1], [instance, *conditions])


def part(theorem: Theorem, place: int) -> Theorem:
    return kernel.detach(conjuncts(theorem.conclusion)[place], [theorem])


def split(theorem: Theorem) -> list[Theorem]:
    if not is_a(theorem.conclusion, "and"):
        return [theorem]
    return [kernel.detach(link, [theorem]) for link in conjuncts(theorem.conclusion)]


def closed(conditions: Sequence[Term], theorem: Theorem) -> Theorem:
    """What was shown from these assumptions, as one implication."""
    whole = all_of(conditions)
    for condition in conditions:
        theorem = kernel.cut(kernel.detach(condition, [kernel.assume(whole)]), theorem)
    return kernel.discharge(whole, theorem)


def for_every(vector: Symbol, theorem: Theorem) -> Theorem:
    general = kernel.generalize(vector, kernel.discharge(TRUE, theorem))
    return kernel.detach(children(general.conclusion)[1], [general])


def _expanded(theorem: Theorem, *rules: Theorem) -> Theorem:
    normal = normal_forms(*(rule.conclusion for rule in rules))
    return restated(theorem, normal.term(theorem.conclusion), rules)


def _by_numbers(goal: Term, *facts: Theorem) -> Theorem:
    return kernel.smt(goal, facts, Theory.POLYNOMIAL)


def symmetry(order: Theorem, matrix: Term) -> Theorem:
    return part(at(fact("semidefinite"), order, A=matrix), 0)


def square(order: Theorem, matrix: Term, vector: Term) -> Theorem:
    """`dot(v, M*v) >= 0`, from the theorem that M is semidefinite."""
    return at(_square(), order, A=matrix, x=vector)


@cache
def _square() -> Theorem:
    assumed = kernel.assume(semidefinite(A))
    return closed([semidefinite(A)], part(at(fact("semidefinite"), assumed, A=A, x=x), 1))


@cache
def identity_is_semidefinite() -> Theorem:
    squares = restated(_by_numbers(norm(z) ** 2 >= 0), dot(z, IDENTITY * z) >= 0)
    is_symmetric = expand(*children(symmetric(IDENTITY)))
    return at(fact("test of semidefiniteness"), is_symmetric, for_every(z, squares), M=IDENTITY)


@cache
def product_sign(left: str, right: str) -> Theorem:
    """The sign of `a*b`, from how each of them compares with 0."""
    u, v = randoms("a b")
    sign = "=" if right == "=" else ">" if left == right == ">" else ">="
    given = call(right, v, 0) if right == "=" else call(left, u, 0) & call(right, v, 0)
    return _by_numbers(implies(given, call(sign, u * v, 0)))


def is_root(size: Term, vector: Term, matrix: Term) -> Term:
    return (size >= 0) & equal(size**2, dot(vector, matrix * vector))


@cache
def cauchy_schwarz() -> Theorem:
    """For any semidefinite A, where p and q are the lengths of x and y."""
    conditions = [semidefinite(A), is_root(p, x, A), is_root(q, y, A)]
    order, *roots = map(kernel.assume, conditions)
    rule, inner = symmetry(order, A), dot(x, A * y)
    general = _expanded(square(order, A, a * x + b * y), rule)
    # The last two are for a length of 0.
    choices = [(q, -p), (q, p), (q**2 + 1, -inner), (-inner, p**2 + 1)]
    squares = [kernel.instantiate(general, {a: u, b: v}) for u, v in choices]
    return closed(conditions, _by_numbers((inner <= p * q) & (-inner <= p * q), *squares, *roots))


@cache
def triangle() -> Theorem:
    """Where r is the length of `a*x + b*y`."""
    conditions = [semidefinite(A), is_root(p, x, A), is_root(q, y, A), is_root(r, a * x + b * y, A)]
    order, first, second, third = map(kernel.assume, conditions)
    inner = Symbol("s")
    facts = [
        *(part(root, 0) for root in (first, second)),
        at(cauchy_schwarz(), order, first, second),
    ]
    law = equal(r**2, a**2 * p**2 + 2 * a * b * dot(x, A * y) + b**2 * q**2)
    rules = [symmetry(order, A), part(first, 1), part(second, 1)]
    facts.append(restated(part(third, 1), law, rules))
    u, v = Symbol("u"), Symbol("v")
    cross = _by_numbers(implies((inner <= u) & (-inner <= u), v * inner <= Abs(v) * u))
    facts.append(kernel.instantiate(cross, {inner: dot(x, A * y), u: p * q, v: a * b}))
    bound = Abs(a) * p + Abs(b) * q
    squared = kernel.smt(bound**2 >= r**2, facts, Theory.GROUND)
    positive = _by_numbers(bound >= 0, *facts[:2])
    return closed(
        conditions,
        kernel.smt(
            r <= bound, [at(roots_compare(">="), squared, positive, a=bound, b=r)], Theory.QUICK
        ),
    )


@cache
def roots_compare(relation: str) -> Theorem:
    u, v = randoms("a b")
    return _by_numbers(implies(call(relation, u**2, v**2) & (u >= 0), call(relation, u, v)))


@cache
def squares_compare(relation: str) -> Theorem:
    u, v = randoms("a b")
    return _by_numbers(implies(call(relation, u, v) & (v >= 0), call(relation, u**2, v**2)))


@cache
def root() -> Theorem:
    (u,) = randoms("a")
    return by_prover(implies(u >= 0, (sqrt(u) >= 0) & equal(sqrt(u) ** 2, u)), [])


@cache
def inverse_is_unique() -> Theorem:
    conditions = [equal(C * A, IDENTITY), equal(A * B, IDENTITY)]
    rules = [kernel.assume(condition) for condition in conditions]
    return closed(conditions, restated(expand(C * (A * B), (C * A) * B), equal(C, B), rules))


def _inverse_rules(matrix: Term, is_definite: Theorem) -> list[Theorem]:
    order, of_inverse, volume, *_ = split(at(fact("positive definite"), is_definite, A=matrix))
    other = part(at(fact("positive definite"), of_inverse, A=inverse(matrix)), 0)
    regular = kernel.smt(unequal(det(matrix), 0), [volume], Theory.QUICK)
    cancelling = split(at(fact("inverse"), regular, A=matrix))
    return [symmetry(order, matrix), symmetry(other, inverse(matrix)), *cancelling]


@cache
def inverse_is_antitone() -> Theorem:
    conditions = [definite(A), definite(B), semidefinite(B - A)]
    first, second, order = map(kernel.assume, conditions)
    rules = [*_inverse_rules(A, first), *_inverse_rules(B, second)]
    gap, u, v = inverse(A) - inverse(B), inverse(A) * z, inverse(B) * z
    positive = part(at(fact("positive definite"), first, A=A), 0)
    squares = [square(positive, A, u - v), square(order, B - A, v)]
    total = kernel.smt(dot(u - v, A * (u - v)) + dot(v, (B - A) * v) >= 0, squares, Theory.QUICK)
    everywhere = for_every(z, restated(total, dot(z, gap * z) >= 0, rules))
    is_symmetric = expand(*children(symmetric(gap)), rules)
    shown = at(fact("test of semidefiniteness"), is_symmetric, everywhere, M=gap)
    return closed(conditions, shown)


@cache
def semidefinite_sum() -> Theorem:
    conditions = [semidefinite(A), semidefinite(B)]
    first, second = map(kernel.assume, conditions)
    squares = [square(first, A, z), square(second, B, z)]
    total = kernel.smt(dot(z, A * z) + dot(z, B * z) >= 0, squares, Theory.QUICK)
    everywhere = for_every(z, restated(total, dot(z, (A + B) * z) >= 0))
    is_symmetric = restated(added(symmetry(first, A), symmetry(second, B)), symmetric(A + B))
    shown = at(fact("test of semidefiniteness"), is_symmetric, everywhere, M=A + B)
    return closed(conditions, shown)


@cache
def rank_one_determinant() -> Theorem:
    regular = unequal(det(A), 0)
    rules = split(at(fact("inverse"), kernel.assume(regular), A=A))
    factor = IDENTITY + outer(inverse(A) * x, y)
    product = part(at(fact("determinant of a product"), A=A, B=factor), 0)
    rules.append(at(fact("rank-one determinant"), x=inverse(A) * x, y=y))
    goal = equal(det(A + outer(x, y)), det(A) * (1 + dot(y, inverse(A) * x)))
    return closed([regular], restated(product, goal, rules))
