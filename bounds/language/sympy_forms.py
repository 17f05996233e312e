"""SymPy objects for what it has no word for: classes of laws, quantifiers and declarations."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeAlias

import sympy
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean

from bounds.terms.errors import Unreadable
from bounds.vocabulary.laws import LAWS

Expression: TypeAlias = Any  # Any SymPy object.


class Predicate(Boolean):  # type: ignore[misc]
    """A formula of the claim language that SymPy leaves alone: its head, then its arguments."""

    def __new__(cls, head: str | Expression, *args: Expression) -> Predicate:
        made: Predicate = sympy.Basic.__new__(cls, Str(str(head)), *args)
        return made

    def _sympystr(self, printer: Any) -> str:
        return f"{self.args[0]}({printer.stringify(self.args[1:], ', ')})"


@cache
def _family(head: str) -> Any:
    """A distribution of which SymPy knows nothing but its name and parameters."""
    from sympy.stats.crv import SingleContinuousDistribution

    fields = {"head": head, "set": sympy.Reals}
    return type(f"{head.partition('/')[0]}Distribution", (SingleContinuousDistribution,), fields)


def random_variable(name: str, head: str, *parameters: Expression) -> Expression:
    """A variable of `sympy.stats` with a law or class of the claim language."""
    from sympy import stats
    from sympy.stats.crv import SingleContinuousPSpace

    head = longer if (longer := f"{head}/{len(parameters)}") in LAWS else head
    if head not in LAWS or len(parameters) != len(LAWS[head].parameters):
        raise Unreadable(f"there is no law {head} with {len(parameters)} parameters")
    if (twin := LAWS[head].sympy) is None:
        return SingleContinuousPSpace(sympy.Symbol(name), _family(head)(*parameters)).value
    return getattr(stats, twin.name)(name, *twin.parameters(*parameters))


def law_of(variable: Expression) -> tuple[str, Sequence[Expression]]:
    """The head and parameters that `random_variable` would have been given."""
    distribution: Expression = getattr(variable.pspace, "distribution", None)
    if head := getattr(distribution, "head", None):
        return head, distribution.args
    for head, law in LAWS.items():
        if law.sympy and type(distribution).__name__ == f"{law.sympy.name}Distribution":
            parameters = law.sympy.parameters(*distribution.args[: len(law.parameters)])
            if random_variable("X", head, *parameters).pspace.distribution == distribution:
                return head, parameters
    if variable.pspace.is_Finite and not distribution.is_symbolic:
        return "Discrete", [sympy.Tuple(*x) for x in zip(*distribution.dict.items(), strict=True)]
    raise Unreadable(f"the law of `{variable}`, {distribution}, is not in the claim language")
