"""What a text says of a whole function, sequence or random variable, as general facts."""

from collections.abc import Iterator
from contextlib import suppress

from bounds.readers import names, symbols
from bounds.readers.cursor import Items, braced, is_bracket, is_group, split, texts, unbraced
from bounds.readers.entries import applied, name_of
from bounds.readers.formulas import failing_as_unreadable
from bounds.readers.groups import flat, grouped
from bounds.readers.notation import Habit, Rank, Usage
from bounds.readers.randomness import likelihood
from bounds.readers.tokens import Token, tokenize
from bounds.referee.assertions import is_a_letter
from bounds.referee.context import TextContext
from bounds.referee.matching import TextFact, Tie
from bounds.referee.properties import PROJECTION, Bearer, Property, moments
from bounds.terms import ZERO, Apply, Number, Symbol, Term, call, children, conjuncts, equal
from bounds.terms import symbols as symbols_of
from bounds.terms.errors import BoundsError
from bounds.vocabulary.laws import LAWS

_OF_VECTORS = (Bearer.VECTOR_FUNCTION, Bearer.PROJECTION, Bearer.SET, Bearer.RANDOM_VECTOR)
_OF_FUNCTIONS = (Bearer.FUNCTION, Bearer.REAL_FUNCTION, Bearer.VECTOR_FUNCTION)
_FUNCTION_LETTERS = ("f", "F", "ell", "phi", "psi")
_INEQUALITIES = {"<", "<=", ">", ">="}
_TIES = {
    **dict.fromkeys((Bearer.FAMILY, Bearer.STRANGER), Tie.INDEPENDENT),
    **dict.fromkeys((Bearer.COPIES, Bearer.COPY), Tie.ONE_LAW),
    Bearer.PAIRS: Tie.UNCORRELATED,
}
_ANY = r"\mathfrak"  # The font of a letter that stands for anything.


def members(items: Items) -> list[list[Token]]:
    r"""The names that a formula introduces: `a_i` for `a_1, \dots, a_n` and for `(a_i)_{i > 0}`."""
    subject = unbraced(split(items, symbols.RELATIONS | {":"})[0][0])
    if subject and is_bracket(subject[0]) and texts(subject[1:2]) in ([], ["_"]):
        subject = subject[0].items
    pieces = [piece for piece in split(subject, (",",))[0] if piece]
    if r"\dots" not in texts(subject):
        return pieces
    first = pieces[0]
    if texts(first[-2:-1]) != ["_"] or not "".join(flat(first[-1:])).strip("{}").isdigit():
        return []
    return [[*first[:-1], first[-1].like(next(x for x in "itjk" if x not in flat(subject)))]]


def of_a_law(variable: Term, law: Apply) -> Iterator[Term]:
    """What `variable ~ law` comes to without the law."""
    if (record := LAWS.get(law.head)) and len(record.parameters) == len(law.args):
        for average, value in (("E", record.mean), ("Var", record.variance)):
            if value:
                yield call("=", call(average, variable), value(*law.args))
        for sign, end in ((">=", record.low), ("<=", record.high)):
            if end:
                yield call(sign, variable, end(*law.args))


def implied_by(items: Items, context: TextContext) -> Iterator[TextFact]:
    """What a formula's notation says beyond its reading."""
    for source in (_of_a_box, _of_a_projection, _of_a_normal_vector, _of_a_markov_chain):
        yield from source(items, context)


def _of_a_box(items: Items, context: TextContext) -> Iterator[TextFact]:
    r"""The range of each coordinate of `x \in [0, 1]^d`, however the text comes to write one."""
    sides, signs = split(items, symbols.RELATIONS)
    if texts(signs) != [r"\in"] or "^" not in texts(sides[1]):
        return
    is_a_cone = "R" in flat(sides[1][:2]) and not {"+", ">="}.isdisjoint(flat(sides[1]))
    ends = split(sides[1][0].items, (",",))[0] if is_bracket(sides[1][0]) else []
    if not is_a_cone and (len(ends) != 2 or r"\infty" in flat(sides[1])):
        return
    with suppress(BoundsError), failing_as_unreadable():
        limits = [ZERO] if is_a_cone else [context.as_written(end)[0][0] for end in ends]
        for member in members(items):
            name = name_of(context.as_written(member)[0][0])
            own = names.layout(name)
            for added in ("(#)", "[#]", "^#", ",#" if own else "_#") if name else ():
                indices = [Symbol(f"{x}_frak") for x in "ijkl"[: (own + added).count("#")]]
                entry = applied(f"{names.base(name)}:{own}{added}", [*indices])
                for sign, limit in zip((">=", "<="), limits, strict=False):
                    yield TextFact(call(sign, entry, limit), (*indices,))


def of_an_ordering(items: Items, context: TextContext) -> Iterator[TextFact]:
    r"""Of `a_1 \ge a_2 \ge \dots \ge a_n > 0`."""
    sides, signs = split(items, symbols.RELATIONS)
    if [r"\dots"] not in map(texts, sides) or not set(texts(signs)) <= _INEQUALITIES:
        return
    with suppress(BoundsError), failing_as_unreadable():
        terms = [ZERO if texts(x) == [r"\dots"] else context.as_written(x)[0][0] for x in sides]
        dots = [*map(texts, sides)].index([r"\dots"])
        table = name_of(terms[dots - 1])
        inside = [at for at, term in enumerate(terms) if name_of(term) == table]
        if len(children(terms[dots - 1])) == 2 and isinstance(
            children(terms[inside[0]])[1], Number
        ):
            i, j, last = Symbol("i_frak"), Symbol("j_frak"), children(terms[inside[-1]])[1]
            first, second = applied(table, [i]), applied(table, [j])
            ends = (children(terms[inside[0]])[1] <= i, *[j <= last] * (inside[-1] > dots))
            ordered = call(signs[dots - 1].text[0] + "=", first, second)
            yield TextFact(ordered, (i, j), (), (*ends, i <= j))
            if inside[0]:
                yield TextFact(call(signs[inside[0] - 1].text, terms[inside[0] - 1], first), (i,))
            if dots < inside[-1] < len(signs):
                yield TextFact(call(signs[inside[-1]].text, first, terms[inside[-1] + 1]), (i,))


def _of_a_projection(items: Items, context: TextContext) -> Iterator[TextFact]:
    r"""Of `x = \Pi_K(y)`, in a text that does not speak of Bregman's."""
    right = split(items, symbols.RELATIONS)[0][-1]
    is_one = len(right) == 4 and texts(right[:2]) in (["Pi", "_"], ["Proj", "_"], ["proj", "_"])
    if is_one and is_bracket(right[3]) and Habit.BREGMAN not in context.notation.habits:
        yield from (law for known in PROJECTION for law in meanings(right[:3], known, context))


def _of_a_normal_vector(items: Items, context: TextContext) -> Iterator[TextFact]:
    r"""The mean and covariance of `X \sim N(m, S)`."""
    sides, signs = split(items, symbols.RELATIONS)
    title = [x for x in flat(sides[-1][:-1]) if x.isalpha()]
    if texts(signs) == [r"\sim"] and title == ["N"]:
        for known in moments(*split(sides[1][-1].items, (",",))[0][:2]):
            yield from meanings(sides[0], known, context)


def _of_a_markov_chain(items: Items, context: TextContext) -> Iterator[TextFact]:
    r"""In `X \to Y \to Z`, the ends are independent given what lies between."""
    links, arrows = split(items, (r"\to", r"\rightarrow", r"\leftrightarrow"))
    for at in (
        range(1, len(arrows)) if any(x[:3] == "H:H" for x in context.notation.entries) else ()
    ):
        before, after = (
            [x for link in part for x in link] for part in (links[:at], links[at + 1 :])
        )
        inside = [*before, Token(";"), *after, Token("|"), *links[at]]
        with suppress(BoundsError), failing_as_unreadable():
            [[information]] = context.as_written([Token("I"), braced(inside, "(", ")")])
            yield from [TextFact(equal(information, 0))] * (not name_of(information))


def meanings(subject: Items, known: Property, context: TextContext) -> Iterator[TextFact]:
    """Each formula that a property stands for, if it suits what the subject is."""
    for member in members(subject):
        is_applied = is_group(member[-1], "(") and len(member) > 1
        bearer = member[:-1] if is_applied and known.bearer is not Bearer.NUMBER else member
        with suppress(BoundsError), failing_as_unreadable():
            term = context.as_written(bearer)[0][0]
            bearers = _bearers(term, context) if name_of(term) else set()
            if known.bearer in bearers:
                takes_vectors = known.bearer in _OF_VECTORS or (
                    known.bearer is Bearer.POINT and Bearer.VECTOR in bearers
                )
                yield from _facts(bearer, term, known, takes_vectors, context)


def tables_of(term: Term, context: TextContext) -> list[str]:
    """The functions that a bare `f` or `f_t` names."""
    name = name_of(term)
    opening = f"{name}(" if names.layout(name) else f"{name}:("
    return [table for table in context.notation.entries if table.startswith(opening)]


def _bearers(term: Term, context: TextContext) -> set[Bearer]:
    notation, name = context.notation, name_of(term)
    table = f"{name}(#)" if names.layout(name) else f"{name}:(#)"
    has_a_gradient = table.replace(":", "_gradient:", 1) in notation.entries
    if has_a_gradient or table in notation.entries:
        arguments = notation.letters.get(table, [set()])[-1]
        takes_vectors = has_a_gradient or Rank.VECTOR in map(notation.shape, arguments)
        kind = Bearer.VECTOR_FUNCTION if takes_vectors else Bearer.REAL_FUNCTION
        return {Bearer.FUNCTION, Bearer.PROJECTION, kind}
    if (rank := notation.shape(name)) is Rank.MATRIX:
        return {Bearer.MATRIX}
    is_random = notation.has(name, Usage.RANDOM) or likelihood(name) > 2
    if rank is Rank.VECTOR:
        return {Bearer.VECTOR, Bearer.POINT, *[Bearer.RANDOM_VECTOR] * is_random}
    is_a_sequence = names.layout(name) == "_#"
    suits = {
        Bearer.RANDOM: is_random,
        Bearer.SEQUENCE: is_a_sequence,
        **dict.fromkeys(
            (Bearer.PROCESS, Bearer.FAMILY, Bearer.PAIRS, Bearer.COPIES),
            is_random and is_a_sequence,
        ),
        **dict.fromkeys((Bearer.STRANGER, Bearer.COPY), is_random and isinstance(term, Symbol)),
        Bearer.NUMBER: is_random or bool(names.layout(name)),
        **dict.fromkeys((Bearer.POINT, Bearer.PROJECTION), True),
        # It may be applied only in a later section.
        **dict.fromkeys(_OF_FUNCTIONS, names.stem(name) in _FUNCTION_LETTERS and not is_random),
        Bearer.SET: not names.layout(name),
    }
    return {bearer for bearer, is_suited in suits.items() if is_suited}


def _facts(
    member: Items, term: Term, known: Property, takes_vectors: bool, context: TextContext
) -> Iterator[TextFact]:
    font = _ANY + r"\mathbf" * takes_vectors
    letters = {name: grouped(tokenize(f"{font} {name.lower()}")) for name in "XY"}
    following = Token("{", items=(*member[-1:], Token("+"), Token("1")), close="}")
    letters |= {"F": [*member], "G": [*member[:-1], following], "T": []}
    other = Token("k" if "j" in flat(member) else "j")
    letters |= {"J": [other], "H": [*member[:-1], other]}
    if texts(member[-2:-1]) == ["_"]:
        letters["T"] = [*unbraced(member[-1:])]
    spelled = {name: _ungrouped(items) for name, items in letters.items()}
    [terms] = context.as_written(grouped(known.written(**spelled)))
    for formula in (link for each in terms for link in conjuncts(each)):
        used = symbols_of(formula)
        anything = sorted((x for x in used if "_frak" in x.name), key=str)
        conditions: list[Term] = []
        for name in "XY" if known.domain else "":
            inside = grouped([*spelled[name], Token(r"\in"), *known.domain])
            ranges = (link for each in context.as_written(inside)[0] for link in conjuncts(each))
            conditions += (link for link in ranges if not symbols_of(link).isdisjoint(anything))
        match formula:
            case Apply("or", (Apply("not", (condition,)), formula)):
                conditions += conjuncts(condition)
        anything += [Symbol(other.text)] * ("H" in known.formula)
        indices = [x for x in children(term)[1:] if isinstance(x, Symbol) and is_a_letter(x)]
        is_a_pair = len(used) == 2 and not any(x.arity or names.layout(x.name) for x in used)
        if is_a_pair or known.bearer not in (Bearer.STRANGER, Bearer.COPY):
            yield TextFact(
                formula,
                (*anything, *(x for x in indices if x in used)),
                conditions=(*conditions,),
                tie=_TIES.get(known.bearer),
            )


def _ungrouped(items: Items) -> list[Token]:
    def spelled(text: str) -> list[str]:
        if text in symbols.GREEK:
            return ["\\" + text]
        return [r"\mathrm", "{", text, "}"] if text.isalpha() and text[1:] else [text]

    return [Token(part) for text in flat(items) for part in spelled(text)]
