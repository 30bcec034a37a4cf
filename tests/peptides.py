"""Ideal proteins and nucleic acids for tests, built from bond lengths and angles, and written as PDB files."""

import numpy as np

HELIX, STRAND, COIL = (-57, -47), (-125, 122), (-70, 150)


def unit(vector):
    return vector / np.linalg.norm(vector)


def atom_after(a, b, c, length, angle, torsion):
    angle, torsion = np.radians([angle, torsion])
    along = unit(c - b)
    normal = unit(np.cross(b - a, along))
    aside = np.cos(torsion) * np.cross(normal, along) + np.sin(torsion) * normal
    return c + length * (np.sin(angle) * aside - np.cos(angle) * along)


def peptide(angles):
    """Alanines with those (phi, psi), each a dictionary of atoms."""
    n, ca, c = np.array([0.0, 0, 0]), np.array([1.458, 0, 0]), np.array([2.009, 1.422, 0])
    residues = []
    for (_, psi), (phi, _) in zip(angles, [*angles[1:], COIL], strict=True):
        o, cb = atom_after(n, ca, c, 1.231, 120.5, psi + 180), atom_after(c, n, ca, 1.53, 110.5, -122.5)
        residues.append({"N": n, "CA": ca, "C": c, "O": o, "CB": cb})
        next_n = atom_after(n, ca, c, 1.329, 116.2, psi)
        next_ca = atom_after(ca, c, next_n, 1.458, 121.7, 180)
        n, ca, c = next_n, next_ca, atom_after(c, next_n, next_ca, 1.525, 111.2, phi)
    return residues


def moved(residues, matrix, shift):
    return [{name: matrix @ point + shift for name, point in residue.items()} for residue in residues]


def along_x(residues):
    """With the chain's axis along x through the origin, and its middle carbonyl toward z."""
    alphas = np.array([residue["CA"] for residue in residues])
    bends = alphas[:-2] + alphas[2:] - 2 * alphas[1:-1]
    axis = np.linalg.svd(bends)[2][-1] if np.ptp(alphas) < 2 * len(alphas) else unit(alphas[-2] - alphas[0])
    axis *= np.sign(axis @ (alphas[-1] - alphas[0]))
    middle = residues[len(residues) // 2]
    y = unit(np.cross(middle["O"] - middle["C"], axis))
    matrix = np.array([axis, y, np.cross(axis, y)])
    return moved(residues, matrix, -matrix @ alphas.mean(0))


def sheet(parallel):
    """Two strands of eight residues in the plane y = 0, side by side along z."""
    first = along_x(peptide([STRAND] * 8))
    if parallel:
        return first, moved(first, np.eye(3), [0, 0, 4.8])
    turned = moved(first, np.diag([-1, 1, -1]), 0)
    wanted = first[4]["O"] + [0, 0, 2.9]
    return first, moved(turned, np.eye(3), wanted - turned[4]["N"])


def atom_line(serial, name, residue, chain, number, point, record="ATOM"):
    x, y, z = point
    element = name if name == residue else name[0]
    return (
        f"{record:6}{serial:5} {name if name == residue else ' ' + name:4} {residue:>3} {chain}{number:4}    "
        f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00          {element:>2}\n"
    )


def pdb(*chains, residue="ALA", without=()):
    """Chains A, B and so on, each numbered from 1, but for the numbers in `without`."""
    atoms = [
        (name, residue, letter, number, point)
        for letter, chain in zip("ABCD", chains, strict=False)
        for number, named in enumerate(chain, 1)
        for name, point in named.items()
        if number not in without
    ]
    return "".join(atom_line(serial, *atom) for serial, atom in enumerate(atoms, 1))
