"""Reads users' SymPy expressions, with all that their symbols assume."""

from collections.abc import Callable, Sequence
from typing import Any

import sympy
from sympy.core.facts import InconsistentAssumptions
from sympy.core.function import AppliedUndef

from bounds.language.domains import conditions, is_function
from bounds.language.elaboration import declares, definition_in
from bounds.language.parser import parse
from bounds.language.symbolic import from_sympy
from bounds.language.sympy_forms import Expression, law_of
from bounds.terms import INFINITY, Apply, Symbol, Term, call, equal, fresh, replace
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


def from_input(sources: Sequence[Any]) -> list[str | Term]:
    """Givens and then a subject, with SymPy expressions as terms. Text stays as it is.

    What the symbols assume, and the laws of the random ones, come first among the givens.
    """
    for source in sources:
        if not isinstance(source, str | Term | sympy.Basic):
            raise Unreadable(
                f"expected text or a SymPy expression, not {type(source).__name__}"
                " (for an equation use sympy.Eq, not ==)"
            )
    *given, subject = sources
    premises = []
    if isinstance(subject, sympy.Implies):
        premise, subject = subject.args
        premises = [_read(x) for x in sympy.And.make_args(premise)]
    everything = sympy.Tuple(*(source for source in sources if isinstance(source, sympy.Basic)))
    declared = {x.args[0].names for x in premises if declares(x)}
    drawn = sorted((x for x in _random_symbols(everything) if x.pspace.args), key=str)
    laws = {variable: law_of(variable) for variable in drawn}
    everything += tuple(sympy.Tuple(*parameters) for _, parameters in laws.values())
    _refuse_namesakes(everything)
    assumed = [fact for x in _names(everything) for fact in _facts(x, everything, declared)]
    declarations = [
        call("~", _read(x), Apply(head, map(from_sympy, parameters)))
        for x, (head, parameters) in laws.items()
        if _read(x).names not in declared
    ]
    *given, subject = (x if isinstance(x, str | Term) else _read(x) for x in (*given, subject))
    if premises:
        return [*assumed, *_in_order([*premises, *declarations]), *given, subject]
    return [*assumed, *declarations, *given, subject]


def _read(expression: Expression) -> Term:
    """Reading the printed term back checks the arities and limits that typed text meets."""
    return parse(str(from_sympy(expression)))


def _random_symbols(expression: Expression) -> set[Expression]:
    return {x for x in sympy.preorder_traversal(expression) if hasattr(x, "pspace")}


def _names(expression: Expression) -> list[Expression]:
    """The free symbols that are not random, those of tables among them."""
    random = {x.name for x in _random_symbols(expression)}
    free = expression.xreplace({x: x.args[0] for x in _random_symbols(expression)}).free_symbols
    for index in free:
        if isinstance(index, sympy.Idx) and index.args[1:]:
            raise Unreadable(f"give the range of `{index}` as a given, not in its Idx")
    found = (x.label if isinstance(x, sympy.Idx) else x for x in free)
    return sorted(
        (x for x in found if isinstance(x, sympy.Symbol) and x.name not in random), key=str
    )


def _facts(symbol: Expression, expression: Expression, declared: set[frozenset[str]]) -> list[Term]:
    name = from_sympy(symbol)
    if not symbol.is_commutative and name.names in declared:
        return []
    facts = assumptions_of(symbol)
    for rank in {x.rank for x in expression.atoms(sympy.Indexed) if x.base.label == symbol}:
        indices = [fresh(stem, name.names) for stem in "ijkl"[:rank]]
        entry = Symbol(min(name.names), arity=rank)(*indices)
        for place, fact in enumerate(facts):
            if fact != _is_integer(name):
                fact = replace(fact, {name: entry})
                for index in indices:
                    fact = call("forall", fact, index, -INFINITY, INFINITY)
                facts[place] = fact
    return facts


def _in_order(givens: Sequence[Term]) -> list[Term]:
    """SymPy's `And` keeps no order, so each name is declared or defined before its first use."""
    introductions: dict[str, Term] = {}
    for given in sorted(givens, key=lambda given: not declares(given)):
        match given:
            case Apply("~" | "in" | "=", (Symbol(name) | Apply("at", (Symbol(name), *_)), _)):
                if declares(given) or definition_in(given):
                    introductions.setdefault(name, given)
    ordered: dict[Term, None] = {}

    def add(given: Term, waiting: frozenset[Term]) -> None:
        if given not in waiting:
            for name in sorted(given.names & introductions.keys()):
                add(introductions[name], waiting | {given})
            ordered[given] = None

    def needs(given: Term) -> tuple[bool, bool]:
        return bool(given.names & introductions.keys()), any(True for _ in conditions(given))

    for given in sorted(givens, key=needs):
        if given not in ordered:
            add(given, frozenset())
    return list(ordered)


def _refuse_namesakes(expression: Expression) -> None:
    """What differs in SymPy must not become the same here."""
    variables = {x for x in _random_symbols(expression) if x.pspace.args}
    scopes = [{*_names(expression), *variables}]
    for part in expression.atoms(sympy.Sum, sympy.Product, sympy.Integral):
        scopes.append({*_names(part.function), *_names(sympy.Tuple(*part.variables))})
    plain = {x for x in expression.free_symbols if isinstance(x, sympy.Symbol)}
    for scope in (*scopes, {*plain, *variables}):
        seen: dict[Term, Expression] = {}
        for symbol in sorted(scope, key=str):
            if (other := seen.setdefault(from_sympy(symbol), symbol)) != symbol:
                raise Unreadable(f"two different SymPy symbols share a name: {other} and {symbol}")
    for unknown in expression.atoms(AppliedUndef):
        if isinstance(term := from_sympy(unknown), Apply) and is_function(term):
            raise Unreadable(f"`{unknown}` is an undefined function: use SymPy's own {term.head}")


def assumptions_of(symbol: Expression) -> list[Term]:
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
