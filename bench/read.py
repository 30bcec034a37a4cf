#!/usr/bin/env python3
"""Times `orbray info` on a LAMMPS dump (id type x y z), from one thread up to all cores.

Each time is that of the whole process, with the file in the page cache. The dump is written once and kept.
A wrong answer, or peak memory of twice the columns kept, makes it exit 1.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

COLUMNS = ["id", "type", "x", "y", "z"]
BLOCK_ROWS = 100_000
TYPES = 4
EDGE = 200


def write_dump(path: Path, rows: int) -> dict:
    """Writes unsorted ids and six digits, as LAMMPS does, and returns what `info` should say."""
    random = np.random.default_rng(1)
    low, high, types = np.full(3, np.inf), np.full(3, -np.inf), np.zeros(TYPES + 1, int)
    with path.open("w") as file:
        file.write(f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{rows}\nITEM: BOX BOUNDS pp pp pp\n")
        file.write(f"0 {EDGE}\n" * 3 + f"ITEM: ATOMS {' '.join(COLUMNS)}\n")
        for start in range(0, rows, BLOCK_ROWS):
            count = min(BLOCK_ROWS, rows - start)
            kinds = random.integers(1, TYPES + 1, count)
            centres = random.uniform(0, EDGE, (count, 3))
            table = np.column_stack([start + 1 + random.permutation(count), kinds, centres])
            file.write("%d %d %g %g %g\n" * count % tuple(table.ravel().tolist()))
            low, high = np.minimum(low, centres.min(0)), np.maximum(high, centres.max(0))
            types += np.bincount(kinds, minlength=TYPES + 1)
    return {
        "count": rows,
        "columns": COLUMNS,
        "bounds": {end: [float(f"{value:g}") for value in corner] for end, corner in (("min", low), ("max", high))},
        "types": {str(kind): int(count) for kind, count in enumerate(types) if count},
    }


def run_info(orbray: str, dump: Path, threads: int) -> tuple[dict, float, int]:
    """Returns the answer, the seconds taken and the peak resident bytes."""
    command = [orbray, "info", str(dump), "--json", "--threads", str(threads)]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        answer = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return json.loads(answer), seconds, usage.ru_maxrss * 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orbray")
    parser.add_argument("folder", type=Path, help="where the dump goes: 34 bytes a row")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--cores", type=int, default=len(os.sched_getaffinity(0)))
    args = parser.parse_args()

    args.folder.mkdir(parents=True, exist_ok=True)
    dump = args.folder / f"read-{args.rows}.lammpstrj"
    record = dump.with_suffix(".json")
    if not (dump.exists() and record.exists()):
        record.write_text(json.dumps(write_dump(dump, args.rows)))
    expected = json.loads(record.read_text())
    kept = args.rows * len(COLUMNS) * 8

    failed = False
    run_info(args.orbray, dump, args.cores)  # fills the page cache
    for threads in sorted({1 << power for power in range(args.cores.bit_length())} | {args.cores}):
        answers, times, peaks = zip(*(run_info(args.orbray, dump, threads) for _ in range(args.runs)), strict=True)
        faults = [key for key in expected if any(answer[key] != expected[key] for answer in answers)]
        faults += ["memory"] if max(peaks) >= 2 * kept else []
        failed |= bool(faults)
        seconds = statistics.median(times)
        speed = args.rows / seconds / 1e6
        print(
            f"{threads:3} threads {seconds * 1e3:7.1f} ms (least {min(times) * 1e3:7.1f})"
            f"  {speed:6.1f} M rows/s  {speed / threads:5.1f} a core"
            f"  peak {max(peaks) / 2**20:.0f} MiB, {max(peaks) / kept:.2f}x the columns"
            + (f"  WRONG: {', '.join(faults)}" if faults else "")
        )
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
