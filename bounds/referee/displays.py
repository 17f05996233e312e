"""Sorts the links of a display into definitions, assumptions and steps."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bounds.readers import symbols
from bounds.readers.cursor import Items, is_applied, split, texts
from bounds.readers.documents import Formula
from bounds.readers.formulas import has_relation
from bounds.readers.groups import flat, grouped, latex
from bounds.readers.notation import CONSTANTS
from bounds.readers.tokens import Token
from bounds.referee import qualities
from bounds.referee.context import TextContext
from bounds.referee.cues import Cue, as_trailing, cues_of
from bounds.referee.layout import DisplayChain, chains
from bounds.referee.ledger import Ledger
from bounds.referee.matching import offset, unfolded
from bounds.referee.mentions import Mention
from bounds.referee.ranges import bounds_in, is_a_law
from bounds.referee.scope import Force, Premise
from bounds.referee.skeletons import is_unknown
from bounds.results import StepKind
from bounds.terms import Apply, Number, Symbol
from bounds.terms.errors import Unreadable

_RECENT = 8  # Sentences within which an equation for a defined name is a claim about it.
_INEQUALITY = (["<"], ["<="], [">"], [">="])
_ASSUMING = (Cue.ASSUME, Cue.IF, Cue.EXISTS)
_DEFINING = (Cue.LET, Cue.DEFINE, Cue.WITH, Cue.WHERE)
_RANGING = (*_DEFINING, Cue.FOR, Cue.ANY)


def _holds_a_relation(items: Items) -> bool:
    """Other than in the brackets of an event or the limits of a sum."""
    layouts = (item for item in items if item.text.startswith(r"\begin") or len(items) == 1)
    return has_relation(items) or any(_holds_a_relation(item.items) for item in layouts)


class DisplayReader:
    def __init__(self, context: TextContext, ledger: Ledger) -> None:
        self.context, self.ledger = context, ledger
        self.last_side: Items = ()  # For a display that starts with a relation.
        self.skips_next = False
        self.labels: tuple[str, ...] = ()

    def read(self, display: Formula, mention: Mention) -> None:
        found, self.labels = chains(display), display.labels
        self.ledger.cites += display.cites
        if not found and _holds_a_relation(grouped(display.tokens)):
            self.ledger.skip(display.place, display.tokens, "its layout cannot be read")
        for chain in found:
            self.context.notice(chain.items)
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

    def read_under(
        self, remarks: Sequence[str | Items], qualified: Sequence[DisplayChain], mention: Mention
    ) -> None:
        with self.context.scope.clause():
            self.read_remarks(remarks, mention)
            for chain in qualified:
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

    def read_remarks(self, remarks: Sequence[str | Items], mention: Mention) -> None:
        parts = [part if isinstance(part, str) else Formula((*part,), None) for part in remarks]
        described, cues = qualities.descriptions(parts), cues_of(parts)
        for at, items in enumerate(remarks):
            if not isinstance(items, str):
                cue = as_trailing(cues[at])
                place, description = items[0].place, described.get(at, qualities.NOTHING)
                self.context.assume(items, Mention(cue, mention.tone, place, True, description))
                is_quoted = any(map(is_a_law, self.context.sole_reading(items) or ()))
                if is_quoted and any(word == "for" for word in remarks[at + 1 : at + 2]):
                    return  # In `since 1 + x <= exp(x) for all x`, the range is the law's.

    def is_a_definition(self, chain: DisplayChain, mention: Mention) -> bool:
        """Whether a chain's first link gives a name its meaning."""
        (left, right, *_), (sign, *_) = split(chain.items, symbols.RELATIONS)
        if sign.text != "=" or chain.caveat:
            return sign.text in symbols.DEFINING
        arguments = self.context.names_in(left[-1].items) if is_applied(left) else ()
        is_evaluated = any(map(self.context.scope.definition, arguments))
        is_cued = mention.cue in _DEFINING and not is_evaluated
        earlier = self.definition_of(left)
        if earlier and self.context.time - earlier.time <= _RECENT and not is_cued:
            return False
        match self.context.sole_reading(left):
            case [Symbol(name)] if not is_unknown(name):
                return not (len(left) == 1 and left[0].text in flat(right))
            case [constant] if constant in CONSTANTS.values():
                return is_cued or any(term.names for term in self.context.sole_reading(right) or ())
            case [Symbol(name)] if is_applied(left):
                match self.context.skeletons.parts[name]:
                    case Apply("apply", (_, *args)):
                        return is_cued or all(isinstance(offset(x)[0], Symbol | None) for x in args)
                    case Symbol():
                        return True
        is_a_term = texts(left[1:2]) == ["_"] and len(left) == 3  # Of a sequence defined anew.
        return is_cued and (is_applied(left) or is_a_term)

    def is_a_range(self, items: Items) -> bool:
        """Such as `m >= ...` or `0 < x <= ...`, of a name that is not defined."""
        links = self.context.sole_reading(items) or ()
        match links:
            case [Apply(_, (Symbol(name), _)), *_] | [Apply(_, (Number(), Symbol(name))), *_]:
                return all(map(bounds_in, links)) and self.context.scope.definition(name) is None
        return False

    def read_chain(self, chain: DisplayChain, mention: Mention) -> None:
        sides, signs = split(chain.items, symbols.RELATIONS)
        sides[0] = sides[0] or [*self.last_side]
        self.last_side = sides[-1]
        is_a_definition = self.is_a_definition(chain, mention)
        is_a_range = mention.cue in (*_ASSUMING, *_RANGING) and self.is_a_range(chain.items)
        is_assumed = mention.cue in _ASSUMING or is_a_range
        caveat = chain.caveat or mention.caveat
        if is_assumed:
            caveat = "it is part of an assumption"
        elif mention.cue is Cue.DEFINE and texts(signs) == ["="]:
            caveat = "it is an equation that the text sets up"
        with self.ledger.chain(self.labels):
            for number, sign in enumerate(signs):
                left, right = sides[number : number + 2]
                link, here = [*left, sign, *right], replace(mention, place=sign.place)
                if sign.text in symbols.DEFINING or (number == 0 and is_a_definition):
                    self.define(left, sign, right, here)
                elif is_assumed and (number == 0 or is_a_range):
                    self.ledger.skip(sign.place, link, "it is an assumption", StepKind.ASSUMPTION)
                    self.context.assume(link, replace(here, is_displayed=True))
                elif self.skips_next:
                    self.ledger.skip(sign.place, link, "a comment says to skip it")
                else:
                    self.ledger.add(left, sign, right, caveat)
                    self.context.note_condition(self.ledger.steps[-1].links, here)

    def define(self, left: Items, sign: Token, right: Items, mention: Mention) -> None:
        """An equation for what is already defined may also follow from that definition."""
        link, reason = [*left, sign, *right], "it is a definition"
        if sign.text == "=" and not self.skips_next and self.definition_of(left):
            self.ledger.add(left, sign, right, reason, StepKind.DEFINITION)
        else:
            self.ledger.skip(sign.place, link, reason, StepKind.DEFINITION)
        is_cued = mention.cue in (*_DEFINING, Cue.WISH, Cue.IF)
        self.context.assume(link, mention if is_cued else replace(mention, cue=Cue.DEFINE))

    def definition_of(self, side: Items) -> Premise | None:
        """The one in scope that gives this name, entry or value."""
        with suppress(Unreadable):
            match self.context.as_written(side):
                case [[Symbol(name) as term]] | [[Apply("apply", (Symbol(name), *_)) as term]]:
                    for fact in reversed(self.context.scope.on(name)):
                        if fact.defines and fact.force is Force.GIVEN:
                            if unfolded(term, [self.context.general(fact)])[1]:
                                return fact
        return None
