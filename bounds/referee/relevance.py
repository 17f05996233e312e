"""Which of the facts in scope bear on a step, and the order in which to assume them."""

from collections.abc import Callable, Iterable, Sequence, Set

from bounds.referee.ranges import is_integrality
from bounds.referee.scope import Force, Premise

MOST_NAMES = 40
Lookup = Callable[[str], list[Premise]]


def relevant(names: Set[str], mentioning: Lookup) -> list[Premise]:
    """The facts about `names`, and about the names that those bring in."""
    needed, waiting = set(names), sorted(names)
    found: dict[Premise, None] = {}
    while waiting and len(needed) <= MOST_NAMES:
        name = waiting.pop()
        for fact in mentioning(name):
            if name in fact.subjects or _restricts_through(fact, needed, mentioning):
                found[fact] = None
                if fact.force is Force.GIVEN:
                    waiting += sorted(fact.names - needed)
                    needed |= fact.names
    return sorted(found, key=lambda fact: fact.time)


def narrowed(facts: Sequence[Premise], names: Set[str]) -> list[Premise]:
    return relevant(names, lambda name: [fact for fact in facts if name in fact.names])


def _restricts_through(fact: Premise, needed: Set[str], mentioning: Lookup) -> bool:
    """`kappa = L/mu` bears on `L` and `mu` if the text goes on to assume `kappa >= 2`."""
    name = fact.defines
    if not name or fact.force is not Force.GIVEN or not fact.names - {name} <= needed:
        return False
    later = (other for other in mentioning(name) if other is not fact and other.time >= fact.time)
    return any(name in other.subjects and other.force is Force.GIVEN for other in later)


def in_order(facts: Iterable[Premise]) -> list[Premise]:
    """Ranges, then definitions after those that they use, then what is said of defined names."""
    facts = [*facts]
    definitions = {fact.defines: fact for fact in facts if fact.defines}
    ordered: dict[Premise, None] = {}
    entered: set[str] = set()

    def define(name: str) -> None:
        if name in definitions and name not in entered:
            entered.add(name)
            for used in sorted(definitions[name].names):
                define(used)
            ordered[definitions[name]] = None

    free = [fact for fact in facts if definitions.keys().isdisjoint(fact.names)]
    free.sort(key=lambda fact: (len(fact.names) > 1, not is_integrality(fact.formula)))
    ordered.update(dict.fromkeys(free))
    for name in definitions:
        define(name)
    return [*(ordered | dict.fromkeys(facts))]
