"""What can be said of one closed quantity without drawing a sample."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache, reduce

from bounds.numerics.constants import ONE, ZERO, floor, plus
from bounds.numerics.rigorous import Value, value
from bounds.sampling.adversary.assessments import Extent
from bounds.sampling.adversary.membership import affine_parts
from bounds.sampling.adversary.settings import Setting, closed
from bounds.sampling.bandits.exact import enclose_play
from bounds.sampling.bandits.plays import play_of, quantity_of, turn_counts
from bounds.sampling.exact.model import PLAYS
from bounds.sampling.exact.values import enclose, prepare
from bounds.sampling.montecarlo.draws import cost
from bounds.terms import Apply, Number, Symbol, Term, call, replace, subterms
from bounds.vocabulary.laws import items

OUTCOMES = 300  # The most that an exact value may go through.
SECONDS_A_DRAW = 4e-8


def concrete(quantity: Apply, setting: Setting) -> tuple[Apply, dict[str, Apply]]:
    """The quantity at the setting, over named laws alone."""
    term, variables = closed(quantity, setting.known), dict(setting.variables)
    for name, law in setting.variables.items():
        if parts := affine_parts(law):
            variables[name], shift, scale = parts
            term = term.rebuilt(_shifted(arg, name, shift, scale) for arg in term.args)
    return term, variables


def _shifted(term: Term, name: str, shift: Term, scale: Term) -> Term:
    meanings: dict[Term, Term] = {Symbol(name): shift + scale * Symbol(name)}
    for part in subterms(term):
        match part:
            case Apply("mean" | "total" | "maximum" as head, (Symbol(x), count)) if x == name:
                meanings[part] = (count if head == "total" else 1) * shift + scale * part
    return replace(term, meanings)


def exact_value(term: Apply, variables: Mapping[str, Apply]) -> Value | None:
    if term.head not in PLAYS:
        return enclose(term, variables, OUTCOMES)
    found = enclose_play(term)
    return _duel(term) if found is None else found


def _duel(term: Apply) -> Value | None:
    """ETC on two arms, from the probability that each total is the larger."""
    quantity = quantity_of(term)
    if not (quantity.is_exact and quantity.policy.head == "ETC" and len(quantity.arms) == 2):
        return None
    (turns,), (first, second) = quantity.policy.args, items(term.args[1])
    assert isinstance(first, Apply) and isinstance(second, Apply)
    lead = call("total", Symbol("A"), turns) - call("total", Symbol("B"), turns)
    probabilities = {
        name: enclose(call("P", wins), {"A": first, "B": second}, OUTCOMES)
        for name, wins in (("p", lead >= 0), ("q", lead < 0))
    }
    known = {
        name: probability for name, probability in probabilities.items() if probability is not None
    }
    if len(known) < 2:
        return None
    a, b = quantity.scores
    rest = quantity.horizon - 2 * turns
    return value(turns * (a + b) + rest * (a * Symbol("p") + b * Symbol("q")), known)


def extent_of(term: Apply) -> Extent | None:
    """A range that needs no knowledge of the laws, beyond the means of the arms."""
    ends = (ZERO, ONE) if term.head == "P" else _ends_of_play(term) if term.head in PLAYS else None
    return ends and (value(ends[0]), value(ends[1]))


@lru_cache(64)
def _ends_of_play(term: Apply) -> tuple[Term, Term] | None:
    """The opening and the random rounds must count. The rest may count in full or not at all."""
    quantity = quantity_of(term)
    policy, arms, horizon = quantity.policy, len(quantity.arms), quantity.horizon
    opening = min(horizon, arms * (floor(policy.args[0]) if policy.head == "ETC" else 1))
    random = _random_rounds(policy, opening, horizon)
    pairs = zip(quantity.scores, turn_counts(opening, arms), strict=True)
    least = reduce(plus, (score * (pulls + random / arms) for score, pulls in pairs))
    most = least + (horizon - opening - random) * call("max", 0, *quantity.scores)
    return (least, most) if quantity.is_exact else None


def _random_rounds(policy: Apply, opening: int, horizon: int) -> Term:
    """At most the expected number of rounds that pull an arm at random."""
    match policy:
        case Apply("EpsilonGreedy", (eps,)):
            return eps * (horizon - opening)
        case Apply("DecayingGreedy", (c,)):  # The integral of min(1, c/t) is below its sum.
            bend = call("min", call("max", c, opening + 1), horizon + 1)
            return bend - (opening + 1) + c * call("log", (horizon + 1) / bend)
    return ZERO


def seconds_a_sample(term: Apply, variables: Mapping[str, Apply]) -> float:
    """By a model, never by a clock, so that a seed repeats."""
    if term.head in PLAYS:
        from bounds.sampling.bandits.engines import engine_for

        return engine_for(play_of(term)).seconds
    model = prepare(term, variables, OUTCOMES, approximate=lambda inner: Number(1)).model
    return SECONDS_A_DRAW * (cost(model) + 5)
