"""Reads users' SymPy expressions, with all that their symbols assume."""

from collections.abc import Callable, Sequence
from typing import Any

import sympy
from sympy.core.facts import InconsistentAssumptions
from sympy.core.function import AppliedUndef

from bounds.language.domains import is_function
from bounds.language.parser import parse
from bounds.language.symbolic import from_sympy
from bounds.terms import Apply, Term, call, equal
from bounds.terms.errors import Unreadable


def _is_integer(x: Term) -> Term:
    return call("integer", x)


def _divides_wilson(n: Term) -> Term:
    """By Wilson's theorem, an integer from 2 is prime just if this holds."""
    return _is_integer((call("factorial", n - 1) + 1) / n)


# What SymPy's assumptions say of a real number. Those that follow from earlier ones go unsaid.
_MEANINGS: dict[str, Callable[[Term], Term]] = {
    "zero": lambda x: equal(x, 0),
    "integer": _is_integer,
    "even": lambda x: _is_integer(x / 2),
    "odd": lambda x: _is_integer((x - 1) / 2),
    "prime": lambda x: _is_integer(x) & (x >= 2) & _divides_wilson(x),
    "composite": lambda x: _is_integer(x) & (x >= 4) & ~_divides_wilson(x),
    "positive": lambda x: x > 0,
    "negative": lambda x: x < 0,
    "nonnegative": lambda x: x >= 0,
    "nonpositive": lambda x: x <= 0,
    "nonzero": lambda x: call("!=", x, 0),
}


def from_input(sources: Sequence[Any]) -> tuple[list[str | Term], list[Term]]:
    """Users' SymPy expressions as terms, and what their symbols assume. Text stays as it is."""
    expressions = [source for source in sources if not isinstance(source, str | Term)]
    for expression in expressions:
        if not isinstance(expression, sympy.Basic):
            raise Unreadable(
                f"expected text or a SymPy expression, not {type(expression).__name__}"
                " (for an equation use sympy.Eq, not ==)"
            )
    everything = sympy.Tuple(*expressions)
    _refuse_namesakes(everything)
    # Reading the printed term back checks the sorts, arities and limits that typed text meets.
    terms = [s if isinstance(s, str | Term) else parse(str(from_sympy(s))) for s in sources]
    symbols = sorted(everything.free_symbols, key=str)
    return terms, [fact for symbol in symbols for fact in assumptions_of(symbol)]


def _refuse_namesakes(expression: Any) -> None:
    """What differs in SymPy must not become the same here."""
    for part in (expression, *expression.atoms(sympy.Sum)):
        seen: dict[Term, Any] = {}
        inside = part.function.free_symbols | {*part.variables} if part is not expression else set()
        for symbol in sorted(part.free_symbols | inside, key=str):
            if (other := seen.setdefault(from_sympy(symbol), symbol)) != symbol:
                raise Unreadable(f"two different SymPy symbols share a name: {other} and {symbol}")
    for unknown in expression.atoms(AppliedUndef):
        if isinstance(term := from_sympy(unknown), Apply) and is_function(term):
            raise Unreadable(f"`{unknown}` is an undefined function: use SymPy's own {term.head}")


def assumptions_of(symbol: Any) -> list[Term]:
    """What a symbol's assumptions say. One that no formula can say is refused, never dropped."""
    try:
        assumed = sympy.Dummy(**{**symbol.assumptions0, "real": True}).assumptions0
    except InconsistentAssumptions:
        assumed = {}
    if not assumed or symbol.is_real is False or (symbol.is_complex and not symbol.is_real):
        raise Unreadable(f"`{symbol}` may not be a real number: declare it with real=True")
    said: dict[str, bool] = {"real": True}
    facts = []
    for truth in (True, False):
        for key, meaning in _MEANINGS.items():
            if assumed.get(key) is truth and key not in sympy.Dummy(**said).assumptions0:
                said[key] = truth
                facts.append(meaning(from_sympy(symbol)) if truth else ~meaning(from_sympy(symbol)))
    if lost := sorted(assumed.keys() - sympy.Dummy(**said).assumptions0.keys()):
        raise Unreadable(f"the claim language cannot say whether `{symbol}` is {lost[-1]}")
    return facts
