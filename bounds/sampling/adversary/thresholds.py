"""Where an atom does the most harm: at the edge of an event, a domain or a policy's choice."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from bounds.algebra.refutation.roots import roots
from bounds.language.claims import QUANTITIES
from bounds.language.domains import conditions
from bounds.sampling.exact.model import PLAYS
from bounds.terms import RELATIONS, Apply, Number, Symbol, Term, as_term, call, replace, subterms
from bounds.vocabulary.laws import LAWS, items
from bounds.vocabulary.policies import POLICIES, rule_of


def thresholds(statement: Term, name: str, laws: Mapping[str, Apply]) -> Iterator[Term]:
    """Values for an atom of a variable or an arm. `laws` has the law or class of each such name."""
    for part in subterms(statement):
        if isinstance(part, Apply) and part.head in QUANTITIES and name in part.names:
            if part.head in PLAYS:
                yield from _misleading_rewards(part, name, laws)
                continue
            for alone in (False, True):
                for edge in _edges(part.args[0], name):
                    yield from roots(_at_one_atom(edge, name, laws, alone), Number(0), name)


def _edges(body: Term, name: str) -> Iterator[Term]:
    """Terms that are 0 where the body jumps, bends or ceases to be defined."""
    for part in subterms(call("list", body, *(needed for _, needed, _ in conditions(body)))):
        match part:
            case Apply(head, (left, right, *_)) if head in (*RELATIONS, "min", "max"):
                if name in part.names:
                    yield left - right


def _mean(law: Apply) -> Term:
    mean = LAWS[law.head].mean
    return as_term(mean(*law.args) if mean else 0)


def _at_one_atom(term: Term, name: str, laws: Mapping[str, Apply], alone: bool) -> Term:
    """The term if every draw of `name`, or one `alone`, is at the atom and the rest are average."""
    meanings: dict[Term, Term] = {}
    for variable in term.names & laws.keys():
        law, mu = laws[variable], _mean(laws[variable])
        atom = meanings[Symbol(variable)] = Symbol(name) if variable == name else mu
        meanings[call("E", Symbol(variable))] = mu
        if variance := LAWS[law.head].variance:
            meanings[call("Var", Symbol(variable))] = as_term(variance(*law.args))
        for part in subterms(term):
            match part:
                case Apply("mean" | "total" | "maximum" as head, (Symbol(x), n)) if x == variable:
                    mean = mu + (atom - mu) / n if alone else atom
                    meanings[part] = {"mean": mean, "total": n * mean}.get(head, atom)
    return replace(term, meanings)


def _misleading_rewards(play: Apply, name: str, laws: Mapping[str, Apply]) -> Iterator[Term]:
    """Rewards of which one is enough to swap this arm with another in the policy's eyes."""
    policy, arms, horizon = play.args[:3]
    if Symbol(name) not in items(arms) or not isinstance(policy, Apply):
        return
    mu, rule, turns = _mean(laws[name]), rule_of(policy), POLICIES[policy.head].turns
    for arm in items(arms):
        if arm != Symbol(name):
            other = _mean(arm if isinstance(arm, Apply) else laws[min(arm.names)])
            if rule and rule.commits and turns:
                yield mu + turns(horizon, *policy.args) * (other - mu)
            else:
                yield other - call("sqrt", rule.weight_at(horizon)) if rule else other
