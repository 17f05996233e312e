"""Results as JSON."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from bounds.language.claims import Claim
from bounds.output.findings import unstated
from bounds.output.formulas import latex
from bounds.results import Derivation, Evidence, Result, Role, Step
from bounds.results.outcomes import Results
from bounds.terms import Term

JsonObject = dict[str, Any]


def dumps(record: JsonObject) -> str:
    return json.dumps(_finite(record), indent=1, allow_nan=False)


def _finite(value: Any) -> Any:
    """JSON has no infinity: an end that is not finite is null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _present(**fields: Any) -> JsonObject:
    return {key: value for key, value in fields.items() if value not in (None, "", [], ())}


def _values(values: Mapping[str, Term]) -> dict[str, str]:
    return {name: str(value) for name, value in values.items()}


def _claim(claim: Claim | None) -> JsonObject:
    if claim is None:
        return {}
    return {
        "given": list(map(str, claim.given)),
        "show": str(claim.show),
        **_present(note=claim.note),
    }


def _steps(steps: Iterable[Step]) -> list[JsonObject]:
    return [
        _present(
            formula=None if s.formula is None else str(s.formula), reason=s.reason, depth=s.depth
        )
        for s in steps
    ]


def _evidence(evidence: Evidence) -> JsonObject:
    record = {key: getattr(evidence, key) for key in ("examples", "samples", "seed")}
    record["ranges"] = dict(evidence.ranges)
    if trial := evidence.tightest:
        record["tightest"] = {
            "setting": _values(trial.values),
            "bound": trial.bound,
            "estimate": trial.estimate.value,
            "low": trial.estimate.low,
            "high": trial.estimate.high,
            "method": trial.estimate.method,
            "tightness": trial.tightness,
        }
    return record


def result_record(result: Result) -> JsonObject:
    record: JsonObject = {
        "name": result.name,
        "verdict": result.verdict,
        "seconds": round(result.seconds, 4),
    }
    if result.place:
        record |= _present(**asdict(result.place))
    record |= _claim(result.claim)
    record |= _present(reason=result.reason, source=result.source, origins=result.origins)
    if result.role is Role.STEP:
        record |= _present(kind=result.kind, premises=[*map(str, result.premises)])
        record |= _present(unstated=[*map(str, unstated(result))])
    if result.unfinished:
        record["unfinished"] = True
    if found := result.counterexample:
        link = None if found.link is None else str(found.link)
        record["counterexample"] = _values(found.values)
        record |= _present(fails=link, left=found.left, right=found.right, confirmed=found.method)
    if result.lemmas:
        record["lemmas"] = [
            {"name": lemma.name, **_claim(lemma.claim), "proof": _steps(lemma.proof)}
            for lemma in result.lemmas
        ]
    if result.witness:
        record["witness"] = _values(result.witness)
    if result.repair:
        record["repair"] = {"change": result.repair.change, **_claim(result.repair.claim)}
    record |= _present(proof=_steps(result.proof), rests_on=result.rests_on, uses=result.uses)
    return record | (_evidence(result.evidence) if result.evidence else {})


def results_record(results: Results) -> JsonObject:
    return {
        "results": list(map(result_record, results.of(Role.CLAIM, Role.STEP))),
        **_present(
            errata=list(map(result_record, results.of(Role.ERRATUM))),
        ),
        "summary": results.summary,
    }


def derivations_record(derivations: Iterable[Derivation]) -> JsonObject:
    return {
        "results": [
            {
                "name": found.name,
                "expression": str(found.expression),
                "latex": latex(found.expression),
                "verdict": found.verdict,
                **_claim(found.claim),
                **_present(value=found.value, reason=found.reason, steps=_steps(found.steps)),
            }
            for found in derivations
        ]
    }
