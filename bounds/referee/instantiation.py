"""Finds the instances of a general fact that bear on a goal."""

from collections.abc import Collection, Iterator, Sequence, Set
from itertools import islice
from typing import NamedTuple

from bounds.readers import names
from bounds.readers.entries import Site, name_of
from bounds.readers.witnesses import is_a_witness
from bounds.referee.matching import (
    Binders,
    Bindings,
    TextFact,
    match,
    offset,
    quantified,
    sites,
    with_values,
)
from bounds.terms import Apply, Sort, Symbol, Term, all_of, cached, call, is_a, is_formula, symbols

MOST_INSTANCES = 3  # Of one fact, for each of its general letters.
MOST_MATCHES = 40
_ARITHMETIC = ("+", "-", "*", "/", "neg")
_COUNTERS = {*"abhijklmnrst", "ell", "tau"}


class FactInstance(NamedTuple):
    formula: Term  # If it is an `or`, the fact comes last, and holds only where it is defined.
    ranges: tuple[Term, ...]  # What it takes for granted of the goal's indices.


@cached
def triggers(term: Term) -> tuple[Site, ...]:
    """The entries, sums, functions' values and so on, by which facts are matched."""
    found = (site for site in sites(term) if isinstance(part := site[0], Apply) and part.names)
    return (*dict.fromkeys(site for site in found if _is_a_trigger(site[0])),)


def _is_a_trigger(term: Term) -> bool:
    return isinstance(term, Apply) and term.head not in _ARITHMETIC and not is_formula(term)


def instances(
    fact: TextFact, targets: Sequence[Term], freed: Collection[Symbol], known: Collection[Term]
) -> list[FactInstance]:
    """The best fitting first. One under a sum, or at a `freed` index, holds for each index."""
    general = {*fact.variables, *fact.indices}
    places = [*dict.fromkeys(site for target in targets for site in triggers(target))]
    patterns = [
        part
        for part, around in triggers(fact.formula)
        if symbols(part) & general and symbols(part).isdisjoint(b.index for b in around)
    ]
    patterns = sorted(dict.fromkeys(patterns), key=lambda part: -len(symbols(part) & general))
    mentioned = symbols(Apply("list", targets))
    present = {part for part, _ in places}
    fits: dict[FactInstance, tuple[int, int]] = {}
    points: dict[FactInstance, object] = {}
    for bindings, around in (*islice(_matches(patterns, places, general), MOST_MATCHES), ({}, ())):
        values = [bindings.get(x, x) for x in fact.variables]
        if len(set(values)) == len(values) and (
            one := _instance(fact, bindings, around, freed, known)
        ):
            missing = sum(with_values(part, bindings) not in present for part in patterns)
            entries = (with_values(part, bindings) for part in patterns if is_a(part, "apply"))
            points[one] = {*values} if values[1:] and present.issuperset(entries) else one
            if bindings or not missing or (not fits and general <= mentioned):
                fits.setdefault(one, (missing, sum(x != y for x, y in bindings.items())))
    fewest = min((missing for missing, _ in fits.values()), default=0)
    best = [
        x
        for x in sorted(fits, key=fits.__getitem__)
        if fits[x][0] <= fewest + (not fewest and len(patterns) > 2 and bool(fact.variables))
    ]
    # A law of two points, used at both, serves either way round.
    best += (x for x in fits if x not in best and any(points[x] == points[y] for y in best[:1]))
    return best[: MOST_INSTANCES * min(max(len(general), 1), 2)]


def _matches(
    patterns: Sequence[Term], places: Sequence[Site], general: Collection[Term]
) -> Iterator[tuple[Bindings, Binders]]:
    """Each way to match one pattern, and then others until no letter is left open."""
    letters = all_of(general).names
    alike = {
        pattern: [site for site in places if _may_match(pattern, site[0], letters)]
        for pattern in patterns
    }

    def extended(known: Bindings, around: Binders) -> Iterator[tuple[Bindings, Binders]]:
        is_complete = True
        for pattern in patterns:
            if any(x in general and x not in known for x in symbols(pattern)):
                for part, inner in alike[pattern]:
                    used = (*(b for b in inner if b.index in symbols(part)),)
                    short, long = sorted((around, inner[: _depth(inner, used)]), key=len)
                    is_nested = _shape(long[: len(short)]) == _shape(short)
                    if (
                        is_nested
                        and (more := match(pattern, part, general, known))
                        and more != known
                    ):
                        is_complete = False
                        yield from extended(more, long)
                if known and not is_complete:
                    return
        if known and is_complete:
            yield known, around

    seen = set()
    for bindings, around in islice(extended({}, ()), 10 * MOST_MATCHES):
        if (key := (frozenset(bindings.items()), _shape(around))) not in seen:
            seen.add(key)
            yield bindings, around


def _may_match(pattern: Term, part: Term, general: Set[str]) -> bool:
    return _head(pattern) == _head(part) and pattern.names - general <= part.names


def _head(term: Term) -> object:
    assert isinstance(term, Apply)
    return term.args[0] if term.head == "apply" else term.head


def _depth(around: Binders, used: Binders) -> int:
    return around.index(used[-1]) + 1 if used else 0


def _shape(around: Binders) -> tuple[tuple[Term, ...], ...]:
    return (*((binder.index, *binder.limits) for binder in around),)


def _instance(
    fact: TextFact,
    bindings: Bindings,
    around: Binders,
    freed: Collection[Symbol],
    known: Collection[Term],
) -> FactInstance | None:
    bound = {binder.index for binder in around}
    for index in fact.indices:
        is_any = fact.is_cited and index.name not in _COUNTERS
        if not (is_any or _may_stand_for(index, bindings.get(index, index), {*bound, *freed})):
            return None
    if _is_a_home(fact) and any(_stem(x) != _stem(bindings.get(x, x)) for x in fact.variables):
        return None  # "For all x in X" puts `x_t` there, but not `g`.
    said = symbols(Apply("and", (fact.formula, *fact.conditions)))
    if not bound.isdisjoint(said - bindings.keys()):
        return None  # The letter means something else under this binder.
    counters = {x for x in fact.variables if call("integer", x) in fact.conditions}
    unless, ranges = list[Term](), list[Term]()
    for condition in fact.conditions:
        needed = with_values(condition, bindings)
        if needed in known and bound.isdisjoint(symbols(needed)):
            continue
        is_a_range = any(_is_a_range(condition, x, bindings) for x in (*counters, *fact.indices))
        is_granted = is_a_range and symbols(needed).isdisjoint((*bound, *freed))
        (ranges if is_granted or _is_of_the_best(needed) else unless).append(needed)
    formula = with_values(fact.formula, bindings)
    if unless or any(bindings.get(x, x) != x for x in fact.variables):
        formula = Apply("or", (*(~x for x in dict.fromkeys(unless)), formula))
    closed = quantified(formula, around)
    return None if closed is None else FactInstance(closed, (*ranges,))


def _is_of_the_best(condition: Term) -> bool:
    """Whether it only says that `x^*` lies in a named set."""
    match condition:
        case Apply("=", (Apply("apply", (Symbol(home), Symbol(point))), _)):
            return home.startswith("in:") and point.endswith("_star")
    return False


def _is_a_home(fact: TextFact) -> bool:
    """Whether it only says that its letters lie in a named set."""
    tables = {x.name for x in symbols(fact.formula) if x.arity}
    return bool(tables) and not fact.conditions and all(x.startswith("in:") for x in tables)


def _stem(term: Term) -> str:
    return names.stem(name_of(term))


def _may_stand_for(index: Symbol, value: Term, bound: Collection[Term]) -> bool:
    """What is said at `t` is taken for `t + 1`, for a sum's index, and for a chosen `I_t`."""
    base = offset(value)[0]
    is_any = is_a_witness(value) or names.base(name_of(value)).endswith("_member")
    if is_any and _stem(value) == index.name:  # As in `taking the supremum over S`.
        return True
    if index.sort is not Sort.REAL or index.name not in _COUNTERS:  # It may be one point.
        return base == index or (base in bound and str(base).partition("_")[0] == index.name)
    return base == index or base in bound or (base is not None and is_a(base, "apply"))


def _is_a_range(condition: Term, index: Symbol, bindings: Bindings) -> bool:
    """Of an index that stands for a plain name or entry, which is presumably within it."""
    is_plain = offset(value := bindings.get(index, index))[0] == value
    is_a_bound = is_a(condition, "<=", ">=", "integer")
    return is_plain and is_a_bound and isinstance(condition, Apply) and index in condition.args
