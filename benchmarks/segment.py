"""`smoke-monitor segment` on a folder, timed as a whole program.

IMAGES is a folder of photographs. Needs `uv sync --group bench`.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tsdpc
from benchmarks.paper.data import print_table, resize
from benchmarks.tsdpc_speed import photographs
from monitor.capture.images import encode_jpeg, list_files

OPTIONS = [[], ["--method", "paper"], ["--explain"]]


def seconds(images, options):
    with tempfile.TemporaryDirectory() as out:
        started = time.perf_counter()
        command = [sys.executable, "-m", "monitor", "segment", images, "--out", out, *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", metavar="IMAGES", type=Path)
    folder = parser.parse_args().images
    tsdpc.warm_up()
    with tempfile.TemporaryDirectory() as large:
        for number, image in enumerate(photographs(folder, 30)):
            Path(large, f"{number}.jpg").write_bytes(encode_jpeg(resize(image, (4000, 3000))))
        files = list_files(folder)
        inputs = {
            "One image": files[0],
            f"The folder's {len(files)} images": folder,
            "30 of them, enlarged to 4000 x 3000": large,
        }
        rows = (
            [name, *(f"{seconds(images, options):.1f}" for options in OPTIONS)]
            for name, images in inputs.items()
        )
        print_table("Seconds", ["Input", *(" ".join(each) or "Default" for each in OPTIONS)], rows)


if __name__ == "__main__":
    main()
