"""Which method takes which goal."""

from __future__ import annotations

from collections.abc import Sequence

from bounds.logic.expectation import by_form
from bounds.logic.failures import Unproved
from bounds.logic.quantifiers import by_logic
from bounds.logic.sums import termwise
from bounds.logic.trusted import conditioning, kernel
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.notation import PAST
from bounds.logic.trusted.syntax import Known, implies, is_fixed, provided
from bounds.tactics.dependence import comparison, events, integrability, means
from bounds.tactics.dependence.setting import ModelProof
from bounds.tactics.dependence.shapes import event_of, outermost
from bounds.terms import Apply, Term, all_of, call, children, conjuncts, heads, is_a
from bounds.terms.errors import Refused

DEEPEST = 24


class Inquiry(ModelProof):
    def conclude(self, goal: Term, cited: Sequence[Theorem]) -> Theorem:
        if self.is_pursuing(goal) or len(self._pending) > DEEPEST:
            raise Unproved(goal)
        match goal:
            case Apply("Known", (variable, given)):
                return by_form(self, goal, cited) or self._known_before(variable, given)
            case Apply("Indep"):
                return by_form(self, goal, cited) or self.algebra(goal)
            case Apply("L1", (variable,)) if self.effort:
                self.known += [x for x in cited if is_a(x.conclusion, "L1")]
                with self.pursuing(goal):
                    return integrability.exists(self, variable)
            case Apply("implies", (condition, consequence)):
                in_force = {fact.conclusion: fact for fact in self.assumed}
                if met := [in_force[x] for x in conjuncts(condition) if x in in_force]:
                    rest = all_of(x for x in conjuncts(condition) if x not in in_force)
                    return by_logic(goal, self.show(provided(rest, consequence), cited), *met)
        if is_a(goal, "~", "L1"):
            raise Unproved(goal)
        if found := self.evident(goal, *cited):
            return found
        if is_a(goal, "!=") and (found := self.tried(self.show, call(">", *children(goal)), cited)):
            return by_logic(goal, found)
        if not (self.effort and is_fixed(goal) and "E" in heads(goal)):
            return self.algebra(goal, *cited)
        with self.pursuing(goal):
            return self._of_means(goal, cited)

    def _known_before(self, variable: Term, given: Term) -> Theorem:
        """What the past tells, so does the past with more."""
        match given:
            case Apply("at", (table, time)) if table.names and min(table.names).startswith(
                "all but"
            ):
                needs = self.show(Known(variable, PAST(time)) & Known(PAST(time), given))
                return kernel.detach(
                    Known(variable, given),
                    [needs, conditioning.transitive(variable, PAST(time), given)],
                )
        raise Unproved(Known(variable, given))

    def _of_means(self, goal: Term, cited: Sequence[Theorem]) -> Theorem:
        match goal:
            case Apply("or", (*others, last)):
                return by_logic(goal, self.show(implies(all_of(~x for x in others), last)))
        ways = [lambda: events.by_events(self, goal), lambda: comparison.compare(self, goal)]
        if not self.tables and not heads(goal) & {"forall", "greatest", "least"}:
            ways.reverse()
        return self.any_of(
            *(
                [lambda: self.algebra(goal, *cited)]
                if any("E" in heads(x.conclusion) for x in cited)
                else []
            ),
            *ways,
            lambda: self._by_terms(goal),
            lambda: self._by_estimates(goal),
        )

    def _by_terms(self, goal: Term) -> Theorem:
        if not outermost(goal, lambda x: is_a(x, "sum") and "E" in heads(x)):
            raise Refused("no expectations are summed")
        return self.note(self.algebra(goal, *termwise.facts(self, goal, ())), "term by term")

    def _by_estimates(self, goal: Term) -> Theorem:
        def estimated(proof: ModelProof, variable: Term) -> Theorem:
            if (event := event_of(variable)) is None:
                return events.by_tail_sum(proof, variable)
            return events.estimated(proof, event)

        if not (facts := means.evaluations(self, goal, estimated)):
            raise Unproved(goal)
        return self.note(means.linearly(self, goal, *facts), "the above")
