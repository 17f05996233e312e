"""Assembles terms into a claim, and refuses one that has no meaning."""

from collections.abc import Iterable, Iterator, Set
from functools import partial

from bounds.language.asymptotics import with_constant
from bounds.language.claims import AVERAGES, QUANTITIES, Claim, Place
from bounds.language.elaboration import declares, definition_in, elaborated, refuse_subscripts
from bounds.language.parser import DEEPEST_TERM
from bounds.language.sorts import is_number, sort_of
from bounds.terms import (
    ENTRIES,
    EULER,
    INFINITY,
    PI,
    Apply,
    Binder,
    Number,
    Symbol,
    Term,
    cached,
    children,
    conjuncts,
    heads,
    is_a,
    is_formula,
    is_infinite,
    replace,
    subterms,
    symbols,
)
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Refused, Unreadable
from bounds.terms.printer import is_declaration

STATISTICS = ("mean", "total", "maximum")
LARGEST_EXPANSION = 100_000  # Nodes in a term once its definitions are written out.
MOST_NESTED_BINDERS = 20


def make_claim(
    given: Iterable[Term],
    show: Term,
    name: str = "claim",
    note: str = "",
    place: Place | None = None,
) -> Claim:
    formulas = [*(part for g in given for part in _declarations_apart(g)), show]
    for formula in formulas:
        if not is_formula(formula):
            raise Unreadable(f"`{formula}` is not a relation")
    try:
        *given, show = elaborated(formulas)
        claim = Claim(tuple(given), show, name, note, place)
        _refuse_explosions(claim)
        _check_declarations(claim)
        _refuse_misread_extremes(claim)
        for formula in (*given, show):
            _check_form(claim, formula)
    except Refused as fault:
        raise Unreadable(str(fault)) from None
    return claim


def _declarations_apart(given: Term) -> Iterator[Term]:
    if is_a(given, "and") and heads(given) & {"~", "in"}:
        for part in given.args:
            yield from _declarations_apart(part)
    else:
        yield given


def _check_declarations(claim: Claim) -> None:
    mentioned: set[str] = set()
    for given in claim.given:
        _refuse_variable_constants(given)
        match given:
            case (
                Apply("~", (Symbol(name), law))
                | Binder(body=Apply("~", (Apply("at", (Symbol(name), _)), law)))
            ):
                if name in mentioned | law.names:
                    raise Refused(f"`{name}` is used or declared before `{given}`")
                is_conditional = "Conditionally" in heads(law)
                allowed = claim.declared("Predictable") if is_conditional else frozenset()
                check_randomness(claim.inline(law), claim.random_names, known=allowed)
            case Apply("in", (Symbol(name, arity=0), Apply("Predictable"))):
                raise Refused(f"`{name}` is predictable, so it needs a time: write {name}[t]")
            case Apply("in", (Symbol(name), Apply("Random"))) if name in claim.definitions:
                raise Refused(f"`{name}` is defined, so it cannot be `in Random`")
            case Apply("in", (Symbol(name), _)) | Apply("integer", (Symbol(name),)):
                is_sequence = any(x.name == name and x.arity for x in symbols(claim.formula))
                is_settled = name in (*claim.variables, *claim.sequences, *claim.defined_tables)
                if is_settled and (is_sequence or given.head == "in"):
                    raise Refused(f"`{name}` has a law or a definition: leave out `{given}`")
        mentioned |= given.names


def _check_form(claim: Claim, formula: Term) -> None:
    is_given = formula is not claim.show
    inlined = claim.inline(formula)
    sort_of(formula)
    refuse_subscripts(inlined)
    _check_infinities(formula)
    if _nested_binders(inlined) > MOST_NESTED_BINDERS:
        raise Refused(
            f"too many sums or quantifiers are nested: the limit is {MOST_NESTED_BINDERS}"
        )
    if "O" in heads(inlined):
        if is_given:
            raise Refused(f"`{formula}`: O(...) can stand only in the conclusion")
        with_constant(inlined, Symbol("C"))
    if not (is_given and (is_declaration(formula) or declares(formula))):
        counts = claim.declared("Random", "Predictable")
        check_randomness(inlined, claim.random_names, inside=is_given, counts=counts)


@cached
def _nested_binders(term: Term) -> int:
    return isinstance(term, Binder) + max(map(_nested_binders, children(term)), default=0)


def _check_infinities(formula: Term) -> None:
    for part in subterms(formula):
        if isinstance(part, Binder) and any(map(is_infinite, part.limits)):
            low, high = part.limits
            if not BINDERS[part.head].may_be_infinite:
                raise Refused(f"`{part}`: {part.head} needs finite ends")
            if low == INFINITY or high == -INFINITY:
                raise Refused(f"`{part}`: only the low end can be -inf, and only the high one inf")


def _refuse_misread_extremes(claim: Claim) -> None:
    """`max(a[t], t, 1, n)` is the largest of four numbers, which nobody means."""
    misread: dict[Term, tuple[str, str]] = {}
    for part in subterms(claim.formula):
        match part:
            case Apply("max" | "min" as head, (body, Symbol(name), low, high)):
                is_count = bool(high.names) and high.names <= claim.integers
                if name in body.names and (is_count or "at" in heads(body)):
                    binder = "greatest" if head == "max" else "least"
                    misread[part] = name, f"{binder}({body}, {name}, {low}, {high})"
    elsewhere = replace(claim.formula, dict.fromkeys(misread, Number(0))).names
    for name, meant in misread.values():
        if name not in elsewhere:
            raise Refused(f"to range over `{name}` write {meant}")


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
        if term.head in ENTRIES:  # Its indices may be copied to every leaf of the definition.
            return sizes[0] * sum(sizes[1:]) + 1, depths[0] + max(depths[1:]) + 1
        return 1 + sum(sizes), 1 + max(depths)

    for formula in (*claim.given, claim.show):
        size, depth = extent(formula)
        if size > LARGEST_EXPANSION:
            raise Unreadable(f"too large: definitions expand past {LARGEST_EXPANSION:,} symbols")
        if depth > DEEPEST_TERM:
            raise Unreadable(f"too deep: definitions nest past {DEEPEST_TERM} operations")
        if defined := definition_in(formula):
            size, depth = extent(defined[-1])
            extents.setdefault(defined[0], (size, depth))


def check_randomness(
    term: Term,
    variables: Set[str],
    *,
    inside: bool = False,
    known: Set[str] = frozenset(),
    counts: Set[str] = frozenset(),
) -> None:
    """Random names belong inside `P`, `E` or `Var`, but for those `known`.

    Of the random names, only `counts` may stand in the end of a sum.
    """
    check = partial(check_randomness, variables=variables, known=known, counts=counts)
    as_count = partial(check, known=known | counts if inside else known)
    match term:
        case Symbol(name) if name in variables - known and not inside:
            raise Unreadable(f"`{name}` is random: use it inside P(...), E(...) or Var(...)")
        case Apply("~" | "in"):
            raise Unreadable(f"`{term}` declares a name: make it a given of its own")
        case Apply("at", (Symbol("E" | "Var" as name), index)) if index.names & variables:
            raise Unreadable(f"write {name}({index}), with round brackets")
        case Apply("E|") if not inside:
            raise Unreadable(f"`{term}` is random: use it inside P(...), E(...) or Var(...)")
        case Apply("past", (time,)):
            check(time)
        case Apply(head, (variable, count)) if head in STATISTICS:
            if not (isinstance(variable, Symbol) and variable.name in variables):
                raise Unreadable(f"`{term}` needs a variable declared with ~ as its first argument")
            check(variable, inside=inside)
            as_count(count)
        case Binder():
            check(term.body, variables=variables - term.index.names, inside=inside)
            for limit in term.limits:
                as_count(limit)
        case Apply(head, args):
            if head in AVERAGES and not term.names & variables:
                raise Unreadable(
                    f"`{term}` has no random variable: declare one, as in X ~ Normal(0, 1)"
                )
            if head in ("E", "E|") and not all(map(is_number, args)):
                raise Unreadable(f"`{term}`: E takes numbers")
            for arg in args:
                check(arg, inside=head in AVERAGES or (inside and head not in QUANTITIES))
