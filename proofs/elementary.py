"""Facts about exp, for any terms, that the later chapters cite."""

from bounds.logic.writing import Proof, Reasons, equal, exp, implies, lemma, randoms

x, y, z = randoms("x y z")


@lemma(show=implies(x <= y, exp(x) <= exp(y)))
def exp_increases(proof: Proof) -> Reasons:
    return []


@lemma(show=implies(equal(z, x + y), equal(exp(z), exp(x) * exp(y))))
def exp_of_sum(proof: Proof) -> Reasons:
    return []


@lemma(show=2 + x**2 <= exp(x) + exp(-x))
def cosh_above_parabola(proof: Proof) -> Reasons:
    return []


@lemma(show=exp(x) * (1 - x) <= 1)
def exp_below_hyperbola(proof: Proof) -> Reasons:
    return []
