"""djLint on the templates, and Biome on the scripts, that are held to them. `--fix` formats them first."""

import subprocess
import sys
from pathlib import Path

from wrb_web.discovery import SOURCE_ROOT
from wrb_web.launcher.binaries import conda_programs

BIOME_VERSION = "2.4.10"
TEMPLATES = (
    "desk/after desk/case desk/debrief desk/home gold/item gold/subject leaderboard/about leaderboard/bundle "
    "site/chart training/card training/controller training/decision "
    "viewer/fault viewer/outcome viewer/results viewer/review viewer/sentences viewer/table"
)
"""Add each one that is written or rewritten. The scripts are listed in biome.json."""


def main() -> int:
    fix = "--fix" in sys.argv
    biome = conda_programs(
        SOURCE_ROOT / ".venv", f"biome-{BIOME_VERSION}", [f"biome =={BIOME_VERSION}"], print
    )
    djlint = [
        sys.executable,
        "-m",
        "djlint",
        "--quiet",
        *(f"templates/{name}.html" for name in TEMPLATES.split()),
    ]
    if fix:
        subprocess.run([*djlint, "--reformat"], cwd=SOURCE_ROOT)
    commands: list[list[str | Path]] = [
        [*djlint, "--lint", "--check"],
        [biome / "biome", "check", "--error-on-warnings", *["--write"] * fix],
    ]
    return max(subprocess.run(command, cwd=SOURCE_ROOT).returncode for command in commands)


if __name__ == "__main__":
    sys.exit(main())
