"""All of `smoke-monitor segment`, once its arguments are parsed."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import typer
from numpy.typing import NDArray

import tsdpc
from monitor.capture.arguments import named_paths
from monitor.capture.images import list_files, read_image
from monitor.cores import usable_cores
from monitor.detection.stills import segment_still
from monitor.errors import SourceError, UserError
from monitor.outputs.console import percent
from monitor.outputs.explain import explain_clusters, explain_smoke
from monitor.outputs.mask_files import Names, is_ours, write_png
from monitor.replay.plan import readable

# Each worker holds a whole photograph in memory.
_MOST_WORKERS = 8


def segment_files(arguments: list[Path], out: Path, paper: bool, explain: bool) -> bool:
    """Returns whether every image was read and every result written."""
    images, succeeded = _find_images(arguments)
    try:
        out.mkdir(parents=True, exist_ok=True)
        names = Names(out, images)
    except FileExistsError:
        raise UserError(f"{out}: this is a file, and --out needs a folder") from None
    except OSError as error:
        raise UserError(f"{out}: {error.strerror}") from None
    masks = [names.take(image.stem) for image in images]
    sheets = [names.take(f"{mask.stem}-explain") if explain else None for mask in masks]
    pool = ThreadPoolExecutor(min(usable_cores(), _MOST_WORKERS))
    try:
        jobs = zip(images, masks, sheets, strict=True)
        for outcome in [pool.submit(_segment_file, *job, paper) for job in jobs]:
            try:
                typer.echo(readable(outcome.result()))
            except UserError as error:
                succeeded = _complain(error)
    finally:
        pool.shutdown(cancel_futures=True)
    return succeeded


def _complain(error: UserError) -> bool:
    typer.echo(readable(f"error: {error}"), err=True)
    return False


def _find_images(arguments: list[Path]) -> tuple[list[Path], bool]:
    """Each image once, and whether every folder had some. Earlier results are no images."""
    found: dict[Path, Path] = {}
    succeeded = True
    for argument in named_paths(arguments):
        images = [argument]
        try:
            if os.path.isdir(argument):  # noqa: PTH112 (Path.is_dir raises where it may not look)
                images = [path for path in list_files(argument) if not is_ours(path)]
            if not images:
                raise SourceError(f"{argument}: no images in this folder")
        except SourceError as error:
            images, succeeded = [], _complain(error)
        for image in images:
            found.setdefault(image.absolute(), image)
    return list(found.values()), succeeded


def _segment_file(path: Path, mask_path: Path, sheet_path: Path | None, paper: bool) -> str:
    """Returns the line to print."""
    image = read_image(path)
    if paper:
        try:
            regions = tsdpc.segment(image)
        except ValueError as error:  # too large
            raise SourceError(f"{path}: {error}") from None
        shades = _shades(regions)[regions.labels]
        sheet = explain_clusters(image, regions, shades) if sheet_path else None
        found = f"{len(regions.centers)} cluster{'s' * (len(regions.centers) > 1)}"
    else:
        result = segment_still(image)
        shades = result.mask * np.uint8(255)
        sheet = explain_smoke(image, result) if sheet_path else None
        area = np.count_nonzero(result.mask) / result.mask.size
        found = f"smoke {percent(area)}" if area else "no smoke"
    for target, pixels in (mask_path, shades), (sheet_path, sheet):
        try:
            if target and pixels is not None:
                write_png(target, pixels)
        except OSError as error:
            raise UserError(f"{target}: {error.strerror}") from None
    return f"{path}: {found} -> {mask_path}"


def _shades(regions: tsdpc.Segmentation) -> NDArray[np.uint8]:
    """A grey for each cluster, evenly spread from black to white in order of lightness."""
    sizes = np.bincount(regions.clusters, regions.sizes)
    lightness = np.bincount(regions.clusters, regions.sizes * regions.means[:, 0]) / sizes
    return np.linspace(0, 255, len(sizes)).round().astype(np.uint8)[lightness.argsort().argsort()]
