"""Sets up .venv for the other scripts, with nothing but Python itself."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*arguments: str, extra: str = "") -> None:
    """Installs babblebot into .venv if need be, runs Python there, and exits as it does."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("babblebot needs Python 3.11 or later.")
    wanted = (ROOT / "pyproject.toml").read_bytes()
    stamp = VENV / f"installed-{extra or 'base'}"
    if not stamp.exists() or stamp.read_bytes() != wanted:
        print("Setting up .venv, which takes a minute the first time...", file=sys.stderr)
        _install(f"{ROOT}[{extra}]" if extra else str(ROOT))
        stamp.write_bytes(wanted)
    child = subprocess.Popen([str(PYTHON), *arguments])
    while child.returncode is None:
        with suppress(KeyboardInterrupt):  # The child gets Ctrl-C too, and decides what it means.
            child.wait()
    sys.exit(child.returncode)


def _install(requirement: str) -> None:
    if subprocess.call([sys.executable, "-m", "venv", str(VENV)], stdout=sys.stderr):
        sys.exit("Could not make .venv. On Debian or Raspberry Pi OS, run: sudo apt install python3-venv")
    # An older wheel beats a newer release that would need a compiler.
    pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--prefer-binary"]
    if subprocess.call([str(PYTHON), *pip, "--editable", requirement], stdout=sys.stderr):
        sys.exit("Could not install the dependencies. The lines above say why.")
