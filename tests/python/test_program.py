"""The package finds its program, wherever the two are."""
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import loopcast


def stand_in(path, script=""):
    path = Path(path).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("#!/bin/sh\n" + script)
    path.chmod(0o755)
    return path


def found_from(home, path="nowhere"):
    code = "import loopcast, sys; print(loopcast.program()); assert 'pandas' not in sys.modules"
    done = subprocess.run([sys.executable, "-c", code], text=True, capture_output=True,
                          env={"PYTHONPATH": home, "PATH": os.path.abspath(path)})
    return Path(done.stdout.strip()) if done.returncode == 0 else done.stderr


@pytest.mark.parametrize("home, place", [
    ("checkout/python", "checkout/build/loopcast"),
    ("a prefix/lib/python3/dist-packages", "a prefix/bin/loopcast"),
    ("a prefix/share/loopcast/python", "a prefix/bin/loopcast"),
])
def test_its_own_program_comes_before_the_one_on_the_path(root, home, place):
    shutil.copytree(root / "python/loopcast", Path(home, "loopcast"))
    assert "ProgramNotFound" in found_from(home)
    assert stand_in("other/loopcast") == found_from(home, "other")
    assert stand_in(place) == found_from(home, "other")


def test_pip_installs_a_typed_package_that_knows_its_checkout(root):
    shutil.copytree(root / "python", "my checkout/python")
    subprocess.run([sys.executable, "-m", "pip", "install", "--no-build-isolation", "--no-index",
                    "--no-cache-dir", "--target", "site", "./my checkout/python"], check=True)
    assert Path("site/loopcast/py.typed").exists()
    assert stand_in("my checkout/build/loopcast") == found_from("site")


def test_the_package_has_the_version_of_the_program():
    printed = subprocess.check_output([loopcast.program(), "--version"], text=True)
    assert printed.split()[1] == loopcast.__version__


def test_a_program_that_is_missing_or_breaks_is_an_error(monkeypatch):
    monkeypatch.setenv("LOOPCAST", "./broken")
    with pytest.raises(loopcast.ProgramNotFound, match="broken"):
        loopcast.run("matmul")
    stand_in("broken", "echo 'internal error: x' >&2; exit 1")
    with pytest.raises(loopcast.Error, match="internal error: x"):
        loopcast.run("matmul")
