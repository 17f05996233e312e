"""What `regret(...)` and `pulls(...)` of a claim mean in the logic. This translation is trusted.

Each policy with its list of arms is a game: a copy of the model in `bandits`, with its own tables.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from bounds.logic.trusted import bandits
from bounds.logic.trusted.model import Model, law_facts, provided
from bounds.logic.trusted.notation import Max, ite
from bounds.logic.trusted.syntax import E, Entry, ForAll, Value, substitute, unused
from bounds.terms import (
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    all_of,
    as_term,
    children,
    equal,
    subterms,
)
from bounds.terms.errors import Refused
from bounds.vocabulary.laws import LAWS, items, validity
from bounds.vocabulary.policies import POLICIES

_TABLES = (bandits.X, bandits.C, bandits.A, bandits.T, bandits.M, bandits.R)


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

    @cached_property
    def means(self) -> tuple[Term, ...]:
        return tuple(map(_mean, self.arms))

    @cached_property
    def values(self) -> dict[Symbol, Value]:
        """What each symbol of the general model stands for."""
        (rule,) = bandits.RULES[self.policy.head].words.args
        parameters = zip(children(rule), self.policy.args, strict=True)
        return {
            **self.tables,
            **{name: value for name, value in parameters if isinstance(name, Symbol)},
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
        return all_of(dict.fromkeys([allowed, *map(validity, self.arms)]))

    @cached_property
    def facts(self) -> dict[Term, str]:
        """They hold if the game is valid. Otherwise they might contradict each other."""
        general = [*bandits.PLAY, *bandits.RULES[self.policy.head].facts]
        if all(arm.head == "Normal" for arm in self.arms):
            general.append(bandits.normal_by_mgf)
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


def _mean(arm: Apply) -> Term:
    if (mean := LAWS[arm.head].mean) is None:
        raise Refused(f"the mean of {arm} is not known exactly")
    return as_term(mean(*arm.args))


def _has_mean(arm: Apply) -> Iterator[Term]:
    if limit := LAWS[arm.head].moments_below:
        yield as_term(limit(*arm.args)) > 1


class BanditModel(Model):
    """The model of any claim, whether or not it speaks of bandits."""

    @cached_property
    def quantities(self) -> tuple[Apply, ...]:
        """Each `regret` and `pulls` of the claim, with definitions written out."""
        written = (self.claim.inline(term) for term in (*self.claim.given, self.claim.show))
        found = (part for term in written for part in subterms(term) if isinstance(part, Apply))
        return tuple(dict.fromkeys(part for part in found if part.head in ("regret", "pulls")))

    @cached_property
    def games(self) -> dict[tuple[Term, ...], Game]:
        """By their policy and arms, as the claim writes them."""
        names = all_of([*self.claim.given, self.claim.show]).names
        taken = [Symbol(name, Sort.REAL) for name in names]
        found: dict[tuple[Term, ...], Game] = {}
        for policy, arms in dict.fromkeys(quantity.args[:2] for quantity in self.quantities):
            tables = {general: unused(general, taken) for general in _TABLES}
            taken += tables.values()
            laws = tuple(map(self._parameters_read, items(arms)))
            found[policy, arms] = Game(self._policy(policy), laws, tables)
        return found

    def game(self, quantity: Apply) -> Game:
        return self.games[quantity.args[:2]]

    @cached_property
    def facts(self) -> dict[Term, str]:
        played = {
            provided(game.valid, fact): name
            for game in self.games.values()
            for fact, name in game.facts.items()
        }
        return super().facts | played

    @cached_property
    def goal(self) -> Term:
        """A regret is defined only if every arm has a mean."""
        games = (self.game(quantity) for quantity in self.quantities if quantity.head == "regret")
        exist = [condition for game in games for arm in game.arms for condition in _has_mean(arm)]
        return all_of(dict.fromkeys([super().goal, *exist]))

    def term(self, term: Term, indices: Mapping[str, Symbol] = {}) -> Term:
        match term:
            case Apply("regret" | "pulls", (policy, arms, *_)) if (
                policy.names | arms.names
            ) & indices.keys():
                raise Refused(f"the game of {term} changes with the index of a sum")
            case Apply("regret", (_, _, horizon)):
                return self.game(term).tables[bandits.R](self.count(horizon, indices))
            case Apply("pulls", (_, _, horizon, arm)):
                counts = self.game(term).tables[bandits.T]
                return E(counts(self.count(arm, indices), self.count(horizon, indices)))
        return super().term(term, indices)

    def _policy(self, policy: Term) -> Apply:
        read = self._parameters_read(policy)
        if read.head not in bandits.RULES:
            raise Refused(f"the rule of {policy} is not known to the logic")
        return Apply("ETC", map(self.count, children(policy))) if read.head == "ETC" else read

    def _parameters_read(self, term: Term) -> Apply:
        if not (isinstance(term, Apply) and self.claim.is_plain(term)):
            raise Refused(f"the parameters of {term} are not plain numbers")
        return Apply(term.head, map(self.term, term.args))
