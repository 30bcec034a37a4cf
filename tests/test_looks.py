"""Looks, tone maps, and backgrounds that fade."""

import numpy as np
import pytest
from conftest import ROOT
from PIL import Image

HELIX = ROOT / "scenes/helix.pdb"
SMALL = ["--size", "80x60", "--spp", 2]
LOOKS = ["paper", "cover", "diagram"]


def png(orbray, *arguments):
    return orbray.png(*arguments, *SMALL)


def written(orbray, *arguments):
    orbray.run(*arguments, *SMALL, "-o", "a.png")
    return (orbray.folder / "a.png").read_bytes()


def glowing(orbray, color):
    """A scene that is filled with one radiance."""
    sky = f"environment: {{color: {list(color)}}}\nbackground: environment\nlights: []\n"
    camera = "camera: {position: [0, 0, 0], look_at: [0, 1, 0]}\n"
    return orbray.write("glow.yaml", f"{sky}{camera}layers: [{{spheres: [[0, -9, 0, 1]]}}]\n")


# ---- Looks ----


def test_paper_is_the_default(orbray):
    assert written(orbray, HELIX) == written(orbray, HELIX, "--look", "paper")


def test_diagram_is_flat_and_outlined(orbray):
    assert np.array_equal(png(orbray, HELIX, "--look", "diagram"), png(orbray, HELIX, "--shading", "flat", "--outline"))


def test_cover_has_a_warm_key_a_cold_rim_and_a_backdrop(orbray):
    ball = orbray.write("a.yaml", "layers: [{spheres: [[0, 0, 0, 1]], color: gray, material: diffuse}]")
    picture = orbray.png(ball, "--look", "cover", "--size", "80x60")
    key, rim = picture[18:24, 26:32].mean((0, 1)), picture[27:33, 62:65].mean((0, 1))
    assert key[0] > key[2] + 5 and rim[2] > rim[0] + 50
    assert (picture[..., 3] == 255).all() and picture[30, 8, 2] > picture[0, 0, 2] + 10
    assert "--dof=1.5" in orbray.said


@pytest.mark.parametrize(
    "look, undoing",
    [
        ("diagram", ["--shading", "lit", "--no-outline"]),
        ("cover", ["--background", "transparent", "--aperture", 0, "--sky", "studio", "--set", "lights=[]"]),
    ],
)
def test_flags_override_all_of_a_look_in_any_order(orbray, look, undoing):
    plain = png(orbray, HELIX, *undoing)
    assert np.array_equal(plain, png(orbray, HELIX, "--look", look, *undoing))
    assert np.array_equal(plain, png(orbray, HELIX, *undoing, "--look", look))


@pytest.mark.parametrize("saved", LOOKS)
def test_a_saved_scene_keeps_its_look_and_takes_another(orbray, saved):
    first = written(orbray, HELIX, "--look", saved, "--tone-map", "agx", "--save-scene", "a.yaml")
    assert first == written(orbray, "a.yaml")
    for look in LOOKS:
        fresh = png(orbray, HELIX, "--look", look, "--tone-map", "agx")
        assert np.array_equal(fresh, png(orbray, "a.yaml", "--look", look)), look


@pytest.mark.parametrize("look", LOOKS[1:])
def test_a_look_reaches_every_panel_and_frame(orbray, look):
    panels = ["--labels", "[]", "--panel", "--view", "front", "--panel", "--view", "top", "--background", "white"]
    differs = (png(orbray, HELIX, "--look", look, *panels) != png(orbray, HELIX, *panels)).any(-1)
    assert differs[:, :40].sum() > 20 and differs[:, 40:].sum() > 20

    def frames(name):
        orbray.run(HELIX, "--look", name, "--background", "white", "--turntable", 2, *SMALL, "-o", "f%d.png")
        return [np.asarray(Image.open(path)) for path in sorted(orbray.folder.glob("f?.png"))]

    assert [(a != b).any(-1).sum() > 20 for a, b in zip(frames(look), frames("paper"), strict=True)] == [True, True]


def test_text_is_light_on_a_cover(orbray):
    assert orbray.png(HELIX, "--look", "cover", "--caption", "MMMM", "--spp", 1)[:20, :, :3].min(-1).max() > 180


# ---- Backgrounds ----


def test_a_background_fades_from_the_middle_to_the_corners(orbray):
    scene = glowing(orbray, [1, 1, 1])
    picture = png(orbray, scene, "--background", "red:blue")
    assert picture[30, 40] == pytest.approx([255, 0, 0, 255], abs=1)
    assert picture[0, 0] == pytest.approx([0, 0, 255, 255], abs=1)
    assert (np.diff(picture[30, 40:, 0]) <= 0).all()
    assert "each side of its colon" in orbray.refusal(scene, "--background", "red:", status=2)


# ---- Tone maps ----


# Entries of ocio/LUTs/AgX_Default_Contrast.spi1d at commit 356b27a of github.com/sobotka/AgX, whose other versions have
# other curves. Its 4096 entries span 16.5 stops, from 10 below 0.18.
@pytest.mark.parametrize("entry, signal", [(0, 0), (1900, 0.23038), (2482, 0.50009), (3353, 0.87897), (4095, 1)])
def test_agx_has_the_published_curve(orbray, entry, signal):
    radiance = 0.18 * 2 ** (16.5 * entry / 4095 - 10)
    picture = png(orbray, glowing(orbray, 3 * [radiance]), "--tone-map", "agx")
    assert picture[30, 40, :3] == pytest.approx(3 * [255 * signal], abs=0.6)


def test_agx_pales_a_bright_colour_that_would_clip(orbray):
    scene = glowing(orbray, [20, 2, 0])
    assert list(png(orbray, scene)[30, 40, :3]) == [255, 255, 0]
    red, green, blue = png(orbray, scene, "--tone-map", "agx")[30, 40, :3]
    assert red > green + 10 > blue + 20 > 150


def test_a_tone_map_leaves_linear_files_and_the_background_alone(orbray):
    flags = [HELIX, "--background", "#336699", *SMALL]
    assert np.array_equal(orbray.picture(*flags), orbray.picture(*flags, "--tone-map", "agx"))
    assert list(orbray.png(*flags, "--tone-map", "agx")[0, 0]) == [0x33, 0x66, 0x99, 255]


@pytest.mark.parametrize("tone_map", ["none", "agx"])
def test_a_colour_matches_its_bar(orbray, tone_map):
    orbray.write("a.csv", "x,y,z,radius,v\n0,0,0,1,0.7\n")
    flags = ["--color-by", "v", "--range", "0:1", "--look", "diagram", "--tone-map", tone_map, "--spp", 1]
    picture = orbray.png("a.csv", *flags)
    assert picture[90, 100, 3] == 255
    assert abs(picture[:, 200:] - picture[90, 100]).max(-1).min() <= 2
