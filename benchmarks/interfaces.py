"""Times the command, the library, the pytest plugin and the server on generated inputs.

But for the server's, every figure is the wall time of a fresh process. Inputs come from a seeded
generator, and no two claims or steps are alike.
"""

import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BOUNDS = [sys.executable, "-m", "bounds"]
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=no"]
# Each is true for all whole a, b from 2, except the last.
CLAIMS = [
    (["x > 0"], "{a}*x + {b}/x >= 2*sqrt({a}*{b})"),
    (["x >= 0"], "log(1 + {a}*x) <= {a}*x + x^2/{b}"),
    (["n in Integers", "n >= 2", "d > 0"], "ceil({a}*log(n)/d^2) <= {b} + {a}*log(n)/d^2"),
    (["0 < p < 1", "n >= {b}"], "(1 - p)^({a}*n) <= exp(-{a}*{b}*p)"),
    (["x >= 0", "y >= 0"], "sqrt({a}*x + {b}*y) <= sqrt({a}*x) + sqrt({b}*y)"),
    (["x > 0"], "exp(x/{a}) <= 1 + {b}*x"),
]
STEPS = [
    r"{a}x + \frac{{{b}}}{{x}} \ge 2\sqrt{{{a} \cdot {b}}}",
    r"\log(1 + {a}x) \le {a}x \le {a}x + {b}",
    r"\mathbb{{E}}[R_n] \le {a}\sqrt{{n}} + {b}",
    r"\left\lceil {a}\log n \right\rceil \le {b} + {a}\log n",
    r"\mathbb{{P}}(S_n \ge {b}x) \le e^{{-{a}x}} \le \frac{{1}}{{1 + {a}x}}",
]


def measure(command, folder, failure=1):
    """Seconds, and the megabytes of the largest process."""
    environment = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache")}
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, failure):
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def shown(command, folder, failure=1):
    return "{:.1f} s, {:.0f} MB".format(*measure(command, folder, failure))


def medians(commands, folder):
    rounds = [[measure(command, folder)[0] for command in commands] for _ in range(9)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def filled(templates, count):
    rng = random.Random(count)
    for number in range(count):
        yield templates[number % len(templates)], {"a": rng.randrange(2, 999), "b": number + 2}


def start_up(folder):
    easy = [*BOUNDS, "prove", "log(1 + x) <= x", "--given", "x > -1"]
    ours, sympy = medians([easy, [sys.executable, "-c", "import sympy"]], folder)
    print(f"Cold `bounds prove`: {ours:.2f} s. `import sympy`: {sympy:.2f} s.")
    (folder / "test_nothing.py").write_text("def test(): assert 1 + 1 == 2\n")
    on, off = medians([PYTEST, [*PYTEST, "-p", "no:bounds"]], folder)
    print(f"pytest with no claims: {on:.2f} s with the plugin, {off:.2f} s without.\n")


def claims(folder):
    print("| Claims | Command | Library | pytest |\n|---|---|---|---|")
    for count in (1, 100, 1000):
        lines = []
        for (given, show), numbers in filled(CLAIMS, count):
            texts = json.dumps([text.format(**numbers) for text in given])
            lines += ["[[claim]]", f'name = "c{numbers["b"]}"', f"given = {texts}"]
            lines.append(f'show = "{show.format(**numbers)}"')
        (folder / "claims.toml").write_text("\n".join(lines))
        library = [sys.executable, "-c", "import bounds; bounds.check('claims.toml')"]
        commands = [[*BOUNDS, "check", "claims.toml"], library, [*PYTEST, "claims.toml"]]
        print(f"| {count:,} | {' | '.join(shown(command, folder) for command in commands)} |")


def document(count):
    return "".join(
        "\\section{A lemma}\nLet $x > 0$ and let $n \\ge 2$ be an integer. Then\n"
        f"\\[ {step.format(**numbers)} . \\]\n"
        for step, numbers in filled(STEPS, count)
    )


def documents(folder):
    print("\n| Displays | First check | Unchanged | After one edit |\n|---|---|---|---|")
    paper, command = folder / "paper.tex", [*BOUNDS, "check", "paper.tex"]
    for count in (10, 300, 3000):
        text, cells = document(count), []
        for version in (text, text, "\n" + text.replace(r"\ge 2\sqrt", r"\ge \sqrt", 1)):
            paper.write_text(version)
            cells.append(shown(command, folder))
        print(f"| {count:,} | {' | '.join(cells)} |")


def underlined(paper, slips):
    """The seconds from typing each slip on its line of a checked paper until it is marked."""
    pipe, uri = subprocess.PIPE, paper.as_uri()
    with subprocess.Popen([*BOUNDS, "lsp"], cwd=paper.parent, stdin=pipe, stdout=pipe) as process:

        def send(method, params, **rest):
            body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **rest})
            process.stdin.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
            process.stdin.flush()

        def marked():
            headers = b"".join(iter(process.stdout.readline, b"\r\n"))
            message = json.loads(process.stdout.read(int(re.search(rb"\d+", headers)[0])))
            marks = message.get("params", {}).get("diagnostics")
            return marks and [mark["range"]["start"]["line"] for mark in marks]

        send("initialize", {"processId": None, "rootUri": None, "capabilities": {}}, id=1)
        opened = {"uri": uri, "languageId": "tex", "version": 1, "text": paper.read_text()}
        send("textDocument/didOpen", {"textDocument": opened})
        while marked() is None:
            continue
        for version, (line, slip) in enumerate(slips, 2):
            ends = {
                "start": {"line": line, "character": 0},
                "end": {"line": line + 1, "character": 0},
            }
            change = {"contentChanges": [{"range": ends, "text": slip + "\n"}]}
            start, edited = time.perf_counter(), {"uri": uri, "version": version}
            send("textDocument/didChange", {"textDocument": edited, **change})
            while line not in (marked() or ()):
                continue
            yield time.perf_counter() - start
        process.kill()


def server(folder):
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    for count in (10, 300):
        (paper := folder / "paper.tex").write_text(text := document(count))
        lines = [x for x in enumerate(text.split("\n")) if r"\ge 2\sqrt" in x[1]][-4:]
        slips = [(line, step.replace(r"\ge 2\sqrt", r"\ge 3\sqrt")) for line, step in lines]
        times = ", ".join(f"{seconds:.1f}" for seconds in underlined(paper, slips))
        print(f"\nThe server marks slips near the end of {count} displays in {times} s.")


def refusal(folder):
    (folder / "long.tex").write_text(f"\\[ {'x + ' * 1_250_000} 1 \\le y \\]")
    print(f"\nA formula of 5 MB is refused: {shown([*BOUNDS, 'check', 'long.tex'], folder, 2)}.")


def suite(folder):
    measure([*BOUNDS, "check"], folder)  # The first run compiles the simulators.
    print(f"\nThe bundled suite: {shown([*BOUNDS, 'check'], folder)}.")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start_up, claims, documents, server, refusal, suite)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
