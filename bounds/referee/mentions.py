"""How a formula stands in its sentence, and so how long it holds and what it overrides."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bounds.language.claims import Place
from bounds.readers.cursor import Items
from bounds.referee import ordinary
from bounds.referee.cues import Cue
from bounds.referee.properties import Property
from bounds.referee.prose import Tone
from bounds.referee.qualities import NOTHING, Description
from bounds.referee.ranges import (
    Restriction,
    bounds_in,
    bounds_on,
    contradict,
    is_a_parity,
    is_integrality,
)
from bounds.referee.scope import BlockRole, Force, Lifetime, Premise, Scope, is_a_membership
from bounds.referee.skeletons import is_unknown
from bounds.terms import TRUE, heads

INTRODUCING = (Cue.LET, Cue.DEFINE)
LASTING = (*INTRODUCING, Cue.ASSUME, Cue.WHERE, Cue.NONE)
HYPOTHETICAL = (*INTRODUCING, Cue.ASSUME, Cue.IF, Cue.FOR, Cue.ANY, Cue.WITH, Cue.WHERE)
QUANTIFYING = (Cue.FOR, Cue.ANY)
_VARIABLES = frozenset("ijkstuvxyz")  # A value that one of these is given is for the moment.


@dataclass(frozen=True)
class Mention:
    cue: Cue
    tone: Tone
    place: Place | None
    leads_to_a_display: bool = False
    description: Description = NOTHING
    is_displayed: bool = False
    properties: Sequence[Property] = ()
    quantified: frozenset[str] = frozenset()  # The letters of its sentence's `for all`.
    particular: frozenset[str] = frozenset()  # Those of its `for some` and `for every odd`.
    is_a_case: bool = False  # It holds only under a condition beside it.
    conditions: tuple[Items, ...] = ()  # Those of its case. None if it says `otherwise`.
    is_of_a_law: bool = False  # It is the range of a quoted inequality.
    restricts: bool = False  # It is part of a quantifier, as in `for every i with a_i > 0`.

    @property
    def caveat(self) -> str:
        """Why the formula may not be asserted."""
        if self.tone.hedge:
            return f'the sentence says "{self.tone.hedge}"'
        if self.cue is Cue.EITHER:
            return "it is one of two alternatives"
        return "the text asks for it rather than asserts it" if self.cue is Cue.WISH else ""


def declared_by(fact: Premise) -> str:
    """The name that a fact introduces: `let k <= n` says nothing new of `n`."""
    return next((bound.name for bound in bounds_in(fact.formula)), min(fact.subjects))


def is_assumed(fact: Premise, mention: Mention, scope: Scope) -> bool:
    """Whether a proof may use a fact. Of conclusions, only a range or a new name's value."""
    cue, tone, is_numeric = mention.cue, mention.tone, len(fact.names) == 1
    if cue is Cue.THEN:
        is_a_range = is_numeric and bool(bounds_in(fact.formula)) and not fact.defines
        is_new = bool(fact.defines) and not is_numeric and fact.defines not in scope
        is_settled = scope.definition(declared_by(fact)) is not None
        return (is_a_range or is_new) and not (is_settled or tone.is_conditional or tone.hedge)
    if cue is Cue.ASIDE:
        return bool(fact.defines) and not is_numeric
    return cue not in (Cue.WISH, Cue.EITHER)


def lifetime_of(
    fact: Premise,
    mention: Mention,
    known: Sequence[Premise],
    scope: Scope,
    *,
    is_a_first_value: bool,
) -> Lifetime:
    """How long a fact holds, given what is already `known` of its name."""
    cue, tone, is_numeric = mention.cue, mention.tone, len(fact.names) == 1
    is_a_value = bool(fact.defines) and is_numeric
    if tone.in_passing or cue is Cue.IF or (is_a_value and cue in (Cue.NONE, Cue.SINCE, Cue.AT)):
        return Lifetime.SENTENCE
    if mention.is_a_case:
        return Lifetime.SENTENCE
    if is_a_value and scope.setting is BlockRole.ALGORITHM and fact.defines in fact.topics:
        return Lifetime.PARAGRAPH  # A counter's first value.
    local = Lifetime.SECTION if scope.blocks else Lifetime.PARAGRAPH
    if "!=" in heads(fact.formula) and fact.is_weak:
        return local
    if fact.parameters and fact.defines:
        if is_a_value and not is_a_first_value:  # `Let every loss be 1` starts an example.
            return local
        is_a_sequence = all(re.fullmatch("[a-z]+:_#", topic) for topic in fact.topics)
        is_a_notion = scope.setting is BlockRole.DEFINITION and not is_a_sequence
        return Lifetime.DOCUMENT if is_a_notion else Lifetime.CHAPTER
    if fact.defines and fact.indices and cue is Cue.THEN and not (tone.concludes or is_a_value):
        return Lifetime.CHAPTER  # `In each round, the learner plays A_t = ...`
    if cue in QUANTIFYING and (fact.defines or not all(old.is_weak for old in known)):
        return Lifetime.SENTENCE if mention.leads_to_a_display else Lifetime.PARAGRAPH
    if mention.is_of_a_law:
        return Lifetime.PARAGRAPH
    if is_a_membership(fact) and not mention.restricts:
        return Lifetime.SECTION if fact.is_weak and not fact.parameters else Lifetime.CHAPTER
    is_casual = cue not in LASTING or (cue is Cue.NONE and not fact.defines)
    if is_casual and any(map(is_unknown, fact.subjects)):
        return local
    if cue in (Cue.THEN, Cue.SINCE) and is_numeric and not known:
        return Lifetime.CHAPTER  # `The gap satisfies 0 < Delta < 1` introduces it.
    if fact.is_weak and (known or is_a_value or cue is not Cue.WITH or mention.leads_to_a_display):
        return local if is_a_value or (known and cue not in QUANTIFYING) else Lifetime.SECTION
    if tone.for_good:
        return Lifetime.DOCUMENT
    if not fact.defines and any(map(is_unknown, fact.names)):
        return lifetime_of_a_quality(mention, scope)
    is_redefined = is_a_value and (known or ordinary.use_of(fact.defines))
    is_special_case = is_redefined or fact.defines in _VARIABLES
    is_shadowing = cue in INTRODUCING and not fact.defines and any(map(scope.is_outer, known))
    return (
        Lifetime.SECTION
        if tone.for_the_section or is_special_case or is_shadowing
        else Lifetime.CHAPTER
    )


def lifetime_of_a_quality(mention: Mention, scope: Scope) -> Lifetime:
    """Of what is assumed of a function or a sequence, whose letter a long text uses for many."""
    if mention.cue is Cue.IF or mention.tone.in_passing:
        return Lifetime.SENTENCE
    if mention.tone.for_good:
        return Lifetime.CHAPTER
    if scope.setting is BlockRole.DEFINITION or mention.tone.names_a_notion:
        return Lifetime.PARAGRAPH
    if scope.setting is BlockRole.ASSUMPTION:
        return Lifetime.CHAPTER
    return Lifetime.TOPIC if mention.cue in LASTING else Lifetime.SECTION


def _frees(
    new: Premise, bounds: Sequence[Restriction], old: Premise, cue: Cue, scope: Scope
) -> bool:
    """Whether a name gets a whole new range, though without a word such as `let`."""
    is_earlier = old.time <= scope.sections[-1].time
    numeric = [bound for bound in bounds if bound.number is not None]
    is_whole = new.formula == TRUE or {True, False} <= {bound.is_lower for bound in numeric}
    if old.defines:
        is_a_sign = any(bound.is_lower and bound.number == 0 for bound in numeric)
        return is_earlier and cue in (Cue.FOR, Cue.WITH) and (is_whole or is_a_sign)
    is_said = cue is Cue.FOR or (is_earlier and cue in (*LASTING, Cue.WITH))
    return is_whole and is_said and len(old.names) == 1 and not is_integrality(old.formula)


def overrides(
    new: Premise, together: Sequence[Premise], old: Premise, cue: Cue, scope: Scope
) -> bool:
    """Whether `new`, said `together` with others, takes the place of `old`."""
    if new.defines:
        return new.defines in old.subjects and (len(old.subjects) == 1 or not old.is_pinned)
    is_repeated = (new.formula, new.subjects, new.force) == (old.formula, old.subjects, old.force)
    if is_repeated or contradict(new.formula, old.formula):
        return not is_repeated or new.is_pinned or not old.is_pinned
    name = declared_by(new)
    bounds = bounds_on(name, [fact.formula for fact in together])
    starts_afresh = cue in (*INTRODUCING, Cue.ANY) or (cue is Cue.FOR and old.is_weak)
    starts_afresh |= _frees(new, bounds, old, cue, scope)
    if not starts_afresh or old.is_pinned or name not in old.subjects:
        return False
    if is_integrality(new.formula):
        return bool(old.defines) or is_a_parity(old.formula)
    if is_integrality(old.formula):
        is_real = new.formula == TRUE or any(b.sign == ">" and b.number == 0 for b in bounds)
        return is_real and not any(is_integrality(fact.formula) for fact in together)
    if len(new.names) > 1 and len(old.names) == 1 and old.force is Force.GIVEN and not old.is_weak:
        return False  # `Let m >= 1/eps` leaves `m >= 1` standing.
    if new.formula == TRUE or old.is_weak or old.defines or any(b.is_lower for b in bounds):
        return True
    return any(bound.is_upper for bound in bounds_on(name, [old.formula]))
