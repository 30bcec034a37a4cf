"""Reads ZIP-compressed float scan lines, from the description of the OpenEXR file layout."""

import struct
import zlib

import numpy as np


def read_exr(path):
    data = path.read_bytes()
    assert data[:5] == b"\x76\x2f\x31\x01\x02"
    at, header = 8, {}
    while data[at]:
        name, kind, _ = data[at:].split(b"\0", 2)
        at += len(name) + len(kind) + 6
        (size,) = struct.unpack_from("<i", data, at - 4)
        header[name.decode()], at = data[at : at + size], at + size
    names, listed = [], header["channels"]
    while listed[0]:
        name, rest = listed.split(b"\0", 1)
        names, listed = [*names, name.decode()], rest[16:]
    width, height = (last + 1 for last in struct.unpack("<4i", header["dataWindow"])[2:])
    rows = []
    for offset in struct.unpack_from(f"<{(height + 15) // 16}Q", data, at + 1):
        y, size = struct.unpack_from("<ii", data, offset)
        block = np.frombuffer(data, np.uint8, size, offset + 8)
        if size < min(16, height - y) * width * len(names) * 4:
            deltas = np.frombuffer(zlib.decompress(block), np.uint8).astype(int) - 128
            block = (np.cumsum(deltas) + 128).astype(np.uint8).reshape(2, -1).T.ravel()
        rows.append(block.view("<f4").reshape(-1, len(names), width))
    return dict(zip(names, np.concatenate(rows).transpose(1, 0, 2), strict=True))
