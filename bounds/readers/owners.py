r"""Ties `f(x)` and `x_i` to the `f` or `x` that an operator or a definition binds.

Elsewhere those are tables of their own. Under `\sup_f`, or in a definition of `\phi(x)`, each
becomes a function of its owner, so that it changes when another takes the owner's place.
"""

from bounds.readers import names
from bounds.readers.entries import applied, arguments_of, name_of, symbol_of
from bounds.readers.notation import Gloss, Notation
from bounds.terms import Apply, Binder, Sort, Symbol, Term, cached, call, children

COORDINATES = ("of:_#", "of:(#)", "of:_#,#")


def with_owner(term: Term, owner: Symbol, notation: Notation) -> Term:
    is_a_number = owner.sort == Sort.REAL and _is_computed_with(owner, term)

    def title(part: Term) -> str:
        """That of the function which takes the place of a table. Nothing if the table stays."""
        symbol = symbol_of(part)
        gloss, layout = notation.entry(symbol.name), names.layout(symbol.name)
        if names.base(symbol.name) == owner.name:
            is_counted = (
                owner.sort != Sort.REAL or owner.name not in term.names or part.names & {*"ij"}
            )
            is_a_coordinate = symbol.sort == Sort.REAL and is_counted and not is_a_number
            return f"of:{layout}" if layout and (is_a_coordinate or "(" in layout) else ""
        is_a_sibling = names.stem(symbol.name) == owner.name and not gloss.is_opaque  # `f^*(x)`
        is_tied = owner.name in gloss.hidden and not is_a_sibling
        return f"of:{owner.name}:{symbol.name}" if is_tied else ""

    def visit(part: Term) -> Term:
        if not name_of(part):
            return part.rebuilt(map(visit, part.args)) if isinstance(part, Apply) else part
        symbol, arguments = symbol_of(part), [*map(visit, arguments_of(part))]
        if symbol.arity != len(arguments) or not (name := title(part)):
            return call("apply", symbol, *arguments) if arguments else part
        gloss = notation.entry(symbol.name)
        written = "#" + names.as_latex("f" + name[2:])[1:] if name.count(":") == 1 else gloss.latex
        is_random = notation.is_random(symbol.name) or notation.entry(name).is_random
        notation.entries[name] = Gloss(written, gloss.is_opaque, is_random)
        return applied(name, [owner, *arguments], symbol.sort)

    return visit(term)


def _is_computed_with(owner: Symbol, term: Term) -> bool:
    """Or set beside its like, as `x` is in `k(x, x_i)`."""
    if name_of(term):
        alike = {x for x in arguments_of(term) if names.base(name_of(x)) == owner.name}
        return term == owner or (owner in alike and len(alike) > 1)
    return any(_is_computed_with(owner, child) for child in children(term))


def with_parameters(formula: Term, notation: Notation) -> Term:
    """An equation for a function's value may define it."""
    match formula:
        case Apply("=", (Apply("apply", (Symbol(name), *arguments)) as left, right)):
            for argument in arguments if "(" in names.layout(name) else ():
                if isinstance(argument, Symbol) and argument.name != names.stem(name):
                    right = with_owner(right, argument, notation)
            return formula.rebuilt((left, right))
        case Apply("and", links):
            return formula.rebuilt(with_parameters(link, notation) for link in links)
    return formula


@cached
def _has_an_owner(used: frozenset[str]) -> bool:
    return any(name.startswith("of:") for name in used)


def resolved(term: Term, bound: frozenset[str] = frozenset()) -> Term:
    """With the tables of the owners that have names."""
    if not (isinstance(term, Apply) and _has_an_owner(term.names)):
        return term
    inside = bound | {term.index.name} if isinstance(term, Binder) else bound
    term = term.rebuilt(resolved(arg, inside) for arg in term.args)
    if not (name := name_of(term)).startswith("of:"):
        return term
    sort, (owner, *arguments) = symbol_of(term).sort, arguments_of(term)
    own, (first, _, original) = name_of(owner), name[3:].partition(":")
    if not own or own in bound or names.base(own).endswith(("best", "member")):
        return term
    if first[0].isalpha():
        return applied(original, arguments, sort) if own == first else term
    if arguments_of(owner) and (symbol_of(owner).sort != Sort.REAL or "(" in names.layout(own)):
        return term  # `coordinates` may know how the text writes it.
    layout = names.layout(own) + (
        name[3:] if not names.layout(own) else name[3:].replace("_#", "(#)")
    )
    return applied(f"{names.base(own)}:{layout}", [*arguments_of(owner), *arguments], sort)
