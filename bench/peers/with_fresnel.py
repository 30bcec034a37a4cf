"""Renders a shot with fresnel's path tracer."""

import math

import fresnel  # type: ignore
import numpy as np
import shot
from PIL import Image  # type: ignore

LIGHT_SAMPLES = 4
# fresnel finds a light only by bouncing into it, so a narrow key would cost it many times the samples.
KEY_HALF_ANGLE = math.radians(45)
# Its rays start a fixed distance from a surface. Seen from hundreds of units away, spheres shadow themselves.
CAMERA_DISTANCE = 5


def main() -> None:
    view = shot.from_arguments()
    middle = np.array(view.look_at, np.float32)
    scale = CAMERA_DISTANCE / math.dist(view.position, view.look_at)
    scene = fresnel.Scene(fresnel.Device(mode="cpu"))
    for name, centres in shot.read(view.file).items():
        kind = shot.KINDS[name]
        material = fresnel.material.Material(color=kind.linear(), roughness=1, specular=0)
        fresnel.geometry.Sphere(
            scene, position=(centres - middle) * scale, radius=kind.radius * scale, material=material
        )

    scene.camera = fresnel.camera.Perspective(
        position=(view.position - middle) * scale, look_at=(0, 0, 0), up=(0, 0, 1)
    )
    scene.camera.vertical_field_of_view = math.radians(view.fov)
    # A light's radiance is its colour over sin(theta), and a cone gives a surface sin(theta)^2 of its radiance.
    key = shot.KEY / math.sin(KEY_HALF_ANGLE)
    scene.lights = [
        fresnel.light.Light(direction=(0, 0, 1), color=[shot.DOME] * 3, theta=math.pi),
        fresnel.light.Light(direction=shot.KEY_DIRECTION, color=[key] * 3, theta=KEY_HALF_ANGLE),
    ]

    tracer = fresnel.tracer.Path(scene.device, view.width, view.height)
    tracer.seed = view.seed
    with shot.timed_render():
        picture = tracer.sample(scene, math.ceil(view.samples / LIGHT_SAMPLES), light_samples=LIGHT_SAMPLES)
    Image.fromarray(picture[:]).save(view.output, compress_level=1)


if __name__ == "__main__":
    main()
