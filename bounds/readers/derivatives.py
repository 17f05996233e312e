r"""Gradients and derivatives of what a text writes out. `\nabla f` is a function as `f` is."""

from collections.abc import Sequence
from contextlib import suppress

from bounds.language.calculus import derivative
from bounds.language.sorts import is_number, sort_of
from bounds.readers import names
from bounds.readers.coordinates import BASIS
from bounds.readers.entries import applied, parameters
from bounds.terms import ONE, Apply, Binder, Number, Sort, Symbol, Term, call, equal, substitute
from bounds.terms.errors import Undecided


def gradient(term: Term, x: Symbol, weight: Term = ONE) -> Term:
    """That of a number times `weight`, or of a vector's inner product with it, `weight` fixed."""

    def of(part: Term, factor: Term = weight) -> list[Term]:
        return [gradient(part, x, factor)] if x.name in part.names else []

    def times(factor: Term, other: Term = weight) -> Term:
        return factor if other == ONE else other * factor if is_number(other) else factor * other

    match term:
        case _ if term == x:
            return weight
        case Apply("+" | "-" as sign, (a, b)):
            parts = [*of(a), *(part if sign == "+" else -part for part in of(b))]
        case Apply("neg", (a,)):
            parts = [-part for part in of(a)]
        case Apply("/", (a, b)) if x.name not in b.names:
            parts = of(a, weight / b)
        case Apply("*", (a, b)) if is_number(a) and is_number(b):
            parts = [*of(a, times(b)), *of(b, times(a))]
        case Apply("*", (a, b)) if x.name not in a.names and sort_of(b) == Sort.VECTOR:
            parts = of(b, (a if is_number(a) else call("transpose", a)) * weight)
        case Apply("dot", (a, b)):
            parts = [*of(a, times(b)), *of(b, times(a))]
        case Apply("^", (Apply("norm", (a,)), Number(2))) if sort_of(a) == Sort.VECTOR:
            parts = of(a, times(2 * a))
        case Apply("^", (Apply("norm_by", (a, matrix)), Number(2))):
            parts = of(call("dot", a, matrix * a))
        case Apply("apply", (Symbol("of:_#" | "of:(#)"), owner, index)) if is_number(weight):
            parts = of(owner, times(applied(BASIS, [index], Sort.VECTOR)))
        case Binder(head="sum") if term.index.name not in weight.names | {x.name}:
            parts = [term.over(part) for part in of(term.body)]
        case Apply("apply", (Symbol(name, sort=Sort.REAL), *others, last)) if _is_a_function(name):
            if any(x.name in other.names for other in others) or sort_of(last) != Sort.VECTOR:
                raise Undecided(f"{term} has no known gradient")
            parts = of(last, times(applied(gradient_of(name), [*others, last], Sort.VECTOR)))
        case Apply(head, args) if not isinstance(term, Binder) and all(map(is_number, args)):
            holes = parameters(len(args))
            slopes = (derivative(call(head, *_kept(holes, args, x)), hole.name) for hole in holes)
            values = {hole.name: arg for hole, arg in zip(holes, args, strict=True)}
            pairs = zip(args, slopes, strict=True)
            parts = [y for arg, slope in pairs for y in of(arg, times(substitute(slope, values)))]
        case _:
            raise Undecided(f"{term} has no known gradient")
    return sum(parts[1:], parts[0]) if parts else 0 * x


def _kept(holes: Sequence[Symbol], args: Sequence[Term], x: Symbol) -> list[Term]:
    return [hole if x.name in arg.names else arg for hole, arg in zip(holes, args, strict=True)]


def _is_a_function(name: str) -> bool:
    return names.layout(name).endswith("(#)") and not name.startswith("of:")


def gradient_of(name: str) -> str:
    return f"{names.base(name)}_gradient:{names.layout(name)}"


def derived_definition(definition: Term) -> Term | None:
    """That of `f'` or of the gradient of `f`, from the equation `f(x) = ...`."""
    match definition:
        case Apply(
            "=", (Apply("apply", (Symbol(name, sort=Sort.REAL), *others, Symbol() as x)), body)
        ):
            with suppress(Undecided):
                if x.sort == Sort.VECTOR and _is_a_function(name):
                    return equal(
                        applied(gradient_of(name), [*others, x], x.sort), gradient(body, x)
                    )
                if x.sort == Sort.REAL and _is_a_function(name):
                    primed = f"{names.base(name)}_prime:{names.layout(name)}"
                    return equal(applied(primed, [*others, x]), _slope(body, x.name))
    return None


def _slope(term: Term, name: str) -> Term:
    """A mean is differentiated as a sum is."""
    outcome = Symbol("#outcome")

    def swapped(part: Term) -> Term:
        match part:
            case Apply("E", (body,)):
                return call("sum", swapped(body), outcome, 1, 1)
            case Binder(head="sum") if part.index == outcome:
                return call("E", swapped(part.body))
        return part.rebuilt(map(swapped, part.args)) if isinstance(part, Apply) else part

    return swapped(derivative(swapped(term), name))
