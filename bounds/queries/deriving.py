"""Chooses the derivation that a request asks for."""

from collections.abc import Container, Iterator
from dataclasses import replace

from bounds.language.claims import Claim
from bounds.language.wellformed import make_claim
from bounds.results import Derivation, Options, Verdict
from bounds.running.dispatch import values_of
from bounds.terms import Term, children, heads, is_formula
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
    if "O" in heads(claim.show):
        raise BoundsError("write C*g in place of O(g), and ask for --best C")
    subject = claim.show if is_formula(subject) else children(claim.show)[0]
    first: list[Derivation] = []
    for found in _attempts(claim, subject, method, name, options):
        if found and all(x.verdict is Verdict.PROVED for x in found):
            return found
        first = first if any(x.claim for x in first) else found or first
    return first


def _attempts(
    claim: Claim, subject: Term, method: str, name: str, options: Options
) -> Iterator[list[Derivation]]:
    """A closed form for an integral or a series gives better answers than floats do."""
    from bounds.checking.claims import stages
    from bounds.closed_forms import forms
    from bounds.closed_forms.reducing import by_reduction
    from bounds.numerics.quadrature import limits_in

    def is_proved(claim: Claim) -> bool:
        results = stages(claim, replace(options, repair=False, test_proved=False))
        return any(result.verdict is Verdict.PROVED for result in results)

    derive = {"solve": forms.solve, "minimize": forms.minimize, "best": forms.best}[method]
    is_plain = claim.is_scalar and not limits_in(claim.goal)
    if is_plain:
        yield derive(subject, name, claim.given)
    if claim.is_about_numbers or method != "best":
        yield by_reduction(derive, subject, name, claim.given, is_proved)
    if claim.is_about_numbers and not is_plain:
        yield derive(subject, name, claim.given)
    if method == "best" and not claim.is_about_numbers:
        from bounds.closed_forms import bisecting

        yield bisecting.best(subject, name, claim.given, is_proved)
