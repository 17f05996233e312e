"""General theorems derived from the assumed facts, each proved once, and how to use one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from bounds.logic.routine import by_prover
from bounds.logic.trusted import kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import Abs, log, randoms, sqrt, unequal
from bounds.logic.trusted.solvers import Theory
from bounds.logic.trusted.syntax import Value, implies, sort_of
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
    trace,
    transpose,
)
from bounds.logic.trusted.words import IDENTITY
from bounds.tactics.vectors.equations import restated
from bounds.terms import (
    ONE,
    TRUE,
    Apply,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    children,
    conjuncts,
    equal,
    is_a,
    symbols,
)

# A lemma is proved of fixed symbols, for only then can its conditions be discharged.
a, b, p, q, r, s = map(Symbol, "abpqrs")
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


def _by_numbers(goal: Term, *facts: Theorem) -> Theorem:
    return kernel.smt(goal, facts, Theory.POLYNOMIAL)


def symmetry(order: Theorem, matrix: Term) -> Theorem:
    return part(at(fact("semidefinite"), order, A=matrix), 0)


def inner(u: Term, matrix: Term, v: Term) -> Term:
    """The inner product in a metric: of two vectors, or Frobenius's of two matrices."""
    return dot(u, matrix * v) if sort_of(u) == Sort.VECTOR else trace(transpose(u) * matrix * v)


def square(order: Theorem, matrix: Term, u: Term) -> Theorem:
    """`inner(u, matrix, u) >= 0`, from the theorem that the matrix is semidefinite."""
    return at(_square(sort_of(u)), order, A=matrix, x=u)


@cache
def _square(sort: Sort) -> Theorem:
    order, u = kernel.assume(semidefinite(A)), Symbol("x", sort)
    if sort == Sort.VECTOR:
        return closed([semidefinite(A)], part(at(fact("semidefinite"), order, A=A, x=u), 1))
    gram = u * transpose(u)
    squares = square(identity_is_semidefinite(), IDENTITY, transpose(u) * z)
    positive = at(fact("trace of a product"), order, by_quadratic_form(gram, squares), A=A, B=gram)
    return closed([semidefinite(A)], restated(positive, inner(u, A, u) >= 0))


def by_quadratic_form(matrix: Term, positive: Theorem, rules: Sequence[Theorem] = ()) -> Theorem:
    """That a matrix is semidefinite, if the theorem expands to `dot(z, matrix*z) >= 0`."""
    everywhere = for_every(z, restated(positive, dot(z, matrix * z) >= 0, rules))
    is_symmetric = expand(transpose(matrix), matrix, rules)
    return at(fact("test of semidefiniteness"), is_symmetric, everywhere, M=matrix)


@cache
def identity_is_semidefinite() -> Theorem:
    return by_quadratic_form(IDENTITY, _by_numbers(norm(z) ** 2 >= 0))


@cache
def product_sign(left: str, right: str) -> Theorem:
    """The sign of `a*b`, from how each of them compares with 0."""
    u, v = randoms("a b")
    sign = "=" if right == "=" else ">" if left == right == ">" else ">="
    given = call(right, v, 0) if right == "=" else call(left, u, 0) & call(right, v, 0)
    return _by_numbers(implies(given, call(sign, u * v, 0)))


def relation_of(theorem: Theorem) -> str:
    assert isinstance(theorem.conclusion, Apply)
    return theorem.conclusion.head


def sign_of_sum(first: Theorem, second: Theorem) -> Theorem:
    """Each says that a number is `> >= =` 0."""
    u, v = (children(x.conclusion)[0] for x in (first, second))
    return at(_sum_sign(relation_of(first), relation_of(second)), first, second, a=u, b=v)


@cache
def _sum_sign(left: str, right: str) -> Theorem:
    u, v = randoms("a b")
    sign = next(x for x in (">", ">=", "=") if x in (left, right))
    return _by_numbers(implies(call(left, u, 0) & call(right, v, 0), call(sign, u + v, 0)))


@cache
def weakening(relation: str) -> Theorem:
    (u,) = randoms("a")
    return _by_numbers(implies(call(relation, u, 0), u >= 0))


def is_root(size: Term, vector: Term, matrix: Term) -> Term:
    return (size >= 0) & equal(size**2, inner(vector, matrix, vector))


@cache
def cauchy_schwarz(sort: Sort) -> Theorem:
    """For any semidefinite A, where p and q are the lengths of x and y."""
    u, v = Symbol("x", sort), Symbol("y", sort)
    conditions = [semidefinite(A), is_root(p, u, A), is_root(q, v, A)]
    order, *roots = map(kernel.assume, conditions)
    cross = inner(u, A, v)
    expanded = a**2 * inner(u, A, u) + 2 * a * b * cross + b**2 * inner(v, A, v) >= 0
    general = restated(square(order, A, a * u + b * v), expanded, [symmetry(order, A)])
    choices = [(q, -p), (q, p), (q**2 + 1, -cross), (-cross, p**2 + 1)]  # The last for length 0.
    squares = [kernel.instantiate(general, {a: s, b: t}) for s, t in choices]
    return closed(conditions, _by_numbers((cross <= p * q) & (-cross <= p * q), *squares, *roots))


@cache
def triangle(sort: Sort) -> Theorem:
    """Where r is the length of `a*x + b*y`."""
    u, v = Symbol("x", sort), Symbol("y", sort)
    conditions = [semidefinite(A), is_root(p, u, A), is_root(q, v, A), is_root(r, a * u + b * v, A)]
    order, first, second, third = map(kernel.assume, conditions)
    cross, bound = inner(u, A, v), Abs(a) * p + Abs(b) * q
    rules = [symmetry(order, A), part(first, 1), part(second, 1)]
    law = restated(
        part(third, 1), equal(r**2, (a * p) ** 2 + 2 * a * b * cross + (b * q) ** 2), rules
    )
    signs = part(first, 0), part(second, 0)
    both = at(cauchy_schwarz(sort), order, first, second)
    small = _by_numbers(2 * a * b * cross <= 2 * Abs(a) * Abs(b) * p * q, both)
    sizes = [_by_numbers(equal(Abs(c) ** 2, c**2)) for c in (a, b)]
    squared = restated(small, bound**2 >= r**2, [law, *sizes])
    above = at(roots_compare(">="), squared, _by_numbers(bound >= 0, *signs), a=bound, b=r)
    return closed(conditions, restated(above, r <= bound))


@cache
def roots_compare(relation: str) -> Theorem:
    u, v = randoms("a b")
    signs = (u >= 0) & (v >= 0) if relation == "=" else u >= 0
    return _by_numbers(implies(call(relation, u**2, v**2) & signs, call(relation, u, v)))


@cache
def squares_compare(relation: str) -> Theorem:
    u, v = randoms("a b")
    return _by_numbers(implies(call(relation, u, v) & (v >= 0), call(relation, u**2, v**2)))


@cache
def root() -> Theorem:
    (u,) = randoms("a")
    return by_prover(implies(u >= 0, (sqrt(u) >= 0) & equal(sqrt(u) ** 2, u)), [])


@cache
def scaled_roots() -> Theorem:
    """Where r is `a/b`."""
    given = all_of([a >= 0, b > 0, equal(r * b, a), p >= 0, q >= 0, equal(p**2, s), s <= r * q**2])
    roots = [at(root(), a=c) for c in (a, b)]
    return _by_numbers(implies(given, sqrt(b) * p <= sqrt(a) * q), *roots)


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
    u, v = inverse(A) * z, inverse(B) * z
    positive = part(at(fact("positive definite"), first, A=A), 0)
    total = sign_of_sum(square(positive, A, u - v), square(order, B - A, v))
    return closed(conditions, by_quadratic_form(inverse(A) - inverse(B), total, rules))


@cache
def semidefinite_sum() -> Theorem:
    conditions = [semidefinite(A), semidefinite(B)]
    first, second = map(kernel.assume, conditions)
    total = sign_of_sum(square(first, A, z), square(second, B, z))
    rules = [symmetry(first, A), symmetry(second, B)]
    return closed(conditions, by_quadratic_form(A + B, total, rules))


@cache
def rank_one_determinant() -> Theorem:
    regular = unequal(det(A), 0)
    rules = split(at(fact("inverse"), kernel.assume(regular), A=A))
    factor = IDENTITY + outer(inverse(A) * x, y)
    product = part(at(fact("determinant of a product"), A=A, B=factor), 0)
    rules.append(at(fact("rank-one determinant"), x=inverse(A) * x, y=y))
    goal = equal(det(A + outer(x, y)), det(A) * (1 + dot(y, inverse(A) * x)))
    return closed([regular], restated(product, goal, rules))


@cache
def forms_and_determinants() -> Theorem:
    """From A to B, no quadratic form grows by a larger factor than the determinant does."""
    conditions = [definite(A), semidefinite(B - A)]
    is_definite, order = map(kernel.assume, conditions)
    positive, _, volume, *_ = split(at(fact("positive definite"), is_definite, A=A))
    rules = _inverse_rules(A, is_definite)
    rules.append(restated(symmetry(order, B - A), symmetric(B), rules))
    w, form = (B - A) * x, dot(x, A * x)
    gap, dual = dot(x, w), dot(w, inverse(A) * w)

    # A step of rank one towards x stays below B.
    c, rest, step = 1 / gap, B - A - outer(w / gap, w), A + outer(w / gap, w)
    is_large = kernel.assume(gap > 0)
    cross = dot(z, w)
    expanded = dot(z, (B - A) * z) - 2 * c * cross**2 + c**2 * cross**2 * gap >= 0
    squared = restated(square(order, B - A, z - c * cross * x), expanded, rules)
    left = _by_numbers(dot(z, (B - A) * z) - c * cross**2 >= 0, squared, is_large)
    added = _by_numbers(dot(z, A * z) + c * cross**2 >= 0, square(positive, A, z), is_large)
    orders = by_quadratic_form(step, added, rules), by_quadratic_form(rest, left, rules)
    monotone = part(at(fact("order of determinants"), *orders, A=step, B=rest), 1)
    regular = _by_numbers(unequal(det(A), 0), volume)
    updated = at(rank_one_determinant(), regular, A=A, x=w / gap, y=w)
    joined = kernel.smt(
        children(updated.conclusion)[1] <= det(step + rest), [monotone, updated], Theory.QUICK
    )
    grows = kernel.discharge(gap > 0, restated(joined, det(A) * (1 + c * dual) <= det(B), rules))

    any_square = a**2 * form - 2 * a * b * gap + b**2 * dual >= 0
    general = restated(square(positive, A, a * x - b * (inverse(A) * w)), any_square, rules)
    choices = [(gap, form), (ONE, ONE), (dual, gap)]
    squares = [kernel.instantiate(general, {a: s, b: t}) for s, t in choices]
    is_form = square(positive, A, x)
    cauchy = _by_numbers(implies(gap > 0, gap**2 <= form * dual), *squares, is_form)
    whole = part(at(fact("order of determinants"), positive, order, A=A, B=B - A), 1)
    facts = grows, cauchy, is_form, volume, restated(whole, det(A) <= det(B))
    found = _by_numbers((form + gap) * det(A) <= det(B) * form, *facts)
    return closed(conditions, restated(found, dot(x, B * x) * det(A) <= det(B) * form))


@cache
def log_of_mean_power() -> Theorem:
    """For a determinant a, a trace b and the dimension p."""
    facts = [a > 0, b > 0, p >= 1, a <= (b / p) ** p]
    assumed = [kernel.assume(x) for x in facts]
    logs = [by_prover(log(a) <= p * log(b / p), assumed)]
    logs.append(by_prover(log(a) <= b - p, [*logs, *assumed[:3]]))
    return closed(facts, kernel.detach(all_of(x.conclusion for x in logs), logs))
