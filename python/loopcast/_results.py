"""What the commands return: lists of mappings with the JSON's keys, which know a little more."""
from __future__ import annotations

import json
import tempfile
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Iterable

from ._arguments import File, flag_words
from ._program import Outcome, call
from ._report import Report

if TYPE_CHECKING:
    import pandas

Row = dict[str, Any]


def _figures(row: Row) -> Row:
    """What CSV would hold: a point's detail starts at `causes`."""
    keys = takewhile(lambda key: key != "causes" or "status" not in row, row)
    return {key: row[key] for key in keys if not isinstance(row[key], (list, dict))}


class _Rows(list[Row]):
    """`json` is all that the command printed, and `notes` is what it assumed or left out."""

    _key = "points"
    _after_settings = "status"

    def __init__(self, outcome: Outcome) -> None:
        printed = outcome.json()
        self.json: Row = printed if isinstance(printed, dict) else {self._key: printed}
        self.notes = outcome.notes
        super().__init__(self.json[self._key])

    def frame(self, detail: str | None = None) -> pandas.DataFrame:
        """A pandas frame with these rows; or with the rows of one of their lists, such as
        "by_loop", each after the settings of its point."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError("a frame needs pandas; on Debian: apt-get install python3-pandas",
                              name="pandas") from error
        if detail is None:
            return pandas.DataFrame([_figures(row) for row in self])
        rows = []
        for point in self:
            settings = list(takewhile(lambda key: key != self._after_settings, point))
            for row in point[detail]:
                labels = {f"set.{key}" if key in row else key: point[key] for key in settings}
                rows.append({**labels, **_figures(row)})
        return pandas.DataFrame(rows)

    def save(self, path: File) -> None:
        """Writes the command's JSON, with the rows that the list now has."""
        text = json.dumps({**self.json, self._key: list(self)}, indent=2)
        Path(path).write_text(text + "\n", encoding="utf-8")


class _Reported(_Rows):
    def report(self, *, quick: bool = False, **flags: Any) -> Report:
        """The page of `loopcast report`. Unless it is `quick`, one point is simulated again for
        its timeline and advice."""
        with tempfile.TemporaryDirectory() as folder:
            results, page = Path(folder, "results.json"), Path(folder, "report.html")
            self.save(results)
            words = flag_words({"quick": quick, **flags})
            outcome = call(["report", str(results), "-o", str(page), *words])
            return Report(page.read_text(encoding="utf-8"), outcome.notes)


class Results(_Reported):
    """The points of `run`. A notebook shows them as a quick report."""

    @property
    def failed(self) -> list[Row]:
        """The points that have no time. Each has its reason under "failure"."""
        return [point for point in self if point.get("status") == "failed"]

    def _repr_html_(self) -> str | None:
        is_drawn = any(point.get("status") == "ok" for point in self)
        return self.report(quick=True)._repr_html_() if is_drawn else None


class Validation(Results):
    """The points of `validate`, which also have "measured_s" and "error".

    `passed` is whether every point ran and met the tolerance. `summary` has the errors' median
    and worst for each figure.
    """

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome)
        self.passed = outcome.passed
        self.summary: list[Row] = self.json.get("summary", [])


class Advice(_Reported):
    """The remedies of `advise`, each simulated alone, with the largest gain first.

    `plan` has the steps to take, each on top of those before. `point` is the unchanged run.
    """

    _key = "advice"

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome)
        self.plan: list[Row] = self.json.get("plan", [])
        self.point: Row = self.json["points"][0]


class Comparison(_Rows):
    """The points of `compare`, each with "verdict", "old_s", "new_s", "change" and "by_loop".

    `passed` is false if one is slower by more than the tolerance. `markdown` is the text for a
    pull request, which a notebook shows.
    """

    _after_settings = "verdict"

    def __init__(self, outcome: Outcome, markdown: str) -> None:
        super().__init__(outcome)
        self.passed = outcome.passed
        self.markdown = markdown

    @property
    def slower(self) -> list[Row]:
        return [point for point in self if point["verdict"] == "slower"]

    def _repr_markdown_(self) -> str:
        return self.markdown


def save_points(points: Iterable[Row], path: Path) -> None:
    """A slice or a selection of results is a plain list, which lacks their sources."""
    if isinstance(points, _Rows):
        points.save(path)
    else:
        path.write_text(json.dumps(list(points)), encoding="utf-8")
