"""The grammar of numbers."""

import re
from abc import abstractmethod
from fractions import Fraction

from bounds.readers.cursor import Cursor, is_group, texts
from bounds.readers.groups import COMMA_IN_DOUBT, flat
from bounds.readers.parts import Parts, is_digit
from bounds.terms import Number, Term
from bounds.terms.errors import Unreadable

MAX_DIGITS = 1000


class Numerals(Parts):
    @abstractmethod
    def primary(self, cursor: Cursor) -> Term: ...

    def number(self, cursor: Cursor) -> Term:
        digits = ""
        while True:
            token, ahead = cursor.peek(), [cursor.peek(1), cursor.peek(2)]
            if (
                is_digit(token)
                and digits[-1:].isdigit()
                and token.gap
                and not all(map(is_digit, ahead))
            ):
                raise Unreadable(f"an operator is missing after {digits}")
            if is_digit(token) or (token.text == "." and "." not in digits and is_digit(ahead[0])):
                digits += cursor.take().text
            elif is_group(token, "{") and texts(token.items) == [","] and is_digit(ahead[0]):
                digits += ","
                cursor.take()
            else:
                break
        digits = self.without_commas(digits) if "," in digits else digits
        if cursor.peek().text == COMMA_IN_DOUBT:
            raise Unreadable(f"ambiguous: the comma after {digits} may be decimal, or part a list")
        if len(digits) > MAX_DIGITS:
            raise Unreadable(f"a number has more than {MAX_DIGITS:,} digits")
        number = Number(Fraction(digits), digits if "." in digits else "")
        following = "".join(flat(cursor.items[cursor.at : cursor.at + 7]))
        if following[:2] == "e-" and following[2:3].isdigit() and (digits == "1" or "." in digits):
            raise Unreadable(rf"write {digits} \cdot 10^{{-k}}: in LaTeX, `e` is Euler's number")
        if cursor.peek().text == r"\frac" and "." not in digits:
            parts = [flat([cursor.peek(step)]) for step in (1, 2)]
            is_mixed = all(text.isdigit() or text in "{}" for part in parts for text in part)
            if is_mixed and self.forks.other_way():
                return number + self.primary(cursor)
        return number

    def without_commas(self, digits: str) -> str:
        """`0,125` has a decimal comma, `10,000` has none, and `1,645` may have either."""
        is_decimal = re.fullmatch(r"\d+,\d+", digits)
        if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits) and not (
            is_decimal and not digits.endswith(",000") and self.forks.other_way()
        ):
            return digits.replace(",", "")
        if not is_decimal:
            raise Unreadable(f"cannot read the number `{digits}`")
        return digits.replace(",", ".")
