"""Matches patterns against terms, and writes out definitions."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import cache
from itertools import islice

from bounds.language.sorts import is_number, sort_of
from bounds.numerics.neatness import shape
from bounds.numerics.simplify import size
from bounds.readers.owners import resolved
from bounds.terms import (
    MIRRORED,
    ZERO,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    cached,
    call,
    children,
    is_a,
    replace,
    subterms,
    symbols,
)
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Refused, Undecided

DEEPEST_DEFINITION = 6
LARGEST_UNFOLDING = 400  # Distinct subterms.
_ARITHMETIC = ("+", "-", "*", "/", "neg", "^")
_FIRST_INDEX = {"apply": 1, "past": 0}  # Among the arguments.
TOWER, CHOICE, INVOKED = -2, -3, -4  # The origins of facts that have no line.
Bindings = dict[Term, Term]
Binders = tuple[Binder, ...]  # Those around a subterm, the outermost first.


class Tie(Enum):
    """How the terms of a sequence, or two variables, are said to stand to one another."""

    INDEPENDENT = auto()
    UNCORRELATED = auto()
    ONE_LAW = auto()


@dataclass(frozen=True)
class TextFact:
    """`formula` holds wherever the `conditions` do."""

    formula: Term
    variables: tuple[Symbol, ...] = ()  # They stand for anything.
    indices: tuple[Symbol, ...] = ()  # Taken to stand for any index, though the text does not say.
    conditions: tuple[Term, ...] = ()
    origin: int = -1  # Its number among a step's facts.
    is_cited: bool = False
    is_testable: bool = False  # Then it is not used if it fails in a model.
    tie: Tie | None = None  # Then the formula is only a little of what that says.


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


def with_values(term: Term, bindings: Bindings) -> Term:
    """With `t` for `(t + 1) - 1` in an index or a limit."""

    def tidied(part: Term) -> Term:
        if not isinstance(part, Apply):
            return part
        args = [*map(tidied, part.args)]
        first = 2 if isinstance(part, Binder) else _FIRST_INDEX.get(part.head, len(args))
        return part.rebuilt([*args[:first], *map(shifted, args[first:])])

    changed = {old: new for old, new in bindings.items() if old != new}
    return resolved(tidied(replace(term, changed))) if changed else term


def sort_or_none(term: Term) -> Sort | None:
    """Every number is real here. None for a term that is ill sorted."""
    try:
        return Sort.REAL if is_number(term) else sort_of(term)
    except Refused:
        return None


@cached
def gist(term: Term) -> Hashable:
    """The same for terms and relations that differ only in how they are arranged."""
    match term:
        case Apply("<=" | "<", sides):
            return (*map(gist, sides),)
        case Apply(">=" | ">", sides):
            return gist(Apply("<=", sides[::-1]))
        case Apply("=", sides):
            return frozenset(map(gist, sides))
    return shape(_oriented(term))


def _oriented(term: Term) -> Term:
    """With each event as the sign of a difference."""
    match term:
        case Apply("<=" | "<" as sign, (low, high)):
            return call(sign, ZERO, _oriented(high) - _oriented(low))
        case Apply(">=" | ">" as sign, (high, low)):
            return _oriented(call(MIRRORED[sign], low, high))
        case Apply():
            return term.rebuilt(map(_oriented, term.args))
    return term


def match(
    pattern: Term, term: Term, variables: Collection[Term], known: Bindings
) -> Bindings | None:
    """Values of the variables that make the pattern the term. `t + 1` matches any index."""
    found = dict(known)

    def visit(pattern: Term, term: Term) -> bool:
        if pattern in variables:
            return (
                sort_or_none(term) == sort_or_none(pattern)
                and found.setdefault(pattern, term) == term
            )
        if not (isinstance(pattern, Apply) and isinstance(term, Apply)):
            return pattern == term
        if pattern.head != term.head or len(pattern.args) != len(term.args):
            return False
        if isinstance(pattern, Binder) and isinstance(term, Binder):
            body = pattern.body if pattern.index == term.index else pattern.at(term.index)
            is_alike = visit(body, term.body)
            escapes = any(term.index in symbols(found[v]) for v in found.keys() - known.keys())
            return is_alike and not escapes and all(map(index, pattern.limits, term.limits))
        compare = visit if pattern.head in _ARITHMETIC else argument
        return all(map(index if pattern.head in _FIRST_INDEX else compare, pattern.args, term.args))

    def argument(pattern: Term, term: Term) -> bool:
        """`exp(-x)` matches `exp(y)`, at `x = -y`."""
        before = dict(found)
        if visit(pattern, term):
            return True
        found.clear()
        found.update(before)
        match pattern:
            case Apply("neg", (inner,)):
                return argument(inner, -term)
            case Apply("+", (Number() as shift, inner)) | Apply("+", (inner, Number() as shift)):
                return inner in variables and visit(inner, term - shift)
            case Apply("-", (Number() as shift, inner)):
                return inner in variables and visit(inner, shift - term)
        return False

    def index(pattern: Term, term: Term) -> bool:
        base, shift = offset(pattern)
        if base is not None and shift and base in variables and sort_or_none(term) is Sort.REAL:
            return visit(base, shifted(term, -shift))
        return visit(pattern, term)

    return found if visit(pattern, term) else None


def unfolded(
    term: Term, definitions: Sequence[TextFact], largest: int = LARGEST_UNFOLDING
) -> tuple[Term, set[int]]:
    """With the definitions written out, and the positions of those that were used.

    A definition of `x_{t+1}` is used once, and only where the index is so written.
    """
    used: set[int] = set()

    defined = {name for d in definitions for name in _defined(d).names}

    @cache
    def visit(part: Term, active: frozenset[int]) -> Term:
        if defined.isdisjoint(part.names):
            return part
        if isinstance(part, Binder):
            hidden = [d for d in definitions if _free_in(d, part.index)]
            if hidden:  # They speak of the letter as it is outside.
                index, body = part.opened(n for d in definitions for n in d.formula.names)
                part = Binder(part.head, (body, index, *part.limits))
            limits = (visit(limit, active) for limit in part.limits)
            return Binder(part.head, (visit(part.body, active), part.index, *limits))
        if isinstance(part, Symbol) or is_a(part, "apply"):
            for at, definition in enumerate(definitions):
                if at in active or len(active) >= DEEPEST_DEFINITION:
                    continue
                if (value := _value(definition, part)) is not None:
                    used.add(at)
                    if size(written := visit(value, active | {at})) > 2 * LARGEST_UNFOLDING:
                        raise Undecided(f"{part} is too long to write out")
                    return written
        if isinstance(part, Apply):
            return part.rebuilt(visit(arg, active) for arg in part.args)
        return part

    with suppress(Undecided):
        written = visit(term, frozenset())
        if not used or not any(True for _ in islice(subterms(written), largest, None)):
            return written, used
    return term, set()


def _defined(definition: TextFact) -> Term:
    """The name, or the table."""
    left = children(definition.formula)[0]
    return children(left)[0] if isinstance(left, Apply) and left.args else left


def _free_in(definition: TextFact, index: Symbol) -> bool:
    return index in symbols(definition.formula) and index not in (
        *definition.variables,
        *definition.indices,
    )


def _value(definition: TextFact, term: Term) -> Term | None:
    defined, body = children(definition.formula)
    if isinstance(defined, Symbol):
        return body if defined == term else None
    if children(defined)[:1] != children(term)[:1]:
        return None
    pairs = zip(children(defined), children(term), strict=True)
    if any(offset(old)[1] not in (0, offset(new)[1]) and old.names for old, new in pairs):
        return None
    bindings = match(defined, term, {*definition.variables, *definition.indices}, {})
    if bindings is None:
        return None
    match value := with_values(body, bindings):
        case Binder(limits=(Number(low), Number(high))) if high < low:
            return value if sort_or_none(term) is Sort.REAL else None  # `V_0` is seldom meant as 0.
    return value
