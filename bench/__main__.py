"""Runs the modules here that have a `main()`, each in a process of its own so that none warms another."""

import argparse
import ast
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from bench.measure import Unavailable

FOLDER = Path(__file__).resolve().parent


def benchmark_names() -> list[str]:
    """Found without importing them, which would load every peer."""
    return [
        file.stem
        for file in sorted(FOLDER.glob("[!_]*.py"))
        if any(
            isinstance(node, ast.FunctionDef) and node.name == "main"
            for node in ast.parse(file.read_bytes()).body
        )
    ]


def run_here(name: str) -> None:
    print(f"\n== {name} ==", flush=True)
    sys.argv = [name]
    try:
        import_module(f"bench.{name}").main()
    except Unavailable as reason:
        print(f"Not run: {reason}")


def main() -> None:
    known = benchmark_names()
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"any of: {', '.join(known)}; all by default"
    )
    names = parser.parse_args().names or known
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no benchmark is called {unknown[0]}. There are: {', '.join(known)}")
    if len(names) == 1:
        run_here(names[0])
    elif failed := [
        name for name in names if subprocess.call([sys.executable, "-m", "bench", name], cwd=FOLDER.parent)
    ]:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
