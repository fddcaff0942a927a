"""Runs the commands that the manual and --help show. Usage: commands.py LOOPCAST [PAGE...]

docs/architecture.md states the rules. Each page has a folder of its own, with the checkout's
examples, and with the files of `stand-ins` for those that a reader is taken to have.
"""
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
DEV_COMMANDS = re.findall(r"^#   \./dev ([a-z-]+)", (ROOT / "dev").read_text(), re.M)
PROGRAM = re.compile(r"^(?:(?:mpirun|srun) .*?)??(?:loopcast(?:-mpi)?|\./dev|build/loopcast) ")
OTHER_TOOLS = ("jq ", "cp ", "cat ", "make ")
POINT_FLAGS = ("--machine", "--set", "--sweep", "--exclude", "--entry", "--setup", "-D", "-I")
TIME_LIMIT_S = 300


def shell(line: str, folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["bash", "-o", "pipefail", "-c", line], cwd=folder, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=TIME_LIMIT_S)


def difference(quoted: list[str], printed: str) -> str:
    """A page may leave out lines, and may cut one short with "..."."""
    rest = iter(printed.splitlines())
    for line in filter(None, quoted):
        if not any(one == line or line.endswith("...") and one.startswith(line[:-3])
                   for one in rest):
            return f"the page has\n{line}\nbut the command printed\n{printed}"
    return ""


def fault_in(line: str, folder: Path, quoted: list[str]) -> str:
    result = shell(line, folder)
    # How far a native time lies from its prediction is not for a test to say.
    missed = "--tolerance" in line and result.returncode == 1 and "tolerance" in result.stderr
    if result.returncode != 0 and not missed:
        return f"exit {result.returncode}: {result.stderr}"
    return difference(quoted, result.stdout + result.stderr)


def fault_without_running(words: list[str], folder: Path) -> str:
    """The parser names the first word that it cannot use, so that must be the one added here."""
    parsed = shell(shlex.join([*words, "--end-of-check"]), folder)
    if "has no flag '--end-of-check'" not in parsed.stderr:
        return parsed.stderr
    if words[1] not in ("run", "validate", "learn", "advise", "tune") or not (
            words[2].isidentifier() or words[2].startswith(("validation/", "examples/"))):
        return ""
    flags = [word for before, word in zip(words[2:], words[3:])
             if word.startswith(POINT_FLAGS) or before in POINT_FLAGS]
    return fault_in(shlex.join(["loopcast", "run", words[2], *flags, "--dry-run"]), folder, [])


def commands_in(text: str, folder: Path) -> Iterator[tuple[str, list[str]]]:
    """Each with the output that the page quotes.

    On the way, saves each block whose first line is a comment that holds only a file's name.
    The blocks of Python make one script, which comes last.
    """
    script = ""
    for language, block in BLOCK.findall(text):
        if named := re.match(r"(?://|#) ([\w-]+\.(?:c|yaml))\n", block):
            (folder / named[1]).write_text(block)
            continue
        if language == "python":
            script += block
            continue
        start = "^(?=.)" if language == "sh" else r"^\$ "
        for entry in re.split(start, block.replace("\\\n", " "), flags=re.M)[1:]:
            line, *quoted = entry.splitlines()
            yield line, quoted
    if script:
        (folder / "page.py").write_text(script)
        yield "python3 page.py", []


def check(shown: str, folder: Path, quoted: list[str]) -> tuple[str, str]:
    """How the line was checked, and its fault if it has one."""
    if shown.startswith(OTHER_TOOLS):
        return "ran", fault_in(shown, folder, quoted)
    if re.match(r"python3 \S+\.py", shown):
        return "ran", fault_in(shown.replace("python3", sys.executable, 1), folder, quoted)
    if not PROGRAM.match(shown) or shown.startswith("./dev") and shown.split()[1] in DEV_COMMANDS:
        return "left", ""
    line = PROGRAM.sub("loopcast ", shown)
    words = shlex.split(line, comments=True)
    in_validation = any(word.startswith("validation/") for word in words)
    writes_for_later = words[1] == "run" and "-o" in words
    if (words[1] == "calibrate" or "--budget" in words or in_validation and not writes_for_later
            or re.search(r"\s#.*\b(minutes|hours?|slow)\b", line)):
        return "checked", fault_without_running(words, folder)
    if "$SLURM_ARRAY_TASK_ID" in line:
        line = f"for SLURM_ARRAY_TASK_ID in {{1..16}}; do {line} || exit; done"
    return "ran", fault_in(line, folder, quoted)


def broken_links(page: Path) -> Iterator[str]:
    for link in re.findall(r"\]\(([^):]+)\)", BLOCK.sub("", page.read_text())):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists():
            yield link
        elif anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            if anchor not in (re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings):
                yield link


def help_page(folder: Path) -> str:
    names = re.findall(r"^  loopcast (\w+)", shell("loopcast --help", folder).stdout, re.M)
    texts = "".join(shell(f"loopcast {name} --help", folder).stdout for name in names)
    return "```sh\n" + "".join(re.findall(r"^  (loopcast .*\n)", texts, re.M)) + "```"


def prepare(program: Path, scratch: Path) -> Path:
    """Sets the environment, and returns the folder of which each page gets a copy."""
    os.environ.update(PATH=f"{program.parent}:{os.environ['PATH']}", HOME=str(scratch),
                      XDG_CACHE_HOME=str(scratch / "cache"),
                      LOOPCAST=str(program), PYTHONPATH=str(ROOT / "python"),
                      OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    start = shutil.copytree(Path(__file__).with_name("stand-ins"), scratch / "start")
    for name in ("examples", "validation", "tests"):
        (start / name).symlink_to(ROOT / name)
    made = shell("bash -e make.sh", start)
    if made.returncode != 0:
        sys.exit(made.stderr)
    return Path(start)


def main(program: Path, chosen: list[str]) -> int:
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("validation/*/*.md")]
    faults = [f"{page}: the link {link} is broken" for page in pages for link in broken_links(page)]
    ran = 0
    with tempfile.TemporaryDirectory() as scratch:
        start = prepare(program, Path(scratch))
        texts = {str(page.relative_to(ROOT)): page.read_text() for page in pages}
        texts["help"] = help_page(start)
        for index, name in enumerate(chosen or texts):
            folder = shutil.copytree(start, Path(scratch, str(index)), symlinks=True)
            for shown, quoted in commands_in(texts[name], folder):
                began = time.monotonic()
                how, fault = check(shown, folder, quoted)
                print(f"{time.monotonic() - began:5.1f} s {how:7} {name}: {shown}", flush=True)
                ran += how == "ran"
                if fault:
                    print(f"FAULT: {fault}", flush=True)
                    faults.append(f"{name}: {shown}")
    print(*faults, f"{ran} commands ran; {len(faults)} faults", sep="\n")
    return 1 if faults or ran == 0 else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
