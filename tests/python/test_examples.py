"""The scripts of examples/, run as their first lines say."""
import os
import re
import subprocess
import sys
from pathlib import Path

import loopcast


def run(*words):
    return subprocess.run(words, text=True, capture_output=True,
                          env={**os.environ, "LOOPCAST": str(loopcast.program())})


def test_the_choice_among_machines_is_the_fastest_and_is_plotted(root, fill):
    done = run(sys.executable, root / "examples/scripts/choose_machine.py", fill)
    assert done.returncode == 0, done.stderr
    assert Path("machines.png").read_bytes().startswith(b"\x89PNG")
    # So small a loop cannot pay for a team.
    machines = ["xeon-6148", "epyc-7452", "a64fx"]
    best = min(loopcast.run(fill, sweep={"machine": machines}), key=lambda point: point["time_s"])
    assert f"Choose {best['machine']}, with threads=1." in done.stdout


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
