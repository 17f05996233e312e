"""The vocabulary of formulas, and the one spelling that stands for each family of synonyms."""

import re
import unicodedata

from bounds.vocabulary.functions import FUNCTIONS


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _synonyms(families: dict[str, str]) -> dict[str, str]:
    return {other: usual for usual, others in families.items() for other in others.split()}


GREEK = frozenset(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda
    mu nu xi pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta
    Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell""".split()  # noqa: SIM905
)

SYNONYMS = _synonyms(
    {
        "<=": r"\le \leq \leqslant \leqq ≤ ⩽ ≦",
        ">=": r"\ge \geq \geqslant \geqq ≥ ⩾ ≧",
        "<": r"\lt",
        ">": r"\gt",
        "!=": r"\ne \neq ≠",
        ":=": r"\coloneqq \coloneq \triangleq \doteq \defeq \eqdef \equiv ≔ ≜ ≝ ≡",
        "=:": r"\eqqcolon \eqcolon ≕",
        ":": r"\colon \vcentcolon",
        "-": "− –",
        "/": r"\slash \div ÷ ∕ ⁄",
        "'": "′ ’",
        "*": r"\ast \star ∗ ⋆",
        "|": r"\vert",
        "[": r"\lbrack",
        "]": r"\rbrack",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        r"\|": r"\Vert \parallel ‖ ∥",
        r"\mid": "∣",
        r"\cdot": r"\times \cdotp · ⋅ × ∙",
        r"\frac": r"\tfrac \dfrac \cfrac \nicefrac \sfrac",
        r"\binom": r"\tbinom \dbinom",
        r"\sqrt": "√",
        r"\sum": "∑",
        r"\prod": "∏",
        r"\int": "∫",
        r"\tr": r"\Tr \trace",
        r"\nabla": "∇",
        r"\setminus": r"\backslash \smallsetminus",
        r"\top": "⊤",
        r"\langle": "⟨",
        r"\rangle": "⟩",
        r"\exists": "∃",
        r"\neg": r"\lnot ¬",
        r"\in": "∈",
        r"\sim": "∼",
        r"\infty": "∞",
        r"\forall": "∀",
        r"\wedge": "∧",
        r"\vee": "∨",
        '"and': r"\land",
        '"or': r"\lor",
        r"\lceil": "⌈",
        r"\rceil": "⌉",
        r"\lfloor": "⌊",
        r"\rfloor": "⌋",
        r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm \hdots … ⋯",
        r"\hat": r"\widehat",
        r"\bar": r"\overline \widebar",
        r"\tilde": r"\widetilde",
        r"\check": r"\widecheck",
        r"\mathbf": r"\bm \bold \boldsymbol \pmb \textbf \bf",
        r"\mathbb": r"\mathbbm \mathds \Bbb \mathbbold",
        r"\mathcal": r"\cal",
        r"\implies": r"\Rightarrow \Longrightarrow ⇒ ⟹",
        r"\iff": r"\Leftrightarrow \Longleftrightarrow ⇔ ⟺",
        r"\quad": r"\qquad",
        "\\\\": r"\cr \newline",
        "Delta": r"\varDelta ∆",
        "epsilon": "ϵ",
        "varepsilon": "ε",
        "vartheta": "ϑ",
        "varkappa": "ϰ",
        "varpi": "ϖ",
        "varrho": "ϱ",
        "varsigma": "ς",
        "phi": "ϕ",
        "varphi": "φ",
        "lambda": "λ",
        "Lambda": "Λ",
        "mu": "µ",
        "ell": "ℓ",
    }
) | {"\\" + letter: letter for letter in GREEK}

# What these mean where their definitions are out of sight, as in a site's configuration.
USUAL_MACROS = {
    **{"\\" + letter: rf"\mathbb {letter}" for letter in "ENPRZ"},
    **{"\\" + word: rf"\operatorname{{{word}}}" for word in ("Var", "Cov", "KL")},
    r"\eps": r"\varepsilon",
    r"\abs": r"\lvert#\rvert",
    r"\norm": r"\lVert#\rVert",
    r"\ceil": r"\lceil#\rceil",
    r"\floor": r"\lfloor#\rfloor",
}

# Pairs of signs that are typed apart and read as one.
LIGATURES = {
    ("<", "="): "<=",
    (">", "="): ">=",
    (":", "="): ":=",
    ("=", ":"): "=:",
    (r"\not", "="): "!=",
    (r"\not", r"\in"): r"\notin",
    (r"\arg", r"\max"): r"\argmax",
    (r"\arg", r"\min"): r"\argmin",
    (r"\lim", r"\inf"): r"\liminf",
    (r"\lim", r"\sup"): r"\limsup",
}

ORDERS = frozenset(("<", "<=", ">", ">=", "=", "!="))
SIGNS_OF_ORDER = ORDERS | {sign for sign, usual in SYNONYMS.items() if usual in ORDERS}
DEFINING = frozenset((":=", "=:"))
# Relations that split a chain like the others, though no step across them can be judged.
VAGUE = commands(
    """approx lesssim gtrsim ll gg asymp simeq propto preceq succeq prec succ subset subseteq
    supset supseteq to rightarrow longrightarrow mapsto leftarrow gets notin cong lessapprox"""
) | frozenset("≈≲≳≪≫→⊂⊆∉")
RELATIONS = ORDERS | DEFINING | VAGUE | {r"\in", r"\sim"}

HEADS = {command: head for head, function in FUNCTIONS.items() for command in function.commands}
LOGARITHMS = commands("log ln lg")
# Each applies to what follows it. Without a record, its value is an unknown.
APPLIED = LOGARITHMS | commands("cot sec csc coth det dim tr ker deg") | HEADS.keys()
EXTREMA = commands("min max")
# These take the rest of a product.
OPERATORS = commands("sum prod sup inf lim limsup liminf arg argmax argmin nabla int")

ACCENTS = commands("hat bar tilde check dot ddot vec breve underline mathring")
FONTS = {
    r"\mathbf": "bf",
    r"\mathbb": "bb",
    r"\mathcal": "cal",
    r"\mathscr": "scr",
    r"\mathfrak": "frak",
}
UPRIGHT = commands("mathrm operatorname mathit mathsf mathtt mathnormal")
TEXT = commands("text textrm textit textnormal textsf textsc texttt textup mbox hbox emph")

SPACES = commands(", ; : > thinspace enspace medspace thickspace enskip") | {"\\ ", "~"}
SIZES = frozenset(
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
) | commands("left right middle mleft mright")
KERNS = commands("kern mkern hskip mskip")  # A length follows, with no braces.
INVISIBLE = commands(
    """! displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag qedhere
    qed allowbreak relax rm it sf tt mathstrut strut negthinspace protect small footnotesize
    scriptsize tiny normalsize large hfill xspace par nobreak unskip displaybreak MoveEqLeft
    IEEEnonumber IEEEyesnumber"""
)
# Commands whose argument is no part of the formula, and those that only dress their argument.
ANNOTATIONS = commands(
    """label tag hspace vspace phantom hphantom vphantom color footnote mspace eqref ref cref Cref
    cite autoref"""
)
WRAPPERS = commands(
    """mathop mathrel mathbin mathord mathopen mathclose mathinner ensuremath boxed smash lefteqn
    mathclap mathllap mathrlap shoveleft shoveright cancel bcancel xcancel"""
)

# Words that join statements. Any other single word in a formula is a name.
PROSE = frozenset(
    """and or for all any every each some if when whenever where with then so since because by
    hence thus otherwise else as provided but while which that such is""".split()  # noqa: SIM905
)
QUANTIFIERS = {
    **dict.fromkeys((r"\forall", "∀"), ("for", "all")),
    **dict.fromkeys((r"\exists", "∃"), ("there", "exists")),
}
QUOTE = '"'  # Starts a token that is a word of prose.

DISPLAYS = (
    "equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|dmath|IEEEeqnarray|empheq|"
    "aligned|gathered|split"
)
_DISPLAY = re.compile(rf"\\(?:begin(?=\{{))?(\{{?(?:{DISPLAYS})\*?\}}?)")
# TeX refuses these in prose, so they show a display that was not recognised as one.
ONLY_IN_FORMULAS = commands("le leq leqslant ge geq geqslant ne neq frac sqrt sum int log") | {"^"}
# Environments that only arrange the page, and the words that start a block in Markdown.
LAYOUTS = frozenset(("subequations", "center", "small", "footnotesize", "minipage", "quote"))
BLOCKS = "Theorem|Lemma|Proposition|Corollary|Claim|Fact|Example|Exercise|Remark|Proof"
# Commands that Markdown passes on to LaTeX, in its prose or its front matter.
PREAMBLE = r"(?:new|renew|provide)command|def|Declare[A-Za-z]+|input|usepackage"
RUN_IN = r"\run-in"

_SCRIPTS = {"<super>": "^", "<sub>": "_"}
_COMBINING = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0305": r"\bar"}
_STYLES = {"DOUBLE-STRUCK": r"\mathbb", "SCRIPT": r"\mathcal", "BOLD": r"\mathbf"}


def closer_of(opener: str) -> str:
    """What ends the display that `opener` starts, if it starts one."""
    if environment := _DISPLAY.fullmatch(opener):
        return r"\end" + environment[1]
    return {"$$": "$$", r"\[": r"\]"}.get(opener, "")


def script_of(sign: str) -> str:
    """`^` for a sign such as `²`, `_` for one such as `ᵢ`, and otherwise nothing."""
    return _SCRIPTS.get(unicodedata.decomposition(sign).split(" ")[0], "") if len(sign) == 1 else ""


def accent_of(sign: str) -> str:
    return _COMBINING.get(sign, "")


def as_latex(sign: str) -> str:
    """LaTeX for a Unicode letter, fraction or script, or else the sign itself."""
    name = unicodedata.name(sign, "")
    if name.startswith("VULGAR FRACTION"):
        return r"\frac{{{}}}{{{}}}".format(*unicodedata.normalize("NFKC", sign).split("⁄"))
    if (parts := unicodedata.decomposition(sign).split())[:1] == ["<font>"]:
        font = next((font + " " for style, font in _STYLES.items() if style in name.split()), "")
        return font + chr(int(parts[1], 16))  # One step only: a second would make `ϑ` a `θ`.
    if (plain := unicodedata.normalize("NFKD", sign)) != sign:
        return plain
    if name.startswith("GREEK"):
        letter = name.split()[-1].lower()
        letter = letter.capitalize() if "CAPITAL" in name else letter
        return "\\" + letter if letter in GREEK else sign
    return sign
