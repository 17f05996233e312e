"""The steps and edits whose form alone shows that a mend would be no sign of a slip."""

from collections.abc import Hashable
from operator import sub

from bounds.numerics.neatness import neat
from bounds.readers.entries import name_of
from bounds.readers.names import layout
from bounds.referee.arrangements import apart, factors
from bounds.referee.edits import Edit
from bounds.referee.matching import gist, sites, with_values
from bounds.referee.readings import StepProblem
from bounds.referee.skeletons import spelled
from bounds.terms import (
    ZERO,
    Apply,
    Binder,
    Sort,
    Symbol,
    Term,
    children,
    heads,
    is_a,
    subterms,
    symbols,
)


def is_beyond_suspicion(link: Apply) -> bool:
    is_unread = any(name_of(side).startswith("Term:") for side in link.args)
    return is_unread or _is_a_remark(link) or any(map(_takes_out_what_is_known, subterms(link)))


def is_a_coincidence(edit: Edit, problem: StepProblem) -> bool:
    rules = (_cancels, _widens_a_sum, _is_another_bound)
    return any(rule(edit, problem.link) for rule in rules) or _repeats(edit, problem)


def _is_a_remark(link: Apply) -> bool:
    """That two things differ, or that `x <= s*x`, which a proof by contradiction ends in."""
    left, right, shared = apart(*map(factors, link.args))
    rest = [x for _, x in (*left, *right)]
    is_a_condition = bool(shared) and len(rest) == 1 and isinstance(rest[0], Symbol)
    return link.head == "!=" or (is_a_condition and link.head != "=")


def _cancels(edit: Edit, link: Apply) -> bool:
    """Whether it does not show, or rids the step of a name, or a binder of its index."""
    if spelled(edit.old) == spelled(edit.new):
        return True
    if (edit.new.names and not neat(edit.new).names) or _idle(edit.whole) > _idle(link):
        return True
    is_another = name_of(edit.old) and name_of(edit.new) not in ("", name_of(edit.old))
    is_loose = link.head != "=" or name_of(edit.old).startswith("H:H")
    if is_another and is_loose and name_of(edit.new) in link.names:
        return True  # One side is made more like the other, as an unread bound would make it.
    before, after = (neat(sub(*children(x))).names for x in (link, edit.whole))
    return link.head != "=" and any(map(layout, before - after))


def _repeats(edit: Edit, problem: StepProblem) -> bool:
    """Whether it only says again what a line before has said."""
    earlier = (fact.formula for fact in problem.premises if not fact.is_cited)
    alike = (x for x in earlier if x.names == edit.whole.names)
    return any(_tidy_gist(x) == _tidy_gist(edit.whole) for x in alike)


def _takes_out_what_is_known(term: Term) -> bool:
    """As `E(p*X | p)` does. The models need not keep `p` fixed under that mean."""
    match term:
        case Apply("E|", (body, known)):
            return any(layout(name) or name[0].isupper() for name in body.names & known.names)
    return False


def _widens_a_sum(edit: Edit, link: Term) -> bool:
    r"""Authors write `\sum_t a_t - b` for the sum of the differences, and count `[K]` from 0."""
    if isinstance(edit.old, Binder) and ZERO in edit.old.limits and "indicator" in heads(edit.old):
        return isinstance(edit.new, Binder) and edit.new.body == edit.old.body
    for part in subterms(link):
        match part:
            case Apply("-", (Binder(head="sum", limits=(_, count)) as total, after)):
                if edit.whole == with_values(link, {part: total - count * after}):
                    return True
    return False


def _is_another_bound(edit: Edit, link: Apply) -> bool:
    """Whether it replaces a constant side, or gives a side a table that only the other has."""
    if edit.old in link.args and not edit.old.names:
        return bool(edit.new.names) or link.head != "="
    gained = (
        symbols(new) - symbols(old)
        for old, new in zip(link.args, children(edit.whole), strict=True)
    )
    return link.head != "=" and any(
        x.arity and x.sort is Sort.REAL for side in gained for x in side
    )


def _tidy_gist(relation: Term) -> Hashable:
    assert isinstance(relation, Apply)
    return gist(relation.rebuilt(map(neat, relation.args)))


def _idle(term: Term) -> int:
    """How many of its binders have no use for their index, and of its differences are `x - x`."""
    return sum(
        x.index not in symbols(x.body)
        if isinstance(x, Binder)
        else is_a(x, "-") and x.args[0] == x.args[1]
        for x, _ in sites(term)
    )
