"""Maximal inequalities for martingales whose steps have a variance."""

from bounds.logic.trusted import kernel
from bounds.logic.writing import *
from bounds.terms import children

from . import integrable
from .expectations import dominated, fails, inclusion, known_factor, same_mean
from .supermartingales import adapted, playing, stopped_at_the_level

Y, F = randoms("Y F", arity=1)
(C,) = randoms("C", arity=1, sort=Sort.BOOL)
U, W, G = randoms("U W G")
(c,) = reals("c", arity=1)
i, j, k, n, s, t, low = integers("i j k n s t low")


@lemma(given=[Known(W, G), L1(W**2), L1(U**2), equal(Given(U, G), 0)], show=HasMean(W * U, 0))
def orthogonal_to_the_past(proof: Proof) -> Reasons:
    proof.have(L1(U), by=[integrable.lower_moment(1, 2)])
    exists = proof.have(L1(W * U), by=[integrable.product(1)(U=W, V=U)])
    nothing = same_mean(U=W * Given(U, G), V=0).apply(proof)
    return [exists, known_factor().apply(proof), nothing, multiplied_out]


def S(end: Term) -> Term:
    return Sum(Y(i), i, low, end)


def difference(step: Term, past: Term) -> Term:
    return L1(step**2) & equal(Given(step, past), 0)


_martingale = [adapted(Y(s), low), each(t, low, n, difference(Y(t), F(t)))]


def _weighted(end: Term) -> Term:
    return c(end) * S(end) ** 2


@lemma(
    given=[*_martingale, each(t, low, n, within(c(t), 0, c(t - 1)))],
    show=P(~each(k, low, n, _weighted(k) < 1)) <= Sum(c(t) * E(Y(t) ** 2), t, low, n),
)
def _kolmogorov(proof: Proof) -> Reasons:
    """With falling weights, as Hajek and Renyi have it."""
    one = Number(1)
    empty = proof.have(equal(_weighted(low - 1), 0), by=[unfolding])
    with proof.assuming(within(t, low, n)):
        step, falls = (proof.at(given, t) for given in proof.given[1:])
        stake = playing(_weighted, one, t - 1)
        last = greatest_exceeds_terms(f=_weighted, low=low - 1, last=t - 1).apply(proof)
        small = proof.have(
            within(stake * _weighted(t - 1), 0, 1), by=[proof.at(last, t - 1), falls]
        )
        slope = stake * c(t) * S(t - 1)
        proof.have(L1(slope**2), by=[small, falls, dominated(V=c(t))])
        proof.have(L1(stake * _weighted(t - 1)), by=[small, dominated(V=1)])
        fair = orthogonal_to_the_past(W=slope, U=Y(t), G=F(t)).apply(proof, [step])
        longer = proof.have(equal(S(t), S(t - 1) + Y(t)), by=[kernel.unfold(S(t - 1))])
        after = stake * _weighted(t)
        larger = stake * _weighted(t - 1) + 2 * (slope * Y(t)) + c(t) * Y(t) ** 2
        order = proof.have(within(after, 0, larger), by=[longer, falls])
        exists = proof.have(L1(after), by=[order, fair, step, dominated(V=larger)])
        gain = E(stake * _weighted(t - 1)) + c(t) * E(Y(t) ** 2)
        below = proof.have(
            E(after) <= gain + 2 * E(slope * Y(t)), by=[pointwise, order, fair, step]
        )
        drift = proof.have(L1(after) & (E(after) <= gain), by=[exists, below, fair])
    with proof.assuming(within(k, low - 1, n)):
        falls = proof.have(implies(k >= low, c(k) >= 0), by=[proof.given[2]])
        sign = proof.have(_weighted(k) >= 0, by=[falls, kernel.unfold(S(k))])
    with proof.assuming(n >= low - 1):
        stopped = stopped_at_the_level(M=_weighted, a=1, x=0, d=lambda t: c(t) * E(Y(t) ** 2))
        bound = stopped.apply(proof, [empty, drift, sign])
        wider = each(k, low - 1, n, _weighted(k) < 1)
        narrower = each(k, low, n, _weighted(k) < 1)
        inside = proof.have(implies(wider, narrower), by=[kernel.specialize(wider, k)])
        some = proof.have(P(~narrower) <= P(~wider), by=[pointwise, inside])
    with proof.assuming(n < low):
        none = proof.have(P(~narrower) <= 0, by=[pointwise, proof.have(narrower)])
    return [bound, some, none, unfolding]


@lemma(
    given=[
        *_kolmogorov.given,
        ForAll(k, implies(~C(k), within(k, low - 1, n) & (_weighted(k) >= 1))),
    ],
    show=P(fails(C(k))) <= children(_kolmogorov.show)[1],
    name="kolmogorov-for-any-event",
)
def kolmogorov(proof: Proof) -> Reasons:
    below = inclusion(B=C, C=lambda k: implies(within(k, low, n), _weighted(k) < 1))
    return [_kolmogorov().apply(proof), below.apply(proof, [proof.given[-1], kernel.unfold(S(k))])]


def peak(end: Term) -> Term:
    return Greatest(Abs(S(j)), j, low - 1, end)


@lemma(
    given=[*_martingale, n >= low - 1],
    show=L1(peak(n) ** 2) & (E(peak(n) ** 2) <= 4 * E(S(n) ** 2)),
)
def doob(proof: Proof) -> Reasons:
    """Doob's inequality in the mean square, from a function of the path that falls on average."""

    def potential(end: Term) -> Term:
        return peak(end) ** 2 - 2 * (peak(end) * Abs(S(end)))

    def holds(end: Term) -> Term:
        return all_of([L1(peak(end) ** 2), L1(peak(end) * Abs(S(end))), E(potential(end)) <= 0])

    with proof.assuming(k >= low - 1):
        last = greatest_exceeds_terms(f=lambda j: Abs(S(j)), low=low - 1, last=k).apply(proof)
        last = proof.have(Abs(S(k)) <= peak(k), by=[proof.at(last, k)])
    above = proof.have(ForAll(k, implies(k >= low - 1, Abs(S(k)) <= peak(k))), by=[last])
    zero = proof.have(equal(peak(low - 1), 0), by=[unfolding, kernel.unfold(S(low - 1))])
    for nothing in (peak(low - 1) ** 2, peak(low - 1) * Abs(S(low - 1))):
        proof.have(L1(nothing), by=[zero, dominated(V=0)])
    start = proof.have(
        holds(low - 1), by=[proof.have(E(potential(low - 1)) <= 0, by=[pointwise, zero])]
    )
    claim = implies(k <= n, holds(k))
    with proof.assuming(k >= low - 1, claim, k + 1 <= n):
        step, before, after = (
            proof.at(proof.given[1], k + 1),
            proof.at(above, k),
            proof.at(above, k + 1),
        )
        moves = [before, kernel.unfold(S(k)), kernel.unfold(peak(k))]
        grown = proof.have(Abs(peak(k + 1)) <= Abs(peak(k)) + Abs(Y(k + 1)), by=moves)
        proof.have(
            L1(peak(k + 1) ** 2), by=[grown, step, integrable.below_a_sum(2)(U=peak(k), V=Y(k + 1))]
        )
        proof.have(L1(peak(k + 1) * Abs(S(k + 1))), by=[after, dominated(V=peak(k + 1) ** 2)])
        slope = ite(S(k) >= 0, peak(k), -peak(k))
        proof.have(L1(slope**2), by=[dominated(V=peak(k) ** 2)])
        fair = orthogonal_to_the_past(W=slope, U=Y(k + 1), G=F(k + 1)).apply(proof, [step])
        falls = E(potential(k + 1)) <= E(potential(k)) - 2 * E(slope * Y(k + 1))
        longer = proof.have(
            holds(k + 1), by=[proof.have(falls, by=[pointwise, fair, *moves]), fair]
        )
    end = proof.at(proof.induction(k, low - 1, claim, base=[start], step=[longer]), n)
    exists = proof.have(L1(S(n) ** 2), by=[end, proof.at(above, n), dominated(V=peak(n) ** 2)])
    square = E(peak(n) ** 2) <= 4 * E(S(n) ** 2) + 2 * E(potential(n))
    return [end, proof.have(square, by=[pointwise, end, exists])]
