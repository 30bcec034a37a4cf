#include "model/residues.h"

#include "base/lines.h"

const char *const RESIDUE_KIND_NAMES[RESIDUE_OTHER] = {"water", "protein", "nucleic"};

/* The Protein Data Bank's names, and those of the common force fields. */
static const char *const NAMES[RESIDUE_OTHER] = {
    "HOH DOD WAT H2O SOL TIP TIP3 TIP4 TIP5 T3P T4P SPC SPCE OPC",
    "ALA ARG ASN ASP CYS GLN GLU GLY HIS ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL MSE SEC PYL UNK ACE NME "
    "HSD HSE HSP HID HIE HIP HISD HISE HISH CYX CYM ASH GLH LYN DAL DLE DVA",
    "A C G U T I DA DC DG DT DU DI RA RC RG RU ADE CYT GUA THY URA DA3 DA5 DC3 DC5 DG3 DG5 DT3 DT5"};

ResidueKind residue_kind(const char *name) {
    ResidueKind kind = RESIDUE_WATER;
    while (kind < RESIDUE_OTHER && !span_among(span_of(name), NAMES[kind])) {
        kind++;
    }
    return kind;
}

bool residue_is_polymer(const char *name) {
    ResidueKind kind = residue_kind(name);
    return kind == RESIDUE_PROTEIN || kind == RESIDUE_NUCLEIC;
}
