"""The final checks, which tie a theorem to the statement that a reader is shown."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence

from bounds.language.claims import QUANTITIES, Claim, unconditional
from bounds.language.domains import conditions, obligations
from bounds.logic.trusted.bandits import NamedHypothesis
from bounds.logic.trusted.kernel import Theorem
from bounds.logic.trusted.model import ClaimModel
from bounds.logic.trusted.notation import displayed
from bounds.terms import (
    FALSE,
    RELATIONS,
    Apply,
    Binder,
    Kind,
    Phrase,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    children,
    equal,
    heads,
    substitute,
    subterms,
    symbols,
)
from bounds.terms.errors import Refused
from bounds.vocabulary.laws import LAWS, validity

_MAY_NOT_EXIST = {"E", "E|", "Var", "regret", "pulls"}


def require_exact(theorem: Theorem, given: Collection[Term], show: Term) -> None:
    """The theorem concludes `show`, and assumes nothing that is not given."""
    if type(theorem) is not Theorem or theorem.conclusion != show:
        raise Refused(f"{theorem} is not what was stated")
    for hypothesis in theorem.hypotheses:
        if hypothesis not in given:
            raise Refused(f"{hypothesis} is assumed, and is not given")


def prerequisites(claim: Claim) -> list[Claim]:
    """What must be defined by the givens before it alone, and is beyond the algebra's `Vetting`.

    Those about probabilities are tautologies, since any goal includes that its terms exist.
    """
    found = [
        Claim(tuple(filter(claim.is_plain, need.given)), need.condition)
        for need in (() if claim.is_scalar else obligations(claim))
        if claim.is_plain(need.condition) and need.condition not in need.given
    ]
    for place, given in enumerate(map(claim.inline, claim.given)):
        if not claim.is_iid:
            found += [Claim(claim.given[:place], x | ~x) for x in _may_be_undefined(claim, given)]
            continue
        sides: list[Term] = []
        for part in subterms(given):
            match part:
                case Apply("~", (_, law)):
                    sides += children(law)
                case Apply(head, args) if head in (*RELATIONS, "integer"):
                    sides += args
        if quantities := [side for side in sides if heads(side) & QUANTITIES]:
            found.append(Claim(claim.given[:place], all_of(equal(x, x) for x in quantities)))
    return found


def _may_be_undefined(claim: Claim, given: Term) -> list[Term]:
    """A formula with the given's terms, if its random part or an expectation needs a proof."""
    match given:
        case Apply("~", (_, law)):
            given = all_of(equal(x, x) for x in children(law) if not claim.is_plain(x))
        case Binder(body=Apply("~", (_, Apply() as law))):
            parameters = unconditional(law).args
            given = given.over(all_of(equal(x, x) for x in parameters if not claim.is_plain(x)))
        case Binder(limits=()) | Apply("in"):  # A defined table is checked where it is read.
            return []
    means = (x for x in subterms(given) if isinstance(x, Apply) and x.head in _MAY_NOT_EXIST)
    is_granted = all(mean.args[0].names & claim.declared("Random") for mean in means)
    is_plain = all(claim.is_plain(need.condition) for need in conditions(given))
    return [] if is_granted and is_plain else [given]


def check_claim(claim: Claim, theorem: Theorem, earlier: Sequence[Theorem]) -> None:
    """Refuses unless `theorem` proves the claim, and `earlier` its prerequisites.

    It reads each claim afresh, so it takes no model from the search.
    """
    claims = [*prerequisites(claim), claim]
    if len(earlier) + 1 != len(claims):
        raise Refused("each prerequisite needs a theorem")
    for stated, proof in zip(claims, [*earlier, theorem], strict=True):
        model = ClaimModel(stated)
        given = {*model.hypotheses, *model.declarations}
        if not given.issuperset(proof.hypotheses):
            given.update(model.dependence)
        require_exact(proof, given, model.goal)


def members(law: Apply) -> list[Apply]:
    """Named laws that a declaration allows, wherever their own parameters are valid."""
    record = LAWS[law.head]
    if not record.is_class:
        return [law]
    return record.members(*law.args) if record.members else []


def witness_claims(
    claim: Claim, laws: Mapping[str, Apply], point: Mapping[str, Term]
) -> tuple[Claim, Claim]:
    """Once both are proved, these laws and values meet the givens, so the claim is not vacuous.

    The first has no declarations, for they would assume the very validity that it shows.
    """
    for name, declared in claim.variables.items():
        if not claim.is_plain(declared) or laws[name] not in members(declared):
            raise Refused(f"{laws[name]} is not known to be a law of {declared}")
    chosen = {name: substitute(laws[name], point) for name in claim.variables}
    plain = [substitute(x, point) for x in claim.assumptions if claim.is_plain(x)]
    others = [substitute(x, point) for x in claim.assumptions if not claim.is_plain(x)]
    valid = [validity(Apply(laws[name].head, children(law)), FALSE) for name, law in chosen.items()]
    declarations = tuple(call("~", Symbol(name), law) for name, law in chosen.items())
    return Claim((), all_of([*plain, *valid])), Claim(declarations, all_of(others))


def as_claim(given: Sequence[Term], show: Term, named: Iterable[NamedHypothesis] = ()) -> Claim:
    """A statement of the logic as it is printed, with all that it assumes.

    Words stand for a named hypothesis only if all its facts are given. What the sorts and kinds of
    the symbols assume is said too, since a printed name shows neither.
    """
    named = [hypothesis for hypothesis in named if set(hypothesis) <= set(given)]
    rest = [formula for formula in given if not any(formula in own for own in named)]
    words = [hypothesis.words for hypothesis in named]
    printed = all_of([*rest, show])
    sources = [x for x in symbols(all_of([*given, show])) if x.kind == Kind.SOURCE]
    used = symbols(all_of([*words, printed])).union(sources)
    glossary = {x: entry for own in named for x, entry in own.glossary.items() if x in used}

    bound = [x.index for x in subterms(printed) if isinstance(x, Binder) and not x.limits]
    visible = symbols(printed).union(x for x in bound if x.name not in printed.names)
    integers = [x for x in visible if x.sort == Sort.INT and x not in glossary]
    implicit = [
        *_listed("the entries of {} are all independent", sources),
        *_listed("the entries of {} are integers", [x for x in integers if x.arity]),
        *_listed("{} take integer values", [x for x in integers if not x.arity]),
    ]
    hypotheses = (*words, *glossary.values(), *implicit, *rest)
    return Claim(tuple(map(displayed, hypotheses)), displayed(show))


def _listed(words: str, names: Collection[Symbol]) -> list[Phrase]:
    places = ", ".join("{}" for _ in names)
    return [Phrase(words.format(places), sorted(names, key=lambda x: x.name))] if names else []
