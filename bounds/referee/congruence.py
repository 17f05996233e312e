"""Strips from a step the monotone context that its two sides share, as Mathlib's `gcongr` does.

Trusted: wherever a step is defined, it holds if every goal of one of its reductions does.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice

from bounds.language.claims import random_part
from bounds.language.domains import condition, in_range, literal
from bounds.readers.entries import TENDING, is_an_extreme
from bounds.terms import (
    INFINITY,
    MIRRORED,
    ONE,
    ZERO,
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
    is_formula,
    is_infinite,
    subterms,
    symbols,
)
from bounds.vocabulary.functions import FUNCTIONS
from bounds.vocabulary.functions.record import INCREASING
from bounds.vocabulary.linear_algebra import OPERATIONS

DEEPEST, MOST_PAIRS = 12, 3
_POINTWISE = {*"+-*/^", "neg", "apply", *FUNCTIONS, *OPERATIONS}  # Equal arguments, equal values.
_NEVER_NEGATIVE = {"P", "P|", "Var", "indicator", "norm", "norm_1", "norm_inf", "norm_by"}
MEANS = {"E", "E|", "P", "P|", "Var", "Cov"}
_JUMPING = {"indicator", "P", "P|", "floor", "ceil", "apply", "with"}
Signed = list[tuple[int, Term]]  # Summands with their signs, or factors with their exponents.


@dataclass(frozen=True)
class Goal:
    formula: Term
    indices: tuple[Symbol, ...] = ()  # Those that were freed from binders.
    ranges: tuple[Term, ...] = ()  # Theirs, and the events outside which both sides are 0.
    defined: tuple[Term, ...] = ()  # What the stripped context needs, to have a value.
    is_pointwise: bool = False  # Whether it speaks of each outcome under an expectation.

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
    left, right, shared = _apart(summands(low), summands(high))
    if shared and ((left and right) or _are_numbers(arrays, low, high)):
        yield [related(_total(left), _total(right))], False
    if _are_numbers(arrays, low, high):
        left, right, shared = _apart(factors(low), factors(high))
        signs = [goal.to(x >= 0) for _, x in shared if sign != "=" and not is_never_negative(x)]
        if shared:
            core = related(multiplied(left), multiplied(right))
            events = (children(x)[0] for _, x in shared if _head(x) == "indicator")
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
        case Apply(head, (a,)), Apply(same, (b,)) if (
            head == same and _is_increasing(head) and _are_numbers(arrays, a, b)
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
    for folds in _as_sums(low, high) if _are_numbers(arrays, low, high) else ():
        yield from _under_a_binder(goal, sign, *folds, taken)
    if (finite := _truncated(link, last := fresh("horizon", taken), symbols(link))) != link:
        ends = (end for x in _closed_folds(link) for end in x.limits if end.names)
        beyond = (last >= end for end in (Number(2), *ends))
        ranges = (*goal.ranges, call("integer", last), *dict.fromkeys(beyond))
        yield [replace(goal, formula=finite, indices=(*goal.indices, last), ranges=ranges)], True
    if (parts := [*dict.fromkeys(_outermost(low))]) and {*parts} == {*_outermost(high)}:
        yield from _with_unknowns(goal, parts, taken, arrays)
    below, above = (_under_the_mean(side, random) for side in (low, high))
    if below is not None and above is not None and below != low and above != high:
        yield [replace(related(below, above), is_pointwise=True)], True
    left, right = summands(low), summands(high)
    if 1 < len(left) <= MOST_PAIRS and [x for x, _ in left] == [x for x, _ in right]:
        pairs = zip(left, right, strict=True)
        yield [related(a, b) if s > 0 else related(b, a) for (s, a), (_, b) in pairs], True
    if heads(link).isdisjoint((*MEANS, "with")):
        inner = [x for x in _closed_folds(low) if x in {*subterms(high)}]
        yield from _with_unknowns(goal, inner, taken, arrays)


def _cancelled(side: Term, arrays: Set[str]) -> Term:
    """Without a factor that a summand has both above and below, as `E(X | A)*P(A)` does."""

    def short(summand: Term) -> Term:
        above, below = ([(1, x) for k, x in factors(summand) if k == power] for power in (1, -1))
        above, below, shared = _apart(above, below)
        is_shorter = shared and _are_numbers(arrays, summand)
        return multiplied([*above, *((-1, x) for _, x in below)]) if is_shorter else summand

    parts = [(sign, short(summand)) for sign, summand in summands(side)]
    return side if parts == summands(side) else _total(parts)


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


def as_one_sum(term: Term) -> Term:
    """A combination of multiples of sums over one range, as a single sum. Another term stays."""
    return next((total for total, _ in _as_sums(term, term)), term)


def _as_sums(left: Term, right: Term) -> Iterator[tuple[Binder, Binder]]:
    """Both as single sums over one range."""
    parts = [*subterms(Apply("list", (left, right)))]
    index = fresh("k", (x.name for x in parts if isinstance(x, Symbol)))
    for ends in dict.fromkeys(x.args[2:] for x in parts if isinstance(x, Binder) and x.limits):
        a, b = (_summed(side, index, ends) for side in (left, right))
        if a is not None and b is not None:
            yield Binder("sum", (a, index, *ends)), Binder("sum", (b, index, *ends))


def _summed(term: Term, index: Symbol, ends: tuple[Term, ...]) -> Term | None:
    """What adds up to the term between these ends. Finite sums may be taken in any order."""
    match term:
        case Binder(head="sum") if term.limits == ends:
            return term.at(index)
        case Binder(head="sum", limits=(_, _)):
            is_finite = not any(map(is_infinite, (*ends, *term.limits)))
            is_apart = is_finite and not any(term.index in symbols(end) for end in ends)
            body = _summed(term.body, index, ends) if is_apart else None
            return None if body is None else term.over(body)
        case Apply("+" | "-" | "neg", args):
            parts = [x for arg in args if (x := _summed(arg, index, ends)) is not None]
            return term.rebuilt(parts) if len(parts) == len(args) else None
        case Apply("*" | "/" as head, args):
            for at in (1, 0) if head == "*" else (0,):
                if (inner := _summed(args[at], index, ends)) is not None:
                    return term.rebuilt((*args[:at], inner, *args[at + 1 :]))
    return None


def _under_the_mean(term: Term, random: Set[str]) -> Term | None:
    """A variable whose mean is the term, if that is a combination of means with fixed weights."""
    match term:
        case Apply("E", (variable,)):
            return variable
        case Apply("P", (event,)):
            return call("indicator", event)
        case _ if random_part(term, random) or "E|" in heads(term):
            return None
        case Binder(head="sum") if not any(map(is_infinite, term.limits)):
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


def _truncated(term: Term, last: Term, free: Set[Symbol], *, jumps: bool = False) -> Term:
    """With an end for each endless range of entries. What holds for all ends holds in the limit."""
    if not isinstance(term, Apply) or "inf" not in heads(term):
        return term
    inside = jumps or term.head in _JUMPING
    outer = free - {term.index} if isinstance(term, Binder) else free
    term = term.rebuilt(_truncated(arg, last, outer, jumps=inside) for arg in term.args)
    if isinstance(term, Binder) and term.limits[1:] == (INFINITY,) and "apply" in heads(term):
        is_eventually_constant = is_formula(term) and "inf" not in heads(term.body)
        has_a_limit = is_eventually_constant or (term.head == "sum" and not jumps)
        if has_a_limit and symbols(term.limits[0]) <= free:
            return term.between(term.limits[0], last)
    return term


def _outermost(term: Term) -> Iterator[Term]:
    """The sums, means and the like that no other encloses."""
    if isinstance(term, Binder) or _head(term) in MEANS:
        yield term
    elif _head(term) != "with":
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


def _with_names(term: Term, named: Mapping[Term, Symbol]) -> Term:
    if term in named or not isinstance(term, Apply) or term.head == "with":
        return named.get(term, term)
    if isinstance(term, Binder):
        named = {part: name for part, name in named.items() if term.index not in symbols(part)}
    return term.rebuilt(_with_names(arg, named) for arg in term.args)


def _head(term: Term) -> str:
    return term.head if isinstance(term, Apply) else ""


def _needs(side: Apply) -> list[Term]:
    parts = [] if isinstance(side, Binder) else conjuncts(condition(side))
    return [x for x in parts if x.names and _head(x) in (">", ">=", "!=")]


def _is_increasing(head: str) -> bool:
    return head in FUNCTIONS and FUNCTIONS[head].monotone == INCREASING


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
            case Apply(head) if head not in _NEVER_NEGATIVE:
                return all(map(is_a_number, children(term)))
        return isinstance(term, Apply) or term.names.isdisjoint(arrays)

    return all(map(is_a_number, terms))


def evident_ranges(parts: Collection[Term]) -> list[Term]:
    """What their form alone says of them."""
    chances = (part for part in parts if _head(part) in ("P", "P|"))
    return [*(x >= 0 for x in parts if is_never_negative(x)), *(x <= 1 for x in chances)]


def is_never_negative(term: Term) -> bool:
    if (number := literal(term)) is not None:
        return number.value >= 0
    match term:
        case Apply("^", (base, exponent)):
            power = literal(exponent)
            return (power is not None and power.value % 2 == 0) or is_never_negative(base)
        case Apply("+" | "*" | "/", parts):
            return all(map(is_never_negative, parts))
        case Apply("sum" | "prod" | "E" | "E|" | "greatest" | "least", (body, *_)):
            return is_never_negative(body)
        case Apply(head) if head in FUNCTIONS:
            return FUNCTIONS[head].range.low == 0
    return _head(term) in (*_NEVER_NEGATIVE, "pi", "e")


def summands(term: Term, sign: int = 1) -> Signed:
    match term:
        case Apply("+" | "-" as head, (left, right)):
            return summands(left, sign) + summands(right, sign if head == "+" else -sign)
        case Apply("neg", (inner,)):
            return summands(inner, -sign)
    return [(sign, term)]


def factors(term: Term, power: int = 1) -> Signed:
    match term:
        case Apply("*" | "/" as head, (left, right)):
            return factors(left, power) + factors(right, power if head == "*" else -power)
        case Apply("neg", (inner,)):
            return [(1, -ONE), *factors(inner, power)]
    return [] if term == ONE else [(power, term)]


def _apart(left: Signed, right: Signed) -> tuple[Signed, Signed, Signed]:
    """What only the left has, what only the right has, and what they share."""
    own, others, shared = list(left), list(right), []
    for part in left:
        if part in others and part[1] != -ONE:
            own.remove(part)
            others.remove(part)
            shared.append(part)
    return own, others, shared


def _total(parts: Sequence[tuple[int, Term]]) -> Term:
    total = ZERO if not parts else parts[0][1] if parts[0][0] > 0 else -parts[0][1]
    for sign, part in islice(parts, 1, None):
        total = total + part if sign > 0 else total - part
    return total


def multiplied(parts: Sequence[tuple[int, Term]]) -> Term:
    top, bottom = ([x for power, x in parts if power == side] or [ONE] for side in (1, -1))
    if -ONE in top:
        at = parts.index((1, -ONE))
        return -multiplied([*parts[:at], *parts[at + 1 :]])
    above, below = reduce(Term.__mul__, top), reduce(Term.__mul__, bottom)
    return above if below == ONE else above / below
