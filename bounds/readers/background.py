"""What the notation itself says: that a law adds up to 1, or that a maximum is one."""

from collections.abc import Iterable, Iterator, Sequence

from bounds.language.sorts import is_number
from bounds.readers import names
from bounds.readers.entries import (
    Site,
    applied,
    arguments_of,
    closed,
    is_an_average,
    name_of,
    occurrences,
    outside_averages,
    symbol_of,
)
from bounds.readers.notation import Gloss, Glossary
from bounds.readers.owners import resolved
from bounds.readers.witnesses import is_a_witness
from bounds.terms import (
    Apply,
    Binder,
    Sort,
    Term,
    any_of,
    call,
    children,
    conjuncts,
    replace,
    substitute,
    subterms,
    symbols,
)

_DEEPEST = 3  # Facts of the names in facts.
_MOST_RIVALS = 6  # The points at which a maximum is compared.
_LABELS = frozenset("abijksxy")


def background(terms: Iterable[Term], glossary: Glossary) -> list[Term]:
    """What the notation says of the names in these terms, and of the names in that."""
    found: dict[Term, None] = {}
    waiting = [*map(resolved, terms)]
    points = [*dict.fromkeys(site for term in waiting for site in occurrences(term))]
    for _ in range(_DEEPEST):
        stated = [
            closed(resolved(fact), binders)
            for site in dict.fromkeys(site for term in waiting for site in occurrences(term))
            if (entry := glossary.get(name_of(site[0])))
            for fact, binders in (*_facts(site, glossary, points), *_ranges(site, entry))
        ]
        waiting = [fact for fact in dict.fromkeys(stated) if fact not in found]
        found |= dict.fromkeys(waiting)
    return list(found)


def facts_of(value: Term, glossary: Glossary) -> list[Term]:
    """Those of a name, or of a function at these arguments."""
    own, facts = symbol_of(value), glossary[name_of(value)].facts
    if facts is None or len(facts.parameters) != len(arguments_of(value)):
        return []
    body = replace(facts.body, {x: own for x in symbols(facts.body) if x.name == own.name})
    pairs = zip(facts.parameters, arguments_of(value), strict=True)
    return conjuncts(substitute(body, {x.name: argument for x, argument in pairs}))


def _facts(site: Site, glossary: Glossary, points: Sequence[Site]) -> Iterator[Site]:
    part, around = site
    for fact in facts_of(part, glossary):
        if not (is_a_witness(part) and isinstance(fact, Binder) and not fact.limits):
            yield fact, around
            continue
        # The best of some means is no bound on the mean at a random point.
        is_of_means = any(is_an_average(x) and fact.index in symbols(x) for x in subterms(fact))
        rivals = dict.fromkeys(_rivals(part, fact, points))
        kept = [site for site in rivals if not is_of_means or _is_fixed(site[0], glossary)]
        for rival, more in kept[:_MOST_RIVALS]:
            indices = {binder.index for binder in around}
            binders = (*around, *(x for x in more if x.index not in indices))
            yield from ((x, binders) for x in _compared(fact, rival))
        yield from [(fact, around)] * (not is_of_means)


def _is_fixed(point: Term, glossary: Glossary) -> bool:
    gloss = glossary.get(name := name_of(point), Gloss(""))
    if is_a_witness(point) and gloss.facts:
        others = {*outside_averages(gloss.facts.body)} - {name}
        tables = (x for x in others if names.layout(x) and not x.startswith(("in:", "size:")))
        return not (gloss.is_random or any(tables))
    return not (gloss.is_random or arguments_of(point) or {"hat", "tilde"} & {*name.split("_")})


def _rivals(witness: Term, law: Binder, points: Sequence[Site]) -> Iterator[Site]:
    """The other witnesses, and the points that are called by the same letter."""
    letter, has_parts = names.stem(name_of(witness)), any(x[:3] == "of:" for x in law.names)
    for point, around in points:
        name, sort = name_of(point), symbol_of(point).sort
        is_alike = names.stem(name) == letter and not names.base(name).endswith(
            ("gradient", "member")
        )
        if point == witness or not (is_alike or is_a_witness(point)):
            continue
        if has_parts and not is_a_witness(point) and (whole := _owner(point, law)) is not None:
            yield whole, around
        elif sort == law.index.sort and symbol_of(point).arity == len(arguments_of(point)):
            yield point, around


def _owner(value: Term, law: Binder) -> Term | None:
    """The `f_t` of `f_t(x)`, or the `p` of `p_i`."""
    name = name_of(value)
    for part in sorted(x[3:] for x in law.names if x.startswith("of:")):
        if names.layout(name).endswith(part) and symbol_of(value).sort == Sort.REAL:
            layout, kept = (
                names.layout(name).removesuffix(part),
                arguments_of(value)[: -part.count("#")],
            )
            return applied(names.base(name) + f":{layout}" * bool(layout), kept, law.index.sort)
    return None


def _compared(law: Binder, rival: Term) -> Iterator[Term]:
    """A point with the letter of a named set's members is taken to be one."""
    match law.at(rival):
        case Apply("implies", (condition, bound)):
            needed = conjuncts(condition)
            assumed = [x for x in needed if _is_a_membership(x) and not is_a_witness(rival)]
            yield from assumed
            yield any_of([*(~x for x in needed if x not in assumed), bound])
        case bound:
            yield bound


def _is_a_membership(condition: Term) -> bool:
    return any(name_of(side).startswith("in:") for side in children(condition))


def _ranges(site: Site, entry: Gloss) -> Iterator[Site]:
    """What stands where sums have their index is one of its values."""
    part, around = site
    for position, (low, high), is_closed in entry.ranges:
        index = part.args[position] if isinstance(part, Apply) and part.args[position:] else low
        name = name_of(index)
        is_free = bool(name) and all(index != binder.index for binder in around)
        is_a_choice = bool(arguments_of(index)) or "star" in name
        is_a_label = names.stem(name).lower() in _LABELS and name not in high.names
        if is_free and is_a_label and (is_closed or is_a_choice) and is_number(index):
            yield from ((x, around) for x in (call("integer", index), low <= index, index <= high))
