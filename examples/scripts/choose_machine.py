#!/usr/bin/python3
"""Chooses among three machines for a program, and plots how it scales on each.

    examples/scripts/choose_machine.py                           # for examples/heat.c
    examples/scripts/choose_machine.py main.c grid.c --args '300 0.5' --plot machines.png

It needs pandas and matplotlib, so by itself it starts the Python for which Debian installs them.
The steps of `main` work as well in the cells of a notebook.
"""
import argparse
import sys
from pathlib import Path

from matplotlib import pyplot

EXAMPLES = Path(__file__).resolve().parents[1]
sys.path.append(str(EXAMPLES.parent / "python"))  # In case the package is not installed.

import loopcast  # noqa: E402

CORES = {"xeon-6148": 40, "epyc-7452": 64, "a64fx": 48}
NEAR_BEST = 1.05  # More threads must gain this factor to be worth their cores.


def main(inputs: list[str], args: str, plot: str) -> None:
    # Predict the program on each machine, from one thread to all its cores.
    frames = {}
    for machine, cores in CORES.items():
        threads = [count for count in (1, 2, 4, 8, 16, 32) if count < cores] + [cores]
        points = loopcast.run(*inputs, machine=machine, sweep={"threads": threads},
                              args=args or None)
        if points.failed:
            sys.exit(f"on {machine}: {points.failed[0]['failure']}")
        frames[machine] = points.frame()

    # On each, take the fewest threads that come near its best time.
    best = {machine: frame[frame.time_s <= NEAR_BEST * frame.time_s.min()].iloc[0]
            for machine, frame in frames.items()}
    ranking = sorted(best, key=lambda machine: float(best[machine].time_s))
    for machine in ranking:
        point = best[machine]
        print(f"{machine:10} {1e3 * point.time_s:8.3f} ms on {point.threads:2} threads, "
              f"bound by {point.bound}")
    print(f"Choose {ranking[0]}, with threads={best[ranking[0]].threads}.")

    figure, axes = pyplot.subplots()
    for machine, frame in frames.items():
        axes.loglog(frame.threads, 1e3 * frame.time_s, marker="o", label=machine)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="threads", ylabel="predicted time (ms)", title=Path(inputs[0]).name)
    axes.legend()
    figure.savefig(plot)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Chooses among three machines for a program.")
    parser.add_argument("inputs", nargs="*", default=[str(EXAMPLES / "heat.c")],
                        help="the program's sources, or the built program")
    parser.add_argument("--args", default="", help="its arguments, as one string")
    parser.add_argument("--plot", default="machines.png", help="where to write the plot")
    try:
        main(**vars(parser.parse_args()))
    except loopcast.Error as error:
        sys.exit(f"error: {error}")
