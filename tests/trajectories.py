"""Trajectories for tests, and ways to look at what they give."""

import json
import struct
import subprocess
import time

import numpy as np

SMALL = ["--size", "64x48", "--spp", "4"]


def dump_frame(step, rows, columns="id type x y z", side=10, walls="pp pp pp"):
    head = f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{len(rows)}\nITEM: BOX BOUNDS {walls}\n"
    head += f"0 {side}\n" * 3 + f"ITEM: ATOMS {columns}\n"
    return head + "".join(" ".join(map(str, row)) + "\n" for row in rows)


def gsd_bytes(shape, turn=(1, 0, 0, 0)):
    """One particle at the origin, in a GSD file of version 2."""
    text = json.dumps(shape).encode() + b"\0"
    chunks = [
        ("particles/N", 1, 3, struct.pack("<I", 1)),
        ("particles/orientation", 4, 9, struct.pack("<4f", *turn)),
        ("particles/type_shapes", len(text), 5, text),
    ]
    names = b"".join(name.encode() + b"\0" for name, *_ in chunks).ljust(128, b"\0")
    index = data = b""
    for number, (_, width, kind, values) in enumerate(chunks):
        index += struct.pack("<QQqIHBB", 0, 1, 512 + len(data), width, number, kind, 0)
        data += values
    head = struct.pack("<5Q2I64s64s80x", 0x65DF65DF65DF65DF, 256, 4, 384, 2, 0x10004, 0x20000, b"test", b"hoomd")
    return head + index.ljust(128, b"\0") + names + data


def drifting(frames, seed=1, shuffled=True):
    """Forty particles of three types that spread out and warm up, with rows in a new order each frame."""
    random = np.random.RandomState(seed)
    start, speed = random.uniform(4, 6, (40, 3)), random.uniform(-3, 3, (40, 3)) / frames
    text = ""
    for frame in range(frames):
        rows = [(i + 1, 1 + i % 3, *(start[i] + frame * speed[i]).round(4), frame + i / 40) for i in range(40)]
        order = random.permutation(40) if shuffled else range(40)
        text += dump_frame(100 * frame, [rows[i] for i in order], "id type x y z heat")
    return text


def contents(folder):
    """Every file's bytes, hidden ones too."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def probe(path):
    command = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", f"file:{path}"]
    return json.loads(subprocess.check_output(command))["streams"][0]


def wait_for(condition, process=None):
    """Fails if the process ends first. The limit only ends a hang."""
    deadline = time.monotonic() + 300
    while not condition():
        assert (not process or process.poll() is None) and time.monotonic() < deadline
        time.sleep(0.005)
