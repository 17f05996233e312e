"""From terms to normal forms."""

from functools import lru_cache, reduce

from bounds.algebra.trusted import normal
from bounds.algebra.trusted.normal import HALF
from bounds.algebra.trusted.polynomials import ONE, Fact, Poly, Refused, as_poly, variable
from bounds.terms import RELATIONS, Apply, Number, Symbol, Term, fresh, replace

MOST_CASES = 256
Case = tuple[Fact, ...]


@lru_cache(maxsize=1 << 14)
def to_poly(term: Term) -> Poly:
    """A normal form that has the term's value wherever the term is defined."""
    match term:
        case Number(value):
            return as_poly(value)
        case Symbol(name):
            return variable(name)
        case Apply("sum", (body, Symbol() as index, low, high)):
            free = fresh("k", term.names)
            inner = to_poly(replace(body, {index: free}))
            return normal.summation(inner, free.name, to_poly(low), to_poly(high))
        case Apply(head, args):
            return _applied(head, [to_poly(arg) for arg in args])
    raise Refused(f"{term} is not an expression")


def _applied(head: str, args: list[Poly]) -> Poly:
    match head, args:
        case "+", [a, b]:
            return a + b
        case "-", [a, b]:
            return a - b
        case "*", [a, b]:
            return a * b
        case "/", [a, b]:
            return normal.divide(a, b)
        case "neg", [a]:
            return -a
        case "pi", []:
            return normal.PI
        case "e", []:
            return normal.exp(ONE)
        case "exp", [a]:
            return normal.exp(a)
        case "sqrt", [a]:
            return normal.power(a, HALF)
        case "max", _:
            return reduce(normal.maximum, args)
        case "min", _:
            return -reduce(normal.maximum, [-a for a in args])
        case "ceil", [a]:
            return normal.ceiling(a)
        case "floor", [a]:
            return -normal.ceiling(-a)
        case "sinh", [a]:
            return (normal.exp(a) - normal.exp(-a)) / 2
        case "cosh", [a]:
            return (normal.exp(a) + normal.exp(-a)) / 2
        case "tanh", [a]:
            return 1 - 2 * normal.power(normal.exp(2 * a) + 1, -1)
        case "erfc", [a]:
            return 2 * normal.normal_cdf(-a * normal.power(as_poly(2), HALF))
        case "erf", [a]:
            return 1 - _applied("erfc", args)
    if head not in normal.BUILDERS:
        raise Refused(f"the prover does not know {head}")
    return normal.BUILDERS[head](*args)


def both(first: list[Case], second: list[Case]) -> list[Case]:
    if len(first) * len(second) > MOST_CASES:
        raise Refused("there are too many cases")
    return [left + right for left in first for right in second]


def cases(formula: Term, truth: bool = True) -> list[Case]:
    """Wherever a formula is defined and has this truth, all facts of some case are so too."""
    match formula:
        case Apply("not", (inner,)):
            return cases(inner, not truth)
        case Apply("and" | "or" as head, parts):
            options = [cases(part, truth) for part in parts]
            if (head == "and") == truth:
                return reduce(both, options, [()])
            return [case for option in options for case in option]
        case Apply("integer", (inner,)):
            fact = Fact(to_poly(inner), "integer")
        case Apply("<" | "<=" as head, (left, right)):
            fact = Fact(to_poly(right) - to_poly(left), head.replace("<", ">"))
        case Apply(head, (left, right)) if head in RELATIONS:
            fact = Fact(to_poly(left) - to_poly(right), head)
        case _:
            raise Refused(f"the prover does not know {formula}")
    return [(fact if truth else fact.negation,)]
