"""Reads one sentence: what it assumes first, and then the steps that this qualifies."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from bounds.readers import symbols
from bounds.readers.claims import read_terms
from bounds.readers.cursor import Items, split, texts
from bounds.readers.documents import Boundary, Formula, Sentence
from bounds.readers.groups import latex
from bounds.referee import prose, qualities
from bounds.referee.context import TextContext
from bounds.referee.cues import Cue, as_trailing, cues_of
from bounds.referee.definitions import UPDATE, is_an_update
from bounds.referee.displays import DisplayReader
from bounds.referee.hypotheses import Hypotheses
from bounds.referee.ledger import Ledger
from bounds.referee.matching import TextFact, offset
from bounds.referee.mentions import QUANTIFYING, Mention
from bounds.referee.outline import Outline, is_a_statement
from bounds.referee.phrases import with_signs_for_words
from bounds.referee.properties import cited_qualities, properties
from bounds.referee.prose import Tone
from bounds.referee.ranges import bounds_in, is_a_law
from bounds.referee.scope import BlockRole, Lifetime
from bounds.terms import TRUE, Symbol, Term, is_formula, substitute
from bounds.terms.errors import BoundsError

_ASSERTING = (Cue.THEN, Cue.SINCE, Cue.NONE)
_AFTER_A_CLAIM = (
    *(",", ";", "and", "so", "we", "holds", "for", "if", "when", "whenever", "as"),
    *("because", "since", "by", "which", "where", "to", "it"),
)
_NARROWING = ("such", "with", "satisfying", "satisfies", "satisfy", "which", "where", "t")
_LONGEST_LINK = 3  # Words.
_CONDITIONING = ("if", "when", "whenever", "otherwise", "unless")


class SentenceReader:
    def __init__(self, context: TextContext, ledger: Ledger, outline: Outline) -> None:
        self.context, self.ledger, self.outline = context, ledger, outline
        self.hypotheses = Hypotheses(context)
        self.displays = DisplayReader(context, ledger)
        self.began = 0
        self.carried: tuple[str, ...] = ()  # What the last sentence cited, if it had no display.
        self.parts: prose.Parts = ()
        self.unread: dict[int, Mention] = {}  # By the position of each formula.

    def read(self, sentence: Sentence) -> None:
        context = self.context
        self.follow_citations(sentence)
        context.time += 1
        self.began = context.time
        self.parts = parts = with_signs_for_words(sentence.parts)
        context.conventions.notice(parts, is_local=bool(context.scope.blocks))
        if prose.leaves_the_case(parts):
            context.scope.end_cases()
        if (at := prose.induction_hypothesis(parts)) is not None:
            self.assume_inductively(parts[at])
        self.unread = dict(self.mentions())
        for at, formula in enumerate(parts):
            if isinstance(formula, Formula) and at in self.unread:
                with self.ledger.reporting(formula.place):
                    read = self.read_display if formula.environment else self.read_inline
                    read(formula, at)

    def follow_citations(self, sentence: Sentence) -> None:
        """What is cited is offered to the steps, and holds again if it has lapsed."""
        scope, parts, cites = self.context.scope, sentence.parts, sentence.cites
        frame = scope.open_frames[-1]
        if cites and prose.announces_a_proof(parts):
            self.outline.take_up(cites if prose.begins_a_proof(parts) else ())
            cites = ()  # `We now prove Lemma 2` does not give that lemma as a reason.
        elif cites and prose.borrows_hypotheses(parts):
            for theorem in self.outline.statements(cites):
                scope.inherit(theorem)
        if prose.denies(parts):
            self.ledger.cites, self.carried = (*cites, *self.carried), ()
            return
        named = () if is_a_statement(frame) else cited_qualities(parts)
        if named and not prose.tone_of(parts).hedge:
            scope.recall_labelled(named, Lifetime.SENTENCE)
        stated = (label for theorem in frame.proves for label in theorem.cites)
        self.ledger.cites = (*cites, *self.carried, *stated, *named)
        frame.cites += cites if is_a_statement(frame) else ()
        lasts = Lifetime.SECTION if is_a_statement(frame) else Lifetime.SENTENCE
        scope.recall_labelled((*cites, *self.carried), lasts)
        self.carried = () if any(map(prose.is_display, parts)) else cites

    def assume_inductively(self, index: str | Formula) -> None:
        """The statement being proved, at `n` or `n - 1` alone."""
        assert isinstance(index, Formula)
        with suppress(BoundsError):
            value = [TRUE, *self.context.as_written(index.items)[0]][-1]
            letter, theorems = offset(value)[0], self.context.scope.open_frames[-1].proves
            stated = (
                a for x in theorems for a in self.ledger.assertions.stated_in[x] if a.is_whole
            )
            for formula in (assertion.fact.formula for assertion in stated):
                if isinstance(letter, Symbol) and letter.name in formula.names:
                    law = TextFact(substitute(formula, {letter.name: value}))
                    self.hypotheses.assume_in_general(law, Mention(Cue.ASSUME, Tone(), index.place))

    def mentions(self) -> Iterator[tuple[int, Mention]]:
        parts = self.parts
        formulas = {at: part for at, part in enumerate(parts) if isinstance(part, Formula)}
        if not formulas:
            return
        tone, cues = prose.tone_of(parts), cues_of(parts)
        described, said = qualities.descriptions(parts), properties(parts)
        last_display = max((at for at, part in formulas.items() if part.environment), default=-1)
        quantified, particular = set[str](), set[str]()
        for at, formula in formulas.items():
            is_narrowed = prose.is_narrowed(parts, at)
            if (cues[at] in QUANTIFYING or is_narrowed) and not formula.environment:
                with suppress(BoundsError):
                    letters = self.context.quantified_by(formula.items)
                    (particular if is_narrowed else quantified).update(letters)
        first_case = Cue.IF
        is_assumed = self.context.scope.setting is BlockRole.ASSUMPTION
        for at, formula in formulas.items():
            cue = Cue.ASSUME if is_assumed and cues[at] in (Cue.THEN, Cue.NONE) else cues[at]
            is_supposed = is_assumed or "assume" in parts[:at] or "suppose" in parts[:at]
            if cue is Cue.EXISTS and is_supposed and "such" in parts[:at]:
                cue = Cue.ASSUME
            is_a_case = any(word in _CONDITIONING for word in parts[at + 1 : at + 2])
            if is_a_case and cue is Cue.IF:  # `A if B, and C otherwise`
                cue = first_case
            first_case = cue if is_a_case else first_case
            mention = Mention(
                cue,
                tone,
                formula.place,
                leads_to_a_display=at <= last_display,
                description=described.get(at, qualities.NOTHING),
                properties=said.get(at, ()),
                quantified=frozenset(quantified - particular),
                particular=frozenset(particular),
                conditions=(*self.conditions_after(at),),
                restricts=self.restricts(at, cues),
                is_a_case=is_a_case and not formula.environment and cue not in QUANTIFYING,
            )
            yield at, mention

    def conditions_after(self, at: int) -> Iterator[Items]:
        """The `B` of `A if B`."""
        match self.parts[at + 1 : at + 4]:
            case ["if" | "when" | "whenever", Formula(environment="") as condition, *rest]:
                with suppress(BoundsError):
                    yield from [condition.items] * all(x in (",", ";", "and") for x in rest)

    def restricts(self, at: int, cues: Mapping[int, Cue]) -> bool:
        """Whether a formula narrows the quantifier just before it."""
        before = max((earlier for earlier in cues if earlier < at), default=None)
        between = self.parts[(before or 0) + 1 : at]
        if before is None or len(between) > _LONGEST_LINK:
            return False
        if [*between] == ["and"]:
            return self.restricts(before, cues)
        return cues[before] in QUANTIFYING and any(word in _NARROWING for word in between)

    def read_trailing(self, at: int, *, is_of_a_law: bool = False) -> None:
        leads = is_of_a_law or prose.is_display(self.parts[at])
        for later in prose.trailing(self.parts, at):
            if isinstance(formula := self.parts[later], Formula) and later in self.unread:
                cue = as_trailing(self.unread[later].cue)
                self.unread[later] = replace(
                    self.unread[later], cue=cue, leads_to_a_display=leads, is_of_a_law=is_of_a_law
                )
                with self.ledger.reporting(formula.place):
                    self.read_inline(formula, later)

    def read_inline(self, formula: Formula, at: int) -> None:
        mention, items = self.unread.pop(at), formula.items
        self.context.notice(items)
        event = self.context.events.get(latex(items)) if self.context.events else None
        if event and prose.supposes_an_event(self.parts, at):
            is_in_a_block = bool(self.context.scope.blocks)
            tone = mention.tone._replace(in_passing=not is_in_a_block)
            self.displays.assume_event(event, Mention(Cue.ASSUME, tone, mention.place))
        is_unqualified = all(word in _AFTER_A_CLAIM for word in self.parts[at + 1 : at + 2])
        is_asserted = mention.cue is Cue.SINCE or (mention.cue in _ASSERTING and is_unqualified)
        is_asserted &= self.context.scope.setting is not BlockRole.ALGORITHM
        if is_asserted and (claims := self.claims_in(items, mention)):
            with self.context.scope.clause():  # `1 + x <= exp(x) for all x` is of no other `x`.
                self.read_trailing(at, is_of_a_law=all(map(is_a_law, claims.values())))
                self.add_claims(items, claims, mention, is_unqualified=is_unqualified)
        self.hypotheses.assume(items, mention)

    def read_display(self, display: Formula, at: int) -> None:
        for directive in display.directives:
            self.obey(directive)
        mention = self.unread.pop(at)
        self.read_trailing(at)
        try:
            self.displays.read(display, mention)
        finally:
            self.displays.skips_next = False
            self.context.time += 1

    def obey(self, directive: Boundary) -> None:
        command, _, formula = directive.text.partition(" ")
        with self.ledger.reporting(directive.place):
            if command == "skip":
                self.displays.skips_next = True
            elif command == "given":
                givens, _ = read_terms(TRUE, [formula])
                if not all(map(is_formula, givens)):
                    raise BoundsError(f"`{formula}` is not a relation")
                self.hypotheses.declare(givens, directive.place)
            else:
                expected = "expected `bounds: given ...` or `bounds: skip`"
                raise BoundsError(f"{expected}, not `{command}`")

    def claims_in(self, items: Items, mention: Mention) -> dict[int, Term]:
        """The links of a formula in the prose that are more than a range or a definition."""
        sides, signs = split(items, symbols.RELATIONS)
        is_whole = "," not in texts(items) and [r"\dots"] not in map(texts, sides)
        links = self.context.sole_reading(items) if signs and is_whole else None
        if not links or len(links) != len(signs) or not symbols.ORDERS.issuperset(texts(signs)):
            return {}
        defines = signs[0].text == "=" and self.displays.is_definable(sides[0], mention)
        is_concluded = mention.cue is Cue.THEN
        return {
            at: link
            for at, link in enumerate(links)
            if at or not defines
            if is_a_law(link) or not bounds_in(link) or (is_concluded and not self.is_a_range(link))
        }

    def is_a_range(self, link: Term) -> bool:
        return len(link.names) == 1 and self.context.skeletons.meaning(link) == link

    def add_claims(
        self, items: Items, claims: dict[int, Term], mention: Mention, *, is_unqualified: bool
    ) -> None:
        sides, signs = split(items, symbols.RELATIONS)
        # In `using 1 + x <= exp(x)`, `x` may not be the `x` of an earlier sentence.
        plain = [link for link in claims.values() if self.context.skeletons.meaning(link) == link]
        said = (f for link in plain for name in link.names for f in self.context.scope.about(name))
        is_quoted = mention.cue is Cue.SINCE and any(fact.time < self.began for fact in said)
        is_a_reason = is_quoted or not is_unqualified
        is_unclaimed = mention.tone.announces or mention.tone.in_passing
        with self.ledger.chain(is_a_reason=is_a_reason, is_a_goal=is_unclaimed):
            for at in claims:
                left, right = sides[at : at + 2]
                is_assigned = texts(signs) == ["="] and is_an_update(left, right, mention)
                caveat = UPDATE if is_assigned else mention.caveat
                self.ledger.add(left, signs[at], right, caveat, is_inline=True)
