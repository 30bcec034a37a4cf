/* A record covers the residues that stand between its two ends in the file. Their numbers need not rise, as
 * they do not in a fusion protein or among insertion codes. Only where the file lacks an end do the numbers
 * say which residue takes its place. */
#include "formats/molecules/secondary_records.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "formats/molecules/pdb_serials.h"
#include "model/sites.h"

/* DSSP's helices do not include that of polyproline, which PDB and mmCIF give this class. */
#define POLYPROLINE_CLASS "10"

typedef struct EndText {
    Span chain, number, insertion;
} EndText;

static bool add_range(SecondaryRecords *records, Secondary kind, const EndText ends[2], orbray_error *error) {
    SecondaryRange range = {.kind = kind};
    for (int i = 0; i < 2; i++) {
        ResidueKey *key = &range.ends[i];
        const EndText *end = &ends[i];
        if (!counter_next(&(Counter){.width = 4}, end->number, &key->number) || !isfinite(key->number)) {
            return true;
        }
        key->insertion = (char)(span_length(end->insertion) ? *end->insertion.begin : 0);
        if (!labels_intern(&records->chains, end->chain, &key->chain, error)) {
            return false;
        }
    }
    if (!array_reserve(&records->ranges, &records->capacity, records->count + 1, sizeof range, error)) {
        return false;
    }
    records->ranges[records->count++] = range;
    return true;
}

/* `chain` and `number` are columns. The one before the chain's is for a chain of two letters. */
static EndText pdb_end(Span line, size_t chain, size_t number) {
    return (EndText){span_columns(line, chain - 1, chain), span_columns(line, number, number + 3),
                     span_columns(line, number + 4, number + 4)};
}

bool secondary_records_read_pdb(SecondaryRecords *records, Span line, orbray_error *error) {
    if (span_starts(line, "HELIX ") && !span_is(span_columns(line, 39, 40), POLYPROLINE_CLASS)) {
        return add_range(records, SECONDARY_HELIX, (EndText[]){pdb_end(line, 20, 22), pdb_end(line, 32, 34)},
                         error);
    }
    return !span_starts(line, "SHEET ") ||
           add_range(records, SECONDARY_STRAND, (EndText[]){pdb_end(line, 22, 23), pdb_end(line, 33, 34)},
                     error);
}

/* `end` is "beg" or "end". */
static EndText cif_end(const Cif *cif, const char *end, bool by_label) {
    char items[3][32];
    snprintf(items[0], sizeof items[0], "%s_%s_asym_id", end, by_label ? "label" : "auth");
    snprintf(items[1], sizeof items[1], "%s_%s_seq_id", end, by_label ? "label" : "auth");
    snprintf(items[2], sizeof items[2], "pdbx_%s_PDB_ins_code", end);
    return (EndText){cif_named(cif, items[0]), cif_named(cif, items[1]),
                     by_label ? span_of("") : cif_named(cif, items[2])};
}

/* struct_conf also lists turns and bends, and the helices of nucleic acids, whose types end in _N. */
static Secondary kind_of_conformation(const Cif *cif) {
    Span type = cif_named(cif, "conf_type_id");
    bool is_helix = span_starts(type, "HELX") && !span_is((Span){type.end - 2, type.end}, "_N") &&
                    !span_among(type, "HELX_LH_PP_P HELX_RH_PP_P") &&
                    !span_is(cif_named(cif, "pdbx_PDB_helix_class"), POLYPROLINE_CLASS);
    return is_helix ? SECONDARY_HELIX : span_is(type, "STRN") ? SECONDARY_STRAND : SECONDARY_COIL;
}

static bool add_cif_row(SecondaryRecords *records, const Cif *cif, Secondary kind, orbray_error *error) {
    if (records->count == 0) {
        EndText first = cif_end(cif, "beg", false);
        records->by_label = span_length(first.chain) == 0 || span_length(first.number) == 0;
    }
    EndText ends[2] = {cif_end(cif, "beg", records->by_label), cif_end(cif, "end", records->by_label)};
    return kind == SECONDARY_COIL || add_range(records, kind, ends, error);
}

bool secondary_records_read_cif(SecondaryRecords *records, Cif *cif, orbray_error *error) {
    bool is_sheet = span_is(span_of(cif->category), "struct_sheet_range");
    for (bool found = is_sheet || span_is(span_of(cif->category), "struct_conf"); found;) {
        if (!cif_next_row(cif, &found, error) ||
            (found &&
             !add_cif_row(records, cif, is_sheet ? SECONDARY_STRAND : kind_of_conformation(cif), error))) {
            return false;
        }
    }
    return true;
}

/* The run of rows of one residue. */
typedef struct Residue {
    ResidueKey key;
    uint32_t first_row, end_row;
    uint32_t original; /* the first residue with its key, which is itself unless the file has copies */
    uint32_t reach;    /* the last residue of the longest record that starts here */
    uint32_t record;   /* from 1, the record that starts here, and in the end the one that covers it */
} Residue;

typedef struct Marking {
    const SecondaryRecords *records;
    Residue *residues; /* in the file's order */
    size_t count, capacity;
    Residue *sorted; /* the originals, by key */
    size_t sorted_count;
} Marking;

static int compare_keys(const ResidueKey *a, const ResidueKey *b) {
    return a->chain != b->chain     ? (a->chain < b->chain ? -1 : 1)
           : a->number != b->number ? (a->number < b->number ? -1 : 1)
                                    : a->insertion - b->insertion;
}

static int by_key_then_row(const void *a, const void *b) {
    const Residue *x = a;
    const Residue *y = b;
    int order = compare_keys(&x->key, &y->key);
    return order ? order : (x->first_row > y->first_row) - (x->first_row < y->first_row);
}

/* Lists the residues that could be amino acids of the records' chains. */
static bool list_residues(Marking *marking, const Sites *sites, orbray_error *error) {
    const Particles *particles = sites->particles;
    bool by_label = marking->records->by_label;
    const Column *chains = particles_labels(particles, by_label ? "segment" : "chain");
    const Column *insertions = particles_labels(particles, "insertion");
    const Column *labelled = by_label ? particles_find(particles, "label_seq_id") : NULL;
    const Column *numbers = labelled && labelled->type != COLUMN_LABEL ? labelled : sites->numbers;
    for (uint32_t row = 0, end; row < particles->count; row = end) {
        for (end = row + 1; end < particles->count && sites_share_residue(sites, row, end) &&
                            column_label_index(chains, row) == column_label_index(chains, end) &&
                            column_label_index(insertions, row) == column_label_index(insertions, end);) {
            end++;
        }
        ResidueKey key = {.number = column_value(numbers, row),
                          .insertion = (char)(by_label ? 0 : column_label(insertions, row)[0])};
        ResidueKind kind = site_kind(sites, row);
        if ((kind != RESIDUE_PROTEIN && kind != RESIDUE_OTHER) || isnan(key.number) ||
            !labels_find(&marking->records->chains, column_label(chains, row), &key.chain)) {
            continue;
        }
        if (!array_reserve(&marking->residues, &marking->capacity, marking->count + 1, sizeof(Residue),
                           error)) {
            return false;
        }
        marking->residues[marking->count] =
            (Residue){.key = key, .first_row = row, .end_row = end, .original = (uint32_t)marking->count};
        marking->count++;
    }
    return true;
}

/* A residue with the key of an earlier one is a copy if it has its name too. Otherwise it is a ligand. */
static bool sort_residues(Marking *marking, const Sites *sites, orbray_error *error) {
    Residue *sorted = marking->sorted = array_new(marking->count, sizeof(Residue), error);
    if (!sorted || marking->count == 0) {
        return sorted != NULL;
    }
    memcpy(sorted, marking->residues, marking->count * sizeof *sorted);
    qsort(sorted, marking->count, sizeof *sorted, by_key_then_row);
    size_t kept = 1;
    for (size_t i = 1; i < marking->count; i++) {
        if (compare_keys(&sorted[kept - 1].key, &sorted[i].key) != 0) {
            sorted[kept++] = sorted[i];
        } else if (column_label_index(sites->residues, sorted[i].first_row) ==
                   column_label_index(sites->residues, sorted[kept - 1].first_row)) {
            marking->residues[sorted[i].original].original = sorted[kept - 1].original;
        }
    }
    marking->sorted_count = kept;
    return true;
}

/* The residue at one end of a range or, if the file lacks it, the nearest within. NULL if there is none. */
static const Residue *find_end(const Marking *marking, const SecondaryRange *range, int end) {
    size_t low = 0; /* becomes the number of residues before the first end, or up to the second */
    for (size_t high = marking->sorted_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_keys(&marking->sorted[middle].key, &range->ends[end]) < end) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (end ? low == 0 : low == marking->sorted_count) {
        return NULL;
    }
    const Residue *found = &marking->sorted[low - (size_t)end];
    bool fits =
        compare_keys(&found->key, &range->ends[end]) == 0 ||
        (compare_keys(&found->key, &range->ends[0]) >= 0 && compare_keys(&found->key, &range->ends[1]) <= 0);
    return fits ? found : NULL;
}

/* Where records overlap, the one that starts later has the residues, unless it lies inside the other. It is
 * false if no record fits. */
static bool cover_residues(const Marking *marking) {
    const SecondaryRecords *records = marking->records;
    for (size_t i = 0; i < records->count; i++) {
        const Residue *first = find_end(marking, &records->ranges[i], 0);
        const Residue *last = find_end(marking, &records->ranges[i], 1);
        if (first && last && first->key.chain == last->key.chain && first->original <= last->original &&
            last->original >= marking->residues[first->original].reach) {
            marking->residues[first->original].reach = last->original;
            marking->residues[first->original].record = (uint32_t)i + 1;
        }
    }
    Residue open = {0};
    for (size_t i = 0; i < marking->count; i++) {
        Residue *residue = &marking->residues[i];
        if (residue->record && (!open.record || residue->reach > open.reach)) {
            open = *residue;
        }
        residue->record = i <= open.reach && residue->key.chain == open.key.chain ? open.record : 0;
    }
    return open.record != 0;
}

static bool add_columns(const Marking *marking, Particles *particles, orbray_error *error) {
    uint32_t *kinds = secondary_add(particles, error);
    Column *column = kinds ? particles_add(particles, SECONDARY_RECORD_COLUMN, COLUMN_F32, error) : NULL;
    if (!column) {
        return false;
    }
    float *numbers = memset(column->values, 0, particles->count * sizeof(float));
    for (const Residue *residue = marking->residues; residue < marking->residues + marking->count;
         residue++) {
        uint32_t record = marking->residues[residue->original].record;
        for (uint32_t row = residue->first_row; record && row < residue->end_row; row++) {
            kinds[row] = marking->records->ranges[record - 1].kind;
            numbers[row] = (float)record;
        }
    }
    return true;
}

bool secondary_records_apply(const SecondaryRecords *records, const Reader *reader, Particles *particles,
                             orbray_error *error) {
    if (records->count == 0 || particles->count == 0 || particles_find(particles, "ss") ||
        particles_find(particles, SECONDARY_RECORD_COLUMN)) {
        return true;
    }
    Sites sites;
    Marking marking = {.records = records};
    bool ok = sites_bind(&sites, particles, error) && list_residues(&marking, &sites, error) &&
              sort_residues(&marking, &sites, error);
    sites_free(&sites);
    if (ok && cover_residues(&marking)) {
        ok = add_columns(&marking, particles, error);
    } else if (ok) {
        notify_at(reader->notices, (Place){.file = reader->stream.name},
                  "the records of helices and strands fit none of the residues, so they are left out");
    }
    free(marking.residues);
    free(marking.sorted);
    return ok;
}

void secondary_records_free(SecondaryRecords *records) {
    free(records->ranges);
    labels_free(&records->chains);
    *records = (SecondaryRecords){0};
}
