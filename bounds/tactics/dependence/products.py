"""The means of products of many factors, and of the exponentials of sums."""

from __future__ import annotations

from collections.abc import Callable

from bounds.logic.lemmas import Lemma
from bounds.logic.quantifiers import supposing
from bounds.logic.trusted import kernel
from bounds.logic.trusted.distributions import mean_of
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import PAST
from bounds.logic.trusted.syntax import L1, E, is_fixed
from bounds.proofs import increments, supermartingales
from bounds.proofs.walks import Rounds
from bounds.tactics.dependence import cells, martingales
from bounds.tactics.dependence.ranges import Ceilings
from bounds.tactics.dependence.setting import ModelProof
from bounds.tactics.dependence.shapes import counted, reduced
from bounds.terms import ONE, Apply, Binder, Term, children, equal, is_a, replace
from bounds.terms.errors import Refused


def recursion(rounds: Rounds, so_far: Binder) -> list[Theorem]:
    """Of a fold up to the rounds' index: its start, and its last term apart."""
    return [
        kernel.unfold(so_far.between(rounds.low, end - 1)) for end in (rounds.low, rounds.index)
    ]


def fair_factor(proof: ModelProof, rounds: Rounds, factor: Term) -> Theorem:
    """An exponential whose drift pays for its noise, or a stake on one term."""
    past = PAST(rounds.index)
    if is_a(factor, "exp"):
        (exponent,) = children(factor)
        fair = martingales.fair_exponent(proof, rounds, exponent, ONE)
        return martingales.weakened(proof, fair, ONE * exponent, exponent, past)
    found = martingales.differences(proof, factor, rounds.index)
    step = found.steps[0]
    if (lemma := increments.fair_line(step.general_law)) is None:
        raise Refused(f"{step.cell} is not bounded below")
    fair = step.fair(proof, lemma, z=found.drift)
    return supermartingales.smaller_factor(U=found.drift + step.term, Q=factor, G=past).apply(
        proof, [fair]
    )


def exists(proof: ModelProof, variable: Term) -> Theorem:
    return kernel.detach(L1(variable), [mean(proof, variable)])


def mean(proof: ModelProof, variable: Term, *, exact: bool = False) -> Theorem:
    """That it is integrable, and a bound on its mean or the mean. `exact` prefers the mean."""
    if L1(variable) in (fact.conclusion for fact in proof.assumed[len(proof.given) :]):
        raise Refused(f"{variable} is the product so far")
    match variable:
        case Binder(head="prod", limits=(low, high)) if is_fixed(low + high):
            rounds = Rounds(proof.fresh("t", variable), low, high)
            return proof.first(lambda way: way(proof, rounds, variable), (_exactly, _at_most_one))
        case Apply("exp", (exponent,)):
            total = martingales.running_sum(proof, exponent, exactly=True)
            if is_fixed(total.low + total.end):
                ways = (_generating, _bounded) if exact else (_bounded, _generating)
                return proof.first(lambda way: way(proof, exponent, total), ways)
    raise Refused(f"{variable} is not a product")


def _multiplied(
    proof: ModelProof,
    rounds: Rounds,
    M: Term,
    L: Term,
    m: Term,
    d: Term,
    grows: Callable[[Term], Theorem],
    *by: Theorem,
) -> Theorem:
    """Each factor L of M multiplies the mean by d, which makes it m."""
    before = rounds.table(M)(rounds.index - 1)
    each = rounds.each(proof, lambda: supposing(proof, L1(before), lambda: grows(before)))
    tables = {name: rounds.table(x) for name, x in {"M": M, "L": L, "m": m, "d": d}.items()}
    lemma = supermartingales.mean_of_product(low=rounds.low, n=rounds.last, **tables)
    return proof.note(lemma.apply(proof, [each, *by]), lemma.name)


def _exactly(proof: ModelProof, rounds: Rounds, fold: Binder) -> Theorem:
    t, factor = rounds.index, fold.at(rounds.index)
    now = cells.cells(proof, factor)
    d = reduced(replace(factor, {x: mean_of(cells.increment(proof, x).law) for x in now}))
    if not (now and is_fixed(d)):
        raise Refused(f"the mean of {factor} is not fixed")
    M, m = fold.between(rounds.low, t), Binder("prod", (d, t, rounds.low, t))
    facts = [*recursion(rounds, M), *recursion(rounds, m)]

    def grows(before: Term) -> Theorem:
        return proof.show(L1(before * factor) & equal(E(before * factor), d * E(before)))

    return _multiplied(proof, rounds, M, factor, ONE if d == ONE else m, d, grows, *facts)


def _at_most_one(proof: ModelProof, rounds: Rounds, fold: Binder) -> Theorem:
    M = fold.between(rounds.low, rounds.index)
    fair = rounds.each(proof, lambda: fair_factor(proof, rounds, fold.at(rounds.index)))
    lemma = supermartingales.mean_fortune(
        M=rounds.table(M), L=fold.at, F=PAST, low=rounds.low, n=rounds.last
    )
    return proof.note(lemma.apply(proof, [fair, *recursion(rounds, M)]), lemma.name)


def _generating(proof: ModelProof, exponent: Term, total: martingales.RunningSum) -> Theorem:
    """Exactly, for a named law."""
    rounds, t = Rounds(total.index, total.low, total.end), total.index
    step, *others = martingales.differences(proof, total.summand, t).steps
    if others or (cumulant := increments.cumulant_of(step.law, step.weight)) is None:
        raise Refused("the generating function is not known")
    Z = step.weight * step.cell - cumulant
    if not is_fixed(level := counted(exponent - rounds.total(Z, total.end))):
        raise Refused(f"{level} is not fixed")
    fair = rounds.each(
        proof, lambda: step.fair(proof, increments.exactly_fair(step.general_law), s=cumulant)
    )
    return _grown(proof, supermartingales.exact_growth, rounds, Z, fair, exponent, level)


def _grown(
    proof: ModelProof,
    lemma: Lemma,
    rounds: Rounds,
    Z: Term,
    fair: Theorem,
    exponent: Term,
    level: Term,
) -> Theorem:
    instance = lemma(Z=rounds.table(Z), F=PAST, low=rounds.low, n=rounds.last, Q=exponent, a=level)
    return proof.note(instance.apply(proof, [fair]), lemma.name)


def _bounded(proof: ModelProof, exponent: Term, total: martingales.RunningSum) -> Theorem:
    rounds, t = Rounds(total.index, total.low, total.end), total.index
    found = martingales.differences(proof, total.summand, t)

    def by(chosen: list[martingales.Bet]) -> Theorem:
        with proof.assuming(rounds.holds(t, rounds.low)):
            steps = martingales.martingale(
                rounds, found, chosen, martingales.scale_for(proof, chosen, rounds)
            )
        Z = ONE * steps.step - steps.psi(ONE) * steps.variance
        U = rounds.total(Z, total.end)
        if (level := Ceilings(proof).high(counted(exponent - U))) is None:
            raise Refused("the variance is not bounded")
        fair = rounds.each(proof, lambda: steps.fair(proof, ONE))
        return _grown(
            proof, supermartingales.mean_growth, rounds, Z, fair, exponent, counted(level)
        )

    with proof.assuming(rounds.holds(t, rounds.low)):
        options = [*martingales.bets(proof, found)]
    return proof.first(by, options)
