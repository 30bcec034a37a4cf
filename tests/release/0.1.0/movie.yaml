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
    cell: true
    style: spacefill
    radius: radius
    radius_scale: 1
    color_by: type
    colormap: okabe-ito
frames: "0:2"
shading: lit
outline:
  show: false
annotations:
  colorbar: false
  legend: true
  scale_bar: false
  tripod: false
  text_size: 1
camera:
  view: [30, 25]
  fov: 15
  orthographic: false
  zoom: 1
up: [0, 0, 1]
environment:
  color: [0.65, 0.65, 0.65]
  strength: 1
  rotation: 0
background: "#ffffff"
floor: none
movie:
  between: 1
  keyframes:
    - {frame: 0, camera: {view: [0, 20]}, clip: [{normal: [0, -1, 0], distance: 0}]}
    - {frame: 2, camera: {view: [60, 40], zoom: 1.2}, clip: [{normal: [0, -1, 0], distance: -1.5}]}
lights:
  - {type: sun, direction: [-0.5, 0.6, 0.62], space: camera, color: "#ffffff", strength: 0.55, angle: 17}
