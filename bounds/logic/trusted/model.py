"""What a claim means in the logic: its hypotheses and its goal.

Of a random variable it asserts the definition of its class, or the facts of its law, and no more.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Set
from functools import cached_property

from bounds.language.claims import QUANTITIES, Claim, unconditional
from bounds.language.domains import in_range, obligations
from bounds.logic.trusted import bandits
from bounds.logic.trusted.distributions import LawFact, has_moment, law_facts
from bounds.logic.trusted.games import TABLES, Game
from bounds.logic.trusted.notation import PAST, Greatest, P, Sum, Var, floor, indicator, source
from bounds.logic.trusted.syntax import (
    L1,
    Declared,
    E,
    Follows,
    ForAll,
    Given,
    Known,
    implies,
    is_fixed,
    provided,
    sort_of,
    unused,
)
from bounds.terms import (
    TRUE,
    Apply,
    Binder,
    Kind,
    Sort,
    Symbol,
    Term,
    all_of,
    call,
    children,
    fresh,
    heads,
    is_infinite,
    subterms,
    symbols,
)
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Refused
from bounds.vocabulary.laws import items


def existence(term: Term) -> Term:
    """That each expectation in the term exists, wherever the term may look at it."""
    match term:
        case Binder(limits=limits):
            index, body = term.opened()  # The limits may speak of a name like the index's.
            inner = existence(body)
            if all(map(is_fixed, limits)) and inner != TRUE and term.head != "integral":
                inner = provided(all_of(in_range(term, index)), inner)
            found = [TRUE if inner == TRUE else ForAll(index, inner), *map(existence, limits)]
        case Apply("implies", (condition, consequence)) if is_fixed(condition):
            inner = existence(consequence)
            found = [existence(condition), TRUE if inner == TRUE else implies(condition, inner)]
        case Apply("E", (Apply("ite", (event, _, _)),)) if term == P(event):
            found = [existence(event)]
        case Apply("E" | "Given", (variable, *_)):
            found = [*map(existence, term.args), L1(variable)]
        case _:
            found = [*map(existence, children(term))]
    return all_of(dict.fromkeys(found))


def granted(term: Term, names: Set[str]) -> Iterator[Term]:
    """That each expectation of these variables exists, wherever the term is sure to look at it."""
    match term:
        case _ if names.isdisjoint(term.names):
            return
        case Binder(limits=limits):
            if all(map(is_fixed, limits)) and term.head != "integral":
                index, body = term.opened()
                inside = all_of(in_range(term, index))
                yield from (ForAll(index, provided(inside, x)) for x in granted(body, names))
        case Apply("and" | "or" | "implies" as head, parts):
            guards: list[Term] = []
            for part in parts:
                yield from (provided(all_of(guards), x) for x in granted(part, names))
                if names.isdisjoint(part.names) or head == "implies":
                    if not is_fixed(part):
                        return
                    guards.append(~part if head == "or" else part)
        case Apply("E", (Apply("ite", (event, _, _)),)) if term == P(event):
            yield from granted(event, names)
        case Apply(head, args):
            yield from (x for arg in args for x in granted(arg, names))
            if head in ("E", "Given") and not names.isdisjoint(args[0].names):
                yield L1(args[0])


class ClaimModel:
    """A variable `X` of the claim is the source `X(j)`, and `X` alone is `X(1)`."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim

    @cached_property
    def laws(self) -> dict[str, Apply]:
        declared = self.claim.variables.items()
        return {name: Apply(law.head, map(self.term, law.args)) for name, law in declared}

    @cached_property
    def declarations(self) -> tuple[Term, ...]:
        """The conditions of the rules in `distributions` that the claim supplies."""
        return tuple(Declared(source(name), law) for name, law in self.laws.items())

    @cached_property
    def facts(self) -> dict[Term, str]:
        """What a written proof is given of the laws and games, each with a name for a reader."""
        found: dict[Term, str] = {}
        for name, law in self.laws.items():
            j = unused(Symbol("j", Sort.INT), symbols(law))
            for label, fact in law_facts(law, source(name)(j)):
                found[ForAll(j, fact)] = f"the {label} of {law.head}"
        for game in self.games.values():
            found |= {provided(game.valid, fact): name for fact, name in game.facts.items()}
        return found if self.claim.is_iid else found | self.dependence

    @cached_property
    def dependence(self) -> dict[Term, str]:
        """What is known when, and the laws given the past. An i.i.d. claim seldom needs them."""
        return dict(self._dependence()) if self.claim.is_random else {}

    def law_at(self, name: str, time: Term) -> Apply:
        """The law of a term of a declared sequence, given the past."""
        if name in self.laws:
            return self.laws[name]
        declared = self.claim.sequences[name]
        (index,) = declared.parameters
        assert isinstance(declared.body, Apply)
        law = unconditional(declared.body)
        return Apply(law.head, (self.term(x, {index.name: time}) for x in law.args))

    def rest_of_round(self, name: str) -> Symbol:
        """The past before each time, with the terms at that time of all sequences but this."""
        return PAST.renamed(f"all but {name}")

    def _dependence(self) -> Iterator[tuple[Term, str]]:
        claim, free = self.claim, self.claim.declared("Random")
        for term in self._written:
            for fact in granted(term, free):
                yield fact, "the expectations of a Random variable exist"

        s, t = (Symbol(fresh(name, claim.names).name, Sort.INT) for name in "st")

        def known(variable: Term, when: Term) -> Term:
            return ForAll(s, ForAll(t, implies(when, Known(variable, PAST(t)))))

        def always(fact: Term) -> Term:
            return ForAll(t, implies(t >= 1, fact))

        yield known(PAST(s), s <= t), "the past grows"
        for table in sorted(symbols(claim.formula), key=lambda x: x.name):
            if table.name in claim.declared("Predictable") and table.arity == 1:
                yield known(self.variable(table)(s), s <= t), f"{table} is predictable"
        tables = [self.variable(Symbol(name)) for name in (*claim.variables, *claim.sequences)]
        for X in tables:
            law = self.law_at(X.name, t)
            yield known(X(s), (s >= 1) & (s < t)), f"the past holds {X}"
            yield always(Follows(X(t), law, PAST(t))), f"the law of {X}"
            for label, fact in law_facts(law, X(t)) if X.name in claim.sequences else ():
                if X.kind == Kind.SOURCE or label == LawFact.SUPPORT:
                    yield always(fact), f"the {label} of {X}"
            if X.kind == Kind.SOURCE and len(tables) > 1:
                rest = self.rest_of_round(X.name)(t)
                yield always(Follows(X(t), law, rest)), f"{X} is independent"
                for other in (PAST, *tables):
                    if other != X:
                        yield always(Known(other(t), rest)), f"{X} is independent"

    def variable(self, symbol: Symbol) -> Symbol:
        """What stands for a random name. A declared sequence is a table, however it is written."""
        name, claim = symbol.name, self.claim
        if name in claim.variables:
            return source(name)
        if name in claim.sequences:
            is_conditional = "Conditionally" in heads(claim.sequences[name].body)
            return Symbol(name, Sort.REAL, Kind.RANDOM, 1) if is_conditional else source(name)
        is_integer = call("integer", symbol) in claim.assumptions
        return Symbol(name, Sort.INT if is_integer else symbol.sort, Kind.RANDOM, symbol.arity)

    @cached_property
    def _written(self) -> list[Term]:
        claim = self.claim
        laws = [law.body for law in claim.sequences.values() if not claim.is_plain(law.body)]
        if heads(all_of(laws)) & {*QUANTITIES, "E|"}:
            raise Refused("the parameters of a sequence's law are expectations")
        written = [*claim.variables.values(), *claim.definitions.values(), *claim.assumptions]
        return [self.term(term) for term in (*written, claim.goal)]

    @cached_property
    def assumptions(self) -> tuple[Term, ...]:
        by_sort = {call("integer", Symbol(name)) for name in self.claim.integers}
        return tuple(self.term(given) for given in self.claim.assumptions if given not in by_sort)

    @cached_property
    def hypotheses(self) -> tuple[Term, ...]:
        return (*self.assumptions, *self.facts)

    @cached_property
    def goal(self) -> Term:
        """The claim, and that all of it that is random is defined.

        That its other parts are defined is for `Vetting` or the `prerequisites` to show.
        """
        claim = self.claim
        defined = [
            self._for_all_indices(provided(all_of(given), condition))
            for given, condition, _ in obligations(claim)
            if not claim.is_plain(condition)
        ]
        exist = map(existence, self._written)
        regrets = (self.game(x) for x in self.quantities if x.head == "regret")
        have_means = [has_moment(arm, 1) for game in regrets for arm in game.arms]
        return all_of(dict.fromkeys([self.term(claim.goal), *exist, *defined, *have_means]))

    def term(self, term: Term, indices: Mapping[str, Term] = {}) -> Term:
        """A term of the claim, with no defined names, as a term of the logic."""
        match term:
            case Symbol(name) if name in indices:
                return indices[name]
            case Symbol(name) if name in self.claim.variables:
                return source(name)(1)
            case Symbol(name) if name in self.claim.random_names:
                return self.variable(term)
            case Symbol(name):
                return Symbol(name, Sort.INT) if name in self.claim.integers else term
            case Apply("at", (Symbol(name) as table, *at)):
                table = self.variable(table) if name in self.claim.random_names else table
                return table(*(self.count(x, indices) for x in at))
            case Apply("past", (time,)):
                if not is_fixed(time := self.count(time, indices)):
                    raise Refused(f"{term} is the past before a random time")
                return PAST(time)
            case Binder():
                return self._fold(term, indices)
            case Apply("in", (Symbol(arity=arity) as table, home)) if arity:
                every = [unused(Symbol(name, Sort.INT), [table]) for name in "ijkl"[:arity]]
                formula: Term = call("in", call("at", self.term(table), *every), home)
                for index in every:
                    formula = ForAll(index, formula)
                return formula
            case Apply("indicator", (event,)):
                return indicator(self.term(event, indices))
            case Apply("total" | "mean" | "maximum" as head, (Symbol() as X, size)):
                j, n = Symbol("j", Sort.INT), self.count(size, indices)
                fold = (Greatest if head == "maximum" else Sum)(self.variable(X)(j), j, 1, n)
                return fold / n if head == "mean" else fold
            case Apply("P", (event,)):
                return P(self.term(event, indices))
            case Apply("E|", args):
                return Given(*(self.term(arg, indices) for arg in args))
            case Apply("Var", (variable,)):
                return Var(self.term(variable, indices))
            case Apply("regret" | "pulls" as head, (policy, arms, horizon, *arm)):
                if (policy.names | arms.names) & indices.keys():
                    raise Refused(f"the game of {term} changes with the index of a sum")
                tables, n = self.game(term).tables, self.count(horizon, indices)
                if head == "regret":
                    return tables[bandits.R](n)
                return E(tables[bandits.T](self.count(arm[0], indices), n))
            case Apply(head, args):
                return Apply(head, (self.term(arg, indices) for arg in args))
        return term

    def _fold(self, binder: Binder, indices: Mapping[str, Term]) -> Term:
        if binder.index.name in self.claim.random_names:
            raise Refused(f"{binder.index} is both a random variable and an index")
        # The index must not capture what stands for an outer one, such as the time of a law.
        outer = all_of(indices[name] for name in binder.names & indices.keys())
        (own, body), fold = binder.opened(outer.names), BINDERS[binder.head]
        is_counted = fold.over_integers and bool(binder.limits)
        index = Symbol(own.name, Sort.INT) if is_counted else own
        read = self.count if is_counted else self.term
        limits = (end if is_infinite(end) else read(end, indices) for end in binder.limits)
        made = Binder(binder.head, (self.term(body, {**indices, own.name: index}), index, *limits))
        if not fold.is_quantifier:
            return made
        index, body = made.opened()  # The limits come under the quantifier.
        inside = all_of(in_range(made, index))
        if binder.head == "forall":
            return ForAll(index, provided(inside, body))
        return ~ForAll(index, provided(inside, ~body))

    def _for_all_indices(self, obligation: Term) -> Term:
        """Its names that are not the claim's are the indices of sums."""
        indices = {x: Symbol(x, Sort.INT) for x in sorted(obligation.names - self.claim.names)}
        formula = self.term(obligation, indices)
        for index in indices.values():
            formula = ForAll(index, formula)
        return formula

    def count(self, term: Term, indices: Mapping[str, Term] = {}) -> Term:
        """A term that is an integer wherever the claim is defined."""
        count = self.term(term, indices)
        return count if sort_of(count) == Sort.INT else floor(count)

    @cached_property
    def quantities(self) -> tuple[Apply, ...]:
        """Each `regret` and `pulls` of the claim, with definitions written out."""
        written = (self.claim.inline(term) for term in (*self.claim.given, self.claim.show))
        found = (part for term in written for part in subterms(term) if isinstance(part, Apply))
        return tuple(dict.fromkeys(part for part in found if part.head in ("regret", "pulls")))

    @cached_property
    def games(self) -> dict[tuple[Term, ...], Game]:
        """By their policy and arms, as the claim writes them."""
        names = all_of([*self.claim.given, self.claim.show]).names
        taken = [Symbol(name, Sort.REAL) for name in names]
        found: dict[tuple[Term, ...], Game] = {}
        for policy, arms in dict.fromkeys(quantity.args[:2] for quantity in self.quantities):
            tables = {general: unused(general, taken) for general in TABLES}
            taken += tables.values()
            laws = tuple(map(self._parameters_read, items(arms)))
            found[policy, arms] = Game(self._policy(policy), laws, tables)
        return found

    def game(self, quantity: Apply) -> Game:
        return self.games[quantity.args[:2]]

    def _policy(self, policy: Term) -> Apply:
        read = self._parameters_read(policy)
        if read.head not in bandits.RULES:
            raise Refused(f"the rule of {policy} is not known to the logic")
        pairs = zip(bandits.RULES[read.head].parameters, children(policy), strict=True)
        values = (self.count(x) if name.sort == Sort.INT else self.term(x) for name, x in pairs)
        return Apply(read.head, values)

    def _parameters_read(self, term: Term) -> Apply:
        if not (isinstance(term, Apply) and self.claim.is_plain(term)):
            raise Refused(f"the parameters of {term} are not plain numbers")
        return Apply(term.head, map(self.term, term.args))
