"""run: how Python's values reach loopcast, and how its faults come back."""
import pickle
from pathlib import Path

import numpy
import pytest

import loopcast


def column(points, key):
    return [point[key] for point in points]


def test_a_sweep_gives_a_list_of_mappings(fill):
    points = loopcast.run(fill, set={"threads": 2}, sweep={"N": [1024, 4096]})
    assert isinstance(points, list)
    assert column(points, "N") == column(points, "accesses") == [1024, 4096]
    assert column(points, "L1_misses") == [128, 512]
    assert len(points[0]["by_thread"]) == 2


@pytest.mark.parametrize("values", [
    (8, 16), range(8, 17, 8), numpy.array([8, 16]), [numpy.int64(8), "16"], "8,16", "8..16:x2",
    ["8..16:8"], {"from": 8, "to": 16, "step": 8}, iter([8, 16])])
def test_values_may_come_in_any_sequence(fill, values):
    assert column(loopcast.run(fill, sweep={"N": values}), "accesses") == [8, 16]


def test_text_stays_one_value(fill):
    schedules = ["static", "dynamic,4"]
    assert column(loopcast.run(fill, sweep={"schedule": schedules}), "schedule") == schedules
    sizes = ["'0'", "sizeof(\"a,b\")", "sizeof(\"a\") + '0'"]
    points = loopcast.run(fill, sweep={"N": sizes})
    assert column(points, "N") == sizes
    assert column(points, "accesses") == [48, 4, 50]
    with pytest.raises(loopcast.BadInput, match="both kinds"):
        loopcast.run(fill, sweep={"N": ["'a' + \"b\"[0]"]})


def test_lists_mappings_and_none_are_yaml(fill):
    def machine(line):
        return {"name": f"a, {line}", "extends": "generic", "caches": {"L1": {"line": line}}}

    points = loopcast.run(fill, sweep={"machine": [machine(32), machine(16)]})
    assert column(points, "L1_misses") == [256, 512]
    [point] = loopcast.run(fill, machine=machine(32), set={
        "params": {"N": 64}, "machine.caches.L2": None, "without": ["divides", "none"]})
    assert point["L1_misses"] == 16
    assert "L2_misses" not in point
    assert point["inputs"]["set"]["without"] == ["divides", "none"]


def test_booleans_serve_for_macros_and_machines(fill):
    fill.write_text("#if WIDE\n#define N 64\n#endif\n" + fill.read_text())
    points = loopcast.run(fill, sweep={"WIDE": [True, False]},
                          set={"machine.core.fused_multiply_add": False})
    assert column(points, "accesses") == [64, 1024]
    assert not points[0]["inputs"]["machine"]["core"]["fused_multiply_add"]


def test_a_path_is_a_file_whatever_its_name(fill):
    machines = [Path("a64fx"), Path("[it's, odd].yaml")]
    for machine in machines:
        machine.write_text("extends: generic\ncaches: {L1: {line: 16}}")
    source = fill.rename("-déjà vu.c")
    assert loopcast.run(source, machine=machines[0])[0]["L1_misses"] == 512
    points = loopcast.run(str(source), sweep={"machine": [*machines, "generic"]})
    assert column(points, "L1_misses") == [512, 512, 128]


def test_other_keywords_are_flags(fill):
    Path("-include").mkdir()
    Path("-include/size.h").write_text("#define N (8 * M)\n")
    fill.write_text('#include "size.h"\n' + fill.read_text())
    points = loopcast.run(fill, I=["-include"], D={"M": 3}, entry="fill", jobs=1, repeats=2,
                          force=True, quick=False, set={"cflags": "-O1"})
    assert column(points, "accesses") == [24, 24]
    with pytest.raises(loopcast.BadInput, match="did you mean --entry"):
        loopcast.run(fill, entyr="fill")
    with pytest.raises(TypeError):
        loopcast.run(fill, format="csv")


def test_a_program_gets_its_arguments_and_input():
    Path("echo.c").write_text("""#include <stdio.h>
        int main(int count, char** words) {
          for (int i = 1; i < count; i++) printf("<%s>", words[i]);
          printf("%d", getchar());
        }""")
    Path("input").write_text("A")
    [point] = loopcast.run("echo.c", args=["-s", 30, "--help", "--", "a b", "", Path("x")],
                           stdin="input", set={"method": "execute"})
    assert point["output"] == "<-s><30><--help><--><a b><><x>65"
    [point] = loopcast.run("echo.c", args="-n 'a b'", set={"method": "execute"})
    assert point["output"] == "<-n><a b>-1"


def test_a_failed_point_comes_with_the_others(fill):
    points = loopcast.run(fill, sweep={"N": [8, 5000]}, set={"method": "read"})
    assert column(points, "status") == ["ok", "failed"]
    assert points.failed == [points[1]]
    assert points[1]["time_s"] is None
    assert "fill.c:7" in points[1]["failure"]


@pytest.mark.parametrize("name", ["bad.c", "odd: name:1.c"])
def test_an_error_has_its_file_and_line(name):
    Path(name).write_text("double a[8];\nvoid f(void) {\n  a[0] = b;\n}\n")
    with pytest.raises(loopcast.BadInput) as caught:
        loopcast.run(name, set={"method": "read"})
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line) == (name, 3)
    assert error.cause == "use of undeclared identifier 'b'"
    assert error.remedy.startswith("declare it")


def test_an_error_may_have_no_line_or_no_file(fill):
    def place(*inputs, **arguments):
        with pytest.raises(loopcast.BadInput) as caught:
            loopcast.run(*inputs, **arguments)
        return caught.value.file, caught.value.line

    Path("machine.yaml").write_text("extends: generic\ncoers: 4\n")
    assert place(fill, machine="machine.yaml") == ("machine.yaml", 2)
    assert place("machine.yaml") == ("machine.yaml", None)
    assert place("absent.c") == ("absent.c", None)
    assert place(fill, stdin="absent") == ("absent", None)
    assert place(fill, sweep={"threads": "1..8:0"}) == (None, None)
    assert place(fill, sweep={"threads": []}) == (None, None)
