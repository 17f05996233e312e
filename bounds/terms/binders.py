"""The heads that bind an index, written `head(body, index, low, high)`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fold:
    """A binder that joins its body's values as the index runs from `low` to `high`."""

    join: str  # The head that joins two of them.
    empty: int | None  # The value of a number over no indices. None if it has none.
    latex: str
    sympy: str | None = None
    may_be_infinite: bool = False  # Its ends may be `inf` and `-inf`.
    over_integers: bool = True

    @property
    def is_quantifier(self) -> bool:
        return self.join in ("and", "or")


BINDERS = {
    "sum": Fold("+", 0, r"\sum", "Sum", may_be_infinite=True),
    "prod": Fold("*", 1, r"\prod", "Product"),
    "greatest": Fold("max", None, r"\max"),
    "least": Fold("min", None, r"\min"),
    "forall": Fold("and", None, r"\forall", may_be_infinite=True),
    "exists": Fold("or", None, r"\exists", may_be_infinite=True),
    "integral": Fold("+", 0, r"\int", "Integral", may_be_infinite=True, over_integers=False),
}
