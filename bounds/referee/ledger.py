"""The steps found so far, each with the facts that were in scope where it stands."""

import re
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace

from bounds.language.claims import Place
from bounds.readers import names, symbols
from bounds.readers.cursor import Items, texts
from bounds.readers.formulas import failing_as_unreadable
from bounds.readers.groups import compact, latex
from bounds.readers.macros import Fault
from bounds.readers.names import UnknownKind
from bounds.readers.tokens import Token
from bounds.referee.context import TextContext
from bounds.referee.layout import UNCLEAR
from bounds.referee.questions import DocumentStep
from bounds.referee.ranges import subjects_of
from bounds.referee.relevance import relevant
from bounds.referee.scope import Force, Premise
from bounds.referee.termwise import termwise
from bounds.terms import Apply, Symbol, Term, subterms
from bounds.terms.errors import BoundsError, Unreadable

_PSEUDOCODE = re.compile(r"algo|code|procedure|protocol|tabbing")


class Ledger:
    def __init__(self, context: TextContext) -> None:
        self.context = context
        self.steps: list[DocumentStep] = []
        self.faults: list[Fault] = []

    @contextmanager
    def reporting(self, place: Place | None) -> Iterator[None]:
        try:
            with failing_as_unreadable():
                yield
        except BoundsError as error:
            self.faults.append(Fault(place, str(error)))

    def skip(self, place: Place | None, items: Items, reason: str) -> None:
        self.steps.append(DocumentStep(place, compact(latex(items)), reason))

    def add(
        self, left: Items, sign: Token, right: Items, caveat: str, *, is_inline: bool = False
    ) -> None:
        items, context = [*left, sign, *right], self.context
        step = DocumentStep(
            sign.place, compact(latex(items)), time=context.time, is_inline=is_inline
        )
        try:
            links = self.links_of(items, sign)
        except Unreadable as error:
            self.steps.append(replace(step, caveat=str(error)))
            return
        if any(_PSEUDOCODE.search(block.kind) for block in context.scope.blocks):
            self.steps.append(replace(step, caveat="it is part of an algorithm"))
            return
        mentioned = {name for link in links for name in link.names}
        facts = relevant(mentioned, context.scope.mentioning)
        if reason := self.why_not_real(mentioned, facts) or _why_not_constant(links, facts):
            self.steps.append(replace(step, caveat=reason))
            return
        step = replace(step, caveat=caveat, links=links, facts=facts)
        has_sums = any(
            names.is_unknown(n) and names.kind_of(n) is UnknownKind.SUM for n in mentioned
        )
        self.steps.append(self.term_by_term(step, left, sign, right) if has_sums else step)

    def why_not_real(self, mentioned: Set[str], facts: Sequence[Premise]) -> str:
        scope = self.context.scope
        for name in sorted(mentioned | {n for fact in facts if fact.defines for n in fact.names}):
            said = scope.about(name) + ([] if name in scope else scope.about(names.family(name)))
            if any(fact.force is Force.NOT_REAL for fact in said):
                return f"`{name}` is not a real number"
            if (name in mentioned and names.is_a_vector(name)) or names.is_a_matrix(name):
                return "it is about vectors or matrices"
        return ""

    def links_of(self, items: Items, sign: Token) -> list[Apply]:
        if UNCLEAR in texts(items):
            raise Unreadable("it is not clear where the formula ends")
        if sign.text not in symbols.ORDERS:
            raise Unreadable(f"`{sign.text}` is not a relation between two numbers")
        found = self.context.read(items)
        if any(len(terms) != 1 for terms in found):
            raise Unreadable("it is not one relation between two numbers")
        return [link for (link,) in found if isinstance(link, Apply)]

    def term_by_term(
        self, step: DocumentStep, left: Items, sign: Token, right: Items
    ) -> DocumentStep:
        """Sums over one range compare as their terms do. Other ways are not ruled out."""
        sums = termwise(left, right) if sign.text in ("<=", ">=", "=") else None
        if sums is None:
            return step
        match self.context.sole_reading([*sums.left, sign, *sums.right]):
            case [Apply() as link]:
                pass
            case _:
                return step

        def mentioning(name: str) -> list[Premise]:
            """What the text says of `x_i` may be about one particular `i`."""
            return [
                fact
                for fact in self.context.scope.mentioning(name)
                if not any(n == sums.letter or names.mentions(n, sums.letter) for n in fact.names)
            ]

        ranges = [bound for part in sums.ranges for bound in self.context.sole_reading(part) or ()]
        facts = relevant(link.names.union(*(bound.names for bound in ranges)), mentioning)
        facts += [Premise(bound, subjects_of(bound), sign.place) for bound in ranges]
        caveat = "it compares sums of unknown terms, and not term by term"
        links = [] if self.why_not_real(link.names, facts) else [link]
        return replace(step, caveat=caveat, links=links, facts=facts)


def _why_not_constant(links: Sequence[Term], facts: Sequence[Premise]) -> str:
    """Why a name in a sum may not stand for one number."""
    for part in (part for link in links for part in subterms(link)):
        match part:
            case Apply("sum", (body, Symbol(index), *_)):
                for fact in facts:
                    varies = any(n == index or names.mentions(n, index) for n in fact.names)
                    if fact.defines in body.names - {index} and varies:
                        return f"`{fact.defines}` changes with `{index}` inside the sum"
    return ""
