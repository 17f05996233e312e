"""Ville's inequality, and the one exponential supermartingale behind every martingale bound.

`F(t)` is the past before t. Each lemma comes with a horizon n and with none, and bounds the
probability that `C(k)` ever fails. See Howard, Ramdas, McAuliffe and Sekhon (2020).
"""

from collections.abc import Callable
from typing import NamedTuple

from bounds.logic.trusted import kernel, limits
from bounds.logic.writing import *
from bounds.terms import call

from . import expectations
from .elementary import exp_increases, exp_of_sum
from .expectations import (
    conditional_bound,
    dominated,
    fails,
    inclusion,
    known_factor,
    rises,
    same_mean,
)

M, L, Y, Z, u, F = randoms("M L Y Z u F", arity=1)
(C,) = randoms("C", arity=1, sort=Sort.BOOL)
W, U, V, Q, G, R = randoms("W U V Q G R")
a, l, psi, rho, v, x, theta = reals("a l psi rho v x theta")
d, m = reals("d m", arity=1)
j, k, n, s, t, low = integers("j k n s t low")


@lemma(given=[W >= 0, Known(W, G), L1(W), Fair(U, G)], show=L1(W * U) & (E(W * U) <= E(W)))
def fair_bet(proof: Proof) -> Reasons:
    """A known stake gains nothing. It is capped first, so that the winnings are integrable."""
    stake = Min(W, Max(n, 0))
    proof.have(L1(stake * U), by=[dominated(V=Abs(n) * U)])
    given = proof.have(HasMean(stake * Given(U, G), E(stake * U)), by=[known_factor])
    smaller = proof.have(E(stake * Given(U, G)) <= E(W), by=[pointwise, given])
    bounded = proof.have(ForAll(n, L1(stake * U) & (E(stake * U) <= E(W))), by=[given, smaller])
    limit = limits.monotone(n, stake * U, W * U, E(W))
    return [bounded, kernel.cut(rises(proof, n, stake * U, W * U, ceil(W)), limit)]


def _fair_by_test(proof: Proof, factor: Term, *by: Reason) -> Reasons:
    test = expectations.above(factor, Number(1))
    below = proof.have(E(test * factor) <= E(test * 1), by=by)
    return proof.have(Given(factor, G) <= 1, by=[below, conditional_bound])


@lemma(given=[Fair(U, G), within(Q, 0, U)], show=Fair(Q, G))
def smaller_factor(proof: Proof) -> Reasons:
    test = expectations.above(Q, Number(1))
    proof.have(L1(Q), by=[dominated(V=U)])
    bet = fair_bet(W=test).apply(proof)
    return _fair_by_test(
        proof, Q, bet, proof.have(E(test * Q) <= E(test * U), by=[pointwise]), multiplied_out
    )


@lemma(given=[Fair(exp(U), G), Q <= U], show=Fair(exp(Q), G))
def smaller_exponent(proof: Proof) -> Reasons:
    return smaller_factor(U=exp(U), Q=exp(Q)).apply(proof, [exp_increases(x=Q, y=U).apply(proof)])


@lemma(
    given=[Fair(exp(U), G), Fair(exp(V), R), Known(U, R), Known(G, R), Q <= U + V],
    show=Fair(exp(Q), G),
)
def one_after_another(proof: Proof) -> Reasons:
    test = expectations.above(exp(Q), Number(1))
    order = proof.have(
        exp(Q) <= exp(U) * exp(V), by=[exp_increases(x=Q, y=U + V), exp_of_sum(z=U + V, x=U, y=V)]
    )
    both = fair_bet(W=exp(U), U=exp(V), G=R).apply(proof)
    proof.have(L1(exp(Q)), by=[order, both, dominated(V=exp(U) * exp(V))])
    first = fair_bet(W=test, U=exp(U)).apply(proof)
    second = fair_bet(W=test * exp(U), U=exp(V), G=R).apply(proof)
    smaller = proof.have(
        E(test * exp(Q)) <= E(test * exp(U) * exp(V)), by=[pointwise, order, second]
    )
    return _fair_by_test(proof, exp(Q), first, second, smaller, multiplied_out)


_convex = by_calculus(
    "exp-is-convex",
    implies(
        within(theta, 0, 1) & (Q <= theta * U + (1 - theta) * V),
        exp(Q) <= theta * exp(U) + (1 - theta) * exp(V),
    ),
)


@lemma(
    given=[Fair(exp(U), G), Fair(exp(V), G), within(theta, 0, 1), Q <= theta * U + (1 - theta) * V],
    show=Fair(exp(Q), G),
)
def stake_shared(proof: Proof) -> Reasons:
    """However the two are tied."""
    test, shared = expectations.above(exp(Q), Number(1)), theta * exp(U) + (1 - theta) * exp(V)
    order = proof.have(exp(Q) <= shared, by=[_convex().apply(proof)])
    proof.have(L1(exp(Q)), by=[order, dominated(V=shared)])
    bets = [fair_bet(W=test, U=exp(each_one)).apply(proof) for each_one in (U, V)]
    means = theta * E(test * exp(U)) + (1 - theta) * E(test * exp(V))
    smaller = proof.have(E(test * exp(Q)) <= means, by=[pointwise, order, *bets])
    return _fair_by_test(proof, exp(Q), smaller, *bets, multiplied_out)


def adapted(table: Term, start: Term) -> Term:
    """`table` is the entry at s, which is part of the past at any later time."""
    return ForAll(s, ForAll(t, implies((s >= start) & (s < t), Known(table, F(t)))))


def total(table: Term, end: Term) -> Term:
    return Sum(table, t, low, end)


def _timely(time: Term, start: Term, finite: bool) -> Term:
    return within(time, start, n) if finite else time >= start


def _each_step(finite: bool, formula: Term) -> Term:
    return ForAll(t, implies(_timely(t, low, finite), formula))


def _fails_only_if(finite: bool, formula: Term) -> Term:
    return ForAll(k, implies(~C(k), _timely(k, low - 1, finite) & formula))


def _fortune(finite: bool) -> list[Term]:
    """M starts at 1, and is multiplied at each step by a fair factor."""
    steps = Fair(L(t), F(t)) & equal(M(t), M(t - 1) * L(t))
    return [adapted(M(s), low - 1), equal(M(low - 1), 1), _each_step(finite, steps)]


def _step(proof: Proof) -> Theorem:
    return proof.at(proof.given[2], k + 1)


@lemma(given=_fortune(True), show=each(k, low - 1, n, M(k) >= 0))
def _never_in_debt(proof: Proof) -> Reasons:
    with proof.assuming(k >= low - 1, k + 1 <= n):
        step = _step(proof)
    return proof.induction(k, low - 1, implies(k <= n, M(k) >= 0), step=[step])


def _best(fortune: Callable[[Term], Term], end: Term) -> Term:
    return Greatest(fortune(j), j, low - 1, end)


def playing(fortune: Callable[[Term], Term], level: Term, time: Term) -> Term:
    """1 if by that time the fortune has never reached the level."""
    return indicator(_best(fortune, time) < level)


_stake = playing(M, a, t - 1)


@lemma(
    given=[
        each(k, low - 1, n, M(k) >= 0),
        each(t, low, n, L1(_stake * M(t)) & (E(_stake * M(t)) <= E(_stake * M(t - 1)) + d(t))),
        equal(M(low - 1), x),
        n >= low - 1,
        a > 0,
    ],
    show=a * P(~each(k, low - 1, n, M(k) < a)) <= x + Sum(d(t), t, low, n),
)
def stopped_at_the_level(proof: Proof) -> Reasons:
    """A gambler who stops on reaching a gains at most d(t) on average in round t."""

    def kept(end: Term) -> Term:
        return a * P(_best(M, end) >= a) + E(playing(M, a, end) * M(end))

    def is_small(end: Term) -> Term:
        return kept(end) <= x + Sum(d(t), t, low, end)

    signs, claim = proof.have(proof.given[0]), implies(k <= n, is_small(k))
    with proof.assuming(within(k, low - 1, n)):
        last = proof.have(
            M(k) <= _best(M, k), by=[greatest_exceeds_terms(f=M, low=low - 1, last=k)]
        )
        exists = proof.have(
            L1(playing(M, a, k) * M(k)), by=[last, proof.at(signs, k), dominated(V=a)]
        )
    exist = proof.have(each(k, low - 1, n, L1(playing(M, a, k) * M(k))), by=[exists])
    start = proof.have(kept(low - 1) <= x, by=[pointwise(unfolding), exist])
    with proof.assuming(k >= low - 1, claim, k + 1 <= n):
        step, after = proof.at(proof.given[1], k + 1), playing(M, a, k) * M(k + 1)
        bet = proof.have(L1(after) & (E(after) <= E(playing(M, a, k) * M(k)) + d(k + 1)), by=[step])
        stopped = kept(k + 1) <= a * P(_best(M, k) >= a) + E(after)
        stops = proof.have(stopped, by=[pointwise(unfolding), bet])
        longer = proof.have(is_small(k + 1), by=[stops, bet, kernel.unfold(Sum(d(t), t, low, k))])
    always = proof.induction(k, low - 1, claim, base=[start, unfolding], step=[longer])
    below = each(k, low - 1, n, M(k) < a)
    largest = greatest_exceeds_terms(f=M, low=low - 1, last=n).apply(proof)
    reached = proof.have(implies(_best(M, n) < a, below), by=[largest])
    bound = proof.have(a * P(~below) <= kept(n), by=[pointwise, reached, proof.at(signs, n)])
    return [bound, proof.at(always, n)]


@lemma(given=[*_fortune(True), a > 0], show=P(~each(k, low - 1, n, M(k) < a)) <= 1 / a)
def _ville_up_to_n(proof: Proof) -> Reasons:
    signs, below = _never_in_debt().apply(proof), each(k, low - 1, n, M(k) < a)
    with proof.assuming(within(t, low, n)):
        step, sign, staked = proof.at(proof.given[2], t), proof.at(signs, t - 1), _stake * M(t - 1)
        last = greatest_exceeds_terms(f=M, low=low - 1, last=t - 1).apply(proof)
        proof.have(L1(staked), by=[proof.at(last, t - 1), sign, dominated(V=a)])
        bet = fair_bet(W=staked, U=L(t), G=F(t)).apply(proof, [step, sign])
        same = proof.have(equal(_stake * M(t), staked * L(t)), by=[step])
        mean = same_mean(U=_stake * M(t), V=staked * L(t)).apply(proof)
        exists = proof.have(L1(_stake * M(t)), by=[same, bet])
        fair = proof.have(exists.conclusion & (E(_stake * M(t)) <= E(staked) + 0), by=[bet, mean])
    with proof.assuming(n >= low - 1):
        bound = stopped_at_the_level(x=1, d=lambda _: 0).apply(proof, [signs, fair])
        nothing = sum_of_constant(a=0, high=n).apply(proof)
        some = proof.have(P(~below) <= 1 / a, by=[bound, nothing])
    with proof.assuming(n < low - 1):
        none = proof.have(P(~below) <= 1 / a, by=[pointwise, proof.have(below)])
    return [some, none]


def mixed(total: Term, variance: Term) -> Term:
    """The log of the mean of `exp(l*total - l^2*variance/2)` over Gaussian rates, but for rho."""
    return total**2 / (2 * variance) - log(variance) / 2


def mixed_gain(total: Term, variance: Term, term: Term, more: Term) -> Term:
    return mixed(total + term, variance + more) - mixed(total, variance)


def _mixture(end: Term) -> Term:
    return mixed(total(Y(t), end), total(u(t), end) + rho) - mixed(Number(0), rho)


def _gain(time: Term) -> Term:
    before = (Sum(table(j), j, low, time - 1) for table in (Y, u))
    return mixed_gain(next(before), next(before) + rho, Y(time), u(time))


_same_mixture = by_calculus(
    "same-mixture", implies(equal(W, U) & equal(Q, V), equal(mixed(W, Q), mixed(U, V)))
)


@lemma(show=ForAll(k, implies(k >= low - 1, equal(total(_gain(t), k), _mixture(k)))))
def _gains_add(proof: Proof) -> Reasons:
    before = [Sum(table(j), j, low, k + 1 - 1) for table in (Y, u)]
    same = _same_mixture
    with proof.assuming(k >= low - 1):
        ends = (
            (k, before[0], before[1] + rho),
            (k + 1, before[0] + Y(k + 1), before[1] + rho + u(k + 1)),
        )
        squares = [
            same(W=total(Y(t), end), Q=total(u(t), end) + rho, U=sum_, V=variance).apply(proof)
            for end, sum_, variance in ends
        ]
        step = equal(_gain(k + 1), _mixture(k + 1) - _mixture(k))
        unfolded = [kernel.unfold(total(table(t), k)) for table in (Y, u)]
        gain = proof.have(step, by=[*squares, *unfolded])
    claim = equal(total(_gain(t), k), _mixture(k))
    return proof.induction(k, low - 1, claim, base=[unfolding], step=[unfolding, gain])


class Maximal(NamedTuple):
    ville: Lemma
    exponential: Lemma
    chernoff: Lemma
    mixture: Lemma


def _maximal(finite: bool) -> Maximal:
    failure = P(fails(C(k)))

    @lemma(
        given=[*_fortune(finite), a > 0, _fails_only_if(finite, M(k) >= a)], show=failure <= 1 / a
    )
    def ville(proof: Proof) -> Reasons:
        """A fortune from fair bets seldom ever grows large."""
        bound = _ville_up_to_n().apply(proof)
        if not finite:
            every = proof.have(ForAll(n, bound.conclusion), by=[bound])
            unending = expectations.continuity(B=lambda k: M(k) < a, low=low - 1, c=1 / a)
            bound = unending.apply(proof, [every])
        below = inclusion(B=C, C=lambda k: implies(_timely(k, low - 1, finite), M(k) < a))
        return [bound, below.apply(proof, [proof.given[-1]])]

    @lemma(
        given=[
            adapted(Z(s), low),
            _each_step(finite, Fair(exp(Z(t)), F(t))),
            _fails_only_if(finite, total(Z(t), k) >= a),
        ],
        show=failure <= exp(-a),
    )
    def exponential_supermartingale(proof: Proof) -> Reasons:
        """Ville's inequality for the exponential of a sum."""
        reached = proof.have(
            _fails_only_if(finite, exp(total(Z(t), k)) >= exp(a)),
            by=[proof.given[-1], exp_increases(x=a, y=total(Z(t), k))],
        )
        inverse = proof.have(equal(1 / exp(a), exp(-a)))
        grown = ville(M=_grown, L=lambda t: exp(Z(t)), a=exp(a))
        return [inverse, grown.apply(proof, [reached, *_growth(proof, finite)])]

    def exponent(time: Term) -> Term:
        return l * Y(time) - psi * u(time)

    @lemma(
        given=[
            *(adapted(table(s), low) for table in (Y, u)),
            l >= 0,
            psi >= 0,
            _each_step(finite, Fair(exp(exponent(t)), F(t))),
            _fails_only_if(finite, (total(Y(t), k) >= x) & (total(u(t), k) <= v)),
        ],
        show=failure <= exp(psi * v - l * x),
    )
    def maximal_chernoff(proof: Proof) -> Reasons:
        """The Chernoff bound holds at all times at once, while the variance is within v."""
        split = equal(total(exponent(t), k), l * total(Y(t), k) - psi * total(u(t), k))
        reached = proof.have(
            _fails_only_if(finite, total(exponent(t), k) >= l * x - psi * v),
            by=[proof.given[-1], proof.have(split, by=[multiplied_out])],
        )
        return exponential_supermartingale(Z=exponent, a=l * x - psi * v).apply(proof, [reached])

    @lemma(
        given=[
            *(adapted(table(s), low) for table in (Y, u)),
            _each_step(finite, Fair(exp(_gain(t)), F(t))),
            _fails_only_if(finite, _mixture(k) >= a),
        ],
        show=failure <= exp(-a),
    )
    def method_of_mixtures(proof: Proof) -> Reasons:
        """The exponential supermartingales of all rates, averaged with Gaussian weights."""
        added = _gains_add().apply(proof)
        reached = proof.have(
            _fails_only_if(finite, total(_gain(t), k) >= a), by=[proof.given[-1], added]
        )
        return exponential_supermartingale(Z=_gain).apply(proof, [reached])

    return Maximal(ville, exponential_supermartingale, maximal_chernoff, method_of_mixtures)


def _grown(end: Term) -> Term:
    return exp(Sum(Z(j), j, low, end))


def _growth(proof: Proof, finite: bool) -> list[Theorem]:
    before, after = (Sum(Z(j), j, low, end) for end in (t - 1, t))
    factored = [kernel.unfold(before), exp_of_sum(z=after, x=before, y=Z(t)).apply(proof)]
    return [
        proof.have(equal(_grown(low - 1), 1), by=[unfolding, proof.have(equal(exp(0), 1))]),
        proof.have(_each_step(finite, equal(_grown(t), _grown(t - 1) * exp(Z(t)))), by=factored),
    ]


UP_TO_N, FOR_EVER = _maximal(True), _maximal(False)


def _mean_fortune(name: str, relation: str, *more: Term) -> Lemma:
    def holds(end: Term) -> Term:
        return L1(M(end)) & call(relation, E(M(end)), 1)

    def script(proof: Proof) -> Reasons:
        """Fair bets do not raise the mean fortune."""
        signs, claim = _never_in_debt().apply(proof), implies(k <= n, holds(k))
        first = proof.have(proof.given[1])
        start = proof.have(equal(E(M(low - 1)), 1), by=[pointwise, first])
        with proof.assuming(k >= low - 1, claim, k + 1 <= n):
            step, after = _step(proof), M(k) * L(k + 1)
            facts = [
                fair_bet(W=M(k), U=L(k + 1), G=F(k + 1)).apply(proof, [step, proof.at(signs, k)])
            ]
            same = proof.have(equal(M(k + 1), after), by=[step])
            facts += [
                same_mean(U=M(k + 1), V=after).apply(proof),
                proof.have(L1(M(k + 1)), by=[*facts, same]),
            ]
            for exact in more:
                facts.append(
                    known_factor(W=M(k), U=L(k + 1), G=F(k + 1)).apply(proof, [*facts, step])
                )
                mean = M(k) * Given(L(k + 1), F(k + 1))
                facts.append(same_mean(U=mean, V=M(k)).apply(proof, [proof.at(exact, k + 1)]))
            longer = proof.have(holds(k + 1), by=facts)
        return proof.at(proof.induction(k, low - 1, claim, base=[start], step=[longer]), n)

    return Lemma(name, (*_fortune(True), n >= low - 1, *more), holds(n), script)


mean_fortune = _mean_fortune("mean-fortune", "<=")
_exact_fortune = _mean_fortune(
    "exact-mean-fortune", "=", _each_step(True, equal(Given(L(t), F(t)), 1))
)


def _mean_growth(fortune: Lemma, relation: str, step: Term, name: str) -> Lemma:
    def script(proof: Proof) -> Reasons:
        """The mean of an exponential supermartingale, times a constant."""
        steps = [*_growth(proof, True), proof.have(proof.given[1])]
        one = fortune(M=_grown, L=lambda t: exp(Z(t))).apply(proof, steps)
        S = Sum(Z(j), j, low, n)
        split = [
            exp_of_sum(z=a + S, x=a, y=S).apply(proof),
            exp_increases(x=Q, y=a + S).apply(proof),
        ]
        order = proof.have(call(relation, exp(Q), exp(a) * exp(S)), by=split)
        exists = proof.have(L1(exp(Q)), by=[one, order, dominated(V=exp(a) * exp(S))])
        return [
            one,
            exists,
            proof.have(call(relation, E(exp(Q)), exp(a) * E(exp(S))), by=[pointwise, order, one]),
        ]

    given = (
        adapted(Z(s), low),
        _each_step(True, step),
        n >= low - 1,
        call(relation, Q, a + total(Z(t), n)),
    )
    return Lemma(name, given, L1(exp(Q)) & call(relation, E(exp(Q)), exp(a)), script)


_fair = Fair(exp(Z(t)), F(t))
mean_growth = _mean_growth(mean_fortune, "<=", _fair, "exponential-moment")
exact_growth = _mean_growth(
    _exact_fortune, "=", _fair & equal(Given(exp(Z(t)), F(t)), 1), "exact-exponential-moment"
)


def _multiplies(t: Term) -> Term:
    grows = implies(L1(M(t - 1)), HasMean(M(t - 1) * L(t), d(t) * E(M(t - 1))))
    return all_of([equal(M(t), M(t - 1) * L(t)), equal(m(t), m(t - 1) * d(t)), grows])


@lemma(
    given=[
        equal(M(low - 1), m(low - 1)),
        each(t, low, n, _multiplies(t)),
        n >= low - 1,
    ],
    show=HasMean(M(n), m(n)),
)
def mean_of_product(proof: Proof) -> Reasons:
    """Each factor multiplies the mean by a fixed number."""
    claim = implies(k <= n, HasMean(M(k), m(k)))
    start = proof.have(equal(E(M(low - 1)), m(low - 1)), by=[pointwise, proof.have(proof.given[0])])
    with proof.assuming(k >= low - 1, claim, k + 1 <= n):
        step = proof.have(_multiplies(k + 1), by=[proof.given[1]])
        same = proof.have(equal(M(k + 1), M(k + 1 - 1) * L(k + 1)), by=[step])
        mean = same_mean(U=M(k + 1), V=M(k + 1 - 1) * L(k + 1)).apply(proof)
        exists = proof.have(L1(M(k + 1 - 1) * L(k + 1)), by=[step])
        proof.have(L1(M(k + 1)), by=[same, exists])
        longer = proof.have(HasMean(M(k + 1), m(k + 1)), by=[step, mean])
    return proof.at(proof.induction(k, low - 1, claim, base=[start], step=[longer]), n)
