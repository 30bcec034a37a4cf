/* The values are those tabulated in the Atomic Simulation Environment 3.30 (ase.data), which credits:
 *   van der Waals radii   Bondi, J. Phys. Chem. 68, 441 (1964), and Mantina et al., J. Phys. Chem. A 113,
 *                         5806 (2009), among others; where that table has none, Alvarez, Dalton Trans. 42,
 *                         8617 (2013)
 *   covalent radii        Cordero et al., Dalton Trans. 2832 (2008)
 *   colours               Jmol
 * A radius that they lack is 2 angstrom. "X" is about the size of carbon, and is deep pink, as are the
 * elements that Jmol lacks.
 */
#include "model/elements.h"

#include "base/lines.h"
#include "base/memory.h"

static const Element elements[] = {
    {"X", 1.50F, 0.75F, 0xff1493},  {"H", 1.20F, 0.31F, 0xffffff},  {"He", 1.40F, 0.28F, 0xd9ffff},
    {"Li", 1.82F, 1.28F, 0xcc80ff}, {"Be", 1.53F, 0.96F, 0xc2ff00}, {"B", 1.92F, 0.84F, 0xffb5b5},
    {"C", 1.70F, 0.76F, 0x909090},  {"N", 1.55F, 0.71F, 0x3050f8},  {"O", 1.52F, 0.66F, 0xff0d0d},
    {"F", 1.47F, 0.57F, 0x90e050},  {"Ne", 1.54F, 0.58F, 0xb3e3f5}, {"Na", 2.27F, 1.66F, 0xab5cf2},
    {"Mg", 1.73F, 1.41F, 0x8aff00}, {"Al", 1.84F, 1.21F, 0xbfa6a6}, {"Si", 2.10F, 1.11F, 0xf0c8a0},
    {"P", 1.80F, 1.07F, 0xff8000},  {"S", 1.80F, 1.05F, 0xffff30},  {"Cl", 1.75F, 1.02F, 0x1ff01f},
    {"Ar", 1.88F, 1.06F, 0x80d1e3}, {"K", 2.75F, 2.03F, 0x8f40d4},  {"Ca", 2.31F, 1.76F, 0x3dff00},
    {"Sc", 2.58F, 1.70F, 0xe6e6e6}, {"Ti", 2.46F, 1.60F, 0xbfc2c7}, {"V", 2.42F, 1.53F, 0xa6a6ab},
    {"Cr", 2.45F, 1.39F, 0x8a99c7}, {"Mn", 2.45F, 1.39F, 0x9c7ac7}, {"Fe", 2.44F, 1.32F, 0xe06633},
    {"Co", 2.40F, 1.26F, 0xf090a0}, {"Ni", 1.63F, 1.24F, 0x50d050}, {"Cu", 1.40F, 1.32F, 0xc88033},
    {"Zn", 1.39F, 1.22F, 0x7d80b0}, {"Ga", 1.87F, 1.22F, 0xc28f8f}, {"Ge", 2.11F, 1.20F, 0x668f8f},
    {"As", 1.85F, 1.19F, 0xbd80e3}, {"Se", 1.90F, 1.20F, 0xffa100}, {"Br", 1.85F, 1.20F, 0xa62929},
    {"Kr", 2.02F, 1.16F, 0x5cb8d1}, {"Rb", 3.03F, 2.20F, 0x702eb0}, {"Sr", 2.49F, 1.95F, 0x00ff00},
    {"Y", 2.75F, 1.90F, 0x94ffff},  {"Zr", 2.52F, 1.75F, 0x94e0e0}, {"Nb", 2.56F, 1.64F, 0x73c2c9},
    {"Mo", 2.45F, 1.54F, 0x54b5b5}, {"Tc", 2.44F, 1.47F, 0x3b9e9e}, {"Ru", 2.46F, 1.46F, 0x248f8f},
    {"Rh", 2.44F, 1.42F, 0x0a7d8c}, {"Pd", 1.63F, 1.39F, 0x006985}, {"Ag", 1.72F, 1.45F, 0xc0c0c0},
    {"Cd", 1.58F, 1.44F, 0xffd98f}, {"In", 1.93F, 1.42F, 0xa67573}, {"Sn", 2.17F, 1.39F, 0x668080},
    {"Sb", 2.06F, 1.39F, 0x9e63b5}, {"Te", 2.06F, 1.38F, 0xd47a00}, {"I", 1.98F, 1.39F, 0x940094},
    {"Xe", 2.16F, 1.40F, 0x429eb0}, {"Cs", 3.43F, 2.44F, 0x57178f}, {"Ba", 2.68F, 2.15F, 0x00c900},
    {"La", 2.98F, 2.07F, 0x70d4ff}, {"Ce", 2.88F, 2.04F, 0xffffc7}, {"Pr", 2.92F, 2.03F, 0xd9ffc7},
    {"Nd", 2.95F, 2.01F, 0xc7ffc7}, {"Pm", 2.00F, 1.99F, 0xa3ffc7}, {"Sm", 2.90F, 1.98F, 0x8fffc7},
    {"Eu", 2.87F, 1.98F, 0x61ffc7}, {"Gd", 2.83F, 1.96F, 0x45ffc7}, {"Tb", 2.79F, 1.94F, 0x30ffc7},
    {"Dy", 2.87F, 1.92F, 0x1fffc7}, {"Ho", 2.81F, 1.92F, 0x00ff9c}, {"Er", 2.83F, 1.89F, 0x00e675},
    {"Tm", 2.79F, 1.90F, 0x00d452}, {"Yb", 2.80F, 1.87F, 0x00bf38}, {"Lu", 2.74F, 1.87F, 0x00ab24},
    {"Hf", 2.63F, 1.75F, 0x4dc2ff}, {"Ta", 2.53F, 1.70F, 0x4da6ff}, {"W", 2.57F, 1.62F, 0x2194d6},
    {"Re", 2.49F, 1.51F, 0x267dab}, {"Os", 2.48F, 1.44F, 0x266696}, {"Ir", 2.41F, 1.41F, 0x175487},
    {"Pt", 1.75F, 1.36F, 0xd0d0e0}, {"Au", 1.66F, 1.36F, 0xffd123}, {"Hg", 1.55F, 1.32F, 0xb8b8d0},
    {"Tl", 1.96F, 1.45F, 0xa6544d}, {"Pb", 2.02F, 1.46F, 0x575961}, {"Bi", 2.07F, 1.48F, 0x9e4fb5},
    {"Po", 1.97F, 1.40F, 0xab5c00}, {"At", 2.02F, 1.50F, 0x754f45}, {"Rn", 2.20F, 1.50F, 0x428296},
    {"Fr", 3.48F, 2.60F, 0x420066}, {"Ra", 2.83F, 2.21F, 0x007d00}, {"Ac", 2.80F, 2.15F, 0x70abfa},
    {"Th", 2.93F, 2.06F, 0x00baff}, {"Pa", 2.88F, 2.00F, 0x00a1ff}, {"U", 1.86F, 1.96F, 0x008fff},
    {"Np", 2.82F, 1.90F, 0x0080ff}, {"Pu", 2.81F, 1.87F, 0x006bff}, {"Am", 2.83F, 1.80F, 0x545cf2},
    {"Cm", 3.05F, 1.69F, 0x785ce3}, {"Bk", 3.40F, 2.00F, 0x8a4fe3}, {"Cf", 3.05F, 2.00F, 0xa136d4},
    {"Es", 2.70F, 2.00F, 0xb31fd4}, {"Fm", 2.00F, 2.00F, 0xb31fba}, {"Md", 2.00F, 2.00F, 0xb30da6},
    {"No", 2.00F, 2.00F, 0xbd0d87}, {"Lr", 2.00F, 2.00F, 0xc70066}, {"Rf", 2.00F, 2.00F, 0xcc0059},
    {"Db", 2.00F, 2.00F, 0xd1004f}, {"Sg", 2.00F, 2.00F, 0xd90045}, {"Bh", 2.00F, 2.00F, 0xe00038},
    {"Hs", 2.00F, 2.00F, 0xe6002e}, {"Mt", 2.00F, 2.00F, 0xeb0026}, {"Ds", 2.00F, 2.00F, 0xff1493},
    {"Rg", 2.00F, 2.00F, 0xff1493}, {"Cn", 2.00F, 2.00F, 0xff1493}, {"Nh", 2.00F, 2.00F, 0xff1493},
    {"Fl", 2.00F, 2.00F, 0xff1493}, {"Mc", 2.00F, 2.00F, 0xff1493}, {"Lv", 2.00F, 2.00F, 0xff1493},
    {"Ts", 2.00F, 2.00F, 0xff1493}, {"Og", 2.00F, 2.00F, 0xff1493},
};

const Element *element_find(const char *symbol) {
    for (size_t i = 0; i < COUNT_OF(elements); i++) {
        const char *known = elements[i].symbol;
        if (to_upper(symbol[0]) == known[0] && span_is(span_of(symbol), known)) {
            return &elements[i];
        }
    }
    return NULL;
}

const Element *element_by_number(int number) {
    return number >= 0 && (size_t)number < COUNT_OF(elements) ? &elements[number] : NULL;
}

ElementFamily element_family(const Element *element) {
    Span symbol = span_of(element->symbol);
    return span_among(symbol, "N O F S Cl Se Br Te I") ? FAMILY_ANION
           : span_among(symbol, "H B Si P Ge As")      ? FAMILY_CATION
           : span_is(symbol, "C")                      ? FAMILY_CARBON
           : span_among(symbol, "X He Ne Ar Kr Xe Rn") ? FAMILY_OTHER
                                                       : FAMILY_METAL;
}
