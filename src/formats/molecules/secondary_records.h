/* The helices and strands that a file lists, as ranges of residues, and the column `ss` that they make. */
#ifndef ORBRAY_FORMATS_MOLECULES_SECONDARY_RECORDS_H
#define ORBRAY_FORMATS_MOLECULES_SECONDARY_RECORDS_H

#include "formats/molecules/cif.h"
#include "model/secondary.h"

typedef struct ResidueKey {
    uint32_t chain; /* as `chains` numbers them */
    char insertion; /* 0 if there is none */
    double number;
} ResidueKey;

typedef struct SecondaryRange {
    ResidueKey ends[2];
    Secondary kind;
} SecondaryRange;

/* Starts zeroed. */
typedef struct SecondaryRecords {
    SecondaryRange *ranges;
    size_t count, capacity;
    Labels chains;
    bool by_label; /* they name residues by mmCIF's label_ items, and not as the authors do */
} SecondaryRecords;

/* Takes the line if it is HELIX or SHEET. A record that cannot be understood is passed over, since the atoms
 * do not depend on it. */
bool secondary_records_read_pdb(SecondaryRecords *records, Span line, orbray_error *error);

/* Takes the rows of the present category if it is struct_conf or struct_sheet_range. */
bool secondary_records_read_cif(SecondaryRecords *records, Cif *cif, orbray_error *error);

/* Adds the columns `ss` and SECONDARY_RECORD_COLUMN, unless no record fits the particles. */
bool secondary_records_apply(const SecondaryRecords *records, const Reader *reader, Particles *particles,
                             orbray_error *error);

void secondary_records_free(SecondaryRecords *records);

#endif
