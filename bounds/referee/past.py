"""What the past already knows: the earlier terms of a sum or a product, and some factors."""

from collections.abc import Iterator, Set
from operator import add, mul

from bounds.readers.entries import all_names, arguments_of, name_of, occurrences
from bounds.readers.notation import Gloss, Glossary
from bounds.readers.randomness import is_uniform
from bounds.referee.matching import offset, quantified, shifted, sites
from bounds.terms import (
    ENTRIES,
    Apply,
    Binder,
    Symbol,
    Term,
    call,
    children,
    equal,
    heads,
    is_a,
    replace,
    subterms,
    symbols,
)

TOLD = "by the tower rule, if the condition tells the other factor"
_JOINS = {"sum": add, "prod": mul}


def now_in(term: Term) -> Term | None:
    """The time, if it is conditioned on the past of just one."""
    times = {x.args[0] for x in subterms(term) if is_a(x, "past")}
    return (
        times.pop() if len(times) == 1 and all(symbols(x) <= symbols(term) for x in times) else None
    )


class Past:
    """What has happened before `now`. Each table is taken to be adapted."""

    def __init__(self, now: Term, random: Set[str]) -> None:
        self.now, self.random = now, random
        self.known: set[Term] = set()  # The folds that it knows.
        self.needed: dict[Term, None] = {}  # For a fold to have a last term.

    def apart(self, term: Term) -> Term:
        if not isinstance(term, Apply) or term.names.isdisjoint(self.random):
            return term
        if not isinstance(term, Binder):
            return term.rebuilt(map(self.apart, term.args))
        if term.head not in _JOINS or not term.limits or not self.is_adapted(term.body, term.index):
            return term
        (low, high), (now, shift) = term.limits, offset(self.now)
        if offset(high)[0] != now or offset(high)[1] > shift:
            return term
        is_over = offset(high)[1] < shift
        earlier = Binder(
            term.head, (self.plain(term.body), term.index, low, shifted(high, is_over - 1))
        )
        self.known.add(earlier)
        if is_over:
            return earlier
        self.needed[low <= high] = None
        joined: Term = _JOINS[term.head](earlier, term.at(high))
        return joined

    def is_adapted(self, term: Term, index: Symbol) -> bool:
        """Whether all that is random in it has `index` for a subscript, or an earlier time."""
        match term:
            case Apply("E|", (body, Apply("past", (time,)))) if time == self.now:
                return self.is_adapted(body, index)
            case Apply(head, (Symbol(name), *indices)) if head in ENTRIES and name in self.random:
                is_timed = any(at == index and by <= 0 for at, by in map(offset, indices))
                return is_timed and all(self.is_adapted(x, index) for x in indices)
            case Symbol(name):
                return name not in self.random
            case Apply("E" | "E|" | "P" | "Var"):
                return False
        return all(self.is_adapted(child, index) for child in children(term))

    def plain(self, term: Term) -> Term:
        """The mean of what is known is itself."""
        if not isinstance(term, Apply) or "E|" not in heads(term):
            return term
        return (
            self.plain(term.args[0])
            if term.head == "E|"
            else term.rebuilt(map(self.plain, term.args))
        )


def with_the_known_inside(term: Term, random: Set[str]) -> Iterator[Term]:
    """Such as `E(X*E(Y | X)) = E(X*Y)`, for each mean of that form."""

    def inside(part: Term) -> Term:
        match part:
            case Apply("E|", (body, _)):
                return body
            case Apply("+" | "-" | "neg" | "sum") if "E|" in heads(part):
                return part.rebuilt(map(inside, part.args))
            case Apply("*" | "dot" | "/" as head, (left, right)):
                if _knows(left, right, random):
                    return part.rebuilt((inside(left), right))
                if head != "/" and _knows(right, left, random):
                    return part.rebuilt((left, inside(right)))
        return part

    for mean, around in sites(term):
        if is_a(mean, "E") and not is_a(mean.args[0], "E|") and "E|" in heads(mean):
            plain = call("E", inside(mean.args[0]))
            if (
                "E|" not in heads(plain)
                and (fact := quantified(equal(mean, plain), around)) is not None
            ):
                yield fact


def averaged_with(fact: Term, goal: Term, random: Set[str]) -> Iterator[Term]:
    """From `E(g | x) = m`, that `m` may take the place of `g` in the goal's `E(g*x)`."""
    match fact:
        case Apply("=", (Apply("E|", (body, _)) as conditional, value)):
            for mean in (x for x, around in sites(goal) if is_a(x, "E") and not around):
                if equal(
                    inner := replace(mean, {body: conditional}), mean
                ) in with_the_known_inside(inner, random):
                    yield equal(mean, replace(mean, {body: value}))


def over_each_choice(term: Term, glossary: Glossary) -> Iterator[Term]:
    """Such as `E(l[t, I[t]] | past(t)) = sum(p[t, i]*l[t, i], i, 1, K)`."""
    for mean, around in sites(term):
        if not is_a(mean, "E", "P", "E|") or (mean.args[1:] and not is_a(mean.args[1], "past")):
            continue
        body = call("indicator", mean.args[0]) if mean.head == "P" else mean.args[0]
        values = {x for x, _ in occurrences(body) if glossary.get(name_of(x), Gloss("")).is_random}
        choices = [(x, law) for x in values if (law := glossary[name_of(x)].chances)]
        if len(choices) != 1 or not symbols(choices[0][0]) <= symbols(body):
            continue
        [(choice, law)] = choices
        # A loss of each arm in each round is set beforehand, unlike a reward that is observed.
        are_set = all(
            x == choice or (arguments_of(x)[1:] and name_of(x)[0].islower()) for x in values
        )
        times = [
            offset(x) for x in (*arguments_of(choice), *(children(c)[0] for c in mean.args[1:]))
        ]
        is_now = all(at == times[0][0] and 0 <= by - times[0][1] <= 1 for at, by in times)
        if are_set and is_now and isinstance(chances := law(*arguments_of(choice)), Binder):
            index, chance = chances.opened(all_names([body]))
            total = call("sum", chance * replace(body, {choice: index}), index, *chances.limits)
            is_known = mean.head == "E|" or (values == {choice} and is_uniform(law))
            identity = equal(mean, total if is_known else call("E", total))
            if (fact := quantified(identity, around)) is not None:
                yield fact


def _knows(term: Term, factor: Term, random: Set[str]) -> bool:
    """Whether each condition in a term tells the factor. A choice of this round counts as told."""

    def tells(mean: Apply, value: Term) -> bool:
        match mean.args:
            case body, Apply("past", (time,)):
                now, shift = offset(time)
                latest = shift - (name_of(value) in body.names)
                return any(
                    at == now and by <= latest for at, by in map(offset, arguments_of(value))
                )
        condition = mean.args[1]  # A vector is wrapped in a number that tells it.
        return value in (
            condition,
            *arguments_of(condition) * name_of(condition).startswith("code"),
        )

    means = [x for x in subterms(term) if is_a(x, "E|")]
    values = [
        replace(x, {b.index: b.limits[1] for b in around if b.limits})  # The last of a sum's.
        for x, around in occurrences(factor)
        if name_of(x) in random
    ]
    return (
        bool(means)
        and "E|" not in heads(factor)
        and all(tells(m, x) for m in means for x in values)
    )
