"""Lays out SymPy's answers as an author would: one root, one log, and `e` under the root."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import sympy

from bounds.language.symbolic import from_sympy
from bounds.terms import Term

# Stand-ins that SymPy leaves alone, and that read back as the real thing.
_log, _sqrt, _power = map(sympy.Function, ("log", "sqrt", "^"))
_e = sympy.Function("e")()
LARGEST_TO_SIMPLIFY = 80  # Operations.
LONGEST_NUMBER = 64


def masked(expression: Any, also: Iterable[Any] = ()) -> tuple[Any, dict[Any, Any]]:
    """The expression with symbols for its long numbers, and how to put them back.

    SymPy takes exp(2.0001*x) for a polynomial of degree 20001, and never finishes with it.
    """
    long = {abs(x) for x in expression.atoms(sympy.Rational) if max(abs(x.p), x.q) > LONGEST_NUMBER}
    long |= set(map(abs, also))
    masks = {sympy.Symbol(f"#{i}", positive=True): x for i, x in enumerate(sorted(long))}
    hidden = {sign * x: sign * mask for mask, x in masks.items() for sign in (1, -1)}
    return expression.xreplace(hidden), masks


def tidy(expression: Any, is_small: Callable[[Term], bool] = lambda _: False) -> Term:
    """The shortest of several forms. Like all of SymPy's work, it needs confirming.

    The log of a term that `is_small` is written `-log(1/term)`, so that its sign shows.
    """
    hidden, masks = masked(expression)
    split = sympy.expand_log(hidden)
    forms = [split, sympy.factor_terms(split), sympy.expand(split), hidden]
    if sympy.count_ops(hidden) <= LARGEST_TO_SIMPLIFY:
        simple = sympy.expand_log(sympy.simplify(split))
        forms += [sympy.factor(split), simple, sympy.factor_terms(simple)]
    laid_out = (_laid_out(form.xreplace(masks)) for form in dict.fromkeys(forms))
    return min((from_sympy(_signed(form, is_small)) for form in laid_out), key=_length)


def _signed(form: Any, is_small: Callable[[Term], bool]) -> Any:
    form = form.replace(  # (c - 1)^2 is better written (1 - c)^2.
        lambda x: (
            x.is_Pow
            and x.exp.is_even
            and (x.base + 1).is_Symbol
            and is_small(from_sympy(x.base + 1))
        ),
        lambda x: _power(-x.base, abs(x.exp)) ** sympy.sign(x.exp),
    )
    small = [x for x in form.atoms(sympy.log, _log) if is_small(from_sympy(x.args[0]))]
    if not small:
        return form
    turned = form.xreplace({x: -_log(1 / x.args[0]) for x in small})
    return turned.replace(
        lambda x: x.is_Add and all(part.could_extract_minus_sign() for part in x.args),
        lambda x: sympy.Mul(-1, -x, evaluate=False),
    )


def _length(term: Term) -> int:
    written = str(term).replace(" ", "")
    return len(written) + 6 * written.count("log") + 4 * written.count("^(")


def _laid_out(expression: Any, summand: bool = False) -> Any:
    if expression.is_Atom:
        return expression
    if expression.is_Add:
        merged = sympy.Add.make_args(_merge_logs(expression))
        return sympy.Add(*(_laid_out(part, summand=len(merged) > 1) for part in merged))
    if isinstance(expression, sympy.Mul | sympy.log) and not summand:
        expression = _without_minus(expression)
    if isinstance(expression, sympy.Mul | sympy.Pow | sympy.exp):
        return _merge_roots(expression)
    return expression.func(*map(_laid_out, expression.args))


def _merge_logs(total: Any) -> Any:
    """Logs with the same cofactor become one, if their weights are small multiples of one."""
    groups: dict[Any, dict[Any, Any]] = {}
    kept = []
    for summand in total.args:
        weight, rest = summand.as_coeff_Mul()
        logs = [x for x in sympy.Mul.make_args(rest) if isinstance(x, sympy.log)]
        if len(logs) == 1:
            groups.setdefault(rest / logs[0], {})[logs[0].args[0]] = weight
        else:
            kept.append(summand)
    for cofactor, weights in groups.items():
        unit = reduce(sympy.gcd, weights.values())
        if len(weights) > 1 and max(abs(weight / unit) for weight in weights.values()) <= 6:
            argument = sympy.Mul(*(x ** (weight / abs(unit)) for x, weight in weights.items()))
            kept.append(abs(unit) * cofactor * _log(argument))
        else:
            kept += [weight * cofactor * sympy.log(x) for x, weight in weights.items()]
    return sympy.Add(*kept)


def _without_minus(product: Any) -> Any:
    """`-log(x)` becomes `log(1/x)`."""
    factors = [_laid_out(x) if x.is_Add else x for x in sympy.Mul.make_args(product)]
    logs = [x for x in factors if isinstance(x, sympy.log | _log) and x.free_symbols]
    product = sympy.Mul(*factors)
    if len(logs) == 1 and product.could_extract_minus_sign():
        return -product / logs[0] * _log(1 / logs[0].args[0])
    return product


def _merge_roots(product: Any) -> Any:
    """Factors with the same kind of root go under one."""
    plain, radicands = [], dict[int, Any]()
    for factor in sympy.Mul.make_args(product):
        base, exponent = factor.as_base_exp()
        if exponent.is_Rational and exponent.q > 1:
            base = _e if base == sympy.E else base
            radicands[exponent.q] = radicands.get(exponent.q, 1) * base**exponent.p
        elif base == sympy.E and exponent.is_Integer and abs(exponent) <= 2:
            plain.append(_e**exponent)
        elif isinstance(factor, sympy.Pow | sympy.exp):
            plain.append(factor.func(*map(_laid_out, factor.args)))
        else:
            plain.append(_laid_out(factor))
    outside = sympy.Mul(*plain)
    for degree, radicand in radicands.items():
        # SymPy writes sqrt(1/2) as sqrt(2)/2, and 1/sqrt(x) may hide as sqrt(x)/x.
        content, rest = radicand.as_coeff_Mul()
        if content.is_Integer and content > 1 and outside.as_coeff_Mul()[0].q % content == 0:
            outside, radicand = outside * content, rest / content ** (degree - 1)
        outside *= _root(radicand, degree)
    return outside


def _root(radicand: Any, degree: int) -> Any:
    top, bottom = radicand.as_numer_denom()
    if top == 1:
        return 1 / _root(bottom, degree)
    if degree == 2:
        return _sqrt(_laid_out(radicand))
    base, exponent = radicand.as_base_exp()
    return _power(_laid_out(base), exponent / degree)
