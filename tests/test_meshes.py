"""What works for spheres works for meshes, on each back end."""

import base64
import json

import numpy as np
import pytest
from conftest import front
from trajectories import dump_frame, lines

SQUARE = np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)], float), [(0, 1, 2), (0, 2, 3)]  # faces -y
CUBE = (
    2.0 * np.array(list(np.ndindex(2, 2, 2))) - 1,
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)],
)
FLAT = ["--shading", "flat", "--no-outline"]
FRONT = [*front(4), "--floor", "none", "--up", "z"]  # 18 pixels to a unit, with the origin at row 36, column 48


def globe(rings=24):
    """A unit sphere. The triangles at its poles have no area."""
    polar, around = np.mgrid[0 : rings + 1, 0 : 2 * rings] * np.pi / rings
    points = np.stack([np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), np.cos(polar)], -1)
    row = 2 * rings
    quads = [(i * row + j, i * row + (j + 1) % row) for i, j in np.ndindex(rings, row)]
    return points.reshape(-1, 3).round(12), [(a, a + row, b + row, b) for a, b in quads]


def obj(orbray, points, faces, name="a.obj"):
    text = "".join(f"v {' '.join(map(repr, map(float, point)))}\n" for point in points)
    return orbray.write(name, text + "".join(f"f {' '.join(str(i + 1) for i in face)}\n" for face in faces))


def gltf(orbray, nodes, **material):
    """The square, placed by each of the nodes."""
    data = SQUARE[0][np.ravel(SQUARE[1])].astype("<f4").tobytes()
    document = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0, **node} for node in nodes],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0, **material}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 72}],
        "buffers": [
            {"byteLength": 72, "uri": f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"}
        ],
    }
    return orbray.write("a.gltf", json.dumps(document))


def box(picture):
    """The left, right, bottom and top of what is opaque, in the units of FRONT."""
    rows, columns = np.nonzero(picture[..., 3] > 0.5)
    edges = columns.min() - 48, columns.max() - 47, 35 - rows.max(), 36 - rows.min()
    return pytest.approx(np.array(edges) / 18, abs=0.06)


def coarse(picture):
    return picture.reshape(9, 8, 12, 8, 4).mean((1, 3))


@pytest.fixture(params=["cpu", "cuda"])
def orbray(orbray, request, monkeypatch):
    """Renders on each back end in turn."""
    if request.param not in orbray.run("devices").stdout.replace(":", " ").split():
        pytest.skip("needs a GPU")
    run = orbray.run

    def run_on_device(*arguments, **options):
        return run(*arguments, *(["--device", request.param] if "-o" in arguments else []), **options)

    monkeypatch.setattr(orbray, "run", run_on_device)
    return orbray


# ---- Light ----


@pytest.mark.parametrize(
    "look",
    [
        *(["--material", name] for name in ("diffuse", "glossy", "metal", "glass", "emissive")),
        ["--material", "glass", "--roughness", 0.3],
        ["--opacity", 0.4],
        ["--shading", "flat", "--outline"],
    ],
    ids=str,
)
def test_a_round_mesh_looks_like_a_sphere_and_casts_its_shadow(orbray, ball, look):
    camera = ["--position", "2,-6,2", "--look-at", "0,0,0", "--up", "z", "--background", "environment"]
    scene = [*look, *camera, "--color", "orange", "--spp", 32, "--set", "planes=[{point: [0, 0, -1.05]}]"]
    scene += ["--set", "lights=[{direction: [-1, -1, 1], strength: 0.6, angle: 60}]"]  # wide, for quiet caustics
    sphere, mesh = (coarse(orbray.picture(name, *scene)) for name in (ball, obj(orbray, *globe())))
    assert np.ptp(sphere[..., 2]) > 0.1
    assert abs(mesh - sphere).max() < 0.04


def test_ambient_occlusion_darkens_a_corner(orbray):
    room = obj(orbray, CUBE[0], CUBE[1][:2] + CUBE[1][3:])
    inside, outside = (orbray.picture(name, *FRONT, "--shading", "ao") for name in (room, obj(orbray, *CUBE, "b.obj")))
    assert inside[19:22, 31:34, 0].mean() < 0.7 * outside[19:22, 31:34, 0].mean()


def test_a_see_through_wall_is_one_even_sheet(orbray):
    points = [(x / 4 - 1, 0, z / 4 - 1) for x, z in np.ndindex(9, 9)]
    wall = obj(orbray, points, [(i, i + 9, i + 10, i + 1) for i in range(72) if i % 9 < 8])
    picture = orbray.picture(wall, *FRONT, "--opacity", 0.3, "--outline", "--spp", 1024)[21:51, 33:63]
    assert picture[..., 3].mean() == pytest.approx(0.3, abs=0.01)
    assert picture[..., 3].std() < 0.016  # the noise alone is 0.014


def test_a_faint_wall_gets_an_outline_and_the_particles_none(orbray, ball):
    scene = [ball, "--add", obj(orbray, SQUARE[0] * 1.5 + (0, 2, 0), SQUARE[1]), "--opacity", 0.3, *FRONT]
    changed = abs(orbray.picture(*scene) - orbray.picture(*scene, "--no-outline")).max(-1) > 0.02
    assert changed[36, 20:24].any() and not changed[13:59, 25:71].any()


# ---- Shape ----


@pytest.mark.parametrize("cut", ["solid", "whole"])
def test_cuts_go_through_triangles(orbray, cut):
    cuts = ["--clip", "1,0,0,0.5", "--slab", "0,0,1,-0.5,0", "--cut", cut]
    assert box(orbray.picture(obj(orbray, *SQUARE), *FRONT, *cuts)) == [-1, 0.5, -0.5, 0]


def test_a_selection_keeps_whole_faces_in_the_files_own_coordinates(orbray):
    picture = orbray.picture(obj(orbray, *CUBE), *FRONT, "--select", "y < 0", "--translate", "0.5,9,0")
    assert box(picture) == [-0.5, 1.5, -1, 1]
    assert "radius applies to particles" in orbray.refusal("a.obj", "--radius", 1)


def test_outlines_follow_creases_and_not_the_diagonals_of_faces(orbray):
    scene = [obj(orbray, *CUBE), *FRONT, "--rotate", "z,45", "--shading", "flat", "--color", "white"]
    row = orbray.picture(*scene, "--outline-width", 2)[30, :, 0]
    assert row[46:50].min() < 0.6 and row[27:44].min() > 0.99 and row[52:69].min() > 0.99


def test_passes(orbray):
    wall = obj(orbray, SQUARE[0] + (0, 3, 0), SQUARE[1])
    depth, normal, albedo, index = orbray.passes(wall, *FRONT, "--color", "red")
    assert depth[36, 40] == pytest.approx(53) and depth[0, 0] == np.inf
    assert normal[36, 40] == pytest.approx([0, -1, 0], abs=1e-3)
    assert albedo[36, 40] == pytest.approx([1, 0, 0], abs=1e-3)
    assert set(index[20:52, 32:64].flat) <= {0, 1, 2, 3} and index[0, 0] == -1


def test_smooth_decides_the_normals(orbray):
    def normals(mesh, *flags):
        return len(np.unique(orbray.passes(mesh, *FRONT, *flags)[1][36, 33:63].round(2), axis=0))

    cube, ball = obj(orbray, *CUBE), obj(orbray, *globe(6), "b.obj")
    assert (normals(cube), normals(cube, "--smooth"), normals(ball)) == (1, 30, 30)
    assert normals(ball, "--no-smooth") < 10


def test_placing_is_scale_then_rotate_then_translate(orbray):
    wall = obj(orbray, SQUARE[0] * (2, 1, 1) + (2, 0, 0), SQUARE[1])
    flags = [["--translate", "1,0,0.5"], ["--rotate", "y,90"], ["--scale", 0.5]]
    for order in (flags, flags[::-1]):
        assert box(orbray.picture(wall, *FRONT, *sum(order, []))) == [0.5, 1.5, -1.5, 0.5]


@pytest.mark.parametrize("unit, origin", [(1e-9, 0), (1e9, 0), (1, 1e8)])
def test_neither_the_unit_nor_the_origin_matters(orbray, unit, origin):
    points, faces = globe(6)
    plain, moved = (orbray.picture(obj(orbray, at, faces)) for at in (points, points * unit + origin))
    assert plain[36, 48, 3] == 1 and abs(plain - moved).mean() < 0.002


def test_instances_look_like_copies_and_are_counted(orbray):
    shifts = [(-1.5, 0, 0), (0, 1, 1), (1.5, 0, -1)]
    placed = gltf(orbray, [{"translation": shift, "scale": [-0.5, 0.5, 0.5]} for shift in shifts])
    points = np.concatenate([SQUARE[0] / 2 + shift for shift in shifts])
    copies = obj(orbray, points, np.arange(12).reshape(3, 4))
    pictures = [orbray.picture(name, *FRONT, "--material", "diffuse") for name in (placed, copies)]
    assert box(pictures[0]) == [-2, 2, -1.5, 1.5] and abs(coarse(pictures[0]) - coarse(pictures[1])).max() < 0.01
    assert lines(orbray.run("info", placed, "--json"))[0]["triangles"] == 6
    assert lines(orbray.run(placed, "--size", "8x8", "--json", "-o", "a.png"))[0]["triangles"] == 6


def test_degenerate_triangles_are_dropped(orbray):
    clean = orbray.picture(obj(orbray, *SQUARE), *FRONT)
    dirty = obj(orbray, [*SQUARE[0], (0, 0, -1)], [(0, 0, 2), *SQUARE[1], (0, 4, 1), (3, 3, 3)])
    assert abs(orbray.picture(dirty, *FRONT) - clean).max() < 0.01
    assert lines(orbray.run(dirty, "--size", "8x8", "--json", "-o", "a.png"))[0]["triangles"] == 2


# ---- Colours ----


@pytest.mark.parametrize("white", [1, 255])
def test_colors_by_vertex_blend_and_a_vertex_with_none_is_white(orbray, white):
    points = [(*SQUARE[0][0], white, 0, 0), SQUARE[0][1], SQUARE[0][2], (*SQUARE[0][3], white, 0, 0)]
    row = orbray.picture(obj(orbray, points, SQUARE[1]), *FRONT, *FLAT)[36, 30:66]
    assert row[:, 0] == pytest.approx(1, abs=0.01)
    assert row[:, 2] == pytest.approx((np.arange(36) + 0.5) / 36, abs=0.02)


def test_a_ply_file_is_points_until_its_colored_faces_are_asked_for(orbray):
    head = "ply\nformat ascii 1.0\nelement vertex 4\n" + "".join(f"property float {axis}\n" for axis in "xyz")
    head += "element face 2\nproperty list uchar int vertex_indices\n"
    head += "".join(f"property uchar {name}\n" for name in ("red", "green", "blue")) + "end_header\n"
    orbray.write("a.ply", head + "-1 0 -1\n1 0 -1\n1 0 1\n-1 0 1\n3 0 1 2 255 0 0\n3 0 2 3 0 0 255\n")
    assert orbray.picture("a.ply", *FRONT)[36, 48, 3] == 0 and "--style mesh" in orbray.said
    picture = orbray.picture("a.ply", *FRONT, *FLAT, "--style", "mesh")
    assert picture[[44, 28], [56, 40], :3] == pytest.approx(np.array([[1, 0, 0], [0, 0, 1]]), abs=1e-3)


def test_a_column_colors_a_mesh(orbray):
    flags = ["--color-by", "x", "--colormap", "red,blue", "--no-colorbar"]
    row = orbray.picture(obj(orbray, *SQUARE), *FRONT, *FLAT, *flags)[36]
    assert row[30, 0] > 0.9 and row[65, 2] > 0.9


# ---- The default look ----


def test_a_white_material_shows_on_white_paper(orbray):
    white = gltf(orbray, [{}], baseColorFactor=[1, 1, 1, 1])
    assert 0.4 < orbray.picture(white, *FRONT)[30:42, 42:54, :3].mean() < 0.8


def test_framing_takes_in_a_wall_as_the_cuts_leave_it(orbray, ball):
    scene = [ball, "--add", obj(orbray, SQUARE[0] * 9, SQUARE[1]), "--view", "front", "--ortho"]
    assert box(orbray.picture(*scene)) == [-1.9, 1.9, -1.9, 1.9]
    assert box(orbray.picture(*scene, "--slab", "0,0,1,-3,3")) == [-2.53, 2.53, -0.84, 0.84]


def test_a_room_stands_on_its_floor_and_is_seen_from_its_open_side(orbray):
    orbray.picture(obj(orbray, CUBE[0], [face[::-1] for face in CUBE[1][:4] + CUBE[1][5:]]))
    assert "--view 195,15" in orbray.said.replace("-165", "195") and "--up 0,1,0" in orbray.said
    orbray.picture(obj(orbray, *CUBE))
    assert "--view 30,25" in orbray.said and "--up" not in orbray.said


# ---- Movies, saving and resuming ----


@pytest.fixture
def moving(orbray):
    """A particle that rises beside a wall that moves to the right, in files numbered past 9."""
    orbray.write("run.dump", "".join(dump_frame(k, [(1, 1, -2, 0, k - 1)], walls="ff ff ff") for k in range(3)))
    for k in range(3):
        obj(orbray, SQUARE[0] / 2 + (k - 0.5, 0, 0), SQUARE[1], f"wall_{5 * k}.obj")
    picture = [*FRONT, "--size", "96x72", "--spp", 8, "--background", "transparent"]
    return ["run.dump", "--radius", 0.3, "--color", "red", "--add", "wall_*.obj", *picture]


def test_a_numbered_series_is_a_moving_wall(orbray, moving):
    outputs = [line["output"] for line in lines(orbray.run(*moving, "--between", 1, "--json", "-o", "f%d.npy"))]
    assert len(outputs) == 5
    for k, name in enumerate(outputs):
        height = k / 2 - 1
        assert box(np.load(orbray.folder / name)) == [-2.3, k / 2, min(height - 0.3, -0.5), max(height + 0.3, 0.5)]


def test_resume_renders_a_changed_mesh_again(orbray, moving):
    def rendered():
        return [line["output"] for line in lines(orbray.run(*moving, "--resume", "--json", "-o", "f%d.png"))]

    assert len(rendered()) == 3 and rendered() == []
    obj(orbray, SQUARE[0] / 2 + (0.5, 0, 0), SQUARE[1][:1], "wall_5.obj")
    assert "f1.png" in rendered()


@pytest.mark.parametrize("among_particles", [False, True])
def test_a_saved_scene_gives_the_same_picture(orbray, dump, among_particles):
    mesh = [gltf(orbray, [{}, {"translation": [0, 1, 0]}], baseColorFactor=[1, 1, 1, 1]), "--opacity", 0.5]
    scene = [*([dump, "--add"] if among_particles else []), *mesh, "--scale", 3, "--rotate", "1,2,3,40", "--smooth"]
    assert np.array_equal(orbray.picture(*scene, "--save-scene", "saved.yaml"), orbray.picture("saved.yaml"))
