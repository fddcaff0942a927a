"""Finds the loopcast program, and runs it."""
from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator, Sequence
from urllib.parse import unquote, urlparse

from ._arguments import File
from ._errors import BadInput, Error, ProgramNotFound

_HOME = Path(__file__).resolve().parent.parent
_FAILED, _BAD_INPUT = 1, 2


def _beside(home: Path) -> Iterator[str]:
    """Where the program is, if the package's folder is in a checkout or below a prefix."""
    if home.name == "python":
        yield str(home.parent / "build" / "loopcast")
    if home.parent.parent.name in ("lib", "share"):
        yield str(home.parents[2] / "bin" / "loopcast")


def _places() -> Iterator[str]:
    yield from _beside(_HOME)
    yield "loopcast"
    # pip records the folder from which it installed the package (PEP 610).
    for record in _HOME.glob("loopcast-*.dist-info/direct_url.json"):
        origin = urlparse(json.loads(record.read_bytes())["url"])
        if origin.scheme == "file":
            yield from _beside(Path(unquote(origin.path)))


def program() -> Path:
    """The program that the package runs.

    That is the one named by the environment variable LOOPCAST; or else the first of the one that
    was installed or built with the package, the one on PATH, and the one that belongs to the
    folder from which pip took the package.
    """
    named = os.environ.get("LOOPCAST")
    for place in [named] if named else _places():
        if found := shutil.which(place):
            return Path(found).absolute()
    if named:
        raise ProgramNotFound(f"LOOPCAST is {named!r}, which is not a program")
    raise ProgramNotFound("cannot find the loopcast program; build it with `./dev build`, put it "
                          "on PATH, or name it in the environment variable LOOPCAST")


@dataclass(frozen=True)
class Outcome:
    """Of a command that gave its output."""

    output: str
    notes: list[str]
    passed: bool

    def json(self) -> Any:
        try:
            return json.loads(self.output)
        except ValueError:
            raise Error(f"loopcast printed no JSON, but {self.output[:200]!r}") from None


def call(words: Sequence[str], stdin: File | None = None) -> Outcome:
    """Status 1 with output is no error: the output says which points failed."""
    path = program()
    with ExitStack() as files:
        try:
            source = files.enter_context(open(os.devnull if stdin is None else stdin, "rb"))
        except OSError as error:
            raise BadInput(f"cannot read '{stdin}': {error.strerror}") from None
        try:
            done = subprocess.run([str(path), *words], stdin=source, capture_output=True)
        except OSError as error:
            raise ProgramNotFound(f"cannot start {path}: {error.strerror}") from None
    messages = os.fsdecode(done.stderr)
    if "--show-output" in words:
        sys.stderr.write(done.stderr.decode(errors="replace"))
    if done.returncode == _BAD_INPUT:
        raise BadInput(re.split(r"^error: ", messages, flags=re.M)[-1].rstrip())
    if done.returncode != 0 and not (done.returncode == _FAILED and done.stdout):
        raise Error(messages.strip() or f"loopcast ended with status {done.returncode}")
    return Outcome(done.stdout.decode(errors="replace"),
                   re.findall(r"^note: (.*)", messages, re.M), done.returncode == 0)
