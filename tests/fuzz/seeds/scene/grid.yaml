grid: 2x1
shading: flat
annotations: {legend: true, labels: [one, "{frame}"]}
layers: [{files: [a.xyz, "r*1/a.xyz"], color_by: chain, colormap: "navy,white,crimson"}]
