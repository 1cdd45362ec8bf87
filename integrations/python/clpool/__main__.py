"""`python -m clpool ...` runs the clpool command that came with the package."""

import os
import signal
import subprocess
import sys
from importlib import metadata
from pathlib import Path

NAME = "clpool.exe" if os.name == "nt" else "clpool"


def find_command() -> Path:
    """The installer recorded its place, except that `pip install --target` then moves it."""
    site = Path(__file__).parents[1]
    places = [site / "bin" / NAME]
    for package in metadata.distributions(name="clpool", path=[str(site)]):
        places += [site / file for file in package.files or [] if file.name == NAME]
    for place in reversed(places):
        if place.is_file():
            return place
    sys.exit(f"clpool: the command {NAME} is missing: install the package again")


def main() -> None:
    command = [str(find_command()), *sys.argv[1:]]
    if os.name != "nt":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it
        os.execv(command[0], command)
    # Windows has no exec. Ctrl-C reaches the command too, which decides when to end.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
