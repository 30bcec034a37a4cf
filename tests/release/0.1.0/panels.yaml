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
  - files:
      - {file: data/ring.xyz}
      - {file: data/helix.pdb}
    wrap: false
    replicate: [1, 1, 1]
    cell: false
    style: spacefill
    radius: vdw
    radius_scale: 1
    color_by: element
shading: lit
outline:
  show: false
grid: [2, 1]
annotations:
  colorbar: false
  legend: false
  scale_bar: false
  tripod: false
  labels:
    - {text: a}
    - {text: b}
  text_size: 1
camera:
  view: [0, 90]
  orthographic: true
  zoom: 1
up: [0, 0, 1]
environment:
  color: [0.65, 0.65, 0.65]
  strength: 1
  rotation: 0
background: transparent
floor: none
lights:
  - {type: sun, direction: [-0.5, 0.6, 0.62], space: camera, color: "#ffffff", strength: 0.55, angle: 17}
