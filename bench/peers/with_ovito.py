"""Renders a shot with OVITO. The argument after it is the renderer: ospray, tachyon or visrtx."""

import math
import sys
from typing import Any

import ovito  # type: ignore
import shot
from ovito import io, vis

OCCLUSION_SAMPLES = 2
ROULETTE_DEPTH = 3
# Measured on one sphere: OVITO's matte material reflects 0.8 of its colour. Its Tachyon adds an ambient 0.3, and
# keeps a fifth of the direct light.
REFLECTANCE = 0.8
TACHYON_DIRECT = 0.2


def ospray(samples: int) -> Any:
    return vis.OSPRayRenderer(
        samples_per_pixel=samples,
        refinement_iterations=1,
        denoising_enabled=False,
        max_scattering_events=shot.BOUNCES,
        roulette_depth=ROULETTE_DEPTH,
        ambient_brightness=shot.DOME / REFLECTANCE,
        direct_light_intensity=math.pi * shot.KEY / REFLECTANCE,
        direct_light_angular_diameter=math.radians(shot.KEY_DEGREES),
    )


def tachyon(samples: int) -> Any:
    gain = (1 - shot.AMBIENT) / REFLECTANCE
    return vis.TachyonRenderer(
        antialiasing_samples=math.ceil(samples / OCCLUSION_SAMPLES),
        ambient_occlusion_samples=OCCLUSION_SAMPLES,
        ambient_occlusion_brightness=gain * shot.DOME,
        direct_light_intensity=gain * shot.KEY / TACHYON_DIRECT,
    )


def visrtx(samples: int) -> Any:
    return vis.VisRTXRenderer(
        samples_per_pixel=math.ceil(samples / OCCLUSION_SAMPLES),
        ambient_occlusion_samples=OCCLUSION_SAMPLES,
        denoising_enabled=False,
        ambient_light_radiance=shot.DOME / REFLECTANCE,
        direct_light_irradiance=shot.KEY / REFLECTANCE,
    )


def main() -> None:
    view = shot.from_arguments()
    renderer = {"ospray": ospray, "tachyon": tachyon, "visrtx": visrtx}[sys.argv[2]](view.samples)
    pipeline = io.import_file(view.file)
    data = pipeline.source.data
    if data.cell:
        data.cell.vis.enabled = False
    types = data.particles_.particle_types_
    for particle_type in types.types:
        kind = shot.KINDS[particle_type.name or str(particle_type.id)]
        editable = types.make_mutable(particle_type)
        editable.color, editable.radius = kind.srgb(), kind.radius
    pipeline.add_to_scene()
    ovito.scene.materials[0].shading_model = vis.Material.ShadingModel.Diffuse

    viewport = vis.Viewport(
        type=vis.Viewport.Type.Perspective,
        camera_pos=view.position,
        camera_dir=-view.axes()[2],
        fov=math.radians(view.fov),
    )
    right, up, back = shot.KEY_DIRECTION
    with shot.timed_render():
        picture = viewport.render_image(
            size=(view.width, view.height),
            renderer=renderer,
            light_latitude=math.asin(up),
            light_longitude=math.atan2(right, back),
        )
    picture.save(view.output, quality=80)  # zlib's level 1


if __name__ == "__main__":
    main()
