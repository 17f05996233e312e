"""Strips from a step the monotone context that its two sides share, as Mathlib's `gcongr` does.

Trusted: wherever a step is defined, it holds if every goal of one of its reductions does. A series
and a mean are taken to be interchangeable.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace

from bounds.language.claims import random_part
from bounds.language.domains import condition, in_range
from bounds.logic.trusted.ring import expansion
from bounds.readers.entries import TENDING, is_an_extreme
from bounds.referee.arrangements import (
    added,
    apart,
    as_sums,
    factors,
    multiplied,
    summands,
    with_counts_as_sums,
)
from bounds.referee.matching import shifted
from bounds.referee.past import TOLD, with_the_known_inside
from bounds.referee.signs import SIZES, evident_ranges, is_never_negative
from bounds.terms import (
    INFINITY,
    MIRRORED,
    Apply,
    Binder,
    Number,
    Symbol,
    Term,
    call,
    children,
    conjuncts,
    fresh,
    heads,
    is_a,
    is_formula,
    is_infinite,
    subterms,
    symbols,
)
from bounds.vocabulary.functions import FUNCTIONS, RISING
from bounds.vocabulary.linear_algebra import OPERATIONS

DEEPEST, MOST_PAIRS = 12, 3
_POINTWISE = {*"+-*/^", "neg", "apply", *FUNCTIONS, *OPERATIONS}  # Equal arguments, equal values.
MEANS = {"E", "E|", "P", "P|", "Var", "Cov"}
VARIABLE = Symbol("Z_shared")  # Stands for a random sum that both sides have.
_JUMPING = {"indicator", "P", "P|", "floor", "ceil", "apply", "with"}


@dataclass(frozen=True)
class Goal:
    formula: Term
    indices: tuple[Symbol, ...] = ()  # Those that were freed from binders.
    ranges: tuple[Term, ...] = ()  # Theirs, and the events outside which both sides are 0.
    defined: tuple[Term, ...] = ()  # What the stripped context needs, to have a value.
    is_pointwise: bool = False  # Whether it speaks of each outcome under an expectation.
    uses: tuple[str, ...] = ()  # What its reductions took for granted.

    def to(self, formula: Term) -> Goal:
        return replace(self, formula=formula)


def reductions(goal: Goal, taken: Set[str], arrays: Set[str], random: Set[str]) -> list[list[Goal]]:
    """The deepest first, and last one that is as good as the goal. Each has its main goal first.

    No index gets a name that is `taken`. `arrays` are the names of vectors and matrices, and
    `random` those that may vary with the outcome.
    """
    found, sides = [[goal]], list[Goal]()
    for _ in range(DEEPEST):
        names = {*taken, *(index.name for index in goal.indices)}
        if (step := next(_rules(goal, names, arrays, random), None)) is None:
            break
        (goal, *more), loses = step
        sides += more
        if not loses:
            found.pop()
        found.append([goal, *sides])
    return found[::-1]


def _rules(
    goal: Goal, taken: Set[str], arrays: Set[str], random: Set[str]
) -> Iterator[tuple[list[Goal], bool]]:
    """What suffices for the goal, and whether that may well fail where the goal holds."""
    if not isinstance(link := goal.formula, Apply) or link.head not in ("<=", ">=", "="):
        return
    sign = "=" if link.head == "=" else "<="
    low, high = link.args[:: -1 if link.head == ">=" else 1]
    if low == high:
        return
    needs = [x for side in link.args if isinstance(side, Apply) for x in _needs(side)]
    goal = replace(goal, defined=(*goal.defined, *needs))

    def related(a: Term, b: Term) -> Goal:
        return goal.to(call(sign, a, b) if link.head != ">=" else call(MIRRORED[sign], b, a))

    if (short := (_cancelled(low, arrays), _cancelled(high, arrays))) != (low, high):
        yield [related(*short)], False
    left, right, shared = apart(summands(low), summands(high))
    if shared and ((left and right) or _are_numbers(arrays, low, high)):
        yield [related(added(left), added(right))], False
    if sign == "=" and ("E|" in heads(low)) != ("E|" in heads(high)):
        for mean, plain in map(children, with_the_known_inside(link, random)):
            if mean in (low, high):
                yield (
                    [replace(goal.to(_with_names(link, {mean: plain})), uses=(*goal.uses, TOLD))],
                    True,
                )
    if _are_numbers(arrays, low, high):
        left, right, shared = apart(factors(low), factors(high))
        signs = [goal.to(x >= 0) for _, x in shared if sign != "=" and not is_never_negative(x)]
        if shared:
            core = related(multiplied(left), multiplied(right))
            events = (children(x)[0] for _, x in shared if is_a(x, "indicator"))
            yield [replace(core, ranges=(*core.ranges, *events)), *signs], bool(signs)
    match low, high:
        case Binder(), Binder() if (low.head, low.limits) == (high.head, high.limits):
            yield from _under_a_binder(goal, sign, low, high, taken)
        case Apply("E" | "E|", (a, *c)), Apply(head, (b, *d)) if (head, c) == (low.head, d):
            yield [replace(related(a, b), is_pointwise=True)], True
        case Apply("P" | "P|", (a, *c)), Apply(head, (b, *d)) if (head, c) == (low.head, d):
            event = (~a | b) & (~b | a) if sign == "=" else ~a | b
            yield [replace(goal, formula=event, is_pointwise=True)], True
        case Apply("^", (a, Number(k))), Apply("^", (b, Number(same))) if (
            k == same > 0 and _are_numbers(arrays, a, b)
        ):
            signs = [goal.to(a >= 0)] * (sign != "=" and not is_never_negative(a))
            yield [related(a, b), *signs], True
        case Apply(_, (*own, a)), Apply(_, (*same, b)) if is_an_extreme(low) and own == same:
            yield [_with_its_limit(related(a, b))], True
        case Apply("neg", (a,)), Apply("neg", (b,)):
            yield [related(b, a)], False
        case Apply(head, (a,)), Apply(same, (b,)) if head == same in RISING and _are_numbers(
            arrays, a, b
        ):
            yield [related(a, b)], False
        case Apply(head, old), Apply(same, new) if sign == "=" and head == same in _POINTWISE:
            changed = [(a, b) for a, b in zip(old, new, strict=False) if a != b]
            is_another_table = head == "apply" and old[0] != new[0]
            if len(old) == len(new) and len(changed) == 1 and not is_another_table:
                yield [related(*changed[0])], True
    for limit, other in ((low, high), (high, low)):
        if is_an_extreme(limit) and _tending(limit) and not _tending(other):
            sides = (children(x)[-1] if x is limit else x for x in (low, high))
            yield [_with_its_limit(related(*sides))], True
    for folds in as_sums(low, high) if _are_numbers(arrays, low, high) else ():
        yield from _under_a_binder(goal, sign, *folds, taken)
    lags, last = _lags(link), fresh("horizon", taken)
    if (finite := _truncated(link, last, symbols(link), lags)) != link:
        ends = (end for x in _closed_folds(link) for end in x.limits if end.names)
        beyond = (last >= end for end in (Number(2), *ends))
        ranges = (*goal.ranges, call("integer", last), *dict.fromkeys(beyond))
        yield [replace(goal, formula=finite, indices=(*goal.indices, last), ranges=ranges)], True
    if (tails := _with_tails_as_means(link)) != link:
        yield [goal.to(tails)], True
    if (parts := [*dict.fromkeys(_outermost(low))]) and {*parts} == {*_outermost(high)}:
        yield from _with_unknowns(goal, parts, taken, arrays)
    below, above = (_under_the_mean(side, random) for side in (low, high))
    is_stripped = below != low and (above != high or (sign != "=" and "inf" in heads(low)))
    if below is not None and above is not None and is_stripped:
        uses = (*goal.uses, *["a series and a mean may be exchanged"] * ("inf" in heads(link)))
        yield [replace(related(below, above), is_pointwise=True, uses=uses)], True
    left, right = summands(low), summands(high)
    if 1 < len(left) <= MOST_PAIRS and [x for x, _ in left] == [x for x, _ in right]:
        pairs = zip(left, right, strict=True)
        yield [related(a, b) if s > 0 else related(b, a) for (s, a), (_, b) in pairs], True
    if heads(link).isdisjoint((*MEANS, "with")):
        inner: list[Term] = [x for x in _closed_folds(low) if x in {*subterms(high)}]
        inner += dict.fromkeys(x for y in subterms(link) for x in _sizes_under_an_integral(y))
        yield from _with_unknowns(goal, inner, taken, arrays)
    elif "with" not in heads(link) and VARIABLE not in symbols(link):
        for part in (x for x in _closed_folds(low) if x in {*subterms(high)}):
            if (
                MEANS.isdisjoint(heads(part))
                and not is_formula(part)
                and _are_numbers(arrays, part)
            ):
                formula, *own = (
                    _with_names(x, {part: VARIABLE}) for x in (link, *evident_ranges([part]))
                )
                if formula.names.isdisjoint(part.names & random):
                    yield [replace(goal, formula=formula, ranges=(*goal.ranges, *own))], True
    counted, needed = with_counts_as_sums(low <= high)
    for folds in as_sums(*children(counted)) if needed and _are_numbers(arrays, low, high) else ():
        for goals, _ in _under_a_binder(goal, sign, *folds, taken):
            yield [*goals, *map(goal.to, needed)], True


def _cancelled(side: Term, arrays: Set[str]) -> Term:
    """Without a factor that a summand has both above and below, as `E(X | A)*P(A)` does."""

    def short(summand: Term) -> Term:
        above, below = ([(1, x) for k, x in factors(summand) if k == power] for power in (1, -1))
        above, below, shared = apart(above, below)
        is_shorter = shared and _are_numbers(arrays, summand)
        return multiplied([*above, *((-1, x) for _, x in below)]) if is_shorter else summand

    parts = [(sign, short(summand)) for sign, summand in summands(side)]
    return side if parts == summands(side) else added(parts)


def _tending(term: Term) -> list[Symbol]:
    """The variables that tend to a limit in it."""
    return sorted((x for x in symbols(term) if x.name.endswith(TENDING)), key=str)


def _with_its_limit(goal: Goal) -> Goal:
    return replace(goal, indices=(*goal.indices, *_tending(goal.formula)))


def _under_a_binder(
    goal: Goal, sign: str, low: Binder, high: Binder, taken: Set[str]
) -> Iterator[tuple[list[Goal], bool]]:
    if not low.limits or (low.head == "prod" and sign != "=" and not is_never_negative(low.body)):
        return
    index = fresh(low.index.name, {*taken, *goal.formula.names})
    ranges, sides = [call("integer", index), *in_range(low, index)], []
    if low.head == "integral":
        ranges = ranges[1:]
        start, end = low.limits
        if start == INFINITY or end == -INFINITY:
            return
        sides = [goal.to(start <= end)] * (not is_infinite(start) and not is_infinite(end))
    inner = goal.to(call(sign, low.at(index), high.at(index)))
    inner = replace(inner, indices=(*goal.indices, index), ranges=(*goal.ranges, *ranges))
    yield [inner, *sides], True


def _under_the_mean(term: Term, random: Set[str]) -> Term | None:
    """A variable whose mean is the term, if that is a combination of means with fixed weights."""
    match term:
        case Apply("E", (variable,)):
            return variable
        case Apply("P", (event,)):
            return call("indicator", event)
        case _ if random_part(term, random) or "E|" in heads(term):
            return None
        case Binder(head="sum"):
            body = _under_the_mean(term.body, random)
            return None if body is None else term.over(body)
        case Apply("+" | "-" | "neg", args):
            parts = [x for arg in args if (x := _under_the_mean(arg, random)) is not None]
            return term.rebuilt(parts) if len(parts) == len(args) else None
        case Apply("*" | "/" as head, args):
            for at in (1, 0) if head == "*" else (0,):  # The other factor is a fixed number.
                if (inner := _under_the_mean(args[at], random)) is not None and inner != args[at]:
                    return term.rebuilt((*args[:at], inner, *args[at + 1 :]))
    return term


def _with_tails_as_means(term: Term) -> Term:
    """By the layer-cake formula, as in `integral(P(X > t), t, 0, inf) = E(max(X, 0))`."""
    match term:
        case Binder(body=Apply("P", (Apply(">" | ">=" as sign, (x, t)),)), limits=(low, high)) if (
            t == term.index and t not in symbols(x) and not is_infinite(low)
        ):
            if term.head == "integral":
                return call(
                    "E", (x if high == INFINITY else call("min", x, high)) - call("min", x, low)
                )
            if (term.head, high) == ("sum", INFINITY):
                last = call("floor", x) + 1 if sign == ">=" else call("ceil", x)
                return call("E", call("max", last - low, 0))
        case Apply() if "P" in heads(term):
            return term.rebuilt(map(_with_tails_as_means, term.args))
    return term


def _sizes_under_an_integral(term: Term) -> Iterator[Term]:
    """The norms and inner products that do not change with its variable."""
    if isinstance(term, Binder) and term.head == "integral":
        bound = {x.index for x in subterms(term) if isinstance(x, Binder)}
        sizes = (x for x in subterms(term.body) if is_a(x, "norm", "dot"))
        yield from (x for x in sizes if bound.isdisjoint(symbols(x)))


def _lags(link: Term) -> dict[Term, int]:
    """For each series of one table, how many more terms take it as far as the foremost."""
    shifts = {
        (series, entry.args[0], expansion(entry.args[-1]).get(frozenset(), 0))
        for series in _closed_folds(link)
        for entry in subterms(series.body)
        if series.limits[1:] == (INFINITY,) and is_a(entry, "apply")
    }
    foremost = max((shift for *_, shift in shifts), default=0)
    is_one = len({table for _, table, _ in shifts}) == 1 and len({x for x, *_ in shifts}) == len(
        shifts
    )
    return {series: int(foremost - shift) for series, _, shift in shifts if is_one}


def _truncated(
    term: Term, last: Term, free: Set[Symbol], lags: Mapping[Term, int], *, jumps: bool = False
) -> Term:
    """With an end for each endless range of entries. What holds for all ends holds in the limit."""
    if not isinstance(term, Apply) or "inf" not in heads(term):
        return term
    inside = jumps or term.head in _JUMPING
    outer = free - {term.index} if isinstance(term, Binder) else free
    term = term.rebuilt(_truncated(arg, last, outer, lags, jumps=inside) for arg in term.args)
    if isinstance(term, Binder) and term.limits[1:] == (INFINITY,) and "apply" in heads(term):
        is_eventually_constant = is_formula(term) and "inf" not in heads(term.body)
        has_a_limit = is_eventually_constant or (term.head == "sum" and not jumps)
        if has_a_limit and symbols(term.limits[0]) <= free:
            return term.between(term.limits[0], shifted(last, lags.get(term, 0)))
    return term


def _outermost(term: Term) -> Iterator[Term]:
    """The sums, means and the like that no other encloses."""
    if isinstance(term, Binder) or is_a(term, *MEANS):
        yield term
    elif not is_a(term, "with"):
        yield from (part for child in children(term) for part in _outermost(child))


def _closed_folds(term: Term, bound: frozenset[Symbol] = frozenset()) -> Iterator[Binder]:
    """Those that do not change with the index of any around them."""
    if isinstance(term, Binder):
        yield from [term] * bound.isdisjoint(symbols(term))
        bound |= {term.index}
    yield from (part for child in children(term) for part in _closed_folds(child, bound))


def _with_unknowns(
    goal: Goal, parts: Sequence[Term], taken: Set[str], arrays: Set[str]
) -> Iterator[tuple[list[Goal], bool]]:
    """With a name in the place of each part."""
    if parts and not any(map(is_formula, parts)) and _are_numbers(arrays, *parts):
        named = {part: fresh(f"shared{at + 1}", taken) for at, part in enumerate(parts)}
        formula, *ends = (_with_names(x, named) for x in (goal.formula, *evident_ranges(parts)))
        general = replace(goal, formula=formula, ranges=(*goal.ranges, *ends))
        yield [replace(general, indices=(*goal.indices, *named.values()))], True


def _with_names(term: Term, named: Mapping[Term, Term]) -> Term:
    if term in named or not isinstance(term, Apply) or term.head == "with":
        return named.get(term, term)
    if isinstance(term, Binder):
        named = {part: name for part, name in named.items() if term.index not in symbols(part)}
    return term.rebuilt(_with_names(arg, named) for arg in term.args)


def _needs(side: Apply) -> list[Term]:
    parts = [] if isinstance(side, Binder) else conjuncts(condition(side))
    return [x for x in parts if x.names and is_a(x, ">", ">=", "!=")]


def _are_numbers(arrays: Set[str], *terms: Term) -> bool:
    """Whether no summand or factor is a vector or a matrix."""

    def is_a_number(term: Term) -> bool:
        match term:
            case Apply("apply", (table, *_)):
                return table.names.isdisjoint(arrays)
            case Apply("dot" | "det" | "trace") | Apply("P" | "P|" | "indicator"):
                return True
            case Apply("outer" | "identity"):
                return False
            case Apply(head) if head not in SIZES:
                return all(map(is_a_number, children(term)))
        return isinstance(term, Apply) or term.names.isdisjoint(arrays)

    return all(map(is_a_number, terms))
