layers:
  - {file: helix.pdb, style: sticks}
  - {file: helix.pdb, select: element == O, style: spacefill, material: {opacity: 0.4}}
  - {file: ring.xyz, style: ball-and-stick, color: teal}
