"""Installs the product in a clean environment outside the checkout, and uses it: `wheel`, or `git` for HEAD."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

from tests.support.cubes import moving_storm
from tests.support.radar_files import write_radar
from tests.support.stack import Stack
from wrb_web.discovery import SOURCE_ROOT

SIGN_IN = """
import wrb_web
from django.test import Client
from wrb_web.accounts.services import first_admin
(client := Client()).force_login(first_admin())
print(client.cookies["sessionid"].value, wrb_web.__file__)
"""


def _uv(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True)


def _install(source: str, folder: Path) -> Path:
    """With the newest releases that the package allows, as a user gets them."""
    package = f"git+{SOURCE_ROOT.as_uri()}"
    if source == "wheel":
        _uv("build", "--wheel", "--python", sys.executable, "--out-dir", folder, SOURCE_ROOT)
        package = str(next(folder.glob("*.whl")))
    _uv("venv", "--python", sys.executable, folder / "env")
    _uv("pip", "install", "--python", folder / "env", package)
    return folder / "env" / "bin" / "wrb"


def _use(stack: Stack, folder: Path) -> str:
    stack.up(workers=1)
    radar = write_radar(folder / "storm.nc", moving_storm(10))
    assert stack.wrb("ingest", radar, "--cube", "storm", "--latency", "5min")["added"] == 10
    run = stack.wrb("run", "--agent", "fixed-sop", "--cube", "storm", "--track", "T1", "--limit", 4)
    assert (run["episodes"], run["failed"]) == (4, 0) and run["tracks"]["T1"]["score"] > 0, run
    assert stack.sql("SELECT DISTINCT holder <> '' FROM jobs_job") == [(True,)], "no worker played the run"
    session, package = stack.shell(SIGN_IN).split(maxsplit=1)
    assert Path(package).is_relative_to(folder), f"{package} is not the installed copy"
    with httpx.Client(
        base_url=stack.url, cookies={"sessionid": session}, timeout=120, trust_env=False
    ) as http:
        page = http.get(f"/runs/{run['run']}/").raise_for_status().text
        files = set(re.findall(r'"(/static/[^"]+\.\w+)"', page))
        assert files
        for file in files:
            http.get(file).raise_for_status()
    assert stack.interrupt() == 0
    return f"T1 score {run['tracks']['T1']['score']:.3f}, and the run's page with {len(files)} static files"


def main(source: str = "wheel") -> None:
    if source not in ("wheel", "git"):
        sys.exit(__doc__)
    for name in [name for name in os.environ if name.startswith(("WRB_", "PYTHONPATH"))]:
        if name != "WRB_POSTGRES_BIN":
            del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="wrb-install-") as scratch:
        os.chdir(folder := Path(scratch).resolve())
        stack = Stack(program=[str(_install(source, folder))])
        try:
            print(f"Installed from {source}: {_use(stack, folder)}")
        finally:
            stack.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
