"""Sets before each fact of a claim what makes it defined."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set

from bounds.language.domains import condition, in_range
from bounds.referee.givens import DEFINED, factored
from bounds.referee.matching import quantified, sites
from bounds.referee.signs import is_evident
from bounds.terms import (
    TRUE,
    Apply,
    Binder,
    Term,
    any_of,
    call,
    children,
    conjuncts,
    heads,
    is_a,
    symbols,
)


def with_guards(facts: Sequence[tuple[Term, str]], goal: Term) -> dict[Term, str]:
    """Each fact after what makes it defined, and without the conditions that are plainly met."""
    integers = {name for x, _ in facts if _is_a_declaration(x) for name in x.names}
    plain = [(x, origin) for x, origin in facts if not _is_conditional(x)]
    guarded: dict[Term, str] = {}
    for formula, origin in plain:
        for needed in _domain(formula, integers):
            guarded.setdefault(needed, DEFINED)
        guarded[formula] = origin
    for needed in _domain(goal, integers):
        guarded.setdefault(needed, DEFINED)
    known = [*guarded]
    for formula, origin in facts:
        if _is_conditional(formula) and (simple := _conditional(formula, known, integers)) != TRUE:
            guarded.setdefault(simple, origin)
    return guarded


def _is_conditional(formula: Term) -> bool:
    if isinstance(formula, Binder) and formula.head == "forall":
        return _is_conditional(formula.body)
    return is_a(formula, "or")


def _conditional(formula: Term, known: Sequence[Term], integers: Set[str]) -> Term:
    """It says nothing where it is undefined."""
    if isinstance(formula, Binder):
        index = formula.index
        ends = [x for end in formula.limits for x in _domain(end, integers)]
        alike = (x.at(index) for x in known if _has_the_range(x, formula) and isinstance(x, Binder))
        outer = (x for x in known if index not in symbols(x))
        inner = [*outer, call("integer", index), *in_range(formula, index), *alike]
        body = _conditional(formula.body, inner, {*integers, index.name})
        needs = [call("integer", end) for end in formula.limits if not _is_whole(end, integers)]
        unless = [~x for x in (*ends, *needs) if x not in known]
        return TRUE if body == TRUE else any_of([*unless, formula.over(body)])
    parts: dict[Term, None] = {}
    simple = [
        x for x in known if heads(x).isdisjoint(("forall", "or", "in", "at", "apply", "norm"))
    ]
    for part in children(formula):
        for each in (*(~needed for needed in _domain(part, integers)), part):
            match each:
                case Apply("not", (Apply("integer", (whole,)),)) if _is_whole(whole, integers):
                    continue
                case Apply("not", (met,)) if met in known or is_evident(met, simple):
                    continue
            parts[each] = None
    return any_of(parts)


def _has_the_range(fact: Term, binder: Binder) -> bool:
    return isinstance(fact, Binder) and (fact.head, fact.limits) == ("forall", binder.limits)


def _is_a_declaration(formula: Term) -> bool:
    return heads(formula) == {"integer"}


def _is_whole(term: Term, integers: Set[str]) -> bool:
    match term:
        case Apply("+" | "-" | "*" | "neg", parts):
            return all(_is_whole(part, integers) for part in parts)
        case Apply("at", (table, *_)):
            return table.names <= integers
        case Apply(head):
            return head in ("inf", "ceil", "floor")
    return term.names <= integers if term.names else "/" not in str(term) and "." not in str(term)


def _domain(formula: Term, integers: Set[str]) -> Iterator[Term]:
    """What makes a formula defined, the innermost first."""
    for part, around in sites(formula):
        if not isinstance(part, Apply) or part.head in ("in", "converges"):
            continue
        whole = {*integers, *(x.index.name for x in around if x.head != "integral")}
        needs = condition(part)
        if part.head == "^" and "or" in heads(needs):  # The simplest case that is not a loss.
            base, exponent = part.args
            needs = call("!=", base, 0) if _is_whole(exponent, whole) else base > 0
        for needed in (x for each in conjuncts(needs) for x in factored(each)):
            match needed:
                case Apply("integer", (x,)) if _is_whole(x, whole):
                    continue
                case Apply("converges") if "at" not in heads(needed):
                    continue  # The prover decides that.
            if (everywhere := quantified(needed, around)) is not None and everywhere.names:
                yield everywhere
