"""Hands a problem to z3, with a new unknown in place of each atom."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

from flint import ctx

from bounds.algebra.trusted import normal
from bounds.algebra.trusted.factors import divided
from bounds.algebra.trusted.lemmas import Implication
from bounds.algebra.trusted.polynomials import (
    ZERO,
    Atom,
    Exponent,
    Fact,
    Poly,
    Rational,
    exponent_of,
    powers_in,
    product_of,
)
from bounds.algebra.trusted.problems import Problem, Unsettled
from bounds.algebra.trusted.ranges import as_rational
from bounds.algebra.trusted.signs import MINUS, NULL, PLUS
from bounds.numerics import intervals

HIGHEST_ROOT = 12
HIGHEST_POWER = 24
BACKSTOP_MILLISECONDS = 3000  # nlsat can spend long between two looks at its rlimit.
_SIGN_RELATIONS = {PLUS: ">", NULL | PLUS: ">=", NULL: "=", NULL | MINUS: "<=", MINUS: "<"}


def _number(c: Rational) -> str:
    text = f"{abs(c.p)}.0" if c.q == 1 else f"(/ {abs(c.p)}.0 {c.q}.0)"
    return f"(- {text})" if c < 0 else text


def _product(factors: list[str]) -> str:
    return factors[0] if len(factors) == 1 else f"(* 1.0 1.0 {' '.join(factors)})"


class _Encoding:
    def __init__(self, problem: Problem, polys: Iterable[Poly]) -> None:
        self.signs = problem.signs
        self.unknowns: dict[Poly, str] = {}
        self.assertions: list[str] = []
        self.exponents: dict[Poly, str] = {}
        self.texts: dict[tuple[Atom, Exponent], str] = {}
        self.roots: dict[Atom, int] = {}
        exponents = set()
        for poly in polys:
            for atom, e in powers_in(poly):
                if (root := math.lcm(self.roots.get(atom, 1), e.denominator)) <= HIGHEST_ROOT:
                    self.roots[atom] = root
            exponents |= set(exponents_in(poly))
        for exponent in sorted(exponents, key=_simplicity):
            self.exponential(exponent)

    def unknown(self, meaning: Poly) -> str:
        """A name for the value of `meaning`, which has the sign and range that the facts show."""
        if meaning not in self.unknowns:
            name = self.unknowns[meaning] = f"v{len(self.unknowns)}"
            if relation := _SIGN_RELATIONS.get(self.signs.sign(meaning)):
                self.assertions.append(f"({relation} {name} 0.0)")
            low, high = self.signs.range(meaning)
            with ctx.workprec(12 if meaning.names else 40):
                low, high = intervals.between(+low, +high)  # Rounded outwards, to few digits.
            for relation, end in ((">=", low), ("<=", high)):
                if end.is_finite() and 1e-30 < abs(end) < 1e30:
                    bound = _number(as_rational(end))
                    self.assertions.append(f"({relation} {name} {bound})")
        return self.unknowns[meaning]

    def exponential(self, exponent: Poly) -> str:
        """A product of exponentials met earlier if it is one, else a new unknown."""
        if exponent in self.exponents:
            return self.exponents[exponent]
        known = list(self.exponents.items())[:12]
        options = [(a * i, [x] * i) for a, x in known for i in (1, 2, 3, 4)]
        lookup = {ZERO: list[str](), **dict(reversed(options))}
        for part, factors in options:
            if (others := lookup.get(exponent - part)) is not None:
                return self.exponents.setdefault(exponent, _product(factors + others))
        name = self.exponents[exponent] = self.unknown(normal.exp(exponent))
        singles = [(ZERO, []), *((a, [x]) for a, x in known)]
        for (part, factors), (other, others) in product(options, singles):
            if exponent + part == other:
                self.assertions.append(f"(= {_product([name, *factors])} {_product(others)})")
                break
        return name

    def power(self, atom: Atom, e: Exponent) -> str:
        if (atom, e) not in self.texts:
            root = self.roots.get(atom, 1)
            count = e * root
            if count.denominator > 1 or not -HIGHEST_POWER <= count <= HIGHEST_POWER:
                text = self.unknown(product_of([(atom, e)]))
            elif count > 0:
                text = _product([self.root(atom, root)] * int(count))
            else:
                text = f"(/ 1.0 {_product([self.root(atom, root)] * int(-count))})"
            self.texts[atom, e] = text
        return self.texts[atom, e]

    def root(self, atom: Atom, degree: int) -> str:
        meaning = product_of([(atom, Fraction(1, degree))])
        if atom.head == "base" and degree == 1:
            return self.poly(meaning)
        if meaning in self.unknowns:
            return self.unknowns[meaning]
        name = self.unknown(meaning)
        value = _product([name] * degree)
        if atom.head in ("base", "abs", "max", "ceil"):
            u, v = self.poly(atom.args[0]), self.poly(atom.args[-1])
            self.assertions.append(
                {
                    "base": f"(= {value} {u})",
                    "abs": f"(= {value} (ite (>= {u} 0.0) {u} (- {u})))",
                    "max": f"(= {value} (ite (>= {u} {v}) {u} {v}))",
                    "ceil": f"(and (<= {u} {value}) (< {value} (+ {u} 1.0)))",
                }[atom.head]
            )
        return name

    def poly(self, poly: Poly) -> str:
        terms = ["0.0", "0.0"]
        for monomial, c in poly.items:
            factors = [self.power(atom, e) for atom, e in monomial if atom.head != "exp"]
            if len(factors) < len(monomial):
                exponent = exponent_of(monomial)
                factors.append(self.exponential(exponent))
            terms.append(_product([_number(c), *factors]))
        return f"(+ {' '.join(terms)})"

    def fact(self, fact: Fact) -> str:
        relation, poly = fact.relation, self.poly(fact.poly)
        if fact.is_integrality:
            return f"(is_int {poly})" if relation == "integer" else f"(not (is_int {poly}))"
        return f"({'distinct' if relation == '!=' else relation} {poly} 0.0)"


def _simplicity(exponent: Poly) -> tuple[object, ...]:
    return len(exponent.terms), sum(map(abs, exponent.terms.values())), exponent.key


def exponents_in(poly: Poly) -> list[Poly]:
    """The whole exponent of each term that has one, nested terms too."""
    polys = [poly, *(arg for atom in poly.all_atoms for arg in atom.operands)]
    found = (exponent_of(monomial) for part in polys for monomial, _ in part.items)
    return [exponent for exponent in dict.fromkeys(found) if exponent != ZERO]


def cleared(fact: Fact, problem: Problem) -> Fact:
    """An equivalent fact without denominators, and with the same exponentials."""
    if fact.is_integrality:
        return fact
    lowest: dict[Atom, Exponent] = {}
    for monomial in fact.poly.terms:
        for atom, e in monomial:
            if e < lowest.get(atom, 0) and atom.head != "exp":
                lowest[atom] = e
    for atom, e in lowest.items():
        if e.denominator == 1 and e % 2 and not problem.signs.shows(atom.poly >= 0):
            lowest[atom] = e - 1  # An even power keeps the sign.
    return Fact(divided(fact.poly, list(lowest.items())), fact.relation)


@cache
def _z3() -> tuple[Any, Any]:
    import z3

    return z3, z3.Context()


def _work(solver: Any) -> float:
    statistics = solver.statistics()
    known = "rlimit count" in statistics.keys()  # noqa: SIM118
    return float(statistics.get_key_value("rlimit count") / 1000) if known else 0.0


def refute_negation(
    problem: Problem, lemmas: list[Implication], rlimit: int, integers: bool
) -> None:
    """Raise `Unsettled` unless z3 shows the goal. All of each lemma must be defined."""
    facts = [*problem.facts, problem.goal.negation]
    clauses = [[f] for f in facts if integers or not f.is_integrality]
    for conditions, conclusion in lemmas:
        open_conditions = [fact for fact in conditions if not problem.signs.shows(fact)]
        clauses.append([*(fact.negation for fact in open_conditions), conclusion])
    clauses = [[cleared(fact, problem) for fact in clause] for clause in clauses]
    encoding = _Encoding(problem, (fact.poly for clause in clauses for fact in clause))
    texts = [f"(or false {' '.join(map(encoding.fact, clause))})" for clause in clauses]
    if integers:
        unknowns = encoding.unknowns.items()
        texts += [f"(is_int {x})" for meaning, x in unknowns if problem.signs.is_integer(meaning)]
    z3, context = _z3()
    solver = z3.Tactic("smt" if integers else "qfnra-nlsat", context).solver()
    solver.set(rlimit=rlimit, timeout=BACKSTOP_MILLISECONDS, ctrl_c=False)
    solver.from_string(
        "".join(f"(declare-const {name} Real)" for name in encoding.unknowns.values())
        + "".join(f"(assert {text})" for text in encoding.assertions + texts)
    )
    before = _work(solver)
    outcome = solver.check()
    work = 3 + len(texts) / 2 + _work(solver) - before
    if outcome == z3.sat:
        model = solver.model()
        values = {
            d.name(): float(model[d].as_decimal(30).rstrip("?"))
            for d in model.decls()
            if d.name()[0] == "v"
        }
        raise Unsettled(work, {poly: values.get(x, 0.0) for poly, x in encoding.unknowns.items()})
    if outcome != z3.unsat:
        raise Unsettled(work)
