"""PostgreSQL's programs: those in WRB_POSTGRES_BIN, or conda-forge's build, installed once for all homes."""

import asyncio
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from benchmark.contracts.errors import Refusal
from wrb_web.discovery import SOURCE_ROOT
from wrb_web.launcher.locks import exclusive

NEW_CLUSTER_VERSION = "18"
SYSTEM_FOLDER = Path("/var/lib/wrb")


def postgres_bin(home: Path, version: str, say: Callable[[str], None]) -> Path:
    if chosen := os.environ.get("WRB_POSTGRES_BIN"):
        if not (Path(chosen) / "pg_ctl").exists():
            raise Refusal(f"WRB_POSTGRES_BIN: {chosen} holds no pg_ctl.")
        return Path(chosen).resolve()
    try:
        return conda_programs(home, f"postgresql-{version}", [f"postgresql {version}.*"], say)
    except Refusal as refusal:
        raise Refusal(
            f"{refusal}\n"
            "Set WRB_POSTGRES_BIN to a folder that holds pg_ctl, or WRB_DATABASE_URL to a running server."
        ) from None


def conda_programs(home: Path, name: str, packages: list[str], say: Callable[[str], None]) -> Path:
    prefix = _shared_folder(home) / name
    complete = prefix / "installed"
    if not complete.exists():
        with exclusive(prefix.parent / "install.lock"):
            if not complete.exists():
                say(f"Installing {name} from conda-forge in {prefix} (once)")
                shutil.rmtree(prefix, ignore_errors=True)
                _install_in_subprocess(prefix, packages)
                complete.touch()
    return prefix / "bin"


def system_folder(*parts: str) -> Path:
    """A folder of the product's own that the database's account can pass through. For root only."""
    folder = SYSTEM_FOLDER.joinpath(*parts)
    for made in (SYSTEM_FOLDER, folder):
        if not made.exists():
            made.mkdir(parents=True, exist_ok=True)
            made.chmod(0o755)
    return folder


def _shared_folder(home: Path) -> Path:
    if os.geteuid() == 0:
        return system_folder()
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wrb"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:  # An account with no home folder of its own.
        return home
    return folder


def _install_in_subprocess(prefix: Path, packages: list[str]) -> None:
    """Keeps the installer's threads and event loop out of a process that may go on to fork."""
    command = [sys.executable, "-m", __name__, str(prefix), *packages]
    done = subprocess.run(command, cwd=SOURCE_ROOT, capture_output=True, text=True, umask=0o022)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise Refusal(f"{prefix.name} could not be installed from conda-forge: {cause}")


async def _install(prefix: Path, packages: list[str]) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    cache = prefix.parent / "downloads"
    records = await solve(
        ["conda-forge"],
        packages,
        gateway=Gateway(cache_dir=cache / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, cache_dir=cache / "packages", show_progress=False)
    shutil.rmtree(cache, ignore_errors=True)


if __name__ == "__main__":
    asyncio.run(_install(Path(sys.argv[1]), sys.argv[2:]))
    os._exit(0)  # The installer's native threads can outlive the interpreter's shutdown.
