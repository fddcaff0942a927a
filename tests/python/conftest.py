"""Each test runs in an empty folder, with the checkout's package."""
import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "python"))
if "/" in os.environ.get("LOOPCAST", ""):
    os.environ["LOOPCAST"] = os.path.abspath(os.environ["LOOPCAST"])

# Writes N doubles of 4096, and so misses once in eight on lines of 64 bytes.
FILL = """\
#ifndef N
#define N 1024
#endif
double a[4096];
void fill(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++) a[i] = i;
}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def fill():
    Path("fill.c").write_text(FILL)
    return Path("fill.c")
