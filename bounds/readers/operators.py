r"""The grammar of `\sum`, `\max`, `\int` and the other operators that bind a variable."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from bounds.readers import names, symbols
from bounds.readers.cursor import Cursor, Items, is_bracket, is_group, split, texts, unbraced
from bounds.readers.expressions import Arithmetic, end_of_product, name_of, product_of
from bounds.readers.groups import compact, flat, latex
from bounds.readers.notation import Ends, Shape, Slot, Use
from bounds.readers.tokens import Token
from bounds.terms import (
    ENTRIES,
    INFINITY,
    MIRRORED,
    ONE,
    TRUE,
    Apply,
    Binder,
    Number,
    Symbol,
    Term,
    all_of,
    call,
    children,
    conjuncts,
    equal,
    fresh,
    heads,
    substitute,
    subterms,
)
from bounds.terms.errors import Unreadable

_LONGEST_PRODUCT = 20  # That is written out.
_EXTREMES = {
    **dict.fromkeys(("max", "sup", "argmax"), "greatest"),
    **dict.fromkeys(("min", "inf", "argmin"), "least"),
}
_SUCH_THAT = (":", r"\mid", "\\\\", ";")
_BINDING = symbols.OPERATORS | symbols.EXTREMA


@dataclass
class Variable:
    """What the limits of an operator say of one variable."""

    index: Symbol
    low: Term | None = None
    high: Term | None = None
    home: Items = ()  # A set that is only named.
    is_integer: bool = False


@dataclass
class Domain:
    variables: list[Variable]  # Outermost first.
    stated: list[Term]  # All that the limits say, but for the named sets.
    others: list[Term]  # Of that, what gave no end to a variable.


def slots_of(index: Symbol, term: Term) -> list[Slot]:
    """`x_t` may be an iterate where `x_i` is a coordinate, so they share no range."""
    values = (x for x in subterms(term) if isinstance(x, Apply) and x.head in ENTRIES)
    is_a_time = names.stem(index.name) in ("t", "tau")
    return [
        (name_of(x), at, is_a_time) for x in values for at, y in enumerate(x.args) if y == index
    ]


def is_only_a_label(index: Symbol, term: Term) -> bool:
    """Whether nothing is computed with it, so that its values may as well be 1, 2, ..."""
    if index.name not in term.names:
        return True
    match term:
        case Apply("at" | "apply", args):
            return all(arg == index or is_only_a_label(index, arg) for arg in args)
        case Apply("=" | "!=", args) if all(map(name_of, args)):
            return True
    return term != index and all(is_only_a_label(index, child) for child in children(term))


def _is_a_subscript(index: Symbol, term: Term) -> bool:
    for part in subterms(term):
        if isinstance(part, Apply) and part.head in ("at", "apply"):
            scripts = names.layout(name_of(part)).partition("(")[0].count("#")
            indices = part.args[1:] if part.head == "at" else part.args[1 : 1 + scripts]
            if any(index.name in x.names for x in indices):
                return True
    return False


def _bound_in(items: Items) -> set[str]:
    """The letters that the operators of a product bind."""
    bound: set[str] = set()
    for sign, mark, limits in zip(items, items[1:], items[2:], strict=False):
        if mark.text == "_" and (sign.text in _BINDING or r"\sim" in flat([limits])):
            first = split(unbraced([limits]), ("=", r"\in", r"\sim"))[0][0]
            bound.update(
                x.text for x, y in zip([*first], ["", *texts(first)], strict=False) if y != "_"
            )
    return bound


def _mentions(items: Items, letters: set[str]) -> bool:
    """Whether one of the letters stands free and bare in a product."""
    letters = set() if r"\int" in texts(items) else letters - _bound_in(items)
    for at, item in enumerate(items):
        is_bare = texts(items[at + 1 : at + 2]) != ["_"] and latex(items[at + 1 : at + 3]) != "^ *"
        if (item.text in letters and is_bare) or _mentions(item.items, letters):
            return True
    return False


class Operators(Arithmetic):
    @abstractmethod
    def conditions(self, items: Items) -> list[Term]: ...

    @abstractmethod
    def known_set(self, element: Term, items: Items) -> list[Term] | None:
        """What membership says, if the set is more than a name."""

    @contextmanager
    def binding(self, indices: Sequence[Symbol]) -> Iterator[None]:
        outer = self.indices
        self.indices = [*outer, *(index.name for index in indices)]
        yield
        self.indices = outer

    def operator(self, cursor: Cursor) -> Term:
        r"""`\min` of a list, or an operator such as `\sum` that takes the rest of the product."""
        start, head = cursor.at, cursor.take().text[1:]
        limits = self.scripts(cursor)
        if head == "int":
            return self.integral(cursor, start, limits)
        if head in _EXTREMES and not limits and cursor.peek().close:
            return self.of_a_list(head, cursor, start)
        body = cursor.at
        cursor.at = end_of_product(cursor.items, body + (cursor.peek().text == "-"))
        if "_" not in limits or head not in ("sum", "prod", *_EXTREMES):
            if head not in ("sum", "prod"):
                cursor.at = len(cursor.items)  # Nothing shows where it ends.
            return self.opaque(cursor.since(start))
        domain = self.domain(limits["_"], limits.get("^"))
        self.extend(cursor, {names.stem(variable.index.name) for variable in domain.variables})
        with self.binding([variable.index for variable in domain.variables]):
            term = self.expression(cursor.since(body))
        if any(self.is_hidden(variable.index, term) for variable in domain.variables):
            return self.opaque(cursor.since(start))
        if head in _EXTREMES:
            if not all(variable.index.name in term.names for variable in domain.variables):
                return self.opaque(cursor.since(start))
            return self.extreme(head, domain, term)
        return self.folded(head, domain, term)

    def extend(self, cursor: Cursor, letters: set[str]) -> None:
        r"""In `\sum_t a_t - b_t` the operator may reach over the later terms with its index."""
        end = at = cursor.at
        while at < len(cursor.items) and cursor.items[at].text in ("+", "-"):
            start, at = at, end_of_product(cursor.items, at + 1)
            if letters & _bound_in(cursor.items[start:at]):
                break
            if _mentions(cursor.items[start:at], letters):
                end = at
        if end > cursor.at and self.forks.other_way():
            cursor.at = end

    def is_hidden(self, index: Symbol, body: Term) -> bool:
        r"""Whether the body depends on the variable unseen, as `p_i` does in `\max_p \sum_i p_i`."""
        binders = (part for part in subterms(body) if isinstance(part, Binder))
        coordinates = {binder.index.name for binder in binders} & set("ijk")
        for part in subterms(body):
            if (name := name_of(part)) in body.names - {index.name}:
                entry = self.notation.entries.get(name)
                if entry and names.stem(index.name) in entry.hidden and not _is_a_table(part):
                    if index.name not in part.names or names.stem(name) == index.name:
                        return True
                if names.base(name) == index.name and coordinates & part.names:
                    return True
        return False

    def of_a_list(self, head: str, cursor: Cursor, start: int) -> Term:
        bracket = unbraced([cursor.peek()])[0] if cursor.peek().items else cursor.peek()
        listed = cursor.take()
        inside = (bracket if is_bracket(bracket) else listed).items
        choices, _ = split(inside, (",",))
        typed = "".join(" " * bool(item.gap) + item.text for item in bracket.items)
        if len(choices) > 2 and re.search(r"\d,\d", typed):
            raise Unreadable("ambiguous: a comma between digits may be decimal; add a space")
        if (
            len(choices) > 1
            and not {r"\dots", ":", r"\mid"} & set(texts(inside))
            and head[:3] != "arg"
        ):
            return Apply(
                "max" if _EXTREMES[head] == "greatest" else "min", map(self.expression, choices)
            )
        return self.opaque(cursor.since(start))

    def end(self, items: Items) -> Term:
        if texts(items) in ([r"\infty"], ["+", r"\infty"]):
            return INFINITY
        return -INFINITY if texts(items) == ["-", r"\infty"] else self.expression(items)

    def integral(self, cursor: Cursor, start: int, limits: dict[str, Items]) -> Term:
        body, depth = cursor.at, 1
        while depth and cursor.at < len(cursor.items):
            text = cursor.take().text
            depth += (text == r"\int") - (text == "d" and cursor.peek().text.isalpha())
        if texts(limits.get("_", ())) == [r"\mathbb", "R"] and "^" not in limits:
            limits = {"_": [Token("-"), Token(r"\infty")], "^": [Token(r"\infty")]}
        inside = cursor.items[body : cursor.at - 1]
        index = Symbol(cursor.take().text) if not depth else None
        has_ends = len(limits) == 2
        if index is not None and is_group(cursor.peek(), "(") and len(cursor.peek().items) == 1:
            measure, index, has_ends = (
                [Token(index.name)],
                Symbol(cursor.take().items[0].text),
                False,
            )
        else:
            measure = []
        if index is None or cursor.peek().text in ("(", "_", "'"):
            cursor.at = end_of_product(cursor.items, cursor.at - 1)
            return self.opaque(cursor.since(start))
        with self.binding([index]):
            term = self.expression(inside) if inside else ONE
        if has_ends and not self.is_hidden(index, term):
            return call("integral", term, index, self.end(limits["_"]), self.end(limits["^"]))
        if "^" in limits or index.name not in term.names or self.is_hidden(index, term):
            return self.opaque(cursor.since(start))
        home = [x for x in limits.get("_", ()) if x.text != index.name]
        return self.as_a_sum(Variable(index), [Token(r"\int"), *home, *measure], term)

    def as_a_sum(self, variable: Variable, measure: Items, body: Term) -> Term:
        """An integral over a set that is only named is as linear and monotone as a sum."""
        if not self.notation.in_document:
            raise Unreadable(r"give the integral its ends, as in \int_0^1 f \, dx")
        body = self.over_members(variable, measure, body)
        weight, size = (
            self.opaque(measure, "weight", [variable.index]),
            self.opaque(measure, "size"),
        )
        self.describe(weight, lambda value, *_: value >= 0)
        assumption = "integrals with no ends behave as finite sums do"
        self.describe(size, lambda value, *_: value >= 1, is_integer=True, assumption=assumption)
        return call("sum", weight * body, variable.index, 1, size)

    def domain(self, lower: Items, upper: Items | None = None) -> Domain:
        r"""Such as `k = 1` with `n`, `1 \le i < j \le n`, `x, y \in S` or `i : \Delta_i > 0`."""
        first, *later = (part for part in split(unbraced(lower), _SUCH_THAT)[0] if part)
        domain = Domain([], [], [])
        for clause in _clauses(first):
            self.add_variables(domain, clause, upper)
        with self.binding([variable.index for variable in domain.variables]):
            for clause in later:
                conditions = self.conditions(clause)
                domain.stated += conditions
                domain.others += conditions
        if not domain.variables:
            raise Unreadable(f"cannot read the range `{compact(latex(lower))}`")
        return domain

    def add_variables(self, domain: Domain, clause: Items, upper: Items | None) -> None:
        sides, signs = split(clause, symbols.RELATIONS)
        is_chain = len(signs) > 1 and signs[-1].text != r"\in"
        listed = [
            x for side in (sides[1:-1] if is_chain else sides[:1]) for x in split(side, (",",))[0]
        ]
        taken = [*self.indices, *(variable.index.name for variable in domain.variables)]
        if len(signs) == 1 and signs[0].text in ("!=", "<", "<=") and len(sides[1]) == 1:
            left, right = latex(sides[0]), sides[1][0].text
            if left in taken and right not in taken and right.isalpha():
                listed = sides[1:]
            elif (left, right) == ("i", "j") and right not in taken:
                raise Unreadable(
                    f"it is not clear which variables `{compact(latex(clause))}` binds"
                )
        indices = [*map(self.bound_name, listed)]
        if domain.variables and signs and all(x is None or x.name in taken for x in indices):
            variables = []  # A further condition.
        elif None in indices:
            raise Unreadable(f"cannot read the range `{compact(latex(clause))}`")
        else:
            variables = [Variable(index) for index in indices if index is not None]
        domain.variables += variables
        stated: list[Term] = []
        if texts(signs) == ["="] and upper and variables:
            for variable in variables:
                variable.low, variable.high = self.end(sides[1]), self.end(upper)
                variable.is_integer = True
            return
        if texts(signs) == [r"\in"] and variables:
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

    def size(self, items: Items) -> Term | None:
        is_a_set = texts(items[:1]) in ([r"\mathcal"], [r"\mathscr"])
        is_summed = self.notation.has("set:" + latex(items), Use.INDEX)
        return (
            self.size_of(items) if self.notation.in_document and (is_a_set or is_summed) else None
        )

    def size_of(self, home: Items) -> Term:
        size, written = self.opaque(home, "size"), compact(latex(home))
        is_a_space = _is_a_space(home)
        self.describe(
            size,
            lambda value, *_: value >= int(is_a_space),
            latex=f"|{self.notation.entry(name_of(size)).latex.strip('|')}|",
            is_integer=True,
            is_opaque=not is_a_space,
            assumption=f"${written}$ is finite",
        )
        return size

    def belongs(self, element: Term, home: Items) -> Term:
        return equal(self.opaque(home, "in", [element]), 1)

    def usual_range(self, slots: Sequence[Slot]) -> Ends | None:
        """That of the text's sums over these arguments, if they agree. A space beats its parts."""
        seen = sum((self.notation.ranges.get(slot, Counter()) for slot in slots), Counter[Ends]())
        counted = [ends for ends in seen if not name_of(ends[1]).startswith("size:")]
        spaces = [
            x for x in seen if x not in counted and not self.notation.entry(name_of(x[1])).is_opaque
        ]
        found = counted or spaces or [*seen]
        return found[0] if len(found) == 1 else None

    def record(self, slots: Sequence[Slot], ends: Ends) -> None:
        for slot in slots:
            self.notation.ranges.setdefault(slot, Counter())[ends] += 1

    def ranged(self, variable: Variable, body: Term) -> tuple[Term, Ends, Term]:
        """The body, the ends, and a condition, for a variable that takes finitely many values."""
        index, slots = variable.index, slots_of(variable.index, body)
        if variable.low is not None and variable.high is not None:
            self.record(slots, (variable.low, variable.high))
            return body, (variable.low, variable.high), TRUE
        if not self.notation.in_document:
            if variable.low is None:
                raise Unreadable(f"give `{index}` a range, as in _{{{index}=1}}^n")
            return body, (variable.low, INFINITY), TRUE
        is_a_label = self.is_only_a_label(index, body)
        if variable.home:
            own = ONE, self.size_of(variable.home)
            self.notation.note("set:" + latex(variable.home), Use.INDEX)
            if is_a_label:
                self.record(slots, own)
                if (usual := self.usual_range(slots)) == own or not slots:
                    self.notation.note("set:" + latex(variable.home), Use.ALONE)
                    return body, own, TRUE
                if usual:
                    return body, usual, self.belongs(index, variable.home)
            return self.over_members(variable, variable.home, body), own, TRUE
        if variable.low is not None:
            return body, (variable.low, INFINITY), TRUE
        if variable.high is not None:
            self.assume(index, f"${index}$ starts at 1")
            return body, (ONE, variable.high), TRUE
        if usual := self.usual_range(slots):
            self.assume(index, f"where ${index}$ has no range, it has that of the other sums")
            return body, usual, TRUE
        home = [Token(r"\mathcal"), Token(names.stem(index.name).capitalize())]
        if not is_a_label:
            return self.over_members(variable, home, body), (ONE, self.size_of(home)), TRUE
        shared = (ends for slot, ends in self.unranged if slot in slots)
        own = next(shared, None) or (ONE, self.size_of(home))
        self.unranged += [(slot, own) for slot in slots]
        if any(map(self.notation.ranges.get, slots)):  # It may be any of theirs.
            entry = self.notation.entry(name := name_of(own[1]))
            self.notation.entries[name] = replace(entry, is_opaque=True)
        return body, own, TRUE

    def is_only_a_label(self, index: Symbol, body: Term) -> bool:
        is_a_number = self.notation.shape(index.name) in (None, Shape.NUMBER)
        has_vectors = not heads(body).isdisjoint(("dot", "norm", "transpose", "array"))
        return (is_a_number or not has_vectors) and is_only_a_label(index, body)

    def over_members(self, variable: Variable, home: Items, body: Term) -> Term:
        """The body at each member of a set. From now on the variable only counts them."""
        name = variable.index.name
        variable.index = fresh("k", {*body.names, *self.indices, *flat(home)})
        member = self.opaque(home, f"{names.stem(name)}_member", [variable.index])
        if shape := self.notation.shape(name):
            self.notation.shapes[name_of(member)] = shape
        return substitute(body, {name: member})

    def assume(self, index: Symbol, assumption: str) -> None:
        entry = self.notation.entry(index.name)
        self.notation.entries[index.name] = replace(entry, assumption=assumption)

    def folded(self, head: str, domain: Domain, body: Term) -> Term:
        def guarded(term: Term, condition: Term) -> Term:
            if condition == TRUE:
                return term
            holds = call("indicator", condition)
            return holds * term if head == "sum" else 1 + holds * (term - 1)

        body = guarded(body, all_of(domain.others))
        for variable in reversed(domain.variables):
            body, ends, condition = self.ranged(variable, body)
            body = self.series(head, guarded(body, condition), variable.index, *ends)
        return body

    def series(self, head: str, body: Term, index: Symbol, first: Term, last: Term) -> Term:
        match body:
            case Apply("at", (Symbol(name), at)) if at == index and (head, first) == ("sum", ONE):
                if name in self.notation.variables and last != INFINITY:
                    return call("total", Symbol(name), last)
        if head == "prod" and last == INFINITY:
            raise Unreadable("an infinite product has no value in the claim language")
        if head == "sum" or heads(body) & {"at", "apply"}:
            return call(head, body, index, first, last)
        if index.name not in body.names and first == ONE:
            return body**last
        if body == index and first == ONE:
            return call("factorial", last)
        match first, last:
            case Number(low), Number(high) if (
                low.denominator == 1 and 0 <= high - low < _LONGEST_PRODUCT
            ):
                steps = range(int(low), int(high) + 1)
                return product_of([substitute(body, {index.name: k}) for k in steps])
        return call(head, body, index, first, last)

    def counts(self, variable: Variable, body: Term) -> bool:
        """Whether a variable that no sum binds takes only integer values."""
        index = variable.index
        if variable.home:
            return self.notation.has("set:" + latex(variable.home), Use.ALONE)
        if variable.is_integer or (
            _is_a_subscript(index, body) and re.fullmatch("[a-ln-t]|m|ell", names.stem(index.name))
        ):
            return True
        if variable.low is None and variable.high is None:
            return is_only_a_label(index, body) and bool(self.usual_range(slots_of(index, body)))
        return index.name in "ijkmn"

    def extreme(self, head: str, domain: Domain, body: Term) -> Term:
        """Over finitely many values it is a binder. `sorting` names a witness for the others."""
        binder, is_argument = _EXTREMES[head], head.startswith("arg")
        if is_argument and len(domain.variables) > 1:
            raise Unreadable(f"cannot read \\{head} over several variables")
        is_finite = all(
            self.counts(x, body) and (x.low is None or x.high not in (None, INFINITY))
            for x in domain.variables
        )
        if is_finite and not domain.others:
            term = body
            for variable in reversed(domain.variables):
                term, (low, high), condition = self.ranged(variable, term)
                if condition != TRUE or is_argument:
                    within = [
                        call("integer", variable.index),
                        low <= variable.index,
                        variable.index <= high,
                    ]
                    term = call(
                        binder, call("where", term, all_of([*within, condition])), variable.index
                    )
                    term = call("argument" if is_argument else "attained", term)
                else:
                    term = call(binder, term, variable.index, low, high)
            return term
        if not self.notation.in_document:
            raise Unreadable(rf"\{head} needs a range of integers, as in \{head}_{{1 \le i \le n}}")
        term, conditions = body, self.conditions_on(domain, body)
        for variable in reversed(domain.variables):
            own = [x for x in conditions if variable.index.name in x.names]
            conditions = [x for x in conditions if x not in own]
            kind = (
                "argument"
                if is_argument
                else "attained"
                if head in ("max", "min")
                else "approached"
            )
            term = call(kind, call(binder, call("where", term, all_of(own)), variable.index))
        return term

    def conditions_on(self, domain: Domain, body: Term) -> list[Term]:
        conditions = [*domain.stated]
        for variable in domain.variables:
            index = variable.index
            if variable.home:
                conditions.append(self.belongs(index, variable.home))
            elif self.counts(variable, body):
                conditions.insert(0, call("integer", index))
                if variable.low is not None and variable.high is not None:
                    conditions += [index >= variable.low, index <= variable.high][
                        : 2 - (variable.high == INFINITY)
                    ]
        return [*dict.fromkeys(conditions)]

    def quantified(self, head: str, domain: Domain, body: Term, *, is_an_event: bool) -> Term:
        """Over the integers it has ends. In a document, a variable may range over its sort."""

        def guarded(formula: Term, condition: Term) -> Term:
            if condition == TRUE:
                return formula
            return condition & formula if head == "exists" else ~condition | formula

        variables = domain.variables
        has_ends = all(x.low is not None and x.high is not None for x in variables)
        is_closed = has_ends or is_an_event or not self.notation.in_document
        if is_closed and all(self.counts(variable, body) for variable in variables):
            body = guarded(body, all_of(domain.others))
            for variable in reversed(variables):
                if not self.notation.in_document and variable.low is None:
                    variable.low, variable.high = (
                        -INFINITY,
                        INFINITY if variable.high is None else variable.high,
                    )
                elif (variable.low, variable.high, variable.home) == (None, None, ()):
                    variable.low = ONE
                    self.assume(variable.index, f"${variable.index}$ starts at 1")
                body, ends, condition = self.ranged(variable, body)
                body = call(head, guarded(body, condition), variable.index, *ends)
            return body
        if is_an_event or not self.notation.in_document:
            raise Unreadable(rf"\{head} needs a range of integers, as in \{head} t \in [T]")
        condition = all_of(self.conditions_on(domain, body))
        if condition != TRUE:
            body = condition & body if head == "exists" else call("implies", condition, body)
        for variable in reversed(variables):
            body = call(head, body, variable.index)
        return body


def _is_a_table(term: Term) -> bool:
    return isinstance(term, Symbol) and term.arity > 0


def _is_a_space(home: Items) -> bool:
    return texts(home[:1]) in ([r"\mathcal"], [r"\mathscr"], ["Omega"]) and len(home) <= 2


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
    for variable, inner_variable in zip(variables, variables[1:], strict=False):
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
        case Apply("<" | "<=" | ">" | ">=" as sign, (left, right)) if index in (left, right):
            sign, end = (sign, right) if left == index else (MIRRORED[sign], left)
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
