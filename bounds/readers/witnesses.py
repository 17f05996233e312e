"""A maximum over a set is its body's value at a fresh point, of which the facts say so.

The grammar writes `kind(greatest(where(body, condition), x))`, where the kind is `attained`,
`approached` or `argument`.
"""

from bounds.language.claims import random_part
from bounds.readers import names
from bounds.readers.entries import name_of, parameters
from bounds.readers.notation import Gloss, Notation
from bounds.readers.owners import with_owner
from bounds.terms import (
    TRUE,
    Apply,
    Binder,
    Lambda,
    Symbol,
    Term,
    all_of,
    call,
    children,
    heads,
    replace,
    subterms,
    symbols,
)

_VALUES = ("attained", "approached")
_DUALS = {"norm": "norm", "norm_1": "norm_inf", "norm_inf": "norm_1"}
_ASSUMPTIONS = {"greatest": "the supremum is attained", "least": "the infimum is attained"}


def with_witnesses(term: Term, notation: Notation) -> Term:
    """A lone extreme is worked out if it can be. Two are better compared through their points."""
    extremes = [x for x in subterms(term) if isinstance(x, Apply) and x.head in _VALUES]
    if len(extremes) == 1 and (value := _over_a_ball(extremes[0].args[0])) is not None:
        term = replace(term, {extremes[0]: value})
    return _at_points(term, notation)


def _over_a_ball(extreme: Term) -> Term | None:
    """An inner product reaches the radius times the dual norm, and so does its size."""
    match extreme:
        case Binder(
            head="greatest" | "least" as head,
            index=x,
            body=Apply("where", (body, Apply("<=", (Apply(norm, (inside,)), radius)))),
        ) if norm in _DUALS and inside == x:
            match head, body:
                case ("greatest", Apply("abs", (Apply("dot", pair),))) | (_, Apply("dot", pair)):
                    value = radius * call(_DUALS[norm], pair[pair[0] == x])
                    if x in pair and x not in symbols(value):
                        return value if head == "greatest" else -value
    return None


def _at_points(term: Term, notation: Notation) -> Term:
    if not isinstance(term, Apply) or "where" not in heads(term):
        return term
    match term := term.rebuilt(_at_points(arg, notation) for arg in term.args):
        case Apply("attained" | "approached" | "argument" as kind, (Binder() as extreme,)):
            extreme = extreme.over(with_owner(extreme.body, extreme.index, notation))
            witness = _witness(extreme, notation, is_assumed=kind == "approached")
            return witness if kind == "argument" else children(extreme.at(witness))[0]
    return term


def is_a_witness(term: Term) -> bool:
    return names.base(name_of(term)).endswith("_best")


def generalised(term: Term, notation: Notation) -> tuple[list[Symbol], Lambda]:
    """The fixed variables of a term, and the term as a function of them."""
    free = {x for x in symbols(term) if not (x.arity or notation.is_random(x.name))}
    arguments = [part for part in subterms(term) if isinstance(part, Symbol) and part in free]
    pairs = zip(arguments, parameters(len(arguments)), strict=True)
    general = {argument: Symbol(parameter.name, argument.sort) for argument, parameter in pairs}
    return arguments, Lambda(tuple(general.values()), replace(term, general))


def letters_in(function: Lambda, notation: Notation) -> tuple[str, ...]:
    """Those on which it depends, apart from its parameters."""
    own = (x.name for x in symbols(function) if not x.name.startswith("of:"))
    return tuple(
        sorted({x for name in own for x in (names.stem(name), *notation.entry(name).hidden)})
    )


def _witness(extreme: Binder, notation: Notation, *, is_assumed: bool) -> Term:
    """A function of the free variables, so that equal problems have the same one."""
    random = {x for x in extreme.names if notation.is_random(x) or notation.entry(x).may_be_random}
    arguments, function = generalised(extreme, notation)
    general, problem = function.parameters, function.body
    assert isinstance(problem, Binder) and isinstance(problem.body, Apply)
    index, (body, condition) = problem.index, problem.body.args
    name = f"{names.stem(index.name)}_best:{problem.head} {problem.at(Symbol('#'))}"
    symbol = Symbol(name, index.sort, arity=len(arguments))
    point = call("apply", symbol, *general) if arguments else symbol
    best = replace(body, {index: point})
    bound = body <= best if problem.head == "greatest" else body >= best
    law = call("forall", bound if condition == TRUE else call("implies", condition, bound), index)
    homes = sorted(notation.entry(x).latex for x in condition.names if x.startswith("in:"))
    assumed = [_ASSUMPTIONS[problem.head]] * is_assumed
    assumed += (
        f"each point called ${names.as_latex(names.stem(index.name))}$ is in ${x}$" for x in homes
    )
    notation.entries[name] = Gloss(
        names.as_latex(names.stem(index.name)) + "^*",
        is_opaque=True,
        is_random=bool(random_part(problem, random)),
        assumption=", and ".join(assumed),
        is_approached=is_assumed,
        hidden=letters_in(function, notation),
        facts=Lambda(general, all_of([replace(condition, {index: point}), law])),
    )
    return call("apply", symbol, *arguments) if arguments else symbol
