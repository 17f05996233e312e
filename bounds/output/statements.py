"""Puts claims into words and formulas, for LaTeX and HTML alike."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple, TypeAlias

from bounds.language.claims import Claim
from bounds.output.formulas import KINDS, Typesetter, symbol
from bounds.results import Step
from bounds.terms import Apply, Binder, Phrase, Symbol, Term, call, equal, is_a
from bounds.vocabulary.laws import LAWS, items


class Math(NamedTuple):
    pieces: Sequence[str]  # LaTeX. A line may break between two pieces.


Sentence: TypeAlias = list[str | Math]  # Each `str` is plain text, still to be escaped.


def joined(parts: Sequence[Sentence]) -> Sentence:
    """`a, b and c`."""
    sentence: Sentence = []
    for position, part in enumerate(parts):
        if position:
            sentence.append(" and " if position == len(parts) - 1 else ", ")
        sentence += part
    return sentence


class Wording:
    def __init__(self, claim: Claim | None, steps: Iterable[Step] = ()) -> None:
        self.claim = claim
        own = (*claim.given, claim.show) if claim else ()
        self.tex = Typesetter([*own, *(s.formula for s in steps if s.formula is not None)])

    def math(self, term: Term) -> Math:
        return Math(self.tex.pieces(term))

    def hypotheses(self) -> Sentence:
        """All that comes before the displayed conclusion."""
        given = self.claim.given if self.claim else ()
        sentence: Sentence = []
        if given:
            sentence += ["Suppose that ", *joined(list(self.conditions(given))), ". "]
        if self.claim and len(self.claim.variables) > 1:
            sentence.append("The variables are independent. ")
        if notation := self.notation():
            sentence += ["Write ", *joined(notation), ". "]
        return [*sentence, "Then"] if sentence else ["For all values,"]

    def conditions(self, givens: Sequence[Term]) -> Iterator[Sentence]:
        """Neighbouring declarations of integers are said together."""
        for are_integers, run in groupby(givens, lambda g: is_a(g, "integer")):
            if are_integers:
                numbers = [given.args[0] for given in run if isinstance(given, Apply)]
                yield [Math([rf"{self.tex.listed(numbers)} \in \mathbb{{Z}}"])]
            else:
                yield from map(self.condition, run)

    def condition(self, given: Term) -> Sentence:
        match given:
            case Phrase(words, args):
                first, *rest = words.split("{}")
                sentence: Sentence = [first]
                for arg, text in zip(args, rest, strict=True):
                    is_prefix = text.startswith("-")  # As in "(2*sigma)-subgaussian".
                    sentence += [Math([self.tex.base(arg)]) if is_prefix else self.math(arg), text]
                return sentence
            case Apply("~", (variable, Apply("Conditionally", (law,)))):
                return [self.math(variable), ", given the past, is ", *self.member(law)]
            case Binder(body=Apply("~", (_, Apply(head))) as declaration):
                alone = "" if head == "Conditionally" else ", independently"
                every: Sentence = [" for each ", self.math(given.index >= 1), alone]
                return [*self.condition(declaration), *every]
            case Apply("in", (name, Apply(home))) if home in KINDS:
                return [self.math(name), f" is {KINDS[home]}"]
            case Apply("~", (variable, Apply(head) as law)) if LAWS[head].is_class:
                return [self.math(variable), " is ", *self.member(law)]
        return [self.math(given)]

    def member(self, law: Term) -> Sentence:
        if isinstance(law, Apply) and (words := LAWS[law.head].words):
            return self.condition(words(*law.args))
        return [self.math(law)]

    def notation(self) -> list[Sentence]:
        size, notes = Symbol("n"), list[Sentence]()
        for variable in self.tex.averaged:
            average = self.math(call("mean", variable, size))
            notes.append(
                [
                    average,
                    " for the mean of ",
                    self.math(size),
                    " independent copies of ",
                    self.math(variable),
                ]
            )
        if "past" in self.tex.heads:
            notes.append(
                [Math([symbol("F_cal_t")]), " for all that is known after round ", Math(["t"])]
            )
        if self.tex.heads & {"total", "maximum"}:
            notes.append(["a subscript for a variable's independent copies"])
        for policy, arms in self.tex.games:
            measures: list[Sentence] = []
            if "regret" in self.tex.heads:
                regret = self.math(call("regret", policy, arms, size))
                measures.append([regret, " for the expected regret"])
            if "pulls" in self.tex.heads:
                count = symbol("T_i") + self.tex.game(policy, arms)
                measures.append([Math([f"{count}(n)"]), " for the pulls of arm ", Math(["i"])])
            played = joined([self.member(arm) for arm in items(arms)])
            rounds: Sentence = [" in ", self.math(size), " rounds of ", self.math(policy)]
            notes.append([*joined(measures), *rounds, " on arms that are ", *played])
        return notes

    def assignments(self, values: Mapping[str, Term]) -> Sentence:
        return joined([[self.math(assignment(name, value))] for name, value in values.items()])


def assignment(name: str, value: Term) -> Term:
    is_law = isinstance(value, Apply) and value.head in LAWS
    return call("~", named(name), value) if is_law else equal(named(name), value)


def named(name: str) -> Term:
    """A name in a list of values, which may be that of an entry, such as `a[1]`."""
    if past := re.fullmatch(r"past\((\d+)\)", name):
        return call("past", int(past[1]))
    table, _, indices = name.removesuffix("]").partition("[")
    parts = indices.split(", ")
    if not all(re.fullmatch(r"\w+", part) for part in parts):
        return Symbol(name)
    return Symbol(table, arity=len(parts))(*(int(x) if x.isdigit() else Symbol(x) for x in parts))
