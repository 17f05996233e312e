import ast
import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# A part may import from itself and from earlier lines.
LAYERS = [
    "terms",
    "storage",
    "vocabulary",
    "numerics",
    "language",
    "results",
    "readers algebra.trusted",
    "algebra.search",
    "algebra.prover",
    "algebra.refutation",
    "algebra",
    "models",
    "logic.trusted",
    "logic",
    "sampling.laws",
    "sampling.exact",
    "sampling.montecarlo",
    "sampling.paths",
    "sampling.bandits",
    "sampling.estimate sampling.enclosed",
    "sampling.adversary",
    "sampling.attack",
    "sampling.trees",
    "tactics.vectors",
    "proofs",
    "tactics",
    "closed_forms",
    "suite",
    "checking",
    "referee",
    "running",
    "queries",
    "output",
    "editor",
    "frontends",
    "proofs.derivations __init__ __main__",
]
LEVEL = {part: level for level, line in enumerate(LAYERS) for part in line.split()}


def modules():
    for folder, prefix in (("bounds", ()), ("proofs", ("proofs",))):
        for path in (ROOT / folder).rglob("*.py"):
            words = (*prefix, *path.relative_to(ROOT / folder).with_suffix("").parts)
            yield ".".join(words).removesuffix(".__init__"), path


MODULES = dict(modules())


def imports(module):
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and (node.module or "").split(".")[0] == "bounds":
            for alias in node.names:
                member = f"{node.module}.{alias.name}".removeprefix("bounds.")
                yield member if member in MODULES else member.rpartition(".")[0]


def part_of(module):
    return max((part for part in LEVEL if f"{module}.".startswith(f"{part}.")), key=len)


def test_imports_point_one_way():
    wrong = {
        (module, other)
        for module in MODULES
        for other in imports(module)
        if part_of(other) != part_of(module) and LEVEL[part_of(other)] >= LEVEL[part_of(module)]
    }
    assert not wrong


def test_what_a_proof_trusts_imports_nothing_untrusted():
    trusted = {"terms", "vocabulary", "numerics", "language", "algebra.trusted", "logic.trusted"}
    wrong = {
        (module, other)
        for module in MODULES
        for other in imports(module)
        if part_of(module) in trusted and part_of(other) not in trusted
    }
    assert not wrong


def test_only_the_public_facade_imports_by_string():
    texts = {module: path.read_text(encoding="utf-8") for module, path in MODULES.items()}
    assert [x for x, text in texts.items() if re.search(r'import_module\((?!"scipy)', text)] == [
        "__init__"
    ]


def test_a_class_name_has_one_meaning():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in MODULES.values())
    names = Counter(x.name for tree in trees for x in tree.body if isinstance(x, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize(
    "head",
    [
        "sin",
        "cos",
        "tan",
        "asin",
        "atan",
        "kl",
        "tanh",
        "Geometric",
        "Laplace",
        "RoundRobin",
        "Thompson",
        "GaussianThompson",
        "KLUCB",
        "MOSS",
        "Exp3",
    ],
)
def test_an_ordinary_head_is_named_in_at_most_three_files(head):
    paths = (ROOT / "bounds").rglob("*.py")
    naming = [path for path in paths if re.search(rf"\b{head}\b", path.read_text(encoding="utf-8"))]
    assert 1 <= len(naming) <= 3
