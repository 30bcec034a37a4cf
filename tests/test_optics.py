"""Known answers for each kind of light, for glass inside glass, for media and for fog, on both back ends."""

import json

import numpy as np
import pytest
from conftest import front

BLACK_SKY = {"environment": {"color": "black"}, "background": "environment"}
WHITE_SKY = {"environment": {"color": "white"}, "background": "environment", "lights": []}
FAR_BALL = {"spheres": [[0, -500, 0, 0.01]]}  # a scene needs a layer
WALL = {"point": [0, 0, 0], "normal": [0, -1, 0], "color": [0.5, 0.5, 0.5]}
SIDE = 40


@pytest.fixture(params=["cpu", "cuda"])
def render(orbray, request):
    """Renders a scene along +y, `height` units across, and returns its linear pixels."""
    if request.param not in orbray.run("devices").stdout.replace(":", " ").split():
        pytest.skip("needs a GPU")

    def picture(scene, *flags, height=4, spp=64):
        name = orbray.write("a.yaml", json.dumps(scene))
        view = [*front(height), "--size", f"{SIDE}x{SIDE}", "--spp", spp, "--device", request.param]
        return orbray.picture(name, *view, *flags)

    return picture


def places(height=4):
    """The x and z of each pixel."""
    rows, columns = (np.indices((SIDE, SIDE)) - (SIDE - 1) / 2) * height / SIDE
    return columns, -rows


def blocks(values):
    return values.reshape(5, 8, 5, 8).mean((1, 3))


def lit_wall(*lights, layers=(FAR_BALL,), **more):
    return {"layers": list(layers), "planes": [WALL], "lights": list(lights), **BLACK_SKY, **more}


@pytest.mark.parametrize("falloff", [True, False])
def test_a_point_light_follows_the_inverse_square_law(render, falloff):
    light = {"type": "point", "position": [0, -2, 0], "strength": 3, "falloff": falloff}
    squared = 4 + np.hypot(*places()) ** 2
    wanted = 0.5 * 3 * 2 / np.sqrt(squared) / (squared if falloff else 1)
    assert render(lit_wall(light))[..., 0] == pytest.approx(wanted, rel=0.005)


def test_a_spot_is_a_point_light_within_its_cone(render):
    point = {"type": "point", "position": [0, -2, 0]}
    spot = render(lit_wall({**point, "type": "spot", "look_at": [0, 0, 0], "angle": 70, "softness": 0.4}))[..., 0]
    share = spot / render(lit_wall(point))[..., 0]
    degrees = np.degrees(np.arctan(np.hypot(*places()) / 2))
    assert share[degrees < 19] == pytest.approx(1, abs=1e-3)
    assert (share[degrees > 37] == 0).all()
    assert ((share > 0.05) & (share < 0.95))[abs(degrees - 28) < 2].all()


def form_factor(x, z, distance):
    """From points of the wall to a parallel rectangle from 3 to 5 in x and -0.5 to 0.5 in z."""

    def corner(a, b):
        a, b = a / distance, b / distance
        return sum(p / np.hypot(1, p) * np.arctan(q / np.hypot(1, p)) for p, q in ((a, b), (b, a))) / (2 * np.pi)

    return corner(5 - x, 0.5 - z) - corner(3 - x, 0.5 - z) - corner(5 - x, -0.5 - z) + corner(3 - x, -0.5 - z)


AREA = {"type": "area", "position": [4, -2, 0], "look_at": [4, 0, 0], "width": 2, "height": 1, "strength": 20}


def test_an_area_light_gives_its_form_factor_and_is_dark_behind(render):
    assert blocks(render(lit_wall(AREA))[..., 0]) == pytest.approx(blocks(10 * form_factor(*places(), 2)), rel=0.015)
    assert render(lit_wall({**AREA, "look_at": [4, -9, 0]}))[..., 0].max() == 0


def test_an_area_light_close_by_is_shared_between_its_samples_and_bounces(render):
    near = {**AREA, "position": [4, -0.2, 0]}
    x, z = places()
    picture = render(lit_wall(near), "--set", "camera={position: [4, -0.1, 0], look_at: [4, 0, 0]}", spp=256)
    assert blocks(picture[..., 0])[1:4] == pytest.approx(blocks(10 * form_factor(x + 4, z, 0.2))[1:4], rel=0.02)


def test_samples_spread_evenly_over_both_triangles_of_an_area_light(render):
    first, second = (render(lit_wall(AREA), "--seed", seed)[..., 0] for seed in (1, 2))
    assert (first / second).std() < 0.015  # it is 0.038 if the triangle is chosen apart


def test_a_light_in_a_closed_room_gives_the_sum_of_all_bounces(render):
    room = {"spheres": [[0, 0, 0, 100]], "color": [0.8, 0.5, 0.2], "material": "diffuse"}
    light = {"type": "point", "position": [0, 0, 0], "strength": 100**2}
    picture = render({"layers": [room], "lights": [light], **BLACK_SKY}, "--max-bounces", 200, spp=16)
    assert picture[..., :3].mean((0, 1)) == pytest.approx([4, 1, 0.25], rel=0.01)


@pytest.mark.parametrize("strips", [1, 50])
def test_an_emissive_mesh_is_sampled_like_an_area_light(orbray, render, strips):
    corners = "".join(f"v {3 + 2 * i / strips} -2 {z}\n" for i in range(strips + 1) for z in (-0.5, 0.5))
    faces = "".join(f"f {2 * i + 1} {2 * i + 2} {2 * i + 4} {2 * i + 3}\n" for i in range(strips))
    lamp = {"file": orbray.write("lamp.obj", corners + faces), "color": "white"}
    picture = render(lit_wall(layers=[{**lamp, "material": {"type": "emissive", "strength": 20}}]), "--floor", "none")
    assert blocks(picture[..., 0]) == pytest.approx(blocks(10 * form_factor(*places(), 2)), rel=0.015)


def test_lights_of_all_kinds_add_up(render):
    ball = {"spheres": [[-4, -2, 0, 0.5]], "color": "white", "material": {"type": "emissive", "strength": 10}}
    lights = [AREA, {"type": "point", "position": [0, -2, 3]}, {"direction": [0, -1, -1], "strength": 0.1}]
    apart = sum(render(lit_wall(light))[..., 0] for light in lights) + render(lit_wall(layers=[ball]))[..., 0]
    assert render(lit_wall(*lights, layers=[ball]), spp=256)[..., 0].mean() == pytest.approx(apart.mean(), rel=0.01)


def glass(center, radius, **material):
    return {"spheres": [[*center, radius]], "color": "white", "material": {"type": "glass", **material}}


def cube(orbray, half, name):
    corners = "".join(f"v {x} {y} {z}\n" for x in (-half, half) for y in (-half, half) for z in (-half, half))
    return orbray.write(name, corners + "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n")


def through(render, layers, height=0.002):
    """The share of a glowing wall's light that comes straight through the layers."""
    wall = {**WALL, "point": [0, 9, 0], "color": "white", "material": "emissive"}
    scene = {"layers": layers, "planes": [wall], "lights": [], **BLACK_SKY}
    return render(scene, "--max-bounces", 60, "--floor", "none", height=height)[..., :3].mean((0, 1))


def transmitted(*ratios):
    """Through surfaces in a row at normal incidence, with all reflections between them."""
    return 1 / (1 + sum((n - 1) ** 2 / (4 * n) for n in ratios))


@pytest.mark.parametrize("outer_is_mesh", [False, True])
@pytest.mark.parametrize("inner_is_mesh", [False, True])
@pytest.mark.parametrize("inner", [1, 1.9, 3])
def test_glass_in_glass_reflects_by_the_ratio_of_their_indices(orbray, render, outer_is_mesh, inner_is_mesh, inner):
    def body(is_mesh, size, ior):
        shape = {"file": cube(orbray, size, f"{size}.obj")} if is_mesh else {"spheres": [[0, 0, 0, size]]}
        return {**shape, "color": "white", "material": {"type": "glass", "ior": ior}}

    layers = [body(outer_is_mesh, 3, 2), body(inner_is_mesh, 1, inner)]
    assert through(render, layers)[0] == pytest.approx(transmitted(2, 2, inner / 2, inner / 2), abs=0.006)


def test_overlapping_glass_of_one_kind_is_still_its_union(render):
    layers = [glass((0, -0.5, 0), 1, ior=2), glass((0, 0.5, 0), 1, ior=2), glass((5, 0, 0), 1, ior=1.2)]
    assert through(render, layers)[0] == pytest.approx(transmitted(2, 2), abs=0.006)


def test_where_two_kinds_overlap_the_smaller_displaces_the_larger(render):
    layers = [glass((0, -1, 0), 2, ior=3), glass((0, 1, 0), 1, ior=1.5)]
    assert through(render, layers)[0] == pytest.approx(transmitted(3, 2, 1.5), abs=0.006)


@pytest.mark.parametrize("unit", [1, 0.01])
def test_glass_absorbs_with_depth_but_not_in_a_bubble(render, unit):
    tinted = glass((0, 0, 0), 3 * unit, ior=1, attenuation_color=[0.5, 0.8, 1], attenuation_distance=2 * unit)
    colors = np.array([0.5, 0.8, 1])
    assert through(render, [tinted], 0.002 * unit) == pytest.approx(colors**3, abs=0.006)
    assert through(render, [tinted, glass((0, 0, 0), unit, ior=1)], 0.002 * unit) == pytest.approx(colors**2, abs=0.006)


@pytest.mark.parametrize("kind", ["box", "cylinder", "mesh"])
def test_glass_of_any_shape_absorbs_and_holds_a_bubble(orbray, render, kind):
    shape = {"box": {"boxes": [[-3, -3, -3, 3, 3, 3]]}, "cylinder": {"cylinders": [[0, 0, -3, 0, 0, 3, 3]]}}
    material = {"type": "glass", "ior": 1, "attenuation_color": [0.5, 0.8, 1], "attenuation_distance": 2}
    tinted = {**(shape.get(kind) or {"file": cube(orbray, 3, "a.obj")}), "color": "white", "material": material}
    assert through(render, [tinted, glass((0, 0, 0), 1, ior=1)]) == pytest.approx([0.25, 0.64, 1], abs=0.006)


def test_nested_glass_vanishes_in_a_furnace(render):
    layers = [glass((0, 0, 0), 1.8), glass((0.4, 0, 0), 0.8, ior=1), glass((-1, 0, 0.9), 0.7, ior=2)]
    picture = render({"layers": layers, **WHITE_SKY}, "--max-bounces", 500)
    assert picture[..., 0].mean() == pytest.approx(1, abs=0.003)


def test_a_black_medium_follows_beers_law(render):
    media = [
        {"center": [0, 0, 0], "radius": 1.5, "density": 0.4, "color": "black"},
        {"from": [9, 1, 9], "to": [0, -1, -9], "density": 0.3, "color": "black"},
    ]
    x, z = places()
    depth = 0.8 * np.sqrt(np.maximum(2.25 - x * x - z * z, 0)) + 0.6 * (x > 0)
    picture = render({"layers": [FAR_BALL], "media": media, **WHITE_SKY}, spp=256)[..., 0]
    assert abs(blocks(picture - np.exp(-depth))).max() < 0.015


def test_a_white_medium_vanishes_in_a_furnace(render):
    scene = {"layers": [FAR_BALL], "media": [{"center": [0, 0, 0], "radius": 1.5, "density": 2}], **WHITE_SKY}
    assert render(scene, "--max-bounces", 500)[..., 0] == pytest.approx(1, abs=1e-3)


def test_a_medium_scatters_sunlight_once_as_theory_says(render):
    """A slab two deep, lit and seen from the front, so the light is dimmed twice on each stretch."""
    slab = {"from": [-50, -1, -50], "to": [50, 1, 50], "density": 0.5}
    scene = {"layers": [{"spheres": [[90, 0, 0, 1]]}], "media": [slab], **BLACK_SKY}
    picture = render({**scene, "lights": [{"direction": [0, -1, 0], "angle": 0}]}, "--max-bounces", 1)
    assert picture[..., 0].mean() == pytest.approx((1 - np.exp(-2)) / 8, rel=0.015)


def test_a_medium_scatters_a_point_light_once_as_theory_says(render):
    light = {"type": "point", "position": [1, 0, 0]}
    ball = {"center": [0, 0, 0], "radius": 3, "density": 0.3, "color": [1, 0.5, 0.25]}
    scene = {"layers": [FAR_BALL], "media": [ball], "lights": [light], **BLACK_SKY}
    y = np.linspace(-2.997, 2.997, 1000)
    wanted = 6 * np.mean(0.3 * np.exp(-0.3 * (y + 3 + np.hypot(1, y))) / (4 * (1 + y * y)))
    picture = render(scene, "--max-bounces", 1, height=0.002)
    assert picture[..., :3].mean((0, 1)) == pytest.approx(wanted * np.array(ball["color"]), rel=0.01)


def test_a_medium_inside_glass_absorbs_or_vanishes_in_a_furnace(render):
    medium = {"center": [0, 0, 0], "radius": 1, "density": 0.5, "color": [0, 1, 1]}
    scene = {"layers": [glass((0, 0, 0), 1.5, ior=2)], "media": [medium], **WHITE_SKY}
    reflected, kept = 1 / 9, np.exp(-1)
    red = reflected + (1 - reflected) ** 2 * kept / (1 - reflected * kept)
    picture = render(scene, "--max-bounces", 500, height=0.002)
    assert picture[..., :3].mean((0, 1)) == pytest.approx([red, 1, 1], abs=0.006)


def test_a_medium_casts_a_shadow(render):
    smoke = {"from": [2.5, -3, -9], "to": [19, -1, 9], "density": 0.35, "color": "black"}
    sun = {"direction": [1, -0.4, 0], "angle": 0}
    clear, shaded = (render(lit_wall(sun, media=media))[:, 25:, 0] for media in ([], [smoke]))
    assert shaded / clear == pytest.approx(np.exp(-0.35 * np.hypot(5, 2)), rel=0.01)


@pytest.mark.parametrize("shading", ["lit", "ao", "flat"])
def test_fog_fades_with_depth_into_any_background(render, shading):
    balls = {"layers": [{"spheres": [[x, 10 * x, 0, 0.4] for x in (-1.45, 0.05, 1.45)], "color": "red"}]}
    flags = ["--shading", shading, "--no-outline"]
    clear = render(balls, *flags)[20, [5, 20, 34]]
    foggy = render({**balls, "fog": {"amount": 0.8, "from": 40.1, "to": 60.1}}, *flags)[20, [5, 20, 34]]
    assert foggy == pytest.approx(clear * np.array([[1], [0.6], [0.2]]), abs=0.01)
    over_sky = render({**balls, **WHITE_SKY}, *flags, "--fog")[20, [5, 34], 1]
    assert (over_sky[0] < 0.1, over_sky[1]) == (True, pytest.approx(0.74, abs=0.03))


@pytest.mark.parametrize(
    ("scene", "message"),
    [
        ({"lights": [{"type": "point"}]}, "a point light needs a position"),
        ({"lights": [{"direction": "z", "width": 1}]}, "a sun takes no width"),
        ({"lights": [{**AREA, "look_at": AREA["position"]}]}, "stands on the point"),
        ({"media": [{"center": [0, 0, 0], "density": 1}]}, "either a center and a radius"),
        ({"fog": {"from": 3, "to": 2}}, "a greater 'to'"),
        ({"layers": [{**FAR_BALL, "material": {"attenuation_color": "red"}}]}, "glass only"),
    ],
)
def test_an_incomplete_light_or_medium_is_refused(orbray, scene, message):
    assert message in orbray.refusal(orbray.write("a.yaml", json.dumps({"layers": [FAR_BALL], **scene})))
