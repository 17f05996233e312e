import ast
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "bounds"
# A module may import from its own part and from earlier lines.
LAYERS = [
    "language files",
    "results",
    "jobs outcomes",
    "readers algebra workers",
    "sampling logic",
    "derive",
    "referee suite checking estimating cache",
    "collecting running deriving",
    "comparing",
    "output",
    "api arguments",
    "commands pytest_items",
    "cli pytest_plugin",
    "__init__ __main__",
]
LEVEL = {part: level for level, line in enumerate(LAYERS) for part in line.split()}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module == "bounds":
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith("bounds."):
            yield node.module.split(".")[1]


def test_imports_point_one_way():
    wrong = {
        (str(path.relative_to(PACKAGE)), other)
        for path in PACKAGE.rglob("*.py")
        for part in [Path(path.relative_to(PACKAGE).parts[0]).stem]
        for other in imported_parts(path)
        if other != part and LEVEL[other] >= LEVEL[part]
    }
    assert not wrong
