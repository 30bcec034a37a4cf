"""Cube files and maps for tests."""

import struct

import numpy as np

BOHR = 0.529177210903


def cube(function, atoms=((6, 0, 0, 0),), step=0.4, count=17):
    """The function of x, y and z, in angstrom, on a grid around the origin."""
    start = -step * (count - 1) / 2
    rows = [(len(atoms), *[start / BOHR] * 3), *((count, *axis) for axis in np.eye(3) * step / BOHR)]
    rows += [(number, number, *np.divide(center, BOHR)) for number, *center in atoms]
    head = "".join(f"{first:5}" + "".join(f"{value:12.6f}" for value in rest) + "\n" for first, *rest in rows)
    values = function(*(start + step * np.indices((count,) * 3)))
    return "a test\n\n" + head + "".join(f"{value:13.5E}\n" for value in values.flat)


def p_orbital(x, y, z):
    return z * np.exp(-(x * x + y * y + z * z))


def ccp4(values, edges, beta=90, group=1):
    """A whole cell, whose `values` go by x, y and z. Its columns run along z."""
    header = bytearray(1024)
    struct.pack_into(
        "<10i6f3i", header, 0, *values.shape[::-1], 2, 0, 0, 0, *values.shape, *edges, 90, beta, 90, 3, 2, 1
    )
    struct.pack_into("<i", header, 88, group)
    header[208:212] = b"MAP "
    return bytes(header) + values.astype("<f4").tobytes()
