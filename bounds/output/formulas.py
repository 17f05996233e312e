"""Typesets terms as an author would: in their order, with no needless brackets."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from itertools import zip_longest

from bounds.language.domains import in_range, is_function
from bounds.language.sorts import sort_of
from bounds.terms import (
    FALSE,
    TRUE,
    Apply,
    Binder,
    Call,
    Chain,
    Number,
    Phrase,
    Sort,
    Symbol,
    Term,
    call,
    fresh,
    heads,
    is_formula,
    is_infinite,
    subterms,
)
from bounds.terms.binders import BINDERS
from bounds.terms.errors import Refused
from bounds.terms.printer import ATOM, BINDING, binding, is_declaration, rational
from bounds.vocabulary.functions import FUNCTIONS
from bounds.vocabulary.laws import LAWS, items
from bounds.vocabulary.linear_algebra import OPERATIONS

SIGNS = {
    "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "=": "=", "!=": r"\ne", "~": r"\sim",
    "+": "+", "-": "-", "and": r"\text{ and }", "or": r"\text{ or }", "implies": r"\implies",
}  # fmt: skip
_GREEK = (
    "alpha", "beta", "gamma", "delta", "epsilon", "varepsilon", "zeta", "eta", "theta", "vartheta",
    "iota", "kappa", "lambda", "mu", "nu", "xi", "pi", "rho", "varrho", "sigma", "tau", "upsilon",
    "phi", "varphi", "chi", "psi", "omega", "ell", "Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi",
    "Sigma", "Upsilon", "Phi", "Psi", "Omega",
)  # fmt: skip
_NICKNAMES = {"eps": "varepsilon", "lam": "lambda"}
_ACCENTS = {
    **{accent: accent for accent in ("hat", "bar", "tilde", "check", "dot", "vec")},
    "bf": "mathbf", "bb": "mathbb", "cal": "mathcal", "frak": "mathfrak",
}  # fmt: skip
_MARKS = {"star": r"\star", "prime": r"\prime", "dagger": r"\dagger"}
_SUM, _PRODUCT = BINDING["+"], BINDING["*"]
_BIG_OPERATORS = (*BINDERS, "total", "maximum")
KINDS = {"Random": "random", "Predictable": "predictable", "Functions": "a function"}
_SETS = {
    "Vectors": r"\mathbb{R}^d", "Matrices": r"\mathbb{R}^{d \times d}",
    "PositiveDefinite": r"\mathbb{S}^d_{++}",
}  # fmt: skip
_TALL = re.compile(r"\\(frac|sum|prod|int|binom|left|max_|min_)")
_OPEN = re.compile(r"\\(log|exp|sum|prod|int|max_|min_|sqrt)")
_CLOSING = {
    "(": ")", "[": "]", r"\{": r"\}",
    r"\lVert": r"\rVert", r"\langle": r"\rangle",
    r"\lvert": r"\rvert", r"\lceil": r"\rceil", r"\lfloor": r"\rfloor",
}  # fmt: skip


def _word(word: str, font: str) -> str:
    word = _NICKNAMES.get(word, word)
    if word in _GREEK:
        return f"\\{word}"
    return word if len(word) == 1 or word.isdigit() else f"\\{font}{{{word}}}"


def _script(sign: str, tex: str) -> str:
    return f"{sign}{tex}" if len(tex) == 1 else f"{sign}{{{tex}}}"


def symbol(name: str, extra: Iterable[str] = ()) -> str:
    """`mu_hat_n` is `\\hat\\mu_n`. `extra` holds further subscripts."""
    match = re.fullmatch(r"([A-Za-z]+)(\d*)((?:_[A-Za-z0-9]+)*)", name)
    if match is None:
        tex = r"\mathit{" + re.sub(r"[^A-Za-z0-9]", r"\\_", name) + "}"
        parts = []
    else:
        tex = _word(match[1], "mathit")
        parts = [part for part in (match[2], *match[3].split("_")) if part]
    for accent in (_ACCENTS[part] for part in parts if part in _ACCENTS):
        tex = f"\\{accent}" + (tex if tex[1:] in _GREEK else f"{{{tex}}}")
    below = [_word(part, "mathrm") for part in parts if part not in (*_ACCENTS, *_MARKS)]
    above = [_MARKS[part] for part in parts if part in _MARKS]
    for sign, scripts in (("_", ",".join((*below, *extra))), ("^", "".join(above))):
        tex += _script(sign, scripts) if scripts else ""
    return tex


def fenced(tex: str, opening: str = "(") -> str:
    closing = _CLOSING[opening]
    if _TALL.search(tex):
        return rf"\left{opening} {tex} \right{closing}"
    return f"{opening}{' ' * opening[-1].isalpha()}{tex}{closing}"


def _filled(template: str, args: list[str]) -> str:
    return re.sub(r"#(\d)", lambda slot: args[int(slot[1]) - 1], template)


def clauses(formula: Term) -> list[Term]:
    """The parts of a conjunction, with chains left whole."""
    if isinstance(formula, Call) and formula.head == "and" and formula.args:
        return [clause for part in formula.args for clause in clauses(part)]
    return [formula]


def _binding(term: Term) -> int:
    """A quantifier is set as words after its body, so it binds less than any sign."""
    return 0 if isinstance(term, Binder) and is_formula(term) else binding(term)


def _is_matrix(term: Term) -> bool:
    with suppress(Refused):  # What is shown of a proof need not have a sort.
        return sort_of(term) == Sort.MATRIX
    return False


def _before(time: Term) -> Term:
    match time:
        case Apply("+", (earlier, Number(1))):
            return earlier
    return time - 1


def _factors(term: Term) -> list[Term]:
    match term:
        case Apply("*", (left, right)):
            return [*_factors(left), right]
    return [term]


def _unsigned(term: Term) -> Term | None:
    """What is left of a product or quotient whose first factor has a minus sign."""
    match term:
        case Apply("neg", (inner,)):
            return inner
        case Number(value) if value < 0:
            return Number(-value)
        case Apply("*" | "/" as head, (left, right)) if (rest := _unsigned(left)) is not None:
            return Apply(head, (rest, right))
    return None


def _is_simple_ratio(term: Term) -> bool:
    """Such as the `2K/\\delta` that authors write with a slash."""
    match term:
        case Apply("/", (top, Symbol() | Number())):
            return heads(top) <= {"*", "^"}
    return False


class Typesetter:
    """Writes the terms of one statement, with the short notation that they allow."""

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        parts = [part for term in terms for part in subterms(term)]
        calls = [part for part in parts if isinstance(part, Apply)]
        self.averaged = list(dict.fromkeys(c.args[0] for c in calls if c.head == "mean"))
        self.games = list(dict.fromkeys(c.args[:2] for c in calls if c.head in ("regret", "pulls")))
        self.heads = {call.head for call in calls}
        self.small = False  # In an exponent or a subscript, where fractions take a slash.

    def __call__(self, term: Term) -> str:
        if (unsigned := _unsigned(term)) is not None:
            return "-" + self.operand(unsigned, _SUM)
        match term:
            case Number():
                return self.number(term)
            case Symbol(name):
                return symbol(name)
            case Phrase(words, args):
                parts = (rf"\text{{{part}}}" if part else "" for part in words.split("{}"))
                return "".join(map("".join, zip_longest(parts, map(self, args), fillvalue="")))
            case Apply("pi" | "e" as constant):
                return symbol(constant)
            case Apply("inf"):
                return r"\infty"
            case Binder() if not is_formula(term):
                return self.fold(term)
            case Apply(head) if head in OPERATIONS:
                return self.operation(term)
            case Apply("*"):
                return self.product(_factors(term))
            case Apply("/", (top, bottom)) if self.small:
                return f"{self.product(_factors(top), closed=True)}/{self.base(bottom, _PRODUCT)}"
            case Apply("/", (top, bottom)):
                return rf"\frac{{{self(top)}}}{{{self(bottom)}}}"
            case Apply("^", (base, exponent)):
                return self.base(base) + _script("^", self.shrunk(exponent))
            case Apply(head) if head in SIGNS and term not in (TRUE, FALSE):
                return " ".join(self.pieces(term))
            case Apply() if is_function(term):
                return self.function(term)
            case Apply():
                return self.logical(term) or self.indexed(term) or self.probabilistic(term)
        raise TypeError(f"{term} cannot be typeset")

    def pieces(self, term: Term) -> list[str]:
        """The term cut before each outermost sign, where a line may break."""
        match term:
            case Binder() if is_declaration(term):
                return self.pieces(term.body)
            case Binder(head="forall" | "exists", index=index, limits=(_, _)):
                words = "for all" if term.head == "forall" else "for some"
                return [*self.pieces(term.body), rf"\text{{ {words} }} {self.range(term)}"]
            case Apply("<=" | ">=" as head, (left, right)) if _is_matrix(left):
                sign = r"\preceq" if head == "<=" else r"\succeq"
                return [*self.pieces(left), f"{sign} {self(right)}"]
            case Apply("forall", (Apply("implies", (guard, body)), index)):
                scope = rf"\text{{ for all }} {self(index)} \text{{ with }} {self(guard)}"
                return [*self.pieces(body), scope]
            case Apply("forall", (body, index)):
                return [*self.pieces(body), rf"\text{{ for all }} {self(index)}"]
        if not (isinstance(term, Apply) and term.head in SIGNS and term.args):
            return [self(term)]
        if isinstance(term, Chain):
            links = (link for link in term.args[1:] if isinstance(link, Apply))
            later = (piece for link in links for piece in self.signed(link.head, link.args[1]))
            return [*self.pieces(term.args[0]), *later]
        first, *rest = clauses(term) if term.head == "and" else term.args
        level = binding(term)
        needs_brackets = level != _SUM and _binding(first) <= level
        start = self.bracketed(first) if needs_brackets else self.pieces(first)
        return [*start, *(piece for part in rest for piece in self.signed(term.head, part))]

    def signed(self, head: str, term: Term) -> list[str]:
        level = BINDING.get(head, 0)
        is_negative = level == _SUM and self(term).startswith("-")
        needs_brackets = is_negative or (_binding(term) <= level and head != "+")
        first, *rest = self.bracketed(term) if needs_brackets else self.pieces(term)
        return [f"{SIGNS[head]} {first}", *rest]

    def bracketed(self, term: Term) -> list[str]:
        """A formula's brackets have a fixed size, so that a line may break between them."""
        if not is_formula(term):
            return [fenced(self(term))]
        pieces, size = self.pieces(term), "Big" if _TALL.search(self(term)) else "big"
        pieces[0] = rf"\{size}l( {pieces[0]}"
        pieces[-1] += rf" \{size}r)"
        return pieces

    def shrunk(self, term: Term) -> str:
        was_small, self.small = self.small, True
        tex = self(term)
        self.small = was_small
        return tex

    def listed(self, terms: Iterable[Term]) -> str:
        return ", ".join(map(self, terms))

    def operand(self, term: Term, level: int) -> str:
        tex = self(term)
        return fenced(tex) if _binding(term) <= level or tex.startswith("-") else tex

    def base(self, term: Term, level: int = ATOM - 1) -> str:
        """Bracketed unless a superscript or `!` after it would plainly apply to all of it."""
        tex = self.operand(term, level)
        is_open = _OPEN.match(tex) is not None or tex[-1] == "!"
        is_raised = re.search(r"\^(.|\{.*\})$", tex) is not None
        return fenced(tex) if level > _PRODUCT and (is_open or is_raised) else tex

    def number(self, number: Number) -> str:
        mantissa, _, exponent = number.digits.lower().partition("e")
        if exponent:
            power = f"10^{{{int(exponent)}}}"
            return power if mantissa == "1" else rf"{mantissa} \cdot {power}"
        if mantissa or number.value.denominator == 1:
            return mantissa or rational(number.value)
        top, bottom = (Number(Fraction(part)) for part in number.value.as_integer_ratio())
        return self(top / bottom)

    def product(self, factors: list[Term], *, closed: bool = False) -> str:
        written = ""
        for position, factor in enumerate(factors, 1):
            tex = self.operand(factor, _SUM)
            is_followed = closed or position < len(factors)
            match factor:
                case Apply("log", (Symbol() | Number() as argument,)) if is_followed:
                    tex = r"\log" + fenced(self(argument))
                case Apply(head) if head in _BIG_OPERATORS and is_followed:
                    tex = fenced(tex)
                case _ if self.small and binding(factor) == _PRODUCT and len(factors) > 1:
                    tex = fenced(tex)
            if written and re.match(r"[\d.]|\\frac\{[\d.]", tex):
                written += r" \cdot "
            elif written:
                is_word = r"\mathit" in (written.rpartition(" ")[2][:7], tex[:7])
                written += r" \, " if is_word or tex.startswith((r"\mathbb", r"\mathbf")) else " "
            written += tex
        return written

    def function(self, call: Apply) -> str:
        args = [self(arg) for arg in call.args]
        if call.head == "log" and _is_simple_ratio(call.args[0]):
            args = [self.shrunk(call.args[0])]
        template = FUNCTIONS[call.head].latex
        if (
            call.head == "exp"
            and not self.small
            and len(re.sub(r"\\\w+|\W", "x", args[0])) <= 7
            and "frac" not in args[0]
        ):
            return f"e^{{{self.shrunk(call.args[0])}}}"
        if call.head == "log" and re.fullmatch(r"\\?[A-Za-z]+|\d+", args[0]):
            return rf"\log {args[0]}"
        if template.startswith("#1"):  # A sign that follows its argument.
            return self.base(call.args[0]) + template[2:]
        if fence := re.fullmatch(r"(.*?)(\(|\\\{|\\l[a-z]+ )#[1*][^#]*", template):
            return fence[1] + fenced(", ".join(args), fence[2].strip())
        return _filled(template, args)

    def operation(self, call: Apply) -> str:
        template = OPERATIONS[call.head].latex
        if fence := re.fullmatch(r"(\\l[A-Za-z]+) (.*)\\r[A-Za-z]+(.*)", template):
            inside = _filled(fence[2], [self(arg) for arg in call.args])
            return fenced(inside, fence[1]) + _filled(fence[3], list(map(self.shrunk, call.args)))
        write = self.base if template.startswith("#") else self
        return _filled(template, [write(arg) for arg in call.args])

    def range(self, binder: Binder) -> str:
        bounds = in_range(binder, binder.index)
        if len(bounds) == 2:
            return self.shrunk(
                Chain("and", (call("<=", binder.limits[0], binder.index), bounds[1]))
            )
        if is_infinite(binder.limits[0]):
            return self.shrunk(bounds[0] if bounds else call("integer", binder.index))
        return self.shrunk(binder.index >= binder.limits[0])

    def fold(self, binder: Binder) -> str:
        fold, body, index = BINDERS[binder.head], binder.body, self(binder.index)
        low, high = map(self.shrunk, binder.limits)
        if not fold.over_integers:
            return rf"{fold.latex}_{{{low}}}^{{{high}}} {self.operand(body, _SUM)} \, d{index}"
        limits = f"_{{{index}={low}}}^{{{high}}}"
        match body:
            case Apply("*", (Apply("indicator", (test,)), rest)) if binder.head == "sum":
                limits, body = rf"_{{{self.range(binder)} : \, {self.shrunk(test)}}}", rest
            case _ if fold.empty is None:
                limits = f"_{{{self.range(binder)}}}"
        return f"{fold.latex}{limits} {self.operand(body, _SUM)}"

    def logical(self, term: Apply) -> str:
        match term.head, term.args:
            case "and" | "or", ():
                return r"\text{true}" if term == TRUE else r"\text{false}"
            case "not", (inner,):
                return r"\text{not }" + self.operand(inner, _SUM)
            case "integer", (inner,):
                return rf"{self(inner)} \in \mathbb{{Z}}"
            case "in", (name, Apply(home)) if home in KINDS:
                return rf"{self(name)} \text{{ is {KINDS[home]}}}"
            case "in", (name, Apply(home)):
                return rf"{self(name)} \in {_SETS[home]}"
            case "converges", (series,):
                return rf"{self(series)} \text{{ converges}}"
            case "forall" | "exists", _:
                return " ".join(self.pieces(term))
            case "indicator", (event,):
                return r"\mathbf{1}" + fenced(self(event), r"\{")
            case "list", members:
                return fenced(self.listed(members), "[")
        return ""

    def indexed(self, term: Apply) -> str:
        match term.head, term.args:
            case "at", (Symbol(name), *indices):
                return symbol(name, map(self.shrunk, indices))
            case "apply", (Symbol(name), *arguments):
                return symbol(name) + fenced(self.listed(arguments))
            case "mean", (Symbol(name) as variable, count):
                stem = "mu_hat" if self.averaged == [variable] else f"{name}_bar"
                return symbol(stem, [self.shrunk(count)])
            case "total" | "maximum" as head, (Symbol(name), count):
                j = self(fresh("j", term.names))
                member, last = symbol(name, [j]), self.shrunk(count)
                if head == "total":
                    return rf"\sum_{{{j}=1}}^{{{last}}} {member}"
                return rf"\max_{{{j} \le {last}}} {member}"
        return ""

    def probabilistic(self, term: Apply) -> str:
        match term.head, term.args:
            case "P", (event,):
                return r"\mathbb{P}" + fenced(self(event))
            case "E", (inner,):
                return r"\mathbb{E}" + fenced(self(inner), "[")
            case "P|" | "E|", (subject, condition):
                inside = rf"{self(subject)} \mid {self(condition)}"
                return rf"\mathbb{{{term.head[0]}}}" + fenced(
                    inside, "(" if term.head == "P|" else "["
                )
            case "past", (time,):
                return symbol("F_cal", [self.shrunk(_before(time))])
            case "O", (order,):
                return "O" + fenced(self(order))
            case "L1", (inner,):
                return rf"{self(inner)} \in L^1"
            case "Indep", (left, right):
                return rf"{self.operand(left, _SUM)} \perp {self.operand(right, _SUM)}"
            case "SubG", (inner, variance):
                return rf"{self(inner)} \in \operatorname{{SG}}{fenced(self(variance))}"
            case "regret", (policy, arms, horizon):
                return symbol("R", [self.shrunk(horizon)]) + self.game(policy, arms)
            case "pulls", (policy, arms, horizon, arm):
                count = symbol("T", [self.shrunk(arm)]) + self.game(policy, arms)
                return rf"\mathbb{{E}}[{count}({self(horizon)})]"
        if term.head in LAWS and (template := LAWS[term.head].latex):
            return _filled(template, [self(arg) for arg in term.args])
        name = re.sub(r"[^A-Za-z0-9]", r"\\_", term.head.partition("/")[0])
        return rf"\operatorname{{{name}}}" + (fenced(self.listed(term.args)) if term.args else "")

    def game(self, policy: Term, arms: Term) -> str:
        if (policy, arms) not in self.games:
            return fenced(f"{self(policy)}; {self.listed(items(arms))}", "[")
        return f"^{{({self.games.index((policy, arms)) + 1})}}" if len(self.games) > 1 else ""


def latex(term: Term) -> str:
    return Typesetter([term])(term)
