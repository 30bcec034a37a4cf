"""Known answers for textures, on both back ends. Flat shading shows a surface's colour as it is."""

import base64
import json
import struct
import zlib

import numpy as np
import pytest
from conftest import front
from PIL import Image

SIDE = 40
RED, GREEN, BLUE, WHITE, BLACK = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1), (0, 0, 0)
QUARTERS = np.array([[RED, GREEN], [BLUE, WHITE]])  # as one looks at the image
FAR_BALL = {"spheres": [[0, -500, 0, 0.01]]}  # a scene needs a layer
WALL = {"point": [0, 0, 0], "normal": [0, -1, 0]}
CORNERS = [(-2, 0, -2), (2, 0, -2), (2, 0, 2), (-2, 0, 2)]  # of the square that fills the picture
UVS = [(0, 0), (1, 0), (1, 1), (0, 1)]
FLAT = ["--shading", "flat", "--no-outline", "--floor", "none"]


@pytest.fixture(params=["cpu", "cuda"])
def render(orbray, request):
    """Renders a file or a scene along +y, four units across, and returns its linear colours."""
    if request.param not in orbray.run("devices").stdout.replace(":", " ").split():
        pytest.skip("needs a GPU")

    def picture(scene, *flags, shading=FLAT, spp=4):
        name = scene if isinstance(scene, str) else orbray.write("a.yaml", json.dumps(scene))
        view = [*front(4), "--size", f"{SIDE}x{SIDE}", "--spp", spp, "--device", request.param]
        return orbray.picture(name, *view, *shading, *flags)[..., :3]

    return picture


def image(orbray, colors=QUARTERS, name="a.png", block=16):
    codes = np.round(255 * np.asarray(colors)).astype(np.uint8)
    Image.fromarray(codes.repeat(block, 0).repeat(block, 1)).save(orbray.folder / name)
    return name


def tiles(picture, count=2):
    """The colour in the middle of each of count x count tiles."""
    step = SIDE // count
    return picture[step // 2 :: step, step // 2 :: step]


def near(colors, within=1e-3):
    return pytest.approx(np.asarray(colors, float), abs=within)


def ball(texture, **more):
    return {"layers": [{"spheres": [[0, 0, 0, 2]], "material": {"texture": texture}, **more}]}


def wall(texture, **more):
    return {"layers": [FAR_BALL], "planes": [{**WALL, "material": {"texture": texture}, **more}]}


def obj(orbray, statement="map_Kd a.png"):
    orbray.write("a.mtl", f"newmtl skin\nKd 0.6 0.6 0.6\n{statement}\n")
    points = "".join(f"v {x} {y} {z}\nvt {u} {v}\n" for (x, y, z), (u, v) in zip(CORNERS, UVS, strict=True))
    return orbray.write("a.obj", f"mtllib a.mtl\nusemtl skin\n{points}f 1/1 2/2 3/3 4/4\n")


def gltf(orbray, kind="file", span=1, sampler=None, reference=None, factor=WHITE):
    """The square, with coordinates from (0, 0) at its upper left, as glTF counts them, to (span, span)."""
    uvs = [(span * u, span * (1 - v)) for u, v in UVS]
    png = (orbray.folder / "a.png").read_bytes()
    data = np.float32(CORNERS).tobytes() + np.float32(uvs).tobytes() + png + bytes(-len(png) % 4)
    sources = {
        "file": {"uri": "a.png"},
        "data": {"uri": "data:image/png;base64," + base64.b64encode(png).decode()},
        "glb": {"bufferView": 1, "mimeType": "image/png"},
    }
    surface = {"baseColorTexture": {"index": 0, **(reference or {})}, "baseColorFactor": [*factor, 1]}
    document = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 6, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {**surface, "metallicFactor": 0}}],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [sampler or {}],
        "images": [sources[kind]],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4},
            {"bufferView": 0, "componentType": 5126, "type": "VEC2", "count": 4, "byteOffset": 48},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 80}, {"buffer": 0, "byteOffset": 80, "byteLength": len(png)}],
        "buffers": [{"byteLength": len(data)}],
    }
    if kind != "glb":
        document["buffers"][0]["uri"] = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        return orbray.write("a.gltf", json.dumps(document))
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    (orbray.folder / "a.glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
    return "a.glb"


def test_an_image_lies_on_a_sphere_by_latitude_and_longitude(orbray, render):
    """Each texel's red is its longitude and its green its latitude."""
    down, across = (np.indices((64, 128)) + 0.5) / [[[64]], [[128]]]
    linear = np.dstack([across, down, 0 * down])
    image(orbray, np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear), block=1)
    down, x = (np.indices((SIDE, SIDE)) + 0.5) * 2 / SIDE - 1
    inside = np.hypot(x, down) < 0.85
    x, down = x[inside], down[inside]
    east = np.arctan2(x, np.sqrt(1 - x**2 - down**2))
    wanted = np.c_[0.5 + east / (2 * np.pi), 0.5 + np.arcsin(down) / np.pi, 0 * x]
    assert render(ball("a.png"), spp=16)[inside] == near(wanted, 0.01)
    assert render(ball({"pattern": "a.png", "rotation": 45}), spp=16)[inside] == near(wanted - [0.125, 0, 0], 0.01)


def test_an_image_stands_upright_on_a_plane_and_repeats(orbray, render):
    image(orbray)
    assert tiles(render(wall({"pattern": "a.png", "size": 4}))) == near(QUARTERS)
    assert tiles(render(wall({"pattern": "a.png", "size": 2}, point=[1, 0, 1])), 4) == near(
        np.tile(QUARTERS, (2, 2, 1))
    )
    assert tiles(render(wall({"pattern": "a.png", "size": 4, "rotation": 90}))) == near(np.rot90(QUARTERS))
    assert tiles(render(wall({"pattern": "a.png", "size": 4}, normal=[0, 1, 0]))) == near(QUARTERS)


@pytest.mark.parametrize(
    "objects",
    [
        {"quads": [{"corner": [-2, 0, -2], "u": [4, 0, 0], "v": [0, 0, 4]}]},
        {"discs": [{"center": [0, 0, 0], "normal": [0, -1, 0], "radius": 2}]},
        {"discs": [{"center": [0, 0, 0], "normal": [0, 1, 0], "radius": 2}], "rotate": [0, 0, 1, 180]},
        {"boxes": [{"from": [-2, 0, -2], "to": [2, 9, 2]}]},
        {"boxes": [{"from": [0, -2, -2], "to": [1, 2, 2]}], "rotate": [0, 0, 1, 90]},
        {"cylinders": [{"from": [0, 0, -2], "to": [0, 0, 2], "radius": 2}]},
        {"cylinders": [{"from": [0, 0, -1], "to": [0, 0, 0], "radius": 2}], "rotate": [1, 0, 0, 90]},
    ],
)
def test_an_image_fits_an_object_unless_it_is_given_a_size(orbray, render, objects):
    image(orbray)
    assert tiles(render({"layers": [{**objects, "material": {"texture": "a.png"}}]})) == near(QUARTERS)
    tiled = np.tile(QUARTERS[::-1, ::-1], (2, 2, 1))
    assert tiles(render("a.yaml", "--texture-size", 2), 4)[1:3, 1:3] == near(tiled[1:3, 1:3])


@pytest.mark.parametrize("name", ["a.png", "a.jpg"])
def test_an_image_is_decoded_from_srgb(orbray, render, name):
    image(orbray, np.array([[[8] * 3, [64] * 3], [[128] * 3, [200] * 3]]) / 255, name)
    wanted = np.array([[0.002428, 0.051269], [0.215861, 0.577580]])
    assert tiles(render(wall({"pattern": name, "size": 4})))[..., 0] == pytest.approx(wanted, rel=2e-3)


@pytest.mark.parametrize(
    ("mode", "name", "options"),
    [
        ("1", "a.png", {}),
        ("LA", "a.png", {}),
        ("P", "a.png", {"bits": 2}),
        ("I;16", "a.png", {}),
        ("L", "a.jpg", {"progressive": True}),
    ],
)
def test_grey_indexed_and_deep_images(orbray, mode, name, options):
    squares = np.eye(2).repeat(16, 0).repeat(16, 1)
    if mode == "P":
        picture = Image.fromarray(np.uint8(255 * squares)).quantize(2)
    elif mode == "I;16":
        picture = Image.fromarray(np.uint16(0xFF80 * squares + 0x7F))
    else:
        picture = Image.fromarray(np.uint8(255 * squares)).convert(mode)
    picture.save(orbray.folder / name, **options)
    found = orbray.picture(obj(orbray, f"map_Kd {name}"), *front(4), *FLAT, "--size", f"{SIDE}x{SIDE}", "--spp", 1)
    assert tiles(found[..., :3]) == near([[WHITE, BLACK], [BLACK, WHITE]])


def test_texels_are_blended_in_linear_light(orbray, render):
    image(orbray, [[BLACK, WHITE]], block=1)
    assert render(obj(orbray), spp=16)[:, 10:30, 0].mean(0) == near((np.arange(20) + 0.5) / 20, 0.005)


def test_an_image_is_tinted_and_shows_the_surface_where_it_is_clear(orbray, render):
    image(orbray, [[(1, 1, 1, 1), (1, 1, 1, 0)]] * 2)
    picture = render(wall({"pattern": "a.png", "size": 4, "color": [0.5, 0.25, 0]}, color=BLUE))
    assert tiles(picture)[0] == near([(0.5, 0.25, 0), BLUE])


def test_an_obj_file_shows_its_image_in_place_of_kd(orbray, render):
    image(orbray)
    assert tiles(render(obj(orbray))) == near(QUARTERS)
    assert "left out" not in orbray.said
    assert tiles(render("a.obj", "--color", "red")) == near([[RED] * 2] * 2)
    assert tiles(render("a.obj", "--texture", image(orbray, QUARTERS[::-1], "b.png"))) == near(QUARTERS[::-1])


def test_the_options_and_names_of_an_mtl_map(orbray, render):
    image(orbray, name="my skin.png")
    twice = np.tile(QUARTERS, (2, 2, 1))
    assert tiles(render(obj(orbray, "map_Kd -s 2 2 1 C:\\art\\my skin.png")), 4) == near(twice)
    assert tiles(render(obj(orbray, "map_Kd -o 0.5 0 my skin.png\r"))) == near(QUARTERS[:, ::-1])
    clamped = np.pad(QUARTERS, ((2, 0), (0, 2), (0, 0)), "edge")
    assert tiles(render(obj(orbray, "map_Kd -clamp on -s 2 2 my skin.png\nmap_Bump b.png")), 4) == near(clamped)
    assert "map_Bump" in orbray.said


@pytest.mark.parametrize("kind", ["file", "data", "glb"])
def test_a_gltf_file_shows_its_image_times_its_factor(orbray, render, kind):
    image(orbray)
    assert tiles(render(gltf(orbray, kind, factor=(1, 0.5, 0.25)))) == near(QUARTERS * [1, 0.5, 0.25], 0.005)


@pytest.mark.parametrize(("code", "mode"), [(10497, "wrap"), (33071, "edge"), (33648, "symmetric")])
def test_a_gltf_sampler_wraps(orbray, render, code, mode):
    image(orbray, block=1)
    name = gltf(orbray, span=2, sampler={"wrapS": code, "wrapT": code, "magFilter": 9728})
    assert tiles(render(name), 4) == near(np.pad(QUARTERS, ((0, 2), (0, 2), (0, 0)), mode))


def test_a_gltf_transform_turns_the_image_clockwise(orbray, render):
    image(orbray)
    turn = {"extensions": {"KHR_texture_transform": {"rotation": np.pi / 2, "offset": [0, 1]}}}
    assert tiles(render(gltf(orbray, reference=turn))) == near(np.rot90(QUARTERS, -1))


@pytest.mark.parametrize("by_face", [False, True])
def test_a_ply_file_shows_the_image_that_its_comment_names(orbray, render, by_face):
    image(orbray)
    head = "ply\nformat ascii 1.0\ncomment TextureFile a.png\nelement vertex 4\n"
    head += "".join(f"property float {name}\n" for name in ("xyz" if by_face else "xyzst"))
    head += "element face 1\nproperty list uchar int vertex_indices\n"
    head += "property list uchar float texcoord\n" * by_face + "end_header\n"
    rows = [corner + (() if by_face else uv) for corner, uv in zip(CORNERS, UVS, strict=True)]
    rows.append((4, 0, 1, 2, 3) + (8, *np.ravel(UVS)) * by_face)
    name = orbray.write("a.ply", head + "".join(" ".join(map(str, row)) + "\n" for row in rows))
    assert tiles(render(name, "--style", "mesh")) == near(QUARTERS)


def test_checks_fill_space_and_are_a_planes_own_checker(orbray, render):
    checks = {"pattern": "checker", "size": 1, "color": BLUE}
    wanted = np.where((np.indices((4, 4)).sum(0) % 2 == 0)[..., None], RED, BLUE)
    found = tiles(render({"layers": [{"file": obj(orbray, ""), "color": RED, "material": {"texture": checks}}]}), 4)
    assert found == near(wanted) or found == near(wanted[::-1])
    own = {"layers": [FAR_BALL], "planes": [{**WALL, "color": RED, "checker": {"size": 1, "color": BLUE}}]}
    assert np.array_equal(render(wall(checks, color=RED)), render(own))


@pytest.mark.parametrize("pattern", ["noise", "marble"])
def test_a_pattern_blends_two_colours_and_keeps_far_from_the_origin(render, pattern):
    texture = {"pattern": pattern, "size": 1, "color": BLUE}
    picture = render(ball(texture, color=RED))
    middle = picture[8:32, 8:32]
    assert middle.sum(2) == near(np.ones((24, 24)))
    assert middle[..., 2].min() < 0.25 and middle[..., 2].max() > 0.65
    far = 256 * 10**6  # a whole number of the pattern's periods
    assert render(ball(texture, color=RED, translate=[far, 0, 0]), *front(4, (far, 0))) == near(picture, 0.01)


def test_a_texture_is_an_albedo_under_light_and_a_radiance_on_a_lamp(orbray, render):
    texture = {"pattern": image(orbray), "size": 4}
    sky = {"environment": {"color": [0.5] * 3}, "lights": []}
    assert tiles(render({**wall(texture), **sky}, shading=[])) == near(QUARTERS / 2, 0.01)
    lamp = wall(texture, material={"type": "emissive", "strength": 3, "texture": texture})
    assert tiles(render(lamp, shading=[])) == near(3 * QUARTERS, 0.01)


def test_the_albedo_pass_has_the_texture(orbray, render):
    image(orbray)
    render(obj(orbray), "--passes", "albedo", shading=[])
    assert tiles(np.load(orbray.folder / "picture.albedo.npy")) == near(QUARTERS, 0.01)


def test_a_saved_scene_finds_its_image_from_another_folder(orbray, render):
    (orbray.folder / "saved").mkdir()
    picture = render(obj(orbray, ""), "--texture", image(orbray), "--save-scene", "saved/a.yaml")
    assert np.array_equal(render("saved/a.yaml"), picture)


@pytest.mark.parametrize("named_by", ["scene", "mesh"])
def test_a_movie_keeps_its_images_and_resume_notices_a_changed_one(orbray, named_by):
    source = obj(orbray) if named_by == "mesh" else orbray.write("a.yaml", json.dumps(ball("a.png")))

    def pictures():
        flags = [
            "--size",
            "24x24",
            "--spp",
            1,
            "--up",
            "z",
            "--view",
            "front",
            "--turntable",
            3,
            "--resume",
            "-o",
            "f%d.png",
        ]
        orbray.run(source, *FLAT, *flags)
        paths = sorted(orbray.folder.glob("f*.png"))
        return [tuple(np.asarray(Image.open(path))[12, 12, :3]) for path in paths], paths[0].stat().st_ino

    image(orbray, [[RED]])
    first = pictures()
    assert first[0] == [(255, 0, 0)] * 3 and pictures() == first
    image(orbray, [[BLUE]])
    assert pictures()[0] == [(0, 0, 255)] * 3


def test_each_file_of_a_series_or_a_grid_has_its_own_image(orbray):
    text = (orbray.folder / obj(orbray)).read_text()
    for i, color in enumerate([RED, GREEN, BLUE]):
        orbray.write(f"m{i}.mtl", f"newmtl skin\nmap_Kd {image(orbray, [[color]], f'm{i}.png')}\n")
        orbray.write(f"m{i}.obj", text.replace("a.mtl", f"m{i}.mtl"))
    flags = ["m0.obj", "m1.obj", "m2.obj", *FLAT, *front(4), "--spp", 1]

    def series():
        orbray.run(*flags, "--size", "8x8", "--resume", "-o", "f%d.npy")
        return np.array([np.load(orbray.folder / f"f{i}.npy")[4, 4, :3] for i in range(3)])

    assert series() == near([RED, GREEN, BLUE])
    image(orbray, [[WHITE]], "m2.png")
    assert series() == near([RED, GREEN, WHITE])
    grid = orbray.picture(*flags, "--grid", "3x1", "--size", "120x40", "--set", "annotations.labels=[]")
    assert grid[20, 20::40, :3] == near([RED, GREEN, WHITE])


def test_a_missing_image_is_an_error_that_names_it(orbray):
    scene = orbray.write("a.yaml", "layers:\n- spheres: [[0, 0, 0, 1]]\n  material: {texture: gone.png}\n")
    assert "a.yaml:3:" in orbray.refusal(scene) and "gone.png: cannot open" in orbray.refusal(scene)
    assert "gone.png: cannot open" in orbray.refusal(obj(orbray, "map_Kd gone.png"))
    orbray.picture("a.obj", "--color", "red", "--spp", 1)
    orbray.picture(obj(orbray, "newmtl unused\nmap_Kd gone.png"), "--spp", 1)


def test_a_bad_or_huge_image_is_refused(orbray):
    png = (orbray.folder / image(orbray)).read_bytes()
    jpeg = (orbray.folder / image(orbray, name="a.jpg")).read_bytes()
    codes = jpeg.index(b"\xff\xc4") + 5  # the counts of a Huffman table

    def sized(width, height):
        header = png[12:16] + struct.pack(">II", width, height) + png[24:29]
        return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]

    for content, message in [
        (png[:60], "truncated"),
        (jpeg[:-30], "Premature end"),
        (jpeg[:codes] + b"\xff" * 16 + jpeg[codes + 16 :], "Huffman table"),
        (b"GIF89a", "must be a PNG or JPEG"),
        (sized(16385, 2), "the limit is 16384 pixels a side"),
        (sized(16384, 16384), "too short for 16384x16384"),
    ]:
        (orbray.folder / "a.png").write_bytes(content)
        said = orbray.refusal(obj(orbray))
        assert "a.png: " in said and message in said


def test_an_image_is_not_overwritten_by_the_picture(orbray):
    before = (orbray.folder / image(orbray)).read_bytes()
    assert orbray.run(obj(orbray), "--size", "8x8", "-o", "a.png", status=None).returncode != 0
    assert (orbray.folder / "a.png").read_bytes() == before
