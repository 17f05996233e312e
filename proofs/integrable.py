"""Which variables have a p-th moment, if their parts do."""

from functools import cache

from bounds.logic.trusted import kernel, limits
from bounds.logic.writing import *
from bounds.terms import Binder, call

from .expectations import dominated, known_factor, rises

U, V, W, G = randoms("U V W G")
(Y,) = randoms("Y", arity=1)
(c,) = reals("c")
j, k, n, low = integers("j k n low")


def Lp(variable: Term, p: int) -> Term:
    return L1(variable if p == 1 else variable**p)


def _size(variable: Term, p: int) -> Term:
    return Abs(variable if p == 1 else variable**p)


def _by_domination(given: list[Term], variable: Term, p: int, larger: Term) -> Lemma:
    return Lemma("integrable", tuple(given), Lp(variable, p), lambda _: dominated(V=larger))


@cache
def below_a_sum(p: int) -> Lemma:
    given = [Abs(W) <= Abs(U) + Abs(V), Lp(U, p), Lp(V, p)]
    return _by_domination(given, W, p, 2**p * (_size(U, p) + _size(V, p)))


@cache
def bounded_factor(p: int) -> Lemma:
    given = [Abs(U) <= c, equal(W, U * V), Lp(V, p)]
    return _by_domination(given, W, p, c**p * _size(V, p))


@cache
def product(p: int) -> Lemma:
    given = [equal(W, U * V), Lp(U, 2 * p), Lp(V, 2 * p)]
    return _by_domination(given, W, p, U ** (2 * p) + V ** (2 * p))


@cache
def lower_moment(p: int, higher: int) -> Lemma:
    return _by_domination([Lp(U, higher)], U, p, 1 + _size(U, higher))


@cache
def fold(head: str, p: int) -> Lemma:
    """A sum, greatest or least of terms that have the moment."""

    def up_to(end: Term) -> Term:
        return Binder(head, (Y(j), j, low, end))

    start = low - 1 if head == "sum" else low

    def script(proof: Proof) -> Reasons:
        claim = implies(k <= n, Lp(up_to(k), p))
        with proof.assuming(n >= start):
            only = Number(0) if head == "sum" else Y(low)
            first = below_a_sum(p)(W=up_to(start), U=only, V=only).apply(
                proof, [kernel.unfold(up_to(start))]
            )
        with proof.assuming(k >= start, claim, k + 1 <= n):
            joined = below_a_sum(p)(W=up_to(k + 1), U=up_to(k), V=Y(k + 1))
            longer = joined.apply(proof, [kernel.unfold(up_to(k))])
        each_length = proof.induction(k, start, claim, base=[first], step=[longer])
        reasons = [proof.have(implies(n >= start, Lp(up_to(n), p)), by=[each_length])]
        if head == "sum":
            with proof.assuming(n < low):
                empty = below_a_sum(p)(W=up_to(n), U=0, V=0)
                reasons.append(empty.apply(proof, [kernel.unfold(up_to(n))]))
        return reasons

    given = [each(j, low, n, Lp(Y(j), p)), *([] if head == "sum" else [n >= low])]
    return Lemma("integrable", tuple(given), Lp(up_to(n), p), script)


@lemma(given=[L1(U**2)], show=L1(Given(U, G) ** 2), name="integrable")
def conditional_square(proof: Proof) -> Reasons:
    """Clipped, the conditional mean is a known weight, and its mean square is at most U's."""
    mean, cap = Given(U, G), Max(n, 0)
    clipped = Max(-cap, Min(mean, cap))
    proof.have(L1(U), by=[lower_moment(1, 2)])
    proof.have(L1(clipped * U), by=[bounded_factor(1)(U=clipped, V=U, c=cap)])
    proof.have(L1(clipped**2), by=[dominated(V=cap**2)])
    same = proof.have(HasMean(clipped * mean, E(clipped * U)), by=[known_factor])
    below = E(clipped**2) <= E(U**2) + 2 * E(clipped * mean) - 2 * E(clipped * U)
    smaller = proof.have(below, by=[pointwise, same])
    bounded = proof.have(ForAll(n, L1(clipped**2) & (E(clipped**2) <= E(U**2))), by=[smaller, same])
    rising = rises(proof, n, clipped**2, mean**2, call("ceil", Abs(mean)))
    return [bounded, kernel.cut(rising, limits.monotone(n, clipped**2, mean**2, E(U**2)))]
