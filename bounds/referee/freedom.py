"""Decides which names a counterexample may choose, and within what it must choose them.

This is where false alarms are prevented: a name is free only if nothing near or far in the text
suggests that its value is settled elsewhere.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from bounds.language.claims import Claim
from bounds.language.terms import TRUE, Apply, Name, Number, Term, call, heads
from bounds.readers import names
from bounds.readers.names import Kind
from bounds.referee import ordinary
from bounds.referee.ordinary import Use
from bounds.referee.ranges import (
    bounds_in,
    bounds_on,
    contradict,
    is_a_law,
    is_integrality,
    occurrences,
)
from bounds.referee.scope import Fact, Force

NEARBY, REMOTE = 25, 80  # Sentences.
_CONSULTED = 12  # Facts about a name on each side of the step.
_KINDS = {
    Kind.PROBABILITY: "a probability",
    Kind.INDICATOR: "an indicator",
    Kind.EXPECTATION: "an expectation",
    Kind.MOMENT: "an expectation",
    Kind.NORM: "a norm or divergence",
    Kind.SUM: "a sum of unknown terms",
    Kind.OTHER: "an unknown term",
}


@dataclass(frozen=True)
class Freedom:
    facts: Sequence[Fact]  # Those in scope that bear on the step.
    history: Mapping[str, Sequence[Fact]]  # All that the document says of each name.
    time: int
    is_a_level: bool  # Whether the text speaks of a probability `1 - delta`.

    @cached_property
    def given(self) -> list[Term]:
        return [fact.formula for fact in self.facts if fact.force is Force.GIVEN]

    @cached_property
    def definitions(self) -> dict[str, Fact]:
        return {f.defines: f for f in self.facts if f.defines and f.force is Force.GIVEN}

    def about(self, name: str) -> list[Fact]:
        return [fact for fact in self.facts if name in fact.subjects]

    def elsewhere(self, name: str) -> list[Fact]:
        """What the text says of a name around the step, outside the step's scope."""
        said = self.history.get(name, ())
        at = bisect_left(said, self.time, key=lambda fact: fact.time)
        return [f for f in said[max(at - _CONSULTED, 0) : at + _CONSULTED] if f not in self.facts]

    def is_ranged(self, name: str, asking: frozenset[str] = frozenset()) -> bool:
        """Whether the text bounds a name from below, or says that it may have either sign."""
        if name in asking or len(asking) > 6:
            return False
        for fact in self.about(name):
            if fact.force is not Force.GIVEN:
                continue
            if fact.formula == TRUE or heads(fact.formula) & {"abs", "or"}:
                return True
            for bound in bounds_on(name, [fact.formula]):
                is_negative = bound.is_upper and bound.number is not None and bound.number <= 0
                others = (self.is_ranged(other, asking | {name}) for other in bound.limit.names)
                if is_negative or (bound.is_lower and all(others)):
                    return True
        return False

    def is_mentioned(self, name: str) -> bool:
        """Whether the text bounds a name at all, as `a < b` does."""
        return self.is_ranged(name) or bool(bounds_on(name, self.given))

    def why_fixed(self, name: str, asking: frozenset[str] = frozenset()) -> str:
        """Why no counterexample may choose `name`. Nothing if one may."""
        if names.is_unknown(name):
            return f"`{name}` is {_KINDS[names.kind_of(name)]}"
        if name in asking or len(asking) > 6:
            return ""
        for fact in self.about(name):
            if fact.force is Force.FIXED and name not in self.definitions:
                return f"`{name}` {fact.note}"
            if fact.force is Force.GIVEN:
                for other in sorted(fact.names - {name}):
                    if reason := self.why_fixed(other, asking | {name}):
                        return reason
            elif fact.defines and name not in self.definitions and not fact.names <= self.names:
                return f"`{name}` is set by an equation nearby"
        if name in self.definitions or self.is_ranged(name):
            return ""
        use = ordinary.use_of(name)
        is_whole = call("integer", Name(name)) in self.given
        if use is None and not is_whole and not self.is_mentioned(name):
            return f"the text gives no range for `{name}`"
        for fact in self.elsewhere(name):
            is_near = abs(fact.time - self.time) <= NEARBY
            if (fact.defines or fact.force is Force.FIXED) and use is not Use.GAP:  # noqa: SIM102
                if is_near or use not in (Use.HORIZON, Use.LEVEL):
                    return f"`{name}` is set elsewhere, outside this step's scope"
        return ""

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset[str]().union(*(f.names for f in self.facts if f.force is Force.GIVEN))

    def precautions(self, free: Set[str], known: Set[str]) -> list[Term]:
        """What a counterexample must also meet, though no proof may assume it."""
        found = [f.formula for f in self.facts if f.force is Force.DOUBT and f.names <= known]
        for name in sorted(free):
            x, stated = Name(name), [f for f in self.about(name) if f.force is Force.GIVEN]
            declared = max((fact.time for fact in stated), default=-1)
            is_ranged = self.is_ranged(name)
            for fact in self.elsewhere(name):
                if fact.names <= known and fact.force is not Force.FIXED:
                    is_link = len(fact.names) > 1 and not is_a_law(fact.formula)
                    is_near = declared < fact.time and self.time - NEARBY <= fact.time < self.time
                    if (is_link and (declared < fact.time < self.time or not is_ranged)) or (
                        is_near and not is_ranged
                    ):
                        found.append(fact.formula)
            formulas = [fact.formula for fact in stated]
            if self.counts(name, formulas):
                found.append(call("integer", x))
            if name == "delta" and self.is_a_level:
                found.append(x < 1)
        return [formula for formula in dict.fromkeys(found) if formula != TRUE]

    def is_remote(self, name: str) -> bool:
        """Whether a name's range was last given so long ago that it may be another's."""
        stated = [fact for fact in self.about(name) if fact.force is Force.GIVEN]
        return bool(stated) and all(
            self.time - fact.time > REMOTE and not fact.is_pinned for fact in stated
        )

    def unsaid_tops(self, free: Set[str]) -> list[Term]:
        """A text that leaves ranges out is not taken to mean a large `eps` by `eps > 0`."""
        return [
            bound
            for name in sorted(free)
            if self.is_ranged(name) and not any(b.is_upper for b in bounds_on(name, self.given))
            for bound in ordinary.usual(name)
            if not any(contradict(bound, formula) for formula in self.given)
        ]

    def counts(self, name: str, stated: list[Term]) -> bool:
        """`n >= 1` is seldom said to be an integer, but nearly always is one."""
        lower = [bound for bound in bounds_on(name, stated) if bound.is_lower]
        upper = [bound.number for bound in bounds_on(name, stated) if bound.is_upper]
        if TRUE in stated or any(top is not None and top <= 1 for top in upper):
            return False
        from_one = any(b.sign == ">=" and b.number in (1, 2, 3) for b in lower)
        is_a_scale = name in ("d", "m", "H", "k") and any(b.number == 0 for b in lower)
        return (ordinary.is_count(name) and not is_a_scale) or (name in ("t", "s") and from_one)

    def why_a_condition(self, claim: Claim) -> str:
        """Why a relation reads as a condition on its names, such as `2*exp(-n) <= delta`."""
        link = claim.goal
        if not isinstance(link, Apply) or not isinstance(claim.show, Apply):
            return ""
        left, right = (side.names for side in link.args)
        tied = {
            name
            for formula in claim.assumptions
            if len(formula.names) > 1 and not is_integrality(formula)
            for name in formula.names
        }
        lone = sorted(left ^ right)
        if unranged := [name for name in lone if not self.is_mentioned(name)]:
            return f"it relates `{unranged[0]}` to other things, and the text does not say how"
        if any(not b.limit.names for b in bounds_in(link)):
            return "it gives the range of a name"
        uses = occurrences(link)
        if link.head == "=" and any(isinstance(side, Name) for side in claim.show.args[:1]):
            own = claim.show.args[0].names
            if own & claim.show.args[1].names:
                return "it is an equation or an update, not an identity"
        if link.head == "=" and Number(0) in link.args and not claim.definitions and lone:
            return "it is an equation to be solved"
        loose = [name for name in lone if name not in tied and uses[name] == 1]
        is_unconnected = not left & right or (set(loose) & left and set(loose) & right)
        is_bare = any(isinstance(side, Name) and side.name in loose for side in link.args)
        is_worked_out = bool(claim.definitions.keys() & claim.show.names) and not (left and right)
        if loose and (
            is_bare or (is_unconnected and not is_worked_out and len(loose) == len(lone))
        ):
            return f"it is a condition on `{loose[0]}`, which must come from elsewhere"
        return ""
