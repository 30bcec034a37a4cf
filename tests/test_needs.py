"""A setting switches on what it belongs to, or gets a notice."""

import numpy as np
import pytest
from conftest import ROOT

HELIX = ROOT / "scenes/helix.pdb"
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n"
PARTS = [
    ("--floor-color red", "--floor none"),
    ("--outline-width 3", "--no-outline"),
    ("--outline-color red", "--no-outline"),
    ("--scale-length 2", "--no-scale-bar"),
    ("--unit nm", "--no-scale-bar"),
    ("--scale-bar", "--no-scale-bar"),
    ("--set outline={width:\t3}", "--set outline=false"),
    ("--bond-cutoff 1.1", "--style spacefill"),
]


def draw(orbray, source, flags=""):
    return orbray.picture(source, "--spp", 2, *filter(None, flags.split(" ")))


@pytest.mark.parametrize("flags", [flags for flags, _ in PARTS])
def test_a_flag_switches_its_part_on_even_over_a_saved_scene(orbray, dump, flags):
    plain = draw(orbray, dump, "--save-scene plain.yaml")
    wanted = draw(orbray, dump, flags)
    assert not np.array_equal(plain, wanted)
    assert np.array_equal(draw(orbray, "plain.yaml", flags), wanted)
    assert "no effect" not in orbray.said


@pytest.mark.parametrize(("flags", "off"), PARTS)
def test_switching_a_part_off_drops_what_the_scene_gave_for_it(orbray, dump, flags, off):
    draw(orbray, dump, flags + " --save-scene on.yaml")
    is_scale_bar = "scale-bar" in off
    assert np.array_equal(draw(orbray, "on.yaml", off), draw(orbray, dump, "--ortho" if is_scale_bar else ""))
    draw(orbray, "on.yaml", off)
    assert "no effect" not in orbray.said


def test_a_field_of_view_makes_a_saved_camera_perspective(orbray, dump):
    draw(orbray, dump, "--ortho --save-scene a.yaml")
    assert np.array_equal(draw(orbray, "a.yaml", "--fov 40"), draw(orbray, dump, "--fov 40"))
    assert "add --ortho" in orbray.refusal(dump, "--fov", 40, "--scale-bar")


@pytest.mark.parametrize(
    ("others", "idle"),
    [
        ("--floor shadow", "--floor-color red"),
        ("--no-outline", "--outline-width 3"),
        ("--no-scale-bar", "--unit nm"),
        ("--no-scale-bar", "--scale-length 2"),
        ("", "--outline-around meshes"),
        ("", "--fps 10"),
        ("--no-legend", "--color-label kind"),
        ("--no-legend", "--text-color red"),
        ("--no-legend", "--text-size 2"),
        ("--bond-cutoff 0.1", "--bond-radius 0.2"),
        ("--shading flat", "--max-bounces 0"),
        ("--shading ao", "--max-bounces 0"),
        ("--shading ao", "--clamp 0.01"),
    ],
)
def test_a_flag_that_does_nothing_gets_a_notice(orbray, dump, others, idle):
    without = draw(orbray, dump, others)
    for flags in (f"{others} {idle}", f"{idle} {others}"):
        assert np.array_equal(draw(orbray, dump, flags), without)
        assert orbray.said.count(f"{idle.split()[0]} has no effect") == 1


def test_a_scene_file_is_told_of_its_idle_settings_but_may_keep_its_lights(orbray):
    scene = "layers: [{spheres: [[0, 0, 0, 1]], material: metal}]\noutline: {show: false, width: 2}\n"
    draw(orbray, orbray.write("a.yaml", scene), "--shading ao")
    assert "a.yaml:2:10: outline.width has no effect" in orbray.said
    assert orbray.said.count("no effect") == 1
    draw(orbray, "a.yaml", "--shading ao --sky studio --roughness 0.5")
    assert "--sky has no effect" in orbray.said
    assert "--roughness has no effect" in orbray.said


def test_fps_applies_to_movie_files_only(orbray, ball):
    assert orbray.run(ball, "--turntable", 2, "--fps", 5, "-o", "f%d.png").stderr.count("--fps has no effect") == 1
    assert "no effect" not in orbray.run(ball, "--turntable", 2, "--fps", 5, "-o", "a.gif").stderr


def test_turning_off_what_is_absent_is_no_error(orbray, dump, ball):
    switches = "cell smooth wrap log ortho outline colorbar legend scale-bar tripod denoise".split()
    for source in (dump, ball, HELIX, orbray.write("a.obj", TETRAHEDRON)):
        draw(orbray, source, " ".join(f"--no-{name}" for name in switches))
        assert "no effect" not in orbray.said


def test_the_studio_sky_is_built_in_and_replaces_a_gradient(orbray, ball):
    wanted = orbray.picture(ball, "--sky", ROOT / "assets/studio.hdr")
    graded = "layers: [{spheres: [[0, 0, 0, 1]]}]\nenvironment: {gradient: {top: red, bottom: blue}}"
    (orbray.folder / "studio").mkdir()
    flags = ["--sky", "studio", "--save-scene", "studio/b.yaml"]
    assert np.array_equal(orbray.picture(orbray.write("a.yaml", graded), *flags), wanted)
    assert "file: studio\n" in (orbray.folder / "studio/b.yaml").read_text()
    assert np.array_equal(orbray.picture("studio/b.yaml"), wanted)


def test_a_file_named_studio_comes_before_the_built_in_sky(orbray, ball):
    red = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x00\x00\x81"
    for name in ("studio", "red.hdr"):
        (orbray.folder / name).write_bytes(red)
    wanted = orbray.picture(ball, "--sky", "red.hdr")
    assert np.array_equal(orbray.picture(ball, "--sky", "studio", "--save-scene", "b.yaml"), wanted)
    assert np.array_equal(orbray.picture("b.yaml"), wanted)
