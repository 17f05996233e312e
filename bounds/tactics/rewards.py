"""Shows that the arms of one game are of the class that a general theorem asks for."""

from bounds.logic.expectation import linearity
from bounds.logic.failures import Unproved
from bounds.logic.matching import match, parts
from bounds.logic.proof import Proof, Reason
from bounds.logic.trusted import bandits, kernel
from bounds.logic.trusted.games import Game
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import HasMean, SubG, randoms, reals
from bounds.logic.trusted.syntax import body_at, implies, unused
from bounds.proofs.bounded import hoeffding_lemma
from bounds.proofs.subgaussian import gaussian_subgaussian, subgaussian_rewritten
from bounds.terms import TRUE, Apply, Binder, Number, Term, all_of, as_term, children, is_a, symbols
from bounds.terms.errors import Refused
from bounds.vocabulary.laws import LAWS

(Y,) = randoms("Y")
(v,) = reals("v")


def variance_proxy(arm: Apply) -> Term | None:
    """A v for which the arm's rewards are sqrt(v)-subgaussian about their mean."""
    law = LAWS[arm.head]
    if law.low and law.high:
        return (as_term(law.high(*arm.args)) - law.low(*arm.args)) ** 2 / 4
    return as_term(law.variance_proxy(*arm.args)) if law.variance_proxy else None


def of_rewards(proof: Proof, game: Game, universal: Binder) -> Theorem:
    """A statement about every reward of one arm, or of each arm, from the facts of the laws."""
    index = unused(universal.index, symbols(all_of([universal, *proof.given])))
    arms = range(1, len(game.arms) + 1)
    if is_a(universal.body, "implies"):
        rows = (children(body_at(universal, Number(arm)))[1] for arm in arms)
        facts = [of_rewards(proof, game, row) for row in rows if isinstance(row, Binder)]
    else:
        body, rewards = body_at(universal, index), game.tables[bandits.X]
        named = (arm for arm in arms if rewards(arm, index) in parts(body))
        facts = [_of_one_reward(proof, game, arm, index, body) for arm in named]
    try:
        anywhere = kernel.smt(implies(TRUE, body_at(universal, index)), facts)
    except Refused:
        raise Unproved(universal) from None
    return kernel.detach(universal, [kernel.generalize(index, anywhere)])


def _of_one_reward(proof: Proof, game: Game, arm: int, pull: Term, goal: Term) -> Theorem:
    law, mean = game.arms[arm - 1], game.means[arm - 1]
    facts: list[Reason] = [
        kernel.detach(body_at(fact, pull), [kernel.assume(fact), kernel.specialize(fact, pull)])
        for fact in game.laws[arm - 1]
    ]
    if match(SubG(Y, v), goal, {Y, v}) is None:
        return proof.show(goal, facts)
    if (variance := variance_proxy(law)) is None:
        raise Unproved(goal)
    noise, support = game.tables[bandits.X](arm, pull) - mean, LAWS[law.head]
    if support.low and support.high:
        low, high = (end(*law.args) - mean for end in (support.low, support.high))
        variance = (high - low) ** 2 / 4
        facts += [proof.show(HasMean(noise, 0), [*facts, linearity]), hoeffding_lemma]
    elif not support.is_class:
        facts.append(gaussian_subgaussian)
    light = proof.show(SubG(noise, variance), facts)
    return proof.show(goal, [light, subgaussian_rewritten(W=noise, w=variance)])
