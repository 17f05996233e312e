"""Expands a document's own macros and conditionals. Nothing else of TeX is run."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from bounds.language.claims import Place
from bounds.readers import parameters, symbols
from bounds.readers.conditionals import TESTS, chosen_branch
from bounds.readers.parameters import OPTION, REQUIRED, STAR, Parameter
from bounds.readers.tokens import Stream, Token, tokenize

MAX_EXPANSION = 200_000  # Tokens that one use of a macro may produce.
ALLOWANCE = 500_000  # All uses together may produce so many,
PER_TOKEN = 10  # and so many more for each token of the text.

# Style files redefine these for their looks, which would hide the document's structure.
_PROTECTED = symbols.SIZES | symbols.ANNOTATIONS | symbols.SPACES | symbols.TEXT
_PROTECTED |= symbols.commands(
    r"""part chapter section subsection subsubsection paragraph item par begin end input include
    frac sqrt sum [ ] ( ) \ caption appendix maketitle usepackage newcommand def proof endproof
    qed qedhere vec footnote"""
)
_CONDITIONALS = symbols.commands(
    """if ifx ifcat ifnum ifdim ifodd ifcase ifmmode ifhmode ifvmode ifdefined ifcsname ifpdf
    ifxetex ifluatex ifvoid iftrue iffalse"""
)
_FINAL = "!"  # Starts a command that `\let` saved before the document redefined it.
# These only change the look of one of their arguments: how many come before it, and after.
_BOXES = {
    **dict.fromkeys(symbols.commands("raisebox scalebox rotatebox"), (1, 0)),
    r"\resizebox": (2, 0),
    r"\mathchoice": (0, 3),
    r"\mathpalette": (0, 0),
    r"\texorpdfstring": (0, 1),
}
RESTATE = r"\restate-theorem"
_ROLES = re.compile(f"{symbols.BLOCKS}|Definition|Assumption|Algorithm", re.IGNORECASE)


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...]
    parameters: tuple[Parameter, ...] = ()
    unused: tuple[Parameter, ...] = ()  # They come first: the star or the size of a delimiter.


@dataclass(frozen=True)
class Fault:
    """A part of a document that could not be read."""

    place: Place | None
    message: str


class Expander:
    def __init__(self) -> None:
        self.macros: dict[str, Macro] = {}
        self.switches: dict[str, bool] = {r"\iftrue": True, r"\iffalse": False}
        self.shadowed: list[dict[str, Macro]] = []  # For each open group, what it redefined.
        self.faults: list[Fault] = []
        self.budget = ALLOWANCE
        self.commands: dict[str, Callable[[Token, Stream], object]] = {
            **dict.fromkeys(symbols.commands("def gdef edef xdef"), self.define_plain),
            **dict.fromkeys(
                symbols.commands("newcommand renewcommand providecommand DeclareRobustCommand"),
                self.define_command,
            ),
            **dict.fromkeys(
                symbols.commands("""NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand
                    ProvideDocumentCommand"""),
                self.define_with_signature,
            ),
            **dict.fromkeys(
                symbols.commands(
                    "newenvironment renewenvironment NewEnviron NewDocumentEnvironment"
                ),
                self.define_environment,
            ),
            **dict.fromkeys(symbols.commands("newtheorem spnewtheorem"), self.define_theorem),
            r"\declaretheorem": self.declare_theorem,
            r"\DeclareMathOperator": self.define_operator,
            r"\DeclarePairedDelimiter": self.define_delimiter,
            r"\DeclarePairedDelimiterX": self.define_delimiter,
            r"\DeclarePairedDelimiterXPP": self.define_delimiter,
            r"\let": self.let,
            r"\newif": lambda _, stream: self.switches.setdefault(stream.word(), False),
            r"\else": lambda _, stream: self.skip_branch(stream),
            r"\fi": lambda _, __: None,
            r"\csname": self.build_name,
            r"\expandafter": self.expand_after,
            r"\@ifstar": self.if_star,
            **dict.fromkeys(TESTS, self.test),
            **dict.fromkeys(symbols.commands("toggletrue togglefalse setboolean"), self.toggle),
            **dict.fromkeys(_BOXES, self.unbox),
        }

    def expand(self, tokens: list[Token]) -> list[Token]:
        stream, done = Stream(tokens), list[Token]()
        self.budget += PER_TOKEN * len(tokens)
        floor, spent, use = len(stream), 0, Token("")
        while stream:
            if len(stream) <= floor:  # No expansion is under way.
                spent, use = 0, stream.top()
            token = stream.take()
            produced = self.step(token, stream, done) if token.text[0] in "\\{}!" else None
            floor = min(floor, len(stream) - (produced or 0))
            if produced is None:
                done.append(token)
                continue
            spent += produced + 1
            self.budget -= produced + 1
            if spent > MAX_EXPANSION or (self.budget < 0 and self.macros):
                self.give_up(use)
                stream.truncate(floor)
                done.append(use.like(r"\undefined"))
        return done

    def give_up(self, use: Token) -> None:
        message = f"`{use.text}` expands without end, or to more than {MAX_EXPANSION:,} symbols"
        self.macros.pop(use.text, None)
        if self.budget < 0:
            message = f"macros expand to more than {PER_TOKEN} times the document's length"
            self.macros.clear()
        self.faults.append(Fault(use.place, message))

    def step(self, token: Token, stream: Stream, done: list[Token]) -> int | None:
        """How many tokens `token` put back on the stream, or None if it stands for itself."""
        text = token.text
        if text == "{" or text.startswith(r"\begin{"):
            self.shadowed.append({})
        elif (text == "}" or text.startswith(r"\end{")) and self.shadowed:
            self.macros.update(self.shadowed.pop())
        if text == r"\begin{restatable}":
            self.define_restatement(stream)
        if text in self.macros:
            return self.apply(token, stream)
        if text in self.commands:
            produced = self.commands[text](token, stream)
            return produced if type(produced) is int else 0
        if text in _CONDITIONALS or text in self.switches:
            if not self.holds(text, stream):
                self.skip_branch(stream)
            return 0
        for ending, value in (("true", True), ("false", False)):
            if text.endswith(ending) and (name := r"\if" + text[1 : -len(ending)]) in self.switches:
                self.switches[name] = value
                return 0
        if text.startswith(_FINAL + "\\"):
            done.append(token.like(text[1:]))
            return 0
        return None

    def apply(self, use: Token, stream: Stream) -> int:
        macro = self.macros[use.text]
        for parameter in macro.unused:
            parameter.take(stream)
        arguments = [parameter.take(stream) for parameter in macro.parameters]
        produced: list[Token] = []
        body = Stream(macro.body)
        while body and len(produced) <= MAX_EXPANSION:
            token = body.take()
            if token.text == "#" and body.peek() in map(str, range(1, len(arguments) + 1)):
                produced += arguments[int(body.take().text) - 1]
            elif token.text == "#" and body.peek() == "#":
                produced.append(Token(body.take().text, use.place))
            else:
                produced.append(Token(token.text, use.place, token.gap))
        if produced:
            produced[0] = produced[0]._replace(gap=use.gap)
        stream.push(produced)
        return len(produced)

    def define(self, name: str, macro: Macro, *, everywhere: bool = False) -> None:
        if name in _PROTECTED or not name.startswith("\\"):
            return
        if any("@" in token.text[1:] and token.text != r"\@ifstar" for token in macro.body):
            self.macros.pop(name, None)  # It works on TeX's insides, which are not here.
            return
        if name in self.macros and self.shadowed and not everywhere:
            self.shadowed[-1].setdefault(name, self.macros[name])
        self.macros[name] = macro

    def define_plain(self, command: Token, stream: Stream) -> None:
        name = stream.word()
        pattern = "".join(token.text for token in stream.until("{"))
        body, taken = stream.until("}"), parameters.of_a_pattern(pattern)
        if taken is None:
            self.macros.pop(name, None)
        else:
            self.define(name, Macro((*body,), taken), everywhere=command.text[1] in "gx")

    def define_command(self, command: Token, stream: Stream) -> None:
        stream.accept("*")
        name, taken = stream.word(), parameters.of_a_command(stream)
        name = "\\" + name.removeprefix("\\")  # MathJax does without the backslash.
        if name[-1].isdigit() and len(name) > 2:
            name, taken = name[:-1], (Parameter(name[-1]),)
        macro = Macro((*stream.argument(),), taken)
        if command.text != r"\providecommand" or name not in self.macros:
            self.define(name, macro)

    def define_with_signature(self, _: Token, stream: Stream) -> None:
        name, taken = stream.word(), parameters.of_a_signature(stream.argument())
        body = stream.argument()
        if taken is not None:
            self.define(name, Macro((*body,), taken))

    def define_environment(self, command: Token, stream: Stream) -> None:
        """Only an environment that wraps a display is written out."""
        stream.accept("*")
        name, taken = stream.word(), parameters.of_a_command(stream)
        if command.text == r"\NewDocumentEnvironment":
            taken = parameters.of_a_signature(stream.argument()) or ()
        body = Stream(stream.argument())
        opening = body.until(r"\BODY")
        closing = body.until() if command.text == r"\NewEnviron" else stream.argument()
        opened, closed = (self.spelled_out(tokens) for tokens in (opening, closing))
        is_a_display = not closed.isdisjoint(map(symbols.closer_of, opened))
        if is_a_display and not symbols.closer_of(rf"\begin{{{name}}}"):
            self.define(rf"\begin{{{name}}}", Macro((*opening,), taken))
            self.define(rf"\end{{{name}}}", Macro((*closing,)))
        elif not is_a_display:
            self.name_role(name, opening)

    def name_role(self, environment: str, title: list[Token]) -> None:
        """Adds to an environment's name what it is printed as: `lemma l` for `l`."""
        role = _ROLES.search(" ".join(token.text for token in title))
        if role and not _ROLES.search(environment):
            for end in ("begin", "end"):
                renamed = Token(rf"{_FINAL}\{end}{{{role[0]} {environment}}}")
                self.define(rf"\{end}{{{environment}}}", Macro((renamed,)))

    def define_theorem(self, _: Token, stream: Stream) -> None:
        stream.accept("*")
        name = stream.word()
        stream.option()
        self.name_role(name, stream.argument())

    def declare_theorem(self, _: Token, stream: Stream) -> None:
        options = stream.option() or []
        self.name_role(stream.word(), options)

    def define_restatement(self, stream: Stream) -> None:
        r"""`\begin{restatable}{theorem}{main}` defines `\main`."""
        stream.option()
        kind, name = stream.argument(), stream.argument()
        label = [Token("{"), *name, Token("}")]
        command = "\\" + "".join(token.text for token in name)
        self.define(command, Macro((Token(RESTATE), *label)), everywhere=True)
        stream.push([Token("{"), *kind, Token("}"), *label])

    def spelled_out(self, tokens: list[Token]) -> set[str]:
        """The texts of `tokens`, and of the macros among them."""
        bodies = (self.macros[token.text].body for token in tokens if token.text in self.macros)
        return {token.text for part in (tokens, *bodies) for token in part}

    def define_operator(self, _: Token, stream: Stream) -> None:
        stream.accept("*")
        name, body = stream.word(), stream.argument()
        self.define(name, Macro((*tokenize(r"\operatorname{"), *body, Token("}"))))

    def define_delimiter(self, command: Token, stream: Stream) -> None:
        name, taken = stream.word(), parameters.of_a_command(stream) or (REQUIRED,)
        is_wrapped = command.text.endswith("PP")
        before = stream.argument() if is_wrapped else []
        left, right = stream.argument(), stream.argument()
        after = stream.argument() if is_wrapped else []
        inside = stream.argument() if "X" in command.text else tokenize("#1")
        body = (*before, Token(r"\left"), *left, *inside, Token(r"\right"), *right, *after)
        self.define(name, Macro(body, taken, (STAR, OPTION)))

    def let(self, _: Token, stream: Stream) -> None:
        name = stream.word()
        stream.accept("=")
        meaning = stream.word()
        if meaning in (r"\relax", r"\undefined", ""):
            self.macros.pop(name, None)
        elif meaning in self.switches:
            self.switches[name] = self.switches[meaning]
        else:
            final = _FINAL + meaning if meaning[0] == "\\" else meaning
            self.define(name, self.macros.get(meaning, Macro((Token(final),))))

    def holds(self, conditional: str, stream: Stream) -> bool:
        """A test that only TeX could make is taken to succeed."""
        if conditional == r"\ifx":
            first, second = stream.word(), stream.word()
            is_unset = second in (r"\undefined", r"\relax") and first not in self.macros
            return is_unset or self.macros.get(first, first) == self.macros.get(second, second)
        if conditional == r"\if" and stream.peek(1) == r"\detokenize":
            _, _, argument, _ = (stream.argument() for _ in range(4))
            return not argument
        if conditional == r"\ifdefined":
            return stream.word() in self.macros
        return self.switches.get(conditional, True)

    def skip_branch(self, stream: Stream) -> None:
        depth = 0
        while stream:
            text = stream.take().text
            if depth == 0 and text in (r"\else", r"\fi"):
                return
            depth += (text in _CONDITIONALS or text in self.switches) - (text == r"\fi")

    def build_name(self, command: Token, stream: Stream) -> int:
        name = "".join(token.text for token in stream.until(r"\endcsname"))
        stream.push([command.like("\\" + name)])
        return 1

    def expand_after(self, _: Token, stream: Stream) -> int:
        held = [stream.take()] if stream else []
        produced = 0
        if stream.peek() in self.macros or stream.peek() in (r"\csname", r"\fi", r"\else"):
            produced = self.step(stream.take(), stream, []) or 0
        stream.push(held)
        return produced + len(held)

    def test(self, command: Token, stream: Stream) -> int:
        stream.push(branch := chosen_branch(command.text, stream, self.switches))
        return len(branch)

    def toggle(self, command: Token, stream: Stream) -> None:
        name = stream.word()
        value = stream.word() if command.text == r"\setboolean" else command.text
        self.switches[r"\if" + name] = value.endswith("true")

    def unbox(self, command: Token, stream: Stream) -> int:
        before, after = _BOXES[command.text]
        stream.accept("*")
        kept = [stream.argument() for _ in range(before + 1 + after)][before]
        texts = [token.text for token in kept]
        if texts[:1] == texts[-1:] == ["$"] and len(kept) == 3:  # One symbol, within a formula.
            kept = kept[1:-1]
        stream.push(kept)
        return len(kept)

    def if_star(self, _: Token, stream: Stream) -> int:
        starred, plain = stream.argument(), stream.argument()
        chosen = starred if stream.accept("*") else plain
        stream.push(chosen)
        return len(chosen)
