version: 1
render:
  size: [96, 72]
  spp: 8
  denoise: false
  passes: none
  seed: 0
  max_bounces: 12
  roulette: true
  clamp: false
  filter: gaussian
  exposure: 0
layers:
  - file: ../data/sto.xyz
    wrap: false
    replicate: [2, 2, 2]
    cell: false
    style: ball-and-stick
    bonds: distance
    bond_radius: 0.13
    radius: vdw
    radius_scale: 0.25
    color_by: element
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
  view: [-4, 12]
  fov: 15
  orthographic: false
  zoom: 1
up: [-0.8, 0.54, 0.26]
environment:
  color: [0.65, 0.65, 0.65]
  strength: 1
  rotation: 0
background: transparent
floor: none
lights:
  - {type: sun, direction: [-0.5, 0.6, 0.62], space: camera, color: "#ffffff", strength: 0.55, angle: 17}
