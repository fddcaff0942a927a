"""The scripts of examples/, run as their first lines say."""
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import loopcast


def run(*words):
    return subprocess.run(words, text=True, capture_output=True,
                          env={**os.environ, "LOOPCAST": str(loopcast.program())})


def test_the_choice_among_machines_is_plotted(root, fill):
    done = run(sys.executable, root / "examples/scripts/choose_machine.py", fill)
    assert done.returncode == 0, done.stderr
    assert Path("machines.png").read_bytes().startswith(b"\x89PNG")
    assert "with threads=1." in done.stdout  # So small a loop cannot pay for a team.


def test_the_choice_spares_threads_that_gain_little(root, monkeypatch):
    times = {"xeon-6148": [9, 5, 4], "epyc-7452": [6, 3.1, 3], "a64fx": [4, 3.5, 8]}
    for machine, row in times.items():
        points = [{"threads": threads, "status": "ok", "time_s": time_s, "bound": "L2"}
                  for threads, time_s in zip((1, 2, 4), row)]
        Path(machine).write_text(json.dumps({"points": points}))
    Path("stand-in").write_text("#!/bin/sh\nfor name in " + " ".join(times) + "; do\n"
                                'case "$*" in *$name*) cat $name; esac\ndone\n')
    Path("stand-in").chmod(0o755)
    monkeypatch.setenv("LOOPCAST", os.path.abspath("stand-in"))
    done = run(sys.executable, root / "examples/scripts/choose_machine.py", "a.c")
    # The least time is 3 s, and half as many threads come within 5% of it.
    assert "Choose epyc-7452, with threads=2." in done.stdout, done.stderr


def test_larger_teams_break_even_no_sooner(root):
    done = run(sys.executable, root / "examples/scripts/break_even.py")
    sizes = [int(size) for size in re.findall(r"gain from N = (\d+)", done.stdout)]
    assert len(sizes) == 3, done.stderr
    assert sizes == sorted(sizes)


def test_the_ci_job_fails_only_a_change_that_slows_the_program(root, fill, monkeypatch):
    Path("src").mkdir()
    original = fill.rename("src/fill.c").read_text()
    for words in (["init"], ["add", "."],
                  ["-c", "user.name=-", "-c", "user.email=-", "commit", "--no-gpg-sign", "-m-"]):
        assert run("git", *words).returncode == 0
    monkeypatch.chdir("src")

    def check(text, base="HEAD"):
        fill.write_text(text)
        return run(root / "examples/ci/check_speed.sh", base, fill, "--set", "method=read",
                   "--sweep", "N=512,1024")

    moved = check("// A remark.\n" + original)
    assert moved.returncode == 0, moved.stderr
    assert "| fill:8 | fill:7 |" in moved.stdout
    slower = check(original.replace("i < N", "i < 4 * N"))
    assert slower.returncode == 1
    assert "2 of 2 points are slower" in slower.stdout
    broken = check(original.replace("a[i] = i", "a[i + (N - 512) * 8] = i"))
    assert broken.returncode == 1
    assert "1 failed" in broken.stdout
    assert check(original, base="absent").returncode == 2
