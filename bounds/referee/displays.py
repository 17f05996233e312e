"""Sorts the links of a display into definitions, assumptions and steps."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from bounds.readers import symbols
from bounds.readers.citations import cited_in, labels_in
from bounds.readers.cursor import Items, is_group, split, texts
from bounds.readers.documents import Formula
from bounds.readers.entries import name_of
from bounds.readers.groups import flat, latex
from bounds.readers.notation import CONSTANTS
from bounds.readers.parts import has_relation
from bounds.readers.tokens import Token
from bounds.referee import qualities
from bounds.referee.braces import annotations
from bounds.referee.context import TextContext
from bounds.referee.cues import Cue, as_trailing, cues_of
from bounds.referee.definitions import DEFINING, UPDATE, as_an_equation, is_a_name, is_an_update
from bounds.referee.hypotheses import Hypotheses
from bounds.referee.layout import IMPLICATION, DisplayChain, chains, chains_in
from bounds.referee.ledger import Ledger
from bounds.referee.matching import match, offset
from bounds.referee.mentions import QUANTIFYING, Mention
from bounds.referee.ranges import bounds_in, is_a_law
from bounds.referee.scope import BlockRole, Force, Lifetime, Premise
from bounds.results import StepKind
from bounds.terms import Apply, Number, Symbol, children, heads
from bounds.terms.errors import Unreadable

_RECENT = 8  # Sentences within which an equation for a defined name is a claim about it.
_INEQUALITY = (["<"], ["<="], [">"], [">="])
_ARTICLES = {StepKind.DEFINITION: "a", StepKind.ASSUMPTION: "an"}
_ASSUMING = (Cue.ASSUME, Cue.IF, Cue.EXISTS)
_RANGING = (*DEFINING, *QUANTIFYING)


def _holds_a_relation(items: Items) -> bool:
    """Other than in the brackets of an event or the limits of a sum."""
    layouts = (x for x in items if x.text.startswith((r"\begin", "|", r"\|")) or len(items) == 1)
    return has_relation(items) or any(_holds_a_relation(item.items) for item in layouts)


class _Rows:
    """The labels and the citations of a display, row by row."""

    def __init__(self, display: Formula) -> None:
        self.rows = split(display.tokens, ("\\\\",))[0]
        self.number = {id(t.place): at for at, row in enumerate(self.rows) for t in row}
        self.labels = labels_in(display.tokens)
        self.cites = cited_in(display.tokens, is_prose=False)

    def spanned(self, items: Items) -> list[Token]:
        numbers = [self.number[id(item.place)] for item in items if id(item.place) in self.number]
        rows = self.rows[min(numbers) : max(numbers) + 1] if numbers else []
        return [token for row in rows for token in row]

    def labels_of(self, items: Items) -> tuple[str, ...]:
        return labels_in(self.spanned(items)) if len(self.labels) > 1 else self.labels

    def cites_of(self, items: Items) -> tuple[str, ...]:
        return cited_in(self.spanned(items), is_prose=False) if self.cites else ()


class DisplayReader:
    def __init__(self, context: TextContext, ledger: Ledger) -> None:
        self.context, self.ledger = context, ledger
        self.last_side: Items = ()  # For a display that starts with a relation.
        self.skips_next = False
        self.hypotheses = Hypotheses(context)
        self.rows = _Rows(Formula((), None))

    def read(self, display: Formula, mention: Mention) -> None:
        found, self.rows = chains(display), _Rows(display)
        self.context.scope.recall_labelled(self.rows.cites, Lifetime.SENTENCE)
        if not found:  # The next display may go on from it.
            self.last_side = [item for item in display.items if item.text not in ".,&"]
        if not found and _holds_a_relation(display.items):
            self.ledger.skip(display.place, display.tokens, "its layout cannot be read")
        for chain in found:
            self.context.notice(chain.items)
            chain.items = [*as_an_equation(chain.items)]
        for items in annotations(display.tokens):
            self.read_annotation(items, mention)
        with_remarks = [chain for chain in found if chain.remarks]
        is_shared = len(with_remarks) == 1 and with_remarks[0] in (found[0], found[-1])
        if self.is_solving(found):
            for chain in found:
                chain.caveat = "the rows solve a condition"
        # In `a <= u, u = ...` the definition comes second.
        ordered = sorted(found, key=lambda chain: not self.is_a_definition(chain, mention))
        if len(found) > 1 and self.is_solved_by(found[0], found[-1], mention):
            ordered = found
            for chain in found[:-1]:
                chain.caveat = "the rows solve an equation"
        if not with_remarks:
            for chain in ordered:
                self.read_chain(chain, mention)
        elif is_shared:
            self.read_under(with_remarks[0].remarks, ordered, mention)
        else:
            for chain in ordered:
                self.context.time += 1
                self.read_under(chain.remarks, [chain], mention)

    def assume_event(self, event: Items, mention: Mention) -> None:
        """Of `on the event E`."""
        for chain in chains_in(event):
            with self.context.scope.clause():
                supposed = self.read_remarks(chain.remarks, replace(mention, cue=Cue.ASSUME))
                if not chain.caveat:
                    self.hypotheses.assume(chain.items, supposed)

    def read_annotation(self, items: Items, mention: Mention) -> None:
        sides, signs = split(items, symbols.RELATIONS)
        if signs[0].text == ":=":
            tone = mention.tone._replace(for_the_section=True)
            self.hypotheses.assume(items, Mention(Cue.DEFINE, tone, signs[0].place))
        else:
            with self.ledger.chain(is_a_reason=True):
                self.ledger.add(sides[0], signs[0], sides[1], mention.caveat, is_inline=True)

    def read_under(
        self, remarks: Sequence[str | Items], qualified: Sequence[DisplayChain], mention: Mention
    ) -> None:
        scope = self.context.scope
        with scope.clause():
            start = len(scope.said)
            mention = self.read_remarks(remarks, mention)
            named = [fact for fact in scope.said[start:] if fact.defines]
            for chain in qualified:
                for label in self.rows.labels_of(chain.items):
                    scope.labelled[label] = [*scope.labelled.get(label, ()), *named]
                self.read_chain(chain, mention)

    def is_solving(self, found: Sequence[DisplayChain]) -> bool:
        """Rows of one inequality each that end with a name alone, as `n >= ...`."""
        rows = [split(chain.items, symbols.RELATIONS) for chain in found]
        if len(rows) < 2 or any(texts(signs) not in _INEQUALITY for _, signs in rows):
            return False
        first, last = (self.context.sole_reading(found[at].items) or [] for at in (0, -1))
        solved = {bound.name for link in last for bound in bounds_in(link)}
        is_free = not any(map(self.context.scope.definition, solved))
        return is_free and any(link.names & solved and not bounds_in(link) for link in first)

    def is_solved_by(self, first: DisplayChain, last: DisplayChain, mention: Mention) -> bool:
        """`x = 2y` after `2x = 4y` is its solution, from which it must not be proved."""
        (unknown, *_), (sign, *_) = split(last.items, symbols.RELATIONS)
        is_an_equation = texts(split(first.items, symbols.RELATIONS)[1]) == ["="]
        if not is_an_equation or sign.text != "=" or self.is_a_definition(first, mention):
            return False
        return self.is_a_definition(last, mention) and latex(unknown) in latex(first.items)

    def read_remarks(self, remarks: Sequence[str | Items], mention: Mention) -> Mention:
        """Gives how what they qualify stands in its sentence."""
        parts = [part if isinstance(part, str) else Formula((*part,), None) for part in remarks]
        described, cues = qualities.descriptions(parts), cues_of(parts)
        mention = replace(mention, is_a_case="otherwise" in parts)
        for at, items in enumerate(remarks):
            if isinstance(items, str):
                continue
            cue = as_trailing(cues[at])
            if cue in QUANTIFYING:
                letters = mention.quantified | self.context.quantified_by(items)
                mention = replace(mention, quantified=letters)
            description = described.get(at, qualities.NOTHING)
            remark = Mention(cue, mention.tone, items[0].place, True, description)
            self.hypotheses.assume(
                items, replace(remark, quantified=mention.quantified, restricts=True)
            )
            if cue is Cue.IF:
                mention = replace(mention, is_a_case=True, conditions=(*mention.conditions, items))
            is_quoted = any(map(is_a_law, self.context.sole_reading(items) or ()))
            if is_quoted and any(word == "for" for word in remarks[at + 1 : at + 2]):
                break  # In `since 1 + x <= exp(x) for all x`, the range is the law's.
        return mention

    def is_a_definition(self, chain: DisplayChain, mention: Mention) -> bool:
        """Whether a chain's first link gives a name its meaning."""
        (left, right, *_), (sign, *_) = split(chain.items, symbols.RELATIONS)
        if sign.text != "=" or chain.caveat:
            return sign.text in symbols.DEFINING
        if len(left) == 1 and left[0].text in flat(right):
            return False
        if (read := self.context.sole_reading(left)) and mention.cue not in DEFINING:
            used = (name for term in self.context.sole_reading(right) or () for name in term.names)
            sources = filter(None, map(self.context.scope.definition, used))
            if isinstance(read[0], Symbol) and any(read[0].name in x.names for x in sources):
                return False  # It solves an earlier definition for this name.
        if read and {read[0]} & {*CONSTANTS.values()}:
            has_names = any(term.names for term in self.context.sole_reading(right) or ())
            return mention.cue in DEFINING or has_names
        return self.is_definable(left, mention)

    def is_definable(self, left: Items, mention: Mention) -> bool:
        """Whether an equation with this left side defines it, rather than says what follows."""
        if not is_a_name(left):
            return False
        scope, is_cued = self.context.scope, mention.cue in DEFINING
        is_cued |= scope.setting in (BlockRole.DEFINITION, BlockRole.ALGORITHM)
        with suppress(Unreadable):
            match self.context.as_written(left):
                case [[Symbol(name)]] if self.context.notation.entry(name).variables:
                    return is_cued  # An entropy has its meaning already.
                case [[Symbol()]]:
                    pass
                case [[Apply("apply", (Symbol(), *arguments))]]:
                    bases = [offset(argument)[0] for argument in arguments]
                    is_evaluated = is_group(left[-1], "(") and any(
                        isinstance(x, Symbol) and scope.definition(x.name) for x in bases
                    )
                    is_cued &= not (is_evaluated and self.definition_of(left))
                    if not all(x is None or name_of(x) for x in bases):
                        return is_cued
                case _:
                    return False
            if is_cued or not (earlier := self.definition_of(left)):
                return is_cued or not self.is_a_value(left, mention)
            is_near = self.context.time - earlier.time <= _RECENT
            is_in_a_proof = scope.open_frames[-1].role in (BlockRole.PROOF, BlockRole.STATEMENT)
            is_derived = is_in_a_proof or mention.tone.concludes
            return not (is_near or (is_derived and earlier.topics != earlier.subjects))
        return False

    def is_a_value(self, left: Items, mention: Mention) -> bool:
        """Such as `h(2)`, worked out from what the text has said of `h`."""
        [[term]] = self.context.as_written(left)
        said = self.context.scope.on(name_of(term))
        is_numeric = any(isinstance(argument, Number) for argument in children(term))
        is_known = any(fact.law or fact.defines for fact in said)
        return is_numeric and is_known and (mention.tone.concludes or is_group(left[-1], "("))

    def is_a_range(self, items: Items) -> bool:
        """Such as `m >= ...` or `0 < x <= ...`, of a name that is not defined."""
        links = self.context.sole_reading(items) or ()
        match links:
            case [Apply(_, (Symbol(name), _)), *_] | [Apply(_, (Number(), Symbol(name))), *_]:
                is_bounded = all(bounds_in(link) and "=" not in heads(link) for link in links)
                return is_bounded and self.context.scope.definition(name) is None
        return False

    def read_chain(self, chain: DisplayChain, mention: Mention) -> None:
        sides, signs = split(chain.items, symbols.RELATIONS)
        sides[0] = sides[0] or [*self.last_side]
        self.last_side = sides[-1]
        is_a_definition = self.is_a_definition(chain, mention)
        is_a_range = mention.cue in (*_ASSUMING, *_RANGING) and self.is_a_range(chain.items)
        is_assumed = mention.cue in _ASSUMING or is_a_range
        is_defining = self.context.scope.setting is BlockRole.DEFINITION
        is_implied = chain.implied_by is not None and chain.caveat == IMPLICATION
        caveat = ("" if is_implied else chain.caveat) or mention.caveat
        if is_assumed:
            caveat = "it is part of an assumption"
        elif self.context.scope.setting is BlockRole.ALGORITHM:
            caveat = "it is part of an algorithm"
        elif mention.cue is Cue.DEFINE and texts(signs) == ["="]:
            caveat = "it is an equation that the text sets up"
        elif texts(signs) == ["="] and is_an_update(sides[0], sides[1], mention):
            caveat = UPDATE
        cites, labels = self.ledger.cites, self.rows.labels_of(chain.items)
        with self.under_its_premise(chain, mention), self.labelling(labels, mention):
            for number, sign in enumerate(signs):
                left, right = sides[number : number + 2]
                link, here = [*left, sign, *right], replace(mention, place=sign.place)
                self.ledger.cites = (*self.rows.cites_of([sign, *right]), *cites, *self.rows.cites)
                if sign.text in symbols.DEFINING or (number == 0 and is_a_definition):
                    self.define(left, sign, right, here)
                elif is_assumed and (number == 0 or is_a_range):
                    kind = StepKind.DEFINITION if is_defining else StepKind.ASSUMPTION
                    self.ledger.skip(sign.place, link, f"it is {_ARTICLES[kind]} {kind}", kind)
                    if chain.caveat != IMPLICATION:
                        self.hypotheses.assume(link, replace(here, is_displayed=True))
                elif self.skips_next:
                    self.ledger.skip(sign.place, link, "a comment says to skip it")
                elif is_defining and number == 0 and not mention.tone.concludes:
                    self.ledger.skip(sign.place, link, "it is a definition", StepKind.DEFINITION)
                else:
                    self.ledger.add(left, sign, right, caveat)
                    self.hypotheses.note_condition(self.ledger.steps[-1].links, here)
        self.ledger.cites = cites

    @contextmanager
    def under_its_premise(self, chain: DisplayChain, mention: Mention) -> Iterator[None]:
        """In `A => B`, `B` is claimed where `A` holds."""
        if not chain.implied_by or mention.cue in _ASSUMING:
            yield
            return
        with self.context.scope.clause():
            premise = chain.implied_by.items
            supposed = replace(mention, cue=Cue.IF, place=premise[0].place, is_a_case=True)
            self.hypotheses.assume(premise, supposed)
            yield

    @contextmanager
    def labelling(self, labels: Sequence[str], mention: Mention) -> Iterator[None]:
        """What a chain asserts, assumes or defines can be cited by these labels."""
        scope = self.context.scope
        start = len(scope.said)
        with self.ledger.chain(labels, is_a_goal=mention.tone.announces):
            yield
        for label in labels:
            scope.labelled[label] = [*scope.labelled.get(label, ()), *scope.said[start:]]

    def define(self, left: Items, sign: Token, right: Items, mention: Mention) -> None:
        """An equation for what is already defined may also follow from that definition."""
        link, reason = [*left, sign, *right], "it is a definition"
        if sign.text == "=" and not self.skips_next and self.definition_of(left):
            self.ledger.add(left, sign, right, reason, StepKind.DEFINITION)
        else:
            self.ledger.skip(sign.place, link, reason, StepKind.DEFINITION)
        is_cued = mention.cue in (*DEFINING, Cue.WISH, Cue.IF)
        self.hypotheses.assume(link, mention if is_cued else replace(mention, cue=Cue.DEFINE))

    def definition_of(self, side: Items) -> Premise | None:
        """The one in scope that gives this name, entry or value."""
        with suppress(Unreadable):
            match self.context.as_written(side):
                case [[term]] if name := name_of(term):
                    for fact in reversed(self.context.scope.on(name)):
                        if fact.defines and fact.force is Force.GIVEN:
                            general = self.context.general(fact)
                            defined = children(general.formula)[0]
                            letters = {*general.variables, *general.indices}
                            is_a_start = general.indices and isinstance(children(term)[-1], Number)
                            if match(defined, term, letters, {}) is not None and not is_a_start:
                                return fact
        return None
