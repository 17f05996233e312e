"""Makes a claim of terms that were read in a document."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bounds.language.claims import AVERAGES, Claim, random_part
from bounds.readers import names
from bounds.readers.coordinates import Coordinates, has_matrices
from bounds.readers.expressions import name_of
from bounds.readers.notation import Entry, Glossary
from bounds.readers.sorting import all_names
from bounds.terms import (
    ONE,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    children,
    conjuncts,
    equal,
    fresh,
    heads,
    replace,
    substitute,
    subterms,
    symbols,
)

_ARRAYS = (Sort.VECTOR, Sort.MATRIX)
_COUNTERS = re.compile(r"[a-nstHIJKMNT]|ell|tau")
_RESERVED = ("e", "pi", "inf", "E", "P", "Var", "O")


@dataclass(frozen=True)
class Posed:
    claim: Claim
    assumptions: tuple[str, ...]  # What the reading takes for granted, in words.
    opaque: frozenset[str]  # The parts whose values no counterexample may choose.
    names: dict[str, str]  # The LaTeX of each name of the claim.


def _occurrences(
    term: Term, around: tuple[Binder, ...] = ()
) -> Iterator[tuple[Term, tuple[Binder, ...]]]:
    """Each symbol and function's value, with the binders around it, outermost first."""
    if name_of(term):
        yield term, around
    if isinstance(term, Binder):
        yield from _occurrences(term.body, (*around, term))
    inner = term.limits if isinstance(term, Binder) else children(term)[bool(name_of(term)) :]
    for child in inner:
        yield from _occurrences(child, around)


def background(terms: Iterable[Term], glossary: Glossary) -> list[Term]:
    """What the notation says of the names in these terms, and of the names in that."""
    found: dict[Term, None] = {}
    waiting = list(terms)
    for _ in range(3):
        stated = []
        for part, around in (x for term in waiting for x in _occurrences(term)):
            if (entry := glossary.get(name_of(part))) and entry.facts:
                arguments = part.args[1:] if isinstance(part, Apply) else ()
                general = {
                    x.name: y for x, y in zip(entry.facts.parameters, arguments, strict=True)
                }
                body = _with_sort(entry.facts.body, part)
                stated += [_closed(x, around) for x in conjuncts(substitute(body, general))]
        waiting = [fact for fact in dict.fromkeys(stated) if fact not in found]
        found |= dict.fromkeys(waiting)
    return list(found)


def _with_sort(facts: Term, part: Term) -> Term:
    own = part.args[0] if isinstance(part, Apply) else part
    return replace(facts, {x: own for x in symbols(facts) if x.name == name_of(part)})


def _closed(fact: Term, around: Sequence[Binder]) -> Term:
    for binder in reversed(around):
        if binder.index.name in fact.names:
            limits = () if binder.head == "integral" else binder.limits
            fact = call("forall", fact, binder.index, *limits)
    return fact


def pose(givens: Sequence[Term], show: Term, glossary: Glossary) -> Posed:
    return _Posing([*givens, show], glossary).posed()


class _Posing:
    def __init__(self, formulas: list[Term], glossary: Glossary) -> None:
        self.entries: dict[str, Entry] = defaultdict(lambda: Entry(""), glossary)
        self.assumptions: list[str] = []
        self.opaque: set[str] = set()
        self.formulas = self.under_one_law([*map(self.with_draws, formulas)])
        self.formulas = self.in_coordinates(self.formulas)
        self.whole = all_of(self.formulas)
        self.uses: dict[Symbol, list[tuple[Term, tuple[Binder, ...]]]] = defaultdict(list)
        for part, around in _occurrences(self.whole):
            symbol = part.args[0] if isinstance(part, Apply) else part
            assert isinstance(symbol, Symbol)
            if not any(symbol == binder.index for binder in around):
                self.uses[symbol].append((part, around))
        self.integers = self.found_integers()
        self.random = self.found_random()

    def with_draws(self, term: Term) -> Term:
        r"""In `\mathbb{E}_{I \sim p}`, each value takes the place of `I`, here or in a definition."""
        if not isinstance(term, Apply) or "with" not in heads(term):
            return term
        term = term.rebuilt(map(self.with_draws, term.args))
        if term.head != "with":
            return term
        body, variable, value = term.args
        is_shown = any(part == variable for part in subterms(body))
        body = replace(body, {variable: value})
        changes: dict[Term, Term] = {}
        for part, _ in _occurrences(body):
            name = name_of(part)
            is_estimate = not {"hat", "tilde"}.isdisjoint(names.base(name).split("_"))
            may_depend = is_estimate or (not is_shown and self.entries[name].is_random)
            if may_depend or names.stem(name_of(variable)) in self.entries[name].hidden:
                own, *arguments = part.args if isinstance(part, Apply) else (part,)
                assert isinstance(own, Symbol)
                drawn = Symbol(f"{name}:drawn", own.sort, arity=len(arguments) + 1)
                self.entries[drawn.name] = Entry(self.entries[name].latex, is_opaque=True)
                changes[part] = call("apply", drawn, *arguments, value)
        return replace(body, changes)

    def under_one_law(self, formulas: list[Term]) -> list[Term]:
        r"""If each `\mathbb{E}` and `\mathbb{P}` has the same subscript, it can be left out."""
        averages = [part for part in subterms(all_of(formulas)) if _is_an_average(part)]
        densities = {_density_in(average) for average in averages}
        if len(densities) != 1 or (density := densities.pop()) is None:
            return formulas
        if any(
            isinstance(x, Binder) and x.index.name in density.names
            for x in subterms(all_of(formulas))
        ):
            return formulas

        def plain(term: Term) -> Term:
            match term:
                case Apply("E", (Apply("*", (weight, Apply("indicator", (event,)))),)) if (
                    weight == density
                ):
                    return call("P", plain(event))
                case Apply("E", (Apply("*", (weight, body)),)) if weight == density:
                    return call("E", plain(body))
            return term.rebuilt(map(plain, term.args)) if isinstance(term, Apply) else term

        *givens, show = map(plain, formulas)
        if r"\sim" in name_of(density):  # It averages over some of what is random.
            self.opaque.add("E")
        return [*(x for x in givens if name_of(density) not in x.names), show]

    def in_coordinates(self, formulas: list[Term]) -> list[Term]:
        """Vectors are written out, if the goal sums over the coordinates of one."""
        whole = all_of(formulas)
        vectors = {(names.base(x.name), x.arity) for x in symbols(whole) if x.sort == Sort.VECTOR}
        tables: dict[tuple[str, int], tuple[Symbol, int]] = {}
        sizes = set()
        for part, around in _occurrences(formulas[-1]) if vectors else ():
            symbol, *arguments = children(part) or (part,)
            assert isinstance(symbol, Symbol)
            key = names.base(symbol.name), symbol.arity - 1
            for binder in around if key in vectors and symbol.sort == Sort.REAL else ():
                if binder.index in arguments and binder.limits[:1] == (ONE,):
                    tables[key] = symbol, arguments.index(binder.index)
                    sizes.add(binder.limits[1])
        if len(sizes) != 1 or has_matrices(whole) or len(self.dimensions(symbols(whole))) > 1:
            return formulas

        def entry(vector: Term, index: Symbol) -> Term:
            name, arguments = name_of(vector), [*children(vector)[1:]]
            new = Symbol(f"{names.base(name)}:{names.layout(name)}[#]", arity=len(arguments) + 1)
            written = self.entries[name].latex + "(#)"
            self.entries[new.name] = dataclasses.replace(self.entries[name], latex=written)
            table, at = tables.get((names.base(name), len(arguments)), (new, len(arguments)))
            return call("apply", table, *arguments[:at], index, *arguments[at:])

        coordinates = Coordinates(entry, fresh("i", all_names(formulas)), sizes.pop())
        return [*map(coordinates.written_out, formulas)]

    def found_integers(self) -> set[str]:
        """The names that are declared so, that end a sum, or that count as subscripts do."""
        found = {x.name for x in self.uses if self.entries[x.name].is_integer}
        counters: list[Term] = []
        for part in subterms(self.whole):
            match part:
                case Binder(head=head, limits=limits) if head != "integral":
                    found.update(name for limit in limits for name in _whole_names(limit))
                case Apply("apply", (Symbol(name), *arguments)):
                    scripts = names.layout(name).partition("(")[0].count("#")
                    counters += arguments[: 0 if self.entries[name].is_opaque else scripts]
        for formula in self.formulas[:-1]:
            match formula:
                case Apply("integer", (Symbol(name),)):
                    found.add(name)
        numbers = {symbol.name for symbol in self.uses if symbol.sort == Sort.REAL}
        for name in sorted(
            {name for counter in counters for name in _whole_names(counter)} - found
        ):
            if name in numbers and _COUNTERS.fullmatch(names.stem(name)):
                found.add(name)
                self.assumptions.append(f"${self.entries[name].latex}$ is an integer")
        return found & numbers

    def found_random(self) -> set[str]:
        """Where nothing is averaged, a step speaks of one outcome, and all is as good as fixed."""
        averages = [part for part in subterms(self.whole) if _is_an_average(part)]
        free = {symbol.name for symbol in self.uses}
        found = {name for name in free if averages and self.entries[name].is_random}
        found.update(name_of(children(x)[0]) for x in self.formulas if averages and _has_a_law(x))
        for average in averages:
            if found.isdisjoint(average.names):
                found |= (average.names & free) - self.integers or average.names & free
        inside = {name for average in averages for name in average.names} & free
        if fixed := sorted(inside - found - self.integers):
            listed = ", ".join(f"${self.entries[name].latex}$" for name in fixed)
            self.assumptions.append(f"{listed} {'are' if fixed[1:] else 'is'} not random")
        return found

    def is_integer(self, term: Term, around: Sequence[Binder]) -> bool:
        bound = {x.index.name for x in around if x.limits and x.head != "integral"}
        match term:
            case Number(value):
                return value.denominator == 1
            case Apply("+" | "-" | "*" | "neg" | "min" | "max", args):
                return all(self.is_integer(arg, around) for arg in args)
            case Apply("floor" | "ceil"):
                return True
            case Apply("apply", (_, *arguments)):
                is_table = all(self.is_integer(argument, around) for argument in arguments)
                return is_table and name_of(term) in self.integers
        return name_of(term) in self.integers | bound

    def are_apart(self, symbol: Symbol) -> bool:
        """Whether its few values are at surely different places, so that each can be a name."""
        places = set()
        for part, around in self.uses[symbol]:
            if any(binder.index.name in part.names for binder in around):
                return False
            if (part.names - {symbol.name}) & self.random or "apply" in heads(
                all_of(children(part)[1:])
            ):
                return False
            places.add(tuple(map(_without_offset, children(part)[1:])))
        stems = {tuple(stem for stem, _ in place) for place in places}
        return len(stems) == 1 and len(places) == len({part for part, _ in self.uses[symbol]})

    def posed(self) -> Posed:
        changes, declarations, spelled = self.renaming()
        tables = {new for old, new in changes.items() if new.arity and self.is_a_table(old)}
        *givens, show = (_with_tables(replace(x, changes), tables) for x in self.formulas)
        declarations += [replace(x, changes) for x in self.dimension(changes.values())]
        for given in givens[:]:
            # Only a name can have a law, and a step about one outcome has no use for it.
            if _has_a_law(given) and not (isinstance(children(given)[0], Symbol) and self.random):
                givens.remove(given)
                self.opaque.add("~")
        claim = Claim((*declarations, *givens), show)
        if random_part(claim.goal, claim.random_names) or _has_a_free_condition(claim.goal):
            claim = Claim(claim.given, equal(call("P", show), 1))
        assumed = [self.entries[name].assumption for name in sorted(all_names([self.whole]))]
        opaque = frozenset(self.opaque | (heads(self.whole) & {"O", "past"}))
        return Posed(
            claim, (*dict.fromkeys(filter(None, assumed + self.assumptions)),), opaque, spelled
        )

    def is_a_table(self, symbol: Term) -> bool:
        uses = self.uses[symbol] if isinstance(symbol, Symbol) else []
        return all(self.is_integer(x, around) for part, around in uses for x in children(part)[1:])

    def renaming(self) -> tuple[dict[Term, Symbol], list[Term], dict[str, str]]:
        """A short name for each symbol or lone entry, their declarations, and their LaTeX."""
        taken = {*_RESERVED, *all_names([self.whole]) - {symbol.name for symbol in self.uses}}
        drawn = {children(x)[0] for x in self.formulas if _has_a_law(x)}
        changes: dict[Term, Symbol] = {}
        declarations: list[Term] = []
        spelled: dict[str, str] = {}
        for symbol in sorted(self.uses, key=lambda x: (x.arity, ":" in x.name, x.name, x.sort)):
            entry = self.entries[symbol.name]
            arity = symbol.arity if symbol.arity and not self.are_apart(symbol) else 0
            is_a_function = bool(arity) and not self.is_a_table(symbol)
            is_integer = symbol.name in self.integers and symbol.sort == Sort.REAL
            is_integer &= not is_a_function
            sort = Sort.INT if is_integer and arity else symbol.sort
            for part in [symbol] if arity else dict.fromkeys(x for x, _ in self.uses[symbol]):
                new = changes[part] = Symbol(
                    fresh(_short_name(part), taken).name, sort, arity=arity
                )
                taken.add(new.name)
                spelled[new.name] = _filled(entry.latex, children(part)[1:])
                homes = {
                    "Vectors": sort == Sort.VECTOR,
                    "Matrices": sort == Sort.MATRIX,
                    "Functions": is_a_function,
                    "Random": symbol.name in self.random and part not in drawn,
                }
                declarations += [call("in", new, Apply(home)) for home in homes if homes[home]]
                if is_integer:
                    declarations.append(call("integer", new))
                if entry.is_opaque or self.is_tied(symbol):
                    self.opaque.add(new.name)
        return changes, declarations, spelled

    def dimension(self, renamed: Iterable[Symbol]) -> list[Term]:
        """The vectors of a claim share one, so the text's letter can name it only if it has one."""
        sizes = self.dimensions(self.uses)
        used = [size for size in sizes if size.names and size.names <= self.whole.names]
        arrays = [x for x in renamed if x.sort in _ARRAYS and not x.arity]
        if len(sizes) == len(used) == 1 and arrays:
            return [equal(call("dim", arrays[0]), used[0])]
        if used or any(not size.names for size in sizes):
            self.opaque.add("dim")
        return []

    def dimensions(self, among: Iterable[Symbol]) -> set[Term]:
        found = (self.entries[x.name].dimension for x in among if x.sort in _ARRAYS)
        return {dimension for dimension in found if dimension is not None}

    def is_tied(self, symbol: Symbol) -> bool:
        """Whether another name is the same thing, as `p` and `p(i)` are, or has another sort."""
        base = names.base(symbol.name)
        for other in self.uses:
            if other != symbol and names.base(other.name) == base:
                is_whole = other.sort != symbol.sort or "(" in names.layout(symbol.name)
                if other.name == symbol.name or (is_whole and other.arity < symbol.arity):
                    return True
        return False


def _is_an_average(term: Term) -> bool:
    return isinstance(term, Apply) and term.head in (*AVERAGES, "E|")


def _has_a_law(given: Term) -> bool:
    return isinstance(given, Apply) and given.head == "~"


def _density_in(average: Term) -> Term | None:
    match average:
        case Apply("E", (Apply("*", (weight, _)) | weight,)):
            return weight if name_of(weight).startswith("density:") else None
    return None


def _has_a_free_condition(term: Term) -> bool:
    if not isinstance(term, Apply) or term.head in AVERAGES:
        return False
    return term.head == "E|" or any(map(_has_a_free_condition, children(term)))


def _whole_names(term: Term) -> Iterator[str]:
    match term:
        case Apply("+" | "-" | "*" | "neg", args):
            for arg in args:
                yield from _whole_names(arg)
        case _ if name := name_of(term):
            yield name


def _without_offset(index: Term) -> tuple[Term | None, Term]:
    match index:
        case Number():
            return None, index
        case Apply("+" | "-" as sign, (stem, Number(value))):
            return stem, Number(value if sign == "+" else -value)
    return index, Number(0)


def _short_name(part: Term) -> str:
    """`x_t` for an entry that stands alone, `x` for a table, `size_X` for the size of a set."""
    name, arguments = name_of(part), children(part)[1:]
    words = [names.base(name)]
    if names.base(name) in ("size", "in", "H"):
        words += re.findall("[A-Z]", names.layout(name).removeprefix("H("))
    elif not names.base(name).endswith(("best", "Term", "Mean")):
        words += [str(x) for x in arguments if ":" not in str(x) and len(str(x)) < 12]
    written = "_".join(words).replace(" + ", "_plus_").replace(" - ", "_minus_")
    return re.sub(r"\W+", "_", written)


def _filled(latex: str, arguments: Sequence[Term]) -> str:
    for argument in arguments:
        written = names.as_latex(argument.name) if isinstance(argument, Symbol) else str(argument)
        latex = latex.replace("#", written.replace("#", ""), 1)
    return latex.replace("#", r"\cdot")


def _with_tables(term: Term, tables: set[Symbol]) -> Term:
    if not isinstance(term, Apply) or "apply" not in heads(term):
        return term
    args = [_with_tables(arg, tables) for arg in term.args]
    return Apply("at", args) if term.head == "apply" and args[0] in tables else term.rebuilt(args)
