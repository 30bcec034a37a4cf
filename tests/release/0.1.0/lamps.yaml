version: 1
render:
  size: [96, 72]
  spp: 64
  denoise: false
  passes: none
  seed: 0
  max_bounces: 12
  roulette: true
  clamp: false
  filter: gaussian
  exposure: 0
layers:
  - file: data/run.dump
    wrap: false
    replicate: [1, 1, 1]
    select: "z < 1"
    cell: false
    style: spacefill
    radius: radius
    radius_scale: 1
    color: "#ffffff"
    material: {type: diffuse}
  - wrap: false
    replicate: [1, 1, 1]
    cell: false
    style: spacefill
    radius: radius
    radius_scale: 1
    material: {type: emissive, strength: 20}
    spheres:
      - {center: [1, 1, 1.8], radius: 0.2, color: [1, 0.5, 0.1]}
      - {center: [3, 2, 1.6], radius: 0.25, color: [0.1, 0.4, 1]}
shading: lit
outline:
  show: false
annotations:
  colorbar: false
  legend: false
  scale_bar: false
  tripod: false
  text_size: 1
camera:
  view: [20, 30]
  fov: 15
  orthographic: false
  zoom: 1
up: [0, 0, 1]
environment:
  color: [0.01, 0.01, 0.02]
  strength: 1
  rotation: 0
background: "#000000"
floor: none
lights: []
planes:
  - {point: [0, 0, 0], color: [0.75, 0.75, 0.75]}
