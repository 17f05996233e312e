"""Finite probability spaces in exact fractions: an oracle that shares no logic with the kernel."""

import math
import operator
from fractions import Fraction
from functools import cache
from hashlib import blake2s
from itertools import product
from random import Random

from bounds.logic.writing import (
    E,
    Greatest,
    Indep,
    Sum,
    each,
    indicator,
    integers,
    ite,
    randoms,
    reals,
    source,
)
from bounds.terms import Apply, Binder, Kind, Number, Sort, Symbol, call

a, b = reals("a b")
m, n, i, j = integers("m n i j")
(f,) = reals("f", arity=1)
Y, Z = randoms("Y Z")
(T,) = randoms("T", sort=Sort.INT)
(U,) = randoms("U", arity=1)
X, W = source("X"), source("W", arity=0)

VARYING_CELLS = (("X", 1), ("X", 2), ("W",))  # Other cells are constant, and so independent too.
WINDOW = range(-1, 5)  # Holds every integer that the terms below can take.
OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda x, y: Fraction(x) / y if y else 7 * x,  # Any value of 1/0 must do.
    "^": lambda x, y: x ** int(y),
    "neg": operator.neg,
    "abs": abs,
    "min": lambda *xs: min(xs),
    "max": lambda *xs: max(xs),
    "floor": math.floor,
    "ceil": math.ceil,
    "integer": lambda x: x == int(x),
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
    "not": operator.not_,
}
FOLDS = {
    "forall": all,
    "sum": sum,
    "prod": math.prod,
    "greatest": lambda xs: max(xs, default=5),
    "least": lambda xs: min(xs, default=5),
}


class Space:
    """One independent coin for each varying cell, and seeded values for every symbol."""

    def __init__(self, seed):
        self.seed = seed
        rng = Random(seed)
        chances = [Fraction(rng.randint(1, 4), 5) for _ in VARYING_CELLS]
        self.outcomes = {
            coins: math.prod(p if coin else 1 - p for coin, p in zip(coins, chances, strict=True))
            for coins in product((0, 1), repeat=len(chances))
        }
        self.value, self.cell, self.law = map(cache, (self._value, self._cell, self._law))

    def always(self, formula):
        return all(self.value(formula, outcome, ()) for outcome in self.outcomes)

    def obeys(self, theorem):
        return not all(map(self.always, theorem.hypotheses)) or self.always(theorem.conclusion)

    def _cell(self, symbol, indices, outcome):
        cell, seen = (symbol.name, *map(int, indices)), ()
        if symbol.kind == Kind.RANDOM:
            seen = outcome
        elif symbol.kind == Kind.SOURCE and cell in VARYING_CELLS:
            seen = outcome[VARYING_CELLS.index(cell)]
        draw = blake2s(str((self.seed, cell, seen)).encode()).digest()[0]
        return draw % 3 if symbol.sort == Sort.INT else Fraction(draw % 6 - 2, 2)

    def _law(self, terms, bound):
        law = {}
        for outcome, chance in self.outcomes.items():
            values = tuple(self.value(term, outcome, bound) for term in terms)
            law[values] = law.get(values, 0) + chance
        return law

    def _value(self, term, outcome, bound):
        def value(part):
            return self.value(part, outcome, bound)

        match term:
            case Number(number):
                return number
            case Symbol():
                return dict(bound).get(term, self.cell(term, (), outcome))
            case Binder(head=head):
                span = WINDOW
                if term.limits:
                    span = range(int(value(term.limits[0])), int(value(term.limits[1])) + 1)
                values = (self.value(term.body, outcome, (*bound, (term.index, k))) for k in span)
                return FOLDS[head](values)
            case Apply("at", (table, *indices)):
                return self.cell(table, tuple(map(value, indices)), outcome)
            case Apply("E", args):
                return sum(x * chance for (x,), chance in self.law(args, bound).items())
            case Apply("L1"):
                return True
            case Apply("Given", (_, G) as args):
                law = {x: p for (x, g), p in self.law(args, bound).items() if g == value(G)}
                return sum(x * p for x, p in law.items()) / sum(law.values())
            case Apply("Known", args):
                return len(self.law(args, bound)) == len(self.law(args[1:], bound))
            case Apply("~", (variable, Apply("Conditionally", (Apply("Bounded", law), G)))):
                low, high, mean = law
                is_within = (low <= variable) & (variable <= high)
                is_centred = call("=", call("Given", variable, G), mean)
                return all(self.value(is_within & is_centred, x, bound) for x in self.outcomes)
            case Apply("Indep", args):
                joint, left, right = (self.law(part, bound) for part in (args, args[:1], args[1:]))
                pairs = product(left.items(), right.items())
                return all(joint.get(y + z, 0) == p * q for (y, p), (z, q) in pairs)
            case Apply("and" | "or" as head, args):
                return (all if head == "and" else any)(map(value, args))
            case Apply("implies", (condition, consequence)):
                return not value(condition) or value(consequence)
            case Apply("ite", (test, yes, no)):
                return value(yes if value(test) else no)
        return OPERATIONS[term.head](*map(value, term.args))


class Terms:
    """Random terms, fixed and random alike, so that many break a rule's side conditions."""

    def __init__(self, seed):
        self.rng = Random(seed)

    def pick(self, *options):
        chosen = self.rng.choice(options)
        return chosen() if callable(chosen) and not isinstance(chosen, Symbol) else chosen

    def integer(self):
        return self.pick(Number(1), Number(2), m, n, i, j, j, T, n + 1)

    def leaf(self):
        tables = (lambda table=table: table(self.integer()) for table in (f, U, X, X))
        return self.pick(Number(0), Number(Fraction(1, 2)), a, b, Y, Z, W, self.integer, *tables)

    def number(self, depth=2):
        if not depth:
            return self.leaf()

        def part():
            return self.number(depth - 1)

        def fold():
            return self.rng.choice((Sum, Sum, Greatest))(part(), self.pick(i, j), 1, self.integer())

        return self.pick(
            self.leaf,
            lambda: call(self.pick("+", "-", "*", "/", "min", "max"), part(), part()),
            lambda: call(self.pick("neg", "abs", "floor", "ceil"), part()),
            lambda: part() ** self.rng.randint(0, 2),
            lambda: E(part()),
            lambda: E(part()),
            lambda: indicator(self.formula(depth - 1)),
            lambda: ite(self.formula(0), part(), part()),
            fold,
        )

    def relation(self, depth=1):
        head = self.pick("<", "<=", ">", ">=", "=", "!=")
        return call(head, self.number(depth), self.number(depth))

    def formula(self, depth=1):
        if not depth:
            return self.relation(0)

        def part():
            return self.formula(depth - 1)

        return self.pick(
            lambda: self.relation(depth),
            lambda: self.relation(depth),
            lambda: call(self.pick("and", "or", "implies"), part(), part()),
            lambda: ~part(),
            lambda: each(self.pick(i, j), 1, self.integer(), part()),
            lambda: Indep(self.leaf(), self.leaf()),
        )
