"""What the kernel knows of vectors and matrices: one rule of rewriting, and a table of facts.

They are real, and all have one dimension, which is any integer from 1.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from bounds.logic.trusted.kernel import Theorem, _theorem
from bounds.logic.trusted.notation import Abs, randoms, sqrt, unequal
from bounds.logic.trusted.syntax import ForAll, implies, sort_of
from bounds.logic.trusted.words import DIMENSION, IDENTITY, normal_forms
from bounds.terms import Sort, Symbol, Term, all_of, call, equal
from bounds.terms.errors import Refused

dot, outer, transpose, inverse, det, trace, norm, norm_1, norm_inf, norm_by = (
    partial(call, head)
    for head in "dot outer transpose inverse det trace norm norm_1 norm_inf norm_by".split()  # noqa: SIM905
)


def definite(matrix: Term) -> Term:
    return call("in", matrix, call("PositiveDefinite"))


def semidefinite(matrix: Term) -> Term:
    return 0 * IDENTITY <= matrix


def symmetric(matrix: Term) -> Term:
    return equal(transpose(matrix), matrix)


def expand(before: Term, after: Term, equations: Sequence[Theorem] = ()) -> Theorem:
    """`before = after`, or of formulas `before -> after`, if they have one normal form."""
    normal = normal_forms(*(equation.conclusion for equation in equations))
    if sort_of(before) == Sort.BOOL:
        conclusion, is_same = implies(before, after), normal.term(before) == normal.term(after)
    else:
        conclusion, is_same = equal(before, after), not normal.form(before - after)
    if not is_same:
        raise Refused(f"{before} and {after} have different normal forms")
    return _theorem(conclusion, equations, axiom="expansion")


# Random, so that any term may be put in their place. What stands under `forall z` must be fixed.
a, b = randoms("a b")
x, y = randoms("x y", sort=Sort.VECTOR)
A, B = randoms("A B", sort=Sort.MATRIX)
c, z, M = Symbol("c"), Symbol("z", Sort.VECTOR), Symbol("M", Sort.MATRIX)
_d = DIMENSION


def _is_a_norm(size: Callable[[Term], Term], u: Term, v: Term) -> Term:
    return (size(u) >= 0) & (size(a * u + b * v) <= Abs(a) * size(u) + Abs(b) * size(v))


FACTS: dict[str, Term] = {
    "dimension": _d >= 1,
    "Euclidean norm": norm(x) >= 0,
    "zero vector": implies(dot(x, x) <= 0, equal(x, 0 * x)),
    "weighted norm": implies(
        dot(x, A * x) >= 0, (norm_by(x, A) >= 0) & equal(norm_by(x, A) ** 2, dot(x, A * x))
    ),
    "1-norm": _is_a_norm(norm_1, x, y),
    "sup-norm": _is_a_norm(norm_inf, x, y),
    "Hölder": dot(x, y) <= norm_1(x) * norm_inf(y),
    "comparison of norms": all_of(
        [
            norm_inf(x) <= norm(x),
            norm(x) <= norm_1(x),
            norm_1(x) <= sqrt(_d) * norm(x),
            norm(x) <= sqrt(_d) * norm_inf(x),
        ]
    ),
    "operator norm": _is_a_norm(norm, A, B) & (norm(A * x) <= norm(A) * norm(x)),
    "least bound": implies(ForAll(z, implies(equal(norm(z), 1), norm(M * z) <= c)), norm(M) <= c),
    "norm of a product": all_of(
        [
            norm(A * B) <= norm(A) * norm(B),
            equal(norm(transpose(A) * A), norm(A) ** 2),
            equal(norm(transpose(A)), norm(A)),
            equal(norm(outer(x, y)), norm(x) * norm(y)),
            equal(norm(IDENTITY), 1),
        ]
    ),
    "norm and trace": implies(
        semidefinite(B), (trace(A * B) <= norm(A) * trace(B)) & (norm(B) <= trace(B))
    ),
    "norm and order": implies((A <= a * IDENTITY) & (-A <= a * IDENTITY), norm(A) <= a),
    "semidefinite": implies(semidefinite(A), symmetric(A) & (dot(x, A * x) >= 0)),
    "test of semidefiniteness": implies(
        symmetric(M) & ForAll(z, dot(z, M * z) >= 0), semidefinite(M)
    ),
    "positive definite": implies(
        definite(A),
        all_of([semidefinite(A), definite(inverse(A)), det(A) > 0, trace(A) > 0])
        & implies(dot(x, x) > 0, dot(x, A * x) > 0),
    ),
    "test of definiteness": implies(
        symmetric(M) & ForAll(z, implies(dot(z, z) > 0, dot(z, M * z) > 0)), definite(M)
    ),
    "trace of a product": implies(semidefinite(A) & semidefinite(B), trace(A * B) >= 0),
    "inverse": implies(
        unequal(det(A), 0), equal(A * inverse(A), IDENTITY) & equal(inverse(A) * A, IDENTITY)
    ),
    "determinant of a product": all_of(
        [
            equal(det(A * B), det(A) * det(B)),
            equal(det(transpose(A)), det(A)),
            equal(det(a * A), a**_d * det(A)),
            equal(det(IDENTITY + A * B), det(IDENTITY + B * A)),
        ]
    ),
    "rank-one determinant": equal(det(IDENTITY + outer(x, y)), 1 + dot(x, y)),
    "order of determinants": implies(
        semidefinite(A) & semidefinite(B), (det(A) >= 0) & (det(A) <= det(A + B))
    ),
    "determinant and trace": implies(
        definite(A) & definite(B),
        (trace(A * B) > 0) & (det(A) * det(B) <= (trace(A * B) / _d) ** _d),
    ),
}


def fact(name: str) -> Theorem:
    return _theorem(FACTS[name], axiom=name)
