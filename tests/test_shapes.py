"""Particles that are not spheres, on each back end."""

import json

import numpy as np
import pytest
from conftest import front
from test_meshes import CUBE, FLAT, obj, orbray  # noqa: F401
from trajectories import dump_frame, gsd_bytes

# ruff: noqa: F811

VIEW = [*front(6), "--floor", "none", "--up", "z", "--no-cell", "--no-legend"]  # along +y, at 12 pixels to a unit
CORNERS = CUBE[0].tolist()
LAMMPS = "quatw quati quatj quatk shapex shapey shapez"


def about_y(degrees):
    """It takes +x toward -z, which is clockwise in VIEW."""
    return np.cos(np.radians(degrees) / 2), 0, np.sin(np.radians(degrees) / 2), 0


def one(orbray, columns="", values=(), name="a.dump"):
    return orbray.write(name, dump_frame(0, [(1, 1, 0, 0, 0, *values)], f"id type x y z {columns}"))


def gsd(orbray, shape, turn=(1, 0, 0, 0)):
    (orbray.folder / "a.gsd").write_bytes(gsd_bytes(shape, turn))
    return "a.gsd"


def outline(orbray, *arguments):
    return orbray.picture(*arguments, *VIEW, *FLAT)[..., 3]


def area(cover):
    return cover.sum() / 144


def tilt(cover):
    """Of the long axis, in degrees clockwise from +x."""
    down, right = np.mgrid[-35.5:36, -47.5:48]
    return np.degrees(np.arctan2(2 * (cover * right * down).sum(), (cover * (right**2 - down**2)).sum())) / 2


def polyhedron(vertices, rounding=0):
    return {"type": "ConvexPolyhedron", "vertices": vertices, "rounding_radius": rounding}


def superellipse(n):
    """The area of |x|^n + |z|^n <= 1."""
    return 4 * ((1 - np.linspace(0, 1, 100001) ** n) ** (1 / n)).mean()


def prism(sides):
    return [[2 * np.cos(a), y, 2 * np.sin(a)] for a in np.arange(sides) * 2 * np.pi / sides for y in (-1, 1)]


FLAT_SQUARE = [[-1, -1], [1, -1], [1, 1], [-1, 1]]
STAND_UP = np.sqrt(0.5), np.sqrt(0.5), 0, 0  # takes the xy plane to xz
DIAGONAL = np.array([np.sqrt(3) + 1, -1, 0, 1]) / np.sqrt(6 + 2 * np.sqrt(3))  # takes (1, 1, 1) to +y


@pytest.mark.parametrize(
    ("shape", "turn", "expected"),
    [
        ({"type": "Ellipsoid", "a": 2, "b": 0.5, "c": 1}, about_y(30), 2 * np.pi),
        ({"type": "Ellipsoid", "a": 2, "b": 0.5, "c": 1}, STAND_UP, np.pi),
        (polyhedron([*CORNERS, [0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]]), about_y(20), 4),
        (polyhedron(CORNERS), DIAGONAL, 4 * np.sqrt(3)),
        (polyhedron(CORNERS, 0.5), about_y(20), 4 + 8 * 0.5 + np.pi / 4),
        (polyhedron([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]], 1), about_y(10), 4 + 8 + np.pi),
        (polyhedron([[-1, 0, 0], [2, 0, 0]], 0.5), about_y(50), 3 + np.pi / 4),
        (polyhedron([[-1, 0, 0], [0, 0, 0], [1, 0, 0]], 1), about_y(50), 4 + np.pi),
        (polyhedron([[0, 0, 0]], 2), about_y(0), 4 * np.pi),
        (polyhedron(prism(100)), about_y(0), 200 * np.sin(2 * np.pi / 100)),
        ({"type": "Polygon", "vertices": [[2, 0], [2, 1], [1, 1], [1, 2], [0, 2], [0, 0]]}, STAND_UP, 3),
        ({"type": "Polygon", "vertices": FLAT_SQUARE, "rounding_radius": 0.5}, STAND_UP, 8 + np.pi / 4),
        ({"type": "Mesh", "vertices": CORNERS, "indices": CUBE[1]}, DIAGONAL, 4 * np.sqrt(3)),
        ({"type": "SphereUnion", "centers": [[-1, 0, 0], [1, 0, 1]], "diameters": [2, 1]}, about_y(9), 1.25 * np.pi),
    ],
)
def test_the_shapes_of_gsd_have_their_areas(orbray, shape, turn, expected):
    assert area(outline(orbray, gsd(orbray, shape, turn))) == pytest.approx(expected, rel=0.01)
    assert "sphere" not in orbray.said


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--diameters 4,1,2", 2 * np.pi),
        ("--shape box --diameters 4,1,2", 8),
        ("--shape box --radius 1 --radius-scale 1.5 --scale 0.5", 2.25),
        ("--shape capsule --diameters 4,1,1", 3 + np.pi / 4),
        ("--shape cylinder --diameters 4,1,1", 4),
        ("--shape cylinder --diameters 3,1,3", 2.25 * np.pi),
        ("--diameters 4,1,max(id,2) --blockiness 8,2", 2 * superellipse(8)),
        ("--diameters 4,2,1 --blockiness 8,3 --rotate x,90", 2 * superellipse(3)),
        ("--diameters 4 --blockiness 1", 8),
        ("--type 1:shape=a.obj", 4),
        ("--type 1:shape=a.obj:radius=3", 12),
        ("--shape a.obj --diameters 4,1,3", 12),
    ],
)
def test_a_users_shapes_have_their_areas(orbray, flags, expected):
    obj(orbray, *CUBE)
    assert area(outline(orbray, one(orbray), *flags.split())) == pytest.approx(expected, rel=0.01)


W, _, Y, _ = about_y(30)


@pytest.mark.parametrize(
    ("columns", "values", "flags"),
    [
        (LAMMPS, (W, 0, Y, 0, 4, 1, 2), ""),
        ("c_q[1] c_q[2] c_q[3] c_q[4] c_shape[1] c_shape[2] c_shape[3]", (W, 0, Y, 0, 4, 1, 2), ""),
        ("c_orient[1] c_orient[2] c_orient[3] c_orient[4] c_diameter[1] c_diameter[2] c_diameter[3]",
         (0, Y, 0, W, 4, 1, 2), ""),
        ("quati quatj quatk quatw c_shape[1] c_shape[2] c_shape[3]", (0, Y, 0, W, 2, 0.5, 1), ""),  # from OVITO
        ("quat1 quat2 quat3 quat4 shapex shapey shapez blockiness1 blockiness2", (W, 0, Y, 0, 2, 0.5, 1, 2, 2), ""),
        ("a b c d", (0, 5 * Y, 0, 5 * W), "--diameters 4,1,2 --orientation d,a,b,c"),
        ("mux muy muz", (1, 0, np.sqrt(3)), "--diameters 4,1,2 --orientation mux,muy,muz"),
        (LAMMPS, (*about_y(-70), 4, 1, 2), "--rotate y,100"),
    ],
)  # fmt: skip
def test_each_writers_columns_give_one_ellipsoid(orbray, columns, values, flags):
    cover = outline(orbray, one(orbray, columns, values), *flags.split())
    assert (area(cover), tilt(cover)) == pytest.approx((2 * np.pi, 30), rel=0.01)


def test_a_data_file_gives_ellipsoids_and_lends_their_sizes(orbray):
    atoms = "Atoms # ellipsoid\n\n2 1 0 1 0 0 2.5\n1 1 1 1 0 0 0\n"
    text = f"title\n\n2 atoms\n1 atom types\n1 ellipsoids\n\n{atoms}\nEllipsoids\n\n1 4 1 2 {W} 0 {Y} 0\n"
    cover = outline(orbray, orbray.write("a.data", text), "--shape", "file", "--radius", 0.5)
    assert area(cover) == pytest.approx(2.25 * np.pi, rel=0.01)
    rows = [(1, 0, 0, 0, *about_y(-40)), (2, 0, 0, 9, 0, 0, 0, 0)]
    run = orbray.write("a.dump", dump_frame(0, rows, "id x y z c_q[1] c_q[2] c_q[3] c_q[4]"))
    assert tilt(outline(orbray, run, "--topology", "a.data", "--select", "id == 1")) == pytest.approx(-40, abs=0.3)


@pytest.mark.parametrize("names", ["quatw quati quatj quatk", "a b c d"])
def test_shapes_turn_evenly_between_frames_whatever_the_quaternions_sign(orbray, names):
    turns = about_y(-60), -np.array(about_y(60))
    frames = [dump_frame(i, [(1, 0, 0, 0, *turn)], f"id x y z {names}") for i, turn in enumerate(turns)]
    named = ["--orientation", "a,b,c,d"] if names[0] == "a" else []
    scene = [orbray.write("a.dump", "".join(frames)), "--diameters", "4,1,1", *named, *VIEW, *FLAT]
    orbray.run(*scene, "--between", 3, "--background", "transparent", "--size", "96x72", "--spp", 16, "-o", "f%d.npy")
    tilts = [tilt(np.load(orbray.folder / f"f{i}.npy")[..., 3]) for i in range(5)]
    assert tilts == pytest.approx([-60, -30, 0, 30, 60], abs=0.4)


def test_aligning_turns_the_shapes_back(orbray):
    before, after = [(0, 0, 0), (9, 0, 0), (0, 9, 0)], [(0, 0, 0), (0, 0, -9), (0, 9, 0)]
    frames = [
        dump_frame(step, [(i + 1, *at, *about_y(angle), 4, 1, 1) for i, at in enumerate(places)], f"id x y z {LAMMPS}")
        for step, places, angle in ((0, before, 20), (1, after, 110))
    ]
    run = orbray.write("a.dump", "".join(frames))
    cover = outline(orbray, run, "--frame", 1, "--align", "all", "--select", "id == 1")
    assert tilt(cover) == pytest.approx(20, abs=0.3)


KINDS = ["ellipsoid", "box", "capsule", "cylinder", "superquadric"]


def pair(orbray, kind):
    rows = [(i + 1, i + 1, 3 * i - 1.5, 0, 0, *about_y(60), 2.5, 1, 1) for i in range(2)]
    return [orbray.write("a.dump", dump_frame(0, rows, f"id type x y z {LAMMPS}")), "--shape", kind, "--blockiness", 5]


@pytest.mark.parametrize("kind", KINDS)
def test_shapes_are_picked_cut_counted_and_seen_through(orbray, kind):
    scene = pair(orbray, kind)
    index = orbray.passes(*scene, *VIEW)[3]
    assert (index[36, 30], index[36, 66], index[36, 48]) == (0, 1, -1)
    whole = area(outline(orbray, *scene))
    assert area(outline(orbray, *scene, "--clip", "1,0,0,1.5")) == pytest.approx(0.75 * whole, rel=0.01)
    for distance, share in ((1.4, 0.5), (1.6, 1)):
        cover = outline(orbray, *scene, "--clip", f"1,0,0,{distance}", "--cut", "whole")
        assert area(cover) == pytest.approx(share * whole, rel=0.01)
    assert area(outline(orbray, *scene, "--opacity", 0.4)) == pytest.approx(0.4 * whole, rel=0.04)
    report = json.loads(orbray.run(*scene, "--size", "8x8", "--spp", 1, "--json", "-o", "a.png").stdout)
    assert report["spheres"] == 2 and (report["triangles"] > 0) == (kind == "superquadric")


@pytest.mark.parametrize("kind", KINDS)
def test_shapes_are_framed_and_rest_on_the_floor(orbray, kind):
    scene = [*pair(orbray, kind), "--no-cell", "--no-legend"]
    cover = orbray.picture(*scene, *FLAT)[..., 3]
    assert cover.mean() > 0.1 and cover.sum() == cover[1:-1, 1:-1].sum()
    low = [*front(0.72, (0, -1.2)), "--size", "720x72", "--spp", 4, "--up", "z", *FLAT]  # 100 pixels to a unit
    lowest = -0.84 - (np.nonzero(orbray.picture(*scene, *low)[..., 3])[0].max() + 0.5) / 100
    above = ["--position", "0,0,10", "--look-at", "0,0,0", "--ortho", "--up", "z", "--floor", "solid"]
    assert 10 - orbray.passes(*scene, *above)[0][36, 48] == pytest.approx(lowest, abs=0.015)


def test_glass_shapes_bend_light_alike_as_formulas_and_as_meshes(orbray):
    scene = [one(orbray), "--diameters", "3,2,2", "--material", "glass", "--color", "white", "--no-cell", "--spp", 32]
    scene += ["--no-outline"]
    scene += [
        "--position",
        "2,-6,2",
        "--look-at",
        "0,0,0",
        "--set",
        "planes=[{point: [0, 0, -1.1], checker: {size: 2}}]",
    ]
    box, mesh = (orbray.picture(*scene, "--shape", shape) for shape in ("box", obj(orbray, *CUBE)))
    assert abs(box - mesh).reshape(9, 8, 12, 8, 4).mean((1, 3)).max() < 0.03


def test_only_sharp_polyhedra_are_outlined_unasked(orbray):
    for rounding in (0, 0.2):
        orbray.picture(gsd(orbray, polyhedron(CORNERS, rounding)))
        assert ("--outline" in orbray.said) == (rounding == 0)


def test_a_saved_scene_keeps_its_shapes_and_an_old_one_its_spheres(orbray):
    run = one(orbray, LAMMPS, (W, 0, Y, 0, 4, 1, 2))
    (orbray.folder / "saved").mkdir()
    for flags in ([], ["--type", f"1:shape={obj(orbray, *CUBE)}"]):
        first = orbray.picture(run, *flags, "--save-scene", "saved/a.yaml")
        assert (orbray.picture("saved/a.yaml") == first).all()
    old = orbray.write("old.yaml", "version: 1\nlayers: [{file: a.dump, style: spacefill}]\n")
    assert area(outline(orbray, old)) == pytest.approx(np.pi, rel=0.01)
    assert area(outline(orbray, old, "--shape", "file")) == pytest.approx(2 * np.pi, rel=0.01)
    assert area(outline(orbray, run, "--radius", 2)) == pytest.approx(4 * np.pi, rel=0.01)


def test_resume_sees_a_changed_mesh(orbray):
    scene = [one(orbray), "--shape", "a.obj", "--size", "32x24", "--spp", 2, *VIEW, "--resume", "-o", "a.png"]
    stamps = []
    for size in (1, None, 2):
        if size:
            obj(orbray, CUBE[0] * size, CUBE[1])
        orbray.run(*scene)
        stamps.append((orbray.folder / "a.png").stat().st_mtime_ns)
    assert stamps[0] == stamps[1] != stamps[2]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--shape elipsoid", "none of: sphere"),
        ("--shape a.dump", "needs a mesh"),
        ("--diameters 1,2", "takes 3"),
        ("--diameters 1,-id,1", "not negative"),
        ("--shape box --orientation x,y,zz", "column 'zz'"),
        ("--shape box --orientation x,y", "four columns"),
        ("--shape box --style surface", "spacefill"),
    ],
)
def test_bad_shapes_are_refused(orbray, flags, words):
    assert words in orbray.refusal(one(orbray), *flags.split(), status=None)
