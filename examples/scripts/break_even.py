#!/usr/bin/env python3
"""Finds, for each thread count, the smallest problem on which threads beat one core.

    examples/scripts/break_even.py
"""
import sys
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[1]
sys.path.append(str(EXAMPLES.parent / "python"))  # In case the package is not installed.

import loopcast  # noqa: E402


def main() -> None:
    points = loopcast.run(EXAMPLES / "pairs.yaml", sweep={"threads": "1..64:x4", "N": "16..512:x2"})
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
