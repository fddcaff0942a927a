"""Predicts how long a program takes on a machine, and why, by way of the loopcast program.

    import loopcast

    for point in loopcast.run("heat.c", machine="xeon-6148", sweep={"threads": [1, 2, 4]}):
        print(point["threads"], point["time_s"], point["bound"])

docs/python.md, in the manual, has the rest.
"""
from ._commands import advise, compare, run, validate
from ._errors import BadInput, Error, ProgramNotFound
from ._program import program
from ._report import Report
from ._results import Advice, Comparison, Results, Validation

__version__ = "0.2.0"
__all__ = [
    "Advice", "BadInput", "Comparison", "Error", "ProgramNotFound", "Report", "Results",
    "Validation", "advise", "compare", "program", "run", "validate",
]
