"""The grammar of what starts with a letter: a name, or a notation such as a gradient."""

import re

from bounds.readers import names, symbols
from bounds.readers.cursor import Cursor, Items, is_bracket, is_group, texts
from bounds.readers.entries import applied, name_of
from bounds.readers.groups import flat, latex
from bounds.readers.indexing import ITERATES, Indexed, Scripts
from bounds.readers.letters import WrittenLetter
from bounds.readers.notation import Rank, Usage
from bounds.readers.parts import end_of_product
from bounds.readers.tokens import Gap, Token
from bounds.terms import EULER, ZERO, Lambda, Sort, Symbol, Term, call, equal
from bounds.terms.errors import Unreadable

_ASYMPTOTIC = frozenset(("O", "o", "Omega", "omega", "Theta"))
_DERIVATIVES = {
    (r"\nabla", False): ("gradient", Rank.VECTOR),
    (r"\nabla", True): ("hessian", Rank.MATRIX),
    (r"\partial", False): ("partial", None),
    (r"\partial", True): ("second_partial", None),
}
_DIAGONAL = re.compile(r"\( \\?[a-z]+(?: _ t)? \)")


class Values(Scripts):
    def named(self, cursor: Cursor) -> Term:
        start = cursor.at
        if cursor.peek().text in (r"\nabla", r"\partial"):
            return self.derived(cursor)
        if cursor.peek().text in symbols.OPERATORS or cursor.peek().text in symbols.EXTREMA:
            return self.operator(cursor)
        letter = self.letter(cursor)
        if self.is_an_increment(letter, cursor.peek()):
            letter = self.letter(cursor)
            letter.parts.append("step")
        following, written = cursor.peek(), cursor.since(start)
        if head := self.quantity_head(letter.parts, letter.subscript, following):
            return self.quantity(head, cursor, written, letter.subscript, letter.superscript)
        has_one_argument = is_group(following, "(") and "," not in texts(following.items)
        is_defined = self.notation.has(letter.base, Usage.DEFINED)
        if (
            letter.parts[0] in _ASYMPTOTIC
            and has_one_argument
            and not (letter.subscript or is_defined)
        ):
            if letter.base not in ("O", "O_cal"):
                raise Unreadable("an asymptotic term has no value")
            return call("O", self.expression(cursor.take().items))
        if letter.parts[0] in "01":
            if letter.parts[0] == "1" and not self.notation.in_document:
                raise Unreadable(
                    "the claim language has no vector of ones: write a sum of coordinates"
                )
            term = (
                ZERO if letter.parts[0] == "0" else self.shaped([Token("1")], Rank.VECTOR, "ones")
            )
            self.settle_transpose(letter, term, cursor)
        elif not self.notation.in_document:
            term = self.in_a_claim(letter, cursor, start)
        elif (known := self.of_laws(written, following)) is not None:
            cursor.take()
            return known
        else:
            special = self.special(letter, cursor)
            term = self.in_a_document(letter, cursor, start) if special is None else special
        if letter.superscript:
            term = self.power(term, self.expression(letter.superscript))
        return call("transpose", term) if letter.is_transposed else term

    def is_an_increment(self, letter: WrittenLetter, following: Token) -> bool:
        r"""Whether it is the `\Delta` of `\Delta x`."""
        is_alone = letter == WrittenLetter(["Delta"]) and following.gap != Gap.TYPESET
        is_a_number = self.notation.has("Delta", Usage.NUMBER)
        return (
            is_alone
            and following.text in ITERATES
            and self.notation.in_document
            and not is_a_number
        )

    def eigenvalue(self, letter: WrittenLetter, bracket: Token) -> Term:
        r"""`\lambda_{\min}(A)` or `\lambda_{\max}(A)`."""
        extreme = "".join(texts(letter.subscript)).lstrip("\\")
        term = applied(f"lambda_{extreme}:(#)", [call("matrix", self.expression(bracket.items))])
        matrix = Symbol("#0", Sort.MATRIX)
        scaled = applied(name_of(term), [matrix]) * call("identity")
        facts = Lambda((matrix,), scaled <= matrix if extreme == "min" else matrix <= scaled)
        assumption = "a matrix whose eigenvalues are compared is symmetric"
        self.notation.amend(name_of(term), is_opaque=True, facts=facts, assumption=assumption)
        self.notation.declared[name_of(term)] = Rank.NUMBER
        return term

    def sign(self, argument: Term) -> Term:
        """Authors disagree on its value at 0."""
        term = applied("sign:(#)", [argument])
        self.notation.describe(
            term, lambda s, x: equal(s * x, call("abs", x)) & (call("abs", s) <= 1)
        )
        return term

    def derived(self, cursor: Cursor) -> Term:
        r"""`\nabla f(x)` and `\partial_i f(x)` are values of unknown functions, as `f(x)` is."""
        start, sign = cursor.at, cursor.take().text
        scripts = self.scripts(cursor)
        title, shape = _DERIVATIVES[sign, "^" in scripts]
        below, text = scripts.get("_", ()), cursor.peek().text
        is_a_name = text.isalpha() or text in symbols.ACCENTS or text == r"\mathcal"
        if is_a_name and self.notation.in_document and texts(scripts.get("^", ())) in ([], ["2"]):
            letter = self.letter(cursor)
            if is_bracket(cursor.peek()) and not letter.is_transposed and letter.base not in "EP":
                read = self.indexed(letter)
                self.notation.note(read.name, Usage.APPLIED)
                self.add_script(read, "^", letter.superscript)
                self.add_arguments(read, cursor.take())
                return self.value_of_a_derivative(read, title, shape, below)
        elif title == "gradient" and (score := self.score(cursor, start)) is not None:
            return score
        elif title == "gradient" and len(below) == 1 and is_bracket(cursor.peek()):
            body, point = self.expression(cursor.take().items), Symbol(below[0].text)
            is_whole = cursor.peek().text in ("", "+", "-") and self.notation.in_document
            if is_whole and self.shows_all_of(point.name, body) and not self.is_hidden(point, body):
                return call("gradient", body, point)
        cursor.at = end_of_product(cursor.items, start)
        return self.shaped(cursor.since(start), shape)

    def score(self, cursor: Cursor, start: int) -> Term | None:
        r"""`\nabla \log p(x)` is `\nabla p(x) / p(x)`."""
        at, command = cursor.at, cursor.peek().text
        is_natural = command in symbols.LOGARITHMS and self.log_base(command) == EULER
        if is_natural and cursor.peek(1).text.isalpha() and self.notation.in_document:
            cursor.take()
            value, written = self.named(cursor), cursor.since(at + 1)
            if name_of(value) and is_bracket(written[-1]) and cursor.peek().text != "^":
                return self.expression([*cursor.items[start:at], *written]) / value
        cursor.at = at
        return None

    def value_of_a_derivative(
        self, read: Indexed, title: str, shape: Rank | None, below: Items
    ) -> Term:
        sign = r"\partial" if "partial" in title else r"\nabla"
        sign += "^2" * (title in ("hessian", "second_partial"))
        written, letters = names.as_latex(read.name), [x for x in flat(below) if x.isalpha()]
        is_a_coordinate = title in ("gradient", "partial") and letters[:1] in (["i"], ["j"])
        points = [names.stem(name_of(x)) for x in read.arguments[-1:]]
        is_the_point = letters == points and shape is not None
        if is_a_coordinate or (is_the_point and read.layout.endswith("(#)")):
            title, shape = ("gradient", Rank.VECTOR) if is_a_coordinate else (title, shape)
            index, below = below, ()
        hidden = {names.stem(read.base), *filter(str.isalpha, flat(below))}
        read.base += "_" + "_".join(filter(None, (title, names.spelling(below))))
        sign += f"_{{{latex(below)}}}" * bool(below)
        self.notation.amend(
            read.name, latex=f"{sign} {written}", is_opaque=True, hidden=(*sorted(hidden),)
        )
        self.notation.declared |= {read.name: shape} if shape else {}
        return self.entry_of(read.term, [self.expression(index)]) if is_a_coordinate else read.term

    def shaped(self, items: Items, shape: Rank | None, stem: str = "Term") -> Term:
        term = self.opaque(items, stem)
        self.notation.declared |= {name_of(term): shape} if shape else {}
        return term

    def special(self, letter: WrittenLetter, cursor: Cursor) -> Term | None:
        """An eigenvalue, a diagonal matrix or a sign."""
        is_extreme = "".join(texts(letter.subscript)).lstrip("\\") in ("min", "max")
        if letter.base == "lambda" and is_extreme and _has_a_matrix(cursor.peek()):
            return self.eigenvalue(letter, cursor.take())
        if letter.base in ("diag", "Diag") and _DIAGONAL.fullmatch(latex([cursor.peek()])):
            return call("diag", self.expression(cursor.take().items))
        if letter.base in ("sign", "sgn") and is_bracket(cursor.peek()):
            return self.sign(self.expression(cursor.take().items))
        return None


def _has_a_matrix(bracket: Token) -> bool:
    is_named = any(
        x[0].isupper() or x in (r"\nabla", r"\top", r"\sum") for x in flat(bracket.items)
    )
    return is_bracket(bracket) and is_named
