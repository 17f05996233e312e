"""Assembles terms into a claim, and refuses one that has no meaning."""

import re
from collections.abc import Iterable, Iterator, Set

from bounds.language.claims import QUANTITIES, Claim, Place
from bounds.language.parser import DEEPEST_TERM
from bounds.terms import (
    EULER,
    PI,
    Apply,
    Binder,
    Symbol,
    Term,
    all_of,
    conjuncts,
    heads,
    is_formula,
    subterms,
)
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Unreadable

STATISTICS = ("mean", "total", "maximum")
LARGEST_EXPANSION = 100_000  # Nodes in a term once its definitions are written out.


def make_claim(
    given: Iterable[Term],
    show: Term,
    name: str = "claim",
    note: str = "",
    place: Place | None = None,
) -> Claim:
    formulas = [*(part for g in given for part in _declarations_apart(g)), show]
    _refuse_subscripts(all_of(formulas))
    free = all_of(formulas).names
    *given, show = (_unshadowed(formula, free) for formula in formulas)
    claim = Claim(tuple(given), show, name, note, place)
    for formula in (*claim.given, show):
        if not is_formula(formula):
            raise Unreadable(f"`{formula}` is not a relation")
    mentioned: set[str] = set()
    for formula in claim.given:
        _refuse_variable_constants(formula)
        match formula:
            case Apply("~", (Symbol(variable), law)) if variable in mentioned | law.names:
                raise Unreadable(f"`{variable}` is used or declared before `{formula}`")
        mentioned |= formula.names
    _refuse_explosions(claim)
    for formula in (*claim.given, show):
        _refuse_subscripts(claim.inline(formula))
        match claim.inline(formula):
            case Apply("~", (_, law)) if formula is not show:
                check_randomness(law, claim.variables.keys())
            case Apply("=", (left, right)) if left == right and formula is not show:
                check_randomness(left, claim.variables.keys(), inside=True)
            case inlined:
                check_randomness(inlined, claim.variables.keys())
    return claim


def _declarations_apart(given: Term) -> Iterator[Term]:
    if isinstance(given, Apply) and given.head == "and" and "~" in heads(given):
        for part in given.args:
            yield from _declarations_apart(part)
    else:
        yield given


def _unshadowed(term: Term, taken: frozenset[str]) -> Term:
    """With no index named like anything outside its binder, so that a name has one meaning."""
    if isinstance(term, Binder):
        index, body = term.opened(taken)
        limits = (_unshadowed(limit, taken) for limit in term.limits)
        return term.rebuilt((_unshadowed(body, taken | index.names), index, *limits))
    if isinstance(term, Apply) and heads(term) & BINDERS.keys():
        return term.rebuilt(_unshadowed(arg, taken) for arg in term.args)
    return term


def _refuse_subscripts(term: Term) -> None:
    """`a_i` is one name, though under a sum over `i` its author means a sequence."""
    for binder in (part for part in subterms(term) if isinstance(part, Binder)):
        index = binder.index.name
        inner = {part.index.name for part in subterms(binder) if isinstance(part, Binder)}
        run = f"[0-9{''.join(name for name in inner if len(name) == 1)}]*"  # As in `w_ti`.
        for name in sorted(binder.body.names - {index}):
            if re.search(f"_{run}{index}{run}(?![A-Za-z0-9])", name):
                raise Unreadable(
                    f"`{name}` is one name, which does not vary with `{index}`: write"
                    f" {name.partition('_')[0]}[{index}] for a sequence, or rename the constant"
                )


def _refuse_variable_constants(given: Term) -> None:
    for link in conjuncts(given):
        if isinstance(link, Apply) and link.args:
            bare = [side for side in link.args if side in (EULER, PI)]
            defined = link.head == "=" and link.args[0] in bare
            if bare and (defined or not link.names):
                raise Unreadable(
                    f"`{link}` treats the constant `{bare[0]}` as a variable: use another name"
                )


def _refuse_explosions(claim: Claim) -> None:
    """Each definition can double the size of the next, and adds to its depth."""
    extents: dict[Term, tuple[int, int]] = {}

    def extent(term: Term) -> tuple[int, int]:
        if not (isinstance(term, Apply) and term.args):
            return extents.get(term, (1, 0))
        sizes, depths = zip(*map(extent, term.args), strict=True)
        return 1 + sum(sizes), 1 + max(depths)

    for formula in (*claim.given, claim.show):
        size, depth = extent(formula)
        if size > LARGEST_EXPANSION:
            raise Unreadable(f"too large: definitions expand past {LARGEST_EXPANSION:,} symbols")
        if depth > DEEPEST_TERM:
            raise Unreadable(f"too deep: definitions nest past {DEEPEST_TERM} operations")
        match formula:
            case Apply("=", (Symbol() as name, _)):
                extents.setdefault(name, (size, depth - 1))


def check_randomness(term: Term, variables: Set[str], *, inside: bool = False) -> None:
    """Random variables belong inside `P`, `E` or `Var`, and counts and limits are not random."""
    match term:
        case Symbol(name) if name in variables and not inside:
            raise Unreadable(f"`{name}` is random: use it inside P(...), E(...) or Var(...)")
        case Apply("~"):
            raise Unreadable(f"`{term}` declares a variable: make it a given of its own")
        case Apply(head, (variable, count)) if head in STATISTICS:
            if not (isinstance(variable, Symbol) and variable.name in variables):
                raise Unreadable(f"`{term}` needs a variable declared with ~ as its first argument")
            check_randomness(variable, variables, inside=inside)
            check_randomness(count, variables)
        case Apply("sum", (body, index, *limits)):
            check_randomness(body, variables - index.names, inside=inside)
            for limit in limits:
                check_randomness(limit, variables)
        case Apply(head, args):
            averages = head in ("P", "E", "Var")
            if averages and not term.names & variables:
                raise Unreadable(
                    f"`{term}` has no random variable: declare one, as in X ~ Normal(0, 1)"
                )
            for arg in args:
                check_randomness(
                    arg, variables, inside=averages or (inside and head not in QUANTITIES)
                )
