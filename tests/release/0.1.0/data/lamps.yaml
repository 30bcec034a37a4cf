camera: {view: [20, 30]}
environment: {color: [0.01, 0.01, 0.02]}
lights: []
background: black
planes: [{point: [0, 0, 0]}]
layers:
  - {file: run.dump, material: diffuse, color: white, select: z < 1, cell: false}
  - material: {type: emissive, strength: 20}
    spheres: [[1, 1, 1.8, 0.2, 1, 0.5, 0.1], [3, 2, 1.6, 0.25, 0.1, 0.4, 1]]
