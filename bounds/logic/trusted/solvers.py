"""How the kernel puts a question to z3 or to the prover of real inequalities.

Both see the world at one outcome. What they cannot interpret becomes an unknown function or name.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from enum import Enum
from functools import reduce

import z3
from flint import fmpz

from bounds.algebra.trusted.checker import Prover, certifies
from bounds.language.domains import domain
from bounds.language.sorts import NUMBERS, small_power
from bounds.logic.trusted.ring import expansion, normal, rank
from bounds.logic.trusted.syntax import is_closing, is_fixed, is_opaque, sort_of
from bounds.numerics.evaluator import ARITHMETIC, CONSTANTS
from bounds.terms import (
    ENTRIES,
    ONE,
    TRUE,
    ZERO,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    all_of,
    as_term,
    cached,
    call,
    fresh,
    heads,
    is_a,
    is_infinite,
    replace,
    subterms,
    symbols,
)
from bounds.terms.binders import BINDERS
from bounds.vocabulary.functions import FUNCTIONS

_SMT_HEADS = {"neg": "-", "!=": "distinct", "implies": "=>"} | {
    head: head for head in ("+", "-", "*", "<", "<=", ">", ">=", "=", "and", "or", "not", "ite")
}
_READABLE = {"sum", "prod", "integral", "inf", "neg", "^", *ARITHMETIC, *CONSTANTS, *FUNCTIONS}


class Theory(Enum):
    """How much z3 is told, with its budget of steps."""

    QUICK = 30_000  # As GROUND, but a product of unknowns is an unknown of its own.
    LINEAR = 40_000  # As QUICK, after the normal form of `ring`.
    POLYNOMIAL = 400_000  # Real numbers only, for which z3 has a complete method.
    GROUND = 60_000  # Integers and unknown functions; a quantified formula is an unknown truth.
    QUANTIFIED = 1_000_000  # As GROUND, and the meaning of quantifiers over the integers.


def z3_derives(goal: Term, facts: Sequence[Term], theory: Theory) -> bool:
    script = _Script(theory)
    for formula in (*facts, ~goal):
        script.require(formula)
    answer = _answer(script, z3.main_ctx())
    if answer == z3.unknown and theory not in (Theory.QUICK, Theory.LINEAR):
        # z3's search depends on what it was asked before. A new context does not, but is slow.
        answer = _answer(script, z3.Context())
    return bool(answer == z3.unsat)


def z3_core(goal: Term, facts: Sequence[Term], theory: Theory) -> list[int] | None:
    """The places of some facts from which z3 derives the goal. It is only a hint to a search."""
    script = _Script(theory)
    script.require(~goal)
    for place, fact in enumerate(facts):
        written = script.formula(fact)
        script.lines[f"(declare-const p{place} Bool) (assert (=> p{place} {written}))"] = None
    solver = _solver(script, z3.main_ctx())
    solver.set(unsat_core=True, timeout=1000)
    if solver.check(*map(_switch, range(len(facts)))) != z3.unsat:
        return None
    return sorted(int(switch.decl().name()[1:]) for switch in solver.unsat_core())


@cached
def _switch(place: int) -> z3.BoolRef:
    return z3.Bool(f"p{place}")


def _answer(script: _Script, context: z3.Context) -> z3.CheckSatResult:
    return _solver(script, context).check()


def _solver(script: _Script, context: z3.Context) -> z3.Solver:
    method = "qfnra-nlsat" if script.theory is Theory.POLYNOMIAL else "smt"
    solver = z3.Then(z3.With("simplify", som=True, ctx=context), method, ctx=context).solver()
    if script.theory in (Theory.QUICK, Theory.LINEAR):
        solver.set("arith.solver", 2, "arith.nl", False)
    # Steps make the answer independent of the load, but one step on algebraic numbers can be long.
    solver.set(rlimit=script.theory.value, timeout=3000, ctrl_c=False)
    solver.from_string("\n".join(script.lines))
    return solver


@cached
def shape_of(term: Term) -> tuple[str, tuple[tuple[Term, Sort], ...]]:
    """An opaque term as a function, named by its shape, of its parameters.

    A parameter mentions no bound index. Inside a closing node it must also be fixed: were `Y` a
    parameter of `E(Y)`, then `Y = Z` at one outcome would give `E(Y) = E(Z)`.
    """
    parameters: list[tuple[Term, Sort]] = []

    def outline(part: Term, bound: tuple[Symbol, ...], closed: bool) -> str:
        if isinstance(part, Symbol):
            return f"#{bound.index(part)}" if part in bound else _spelling(part)
        if isinstance(part, Binder):
            body = piece(part.body, (part.index, *bound), closed, widen=False)
            limits = [piece(limit, bound, closed, widen=False) for limit in part.limits]
            return f"({part.head} {part.index.sort} {' '.join((body, *limits))})"
        assert isinstance(part, Apply)  # A number is always a parameter.
        if part.head in ("converges", "in"):  # Neither depends on its argument's value alone.
            return f"({part.head} {outline(part.args[0], bound, closed)})"
        closed = closed or is_closing(part)
        head, args = _call(part)
        widen = Sort.REAL in map(sort_of, args)  # So that 2*Y and c*Y have the same shape.
        return f"({head} {' '.join(piece(arg, bound, closed, widen) for arg in args)})"

    def piece(part: Term, bound: tuple[Symbol, ...], closed: bool, widen: bool) -> str:
        if is_infinite(part):
            return str(part)
        sort = sort_of(part)
        is_hidden = symbols(part).intersection(bound) or (closed and not is_fixed(part))
        if is_hidden or sort in (Sort.VECTOR, Sort.MATRIX):
            return outline(part, bound, closed)
        if widen and sort == Sort.INT:
            sort = Sort.REAL
        parameters.append((part, sort))
        return sort

    return outline(term, (), closed=False), tuple(parameters)


def _spelling(symbol: Symbol) -> str:
    return f"{symbol.name.encode().hex()}.{symbol.sort}.{symbol.kind}.{symbol.arity}"


def _call(term: Apply) -> tuple[str, tuple[Term, ...]]:
    match term:
        case Apply("at" | "apply", (Symbol() as table, *indices)):
            return f"{term.head}.{_spelling(table)}", tuple(indices)
    return term.head, term.args


class _Script:
    """Formulas in SMT-LIB text, which z3 reads far faster than it builds terms from Python."""

    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self.lines: dict[str, None] = {}
        self.written: dict[Term, str] = {}

    def require(self, formula: Term) -> None:
        self.lines[f"(assert {self.formula(formula)})"] = None

    def formula(self, formula: Term) -> str:
        return self.write(normal(formula) if self.theory is Theory.LINEAR else formula, Sort.BOOL)

    def native(self, sort: Sort) -> Sort:
        return Sort.REAL if sort == Sort.INT and self.theory is Theory.POLYNOMIAL else sort

    def write(self, term: Term, sort: Sort) -> str:
        if term not in self.written:
            self.written[term] = self.translate(term)
            for fact in _meaning(term):
                self.require(fact)
        widened = self.native(sort_of(term)) != self.native(sort)
        return f"(to_real {self.written[term]})" if widened else self.written[term]

    def translate(self, term: Term) -> str:
        match term:
            case Number(value):
                p, q = map(fmpz, abs(value).as_integer_ratio())  # Python won't print long integers.
                size = str(p) if self.native(sort_of(term)) == Sort.INT else f"(/ {p}.0 {q}.0)"
                return size if value >= 0 else f"(- {size})"
            case Symbol():
                return self.unknown(_spelling(term), (), term.sort)
            case Binder(head="forall", index=Symbol(sort=Sort.INT)) if (
                self.theory is Theory.QUANTIFIED
            ):
                index = self.write(term.index, Sort.INT)
                return f"(forall (({index} Int)) {self.write(term.body, Sort.BOOL)})"
            case Apply("*" | "^") if self.theory is Theory.LINEAR and _is_product(term):
                return self.polynomial(term)
        if is_opaque(term):
            return self.unknown(*shape_of(term), sort_of(term))
        assert isinstance(term, Apply)
        if (plain := _expanded(term)) is not None:
            return self.write(plain, sort_of(term))
        head, args = _call(term)
        if head not in _SMT_HEADS:
            sort = Sort.INT if term.head == "at" else Sort.REAL
            return self.unknown(head, [(arg, sort) for arg in args], sort_of(term))
        if not args:
            return "true" if head == "and" else "false"
        sorts = [sort_of(arg) for arg in args]
        common = Sort.REAL if Sort.REAL in sorts else Sort.INT
        written = (
            self.write(arg, sort if sort == Sort.BOOL else common)
            for arg, sort in zip(args, sorts, strict=True)
        )
        return f"({_SMT_HEADS[head]} {' '.join(written)})"

    def polynomial(self, term: Term) -> str:
        """Multiplied out, with each monomial as an unknown function of its atoms."""
        sort, monomials = sort_of(term), [self.write(ZERO, sort_of(term))]
        for factors, c in expansion(term).items():
            atoms = sorted((atom for atom, power in factors for _ in range(power)), key=rank)
            product = self.monomial(atoms, sort)
            monomials.append(f"(* {self.write(Number(c), sort)} {product})")
        return f"(+ {' '.join(monomials)})"

    def monomial(self, atoms: Sequence[Term], sort: Sort) -> str:
        if len(atoms) < 2:
            return self.write(atoms[0] if atoms else ONE, sort)
        own = Sort.REAL if Sort.REAL in map(sort_of, atoms) else Sort.INT
        product = self.unknown(f"product{len(atoms)}", [(x, own) for x in atoms], own)
        return product if own == sort else f"(to_real {product})"

    def unknown(self, name: str, args: Sequence[tuple[Term, Sort]], sort: Sort) -> str:
        written = " ".join(self.write(*arg) for arg in args)
        if self.theory is Theory.POLYNOMIAL:  # Each application is a variable of its own.
            name, args = f"{name}[{written.replace('|', '!')}]", ()
        signature = " ".join(sort for _, sort in args)
        self.lines[f"(declare-fun |{name}:{sort}| ({signature}) {self.native(sort)})"] = None
        return f"(|{name}:{sort}| {written})" if args else f"|{name}:{sort}|"


def _is_product(term: Apply) -> bool:
    is_whole_power = term.head == "^" and small_power(term.args[1]) is not None
    return sort_of(term) in NUMBERS and (term.head == "*" or is_whole_power)


def _expanded(term: Apply) -> Term | None:
    """The term in simpler words. `x/y` is `x*(1/y)`, and `1/0` is some unspecified number."""
    match term:
        case Apply("/", (top, Number(value))) if value:
            return top * Number(1 / value)
        case Apply("/", (top, bottom)) if top != Number(1):
            return top * (1 / bottom)
        case Apply("^", (base, exponent)) if (power := small_power(exponent)) is not None:
            return reduce(operator.mul, [base] * power, as_term(1))
        case Apply("abs", (x,)):
            return call("ite", x >= 0, x, -x)
        case Apply("min" | "max", (x,)):
            return x
        case Apply("min" | "max" as head, (x, *others)):
            rest = Apply(head, others)
            return call("ite", x <= rest if head == "min" else x >= rest, x, rest)
        case Apply("integer", (x,)):
            return call("=", x, call("floor", x))
    return None


def _meaning(term: Term) -> list[Term]:
    """All that z3 is told about a function that it does not know."""
    match term:
        case Apply("/", (Number(1), y)) if not isinstance(y, Number):
            return [call("=", y, 0) | call("=", y * term, 1), ~(y > 0) | (term > 0)]
        case Apply("floor", (x,)):
            return [term <= x, x < term + 1]
        case Apply("ceil", (x,)):
            return [term >= x, x > term - 1]
        case Apply("exp"):
            return [term > 0]
    return []


class Abstraction:
    """Turns formulas into plain real arithmetic, with a name for each part that is not."""

    def __init__(self, opens_folds: bool = False) -> None:
        self.opens_folds = opens_folds
        self.names: dict[Term, Symbol] = {}
        self.facts: list[Term] = []  # What is true of the names.

    def __call__(self, term: Term) -> Term:
        match term:
            case Number():
                return term
            case Apply("implies", (condition, consequence)):
                return ~self(condition) | self(consequence)
            case Apply(head, args) if head not in (*ENTRIES, "ite") and not is_opaque(term):
                return Apply(head, map(self, args))
            case Apply("converges", (series,)) if self.opens_folds and is_closed_form(series):
                return call("converges", self(series))
            case Binder() if self.opens_folds and is_closed_form(term):
                free = sorted(symbols(term), key=_spelling)
                return _over_reals(replace(term, {x: self(x) for x in free}))
        if term not in self.names:
            name = self.names[term] = Symbol(f"x{len(self.names)}")
            if sort_of(term) == Sort.INT:
                self.facts.append(call("integer", name))
            if is_a(term, "ite"):
                test, yes, no = map(self, term.args)
                self.facts.append((test & call("=", name, yes)) | (~test & call("=", name, no)))
        return self.names[term] > 0 if sort_of(term) == Sort.BOOL else self.names[term]


def is_closed_form(fold: Term) -> bool:
    """Whether it is a sum, product or integral that the prover can read: no table is in it."""
    are_numbers = all(x.sort in NUMBERS for x in symbols(fold))
    return isinstance(fold, Binder) and heads(fold) <= _READABLE and are_numbers


def _over_reals(term: Term) -> Term:
    """The prover's indices are real symbols, told apart by name alone."""
    if isinstance(term, Binder):
        index = fresh("i", term.names | term.body.names)
        return term.rebuilt(map(_over_reals, (term.at(index), index, *term.limits)))
    return term.rebuilt(map(_over_reals, term.args)) if isinstance(term, Apply) else term


def prover_derives(goal: Term, facts: Sequence[Term], prover: Prover, glance: Prover) -> bool:
    """The prover is not trusted: only a certificate of what it was asked counts.

    `glance` is a quicker one, to show that the facts are defined.
    """

    def shows(formula: Term, given: Sequence[Term], search: Prover) -> bool:
        return certifies(search(tuple(given), formula), given, formula)

    def derives(plain: Abstraction) -> bool:
        wanted, *stated = map(plain, (goal, *facts))
        stated += plain.facts
        # The prover takes each given to be defined, but here `1/x = y` may hold at x = 0.
        given = [fact for fact in stated if domain(fact) == TRUE]
        for fact in stated:
            if fact not in given and shows(_definedness(fact), given, glance):
                given.append(fact)
        return shows(wanted, given, prover)

    has_closed_form = any(map(is_closed_form, subterms(all_of([goal, *facts]))))
    return derives(Abstraction()) or (has_closed_form and derives(Abstraction(opens_folds=True)))


def _definedness(fact: Term) -> Term:
    """The domain of a fold has a quantifier, but the prover shows any goal to be defined."""
    return domain(fact) if heads(fact).isdisjoint(BINDERS) else fact | ~fact
