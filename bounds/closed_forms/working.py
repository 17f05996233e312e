"""What every derivation shares: SymPy symbols that know their signs, and confirmed steps."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any

import sympy

from bounds.algebra import decide
from bounds.algebra.prover import prove
from bounds.algebra.refutation.points import points
from bounds.algebra.refutation.refute import refute
from bounds.algebra.refutation.roots import roots
from bounds.algebra.refutation.space import Exact
from bounds.closed_forms.tidy import masked, tidy
from bounds.language.claims import Claim
from bounds.language.domains import conditions
from bounds.language.symbolic import to_sympy
from bounds.numerics.rigorous import approximate
from bounds.results import Derivation, Options, Step, Verdict
from bounds.terms import ZERO, Symbol, Term, all_of, call, equal, heads, is_a, substitute
from bounds.terms.errors import BoundsError, Undecided, Undefined, Unreadable

QUICK = 0.1
SAMPLES = 24


def plain(given: Sequence[Term], subject: Term) -> tuple[tuple[Term, ...], Term]:
    """The givens and the subject, with definitions written out."""
    claim = Claim(tuple(given), subject)
    if claim.is_random:
        raise BoundsError("this needs a bound in closed form, free of P, E and random variables")
    return claim.assumptions, claim.goal


@dataclass(frozen=True)
class Givens:
    """The givens on the other names, and those that confine the unknown."""

    name: str
    given: tuple[Term, ...]
    others: frozenset[str]
    assumed: tuple[Term, ...] = ()  # Givens that the derivation added.

    @staticmethod
    def of(name: str, given: Iterable[Term], subject: Term) -> Givens:
        given = tuple(given)
        return Givens(name, given, (subject.names | all_of(given).names) - {name})

    @property
    def background(self) -> tuple[Term, ...]:
        return tuple(formula for formula in self.given if self.name not in formula.names)

    @property
    def confines(self) -> tuple[Term, ...]:
        """The givens on the unknown, short of its being an integer."""
        return tuple(g for g in self.given if self.name in g.names and g != self.integrality)

    @property
    def integrality(self) -> Term:
        return call("integer", Symbol(self.name))

    @property
    def is_integer(self) -> bool:
        return self.integrality in self.given

    def at(self, term: Term, x: Term) -> Term:
        return substitute(term, {self.name: x})

    def assuming(self, formulas: Iterable[Term]) -> Givens:
        """With those formulas that do not follow from the givens added to them."""
        setting = self
        for formula in formulas:
            known = setting.given if self.name in formula.names else setting.background
            if prove(known, formula, QUICK) is None:
                more = (formula,)
                setting = replace(
                    setting, given=setting.given + more, assumed=setting.assumed + more
                )
        return setting

    def defining(self, term: Term) -> Givens:
        """Confined to where `term` is defined."""
        needed = (o.condition for o in conditions(term) if not o.given)
        needed = (condition for condition in needed if "converges" not in heads(condition))
        return self.assuming(_usual(condition) for condition in needed if condition.names)

    def readings(self, subject: Term) -> list[Givens]:
        """Settings in which `subject` is defined. Names of no stated range are often positive."""
        stated = all_of(g for g in self.given if not is_a(g, "integer"))
        loose = tuple(Symbol(name) > 0 for name in sorted({*self.others, self.name} - stated.names))
        literal = self.defining(subject)
        if not loose:
            return [literal]
        positive = replace(self, given=loose + self.given, assumed=loose).defining(subject)
        return [positive, literal] if literal.assumed else [literal, positive]

    @cached_property
    def symbols(self) -> dict[str, Any]:
        symbols = {}
        for name in sorted({*self.others, self.name} - {""}):
            signs = {"positive": Symbol(name) > 0, "nonnegative": Symbol(name) >= 0}
            kind = next((k for k, sign in signs.items() if prove(self.given, sign, 0.02)), "real")
            symbols[name] = sympy.Symbol(name, **{kind: True})
        return symbols

    @cached_property
    def samples(self) -> list[Exact]:
        """Moderate values of the other names, to choose among candidates by."""
        found = list(islice(points(self.background, sorted(self.others), wild=0.2), 8 * SAMPLES))
        return found[:: len(found) // SAMPLES + 1]

    def sympy(self, term: Term) -> Any:
        return to_sympy(term, self.symbols)

    def is_small(self, term: Term) -> bool:
        if self.name in term.names or not term.names:
            return False
        return all((number(term, point) or 1) < 1 for point in self.samples)

    def tidied(self, term: Term) -> Term:
        try:
            return tidy(self.sympy(term), self.is_small)
        except (Unreadable, TypeError, ValueError):  # It is not real, or not finite.
            return term

    def solutions(self, difference: Term) -> list[Any]:
        """SymPy's values of the unknown that make `difference` zero. Some may be spurious."""
        with suppress(NotImplementedError, ValueError, TypeError):
            unknown, equation = self.symbols[self.name], self.sympy(difference)
            growing = [x for x in equation.atoms(sympy.exp) if x.has(unknown)]
            # In exp(25*x) SymPy would look for all 25 complex roots.
            rates = [x.args[0].as_coeff_Mul()[0] for x in growing] if len(growing) == 1 else []
            hidden, masks = masked(equation, [rate for rate in rates if abs(rate.p) > 2])
            found = sympy.solve(hidden, unknown, check=False, simplify=False)
            return [x.xreplace(masks) for x in found if not x.has(sympy.I)]
        return []

    def zeros(self, difference: Term, solutions: Iterable[Any]) -> list[Term]:
        """Those solutions, and any that SymPy missed, that are real zeros at some sample."""
        candidates = []
        for solution in solutions:
            with suppress(Unreadable):
                candidates.append(tidy(solution, self.is_small))
        found: dict[tuple[str, ...], Term] = {}
        for x in [*candidates, *map(self.tidied, roots(difference, ZERO, self.name))]:
            values = [number(x, point) for point in self.samples]
            residues = (number(self.at(difference, x), point) for point in self.samples[:8])
            if any(residue == 0 for residue in residues):
                found.setdefault(tuple(f"{v or 0:.9g}" for v in values), x)
        return sorted(found.values(), key=lambda x: str(x).startswith("-"))


def _usual(condition: Term) -> Term:
    """A power with a variable exponent is all but always meant to have a positive base."""
    return condition.args[0] if is_a(condition, "or") else condition


def number(term: Term, point: Exact) -> float | None:
    try:
        return approximate(term, point)
    except (Undecided, Undefined):
        return None


def value_of(term: Term) -> float | None:
    return None if term.names else number(term, {})


def assumes(conditions: Sequence[object]) -> str:
    return f"assumes {', '.join(map(str, conditions))}" if conditions else ""


def joined(*remarks: str) -> str:
    return "; ".join(filter(None, remarks))


@dataclass
class Working:
    """The steps of a derivation, each put to the prover."""

    setting: Givens
    steps: list[Step] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)

    def step(self, formula: Term, reason: str, given: Sequence[Term] | None = None) -> None:
        """Add a step that the result needs. If it cannot be proved, nor is the result."""
        if not self.aside(formula, reason, given, effort=1.0):
            self.steps.append(Step(formula, f"{reason} (not proved)"))
            self.gaps.append(f"could not prove {formula}")

    def step_at(self, x: Term, formula: Term, reason: str) -> None:
        """A step that the result needs, about one value of the unknown."""
        self.step(self.setting.at(formula, x), reason)
        shown = call("implies", equal(Symbol(self.setting.name), x), formula)
        self.steps[-1] = replace(self.steps[-1], formula=shown)

    def aside(
        self, formula: Term, reason: str, given: Sequence[Term] | None = None, effort: float = 0.3
    ) -> bool:
        """Add a step only if it is proved."""
        premises, goal = list(self.setting.background if given is None else given), formula
        if is_a(formula, "implies"):
            premises, goal = [*premises, formula.args[0]], formula.args[1]
        if refute(premises, goal, 0) or prove(premises, goal, effort) is None:
            return False
        self.steps.append(Step(formula, reason))
        return True

    def derivation(
        self, name: str, expression: Term, claim: Claim, verdict: Verdict, *remarks: str
    ) -> Derivation:
        """`verdict` is that of `claim`."""
        notes = [assumes(self.setting.assumed), *remarks, *self.gaps]
        if verdict is not Verdict.PROVED:
            notes.append(f"could not prove {claim.show}")
        elif self.gaps:
            verdict = Verdict.SUPPORTED
        steps, value = tuple(self.steps), value_of(expression)
        return Derivation(name, expression, verdict, claim, steps, value, joined(*notes))


def judged(claim: Claim) -> Verdict | None:
    """The claim's verdict, or None if it is false or meaningless."""
    *_, result = decide.stages(claim, Options())
    return None if result.verdict in (Verdict.REFUTED, Verdict.INVALID) else result.verdict
