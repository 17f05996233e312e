"""Proves real inequalities: a search proposes the steps, and the checker alone accepts them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from flint import ctx

from bounds.algebra.search.engine import ProofSearch
from bounds.algebra.search.explanation import explain
from bounds.algebra.search.strategies import strategies
from bounds.algebra.trusted.checker import Certificate, assumed, problems
from bounds.algebra.trusted.signs import signs_under
from bounds.results import Step
from bounds.terms import Term, all_of, conjuncts
from bounds.terms.errors import Refused, Undecided, Undefined

FULL_EFFORT = 7000
PRECISION = 96
MOST_CASES = 32


class ExplainedCertificate(Certificate):
    @property
    def steps(self) -> tuple[Step, ...]:
        if self.proofs is None:
            return (Step(self.goal, "by exact or ball arithmetic"),)
        with ctx.workprec(PRECISION):
            return explain(self.goal, self.proofs)


def _selections(given: Sequence[Term], goal: Term) -> Iterator[tuple[Term, ...]]:
    """The plain givens, then with them the nearest disjunctions that say something new."""
    links = list(dict.fromkeys(conjuncts(all_of(given))))
    plain = tuple(link for link in links if len(assumed(link)) <= 1)
    yield plain
    signs = signs_under(tuple(fact for link in plain for case in assumed(link) for fact in case))
    chosen, count = [], 1
    for link in sorted(links, key=lambda link: not link.names & goal.names):
        cases = assumed(link)
        is_new = len(cases) > 1 and not any(all(map(signs.shows, case)) for case in cases)
        if is_new and count * len(cases) <= MOST_CASES:
            chosen.append(link)
            count *= len(cases)
    if chosen:
        yield (*plain, *chosen)


def prove(given: Sequence[Term], goal: Term, effort: float = 1.0) -> ExplainedCertificate | None:
    """A proof, if one is found. Effort is counted, not timed: 1 is a few seconds at most."""
    given = tuple(given)
    if not goal.names:
        with suppress(Refused, Undecided, Undefined):
            return ExplainedCertificate(given, goal, (), None)
    with ctx.workprec(PRECISION), np.errstate(all="ignore"), suppress(Refused):
        selections = list(_selections(given, goal))
        for used in selections:
            search = ProofSearch(strategies, effort * FULL_EFFORT / len(selections))
            if (proofs := search.prove(problems(used, goal))) is not None:
                return ExplainedCertificate(given, goal, used, proofs)
    return None
