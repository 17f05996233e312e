"""Claim in, result out: which methods are tried on a claim, and in what order.

The methods are imported where they are used: only a worker needs them.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from bounds.language.claims import Claim
from bounds.results import Options, Result, Verdict
from bounds.results.jobs import Job, off_the_clock
from bounds.terms import FALSE, TRUE, Apply, all_of, heads
from bounds.vocabulary.functions import FUNCTIONS
from bounds.vocabulary.laws import validity

GLANCE, REPAIR_EFFORT, REMARK_EFFORT = 0.05, 0.2, 0.02
EFFORTS = {1: 0.25, 3: 1.0}  # The proof attempts that follow so many stages of the attack.
OPEN = Verdict.SUPPORTED, Verdict.UNKNOWN
CONFLICT = "the kernel proved it, yet the search for counterexamples disagrees: please report this"


def job(claim: Claim) -> Job:
    return Job(Result.of(claim, Verdict.UNKNOWN), partial(_reported, claim))


def _reported(claim: Claim, options: Options) -> Iterator[Result]:
    result = None
    for result in stages(claim, options):
        yield result
    if options.plots and result:
        with off_the_clock.get()():
            from bounds.sampling.adversary.profiles import with_profile

        yield with_profile(result, claim)


def prepare(claim: Claim | None = None, *, bundled: bool = False) -> None:
    """Load what a claim is likely to need, which is no part of its time."""
    import z3

    from bounds.algebra import decide  # noqa: F401

    z3.main_ctx()
    if claim and any(FUNCTIONS[f].uses_scipy for f in heads(claim.formula) & FUNCTIONS.keys()):
        import scipy.special  # noqa: F401
    if claim and claim.is_random and not claim.is_iid:
        from bounds.checking import dependent  # noqa: F401
    elif claim and claim.is_random:
        from bounds.tactics import witnesses  # noqa: F401
    elif claim and not claim.is_scalar:
        from bounds.checking import structured  # noqa: F401
        from bounds.tactics import sequences  # noqa: F401
    if bundled:
        from bounds import suite

        suite.statements()


def stages(claim: Claim, options: Options) -> Iterator[Result]:
    """Ever better results. A refutation is given first without its repair, then with it."""
    if "O" in heads(claim.show):
        from bounds.algebra import orders

        plainly = partial(stages, options=replace(options, repair=False))
        yield from orders.stages(claim, options, plainly)
        return
    if claim.is_random and not claim.is_iid:
        from bounds.checking import dependent

        yield from dependent.stages(claim, options)
        return
    method = _random_stages if claim.is_random else _plain_stages
    result = None
    for result in method(claim, options):
        yield result
    if options.repair and result and result.verdict is Verdict.REFUTED and result.counterexample:
        from bounds.closed_forms.repair import repair

        if found := repair(claim, result.counterexample, partial(is_proved, options=options)):
            yield replace(result, repair=found)


def is_proved(claim: Claim, options: Options) -> bool:
    """By a short attempt, with no search for a counterexample to a random claim."""
    from bounds.algebra import decide

    if claim.is_random:
        return _proof(claim, REPAIR_EFFORT) is not None and decide.vet(claim, options) is None
    results = _plain_stages(claim, options, REPAIR_EFFORT)
    return any(result.verdict is Verdict.PROVED for result in results)


def _plain_methods(claim: Claim) -> Sequence[Callable[[Claim, Options, float], Iterator[Result]]]:
    """The scalar prover knows no table or vector, and the other knows little of limits."""
    from bounds.algebra import decide
    from bounds.numerics.quadrature import limits_in

    written = all_of([*claim.assumptions, claim.goal])
    if claim.is_scalar or (claim.is_about_numbers and limits_in(written)):
        return [decide.stages]
    from bounds.checking import structured

    if not claim.is_about_numbers:
        return [structured.stages]
    methods = [structured.stages, decide.stages]
    return methods[::-1] if "inf" in heads(written) else methods


def _plain_stages(claim: Claim, options: Options, effort: float = 1.0) -> Iterator[Result]:
    """A finite sum or product that the scalar prover leaves open may yet yield to induction."""
    from bounds.algebra import decide

    first, *others = _plain_methods(claim)
    is_open = False
    for result in first(claim, options, effort):
        is_open = result.verdict in OPEN
        yield result
    for method in others if is_open else ():
        yield from (x for x in method(claim, options, effort) if x.verdict not in OPEN)
    if is_open and first is decide.stages and not others and heads(claim.goal) & {"sum", "prod"}:
        from bounds.tactics.sequences import prove_claim

        if (proved := prove_claim(claim, effort)) and decide.vet(claim, options) is None:
            yield proved


def _proof(claim: Claim, effort: float) -> Result | None:
    """`vet` sees only plain givens and stated conditions. Others need a setting that meets them."""
    from bounds.tactics.claims import prove_claim
    from bounds.tactics.witnesses import setting_for

    proved = prove_claim(claim, effort)
    is_vetted = all(map(claim.is_plain, claim.assumptions)) and all(
        validity(law, unknown=TRUE) == validity(law, unknown=FALSE)
        for law in claim.variables.values()
    )
    if proved is None or is_vetted:
        return proved
    witness = setting_for(claim)
    return None if witness is None else replace(proved, witness=witness)


def _attack(claim: Claim, options: Options) -> Iterator[Result]:
    with off_the_clock.get()():
        from bounds.sampling import attack

    return attack.stages(claim, options)


def _random_stages(claim: Claim, options: Options) -> Iterator[Result]:
    """A glance at a proof, which soon fails if the claim is false; then each side by turns."""
    from bounds.algebra import decide

    fault = decide.vet(claim, options)
    if fault and fault.verdict is Verdict.INVALID:
        yield fault
        return
    efforts = {} if fault else dict(EFFORTS)
    proved = None if fault else _proof(claim, GLANCE)
    in_earnest = replace(options, test_proved=False)  # Only a proved claim gets the short search.
    for stage, result in enumerate(() if proved else _attack(claim, in_earnest), 1):
        yield replace(result, reason=result.reason or fault.reason) if fault else result
        if result.verdict in (Verdict.REFUTED, Verdict.INVALID):
            return
        if stage in efforts and (proved := _proof(claim, efforts.pop(stage))):
            break
        if stage == 1 and not fault and (proved := _by_values(claim, options)):
            if proved.verdict is Verdict.REFUTED:
                yield proved
                return
            break
    if proved is None and efforts:
        proved = _proof(claim, max(efforts.values()))
    if proved:
        yield (proved := _with_remark(proved, claim))
        if options.test_proved:
            yield from _tested(proved, claim, options)


def _by_values(claim: Claim, options: Options) -> Result | None:
    """For named laws, with numbers for all parameters or all but one."""
    from bounds.sampling.enclosed import decide_by_values, has_named_laws

    if len(claim.parameters) == 1 and has_named_laws(claim):
        from bounds.closed_forms.advice import prove_by_solving

        return prove_by_solving(claim, options)
    return decide_by_values(claim)


def _with_remark(proved: Result, claim: Claim) -> Result:
    """A bound that every probability meets is seldom what its author meant."""
    from bounds.algebra.prover import prove

    match claim.goal:
        case Apply("<=", (Apply("P"), bound)) | Apply(">=", (bound, Apply("P"))):
            trivial, remark = bound >= 1, "never below 1"
        case Apply(">=", (Apply("P"), bound)) | Apply("<=", (bound, Apply("P"))):
            trivial, remark = bound <= 0, "never above 0"
        case _:
            return proved
    given = [x for x in claim.assumptions if claim.is_plain(x)]
    if claim.is_plain(bound) and prove(given, trivial, REMARK_EFFORT):
        return replace(proved, reason=f"the bound is {remark}, so it holds for any event")
    return proved


def _tested(proved: Result, claim: Claim, options: Options) -> Iterator[Result]:
    for test in _attack(claim, options):
        if test.verdict in (Verdict.REFUTED, Verdict.INVALID):
            yield replace(test, verdict=Verdict.UNKNOWN, reason=CONFLICT)
            return
        yield replace(proved, evidence=test.evidence)
