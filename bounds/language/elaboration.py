"""Settles what each name of a claim is: bound or free, a table, a vector, or infinity."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeGuard

from bounds.language.sorts import NUMBERS, sort_of
from bounds.terms import (
    INFINITY,
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    heads,
    is_a,
    replace,
    subterms,
    symbols,
)
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Refused

SETS = {
    "Vectors": Sort.VECTOR,
    "Matrices": Sort.MATRIX,
    "PositiveDefinite": Sort.MATRIX,
    "Functions": None,
    "Random": None,
    "Predictable": None,
}
_MISSPELT_INFINITY = {"oo", "infty", "infinity", "Infinity", "Inf"}


def elaborated(formulas: Sequence[Term]) -> list[Term]:
    """The givens and, last, the conclusion, with every symbol of its sort."""
    refuse_subscripts(all_of(formulas))
    formulas = _with_functions(list(_with_tables_bound(_with_infinity(formulas))))
    free = all_of(formulas).names
    return list(_with_sorts([_unshadowed(formula, free) for formula in formulas]))


def refuse_subscripts(term: Term) -> None:
    """`a_i` is one name, though under a sum over `i` its author means a sequence."""
    for binder in _binders(term):
        index = binder.index.name
        letters = "".join(x.index.name for x in _binders(binder) if len(x.index.name) == 1)
        run = f"[0-9{letters}]*"  # As in `w_ti`.
        for name in sorted(x.name for x in symbols(binder.body) - {binder.index} if not x.arity):
            if re.search(f"_{run}{index}{run}(?![A-Za-z0-9])", name):
                raise Refused(
                    f"`{name}` is one name, which does not vary with `{index}`: write"
                    f" {name.partition('_')[0]}[{index}] for a sequence, or rename the constant"
                )


def _binders(term: Term) -> Iterator[Binder]:
    return (part for part in subterms(term) if isinstance(part, Binder))


def _with_infinity(formulas: Sequence[Term]) -> list[Term]:
    """`inf` at an end is infinity, unless a given uses it as a name."""
    if not all_of(formulas).names & {"inf", *_MISSPELT_INFINITY}:
        return list(formulas)

    def at_ends(term: Term, name: str) -> Term:
        if not isinstance(term, Apply) or name not in term.names:
            return term
        args = [at_ends(arg, name) for arg in term.args]
        if isinstance(term, Binder):
            ends = {Symbol(name): INFINITY, -Symbol(name): -INFINITY}
            args[2:] = [ends.get(limit, limit) for limit in args[2:]]
        return term.rebuilt(args)

    for name in ("inf", *_MISSPELT_INFINITY):
        read = [at_ends(formula, name) for formula in formulas]
        if name not in all_of(read[:-1]).names and read != list(formulas):
            if name != "inf":
                raise Refused(f"write `inf` for an infinite end, not `{name}`")
            formulas = read
    return list(formulas)


def _with_tables_bound(formulas: Sequence[Term]) -> Iterator[Term]:
    """`S[k] = ...` and `X[i] ~ ...` speak of every index."""
    mentioned: set[str] = set()
    for formula in formulas[:-1]:
        match formula:
            case Apply("~", (Apply("at", (_, Symbol(arity=0) as index)), _)):
                formula = call("forall", formula, index, 1, INFINITY)
            case Apply("~", (Apply() as entry, _)):
                raise Refused(f"`{entry}` cannot be declared: write X[i] ~ ... with one index")
            case Apply("=", (Apply("at", (Symbol(name), *indices)) as entry, body)):
                are_new = mentioned.isdisjoint(entry.names) and name not in body.names
                are_names = all(isinstance(index, Symbol) for index in indices)
                if are_new and are_names and len(set(indices)) == len(indices):
                    for bound in reversed(indices):
                        formula = call("forall", formula, bound)
        mentioned |= formula.names
        yield formula
    yield formulas[-1]


def _with_functions(formulas: list[Term]) -> list[Term]:
    """`f in Functions` frees the indices of `f[x]` from being integers."""
    declared = (x for x in formulas if isinstance(x, Apply) and x.args[1:] == (Apply("Functions"),))
    names = all_of(declared).names

    def applied(term: Term) -> Term:
        if not isinstance(term, Apply) or names.isdisjoint(term.names):
            return term
        is_value = term.head == "at" and term.args[0].names <= names
        args = map(applied, term.args)
        return Apply("apply", args) if is_value else term.rebuilt(args)

    return list(map(applied, formulas))


def _unshadowed(term: Term, taken: frozenset[str]) -> Term:
    """With no index named like anything outside its binder, so that a name has one meaning."""
    if isinstance(term, Binder):
        is_declaration = not term.limits or "~" in heads(term)  # It is only ever instantiated.
        index, body = term.opened(() if is_declaration else taken)
        limits = (_unshadowed(limit, taken) for limit in term.limits)
        return term.rebuilt((_unshadowed(body, taken | index.names), index, *limits))
    if isinstance(term, Apply) and heads(term) & BINDERS.keys():
        return term.rebuilt(_unshadowed(arg, taken) for arg in term.args)
    return term


def _with_sorts(formulas: Sequence[Term]) -> Iterator[Term]:
    arities, sorts = _arities(formulas), _declared_sorts(formulas)
    drawn = {x.args[0] for x in formulas if is_a(x, "~")}
    seen: set[str] = set()

    def typed(term: Term) -> Term:
        changes = {}
        for old in symbols(term):
            # A variable `X` is the first term of its sequence `X[i]`.
            arity = 0 if old in drawn else arities.get(old.name, 0)
            sort = sorts.get(old.name, old.sort)
            if sort == Sort.INT and not arity:  # That stays a given like any other.
                sort = Sort.REAL
            if (new := Symbol(old.name, sort, old.kind, arity)) != old:
                changes[old] = new
        return replace(term, changes) if changes else term

    for formula in formulas:
        if (defined := definition_in(formula)) and defined[0].name not in seen:
            sort = sort_of(typed(defined[-1]))
            if sort not in NUMBERS and formula is not formulas[-1]:
                sorts[defined[0].name] = sort
        seen |= formula.names
        yield typed(formula)


def declares(given: Term) -> TypeGuard[Apply]:
    return is_a(given, "~", "in")


def definition_in(given: Term) -> tuple[Symbol, tuple[Symbol, ...], Term] | None:
    """The name, indices and body of a given that is a definition if its name is new."""
    indices = []
    while isinstance(given, Binder) and given.head == "forall" and not given.limits:
        indices.append(given.index)
        given = given.body
    match given:
        case Apply("=", (Symbol() as name, body)) if not indices:
            pass
        case Apply("=", (Apply("at" | "apply", (Symbol() as name, *at)), body)) if at == indices:
            pass
        case _:
            return None
    return None if name.name in body.names else (name, tuple(indices), body)


def _arities(formulas: Sequence[Term]) -> dict[str, int]:
    arities: dict[str, int] = {}
    for table in sorted(symbols(all_of(formulas)), key=lambda x: (x.name, x.arity)):
        if table.arity and arities.setdefault(table.name, table.arity) != table.arity:
            raise Refused(f"`{table}` has both {arities[table.name]} and {table.arity} indices")
    for part in subterms(all_of(formulas)):
        match part:
            case Apply("mean" | "total" | "maximum", (Symbol(name), _)):
                if call("in", Symbol(name), Apply("Random")) in formulas:
                    arities.setdefault(name, 1)
    return arities


def _declared_sorts(formulas: Sequence[Term]) -> dict[str, Sort]:
    sorts: dict[str, Sort] = {}
    for given in formulas[:-1]:
        match given:
            case Apply("in", (Symbol(name), Apply(set_name))) if sort := SETS[set_name]:
                pass
            case Apply("integer", (Symbol(name),)):
                sort = Sort.INT
            case _:
                continue
        if sorts.setdefault(name, sort) != sort:
            raise Refused(f"`{given}` contradicts an earlier declaration of `{name}`")
    return sorts
