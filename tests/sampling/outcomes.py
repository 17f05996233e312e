"""Checks a listed tree as a reader would. Of the package, it uses only the parsed terms.

Numbers are floats, equal if they agree to 1e-9. An endless fold is cut short.
"""

import math
import operator
from collections import defaultdict

from bounds.results import PROBABILITY
from bounds.terms import Apply, Binder, Number, Symbol

TOLERANCE = 1e-9
RELATIONS = {
    "<": operator.lt, "<=": operator.le, "=": operator.eq,
    ">": operator.gt, ">=": operator.ge, "!=": operator.ne,
}  # fmt: skip
OPERATIONS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "^": math.pow, "neg": operator.neg, "not": operator.not_, "indicator": float, "abs": abs,
    "exp": math.exp, "log": math.log, "sqrt": math.sqrt, "min": min, "max": max,
    "e": lambda: math.e, "integer": lambda x: x == round(x),
}  # fmt: skip
FOLDS = {
    "sum": sum, "prod": math.prod, "greatest": max, "least": min, "forall": all, "exists": any,
}  # fmt: skip


def close(a, b):
    return math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=1e-15)


class Outcomes:
    def __init__(self, claim, values):
        self.claim, self.values = claim, values
        self.is_single = PROBABILITY not in values
        listed = [Number(1)] if self.is_single else values[PROBABILITY].args
        self.mass = [self.value(p, 0) for p in listed]
        self.every = range(len(listed))
        times = [t for t in range(1, 20) if any(f"{x}[{t}]" in values for x in claim.drawn)]
        self.depth = max(times, default=0)

    def listed(self, name, outcome, point):
        x = self.values[name]
        x = x.args[outcome] if isinstance(x, Apply) and x.head == "list" else x
        return self.value(x, outcome, point)

    def entry(self, name, indices, outcome):
        key = f"{name}[{', '.join(str(round(k)) for k in indices)}]"
        if key in self.values:
            return self.listed(key, outcome, {})
        if name in self.claim.drawn:
            raise LookupError(f"{key} is not listed")
        default = next((x for x in (f"{name}[k]", f"{name}[t]") if x in self.values), None)
        return self.listed(default, outcome, dict.fromkeys("kt", indices[0])) if default else 0

    def past(self, time, outcome):
        """All that tells outcomes apart before a time."""
        names = [f"{x}[{t}]" for x in self.claim.drawn for t in range(1, time)]
        names += [f"past({t})" for t in range(1, max(time, 1) + 1)]
        return tuple(self.listed(x, outcome, {}) for x in names if x in self.values)

    def alike(self, time, outcome):
        return [w for w in self.every if self.past(time, w) == self.past(time, outcome)]

    def mean(self, function, among):
        return sum(self.mass[w] * function(w) for w in among) / sum(self.mass[w] for w in among)

    def value(self, term, outcome, point={}, horizon=None):  # noqa: B006
        def of(x, w=outcome):
            return self.value(x, w, point, horizon)

        match term:
            case Number(x):
                return float(x)
            case Symbol(name):
                return point[name] if name in point else self.listed(name, outcome, {})
            case Apply("at", (table, *indices)):
                return self.entry(table.name, [*map(of, indices)], outcome)
            case Binder(limits=(low, high)):
                last = horizon if high == Apply("inf") else round(of(high))
                points = ({**point, term.index.name: k} for k in range(round(of(low)), last + 1))
                return FOLDS[term.head](self.value(term.body, outcome, x, horizon) for x in points)
            case Apply("P" | "E", (body,)):
                return self.mean(lambda w: of(body, w), self.every)
            case Apply("Var", (body,)):
                centre = self.mean(lambda w: of(body, w), self.every)
                return self.mean(lambda w: (of(body, w) - centre) ** 2, self.every)
            case Apply("E|", (body, Apply("past", (time,)))):
                return self.mean(lambda w: of(body, w), self.alike(round(of(time)), outcome))
            case Apply("E|", (body, known)):
                same = [w for w in self.every if of(known, w) == of(known)]
                return self.mean(lambda w: of(body, w), same)
            case Apply("and" | "or" as head, parts):
                return (all if head == "and" else any)(map(of, parts))
            case Apply(head, (left, right)) if head in RELATIONS:
                a, b = of(left), of(right)
                return RELATIONS[head](0 if close(a, b) else a - b, 0)
        return OPERATIONS[term.head](*map(of, term.args))

    def law(self, names, time, among):
        masses = defaultdict(float)
        for w in among:
            values = tuple(round(self.entry(x, [time], w), 10) for x in names)
            masses[values] += self.mass[w] / sum(self.mass[v] for v in among)
        return masses

    def check(self):
        """That it is a probability space, as the givens describe one, on which the claim fails."""
        claim = self.claim
        assert min(self.mass) > 0 and close(sum(self.mass), 1)
        for w in self.every:
            assert all(self.value(given, w, horizon=20) for given in claim.assumptions)
            for time in range(1, self.depth + 3):
                for name in claim.declared("Predictable"):
                    assert len({self.entry(name, [time], v) for v in self.alike(time, w)}) == 1
            for time in range(1, self.depth + 1):
                self.check_laws(time, w)
        assert not self.value(claim.goal, 0, horizon=self.depth or 20)

    def check_laws(self, time, outcome):
        claim, among = self.claim, self.alike(time, outcome)
        names = [x for x in claim.drawn if f"{x}[{time}]" in self.values]
        for name in names:
            law = (
                claim.variables[name]
                if name in claim.variables
                else claim.sequences[name](Number(time))
            )
            is_conditional = law.head == "Conditionally"
            law = law.args[0] if is_conditional else law
            own = [(self.entry(name, [time], w), self.mass[w]) for w in among]
            assert is_member(own, law.head, [self.value(x, outcome) for x in law.args])
            if not is_conditional:
                others = [x for x in names if x != name]
                usual = self.law([name], 1 if name in claim.variables else time, self.every)
                joint = self.law([name, *others], time, among)
                for rest, q in self.law(others, time, among).items():
                    assert all(close(joint[x + rest], p * q) for x, p in usual.items())


def is_member(weighted, law, parameters):
    def mean(function):
        return sum(p * function(x) for x, p in weighted) / sum(p for _, p in weighted)

    def is_at_most(a, b):
        return a <= b + TOLERANCE * (1 + abs(b))

    centre, values = mean(float), [x for x, _ in weighted]
    variance = mean(lambda x: (x - centre) ** 2)
    match law.partition("/")[0], parameters:
        case "Rademacher", []:
            mu, fits = 0, set(values) <= {-1, 1}
        case "Bernoulli", [mu]:
            fits = set(values) <= {0, 1}
        case "NonNegative", [mu]:
            fits = min(values) >= 0
        case "FiniteVariance", [mu, sigma]:
            fits = close(variance, sigma**2)
        case "Bounded", [a, b, mu, *sigma]:
            fits = is_at_most(a, min(values)) and is_at_most(max(values), b)
            fits = fits and all(is_at_most(variance, s**2) for s in sigma)
        case "SubGaussian" | "SubExponential", [mu, sigma, *_]:
            rates = [k / 20 / sigma for k in range(-100, 101)]
            fits = all(
                is_at_most(
                    mean(lambda x, r=r: math.exp(r * (x - mu))), math.exp((r * sigma) ** 2 / 2)
                )
                for r in rates
            )
    return fits and math.isclose(centre, mu, abs_tol=TOLERANCE)
