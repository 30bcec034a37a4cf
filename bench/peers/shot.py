"""The picture that every renderer is asked for, and a numpy reader for those that have none."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

# orbray's default light. The key is in the camera's frame: x right, y up and z toward the viewer.
DOME = 0.65
KEY = 0.55
KEY_DEGREES = 17
KEY_DIRECTION = np.array([-0.5, 0.6, 0.62]) / np.linalg.norm([-0.5, 0.6, 0.62])
BOUNCES = 12
# Tachyon and OVITO shade in display values. This much unshadowed light, with the lights dimmed by as much, is a
# straight line near the sRGB curve.
AMBIENT = 0.3


class Kind(NamedTuple):
    color: str
    radius: float

    def srgb(self) -> np.ndarray:
        return np.array(list(bytes.fromhex(self.color[1:]))) / 255

    def linear(self) -> np.ndarray:
        srgb = self.srgb()
        return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


# By a dump's type or a PDB file's element.
KINDS = {
    "1": Kind("#e69f00", 0.5),
    "2": Kind("#56b4e9", 0.45),
    "3": Kind("#009e73", 0.4),
    "H": Kind("#e0e0e0", 1.2),
    "C": Kind("#b0b0b0", 1.7),
    "N": Kind("#5078e0", 1.55),
    "O": Kind("#e05048", 1.52),
    "P": Kind("#e08830", 1.8),
    "S": Kind("#e0c840", 1.8),
}


class Shot(NamedTuple):
    """A perspective view with z up. `fov` is vertical, in degrees."""

    file: str
    kinds: list[str]
    position: list[float]
    look_at: list[float]
    fov: float
    width: int
    height: int
    device: str
    samples: int = 1
    seed: int = 0
    output: str = ""

    def axes(self) -> np.ndarray:
        """Returns the camera's right, up and backward, as rows."""
        back = np.subtract(self.position, self.look_at)
        right = np.cross([0, 0, 1], back)
        axes = np.array([right, np.cross(back, right), back])
        return axes / np.linalg.norm(axes, axis=1, keepdims=True)

    def toward_key(self) -> np.ndarray:
        return KEY_DIRECTION @ self.axes()


def from_arguments() -> Shot:
    return Shot(**json.loads(sys.argv[1]))


def read(file: str) -> dict[str, np.ndarray]:
    """Returns the centres of each kind in the first frame of a PDB file or a dump of `id type x y z`."""
    with open(file) as lines:
        if file.endswith(".pdb"):
            model = lines.read().partition("\nENDMDL")[0].splitlines()
            atoms = [line for line in model if line.startswith(("ATOM", "HETATM"))]
            elements = np.array([atom[76:78].strip() for atom in atoms])
            centres = np.array([(atom[30:38], atom[38:46], atom[46:54]) for atom in atoms], np.float32)
            return {str(element): centres[elements == element] for element in np.unique(elements)}
        header = [lines.readline() for _ in range(9)]
    if header[8].split()[2:7] != ["id", "type", "x", "y", "z"]:
        raise ValueError("neither a .pdb file nor a LAMMPS dump of id type x y z")
    table = np.loadtxt(file, np.float32, skiprows=9, usecols=(1, 2, 3, 4), max_rows=int(header[3]), ndmin=2)
    types = table[:, 0].astype(int)
    return {str(kind): table[types == kind, 1:] for kind in np.flatnonzero(np.bincount(types))}


@contextmanager
def timed_render() -> Iterator[None]:
    """Prints the time of a block under the name that `orbray --json` uses."""
    start = time.perf_counter()
    yield
    print(json.dumps({"trace_ms": (time.perf_counter() - start) * 1e3}))
