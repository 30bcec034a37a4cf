frame: -1
camera: {view: [30, 25], zoom: 1.5, orthographic: true}
clip: [[0, 0, 1, 8]]
slab: [[1, 0, 0, -2, 20]]
outline: {show: true, width: 2, color: black}
annotations: {colorbar: true, scale_bar: true, unit: nm, tripod: true, caption: "t = {time}", size: 1.2}
layers:
  - {file: a.xyz, wrap: true, replicate: 2x1x2, select: z < 12, cell: true, color_by: x + 2, colormap: magma_r,
     range: "1:9", log: true, radius: vdw, radius_scale: 0.5}
  - {file: a.xyz, format: xyz, style: ball-and-stick, bonds: distance, bond_cutoff: 2, bond_radius: 0.1,
     type_by: element, types: [{name: O, color: red, radius: 0.4, material: metal}]}
  - {file: a.xyz, topology: run1/a.xyz, material_by: type, materials: [glossy, diffuse, metal, glass], radius: 1}
