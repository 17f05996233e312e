r"""The tests that take their branches as arguments, such as `\IfNoValueTF` and `\ifthenelse`."""

from collections.abc import Mapping

from bounds.readers.parameters import NO_VALUE
from bounds.readers.tokens import Stream, Token

_OF_XPARSE = {
    rf"\If{test}{branches}": (test, branches)
    for test in ("NoValue", "Value", "Boolean", "Blank")
    for branches in ("TF", "T", "F")
}
_OTHERS = {r"\ifstrempty": "Blank", r"\ifblank": "Blank", r"\iftoggle": "Toggle"}
TESTS = _OF_XPARSE | {name: (test, "TF") for name, test in _OTHERS.items()}
TESTS[r"\ifthenelse"] = ("Formula", "TF")


def chosen_branch(command: str, stream: Stream, switches: Mapping[str, bool]) -> list[Token]:
    test, names = TESTS[command]
    holds = _holds(test, stream.argument(), switches)
    branches = {name: stream.argument() for name in names}
    return branches.get("T" if holds else "F", [])


def _holds(test: str, argument: list[Token], switches: Mapping[str, bool]) -> bool:
    texts = [token.text for token in argument]
    if test == "Formula":
        return _is_true(Stream(argument), switches)
    if test == "Toggle":
        return switches.get(r"\if" + "".join(texts), False)
    if test == "Blank":
        return not texts
    return (texts == [NO_VALUE[0].text]) == (test == "NoValue")


def _is_true(formula: Stream, switches: Mapping[str, bool]) -> bool:
    """A test that only TeX could make is taken to succeed."""
    match formula.word():
        case r"\NOT" | r"\not":
            return not _is_true(formula, switches)
        case r"\equal":
            return formula.word() == formula.word()
        case r"\isempty":
            return not formula.argument()
        case r"\boolean":
            return switches.get(r"\if" + formula.word(), False)
    return True
