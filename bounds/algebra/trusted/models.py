"""The test that every reported model must pass, over infinite ranges too."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction

from bounds.algebra.trusted.checker import Prover, certifies
from bounds.algebra.trusted.finite import RANKS, ExactValue, ExactValues, FiniteModel, closed
from bounds.language.domains import domain, in_range
from bounds.language.sorts import is_number, sort_of
from bounds.numerics.evaluator import join_of
from bounds.terms import (
    ENTRIES,
    FALSE,
    INFINITY,
    ONE,
    TRUE,
    ZERO,
    Apply,
    Binder,
    Lambda,
    Number,
    Sort,
    Symbol,
    Term,
    all_of,
    as_term,
    call,
    equal,
    is_formula,
    is_infinite,
    symbols,
)
from bounds.terms.errors import Refused, Undecided, Undefined

SPARE_INDICES = 4  # So many past the listed entries are evaluated one by one.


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

    def proves(self, given: Sequence[Term], goal: Term) -> bool:
        if not all(x.sort == Sort.REAL and not x.arity for x in symbols(all_of([*given, goal]))):
            return False
        with suppress(Refused):
            return goal == TRUE or certifies(self.prover(given, goal), given, goal)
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

    def decided(self, given: Sequence[Term], formula: Term) -> Fraction:
        for truth, statement in enumerate((~formula, formula)):
            if self.proves(given, statement):
                return Fraction(truth)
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
        if term.head == "integral":
            ends = [end if is_infinite(end) else as_term(self(end)) for end in term.limits]
            index, body = term.opened()
            return self.convergent(
                Binder(term.head, (self.scalar(body, index, None), index, *ends))
            )
        low, high = term.limits
        if low == INFINITY or high == -INFINITY:
            raise Undecided(f"{term} runs backwards")
        reach = self.reach(term) + SPARE_INDICES
        ends = [abs(self.integer(self(end))) for end in term.limits if not is_infinite(end)]
        reach = max([reach, *ends])
        first = Number(-reach) if is_infinite(low) else as_term(self(low))
        last = Number(reach) if is_infinite(high) else as_term(self(high))
        rays = [term.between(low, Number(-reach - 1))] if is_infinite(low) else []
        rays += [term.between(Number(reach + 1), high)] if is_infinite(high) else []
        near = self(term.between(first, last))
        if term.head == "sum":
            for ray in rays:
                near = self.arithmetic(call("+", 0, 0), near, self.series(ray))
            return near
        _, empty = join_of(term)
        for ray in rays:
            guards, body = self.far(ray)
            if near != empty:  # That settles it, if the rest is defined.
                if not (body in (TRUE, FALSE) or self.proves(guards, domain(body))):
                    raise Undecided(f"cannot tell whether {ray} is defined")
            else:
                near = (
                    Fraction(body == TRUE) if body in (TRUE, FALSE) else self.decided(guards, body)
                )
        return near

    def reach(self, term: Term) -> int:
        """The largest index that is listed in any of its tables."""
        tables = (self.point[x.name] for x in symbols(term) if x.arity)
        indices = (index for table in tables for key in table.entries for index in key)
        return max((abs(int(x.value)) for x in indices if isinstance(x, Number)), default=0)

    def far(self, ray: Binder) -> tuple[tuple[Term, ...], Term]:
        """What says that an index is on the ray, and the body there with no other name."""
        index, body = ray.opened()
        guards = (call("integer", index), *in_range(ray, index))
        return guards, self.scalar(body, index, guards)

    def series(self, ray: Binder) -> ExactValue:
        (index, _), (guards, body) = ray.opened(), self.far(ray)
        if body == ZERO or self.proves(guards, equal(body, 0)):
            return Fraction(0)
        return self.convergent(Binder("sum", (body, index, *ray.limits)))

    def convergent(self, binder: Binder) -> ExactValue:
        if binder.names:
            raise Undecided(f"cannot evaluate {binder}")
        with suppress(Undecided):
            return closed(binder)
        if not self.decided((), call("converges", binder)):
            raise Undefined(f"{binder} does not converge absolutely")
        return binder

    def scalar(self, body: Term, index: Symbol, guards: Sequence[Term] | None) -> Term:
        """The body with the model's values put in, for any index that meets the guards."""
        try:
            return self.valued(self.defaulted(body, index.names, guards), index.names)
        except Undefined as fault:  # A guard that speaks of the index may make that harmless.
            raise Undecided(str(fault)) from fault

    def defaulted(self, term: Term, bound: frozenset[str], guards: Sequence[Term] | None) -> Term:
        """With defaults for the entries that vary with the bound names. None may be listed."""
        if bound.isdisjoint(term.names) or not isinstance(term, Apply):
            return term
        if isinstance(term, Binder):
            index, body = term.opened(bound.union(self.point))
            inside = guards and (*guards, call("integer", index))
            limits = (self.defaulted(limit, bound, guards) for limit in term.limits)
            return term.rebuilt((self.defaulted(body, bound | index.names, inside), index, *limits))
        args = [self.defaulted(arg, bound, guards) for arg in term.args]
        if term.head not in ENTRIES:
            return term.rebuilt(args)
        name, *indices = args
        assert isinstance(name, Symbol)
        table, indices = self.point[name.name], [self.valued(x, bound) for x in indices]
        needed = [call("integer", x) if term.head == "at" else equal(x, x) for x in indices]
        is_unlisted = not table.entries or any(
            self.proves(guards or (), call("abs", x) > self.reach(name)) for x in indices
        )
        if not (is_unlisted and (term.head == "at" or not table.entries)):
            raise Undecided(f"cannot tell that {term} is not listed")
        if not self.proves(guards or (), all_of(needed)):
            raise Undecided(f"cannot tell that {term} is defined")
        size = table.default(*indices) if table.default else ZERO
        if name.sort not in RANKS:
            return size
        unit = Symbol(f"unit {name.sort}", name.sort, arity=1)
        self.point = {**self.point, unit.name: type(table)(default=Lambda((Symbol("k"),), ONE))}
        return size * unit(0)

    def valued(self, term: Term, bound: frozenset[str]) -> Term:
        """With a value for each number or formula that is free of the bound names."""
        if is_infinite(term) or isinstance(term, Number):
            return term
        if bound.isdisjoint(term.names):
            if is_formula(term):
                return TRUE if self(term) else FALSE
            return as_term(self(term)) if is_number(term) else term
        if isinstance(term, Binder):
            index, body = term.opened(bound.union(self.point))
            limits = (self.valued(limit, bound) for limit in term.limits)
            return term.rebuilt((self.valued(body, bound | index.names), index, *limits))
        if isinstance(term, Apply):
            return term.rebuilt(self.valued(arg, bound) for arg in term.args)
        return term
