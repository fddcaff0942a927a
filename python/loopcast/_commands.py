"""A function for each command."""
from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import Any, Iterable

from ._arguments import File, Settings, experiment_words, file_word, flag_words
from ._errors import BadInput
from ._program import call
from ._results import Advice, Comparison, Results, Row, Validation, save_points


def run(*inputs: File, machine: File | Settings | None = None, set: Settings | None = None,
        sweep: Settings | None = None, args: Iterable[Any] | None = None,
        stdin: File | None = None, **flags: Any) -> Results:
    """Predicts each point, and returns a mapping for each with the keys of loopcast's JSON.

    inputs: the sources of one program, a built program, a workload or an experiment.
    machine: a catalog name, a file, or a mapping as in a machine file.
    set: a value for each setting, as in {"threads": 8, "N": 2000}.
    sweep: the values of each setting, as in {"threads": [1, 2, 4]}; or one string as on the
        command line, such as "1..64:x2".
    args, stdin: the program's own arguments, and a file for it to read.
    flags: any other flag of the command, as in entry="solve", jobs=2 or I=["include"].

    Raises BadInput for a fault in any of these. A point that fails is returned with the others,
    and has the "status" "failed".
    """
    words = experiment_words(inputs, machine, set, sweep, args, flags)
    return Results(call(["run", *words], stdin))


def validate(*inputs: File, machine: File | Settings | None = None, set: Settings | None = None,
             sweep: Settings | None = None, args: Iterable[Any] | None = None,
             stdin: File | None = None, tolerance: float | str | None = None,
             measured: File | None = None, **flags: Any) -> Validation:
    """Sets predictions beside native runs on this host, or beside the CSV file `measured`.

    The arguments are those of `run`. Missing the `tolerance`, such as "15%" or 0.15, raises
    nothing, and makes the result's `passed` false.
    """
    flags.update(tolerance=tolerance, measured=measured)
    words = experiment_words(inputs, machine, set, sweep, args, flags)
    return Validation(call(["validate", *words], stdin))


def advise(*inputs: File, machine: File | Settings | None = None, set: Settings | None = None,
           sweep: Settings | None = None, args: Iterable[Any] | None = None,
           stdin: File | None = None, patch: File | None = None, **flags: Any) -> Advice:
    """Finds what to change, and what each change would gain.

    The arguments are those of `run`. The edits to the source are written to `patch`, as a diff.
    """
    words = experiment_words(inputs, machine, set, sweep, args, {**flags, "patch": patch})
    return Advice(call(["advise", *words], stdin))


def compare(old: File | Iterable[Row], new: File | Iterable[Row],
            tolerance: float | str | None = None) -> Comparison:
    """Sets two results side by side. Each is what `run` returned, or a JSON or CSV file.

    A point that is slower by more than the `tolerance`, such as "5%" or 0.05, raises nothing, and
    makes the result's `passed` false. Results with no point in common raise BadInput.
    """
    with tempfile.TemporaryDirectory() as folder:
        words = ["compare", *flag_words({"tolerance": tolerance})]
        for side, results in (("old", old), ("new", new)):
            if isinstance(results, (str, os.PathLike)):
                words.append(file_word(results))
                continue
            points = results if isinstance(results, list) else list(results)
            if not points:
                raise BadInput(f"the {side} results have no points to compare\n"
                               "  pass what `run` returned, or at least one of its points")
            path = Path(folder, side + ".json")
            save_points(points, path)
            words.append(str(path))
        return Comparison(call([*words, "--format=json"]),
                          call([*words, "--format=markdown"]).output)
