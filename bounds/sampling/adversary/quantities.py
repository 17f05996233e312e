"""What can be said of one closed quantity without drawing a sample."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache, reduce

from bounds.numerics.constants import plus
from bounds.numerics.rigorous import Value, value
from bounds.sampling.adversary.assessments import Extent
from bounds.sampling.adversary.membership import affine_parts
from bounds.sampling.adversary.settings import Setting, closed
from bounds.sampling.bandits.expected_pulls import enclose_play
from bounds.sampling.bandits.plays import play_of, turn_counts
from bounds.sampling.exact.model import PLAYS
from bounds.sampling.exact.values import enclose, prepare
from bounds.sampling.montecarlo.draws import cost
from bounds.terms import ONE, ZERO, Apply, Number, Symbol, Term, call, replace, subterms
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
    return _committed(term) if found is None else found


def _committed(term: Apply) -> Value | None:
    """Committing to one of two arms, from the probability that each total is the larger."""
    play = play_of(term)
    commits = play.rule and play.rule.commits and play.horizon >= 2 * play.turns
    if not (commits and play.is_exact and len(play.arms) == 2):
        return None
    arms = {
        x: law for x, law in zip("AB", items(term.args[1]), strict=True) if isinstance(law, Apply)
    }
    lead = call("total", Symbol("A"), play.turns) - call("total", Symbol("B"), play.turns)
    p, q = (enclose(call("P", wins), arms, OUTCOMES) for wins in (lead >= 0, lead < 0))
    if p is None or q is None:
        return None
    (a, b), rest = play.scores, play.horizon - 2 * play.turns
    total = play.turns * (a + b) + rest * (a * Symbol("p") + b * Symbol("q"))
    return value(total, {"p": p, "q": q})


def extent_of(term: Apply) -> Extent | None:
    """A range that needs no knowledge of the laws, beyond the means of the arms."""
    ends = (ZERO, ONE) if term.head == "P" else _ends_of_play(term) if term.head in PLAYS else None
    return ends and (value(ends[0]), value(ends[1]))


@lru_cache(64)
def _ends_of_play(term: Apply) -> tuple[Term, Term] | None:
    """The opening and the random rounds must count. The rest may count in full or not at all."""
    play = play_of(term)
    arms, opening, horizon = len(play.arms), play.opening, play.horizon
    random = play.rule.explorations(opening, horizon) if play.rule else ZERO
    pairs = zip(play.scores, turn_counts(opening, arms), strict=True)
    least = reduce(plus, (score * (pulls + random / arms) for score, pulls in pairs))
    most = least + (horizon - opening - random) * call("max", 0, *play.scores)
    return (least, most) if play.is_exact else None


def seconds_a_sample(term: Apply, variables: Mapping[str, Apply]) -> float:
    """By a model, never by a clock, so that a seed repeats."""
    if term.head in PLAYS:
        from bounds.sampling.bandits.engines import engine_for

        return engine_for(play_of(term)).seconds
    model = prepare(term, variables, OUTCOMES, approximate=lambda inner: Number(1)).model
    return SECONDS_A_DRAW * (cost(model) + 5)
