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
  - wrap: false
    replicate: [1, 1, 1]
    cell: false
    style: spacefill
    radius: radius
    radius_scale: 1
    color: "#ffd700"
    material: {type: metal}
    spheres:
      - {center: [-1.5, 0.5, 0.8], radius: 0.8}
  - wrap: false
    replicate: [1, 1, 1]
    cell: false
    style: spacefill
    radius: radius
    radius_scale: 1
    material: {type: diffuse}
    spheres:
      - {center: [1.6, 0.8, 0.7], radius: 0.7, color: [0.8, 0.1, 0.1]}
  - wrap: false
    replicate: [1, 1, 1]
    cell: false
    style: spacefill
    radius: radius
    radius_scale: 1
    color: "#ffffff"
    material: {type: glass}
    spheres:
      - {center: [0.2, -1, 0.7], radius: 0.7}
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
  position: [0, -8, 3]
  look_at: [0, 0, 0.7]
  fov: 28
  orthographic: false
  zoom: 1
  aperture: 0.1
up: [0, 0, 1]
environment:
  color: "#ffffff"
  gradient: {top: [0.1, 0.15, 0.3], horizon: [0.4, 0.35, 0.3]}
  strength: 1
  rotation: 0
background: environment
floor: none
lights:
  - {type: sun, direction: [1, -1, 2], space: world, color: "#f5deb3", strength: 0.6, angle: 8}
planes:
  - {point: [0, 0, 0], color: [0.75, 0.75, 0.75], checker: {size: 0.8}, material: {type: glossy, roughness: 0.3}}
