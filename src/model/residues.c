/* The names are those of the Protein Data Bank's chemical components, and of the residue libraries of AMBER,
 * CHARMM, GROMOS, OPLS, GLYCAM and Martini. Where two sources give one name to different things, the commoner
 * use wins. */
#include "model/residues.h"

#include "base/memory.h"

/* The twenty, then their states of protonation and bonding. */
static const char AMINO_ACIDS[] =
    "ALA ARG ASN ASP CYS GLN GLU GLY HIS ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL HYP ORN DAB "
    "HID HIE HIP CYX CYM CYN ASH GLH LYN LYP "                                    /* AMBER */
    "HSD HSE HSP ASPP GLUP LSN "                                                  /* CHARMM */
    "HISA HISB HISD HISE HISH HISP HIS1 HIS2 ARGN ASN1 ASP1 ASPH GLUH LYSH LYSN " /* GROMOS and OPLS */
    "CYSH CYS1 CYS2 PHEH PHEU TRPH TRPU TYRH TYRU PGLU HIH";

static const struct {
    ResidueKind kind;
    const char *names;
} TABLE[] = {
    {RESIDUE_WATER,
     "HOH DOD WAT H2O D2O OHH SOL SOLV WATER TIP TIP2 TIP3 TIP4 TIP5 TIP3P TIP4P TIP5P TP3 TP4 TP5 TP3M "
     "TP4E T3P T4P T5P T3H T4E HO4 HO5 H2OE SPC SPCE SPE SPF OPC OPC3 OP3 FB3 FB4 PL3 SWM4 SWM6"},
    {RESIDUE_WATER, "W WF WN PW SW TW"}, /* Martini */
    {RESIDUE_PROTEIN, AMINO_ACIDS},
    {RESIDUE_PROTEIN, "ACE NME NMA NAC NHE NH2 CT3 FOR FVA ALAD"}, /* caps */
    {RESIDUE_PROTEIN,
     "UNK ASX GLX MSE SEC PYL SEP TPO PTR TYS S1P T1P Y1P MLY MLZ M3L ALY KCX LLP CSO CSD CME CSS "
     "CSX OCS CAS SMC PCA CGU FME AIB ABU NLE NVA SAR MLE MVA BMT HIC MEBMT MELEU MEVAL"},
    {RESIDUE_PROTEIN, "DAL DAR DSG DAS DCY DGN DGL DHI DIL DLE DLY MED DPN DPR DSN DTH DTR DTY DVA DALA"},
    {RESIDUE_NUCLEIC, "A C G U T I DA DC DG DT DU DI RA RC RG RU ADE CYT GUA THY URA DADE DCYT DGUA DTHY"},
    {RESIDUE_NUCLEIC,
     "DA3 DA5 DAN DC3 DC5 DCN DG3 DG5 DT3 DT5 DTN RA3 RA5 RAN RC3 RC5 RCN RG3 RG5 RGN RU3 RU5 "
     "RUN A3 A5 C3 C5 G3 G5 U3 U5"}, /* AMBER's ends of a strand */
    {RESIDUE_NUCLEIC,
     "PSU H2U 5MU 4SU OMU UR3 5BU BRU 5MC 5CM OMC 4OC CBR 1MA 2MA 6MA MA6 A2M 1MG 2MG 7MG M2G "
     "OMG 8OG YYG"},
    {RESIDUE_ION, "ION IB+ OH NH4 SO4 SO42- PO4 NO3 CO3"},           /* besides those of one known element */
    {RESIDUE_LIPID, "CHOL CHL1 CHL CLR CHS Y01 ERG ERGO SITO STIG"}, /* sterols */
    {RESIDUE_LIPID,
     "PSM SSM ASM BSM LSM NSM OSM CER CER1 CER2 CER3 DPCE CDL CDL0 CDL1 CDL2 TOCL TOCL1 TOCL2 TMCL "
     "PVCL2 POP1 POP2 POP3 PIP2 PIP3 DPG1 DPG3 MGDG DGDG SQDG DOTAP TRIO PALM OLEO STEA DPC SDS"},
    {RESIDUE_LIPID, "PC PE PS PGR PGS PH- SPM PA OL MY ST SA LAL DHA"}, /* AMBER's heads and tails */
    {RESIDUE_LIPID, "POP DPP DOP POV PCW PC1 PEE PEF PGV PGW LHG 3PE OLA OLB OLC PLM"},
    {RESIDUE_SUGAR, "NAG NDG NGA A2G MAN BMA GLC BGC GAL GLA FUC FUL SIA XYS XYP FRU GCU IDS SGN SUC TRE "
                    "AGLC BGLC AMAN BMAN AGAL BGAL AFUC BFUC BXYL ANE5 AGLCN BGLCN "        /* CHARMM */
                    "GLCA GLCB GALA GALB MANA MANB "                                        /* GROMOS */
                    "0GA 0GB 4GA 4GB 0MA 0MB 2MA VMA VMB 0YB 4YB UYB 0LB 3LB 6LB 0SA 0FA"}, /* GLYCAM */
    {RESIDUE_MARKER, "DUM"},
};

/* Ions whose residue is named after the element, with or without its charge. */
static const char ION_SYMBOLS[] =
    "LI NA K RB CS MG CA SR BA AL CR MN FE CO NI CU ZN AG CD PT AU HG TL PB LA EU GD "
    "TB YB F CL BR I";

static const char *const ION_NAMES[][2] = {
    {"LIT", "Li"}, {"SOD", "Na"}, {"POT", "K"}, {"RUB", "Rb"}, {"CES", "Cs"}, {"CAL", "Ca"},
    {"BAR", "Ba"}, {"CLA", "Cl"}, {"IOD", "I"}, {"ZNM", "Zn"}, {"3CO", "Co"},
};

static const char *const COFACTORS[][2] = {
    {"B12 B1M B1Z CNC COB COH NCO", "CO"},
    {"F43 HNI NFU NFV", "NI"},
    {"CUA CUB CUZ C2O", "CU"},
    {"OEC OEX", "CA"},
};

const Element *residue_ion(Span name) {
    for (size_t i = 0; i < COUNT_OF(ION_NAMES); i++) {
        if (span_is(name, ION_NAMES[i][0])) {
            return element_find(ION_NAMES[i][1]);
        }
    }
    /* A charge is written as in NA+, ZN2 and CA2+. CO2 and CO3 are molecules. */
    Span symbol = name;
    symbol.end -= symbol.end > symbol.begin && (symbol.end[-1] == '+' || symbol.end[-1] == '-');
    symbol.end -= span_length(symbol) == 3 && is_digit(symbol.end[-1]) && !span_among(name, "CO2 CO3");
    char letters[3] = "";
    if (!span_among(symbol, ION_SYMBOLS)) {
        return NULL;
    }
    memcpy(letters, symbol.begin, span_length(symbol));
    return element_find(letters);
}

const char *residue_metals(Span name) {
    for (size_t i = 0; i < COUNT_OF(COFACTORS); i++) {
        if (span_among(name, COFACTORS[i][0])) {
            return COFACTORS[i][1];
        }
    }
    return "";
}

/* AMBER puts N or C before the name of the amino acid at each end of a chain. */
static bool is_terminal_amino_acid(Span name) {
    return span_length(name) > 3 && (span_starts(name, "N") || span_starts(name, "C")) &&
           span_among((Span){name.begin + 1, name.end}, AMINO_ACIDS);
}

/* A phospholipid has a letter for each tail, or D and one letter for two alike, and then two for its head.
 * CHARMM adds the places of an inositol's phosphates. */
static bool is_phospholipid(Span name) {
    return span_length(name) >= 4 && span_among((Span){name.begin, name.begin + 1}, "D L O P S Y") &&
           is_letter(name.begin[1]) && (span_length(name) == 4 || is_digit(name.begin[4])) &&
           span_among((Span){name.begin + 2, name.begin + 4}, "PC PE PG PS PA PI SM");
}

ResidueKind residue_kind(Span name) {
    for (size_t i = 0; i < COUNT_OF(TABLE); i++) {
        if (span_among(name, TABLE[i].names)) {
            return TABLE[i].kind;
        }
    }
    return residue_ion(name)              ? RESIDUE_ION
           : is_terminal_amino_acid(name) ? RESIDUE_PROTEIN
           : is_phospholipid(name)        ? RESIDUE_LIPID
                                          : RESIDUE_OTHER;
}
