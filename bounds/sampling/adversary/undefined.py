"""Looks for a setting at which a moment does not exist, or a random term is undefined."""

from __future__ import annotations

from contextlib import suppress

from bounds.language.claims import QUANTITIES
from bounds.language.domains import obligations
from bounds.sampling.adversary.confirmation import Finding, undefined_at
from bounds.sampling.adversary.measurement import GLANCE, Measurement
from bounds.sampling.adversary.quantities import OUTCOMES, concrete
from bounds.sampling.adversary.search import Adversary
from bounds.sampling.adversary.settings import Member, SearchSpace, Setting
from bounds.sampling.adversary.witnesses import HEAVIEST, families_of
from bounds.sampling.bandits.plays import play_of
from bounds.sampling.exact.model import PLAYS
from bounds.sampling.exact.values import prepare
from bounds.terms import Apply, Number, Term, heads, subterms
from bounds.terms.errors import BoundsError, Undecided, Undefined
from bounds.vocabulary.laws import LAWS

REACHES = tuple(map(Number, (1, 9, 999)))  # A heavy-tailed law gets heavier with its reach.


def find_undefined(adversary: Adversary, rows: int) -> Finding | None:
    space = adversary.space
    needs = [need.condition for need in obligations(space.claim)]
    random = [need for need in needs if not space.claim.is_plain(need)]
    if not (random or _may_diverge(space)):
        return None
    needs_values = any(heads(need) & QUANTITIES for need in random)
    drawn = space.settings(space.draw(rows, adversary.rng, spread=2))
    heavier = (_heavier(x, REACHES[k % 3]) if k % 2 else x for k, x in enumerate(drawn) if x)
    for setting in dict.fromkeys(heavier):
        if setting and (needs_values or _seems_undefined(setting)):
            try:
                with suppress(Undecided):
                    Measurement(setting, GLANCE).assess()  # This heeds the guards.
            except Undefined as error:
                if finding := undefined_at(setting, error):
                    return finding
    return None


def _may_diverge(space: SearchSpace) -> bool:
    used = heads(space.statement)
    laws = [LAWS[law.head] for law in space.claim.variables.values()]
    unbounded = any(not (law.low and law.high) for law in laws)
    heavy_arms = any(LAWS[head].moments_below for head in used & LAWS.keys())
    return heavy_arms or (unbounded and bool(used & {"E", "Var"}))


def _heavier(setting: Setting, reach: Term) -> Setting | None:
    space, members = setting.space, dict(setting.members)
    for name, law_class in space.classes.items():
        heavy = [family for family in HEAVIEST if family in families_of(law_class)]
        if heavy and name in space.claim.variables:  # Any arm has a mean.
            members[name] = Member(heavy[0], reach)
    return space.setting(setting.point, members)


def _seems_undefined(setting: Setting) -> bool:
    """A quick screen, which computes no values."""
    for part in subterms(setting.space.statement):
        if isinstance(part, Apply) and part.head in QUANTITIES:
            term, variables = concrete(part, setting)
            try:
                if part.head in PLAYS:
                    play_of(term)
                else:
                    prepare(term, variables, OUTCOMES).check_existence()
            except Undecided:
                continue
            except (
                BoundsError
            ):  # Also if it speaks of the index of a sum, which the measurement unrolls.
                return True
    return False
