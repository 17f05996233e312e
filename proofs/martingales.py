"""Tail bounds for independent terms of different laws, for martingales, and at all times."""

from bounds.logic.quantifiers import whichever
from bounds.logic.trusted import kernel
from bounds.logic.trusted.notation import PAST
from bounds.logic.writing import *
from bounds.terms import ONE, Apply, Binder, call

from .increments import Cumulant, Increment, cumulants, fair_line
from .supermartingales import smaller_factor
from .walks import Martingale, Passage, Rounds, mixture, mixture_bound, walk

X = source("X")
D, s, m = randoms("D s m", arity=1)
low, high, mu, c, deviation = reals("a b mu c sigma", arity=1)
a, b, v, x, rho, delta, sigma = reals("a b v x rho delta sigma")
t, k, n = integers("t k n")

UP_TO_N, FOR_EVER = Rounds(t, ONE, n), Rounds(t, ONE, None)
_LENGTH = ["n in Integers", "n >= 1"]


def S(term: Term, end: Term = n) -> Term:
    return Sum(term, t, 1, end)


def _term(cell: Term, law: Apply) -> Increment:
    return Increment(cell, law, ONE, PAST(t))


def _cumulant(step: Increment, name: str) -> Cumulant:
    return next(bound for bound in cumulants(step.general_law) if bound.name == name)


def _walk(rounds: Rounds, step: Increment, name: str, variance: Term, *by: Reason) -> Martingale:
    return walk(rounds, step, _cumulant(step, name), variance, b / 3, *by)


def _at_the_end(
    proof: Proof, event: Term, walk: Martingale, variance: Term, exponent: Term
) -> Reasons:
    """That the sum of n terms is at least x is at most `exp(exponent)` likely."""
    crossing = walk.reaching(x, variance)
    reached = proof.have(implies(event, crossing.at(n)), by=[multiplied_out])
    included = proof.have(
        P(event) <= P(crossing.event), by=[pointwise, crossing.includes(reached, n)]
    )
    sign = proof.have(variance >= 0, by=[termwise])
    return [included, walk.tail(proof, x, variance, -exponent, sign)]


def _at_some_time(proof: Proof, never: Binder, crossing: Passage, *by: Reason) -> Theorem:
    """Whenever the formula fails, the crossing's condition holds."""
    reached = proof.have(implies(~never.at(k), crossing.at(k)), by=by)
    inside = whichever(never, k, crossing.event, crossing.includes(reached, k))
    return proof.have(P(~never) <= P(crossing.event), by=[pointwise, inside])


@theorem(
    "hoeffding-independent",
    given=[
        "X[i] ~ Bounded(a[i], b[i], mu[i])",
        *_LENGTH,
        "V = sum((b[i] - a[i])^2, i, 1, n)",
        "V > 0",
        "x >= 0",
    ],
    show="P(sum(X[i] - mu[i], i, 1, n) >= x) <= exp(-2*x^2/V)",
)
def hoeffding_independent(proof: Proof) -> Reasons:
    """Each term adds the square of its own range."""
    step, square = _term(X(t), call("Bounded", low(t), high(t), mu(t))), (high(t) - low(t)) ** 2
    steps = _walk(UP_TO_N, step, "subgaussian", square / 4)
    return _at_the_end(proof, S(X(t) - mu(t)) >= x, steps, S(square) / 4, -2 * x**2 / S(square))


@theorem(
    "bernstein-independent",
    given=["b > 0", "X[i] ~ Bounded(-b, b, 0, sigma[i])", *_LENGTH, "x > 0"],
    show="P(sum(X[i], i, 1, n) >= x) <= exp(-x^2/(2*(sum(sigma[i]^2, i, 1, n) + b*x/3)))",
)
def bernstein_independent(proof: Proof) -> Reasons:
    """Each term adds its own variance."""
    step, V = _term(X(t), call("Bounded/4", -b, b, 0, deviation(t))), S(deviation(t) ** 2)
    steps = _walk(UP_TO_N, step, "bernstein", deviation(t) ** 2)
    return _at_the_end(proof, S(X(t)) >= x, steps, V, -(x**2) / (2 * (V + b * x / 3)))


@theorem(
    "azuma",
    given=[
        "D[t] ~ Conditionally(Bounded(-c[t], c[t], 0))",
        *_LENGTH,
        "V = sum(c[t]^2, t, 1, n)",
        "V > 0",
        "x >= 0",
    ],
    show="P(sum(D[t], t, 1, n) >= x) <= exp(-x^2/(2*V))",
)
def azuma(proof: Proof) -> Reasons:
    """Hoeffding's bound needs only that each term is centred given the past."""
    step, V = _term(D(t), call("Bounded", -c(t), c(t), 0)), S(c(t) ** 2)
    steps = _walk(UP_TO_N, step, "subgaussian", c(t) ** 2)
    return _at_the_end(proof, S(D(t)) >= x, steps, V, -(x**2) / (2 * V))


@theorem(
    "freedman",
    given=[
        "b > 0",
        "s in Predictable",
        "D[t] ~ Conditionally(Bounded(-b, b, 0, s[t]))",
        "x > 0",
        "v > 0",
    ],
    show="P(exists(sum(D[t], t, 1, k) >= x and sum(s[t]^2, t, 1, k) <= v, k, 1, inf))"
    " <= exp(-x^2/(2*(v + b*x/3)))",
)
def freedman(proof: Proof) -> Reasons:
    """Bernstein's bound holds at all times, for as long as the conditional variances are small."""
    step, valid = _term(D(t), call("Bounded/4", -b, b, 0, s(t))), proof.assumed[1]
    steps = _walk(FOR_EVER, step, "bernstein", s(t) ** 2, valid)
    never = ForAll(k, implies(k >= 1, ~((S(D(t), k) >= x) & (S(s(t) ** 2, k) <= v))))
    included = _at_some_time(proof, never, steps.reaching(x, v), multiplied_out)
    return [included, steps.tail(proof, x, v, -(-(x**2) / (2 * (v + b * x / 3))))]


@theorem(
    "ville",
    given=[
        "m in Predictable",
        "D[t] ~ Conditionally(NonNegative(m[t]))",
        "forall(m[t] <= 1, t, 1, inf)",
        "a > 0",
    ],
    show="P(exists(prod(D[t], t, 1, k) >= a, k, 1, inf)) <= 1/a",
)
def ville(proof: Proof) -> Reasons:
    """A fortune from bets that are at best fair seldom ever grows large."""
    step, fortune = _term(D(t), call("NonNegative", m(t))), Binder("prod", (D(t), t, ONE, t))
    line = fair_line(step.general_law)
    assert line

    def fair() -> Theorem:
        sign, facts = proof.have(D(t) >= 0), [proof.have(m(t) >= 0), proof.have(m(t) <= 1)]
        bet = step.fair(proof, line, sign, *facts, z=m(t))
        return smaller_factor(U=m(t) + step.term, Q=D(t), G=PAST(t)).apply(proof, [bet, sign])

    crossing, M = Passage(FOR_EVER, fortune >= a), FOR_EVER.table(fortune)
    folds = [FOR_EVER.each(proof, fair), kernel.unfold(M(ONE - 1)), kernel.unfold(M(t - 1))]
    included = _at_some_time(proof, ForAll(k, implies(k >= 1, ~(M(k) >= a))), crossing)
    return [included, crossing.bounded(proof, FOR_EVER.lemmas.ville, *folds, M=M, L=D, a=a)]


@theorem(
    "maximal-inequality",
    given=["sigma > 0", "D[t] ~ Conditionally(SubGaussian(0, sigma))", *_LENGTH, "x >= 0"],
    show="P(greatest(sum(D[t], t, 1, k), k, 1, n) >= x) <= exp(-x^2/(2*n*sigma^2))",
)
def maximal_inequality(proof: Proof) -> Reasons:
    """The largest of the partial sums has the tail bound of the last."""
    steps = _walk(UP_TO_N, _term(D(t), call("SubGaussian", 0, sigma)), "subgaussian", sigma**2)
    largest, below = Greatest(S(D(t), k), k, 1, n), each(k, 1, n, S(D(t), k) < x)
    attained = greatest_is_attained(f=lambda k: S(D(t), k), low=1, last=n).apply(proof)
    smaller = proof.have(
        implies(below & (largest >= x), each(k, 1, n, S(D(t), k) < largest)),
        by=[kernel.specialize(below, k)],
    )
    some = proof.have(P(largest >= x) <= P(~below), by=[pointwise, attained, smaller])
    counted = sum_of_constant(a=sigma**2, low=1, high=k).apply(proof)
    same = proof.have(equal(S(steps.step, k), S(D(t), k)), by=[multiplied_out])
    included = _at_some_time(proof, below, steps.reaching(x, n * sigma**2), counted, same)
    exponent = -(x**2) / (2 * n * sigma**2)
    return [some, included, steps.tail(proof, x, n * sigma**2, -exponent)]


_Z, _V = randoms("Z V")
_outside = by_calculus(
    "mixture-boundary",
    implies(
        (_V >= 0) & ~(Abs(_Z) < sqrt((_V + rho) * log((_V + rho) / (rho * delta**2)))),
        _Z**2 / (2 * (_V + rho)) - log(_V + rho) / 2 + log(rho) / 2 >= -log(delta),
    ),
    *(rho > 0, delta > 0, delta < 1),
)


@theorem(
    "anytime-interval",
    given=["D[t] ~ Conditionally(SubGaussian(0, 1))", "rho > 0", "0 < delta < 1"],
    show="P(forall(abs(sum(D[t], t, 1, k)) < sqrt((k + rho)*log((k + rho)/(rho*delta^2))),"
    " k, 1, inf)) >= 1 - delta",
)
def anytime_interval(proof: Proof) -> Reasons:
    """This interval holds at all times at once, so one may look after every sample."""
    step = _term(D(t), call("SubGaussian", 0, 1))
    width = sqrt((k + rho) * log((k + rho) / (rho * delta**2)))
    always = ForAll(k, implies(k >= 1, Abs(S(D(t), k)) < width))
    level = -log(delta)
    counted = sum_of_constant(a=1, low=1, high=k).apply(proof)
    same = proof.have(equal(S(step.term, k), S(D(t), k)), by=[multiplied_out])
    boundary = _outside(Z=S(D(t), k), V=k).apply(proof)
    crossing = mixture(FOR_EVER, step.term, ONE, rho, level)
    return [
        _at_some_time(proof, always, crossing, counted, same, boundary),
        mixture_bound(proof, FOR_EVER, step, _cumulant(step, "subgaussian"), ONE, rho, level),
        proof.have(equal(exp(-level), delta)),
        proof.have(equal(P(always), 1 - P(~always)), by=[pointwise]),
    ]
