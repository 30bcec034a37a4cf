#!/usr/bin/env python3
"""Times `orbray info` on a LAMMPS dump, a LAS file or a binary VTK file, from one thread up to all cores.

Each time is that of the whole process, with the file in the page cache. The file is written once and kept.
A wrong answer, or peak memory of twice the columns kept, makes it exit 1.
"""

import argparse
import json
import os
import statistics
import struct
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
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


def expect(columns: list[str], centres: np.ndarray) -> dict:
    bounds = {"min": centres.min(0).tolist(), "max": centres.max(0).tolist()}
    return {"count": len(centres), "columns": columns, "bounds": bounds}


def write_las(path: Path, rows: int) -> dict:
    """LAS 1.2 with times and colours (point format 3), in map coordinates."""
    random = np.random.default_rng(1)
    scale, offset = 1 / 128, (500_000, 4_000_000, 0)
    records = np.zeros(rows, [("steps", "<i4", 3), ("other", "V8"), ("time", "<f8"), ("color", "<u2", 3)])
    records["steps"] = random.integers(0, 1 << 18, (rows, 3), np.int32)
    records["color"] = random.integers(0, 1 << 16, (rows, 3), np.uint16)
    with path.open("wb") as file:
        head = (b"LASF", 1, 2, 227, 227, 0, 3, records.itemsize, rows, scale, scale, scale, *offset)
        file.write(struct.pack("<4s20x2B68xH2IBHI20x6d48x", *head))
        records.tofile(file)
    columns = "x y z intensity classification return_number number_of_returns withheld gps_time red green blue"
    return expect(columns.split(), records["steps"] * scale + offset)


def write_vtk(path: Path, rows: int) -> dict:
    """A legacy file as SPH codes write it: a vertex cell, an id and a velocity for each particle."""
    random = np.random.default_rng(1)
    centres = (random.integers(0, 16 * EDGE, (rows, 3), np.int16) / 16).astype(">f4")
    ids = np.arange(rows, dtype=">i4")
    parts = {
        f"# vtk DataFile Version 4.1\n\nBINARY\nDATASET UNSTRUCTURED_GRID\nPOINTS {rows} float": centres,
        f"CELLS {rows} {2 * rows}": np.column_stack([np.ones_like(ids), ids]).astype(">i4"),
        f"CELL_TYPES {rows}": np.ones_like(ids),
        f"POINT_DATA {rows}\nSCALARS id int 1\nLOOKUP_TABLE default": ids,
        "VECTORS v float": centres,
    }
    with path.open("wb") as file:
        for heading, values in parts.items():
            file.write(heading.encode() + b"\n" + values.tobytes() + b"\n")
    return expect(["x", "y", "z", "id", "vx", "vy", "vz"], centres)


# The writer, and the bytes of a row in orbray's columns.
FORMATS = {"lammpstrj": (write_dump, 8 * len(COLUMNS)), "las": (write_las, 52), "vtk": (write_vtk, 32)}


def run_info(orbray: str, dump: Path, threads: int) -> tuple[dict, float, float, int]:
    """Returns the answer, the seconds taken, the CPU seconds and the peak resident bytes."""
    command = [orbray, "info", str(dump), "--json", "--threads", str(threads)]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        answer = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return json.loads(answer), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orbray")
    parser.add_argument("folder", type=Path, help="where the file goes: 34 to 40 bytes a row")
    parser.add_argument("--format", choices=FORMATS, default="lammpstrj")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--cores", type=int, default=len(os.sched_getaffinity(0)))
    args = parser.parse_args()

    args.folder.mkdir(parents=True, exist_ok=True)
    write, row_bytes = FORMATS[args.format]
    dump = args.folder / f"read-{args.rows}.{args.format}"
    record = Path(f"{dump}.json")
    if not (dump.exists() and record.exists()):
        # A child starts with its parent's peak memory, so another process holds the arrays.
        with ProcessPoolExecutor(1) as pool:
            record.write_text(json.dumps(pool.submit(write, dump, args.rows).result()))
    expected = json.loads(record.read_text())
    kept = args.rows * row_bytes

    failed = False
    run_info(args.orbray, dump, args.cores)  # fills the page cache
    for threads in sorted({1 << power for power in range(args.cores.bit_length())} | {args.cores}):
        runs = [run_info(args.orbray, dump, threads) for _ in range(args.runs)]
        answers, times, cpu_times, peaks = zip(*runs, strict=True)
        faults = [key for key in expected if any(answer[key] != expected[key] for answer in answers)]
        faults += ["memory"] if max(peaks) >= 2 * kept else []
        failed |= bool(faults)
        seconds = statistics.median(times)
        speed = args.rows / seconds / 1e6
        print(
            f"{threads:3} threads {seconds * 1e3:7.1f} ms (least {min(times) * 1e3:7.1f})"
            f"  CPU {statistics.median(cpu_times) * 1e3:7.1f} ms"
            f"  {speed:6.1f} M rows/s  {speed / threads:5.1f} a core"
            f"  peak {max(peaks) / 2**20:.0f} MiB, {max(peaks) / kept:.2f}x the columns"
            + (f"  WRONG: {', '.join(faults)}" if faults else "")
        )
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
