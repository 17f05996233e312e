"""Sums, products and integrals, and the ranges that their limits leave unsaid."""

from collections.abc import Sequence

from bounds.readers import names
from bounds.readers.cursor import END, Cursor, Items, braced, is_group, texts, unbraced
from bounds.readers.entries import all_names, applied, name_of, occurrences, product_of
from bounds.readers.groups import compact, flat, latex
from bounds.readers.limits import Domain, Limits, Variable
from bounds.readers.notation import Rank, Usage
from bounds.readers.parts import DECORATIONS, end_of_product, stands_in
from bounds.readers.ranges import Ends, TableSlot, is_a_space, slots_of
from bounds.readers.tokens import Token
from bounds.terms import (
    INFINITY,
    ONE,
    TRUE,
    Apply,
    Number,
    Symbol,
    Term,
    all_of,
    call,
    children,
    equal,
    fresh,
    heads,
    is_infinite,
    substitute,
)
from bounds.terms.errors import Unreadable

_LONGEST_PRODUCT = 20  # That is written out.
_MEASURES = frozenset(("mu", "nu", "pi", "rho", "P", "Q", "F"))
_POINTS = ("theta", "x", "y", "z", "omega")  # What a measure that names no variable may be over.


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


class Folds(Limits):
    def folded(self, head: str, domain: Domain, body: Term) -> Term:
        def guarded(term: Term, condition: Term) -> Term:
            if condition == TRUE:
                return term
            holds = call("indicator", condition)
            return holds * term if head == "sum" else 1 + holds * (term - 1)

        if heads(all_of(domain.others)) == {"!="}:  # What it leaves out is in its range.
            self.notation.ranges.closed.update(slots_of(domain.variables[0].index, body))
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

    def ranged(self, variable: Variable, body: Term) -> tuple[Term, Ends, Term]:
        """The body, the ends, and a condition, for a variable that takes finitely many values."""
        index, ranges = variable.index, self.notation.ranges
        slots, letter = slots_of(index, body), names.stem(index.name)
        if variable.low is not None and variable.high is not None:
            ends = variable.low, variable.high
            if all_of(ends).names.isdisjoint(self.indices) and not is_infinite(variable.high):
                ranges.record([*slots, TableSlot(letter)], ends)
            return body, ends, TRUE
        if not self.notation.in_document:
            if variable.low is None:
                raise Unreadable(f"give `{index}` a range, as in _{{{index}=1}}^n")
            return body, (variable.low, INFINITY), TRUE
        is_a_label = self.is_only_a_label(index, body)
        if variable.home:
            own, title = (ONE, self.size_of(variable.home)), "set:" + latex(variable.home)
            self.notation.note(title, Usage.INDEX)
            if is_a_label and self.notation.has(title, Usage.PART):
                return body, self.unstated(index, body), self.belongs(index, variable.home)
            if is_a_label:
                ranges.record([*slots, *[TableSlot(letter)] * is_a_space(own[1])], own)
                usual = ranges.usual(slots) if slots else own
                if usual == own or (usual is None and is_a_space(own[1])):
                    self.notation.note(title, Usage.ALONE)
                    return body, own, TRUE
                if usual:
                    return body, usual, self.belongs(index, variable.home)
            return self.over_members(variable, variable.home, body), own, TRUE
        if variable.low is not None:
            return body, (variable.low, INFINITY), TRUE
        if variable.high is not None:
            self.notation.amend(index.name, assumption=f"${index}$ starts at 1")
            variable.low = ONE
            return self.ranged(variable, body)
        if is_a_label or ranges.usual(slots, letter):
            return body, self.unstated(index, body), TRUE
        home = [Token(r"\mathcal"), Token(letter.capitalize())]
        return self.over_members(variable, home, body), self.notation.space(letter), TRUE

    def unstated(self, index: Symbol, body: Term) -> Ends:
        slots, letter = slots_of(index, body), names.stem(index.name)
        assumption = f"where ${names.as_latex(index.name)}$ has no range, it has that of the others"
        self.notation.amend(index.name, assumption=assumption)
        self.notation.ranges.link(slots, letter)
        return self.notation.range_of(slots, letter)

    def is_only_a_label(self, index: Symbol, body: Term) -> bool:
        is_a_number = self.notation.shape(index.name) in (None, Rank.NUMBER)
        has_vectors = not heads(body).isdisjoint(("dot", "norm", "transpose", "array"))
        return (is_a_number or not has_vectors) and is_only_a_label(index, body)

    def over_members(
        self, variable: Variable, home: Items, body: Term, index: Symbol | None = None
    ) -> Term:
        """The body at each member of a set. From now on the variable only counts them."""
        name = variable.index.name
        taken = {*body.names, *self.indices, *flat(home)}
        variable.index = fresh("k", taken) if index is None else index
        member = self.opaque(home, f"{names.stem(name)}_member", [variable.index])
        if shape := self.notation.shape(name):
            self.notation.shapes[name_of(member)] = shape
        return substitute(body, {name: member})

    def size(self, items: Items) -> Term | None:
        if (
            len(items) == 1
            and is_group(items[0], r"\{")
            and {":", r"\mid"} & {*texts(items[0].items)}
        ):
            return self.folded("sum", self.domain(items[0].items), ONE)
        is_a_set = texts(items[:1]) in ([r"\mathcal"], [r"\mathscr"])
        is_summed = self.notation.has("set:" + latex(items), Usage.INDEX)
        return (
            self.size_of(items) if self.notation.in_document and (is_a_set or is_summed) else None
        )

    def size_of(self, home: Items) -> Term:
        size = self.opaque(home, "size")
        if self.notation.entry(name_of(size)).facts is None:
            self.notation.describe_size(size, compact(latex(home)))
        return size

    def is_hidden(self, index: Symbol, body: Term) -> bool:
        r"""Whether the body depends on the variable unseen, as `p(i)` and `p_i` may on `p`."""
        letter = names.stem(index.name)
        for part, around in occurrences(body):
            if (name := name_of(part)) == index.name:
                continue
            is_shown = index.name in part.names and names.stem(name) != index.name
            if letter in self.notation.entry(name).hidden and not is_shown:
                return True
            coordinates = {binder.index.name for binder in around} & set("ijk")
            is_a_sibling = index.name == names.base(name) + "_bound"  # `g_s`, under `\min_{g_t}`
            if is_a_sibling or (names.base(name) == index.name and coordinates & part.names):
                return True
        return False

    def integral(self, cursor: Cursor, start: int, limits: dict[str, Items]) -> Term:
        body, depth, top = cursor.at, 1, unbraced([cursor.peek(1)])
        if (
            cursor.peek().text == r"\frac"
            and texts(top[-2:-1]) == ["d"]
            and cursor.peek(2) is not END
        ):
            numerator = braced(top[:-2] or [Token("1")])  # `\frac{dx}{x}`
            cursor.items[body + 1 : body + 3] = [numerator, cursor.peek(2), *top[-2:]]
        while depth and cursor.at < len(cursor.items):
            token, following = cursor.take(), cursor.peek()
            is_last = token.text == "d" and (
                following.text.isalpha() or following.text in DECORATIONS
            )
            is_of_a_measure = is_group(token, "(") and texts(token.items[:1]) == ["d"]
            if is_of_a_measure and len(token.items) == 2 and cursor.at - body > 1:  # `\nu(dx)`
                point = token._replace(items=token.items[1:])
                cursor.at -= 1
                cursor.items[cursor.at - 1 : cursor.at + 1] = token.items[0], cursor.peek(-1), point
                is_last = True
            depth += (token.text == r"\int") - is_last
        if depth:
            cursor.at = end_of_product(cursor.items, start)
            return self.opaque(cursor.since(start))
        if texts(limits.get("_", ())) == [r"\mathbb", "R"] and "^" not in limits:
            limits = {"_": [Token("-"), Token(r"\infty")], "^": [Token(r"\infty")]}
        inside, after = cursor.items[body : cursor.at - 1], cursor.at
        while cursor.take().text in DECORATIONS or cursor.accept("_"):
            pass
        cursor.accept("'")
        index, measure = self.integrated(cursor, cursor.since(after), inside)
        if index is not None:
            with self.binding([index]):
                term = self.expression(inside) if inside else ONE
            if len(limits) == 2 and not measure and not self.is_hidden(index, term):
                return call("integral", term, index, self.end(limits["_"]), self.end(limits["^"]))
            if "^" not in limits and index.name in term.names and not self.is_hidden(index, term):
                home = [x for x in limits.get("_", ()) if x.text != index.name]
                return self.as_a_sum(Variable(index), home, measure, term)
        return self.opaque(cursor.since(start))

    def integrated(
        self, cursor: Cursor, written: Items, body: Items
    ) -> tuple[Symbol | None, Items]:
        r"""The variable and the measure of `dx`, `dP(x)` or `d\rho`, from what follows the `d`."""
        if is_group(cursor.peek(), "("):
            point = texts(cursor.take().items)
            return Symbol(point[0]) if len(point) == 1 else None, written
        if _MEASURES.isdisjoint(texts(written)) or stands_in(body, {written[0].text}):
            return self.bound_name(written), ()
        points = [x for x in _POINTS if stands_in(body, {x})]
        return Symbol(points[0]) if len(points) == 1 else None, written

    def as_a_sum(self, variable: Variable, home: Items, measure: Items, body: Term) -> Term:
        """An integral over a set that is only named is as linear and monotone as a sum."""
        if not self.notation.in_document:
            raise Unreadable(r"give the integral its ends, as in \int_0^1 f \, dx")
        if measure and not home and measure[0].text != "mu":
            return self.averaged_over([variable], measure, body)
        title = [Token(r"\int"), *home, *(measure or [Token(variable.index.name.upper())])]
        body = self.over_members(variable, title, body)
        weight, size = self.opaque(title, "weight", [variable.index]), self.opaque(title, "size")
        self.notation.describe(weight, lambda value, *_: value >= 0)
        assumption = "integrals with no ends behave as finite sums do"
        self.notation.describe(size, lambda x, *_: x >= 1, is_integer=True, assumption=assumption)
        return call("sum", weight * body, variable.index, 1, size)

    def averaged_over(self, variables: Sequence[Variable], law: Items, body: Term) -> Term:
        """A mean under a law that is only named, as one under finitely many of its points."""
        index = fresh("k", {*all_names([body]), *self.indices, *flat(law)})
        for variable in variables:
            body = self.over_members(variable, law, body, index)
        weight, size = self.opaque(law, "weight", [index]), self.opaque(law, "support")
        assumption = f"${compact(latex(law))}$ is a probability law"
        self.notation.describe(size, lambda x, *_: x >= 1, is_integer=True, assumption=assumption)

        def facts(_: Term, *free: Term) -> Term:
            each, count = (
                applied(name_of(weight), [*free[:-1], index]),
                applied(name_of(size), free[:-1]),
            )
            total = call("sum", each, index, 1, count)
            return call("forall", each >= 0, index, 1, count) & equal(total, 1)

        self.notation.describe(weight, facts)
        return call("sum", weight * body, index, 1, size)
