"""Says in a few lines why a proof works."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import Any, cast

from bounds.algebra.search.moves import is_convergence
from bounds.algebra.search.readback import atom_term, to_formula, to_term
from bounds.algebra.trusted import rules
from bounds.algebra.trusted.analysis import End
from bounds.algebra.trusted.checker import Inference, ProofTree
from bounds.algebra.trusted.lemmas import lemma_at
from bounds.algebra.trusted.normal import cancel
from bounds.algebra.trusted.polynomials import ABSURD, BINDING, ONE, ZERO, Fact, Poly, variable
from bounds.algebra.trusted.rules import Instance
from bounds.results import SUPPOSE, Step
from bounds.terms import Apply, Number, Phrase, Term
from bounds.terms.errors import Refused

MOST_STEPS, MOST_LEMMAS = 24, 8
SILENT = ("evident", "simplify", "strip", "keep", "forget", "isolate")
# Of the last premise.
ROLES = {"monotone": "the sign of the slope, ", "induct": "the inductive step, "}


def _place(end: End) -> str:
    infinity = "infinity" if end.side < 0 else "-infinity"
    return infinity if end.value is None else str(to_term(end.value))


def _scaling(divisor: Term) -> str:
    match divisor:
        case Apply("/", (Number(1), factor)):
            return f"multiplying by {factor}"
    return f"dividing by {divisor}" if divisor.names else ""


def _telling(instances: Sequence[Instance]) -> list[Instance]:
    """That a function is monotone goes without saying."""
    return [x for x in instances if not re.search(r" (in|de)creases", x[0])]


def _cited(inference: Inference) -> list[Instance] | None:
    """The lemmas that a call of z3 cannot do without. None if they are too many to sift."""
    instances, *settings = cast(Any, inference.args)
    if len(telling := _telling(instances)) > MOST_LEMMAS:
        return None
    for instance in reversed(telling):
        with suppress(Refused):
            fewer = tuple(x for x in instances if x != instance)
            rules.solver(inference.problem, fewer, *settings)
            instances = fewer
    return _telling(instances)


def _reason(inference: Inference) -> str:
    args: Any = inference.args
    match inference.rule.__name__, args:
        case "split", _:
            return "by cases"
        case "have", (fact,):
            return "this case cannot arise" if fact == ABSURD else f"since {to_formula(fact)}"
        case "contrapose", _:
            return "by contradiction"
        case "each", (name, low, high):
            return f"for each {name} from {low} to {high}"
        case "substitute", (name, value):
            return f"with {name} = {to_term(value)}"
        case "abbreviate", (atom, name):
            facts = [fact for fact in inference.premises[-1].facts if name in fact.poly.names]
            known = f", so that {to_formula(facts[-1])}" if facts and atom.head in BINDING else ""
            return f"with {name} for {atom_term(atom)}{known}"
        case "change", (_, _, new, meaning, _):
            return f"with {new} for {to_term(meaning)}"
        case "decompose", (first, second, *_):
            rest = inference.problem.goal.poly - first.poly * second.poly
            if cancel(rest) == ZERO:
                return _scaling(to_term(first.poly))
            if first.poly == ONE:
                return "it is enough to show what follows"
            return f"since {to_formula(second)}"
        case "compare", (_, how):
            names = {"log": "taking logs", "exp": "taking exp", 2: "squaring"}
            return names.get(how, "taking powers")
        case "lemma", (name, _):
            return f"by {name}" if name.endswith(("bound", "inequality")) else f"as {name}"
        case "solver", (instances, *_):
            used = " and ".join(dict.fromkeys(name for name, _ in _telling(instances)))
            return f"by algebra, using: {used}" if used else "by algebra"
        case "branch_and_bound", _:
            return "by interval arithmetic on boxes that cover the domain"
        case "nonnegative_form", _:
            return "with the names in any order, no coefficient in their differences is negative"
        case "monotone", (name, end, *_):
            verb = "grows" if end.side > 0 else "falls"
            how = "in the limit at" if end.open or end.value is None else "at"
            return f"the margin {verb} with {name}, and it holds {how} {name} = {_place(end)}"
        case "extremes", (name, low, high, concave):
            why = "the margin is concave" if concave else "it holds at each stationary point"
            return f"it holds as {name} goes to {_place(low)} or {_place(high)}, and {why}"
        case "induct", (name, first, _):
            return f"by induction from {name} = {to_term(first)}"
        case "telescope", (_, index, partial, *_):
            return f"comparing term {index} with a step of {to_term(partial)}"
        case "regroup", (_, middle, shift):
            moved = f"adding {to_term(shift)} to the index"
            return f"cutting the sum after term {to_term(middle)}" if shift == ZERO else moved
        case "termwise", _:
            return "term by term"
        case ("series", (_, name, *_)) | ("known_series", (_, _, name, *_)):
            return f"by {name}"
        case "logarithms", _:
            return "taking the log of the product"
        case "telescope_product", (_, index, partial, _):
            return f"comparing the product up to {index} with {to_term(partial)}, by induction"
        case "attained", (_, index):
            return f"with {index} for an index at which it is attained"
        case "at_index", (_, place):
            return f"by the index {to_term(place)}"
        case "rescale", (_, shift, scale):
            return f"with {to_term(shift + scale * variable('u'))} for the variable of integration"
        case "integral_test", (_, index, height, *_):
            return f"comparing each term with the integral of {to_term(height)} in {index}"
        case "cut", (_, middle):
            return f"cutting the range at {to_term(middle)}"
        case "pointwise", (((atom, _), *_), _):
            return "term by term" if atom.head == "series" else "comparing the integrands"
        case "comparison_test", _:
            return "by the comparison test"
        case "antiderivative", (_, index, area, _, side):
            how = "comparing with the derivative of" if side else "by the antiderivative"
            return f"{how} {to_term(area)} in {index}"
        case "tail", (_, index, rest, _):
            return f"comparing the terms from {index} on with {to_term(rest)}"
        case "known_integral", (_, index, name, _, change, *_):
            return f"by {name}, in the variable {to_term(change)} of {index}"
    return "by signs and ranges"


def _is_routine(proof: ProofTree) -> bool:
    """A reader would not want to be told why."""
    inference = proof.inference
    if inference.problem.goal.relation in ("!=", "integer"):
        return True
    if is_convergence(inference.problem):
        return True
    if inference.rule.__name__ == "solver":
        return inference.problem.goal.poly.size <= 6 and not _telling(cast(Any, inference.args[0]))
    if inference.rule.__name__ == "abbreviate":
        return _is_routine(proof.proofs[-1])
    return inference.rule.__name__ in SILENT and all(map(_is_routine, proof.proofs))


def _is_plain(proof: ProofTree) -> bool:
    """Signs and ranges settle it."""
    return proof.inference.rule.__name__ in SILENT and all(map(_is_plain, proof.proofs[-1:]))


def _evaluation(proof: ProofTree) -> tuple[Poly, ProofTree] | None:
    """An atom that is named only to be replaced by its value: that value, and the second step."""
    if proof.inference.rule.__name__ == "abbreviate":
        following = proof.proofs[-1].inference
        if following.rule.__name__ == "substitute" and following.args[0] == proof.inference.args[1]:
            return cast(Poly, following.args[1]), proof.proofs[-1]
    return None


def _steps(proof: ProofTree, depth: int, role: str = "") -> Iterator[Step]:
    while proof.inference.rule.__name__ in SILENT and proof.proofs:
        proof = proof.proofs[-1]
    inference, rule = proof.inference, proof.inference.rule.__name__
    reason = _reason(inference)
    if value := _evaluation(proof):
        reason, proof = f"it is {to_term(value[0])}", value[1]
    if not reason:  # Only a constant factor is dropped.
        yield from _steps(proof.proofs[-1], depth, role)
        return
    goal, cited = inference.problem.goal, _cited(inference) if rule == "solver" else None
    lemmas = [Step(to_formula(lemma_at(*x).conclusion), x[0], depth + 1) for x in cited or ()]
    if [x.formula for x in lemmas] == [to_formula(goal)]:
        reason = f"as {lemmas.pop().reason}"
    elif cited is not None:
        reason = "by algebra" + ", from what follows" * bool(cited)
    yield Step(to_formula(goal), role + reason, depth)
    yield from lemmas
    if rule == "split":
        fact = cast(Fact, inference.args[0])
        for condition, case in zip((fact, fact.negation), proof.proofs[-2:], strict=True):
            if _is_plain(case):
                yield Step(Phrase("The case {} is immediate", [to_formula(condition)]), "", depth)
            else:
                yield Step(to_formula(condition), SUPPOSE, depth)
                yield from _steps(case, depth + 1)
    elif rule != "each":
        for part in proof.proofs:
            is_last = part is proof.proofs[-1]
            if is_last and rule in ROLES and not _is_plain(part):
                yield from _steps(part, depth, ROLES[rule])
            elif not _is_routine(part):
                yield from _steps(part, depth + (not is_last))


def _merged(steps: Iterator[Step]) -> list[Step]:
    """One line for all the reasons that are given for one formula."""
    runs = groupby(steps, key=lambda step: (step.formula, step.depth, step.reason == SUPPOSE))
    return [
        Step(formula, _joined([step.reason for step in run]), depth)
        for (formula, depth, _), run in runs
    ]


def _joined(reasons: Sequence[str]) -> str:
    text = "; ".join(dict.fromkeys(reasons))
    return text.replace("as ceil rounds up; as ceil adds less than 1", "as x <= ceil(x) < x + 1")


def explain(goal: Term, proofs: tuple[ProofTree, ...]) -> tuple[Step, ...]:
    """Each line follows from those below it. A long proof loses its innermost lines."""
    parts = [_merged(_steps(proof, 0)) for proof in proofs if not _is_routine(proof)]
    steps = [step for part in parts for step in part]
    while len(steps) > MOST_STEPS and (deepest := max(step.depth for step in steps)) > 1:
        steps = [step for step in steps if step.depth < deepest]
    if len(parts) == 1 and not _is_routine(proofs[-1]):
        return (replace(steps[0], formula=goal), *steps[1:])
    return (Step(goal, "from the lines below" if steps else "by algebra"), *steps)
