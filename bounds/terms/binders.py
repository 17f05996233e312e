"""The heads that bind an index, written `head(body, index, low, high)`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fold:
    """A binder that joins its body's values at the integers from `low` to `high`."""

    join: str  # The head that joins two of them.
    empty: int | None  # The value of a number over no indices. None if it has none.
    latex: str
    sympy: str | None = None

    @property
    def is_quantifier(self) -> bool:
        return self.join in ("and", "or")


BINDERS = {
    "sum": Fold("+", 0, r"\sum", "Sum"),
    "greatest": Fold("max", None, r"\max"),
    "forall": Fold("and", None, r"\forall"),
}
