"""Makes a claim of terms that were read in a document."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bounds.language.claims import AVERAGES, Claim, random_part
from bounds.readers import names
from bounds.readers.background import background as background
from bounds.readers.entries import (
    all_names,
    is_an_average,
    name_of,
    occurrences,
    outside_averages,
    symbol_of,
)
from bounds.readers.notation import Glossary
from bounds.readers.randomness import likelihood
from bounds.readers.rewriting import Rewriting
from bounds.readers.witnesses import is_a_witness
from bounds.terms import (
    TRUE,
    Apply,
    Binder,
    Number,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    children,
    equal,
    fresh,
    heads,
    is_a,
    replace,
    subterms,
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


def pose(givens: Sequence[Term], show: Term, glossary: Glossary) -> Posed:
    return _Posing([*givens, show], glossary).posed()


class _Posing:
    def __init__(self, formulas: list[Term], glossary: Glossary) -> None:
        rewriting = Rewriting(formulas, glossary)
        self.entries, self.opaque = rewriting.entries, rewriting.opaque
        self.assumptions = rewriting.assumptions
        self.formulas = [*dict.fromkeys(rewriting.known), *rewriting.formulas]
        self.whole = all_of(self.formulas)
        self.uses: dict[Symbol, list[tuple[Term, tuple[Binder, ...]]]] = defaultdict(list)
        for part, around in occurrences(self.whole):
            symbol = symbol_of(part)
            if not any(symbol == binder.index for binder in around):
                self.uses[symbol].append((part, around))
        self.integers = self.found_integers()
        self.random = self.found_random()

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
            while isinstance(formula, Binder) and formula.head == "forall":
                formula = formula.body
            match formula:
                case Apply("integer", (subject,)):
                    found.add(name_of(subject))
        numbers = {symbol.name for symbol in self.uses if symbol.sort == Sort.REAL}
        for name in sorted(
            {name for counter in counters for name in _whole_names(counter)} - found
        ):
            if name in numbers and _COUNTERS.fullmatch(names.stem(name)):
                found.add(name)
                self.assumptions.append(f"${_filled(self.entries[name].latex, ())}$ is an integer")
        return found & numbers

    def found_random(self) -> set[str]:
        """Where nothing is averaged, a step speaks of one outcome, and all is as good as fixed."""
        averages = [part for part in subterms(self.whole) if is_an_average(part)]
        free = {symbol.name for symbol in self.uses}
        found = {name for name in free if averages and self.entries[name].is_random}
        found.update(name_of(children(x)[0]) for x in self.formulas if averages and _has_a_law(x))
        averaging = (x for x in self.formulas if any(map(is_an_average, subterms(x))))
        inside = {name for average in averages for name in average.names} & free
        only_inside = inside.difference(*map(outside_averages, averaging))
        found.update(name for name in only_inside if self.entries[name].may_be_random)
        for average in averages:
            if found.isdisjoint(average.names):
                candidates = (average.names & free) - self.integers or average.names & free
                best = min(max(map(likelihood, candidates), default=0), 2)
                found.update(name for name in candidates if likelihood(name) >= best)
        for _ in range(2):  # The best point of a random function is random, and may define another.
            for name in sorted(free - found):
                facts = self.entries[name].facts
                if (
                    is_a_witness(Symbol(name))
                    and facts
                    and not found.isdisjoint(outside_averages(facts.body))
                ):
                    found.add(name)
        if fixed := sorted(inside - found - self.integers):
            listed = ", ".join(f"${_filled(self.entries[name].latex, ())}$" for name in fixed)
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
        for at, given in enumerate(givens):
            # Only a name can have a law, and a step about one outcome has no use for it.
            if _has_a_law(given) and not (isinstance(children(given)[0], Symbol) and self.random):
                givens[at] = TRUE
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
                spelled[new.name] = _filled(
                    entry.latex or names.as_latex(symbol.name), children(part)[1:]
                )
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


def _has_a_law(given: Term) -> bool:
    return is_a(given, "~")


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
    elif not names.base(name).endswith(("best", "Term")):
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
