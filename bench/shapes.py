#!/usr/bin/env python3
"""Compares the trace time and device memory of the same particles as spheres, as shapes and with arrows.

The particles lie on a jittered cubic lattice, with random turns and velocities. Each shape has the volume of the
sphere, so all fill the same share of space. The look is the default one, and a time is the least of several runs.
"""

import argparse
import json
import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np

RADIUS = 0.4
GSD_TYPES = {"uint32": 3, "int8": 5, "float32": 9}


def write_gsd(path: Path, chunks: dict[str, np.ndarray]) -> None:
    """One frame of HOOMD-blue's schema, in version 2 of the file format."""
    names = b"".join(name.encode() + b"\0" for name in chunks).ljust(512, b"\0")
    index, data = b"", b""
    for number, values in enumerate(chunks.values()):
        rows, kind = len(values), GSD_TYPES[values.dtype.name]
        index += struct.pack("<QQqIHBB", 0, rows, 1280 + len(data), values.size // rows, number, kind, 0)
        data += values.tobytes()
    head = struct.pack("<5Q2I64s64s80x", 0x65DF65DF65DF65DF, 256, 16, 768, 8, 0x10004, 0x20000, b"bench", b"hoomd")
    path.write_bytes(head + index.ljust(512, b"\0") + names + data)


def make_particles(side: int) -> dict[str, np.ndarray]:
    random = np.random.default_rng(1)
    count = side**3
    centers = np.indices((side,) * 3).reshape(3, -1).T - (side - 1) / 2 + random.uniform(-0.1, 0.1, (count, 3))
    turns = random.normal(size=(count, 4))
    velocities = random.normal(size=(count, 3)).astype("f4")
    return {
        "configuration/box": np.array([side, side, side, 0, 0, 0], "f4"),
        "particles/N": np.array([count], "u4"),
        "particles/position": centers.astype("f4"),
        "particles/diameter": np.full(count, 2 * RADIUS, "f4"),
        "particles/orientation": (turns / np.linalg.norm(turns, axis=1, keepdims=True)).astype("f4"),
        **{f"particles/v{axis}": velocities[:, i] for i, axis in enumerate("xyz")},
    }


def make_cases() -> dict[str, tuple[dict, list[str]]]:
    """The shape in the file, and the flags."""
    reach = RADIUS * np.pi ** (1 / 3)
    octahedron = {"type": "ConvexPolyhedron", "vertices": (reach * np.vstack([np.eye(3), -np.eye(3)])).tolist()}
    return {
        "spheres": ({}, []),
        "ellipsoids": ({"type": "Ellipsoid", "a": 1.5 * RADIUS, "b": RADIUS, "c": RADIUS / 1.5}, []),
        "polyhedra": (octahedron, []),
        "arrows": ({}, ["--arrows", "vx,vy,vz"]),
        "superquadrics": ({}, ["--diameters", str(1.73 * RADIUS), "--blockiness", "4"]),
    }


def report(command: list[str]) -> dict:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orbray", nargs="?", default="build/orbray")
    parser.add_argument("--side", type=int, default=100, help="particles along each edge")
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--spp", default="64")
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    particles = make_particles(options.side)
    print(f"{options.side**3:,} particles at {options.size} and {options.spp} samples")
    print(f"{'':14}{'load ms':>9}{'build ms':>10}{'trace ms':>10}{'ratio':>7}{'device bytes':>15}")
    traces: list[float] = []
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "a.gsd"
        for name, (shape, flags) in make_cases().items():
            text = np.frombuffer(json.dumps(shape).encode() + b"\0", "i1")
            write_gsd(file, {**particles, "particles/type_shapes": text[None]})
            command = [options.orbray, str(file), *flags, "--size", options.size, "--spp", options.spp]
            command += ["--device", options.device, "--json", "-o", f"{scratch}/a.png"]
            reports = [report(command) for _ in range(options.runs)]
            load, build, trace = (min(each[key] for each in reports) for key in ("load_ms", "build_ms", "trace_ms"))
            traces.append(trace)
            print(f"{name:14}{load:9.0f}{build:10.1f}{trace:10.1f}{trace / traces[0]:7.2f}", end="")
            print(f"{reports[0]['device_bytes']:15,}", flush=True)


if __name__ == "__main__":
    main()
