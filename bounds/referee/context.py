"""Turns what a sentence assumes into facts in scope."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from bounds.language.calculus import derivative
from bounds.language.claims import Place
from bounds.readers import names, symbols
from bounds.readers.cursor import Items, split, texts
from bounds.readers.documents import Formula
from bounds.readers.expressions import within_limits
from bounds.readers.formulas import readings
from bounds.readers.groups import flat, grouped, latex
from bounds.readers.notation import Notation
from bounds.readers.survey import declare, survey
from bounds.readers.tokens import Token
from bounds.referee import ordinary
from bounds.referee.assertions import is_a_letter
from bounds.referee.conventions import Conventions
from bounds.referee.cues import Cue
from bounds.referee.layout import chains
from bounds.referee.matching import Fact, offset, unfolded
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
from bounds.referee.prose import Parts, Tone
from bounds.referee.qualities import Quality, descriptions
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
from bounds.referee.scope import Force, Lifetime, Premise, Scope, doubted
from bounds.referee.skeletons import Skeletons, is_unknown
from bounds.terms import (
    TRUE,
    Apply,
    Symbol,
    Term,
    call,
    children,
    conjuncts,
    equal,
    heads,
    subterms,
)
from bounds.terms import symbols as symbols_of
from bounds.terms.errors import BoundsError, Unreadable

_LONGEST_LIST = 8
_LEAVING_FREE = (*INTRODUCING, Cue.ANY)
_SUPPOSING = (Cue.LET, Cue.ASSUME, Cue.IF, Cue.WITH, Cue.EXISTS)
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
    notation: Notation = field(default_factory=lambda: Notation(in_document=True))
    cached: dict[object, list[list[Term]]] = field(default_factory=dict)  # A section's readings.
    is_a_level: bool = False  # Whether `1 - delta` has been seen.
    time: int = 0  # Sentences and displays so far.

    @cached_property
    def skeletons(self) -> Skeletons:
        return Skeletons(lambda symbol: self.notation.glossary([symbol])[symbol.name].is_opaque)

    def survey(self, sentences: Iterable[Parts]) -> None:
        """Learn from a section's formulas and words what its letters are, before reading it."""
        formulas: list[Items] = []
        described: list[tuple[Items, str]] = []
        for parts in sentences:
            found = {at: part for at, part in enumerate(parts) if isinstance(part, Formula)}
            said = descriptions(parts) if found else {}
            for at, formula in found.items():
                with suppress(BoundsError):
                    if formula.environment:
                        formulas += (chain.items for chain in chains(formula))
                        continue
                    formulas.append(grouped(formula.tokens))
                    if at in said and (sort := said[at].sort):
                        described.append((formulas[-1], sort))
        survey(formulas, self.notation)
        self.cached.clear()
        for subject, sort in described:
            declare(subject, sort, self.notation)

    def as_written(self, items: Items) -> list[list[Term]]:
        notation, conventions = self.notation, self.conventions
        notation.standard, notation.log_bases = conventions.standard, conventions.log_bases
        key = latex(items), frozenset(conventions.standard), conventions.log_bases
        if key not in self.cached:
            self.cached[key] = readings(items, notation)
        return self.cached[key]

    def read(self, items: Items) -> list[list[Term]]:
        """The skeletons of each reading, with the functions of plain numbers written out."""
        return [[*map(self.skeleton, reading)] for reading in self.as_written(items)]

    def skeleton(self, term: Term) -> Term:
        tables = sorted(x.name for x in symbols_of(term) if x.arity)
        said = (fact for table in tables for fact in reversed(self.scope.on(table)))
        plain = [self.general(fact) for fact in said if self.is_a_plain_function(fact)]
        plain += (fact for table in tables for fact in self.derivatives(table))
        return self.skeletons.of(unfolded(term, plain)[0])

    def derivatives(self, name: str) -> Iterator[Fact]:
        """The definition of `h'`, if `h` is a plain function of one number."""
        if not (primitive := self.notation.entry(name).derivative_of):
            return
        said = (f for f in reversed(self.scope.on(primitive)) if self.is_a_plain_function(f))
        for fact in (*map(self.general, said), *self.derivatives(primitive)):
            match fact.formula:
                case Apply("=", (Apply("apply", (Symbol() as table, Symbol() as x)), body)):
                    with suppress(BoundsError):
                        slope = within_limits(derivative(body, x.name))
                        yield replace(
                            fact, formula=equal(call("apply", table.renamed(name), x), slope)
                        )

    def is_a_plain_function(self, fact: Premise) -> bool:
        is_defined = bool(fact.parameters) and fact.force is Force.GIVEN
        return is_defined and self.skeletons.parts.keys().isdisjoint(fact.names - {fact.defines})

    def general(self, fact: Premise) -> Fact:
        """What a premise says, beyond its skeleton."""
        said = (f for i in fact.indices for f in self.scope.history[i.name][-_LONGEST_LIST:])
        ranges = [*fact.ranges, *(f for f in said if f.time == fact.time)]
        conditions = (f.formula for f in ranges if f.force is Force.GIVEN and f.formula != TRUE)
        formula, meaning = fact.formula, self.skeletons.meaning
        return Fact(meaning(formula), fact.parameters, fact.indices, (*map(meaning, conditions),))

    def indices_of(self, term: Term) -> list[Symbol]:
        """The letters that stand as an index or an argument, and are not defined."""
        applied = (p for p in subterms(term) if isinstance(p, Apply) and p.head == "apply")
        bases = (offset(arg)[0] for part in applied for arg in part.args[1:])
        hidden = {n for entry in self.notation.glossary([term]).values() for n in entry.hidden}
        return [
            base
            for base in dict.fromkeys(bases)
            if isinstance(base, Symbol) and is_a_letter(base) and base in symbols_of(term)
            if base.name not in hidden and not self.scope.definition(base.name)
            if not any(names.mentions(x.name, base.name) for x in symbols_of(term) if not x.arity)
        ]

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
                self.scope.add(
                    doubted(self.fact(link, subjects_of(link), mention)), Lifetime.SECTION
                )

    def assume(self, items: Items, mention: Mention) -> None:
        """Take in a formula that is no step: an assumption, a definition or a mere name."""
        items = _as_a_set(items)
        sides, signs = split(items, symbols.RELATIONS)
        if mention.cue in INTRODUCING:
            self.forget_definitions(sides[0], mention)
        redefined = self.conventions.introduce(sides, signs, mention.cue)
        if redefined and mention.cue not in HYPOTHETICAL:
            self.fix(redefined, "may be the usual constant", mention)
        if Quality.ARBITRARY in mention.description.qualities and mention.cue in LASTING:
            mention = replace(mention, cue=Cue.LET)
        if not signs:
            named, qualities = self.names_in(items), mention.description.qualities
            if qualities or mention.cue is Cue.EXISTS:
                self.describe(named, mention)
            elif mention.cue is Cue.ANY:
                for name in (name for name in named if name not in self.scope):
                    fact = replace(self.fact(TRUE, {name}, mention), force=Force.QUANTIFIED)
                    self.scope.keep(fact, Lifetime.PARAGRAPH)
            else:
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
        if signs[0].text in ("=", ":=") and mention.cue not in (Cue.THEN, Cue.SINCE, Cue.WISH):
            self.forget_definitions(sides[0], mention)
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
        subjects, about = frozenset(subjects), self.scope.about
        indices = [
            index
            for index in self.indices_of(self.skeletons.meaning(formula))
            if all(old.is_weak for old in about(index.name)) or mention.cue not in _SUPPOSING
        ]
        return Premise(
            formula,
            subjects,
            mention.place,
            is_weak=mention.cue not in LASTING,
            is_pinned=mention.tone.for_good,
            time=self.time,
            topics=frozenset[str]().union(*map(self.skeletons.topics, subjects)),
            indices=(*indices,),
            ranges=(*(old for index in indices for old in about(index.name)),),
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
                    fact = self.definition(link, name, mention)
                    bodies.append(body)
                case Apply(_, (left, _)) if left in bodies and not isinstance(left, Symbol):
                    continue  # The rest of `u = a + b <= 1` is a claim.
            if is_a_law(link) and mention.cue in (Cue.THEN, Cue.NONE):
                continue
            is_declared = bool(bounds_in(link)) or is_integrality(link)
            granting = (Cue.ASSUME, Cue.IF, Cue.LET) if is_a_law(link) else HYPOTHETICAL
            facts.append(fact if is_declared or mention.cue in granting else doubted(fact))
        return facts

    def definition(self, link: Term, name: str, mention: Mention) -> Premise:
        """`h(u) = ...` and `S_t = ...` define every value, if the right side shows the letters."""
        fact = replace(self.fact(link, {name}, mention), defines=name)
        meaning = self.skeletons.meaning(link)
        defined, body = children(meaning)
        bases = {offset(arg)[0] for arg in children(defined)[1:]}
        letters = [x for x in self.indices_of(meaning) if x in bases and x in symbols_of(body)]
        is_a_case = mention.cue in (Cue.NONE, Cue.IF) and any(
            old.time == self.time for x in letters for old in self.scope.about(x.name)
        )
        if is_a_case or mention.cue in (Cue.THEN, Cue.SINCE, Cue.WISH, Cue.AT, Cue.ASIDE):
            return fact
        if not fact.topics.isdisjoint(body.names):  # A recurrence.
            return replace(fact, indices=(*letters,))
        return replace(fact, parameters=(*letters,), indices=())

    def forget_definitions(self, side: Items, mention: Mention) -> None:
        """A function or a sequence that is introduced again is another one."""
        with suppress(Unreadable):
            match self.as_written(side)[0]:
                case [Apply("apply", (Symbol(table), *args))] if all(map(is_a_letter, args)):
                    old = [fact for fact in self.scope.on(table) if fact.parameters]
                    is_brief = mention.cue is Cue.IF or mention.tone.in_passing
                    self.scope.hide(old, Lifetime.SENTENCE if is_brief else Lifetime.CHAPTER)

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
            fact = replace(fact, is_decisive=reason != _WHY_FIXED[Quality.RANDOM])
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
