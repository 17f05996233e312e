"""Puts the formulas of one claim on a common footing: one law, and one set of coordinates."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from bounds.readers import names
from bounds.readers.divergences import law_of, letter_of
from bounds.readers.entries import (
    all_names,
    applied,
    arguments_of,
    is_an_average,
    logarithm,
    name_of,
    occurrences,
    outside_averages,
    parameters,
    symbol_of,
)
from bounds.readers.groups import compact
from bounds.readers.notation import Gloss, Glossary
from bounds.readers.owners import resolved
from bounds.readers.ranges import is_a_space
from bounds.readers.unrolling import Unrolling
from bounds.terms import (
    ONE,
    TRUE,
    Apply,
    Binder,
    Lambda,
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
    symbols,
)
from bounds.terms.errors import Undecided

_MOST_VARIABLES = 3  # Of a joint law.
_ROOT = "sqrt_of:Matrix(1)"


class Rewriting:
    """The last formula is the goal. Each keeps its place, and `known` gathers what comes before."""

    def __init__(self, formulas: Sequence[Term], glossary: Glossary) -> None:
        self.entries: dict[str, Gloss] = defaultdict(lambda: Gloss(""), glossary)
        self.assumptions: list[str] = []
        self.opaque: set[str] = set()
        self.known: list[Term] = []
        self.formulas = [resolved(self.with_draws(formula)) for formula in formulas]
        self.refuse_strictness()
        self.under_one_law()
        self.with_a_joint_law()
        self.with_roots()
        known, self.formulas = Unrolling(self.formulas, self.entries).written_out()
        self.known += known
        self.with_sizes()

    def with_draws(self, term: Term) -> Term:
        r"""In `\mathbb{E}_{I \sim p}` each value takes the place of `I`, even in a definition."""
        if not isinstance(term, Apply) or "with" not in heads(term):
            return term
        term = term.rebuilt(map(self.with_draws, term.args))
        if term.head != "with":
            return term
        body, variable, value = term.args
        is_shown = any(part == variable for part in subterms(body))
        body = replace(body, {variable: value})
        changes: dict[Term, Term] = {}
        for part, _ in occurrences(body):
            name = name_of(part)
            is_estimate = not {"hat", "tilde"}.isdisjoint(names.base(name).split("_"))
            may_depend = is_estimate or (not is_shown and self.entries[name].is_random)
            if may_depend or names.stem(name_of(variable)) in self.entries[name].hidden:
                drawn = f"{name}:drawn"
                self.entries[drawn] = Gloss(self.entries[name].latex, is_opaque=True)
                changes[part] = applied(drawn, [*arguments_of(part), value], symbol_of(part).sort)
        return replace(body, changes)

    def refuse_strictness(self) -> None:
        """What holds at points near a supremum holds at it too, unless it is strict."""
        goal = self.formulas[-1]
        is_strict = is_a(goal, "<", ">", "!=")
        if is_strict and any(self.entries[name].is_approached for name in goal.names):
            raise Undecided("it is strict, and its supremum or infimum may not be attained")

    def under_one_law(self) -> None:
        r"""If each `\mathbb{E}` and `\mathbb{P}` has the same subscript, it can be left out."""
        parts = [*subterms(all_of(self.formulas))]
        densities = {_density_in(part) for part in parts if is_an_average(part)}
        if len(densities) != 1 or (density := densities.pop()) is None:
            return
        if any(isinstance(x, Binder) and x.index.name in density.names for x in parts):
            return
        if name_of(density) in outside_averages(self.formulas[-1]):  # It is left of two laws.
            return

        def plain(term: Term) -> Term:
            match term:
                case Apply("E", (Apply("*", (weight, body)),)) if weight == density:
                    is_an_event = is_a(body, "indicator")
                    return (
                        call("P", plain(children(body)[0]))
                        if is_an_event
                        else call("E", plain(body))
                    )
                case _ if term in (density, call("E", density)):
                    return ONE
            return term.rebuilt(map(plain, term.args)) if isinstance(term, Apply) else term

        self.formulas = [*map(plain, self.formulas)]
        if r"\sim" in name_of(density):  # It averages over some of what is random.
            self.opaque.add("E")

    def with_a_joint_law(self) -> None:
        """Where a probability such as `P_X(x)` stands, laws and entropies come from one table."""
        found = {x: self.entries[x.name] for x in symbols(all_of(self.formulas))}
        laws = {x: entry for x, entry in found.items() if entry.variables and x.arity}
        entropies = {x: entry for x, entry in found.items() if entry.variables and not x.arity}
        listed = sorted({x for entry in (laws | entropies).values() for x in entry.variables})
        if not laws or len(listed) > _MOST_VARIABLES:
            return
        taken = all_names(self.formulas)
        indices, sizes = {}, {x: Symbol(rf"size:\mathcal {letter_of(x)}") for x in listed}
        for variable in listed:
            indices[variable] = fresh(letter_of(variable).lower(), taken)
            taken.add(indices[variable].name)
        joint = applied(law_of(listed), [*indices.values()])

        def over(head: str, body: Term, variables: Iterable[str]) -> Term:
            for variable in reversed([*variables]):
                body = call(head, body, indices[variable], 1, sizes[variable])
            return body

        def marginal(kept: Sequence[str]) -> Term:
            return over("sum", joint, (x for x in listed if x not in kept))

        changes: dict[Term, Term | Lambda] = {
            x: Lambda(tuple(indices[y] for y in entry.variables), marginal(entry.variables))
            for x, entry in laws.items()
        }
        for symbol, entry in entropies.items():
            if entry.unit is not None:
                p = marginal(entry.variables)
                changes[symbol] = -over("sum", p * logarithm(p, entry.unit), entry.variables)
        self.formulas = [replace(formula, changes) for formula in self.formulas]
        self.entries[name_of(joint)] = Gloss(
            f"P_{{{compact(' '.join(listed))}}}{names.layout(name_of(joint))}"
        )
        for variable, size in sizes.items():
            self.entries.setdefault(size.name, Gloss(rf"|\mathcal {letter_of(variable)}|"))
        self.known += [size >= 1 for size in dict.fromkeys(sizes.values())]
        self.known += [over("forall", joint > 0, listed), equal(marginal(()), 1)]
        self.assumptions.append("no outcome has probability 0")

    def with_roots(self) -> None:
        """A matrix whose root stands in the goal is the square of a positive definite one."""
        found = (x for x, _ in occurrences(self.formulas[-1]) if name_of(x) == _ROOT)
        for matrix in dict.fromkeys(arguments_of(x)[0] for x in found):
            if name_of(matrix):
                old = symbol_of(matrix)
                new, free = (
                    old.renamed(f"{names.base(old.name)}_root:{names.layout(old.name)}"),
                    parameters(old.arity),
                )
                gloss, root = self.entries[old.name], applied(new.name, free, new.sort)
                self.entries[new.name] = Gloss(
                    f"{{{gloss.latex}}}^{{1/2}}", is_random=gloss.is_random
                )
                square = {old: Lambda(free, root * root) if free else root * root}
                self.formulas = [
                    TRUE
                    if x.names == {old.name} and "in" in heads(x)
                    else _without_roots(replace(x, square))
                    for x in self.formulas
                ]
                self.known.append(call("in", new, Apply("PositiveDefinite")))
                self.assumptions.append("a matrix with a square root is positive definite")

    def with_sizes(self) -> None:
        r"""`S` counts `\mathcal{S}`, unless the text says how they are tied."""
        whole = all_of(self.formulas)
        for size in sorted(symbols(self.formulas[-1]), key=str):
            letter = Symbol(size.name.removeprefix("size:\\mathcal "))
            is_tied = any({size, letter} <= symbols(given) for given in self.formulas[:-1])
            if (
                is_a_space(size)
                and letter.name in "AKS"
                and letter in symbols(whole)
                and not is_tied
            ):
                self.known.append(equal(letter, size))
                self.assumptions.append(rf"${letter}$ is the size of $\mathcal {letter}$")


def _density_in(average: Term) -> Term | None:
    match average:
        case Apply("E", (Apply("*", (weight, _)) | weight,)):
            return weight if name_of(weight).startswith("density:") else None
    return None


def _without_roots(term: Term) -> Term:
    match term:
        case Apply("apply", (Symbol(name), Apply("*", (a, b)))) if name == _ROOT and a == b:
            return a if "_root:" in name_of(a) else term
        case Apply(_, args) if _ROOT in term.names:
            return term.rebuilt(map(_without_roots, args))
    return term
