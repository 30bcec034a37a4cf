#!/usr/bin/env python3
"""Renders a LAMMPS dump as numbered pictures, and compares the time with that of tracing alone.

The dump is a warm crystal of two types, with its rows in a new order in every frame. Start-up is the time
until the first picture begins to be traced. Peak memory is then compared for ten times the frames, on a tenth
of the particles.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

DISTINCT_FRAMES = 5  # they repeat, since formatting a frame takes far longer than rendering it


def frame_rows(count: int, seed: int) -> bytes:
    random = np.random.default_rng(seed)
    side = int(np.ceil(np.cbrt(count)))
    ids = random.permutation(count)
    centres = np.column_stack(np.unravel_index(ids, (side,) * 3)) + 0.5 + random.normal(0, 0.06, (count, 3))
    table = np.column_stack([ids + 1, 1 + (ids * 2654435761 % 7 < 2), centres])
    head = f"ITEM: NUMBER OF ATOMS\n{count}\nITEM: BOX BOUNDS pp pp pp\n" + f"0 {side}\n" * 3
    return (head + "ITEM: ATOMS id type x y z\n" + "%d %d %g %g %g\n" * count % tuple(table.ravel().tolist())).encode()


def write_dump(path: Path, count: int, frames: int) -> Path:
    if not path.exists():
        with ProcessPoolExecutor() as pool:
            rows = list(pool.map(frame_rows, [count] * DISTINCT_FRAMES, range(DISTINCT_FRAMES)))
        with path.open("wb") as file:
            for frame in range(frames):
                file.write(b"ITEM: TIMESTEP\n%d\n" % (100 * frame))
                file.write(rows[frame % DISTINCT_FRAMES])
    return path


def render(command: list[str], output: str) -> tuple[list[dict], int]:
    """Returns a report for each picture, and the peak resident bytes."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen([*command, "--json", "-o", f"{scratch}/{output}"], stdout=subprocess.PIPE) as process,
    ):
        assert process.stdout
        reports = [json.loads(line) for line in process.stdout]
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return reports, usage.ru_maxrss * 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orbray")
    parser.add_argument("folder", type=Path, help="for the dumps, which are kept: 4 GB")
    parser.add_argument("--particles", type=int, default=1_000_000)
    parser.add_argument("--frames", type=int, default=100)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--no-memory", action="store_true")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    command = [args.orbray, "--device", args.device, "--size", "1920x1080"]

    dump = write_dump(args.folder / f"movie-{args.particles}-{args.frames}.dump", args.particles, args.frames)
    reports, peak = render([*command, str(dump), "--spp", "64"], "f%04d.png")
    start = reports[0]["total_ms"] - reports[0]["write_ms"] - reports[0]["trace_ms"]
    spent, traced = reports[-1]["total_ms"] - start, sum(report["trace_ms"] for report in reports)
    print(f"{len(reports)} frames: start-up {start:.0f} ms, then {spent:.0f} ms, of which {traced:.0f} tracing")
    print(f"{spent / traced:.3f} times the trace time; peak memory {peak / 1e6:.0f} MB")
    for stage in ("load_ms", "upload_ms", "build_ms", "trace_ms", "write_ms"):
        print(f"  median {stage:9} {np.median([report[stage] for report in reports]):7.1f}")

    dump = args.folder / f"movie-{args.particles // 10}-{args.frames}.dump"
    for repeats in () if args.no_memory else (1, 10):
        inputs = [str(write_dump(dump, args.particles // 10, args.frames))] * repeats
        reports, peak = render([*command, *inputs, "--size", "640x360", "--spp", "16"], "f%04d.png")
        on_device = max(report["device_bytes"] for report in reports)
        print(f"{len(reports):5} frames: peak memory {peak / 1e6:.0f} MB, {on_device / 1e6:.1f} MB on the device")


if __name__ == "__main__":
    main()
