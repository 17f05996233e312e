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
from bounds.referee.prose import Tone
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
from bounds.referee.scope import Fact, Force, Frame, Scope, Span, doubted
from bounds.referee.setting import (
    HYPOTHETICAL,
    INTRODUCING,
    LASTING,
    Setting,
    declared_by,
    is_assumed,
    overrides,
    span_of,
)
from bounds.referee.traits import Trait
from bounds.terms import TRUE, Apply, Symbol, Term, call, conjuncts, heads
from bounds.terms.errors import Unreadable

_LONGEST_LIST = 8
_LEAVING_FREE = (*INTRODUCING, Cue.ANY)
_RANGING = (Cue.ASSUME, Cue.FOR, Cue.IF)
_WHY_FIXED = {
    Trait.CONSTANT: "is a constant that is only said to exist",
    Trait.RANDOM: "is random",
    Trait.TUNED: "is tuned to a value that the text does not give",
    Trait.DERIVED: "is described in words",
    Trait.RESTRICTED: "is restricted in words",
}


@dataclass
class Context:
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
        setting = Setting(Cue.ASSUME, Tone(for_good=True), place)
        for link in (link for formula in formulas for link in conjuncts(formula)):
            for fact in self.facts_of([link], setting):
                self.scope.add(fact, Span.SECTION)

    def suspect(self, links: Sequence[Term], setting: Setting) -> None:
        """A step such as `eta*L <= 1` may be a condition on which later steps lean."""
        for link in links[:1]:
            is_open = not any(names.is_unknown(n) or self.scope.definition(n) for n in link.names)
            if is_open and set(occurrences(link).values()) == {1}:
                self.scope.add(doubted(self.fact(link, subjects_of(link), setting)), Span.SECTION)

    def assume(self, items: Items, setting: Setting) -> None:
        """Take in a formula that is no step: an assumption, a definition or a mere name."""
        items = _as_a_set(items)
        sides, signs = split(items, symbols.RELATIONS)
        redefined = self.conventions.introduce(sides, signs, setting.cue)
        if redefined and setting.cue not in HYPOTHETICAL:
            self.fix(redefined, "may be the usual constant", setting)
        if Trait.ARBITRARY in setting.description.traits and setting.cue in LASTING:
            setting = replace(setting, cue=Cue.LET)
        if not signs:
            if setting.description.traits or setting.cue is Cue.EXISTS:
                self.describe(self.names_in(items), setting)
            return
        if signs[0].text == ":=" and setting.cue not in HYPOTHETICAL:
            setting = replace(setting, cue=Cue.DEFINE)
        is_found = setting.tone.optimises and setting.cue in (Cue.THEN, Cue.IF)
        if (
            is_found
            and texts(signs) == ["="]
            and any(n in self.scope for n in self.names_in(sides[0]))
        ):
            setting = replace(setting, cue=Cue.WITH)
        if signs[0].text in ("=", ":=") and self.define_function(sides[0], sides[1], setting):
            return
        links = self.sole_reading(items)
        if links is None and signs[0].text in ("=", ":="):  # Perhaps `u = ...` alone can be read.
            links = self.sole_reading([*sides[0], signs[0], *sides[1]])
        subjects = self.subjects(sides, signs, is_plural=setting.description.is_plural)
        if links is None or any("~" in heads(link) for link in links):
            letters = [name for item in items for name in self.names_in([item])]
            self.fix(subjects or letters, "is set by a formula that cannot be read", setting)
            if Trait.NOT_REAL in setting.description.traits or _is_not_real(signs[-1], sides[-1]):
                self.take_for_no_number(subjects, setting)
            return
        facts = self.facts_of(links, setting)
        if setting.cue is Cue.EXISTS and setting.is_displayed:
            facts = [*map(self.about_its_constants, facts)]
        if not links:  # Only said to be real.
            facts = [self.fact(TRUE, {name}, setting) for name in subjects]
        if [text for text in flat(sides[-1]) if text not in "{}"] == [r"\mathbb", "N"]:
            facts += self.counting_from_one(subjects, setting)
        if Trait.BETWEEN in setting.description.traits:
            facts += [doubted(replace(fact, formula=strict(fact.formula))) for fact in facts]
        self.record(facts, setting)
        self.describe(subjects, setting)

    def about_its_constants(self, fact: Fact) -> Fact:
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

    def counting_from_one(self, counts: Sequence[str], setting: Setting) -> list[Fact]:
        """Authors disagree on whether 0 is a natural number."""
        return [doubted(self.fact(Symbol(name) >= 1, {name}, setting)) for name in counts]

    def fact(self, formula: Term, subjects: Iterable[str], setting: Setting) -> Fact:
        return Fact(
            formula,
            frozenset(subjects),
            setting.place,
            is_weak=setting.cue not in LASTING,
            is_pinned=setting.tone.for_good,
            time=self.time,
        )

    def facts_of(self, links: Sequence[Term], setting: Setting) -> list[Fact]:
        facts: list[Fact] = []
        bodies: list[Term] = []
        for written in (link for link in links if link.names):
            is_literal = setting.tone.says_real or any(name in self.scope for name in written.names)
            link = written if is_literal else ordinary.as_meant(written)
            fact = self.fact(link, subjects_of(link), setting)
            match link:
                case Apply("=", (Symbol(name), body)) if name not in body.names:
                    fact = replace(fact, subjects=frozenset((name,)), defines=name)
                    bodies.append(body)
                case Apply(_, (left, _)) if left in bodies and not isinstance(left, Symbol):
                    continue  # The rest of `u = a + b <= 1` is a claim.
            if is_a_law(link) and setting.cue in (Cue.THEN, Cue.NONE):
                continue
            is_declared = bool(bounds_in(link)) or is_integrality(link)
            granting = (Cue.ASSUME, Cue.IF, Cue.LET) if is_a_law(link) else HYPOTHETICAL
            facts.append(fact if is_declared or setting.cue in granting else doubted(fact))
        return facts

    def define_function(self, left: Items, right: Items, setting: Setting) -> bool:
        r"""Learn `h(u) = ...` or `\eta_t = ...`, if the right side depends on nothing hidden."""
        if is_applied(left) and left[0].text not in ("P", "E"):
            key, parameters = "".join(self.names_in(left[:-1])), self.names_in(left[-1].items)
            self.applied.add(key)
        elif len(left) == 3 and left[1].text == "_" and left[2].text.isalpha():
            key, parameters = left[0].text + "_", [left[2].text]
        else:
            return False
        if setting.cue in (Cue.THEN, Cue.SINCE, Cue.WISH) or not parameters:
            return False
        self.functions.pop(key, None)
        is_a_case = setting.cue in (Cue.NONE, Cue.IF) and any(p in self.scope for p in parameters)
        if is_a_case or any(map(self.scope.definition, parameters)):
            return False
        match self.sole_reading(right):
            case [body] if set(parameters) <= body.names and not any(
                names.is_unknown(name) or names.mentions(name, parameter)
                for name in body.names
                for parameter in parameters
            ):
                frame = self.scope.frame(Span.CHAPTER)
                self.functions[key] = DefinedFunction((*parameters,), body), frame
                return True
        return False

    def describe(self, subjects: Sequence[str], setting: Setting) -> None:
        traits = setting.description.traits
        facts = [
            self.fact(formula, {name}, setting)
            for name in subjects
            for formula in self.ranges_in_words(name, traits)
        ]
        if Trait.NATURAL in traits:
            facts += self.counting_from_one(subjects, setting)
        is_a_remark = setting.cue in (Cue.THEN, Cue.WISH)
        self.record(facts, replace(setting, cue=Cue.SINCE) if is_a_remark else setting)
        if Trait.NOT_REAL in traits:
            self.take_for_no_number(subjects, setting)
        for name in subjects:
            if reason := _why_fixed(name, setting):
                self.fix([name], reason, setting)
            elif Trait.FEATURE in traits and not ordinary.is_a_gap_or_a_level(name):
                self.fix([name], _WHY_FIXED[Trait.DERIVED], setting, Force.FEATURE)

    def take_for_no_number(self, subjects: Sequence[str], setting: Setting) -> None:
        """What is said of `A_1` is said of every `A_t`."""
        for name in {*subjects, *map(names.family, subjects)}:
            fact = replace(self.fact(TRUE, {name}, setting), force=Force.NOT_REAL)
            self.scope.add(fact, Span.DOCUMENT if setting.tone.for_good else Span.CHAPTER)

    def ranges_in_words(self, name: str, traits: frozenset[Trait]) -> list[Term]:
        x, is_whole = Symbol(name), bool(traits & {Trait.INTEGER, Trait.EVEN, Trait.ODD})
        found: list[Term] = [call("integer", x)] if is_whole else []
        if traits & {Trait.EVEN, Trait.ODD}:
            found.append(call("integer", (x if Trait.EVEN in traits else x + 1) / 2))
        if Trait.POSITIVE in traits:
            return [*found, x >= 1 if is_whole else x > 0]
        if traits & {Trait.NONNEGATIVE, Trait.NATURAL, Trait.PROBABILITY}:
            return [*found, x >= 0, *([x <= 1] if Trait.PROBABILITY in traits else [])]
        just_said = [fact.formula for fact in self.scope.about(name) if fact.time == self.time]
        return [TRUE] if Trait.REAL in traits and not bounds_on(name, just_said) else found

    def fix(
        self, subjects: Sequence[str], reason: str, setting: Setting, force: Force = Force.FIXED
    ) -> None:
        is_constant = setting.cue is Cue.EXISTS or reason == _WHY_FIXED[Trait.CONSTANT]
        span = Span.CHAPTER if is_constant or setting.cue in LASTING else Span.PARAGRAPH
        for name in subjects:
            old = self.scope.definition(name)
            if setting.cue in INTRODUCING and old and old.time < self.time:
                self.scope.hide([old], span)
            fact = replace(self.fact(TRUE, {name}, setting), force=force, note=reason)
            self.scope.add(fact, span)

    def record(self, facts: Sequence[Fact], setting: Setting) -> None:
        scope = self.scope
        is_noise = setting.tone.in_passing or setting.cue in (Cue.ASIDE, Cue.AT)
        for fact in facts:
            said = (old for name in sorted(fact.subjects) for old in scope.about(name))
            older = [old for old in said if old.time < self.time]
            known = [o for o in older if o.force is Force.GIVEN and declared_by(fact) in o.subjects]
            span = span_of(fact, setting, known, scope)
            if not is_assumed(fact, setting, scope):
                if setting.cue is Cue.EITHER:
                    self.fix([*fact.subjects], "is restricted by alternatives", setting)
                elif not is_noise:
                    scope.add(doubted(fact), Span.PARAGRAPH)
                continue
            is_given = fact.force is Force.GIVEN
            gone = [o for o in older if is_given and overrides(fact, facts, o, setting.cue, scope)]
            scope.hide(gone, span)
            scope.add(fact, span)
            opposed = (old for old in gone if contradict(old.formula, fact.formula))
            if any(old.time > scope.sections[-1].time for old in opposed) and not fact.defines:
                scope.sections[-1].cases.append(fact)
            for old in gone if fact.defines else ():  # A chosen `delta` is still meant to be < 1.
                is_a_range = old.force is Force.GIVEN and len(old.names) == 1 and not old.defines
                if is_a_range and not contradict(old.formula, fact.formula):
                    scope.keep(doubted(old), span)
            # What has lapsed may yet be meant a little longer.
            if span is Span.SENTENCE and not is_noise:
                scope.keep(doubted(fact), Span.PARAGRAPH)
                if scope.blocks and setting.cue in (Cue.IF, Cue.FOR, Cue.ANY):
                    is_a_case = setting.tone.adds_on or fact.defines
                    scope.blocks[-1].conditions.append(doubted(fact) if is_a_case else fact)
            elif span is Span.SECTION and not (fact.is_weak or setting.tone.for_the_section):
                scope.keep(doubted(fact), Span.CHAPTER)


def _why_fixed(name: str, setting: Setting) -> str:
    traits = setting.description.traits
    is_extreme = Trait.EXTREME in traits and Trait.FEATURE not in traits
    if is_extreme and not ordinary.is_a_gap_or_a_level(name):
        return _WHY_FIXED[Trait.DERIVED]
    looks_constant = names.stem(name) == "C" or (
        names.stem(name) == "c" and Trait.ANY_CONSTANT in traits
    )
    is_free = setting.cue in _LEAVING_FREE or (
        setting.cue in _RANGING and not setting.tone.says_constant
    )
    if looks_constant and (not is_free or setting.tone.says_some):
        return _WHY_FIXED[Trait.CONSTANT]
    reasons = (reason for trait, reason in _WHY_FIXED.items() if trait in traits)
    return next(reasons, "is only said to exist" if setting.cue is Cue.EXISTS else "")


def _is_not_real(sign: Token, right: Items) -> bool:
    r"""Of `\succeq 0`, `\in \mathbb{C}` and `\in [0, 1]^d`."""
    if sign.text != r"\in":
        return sign.text in (r"\succ", r"\succeq", r"\prec", r"\preceq")
    spelled = "".join(text for text in flat(right) if text not in "{}")
    return "^" in texts(right) or bool(re.search(r"\\mathb[bf](?:[CFHKS]|Z[_/]|R\))|^C$", spelled))


def _as_a_set(items: Items) -> Items:
    r"""`t = 1, \dots, T` as `t \in \{1, \dots, T\}`."""
    sides, signs = split(items, symbols.RELATIONS)
    if texts(signs) == ["="] and "," in texts(sides[1]):
        listed = Token(r"\{", items=(*sides[1],), close=r"\}")
        return [*sides[0], signs[0].like(r"\in"), listed]
    return items
