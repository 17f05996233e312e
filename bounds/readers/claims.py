"""Reads one claim from strings, in the plain language or in LaTeX."""

from collections.abc import Iterable

from bounds.language.claims import Claim
from bounds.language.parser import parse
from bounds.language.tokens import refuse_lookalikes
from bounds.language.wellformed import make_claim
from bounds.terms import Term, all_of
from bounds.terms.errors import Unreadable

# Authors and fonts swap these forms, so a claim in one with givens in the other is a slip.
_ONE_LETTER = ("epsilon", "varepsilon", "phi", "varphi")


def read_claim(show: str | Term, given: Iterable[str | Term] = (), name: str = "claim") -> Claim:
    givens, shown = read_terms(show, given)
    return make_claim(givens, shown, name)


def read_terms(subject: str | Term, given: Iterable[str | Term]) -> tuple[list[Term], Term]:
    """The givens, and the formula or expression that they are about."""
    sources = list(given)
    *read, last = _read([*sources, subject])
    givens, term = [formula for formulas in read for formula in formulas], all_of(last)
    typed = "".join(source for source in (*sources, subject) if isinstance(source, str))
    refuse_lookalikes(typed, all_of([*givens, term]).names)
    declared = {name for formula in givens for name in formula.names}
    for name in sorted(term.names - declared):
        if (
            name.partition("_")[0] in _ONE_LETTER
            and (twin := variant(name)) in declared - term.names
        ):
            raise Unreadable(f"`{name}` is not the `{twin}` of the givens: use one spelling")
    return givens, term


def variant(name: str) -> str:
    """The other form of a Greek letter: `varphi` for `phi`, and the reverse."""
    return name.removeprefix("var") if name.startswith("var") else "var" + name


def read_givens(given: Iterable[str | Term]) -> list[Term]:
    return [formula for formulas in _read(list(given)) for formula in formulas]


def _read(sources: list[str | Term]) -> list[list[Term]]:
    """The statements of each source. Declarations that LaTeX leaves implicit come first."""
    read = [*map(_parsed, sources)]
    plain = [terms for terms in read if not isinstance(terms, str)]
    if len(plain) == len(read):
        return plain
    from bounds.readers.latex_claims import read_latex

    return read_latex(read)


def _parsed(source: str | Term) -> str | list[Term]:
    """LaTeX stays text, since a claim's LaTeX is read together."""
    if isinstance(source, Term):
        return [source]
    stripped = source.strip()
    return stripped if len(stripped) > 1 and stripped[0] == stripped[-1] == "$" else [parse(source)]
