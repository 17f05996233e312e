"""Reads one sentence: what it assumes first, and then the steps that this qualifies."""

from bounds.readers import symbols
from bounds.readers.claims import read_terms
from bounds.readers.cursor import Items, is_applied, split, texts
from bounds.readers.documents import Boundary, Formula, Sentence
from bounds.readers.groups import grouped
from bounds.referee import prose, qualities
from bounds.referee.context import TextContext
from bounds.referee.cues import Cue, as_trailing, cues_of
from bounds.referee.displays import DisplayReader
from bounds.referee.ledger import Ledger
from bounds.referee.mentions import Mention
from bounds.referee.phrases import with_signs_for_words
from bounds.referee.ranges import bounds_in, is_a_law
from bounds.terms import TRUE, is_formula
from bounds.terms.errors import BoundsError

_ASSERTING = (Cue.THEN, Cue.SINCE, Cue.NONE)
_AFTER_A_CLAIM = (",", ";", "and", "so", "we", "holds", "for", "if", "when", "whenever", "as")


class SentenceReader:
    def __init__(self, context: TextContext, ledger: Ledger) -> None:
        self.context, self.ledger = context, ledger
        self.displays = DisplayReader(context, ledger)
        self.began = 0
        self.carried: tuple[str, ...] = ()  # What the last sentence cited, if it had no display.

    def read(self, sentence: Sentence) -> None:
        context, parts = self.context, sentence.parts
        # `We now prove Lemma 2` does not give that lemma as a reason.
        cites = () if prose.announces_a_proof(parts) else sentence.cites
        self.ledger.cites = (*cites, *self.carried)
        self.carried = () if any(map(prose.is_display, parts)) else cites
        context.time += 1
        self.began = context.time
        parts = with_signs_for_words(parts)
        context.conventions.notice(parts, is_local=bool(context.scope.blocks))
        if prose.leaves_the_case(parts):
            context.scope.end_cases()
        if not any(isinstance(part, Formula) for part in parts):
            return
        tone, described, cues = prose.tone_of(parts), qualities.descriptions(parts), cues_of(parts)
        last_display = max((at for at, p in enumerate(parts) if prose.is_display(p)), default=-1)
        unread = {at: part for at, part in enumerate(parts) if isinstance(part, Formula)}

        def read_trailing(at: int) -> None:
            for later in prose.trailing(parts, at):
                if later in unread:
                    with self.ledger.reporting(unread[later].place):
                        read_inline(later, is_trailing=True)

        def read_inline(at: int, *, is_trailing: bool = False) -> None:
            formula = unread.pop(at)
            items = grouped(formula.tokens)
            context.notice(items)
            cue = as_trailing(cues[at]) if is_trailing else cues[at]
            leads, description = (
                is_trailing or at < last_display,
                described.get(at, qualities.NOTHING),
            )
            mention = Mention(cue, tone, formula.place, leads, description)
            is_unqualified = at + 1 == len(parts) or parts[at + 1] in _AFTER_A_CLAIM
            if cue in _ASSERTING and is_unqualified and (claims := self.claims_in(items)):
                with context.scope.clause():  # `1 + x <= exp(x) for all x` is of no other `x`.
                    read_trailing(at)
                    self.add_claims(items, claims, mention)
            context.assume(items, mention)

        def read_display(at: int, display: Formula) -> None:
            for directive in display.directives:
                self.obey(directive)
            read_trailing(at)
            with self.ledger.reporting(display.place):
                self.displays.read(display, Mention(cues[at], tone, display.place, True))
            self.displays.skips_next = False
            context.time += 1

        for at, formula in [*unread.items()]:
            if formula.environment:
                read_display(at, formula)
            elif at in unread:
                with self.ledger.reporting(formula.place):
                    read_inline(at)

    def obey(self, directive: Boundary) -> None:
        command, _, formula = directive.text.partition(" ")
        with self.ledger.reporting(directive.place):
            if command == "skip":
                self.displays.skips_next = True
            elif command == "given":
                givens, _ = read_terms(TRUE, [formula])
                if not all(map(is_formula, givens)):
                    raise BoundsError(f"`{formula}` is not a relation")
                self.context.declare(givens, directive.place)
            else:
                expected = "expected `bounds: given ...` or `bounds: skip`"
                raise BoundsError(f"{expected}, not `{command}`")

    def claims_in(self, items: Items) -> dict[int, frozenset[str]]:
        """The names in each link of a formula in the prose that is more than a range."""
        sides, signs = split(items, symbols.RELATIONS)
        links = self.context.sole_reading(items) if signs and "," not in texts(items) else None
        if not links or len(links) != len(signs) or not symbols.ORDERS.issuperset(texts(signs)):
            return {}
        defines_a_function = signs[0].text == "=" and is_applied(sides[0])
        return {
            at: link.names
            for at, link in enumerate(links)
            if (is_a_law(link) or not bounds_in(link)) and (at or not defines_a_function)
        }

    def add_claims(self, items: Items, claims: dict[int, frozenset[str]], mention: Mention) -> None:
        sides, signs = split(items, symbols.RELATIONS)
        for at, mentioned in claims.items():
            # In `using 1 + x <= exp(x)`, `x` is not the `x` of an earlier sentence.
            said = (fact for name in mentioned for fact in self.context.scope.about(name))
            if mention.cue is not Cue.SINCE or all(fact.time >= self.began for fact in said):
                with self.ledger.chain():
                    left, right = sides[at : at + 2]
                    self.ledger.add(left, signs[at], right, mention.caveat, is_inline=True)
