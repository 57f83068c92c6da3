"""Importing, compiling and caching, each in a process of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tsdpc
from tsdpc.kernels.lanes import LANES

NOTICE = "Compiling the tsdpc kernels"
# Stands in for the real pipeline, so that each start compiles in a moment.
TINY_PIPELINE = """
from numba import njit

@njit
def find_superpixels(rgb, height, width, count, lab, image):
    image[0] = {answer}
"""


def python(code, folder, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    return subprocess.run(
        [sys.executable, "-B", "-c", code],
        cwd=folder,
        env=inherited | environment,
        capture_output=True,
        text=True,
        check=True,
    )


@pytest.fixture
def install(tmp_path):
    package = tmp_path / "tsdpc"
    shutil.copytree(Path(tsdpc.__file__).parent, package, ignore=shutil.ignore_patterns("__pyc*"))
    (package / "kernels/pipeline.py").write_text(TINY_PIPELINE.format(answer=1))
    return package


def start(install, setup="", **environment):
    # numba spends a quarter of a second on SciPy where that is installed.
    code = f"""
import sys, tsdpc
sys.modules["scipy"] = None
{setup}
print(tsdpc.slic([[0.5]]).item())
"""
    return python(code, install.parent, **environment)


def test_import_is_light_and_needs_nothing_of_the_monitor():
    code = """
import sys, tsdpc
print(sorted({"numba", "cv2", "monitor"} & set(sys.modules)))
import tsdpc.kernels.compiled
print(sorted({"cv2", "monitor"} & set(sys.modules)))
"""
    assert python(code, Path(tsdpc.__file__).parents[1]).stdout.split() == ["[]", "[]"]


def test_compiles_once_with_a_notice_and_again_after_an_upgrade(install):
    first, second = start(install), start(install)
    assert (first.stdout, first.stderr.count(NOTICE)) == ("1\n", 1)
    assert (second.stdout, second.stderr) == ("1\n", "")
    (install / "kernels/pipeline.py").write_text(TINY_PIPELINE.format(answer=2))
    assert start(install).stdout == "2\n"


def test_cache_emptied_by_a_power_cut_is_rebuilt(install):
    start(install)
    for suffix in "nbc", "nbi":
        (cached,) = install.rglob(f"*.{suffix}")
        cached.write_bytes(b"")
        assert start(install).stdout == "1\n"
    assert start(install).stderr == ""


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files with setrlimit")
def test_full_disk_does_not_stop_it(install):
    full = start(install, "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))")
    assert full.stdout == "1\n"
    assert "could not be saved" in full.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache with XDG_CACHE_HOME")
def test_read_only_install_uses_the_users_cache_or_none(install, tmp_path):
    # A file where the cache folder would go stops even root from writing there.
    blocked = install / "kernels/__pycache__"
    blocked.touch()
    assert NOTICE in start(install, XDG_CACHE_HOME=str(tmp_path / "cache")).stderr
    assert start(install, XDG_CACHE_HOME=str(tmp_path / "cache")).stderr == ""
    homeless = start(install, XDG_CACHE_HOME=str(blocked))
    assert homeless.stdout == "1\n"
    assert "NUMBA_CACHE_DIR" in homeless.stderr


@pytest.mark.skipif(LANES == 8, reason="the other tests already use this width")
def test_kernels_are_as_right_without_avx512():
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", Path(__file__).with_name("test_segment.py")],
        env=os.environ | {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
