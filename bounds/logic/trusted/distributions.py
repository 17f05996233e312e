"""More facts of the named laws, asserted when a proof asks for them. Like `model`, it is trusted.

Each is an equation for one law's distribution function or moments. A variable has the law because
it is declared so, or because it has the law's moment generating function, which determines a law.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import product

from bounds.language.claims import Claim
from bounds.logic.trusted import kernel
from bounds.logic.trusted.games import BanditModel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.model import law_facts, provided
from bounds.logic.trusted.notation import Abs, HasMean, Max, Min, P, exp, sqrt
from bounds.logic.trusted.syntax import E, Entry, ForAll, is_fixed
from bounds.terms import (
    PI,
    TRUE,
    Apply,
    Kind,
    Number,
    Operand,
    Symbol,
    Term,
    as_term,
    call,
    children,
    equal,
    symbols,
)
from bounds.terms.errors import Refused
from bounds.vocabulary.laws import LAWS, items, validity


def added(terms: Sequence[Term]) -> Term:
    """Their sum, as a tree that is not deep."""
    if len(terms) < 2:
        return terms[0] if terms else Number(0)
    half = (len(terms) + 1) // 2 if len(terms) > 8 else len(terms) - 1
    return added(terms[:half]) + added(terms[half:])


def multiplied(factors: Iterable[Operand]) -> Term:
    terms = [as_term(factor) for factor in factors] or [Number(1)]
    return reduce(Term.__mul__, terms)


@cache
def _partitions(size: int, parts: int) -> int:
    """Stirling's number of the second kind."""
    if not (size and parts):
        return int(size == parts)
    return parts * _partitions(size - 1, parts) + _partitions(size - 1, parts - 1)


def _from_factorial_moments(k: int, moment: Callable[[int], Term]) -> Term:
    return added([_partitions(k, i) * moment(i) for i in range(k + 1)])


def _symmetric(k: int, centre: Operand, even: Callable[[int], Term]) -> Term:
    """From the central moments of even order, those of odd order being 0."""
    powers = range(0, k + 1, 2)
    return added([math.comb(k, i) * even(i) * as_term(centre) ** (k - i) for i in powers])


# E(Y^k), for a natural number k and the law's parameters.
RAW_MOMENTS: dict[str, Callable[..., Term]] = {
    "Normal": lambda k, mu, s: _symmetric(k, mu, lambda i: math.prod(range(1, i, 2)) * s**i),
    "Laplace": lambda k, mu, b: _symmetric(k, mu, lambda i: math.factorial(i) * b**i),
    "StudentT": lambda k, df: multiplied(
        [1 - k % 2, *((i - 1) * df / (df - i) for i in range(2, k + 1, 2))]
    ),
    "Uniform": lambda k, a, b: added([a**i * b ** (k - i) for i in range(k + 1)]) / (k + 1),
    "Exponential": lambda k, rate: math.factorial(k) / rate**k,
    "ChiSquared": lambda k, df: multiplied(df + 2 * i for i in range(k)),
    "Beta": lambda k, a, b: multiplied((a + i) / (a + b + i) for i in range(k)),
    "Pareto": lambda k, scale, shape: shape * scale**k / (shape - k),
    "Poisson": lambda k, rate: _from_factorial_moments(k, lambda i: rate**i),
    "Binomial": lambda k, n, p: _from_factorial_moments(
        k, lambda i: multiplied(n - step for step in range(i)) * p**i
    ),
}

# E(abs(Y - x)).
ABSOLUTE_MOMENTS: dict[str, Callable[..., Term]] = {
    "Normal": lambda x, mu, s: (
        s * sqrt(2 / PI) * exp(-((x - mu) ** 2) / (2 * s**2))
        + (x - mu) * (2 * call("Phi", (x - mu) / s) - 1)
    ),
    "Laplace": lambda x, mu, b: Abs(x - mu) + b * exp(-Abs(x - mu) / b),
    "Exponential": lambda x, rate: Abs(x) + (2 * exp(-rate * Max(0, x)) - 1) / rate,
    "Uniform": lambda x, a, b: Abs(x - (a + b) / 2) + Max(0, Min(x - a, b - x)) ** 2 / (b - a),
}

# P(Y = i), for a natural number i.
MASSES: dict[str, Callable[..., Term]] = {
    "Poisson": lambda i, rate: exp(-rate) * rate**i / call("factorial", i),
    "Binomial": lambda i, n, p: call("binomial", n, i) * p**i * (1 - p) ** (n - i),
}

# Each value with its probability.
OUTCOMES: dict[str, Callable[..., Iterable[tuple[Operand, Operand]]]] = {
    "Bernoulli": lambda p: [(0, 1 - p), (1, p)],
    "Rademacher": lambda: [(-1, Number(1) / 2), (1, Number(1) / 2)],
    "Discrete": lambda values, weights: zip(items(values), items(weights), strict=True),
}


def outcomes(law: Apply) -> list[tuple[Term, Term]]:
    return [(as_term(x), as_term(p)) for x, p in OUTCOMES[law.head](*law.args)]


def raw_moment(law: Apply, order: int) -> Term:
    if law.head in OUTCOMES:
        return added([chance * value**order for value, chance in outcomes(law)])
    return RAW_MOMENTS[law.head](order, *law.args)


@dataclass(frozen=True)
class Distributed:
    """`variable` has `law`, provided `guard` holds. Made by a `LawModel`."""

    model: LawModel
    law: Apply
    variable: Term
    guard: Term = TRUE

    def _asserted(self, label: str, fact: Term, condition: Term = TRUE) -> Theorem:
        formula = provided(self.guard, provided(condition, fact))
        known_by = "" if self.guard == TRUE else ", known by its moment generating function"
        return self.model._asserted(formula, f"the {label} of {self.law.head}{known_by}")

    def defining(self, label: str) -> list[Theorem]:
        """The facts with this name that `model.law_facts` gives of a declared variable."""
        if self.guard != TRUE:  # Its support, say, would hold almost surely and not everywhere.
            raise Refused(f"{self.variable} is not a declared variable")
        facts = law_facts(self.law, self.variable)
        return [self._asserted(label, fact) for name, fact in facts if name == label]

    def below(self, x: Term, strict: bool) -> Theorem:
        """Only the continuous laws have a `cdf`, so `strict` does not change the value."""
        cdf = LAWS[self.law.head].cdf
        if cdf is None or not is_fixed(x):
            raise Refused(f"{self.law} has no distribution function to take at {x}")
        event = self.variable < x if strict else self.variable <= x
        return self._asserted("distribution function", equal(P(event), cdf(x, *self.law.args)))

    def up_to(self, x: Term, strict: bool, last: int) -> Theorem:
        """For a law on the natural numbers, of which `last` is the largest below `x`."""
        if not is_fixed(x):
            raise Refused(f"{x} is random")
        masses = [MASSES[self.law.head](i, *self.law.args) for i in range(last + 1)]
        event = self.variable < x if strict else self.variable <= x
        between = (x > last) & (x <= last + 1) if strict else (x >= last) & (x < last + 1)
        return self._asserted("distribution function", equal(P(event), added(masses)), between)

    def central_moment(self, order: int) -> Theorem:
        facts = LAWS[self.law.head]
        if facts.mean is None or order < 1:
            raise Refused(f"{self.law} has no known moment of order {order}")
        mean = as_term(facts.mean(*self.law.args))
        value = added(
            [
                math.comb(order, i) * raw_moment(self.law, i) * (-mean) ** (order - i)
                for i in range(order + 1)
            ]
        )
        limit = facts.moments_below
        exists = TRUE if limit is None else as_term(limit(*self.law.args)) > order
        return self._asserted("moments", HasMean((self.variable - mean) ** order, value), exists)

    def absolute_moment(self, x: Term) -> Theorem:
        if not is_fixed(x):
            raise Refused(f"{x} is random")
        value = ABSOLUTE_MOMENTS[self.law.head](x, *self.law.args)
        return self._asserted("absolute moment", HasMean(Abs(self.variable - x), value))


class LawModel(BanditModel):
    """The model of any claim. `asked` holds the facts that it has asserted on request."""

    def __init__(self, claim: Claim) -> None:
        super().__init__(claim)
        self.asked: dict[Term, str] = {}

    def declared(self, cell: Term) -> Distributed:
        match cell:
            case Apply("at", (Symbol(name, kind=Kind.SOURCE), index)) if is_fixed(index):
                if name in self.claim.variables:
                    return Distributed(self, self.law(name), cell)
        raise Refused(f"{cell} is not a term of a declared sequence")

    def law(self, name: str) -> Apply:
        law = self.claim.variables[name]
        return Apply(law.head, map(self.term, law.args))

    def recognised(self, law: Apply, variable: Term) -> Distributed:
        facts = dict(law_facts(law, variable))
        if "moment generating function" not in facts or not is_fixed(law):
            raise Refused(f"{law} cannot be known by a moment generating function")
        return Distributed(self, law, variable, validity(law) & facts["moment generating function"])

    def averaged(self, function: Entry, cells: Sequence[Term]) -> Theorem:
        """The mean of a function of different variables, each with finitely many values."""
        laws = [self.declared(cell).law for cell in cells]
        are_fixed = all(map(is_fixed, (function.body, *function.parameters)))
        if not are_fixed or len({children(cell)[0] for cell in cells}) < len(cells):
            raise Refused(f"{function.body} is not a function of independent variables")
        cases = [tuple(zip(*case, strict=True)) for case in product(*map(outcomes, laws))]
        mean = added([multiplied(chances) * function(*values) for values, chances in cases])
        label = f"the distribution of {' and '.join(dict.fromkeys(law.head for law in laws))}"
        return self._asserted(HasMean(function(*cells), mean), label)

    def same_spread(self, cell: Term, centre: Term) -> Theorem:
        """The terms of a sequence have one law, and so one second moment."""
        law, first = self.declared(cell).law, call("at", children(cell)[0], 1)
        if not is_fixed(centre):
            raise Refused(f"{centre} is random")
        fact = equal(E((cell - centre) ** 2), E((first - centre) ** 2))
        return self._asserted(fact, f"the terms of a {law.head} sequence have one law")

    def _asserted(self, fact: Term, label: str) -> Theorem:
        """It holds for all values of any symbol that is not the claim's, such as an index."""
        own = (x for x in symbols(fact) if x.kind == Kind.FIXED)
        general = sorted((x for x in own if x.name not in self.claim.parameters), key=str)
        closures = [fact]
        for symbol in general:
            closures.append(ForAll(symbol, closures[-1]))
        self.asked[closures[-1]] = label
        instances = map(kernel.specialize, closures[1:], general)
        return kernel.detach(fact, [kernel.assume(closures[-1]), *instances])
