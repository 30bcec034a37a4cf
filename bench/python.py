#!/usr/bin/env python3
"""Times the Python package: its import, what a call adds to the library, one large picture, and many small ones.

Each picture goes from a numpy array to an array of pixels. Times are medians, taken after a first call that sets up
the device. The renderer keeps its tree while the points stay the same, so new points are timed by taking two clouds
in turn.
"""

import argparse
import importlib
import itertools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import orbray
from numpy.typing import NDArray
from orbray import _library

IMPORT = "import time, numpy; start = time.perf_counter(); import orbray; print(time.perf_counter() - start)"


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def torus(count: int, seed: int) -> NDArray[np.float32]:
    """Points on a rough torus, as a scanner or a generative model would give them."""
    random = np.random.default_rng(seed)
    around, across = random.uniform(0, 2 * np.pi, (2, count)).astype(np.float32)
    tube = 0.35 + 0.05 * np.sin(9 * around + seed) * np.sin(5 * across)
    ring = 1 + tube * np.cos(across)
    return np.column_stack([ring * np.cos(around), ring * np.sin(around), tube * np.sin(across)])


def picture(points: NDArray[np.float32], **settings: Any) -> orbray.Stats:
    image = orbray.render(points, progress=False, **settings)
    np.asarray(image)
    return image.stats


def steps(stats: orbray.Stats) -> str:
    return (
        f"load {stats.load_ms:.1f}, upload {stats.upload_ms:.1f}, build {stats.build_ms:.1f}, "
        f"trace {stats.trace_ms:.1f} ms; {stats.samples} samples on {stats.device}"
    )


def time_outside_library(work: Callable[[], object]) -> float:
    """The milliseconds of `work` less those that it spends in the library's functions."""
    inside = 0.0
    function = _library.function

    def timed(name: str, *arguments: object) -> object:
        nonlocal inside
        start = time.perf_counter()
        result = function(name)(*arguments)
        inside += 1000 * (time.perf_counter() - start)
        return result

    _library.function = lambda name: partial(timed, name)  # type: ignore[assignment]
    try:
        return milliseconds(work) - inside
    finally:
        _library.function = function


def in_turn(calls: Sequence[Callable[[], orbray.Stats]]) -> Callable[[], orbray.Stats]:
    """A function that makes the next of the calls each time. It has made one already."""
    turns = itertools.cycle(calls)
    next(turns)()
    return lambda: next(turns)()


def measure_large(count: int, device: str, repeats: int) -> None:
    clouds = [torus(count, 0), torus(count, 1)]
    draw = partial(picture, size=(1920, 1080), device=device)
    cases = {
        "defaults": [partial(draw, cloud) for cloud in clouds],
        "draft": [partial(draw, cloud, quality="draft") for cloud in clouds],
        "radius and color_by given": [
            partial(draw, cloud, radius=0.002, color_by=cloud[:, 2].copy()) for cloud in clouds
        ],
    }
    for name, calls in cases.items():
        for kind, taken in ("new", calls), ("unchanged", calls[:1]):
            work = in_turn(taken)
            median = statistics.median(milliseconds(work) for _ in range(repeats))
            print(f"{count:,} {kind} points at 1920x1080, {name}: {median:.0f} ms ({steps(work())})")
        print(f"  of each, outside the library: {time_outside_library(work):.2f} ms")


def measure_small(count: int, side: int, device: str) -> None:
    draw = partial(picture, size=(side, side), quality="draft", device=device)
    clouds = [torus(2048, seed) for seed in range(count + 1)]
    draw(clouds.pop())
    times = [milliseconds(partial(draw, cloud)) for cloud in clouds]
    print(
        f"{count} pictures of 2,048 points at {side}x{side}: mean {statistics.mean(times):.2f} ms, "
        f"median {statistics.median(times):.2f} ms ({steps(draw(clouds[0]))})"
    )
    added = [time_outside_library(partial(draw, cloud)) for cloud in clouds[:50]]
    print(f"  of each, outside the library: {statistics.median(added):.2f} ms")


def measure_tensors(count: int, pictures: int, repeats: int) -> None:
    """From a tensor on the GPU to a picture there."""
    torch = importlib.import_module("torch")
    for points, size, settings, times in (
        (2048, (256, 256), {"quality": "draft"}, pictures),
        (count, (1080, 1920), {}, repeats),
    ):
        pixels = torch.empty((*size, 4), dtype=torch.uint8, device="cuda")
        clouds = [torch.as_tensor(torus(points, seed), device="cuda") for seed in range(2)]
        work = in_turn([partial(orbray.render_into, pixels, cloud, progress=False, **settings) for cloud in clouds])
        median = statistics.median(milliseconds(work) for _ in range(times))
        print(f"{points:,} points from a tensor to one of {size[1]}x{size[0]}: {median:.1f} ms ({steps(work())})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--points", type=int, default=10_000_000, help="of the large picture; 0 leaves it out")
    parser.add_argument("--pictures", type=int, default=1000, help="how many small ones")
    parser.add_argument("--sides", type=int, nargs="+", default=[128, 256, 512], help="of the small pictures")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--torch", action="store_true", help="also times tensors that stay on the GPU")
    options = parser.parse_args()

    imports = [float(subprocess.check_output([sys.executable, "-c", IMPORT])) for _ in range(options.repeats)]
    print(f"import orbray, after numpy: {1000 * statistics.median(imports):.0f} ms")
    first = milliseconds(partial(picture, torus(2048, 0), size=(64, 64), device=options.device))
    print(f"the first call: {first:.0f} ms")
    for side in options.sides:
        measure_small(options.pictures, side, options.device)
    if options.points:
        measure_large(options.points, options.device, options.repeats)
    if options.torch:
        measure_tensors(options.points, options.pictures, options.repeats)


if __name__ == "__main__":
    main()
