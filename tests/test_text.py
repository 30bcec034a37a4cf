"""Fonts, and annotations that stay readable."""

import random
from pathlib import Path

import numpy as np
import pytest

FONTS = Path("/usr/share/fonts/truetype/dejavu")
needs_fonts = pytest.mark.skipif(not (FONTS / "DejaVuSerif.ttf").exists(), reason="needs the DejaVu fonts")


def ink(orbray, ball, caption, *flags):
    return orbray.png(ball, "--spp", 1, "--text-size", 3, "--background", "white", "--caption", caption, *flags)[:30]


def test_characters_that_the_font_lacks_get_one_notice(orbray, ball):
    ink(orbray, ball, "Å µm² −5 αβγ Жук")
    assert "lacks" not in orbray.said
    table = orbray.write("a.xyz", "2\nProperties=species:S:1:pos:R:3:kind:S:1\nC 0 0 0 水\nC 2 0 0 b\n")
    for flags in (
        ["--caption", "水水"],
        ["--unit", "水"],
        ["--color-by", "x", "--color-label", "水"],
        ["--color-by", "kind"],
    ):
        said = orbray.run(table, *flags, "--size", "96x72", "--spp", 1, "--turntable", 2, "-o", "f%d.png").stderr
        assert said.count("U+6C34") == 1
        assert "--font" in said


@needs_fonts
def test_a_font_file_is_drawn_like_the_embedded_one_and_is_saved(orbray, ball):
    embedded = ink(orbray, ball, "AVfjord 12")
    assert np.abs(ink(orbray, ball, "AVfjord 12", "--font", FONTS / "DejaVuSans.ttf") - embedded).mean() < 0.6
    serif = ink(orbray, ball, "AVfjord 12", "--font", FONTS / "DejaVuSerif.ttf", "--save-scene", "b.yaml")
    assert np.abs(serif - embedded).mean() > 3
    assert np.array_equal(orbray.png("b.yaml", "--spp", 1)[:30], serif)


@needs_fonts
def test_the_embedded_font_supplies_what_a_font_file_lacks(orbray, ball):
    assert np.array_equal(ink(orbray, ball, "אב", "--font", FONTS / "DejaVuSerif.ttf"), ink(orbray, ball, "אב"))
    assert "lacks" not in orbray.said


@needs_fonts
def test_resuming_notices_another_font_of_the_same_name(orbray, ball):
    for name, is_kept in [("DejaVuSans.ttf", False), ("DejaVuSans.ttf", True), ("DejaVuSerif.ttf", False)]:
        (orbray.folder / "a.ttf").write_bytes((FONTS / name).read_bytes())
        said = orbray.run(ball, "--caption", "a", "--font", "a.ttf", "--resume", "-o", "a.png").stderr
        assert ("kept" in said) == is_kept


@needs_fonts
def test_a_bad_font_file_is_refused_by_name(orbray, ball):
    whole = (FONTS / "DejaVuSerif.ttf").read_bytes()
    assert "a.ttf: cannot open" in orbray.refusal(ball, "--font", "a.ttf")
    for content in (
        b"",
        b"<html>404</html>",
        whole[:400],
        whole[: len(whole) // 2],
        whole[:12] + random.Random(1).randbytes(9999),
    ):
        (orbray.folder / "a.ttf").write_bytes(content)
        said = orbray.refusal(ball, "--caption", "abc", "--font", "a.ttf")
        assert "a.ttf: " in said
        assert "truncated" in said


@pytest.mark.parametrize(
    "flags", [["--color-by", "x"], ["--legend"], ["--caption", "Grains"], ["--scale-length", 0.2], ["--tripod"]]
)
@pytest.mark.parametrize("background", ["transparent", "white"])
def test_annotations_get_a_plate_where_the_subject_fills_the_picture(orbray, dump, flags, background):
    look = ["--ortho", "--zoom", 5, "--radius", 1, "--shading", "flat", "--no-outline", "--spp", 1, "--text-size", 2]
    look += ["--colormap", "black,navy", "--no-legend", "--background", background]
    picture = orbray.png(dump, *look, *flags)
    is_light = picture[..., :3].min(axis=2) > 215
    rows, columns = np.nonzero(is_light)
    # Just inside its edge the plate is unbroken, which a halo is not.
    assert is_light[rows.min() + 1, columns.min() + 5 : columns.max() - 5].all()
    assert is_light[rows.min() + 5 : rows.max() - 5, columns.min() + 1].all()
    assert 0.005 < is_light.mean() < 0.25


def test_no_plate_lies_over_the_sky_beside_a_fitted_subject(orbray, dump):
    flags = ["--color-by", "x", "--caption", "a", "--background", "environment", "--sky", "studio", "--spp", 1]
    margin = orbray.png(dump, *flags)[:, 220:, :3]
    assert (margin.min(axis=2) > 215).mean() < 0.3
