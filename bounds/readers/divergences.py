"""Entropies and divergences, by their definitions."""

import re
from itertools import combinations

from bounds.readers import names
from bounds.readers.cursor import Items, is_bracket, split, texts, unbraced
from bounds.readers.expressions import name_of
from bounds.readers.groups import flat, latex
from bounds.readers.notation import Shape
from bounds.readers.quantities import Quantities
from bounds.readers.tokens import Token
from bounds.terms import EULER, ZERO, Term, all_of, call, fresh

_RELATIVE_ENTROPY = re.compile(r"(?:[Dd]_)?(?:KL|kl)")
_TOTAL_VARIATION = re.compile(r"(?:(?:[Dd]|delta)_)?TV\^?")
_VARIABLE = re.compile(r"(?:\\(?:hat|tilde|bar) )?[A-Z](?: '| [_^] (?:\{ [^{}]* \}|\S+))*")
_MOST_VARIABLES = 4  # For which Shannon's inequalities are written out.


class Divergences(Quantities):
    def divergence(self, written: Items, bracket: Token) -> Term | None:
        if not is_bracket(bracket):
            return None
        title = "".join(text for text in flat(written) if text not in "{}")
        inside = unbraced(bracket.items)
        if title in ("H", "I"):
            return self.information(title, inside)
        is_relative = bool(_RELATIVE_ENTROPY.fullmatch(title))
        if not (is_relative or _TOTAL_VARIATION.fullmatch(title)):
            return None
        laws = [unbraced(law) for law in split(inside, (",", ";", "|", r"\|", r"\mid"))[0] if law]
        if len(laws) != 2:
            return None
        values = [*map(self.expression, laws)]
        are_numbers = any(
            not name_of(x) or self.notation.shape(name_of(x)) is Shape.NUMBER for x in values
        )
        if are_numbers:
            is_natural = self.value_of(r"\log", EULER, None) == call("log", EULER)
            return call("kl", *values) if is_relative and is_natural else None
        index = fresh("x", {*self.indices, *flat(inside)})
        with self.binding([index]):
            p, q = (self.weight(law, (), index) for law in laws)
        ends = self.support(p, index, q, self.support(q, index, p))
        if not is_relative:
            return call("sum", call("abs", p - q), index, *ends) / 2
        logarithm = self.value_of(r"\log", p / q, None)
        return None if logarithm is None else call("sum", p * logarithm, index, *ends)

    def information(self, title: str, inside: Items) -> Term | None:
        """Each is a sum of joint entropies, so the chain rules hold by algebra."""
        subject, *conditions = split(inside, ("|", r"\mid"))[0]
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

    def entropy(self, variables: dict[str, Items]) -> Term:
        if not variables:
            return ZERO
        listed = [x for name in sorted(variables) for x in (Token(","), *variables[name])][1:]
        term = self.opaque([Token("H"), Token("(", items=(*listed,), close=")")], "H")
        if self.notation.entry(name_of(term)).facts is not None:
            return term

        def without(*left_out: str) -> Term:
            return self.entropy({x: items for x, items in variables.items() if x not in left_out})

        facts = []
        if len(variables) <= _MOST_VARIABLES and len(term.names) == 1:
            facts += [term >= without(x) for x in variables if len(variables) > 1]
            facts += [
                without(x) + without(y) >= term + without(x, y)
                for x, y in combinations(variables, 2)
            ]
        self.describe(
            term,
            lambda value, *_: all_of([value >= 0, *facts]),
            assumption="$H$ and $I$ are the entropy and information of discrete variables",
        )
        self.notation.declared[name_of(term)] = Shape.NUMBER
        return term


def _variables(items: Items) -> dict[str, Items] | None:
    """The random variables of a list such as `X_1 Y, Z`, by their LaTeX."""
    found: list[list[Token]] = []
    for before, item in zip(["", *texts(items)], items, strict=False):
        is_new = item.text.isalpha() or item.text in (r"\hat", r"\tilde", r"\bar")
        if not found or (is_new and before not in ("_", "^", r"\hat", r"\tilde", r"\bar")):
            found.append([])
        if item.text != ",":
            found[-1].append(item)
    variables: dict[str, Items] = {latex(variable): variable for variable in found}
    are_variables = all(map(_VARIABLE.fullmatch, variables))
    return (
        variables
        if are_variables and not any(names.stem(x) == "P" or x[0] in "PQ" for x in variables)
        else None
    )
