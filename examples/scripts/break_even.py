#!/usr/bin/env python3
"""Finds, for each thread count, the smallest problem on which threads beat one core.

    LOOPCAST=build/loopcast examples/scripts/break_even.py
"""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

LOOPCAST = os.environ.get("LOOPCAST", "loopcast")
WORKLOAD = Path(__file__).parent.parent / "pairs.yaml"


def sweep(**values: str) -> list[dict[str, Any]]:
    """Runs every combination of the values, and returns a dictionary for each point."""
    command = [LOOPCAST, "run", str(WORKLOAD), "--format", "json"]
    for key, listed in values.items():
        command += ["--sweep", f"{key}={listed}"]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    points: list[dict[str, Any]] = json.loads(output)["points"]
    return points


def main() -> None:
    points = sweep(threads="1..64:x4", N="16..512:x2")
    serial_s = {point["N"]: point["time_s"] for point in points if point["threads"] == 1}
    for threads in sorted({point["threads"] for point in points} - {1}):
        gaining = [
            point["N"]
            for point in points
            if point["threads"] == threads and point["time_s"] < serial_s[point["N"]]
        ]
        print(f"{threads:2} threads", f"gain from N = {min(gaining)}" if gaining else "never gain")


if __name__ == "__main__":
    main()
