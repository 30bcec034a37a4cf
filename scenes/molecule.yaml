# An ideal alpha helix, with van der Waals radii and element colours. generate.py writes its file.
version: 1
camera: {zoom: 0.92}
background: white
layers:
  - {file: helix.pdb, color_by: element, material: {type: glossy, roughness: 0.3}}
render: {size: [1280, 720], spp: 256}
