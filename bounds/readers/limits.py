r"""The grammar of what stands below and above an operator such as `\sum`."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from bounds.readers import names, symbols
from bounds.readers.applications import Applications
from bounds.readers.cursor import Items, is_group, members, split, texts, unbraced
from bounds.readers.entries import name_of
from bounds.readers.groups import compact, flat, latex
from bounds.readers.parts import BINDING, DECORATIONS, SIGNS, is_a_statement, stands_in
from bounds.readers.tokens import Token
from bounds.terms import (
    INFINITY,
    MIRRORED,
    ONE,
    Apply,
    Number,
    Symbol,
    Term,
    conjuncts,
    equal,
    replace,
)
from bounds.terms.errors import Unreadable

_SUCH_THAT = (":", r"\mid", "\\\\", ";")
_ORNAMENTS = DECORATIONS | {"_", "^", "'"}


@dataclass
class Variable:
    """What the limits of an operator say of one variable."""

    index: Symbol
    low: Term | None = None
    high: Term | None = None
    home: Items = ()  # A set that is only named.
    is_integer: bool = False
    written: Term | None = None  # If that is no plain letter, but such as `z_i`.


@dataclass
class Domain:
    variables: list[Variable]  # Outermost first.
    stated: list[Term]  # All that the limits say, but for the named sets.
    others: list[Term]  # Of that, what gave no end to a variable.

    def with_plain_letters(self, term: Term) -> Term:
        changes = {x.written: x.index for x in self.variables if x.written is not None}
        return replace(term, changes) if changes else term


class Limits(Applications):
    @abstractmethod
    def conditions(self, items: Items) -> list[Term]: ...

    @abstractmethod
    def known_set(self, element: Term, items: Items) -> list[Term] | None:
        """What membership says, if the set is more than a name."""

    def end(self, items: Items) -> Term:
        if texts(items) in ([r"\infty"], ["+", r"\infty"]):
            return INFINITY
        return -INFINITY if texts(items) == ["-", r"\infty"] else self.expression(items)

    def domain(self, lower: Items, upper: Items | None = None, body: Items = ()) -> Domain:
        r"""Such as `k = 1` with `n`, `1 \le i < j \le n`, `x, y \in S` or `i : \Delta_i > 0`."""
        first, *later = [part for part in split(_unwrapped(lower), _SUCH_THAT)[0] if part] or [[]]
        domain = Domain([], [], [])
        for clause in (part for whole in _clauses(first) for part in _factored(whole)):
            self.add_variables(domain, clause, upper, body)
        with self.binding([variable.index for variable in domain.variables]):
            for clause in later:
                is_a_mapping = not {r"\to", r"\rightarrow"}.isdisjoint(texts(clause))
                point = domain.variables[0].index if domain.variables else ONE
                conditions = (
                    [self.belongs(point, clause)] if is_a_mapping else self.conditions(clause)
                )
                domain.stated += conditions
                domain.others += conditions
        if not domain.variables:
            raise Unreadable(f"cannot read the range `{compact(latex(lower))}`")
        domain.stated = [*map(domain.with_plain_letters, domain.stated)]
        domain.others = [*map(domain.with_plain_letters, domain.others)]
        return domain

    def belongs(self, element: Term, home: Items) -> Term:
        return equal(self.opaque(home, "in", [element]), 1)

    def listed_in(self, clause: Items, taken: Collection[str], body: Items) -> list[list[Token]]:
        r"""The variables that a clause binds. In `i \ne j` that is whichever is not free."""
        sides, signs = split(clause, symbols.RELATIONS)
        is_chain = len(signs) > 1 and signs[-1].text != r"\in"
        listed = [x for side in (sides[1:-1] if is_chain else sides[:1]) for x in members(side)]
        if len(signs) == 1 and signs[0].text in ("!=", "<", "<=") and len(sides[1]) == 1:
            left, right = latex(sides[0]), sides[1][0].text
            if right.isalpha() and right not in taken:
                is_a_pair = {left, right} <= set("ijk") and not self.is_free(right)
                if left in taken or (is_a_pair and self.is_free(left)):
                    return sides[1:]
                if is_a_pair and left < right and stands_in(body, {right}):
                    return sides
        if signs and self.notation.in_document and len(listed) == 1 and not _is_a_name(listed[0]):
            letters = (x for x in flat(listed[0]) if x.isalpha() and x.islower() and x not in taken)
            return [[Token(x)] for x in letters if stands_in(body, {x})][
                :1
            ] or listed  # `\|w\| \le 1`
        return listed

    def is_free(self, letter: str) -> bool:
        """Whether a term of the formula has it and no operator."""
        terms = split(self.formula, symbols.RELATIONS | set(SIGNS))[0]
        return any(letter in flat(x) and BINDING.isdisjoint(flat(x)) for x in terms)

    def variable(self, items: Items) -> Variable | None:
        if (index := self.bound_name(items)) is not None:
            return Variable(index)
        if not (self.notation.in_document and _is_a_name(items)):
            return None
        written = self.expression(items)
        letter = names.stem(name_of(written) or "x")
        is_named = name_of(written) and not self.notation.entry(name_of(written)).is_opaque
        return Variable(Symbol(letter + "_bound"), written=written) if is_named else None

    def add_variables(
        self, domain: Domain, clause: Items, upper: Items | None, body: Items
    ) -> None:
        sides, signs = split(clause, symbols.RELATIONS)
        taken = [*self.indices, *(variable.index.name for variable in domain.variables)]
        is_further = bool(domain.variables) and texts(signs) == ["!="]  # `j = 1, j \ne i`
        found = [] if is_further else [*map(self.variable, self.listed_in(clause, taken, body))]
        is_new = [x is not None and x.written is None and x.index.name not in taken for x in found]
        if domain.variables and signs and not any(is_new) and texts(signs) != [r"\in"]:
            found = []  # A further condition.
        variables = [variable for variable in found if variable is not None]
        if len(variables) < len(found):
            raise Unreadable(f"cannot read the range `{compact(latex(clause))}`")
        again = [x for x in domain.variables if x.index in [new.index for new in variables]]
        is_placed = any(x.home or x.low is not None or x.high is not None for x in again)
        domain.variables += [] if again else variables  # `j \ne i, j \in S` has one variable.
        variables = [] if is_placed else again or variables
        stated: list[Term] = []
        if texts(signs) == ["="] and upper and variables:
            for variable in variables:
                variable.low, variable.high = self.end(sides[1]), self.end(upper)
                variable.is_integer = True
            return
        if texts(signs) == ["="] and texts(sides[1]) == ["1"] and variables:
            return  # Its upper end is left out, as in `\sum_i`.
        if texts(signs) == [r"\in"] and len(variables) > len(split(sides[0], (",",))[0]):
            indices = [variable.index for variable in variables]  # Of a tuple.
            stated = [equal(self.opaque(sides[1], "in", indices), 1)]
        elif texts(signs) == [r"\in"] and variables and (_is_a_name(sides[0]) or variables[1:]):
            for variable in variables:
                known = self.known_set(variable.index, sides[1])
                variable.home = unbraced(sides[1]) if known is None else ()
                stated += known or []
        elif signs:
            with self.binding([variable.index for variable in variables]):
                stated = self.conditions(clause)
        links = [link for statement in stated for link in conjuncts(statement)]
        domain.stated += links
        domain.others += _without_ends(variables, links)
        for variable in variables if upper else ():
            variable.high = self.end(upper or ())

    def bound_name(self, items: Items) -> Symbol | None:
        if texts(items) in (["e"], ["pi"]):
            return names.as_a_variable(items[0].text) if self.notation.in_document else None
        term = self.expression(items)
        return term if isinstance(term, Symbol) and ":" not in term.name else None


def _clauses(items: Items) -> list[list[Token]]:
    r"""Cut `x, y \in S, t = 1, \dots, T` at the comma after `S`."""
    clauses: list[list[Token]] = []
    is_closed = True
    for piece in split(items, (",",))[0]:
        is_a_relation = not symbols.RELATIONS.isdisjoint(texts(piece))
        is_counting = bool(clauses) and "=" in texts(clauses[-1]) and not is_a_relation
        is_listing = (
            bool(clauses) and is_a_relation and not any(map(str.isalpha, texts(clauses[-1][:1])))
        )
        if is_closed and not is_counting and not is_listing:
            clauses.append(piece)
        else:
            clauses[-1] += [Token(","), *piece]
        is_closed = is_a_relation or is_counting
    return clauses


def _unwrapped(limits: Items) -> Items:
    limits = unbraced(limits)
    is_wrapped = len(limits) == 1 and is_group(limits[0], r"\{") and is_a_statement(limits[0].items)
    return limits[0].items if is_wrapped else limits


def _factored(clause: Items) -> list[Items]:
    r"""`(s, a) \in S \times A` as two clauses."""
    sides, signs = split(clause, (r"\in",))
    listed, homes = members(sides[0]), split(sides[-1], (r"\cdot",))[0]
    if len(signs) != 1 or not len(listed) == len(homes) > 1:
        return [clause]
    return [[*member, *signs, *home] for member, home in zip(listed, homes, strict=True)]


def _is_a_name(items: Items) -> bool:
    """One letter, with its accents and scripts."""
    items = unbraced(items)
    pairs = zip(["", *texts(items)], items, strict=False)
    rest = [x for before, x in pairs if before not in ("_", "^") and x.text not in _ORNAMENTS]
    return len(rest) == 1 and (rest[0].text.isalpha() or is_group(rest[0], "{"))


def _without_ends(variables: Sequence[Variable], links: Sequence[Term]) -> list[Term]:
    """Give the variables their ends, as integers, and return the other conditions."""
    others: list[Term] = []
    for link in links:
        for number, variable in enumerate(variables):
            inner = {other.index.name for other in variables[number + 1 :]}
            if inner.isdisjoint(link.names) and _takes_an_end(variable, link):
                break
        else:
            others.append(link)
    highs = [variable.high for variable in variables if variable.high is not None]
    for variable, inner_variable in pairwise(variables):
        is_below = (
            inner_variable.low is not None and variable.index.name in inner_variable.low.names
        )
        if variable.high is None and highs and is_below:
            variable.high = highs[-1]
    return others


def _takes_an_end(variable: Variable, link: Term) -> bool:
    index = variable.index
    match link:
        case Apply("integer", (subject,)) if subject == index:
            variable.is_integer = True
            return True
        case Apply("<" | "<=" | ">" | ">=" as head, (left, right)) if index in (left, right):
            sign, end = (head, right) if left == index else (MIRRORED[head], left)
            if index.name in end.names or not _is_whole(end):
                return False
            if sign[0] == ">" and variable.low is None:
                variable.low = end if sign == ">=" else end + 1
                return True
            if sign[0] == "<" and variable.high is None:
                variable.high = end if sign == "<=" else end - 1
                return True
    return False


def _is_whole(end: Term) -> bool:
    match end:
        case Number(value):
            return value.denominator == 1
        case Apply("+" | "-" | "*" | "neg" | "cdot" | "^" | "min" | "max", args):
            return all(map(_is_whole, args))
        case Apply("floor" | "ceil"):
            return True
    return bool(name_of(end)) and names.stem(name_of(end)) not in symbols.GREEK - {"tau", "ell"}
