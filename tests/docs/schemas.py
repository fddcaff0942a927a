"""Checks the JSON Schemas with the jsonschema package. Usage: schemas.py LOOPCAST"""
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator

import jsonschema
import yaml

ROOT = Path(__file__).resolve().parents[2]
KINDS = ("machine", "workload", "experiment")
CODE = "code: 'double a[8]; void f(void) { a[0] = 1; }'\n"
RUN = "workload: jacobi\n"

# Loopcast must agree with the schema on each of these.
GOOD = {
    "machine": [
        "cores: 8\ncore: {clock: 2.4GHz, divide: {per_cycle: 1/5}}\ntlb: null",
        "caches: {L1: {size: 32 kB, ways: Full, line: 64, latency: 1.5ns, write: Through}}",
        "extends: generic\ncaches: {L2: null}\nnetwork: {bandwidth: 100 Gb/s, latency: 2 µs}",
        "cores: 1e1\nruntime: {barrier: {2: 1 us, 8: 90 cycles}}\nnetwork: {bandwidth: 1 Gbps}",
    ],
    "workload": [
        CODE + "defines: A=1\nskip: null\ndistribute: {a: {layout: block}}",
        CODE + "distribute: {a: CYCLIC}",
    ],
    "experiment": [
        RUN + "set: {params: {N: 16}, schedule: 'Dynamic,4', machine.caches.L1.size: 64K}",
        RUN + "sweep: {N: {from: 8, to: 32, factor: 2}, threads: 1..4, bind: [close, Spread]}",
        RUN + "cases: [{case: a, machine: {cores: 2}, algorithm: {reduce: linear}}]",
    ],
}
BAD = {
    "machine": [
        "cores: 8\ncore: {clok: 2 GHz}",
        "cores: -8",
        "core: {clock: 2.4}",
        "memory: {latency: 5 GB}",
        "memory: {bandwidth: 12 GB}",
        "caches: {L1: {write: around}}",
        "cores: 8\nnetwork: {topology: mesh}",
        "cores: 8\nformat: 2",
        "cores: 8\nnetwork: {sizes: {1 KiB: {latncy: 1 us}}}",
    ],
    "workload": [
        CODE + "entyr: f",
        CODE + "source: f.c",
        "entry: f",
        CODE + "matrix: {banded: {rows: 4}}",
        CODE + "arrays: {a: {values: shuffled}}",
        CODE + "distribute: {a: {layuot: BLOCK}}",
    ],
    "experiment": [
        RUN + "threads: 4",
        RUN + "set: {bind: near}",
        RUN + "set: {loops.x.shedule: static}",
        RUN + "sweep: {threads: 4}",
        RUN + "sweep: {schedule: [static, sometimes]}",
        RUN + "machine: {corse: 2}",
        RUN + "cases: {threads: 4}",
    ],
}
# A block of the manual with any of these is a whole file.
SAMPLE_KEYS = {"code", "source", "program", "args", "workload", "extends", "sweep", "measured"}


def load(text: str) -> Any:
    """Through JSON, whose keys are all strings."""
    return json.loads(json.dumps(yaml.safe_load(text)))


def kind_of(document: Any) -> str:
    if {"code", "source", "program"} & document.keys() or isinstance(document.get("sources"), list):
        return "workload"
    if {"workload", "machine", "set", "sweep", "cases", "measured"} & document.keys():
        return "experiment"
    return "machine"


def samples(program: str) -> Iterator[tuple[str, str]]:
    """The name and text of each file, of each example in the manual, and of what `show` prints."""
    for folder in ("platforms", "workloads", "examples", "validation", "tests"):
        for path in sorted((ROOT / folder).rglob("*.yaml")):
            if not path.name.startswith("knowledge") and path != ROOT / "tests/bench/programs.yaml":
                yield str(path), path.read_text()
    for page in sorted(ROOT.glob("docs/*.md")):
        for block in re.findall(r"^```yaml\n(.*?)^```", page.read_text(), re.M | re.S):
            if SAMPLE_KEYS & load(block).keys():
                yield f"{page}: {block.splitlines()[0]}", block
    for name in ("hdr-cluster", "sp2", "spmv", str(ROOT / "examples/schedules.yaml")):
        yield f"show {name}", subprocess.check_output([program, "show", name], text=True)


def is_read(program: str, kind: str, text: str) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".yaml", encoding="utf-8") as file:
        print(text, file=file, flush=True)
        return subprocess.run([program, "show", file.name], capture_output=True).returncode == 0


def main(program: str) -> int:
    validators = {}
    for kind in KINDS:
        schema = json.loads(subprocess.check_output([program, "schema", kind]))
        jsonschema.Draft7Validator.check_schema(schema)
        validators[kind] = jsonschema.Draft7Validator(schema)

    faults = []
    counts = dict.fromkeys(KINDS, 0)
    for name, text in samples(program):
        document = load(text)
        counts[kind_of(document)] += 1
        for error in validators[kind_of(document)].iter_errors(document):
            faults.append(f"{name}: at {list(error.path)}: {error.message[:200]}")
    faults += [f"only {count} {kind} files" for kind, count in counts.items() if count < 5]

    for cases, wanted in ((GOOD, True), (BAD, False)):
        for kind, texts in cases.items():
            for text in texts:
                verdicts = validators[kind].is_valid(load(text)), is_read(program, kind, text)
                if verdicts != (wanted, wanted):
                    faults.append(f"the schema and the reader say {verdicts} to {text!r}")
    print(*faults, f"checked {counts}", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
