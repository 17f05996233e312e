r"""Qualities that stand for formulas: `$f$ is convex`, `$X$ has mean $\mu$`.

Each is written here in LaTeX, and read as the text's own formulas are.
"""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from bounds.readers.cursor import Items, split, texts
from bounds.readers.documents import Formula
from bounds.readers.tokens import Token, tokenize
from bounds.referee.prose import Parts, is_an_interval, is_display, words_of


class Bearer(Enum):
    """What must have a property for a formula to be its meaning."""

    FUNCTION = auto()  # Of numbers or of vectors.
    REAL_FUNCTION = auto()
    VECTOR_FUNCTION = auto()
    SEQUENCE = auto()
    VECTOR = auto()
    MATRIX = auto()
    RANDOM = auto()
    RANDOM_VECTOR = auto()
    PROCESS = auto()  # A sequence of random variables.
    FAMILY = auto()  # The same, but the property is of all its terms at once.
    PAIRS = auto()  # The same, of any two terms.
    COPIES = auto()  # The same, and the property is that they have one law.
    STRANGER = auto()  # A random variable that is independent of another.
    COPY = auto()  # One that has the law of another.
    NUMBER = auto()  # A random one, an entry, or a function's value.
    POINT = auto()
    PROJECTION = auto()
    SET = auto()


# In a formula, `F` is what has the property, `G` its next term and `K` its constant, with the
# square `S`. `X` and `Y` are any arguments, and `T` is the subscript of `F`, and `H` has the
# subscript `J` in its place.
_ANY, _REAL, _OF_VECTORS = Bearer.FUNCTION, Bearer.REAL_FUNCTION, Bearer.VECTOR_FUNCTION
_K = r"\$(?P<constant>\d+)"
_WITH_K = rf"(?: function)? with (?:\w+ ){{0,2}}?(?:constant|parameter|modulus) {_K}"
_NO_SET = r"(?! (?:and \w+ )?(?:sets?|subsets?|hull|combination|conjugate|body|cone|domain))"
_MEAN = r"\mathbb{E}"
_VECTOR_MEAN = r"\mathbb E[F] = ({})"
_UNCORRELATED = rf"T \ne J \implies {_MEAN}[F \cdot H] = {_MEAN}[F] \cdot {_MEAN}[H]"
_APART = rf"{_MEAN}[F \cdot K] = {_MEAN}[F] \cdot {_MEAN}[K]"
_INDEPENDENT = r"(?<!conditionally )(?<!wise )(?:independent(?! (?:copy )?of)|i i d|iid)\b"
_STRONGLY = r"(?<!strongly )"


def _tangent(sign: str, rest: str = "") -> dict[str, Bearer]:
    """A subgradient serves where there is no gradient."""
    return {
        rf"F(Y) {sign} F(X) + \langle \nabla F(X), Y - X \rangle"
        + rest.format(r"\|Y - X\|^2"): _OF_VECTORS,
        rf"F(Y) {sign} F(X) + (Y - X) \cdot F'(X)" + rest.format("(Y - X)^2"): _REAL,
    }


def _monotone(sign: str) -> dict[str, Bearer]:
    return {rf"X \le Y \implies F(X) {sign} F(Y)": _REAL, f"F {sign} G": Bearer.SEQUENCE}


def _conditionally(sign: str, value: str) -> dict[str, Bearer]:
    return {rf"\mathbb{{E}}[G \mid \mathcal F_T] {sign} {value}": Bearer.PROCESS}


def _with_mean(value: str) -> dict[str, Bearer]:
    return {
        f"{_MEAN}[F] = {value}": Bearer.RANDOM,
        _VECTOR_MEAN.format(value): Bearer.RANDOM_VECTOR,
    }


def _with_constant(words: str) -> tuple[str, str]:
    return f"{_K} {words}", words + _WITH_K


_PROJECTS = (r"Y \in T \implies \|F(X) - Y\| \le \|X - Y\|", r"\|F(X) - F(Y)\| \le \|X - Y\|")
_COVARIANCE = (
    rf"{_MEAN}[F F^\top] = {_MEAN}[F] {_MEAN}[F]^\top + K",
    rf"{_MEAN}[\|F\|^2] = \|{_MEAN}[F]\|^2 + \tr(K)",
    rf"{_MEAN}[\|F - {_MEAN}[F]\|^2] = \tr(K)",
    rf"{_MEAN}[\langle X, F \rangle^2] = \langle X, {_MEAN}[F] \rangle^2 + X^\top K X",
)
_CURVED = r" + \frac K2 {}"
_POSITIVE = {"K > 0": _ANY}
_MEANINGS: dict[tuple[str, ...], dict[str, Bearer]] = {
    (rf"{_STRONGLY}convex(?:ity)?\b{_NO_SET}",): _tangent(r"\ge"),
    (rf"{_STRONGLY}concav(?:e|ity)\b",): _tangent(r"\le"),
    _with_constant("strongly convex"): _tangent(r"\ge", _CURVED) | _POSITIVE,
    (*_with_constant("(?:strongly )?smooth"), rf"{_K} lipschitz (?:continuous )?gradient"): {
        **_tangent(r"\le", _CURVED),
        r"\|\nabla F(X) - \nabla F(Y)\| \le K \|X - Y\|": _OF_VECTORS,
        **_POSITIVE,
    },
    _with_constant(r"lipschitz(?: continuous)?+(?! (?:gradient|hessian|smooth))"): {
        r"|F(X) - F(Y)| \le K \|X - Y\|": _OF_VECTORS,
        r"\|\nabla F(X)\| \le K": _OF_VECTORS,
        r"|F(X) - F(Y)| \le K \cdot |X - Y|": _REAL,
        **_POSITIVE,
    },
    (r"(?:non ?decreasing|increasing)",): _monotone(r"\le"),
    (r"(?:non ?increasing|decreasing)",): _monotone(r"\ge"),
    (r"positive definite|p ?d\b",): {r"F \succ 0": Bearer.MATRIX},
    (r"positive semi ?definite|p ?s ?d\b",): {r"F \succeq 0": Bearer.MATRIX},
    (r"symmetric|covariance matrix(?! \$)",): {r"F^\top = F": Bearer.MATRIX},
    (r"(?:orthogonal|orthonormal) matri",): {r"F^\top F = I": Bearer.MATRIX},
    (r"unit (?:norm |length )?vector",): {r"\|F\| = 1": Bearer.VECTOR},
    (rf"(?:mean|expectation|expected value) {_K}",): _with_mean("K"),
    (r"zero mean|mean (?:zero|0)\b|cent(?:e?red)",): _with_mean("0"),
    (rf"(?:with|and|^) ?covariance (?:matrix )?{_K}",): dict.fromkeys(
        _COVARIANCE, Bearer.RANDOM_VECTOR
    ),
    (rf"variance {_K}",): {r"\mathrm{Var}[F] = K": Bearer.RANDOM},
    (rf"variance (?:at most|bounded by) {_K}",): {r"\mathrm{Var}[F] \le K": Bearer.RANDOM},
    (r"\w*wise independent|uncorrelated(?! with)",): {_UNCORRELATED: Bearer.PAIRS},
    (_INDEPENDENT,): {_UNCORRELATED: Bearer.FAMILY},
    (r"i i d|iid\b|identically distributed|copies",): {rf"{_MEAN}[F] = {_MEAN}[H]": Bearer.COPIES},
    (rf"(?<!conditionally )independent (?:copy )?of {_K}",): {_APART: Bearer.STRANGER},
    (rf"independent copy of {_K}",): {rf"{_MEAN}[F] = {_MEAN}[K]": Bearer.COPY},
    (r"rademacher",): {"F^2 = 1": Bearer.NUMBER, r"\mathbb{E}[F] = 0": Bearer.RANDOM},
    (r"standard (?:normal|gaussian)(?! (?:cdf|density|distribution function))",): {
        r"\mathbb{E}[F] = 0": Bearer.RANDOM,
        r"\mathbb{E}[F^2] = 1": Bearer.RANDOM,
    },
    (r"(?<!super )(?<!sub )martingale(?! diff)",): _conditionally("=", "F"),
    (r"super ?martingale",): _conditionally(r"\le", "F"),
    (r"sub ?martingale",): _conditionally(r"\ge", "F"),
    (r"martingale diff",): _conditionally("=", "0")
    | {_UNCORRELATED: Bearer.PAIRS, f"{_MEAN}[F] = 0": Bearer.PROCESS},
    (rf"(?:variables?|values|valued|bounded|supported|lying|losses|rewards) [io]n {_K}",): {
        r"F \in K": Bearer.NUMBER
    },
    (rf"^(?:\w+ )?bounded (?:in (?:norm|absolute value) )?by {_K}",): {
        r"F \le K": Bearer.NUMBER,
        r"\|F\| \le K": Bearer.VECTOR,
    },
    (r"^the (?:total )?number of",): dict.fromkeys(
        (r"F \in \mathbb{Z}", r"F \ge 0"), Bearer.NUMBER
    ),
    (rf"minimi[sz]er of {_K}",): {r"K(F) \le K(X)": Bearer.POINT},
    (rf"maximi[sz]er of {_K}",): {r"K(F) \ge K(X)": Bearer.POINT},
    (rf"(?<!bregman )projection (?:\S+ ){{0,3}}?on(?: ?to)? (?:[a-z]+ ){{0,3}}{_K}",): {
        r"Y \in K \implies \|F(X) - Y\| \le \|X - Y\|": Bearer.PROJECTION,
    },
    (r"(?<!bregman )projection",): dict.fromkeys(_PROJECTS, Bearer.PROJECTION),
    (rf"diameter (?:at most |bounded by )?{_K}",): {
        r"X \in F, Y \in F \implies \|X - Y\| \le K": Bearer.SET
    },
    _with_constant("sub ?gaussian"): {
        r"\mathbb{E}[\exp(X \cdot (F - \mathbb{E}[F]))] \le \exp(X^2 S / 2)": Bearer.RANDOM
    },
}
_PATTERNS = [
    (re.compile(rf"(?<!non )(?<!not )(?<!quasi )(?<!log )(?<!exp )(?<!\w)(?:{words})"), meaning)
    for spellings, meaning in _MEANINGS.items()
    for words in spellings
]
SIGNS = "random signs"  # A text says once what they are, and then keeps their letter.
TUNING = "the tuning"
_NOUNS = {
    "gradient": "smoothness",
    "smooth": "smoothness",
    "lipschitz": "lipschitzness",
    "convex": "convexity",
    "concav": "concavity",
    "independent": "independence",
    "i i d": "independence",
    "rademacher": SIGNS,
}
_LIST = r"(?P<list>\$\d+(?:(?: ,| and| , and) \$\d+){0,4})"
_SUBJECT = r"\$\d+ (?:is|are|be|has|have)\b"
_REST = (
    rf"(?:(?!(?:then|let|where|such|if|iff|when|so|we|it|there|suppose|assume|that|;) |{_SUBJECT})"
    r"\S+ ){0,16}"
)
_NOUN = (
    r"(?:function|losse?|map|sequence|matrix|matrice|vector|variable|size|rate|number|set|"
    r"martingale)s?"
)
_DESCRIBED = (
    re.compile(rf"(?:denote by|write|use) {_LIST} (?:for |to denote )?(?P<words>the {_REST})"),
    re.compile(
        rf"{_LIST} (?:, which |that )?(?:is|are|be|has|have|being|denotes?|takes?) "
        rf"(?P<words>{_REST})"
    ),
    re.compile(
        rf"(?:with|for|and) {_LIST} "
        r"(?P<words>(?:symmetric|convex|concave|positive (?:semi ?)?definite) )(?=$|[,;$]|and |we )"
    ),
    re.compile(
        r"(?P<before>(?:(?!(?:of|on|for|over|in|to|let|is|be) )(?:[a-z,]+|\$\d+(?= [ls])) ){0,6})"
        rf"(?P<noun>{_NOUN} (?:of (?:\w+ ){{0,2}}{_NOUN} )?|(?<=convex )|(?<=convexity )of )"
        rf"{_LIST} (?P<words>(?:(?:with|on|in|taking) {_REST})?)"
    ),
)
# It is a definition of the word, is not asserted, or holds in a sense that is not the usual one.
_QUALIFIED = re.compile(
    r"\b(?:respect to|w r t|wrt|conditional\w*|given|neither|nor|or|locally|relative|not|"
    r"said|called)\b"
)
_OF_ANOTHER = re.compile(r"(?<!sequence )(?<!family )(?<!collection )\b(?:of|whose|plus)\b")
_DOMAIN = re.compile(r"\b(?:on|for|in|over|whenever) (?:[a-z]+ ){0,2}\$(\d+)")


class Property(NamedTuple):
    formula: str
    bearer: Bearer
    constant: tuple[Token, ...]
    domain: tuple[Token, ...]  # The interval on which it holds, if the text names one.
    label: str  # The noun by which a later step may cite it.

    def written(self, **letters: list[Token]) -> list[Token]:
        """The formula with these in place of its letters."""
        is_bare = r"\in K" in self.formula or "K(" in self.formula
        constant = [*self.constant] if is_bare else [Token("{"), *self.constant, Token("}")]
        is_squared = [t.text for t in self.constant if t.text not in "{}"][-2:] == ["^", "2"]
        letters |= {"K": constant, "S": constant if is_squared else [*constant, *tokenize("^2")]}
        written: list[Token] = []
        for token in tokenize(self.formula):
            is_in_a_font = texts(written[-1:]) == [r"\mathcal"]
            written += [token] if is_in_a_font else letters.get(token.text, [token])
        return written


PROJECTION = [Property(formula, Bearer.PROJECTION, (), (), "") for formula in _PROJECTS]


def moments(mean: Items, covariance: Items = ()) -> Iterator[Property]:
    """Those of a random vector."""
    said = {_VECTOR_MEAN.format("K"): mean} | dict.fromkeys(_COVARIANCE, covariance)
    return (Property(x, Bearer.RANDOM_VECTOR, (*y,), (), "") for x, y in said.items() if y)


def properties(parts: Parts) -> dict[int, list[Property]]:
    """By the position of the formula that has them."""
    text = words_of(parts) + " "
    found: dict[int, list[Property]] = {}
    for pattern in _DESCRIBED:
        start = 0
        while phrase := pattern.search(text, start):
            start = phrase.end("list")
            words = "".join(phrase.groupdict().get(key, "") for key in ("before", "noun", "words"))
            if re.match(r"iff? ", text[phrase.end() :]) or _QUALIFIED.search(words):
                continue
            listed = [int(at) for at in re.findall(r"\d+", phrase["list"])]
            is_plural = bool(re.search(r"\$\d+ (?:are|be|have)\b|s \$", phrase[0]))
            nearest = listed[:1] if "before" in phrase.groupdict() else listed[-1:]
            for at in listed if is_plural else nearest:
                found.setdefault(at, []).extend(said := [*_said_by(words, parts)])
                if is_plural and any(x.bearer is Bearer.FAMILY for x in said):
                    found[at] += _apart_from(_tokens(parts, str(x)) for x in listed if x <= at)
    return {at: said for at, said in found.items() if said}


def _apart_from(lists: Iterable[Items]) -> Iterator[Property]:
    """Of each name in `$X$, $Y$ and $Z$ are independent`."""
    for name in (name for listed in lists for name in split(listed, (",",))[0]):
        yield Property(_APART, Bearer.STRANGER, (*name,), (), "independence")


def _said_by(words: str, parts: Parts) -> Iterator[Property]:
    for pattern, meaning in _PATTERNS:
        phrase = pattern.search(words)
        if not phrase or _OF_ANOTHER.search(words, 0, phrase.start()):
            continue
        constant = _tokens(parts, phrase.groupdict().get("constant"))
        where = _DOMAIN.search(words, phrase.end())
        where = where if Bearer.REAL_FUNCTION in meaning.values() else None
        domain = _tokens(parts, where and where[1])
        if where and not is_an_interval(parts[int(where[1])]):
            if any(token.text in "<>" or token.text[:3] in (r"\le", r"\ge") for token in domain):
                continue
            domain = ()
        label = next((noun for stem, noun in _NOUNS.items() if stem in phrase[0]), "")
        for formula, bearer in meaning.items():
            yield Property(formula, bearer, constant, domain, label)


def cited_qualities(parts: Parts) -> list[str]:
    """As in `by smoothness`, or in a row's `\\tag{convexity}`."""
    tokens = (x for part in parts if isinstance(part, Formula) for x in part.tokens)
    text = " ".join((words_of(parts), *(x.text.lower() for x in tokens if len(x.text) > 3)))
    text = re.sub(r"lipschitz (?:assumption|property|condition|continuity)", "lipschitzness", text)
    text = re.sub(
        r"(?:opt|min)imi[sz]ing|optimi[sz]e\b|optimal(?:ly| choice| \$)|tun(?:e|ing)\b",
        TUNING,
        text,
    )
    return [noun for noun in dict.fromkeys((*_NOUNS.values(), TUNING)) if noun in text]


def _tokens(parts: Parts, at: str | None) -> tuple[Token, ...]:
    part = parts[int(at)] if at else ""
    return part.tokens if isinstance(part, Formula) and not is_display(part) else ()
