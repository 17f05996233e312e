"""Seeded claims on the border of truth: random ones, misused laws, and mutants of true claims."""

import random
import re
import tomllib
from functools import cache
from pathlib import Path

RANGES = (
    "", "{} > 0", "{} > 0", "{} >= 0", "{} >= 1", "{} > -1", "{} < 0", "{} != 0", "0 < {} < 1",
    "0 <= {} <= 1", "-1 <= {} <= 1", "1/2 <= {} <= 3", "{0} in Integers",
    "{0} in Integers; {0} >= 0", "{0} in Integers; {0} >= 1", "{0} in Integers; {0} >= 2",
)  # fmt: skip
COUPLINGS = ("x <= y", "x < y", "x*y >= 1", "x + y <= 1", "x^2 <= y", "abs(x) <= y", "x + y = 1")
CONSTANTS = ("1", "2", "3", "1/2", "1/3", "4", "e", "0.999", "-1", "0")
UNARY = (
    "exp({})", "exp(-{})", "log({})", "log(1 + {})", "sqrt({})", "abs({})", "{}^2", "{}^3", "1/{}",
    "-{}", "{}^(1/3)", "{}^(-1/2)", "ceil({})", "floor({})", "cosh({})", "sinh({})", "tanh({})",
    "erf({})", "Phi({})", "1 - {}", "2^{}",
)  # fmt: skip
BINARY = ("{} + {}", "{} - {}", "{}*{}", "{}*{}", "{}/{}", "{}^{}", "max({}, {})", "min({}, {})")
# Each is true on part of its domain. A prover that forgets a side condition proves it everywhere.
LAWS = (
    "log(1 + U) <= U", "exp(U) >= 1 + U", "sqrt(U^2) = U", "sqrt(U)^2 = U", "U/U = 1",
    "log(U*V) = log(U) + log(V)", "log(U^2) = 2*log(U)", "(U^2)^V = U^(2*V)", "exp(log(U)) = U",
    "(U*V)^(1/2) = sqrt(U)*sqrt(V)", "U^V = exp(V*log(U))", "U^V > 0", "U^V*U = U^(V + 1)",
    "(1 + U/V)^V <= exp(U)", "(1 + U)^V >= 1 + U*V", "U + V >= 2*sqrt(U*V)", "U^2 + V^2 > 2*U*V",
    "sqrt(U + V) <= sqrt(U) + sqrt(V)", "ceil(U) < U + 1", "ceil(U) <= 2*U", "floor(U) > U - 1",
    "ceil(U*V) >= ceil(U)*V", "abs(U + V) <= abs(U) + V", "max(U, V) <= U + V", "1/(1 + U) <= 1",
    "exp(U) <= 1 + U + U^2", "exp(U) <= 1/(1 - U)", "log(1 + U) >= U/(1 + U)", "U*log(U) >= -1/e",
    "log(1 + U) >= U - U^2/2", "cosh(U) <= exp(U^2/2)", "tanh(U) <= U", "Phi(-U) <= exp(-U^2/2)",
    "erf(U) <= 2*U/sqrt(pi)", "U*V <= exp(U) + V*log(V) - V", "U*exp(-U*V) <= 1/(e*V)",
    "factorial(x) >= 2^(x - 1)", "factorial(x) <= x^x", "binomial(x, y) <= 2^x",
    "binomial(x, y) >= 1", "factorial(x + 1) = (x + 1)*factorial(x)", "sum(U, k, 1, x) = x*U",
    "sum(k, k, 1, x) = x*(x + 1)/2", "sum(y^k, k, 0, x) <= 1/(1 - y)",
    "sum(1/k^2, k, 1, x) <= 2 - 1/x", "sum(1/(k + y), k, 1, x) <= log(1 + x/y)",
    "sum(y*k, k, x, 5) >= 0", "U < V or U^2 >= V^2", "U <= V or exp(U) > exp(V)", "not (U^3 < U)",
)  # fmt: skip
SWAPS = (
    ("<=", "<"), (">=", ">"), ("<", "<="), (">", ">="), ("<=", ">="), (" + ", " - "),
    (" - ", " + "), ("ceil", "floor"), ("max", "min"), ("min", "max"), ("^2", "^3"), ("abs", ""),
    ("sqrt", ""), ("*", "/"), ("-", ""),
)  # fmt: skip
NUMBER = re.compile(r"(?<![\w.])(?:\d+\.?\d*|e|pi)(?![\w.])")


@cache
def true_claims():
    paths = sorted((Path(__file__).parent / "corpus").glob("*.toml"))
    claims = [
        c for p in paths for c in tomllib.loads(p.read_text(encoding="utf-8")).get("claim", [])
    ]
    texts = [(c.get("given", []), c["show"]) for c in claims if c["expect"] == "true"]
    not_scalar = re.compile(r"[~$[]|regret|pulls|Vectors|Matrices|Definite|Random")
    return [(g, s) for g, s in texts if not not_scalar.search(" ".join([*g, s]))]


def expression(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return f"({rng.choice(CONSTANTS)})" if rng.random() < 0.25 else rng.choice("xxy")
    form = rng.choice(UNARY if rng.random() < 0.5 else BINARY)
    return f"({form.format(expression(rng, depth - 1), expression(rng, depth - 1))})"


def with_givens(rng, show):
    names = sorted(set(re.findall(r"\b[xy]\b", show)))
    counting = re.search("sum|factorial|binomial", show)
    given = []
    for name in names:
        ranges = RANGES[-4:] if counting and (name == "x" or "binomial" in show) else RANGES
        given += filter(None, rng.choice(ranges).format(name).split("; "))
    if len(names) == 2 and rng.random() < 0.3:
        given.append(rng.choice(COUPLINGS))
    return given, show


def random_claim(rng):
    left, right = expression(rng, rng.randint(1, 3)), expression(rng, rng.randint(0, 2))
    return with_givens(rng, f"{left} {rng.choice(['<=', '<', '>=', '>', '!='])} {right}")


def misused_law(rng):
    u, v = (expression(rng, rng.choice([0, 0, 1, 1, 2])) for _ in range(2))
    claim = with_givens(rng, rng.choice(LAWS).replace("U", u).replace("V", v))
    return mutated(rng, *claim) if rng.random() < 0.3 else claim


def mutated(rng, given, show):
    """One small change: a given dropped, a constant nudged, or a sign or function swapped."""
    texts = [*given, show]
    place = len(given) if rng.random() < 0.6 else rng.randrange(len(texts))
    text, kind = texts[place], rng.random()
    numbers = list(NUMBER.finditer(text))
    swaps = [
        (match.span(), new)
        for old, new in SWAPS
        for match in re.finditer(re.escape(old) + "(?!=)", text)
    ]
    if place < len(given) and (kind < 0.35 or not (numbers or swaps)):
        del texts[place]
    elif numbers and (kind < 0.7 or not swaps):
        match = rng.choice(numbers)
        nudge = f"{rng.choice('+-')} {rng.choice(['1', '1/10', '1e-3', '1e-6', '1e-12', '1e-25'])}"
        texts[place] = f"{text[: match.start()]}({match[0]} {nudge}){text[match.end() :]}"
    elif swaps:
        (start, end), new = rng.choice(swaps)
        texts[place] = text[:start] + new + text[end:]
    return texts[:-1], texts[-1]


def mutant(rng):
    return mutated(rng, *rng.choice(true_claims()))


KINDS = {"random": random_claim, "misused law": misused_law, "mutant": mutant}


def generate(seed):
    """The kind of claim that this seed gives, its givens, and what it shows."""
    kind = list(KINDS)[seed % len(KINDS)]
    return kind, *KINDS[kind](random.Random(seed))
