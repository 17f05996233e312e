"""Reads the plain claim language."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from fractions import Fraction
from itertools import pairwise
from typing import NoReturn

from bounds.language.elaboration import SETS
from bounds.language.tokens import Lexeme, tokens
from bounds.terms import RELATIONS, Apply, Chain, Number, Symbol, Term, heads, is_a, is_formula
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Unreadable
from bounds.terms.printer import BINDING
from bounds.vocabulary.functions import FUNCTIONS
from bounds.vocabulary.laws import LAWS, Law
from bounds.vocabulary.linear_algebra import OPERATIONS
from bounds.vocabulary.policies import POLICIES, Policy
from bounds.vocabulary.registering import head_of

LONGEST_TEXT = 20_000
DEEPEST_TERM = 150
MOST_INDICES = 4
MOST_DIGITS = 2_000  # In a number, counting the zeros that its exponent stands for.

_SIGNATURES = {
    **{
        head: ("formula" if fold.is_quantifier else "body", "index", "low", "high")
        for head, fold in BINDERS.items()
    },
    **{
        head: ("x", "y")[: len(next(iter(operation.sorts)))]
        for head, operation in OPERATIONS.items()
        if not head.startswith("norm_")
    },
    "indicator": ("formula",),
    "O": ("expression",),
    "P": ("event",),
    "E": ("expression",),
    "Var": ("expression",),
    "Cov": ("x", "y"),
    "mean": ("variable", "n"),
    "total": ("variable", "n"),
    "maximum": ("variable", "n"),
    "regret": ("policy", "[arms]", "n"),
    "pulls": ("policy", "[arms]", "n", "i"),
}
_HINTS = {
    "|": "write abs(x) for |x|",
    "!": "write factorial(n) for n!",
    "\\": "LaTeX must start and end with $",
    "{": "group with round brackets",
    "[": "group with round brackets, and write two indices as w[t, i]",
    "&": "join relations with `and`",
    ",": "write one relation at a time, and decimals with a point",
    "=": "the relations are < <= > >= = and !=",
}


def parse(source: str) -> Term:
    """Read an expression or a formula."""
    if len(source) > LONGEST_TEXT:
        raise Unreadable(f"too long: the limit is {LONGEST_TEXT:,} characters")
    return _Parser(source).entire()


def _roles(head: str) -> tuple[str, ...] | None:
    """The arguments of a head that makes a number."""
    return FUNCTIONS[head].parameters if head in FUNCTIONS else _SIGNATURES.get(head)


class _Parser:
    def __init__(self, source: str) -> None:
        self.source = source
        self.stream = tokens(source)
        self.token = next(self.stream)
        self.nesting = 0
        self.depths: dict[Term, int] = {}

    def fail(self, message: str, at: Lexeme | None = None) -> NoReturn:
        raise Unreadable(message, self.source, (at or self.token).column)

    def advance(self) -> Lexeme:
        passed, self.token = self.token, next(self.stream, self.token)
        return passed

    def accept(self, sign: str) -> bool:
        found = self.token[:2] == ("sign", sign)
        if found:
            self.advance()
        return found

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            self.unexpected(f"`{sign}`")

    def unexpected(self, wanted: str) -> NoReturn:
        kind, text, _ = self.token
        if kind in ("name", "number") or text == "(":
            self.fail("missing operator: write a product with *, as in 2*n")
        found = f"`{text if text.isprintable() else ascii(text)}`" if text else "the end"
        hint = f": {_HINTS[text]}" if text in _HINTS else ""
        self.fail(f"expected {wanted}, found {found}{hint}")

    def build(self, head: str, args: Iterable[Term], kind: type[Apply] = Apply) -> Apply:
        term = kind(head, args)
        self.depths[term] = 1 + max((self.depths.get(arg, 0) for arg in term.args), default=0)
        self.limit(self.depths[term])
        return term

    def limit(self, depth: int) -> None:
        if depth > DEEPEST_TERM:
            self.fail(f"too deep: the limit is {DEEPEST_TERM} nested brackets or operations")

    def entire(self) -> Term:
        term = self.term()
        if self.token.kind != "end":
            self.unexpected("an operator")
        return term

    def term(self, binding: int = 0) -> Term:
        """Read as far as operators bind tighter than `binding`."""
        self.nesting += 1
        self.limit(self.nesting)
        start = self.token
        left = self.prefix()
        while self.token.kind == "sign" and BINDING.get(self.token.text, 0) > binding:
            if self.token.text == "not":
                break
            self.require(left, start, formula=self.token.text in ("and", "or"))
            left = self.infix(left, start)
        self.nesting -= 1
        return left

    def require(self, term: Term, start: Lexeme, *, formula: bool) -> Term:
        if is_formula(term) != formula:
            self.fail("expected a relation" if formula else "a relation is not a number", start)
        return term

    def operand(self, binding: int = 0, *, formula: bool = False) -> Term:
        start = self.token
        return self.require(self.term(binding), start, formula=formula)

    def infix(self, left: Term, start: Lexeme) -> Term:
        sign = self.token.text
        binding = BINDING[sign]
        if sign in RELATIONS:
            return self.chain(left)
        if sign in ("and", "or"):
            parts = [left]
            while self.accept(sign):
                parts.append(self.operand(binding, formula=True))
            return self.build(sign, parts)
        self.advance()
        if sign == "in":
            return self.membership(left, start)
        if sign == "~":
            return self.declaration(left, start)
        return self.build(sign, [left, self.operand(binding - (sign == "^"))])

    def membership(self, left: Term, start: Lexeme) -> Term:
        if (name := self.token.text) not in ("Integers", *SETS):
            sets = ", ".join(("Integers", *SETS))
            self.fail(f"a name can be declared in {sets}; write a range as 0 < x <= 1")
        self.advance()
        if name == "Integers":
            return self.build("integer", [left])
        return self.build("in", [self.name(left, start), Apply(name)])

    def declaration(self, left: Term, start: Lexeme) -> Term:
        is_entry = is_a(left, "at")
        if self.token.text != "Conditionally":
            return self.build("~", [left if is_entry else self.name(left, start), self.law()])
        if not is_entry:
            self.fail("only a sequence has a past: write D[t] ~ Conditionally(...)", start)
        return self.build("~", [left, self.application(self.advance().text, ("law",))])

    def entry(self, name: Lexeme) -> Term:
        if name.text.islower() and name.text in FUNCTIONS and name.text != "kl":
            self.fail(f"a function takes its argument in round brackets, as in {name.text}(x)")
        self.expect("[")
        indices = self.sequence(self.term)
        if any(map(is_formula, indices)):
            self.fail("an index is a number; a probability is written P(...)", name)
        if len(indices) > MOST_INDICES:
            self.fail(f"too many indices: the limit is {MOST_INDICES}", name)
        self.expect("]")
        return self.build("at", [Symbol(name.text, arity=len(indices)), *indices])

    def chain(self, first: Term) -> Term:
        sides, signs = [first], []
        while self.token.text in RELATIONS:
            signs.append(self.advance().text)
            sides.append(self.operand(BINDING["<"]))
        links = [self.build(*link) for link in zip(signs, pairwise(sides), strict=True)]
        return links[0] if len(links) == 1 else self.build("and", links, Chain)

    def prefix(self) -> Term:
        if self.accept("-"):
            return self.build("neg", [self.operand(BINDING["neg"])])
        if self.accept("+"):
            return self.operand(BINDING["neg"])
        if self.accept("not"):
            return self.build("not", [self.operand(BINDING["not"], formula=True)])
        if self.accept("("):
            inner = self.term()
            self.expect(")")
            return inner
        if self.token.kind not in ("number", "name"):
            self.unexpected("a number, a name or `(`")
        token = self.advance()
        if token.kind == "number":
            return self.number(token)
        if self.token.text == "[":
            return self.entry(token)
        if self.token.text != "(":
            return Apply(token.text) if token.text in ("pi", "e") else Symbol(token.text)
        head = "log" if token.text == "ln" else token.text
        if (roles := _roles(head)) is None:
            if head in LAWS or head in POLICIES:
                self.fail(f"{head}(...) is not a number", token)
            meant = f"a product is {head}*(...), and a term of a sequence is {head}[...]"
            hint = _suggestion(head, [*FUNCTIONS, *_SIGNATURES])
            self.fail(f"unknown function `{head}`{hint} ({meant})", token)
        return self.application(head, roles, head in FUNCTIONS and FUNCTIONS[head].variadic)

    def number(self, token: Lexeme) -> Term:
        exponent = token.text.lower().partition("e")[2] or "0"
        if len(token.text) > MOST_DIGITS or abs(int(exponent)) > MOST_DIGITS:
            self.fail(f"too many digits: the limit is {MOST_DIGITS:,}; write 10^n", token)
        return Number(Fraction(token.text), token.text)

    def name(self, term: Term, start: Lexeme) -> Term:
        if not isinstance(term, Symbol):
            self.fail("expected a name (`e` and `pi` are constants)", start)
        return term

    def law(self) -> Term:
        return self.member(LAWS, "law")

    def member(self, records: Mapping[str, Law] | Mapping[str, Policy], noun: str) -> Term:
        start = self.token
        if (head := head_of(start.text, records)) not in records:
            self.fail(f"expected a {noun}{_suggestion(start.text, records)}")
        self.advance()
        term = self.application(head, records[head].parameters)
        lists = {len(arg.args) for arg in term.args if is_a(arg, "list")}
        if len(lists) > 1:
            self.fail(f"{term.head} needs one probability for each value", start)
        return term

    def sequence(self, item: Callable[[], Term]) -> list[Term]:
        found = [item()]
        while self.accept(","):
            found.append(item())
        return found

    def argument(self, role: str) -> Term:
        start = self.token
        if role.startswith("["):
            self.expect("[")
            members = self.sequence(self.law if role == "[arms]" else self.operand)
            self.expect("]")
            return self.build("list", members)
        if role == "policy":
            return self.member(POLICIES, "policy")
        if role == "law":
            return self.law()
        term = self.operand(formula=role in ("event", "formula"))
        return self.name(term, start) if role in ("index", "variable") else term

    def condition(self, head: str) -> Term:
        if head == "E" and self.token.text == "past":
            return self.application(self.advance().text, ("t",))
        return self.operand(formula=head == "P")

    def norm(self, vector: Term) -> tuple[str, list[Term]]:
        start, kind = self.token, self.operand()
        named = {Number(1): "norm_1", Number(2): "norm", Symbol("inf"): "norm_inf"}
        if kind in named:
            return named[kind], [vector]
        if not kind.names and "identity" not in heads(kind):
            self.fail("the norms are norm(x), norm(x, 1), norm(x, inf) and norm(x, V)", start)
        return "norm_by", [vector, kind]

    def application(self, head: str, roles: tuple[str, ...], variadic: bool = False) -> Apply:
        usage = f"write {head.partition('/')[0]}({', '.join(roles)})"
        if not self.accept("("):
            self.fail(usage)
        if variadic:
            args = self.sequence(self.operand)
        else:
            args = []
            for role in roles:
                if self.token.text == ")":
                    self.fail(f"too few arguments: {usage}")
                if args:
                    self.expect(",")
                args.append(self.argument(role))
            if head in ("P", "E") and self.accept("|"):
                head, args = f"{head}|", [*args, self.condition(head)]
            elif head == "norm" and self.accept(","):
                head, args = self.norm(args[0])
            elif (longer := f"{head}/{len(args) + 1}") in LAWS and self.accept(","):
                head, args = longer, [*args, self.operand()]
            if self.token.text == "," or (not roles and self.token.text != ")"):
                self.fail(f"too many arguments: {usage}")
        self.expect(")")
        return self.build(head, args)


def _suggestion(word: str, known: Iterable[str]) -> str:
    by_case = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_case, n=1)
    return f"; did you mean `{by_case[close[0]]}`?" if close else ""
