"""Writes out definitions, and finds the instances of a general fact that bear on a step."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from bounds.language.domains import in_range
from bounds.language.sorts import is_number, sort_of
from bounds.terms import (
    Apply,
    Binder,
    Number,
    Symbol,
    Term,
    any_of,
    call,
    children,
    is_formula,
    replace,
    subterms,
    symbols,
)
from bounds.terms.binders import BINDERS

MOST_INSTANCES = 4  # Of one fact.
DEEPEST_DEFINITION = 6
LARGEST_UNFOLDING = 400  # Distinct subterms.
_ARITHMETIC = ("+", "-", "*", "/", "neg")
Bindings = dict[Term, Term]
Binders = tuple[Binder, ...]  # Those around a subterm, the outermost first.


@dataclass(frozen=True)
class Fact:
    """`formula` holds wherever the `conditions` do."""

    formula: Term
    variables: tuple[Symbol, ...] = ()  # They stand for anything.
    indices: tuple[Symbol, ...] = ()  # Taken to stand for any index, though the text does not say.
    conditions: tuple[Term, ...] = ()
    origin: int = -1  # Its number among a step's facts.
    is_cited: bool = False
    is_testable: bool = False  # Then it is not used if it fails in a model.


def sites(term: Term, around: Binders = ()) -> Iterator[tuple[Term, Binders]]:
    """Each subterm with the binders around it, the innermost subterms first."""
    if isinstance(term, Binder):
        for limit in term.limits:
            yield from sites(limit, around)
        yield from sites(term.body, (*around, term))
    else:
        for child in children(term):
            yield from sites(child, around)
    yield term, around


def quantified(formula: Term, around: Binders) -> Term | None:
    """For every index of the binders that the formula mentions. None under an integral."""
    for binder in reversed(around):
        if binder.index in symbols(formula):
            if not (BINDERS[binder.head].over_integers and binder.limits):
                return None
            formula = call("forall", formula, binder.index, *binder.limits)
    return formula


def offset(term: Term) -> tuple[Term | None, Fraction]:
    """`t - 1` as `t` and -1."""
    match term:
        case Number(value):
            return None, value
        case Apply("+" | "-" as head, (inner, Number(value))):
            base, shift = offset(inner)
            return base, shift + (value if head == "+" else -value)
    return term, Fraction()


def shifted(term: Term, by: Fraction | int = 0) -> Term:
    base, shift = offset(term)
    shift += by
    if base is None:
        return Number(shift)
    return base + shift if shift > 0 else base - -shift if shift else base


def _with_values(term: Term, bindings: Bindings) -> Term:
    """With `t` for `(t + 1) - 1` in an index or a limit."""

    def tidied(part: Term) -> Term:
        if not isinstance(part, Apply):
            return part
        args = [*map(tidied, part.args)]
        first = 1 if part.head == "apply" else 2 if isinstance(part, Binder) else len(args)
        return part.rebuilt([*args[:first], *map(shifted, args[first:])])

    changed = {old: new for old, new in bindings.items() if old != new}
    return tidied(replace(term, changed)) if changed else term


def match(
    pattern: Term, term: Term, variables: Collection[Term], known: Bindings
) -> Bindings | None:
    """Values of the variables that make the pattern the term. `t + 1` matches any index."""
    found = dict(known)

    def visit(pattern: Term, term: Term) -> bool:
        if pattern in variables:
            is_alike = not (isinstance(term, Symbol) and term.arity) and (
                is_number(term) if is_number(pattern) else sort_of(term) == sort_of(pattern)
            )
            return is_alike and found.setdefault(pattern, term) == term
        if not (isinstance(pattern, Apply) and isinstance(term, Apply)):
            return pattern == term
        if pattern.head != term.head or len(pattern.args) != len(term.args):
            return False
        if isinstance(pattern, Binder) and isinstance(term, Binder):
            is_alike = visit(pattern.at(term.index), term.body)
            escapes = any(term.index in symbols(found[v]) for v in found.keys() - known.keys())
            return is_alike and not escapes and all(map(index, pattern.limits, term.limits))
        return all(map(index if pattern.head == "apply" else visit, pattern.args, term.args))

    def index(pattern: Term, term: Term) -> bool:
        base, shift = offset(pattern)
        if base is not None and shift and base in variables and is_number(term):
            return visit(base, shifted(term, -shift))
        return visit(pattern, term)

    return found if visit(pattern, term) else None


def unfolded(term: Term, definitions: Sequence[Fact]) -> tuple[Term, set[int]]:
    """With the definitions written out, and the positions of those that were used.

    A definition of `x_{t+1}` is used once, and only where the index is so written.
    """
    used: set[int] = set()

    def visit(part: Term, active: frozenset[int]) -> Term:
        if isinstance(part, Binder):
            hidden = [d for d in definitions if _free_in(d, part.index)]
            if hidden:  # They speak of the letter as it is outside.
                index, body = part.opened(n for d in definitions for n in d.formula.names)
                part = Binder(part.head, (body, index, *part.limits))
            limits = (visit(limit, active) for limit in part.limits)
            return Binder(part.head, (visit(part.body, active), part.index, *limits))
        if isinstance(part, Symbol) or (isinstance(part, Apply) and part.head == "apply"):
            for at, definition in enumerate(definitions):
                if at in active or len(active) >= DEEPEST_DEFINITION:
                    continue
                if (body := _value(definition, part)) is not None:
                    used.add(at)
                    return visit(body, active | {at})
        if isinstance(part, Apply):
            return part.rebuilt(visit(arg, active) for arg in part.args)
        return part

    if not definitions:
        return term, used
    written = visit(term, frozenset())
    is_small = not any(True for _ in islice(subterms(written), LARGEST_UNFOLDING, None))
    return (written, used) if is_small else (term, set())


def _free_in(definition: Fact, index: Symbol) -> bool:
    return index in symbols(definition.formula) and index not in (
        *definition.variables,
        *definition.indices,
    )


def _value(definition: Fact, term: Term) -> Term | None:
    defined, body = children(definition.formula)
    if isinstance(defined, Symbol):
        return body if defined == term else None
    if children(defined)[:1] != children(term)[:1]:
        return None
    pairs = zip(children(defined), children(term), strict=True)
    if any(offset(old)[1] not in (0, offset(new)[1]) and old.names for old, new in pairs):
        return None
    bindings = match(defined, term, {*definition.variables, *definition.indices}, {})
    return None if bindings is None else _with_values(body, bindings)


def instances(fact: Fact, targets: Iterable[Term], known: Collection[Term] = ()) -> list[Term]:
    """Those that speak of the targets' terms. One under a sum holds for each of its indices."""
    general = {*fact.variables, *fact.indices}
    triggers = [
        part
        for part, around in sites(fact.formula)
        if _is_a_trigger(part) and symbols(part) & general
        if symbols(part).isdisjoint(binder.index for binder in around)
    ]
    triggers = sorted(dict.fromkeys(triggers), key=lambda part: -len(symbols(part) & general))
    places = [*dict.fromkeys(s for t in targets for s in sites(t) if _is_a_trigger(s[0]))]
    found: dict[Term, None] = {}
    for trigger in triggers:
        for part, around in places:
            if (bindings := match(trigger, part, general, {})) is None:
                continue
            for other in triggers:
                matches = (match(other, p, general, bindings) for p, a in places if a == around)
                if (symbols(other) & general) - bindings.keys():
                    bindings = next(filter(None, matches), bindings)
            if (instance := _instance(fact, bindings, around, known)) is not None:
                found[instance] = None
    plain = _instance(fact, {}, (), known)
    return [*found][:MOST_INSTANCES] or ([] if plain is None else [plain])


def _is_a_trigger(term: Term) -> bool:
    return isinstance(term, Apply) and term.head not in _ARITHMETIC and not is_formula(term)


def _is_shown(condition: Term, around: Binders) -> bool:
    """Whether it is a lower bound of a sum's index, written from the left."""
    return any(condition == (b.limits[0] <= b.index) for b in around if b.limits)


def atoms(term: Term) -> set[Term]:
    """The tables, sums, functions' values and so on that a fact can say something of."""
    found = {part for part, _ in sites(term) if _is_a_trigger(part) and part.names}
    return found | {symbol for symbol in symbols(term) if symbol.arity}


def _instance(
    fact: Fact, bindings: Bindings, around: Binders, known: Collection[Term]
) -> Term | None:
    bound = {binder.index for binder in around}
    if any(offset(bindings.get(i, i))[0] not in (i, *bound) for i in fact.indices):
        return None
    if not bound.isdisjoint(symbols(fact.formula) - bindings.keys()):
        return None  # The letter means something else under this binder.
    evident = {
        condition
        for binder in around
        for condition in (call("integer", binder.index), *in_range(binder, binder.index))
    }
    needed = (_with_values(condition, bindings) for condition in fact.conditions)
    met = evident.union(fact for fact in known if bound.isdisjoint(symbols(fact)))
    unless = dict.fromkeys(~x for x in needed if x not in met and not _is_shown(x, around))
    return quantified(any_of([*unless, _with_values(fact.formula, bindings)]), around)
