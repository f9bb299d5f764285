"""Set up a virtual environment in .venv, then run the example, the tests or the linters."""

import argparse
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
SCRIPTS = HOME / ("Scripts" if os.name == "nt" else "bin")
WRITE_EXAMPLE = (
    "import clustval.datasets as d; "
    "d.example().drop(columns='segment').to_csv('build/customers.csv', index_label='id')"
)
EXTRAS = {"example": "", "test": "[test]", "lint": "[lint]"}
JOBS = {
    "example": [
        ["python", "-c", WRITE_EXAMPLE],
        ["clustval", "choose", "build/customers.csv", "--report", "build/segments.html"],
    ],
    "test": [["clustval", "compile"], ["pytest", "-q", "-n", "auto", "--dist", "loadfile"]],
    "lint": [
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        ["lint-imports"],
        ["mkdocs", "build", "--strict", "--quiet"],
    ],
}


def call(program, *arguments):
    if status := subprocess.call([str(SCRIPTS / program), *arguments], cwd=ROOT):
        sys.exit(status)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=JOBS)
    parser.add_argument("options", nargs=argparse.REMAINDER, help="passed to the last step")
    arguments = parser.parse_args()
    if not SCRIPTS.exists():
        venv.create(HOME, with_pip=True)
    print("Installing into .venv ...", file=sys.stderr)
    call("python", "-m", "pip", "install", "--quiet", "--editable", f".{EXTRAS[arguments.job]}")
    (ROOT / "build").mkdir(exist_ok=True)
    *first_steps, last_step = JOBS[arguments.job]
    for step in [*first_steps, last_step + arguments.options]:
        call(*step)


if __name__ == "__main__":
    main()
