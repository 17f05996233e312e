"""Turns what a sentence assumes into facts in scope."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bounds.language.claims import Place
from bounds.readers import names, symbols
from bounds.readers.cursor import Items, split, texts
from bounds.readers.entries import name_of
from bounds.readers.groups import flat, latex
from bounds.readers.tokens import Token
from bounds.referee import definitions, laws, ordinary
from bounds.referee.assertions import is_a_letter
from bounds.referee.context import TextContext
from bounds.referee.cues import Cue
from bounds.referee.matching import TextFact
from bounds.referee.mentions import (
    HYPOTHETICAL,
    INTRODUCING,
    LASTING,
    QUANTIFYING,
    Mention,
    declared_by,
    is_assumed,
    lifetime_of,
    lifetime_of_a_quality,
    overrides,
)
from bounds.referee.properties import SIGNS
from bounds.referee.prose import Tone
from bounds.referee.qualities import Quality, ranges_in_words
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
from bounds.referee.scope import BlockRole, Force, Lifetime, Premise, doubted
from bounds.referee.skeletons import is_unknown
from bounds.terms import TRUE, Apply, Symbol, Term, all_of, children, conjuncts, heads, is_a
from bounds.terms import symbols as symbols_of

_LEAVING_FREE = (*INTRODUCING, Cue.ANY)
_SUPPOSING = (Cue.LET, Cue.ASSUME, Cue.IF, Cue.WITH, Cue.EXISTS)
_RANGING = (Cue.ASSUME, Cue.FOR, Cue.IF)
_UNASSERTED = (Cue.WISH, Cue.EITHER, Cue.ASIDE)
_LIMITS = symbols.commands("to rightarrow longrightarrow")
_WHY_FIXED = {
    Quality.CONSTANT: "is a constant that is only said to exist",
    Quality.RANDOM: "is random",
    Quality.TUNED: "is tuned to a value that the text does not give",
    Quality.DERIVED: "is described in words",
    Quality.RESTRICTED: "is restricted in words",
}


class Hypotheses:
    def __init__(self, context: TextContext) -> None:
        self.context, self.scope = context, context.scope
        self.cases: dict[Term, list[Term]] = {}  # Those in which each thing has been defined.

    def declare(self, formulas: Iterable[Term], place: Place | None) -> None:
        """Take in what a comment or the command line gives. Later prose does not override it."""
        mention = Mention(Cue.ASSUME, Tone(for_good=True), place)
        for link in (link for formula in formulas for link in conjuncts(formula)):
            for fact in self.facts_of([link], mention):
                self.scope.add(fact, Lifetime.SECTION)

    def note_condition(self, links: Sequence[Term], mention: Mention) -> None:
        """A step such as `eta*L <= 1` may be a condition on which later steps lean."""
        for link in links[:1]:
            is_open = not any(is_unknown(n) or self.scope.definition(n) for n in link.names)
            if is_open and set(occurrences(link).values()) == {1}:
                fact = self.fact(link, subjects_of(link), mention)
                self.scope.add(doubted(fact), Lifetime.SECTION)

    def assume(self, items: Items, mention: Mention) -> None:
        """Take in a formula that is no step: an assumption, a definition or a mere name."""
        items = _as_a_set(definitions.as_an_equation(items))
        sides, signs = split(items, symbols.RELATIONS)
        lasting = mention if mention.cue is Cue.IF else replace(mention, cue=Cue.LET)
        definitions.introduce(items, mention, self.context)
        redefined = self.context.conventions.introduce(sides, signs, mention.cue)
        if redefined and mention.cue not in HYPOTHETICAL:
            self.fix(redefined, "may be the usual constant", mention)
        if Quality.ARBITRARY in mention.description.qualities and mention.cue in LASTING:
            mention = replace(mention, cue=Cue.LET)
        if ordering := [*laws.of_an_ordering(items, self.context)]:
            for law in ordering if mention.cue not in _UNASSERTED else ():
                self.assume_in_general(law, lasting)
        elif signs and texts(sides[0][1:2]) != [":"]:
            self.assume_relations(items, mention)
        else:
            self.mention_names(items, mention)
        for law in laws.implied_by(items, self.context) if mention.cue not in _UNASSERTED else ():
            self.assume_in_general(law, lasting)
        if mention.properties and mention.cue not in _UNASSERTED and not mention.tone.hedge:
            if any(quality.label == SIGNS for quality in mention.properties):
                mention = replace(mention, tone=mention.tone._replace(for_good=True))
            for quality in mention.properties:
                start = len(self.scope.said)
                for law in laws.meanings(items, quality, self.context):
                    self.assume_in_general(law, mention)
                self.scope.label_anew(quality.label, self.scope.said[start:])

    def mention_names(self, items: Items, mention: Mention) -> None:
        named = [name for member in laws.members(items) for name in self.context.names_in(member)]
        if mention.description.qualities or mention.cue is Cue.EXISTS:
            self.describe(named, mention)
            return
        force = Force.QUANTIFIED if mention.cue is Cue.ANY else Force.DISCUSSED
        lasts = Lifetime.CHAPTER if mention.cue in INTRODUCING else Lifetime.PARAGRAPH
        for name in named:
            if force is Force.DISCUSSED or name not in self.scope:
                self.scope.keep(replace(self.fact(TRUE, {name}, mention), force=force), lasts)

    def assume_relations(self, items: Items, mention: Mention) -> None:
        context = self.context
        sides, signs = split(items, symbols.RELATIONS)
        is_an_event = mention.cue is Cue.WISH and definitions.event_in(sides, signs) is not None
        if is_an_event or (signs[0].text == ":=" and mention.cue not in HYPOTHETICAL):
            mention = replace(mention, cue=Cue.DEFINE)
        is_found = mention.tone.optimises and mention.cue in (Cue.THEN, Cue.IF)
        is_found = is_found and any(name in self.scope for name in context.names_in(sides[0]))
        if is_found and texts(signs) == ["="]:
            mention = replace(mention, cue=Cue.WITH)
        if signs[0].text in ("=", ":=") and mention.cue not in (Cue.THEN, Cue.SINCE, Cue.WISH):
            definitions.retire(sides[0], mention, context)
        links = context.sole_reading(items)
        if links is None and signs[0].text in ("=", ":="):  # Perhaps `u = ...` alone can be read.
            links = context.sole_reading([*sides[0], signs[0], *sides[1]])
        if (event := definitions.event_in(sides, signs)) is not None:
            self.context.events[latex(sides[0])] = event
        subjects = self.subjects(sides, signs, is_plural=mention.description.is_plural)
        if _is_not_real(signs[-1], sides[-1], is_read=links is not None):
            self.take_for_no_number(subjects, mention)
        if links is None or any("~" in heads(link) for link in links):
            self.assume_unread(items, subjects, links or (), mention)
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
        if mention.is_a_case and mention.cue in LASTING and texts(signs) in (["="], [":="]):
            self.define_a_case(links[0], mention)

    def define_a_case(self, link: Term, mention: Mention) -> None:
        """Of `h(x) = ... if ...`, and of the `h(x) = ... otherwise` that follows it."""
        meaning = self.context.skeletons.meaning
        defined = children(equation := meaning(link))[0]
        read = [self.context.sole_reading(condition) for condition in mention.conditions]
        conditions = [meaning(link) for links in read for link in links or ()]
        if read and all(read):
            self.cases[defined] = [*self.cases.get(defined, ()), all_of(conditions)]
        elif read or defined not in self.cases:
            self.cases.pop(defined, None)
            return
        else:
            conditions = [~case for case in self.cases.pop(defined)]
        if letters := self.context.indices_of(defined):
            self.assume_in_general(TextFact(equation, (*letters,), (), (*conditions,)), mention)

    def assume_unread(
        self, items: Items, subjects: Sequence[str], links: Sequence[Term], mention: Mention
    ) -> None:
        """Of a law, and of a formula that cannot be read."""
        is_granted = mention.cue in HYPOTHETICAL  # As `n \epsilon^2 \gg 1` may be.
        letters = [name for item in items if is_granted for name in self.context.names_in([item])]
        is_brief = not subjects or not _LIMITS.isdisjoint(texts(items))
        unread = (
            replace(mention, cue=Cue.FOR) if is_brief and not mention.tone.for_good else mention
        )
        self.fix(subjects or letters, "is set by a formula that cannot be read", unread)
        if Quality.NOT_REAL in mention.description.qualities:
            self.take_for_no_number(subjects, mention)
        for link in links if mention.cue not in _UNASSERTED else ():
            match self.context.skeletons.meaning(link):
                case Apply("~", (variable, Apply() as law)) as drawn:
                    indices = (*self.context.indices_of(variable),)
                    for formula in (drawn, *laws.of_a_law(variable, law)):
                        self.assume_in_general(TextFact(formula, indices), mention)

    def assume_in_general(self, law: TextFact, mention: Mention) -> None:
        """Only a step that is read with its structure sees such a fact."""
        own = {*law.variables, *law.indices}
        about = symbols_of(law.formula) - own
        topics = frozenset(x.name for x in ([x for x in about if x.arity] or about))
        subjects = frozenset(f"{topic}:in general" for topic in topics)
        fact = Premise(
            TRUE, subjects, mention.place, time=self.context.time, topics=topics, law=law
        )
        if topics:
            self.scope.add(fact, lifetime := lifetime_of_a_quality(mention, self.scope))
            if lifetime is Lifetime.SENTENCE and self.scope.blocks:
                self.scope.blocks[-1].conditions.append(fact)

    def about_its_constants(self, fact: Premise) -> Premise:
        """`There is a C such that log(x) <= C*n` restricts `C`, and leaves `x` and `n` free."""
        fixed = (f for n in fact.names for f in self.scope.about(n) if f.force is Force.FIXED)
        constants = frozenset(n for f in fixed if f.time == self.context.time for n in f.subjects)
        is_a_range = bool(bounds_in(fact.formula))
        return replace(fact, subjects=constants) if constants and not is_a_range else fact

    def subjects(self, sides: Sequence[Items], signs: Items, *, is_plural: bool) -> list[str]:
        """What words such as `an integer` are about: `k` in `1 <= k <= n`."""
        listed = [self.context.names_in(side) for side in sides]
        if is_plural and len(sides) > 2:
            return [name for found in listed for name in found]
        is_between = len(sides) == 3 and signs[0].text[0] == "<"
        return (listed[1] if is_between else []) or next(filter(None, listed), [])

    def counting_from_one(self, counts: Sequence[str], mention: Mention) -> list[Premise]:
        """Authors disagree on whether 0 is a natural number."""
        return [doubted(self.fact(Symbol(name) >= 1, {name}, mention)) for name in counts]

    def fact(self, formula: Term, subjects: Iterable[str], mention: Mention) -> Premise:
        context, subjects = self.context, frozenset(subjects)
        meaning = context.skeletons.meaning(formula)
        indices = [x for x in context.indices_of(meaning) if not self.is_particular(x, mention)]
        is_quantifying = mention.cue in QUANTIFYING and "in:" in "".join(meaning.names)
        is_stated_of_all = meaning != formula and not (mention.restricts or is_quantifying)
        quantified = [
            letter
            for letter in sorted(symbols_of(meaning), key=str)
            if is_stated_of_all and is_a_letter(letter) and letter.name in mention.quantified
        ]
        ranges = [old for x in (*indices, *quantified) for old in self.scope.about(x.name)]
        if _is_a_range_of_entries(meaning, indices):
            quantified, ranges = [*dict.fromkeys((*quantified, *indices))], []
        topics = frozenset[str]().union(*map(context.skeletons.topics, subjects))
        if topics <= (bound := {letter.name for letter in quantified}):
            topics = meaning.names - bound  # `norm(x - y) <= D` for all `x` and `y` is about `D`.
        return Premise(
            formula,
            subjects,
            mention.place,
            is_weak=mention.cue not in LASTING,
            is_chosen=mention.cue is Cue.LET,
            is_a_restriction=mention.restricts,
            is_pinned=mention.tone.for_good,
            time=context.time,
            topics=topics,
            parameters=(*quantified,),
            indices=(*(index for index in indices if index not in quantified),),
            ranges=(*ranges,),
        )

    def is_particular(self, index: Symbol, mention: Mention) -> bool:
        """Whether `a_i > 0` speaks of one `i`: the one just chosen, or that of a case."""
        if index.name in mention.particular:
            return True
        if index.name in mention.quantified:
            return mention.restricts
        frame = self.scope.open_frames[-1]
        is_a_case = frame.role is BlockRole.PROOF and mention.cue in (Cue.IF, Cue.ASSUME)
        said = (old for old in self.scope.about(index.name) if old.time > frame.time)
        is_chosen = mention.cue in _SUPPOSING and any(old.is_chosen for old in said)
        return is_a_case or is_chosen or mention.is_a_case

    def facts_of(self, links: Sequence[Term], mention: Mention) -> list[Premise]:
        facts: list[Premise] = []
        bodies: list[Term] = []
        for written in (link for link in links if link.names):
            is_literal = mention.tone.says_real or any(name in self.scope for name in written.names)
            link = written if is_literal else ordinary.as_meant(written)
            fact = self.fact(link, subjects_of(link), mention)
            match link:
                case Apply("=", (Symbol(name), body)) if definitions.can_define(link, self.context):
                    fact = definitions.of(self.fact(link, {name}, mention), mention, self.context)
                    bodies.append(body)
                case Apply(_, (left, _)) if left in bodies and not is_a_letter(left):
                    if mention.cue is not Cue.IF:
                        continue  # The rest of `u = a + b <= 1` is a claim.
            if is_a_law(link) and mention.cue in (Cue.THEN, Cue.NONE) and not fact.defines:
                continue
            is_declared = bool(bounds_in(link)) or is_integrality(link)
            granting = (Cue.ASSUME, Cue.IF, Cue.LET) if is_a_law(link) else HYPOTHETICAL
            facts.append(fact if is_declared or mention.cue in granting else doubted(fact))
        return facts

    def describe(self, subjects: Sequence[str], mention: Mention) -> None:
        qualities, scope = mention.description.qualities, self.scope
        facts: list[Premise] = []
        for name in subjects:
            just_said = [f.formula for f in scope.about(name) if f.time == self.context.time]
            is_bounded = bool(bounds_on(name, just_said))
            said = ranges_in_words(Symbol(name), qualities)
            said = said or [TRUE] * (Quality.REAL in qualities and not is_bounded)
            facts += (self.fact(formula, {name}, mention) for formula in said)
        if Quality.NATURAL in qualities:
            facts += self.counting_from_one(subjects, mention)
        is_a_remark = mention.cue in (Cue.THEN, Cue.WISH)
        self.record(facts, replace(mention, cue=Cue.SINCE) if is_a_remark else mention)
        if Quality.NOT_REAL in qualities:
            self.take_for_no_number(subjects, mention)
        for name in subjects:
            if quality := _fixing_quality(name, mention):
                if quality is not Quality.CONSTANT or not scope.definition(name):
                    is_constant = quality is Quality.CONSTANT
                    self.fix([name], _WHY_FIXED[quality], mention, is_constant=is_constant)
            elif mention.cue is Cue.EXISTS:
                self.fix([name], "is only said to exist", mention)
            elif Quality.FEATURE in qualities and not ordinary.is_a_gap_or_a_level(name):
                self.fix([name], _WHY_FIXED[Quality.DERIVED], mention, Force.FEATURE)

    def take_for_no_number(self, subjects: Sequence[str], mention: Mention) -> None:
        """What is said of `A_1` is said of every `A_t`."""
        meanings = (self.context.skeletons.meaning(Symbol(name)) for name in subjects)
        for name in filter(None, map(name_of, meanings)):
            fact = replace(self.fact(TRUE, {name}, mention), force=Force.NOT_REAL)
            self.scope.add(fact, Lifetime.DOCUMENT if mention.tone.for_good else Lifetime.CHAPTER)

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
            if mention.cue in INTRODUCING and old and old.time < self.context.time:
                self.scope.hide([old], lifetime)
            fact = replace(self.fact(TRUE, {name}, mention), force=force, note=reason)
            fact = replace(fact, is_decisive=reason != _WHY_FIXED[Quality.RANDOM])
            self.scope.add(fact, lifetime)

    def record(self, facts: Sequence[Premise], mention: Mention) -> None:
        scope = self.scope
        is_noise = mention.tone.in_passing or mention.cue in (Cue.ASIDE, Cue.AT)
        for fact in facts:
            said = (old for name in sorted(fact.subjects) for old in scope.about(name))
            older = [old for old in said if old.time < self.context.time]
            known = [o for o in older if o.force is Force.GIVEN and declared_by(fact) in o.subjects]
            is_first = definitions.is_a_first_value(fact, self.context)
            lifetime = lifetime_of(fact, mention, known, scope, is_a_first_value=is_first)
            if definitions.is_of_the_notation(fact, self.context):
                lifetime = Lifetime.SECTION if scope.blocks else Lifetime.PARAGRAPH
            if not is_assumed(fact, mention, scope):
                if mention.cue is Cue.EITHER:
                    self.fix([*fact.subjects], "is restricted by alternatives", mention)
                elif not is_noise:
                    scope.add(doubted(fact), Lifetime.PARAGRAPH)
                continue
            is_given = fact.force is Force.GIVEN
            gone = [o for o in older if is_given and overrides(fact, facts, o, mention.cue, scope)]
            if mention.cue in QUANTIFYING and scope.open_frames[-1].role is BlockRole.STATEMENT:
                scope.hide((old for old in gone if old.defines), Lifetime.SECTION)  # In its proof.
            scope.hide(gone, lifetime)
            scope.add(fact, lifetime)
            for derivative in definitions.derivatives_of(fact, self.context):
                scope.add(derivative, lifetime)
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
                    is_a_case = mention.tone.adds_on or (fact.defines and len(fact.names) == 1)
                    scope.blocks[-1].conditions.append(doubted(fact) if is_a_case else fact)
            elif lifetime is Lifetime.SECTION and not (
                fact.is_weak or mention.tone.for_the_section
            ):
                scope.keep(doubted(fact), Lifetime.CHAPTER)


def _is_a_range_of_entries(formula: Term, indices: Sequence[Symbol]) -> bool:
    """Such as `x_t <= 1` or `x_t in K`, which is meant of `x_s` too."""
    sides = [side for side in children(formula) if not symbols_of(side).isdisjoint(indices)]
    match sides:
        case [Apply("norm", (entry,)) | Apply("apply", (_, Apply("apply") as entry)) | entry]:
            is_an_entry = is_a(entry, "apply")
            return is_an_entry and all(argument in indices for argument in children(entry)[1:])
    return False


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


def _is_not_real(sign: Token, right: Items, *, is_read: bool) -> bool:
    r"""Of `\succeq 0`, `\in \mathbb{C}` and `\in [0, 1]^d`."""
    if sign.text != r"\in":
        return sign.text in (r"\succ", r"\succeq", r"\prec", r"\preceq")
    spelled = "".join(text for text in flat(right) if text not in "{}")
    is_an_algebra = re.search(r"\\mathb[bf](?:[CFH]|Z[_/]|R\))|^(?:GL|S[LOU]|[MOU])\(", spelled)
    return bool(is_an_algebra) or ("^" in texts(right) and not is_read)


def _as_a_set(items: Items) -> Items:
    r"""`t = 1, \dots, T` as `t \in \{1, \dots, T\}`, and `x \in K \subset L` as `x \in K`."""
    sides, signs = split(items, symbols.RELATIONS)
    if texts(signs) in ([r"\in", r"\subseteq"], [r"\in", r"\subset"]):
        return [*sides[0], signs[0], *sides[1]]
    if texts(signs) == ["="] and "," in texts(sides[1]):
        listed = Token(r"\{", items=(*sides[1],), close=r"\}")
        return [*sides[0], signs[0].like(r"\in"), listed]
    return items
