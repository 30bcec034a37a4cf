"""What docs/limits.md promises: a refusal past each limit within 1 GB, and sense at the small end."""

import os
import subprocess

import numpy as np
import pytest
from PIL import Image

BALL = "{spheres: [[0, 0, 0, 1]]}"
THOUSAND = str(list(range(1000)))
PLY = "ply\nformat binary_little_endian 1.0\nelement vertex {}\n{}end_header\n"
CENTRE = "".join(f"property float {axis}\n" for axis in "xyz")


def items(item, count):
    return "[" + ",".join([item] * count) + "]"


def scene(rest):
    return f"layers: [{BALL}]\n{rest}\n"


def test_small_pictures_render_under_the_cap(orbray, capped, dump):
    capped(dump, "--size", "160x120", "--spp", 2, "--turntable", 4, "-o", "f%d.png", status=0)
    for frame in range(4):
        assert np.ptp(np.asarray(Image.open(orbray.folder / f"f{frame}.png"))) > 100


@pytest.mark.parametrize(
    "flags, status, words",
    [
        (["--size", "16385x1"], 2, "from 1 to 16384"),
        (["--size", "1x99999999999999999999"], 2, "from 1 to 16384"),
        (["--size", "16384x16384"], 1, "out of memory"),
        (["--spp", 2**20 + 1], 2, "1048576"),
        (["--max-bounces", 4001], 2, "to 4000"),
        (["--replicate", "1001x1x1"], 2, "from 1 to 1000"),
        (["--replicate", "1000x1000x4"], 1, "limit of 200000000 particles"),
        (["--select", "(" * 65 + "x" + ")" * 65], 1, "nested more than 64 deep"),
        (["--clip", "0,0,1,9"] * 17, 2, "at most 16 clip"),
    ],
)
def test_flags_past_a_limit(orbray, capped, dump, flags, status, words):
    assert words in capped(dump, *flags, "-o", "never.png", status=status)
    assert os.listdir(orbray.folder) == [dump]


FILES = {
    "nesting.yaml": (lambda: "a: " + "[" * 100_000, "nested more than 32 deep"),
    "values.yaml": (lambda: f"layers: [{{spheres: {items('[0,0,0,1]', 400_000)}}}]", "at most 2000000 values"),
    "aliases.yaml": (
        lambda: "a0: &a0 1\n" + "".join(f"a{i + 1}: &a{i + 1} {items(f'*a{i}', 10)}\n" for i in range(12)),
        "at most 2000000 values",
    ),
    "aliased-text.yaml": (
        lambda: f"a: &long {'x' * 10**6}\nlayers: {items('{file: *long}', 9000)}",
        "at most 64 MiB of text",
    ),
    "anchors.yaml": (lambda: "".join(f"- &a{i} 1\n" for i in range(10_001)), "at most 10000 anchors"),
    "keys.yaml": (lambda: "".join(f"a{i}: 1\n" for i in range(1001)), "at most 1000 keys"),
    "layers.yaml": (lambda: f"layers: {items(BALL, 10_001)}", "at most 10000 layers"),
    "materials.yaml": (
        lambda: "layers:\n- spheres:\n"
        + "".join(f"  - {{center: [{i}, 0, 0], radius: 1, material: {{ior: {1 + i / 1e5}}}}}\n" for i in range(65_600)),
        "at most 65536 distinct materials",
    ),
    "suns.yaml": (lambda: scene(f"lights: {items('{direction: z}', 257)}"), "at most 256 lights"),
    "planes.yaml": (lambda: scene(f"planes: {items('{}', 257)}"), "at most 256 planes"),
    "slabs.yaml": (lambda: scene(f"slab: {items('[0, 0, 1, 0, 1]', 9)}"), "at most 8 slab"),
    "keyframes.yaml": (
        lambda: scene("movie:\n  keyframes:\n" + "".join(f"  - {{frame: {i}}}\n" for i in range(100_001))),
        "at most 100000 keyframes",
    ),
    "files.yaml": (lambda: f"layers: [{{files: {items('a', 1_000_001)}}}]", "at most 1000000 files"),
    "types.yaml": (lambda: f"layers: [{{file: a, types: {items('{name: a}', 10_001)}}}]", "at most 10000 types"),
    "expression.yaml": (
        lambda: f"layers: [{{spheres: [[0, 0, 0, 1]], select: {'x+' * 2**19}1}}]",
        "longer than 1048576 bytes",
    ),
    "line.xyz": (lambda: f"1\n{'x' * (2**20 + 1)}\nC 0 0 0\n", "limit of 1048576 bytes"),
    "count.xyz": (lambda: "2000000000\n\nC 0 0 0\n", "truncated"),
    "count.ply": (lambda: PLY.format(2_000_000_000, CENTRE), "truncated"),
    "columns.ply": (lambda: PLY.format(0, CENTRE + "".join(f"property float p{i}\n" for i in range(1022))), "1024"),
    "name.ply": (lambda: PLY.format(0, CENTRE + f"property float {'p' * 64}\n"), "limit of 63 bytes"),
}


@pytest.mark.parametrize("name", FILES)
def test_files_past_a_limit(orbray, capped, name):
    compose, words = FILES[name]
    said = capped(orbray.write(name, compose()), "-o", "never.png")
    assert said.startswith(name + ":") and words in said


@pytest.mark.parametrize(
    "name, head, size, words",
    [
        ("a.ply", PLY.format(2_000_000_001, CENTRE), 25 * 10**9, "more than the limit of 2000000000"),
        ("a.yaml", "layers: []\n", 2**26 + 1, "at most 64 MiB"),
    ],
    ids=["particles", "yaml"],
)
def test_huge_files_are_refused_unread(orbray, capped, name, head, size, words):
    os.truncate(orbray.folder / orbray.write(name, head), size)  # sparse
    said = capped(name, "-o", "never.png")
    (orbray.folder / name).unlink()
    assert words in said


def test_a_grid_has_at_most_64_panels(orbray, capped, dump):
    capped(*[dump] * 64, "--grid", "8x8", "--size", "320x320", "--spp", 1, "-o", "a.png", status=0)
    assert "room for 64, and there are 65" in capped(*[dump] * 65, "--grid", "9x8", "-o", "never.png")


@pytest.mark.parametrize(
    "replicas, words",
    [
        ([3] * 11, "a.yaml:12:3: a scene can have at most 2000000000 spheres, and this layer makes 2112000000"),
        ([3, 4], "a.yaml:3:3: 4000000 copies of 64 particles pass the limit of 200000000"),
    ],
    ids=["scene", "last-layer"],
)
def test_replicas_are_counted_before_any_is_made(orbray, capped, dump, replicas, words):
    layers = "".join(f"- {{file: {dump}, replicate: 1000x1000x{depth}}}\n" for depth in replicas)
    assert words in capped(orbray.write("a.yaml", "layers:\n" + layers), "-o", "never.png")


def test_categories_have_a_limit(orbray, capped):
    np.save(orbray.folder / "a.npy", np.arange(3 * (2**20 + 1), dtype=np.float32).reshape(-1, 3))
    said = capped("a.npy", "--color-by", "x", "--colormap", "pastel", "-o", "never.png")
    assert "color_by gives more than 1048576 categories" in said


@pytest.mark.parametrize("spread", [0, 1], ids=["coincident", "all-in-reach"])
def test_crowded_bonds_are_refused_before_they_are_stored(orbray, capped, spread):
    np.save(orbray.folder / "a.npy", spread * np.random.RandomState(1).rand(2_000_000, 3).astype(np.float32))
    said = capped("a.npy", "--radius", 1, "--bond-cutoff", 2, "-o", "never.png")
    assert "the limit is 64 bonds and 4096 near pairs a particle" in said


@pytest.mark.parametrize("side, words", [(16385, "at most 16384 pixels a side"), (8192, "too short for 8192x8192")])
def test_a_sky_is_judged_by_its_header(orbray, capped, ball, side, words):
    sky = orbray.write("a.hdr", f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {side} +X {side}\n" + "x" * 100)
    assert words in capped(ball, "--sky", sky, "-o", "never.png")


def test_jobs_are_counted_before_any_is_made(orbray, capped):
    million = f"{{input: a.xyz, output: {'x' * 2000}.png, sweep: {{seed: {THOUSAND}, spp: {THOUSAND}}}}}"
    name = orbray.write("jobs.yaml", f"jobs:\n- {million}\n- {{input: a.xyz, output: b.png}}\n")
    assert "jobs.yaml:3:3: a batch can have at most 1000000 jobs" in capped("batch", name)


def test_an_alias_means_the_latest_anchor_of_its_name(orbray):
    layers = "[{spheres: [[0, 0, 0, &r 1]]}, {spheres: [[0, 0, 0, &r 0]]}, {spheres: [[0, 0, 0, *r]]}]"
    orbray.picture(orbray.write("a.yaml", f"layers: {layers}"))
    assert orbray.said.count("radius of 0") == 2


@pytest.mark.parametrize(
    "name, text",
    [
        ("a.yaml", "layers: []"),
        ("a.yaml", "layers: [{spheres: []}]"),
        ("a.yaml", "layers: [{spheres: [[0, 0, 0, 0]]}]"),
        ("a.xyz", "0\n\n"),
    ],
)
def test_nothing_to_draw_gives_the_background(orbray, name, text):
    picture = orbray.picture(orbray.write(name, text), "--background", "red")
    assert np.allclose(picture, [1, 0, 0, 1]) and "blank" in orbray.said


def test_a_zero_radius_changes_nothing(orbray, ball):
    alone = orbray.picture(ball)
    beside = orbray.picture(orbray.write("a.yaml", "layers: [{spheres: [[0, 0, 0, 1], [3, 0, 0, 0]]}]"))
    assert "1 of the particles have a radius of 0" in orbray.said
    assert np.abs(beside - alone).mean() < 0.002


def test_one_pixel_is_the_mean_of_many(orbray, ball):
    many = orbray.picture(ball, "--size", "64x64", "--filter", "box")
    one = orbray.picture(ball, "--size", "1x1", "--filter", "box", "--spp", 4096)
    assert one.shape == (1, 1, 4) and np.allclose(one[0, 0], many.mean(axis=(0, 1)), atol=0.02)
    assert orbray.png(ball, "--size", "1x1").shape == (1, 1, 4)


@pytest.mark.parametrize("position, up", [("0, 0, 9", "z"), ("0, 0, -9", "z"), ("3, 6, 6", "[1, 2, 2]")])
def test_a_camera_can_look_along_its_up(orbray, ball, position, up):
    level = orbray.picture(ball, "--set", "camera={position: [0, -9, 0], look_at: [0, 0, 0]}")
    along = orbray.picture(ball, "--set", f"camera={{position: [{position}], look_at: [0, 0, 0], up: {up}}}")
    assert level[36, 48, 3] == 1 and np.abs(along - level).mean() < 0.002


def run_into_closed_pipe(orbray, stream, *arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as closed:
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: closed}
        return subprocess.run([orbray.program, *arguments], cwd=orbray.folder, text=True, timeout=300, **streams)


@pytest.mark.parametrize("arguments", [["--help"], ["devices"], ["info", "a.dump"]])
def test_a_closed_pipe_is_an_error(orbray, dump, arguments):
    done = run_into_closed_pipe(orbray, "stdout", *arguments)
    assert done.returncode == 1 and "cannot write to standard output" in done.stderr


@pytest.mark.parametrize("stream, status", [("stdout", 1), ("stderr", 0)])
def test_a_closed_pipe_harms_no_picture(orbray, ball, stream, status):
    orbray.run(ball, "-o", "expected.npy")
    assert run_into_closed_pipe(orbray, stream, ball, "--json", "-o", "a.npy").returncode == status
    assert (orbray.folder / "a.npy").read_bytes() == (orbray.folder / "expected.npy").read_bytes()
