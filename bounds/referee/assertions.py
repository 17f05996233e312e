"""What the text has asserted so far, and which of it a step may be proved from."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence, Set
from dataclasses import dataclass

from bounds.language.claims import Place
from bounds.referee.matching import TextFact
from bounds.referee.scope import Frame, Premise, Scope
from bounds.terms import Apply, Symbol, Term, call, symbols

MOST_PREMISES = 7
_RECALLED = 40  # Assertions, among which those that are not cited are sought.
_RISING, _FALLING = {"<", "<="}, {">", ">="}


@dataclass(frozen=True, eq=False)
class Assertion:
    """An earlier step, the two ends of a chain of them, or a lemma."""

    fact: TextFact
    places: tuple[Place, ...]  # Of each of its signs.
    hypotheses: Sequence[Premise]  # What was assumed where it stands.
    home: Frame  # The innermost block or section.
    chain: int  # Shared by the links of one chain.
    time: int
    is_displayed: bool
    is_whole: bool  # Whether it joins the two ends of its chain.


def joined(links: Sequence[Apply]) -> Apply | None:
    """What a chain says of its two ends."""
    signs = {link.head for link in links} - {"="}
    if not (signs <= _RISING or signs <= _FALLING):
        return None
    sign = min(signs, key=len, default="=")
    return call(sign, links[0].args[0], links[-1].args[1])


class Assertions:
    def __init__(self) -> None:
        self.all: list[Assertion] = []
        self.labelled: defaultdict[str, list[Assertion]] = defaultdict(list)
        self.statements: dict[str, Frame] = {}  # By label.
        self.stated_in: defaultdict[Frame, list[Assertion]] = defaultdict(list)

    def add(self, assertion: Assertion, labels: Collection[str]) -> None:
        self.all.append(assertion)
        self.stated_in[assertion.home].append(assertion)
        for label in labels:
            self.labelled[label].append(assertion)

    def cited(self, labels: Collection[str]) -> Iterator[Assertion]:
        for label in labels:
            if label in self.labelled:
                yield from self.labelled[label]
            elif label in self.statements:
                yield from self.stated_in[self.statements[label]]

    def premises(
        self, goal: Set[Symbol], cites: Collection[str], chain: int, scope: Scope
    ) -> list[tuple[Assertion, bool]]:
        """What is cited, the display before, then what shares most symbols. With whether cited."""
        being_proved = {theorem for frame in scope.open_frames for theorem in frame.proves}

        def is_allowed(assertion: Assertion) -> bool:
            return assertion.chain != chain and assertion.home not in being_proved

        def likeness(assertion: Assertion) -> float:
            own = symbols(assertion.fact.formula) - {*assertion.fact.indices}
            shared = sum(1 + bool(symbol.arity) for symbol in own & goal)
            return (shared + assertion.is_whole) / (1 + len(own)) if shared else 0

        cited = [a for a in self.cited(cites) if is_allowed(a)]
        near = [
            a
            for a in reversed(self.all[-_RECALLED:])
            if is_allowed(a) and (a.home.is_open or a.home.is_proved)
        ]
        last = next((a.time for a in near if a.is_displayed and a.home.is_open), None)
        latest = [a for a in near if a.is_whole and last is not None and a.time >= last][:3]
        alike = sorted(filter(likeness, near), key=likeness, reverse=True)
        ranked = (*(a for a in cited if a.is_whole), *latest, *alike, *cited)
        return [(a, a in cited) for a in [*dict.fromkeys(ranked)][:MOST_PREMISES]]


def is_a_letter(term: Term) -> bool:
    """Such as `t` or `x`, but not `x_star`, which is something in particular."""
    return isinstance(term, Symbol) and not term.arity and term.name.isalpha()
