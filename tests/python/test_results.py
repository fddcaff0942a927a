"""validate, advise and compare; frames and reports."""
import json
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest

import loopcast


def test_validate_gives_each_error_and_a_verdict(fill):
    [point] = loopcast.run(fill)
    Path("measured.csv").write_text(f"N,measured_s\n1024,{point['time_s'] / 1.25!r}\n")
    for tolerance, passed in (("30%", True), (0.2, False)):
        found = loopcast.validate(fill, machine="generic", sweep={"N": [1024]},
                                  measured=Path("measured.csv"), tolerance=tolerance)
        assert found.passed is passed
    assert found[0]["error"] == pytest.approx(0.25)
    assert found.summary[0]["worst_error"] == pytest.approx(0.25)


def test_advise_finds_the_imbalance_of_a_triangle(root):
    advice = loopcast.advise(root / "examples/pairs.yaml", set={"threads": 8})
    [remedy] = [row for row in advice if row["rule"] == "imbalance"]
    # The last of eight blocks has 15/64 of a triangle, where an even share is 8/64.
    assert remedy["gain"] == pytest.approx(7 / 15, abs=0.03)
    assert remedy["line"] == 15
    assert remedy["before_s"] == advice.point["time_s"]
    assert "imbalance" in list(advice.frame().rule)


@pytest.mark.parametrize("more", [{}, {"plan": [{"rule": "b"}]}])
def test_advise_passes_on_the_patch_and_returns_the_plan(more, monkeypatch):
    printed = json.dumps({"advice": [{"rule": "a"}], "points": [{}], **more})
    Path("stand-in").write_text(f"#!/bin/sh\necho \"$@\" >words\necho '{printed}'\n")
    Path("stand-in").chmod(0o755)
    monkeypatch.setenv("LOOPCAST", "./stand-in")
    advice = loopcast.advise("a.c", patch=Path("a.diff"), args=["-n"])
    assert advice == [{"rule": "a"}]
    assert advice.plan == more.get("plan", [])
    assert Path("words").read_text() == "advise a.c --patch=a.diff --format=json -- -n\n"


def test_compare_takes_results_lists_and_files(fill):
    old = loopcast.run(fill, sweep={"threads": [1, 2]})
    old.save("-old.json")
    new = loopcast.run(fill, sweep={"threads": [2, 1]})
    new[0]["time_s"] *= 1.5
    for before in (old, list(old), "-old.json", Path("-old.json")):
        found = loopcast.compare(before, new, tolerance="5%")
        assert not found.passed
        assert [(row["threads"], row["change"]) for row in found.slower] == [(2, pytest.approx(.5))]
    assert "| +50.0% | slower |" in found._repr_markdown_()
    assert list(found.frame("by_loop").new_line) == [7, 7]
    assert loopcast.compare(old, new, 0.6).passed
    with pytest.raises(loopcast.BadInput, match="no point is also in"):
        loopcast.compare(old[:1], new[:1])


def test_compare_says_which_side_is_empty(fill):
    points = loopcast.run(fill)
    for side, pair in (("old", ([], points)), ("new", (points, iter([])))):
        with pytest.raises(loopcast.BadInput) as caught:
            loopcast.compare(*pair)
        assert caught.value.cause == f"the {side} results have no points to compare"
        assert caught.value.file is None


def test_a_frame_has_a_row_for_each_point_or_loop(fill, monkeypatch):
    points = loopcast.run(fill, sweep={"N": [8, 5000, 80]}, set={"method": "read"})
    frame = points.frame()
    assert list(frame.time_s.isna()) == [False, True, False]
    assert frame.L1_misses.sum() == 11
    assert not {"by_loop", "output", "source_index"} & set(frame.columns)
    loops = points.frame("by_loop")
    assert loops[["N", "line", "iterations"]].values.tolist() == [[8, 7, 8], [80, 7, 80]]
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="needs pandas"):
        points.frame()


def test_a_notebook_gets_the_whole_report_in_one_frame(fill):
    points = loopcast.run(fill, sweep={"threads": [1, 2]})
    report = points.report()
    assert "a[i] = i;" in report.html
    report.save("report.html")
    assert Path("report.html").read_text(encoding="utf-8") == report.html

    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda name, attributes: tags.append((name, dict(attributes)))
    parser.feed(report._repr_html_() + points._repr_html_())
    assert [name for name, _ in tags] == ["iframe", "iframe"]
    assert tags[0][1]["srcdoc"].startswith(report.html)
    assert tags[0][1]["sandbox"] == "allow-scripts"
