"""Turns what a sentence assumes into facts in scope."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from bounds.language.claims import Place
from bounds.readers import names, symbols
from bounds.readers.cursor import Items, is_applied, is_group, split, texts
from bounds.readers.formulas import readings
from bounds.readers.groups import flat
from bounds.readers.notation import DefinedFunction, Notation
from bounds.readers.tokens import Token
from bounds.referee import ordinary
from bounds.referee.conventions import Conventions
from bounds.referee.cues import Cue
from bounds.referee.mentions import (
    HYPOTHETICAL,
    INTRODUCING,
    LASTING,
    Mention,
    declared_by,
    is_assumed,
    lifetime_of,
    overrides,
)
from bounds.referee.prose import Tone
from bounds.referee.qualities import Quality
from bounds.referee.ranges import (
    bounds_in,
    bounds_on,
    contradict,
    is_a_law,
    is_integrality,
    occurrences,
    strict,
    subjects_of,
)
from bounds.referee.scope import Force, Frame, Lifetime, Premise, Scope, doubted
from bounds.terms import TRUE, Apply, Symbol, Term, call, conjuncts, heads
from bounds.terms.errors import Unreadable

_LONGEST_LIST = 8
_LEAVING_FREE = (*INTRODUCING, Cue.ANY)
_RANGING = (Cue.ASSUME, Cue.FOR, Cue.IF)
_WHY_FIXED = {
    Quality.CONSTANT: "is a constant that is only said to exist",
    Quality.RANDOM: "is random",
    Quality.TUNED: "is tuned to a value that the text does not give",
    Quality.DERIVED: "is described in words",
    Quality.RESTRICTED: "is restricted in words",
}


@dataclass
class TextContext:
    """All that the text has said so far."""

    conventions: Conventions
    scope: Scope = field(default_factory=Scope)
    functions: dict[str, tuple[DefinedFunction, Frame]] = field(default_factory=dict)
    applied: set[str] = field(default_factory=set)  # The names seen with an argument.
    is_a_level: bool = False  # Whether `1 - delta` has been seen.
    time: int = 0  # Sentences and displays so far.

    def read(self, items: Items) -> list[list[Term]]:
        functions = {key: known for key, (known, frame) in self.functions.items() if frame.is_open}
        standard, bases = self.conventions.standard, self.conventions.log_bases
        notation = Notation(self.scope, (), True, functions, self.applied, standard, bases)
        return readings(items, notation)

    def sole_reading(self, items: Items) -> list[Term] | None:
        try:
            first, *others = self.read(items)
        except Unreadable:
            return None
        return None if others else [link for term in first for link in conjuncts(term)]

    def names_in(self, items: Items) -> list[str]:
        """The names of a plain list such as `a, b`."""
        listed = [self.sole_reading(part) or [] for part in split(items, (",",))[0][:_LONGEST_LIST]]
        return [term.name for terms in listed for term in terms if isinstance(term, Symbol)]

    def notice(self, items: Items) -> None:
        """Learn the notation that a formula shows."""
        self.is_a_level |= "1-delta" in "".join(texts(items))  # Not the factor `(1 - delta)`.
        self.notice_functions(items)

    def notice_functions(self, items: Items) -> None:
        for at, item in enumerate(items):
            if at and is_group(item, "(") and len(item.items) == 1:
                start = at - 3 if at > 2 and items[at - 2].text == "_" else at - 1
                if items[start].text.isalpha():
                    self.applied.update(self.names_in(items[start:at]))
            if item.items:
                self.notice_functions(item.items)

    def declare(self, formulas: Iterable[Term], place: Place | None) -> None:
        """Take in what a comment or the command line gives. Later prose does not override it."""
        mention = Mention(Cue.ASSUME, Tone(for_good=True), place)
        for link in (link for formula in formulas for link in conjuncts(formula)):
            for fact in self.facts_of([link], mention):
                self.scope.add(fact, Lifetime.SECTION)

    def suspect(self, links: Sequence[Term], mention: Mention) -> None:
        """A step such as `eta*L <= 1` may be a condition on which later steps lean."""
        for link in links[:1]:
            is_open = not any(names.is_unknown(n) or self.scope.definition(n) for n in link.names)
            if is_open and set(occurrences(link).values()) == {1}:
                self.scope.add(
                    doubted(self.fact(link, subjects_of(link), mention)), Lifetime.SECTION
                )

    def assume(self, items: Items, mention: Mention) -> None:
        """Take in a formula that is no step: an assumption, a definition or a mere name."""
        items = _as_a_set(items)
        sides, signs = split(items, symbols.RELATIONS)
        redefined = self.conventions.introduce(sides, signs, mention.cue)
        if redefined and mention.cue not in HYPOTHETICAL:
            self.fix(redefined, "may be the usual constant", mention)
        if Quality.ARBITRARY in mention.description.qualities and mention.cue in LASTING:
            mention = replace(mention, cue=Cue.LET)
        if not signs:
            named, qualities = self.names_in(items), mention.description.qualities
            if qualities or mention.cue is Cue.EXISTS:
                self.describe(named, mention)
            elif mention.cue is not Cue.ANY:
                lasts = Lifetime.CHAPTER if mention.cue in _LEAVING_FREE else Lifetime.PARAGRAPH
                for name in named:
                    self.scope.keep(
                        replace(self.fact(TRUE, {name}, mention), force=Force.DISCUSSED), lasts
                    )
            return
        if signs[0].text == ":=" and mention.cue not in HYPOTHETICAL:
            mention = replace(mention, cue=Cue.DEFINE)
        is_found = mention.tone.optimises and mention.cue in (Cue.THEN, Cue.IF)
        if (
            is_found
            and texts(signs) == ["="]
            and any(n in self.scope for n in self.names_in(sides[0]))
        ):
            mention = replace(mention, cue=Cue.WITH)
        if signs[0].text in ("=", ":=") and self.define_function(sides[0], sides[1], mention):
            return
        links = self.sole_reading(items)
        if links is None and signs[0].text in ("=", ":="):  # Perhaps `u = ...` alone can be read.
            links = self.sole_reading([*sides[0], signs[0], *sides[1]])
        subjects = self.subjects(sides, signs, is_plural=mention.description.is_plural)
        if links is None or any("~" in heads(link) for link in links):
            is_granted = mention.cue in HYPOTHETICAL  # As `n \epsilon^2 \gg 1` may be.
            letters = [name for item in items if is_granted for name in self.names_in([item])]
            self.fix(subjects or letters, "is set by a formula that cannot be read", mention)
            if Quality.NOT_REAL in mention.description.qualities or _is_not_real(
                signs[-1], sides[-1]
            ):
                self.take_for_no_number(subjects, mention)
            return
        facts = self.facts_of(links, mention)
        if mention.cue is Cue.EXISTS and mention.is_displayed:
            facts = [*map(self.about_its_constants, facts)]
        if not links:  # Only said to be real.
            facts = [self.fact(TRUE, {name}, mention) for name in subjects]
        if [text for text in flat(sides[-1]) if text not in "{}"] == [r"\mathbb", "N"]:
            facts += self.counting_from_one(subjects, mention)
        if Quality.BETWEEN in mention.description.qualities:
            facts += [doubted(replace(fact, formula=strict(fact.formula))) for fact in facts]
        self.record(facts, mention)
        self.describe(subjects, mention)

    def about_its_constants(self, fact: Premise) -> Premise:
        """`There is a C such that log(x) <= C*n` restricts `C`, and leaves `x` and `n` free."""
        fixed = (f for n in fact.names for f in self.scope.about(n) if f.force is Force.FIXED)
        constants = frozenset(name for f in fixed if f.time == self.time for name in f.subjects)
        is_a_range = bool(bounds_in(fact.formula))
        return replace(fact, subjects=constants) if constants and not is_a_range else fact

    def subjects(self, sides: Sequence[Items], signs: Items, *, is_plural: bool) -> list[str]:
        """What words such as `an integer` are about: `k` in `1 <= k <= n`."""
        listed = [self.names_in(side) for side in sides]
        if is_plural and len(sides) > 2:
            return [name for found in listed for name in found]
        is_between = len(sides) == 3 and signs[0].text[0] == "<"
        return (listed[1] if is_between else []) or next(filter(None, listed), [])

    def counting_from_one(self, counts: Sequence[str], mention: Mention) -> list[Premise]:
        """Authors disagree on whether 0 is a natural number."""
        return [doubted(self.fact(Symbol(name) >= 1, {name}, mention)) for name in counts]

    def fact(self, formula: Term, subjects: Iterable[str], mention: Mention) -> Premise:
        return Premise(
            formula,
            frozenset(subjects),
            mention.place,
            is_weak=mention.cue not in LASTING,
            is_pinned=mention.tone.for_good,
            time=self.time,
        )

    def facts_of(self, links: Sequence[Term], mention: Mention) -> list[Premise]:
        facts: list[Premise] = []
        bodies: list[Term] = []
        for written in (link for link in links if link.names):
            is_literal = mention.tone.says_real or any(name in self.scope for name in written.names)
            link = written if is_literal else ordinary.as_meant(written)
            fact = self.fact(link, subjects_of(link), mention)
            match link:
                case Apply("=", (Symbol(name), body)) if name not in body.names:
                    fact = replace(fact, subjects=frozenset((name,)), defines=name)
                    bodies.append(body)
                case Apply(_, (left, _)) if left in bodies and not isinstance(left, Symbol):
                    continue  # The rest of `u = a + b <= 1` is a claim.
            if is_a_law(link) and mention.cue in (Cue.THEN, Cue.NONE):
                continue
            is_declared = bool(bounds_in(link)) or is_integrality(link)
            granting = (Cue.ASSUME, Cue.IF, Cue.LET) if is_a_law(link) else HYPOTHETICAL
            facts.append(fact if is_declared or mention.cue in granting else doubted(fact))
        return facts

    def define_function(self, left: Items, right: Items, mention: Mention) -> bool:
        r"""Learn `h(u) = ...` or `\eta_t = ...`, if the right side depends on nothing hidden."""
        if is_applied(left) and left[0].text not in ("P", "E"):
            key, parameters = "".join(self.names_in(left[:-1])), self.names_in(left[-1].items)
            self.applied.add(key)
        elif len(left) == 3 and left[1].text == "_" and left[2].text.isalpha():
            key, parameters = left[0].text + "_", [left[2].text]
        else:
            return False
        if mention.cue in (Cue.THEN, Cue.SINCE, Cue.WISH) or not parameters:
            return False
        self.functions.pop(key, None)
        is_a_case = mention.cue in (Cue.NONE, Cue.IF) and any(p in self.scope for p in parameters)
        if is_a_case or any(map(self.scope.definition, parameters)):
            return False
        match self.sole_reading(right):
            case [body] if set(parameters) <= body.names and not any(
                names.is_unknown(name) or names.mentions(name, parameter)
                for name in body.names
                for parameter in parameters
            ):
                frame = self.scope.frame(Lifetime.CHAPTER)
                self.functions[key] = DefinedFunction((*parameters,), body), frame
                return True
        return False

    def describe(self, subjects: Sequence[str], mention: Mention) -> None:
        qualities = mention.description.qualities
        facts = [
            self.fact(formula, {name}, mention)
            for name in subjects
            for formula in self.ranges_in_words(name, qualities)
        ]
        if Quality.NATURAL in qualities:
            facts += self.counting_from_one(subjects, mention)
        is_a_remark = mention.cue in (Cue.THEN, Cue.WISH)
        self.record(facts, replace(mention, cue=Cue.SINCE) if is_a_remark else mention)
        if Quality.NOT_REAL in qualities:
            self.take_for_no_number(subjects, mention)
        for name in subjects:
            if quality := _fixing_quality(name, mention):
                self.fix(
                    [name], _WHY_FIXED[quality], mention, is_constant=quality is Quality.CONSTANT
                )
            elif mention.cue is Cue.EXISTS:
                self.fix([name], "is only said to exist", mention)
            elif Quality.FEATURE in qualities and not ordinary.is_a_gap_or_a_level(name):
                self.fix([name], _WHY_FIXED[Quality.DERIVED], mention, Force.FEATURE)

    def take_for_no_number(self, subjects: Sequence[str], mention: Mention) -> None:
        """What is said of `A_1` is said of every `A_t`."""
        for name in {*subjects, *map(names.family, subjects)}:
            fact = replace(self.fact(TRUE, {name}, mention), force=Force.NOT_REAL)
            self.scope.add(fact, Lifetime.DOCUMENT if mention.tone.for_good else Lifetime.CHAPTER)

    def ranges_in_words(self, name: str, qualities: frozenset[Quality]) -> list[Term]:
        x, is_integer = Symbol(name), bool(qualities & {Quality.INTEGER, Quality.EVEN, Quality.ODD})
        found: list[Term] = [call("integer", x)] if is_integer else []
        if qualities & {Quality.EVEN, Quality.ODD}:
            found.append(call("integer", (x if Quality.EVEN in qualities else x + 1) / 2))
        if Quality.POSITIVE in qualities:
            return [*found, x >= 1 if is_integer else x > 0]
        if qualities & {Quality.NONNEGATIVE, Quality.NATURAL, Quality.PROBABILITY}:
            return [*found, x >= 0, *([x <= 1] if Quality.PROBABILITY in qualities else [])]
        just_said = [fact.formula for fact in self.scope.about(name) if fact.time == self.time]
        return [TRUE] if Quality.REAL in qualities and not bounds_on(name, just_said) else found

    def fix(
        self,
        subjects: Sequence[str],
        reason: str,
        mention: Mention,
        force: Force = Force.FIXED,
        *,
        is_constant: bool = False,
    ) -> None:
        lifetime = (
            Lifetime.CHAPTER
            if is_constant or mention.cue in (*LASTING, Cue.EXISTS)
            else Lifetime.PARAGRAPH
        )
        for name in subjects:
            old = self.scope.definition(name)
            if mention.cue in INTRODUCING and old and old.time < self.time:
                self.scope.hide([old], lifetime)
            fact = replace(self.fact(TRUE, {name}, mention), force=force, note=reason)
            self.scope.add(fact, lifetime)

    def record(self, facts: Sequence[Premise], mention: Mention) -> None:
        scope = self.scope
        is_noise = mention.tone.in_passing or mention.cue in (Cue.ASIDE, Cue.AT)
        for fact in facts:
            said = (old for name in sorted(fact.subjects) for old in scope.about(name))
            older = [old for old in said if old.time < self.time]
            known = [o for o in older if o.force is Force.GIVEN and declared_by(fact) in o.subjects]
            lifetime = lifetime_of(fact, mention, known, scope)
            if not is_assumed(fact, mention, scope):
                if mention.cue is Cue.EITHER:
                    self.fix([*fact.subjects], "is restricted by alternatives", mention)
                elif not is_noise:
                    scope.add(doubted(fact), Lifetime.PARAGRAPH)
                continue
            is_given = fact.force is Force.GIVEN
            gone = [o for o in older if is_given and overrides(fact, facts, o, mention.cue, scope)]
            scope.hide(gone, lifetime)
            scope.add(fact, lifetime)
            opposed = (old for old in gone if contradict(old.formula, fact.formula))
            if any(old.time > scope.sections[-1].time for old in opposed) and not fact.defines:
                scope.sections[-1].cases.append(fact)
            for old in gone if fact.defines else ():  # A chosen `delta` is still meant to be < 1.
                is_a_range = old.force is Force.GIVEN and len(old.names) == 1 and not old.defines
                if is_a_range and not contradict(old.formula, fact.formula):
                    scope.keep(doubted(old), lifetime)
            # What has lapsed may yet be meant a little longer.
            if lifetime is Lifetime.SENTENCE and not is_noise:
                scope.keep(doubted(fact), Lifetime.PARAGRAPH)
                if scope.blocks and mention.cue in (Cue.IF, Cue.FOR, Cue.ANY):
                    is_a_case = mention.tone.adds_on or fact.defines
                    scope.blocks[-1].conditions.append(doubted(fact) if is_a_case else fact)
            elif lifetime is Lifetime.SECTION and not (
                fact.is_weak or mention.tone.for_the_section
            ):
                scope.keep(doubted(fact), Lifetime.CHAPTER)


def _fixing_quality(name: str, mention: Mention) -> Quality | None:
    qualities = mention.description.qualities
    is_extreme = Quality.EXTREME in qualities and Quality.FEATURE not in qualities
    if is_extreme and not ordinary.is_a_gap_or_a_level(name):
        return Quality.DERIVED
    looks_constant = names.stem(name) == "C" or (
        names.stem(name) == "c" and Quality.ANY_CONSTANT in qualities
    )
    is_free = mention.cue in _LEAVING_FREE or (
        mention.cue in _RANGING and not mention.tone.says_constant
    )
    if looks_constant and (not is_free or mention.tone.says_some):
        return Quality.CONSTANT
    return next((quality for quality in _WHY_FIXED if quality in qualities), None)


def _is_not_real(sign: Token, right: Items) -> bool:
    r"""Of `\succeq 0`, `\in \mathbb{C}` and `\in [0, 1]^d`."""
    if sign.text != r"\in":
        return sign.text in (r"\succ", r"\succeq", r"\prec", r"\preceq")
    spelled = "".join(text for text in flat(right) if text not in "{}")
    return "^" in texts(right) or bool(
        re.search(r"\\mathb[bf](?:[CFHKS]|Z[_/]|R\))|^(?:C$|(?:GL|S[LOU]|[MOU])[(_])", spelled)
    )


def _as_a_set(items: Items) -> Items:
    r"""`t = 1, \dots, T` as `t \in \{1, \dots, T\}`."""
    sides, signs = split(items, symbols.RELATIONS)
    if texts(signs) == ["="] and "," in texts(sides[1]):
        listed = Token(r"\{", items=(*sides[1],), close=r"\}")
        return [*sides[0], signs[0].like(r"\in"), listed]
    return items
