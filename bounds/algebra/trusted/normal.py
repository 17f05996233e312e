"""Builds normal forms: logs of products split, exponents merged, settled cases resolved.

Each result is defined and has the right value wherever the facts behind `signs` hold and the
operation is defined.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache, reduce
from typing import TypeVar

from flint import fmpq

from bounds.algebra.trusted.factors import factor, primitive
from bounds.algebra.trusted.polynomials import (
    BINDING,
    CONVERGENCE,
    EXTREMA,
    ONE,
    ZERO,
    Atom,
    Exponent,
    Fact,
    Poly,
    Rational,
    as_exponent,
    as_poly,
    number_power,
    product_of,
    separate,
    total,
    variable,
)
from bounds.algebra.trusted.signs import MINUS, NULL, PLUS, Signs, signs_under
from bounds.language.domains import conditions
from bounds.terms import (
    INFINITY,
    MIRRORED,
    RELATIONS,
    Apply,
    Binder,
    Chain,
    Number,
    Symbol,
    Term,
    as_term,
    conjuncts,
    fresh,
    is_infinite,
)
from bounds.terms.errors import Refused
from bounds.vocabulary.functions import FUNCTIONS

T = TypeVar("T")
BLIND = signs_under(())
PI = Atom("pi").poly
HALF = Fraction(1, 2)
LONGEST_EXPANSION = 64
MOST_STEPS = 4  # Of a recurrence. A constant may take eight times as many.
MOST_VALUE_BITS = 20_000


def _primes(number: Rational) -> list[tuple[Poly, int]]:
    """The small prime factors of a positive number, and what is left of it."""
    return [
        (as_poly(int(prime)), side * int(count))
        for n, side in ((number.p, 1), (number.q, -1))
        for prime, count in (n.factor_smooth(12) if n.bit_length() < 99 else [(n, 1)])
    ]


def _integer_power(poly: Poly, e: int, signs: Signs) -> Poly:
    if len(poly.terms) == 1:
        [(monomial, c)] = poly.items
        return product_of((atom, d * e) for atom, d in monomial).scaled(number_power(c, e))
    if e > 0:
        return product_of([(Atom("base", poly), e)])
    number, factors = factor(poly)
    if not number:
        raise Refused("division by zero")
    powers = []
    for part, d in factors:
        if isinstance(d, int) and len(part.terms) > 1 and not signs.sign(part) & PLUS:
            part, number = -part, -number if d % 2 else number
        powers.append((part.as_atom, d * e))
    return product_of(powers).scaled(number_power(number, e))


def _nonnegative_factors(poly: Poly, signs: Signs, nonzero: bool) -> list[tuple[Poly, Exponent]]:
    """Powers of nonnegative factors whose product is `poly`, given that it is nonnegative."""
    number, factors = factor(poly)
    if not number:
        return [(ZERO, 1)]
    known: list[tuple[Poly, Exponent]] = []
    vanishing: list[tuple[Poly, Exponent]] = []
    unknown = []
    for part, e in factors:
        s = signs.sign(part) & ~MINUS if e.denominator > 1 else signs.sign(part)
        if s & MINUS and s & PLUS:
            if e % 2:
                unknown.append((part, e))
                continue
            part = absolute(part, signs)
        elif s & MINUS:
            part, number = -part, -number if e % 2 else number
        (vanishing if s & NULL and e > 0 and not nonzero else known).append((part, e))
    if unknown or number < 0:
        # Beside a factor that can vanish, the others need not have a nonnegative product.
        rest = product([*unknown, *vanishing], signs)
        vanishing = [(rest if number > 0 else -rest, 1)]
    return [*_primes(abs(number)), *known, *vanishing]


def power(poly: Poly, e: Exponent, signs: Signs = BLIND) -> Poly:
    if e in (0, 1):
        return poly if e else ONE
    if e.denominator == 1:
        return _integer_power(poly, int(e), signs)
    factors = _nonnegative_factors(poly, signs, nonzero=e < 0)
    if any(part.is_number and part.constant <= 0 for part, _ in factors):
        if e > 0 and factors == [(ZERO, 1)]:
            return ZERO
        raise Refused("a power is undefined")
    return product_of((part.as_atom, d * e) for part, d in factors)


def product(factors: Iterable[tuple[Poly, Exponent]], signs: Signs = BLIND) -> Poly:
    return math.prod((power(part, e, signs) for part, e in factors), start=ONE)


def divide(top: Poly, bottom: Poly, signs: Signs = BLIND) -> Poly:
    return top * power(bottom, -1, signs)


@lru_cache(maxsize=1 << 12)
def cancel(poly: Poly, signs: Signs = BLIND) -> Poly:
    """Over one denominator, in lowest terms."""
    if not any(atom.head == "base" and atom.names for atom in poly.atoms):
        return poly
    number, factors = factor(poly)
    powers = [
        power(part, e, signs) if isinstance(e, int) else product_of([(part.as_atom, e)])
        for part, e in sorted(factors, key=lambda pair: -pair[1])
    ]
    return min(poly, math.prod(powers, start=as_poly(number)), key=lambda form: form.size)


def _cancel_by_parts(poly: Poly, signs: Signs) -> Poly:
    """Each power of a name that is in no denominator keeps its own coefficient."""
    below = [atom.names for atom in poly.atoms if atom.head == "base" and atom.names]
    for name in sorted(poly.names.difference(*below)) if below else ():
        groups = separate(poly, name).items()
        parts = total(product_of(m) * _cancel_by_parts(c, signs) for m, c in groups)
        return min(cancel(poly, signs), parts, key=lambda form: form.size)
    return cancel(poly, signs)


def log(poly: Poly, signs: Signs = BLIND) -> Poly:
    logs = []
    for part, e in _nonnegative_factors(poly, signs, nonzero=True):
        if part.is_number and part.constant <= 0:
            raise Refused("a logarithm is undefined")
        atom = part.as_atom
        logs.append((atom.args[0] if atom.head == "exp" else Atom("log", part).poly) * e)
    return total(logs)


def exp(poly: Poly, signs: Signs = BLIND) -> Poly:
    powers = []
    for monomial, c in _cancel_by_parts(poly, signs).items:
        match monomial:
            case ((atom, 1),) if atom.head == "log":
                powers.append((atom.args[0].as_atom, as_exponent(c)))
            case _:
                powers.append((Atom("exp", Poly({monomial: fmpq(1)})), as_exponent(c)))
    return product_of(powers)


def real_power(base: Poly, exponent: Poly, signs: Signs = BLIND) -> Poly:
    exponent = cancel(exponent, signs)
    if exponent.is_number:
        return power(base, as_exponent(exponent.constant), signs)
    if signs.sign(base) == PLUS:
        return exp(exponent * log(base, signs), signs)
    if signs.sign(base) == NULL and not signs.sign(exponent) & NULL:
        return ZERO
    if signs.sign(base) == MINUS and base != -ONE:
        return real_power(-ONE, exponent, signs) * real_power(-base, exponent, signs)
    if base == -ONE and (shift := exponent.constant).q == 1:
        stem = exponent - shift
        sign = ONE if signs.is_integer(stem / 2) else Atom("^", base, stem).poly
        return -sign if shift.p % 2 else sign
    return Atom("^", base, exponent).poly


def absolute(poly: Poly, signs: Signs = BLIND) -> Poly:
    s = signs.sign(poly)
    if not (s & MINUS and s & PLUS):
        return -poly if s & MINUS else poly
    number, factors = factor(poly)
    result = as_poly(abs(number))
    for part, e in factors:
        s = signs.sign(part)
        if e.denominator == 1 and e % 2 and s & MINUS:
            scale, stem = primitive(part)
            part = Atom("abs", stem).poly * abs(scale) if s & PLUS else -part
        result *= power(part, e, signs)
    return result


def maximum(left: Poly, right: Poly, signs: Signs = BLIND) -> Poly:
    s = signs.sign(left - right)
    if not (s & MINUS and s & PLUS):
        return right if s & MINUS else left
    return Atom("max", *sorted((left, right), key=lambda arg: arg.key)).poly


def ceiling(poly: Poly, signs: Signs = BLIND) -> Poly:
    if signs.is_integer(poly):
        return poly
    if poly.is_number:
        return as_poly(poly.constant.ceil())
    integers = total(part for part in poly.parts if signs.is_integer(part))
    atom = Atom("ceil", poly - integers)
    low, high = signs.range(atom.poly)
    is_settled = low == high and abs(low) < 1e15
    return integers + (as_poly(low.unique_fmpz()) if is_settled else atom.poly)


def binomial(n: Poly, k: Poly, signs: Signs = BLIND) -> Poly:
    if signs.shows(k < 0) or signs.shows(k > n):
        return ZERO
    for small in (k, n - k):
        if small.is_number and small.constant in range(9):
            count = int(small.constant)
            return math.prod([n - i for i in range(count)], start=ONE) / math.factorial(count)
    if signs.shows(k >= 0) and signs.shows(k <= n):
        top, left, right = (apply("factorial", [part], signs) for part in (n, k, n - k))
        return product([(top, 1), (left, -1), (right, -1)], signs)
    return Atom("binomial", n, k).poly


def indicator(poly: Poly, signs: Signs = BLIND) -> Poly:
    s = signs.sign(poly)
    if s & PLUS and s != PLUS:
        return Atom("indicator", poly).poly
    return ONE if s == PLUS else ZERO


def in_range(index: Poly, low: Poly, high: Poly) -> tuple[Fact, ...]:
    return Fact(index, "integer"), index >= low, index <= high


def inside(head: str, index: Poly, ends: Sequence[Poly]) -> tuple[Fact, ...]:
    """What says that an index is in the range of an atom. An integral's is open, and forward."""
    bounds = (index >= ends[0], *(index <= high for high in ends[1:]))
    if head in ("integral", "integrable"):
        return tuple(bound.strictly for bound in bounds)
    return Fact(index, "integer"), *bounds


def opened(atom: Atom, taken: frozenset[str]) -> tuple[str, Poly]:
    """A new name for the index of an atom, and the body in terms of it."""
    index = fresh("k", taken | atom.names).name
    return index, rewrite(atom.args[0], {atom.label: variable(index)})


def _nesting(poly: Poly) -> int:
    depths = (int(a.head in BINDING) + _nesting(arg) for a in poly.atoms for arg in a.args)
    return max(depths, default=0)


def binding(head: str, body: Poly, index: str, ends: Sequence[Poly], signs: Signs = BLIND) -> Poly:
    """A `BINDING` atom over `index`, a name that the ends and `signs` do not mention."""
    empty, is_forward = ZERO if head in ("sum", *EXTREMA, *CONVERGENCE) else ONE, True
    if head in ("sum", "prod"):
        low, high = ends
        if signs.shows(high < low):
            return empty
        length = high - low
        if length.is_number and length.constant < LONGEST_EXPANSION:
            count = int(length.constant.floor()) + 1
            terms = (rewrite(body, {index: low + i}, signs) for i in range(count))
            return total(terms) if head == "sum" else math.prod(terms, start=ONE)
        if signs.shows(length >= 0) and index not in body.names:
            return body * (length + 1) if head == "sum" else real_power(body, length + 1, signs)
    elif head in ("integral", "integrable") and len(ends) == 2:
        s = signs.sign(ends[1] - ends[0])
        if not s & ~NULL:
            return empty
        if not s & PLUS:
            ends, body = ends[::-1], -body
        is_forward = not (s & PLUS and s & MINUS)
    known = inside(head, variable(index), ends) if is_forward else ()
    body = rewrite(body, {}, signs.assuming(known))
    if body == ZERO and head != "prod":
        return empty
    label = f"#{_nesting(body)}"  # Unlike any name, and any index inside.
    return Atom(head, rewrite(body, {index: variable(label)}), *ends, label=label).poly


# The heads whose laws are built in. All that is known of any other comes from its record.
_OPERATIONS: dict[str, Callable[..., Poly]] = {
    "+": lambda a, b, _: a + b,
    "-": lambda a, b, _: a - b,
    "*": lambda a, b, _: a * b,
    "/": divide,
    "^": real_power,
    "neg": lambda a, _: -a,
    "pi": lambda _: PI,
    "e": lambda _: exp(ONE),
    "exp": exp,
    "log": log,
    "abs": absolute,
    "ceil": ceiling,
    "binomial": binomial,
    "indicator": indicator,
}


def apply(head: str, args: Sequence[Poly], signs: Signs = BLIND) -> Poly:
    if head in _OPERATIONS:
        return _OPERATIONS[head](*args, signs)
    if head == "max":
        return reduce(lambda left, right: maximum(left, right, signs), args)
    if head not in FUNCTIONS:
        raise Refused(f"the prover does not know {head}")
    if definition := FUNCTIONS[head].definition:
        return instantiate(definition, args, signs)
    if len(args) > 1:
        return Atom(head, *args).poly
    return _reduced(head, cancel(args[0], signs), signs)


def is_recorded(atom: Atom) -> bool:
    """Whether it is a function that is known only by its record."""
    return atom.head in FUNCTIONS and atom.head not in _OPERATIONS and atom.head != "max"


def _reduced(head: str, x: Poly, signs: Signs) -> Poly:
    """The argument is brought near 0 by the recurrence, or else to one side by the reflection."""
    function = FUNCTIONS[head]
    if (value := _known_value(head, x)) is not None:
        return value
    steps = Fraction(0)
    if recurrence := function.recurrence:
        step = to_poly(as_term(recurrence.step))
        [(monomial, size)] = step.items
        steps = Fraction(as_exponent(x.terms.get(monomial, 0) / size))
        if not 0 <= steps < 1 and abs(steps) <= (MOST_STEPS if x.names else 8 * MOST_STEPS):
            identity, nearer = (
                (recurrence.down, x - step) if steps > 0 else (recurrence.up, x + step)
            )
            if all(map(signs.shows, domain(head, [nearer]))):
                return instantiate(identity, [x], signs)
    if function.reflection and not steps:
        sign, offset, side = function.reflection
        s = signs.sign(x)
        is_positive = x.items[0][1] > 0 if s & MINUS and s & PLUS else bool(s & PLUS)
        if is_positive != (side > 0):
            value = _known_value(head, -x)
            return offset + sign * (Atom(head, -x).poly if value is None else value)
    return Atom(head, x).poly


def _known_value(head: str, x: Poly) -> Poly | None:
    if x.names:
        return None
    if any(BLIND.shows(need.negation) for need in domain(head, [x])):
        raise Refused(f"{head} is undefined")
    if x.is_number:
        value = FUNCTIONS[head].exact(Fraction(int(x.constant.p), int(x.constant.q)))
        if value is not None and value.numerator.bit_length() <= MOST_VALUE_BITS:
            return as_poly(value)
    values = FUNCTIONS[head].values.items()
    return next((to_poly(as_term(y)) for at, y in values if to_poly(as_term(at)) == x), None)


@lru_cache(maxsize=1 << 14)
def to_poly(term: Term) -> Poly:
    """A normal form that has the term's value wherever the term is defined."""
    match term:
        case Number(value):
            return as_poly(value)
        case Symbol(name):
            return variable(name)
        case Binder(head="least", limits=(low, high)):
            return -to_poly(Binder("greatest", (-term.body, term.index, low, high)))
        case Binder(head="sum" | "prod" | "integral" | "greatest"):
            return total(binding(*piece) for piece in _pieces(term))
        case Apply("indicator", (formula,)):
            return _truth_value(formula)
        case Apply(head, args):
            return apply(head, [to_poly(arg) for arg in args])
    raise Refused(f"{term} is not an expression")


def _pieces(term: Binder) -> list[tuple[str, Poly, str, list[Poly]]]:
    """A binder as one or two `BINDING` atoms. The part that runs to `-inf` is reflected."""
    if not term.limits:
        raise Refused(f"{term} has no range")
    (low, high), index = term.limits, fresh("k", term.names)
    convert = _truth_value if term.head == "exists" else to_poly
    body = convert(term.at(index))
    if not (is_infinite(low) or is_infinite(high)):
        return [(term.head, body, index.name, [to_poly(low), to_poly(high)])]
    if term.head == "integral" and low != high and (low == INFINITY or high == -INFINITY):
        return _pieces(term.over(-term.body).between(high, low))
    if term.head in ("prod", "greatest") or low == INFINITY or high == -INFINITY:
        raise Refused(f"{term} has no range")
    head = "series" if term.head == "sum" else term.head
    if not is_infinite(low):
        return [(head, body, index.name, [to_poly(low)])]
    mirrored = convert(term.at(-index))
    if not is_infinite(high):
        return [(head, mirrored, index.name, [-to_poly(high)])]
    start = ZERO if head == "integral" else ONE
    return [(head, body, index.name, [ZERO]), (head, mirrored, index.name, [start])]


def convergence(term: Binder) -> Poly:
    """1 if a series or integral converges and else 0, wherever its ends and body are defined."""
    pieces = _pieces(term)
    if any(head not in CONVERGENCE for head, *_ in pieces):
        raise Refused(f"{term} is finite")
    tests = (binding(CONVERGENCE[head], body, index, ends) for head, body, index, ends in pieces)
    return math.prod(tests, start=ONE)


def to_fact(formula: Term, convert: Callable[[Term], Poly] = to_poly) -> Fact:
    match formula:
        case Apply("integer", (inner,)):
            return Fact(convert(inner), "integer")
        case Apply("<" | "<=" as head, (left, right)):
            return Fact(convert(right) - convert(left), MIRRORED[head])
        case Apply(head, (left, right)) if head in RELATIONS:
            return Fact(convert(left) - convert(right), head)
        case Binder(head="forall" | "exists"):
            return _truth_value(formula) > 0
    raise Refused(f"the prover does not know {formula}")


def _truth_value(formula: Term) -> Poly:
    """1 where it holds and 0 where it fails."""
    match formula:
        case Apply("not", (inner,)):
            return 1 - _truth_value(inner)
        case Apply("and" | "or" as head, parts):
            if not isinstance(formula, Chain) and _is_guarded(parts):
                raise Refused(f"a part of {formula} may be undefined")
            values = map(_truth_value, parts)
            if head == "and":
                return math.prod(values, start=ONE)
            return 1 - math.prod((1 - value for value in values), start=ONE)
        case Binder(head="exists"):
            return reduce(maximum, (binding(*piece) for piece in _pieces(formula)))
        case Binder(head="forall", limits=(low, high)):
            return 1 - _truth_value(Binder("exists", (~formula.body, formula.index, low, high)))
    poly, relation = to_fact(formula)
    above, below = indicator(poly), indicator(-poly)
    table = {">": above, ">=": 1 - below, "!=": above + below, "=": 1 - above - below}
    if relation not in table:
        raise Refused(f"the prover does not know the indicator of {formula}")
    return table[relation]


def _is_guarded(parts: Sequence[Term]) -> bool:
    """Whether a later part may be undefined where the first is defined, and so go unread."""
    needs = [{need[:2] for need in conditions(part)} for part in parts]
    for _, need in set().union(*needs[1:]).difference(*needs[:1]):
        first = need.args[0] if isinstance(need, Apply) and need.head == "or" else need
        if not BLIND.shows(to_fact(first)):
            return True
    return False


@cache
def template(field: Callable[..., T], arity: int) -> T:
    """A field of a record at placeholders, each named by its position."""
    return field(*(Symbol(str(position)) for position in range(arity)))


def fill(term: Term, args: Sequence[Poly], signs: Signs = BLIND) -> Poly:
    """The normal form of a template, which has no binder, at these arguments."""
    match term:
        case Symbol(position):
            return args[int(position)]
        case Apply(head, parts) if term.names:
            return apply(head, [fill(part, args, signs) for part in parts], signs)
    return to_poly(term)


def instantiate(field: Callable[..., Term], args: Sequence[Poly], signs: Signs = BLIND) -> Poly:
    return fill(template(field, len(args)), args, signs)


def facts_of(formula: Term, args: Sequence[Poly]) -> tuple[Fact, ...]:
    """The conjuncts of a template at these arguments."""
    return tuple(to_fact(part, lambda term: fill(term, args)) for part in conjuncts(formula))


def domain(head: str, args: Sequence[Poly]) -> tuple[Fact, ...]:
    return facts_of(template(FUNCTIONS[head].domain, len(args)), args)


def rewrite(poly: Poly, values: Mapping[str, Poly] = {}, signs: Signs = BLIND) -> Poly:
    """Put values in place of names, all at once, and normalise afresh."""
    present = tuple(
        (Atom("name", label=name), values[name]) for name in values if name in poly.names
    )
    return replace(poly, present, signs) if present or signs is not BLIND else poly


Replacements = tuple[tuple[Atom, Poly], ...]


@lru_cache(maxsize=1 << 15)
def replace(poly: Poly, values: Replacements, signs: Signs = BLIND) -> Poly:
    """Put values in place of atoms, and normalise afresh."""
    terms = []
    for monomial, c in poly.items:
        exponents, result = [], as_poly(c)
        for atom, e in monomial:
            if atom.head == "exp" and all(atom is not old for old, _ in values):
                exponents.append(replace(atom.args[0], values, signs) * e)
            else:
                result *= _replace_power(atom, e, values, signs)
        terms.append(result * exp(total(exponents), signs) if exponents else result)
    return total(terms)


@lru_cache(maxsize=1 << 15)
def _replace_power(atom: Atom, e: Exponent, values: Replacements, signs: Signs) -> Poly:
    new = dict(values).get(atom)
    if new is None and atom.head in ("name", "pi"):
        return product_of([(atom, e)])
    if new is None and atom.head in BINDING:
        taken = signs.names.union(*(old.names | value.names for old, value in values))
        index, body = opened(atom, taken)
        ends = [replace(end, values, signs) for end in atom.operands]
        new = binding(atom.head, replace(body, values), index, ends, signs)
    elif new is None:
        args = [replace(arg, values, signs) for arg in atom.args]
        new = args[0] if atom.head == "base" else apply(atom.head, args, signs)
    return power(new, e, signs)
