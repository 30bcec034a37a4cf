#!/usr/bin/env python3
"""Times the molecular styles on PDB or mmCIF files, or compares orbray's secondary structure with mkdssp's.

A time runs from opening the file to finished geometry, and is the least of several runs. The comparison needs
Debian's dssp.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

STYLES = ["spacefill", "cartoon", "surface"]
DSSP_KINDS = {"H": "helix", "G": "helix", "I": "helix", "E": "strand", "B": "strand"}


def report(orbray: str, file: Path, *flags: str) -> dict:
    with tempfile.TemporaryDirectory() as scratch:
        command = [orbray, str(file), *flags, "--size", "16x16", "--spp", "1", "--device", "cpu", "--json"]
        return json.loads(subprocess.check_output([*command, "-o", f"{scratch}/a.png"], stderr=subprocess.DEVNULL))


def print_times(orbray: str, file: Path, flags: list[str], runs: int, styles: list[str] = STYLES) -> None:
    for style in styles:
        reports = [report(orbray, file, "--style", style, *flags) for _ in range(runs)]
        time = min(each["load_ms"] for each in reports)
        print(f"{file.name:20} {style:10} {time:8.0f} ms {reports[0]['triangles']:12,} triangles")


def print_liquid_time(orbray: str, runs: int) -> None:
    """A million particles under a wave, a little out of their lattice and in no order, with some spray."""
    random = np.random.default_rng(1)
    points = np.indices((200, 100, 50)).reshape(3, -1).T.astype(float)
    points[:, 2] *= 1 + 0.15 * np.sin(0.035 * points[:, 0]) * np.cos(0.04 * points[:, 1])
    points += random.normal(0, 0.12, points.shape)
    points = np.concatenate([points, random.normal([100, 50, 65], [25, 12.5, 6.25], (5000, 3))])
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "liquid.npy"
        np.save(file, random.permutation(points))
        print_times(orbray, file, [], runs, ["surface"])


def mkdssp_kinds(file: Path) -> dict[tuple[str, int], str]:
    """By chain and residue number. Residues with an insertion code are left out."""
    text = subprocess.check_output(["mkdssp", "--output-format", "dssp", str(file)], text=True)
    rows = text.split("  #  RESIDUE")[1].splitlines()[1:]
    return {
        (row[11], int(row[5:10])): DSSP_KINDS.get(row[16], "coil") for row in rows if row[13] != "!" and row[10] == " "
    }


def agreement(orbray: str, file: Path) -> tuple[int, int]:
    """The alpha carbons that both programs put in one class, and those that mkdssp classes."""
    kinds = mkdssp_kinds(file)
    tests = [f"(chain == '{chain}' and resid == {number} and ss == {kind})" for (chain, number), kind in kinds.items()]
    same = 0
    for start in range(0, len(tests), 1000):
        select = f"name == CA and element == C and ({' or '.join(tests[start : start + 1000])})"
        flags = ["--secondary-structure", "dssp", "--style", "spacefill", "--select", select]
        same += report(orbray, file, *flags)["spheres"]
    return same, len(kinds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orbray")
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--assembly", action="store_true", help="builds each file's first assembly")
    parser.add_argument("--dssp", action="store_true", help="compares secondary structure, and times nothing")
    parser.add_argument("--liquid", action="store_true", help="also times the surface of a million particles")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    if args.liquid:
        print_liquid_time(args.orbray, args.runs)
    for file in args.files:
        if args.dssp:
            same, count = agreement(args.orbray, file)
            print(f"{file.name:32} {same:6} of {count:6} residues agree: {100 * same / count:.1f}%")
        else:
            print_times(args.orbray, file, ["--assembly"] * args.assembly, args.runs)


if __name__ == "__main__":
    main()
