#include "formats/parsing/biomolecule.h"

#include "base/labels.h"
#include "base/memory.h"
#include "model/sites.h"

/* Of the residue numbers in a GRO file. */
#define NUMBER_WRAP 100000

/* A bead of an ion keeps its element, which says what it stands for. */
static bool forget_elements(const Sites *sites, orbray_error *error) {
    Column *elements = (Column *)sites->elements;
    Labels kept = {0};
    bool ok = true;
    for (size_t row = 0; ok && row < sites->particles->count; row++) {
        const char *symbol = site_kind(sites, row) == RESIDUE_ION ? column_label(elements, row) : "X";
        ok = labels_intern(&kept, span_of(symbol), (uint32_t *)elements->values + row, error);
    }
    labels_free(&(Labels){.names = elements->labels, .count = elements->label_count});
    elements->labels = labels_release(&kept, &elements->label_count);
    return ok;
}

/* Chains are named A to Z, then AA, AB and so on. */
static bool name_chain(Labels *names, size_t number, uint32_t *label, orbray_error *error) {
    char letters[16];
    char *end = letters + sizeof letters;
    char *begin = end;
    for (number++; number > 0; number = (number - 1) / 26) {
        *--begin = (char)('A' + (number - 1) % 26);
    }
    return labels_intern(names, (Span){begin, end}, label, error);
}

/* Whether the residue at `row` goes on with the chain whose last row was `last`. Positions are not consulted,
 * since a periodic wall cuts a chain at another place in every frame. */
static bool continues_chain(const Sites *sites, size_t last, size_t row) {
    double before = sites->numbers ? column_value(sites->numbers, last) : 0;
    bool counts_on =
        !sites->numbers || column_value(sites->numbers, row) >= before || before == NUMBER_WRAP - 1;
    return counts_on && site_kind(sites, last) == site_kind(sites, row);
}

static bool add_chains(Particles *particles, const Sites *sites, orbray_error *error) {
    uint32_t *values = array_new(particles->count, sizeof *values, error);
    Labels names = {0};
    size_t chains = 0;
    size_t last = 0; /* the latest row of a chain */
    bool has_ended = true;
    bool ok = values != NULL;
    for (size_t row = 0; ok && row < particles->count; row++) {
        ResidueKind kind = site_kind(sites, row);
        if (!kind_is_polymer(kind)) {
            ok = labels_intern(&names, span_of("none"), &values[row], error);
            continue;
        }
        if (chains == 0 ||
            (!sites_share_residue(sites, last, row) && (has_ended || !continues_chain(sites, last, row)))) {
            ok = name_chain(&names, chains++, &values[row], error);
            has_ended = false;
        } else {
            values[row] = values[last];
        }
        has_ended |= site_has(sites, row, kind == RESIDUE_PROTEIN ? NAME_ENDS_PROTEIN : NAME_ENDS_STRAND);
        last = row;
    }
    Column column = {.type = COLUMN_LABEL, .values = values};
    column.labels = labels_release(&names, &column.label_count);
    if (!ok) {
        column_free(&column);
        return false;
    }
    return particles_adopt(particles, "chain", column, error) != NULL;
}

static bool lacks_chains(const Sites *sites) {
    bool has_polymer = false;
    for (size_t i = 0; i < sites->residues->label_count; i++) {
        has_polymer = has_polymer || kind_is_polymer(sites->kind_of_residue[i]);
    }
    return has_polymer && !sites->chains && !particles_find(sites->particles, "chain");
}

bool biomolecule_complete(Particles *particles, orbray_error *error) {
    if (particles->kind != PARTICLES_MOLECULE || !particles_labels(particles, "residue")) {
        return true;
    }
    Sites sites;
    bool ok = sites_bind(&sites, particles, error);
    particles->are_beads = ok && sites_are_beads(&sites);
    ok = ok && (!particles->are_beads || !sites.elements || forget_elements(&sites, error)) &&
         (!lacks_chains(&sites) || add_chains(particles, &sites, error));
    sites_free(&sites);
    return ok;
}
