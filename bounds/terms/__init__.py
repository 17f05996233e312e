"""Terms: a frozen tree that never simplifies.

A term is a `Number`, a `Symbol` or an `Apply(head, args)`. The heads of the claim language:

    + - * / ^            two arguments            neg             one argument
    < <= > >= = !=       two arguments            and, or         any number; `not` has one
    pi, e                none                     integer         `x in Integers`
    exp, log, max, ...   see `functions`          sum             body, index, low, high
    ~                    name, law                Normal, ETC...  see `laws` and `policies`
    P, E, Var            one argument             mean, total, maximum    variable, count
    regret, pulls        policy, arms, n[, i]     list            any number

Theorems are also shown with heads that cannot be typed: `at` (a name and its indices), `indicator`,
`ite`, `implies`, `forall` (body, index), `L1`, `Indep` and `SubG`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import count
from typing import Any, NoReturn, TypeAlias

Operand: TypeAlias = "Term | int | Fraction"

RELATIONS = ("<", "<=", ">", ">=", "=", "!=")
CONNECTIVES = ("and", "or", "not", "implies")
OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
BINDERS = ("sum", "forall")  # The second argument is bound in the first.


def _operator(head: str, *, reflected: bool = False) -> Callable[[Term, Operand], Term]:
    def build(self: Term, other: Operand) -> Term:
        return Apply(head, (as_term(other), self) if reflected else (self, as_term(other)))

    return build


class Term:
    """Python's operators build terms, except `==`, which compares trees: use `equal`."""

    __slots__ = ("_hash", "_key", "names")
    _hash: int
    _key: tuple[Any, ...]
    names: frozenset[str]  # The free names.

    def _freeze(self, key: tuple[Any, ...], **fields: object) -> None:
        for field, value in {"_key": key, "_hash": hash(key), **fields}.items():
            object.__setattr__(self, field, value)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("terms cannot be changed")

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is type(self) and self._hash == other._hash and self._key == other._key
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._key

    def __bool__(self) -> NoReturn:
        raise TypeError("a term has no truth value: write `a < b < c` as `(a < b) & (b < c)`")

    def __repr__(self) -> str:
        from bounds.language.printer import text

        return text(self)

    __add__, __radd__ = _operator("+"), _operator("+", reflected=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", reflected=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", reflected=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", reflected=True)
    __pow__, __rpow__ = _operator("^"), _operator("^", reflected=True)
    __lt__, __le__ = _operator("<"), _operator("<=")
    __gt__, __ge__ = _operator(">"), _operator(">=")
    __and__, __or__ = _operator("and"), _operator("or")

    def __neg__(self) -> Term:
        return Apply("neg", (self,))

    def __invert__(self) -> Term:
        return Apply("not", (self,))


class Number(Term):
    """An exact rational. `digits` keeps the author's spelling, such as `0.05`, for printing."""

    __slots__ = ("digits", "value")
    __match_args__ = ("value",)
    value: Fraction
    digits: str

    def __init__(self, value: int | Fraction, digits: str = "") -> None:
        exact = Fraction(value)
        self._freeze((exact,), value=exact, digits=digits, names=frozenset())

    def __reduce__(self) -> tuple[Any, ...]:
        return Number, (self.value, self.digits)


class Symbol(Term):
    __slots__ = ("name",)
    __match_args__ = ("name",)
    name: str

    def __init__(self, name: str) -> None:
        self._freeze((name,), name=name, names=frozenset((name,)))


Name = Symbol


class Apply(Term):
    __slots__ = ("args", "head")
    __match_args__ = ("head", "args")
    head: str
    args: tuple[Term, ...]

    def __init__(self, head: str, args: Iterable[Term] = ()) -> None:
        args = tuple(args)
        names = [arg.names for arg in args]
        if head in BINDERS and len(args) > 1:
            names[:2] = [names[0] - names[1]]
        self._freeze((head, args), head=head, args=args, names=frozenset[str]().union(*names))

    def rebuilt(self, args: Iterable[Term]) -> Apply:
        return type(self)(self.head, args)


class Chain(Apply):
    """The `and` of the links of `a <= b < c`. Unlike a plain `and`, no link guards the next."""

    __slots__ = ()


class Phrase(Apply):
    """A hypothesis in words, for a reader only. The head has a `{}` for each argument."""

    __slots__ = ()


def as_term(value: Operand) -> Term:
    if isinstance(value, Term):
        return value
    if isinstance(value, bool) or not isinstance(value, int | Fraction):
        raise TypeError(f"{value!r} is not exact: use an int or a Fraction, and equal() for ==")
    return Number(value)


def call(head: str, *args: Operand) -> Apply:
    return Apply(head, map(as_term, args))


def equal(left: Operand, right: Operand) -> Apply:
    return call("=", left, right)


PI, EULER = Apply("pi"), Apply("e")
TRUE, FALSE = Apply("and"), Apply("or")


def all_of(parts: Iterable[Term]) -> Term:
    kept = [part for part in parts if part != TRUE]
    return kept[0] if len(kept) == 1 else Apply("and", kept)


def any_of(parts: Iterable[Term]) -> Term:
    kept = [part for part in parts if part != FALSE]
    return kept[0] if len(kept) == 1 else Apply("or", kept)


def conjuncts(formula: Term) -> list[Term]:
    if isinstance(formula, Apply) and formula.head == "and":
        return [link for part in formula.args for link in conjuncts(part)]
    return [formula]


def is_formula(term: Term) -> bool:
    heads = (*RELATIONS, *CONNECTIVES, "integer", "~", "forall", "L1", "Indep", "SubG")
    return isinstance(term, Phrase) or (isinstance(term, Apply) and term.head in heads)


def subterms(term: Term) -> Iterator[Term]:
    """Each distinct subterm once, parents first. Those under a `sum` may mention its index."""
    seen, stack = set(), [term]
    while stack:
        if (top := stack.pop()) not in seen:
            seen.add(top)
            yield top
            if isinstance(top, Apply):
                stack.extend(reversed(top.args))


def heads(term: Term) -> set[str]:
    return {part.head for part in subterms(term) if isinstance(part, Apply)}


def fresh(stem: str, taken: Iterable[str]) -> Symbol:
    used = set(taken)
    candidates = (f"{stem}_{number}" if number else stem for number in count())
    return Symbol(next(name for name in candidates if name not in used))


def replace(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """Replace whole subterms at once, outermost first, and capture no index."""
    done = dict(replacements)

    def visit(part: Term) -> Term:
        if part not in done and isinstance(part, Apply):
            done[part] = visit_binder(part) if part.head in BINDERS else visit_args(part)
        return done.get(part, part)

    def visit_args(part: Apply) -> Term:
        return part.rebuilt(map(visit, part.args))

    def visit_binder(part: Apply) -> Term:
        body, index, *limits = part.args
        inside = {
            old: new
            for old, new in replacements.items()
            if old.names <= body.names and not old.names & index.names
        }
        incoming = frozenset[str]().union(*(new.names for new in inside.values()))
        if index.names & incoming:
            renamed = fresh(min(index.names), incoming | body.names)
            body, index = replace(body, {index: renamed}), renamed
        return part.rebuilt((replace(body, inside), index, *map(visit, limits)))

    return visit(term)


def substitute(term: Term, values: Mapping[str, Operand]) -> Term:
    """Put values in place of free names, all at once."""
    present: dict[Term, Term] = {Symbol(x): as_term(values[x]) for x in term.names if x in values}
    return replace(term, present) if present else term
