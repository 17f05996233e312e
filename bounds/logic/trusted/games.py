"""What `regret(...)` and `pulls(...)` of a claim mean in the logic.

Each policy with its list of arms is a game: a copy of the model in `bandits`, with its own tables.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from bounds.logic.trusted import bandits
from bounds.logic.trusted.distributions import law_facts, mean_of
from bounds.logic.trusted.notation import Max, ite
from bounds.logic.trusted.syntax import Entry, ForAll, Value, substitute, unused
from bounds.terms import FALSE, Apply, Binder, Number, Sort, Symbol, Term, all_of, equal
from bounds.vocabulary.laws import validity
from bounds.vocabulary.policies import POLICIES

TABLES = (bandits.X, bandits.C, bandits.A, bandits.T, bandits.M, bandits.L, bandits.Q, bandits.R)


def table(entries: Sequence[Term]) -> Entry:
    """The function that takes 1 to the first entry, 2 to the second, and so on."""
    arm = unused(Symbol("arm", Sort.INT), (Symbol(x, Sort.INT) for x in all_of(entries).names))
    body = entries[-1]
    for number in range(len(entries) - 1, 0, -1):
        body = ite(equal(arm, number), entries[number - 1], body)
    return Entry((arm,), body)


@dataclass(frozen=True, eq=False)
class Game:
    policy: Apply
    arms: tuple[Apply, ...]
    tables: Mapping[Symbol, Symbol]  # Its own symbol for each table of the general model.

    @property
    def rule(self) -> bandits.NamedHypothesis:
        return bandits.RULES[self.policy.head]

    @cached_property
    def means(self) -> tuple[Term, ...]:
        return tuple(map(mean_of, self.arms))

    @cached_property
    def values(self) -> dict[Symbol, Value]:
        """What each symbol of the general model stands for."""
        return {
            **self.tables,
            **dict(zip(self.rule.parameters, self.policy.args, strict=True)),
            bandits.K: Number(len(self.arms)),
            bandits.mu: table(self.means),
            bandits.mu_star: Max(*self.means),
        }

    def is_best(self, arm: int) -> Term:
        own = self.means[arm - 1]
        return all_of(dict.fromkeys(own >= mean for mean in self.means if mean != own))

    @cached_property
    def valid(self) -> Term:
        allowed = POLICIES[self.policy.head].valid(*self.policy.args)
        return all_of(dict.fromkeys([allowed, *(validity(arm, FALSE) for arm in self.arms)]))

    @cached_property
    def facts(self) -> dict[Term, str]:
        """They hold if the game is valid. Otherwise they might contradict each other."""
        general = [*bandits.PLAY, *self.rule.facts]
        found = {substitute(fact.formula, self.values): fact.name for fact in general}
        return found | {fact: name for law in self.laws for fact, name in law.items()}

    @cached_property
    def laws(self) -> list[dict[Binder, str]]:
        """For each arm, what its law or class says of its rewards."""
        return [
            {
                ForAll(self.pull, fact): f"the {name} of {arm.head}"
                for name, fact in law_facts(arm, self.tables[bandits.X](number, self.pull))
            }
            for number, arm in enumerate(self.arms, 1)
        ]

    @cached_property
    def pull(self) -> Symbol:
        """An index for the pulls of an arm, of which the arms' parameters do not speak."""
        return unused(bandits.s, (Symbol(name, Sort.INT) for name in all_of(self.arms).names))
