"""Parts a sum or a product up to now into its last term, and what the past already knows."""

from collections.abc import Set
from operator import add, mul

from bounds.referee.matching import offset, shifted
from bounds.terms import (
    ENTRIES,
    Apply,
    Binder,
    Symbol,
    Term,
    children,
    heads,
    is_a,
    subterms,
    symbols,
)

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
