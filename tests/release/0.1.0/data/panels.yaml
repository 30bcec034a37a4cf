grid: 2x1
layers: [{files: [ring.xyz, helix.pdb], style: spacefill}]
annotations: {labels: [a, b]}
