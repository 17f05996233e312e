"""The laws and classes of the claim language: one record for each."""

from bounds.terms import TRUE, Apply, Term
from bounds.vocabulary.laws import classes, continuous, discrete
from bounds.vocabulary.laws.record import Law, added, items, multiplied

__all__ = ["LAWS", "Law", "added", "items", "multiplied", "validity"]

LAWS: dict[str, Law] = {**continuous.LAWS, **discrete.LAWS, **classes.CLASSES}


def validity(law: Apply, unknown: Term = TRUE) -> Term:
    """The condition on the parameters, or `unknown` if the record cannot state it.

    TRUE is safe to assume. Whoever must show that the parameters are valid passes FALSE.
    """
    condition = LAWS[law.head].valid(*law.args)
    return unknown if condition is None else condition
