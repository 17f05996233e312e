"""The bundled theorems of `proofs/` as jobs. Nothing is proved until a job runs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from bounds.algebra import decide
from bounds.algebra.refutation import refute
from bounds.algebra.refutation.points import meets
from bounds.language.claims import Claim
from bounds.logic.explanation import explained
from bounds.logic.statements import Erratum, Statement
from bounds.logic.trusted.statements import members, prerequisites
from bounds.proofs.contents import CORE, STATEMENTS
from bounds.results import Options, Result, Role, Verdict
from bounds.results.jobs import Job
from bounds.terms import Term, substitute
from bounds.terms.errors import BoundsError
from bounds.vocabulary.laws import LAWS, validity


def statements() -> dict[str, Statement | Erratum]:
    """Every entry by name: the theorems in the order of the chapters, then the others."""
    return dict(STATEMENTS)


def jobs() -> list[Job]:
    return [Job(_first(entry), partial(_stages, name)) for name, entry in statements().items()]


def _first(entry: Statement | Erratum) -> Result:
    first = Result.of(entry.claim, Verdict.UNKNOWN, is_core=entry.name in CORE)
    if first.place:  # A report that is sent on should not show where the package is installed.
        chapter = f"proofs/{Path(first.place.file).name}"
        first = replace(first, place=replace(first.place, file=chapter))
    return _as_erratum(first, entry) if isinstance(entry, Erratum) else first


def _as_erratum(result: Result, erratum: Erratum) -> Result:
    return replace(result, role=Role.ERRATUM, uses=(erratum.corrected_by,))


def _stages(name: str, options: Options) -> Iterator[Result]:
    return stages(statements()[name], options)


def stages(entry: Statement | Erratum, options: Options) -> Iterator[Result]:
    """A theorem is reported as proved, and again with the evidence of its property test."""
    if isinstance(entry, Erratum):
        for result in _tested(entry.claim, replace(options, test_proved=False)):
            yield _as_erratum(result, entry)
        yield from (_as_erratum(x, entry) for x in _plotted(result, entry.claim, options))
        return
    yield (result := _proved(entry, options))
    for instance in entry.instances if result.verdict is Verdict.PROVED else ():
        *_, test = _tested(instance, replace(options, test_proved=True))
        if test.verdict in (Verdict.REFUTED, Verdict.INVALID):
            reason = "the kernel proved it, yet its property test fails: please report this"
            yield replace(test, name=entry.name, reason=reason)
            return
        if test.verdict is Verdict.UNKNOWN:
            yield (result := replace(result, reason=f"a property test did not run: {test.reason}"))
        elif test.evidence:
            evidence = result.evidence + test.evidence if result.evidence else test.evidence
            yield (result := replace(result, evidence=evidence))
            for plotted in () if result.profile else _plotted(test, instance, options):
                yield (result := replace(result, profile=plotted.profile))


def _plotted(result: Result, claim: Claim, options: Options) -> Iterator[Result]:
    if options.plots:
        from bounds.sampling.adversary.profiles import with_profile

        yield with_profile(result, claim)


def _proved(statement: Statement, options: Options) -> Result:
    claim = statement.claim
    for instance in filter(_is_scalar, statement.instances):
        if fault := decide.vet(instance, options):
            return replace(fault, name=claim.name)
    try:
        proved = statement.proved
        witness = _witness(statement)
    except BoundsError as error:
        return Result.of(claim, Verdict.UNKNOWN, reason=str(error))
    result = explained(claim, proved, statement.model, STATEMENTS, own=claim.name)
    return replace(result, witness=witness)


def _witness(statement: Statement) -> dict[str, Term]:
    """Values that meet the givens of a vetted instance, and a law in each of its classes."""
    claim = statement.instances[0]
    if not _is_scalar(claim):
        from bounds.sampling.trees import findings
        from bounds.tactics.sequences import prove_claim

        for need in prerequisites(claim):
            if not prove_claim(need):
                raise BoundsError(f"cannot show that its terms are defined: {need.show}")
        if (found := findings.witness(claim, seed=0)) is None:
            raise BoundsError("found no laws and values that meet the givens")
        return found
    if claim == statement.claim and prerequisites(claim):  # `vet` sees only the plain givens.
        from bounds.tactics.claims import require_proved
        from bounds.tactics.witnesses import setting_for

        require_proved(claim, statement.proved.theorem, effort=1.0)
        if (setting := setting_for(claim)) is None:
            raise BoundsError("found no laws and values that meet the givens")
        return setting
    values = dict(refute.witness(claim.assumptions, claim.parameters) or {})
    for name, law in claim.variables.items():
        valid = (member for member in members(law) if meets([validity(member)], values))
        if LAWS[law.head].is_class and (member := next(valid, None)) is not None:
            values[name] = substitute(member, values)
    return values


def _tested(claim: Claim, options: Options) -> Iterator[Result]:
    from bounds.sampling import attack
    from bounds.sampling.trees.properties import property_test

    if not _is_scalar(claim):
        return iter([property_test(claim, options)])
    return attack.stages(claim, options) if claim.is_random else decide.stages(claim, options)


def _is_scalar(claim: Claim) -> bool:
    return claim.is_iid if claim.is_random else claim.is_scalar
