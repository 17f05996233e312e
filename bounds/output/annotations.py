"""Writes what did not pass as the workflow commands of GitHub Actions."""

from collections.abc import Iterator

from bounds.output.findings import alarm, plain
from bounds.results import Verdict
from bounds.results.outcomes import Results, passes

_IN_MESSAGES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(results: Results) -> Iterator[str]:
    for result in (result for result in results if not passes(result)):
        level = "error" if result.verdict in (Verdict.REFUTED, Verdict.INVALID) else "warning"
        place, properties = result.place, {}
        if place:
            properties = {"file": place.file, "line": place.line, "col": place.column}
        listed = ",".join(
            f"{key}={str(value).translate(_IN_PROPERTIES)}"
            for key, value in {**properties, "title": alarm(result)}.items()
            if value
        )
        yield f"::{level} {listed}::{plain(result).translate(_IN_MESSAGES)}"
    yield results.summary
