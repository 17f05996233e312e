"""What a text leaves unsaid: the signs that a proof may assume, and that a failure must meet."""

from collections.abc import Callable, Iterator, Sequence, Set

from bounds.language.domains import literal
from bounds.readers import names
from bounds.referee import ordinary
from bounds.referee.arrangements import factors, summands
from bounds.referee.matching import INVOKED, Binders, TextFact, Tie, quantified, sites, sort_or_none
from bounds.referee.readings import StepProblem
from bounds.terms import (
    ZERO,
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    call,
    children,
    equal,
    heads,
    is_a,
    subterms,
    symbols,
)

_SMALL = {"gamma", "delta", "epsilon", "varepsilon", "eta"}
_POSITIVE = {*_SMALL, "alpha", "beta", "sigma", "kappa", "lambda", *"GHL"}
_NOT_NEGATIVE = {"pi", "Delta", *"BCDNRTcnpq"}
_NOISE = {
    "sigma",
    "epsilon",
    "varepsilon",
    "eta",
    "D",
}  # If they are random, they take either sign.
_LOSSES = "ell:_#,#"  # Of an arm in a round.
_DEFINITE = {"Sigma", "Lambda", "V", "Gamma"}
_SYMMETRIC = {*"HPQR"}  # Where a step has a quadratic form.


def _values(term: Term) -> Iterator[tuple[Term, Symbol, Binders]]:
    """Each free name and entry, with its symbol and the binders around it."""
    for part, around in sites(term):
        own = part.args[0] if is_a(part, "apply") else part
        is_free = all(own != binder.index for binder in around)
        if isinstance(own, Symbol) and is_free and (own is not part or not own.arity):
            yield part, own, around


def _weights(link: Term) -> set[str]:
    """The names that multiply a term on each side of an inequality."""

    def multipliers(term: Term) -> Iterator[str]:
        for _, summand in summands(term):
            parts = [part for _, part in factors(summand) if literal(part) is None]
            for part in parts:
                match part:
                    case Apply("sum" | "E" | "E|" | "+" | "-", _) if part != term:
                        yield from multipliers(part)
                    case Apply("sum" | "E" | "E|", (body, *_)):
                        yield from multipliers(body)
                    case Apply("apply", (Symbol(name), *_)) | Symbol(name) if parts[1:]:
                        yield name

    if not isinstance(link, Apply) or link.head not in ("<=", ">="):
        return set()
    left, right = link.args
    return {*multipliers(left)} & {*multipliers(right)} if "apply" in heads(link) else set()


def _rates(link: Term) -> set[str]:
    """The `s` of `P(exp(s*X) >= exp(s*t))` and of `P(X >= t) <= E(exp(s*X))/exp(s*t)`."""
    powers = (x for x in subterms(link) if is_a(x, "exp"))
    terms = [{x for _, x in factors(term)} for x in powers for _, term in summands(x.args[0])]
    shared = set.intersection(*terms) if len(terms) > 1 and "P" in heads(link) else set()
    return {x.name for x in shared if isinstance(x, Symbol)}


def _has_a_usual_sign(name: str, problem: StepProblem) -> bool:
    """Unlike noise, a mean, and an entropy, whose notation says what it is."""
    gloss = problem.gloss(name)
    is_noise = gloss.is_random and names.stem(name) in _NOISE
    stated = (x.formula for x in problem.assumptions if heads(x.formula) >= {"=", "E"})
    is_a_mean = any(Symbol(name) in children(formula) for formula in stated)
    return name in problem.unranged and not (is_noise or is_a_mean or gloss.unit is not None)


def usual(term: Term, problem: StepProblem) -> Iterator[Term]:
    """What a proof may assume of the names in a term, and then says that it does."""
    is_plain = heads(problem.link).isdisjoint(("apply", "E", "E|", "P", "norm", "dot"))
    weights, is_a_sign = _weights(problem.link), ZERO in children(problem.link)
    rates, has_a_form = _rates(problem.link), _has_a_quadratic_form(problem.link)
    for part, own, around in _values(term):
        name, stem = own.name, names.stem(own.name)
        found: list[Term] = []
        if own.sort is Sort.MATRIX and stem in _DEFINITE:
            found = [_definite(part)]
        elif own.sort is Sort.MATRIX and stem in _SYMMETRIC:
            found = [equal(call("transpose", part), part)] * has_a_form
        elif own.sort is Sort.REAL and _has_a_usual_sign(name, problem):
            found = ordinary.conventional(name) or [part > 0] * (name in rates)
            if not (found or is_a_sign) and (not is_plain or problem.premises or stem == "Delta"):
                is_a_weight = name in weights and not problem.gloss(name).is_random
                is_a_size = is_a_weight or stem in _NOT_NEGATIVE
                found = [part > 0] if stem in _POSITIVE else [part >= 0] * is_a_size
            found = [part >= 0, part <= 1] if name == _LOSSES and not is_a_sign else found
        elif stem == "Delta" and not is_a_sign and _is_a_gap(own, problem):
            found = [part >= 0]
        yield from _closed(found, around)
    for part, around in sites(term):
        match part:
            case Apply("norm_by", (_, weight)) if isinstance(weight, Symbol):
                yield _definite(weight)
            case Binder(head="sum" | "prod", limits=(low, high)) if not around:
                if "inf" not in heads(low + high) and (low.names or high.names):
                    yield low <= high + 1


def _is_a_gap(table: Symbol, problem: StepProblem) -> bool:
    """Whether it is defined as how far something falls short of the best, such as `mu^*`."""
    for definition in problem.definitions:
        match definition.formula:
            case Apply("=", (defined, Apply("-", (best, _)))) if table in symbols(defined):
                return any(name.endswith("_star") for name in best.names)
    return False


def invoked_independence(link: Term, is_random: Callable[[str], bool]) -> list[TextFact]:
    """Of a step that is said to hold by independence, and has only one random sequence."""
    match [x for x in symbols(link) if is_random(x.name)]:
        case [table] if names.layout(table.name) == "_#":
            mean = call("E", call("apply", table, index := Symbol("i_frak")))
            return [TextFact(equal(mean, mean), (index,), origin=INVOKED, tie=Tie.INDEPENDENT)]
    return []


def minimisers(link: Term, laws: Sequence[TextFact], spoken_of: Set[str]) -> list[TextFact]:
    """An `x^*` of which nothing is said is where the one convex function is least."""
    stars = [x for x in symbols(link) if x.name.endswith("_star") and x.name not in spoken_of]
    convex: dict[Term, Symbol] = {}
    for law in laws:
        match law.formula:
            case Apply(">=", (Apply("apply", (function, Symbol() as anywhere)), Apply("+"))):
                convex |= {function: anywhere} if anywhere in law.variables else {}
    match stars, [*convex.items()]:
        case [best], [(f, x)] if best.sort == x.sort and not best.arity:
            return [TextFact(call("apply", f, best) <= call("apply", f, x), (x,))]
    return []


def _has_a_quadratic_form(link: Term) -> bool:
    for part in subterms(link):
        match part:
            case Apply("dot", (x, Apply("*", (_, y)))) if x == y:
                return True
            case Apply("*", (Apply("*", (Apply("transpose", (x,)), _)), y)) if x == y:
                return True
    return False


def wary(term: Term, problem: StepProblem) -> Iterator[Term]:
    """That nothing is negative, empty or of an odd size, unless the text says that it may be."""
    for part, own, around in _values(term):
        if own.sort is Sort.MATRIX:
            ones = (x for x in symbols(term) if x.name.startswith("ones:"))  # It may be stochastic.
            yield from _closed([_definite(part), *(equal(part * x, x) for x in ones)], around)
        elif own.sort is Sort.REAL and _has_a_usual_sign(own.name, problem):
            stem = names.stem(own.name)
            if ordinary.use_of(own.name):
                yield from ordinary.typical(own.name)
            elif not problem.gloss(own.name).is_random:
                is_small = stem in (*_SMALL, "p", "q")
                yield from _closed([part > 0, *[part < 1] * is_small], around)
    for part, around in sites(term):
        if isinstance(part, Binder) and part.limits and not around and part.head != "integral":
            low, high = part.limits
            if "inf" not in heads(low + high) and (low.names or high.names):
                yield low <= high


def _definite(matrix: Term) -> Term:
    own = children(matrix)[0] if isinstance(matrix, Apply) else matrix
    return call("in", own, Apply("PositiveDefinite"))


def _closed(facts: list[Term], around: Binders) -> Iterator[Term]:
    for fact in facts:
        if (closed := quantified(fact, around)) is not None and sort_or_none(closed):
            yield closed
