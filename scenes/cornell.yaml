# The Cornell box, with the round measures that "Ray Tracing: The Next Week" gives it.
version: 2
up: y
camera: {position: [278, 278, -800], look_at: [278, 278, 0], fov: 40}
environment: {color: black}
background: environment
lights:
  - {type: area, position: [278, 554, 279.5], look_at: [278, 0, 279.5], width: 130, height: 105, strength: 15}
layers:
  - material: diffuse
    color: &white [0.73, 0.73, 0.73]
    quads:
      - {corner: [555, 0, 0], u: [0, 555, 0], v: [0, 0, 555], color: [0.12, 0.45, 0.15]}
      - {corner: [0, 0, 0], u: [0, 555, 0], v: [0, 0, 555], color: [0.65, 0.05, 0.05]}
      - {corner: [0, 0, 0], u: [555, 0, 0], v: [0, 0, 555]}
      - {corner: [0, 555, 0], u: [555, 0, 0], v: [0, 0, 555]}
      - {corner: [0, 0, 555], u: [555, 0, 0], v: [0, 555, 0]}
  - boxes: [{from: [0, 0, 0], to: [165, 330, 165]}]
    material: diffuse
    color: *white
    rotate: [0, 1, 0, 15]
    translate: [265, 0, 295]
  - boxes: [{from: [0, 0, 0], to: [165, 165, 165]}]
    material: diffuse
    color: *white
    rotate: [0, 1, 0, -18]
    translate: [130, 0, 65]
render: {size: [800, 800], spp: 1024, max_bounces: 24}
