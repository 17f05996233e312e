"""The test that every reported model must pass, over infinite ranges too."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from typing import TypeAlias

from bounds.algebra.trusted.checker import Prover, certifies
from bounds.algebra.trusted.finite import (
    RANKS,
    ExactValue,
    ExactValues,
    FiniteModel,
    closed,
    combined,
    unit,
)
from bounds.language.claims import Claim
from bounds.language.domains import condition, domain, in_range
from bounds.language.sorts import is_number, sort_of
from bounds.numerics.evaluator import join_of
from bounds.terms import (
    ENTRIES,
    FALSE,
    INFINITY,
    TRUE,
    ZERO,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    all_of,
    as_term,
    call,
    equal,
    heads,
    is_formula,
    is_infinite,
    symbols,
)
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Refused, Undecided, Undefined

SPARE_INDICES = 4  # So many past the listed entries are evaluated one by one.
Guards: TypeAlias = tuple[Term, ...]

_UNITS: dict[Sort, Term] = {
    Sort.VECTOR: Symbol("first unit vector", Sort.VECTOR),
    Sort.MATRIX: Apply("identity"),
}
_IN_DIMENSION_1: dict[str, Callable[..., Term]] = {
    **dict.fromkeys(("dot", "outer"), operator.mul),
    **dict.fromkeys(("norm", "norm_1", "norm_inf"), partial(call, "abs")),
    **dict.fromkeys(("transpose", "det", "trace"), lambda x: x),
    "inverse": lambda x: 1 / x,
    "norm_by": lambda x, v: call("sqrt", x * v * x),
}


def is_model(model: FiniteModel, formulas: Iterable[Term], prover: Prover) -> bool:
    """Whether every formula is certainly defined and true in it."""
    formulas, values = list(formulas), ModelValues(model, prover)
    with suppress(Undecided, Undefined, RecursionError):
        return all(map(values.has_its_sort, symbols(all_of(formulas)))) and all(
            values(formula) == 1 for formula in formulas
        )
    return False


class ModelValues(ExactValues):
    """Past the listed entries each table is its default, so the rest is for the scalar prover."""

    def __init__(self, model: FiniteModel, prover: Prover) -> None:
        super().__init__(model)
        self.prover = prover

    def compute(self, term: Term) -> ExactValue:
        return unit(1, self.dimension) if term == _UNITS[Sort.VECTOR] else super().compute(term)

    def proves(self, given: Guards, goal: Term) -> bool:
        """That the goal is defined and true wherever the givens are."""
        if goal in (TRUE, *given):
            return True
        match goal:
            case Apply("and", parts) if heads(goal) & {"forall"}:
                return all(self.proves(given, part) for part in parts)
            case Binder(head="forall"):
                index, body = goal.opened(all_of(given).names)
                inside = (*given, call("integer", index), *in_range(goal, index))
                return self.proves(given, condition(goal)) and self.proves(inside, body)
        with suppress(Refused):
            is_scalar = Claim((), all_of([*given, goal])).is_scalar
            return is_scalar and certifies(self.prover(given, goal), given, goal)
        return False

    def has_its_sort(self, name: Symbol) -> bool:
        values = [self.point[name.name]]
        if name.arity:
            table = values[0]
            values = list(table.entries.values())
            if name.sort == Sort.INT and table.default and sort_of(table.default.body) != Sort.INT:
                return False
        shape = (self.dimension,) * RANKS.get(name.sort, 0)
        return all(
            getattr(x, "shape", ()) == shape and (name.sort != Sort.INT or self.is_integer(x))
            for x in values
        )

    def compare(self, term: Apply, a: ExactValue, b: ExactValue) -> ExactValue:
        try:
            return super().compare(term, a, b)
        except Undecided:
            if not is_number(term.args[0]):
                raise
            return self.decided((), call(term.head, a, b))

    def decided(self, given: Guards, formula: Term) -> Fraction:
        """Its truth, if that is the same wherever the givens hold."""
        if formula != FALSE and self.proves(given, formula):
            return Fraction(1)
        if formula == FALSE or self.proves(given, ~formula):
            return Fraction(0)
        raise Undecided(f"cannot decide {formula}")

    def unknown(self, term: Term) -> ExactValue:
        match term:
            case Apply("converges", (binder,)):
                try:
                    self(binder)
                except Undefined:
                    return Fraction(0)
                return Fraction(1)
        return super().unknown(term)

    def limit(self, term: Binder) -> ExactValue:
        """The indices within reach of the listed entries are taken one by one."""
        low, high = ends = [x if is_infinite(x) else as_term(self(x)) for x in term.limits]
        if term.head == "integral":
            index, body = term.opened()
            return self.convergent(Binder(term.head, (self.scalar(body, index, ()), index, *ends)))
        if low == INFINITY or high == -INFINITY:
            raise Undecided(f"{term} runs backwards")
        finite = (abs(self.integer(self(x))) for x in term.limits if not is_infinite(x))
        reach = Number(max([self.reach(term) + SPARE_INDICES, *finite]))
        rays = [term.between(low, Number(-reach.value - 1))] if is_infinite(low) else []
        rays += [term.between(Number(reach.value + 1), high)] if is_infinite(high) else []
        near = term.between(
            -reach if is_infinite(low) else low, reach if is_infinite(high) else high
        )
        return reduce(self.joined, rays, self(near))

    def joined(self, so_far: ExactValue, ray: Binder) -> ExactValue:
        """With the indices of a ray taken in."""
        index, body = ray.opened()
        guards = (call("integer", index), *in_range(ray, index))
        body = self.scalar(body, index, guards)
        if ray.head == "sum":
            if body == ZERO or self.proves(guards, equal(body, 0)):
                return so_far
            return combined("+", so_far, self.convergent(Binder("sum", (body, index, *ray.limits))))
        if so_far == join_of(ray)[1]:
            return self.decided(guards, body)
        if not self.proves(guards, domain(body)):
            raise Undecided(f"cannot tell whether {ray} is defined")
        return so_far

    def reach(self, term: Term) -> int:
        """The largest index that is listed in any of its tables."""
        tables = (self.point[x.name] for x in symbols(term) if x.arity)
        indices = (index for table in tables for key in table.entries for index in key)
        return max((abs(int(x.value)) for x in indices if isinstance(x, Number)), default=0)

    def convergent(self, binder: Binder) -> ExactValue:
        if not Claim((), binder).is_scalar:
            raise Undecided(f"cannot evaluate {binder}")
        with suppress(Undecided):
            return closed(binder)
        if not self.decided((), call("converges", binder)):
            raise Undefined(f"{binder} does not converge absolutely")
        return binder

    def scalar(self, body: Term, index: Symbol, guards: Guards) -> Term:
        """The body with the model's values put in, for any index that meets the guards."""
        try:
            return self.valued(self.defaulted(body, index.names, guards), index.names)
        except Undefined as fault:  # A guard that speaks of the index may make that harmless.
            raise Undecided(str(fault)) from fault

    def defaulted(self, term: Term, bound: frozenset[str], guards: Guards) -> Term:
        """With defaults for the entries that vary with the bound names. None may be listed."""
        if bound.isdisjoint(term.names) or not isinstance(term, Apply):
            return term
        if isinstance(term, Binder):
            index, body = term.opened(bound.union(self.point))
            is_integer = [call("integer", index)] if BINDERS[term.head].over_integers else []
            body = self.defaulted(body, bound | index.names, (*guards, *is_integer))
            return term.rebuilt(
                (body, index, *(self.defaulted(x, bound, guards) for x in term.limits))
            )
        args = [self.defaulted(arg, bound, guards) for arg in term.args]
        if term.head not in ENTRIES:
            return term.rebuilt(args)
        name, indices = args[0], [self.valued(x, bound) for x in args[1:]]
        assert isinstance(name, Symbol)
        table, reach = self.point[name.name], self.reach(name)
        are_far = (self.proves(guards, call("abs", x) > reach) for x in indices)
        if table.entries and not (term.head == "at" and any(are_far)):
            raise Undecided(f"cannot tell that {term} is not listed")
        needs = (call("integer", x) if term.head == "at" else equal(x, x) for x in indices)
        if not all(self.proves(guards, need) for need in needs):
            raise Undecided(f"cannot tell that {term} is defined")
        size = table.default(*indices) if table.default else ZERO
        return size * _UNITS[name.sort] if name.sort in _UNITS else size

    def valued(self, term: Term, bound: frozenset[str]) -> Term:
        """With values for what is free of the bound names. In dimension 1, all are numbers."""
        if is_infinite(term) or isinstance(term, Number):
            return term
        if bound.isdisjoint(term.names):
            if is_formula(term):
                return TRUE if self(term) else FALSE
            if is_number(term):
                return as_term(self(term))
            return as_term(self(term).item()) if self.dimension == 1 else term
        if isinstance(term, Binder):
            index, body = term.opened(bound.union(self.point))
            limits = (self.valued(limit, bound) for limit in term.limits)
            return term.rebuilt((self.valued(body, bound | index.names), index, *limits))
        if not isinstance(term, Apply):
            return term
        args = [self.valued(arg, bound) for arg in term.args]
        if self.dimension == 1 and term.head in _IN_DIMENSION_1:
            return _IN_DIMENSION_1[term.head](*args)
        return term.rebuilt(args)
