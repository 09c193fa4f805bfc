"""Builds the released commit from git, fills a home with it, and opens that home with today's code."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tests.support.stack import Stack
from tools.release.names import missing_names
from tools.release.source import RELEASE, unpack
from wrb_web.discovery import SOURCE_ROOT

_HERE = Path(__file__).parent
_REAL_RADAR = SOURCE_ROOT.parent / "shared" / "data" / "cases" / "mrms_storm_01"


@contextmanager
def _step(title: str) -> Iterator[None]:
    started = time.monotonic()
    yield
    print(f"{title} ({time.monotonic() - started:.0f} s)", flush=True)


def _radar(folder: Path) -> Path:
    if _REAL_RADAR.exists():
        return _REAL_RADAR
    from tests.support.cubes import moving_storm
    from tests.support.radar_files import write_radar

    print(f"{_REAL_RADAR} is absent, so a generated radar file stands in for the real cube")
    return write_radar(folder / "storm.nc", moving_storm(20))


def _python(source: Path, stack: Stack, *arguments: object, **environment: str) -> None:
    """Runs a script on the stack's home, with the product imported from `source`."""
    environment = {**stack.env, "PYTHONPATH": str(source), **environment}
    if subprocess.run([sys.executable, *map(str, arguments)], cwd=source, env=environment).returncode:
        sys.exit(f"The release check failed in {Path(str(arguments[0])).name}")


def main() -> None:
    for name in [name for name in os.environ if name.startswith("WRB_") and name != "WRB_POSTGRES_BIN"]:
        del os.environ[name]
    with (
        tempfile.TemporaryDirectory(prefix="wrb-release-") as scratch,
        closing(Stack()) as home,
        closing(Stack()) as restored,
    ):
        folder = Path(scratch)
        release = unpack(folder / "source")
        with _step(f"Made a home with {RELEASE}"):
            _python(release, home, _HERE / "make_home.py", folder, _radar(folder))
        with _step("Opened it with today's code, found the same figures, and restored its backup"):
            restoring = restored.start("restore", folder / "backup")
            _python(SOURCE_ROOT, home, _HERE / "open_home.py", folder)
            restored.finish(restoring)
            auditing = restored.start("audit")
        with _step("Its example agent played against today's server"):
            home.up(workers=1)
            token = (folder / "token").read_text()
            _python(release, home, "examples/agent.py", WRB_URL=home.url, WRB_TOKEN=token)
        restored.finish(auditing)
        with _step("Its functions and classes can still be imported"):
            if missing := list(missing_names(release)):
                sys.exit("These released names can no longer be imported:\n  " + "\n  ".join(missing))


if __name__ == "__main__":
    main()
