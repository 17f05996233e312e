"""Makes a found proof fit to print: neat terms, the author's spellings, and no idle line."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import takewhile

from bounds.language.claims import Claim
from bounds.numerics.neatness import neat, shape
from bounds.numerics.simplify import size
from bounds.results import SUPPOSE, Step
from bounds.terms import (
    FALSE,
    OPPOSITE,
    RELATIONS,
    Apply,
    Binder,
    Chain,
    Number,
    Sort,
    Term,
    all_of,
    call,
    children,
    conjuncts,
    is_formula,
    subterms,
    symbols,
)

ROUTINE = (
    "algebra",
    "by algebra",
    "the above",
    "expanding, and algebra",
    "by signs and ranges",
    "known",
)
_NEVER_NEGATIVE = ("abs", "exp", "indicator", "sqrt", "norm", "P")


def polished(steps: Sequence[Step], claim: Claim) -> tuple[Step, ...]:
    if not steps:
        return ()
    spelling, outermost = _Spelling(claim), min(step.depth for step in steps)
    lines = []
    for step in steps:
        formula = claim.show if step.formula == claim.goal else step.formula
        if formula is not None and formula != claim.show:
            telling = [x for x in conjuncts(formula) if not _is_a_plain_sign(x)]
            is_shorter = 0 < len(telling) < len(conjuncts(formula)) and step.reason != SUPPOSE
            formula = spelling(all_of(telling) if is_shorter else formula)
        lines.append(Step(formula, step.reason, step.depth - outermost))
    kept = _without_idle_cases([*_needed(lines, claim.show)])
    return tuple(kept) or (Step(claim.show, steps[-1].reason),)


class _Spelling:
    """What is written twice is written alike, and as the author wrote it if that is no longer."""

    def __init__(self, claim: Claim) -> None:
        # Matrices neither commute nor are ordered, and a printed term does not say which are.
        self.may_reorder = all(x.sort is not Sort.MATRIX for x in symbols(claim.formula))
        self.sides = {side for link in conjuncts(claim.show) for side in children(link)}
        self.known: dict[Hashable, Term] = {}
        for part in (*self.sides, *subterms(claim.formula)) if self.may_reorder else ():
            if isinstance(part, Apply) and not is_formula(part):
                tidy = neat(part)
                is_a_side = part in self.sides and isinstance(tidy, Apply)
                if size(part) <= size(tidy) + is_a_side:
                    self.known.setdefault(shape(tidy), part)

    def __call__(self, term: Term) -> Term:
        if term in self.sides or not isinstance(term, Apply):
            return term
        if is_formula(term):
            term = term.rebuilt(map(self, term.args))
            return _in_plain_words(term) if self.may_reorder else term
        return self.respelled(neat(term)) if self.may_reorder else term

    def respelled(self, term: Term) -> Term:
        if not isinstance(term, Apply):
            return term
        if (key := shape(term)) not in self.known:
            self.known[key] = _in_plain_words(term.rebuilt(map(self.respelled, term.args)))
        return self.known[key]


def _in_plain_words(term: Apply) -> Term:
    """Undoes the kernel's way with quantifiers, negations and complements."""
    match term:
        case Apply("not", (Apply("not", (inner,)),)):
            return inner
        case Apply("not", (Apply(head, sides),)) if head in RELATIONS:
            return Apply(OPPOSITE[head], sides)
        case Apply("not", (Binder(head="forall", limits=(_, _)) as every,)):
            return call("exists", _in_plain_words(call("not", every.body)), *every.args[1:])
        case Binder(head="forall", limits=(), body=Apply("implies", (Chain() as within, body))):
            match within.args:
                case Apply("<=", (low, index)), Apply("<=", (_, high)) if index == term.index:
                    if index.names.isdisjoint((low + high).names):
                        return call("forall", body, index, low, high)
        case Apply("E", (Apply("-", (Number(1), Apply("indicator", (event,)))),)):
            return 1 - call("P", event)
        case Apply("and" | "or" as head, parts) if not isinstance(term, Chain):
            is_alike = [type(x) is type(term) and x.head == head for x in parts]
            pairs = zip(parts, is_alike, strict=True)
            return term.rebuilt(y for x, alike in pairs for y in (children(x) if alike else [x]))
    return term


def _needed(lines: Sequence[Step], goal: Term) -> Iterator[Step]:
    """Not what was said before in this case or around it, nor what no reader would ask about."""
    said: list[Step] = []
    for line, following in zip(lines, (*lines[1:], None), strict=True):
        said = [x for x in said if x.depth <= line.depth]
        ends_a_case = line.depth > (following.depth if following else 0)
        is_restated = line.reason in ROUTINE and any(
            (x.formula, x.depth) == (line.formula, line.depth) and x.reason != SUPPOSE
            for x in said[-1:]
        )
        is_repeated = any((x.formula, x.reason) == (line.formula, line.reason) for x in said)
        is_idle = line.formula != goal and _is_obvious(line)
        if line.reason == SUPPOSE or not (
            is_restated or is_idle or (is_repeated and not ends_a_case)
        ):
            said.append(line)
            yield line


def _is_obvious(line: Step) -> bool:
    if line.formula is None or "contradiction" in line.reason:
        return False
    match line.formula:
        case Apply(head, (left, right)) if head in RELATIONS:
            if left == right or (isinstance(left, Number) and isinstance(right, Number)):
                return True
    is_routine = line.reason in ("term by term", *ROUTINE)
    return is_routine and (line.formula == FALSE or _is_a_plain_sign(line.formula))


def _is_a_plain_sign(formula: Term) -> bool:
    match formula:
        case Apply(">=", (left, Number(0))):
            return _is_never_negative(left)
        case Apply(">", (Apply("exp") | Apply("sum", (Apply("exp"), *_)), Number(0))):
            return True
    return False


def _is_never_negative(term: Term) -> bool:
    match term:
        case Apply("^", (_, Number(2))):
            return True
        case Apply("sum", (body, *_)):
            return _is_never_negative(body)
    return isinstance(term, Apply) and term.head in _NEVER_NEGATIVE


def _without_idle_cases(lines: Sequence[Step]) -> list[Step]:
    """Those with no line, and those that only check one routine fact at each index of a range."""
    kept: list[Step] = []
    for line in reversed(lines):
        inside = [*takewhile(line.depth.__lt__, (x.depth for x in reversed(kept)))]
        is_routine = len(inside) == 1 and kept[-1].reason in ROUTINE
        if line.reason == SUPPOSE and is_routine and isinstance(line.formula, Chain):
            kept.pop()
        elif line.reason != SUPPOSE or inside:
            kept.append(line)
    return kept[::-1]
