"""Quads, boxes, discs, cylinders and cones in scene files, the groups that place them, and a layer's motion."""

import json

import numpy as np
import pytest
from conftest import front
from test_optics import BLACK_SKY, SIDE, blocks, cube, form_factor, lit_wall, places, render, through, transmitted

__all__ = ["render"]

QUAD = {"corner": [-1, 0, -1], "u": [2, 0, 0], "v": [0.5, 0, 1.5]}
BOX = {"from": [1, 0.5, 0.5], "to": [-1, -0.5, -1]}
DISC = {"center": [0, 0, 0], "normal": [0, -1, 1], "radius": 1.5}
ROD = {"from": [-1, 0, 0], "to": [1.5, 0, 0], "radius": 0.75}
ALL = {
    "spheres": [[0, 0, 1, 0.4]],
    "quads": [QUAD],
    "boxes": [BOX],
    "discs": [DISC],
    "cylinders": [ROD],
    "cones": [ROD],
}


def scene(orbray, *layers, **more):
    return orbray.write("a.yaml", json.dumps({"version": 2, "layers": list(layers), **more}))


@pytest.mark.parametrize(
    ("layer", "area"),
    [
        ({"quads": [QUAD]}, 3),
        ({"boxes": [BOX]}, 3),
        ({"boxes": [[-1, -1, -1, 1, 1, 1]], "rotate": "z,45"}, 4 * 2**0.5),
        ({"discs": [DISC]}, np.pi * 2.25 / 2**0.5),
        ({"cylinders": [ROD]}, 3.75),
        ({"cylinders": [[0, 1, 0, 0, -1, 0, 1]]}, np.pi),
        ({"cones": [ROD]}, 1.875),
        ({"cones": [{**ROD, "tip_radius": 1.25}]}, 5),
    ],
)
def test_each_object_covers_its_area(render, layer, area):
    assert render({"layers": [layer]}, spp=16)[..., 3].mean() * 16 == pytest.approx(area, rel=0.003)


def test_a_cone_stands_on_its_from_end(render):
    for cone, wide, narrow in ((ROD, 11, 33), ({**ROD, "radius": 0, "tip_radius": 1}, 33, 11)):
        widths = render({"layers": [{"cones": [cone]}]}, spp=4)[..., 3].sum(0)
        assert widths[wide] > 5 * widths[narrow] > 0


@pytest.mark.parametrize(
    "layer", [{"boxes": [[-9, -1.2345, -9, 9, 7, 9]]}, {"cylinders": [[0, -1.2345, 0, 0, 7, 0, 9]]}]
)
def test_a_flat_end_lies_exactly_where_it_is_written(orbray, layer):
    depth, normal, albedo, _ = orbray.passes(scene(orbray, {**layer, "color": [0.5, 0.25, 1]}), *front(4))
    assert depth == pytest.approx(50 - 1.2345, abs=5e-5)
    assert abs(normal).max((0, 1)).sum() == pytest.approx(1, abs=1e-3)
    assert albedo[5, 5] == pytest.approx([0.5, 0.25, 1])


@pytest.mark.parametrize(
    "body",
    [
        {"boxes": [[-1, -1, -1, 1, 0.5, 1], [-1, 0.5, -1, 1, 2, 1]]},
        {"cylinders": [ROD]},
        {"cylinders": [[0, 1, 0, 0, -1, 0, 1]]},
    ],
)
def test_glass_objects_have_two_surfaces(render, body):
    layer = {**body, "color": "white", "material": {"type": "glass", "ior": 2}}
    assert through(render, [layer])[0] == pytest.approx(transmitted(2, 2), abs=0.006)


def shift_behind(render, glass):
    """The x at which a ray meets the edge of a glowing quad, which ends at x = 0 and y = 9."""
    lamp = {"quads": [[0, 9, -9, 30, 0, 0, 0, 0, 18]], "material": "emissive"}
    layers = [{**lamp, "color": "white"}, {**glass, "color": "white", "material": "glass"}]
    row = render({"layers": layers, "lights": [], **BLACK_SKY}, "--max-bounces", 2, height=2)[..., 0].mean(0)
    return 1 - 2 * (row / row[-4:].mean()).mean()


def test_a_glass_slab_shifts_a_ray_by_snells_law(render):
    inside = np.arcsin(np.sin(np.pi / 4) / 1.5)
    shift = shift_behind(render, {"boxes": [[-6, -0.5, -6, 6, 0.5, 6]], "rotate": "z,45"})
    assert abs(shift) == pytest.approx(np.sin(np.pi / 4 - inside) / np.cos(inside), abs=0.01)


def test_a_glass_cylinder_bends_as_a_sphere_does_around_its_waist(render):
    def waist(glass):
        sky = {"gradient": {"top": "white", "bottom": "black"}}
        layer = {**glass, "color": "white", "material": "glass"}
        whole = {"layers": [layer], "up": "x", "environment": sky, "background": "environment", "lights": []}
        return render(whole, "--set", "camera.up=z", "--size", "40x1", height=0.05, spp=2048)[0, :, 0]

    assert waist({"cylinders": [[0, 0, -5, 0, 0, 5, 1]]}) == pytest.approx(
        waist({"spheres": [[0, 0, 0, 1]]}), abs=0.015
    )


GLOW = {"color": "white", "material": {"type": "emissive", "strength": 20}}


@pytest.mark.parametrize("is_copied", [False, True])
@pytest.mark.parametrize(
    "lamp", [{"quads": [[3, -2, -0.5, 2, 0, 0, 0, 0, 1]]}, {"boxes": [[3, -2.001, -0.5, 5, -2, 0.5]]}]
)
def test_glowing_quads_and_boxes_are_sampled_directly(render, lamp, is_copied):
    layers, wanted = [{**lamp, **GLOW}], form_factor(*places(), 2)
    if is_copied:
        layers = [{**layers[0], "group": "lamp"}, {"copies": ["lamp", {"of": "lamp", "rotate": "y,180"}]}]
        wanted = wanted + wanted[:, ::-1]
    assert blocks(render(lit_wall(layers=layers), spp=256)[..., 0]) == pytest.approx(blocks(10 * wanted), rel=0.015)


def turned(point, degrees):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return [cosine * point[0] - sine * point[1], sine * point[0] + cosine * point[1], point[2]]


@pytest.mark.parametrize("cut", [[], ["--clip", "1,0,1,0.5"], ["--clip", "1,0,1,0.5", "--cut", "whole"]])
@pytest.mark.parametrize("kind", ["objects", "mesh", "instances", "sticks", "ellipsoid", "superquadric"])
def test_nested_copies_look_like_layers_that_are_placed_one_by_one(orbray, kind, cut):
    water = orbray.write("a.xyz", "3\n\nO 0 0 0\nH 0.96 0 0\nH -0.24 0.93 0\n")
    layer = {
        "objects": ALL,
        "mesh": {"file": cube(orbray, 1, "cube.obj")},
        "instances": {"file": str(orbray.root / "tests/data/gltf_instances.gltf")},
        "sticks": {"file": water},
    }.get(kind, {"file": water, "shape": kind, "diameters": "1,2,0.5"})
    inner = [(1, 0, [0, 0, 0]), (0.5, 70, [2, 0, 2])]
    outer = [(1.5, 20, [-3, 0, 0]), (1, -100, [3, 1, -2])]

    def placed(scale, degrees, shift):
        return {"scale": scale, "rotate": [0, 0, 1, degrees], "translate": list(shift)}

    apart = [
        {**layer, **placed(s * t, a + b, np.add(p, np.multiply(s, turned(q, a))))}
        for s, a, p in outer
        for t, b, q in inner
    ]
    grouped = [
        {"copies": [{"of": "pair", **placed(*place)} for place in outer]},
        {"group": "pair", "copies": [{"of": "one", **placed(*place)} for place in inner]},
        {"group": "one", **layer},
    ]
    above = [
        "--position",
        "0,-20,40",
        "--look-at",
        "0,0,0",
        "--ortho",
        "--set",
        "camera.height=30",
        "--size",
        "240x180",
    ]
    view = above if kind == "instances" else front(12)  # that file's faces are level
    flags = [*view, "--up", "z", "--floor", "none", "--no-legend", *cut]
    depths = [orbray.passes(scene(orbray, *layers), *flags)[0] for layers in (apart, grouped)]
    assert np.isfinite(depths[0]).sum() > 10
    assert np.isclose(*depths, atol=0.01).mean() > 0.999


def test_copies_of_a_mesh_share_its_triangles(orbray):
    ring = "".join(f"v {np.cos(i)} {np.sin(i)} {i / 500}\n" for i in range(2002))
    mesh = orbray.write("a.obj", ring + "".join(f"f {i} {i + 1} {i + 2}\n" for i in range(1, 2001)))

    def report(count):
        name = scene(
            orbray,
            {"group": "a", "file": mesh},
            {"copies": [{"of": "a", "translate": [i, 0, 0]} for i in range(count)]},
        )
        return json.loads(
            orbray.run(name, "--size", "8x8", "--spp", 1, "--device", "cpu", "--json", "-o", "a.png").stdout
        )

    few, many = report(2), report(200)
    assert (few["triangles"], many["triangles"], many["spheres"]) == (4000, 400000, 0)
    assert many["device_bytes"] - few["device_bytes"] < 198 * 500


def test_objects_are_rows_for_the_index_pass_and_for_selections(orbray):
    row = {"cones": [[3, 0, -1, 3, 0, 1, 1]], "quads": [[-2, 0, -1, 1, 0, 0, 0, 0, 2]], "spheres": [[-3, 0, 0, 0.5]]}
    name = scene(
        orbray,
        row,
        {"group": "a", "boxes": [[0, 0, -1, 0.5, 1, 1]]},
        {"copies": ["a", {"of": "a", "translate": [1, 0, 0]}]},
    )
    columns = [18, 33, 50, 60, 78]
    assert list(orbray.passes(name, *front(7.2))[3][36, columns]) == [0, 1, 3, 3, 2]
    assert list(orbray.passes(name, *front(7.2), "--set", "layers.0.select=x > -2")[3][36, columns]) == [-1, 1, 3, 3, 2]


def test_a_cut_box_shows_a_face(orbray):
    depth = orbray.passes(scene(orbray, {"boxes": [[-9, -9, -9, 9, 9, 9]]}), *front(4), "--clip", "0,-1,0,2")[0]
    assert depth == pytest.approx(48, abs=1e-3)


@pytest.mark.parametrize(
    "layer", [{"boxes": [[0, 0, 0, 1, 40, 1]]}, {"cylinders": [[0, 0, 0, 0, 40, 0, 1]]}, {"discs": [DISC]}]
)
def test_the_camera_fits_the_outline_of_every_copy(orbray, layer):
    name = scene(orbray, {**layer, "group": "a"}, {"copies": ["a", {"of": "a", "translate": [9, 0, 0]}]})
    shown = np.flatnonzero(orbray.picture(name, "--view", "front", "--ortho")[..., 3].max(0))
    assert 0 < shown[0] < 10 and 86 < shown[-1] < 95


def test_a_saved_scene_gives_the_same_bytes(orbray):
    copies = [{"of": "auto", "scale": 0.7, "rotate": "x,33", "translate": [3, 0.1, 0]}, "auto"]
    name = scene(orbray, {**ALL, "group": "auto"}, {"copies": copies, "motion": [0, 0, 0.3]})
    first = orbray.picture(name, "--save-scene", "b.yaml")
    assert (orbray.picture("b.yaml", "--save-scene", "c.yaml") == first).all()
    assert (orbray.folder / "b.yaml").read_text() == (orbray.folder / "c.yaml").read_text()


def test_a_layer_with_a_motion_leaves_an_even_streak(render):
    layers = [{"boxes": [[-2, 0, 0, -1, 1, 2]], "motion": [2, 0, 0]}, {"boxes": [[-2, 0, -2, -1, 1, 0]]}]
    cover = render({"layers": layers}, "--blur-steps", 40, spp=40)[..., 3]
    x = places()[0][0]
    assert cover[: SIDE // 2].mean(0) == pytest.approx(np.interp(x, [-2, -1, 0, 1], [0, 0.5, 0.5, 0]), abs=0.01)
    assert cover[SIDE // 2 :].mean(0) == pytest.approx(1.0 * (x < -1), abs=1e-3)
    assert render({"layers": layers}, "--motion-blur=0", spp=4)[..., 3].mean(0) == pytest.approx(
        1.0 * (x < -1), abs=1e-3
    )


def test_the_camera_fits_the_whole_streak(orbray):
    name = scene(orbray, {"spheres": [[0, 0, 0, 1]], "motion": [9, 0, 0]})
    shown = np.flatnonzero(orbray.picture(name, "--view", "front", "--spp", 16)[..., 3].max(0))
    assert 0 < shown[0] < 12 and 84 < shown[-1] < 95


def test_a_motion_leaves_a_crystal_packed(orbray):
    flags = [orbray.root / "scenes/perovskite.cif", "--size", "16x16", "--spp", 1, "-o", "a.png"]
    assert "--pack-cell" in orbray.run(*flags, "--motion", "1,0,0").stderr


def test_a_layer_of_copies_adds_nothing_to_the_range_of_colours(orbray):
    name = scene(orbray, {"group": "a", "spheres": [[0, 0, 0.25, 1], [0, 0, 0.5, 1]]}, {"copies": ["a"]})
    assert (
        "--range 0.25:0.5" in orbray.run(name, "--color-by", "z", "--size", "200x150", "--spp", 1, "-o", "a.png").stderr
    )


def test_every_copy_plays_its_trajectory_in_a_movie(orbray):
    path = orbray.write("a.xyz", "1\n\nC 0 0 -1\n1\n\nC 0 0 1\n")
    copies = [{"of": "a", "translate": [-1, 0, 0]}, {"of": "a", "rotate": "y,180", "translate": [1, 0, 0]}]
    name = scene(
        orbray,
        {"group": "a", "file": path, "radius": 0.4},
        {"group": "a", "boxes": [[0, 0, 0, 0.4, 1, 0.4]]},
        {"copies": copies},
    )
    orbray.run(name, *front(4), "--size", "40x40", "--background", "transparent", "--no-legend", "-o", "f%d.npy")
    covers = [np.load(picture)[..., 3] for picture in sorted(orbray.folder.glob("f*.npy"))]
    assert [cover[10::20, 10::20].round().tolist() for cover in covers] == [[[0, 1], [1, 0]], [[1, 0], [0, 1]]]
    assert all(cover[18, 12] > 0.99 and cover[22, 28] > 0.99 for cover in covers)


def chain(depth, width, leaf="spheres: [[0, 0, 0, 1]]"):
    levels = [f"group: g{i + 1}, copies: [{', '.join([f'g{i}'] * width)}]" for i in range(depth - 1)]
    return [f"group: g0, {leaf}", *levels, f"copies: [g{depth - 1}]"]


def aliases():
    return ["copies: &a0 [a, a]"] + [f"copies: &a{i + 1} [{', '.join([f'*a{i}'] * 9)}]" for i in range(9)]


@pytest.mark.parametrize(
    ("layers", "line", "message"),
    [
        (["quads: [[0, 0, 0, 1, 0, 0, 2, 0, 0]]"], 2, "not parallel"),
        (["boxes: [[0, 0, 0, 1, 0, 1]]"], 2, "differ in x, y and z"),
        (["boxes: [[0, 0, 0, 1]]"], 2, "the 6 numbers"),
        (["boxes: [[0, 0, 0, 1, 1, 1, 2, 2, 2]]"], 2, "must be from 0 to 1"),
        (["discs: [{center: [0, 0, 0], radius: 1}]"], 2, "a disc needs"),
        (["cones: [{from: [0, 0, 0], to: [0, 0, 0], radius: 1}]"], 2, "a cone needs"),
        (["cylinders: [{tip_radius: 1}]"], 2, "unknown key 'tip_radius'"),
        (["file: a.xyz, boxes: []"], 2, "either a 'file' or"),
        (["boxes: [[0, 0, 0, 1, 1, 1]], style: surface"], 2, "take no style"),
        (["copies: [{scale: 2}]"], 2, "a copy needs 'of'"),
        (["group: tree, spheres: []", "copies: [tre]"], 3, "did you mean 'tree'"),
        (["group: tree, spheres: []"], 2, "shows nowhere"),
        (["group: a, copies: [b]", "group: b, copies: [a]", "copies: [a]"], 2, "inside itself"),
        (
            ["group: a, spheres: []", "group: b, copies: [{of: a, scale: 1e20}]", "copies: [{of: b, scale: 1e20}]"],
            3,
            "scales",
        ),
        (chain(17, 1), 19, "at most 16 deep"),
        (chain(16, 10), 12, "at most 1000000 copies"),
        (chain(6, 14, "discs: [[0, 0, 0, 0, 0, 1, 1]]"), 2, "at most 50000000 objects"),
        (aliases(), 9, "aliases expanded"),
    ],
)
def test_a_fault_is_refused_with_its_line(orbray, layers, line, message):
    said = orbray.refusal(orbray.write("a.yaml", "layers:\n" + "".join(f"  - {{{layer}}}\n" for layer in layers)))
    assert f"a.yaml:{line}:" in said and message in said


def test_groups_nest_as_deep_as_the_limit(orbray):
    name = orbray.write("a.yaml", "layers:\n" + "".join(f"  - {{{layer}}}\n" for layer in chain(16, 1)))
    assert orbray.picture(name)[36, 48, 3] == 1
