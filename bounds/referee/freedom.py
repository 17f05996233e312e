"""Decides which names a counterexample may choose, and within what it must choose them.

This is where false alarms are prevented: a name is free only if nothing near or far in the text
suggests that its value is settled elsewhere.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

from bounds.language.claims import Claim
from bounds.readers.claims import variant
from bounds.referee import ordinary
from bounds.referee.matching import match
from bounds.referee.ordinary import Use
from bounds.referee.ranges import bounds_in, bounds_on, contradict, is_a_law, occurrences
from bounds.referee.relevance import narrowed
from bounds.referee.scope import Force, Premise
from bounds.referee.skeletons import UnknownKind, is_unknown, kind_of, shown
from bounds.terms import TRUE, Apply, Number, Symbol, Term, call, heads, subterms

NEARBY, REMOTE = 25, 80  # Sentences.
_CONSULTED = 12  # Facts about a name, on each side of the step.
_KINDS = {
    UnknownKind.PROBABILITY: "a probability",
    UnknownKind.INDICATOR: "an indicator",
    UnknownKind.EXPECTATION: "an expectation",
    UnknownKind.MOMENT: "an expectation",
    UnknownKind.NORM: "a norm or divergence",
    UnknownKind.SUM: "a sum of unknown terms",
    UnknownKind.OTHER: "an unknown term",
}


@dataclass(frozen=True)
class Freedom:
    facts: Sequence[Premise]  # Those in scope that bear on the step.
    history: Mapping[str, Sequence[Premise]]  # All that the document says of each name.
    time: int
    is_a_level: bool  # Whether the text speaks of a probability `1 - delta`.
    written: Counter[str]  # How often the step has each name.

    @cached_property
    def stated(self) -> list[Premise]:
        return [fact for fact in self.facts if fact.force is Force.GIVEN]

    @cached_property
    def given(self) -> list[Term]:
        return [fact.formula for fact in self.stated]

    def said_of(self, name: str) -> list[Premise]:
        return [fact for fact in self.stated if name in fact.subjects]

    def elsewhere(self, name: str) -> list[Premise]:
        """What the text says of a name around the step, outside the step's scope."""
        said = self.history.get(name, ())
        at = bisect_left(said, self.time, key=lambda fact: fact.time)
        return [f for f in said[max(at - _CONSULTED, 0) : at + _CONSULTED] if f not in self.facts]

    def without_idle_definitions(self, used: Set[str]) -> Freedom:
        """A gap `mu_1 - mu_i` or a count `|S|` is free in a step that has no use for its parts."""
        kept = [
            fact
            for fact in self.facts
            if not (ordinary.only_names_a_parameter(fact) and fact.names & used <= {fact.defines})
        ]
        return replace(self, facts=narrowed(kept, used)) if len(kept) < len(self.facts) else self

    @cached_property
    def ranged(self) -> set[str]:
        """The names that the text bounds from below, or allows to be negative."""
        found = {
            name
            for fact in self.stated
            for name in fact.subjects
            if fact.formula == TRUE
            or "or" in heads(fact.formula)
            or call("abs", Symbol(name)) in subterms(fact.formula)
        }
        bounds = [bound for formula in self.given for bound in bounds_in(formula)]
        found |= {b.name for b in bounds if b.is_upper and b.number is not None and b.number <= 0}
        while more := {b.name for b in bounds if b.is_lower and b.limit.names <= found} - found:
            found |= more
        return found

    def is_ranged(self, name: str) -> bool:
        return name in self.ranged

    def is_mentioned(self, name: str) -> bool:
        """Whether the text bounds a name at all, as `a < b` does."""
        return self.is_ranged(name) or bool(bounds_on(name, self.given))

    def acts_as_a_parameter(self, name: str) -> bool:
        """A step that has `the largest loss B > 0` just once may be a bound on it."""
        is_built_on = any({name} < fact.names for fact in self.stated)
        return self.is_ranged(name) and (self.written[name] > 1 or is_built_on)

    def why_fixed(self, name: str) -> str:
        """Why no counterexample may choose `name`, or one that it is tied to. Nothing if it may."""
        tied = [name]
        for each in tied:
            if reason := self.why_itself_fixed(each):
                return reason
            tied += sorted({other for fact in self.said_of(each) for other in fact.names} - {*tied})
        return ""

    def why_itself_fixed(self, name: str) -> str:
        if is_unknown(name):
            return f"`{shown(name)}` is {_KINDS[kind_of(name)]}"
        if any(fact.defines == name for fact in self.stated):
            return ""
        known = {other for fact in self.stated for other in fact.names}
        for fact in self.facts:
            is_fixed = fact.force is Force.FEATURE and not self.acts_as_a_parameter(name)
            if (is_fixed or fact.force is Force.FIXED) and name in fact.subjects:
                return f"`{name}` {fact.note}"
            if fact.defines == name and not fact.names <= known:
                return f"`{name}` is set by an equation nearby"
        twin = variant(name)
        is_apart = self.is_ranged(name) and ("epsilon" not in name or twin in self.written)
        if self.history.get(twin) and not is_apart:
            return f"`{name}` may be meant for `{twin}`"
        use = ordinary.use_of(name)
        if self.is_ranged(name) or use is Use.GAP:
            return ""
        is_discussed = any(f.force is Force.DISCUSSED and name in f.subjects for f in self.facts)
        if is_discussed and use in (Use.NUMBER, Use.FRACTION):
            return f"the text speaks of `{name}` in words, and gives it no range"
        for formula in self.given if name not in self.written else ():
            match formula:
                case Apply(">" | ">=", (_, Symbol(threshold))) if threshold == name:
                    return f"`{name}` is a threshold of unknown size"
        is_integer = call("integer", Symbol(name)) in self.given
        if use is None and not (is_integer and "_" not in name):
            return f"the text gives no range for `{name}`"
        for fact in self.elsewhere(name):
            counts = abs(fact.time - self.time) <= NEARBY or use not in (Use.HORIZON, Use.LEVEL)
            if counts and (fact.defines or fact.force in (Force.FIXED, Force.FEATURE)):
                return f"`{name}` is set elsewhere, outside this step's scope"
        return ""

    def precautions(self, claim: Claim, free: Sequence[str]) -> list[Term]:
        """What a counterexample must also meet, though no proof may assume it."""
        known = {*free, *claim.definitions}
        doubts = [fact for fact in self.facts if fact.force is Force.DOUBT]
        doubts = [fact for fact in doubts if not fact.defines or fact.names <= known]
        doubts = [fact for fact in doubts if not any(map(is_unknown, fact.names))]
        doubts += [f for name in free for f in self.may_be_meant(name) if f.names <= known]
        found = [claim.inline(f.formula) for f in doubts if "forall" not in heads(f.formula)]
        strangers = {name for fact in doubts for name in fact.names} - known
        found += [bound for name in sorted(strangers) for bound in ordinary.usual(name)]
        is_casual = not all(self.is_mentioned(name) and not self.is_remote(name) for name in free)
        for name in free:
            found += self.conventions(name, is_casual=is_casual)
        match claim.goal:
            case Apply("=", (left, right)) if _has_decimals(claim.goal):  # `log(2) = 0.693`
                found.append(20 * call("abs", left - right) > call("abs", right))
        return [formula for formula in dict.fromkeys(found) if formula != TRUE]

    def undefined_regions(
        self, claim: Claim, first: int, precautions: Sequence[Term]
    ) -> Iterator[tuple[Term, ...]]:
        """Where a step would be undefined within the range that the text gives it.

        The givens from `first` on are the step's domain. A mere end of a range is no region.
        """
        stating = (Force.GIVEN, Force.FIXED, Force.QUANTIFIED)
        stated = {name for f in self.facts if f.force in stating for name in f.subjects}
        for at, condition in enumerate(claim.given[first:], first):
            match inlined := claim.inline(condition):
                case Apply(">" | ">=" | "<" | "<=" as sign, sides):
                    outside: Term = Apply("<" if ">" in sign else ">", sides)
                case Apply("or"):
                    outside = ~inlined
                case _:
                    continue
            if inlined.names <= stated:
                meant = [*precautions]
                for name in sorted(inlined.names):
                    if ordinary.use_of(name) is Use.NUMBER:  # `x != 0` is taken at its word.
                        meant = [bound for bound in meant if bound not in ordinary.usual(name)]
                    elif not self.is_ranged(name):
                        meant += ordinary.least(name)
                yield (*replace(claim, given=claim.given[:at]).assumptions, *meant, outside)

    def may_be_meant(self, name: str) -> Iterator[Premise]:
        """Facts out of scope on which the step may yet lean."""
        declared = max((fact.time for fact in self.said_of(name)), default=-1)
        around = self.elsewhere(name)
        past = [fact for fact in around if declared < fact.time < self.time]
        for fact in around:
            is_since = fact in past
            if is_since and any(contradict(fact.formula, other.formula) for other in past):
                continue  # One of two cases, which are both over.
            if len(fact.names) > 1 and not is_a_law(fact.formula):
                if is_since or not self.is_ranged(name):
                    yield fact
            elif is_since and not self.is_ranged(name) and self.time - fact.time <= NEARBY:
                yield fact

    def is_remote(self, name: str) -> bool:
        """Whether a name's range was given so long ago that it may be another's."""
        return all(self.time - f.time > REMOTE and not f.is_pinned for f in self.said_of(name))

    def conventions(self, name: str, *, is_casual: bool) -> list[Term]:
        """A `casual` text leaves ranges out, and is not taken to mean `eps = 4` by `eps > 0`."""
        stated = [fact.formula for fact in self.said_of(name)]
        found: list[Term] = [call("integer", Symbol(name))] if ordinary.counts(name, stated) else []
        if name == "delta" and self.is_a_level:
            found.append(Symbol(name) < 1)
        is_topless = not any(bound.is_upper for bound in bounds_on(name, stated))
        if (is_casual and is_topless) if self.is_ranged(name) else self.is_mentioned(name):
            found += ordinary.usual(name)
        return [bound for bound in found if not any(contradict(bound, other) for other in stated)]

    def why_a_condition(self, claim: Claim) -> str:
        """Why a relation reads as a condition on its names, as `2*exp(-n) <= delta` does."""
        link, show = claim.goal, claim.show
        if not isinstance(link, Apply) or not isinstance(show, Apply):
            return ""
        if not link.names:
            name, value = show.args
            is_a_case = show.head == "=" and isinstance(name, Symbol) and not value.names
            is_a_case &= any(f.defines in name.names and len(f.names) == 1 for f in self.stated)
            return "it gives a name another value" * is_a_case
        left, right = (side.names for side in link.args)
        lone = sorted(left ^ right)
        uses = occurrences(link)
        # A name that a definition brings in again may be meant to cancel.
        may_cancel = bool(left & right and claim.definitions.keys() & show.names)
        unranged = [name for name in lone if not self.is_mentioned(name)]
        if unranged := [
            n for n in unranged if not (may_cancel and uses[n] > 1 and link.head == "=")
        ]:
            return f"it ties `{unranged[0]}` to other things, and the text does not say how"
        if link.head == "!=":
            return "it may only mean that the sides differ in general"
        if any(not bound.limit.names for bound in bounds_in(link)):
            return "it gives the range of a name"
        if link.head == "=" and isinstance(show.args[0], Symbol) and is_a_law(show):
            return "it is an equation or an update, not an identity"
        if link.head == "=" and lone and not claim.definitions and Number(0) in link.args:
            return "it is an equation to be solved"
        tied = {name for given in claim.assumptions if len(given.names) > 1 for name in given.names}
        if chosen := _chosen(link, left ^ right if link.head == "=" else (left ^ right) - tied):
            return f"it gives `{chosen}` a value, which must come from elsewhere"
        loose = [name for name in lone if name not in tied and uses[name] == 1]
        is_a_side = any(Symbol(name) in link.args for name in loose)
        is_unconnected = not left & right or bool(left & {*loose} and right & {*loose})
        is_worked_out = not (left and right) and bool(claim.definitions.keys() & show.names)
        is_bounded = len(lone) == 1 and link.head != "=" and not self.is_remote(lone[0])
        is_just_ranged = all(any(f.time == self.time for f in self.said_of(n)) for n in lone)
        is_bounded |= is_just_ranged and link.head != "=" and not (left and right)
        is_a_tie = is_unconnected and loose == lone and not is_worked_out and not is_bounded
        if loose and (is_a_side or is_a_tie):
            return f"it is a condition on `{loose[0]}`, which must come from elsewhere"
        return ""


def _chosen(link: Apply, lone: Set[str]) -> str:
    """A name of one side, in whose place the other seems to have a value."""
    left, right = (sorted(side.names & lone) for side in link.args)
    if link.head == "=" and left and right and left[1:] + right[1:]:
        return left[0]
    for names, (pattern, side) in ((left, link.args), (right, link.args[::-1])):
        for x in (Symbol(name) for name in names if occurrences(pattern)[name] > 1):
            value = (match(pattern, side, {x}, {}) or {}).get(x)
            if isinstance(value, Apply) and value.names:
                return x.name
    return ""


def _has_decimals(term: Term) -> bool:
    return any(isinstance(part, Number) and part.digits for part in subterms(term))
