#!/usr/bin/env python3
"""Prints how CPU time and peak memory grow from a large usual input to one ten times its size.

Each figure is that of a whole command on the CPU, with a picture so small that tracing hardly counts.
It needs GNU time, since a child of Python starts with Python's peak memory as its own.
"""

import argparse
import gzip
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from movie import write_dump
from workloads import uniform, with_radius, write_ply

RESIDUE = ["N", "CA", "C", "O", "CB"]
CHAIN_ATOMS = 2000


def lattice(count: int) -> np.ndarray:
    """Points 1 apart along x and 2 apart along y and z, a little shaken."""
    side = int(np.ceil(np.cbrt(count)))
    cells = np.column_stack(np.unravel_index(np.arange(count), (side,) * 3, order="F"))
    return cells * (1, 2, 2) + 0.05 * uniform(1, count, 3)


def write(path: Path, text: str) -> str:
    path.write_text(text)
    return str(path)


def atoms(folder: Path, count: int) -> list[str]:
    """Rows of bonded alanines, as PDB."""
    lines = (
        f"ATOM  {i % 100_000:5}  {RESIDUE[i % 5]:3} ALA {chr(65 + i // CHAIN_ATOMS % 26)}{i // 5 % 10_000:4}    "
        f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           {RESIDUE[i % 5][0]}\n"
        for i, (x, y, z) in enumerate((1.45 * lattice(count)).tolist())
    )
    return [write(folder / "protein.pdb", "".join(lines))]


def frames(folder: Path, count: int) -> list[str]:
    return [str(write_dump(folder / "run.dump", 1000, count)), "--frames", ":"]


def blurred_frames(folder: Path, count: int) -> list[str]:
    """Compressed, so that any step back starts from the top of the file."""
    packed = folder / "run.dump.gz"
    packed.write_bytes(gzip.compress(write_dump(folder / "run.dump", 1000, count).read_bytes(), 1))
    return [str(packed), "--motion-blur", "--blur-steps", "4", "--spp", "4"]


def layers(folder: Path, count: int) -> list[str]:
    """Each has a file and a colour of its own."""
    scene = "layers:\n"
    for i, corner in enumerate(10 * lattice(count)):
        write_ply(folder / f"{i}.ply", with_radius(corner + lattice(100), 0.5))
        scene += f"- {{file: {i}.ply, color: [{i / count}, 0.5, 0.5]}}\n"
    return [write(folder / "layers.yaml", scene)]


def categories(folder: Path, count: int) -> list[str]:
    """Ten particles of each type."""
    rows = (f"{x:g},{y:g},{z:g},{1 + i % count}\n" for i, (x, y, z) in enumerate(lattice(10 * count).tolist()))
    return [write(folder / "types.csv", "x,y,z,type\n" + "".join(rows))]


def types(folder: Path, count: int) -> list[str]:
    """A look for one in ten of the categories."""
    looks = "".join(f"  - {{name: {i + 1}, color: [{i / count}, 0.5, 0.5], radius: 0.4}}\n" for i in range(count))
    return [write(folder / "types.yaml", f"layers:\n- file: {categories(folder, 10 * count)[0]}\n  types:\n{looks}")]


def bonds_by_distance(folder: Path, count: int) -> list[str]:
    return [*atoms(folder, count), "--style", "ball-and-stick"]


def bonds_from_file(folder: Path, count: int) -> list[str]:
    """Dimers, as LAMMPS data."""
    centres = lattice(2 * count)
    text = f"dimers\n\n{2 * count} atoms\n1 atom types\n{count} bonds\n1 bond types\n"
    text += "".join(f"0 {edge + 1} {axis}lo {axis}hi\n" for axis, edge in zip("xyz", centres.max(0), strict=True))
    text += "\nAtoms # bond\n\n"
    text += "".join(f"{i + 1} {i // 2 + 1} 1 {x:g} {y:g} {z:g}\n" for i, (x, y, z) in enumerate(centres.tolist()))
    text += "\nBonds\n\n" + "".join(f"{i + 1} 1 {2 * i + 1} {2 * i + 2}\n" for i in range(count))
    return [write(folder / "dimers.data", text), "--style", "ball-and-stick"]


def lamps(folder: Path, count: int) -> list[str]:
    write_ply(folder / "lamps.ply", with_radius(lattice(count), 0.2))
    return [str(folder / "lamps.ply"), "--material", "emissive", "--floor", "solid"]


def keyframes(folder: Path, count: int) -> list[str]:
    """A picture at each."""
    write_ply(folder / "still.ply", with_radius(lattice(1000), 0.5))
    keys = "".join(f"  - {{frame: {i}, camera: {{view: [{i}, 20]}}}}\n" for i in range(count))
    return [write(folder / "flight.yaml", f"layers: [still.ply]\nmovie:\n  keyframes:\n{keys}")]


# What writes the input and returns its arguments, and the usual size.
CASES: dict[str, tuple[Callable[[Path, int], list[str]], int]] = {
    "Atoms of a protein": (atoms, 200_000),
    "Frames of 1,000 particles": (frames, 500),
    "The same, compressed and blurred": (blurred_frames, 50),
    "Layers of 100 spheres": (layers, 1000),
    "Categories": (categories, 10_000),
    "Entries of `types`": (types, 1000),
    "Atoms bonded by distance": (bonds_by_distance, 100_000),
    "Bonds from the file": (bonds_from_file, 100_000),
    "Lamps": (lamps, 200_000),
    "Keyframes": (keyframes, 500),
}


def measure(orbray: str, compose: Callable[[Path, int], list[str]], count: int) -> tuple[float, float]:
    """Returns the CPU seconds and the peak resident megabytes."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        output = folder / ("f%05d.png" if compose in (frames, blurred_frames, keyframes) else "still.png")
        command = [orbray, "--device", "cpu", "--size", "32x24", "--spp", "1", *compose(folder, count)]
        done = subprocess.run(["time", "-f", "%U %S %M", *command, "-o", output], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    user, system, kibibytes = map(float, done.stderr.split()[-3:])
    return user + system, kibibytes * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orbray")
    args = parser.parse_args()
    print("| Input | Count | CPU seconds | Peak MB | Ten times the count: CPU seconds | Peak MB |")
    print("|---|---|---|---|---|---|")
    for name, (compose, count) in CASES.items():
        figures = (measure(args.orbray, compose, size) for size in (count, 10 * count))
        cells = " | ".join(f"{seconds:.2f} | {megabytes:.0f}" for seconds, megabytes in figures)
        print(f"| {name} | {count:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
