"""Makes a virtual environment that holds uv, using only the standard library."""

import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path


def main(folder: Path) -> None:
    python = folder / "bin" / "python"
    if python.exists() and subprocess.run([python, "-c", "import uv"], capture_output=True).returncode == 0:
        return
    # Debian and Ubuntu ship Python without ensurepip; a pip outside the environment can still fill it.
    own_pip = find_spec("ensurepip") is not None
    if not own_pip and find_spec("pip") is None:
        sys.exit("This Python has neither ensurepip nor pip. On Debian or Ubuntu: apt install python3-venv")
    venv.create(folder, symlinks=True, with_pip=own_pip)
    pip = [str(python), "-m", "pip"] if own_pip else [sys.executable, "-m", "pip", "--python", str(python)]
    sys.exit(subprocess.call([*pip, "install", "--quiet", "--disable-pip-version-check", "uv"]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
