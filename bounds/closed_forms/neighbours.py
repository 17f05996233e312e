"""Repairs of a claim about tables or vectors: the usual slips, screened in small models."""

from __future__ import annotations

from collections.abc import Iterator

from bounds.closed_forms.templates import assuming, showing, templates
from bounds.language.claims import Claim
from bounds.language.sorts import is_number, sort_of
from bounds.models.margins import unrefuted
from bounds.models.search import find
from bounds.results import Repair
from bounds.terms import (
    MIRRORED,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    call,
    conjuncts,
    heads,
    is_formula,
    is_infinite,
    subterms,
    symbols,
)
from bounds.terms import replace as replaced

MOST_CONSTANTS, MOST_PARTS, MOST_SEARCHES = 6, 60, 24
GLANCE, PROBE = 0.004, 0.1  # Efforts of the search for a counterexample.


def neighbours(claim: Claim) -> Iterator[Repair]:
    """Those to which no counterexample is soon found, the mildest change first."""
    proposals = [
        *_signs(claim),
        *_constants(claim),
        *_shifts(claim),
        *_slips(claim),
        *_assumptions(claim),
    ]
    repairs = [repair for _, repair in sorted(proposals, key=lambda proposal: proposal[0])]
    goals = [x.claim.goal for x in repairs if x.claim.given == claim.given]
    left = set(unrefuted(claim.assumptions, goals))
    repairs = [x for x in repairs if x.claim.given != claim.given or x.claim.goal in left]
    for repair in list(dict.fromkeys(repairs))[:MOST_SEARCHES]:
        given = repair.claim.assumptions
        if not find(given, repair.claim.goal, PROBE) and find(
            _strictly(claim, given), effort=GLANCE
        ):
            yield repair


def _strictly(claim: Claim, given: tuple[Term, ...]) -> list[Term]:
    """An assumption that only its own edge can meet leaves nothing worth claiming."""
    new = [x for x in given if x not in claim.assumptions]
    weak = (x for part in new for x in subterms(part) if isinstance(x, Apply))
    strict = {
        x: Apply(x.head[0], x.args) for x in weak if x.head in ("<=", ">=") and is_number(x.args[0])
    }
    return [replaced(x, strict) if x in new else x for x in given]


def _signs(claim: Claim) -> Iterator[tuple[float, Repair]]:
    for old in conjuncts(claim.show):
        if isinstance(old, Apply) and old.head in MIRRORED and is_number(old.args[0]):
            changes = {"<": {"<=": 0.0}, ">": {">=": 0.0}, "=": {"<=": 1.5, ">=": 1.5}}
            for head, cost in changes.get(old.head, {MIRRORED[old.head]: 1.9}).items():
                show = replaced(claim.show, {old: Apply(head, old.args)})
                yield cost, showing(claim, show, head, old.head)


def _constants(claim: Claim) -> Iterator[tuple[float, Repair]]:
    for template in templates(claim)[:MOST_CONSTANTS]:
        old = template.old
        for new in {old + 1, old - 1, 2 * old, old / 2, 4 * old, old / 4} - {old}:
            if new > 0:
                change = float(max(new / old, old / new)) / 3
                yield template.cost + change, template.filled(Number(new))


def _shifted(term: Term, lengths: frozenset[str]) -> Iterator[tuple[Term, Term, Term]]:
    """With one occurrence of a length off by one; and the part that changed, before and after."""
    if isinstance(term, Symbol) and term.name in lengths and not term.arity:
        yield from ((new, term, new) for new in (term + 1, term - 1))
    elif isinstance(term, Apply):
        for i, arg in enumerate(term.args):
            for new, before, after in _shifted(arg, lengths):
                whole = term.rebuilt((*term.args[:i], new, *term.args[i + 1 :]))
                is_named = isinstance(before, Symbol) and not is_formula(term)
                yield (whole, term, whole) if is_named else (whole, before, after)


def _shifts(claim: Claim) -> Iterator[tuple[float, Repair]]:
    for show, old, new in _shifted(claim.show, claim.integers):
        cost = 1.2 if isinstance(old, Binder) else 0.9
        yield cost, showing(claim, show, new, old)


def _mended(term: Term) -> Iterator[Term]:
    """What was meant, if a sign, an inverse or a square has slipped."""
    match term:
        case Apply("+", (a, b)):
            yield a - b
        case Apply("-", (a, b)):
            yield from (a + b, b - a)
        case Apply("neg" | "inverse" | "transpose", (inner,)):
            yield inner
        case Apply("norm_by", (x, weight)) if "inverse" not in heads(weight):
            yield call("norm_by", x, call("inverse", weight))
        case Apply("norm_1" | "norm_inf" as head, (x,)):
            yield from (call(other, x) for other in ("norm_1", "norm", "norm_inf") if other != head)
        case Apply("norm", (x,)) if sort_of(x) == Sort.VECTOR:
            yield from (call("norm_1", x), call("norm_inf", x))
        case Apply("/", (a, b)) if is_number(a) and a.names and b.names:
            yield a**2 / b**2


def _is_trivial(new: Term, parts: list[Term]) -> bool:
    """One norm on both sides leaves nothing worth claiming."""
    return isinstance(new, Apply) and new.head.startswith("norm") and new in parts


def _slips(claim: Claim) -> Iterator[tuple[float, Repair]]:
    parts = list(dict.fromkeys(subterms(claim.show)))
    for old in parts[:MOST_PARTS]:
        for new in _mended(old):
            show = replaced(claim.show, {old: new})
            if show != claim.show and not is_infinite(old) and not _is_trivial(new, parts):
                yield 1.3, showing(claim, show, new, old)


def _assumptions(claim: Claim) -> Iterator[tuple[float, Repair]]:
    """A sign, or a bound of 1: on a name, or on the entries that a binder reads."""
    names = (x for x in symbols(claim.goal) if not x.arity and is_number(x))
    for name in sorted(names, key=str):
        options = [name >= 1, name >= 2] if name.name in claim.integers else [name >= 0, name <= 1]
        yield from ((1.0, assuming(claim, x)) for x in options if x not in claim.assumptions)
    for binder in subterms(claim.goal):
        if isinstance(binder, Binder) and binder.limits and binder.names <= claim.goal.names:
            for entry in subterms(binder.body):
                if (
                    isinstance(entry, Apply)
                    and entry.head == "at"
                    and entry.args[1:] == (binder.index,)
                ):
                    size = entry if is_number(entry) else call("norm", entry)
                    for bound in (entry >= 0, size <= 1)[not is_number(entry) :]:
                        new = Binder("forall", (bound, *binder.args[1:]))
                        if new not in claim.assumptions:
                            yield 1.1, assuming(claim, new)
