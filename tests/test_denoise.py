"""The built-in denoiser lowers noise and changes nothing else, on both back ends."""

import json
import os

import numpy as np
import pytest
from conftest import ROOT, front
from PIL import Image
from trajectories import dump_frame

HELIX = ROOT / "scenes/helix.pdb"
BALLS = {"spheres": [[0, 0, 1, 1], [1.6, -0.6, 0.5, 0.5], [-1.3, -0.8, 0.3, 0.3]]}
CLOSE = ["--view", "0,25", "--zoom", 1.3]


@pytest.fixture(params=["cpu", "cuda"])
def draw(orbray, request):
    """Gives the picture as it shows on white paper, and leaves its linear pixels in `orbray.linear`."""
    if request.param not in orbray.run("devices").stdout.replace(":", " ").split():
        pytest.skip("needs a GPU")

    def picture(scene, *flags):
        source = orbray.write("a.yaml", json.dumps(scene)) if isinstance(scene, dict) else scene
        done = orbray.run(source, "--size", "96x72", "--device", request.param, *flags, "--json", "-o", "a.npy")
        orbray.report = json.loads(done.stdout)
        orbray.linear = np.load(orbray.folder / "a.npy")
        alpha = orbray.linear[..., 3:]
        color = np.clip(orbray.linear[..., :3] / np.maximum(alpha, 1e-6), 0, 1)
        return np.where(color < 0.0031308, 12.92 * color, 1.055 * color ** (1 / 2.4) - 0.055) * alpha + 1 - alpha

    return picture


def error(picture, truth):
    return np.sqrt(((picture - truth) ** 2)[truth.min(2) < 0.995].mean())


def test_the_noise_is_the_error_that_is_aimed_for_with_far_fewer_rays(orbray, draw):
    flags = [HELIX, "--style", "spacefill", "--zoom", 5]
    truth = draw(*flags, "--spp", 512, "--seed", 1)
    rays = {}
    for noise in (0.02, 0.01):
        assert 0.4 * noise < error(draw(*flags, "--noise", noise), truth) < 1.3 * noise
        rays[noise] = orbray.report["rays"]
    draw(*flags, "--noise", 0.01, "--no-denoise")
    assert rays[0.02] < rays[0.01] < orbray.report["rays"] / 2


SCENES = {
    "contact shadow": {"layers": [BALLS], "floor": "solid"},
    "shadow floor": {"layers": [BALLS], "floor": "shadow"},
    "glass": {"layers": [{**BALLS, "material": "glass"}], "planes": [{"point": [0, 0, 0], "checker": {"size": 0.5}}]},
    "mirror": {"layers": [{**BALLS, "material": "metal"}], "planes": [{"point": [0, 0, 0], "checker": {"size": 0.5}}]},
    "depth of field": {"layers": [BALLS], "camera": {"aperture": 0.8}},
    "motion blur": {"layers": [{**BALLS, "motion": [0.8, 0, 0]}]},
    "see-through": {"layers": [{**BALLS, "material": {"opacity": 0.5}}]},
    "fog before a sky": {"layers": [BALLS], "fog": 0.8, "background": "environment"},
    "smoke": {"layers": [BALLS], "media": [{"center": [0, 0, 1], "radius": 1.8, "density": 0.5}]},
}


@pytest.mark.parametrize("name", SCENES)
def test_the_picture_comes_nearer_the_truth_and_no_part_of_it_shifts(draw, name):
    flags = [SCENES[name], *CLOSE, "--size", "64x48"]
    truth = draw(*flags, "--spp", 768, "--seed", 1)
    plain, denoised = draw(*flags, "--spp", 32), draw(*flags, "--spp", 32, "--denoiser", "builtin")
    assert error(denoised, truth) < 0.97 * error(plain, truth)
    assert abs((denoised - truth).reshape(6, 8, 8, 8, 3).mean((1, 3))).max() < 0.035
    if name != "motion blur":  # which takes a fixed count
        finished = draw(*flags)
        assert error(finished, truth) < 0.017  # with the noise of the truth itself
        assert abs((finished - truth).reshape(6, 8, 8, 8, 3).mean((1, 3))).max() < 0.02


HARD_TO_JUDGE = {
    "glowing specks": "--radius 0.05 --color white --material emissive --exposure 3 --background black",
    "white on black": "--style sticks --color white --background black",
    "a dim sky, exposed": "--background environment --sky-strength 0.001 --set lights=[] --exposure 10",
    "a dark colour, exposed": "--color 0.005,0.005,0.005 --material diffuse --exposure 6",
}


@pytest.mark.parametrize("name", HARD_TO_JUDGE)
def test_the_error_is_judged_as_the_picture_will_show(draw, name):
    flags = [HELIX, "--style", "spacefill", "--select", "resid < 6", "--size", "48x36", *HARD_TO_JUDGE[name].split()]
    truth = draw(*flags, "--spp", 2048, "--seed", 1)
    assert error(draw(*flags), truth) < 1.5 * error(draw(*flags, "--no-denoise"), truth) + 0.004


def test_with_more_samples_it_tends_to_the_plain_mean(draw):
    flags = [SCENES["contact shadow"], *CLOSE, "--size", "32x24"]
    apart = [
        error(draw(*flags, "--spp", spp, "--denoiser", "builtin"), draw(*flags, "--spp", spp)) for spp in (8, 128, 2048)
    ]
    assert apart[1] < apart[0] / 2.5
    assert apart[2] < min(apart[1] / 2.5, 0.003)


def test_one_red_particle_among_a_million_grey_ones_keeps_its_place_and_colour(orbray, draw):
    rows = np.zeros(10**6, [(name, "f4") for name in "xyz"] + [(name, "u1") for name in ("red", "green", "blue")])
    rows["x"], rows["z"] = np.indices((1000, 1000)).reshape(2, -1) - 500
    rows["red"] = rows["green"] = rows["blue"] = 150
    rows[500500] = (0, 0, 0, 255, 0, 0)
    np.save(orbray.folder / "million.npy", rows)
    flags = ["million.npy", "--radius", 0.5, "--size", "32x32", "--floor", "none", *front(16)]
    truth, denoised = draw(*flags, "--spp", 256), draw(*flags)
    redness = [picture[..., 0] - picture[..., 1] for picture in (truth, denoised)]
    assert np.argwhere(redness[1] > 0.15).tolist() == [[15, 15], [15, 16], [16, 15], [16, 16]]
    assert redness[1][15:17, 15:17] == pytest.approx(redness[0][15:17, 15:17], abs=0.08)
    assert abs(redness[1] - redness[0]).mean() < 0.004
    assert error(denoised, truth) < 0.02


def test_a_bond_thinner_than_a_pixel_is_whole_and_alpha_is_clean(orbray, draw):
    source = orbray.write("a.xyz", "2\n\nC -0.7 0 -0.2\nO 0.7 0 0.2\n")
    flags = [source, "--style", "ball-and-stick", "--bond-radius", 0.005, "--floor", "none", *front(2)]
    draw(*flags, "--spp", 1024)
    truth = orbray.linear
    draw(*flags)
    bond = np.s_[:, 42:54]
    assert orbray.linear[bond].sum(0) == pytest.approx(truth[bond].sum(0), abs=0.13)
    assert orbray.linear[bond].sum((0, 1)) == pytest.approx(truth[bond].sum((0, 1)), rel=0.1)
    assert (orbray.linear[truth[..., 3] == 0] == 0).all()
    assert (orbray.linear[truth[..., 3] == 1, 3] == 1).all()


def test_flat_colours_are_those_that_were_asked_for(orbray, draw):
    layers = [
        {"spheres": [[x, x / 9, 0, 1]], "color": color}
        for x, color in ((-1, "#ff0000"), (0, "#000000"), (1, "#2080c0"))
    ]
    flags = [{"layers": layers}, "--shading", "flat", "--no-outline", *front(3)]
    truth, denoised = draw(*flags, "--spp", 256), draw(*flags)
    for color in ((255, 0, 0), (0, 0, 0), (32, 128, 192)):
        inside = abs(255 * truth - color).max(2) < 0.1
        assert inside.sum() > 100
        assert abs(255 * denoised[inside] - color).max() < 1


def test_passes_are_not_filtered_and_the_bytes_do_not_depend_on_threads(orbray, draw):
    def outputs(*flags):
        draw(SCENES["shadow floor"], *CLOSE, "--passes", "depth,normal,albedo,index", *flags)
        return [path.read_bytes() for path in sorted(orbray.folder.glob("a.*npy"))]

    one, several, plain = outputs("--threads", 1), outputs("--threads", 3), outputs("--spp", 4)
    assert one == several
    assert [a == b for a, b in zip(one, plain, strict=True)] == [True, True, True, True, False]


def test_what_stands_still_in_a_movie_does_not_flicker(orbray):
    heap = [(i + 2, 1, 1 + x, 5 + y, 3 + z) for i, (x, y, z) in enumerate(np.ndindex(3, 3, 3))]
    source = orbray.write("a.dump", "".join(dump_frame(i, [(1, 1, 9, 5, 3 + i), *heap]) for i in range(3)))
    orbray.run(source, "--radius", 0.6, "--no-cell", "--size", "96x72", *front(7.5, (5, 4)), "-o", "f%d.png")
    frames = np.array([np.asarray(Image.open(path)) for path in sorted(orbray.folder.glob("f*.png"))], float)
    changes = abs(np.diff(frames, axis=0))
    assert changes[:, :, 48:].max() > 100
    assert changes[:, 24:48, 8:32].mean() < 0.3


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        ("", {"noise": "0.009", "denoise": "true", "denoiser": "builtin"}),
        ("--quality draft", {"quality": "draft", "noise": "0.017", "denoise": "true", "denoiser": "builtin"}),
        ("--quality fine --no-denoise", {"quality": "fine", "noise": "0.004", "denoise": "false"}),
        ("--noise 0.03", {"noise": "0.03", "denoise": "true", "denoiser": "builtin"}),
        ("--no-denoise", {"noise": "0.007", "denoise": "false"}),
        ("--denoise", {"noise": "0.02", "denoise": "true", "denoiser": "builtin"}),
        ("--spp 4", {"denoise": "false"}),
        ("--spp 4 --denoise", {"denoise": "true", "denoiser": "builtin"}),
    ],
)
def test_what_each_flag_means_stands_in_the_record(orbray, flags, wanted):
    without_oidn = {**os.environ, "ORBRAY_OIDN": "/no/such.so"}
    orbray.run(HELIX, "--size", "16x16", *flags.split(), "--save-scene", "a.yaml", "-o", "a.png", env=without_oidn)
    record = "".join(Image.open(orbray.folder / "a.png").text.values())
    pairs = [line.strip().split(": ") for line in record.splitlines()]
    assert {pair[0]: pair[1] for pair in pairs if pair[0] in ("quality", "noise", "denoise", "denoiser")} == wanted
    orbray.run("a.yaml", "-o", "b.png")
    assert np.array_equal(*(np.asarray(Image.open(orbray.folder / name)) for name in ("a.png", "b.png")))


def test_a_huge_picture_is_denoised_only_on_request(orbray):
    for flags, wanted in (([], "false"), (["--denoiser", "builtin"], "true")):
        orbray.run(HELIX, "--size", "9000x9000", *flags, "--save-scene", "a.yaml")
        assert f"denoise: {wanted}" in (orbray.folder / "a.yaml").read_text()


def test_a_quality_replaces_the_target_of_a_saved_scene(orbray):
    orbray.run(HELIX, "--size", "16x16", "--save-scene", "a.yaml", "-o", "a.png")
    orbray.run("a.yaml", "--quality", "draft", "--save-scene", "b.yaml", "-o", "b.png")
    assert "noise: 0.017" in (orbray.folder / "b.yaml").read_text()


@pytest.mark.parametrize(
    ("flags", "wanted"), [("--spp 4", "false"), ("--denoise --spp 4", "true"), ("--spp 4 --denoise", "true")]
)
def test_a_count_of_samples_makes_a_saved_scene_plain(orbray, flags, wanted):
    orbray.run(HELIX, "--save-scene", "a.yaml")
    orbray.run("a.yaml", *flags.split(), "--save-scene", "b.yaml")
    assert f"denoise: {wanted}" in (orbray.folder / "b.yaml").read_text()


def test_phong_shading_takes_a_quality_and_is_never_filtered(orbray):
    scene = ROOT / "tests/data/tachyon_like_vmd.dat"
    said = orbray.run(scene, "--shading", "phong", "--size", "16x16", "--quality", "draft", "-o", "a.png").stderr
    assert "--noise 0.017" in said and "--denoiser" not in said
    panels = [HELIX, "--panel", "--view", "top", "--panel", "--shading", "phong"]
    plain, denoised = (orbray.picture("--spp", 4, *flags, *panels) for flags in ([], ["--denoiser", "builtin"]))
    assert (plain[:, :48] != denoised[:, :48]).any() and (plain[:, 48:] == denoised[:, 48:]).all()
