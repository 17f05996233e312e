"""Strips what the two sides of a goal share, or undoes a function that stands around a sum."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace as changed

from bounds.logic.lemmas import Proved
from bounds.logic.matching import match
from bounds.logic.trusted.notation import Abs, Max, Min, exp, log, sqrt
from bounds.logic.trusted.ring import expansion, normal, written
from bounds.logic.trusted.syntax import implies, substitute
from bounds.tactics.sequences import laws, leaves
from bounds.tactics.sequences.knowledge import Facts, by_logic, held, replaced
from bounds.tactics.sequences.laws import VARIABLES, w, x, y, z
from bounds.tactics.sequences.polynomials import (
    coefficient,
    constant,
    excess,
    factors_of,
    folds,
    is_unknown,
    outer_parts,
)
from bounds.tactics.sequences.scope import Leeway
from bounds.tactics.sequences.situation import Situation
from bounds.terms import Apply, Call, Symbol, Term, all_of, call, equal, is_a, replace

Law = tuple[Term, list[Term]]  # A conclusion, and the conditions in the order to try them.

SHARED: list[Law] = [
    (x + z <= y + z, [x <= y]),
    (z + x <= z + y, [x <= y]),
    (x - z <= y - z, [x <= y]),
    (z - x <= z - y, [y <= x]),
    (-x <= -y, [y <= x]),
    (z * x <= z * y, [z >= 0, x <= y]),
    (x * z <= y * z, [z >= 0, x <= y]),
    (z * x <= z * y, [z <= 0, y <= x]),
    (x / z <= y / z, [z > 0, x <= y]),
    (z / x <= z / y, [z >= 0, y > 0, y <= x]),
    (exp(x) <= exp(y), [x <= y]),
    (log(x) <= log(y), [x > 0, x <= y]),
    (sqrt(x) <= sqrt(y), [x >= 0, x <= y]),
    (x**z <= y**z, [z > 0, x >= 0, x <= y]),
    (z**x <= z**y, [z >= 1, x <= y]),
    (z**x <= z**y, [z > 0, z <= 1, y <= x]),
    (call("ceil", x) <= call("ceil", y), [x <= y]),
    (call("floor", x) <= call("floor", y), [x <= y]),
]
# These lose nothing.
CORNERS: list[Law] = [
    (Abs(x) <= y, [x <= y, -x <= y]),
    (Max(x, z) <= y, [x <= y, z <= y]),
    (y <= Min(x, z), [y <= x, y <= z]),
]
UNDONE: list[Law] = [
    *CORNERS,
    (x / z <= y, [z > 0, x <= y * z]),
    (y <= x / z, [z > 0, y * z <= x]),
    (log(x) <= y, [x > 0, x <= exp(y)]),
    (y <= log(x), [exp(y) <= x]),
    (exp(x) <= y, [y > 0, x <= log(y)]),
    (sqrt(x) <= y, [x >= 0, y >= 0, x <= y**2]),
    (y <= sqrt(x), [x >= 0, y**2 <= x]),
]
PARALLEL: list[Law] = [
    (x + z <= y + w, [x <= y, z <= w]),
    (x - z <= y - w, [x <= y, w <= z]),
    (x * z <= y * w, [x >= 0, w >= 0, x <= y, z <= w]),
    (x / z <= y / w, [w > 0, y >= 0, x <= y, w <= z]),
    (Max(x, z) <= Max(y, w), [x <= y, z <= w]),
    (Min(x, z) <= Min(y, w), [x <= y, z <= w]),
]


def by_laws(table: list[Law], goal: Term, known: Facts, scope: Leeway) -> Proved | None:
    """By the first law whose conclusion is the goal, and whose conditions can be shown."""
    match goal:
        case Apply(">=", (large, small)):
            found = by_laws(table, small <= large, known, scope)
            return found and by_logic(goal, held(found)).proved
    level = scope if table is PARALLEL else changed(scope, depth=scope.depth + 1)
    for conclusion, conditions in table:
        if values := match(conclusion, goal, VARIABLES):
            needs = [level.guess(substitute(need, values), known) for need in conditions]
            is_likely = not any(scope.doubts(need.formula, known) for need in needs)
            if is_likely and all(need.proved for need in needs):
                law = laws.instantiated(implies(all_of(conditions), conclusion), values)
                reason = "both bounds" if (conclusion, conditions) in CORNERS else "monotonicity"
                return by_logic(goal, law, *needs).told(reason).proved
    return None


def isolated(goal: Term, scope: Leeway) -> Iterator[Term]:
    """The same inequality, with a function of some folds alone on one side."""
    if (said := excess(goal)) is None or said.relation != ">=":
        return
    for atom in factors_of(expansion(said.term)):
        is_around = not is_unknown(atom) and any(map(scope.attends_to, folds(atom)))
        line = coefficient(said.term, atom) if is_around else None
        if line and (slope := constant(line[0])):
            other = normal(-line[1] / slope)
            yield other <= atom if slope > 0 else atom <= other


def by_factoring(goal: Term, known: Facts, scope: Leeway) -> Proved | None:
    """Drops the factors of all its monomials that are known not to be negative: weights, mostly."""
    if (said := excess(goal)) is None or len(polynomial := expansion(said.term)) < 2:
        return None
    sign = ">" if said.relation == ">" else ">="
    for atom, power in sorted(frozenset.intersection(*polynomial), key=str):
        positive = known.evident(call(sign, atom, 0))
        if power == 1 and (positive or said.relation == "="):
            left = written({factors - {(atom, 1)}: c for factors, c in polynomial.items()})
            rest = changed(scope, depth=scope.depth + 1).guess(call(said.relation, left, 0), known)
            law = {"=": laws.NULL_PRODUCT, ">": laws.POSITIVE, ">=": laws.PRODUCT}[said.relation]
            signs = [positive] if positive else []
            return by_logic(goal, rest, laws.applied(law, atom, left), *signs).proved
    return None


def by_arguments(goal: Term, known: Facts, scope: Leeway) -> Proved | None:
    """Two values of one function are equal if its arguments are."""
    match goal:
        case Apply("=", (Call(head, these), Call(other, those))) if head == other:
            pairs = [(a, b) for a, b in zip(these, those, strict=False) if a != b]
            if len(these) == len(those) and len(pairs) == 1 and not _is_table(pairs[0][0]):
                same = scope.guess(equal(*pairs[0]), known)
                return replaced(goal, goal, [same], by_logic(replace(goal, dict(pairs)))).proved
    return None


def _is_table(term: Term) -> bool:
    return isinstance(term, Symbol) and term.arity > 0


def by_tangents(situation: Situation, scope: Leeway) -> Proved | None:
    """With `u - 1` in place of the logarithm of some sums, or `1 + u` for their exponential."""
    for part in outer_parts(situation.goal):
        if is_a(part, "log", "exp"):
            (inner,) = part.args
            if not any(map(scope.attends_to, folds(inner))):
                continue
            line = inner - 1 if part.head == "log" else 1 + inner
            stronger = normal(replace(situation.goal, {part: line}))
            if situation.samples.refute(implies(stronger, situation.goal)):
                continue
            if scope.doubts(stronger, situation.general):
                continue
            if (lemma := scope.guess(stronger, situation.general)).proved:
                law = laws.OF_ONE[part.head][0]
                more = situation.extended([lemma, laws.applied(law, inner)])
                if found := leaves.by_algebra(more, scope):
                    return found
    return None
