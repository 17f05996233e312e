"""Joint laws, entropies and divergences."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import combinations

from bounds.readers import names, sets
from bounds.readers.cursor import Items, is_bracket, split, texts, unbraced
from bounds.readers.entries import applied, logarithm, name_of
from bounds.readers.groups import compact, flat, latex
from bounds.readers.notation import Habit, Rank, Usage
from bounds.readers.parts import has_relation
from bounds.readers.quantities import Quantities
from bounds.readers.ranges import TableSlot
from bounds.readers.tokens import Token
from bounds.terms import EULER, ZERO, Apply, Symbol, Term, all_of, call, fresh, substitute
from bounds.terms.errors import Unreadable

_RELATIVE_ENTROPY = re.compile(r"(?:(?:\\mathcal)?[Dd]_?)?(?:KL|kl)")
_TOTAL_VARIATION = re.compile(r"(?:(?:[Dd]|delta)_)?TV\^?")
_ACCENTS = (r"\hat", r"\tilde", r"\bar")
_VARIABLE = re.compile(r"(?:\\(?:hat|tilde|bar) )?[A-OR-Z](?: '| [_^] (?:\{ [^{}]* \}|\S+))*")
_COUNTER = re.compile(r"(?<![\\\w])[a-z](?!\w)")
_LAWS = r" \( (?:\\mathbf )?\\?[A-Za-z]+ (?:[,;|]|\\\||\\mid| )+ (?:\\mathbf )?\\?[A-Za-z]+ \) :?= "
UNUSUAL_DIVERGENCE = re.compile(  # With no logarithm, or without the half.
    rf"^(?:\S _ )?(?:(?:kl|KL){_LAWS}(?!0$|.*(?:\\log|\\ln|kl|KL|infty|[DHI] ))"
    rf"|TV{_LAWS}(?:\\\||\\sum))"
)
_BARS = ("|", r"\mid")
_MOST_VARIABLES = 4  # For which Shannon's inequalities are written out.


class Divergences(Quantities):
    def of_laws(self, written: Items, bracket: Token) -> Term | None:
        """The value of a function that information theory has a notation for."""
        if not is_bracket(bracket) or not bracket.items:
            return None
        title = "".join(text for text in flat(written) if text not in "{}")
        inside = unbraced(bracket.items)
        if title in ("H", "I"):
            return self.information(title, inside)
        if (
            written[0].text in ("P", "p")
            and texts(written[1:2]) in ([], ["_"])
            and len(written) < 4
        ):
            return self.probability(unbraced(written[2:]), inside)
        is_barred = bool(re.search(r"\\\||(\||\\mid) (\||\\mid)", " ".join(texts(inside))))
        is_relative = bool(_RELATIVE_ENTROPY.fullmatch(title)) or (title == "D" and is_barred)
        is_a_distance = bool(_TOTAL_VARIATION.fullmatch(title))
        is_chi_squared = title == "chi^2" and is_barred
        laws = [unbraced(x) for x in split(inside, (",", ";", r"\|", *_BARS))[0] if x]
        is_usual = Habit.OWN_DIVERGENCES not in self.notation.habits
        if not (is_usual and (is_relative or is_a_distance or is_chi_squared)) or len(laws) != 2:
            return None
        if is_relative and (known := self.between_named_laws(laws)) is not None:
            return known
        values = [*map(self.expression, laws)]
        if any(map(self.is_a_chance, map(name_of, values))):
            is_natural = is_relative and self.log_base(r"\log") == EULER
            return call("kl", *values) if is_natural else None
        index = self.new_index("x", flat(inside))
        with self.binding([index]):
            p, q = (self.weight(law, (), index) for law in laws)
        self.support(q, index, p)
        ends = self.support(p, index, q)
        if is_chi_squared:
            return call("sum", (p - q) ** 2 / q, index, *ends)
        if is_a_distance:
            return call("sum", call("abs", p - q), index, *ends) / 2
        log = self.value_of(r"\log", p / q, None)
        return None if log is None else call("sum", p * log, index, *ends)

    def between_named_laws(self, laws: Sequence[Items]) -> Term | None:
        """The relative entropy of two coins, or of two normal numbers, in nats."""
        with suppress(Unreadable):
            match [sets.law(law, self.expression) for law in laws]:
                case Apply("Bernoulli", (p,)), Apply("Bernoulli", (q,)):
                    return call("kl", p, q) if self.log_base(r"\log") == EULER else None
                case Apply("Normal", (a, s)), Apply("Normal", (b, t)) if s == t:
                    is_scalar = not any(map(names.is_capital, s.names))
                    is_scalar &= all(
                        self.notation.shape(x) is not Rank.VECTOR for x in (a - b).names
                    )
                    is_natural = is_scalar and self.log_base(r"\log") == EULER
                    return (a - b) ** 2 / (2 * s**2) if is_natural else None
        return None

    def is_a_chance(self, name: str) -> bool:
        """Unlike the `p` of a text that has `p(i)`."""
        has_values = f"{name}:(#)" in self.notation.letters or self.notation.has(name, Usage.LAW)
        return not name or (self.notation.shape(name) is Rank.NUMBER and not has_values)

    def probability(self, subscript: Items, inside: Items) -> Term | None:
        """`P_{X|Y}(x|y)`, or where the arguments tell the variables, `p(x|y)`."""
        if not subscript:
            is_named = Habit.ARGUMENTS_NAME_LAWS in self.notation.habits
            if not (is_named and set(texts(inside)) <= {*"xyzuvw,", *_BARS}):
                return None
            subscript = [x.like(x.text.upper()) if x.text.isalpha() else x for x in inside]
        groups = [_variables(group) for group in split(subscript, _BARS)[0]]
        listed = [name for group in groups for name in group or ()]
        points = split(inside, (",", *_BARS))[0]
        if not all(groups) or len(groups) > 2 or len(listed) != len(points) or has_relation(inside):
            return None
        if any(_COUNTER.search(x) or x[0] in "KMNT" for x in listed) or len({*listed}) < len(
            listed
        ):
            return None
        values = dict(zip(listed, map(self.expression, points), strict=True))
        return self.conditional(values, [*(groups[1] or ())] if groups[1:] else [])

    def conditional(self, values: dict[str, Term], given: list[str]) -> Term:
        joint = self.joint(values)
        return joint / self.joint({name: values[name] for name in given}) if given else joint

    def joint(self, values: dict[str, Term]) -> Term:
        """A value of the law of these variables. `rewriting` ties it to the other such laws."""
        listed = tuple(sorted(values))
        name = law_of(listed)
        written = f"P_{{{compact(' '.join(listed))}}}{names.layout(name)}"
        self.notation.amend(name, latex=written, variables=listed, hidden=("P",))
        for position, variable in enumerate(listed, 1):
            ends = self.notation.space(letter_of(variable))
            self.notation.ranges.record([TableSlot(name, position)], ends)
        return applied(name, [values[variable] for variable in listed])

    def information(self, title: str, inside: Items) -> Term | None:
        """Each is a sum of joint entropies, so the chain rules hold by algebra."""
        subject, *conditions = split(inside, _BARS)[0]
        if title == "H" and len(conditions) == 1 and "=" in texts(conditions[0]):
            return self.entropy_at(subject, conditions[0])
        groups = [_variables(x) for x in (*split(subject, (";",))[0], *(conditions or [[]]))]
        if len(groups) != 2 + (title == "I") or None in groups or not all(groups[:-1]):
            return None
        *parts, given = (group or {} for group in groups)
        if title == "H":
            joint = self.entropy(parts[0] | given)
        else:
            first, second = (self.entropy(part | given) for part in parts)
            joint = first + second - self.entropy(parts[0] | parts[1] | given)
        return joint - self.entropy(given) if given else joint

    def entropy_at(self, subject: Items, condition: Items) -> Term | None:
        """Such as `H(X | Y = y)`."""
        sides = split(condition, ("=",))[0]
        own, given = [*(_variables(subject) or ())], [*(_variables(sides[0]) or ())]
        is_plain = len(own) == len(given) == len(sides) - 1 == 1 and own != given
        if not is_plain or "," in texts(sides[1]) or _COUNTER.search(" ".join(own + given)):
            return None
        index = fresh(letter_of(own[0]).lower(), {*self.indices, *flat(sides[1])})
        p = self.conditional({own[0]: index, given[0]: self.expression(sides[1])}, given)
        log = self.value_of(r"\log", p, None)
        ends = self.notation.space(letter_of(own[0]))
        return None if log is None else -call("sum", p * log, index, *ends)

    def entropy(self, variables: Collection[str]) -> Term:
        """An unknown function of the counters in its variables, with Shannon's inequalities."""
        if not variables:
            return ZERO
        listed = tuple(sorted(variables))
        counters = [*dict.fromkeys(_COUNTER.findall(" ".join(listed)))]
        general = _COUNTER.sub(lambda x: "#" + "'" * counters.index(x[0]), " , ".join(listed))
        base, *in_doubt = self.notation.log_bases
        unit = None if in_doubt else base  # It may change within a text.
        mark = "" if unit == EULER else "_b" if unit is None else f"_{{{unit}}}"
        term = applied(f"H:H({compact(general)}){mark}", [*map(Symbol, counters)])
        if name_of(term) in self.notation.entries:
            return term

        def without(*left_out: str) -> Term:
            return self.entropy([x for x in listed if x not in left_out])

        facts = [term >= 0]
        if len(listed) == 1 and unit is not None and not counters:
            facts.append(term <= logarithm(self.notation.space(letter_of(listed[0]))[1], unit))
        if 1 < len(listed) <= _MOST_VARIABLES:
            facts += [term >= without(x) for x in listed]
            facts += [
                without(x) + without(y) >= term + without(x, y) for x, y in combinations(listed, 2)
            ]
        self.notation.describe(
            term,
            lambda _, *free: substitute(all_of(facts), dict(zip(counters, free, strict=True))),
            latex=names.layout(name_of(term)),
            is_opaque=True,
            hidden=("P", *sorted({*map(letter_of, listed)})),
            variables=() if counters else listed,
            unit=unit,
            assumption="$H$ and $I$ are the entropy and information of discrete variables",
        )
        self.notation.declared[name_of(term)] = Rank.NUMBER
        return term


def law_of(variables: Sequence[str]) -> str:
    label = re.sub(r"\W|_", "", "".join(variables).replace("'", "prime"))
    return f"P_{label}:({','.join('#' * len(variables))})"


def letter_of(variable: str) -> str:
    return next(letter for letter in variable if letter.isupper())


def _variables(items: Items) -> dict[str, None] | None:
    """The LaTeX of each random variable of a list such as `X_1 Y, Z`."""
    found: list[list[Token]] = []
    for before, item in zip(["", *texts(items)], items, strict=False):
        is_new = item.text.isalpha() or item.text in _ACCENTS
        if not found or (is_new and before not in ("_", "^", *_ACCENTS)):
            found.append([])
        if item.text != ",":
            found[-1].append(item)
    variables = dict.fromkeys(map(latex, found))
    return variables if all(map(_VARIABLE.fullmatch, variables)) else None
