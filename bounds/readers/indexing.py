r"""A document's letters: which scripts are indices, and whether `f(x)` is a product."""

import re
from dataclasses import dataclass, field, replace

from bounds.readers import names, symbols
from bounds.readers.cursor import (
    Cursor,
    Items,
    is_a_point,
    is_bracket,
    is_group,
    members,
    texts,
    unbraced,
)
from bounds.readers.entries import applied, name_of
from bounds.readers.groups import flat, latex
from bounds.readers.letters import (
    COUNTER,
    FUNCTION_LETTERS,
    SEPARATORS,
    Letters,
    WrittenLetter,
    is_a_word,
)
from bounds.readers.notation import CONSTANTS, COUNTERS, Habit, Rank, Usage
from bounds.readers.ranges import TableSlot
from bounds.readers.tokens import Token
from bounds.terms import Symbol, Term, call, fresh
from bounds.terms.errors import Unreadable

_OPERATIONS = symbols.commands("frac sqrt") | symbols.OPERATORS | symbols.APPLIED | {*"+-/"}
ITERATES = frozenset(("x", "y", "z", "u", "v", "w", "theta"))
_COEFFICIENTS = frozenset(("alpha", "beta", "gamma", "eta", "epsilon", "varepsilon"))
_NEAR_A_COUNTER = re.compile(rf"{COUNTER}(?:[+-]\d|\^\*|'|_.)?")
_RANDOM_LABELS = frozenset("UVWXYZ")  # As in `P_X`, which does not depend on the value of `X`.


@dataclass
class Indexed:
    """A name with the indices and arguments that have been read so far."""

    base: str
    layout: str = ""
    arguments: list[Term] = field(default_factory=list)

    @property
    def name(self) -> str:
        return f"{self.base}:{self.layout}" if self.layout else self.base

    @property
    def term(self) -> Term:
        return applied(self.name, self.arguments)


class Scripts(Letters):
    def in_a_document(self, letter: WrittenLetter, cursor: Cursor, start: int) -> Term:
        """Takes from `letter` the superscript that is no exponent."""
        if label := self.label(letter):
            letter.parts += ["sup", label]
            letter.superscript = ()
        self.settle_prime(letter, cursor)
        read = self.indexed(letter)
        plain = read.name
        if (value := self.standard_value(plain, letter, cursor)) is not None:
            return value
        has_arguments = self.has_arguments(plain, letter, cursor, start)
        if not has_arguments:
            self.settle_transpose(letter, read.term, cursor)
        is_an_index = self.is_an_index(plain, letter, has_arguments=has_arguments)
        if plain in CONSTANTS and not (has_arguments or is_an_index):
            is_usual = plain in self.notation.standard
            return CONSTANTS[plain] if is_usual else names.as_a_variable(plain)
        is_opaque = False
        if is_an_index:
            script, letter.superscript = letter.superscript, ()
            is_marked = len(script) == 1 and is_group(script[0], "(")
            is_opaque = not (is_marked or has_arguments or self.is_array(plain))  # A power?
            self.add_script(read, "^", script[0].items if is_marked else script)
        elif has_arguments and texts(letter.superscript) == ["-", "1"]:
            read.base, letter.superscript, is_opaque = read.base + "_inverse", (), True
        elif not has_arguments and not any(map(str.isalpha, flat(letter.superscript))):
            self.notation.note(plain, Usage.ALONE)
        if has_arguments:
            if _OPERATIONS.isdisjoint(texts(cursor.peek().items)) and not self.is_guessing:
                self.notation.note(plain, Usage.APPLIED)
            self.add_arguments(read, cursor.take())
            if is_a_point(cursor.peek(), cursor.peek(1)):  # Its value is a function.
                self.add_arguments(read, cursor.take())
        if read.arguments and not self.is_guessing:
            seen = self.notation.letters.setdefault(read.name, [set() for _ in read.arguments])
            for letters, argument in zip(seen, read.arguments, strict=True):
                letters.update(argument.names if len(argument.names) == 1 else ())
        if (has_arguments or is_opaque) and read.name not in self.notation.entries:
            is_derived = has_arguments and "prime" in letter.parts
            self.notation.entries[read.name] = replace(
                self.notation.entry(read.name),
                hidden=(letter.parts[0],),
                is_opaque=is_opaque or is_derived,
                derivative_of=read.name.replace("_prime", "", 1) if is_derived else "",
            )
        return self.of_a_set_of_outcomes(read) if has_arguments and read.arguments else read.term

    def of_a_set_of_outcomes(self, read: Indexed) -> Term:
        """`p(S)` is a sum, if `p` is a law."""
        slot, subject = TableSlot(read.name, len(read.arguments)), name_of(read.arguments[-1])
        if slot not in self.notation.ranges.laws or subject not in ("A", "B", "E", "S"):
            return read.term
        index = fresh("x", {*self.indices, *read.term.names})
        each = applied(read.name, [*read.arguments[:-1], index])
        with self.binding([Symbol(subject)]):  # Another set may take its place.
            inside = call("indicator", self.belongs(index, [Token(subject)]))
        return call("sum", inside * each, index, *self.notation.range_of([slot]))

    def indexed(self, letter: WrittenLetter) -> Indexed:
        read = Indexed(letter.base)
        self.add_script(read, "_", letter.subscript)
        return read

    def is_array(self, name: str) -> bool:
        return self.notation.shape(name) not in (None, Rank.NUMBER) or names.is_a_vector(name)

    def settle_prime(self, letter: WrittenLetter, cursor: Cursor) -> None:
        """A prime is a transpose between two vectors, and on any array once the text has `X'X`."""
        if letter.parts[-1] != "prime":
            return
        read = self.indexed(replace(letter, parts=letter.parts[:-1]))
        is_vector = self.notation.shape(read.name) is Rank.VECTOR or names.is_a_vector(read.name)
        if Habit.PRIMES_TRANSPOSE in self.notation.habits:
            is_a_function = self.notation.has(read.name, Usage.APPLIED)
            is_transposed = is_vector or (names.is_capital(read.name) and not is_a_function)
        else:
            is_transposed = is_vector and self.transposes(read.term, [Token("'")], cursor.peek())
            is_transposed &= cursor.peek().text != "(" and not letter.superscript
        if is_transposed:
            letter.parts.pop()
            letter.is_transposed = True

    def add_script(self, read: Indexed, mark: str, script: Items) -> None:
        if not script:
            return
        pieces, signs = self.pieces(script)
        layout = ""
        for sign, piece in zip(["", *signs], pieces, strict=True):
            if self.is_a_label(piece) and (label := names.spelling(piece)):
                read.base += "_" + ("sup_" if mark == "^" else "") + label
            else:
                layout += sign * bool(layout) + "#"
                read.arguments.append(self.argument(piece))
        read.layout += mark + layout if layout else ""

    def add_arguments(self, read: Indexed, bracket: Token) -> None:
        pieces, signs = self.listed(unbraced(bracket.items))
        if len(first := members(pieces[0])) > 1:  # `\ell((x, y), h)`
            pieces[:1], signs = first, [","] * (len(first) - 1) + signs
        marks = [names.BLANK if texts(piece) == [r"\cdot"] else "#" for piece in pieces]
        read.layout += "(" + "".join(x + y for x, y in zip(["", *signs], marks, strict=True)) + ")"
        pieces = [piece for piece in pieces if texts(piece) != [r"\cdot"]]
        if marks.count(names.BLANK) == 1:
            self.notation.declared[read.name] = Rank.VECTOR
        is_usual = "pi" in self.notation.standard  # Then `f(\pi)` is at the constant.
        read.arguments += [
            self.expression(piece) if is_usual and texts(piece) == ["pi"] else self.argument(piece)
            for piece in pieces
        ]

    def is_a_label(self, piece: Items) -> bool:
        if len(piece) < 3 and not set(self.indices).isdisjoint(texts(piece)):
            return False
        spelled = "".join(texts(piece))
        is_a_sign = len(piece) == 1 and not spelled.isalnum() and not piece[0].close
        is_random = spelled in _RANDOM_LABELS and not self.notation.has(spelled, Usage.INDEX)
        return is_a_sign or is_random or is_a_word(piece)

    def argument(self, piece: Items) -> Term:
        if texts(piece) in (["e"], ["pi"]):
            return names.as_a_variable(piece[0].text)
        if len(piece) == 1 and piece[0].text in COUNTERS:  # The commonest case, so it is quick.
            self.notation.note(piece[0].text, Usage.ALONE)
            return Symbol(piece[0].text)
        if len(piece) > 2 and all(x.text.isupper() and not x.gap for x in piece):
            return Symbol("".join(texts(piece)))  # The name of an algorithm.
        try:
            return self.expression(piece)
        except Unreadable:
            return self.opaque(piece)

    def is_an_index(self, name: str, letter: WrittenLetter, *, has_arguments: bool) -> bool:
        r"""The superscripts of `V^\pi`, `x^{(t)}` and the iterate `x^t` are no exponents."""
        script, shape = letter.superscript, self.notation.shape(name)
        if not script or name == "e":
            return False
        spelled = "".join(flat(script))
        is_raised = any(self.notation.has(x, Usage.RAISED) for x in (name, letter.parts[0]))
        if len(script) == 1 and is_group(script[0], "("):
            is_a_power = shape is Rank.NUMBER and len(script[0].items) > 1
            return not is_a_power and (_OPERATIONS - {"+", "-"}).isdisjoint(flat(script))
        if not any(map(str.isalpha, flat(script))):
            return (shape is Rank.VECTOR or is_raised) and spelled in ("0", "1")
        is_a_policy = "pi" in (script[0].text, letter.parts[0]) and spelled not in ("d", "n")
        is_a_policy &= "/" not in spelled and "-" not in spelled
        if has_arguments or is_a_policy or shape is Rank.VECTOR or "," in texts(script):
            return True
        if self.notation.shape(spelled) is Rank.VECTOR:
            return True
        if not _NEAR_A_COUNTER.fullmatch(spelled) or name in self.indices:
            return False
        if spelled.endswith("*"):
            self.notation.note(name, Usage.RAISED)
        if is_raised or spelled.endswith("*"):
            return True
        if name in ITERATES or names.layout(name):
            return shape is not Rank.NUMBER
        return not (self.notation.has(name, Usage.ALONE) or shape or name in self.bare)

    def has_arguments(self, name: str, letter: WrittenLetter, cursor: Cursor, start: int) -> bool:
        """Whether the bracket after a name holds arguments, and not a second factor."""
        notation, bracket, stem = self.notation, cursor.peek(), letter.parts[0]
        if not is_bracket(bracket) or letter.is_transposed or not bracket.items:
            return False
        inside = unbraced(bracket.items)
        signs, is_raised = set(texts(inside)), cursor.peek(1).text == "^"
        is_a_counter = bool(_NEAR_A_COUNTER.fullmatch("".join(flat(inside))))
        if signs & symbols.RELATIONS or any(x.text in SEPARATORS and not x.close for x in inside):
            return True
        if texts(letter.superscript) in (["T"], ["t"], ["-", "1"]) and self.is_array(name):
            return False
        if bracket.text == "[" and is_a_counter and (len(inside) == 1 or self.is_array(name)):
            return True
        if name in CONSTANTS:
            is_lone = signs.isdisjoint(_OPERATIONS) and bracket.text == "(" and not is_raised
            return is_lone and (name == "pi" or not letter.superscript)
        if signs & {"+", "-"} and f" {latex(cursor.since(start))} " in latex([bracket]):
            return stem in FUNCTION_LETTERS  # No function is its own argument: `p(1-p)`.
        is_applied = notation.has(name, Usage.APPLIED)
        is_named = stem not in symbols.GREEK and len(stem) > 2  # Such as `Proj`.
        is_named &= not (letter.subscript and texts(inside[:2]) in (["1", "+"], ["1", "-"]))
        is_function = is_applied or is_named or stem in FUNCTION_LETTERS
        is_a_coefficient = stem in _COEFFICIENTS and not notation.has(name, Usage.DEFINED)
        if is_a_coefficient and signs & {"+", "-"} and not (is_a_counter and is_applied):
            return False
        is_a_value = notation.shape(name) in (Rank.NUMBER, Rank.MATRIX) or name in self.indices
        is_bare = name == stem and stem in self.bare
        is_defined = notation.has(name, Usage.DEFINED) and notation.shape(name) is not Rank.MATRIX
        if is_applied and not is_bare and (is_defined or stem in FUNCTION_LETTERS):
            return name not in self.indices or stem in FUNCTION_LETTERS
        if name in self.indices and stem in FUNCTION_LETTERS and signs.isdisjoint(_OPERATIONS):
            return True  # `\sup_f f(x)`
        if signs.isdisjoint(_OPERATIONS):
            # Nobody brackets a lone factor, except to raise it: this is `N_i(n)`.
            is_a_run = len(inside) > 1 and all(map(str.isalnum, signs))
            is_a_run |= notation.shape(name) is Rank.MATRIX and "^" in signs and len(inside) > 3
            is_a_factor = is_a_run or bracket.text != "(" or (is_raised and name == stem)
            if not is_a_factor or not (is_a_value or (is_bare and not is_function)):
                return True
        elif is_function and (not is_a_value or (is_a_counter and name != stem)):
            return True
        elif not (is_a_value or is_bare or notation.has(name, Usage.ALONE) or letter.superscript):
            return bracket.text == "(" and self.forks.other_way()
        return is_applied and not (is_bare and is_a_value) and not self.forks.other_way()
