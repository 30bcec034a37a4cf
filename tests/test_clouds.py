"""Point clouds as scanners and their programs save them: with gaps, and with colours in several codings."""

import json

import numpy as np
import pytest
from conftest import front

NAN = float("nan")
GAPPY = np.array([[NAN, NAN, NAN], [-2, 0, 0], [0, 0, np.inf], [2, 0, 0]])
PLY_TYPES = {"float": "<f4", "double": "<f8", "uchar": "u1"}


def as_text(rows, separator=" ", start=""):
    return "".join(start + separator.join(map(str, row)) + "\n" for row in np.asarray(rows).tolist())


def ply(rows, names="x y z", kind="float", binary=False, faces="", face_properties=""):
    head = f"ply\nformat {'binary_little_endian' if binary else 'ascii'} 1.0\nelement vertex {len(rows)}\n"
    head += "".join(f"property {kind} {name}\n" for name in names.split())
    if faces:
        head += f"element face {len(faces.splitlines())}\nproperty list uchar int vertex_indices\n{face_properties}"
    body = np.asarray(rows, PLY_TYPES[kind]).tobytes() if binary else (as_text(rows) + faces).encode()
    return (head + "end_header\n").encode() + body


def save(orbray, name, content):
    if isinstance(content, np.ndarray):
        np.save(orbray.folder / name, content)
    else:
        (orbray.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


CLOUDS = {
    "text.ply": ply(GAPPY),
    "binary.ply": ply(GAPPY, binary=True),
    "a.npy": GAPPY,
    "half.npy": GAPPY.astype("f2"),
    "fortran.npy": np.asfortranarray(GAPPY),
    "a.csv": "x,y,z\n" + as_text(GAPPY, ","),
    "pandas.csv": ",x,y,z\n0,,,\n1,-2,0,0\n2,0,0,NA\n3,2,0,0\n",
    "bare.txt": as_text(GAPPY),
    "a.pts": "4\n" + as_text(GAPPY),
    "a.xyz": "4\na scan\n" + as_text(GAPPY),
    "a.obj": as_text(GAPPY, start="v "),
}


@pytest.mark.parametrize("name", CLOUDS)
def test_gaps_are_left_out_and_the_other_points_keep_their_index(orbray, name):
    save(orbray, name, CLOUDS[name])
    index = orbray.passes(name, "--radius", 1, "--floor", "none")[3]
    assert "2 of the 4 points are left out" in orbray.said
    assert set(np.unique(index)) == {-1, 1, 3}
    index = orbray.passes(name, "--radius", 1, "--floor", "none", "--select", "index == 3")[3]
    assert set(np.unique(index)) == {-1, 3}


def test_a_gap_takes_its_faces_and_no_others(orbray):
    rows = [[NAN, 0, 0], [0, 0, 0], [1, 0, 0], [0, 0, 1]]
    done = orbray.run("info", "--json", save(orbray, "a.ply", ply(rows, faces="3 0 1 2\n3 1 2 3\n")))
    assert "with the faces that meet there" in done.stderr
    assert json.loads(done.stdout)["triangles"] == 1
    assert orbray.picture("a.ply", "--style", "mesh", "--background", "transparent", *front(2))[30, 54, 3] == 1


def test_gaps_in_later_files_are_announced_once(orbray):
    for step, rows in enumerate([GAPPY[1::2], GAPPY, GAPPY]):
        save(orbray, f"scan{step}.ply", ply(rows))
    said = orbray.run("scan*.ply", "--size", "16x12", "--spp", 1, "--frames", ":", "-o", "%d.png").stderr
    assert said.count("points are left out") == 1


@pytest.mark.parametrize(
    ("name", "content", "flags", "words"),
    [
        ("a.csv", "type,x,y,z\n1,0,0,0\n1,0,nan,0\n", [], ':3: column "y"'),
        ("a.xyz", "2\n\nC 0 0 0\nC 0 nan 0\n", [], ':4: column "y"'),
        ("a.npy", np.stack([GAPPY, GAPPY]), [], "x of particle 1 in frame 0"),
        ("a.npy", GAPPY, ["--topology", "atoms.xyz"], "x of particle 1 in frame 0"),
        ("a.ply", ply([[NAN, 0, 0]]), [], "no point has a centre"),
    ],
)
def test_a_failed_simulation_is_still_an_error(orbray, name, content, flags, words):
    orbray.write("atoms.xyz", "4\n\n" + "C 0 0 0\n" * 4)
    assert words in orbray.refusal(save(orbray, name, content), *flags)


def shown(orbray, *arguments):
    return orbray.png(*arguments, "--shading", "flat", "--no-outline", *front(1))[90, 120, :3].tolist()


BRICK = [200, 40, 30]
BRICK_AS_LINEAR = [229, 110, 96]
FRACTIONS = [byte / 255 for byte in BRICK]
RGB = "x y z red green blue"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ply", ply([[0, 0, 0, *FRACTIONS]], RGB, binary=True)),
        ("a.csv", "x,y,z,r,g,b\n0,0,0,0.7843,0.1569,0.1176\n"),
        ("a.npy", np.array([[0, 0, 0, *FRACTIONS]])),
        ("a.obj", as_text([[0, 0, 0, *FRACTIONS]], start="v ")),
        ("splat.ply", ply([[0, 0, 0, *((f - 0.5) / 0.28209479 for f in FRACTIONS)]], "x y z f_dc_0 f_dc_1 f_dc_2")),
    ],
    ids=["ply", "csv", "npy", "obj", "splat"],
)
def test_bytes_over_255_are_srgb_unless_the_user_says_otherwise(orbray, name, content):
    assert shown(orbray, save(orbray, name, content), "--radius", 1) == pytest.approx(BRICK, abs=1)
    assert "--color-space srgb" in orbray.said
    assert shown(orbray, name, "--radius", 1, "--color-space", "linear") == pytest.approx(BRICK_AS_LINEAR, abs=1)


def test_other_fractions_are_linear_and_the_choice_is_saved(orbray):
    name = orbray.write("a.csv", "x,y,z,r,g,b,radius\n0,0,0,0.5,0.5,0.5,1\n")
    assert shown(orbray, name, "--save-scene", "a.yaml") == pytest.approx([188] * 3, abs=1)
    assert "--color-space linear" in orbray.said
    assert "color_space: linear" in (orbray.folder / "a.yaml").read_text()
    assert shown(orbray, "a.yaml", "--color-space", "srgb") == pytest.approx([128] * 3, abs=1)


def test_bytes_can_be_linear(orbray):
    name = save(orbray, "a.ply", ply([[0, 0, 0, *BRICK]], RGB, "uchar"))
    assert shown(orbray, name, "--radius", 1, "--color-space", "linear") == pytest.approx(BRICK_AS_LINEAR, abs=1)


@pytest.mark.parametrize(("kind", "color"), [("float", FRACTIONS), ("uchar", BRICK)])
def test_faces_are_coloured_by_the_same_rule(orbray, kind, color):
    properties = "".join(f"property {kind} {name}\n" for name in RGB.split()[3:])
    corners = [[-2, 0, -1], [2, 0, -1], [0, 0, 2]]
    name = save(orbray, "a.ply", ply(corners, faces=as_text([color], start="3 0 1 2 "), face_properties=properties))
    assert shown(orbray, name, "--style", "mesh") == pytest.approx(BRICK, abs=1)
    assert shown(orbray, name, "--style", "mesh", "--color-space", "linear") == pytest.approx(BRICK_AS_LINEAR, abs=1)
