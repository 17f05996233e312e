"""The steps found so far, each with the facts that were in scope where it stands."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from bounds.language.claims import Place
from bounds.language.sorts import sort_of
from bounds.readers import names, symbols
from bounds.readers.cursor import Items, texts
from bounds.readers.entries import name_of
from bounds.readers.formulas import failing_as_unreadable
from bounds.readers.groups import compact, latex
from bounds.readers.macros import Fault
from bounds.readers.tokens import Token
from bounds.referee.assertions import Assertions
from bounds.referee.context import TextContext
from bounds.referee.layout import UNCLEAR
from bounds.referee.outline import is_a_statement
from bounds.referee.premises import assertions_of, problem_of
from bounds.referee.questions import DocumentStep
from bounds.referee.relevance import relevant
from bounds.referee.scope import Force, Premise
from bounds.results import StepKind
from bounds.terms import RELATIONS, Apply, Binder, Sort, Term, children, subterms
from bounds.terms.errors import BoundsError, Unreadable


class Ledger:
    def __init__(self, context: TextContext) -> None:
        self.context = context
        self.steps: list[DocumentStep] = []
        self.faults: list[Fault] = []
        self.assertions = Assertions()
        self.cites: tuple[str, ...] = ()  # The labels that the text gives as its reasons here.
        self.chain_number = 0

    @contextmanager
    def reporting(self, place: Place | None) -> Iterator[None]:
        try:
            with failing_as_unreadable():
                yield
        except BoundsError as error:
            self.faults.append(Fault(place, str(error)))

    @contextmanager
    def chain(
        self, labels: Collection[str] = (), *, is_a_reason: bool = False, is_a_goal: bool = False
    ) -> Iterator[None]:
        """The steps added inside are one chain, from which later ones may be proved.

        A mere reason, as in `using 1 + x <= exp(x)`, is not itself checked. A goal, as in
        `we will show that ...`, is offered only to a step that cites it.
        """
        start = len(self.steps)
        self.chain_number += 1
        yield
        claims = [step for step in self.steps[start:] if step.is_a_claim]
        for assertion in assertions_of(claims, self.chain_number, self.context):
            if is_a_goal and len(claims) == 1:
                for label in labels:
                    self.assertions.labelled[label].append(assertion)
            else:
                self.assertions.add(assertion, labels)
        if is_a_reason:
            del self.steps[start:]

    def skip(
        self, place: Place | None, items: Items, reason: str, kind: StepKind = StepKind.CLAIM
    ) -> None:
        self.steps.append(DocumentStep(place, compact(latex(items)), reason, kind))

    def add(
        self,
        left: Items,
        sign: Token,
        right: Items,
        caveat: str,
        kind: StepKind = StepKind.CLAIM,
        *,
        is_inline: bool = False,
    ) -> None:
        items, context = [*left, sign, *right], self.context
        if kind is StepKind.CLAIM and is_a_statement(context.scope.open_frames[-1]):
            kind = StepKind.STATEMENT
        source = compact(latex(items))
        step = DocumentStep(sign.place, source, caveat, kind, context.time, is_inline)
        try:
            with failing_as_unreadable():
                self.steps.append(self.with_facts(step, self.links_of(items, sign)))
        except BoundsError as error:
            self.steps.append(replace(step, caveat=str(error)))

    def with_facts(self, step: DocumentStep, written: Sequence[Apply]) -> DocumentStep:
        context = self.context
        links = [link for link in map(context.skeleton, written) if isinstance(link, Apply)]
        facts = relevant({name for link in links for name in link.names}, context.scope.mentioning)
        if reason := self.why_not_real(written, facts) or self.why_not_constant(written):
            raise Unreadable(reason)
        problems = [
            problem_of(link, context, self.assertions, self.cites, self.chain_number)
            for link in written
        ]
        return replace(step, links=links, facts=facts, problems=problems)

    def why_not_real(self, links: Sequence[Term], facts: Sequence[Premise]) -> str:
        """Of a name that was read as a real number."""
        scope, meaning = self.context.scope, self.context.skeletons.meaning
        terms = (*links, *(meaning(fact.formula) for fact in facts if fact.defines))
        for name in sorted({name for term in terms for name in _numbers_in(term)}):
            if any(fact.force is Force.NOT_REAL for fact in scope.about(name)):
                return f"`{names.base(name)}` is not a real number"
        return ""

    def why_not_constant(self, links: Sequence[Term]) -> str:
        """Why a name in a sum may not stand for one number."""
        context = self.context
        for part in (p for link in links for p in subterms(link) if isinstance(p, Binder)):
            index = part.index.name
            for name in sorted(part.body.names - {index}):
                fact = context.scope.definition(name)
                if fact and index in context.skeletons.meaning(fact.formula).names:
                    return f"`{name}` changes with `{index}` inside the sum"
        return ""

    def links_of(self, items: Items, sign: Token) -> list[Apply]:
        if UNCLEAR in texts(items):
            raise Unreadable("it is not clear where the formula ends")
        if sign.text in symbols.DEFINING or sign.text not in symbols.RELATIONS:
            raise Unreadable(f"`{sign.text}` is not a relation between two numbers")
        links = []
        for terms in self.context.as_written(items):
            match terms:
                case [Apply(head) as link] if head in RELATIONS:
                    links.append(link)
                case _:
                    raise Unreadable("it is not one relation between two numbers")
        return links


def _numbers_in(term: Term) -> Iterator[str]:
    """The names that are computed with as real numbers, which an argument of `f` is not."""
    if name := name_of(term):
        yield from [name] * (sort_of(term) is Sort.REAL)
    else:
        yield from (name for child in children(term) for name in _numbers_in(child))
