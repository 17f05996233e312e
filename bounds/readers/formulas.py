r"""LaTeX formulas: relations, chains and lists of them."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import pairwise

from bounds.readers import names, sets, symbols
from bounds.readers.cursor import Items, is_bracket, members, split, texts, unbraced
from bounds.readers.entries import arguments_of, name_of
from bounds.readers.expressions import within_limits
from bounds.readers.groups import compact, flat, latex
from bounds.readers.notation import Forks, Notation, Rank, Usage, every_reading
from bounds.readers.owners import with_parameters
from bounds.readers.parts import has_relation, is_a_statement
from bounds.readers.ranges import Ends, TableSlot
from bounds.readers.sorting import with_sorts
from bounds.readers.symbols import QUOTE, RELATIONS
from bounds.readers.tokens import Gap, Token
from bounds.readers.values import Values
from bounds.readers.witnesses import with_witnesses
from bounds.terms import (
    ONE,
    Apply,
    Binder,
    Chain,
    Lambda,
    Symbol,
    Term,
    all_of,
    any_of,
    call,
    children,
    equal,
    is_a,
    subterms,
)
from bounds.terms.errors import BUGS, Refused, Unreadable

_SEPARATORS = (",", ";", r"\quad", QUOTE + "and")
_DIRECTIONS = {"<": "up", "<=": "up", ">": "down", ">=": "down"}


_QUANTIFIERS = {r"\forall": "forall", r"\exists": "exists"}
_EVERY = {QUOTE + word for word in ("all", "every", "each", "any")}
_SUCH_THAT = {":", *(QUOTE + word for word in ("such", "that", "with", "s", "t", "st")), "."}
_UNIFORM = re.compile("U|[Uu]ni(?:f|form)?")
_IMPLICATIONS = (r"\implies", r"\iff")
_DIFFERENTIALS = re.compile(r"^d([a-z]+)=.*d(?!\1)[a-z]|d([a-z]+)=d(?!\2)[a-z]+$")  # `dy = x dx`


@contextmanager
def failing_as_unreadable() -> Iterator[None]:
    """A bug in the reader costs one formula, and not the run."""
    try:
        yield
    except Refused as error:
        raise Unreadable(str(error)) from error
    except BUGS as error:
        raise Unreadable(f"the reader failed on this formula: {error!r}") from error


def unsorted_readings(items: Items, notation: Notation) -> list[list[Term]]:
    """Every reading of a grouped formula, the usual precedence first."""

    def read(forks: Forks) -> list[Term]:
        return [*map(within_limits, Statements(notation, forks, items).statements(items))]

    with failing_as_unreadable():
        return every_reading(read)


def readings(items: Items, notation: Notation) -> list[list[Term]]:
    """Those of a document's formula that make sense, with their sorts."""
    if _DIFFERENTIALS.search("".join(text for text in flat(items) if text not in "{}")):
        raise Unreadable("it relates the differentials of a change of variable")
    found = unsorted_readings(items, notation)
    found = [terms for terms in found if not any(map(_leaks, terms))] or found
    kept: list[list[Term]] = []
    faults = []
    for terms in found:
        try:
            with failing_as_unreadable():
                terms = [with_witnesses(x, notation) for x in with_sorts(terms, notation)]
                terms = [with_parameters(x, notation) for x in terms]
            kept += [terms] * (terms not in kept)
        except Unreadable as fault:
            faults.append(fault)
    if not kept:
        raise faults[0]
    return kept


def _joins_events(items: Items) -> bool:
    r"""As `\{X > 0\} \cap \{Y > 0\}` does."""
    is_joined = not {r"\cap", r"\cup", r"\bigcap", r"\bigcup"}.isdisjoint(texts(items))
    return is_joined and any(x.text == r"\{" and is_a_statement(x.items) for x in items)


def _leaks(term: Term) -> bool:
    """Whether an index stands outside its binder too."""
    return any(isinstance(x, Binder) and x.index.name in term.names for x in subterms(term))


class Statements(Values):
    is_in_an_event = False

    def statement_of_an_event(self, items: Items) -> Term:
        outer, self.is_in_an_event = self.is_in_an_event, True
        try:
            return all_of(self.statements(items, (",", QUOTE + "and", r"\cap")))
        finally:
            self.is_in_an_event = outer

    def conditions(self, items: Items) -> list[Term]:
        if not has_relation(items):
            return [self.event(items)]
        return self.statements(items)

    def statements(self, items: Items, separators: Collection[str] = _SEPARATORS) -> list[Term]:
        items = list(unbraced(items))
        while items and items[-1].text in (".", ",", ";"):
            items.pop()
        if len(items) == 1 and is_bracket(items[0]) and has_relation(items[0].items):
            return self.statements(items[0].items, separators)
        if (quantified := self.with_quantifier(items, separators)) is not None:
            return quantified
        sides, arrows = split(items, _IMPLICATIONS)
        if len(arrows) == 1:
            premise, conclusion = (all_of(self.statements(side, separators)) for side in sides)
            converse = [~conclusion | premise] if arrows[0].text == r"\iff" else []
            return [~premise | conclusion, *converse]
        if texts(items[1:2]) == [":"] and {r"\to", r"\rightarrow"} & set(texts(items)):
            return self.mapping(items)
        alternatives, _ = split(items, (QUOTE + "or",))
        if len(alternatives) > 1:
            if any(item.text in separators for item in items):
                raise Unreadable("`or` next to `and` or a comma needs brackets")
            return [any_of(all_of(self.statements(part)) for part in alternatives)]
        if not has_relation(items) and not any(item.text in separators for item in items):
            return [self.expression(items)]
        pieces = [piece for piece in split(items, separators)[0] if piece]
        if len(pieces) > 2 and (listed := self.with_a_list(pieces)) is not None:
            return listed
        named = [x for x in pieces if self.is_in_an_event and self.names_an_event(x, pieces)]
        chains = _distributed([piece for piece in pieces if piece not in named])
        return [*(link for chain in chains for link in self.chain(chain)), *map(self.event, named)]

    def names_an_event(self, piece: Items, pieces: list[list[Token]]) -> bool:
        """Unlike the `X` of `P(X, Y > 0)`."""
        is_last = not any(map(has_relation, pieces[pieces.index([*piece]) :]))
        is_named = is_last or self.is_an_event(piece, is_likely=True)
        return self.notation.in_document and not has_relation(piece) and is_named

    def with_a_list(self, pieces: list[list[Token]]) -> list[Term] | None:
        r"""`t = 1, \dots, T`, or `a_1, \dots, a_n > 0`."""
        *first, dots, last = pieces
        if texts(dots) != [r"\dots"] or has_relation([x for piece in first[1:] for x in piece]):
            return None
        sides, signs = split(first[0], RELATIONS)
        if texts(signs) == ["="] and not has_relation(last):
            members = [
                x for piece in (sides[1], *first[1:], dots, last) for x in (Token(","), *piece)
            ]
            listed = Token(r"\{", items=(*members[1:],), close=r"\}")
            return self.chain([*sides[0], Token(r"\in"), listed])
        if signs or "_" not in texts(first[0]) or not has_relation(last):
            return None
        at = texts(first[0]).index("_") + 1
        if latex(first[0][:at]) != latex(last[:at]) or len(first[0]) != at + 1:
            return None
        index = Symbol(next(letter for letter in "ijkt" if letter not in flat(last)))
        with self.binding([index]):
            stated = self.chain([*last[:at], Token(index.name), *last[at + 1 :]])
        ends = self.expression(first[0][at:]), self.expression(last[at : at + 1])
        return [call("forall", x, index, *ends) if _varies(x, index) else x for x in stated]

    def mapping(self, items: Items) -> list[Term]:
        r"""`f : A \to B` only says that `f` is a function."""
        self.notation.note(items[0].text, Usage.APPLIED)
        if self.notation.in_document:
            return []
        if "".join(flat(items[-2:])).replace("{", "").replace("}", "") != r"\mathbbR":
            raise Unreadable(r"a function's values must be in \mathbb{R}; bound them in a given")
        return [call("in", Symbol(items[0].text), Apply("Functions"))]

    def with_quantifier(self, items: Items, separators: Collection[str]) -> list[Term] | None:
        r"""`\forall t \le T : ...`, or `... \text{ for all } t \le T`."""
        at = next(
            (at for at, x in enumerate(items) if x.text in (*_QUANTIFIERS, QUOTE + "for")), None
        )
        if at is None:
            return None
        head, rest = _QUANTIFIERS.get(items[at].text, "forall"), items[at + 1 :]
        if rest and rest[0].text in (*_EVERY, QUOTE + "some"):
            head, rest = "forall" if rest[0].text in _EVERY else "exists", rest[1:]
        limits: Items
        body: Items
        if any(item.text not in _SEPARATORS for item in items[:at]):
            body = [item for item in items[:at] if item.text != r"\quad"]
            limits = [item for item in rest if item.text not in (r"\quad", r"\forall")]
        else:
            limits, body = _range_and_body(rest)
        domain = self.domain(limits, body=body)
        with self.binding([variable.index for variable in domain.variables]):
            stated = self.statements(body, separators)
        is_declared = [is_a(x, "~", "in") for x in stated]
        if all(is_declared) and not self.notation.in_document:
            return stated  # It speaks of every index.
        return [
            self.quantified(
                head,
                domain,
                domain.with_plain_letters(all_of(stated)),
                is_an_event=self.is_in_an_event,
            )
        ]

    def known_set(self, element: Term, items: Items) -> list[Term] | None:
        if (dimensions := sets.dimensions(items)) is not None:
            return self.array(element, dimensions, items)
        if self.notation.in_document and sets.is_a_simplex(items) and name_of(element):
            self.notation.note(names.base(name_of(element)), Usage.LAW)
        try:
            return sets.membership(element, items, self.expression)
        except Unreadable:
            if not self.notation.in_document:
                raise
            return None

    def array(self, element: Term, dimensions: list[Items], home: Items) -> list[Term]:
        if not (name := name_of(element)):
            if self.notation.in_document:
                return []
            raise Unreadable(f"only a name can be declared in `{compact(latex(home))}`")
        sizes = [*map(self.expression, dimensions)]
        is_square = "S" in flat(home)[:3]
        self.notation.declared[name] = Rank.MATRIX if is_square or sizes[1:] else Rank.VECTOR
        if len(set(sizes)) > 1:
            self.notation.rectangular.add(name)
        else:
            self.notation.amend(name, dimension=sizes[0])
        if is_square and flat(home).count("+") == 2:
            return [_positive_definite(element)]
        is_whole = latex(home[:2]) == r"\mathbb R" and "_" not in texts(home)
        if is_whole and isinstance(element, Symbol) and not self.notation.in_document:
            return [call("in", element, Apply("Matrices" if sizes[1:] else "Vectors"))]
        return [] if is_whole else [self.belongs(element, home)]

    def membership(self, element: Term, items: Items) -> list[Term]:
        known = self.known_set(element, items)
        match known:
            case [Apply("integer"), Apply(">=", (_, low)), Apply("<=", (_, high))]:
                if name := name_of(element):
                    self.notation.ranges.record([TableSlot(names.stem(name).lower())], (low, high))
        if known is not None:
            return known
        if texts(items[:1]) in ([r"\argmax"], [r"\argmin"]):
            return [call("=", element, self.expression(items))]
        title = "set:" + latex(unbraced(items))
        if self.notation.has(title, Usage.PART) or not self.notation.has(title, Usage.ALONE):
            return [self.belongs(element, unbraced(items))]
        return [call("integer", element), element >= 1, element <= self.size_of(unbraced(items))]

    def distributed_as(self, subject: Term, law: Items) -> list[Term]:
        """Of a choice `I_t` whose law is only named, it says that the law is one."""
        if name_of(subject) not in ("i", "j"):  # Sums have those too.
            self.notation.note(name_of(subject), Usage.RANDOM)
        letter = names.stem(name_of(subject)).lower()
        if self.notation.in_document and (ends := self.uniform_on(subject, law)):
            index, (low, high) = self.new_index("i", flat(law)), ends
            count = high if low == ONE else high - low + 1
            self.note_chances(subject, call("sum", 1 / count, index, low, high))
            return [call("integer", subject), subject >= low, subject <= high]
        if (
            self.notation.in_document
            and letter in ("a", "i", "j")
            and law
            and law[0].text.islower()
        ):
            index = self.new_index(letter, flat(law))
            low, high = self.support(chance := self.weight(law, (), index), index, ONE, letter)
            if chance.names >= all_of(arguments_of(subject)).names:
                self.note_chances(subject, call("sum", chance, index, low, high))
            return [call("integer", subject), subject >= low, subject <= high]
        with self.binding([x for x in arguments_of(subject) if isinstance(x, Symbol)]):
            return [call("~", subject, sets.law(law, self.expression))]

    def note_chances(self, choice: Term, total: Term) -> None:
        times = [x for x in arguments_of(choice) if isinstance(x, Symbol)]
        if times == [*arguments_of(choice)]:
            self.notation.amend(name_of(choice), chances=Lambda((*times,), total))

    def uniform_on(self, choice: Term, law: Items) -> Ends | None:
        r"""The first and last values of `\mathrm{Unif}([K])`."""
        if _UNIFORM.fullmatch("".join(filter(str.isalpha, flat(law[:-1])))):
            home = law[-1].items if law[-1].text == "(" else law[-1:]
            match self.known_set(choice, home):
                case [Apply("integer"), Apply(">=", (_, low)), Apply("<=", (_, high))]:
                    return low, high
        return None

    def chain(self, items: Items) -> list[Term]:
        sides, signs = split(items, RELATIONS)
        if not signs:
            is_named = self.is_in_an_event and not (
                len(items) == 1 and has_relation(items[0].items)
            )
            return [self.event(items)] if is_named else self.statements(items)
        if any({r"\wedge", r"\vee"} & set(texts(side)) for side in sides[1:-1]):
            raise Unreadable(r"ambiguous: between relations, `\wedge` may be `and` or a minimum")
        tail: list[Term] = []
        if signs[-1].text in (r"\in", r"\notin", r"\sim", r"\subseteq", r"\subset"):
            sign, last = signs.pop(), sides.pop()
            subject = self.expression(sides[-1])
            if sign.text == r"\sim":
                tail = self.distributed_as(subject, last)
            elif sign.text in (r"\subseteq", r"\subset"):
                tail = [self.inclusion(sides[-1], sign, last)]
            else:
                if sign.text == r"\notin":
                    self.notation.note("set:" + latex(unbraced(last)), Usage.PART)
                tail = self.membership(subject, last)
                tail = tail if sign.text == r"\in" else [~all_of(tail)]
        elif signs[-1].text == r"\succ" and texts(sides[-1]) == ["0"]:
            del sides[-1], signs[-1]
            subject = self.expression(sides[-1])
            self.notation.declared[name_of(subject)] = Rank.MATRIX
            tail = [_positive_definite(subject)]
        if self.is_in_an_event and [r"\infty"] in map(texts, sides):
            return [equal(self.opaque(items), 1)]  # What is random may be infinite.
        if signs and texts(sides[-1]) == [r"\infty"] and signs[-1].text == "<":
            del sides[-1], signs[-1]
        if signs and texts(sides[0]) == ["-", r"\infty"] and signs[0].text == "<":
            del sides[0], signs[0]
        if texts(signs) in (["="], [":="]) and texts(sides[0] + sides[1]) == ["[", r"\{"]:
            raise Unreadable("it is an equation between sets")
        if (
            texts(signs) in (["="], [":="])
            and self.notation.in_document
            and _joins_events(sides[1])
        ):
            return [
                equal(children(self.event(sides[0]))[0], call("indicator", self.event(sides[1])))
            ]
        tuples = [members(side) for side in sides]
        is_an_equation = self.is_in_an_event and texts(signs) == ["="]
        if is_an_equation and len(tuples[0]) == len(tuples[1]) > 1 and r"\dots" not in flat(items):
            return [equal(*map(self.expression, pair)) for pair in zip(*tuples, strict=True)]
        terms = [self.expression(side) for side in sides] if signs else []
        links = [link(sign, *pair) for sign, pair in zip(signs, pairwise(terms), strict=True)]
        return [Chain("and", links), *tail] if len(links) > 1 else [*links, *tail]

    def inclusion(self, part: Items, sign: Token, whole: Items) -> Term:
        """Of events, or of sets that are only named."""
        if not self.notation.in_document:
            raise Unreadable(f"`{sign.text}` is not a relation between two numbers")
        if any(x.text == r"\{" and is_a_statement(x.items) for x in (*part, *whole)) or all(
            self.is_an_event(side, is_likely=False) for side in (part, whole)
        ):
            return ~self.event(part) | self.event(whole)
        return self.belongs(self.expression(part), [sign.like("subsets"), *whole])


def _positive_definite(matrix: Term) -> Term:
    if not name_of(matrix):
        raise Unreadable(f"only a name can be declared positive definite, and not `{matrix}`")
    return call(
        "in", matrix.args[0] if isinstance(matrix, Apply) else matrix, Apply("PositiveDefinite")
    )


def _varies(statement: Term, index: Symbol) -> bool:
    return index.name in statement.names and not (is_a(statement, "~"))


def _range_and_body(items: Items) -> tuple[Items, Items]:
    """What follows a quantifier, cut at the first sign or space after which a statement stands."""
    marks = (_SUCH_THAT - {"."}, {r"\quad", *_QUANTIFIERS}, {",", ";", "."})
    cuts = [[at for at, item in enumerate(items) if item.text in signs] for signs in marks]
    spaces = [at for at, item in enumerate(items) if item.gap == Gap.TYPESET]
    for at in (*sorted(cuts[0] + cuts[1]), *cuts[2], *spaces):
        limits, body = list(items[:at]), list(items[at:])
        while body and body[0].text in {*_SUCH_THAT, *_SEPARATORS}:
            del body[0]
        while limits and limits[-1].text in _SEPARATORS:
            limits.pop()
        first = split(body, (",",))[0][0]
        is_a_range = r"\in" in texts(first) and len(body) > len(first) and not has_relation(limits)
        if limits and is_a_statement(first) and not (is_a_range and at in cuts[2]):
            return limits, body
    raise Unreadable("put a colon between a quantifier's range and its statement")


def link(sign: Token, left: Term, right: Term) -> Apply:
    if sign.text in symbols.DEFINING:
        return call("=", left, right) if sign.text == ":=" else call("=", right, left)
    if sign.text in (r"\succeq", r"\preceq"):
        return (
            call("succeq", left, right) if sign.text == r"\succeq" else call("succeq", right, left)
        )
    if sign.text not in symbols.ORDERS:
        raise Unreadable(f"`{sign.text}` is not a relation between two numbers")
    return call(sign.text, left, right)


def _distributed(pieces: list[list[Token]]) -> list[list[Token]]:
    """Write out the lists in `a, b > 0` and `0 < a, b < 1`."""
    chains: list[list[Token]] = []
    waiting: list[list[Token]] = []
    opening: list[Token] = []  # The `0 <` of `0 < a, b < 1`.
    for at, piece in enumerate(pieces):
        sides, signs = split(piece, RELATIONS)
        if not signs and not (len(piece) == 1 and has_relation(piece[0].items)):
            waiting.append(piece)
        elif len(signs) == 1 and not waiting and _opens_a_list(piece, pieces[at + 1 :]):
            opening, waiting = [*sides[0], signs[0]], [sides[1]]
        else:
            chains += [[*opening, *name, *piece[len(sides[0]) :]] for name in (*waiting, sides[0])]
            opening, waiting = [], []
    if opening:
        return chains + [[*opening, *name] for name in waiting]
    if waiting:
        raise Unreadable(f"nothing is said of `{latex(waiting[-1])}`")
    return chains


def _opens_a_list(piece: Items, later: list[list[Token]]) -> bool:
    (bound, name), (sign,) = split(piece, RELATIONS)
    if not later or not bound or not _is_a_name(name) or any(map(str.isalpha, texts(bound))):
        return False
    closing = next((other for other in later if has_relation(other)), None)
    if closing is None or sign.text not in _DIRECTIONS:
        return sign.text in _DIRECTIONS
    sides, signs = split(closing, RELATIONS)
    same_way = _DIRECTIONS.get(signs[0].text) == _DIRECTIONS[sign.text]
    return same_way and len(signs) == 1 and _is_a_name(sides[0]) and texts(sides[0]) != texts(name)


def _is_a_name(items: Items) -> bool:
    letters = [item for item in items if item.text not in symbols.ACCENTS]
    return bool(letters) and letters[0].text.isalpha() and texts(letters[1:2]) in ([], ["_"], ["'"])
