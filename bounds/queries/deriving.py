"""Chooses the derivation that a request asks for."""

from collections.abc import Container

from bounds.language.wellformed import make_claim
from bounds.results import Derivation, Options
from bounds.running.dispatch import values_of
from bounds.terms import Term, is_formula
from bounds.terms.errors import BoundsError


def prepare() -> None:
    from bounds.closed_forms import forms  # noqa: F401


def bundled(options: Options, theorems: Container[str] | None = None) -> list[Derivation]:
    """The closed forms of these bundled theorems; by default, of all."""
    from bounds.suite.closed_forms import FORMS

    chosen = [
        form for name in FORMS if theorems is None or name in theorems for form in FORMS[name]
    ]
    return values_of(chosen, prepare, options)


def derivations(
    subject: Term, given: list[Term], method: str | None, name: str, options: Options
) -> list[Derivation]:
    """`method` is `solve`, `minimize` or `best`, for `name`; or None, to bound a probability."""
    from bounds.closed_forms import forms

    claim = make_claim(given, subject if is_formula(subject) else subject >= 0)
    if method is None:
        if is_formula(subject) or not claim.is_random:
            raise BoundsError("say what to derive: --solve, --minimize or --best with a name")
        from bounds.closed_forms.advice import advise

        return advise(subject, claim.given, options)
    if is_formula(subject) == (method == "minimize"):
        needed = "an expression" if method == "minimize" else "a relation"
        raise BoundsError(f"--{method} needs {needed}")
    laws = claim.variables.values() if method != "minimize" else ()
    if not any(name in term.names for term in (subject, claim.goal, *laws)):
        raise BoundsError(f"`{name}` does not appear in {subject}")
    if claim.is_random and method != "minimize":
        from bounds.closed_forms import advice

        by_bounds = advice.solve if method == "solve" else advice.best
        return by_bounds(subject, name, claim.given, options)
    by_algebra = {"solve": forms.solve, "minimize": forms.minimize, "best": forms.best}[method]
    return by_algebra(subject, name, claim.given)
