"""Reduces a request for an estimate to named laws and numbers."""

from bounds.language.claims import Claim, unconditional
from bounds.language.domains import obligations
from bounds.language.wellformed import make_claim
from bounds.numerics.rigorous import holds
from bounds.results import Estimate, Options
from bounds.sampling.estimate import estimate as estimate_closed
from bounds.terms import Apply, Binder, Lambda, Term, children, heads, is_a, is_formula
from bounds.terms.errors import BoundsError, Undefined


def estimate(expression: Term, given: list[Term], options: Options) -> Estimate:
    if is_formula(expression):
        raise BoundsError(f"`{expression}` is a relation: estimate P({expression}), or prove it")
    # With ranges put last, `n in Integers` does not stop a later `n = 100` from defining n.
    ordered = sorted(given, key=lambda g: not is_a(g, "=", "~"))
    claim = make_claim(ordered, expression >= 0)
    if claim.parameters:
        name = claim.parameters[0]
        raise BoundsError(
            f"`{name}` has no value: define it first, with a given such as {name} = 1"
        )
    sequences = _independent_sequences(claim)
    declarations = (x for x in claim.given if isinstance(x, Binder) and "~" in heads(x))
    of_laws = {x for given in declarations for x in claim.assumed(given)}  # Checked at each draw.
    for assumption in filter(claim.is_plain, claim.assumptions):
        if not (assumption in of_laws or holds(assumption)):
            raise BoundsError(f"the givens need {assumption}, which is false")
    for guards, condition, term in obligations(claim):
        guards = tuple(guard for guard in guards if guard not in of_laws)
        parts = (*guards, condition)
        is_closed = all(claim.is_plain(part) and not part.names for part in parts)
        if is_closed and all(map(holds, guards)) and not holds(condition):
            raise Undefined(f"{term} is undefined: it needs {condition}")
    return estimate_closed(children(claim.goal)[0], claim.variables, options, sequences=sequences)


def _independent_sequences(claim: Claim) -> dict[str, Lambda]:
    """A conditional law that ignores the past makes the terms independent."""
    if lawless := sorted(claim.declared("Random", "Predictable")):
        raise BoundsError(
            f"`{lawless[0]}` has no law: define it from variables that have one, "
            f"with a given such as {lawless[0]}[t] = indicator(X[t] > 0)"
        )
    laws = {name: law for name, law in claim.sequences.items() if name in claim.goal.names}
    conditional = [name for name, law in laws.items() if "Conditionally" in heads(law.body)]
    if len(conditional) > 1:
        first, second, *_ = conditional
        raise BoundsError(f"nothing says how `{first}` and `{second}` are tied: use a plain ~")
    found = {}
    for name, law in laws.items():
        assert isinstance(law.body, Apply)
        found[name] = Lambda(law.parameters, unconditional(law.body))
    return found
