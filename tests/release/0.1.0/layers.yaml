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
  - file: data/helix.pdb
    wrap: false
    replicate: [1, 1, 1]
    cell: false
    style: sticks
    bonds: distance
    bond_radius: 0.2
    radius: vdw
    radius_scale: 1
    color_by: element
  - file: data/helix.pdb
    wrap: false
    replicate: [1, 1, 1]
    select: "element == O"
    cell: false
    style: spacefill
    radius: vdw
    radius_scale: 1
    color_by: element
    material: {opacity: 0.4}
  - file: data/ring.xyz
    wrap: false
    replicate: [1, 1, 1]
    cell: false
    style: ball-and-stick
    bonds: distance
    bond_radius: 0.13
    radius: vdw
    radius_scale: 0.25
    color: "#008080"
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
  view: [117, 12]
  fov: 15
  orthographic: false
  zoom: 1
up: [-0.33, -0.02, -0.95]
environment:
  color: [0.65, 0.65, 0.65]
  strength: 1
  rotation: 0
background: transparent
floor: none
lights:
  - {type: sun, direction: [-0.5, 0.6, 0.62], space: camera, color: "#ffffff", strength: 0.55, angle: 17}
