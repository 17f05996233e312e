"""What this field takes a name to be when the text gives no range for it."""

from collections.abc import Collection, Iterator, Sequence
from enum import Enum
from fractions import Fraction
from itertools import pairwise

from bounds.readers.names import is_decorated, stem
from bounds.referee.ranges import bounds_on
from bounds.referee.scope import Premise
from bounds.terms import TRUE, Apply, Number, Symbol, Term, call


class Use(Enum):
    """Each value lists the letters."""

    HORIZON = "n N T"
    COUNT = "K k d m H"
    GAP = "Delta"
    LEVEL = "delta"  # Of confidence.
    FRACTION = "epsilon varepsilon p q gamma eta"
    NUMBER = "a b r s t u v w x y z alpha beta lambda sigma tau rho kappa theta mu nu B D G L M"


_USES = {letter: use for use in Use for letter in use.value.split()}
_POSITIVE = ("delta", "epsilon", "varepsilon", "eta", "gamma", "sigma")
_COUNTS = (Use.HORIZON, Use.COUNT)
_SMALL = (Use.GAP, Use.LEVEL, Use.FRACTION)
_TYPICAL_TOP = {Use.GAP: Fraction(1), Use.LEVEL: Fraction(1, 10), Use.FRACTION: Fraction(1, 2)}


def use_of(name: str) -> Use | None:
    """None for a name such as `R_n`, `mu_hat` or `C`, which stands for something in particular."""
    is_a_gap = stem(name) == "Delta" and not is_decorated(name) and name.count("_") == 1
    return Use.GAP if is_a_gap else _USES.get(name)


def is_a_gap_or_a_level(name: str) -> bool:
    """A gap or a confidence level is free, whatever words describe it."""
    return use_of(name) in (Use.GAP, Use.LEVEL)


def counts(name: str, stated: Sequence[Term]) -> bool:
    """`n >= 1` is seldom said to be an integer, but nearly always is one."""
    bounds = bounds_on(name, stated)
    if TRUE in stated or any(b.is_upper and b.number is not None and b.number <= 1 for b in bounds):
        return False
    lowest = {bound.number for bound in bounds if bound.is_lower}
    use = _USES.get(stem(name))
    if name in ("s", "t", "i", "j"):
        return name in "ij" or bool(lowest & {1, 2, 3})
    return use is Use.HORIZON or stem(name) == "K" or (use is Use.COUNT and 0 not in lowest)


def only_names_a_parameter(fact: Premise) -> bool:
    """Such a definition lets a gap or a count take any ordinary value."""
    match fact.formula:
        case Apply("=", (_, Apply("-", (Symbol(), Symbol())))):
            return use_of(fact.defines) is Use.GAP
        case Apply("=", (_, Apply("abs", (Symbol(),)))):
            return use_of(fact.defines) in _COUNTS
    return False


def as_meant(assumption: Term) -> Term:
    """`sigma^2 > 0` introduces a variance, whose root is positive."""
    match assumption:
        case Apply(">", (Apply("^", (Symbol(name), Number(2))), Number(0))) if (
            stem(name) == "sigma"
        ):
            return Symbol(name) > 0
    return assumption


def conventional(name: str) -> list[Term]:
    """What a proof may assume, and then says so: counts and small parameters are positive."""
    return least(name) if use_of(name) in _COUNTS or name in _POSITIVE else []


def least(name: str) -> list[Term]:
    """The mildest range that anyone would assume."""
    x = Symbol(name)
    return [call("integer", x), x >= 1] if use_of(name) in _COUNTS else [x > 0]


def usual(name: str) -> list[Term]:
    """A range that an author may well leave unsaid."""
    x, use = Symbol(name), use_of(name)
    if use in _COUNTS:
        return [call("integer", x), x >= 2]
    return [x > 0, x <= 1 if use is Use.GAP else x < 1] if use in _SMALL else [x > 0]


def typical(name: str) -> list[Term]:
    """Well inside the usual range."""
    use = use_of(name)
    return [*usual(name), *([Symbol(name) <= _TYPICAL_TOP[use]] if use in _TYPICAL_TOP else [])]


def regimes(unranged: Collection[str], whole: Collection[str]) -> tuple[tuple[Term, ...], ...]:
    """Ranges in each of which a step must fail, if it is to be wrong whatever was left unsaid."""
    by_use = {use: [Symbol(n) for n in sorted(unranged) if use_of(n) is use] for use in Use}
    common = [bound for name in sorted(unranged) for bound in typical(name)]
    by_use[Use.HORIZON] += (x for x in by_use[Use.NUMBER] if x.name in whole)
    common += [x >= 10 for x in by_use[Use.HORIZON]]
    common += [2 * count <= n for count in by_use[Use.COUNT] for n in by_use[Use.HORIZON]]
    numbers = by_use[Use.NUMBER] = [x for x in by_use[Use.NUMBER] if x.name not in whole]
    sizes = [[x <= Fraction(1, 2) for x in numbers], [x >= 2 for x in numbers]]
    found = [common + size + [*_in_order(by_use, step)] for size in sizes for step in (1, -1)]
    return tuple(dict.fromkeys(map(tuple, found)))


def _in_order(by_use: dict[Use, list[Symbol]], step: int) -> Iterator[Term]:
    """Two names of one use may be ordered, as `a <= b` and `n <= N` so often are."""
    for alike in by_use.values():
        yield from (low < high for low, high in pairwise(alike[::step]))
