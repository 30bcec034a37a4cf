# A metal sphereflake of 7,381 spheres, coloured by level. generate.py writes its file.
version: 1
camera: {view: [24, 26], fov: 26, zoom: 0.9}
environment: {file: ../assets/studio.hdr, strength: 1.3}
lights: []
planes: [{point: [0, 0, -1], color: [0.42, 0.46, 0.52]}]
layers:
  - {file: sphereflake.ply, material: {type: metal, roughness: 0.12}}
render: {size: [1000, 1000], spp: 512}
