"""Moves the ends of folds until those that can be compared have one range."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from bounds.language.sorts import is_number
from bounds.logic.lemmas import Proved
from bounds.logic.matching import parts
from bounds.logic.proof import Proof
from bounds.logic.sums import product_of_ones, sum_differs_once, sum_of_constant
from bounds.logic.trusted import folds as rules
from bounds.logic.trusted import kernel
from bounds.logic.trusted.folds import is_series
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import indicator, unequal, within
from bounds.logic.trusted.ring import LONGEST_WRITTEN_OUT, normal
from bounds.logic.trusted.solvers import Theory, is_closed_form
from bounds.logic.trusted.syntax import implies, substitute
from bounds.tactics.sequences.knowledge import Deduction, Facts, by_logic, generalized, held
from bounds.tactics.sequences.polynomials import (
    coefficient,
    constant,
    entries,
    folds,
    is_integer,
    is_unknown,
    length,
    outer_parts,
)
from bounds.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Apply,
    Binder,
    Symbol,
    Term,
    all_of,
    any_of,
    cached,
    call,
    equal,
    is_a,
    is_infinite,
    symbols,
)
from bounds.terms.binders import BINDERS


def equations(formulas: Sequence[Term], known: Facts) -> list[Deduction]:
    """One round of equations, each with a fold of the formulas on its left."""
    found = dict.fromkeys(fold for formula in formulas for fold in folds(formula))
    present = [fold for fold in found if fold.head in ("sum", "prod")]
    inner = (x for fold in found for x in parts(fold) if isinstance(x, Binder) and x.body == ONE)
    made = {fold: _evaluated(fold, known) for fold in (*present, *inner)}
    firm = {fold for x in formulas if not is_a(x, "implies") for fold in folds(x)}
    models = [fold for fold in present if fold in firm]  # No range is moved for a mere maybe.
    for step in (_shifted, _trimmed, _cut):
        if any(made.values()):
            break
        made = {fold: step(fold, models, known) for fold in present}
    return [equation for equation in made.values() if equation]


def _from(
    rule: Callable[[], Theorem], equation: Term, condition: Term, known: Facts
) -> Deduction | None:
    met = known.evident(condition)
    return met and by_logic(equation, Deduction(condition, lambda: Proved(rule())), met)


def _evaluated(fold: Binder, known: Facts) -> Deduction | None:
    if is_series(fold) or fold.head not in ("sum", "prod"):
        return None
    low, high = fold.limits
    empty = BINDERS[fold.head].empty if is_number(fold) else None
    if empty is not None and known.evident(high < low):
        return _from(lambda: kernel.unfold(fold), equal(fold, empty), high < low, known)
    if fold.head == "prod" and fold.body == ONE:
        ones = product_of_ones(low=low, high=high)
        return Deduction(equal(fold, 1), lambda: Proved(ones.apply(Proof())))
    if fold.head == "sum" and is_number(fold) and (picked := _picked(fold)):
        return picked
    if fold.head == "sum" and fold.body == ONE:
        counted = sum_of_constant(a=1, low=low, high=high)
        return _from(
            lambda: counted.apply(Proof()), equal(fold, length(fold)), high + 1 >= low, known
        )
    return None


@cached
def _picked(total: Binder) -> Deduction | None:
    """A sum whose terms test for one index is a sum without the test, and that one term."""
    index, body = total.opened()
    for test in outer_parts(body):
        if not (is_a(test, "=", "!=") and is_number(test.args[0])):
            continue
        line = coefficient(normal(test.args[0] - test.args[1]), index)
        if line and constant(line[0]) in (1, -1) and is_integer(line[1]):
            chosen = normal(-line[1] * line[0])
            there, elsewhere = (
                _settled(body, test, x == (test.head == "=")) for x in (True, False)
            )
            return _apart(total, index, chosen, elsewhere, substitute(there, {index: chosen}))
    return None


def _settled(term: Term, test: Term, truth: bool) -> Term:
    """With the test known to come out this way."""
    if term == test:
        return TRUE if truth else FALSE
    if is_unknown(term) or not isinstance(term, Apply):
        return term
    match term := term.rebuilt(_settled(arg, test, truth) for arg in term.args):
        case Apply("ite", (condition, yes, no)) if condition in (TRUE, FALSE):
            return yes if condition == TRUE else no
        case Apply("not", (inner,)) if inner in (TRUE, FALSE):
            return TRUE if inner == FALSE else FALSE
        case Apply("and", members):
            return FALSE if FALSE in members else all_of(members)
        case Apply("or", members):
            return TRUE if TRUE in members else any_of(members)
    return term


def _apart(total: Binder, index: Symbol, chosen: Term, elsewhere: Term, there: Term) -> Deduction:
    low, high = total.limits
    others = Binder("sum", (elsewhere, index, low, high))
    lemma = sum_differs_once(f=total.at, g=others.at, chosen=chosen, low=low, high=high)
    value = equal(
        total, others + indicator(within(chosen, low, high)) * (there - others.at(chosen))
    )

    def derive() -> Proved:
        same = implies(unequal(index, chosen), equal(total.at(index), elsewhere))
        each = kernel.smt(implies(within(index, low, high), same), [], Theory.GROUND)
        premises = [lemma.apply(Proof()), generalized(index, Proved(each)).theorem]
        return Proved(kernel.smt(value, premises, Theory.GROUND))

    return Deduction(value, derive).told("picking out one term")


@cached
def centred(fold: Binder) -> tuple[Term, bool, Binder] | None:
    """The change of index after which a table is read at the index itself, and its result."""
    offsets = []
    for entry in entries(fold.body, fold.index):
        for argument in filter(is_number, entry.args[1:]):
            line = coefficient(argument, fold.index)
            if line and constant(line[0]) in (1, -1) and symbols(line[1]) <= symbols(fold):
                offsets.append((line[1], constant(line[0]) == -1))
    if not offsets:
        return None
    rest, backwards = min(offsets, key=lambda x: (x[1], constant(x[0] - offsets[0][0]) or 0))
    offset = rest if backwards else normal(-rest)
    if (offset, backwards) == (ZERO, False) or not is_integer(offset):
        return None
    if backwards and is_series(fold):
        return None
    return offset, backwards, _reindexed(fold, offset, backwards)


def _reindexed(fold: Binder, offset: Term, backwards: bool) -> Binder:
    conclusion = rules.reindex(fold, offset, backwards=backwards).conclusion
    shifted = next(x.args[1] for x in outer_parts(conclusion) if is_a(x, "="))
    assert isinstance(shifted, Binder)
    return shifted


@cached
def _bodies(fold: Binder) -> set[Term]:
    """Its basic folds, over a range that is the same for all."""
    anywhere = normal(fold.between(ZERO, call("ceil", call("pi"))))
    return {x for x in folds(anywhere) if x.body != ONE}


def _shifted(fold: Binder, present: Sequence[Binder], known: Facts) -> Deduction | None:
    """Changes the index, if that gives the terms of another fold or the range of one before it."""
    if is_series(fold):
        return None
    others = [other for other in present if other != fold and not is_series(other)]
    if centre := centred(fold):
        offset, backwards, moved = centre
        for other in others:
            twin = (centred(other) or (ZERO, False, other))[2]
            if _bodies(moved) & _bodies(twin) and _bodies(fold) != _bodies(other):
                return held(rules.reindex(fold, offset, backwards=backwards))
    if any(_bodies(fold) == _bodies(other) for other in others):
        return None
    if is_closed_form(fold) and any(other.limits == fold.limits for other in others):
        return None
    for other in others:
        offset = normal(fold.limits[0] - other.limits[0])
        if offset != ZERO and length(other) == length(fold) and other.head == fold.head:
            is_centring = bool(centre and centre[:2] == (offset, False))
            if is_centring or (is_closed_form(fold) and not is_closed_form(other)):
                return held(rules.reindex(fold, offset))
    return None


def _gap(first: Term, second: Term) -> int | None:
    """The second end less the first, if that is a small constant."""
    if is_infinite(first) or is_infinite(second):
        return 0 if first == second else None
    gap = constant(second - first)
    return int(gap) if gap is not None and abs(gap) <= LONGEST_WRITTEN_OUT else None


def _trimmed(fold: Binder, present: Sequence[Binder], known: Facts) -> Deduction | None:
    """Towards the shortest of the ranges that differ from its own by a few terms."""
    if is_series(fold):
        return None
    near = []
    for other in present:
        below, above = map(_gap, fold.limits, other.limits)
        if below is not None and above is not None:
            near.append((above - below, other))
    for _, target in sorted(near, key=lambda pair: pair[0]):
        if target.limits == fold.limits:
            break
        if known.evident(length(target) >= 0) and (found := moved(fold, target, known)):
            return found
    return None


def moved(fold: Binder, target: Binder, known: Facts) -> Deduction | None:
    """Takes one end to that of the target. The range first grows, so that it never runs back."""
    (low, high), (start, end) = fold.limits, target.limits
    if fold.head == "sum" and high != end and known.evident(high <= end):
        whole = fold.between(low, end)
        return _split(whole, high, equal(fold, whole - fold.between(high + 1, end)), known)
    if fold.head == "sum" and low != start and known.evident(start <= low):
        whole = fold.between(start, high)
        joined = equal(fold, whole - fold.between(start, low - 1))
        return _split(whole, low - 1, joined, known)
    return cut(fold, end if high != end else start - 1, known)


def cut(fold: Binder, middle: Term, known: Facts) -> Deduction | None:
    low, high = fold.limits
    pieces = fold.between(low, middle), fold.between(middle + 1, high)
    return _split(fold, middle, equal(fold, call(BINDERS[fold.head].join, *pieces)), known)


def _split(whole: Binder, middle: Term, equation: Term, known: Facts) -> Deduction | None:
    low, high = whole.limits
    inside = (middle + 1 >= low) & (middle <= high)
    return _from(lambda: rules.split(whole, middle), equation, inside, known)


def inner_ends(fold: Binder, other: Binder) -> Iterator[Term]:
    """Where the other's range might cut this one's."""
    if not (is_series(fold) or is_series(other)):
        own = (normal(fold.limits[0] - 1), fold.limits[1])
        yield from (x for x in (normal(other.limits[0] - 1), other.limits[1]) if x not in own)


def _cut(fold: Binder, present: Sequence[Binder], known: Facts) -> Deduction | None:
    """At an end of another fold of the same terms."""
    for other in present:
        if other.head == fold.head and fold.body != ONE and other.between(*fold.limits) == fold:
            for middle in inner_ends(fold, other):
                if found := cut(fold, middle, known):
                    return found
    return None
