/* The sub-style sphere adds a diameter and a density to Atoms, side by side, and an angular velocity to
 * Velocities. The other styles that add one there have their count of shapes in the header. */
#include "formats/simulations/lammps_hybrid.h"

#include "base/text.h"

enum { SHARED = 5 }; /* columns: id type x y z */

typedef struct Traits {
    bool can_be_diameter, can_be_density, can_be_molecule;
} Traits;

static Traits traits_of(const Column *column, size_t count) {
    double least = HUGE_VAL, most = 0;
    bool whole = true;
    for (size_t row = 0; row < count; row++) {
        double value = column_value(column, row);
        least = isfinite(value) ? fmin(least, value) : -1;
        most = fmax(most, value);
        whole = whole && value == floor(value);
    }
    return (Traits){least >= 0 && most > 0, least > 0, least >= 0 && whole};
}

/* A file with bonds needs another column for the molecule. `molecules` can be that, among all. */
static bool fits_sphere(const Traits pair[2], size_t molecules, bool bonded) {
    return pair[0].can_be_diameter && pair[1].can_be_density &&
           (!bonded || molecules > (size_t)pair[0].can_be_molecule + pair[1].can_be_molecule);
}

static void append_flag(Text *text, const Particles *particles, size_t diameter) {
    text_append(text, "%s--columns ", text->length ? " or " : "");
    for (size_t i = 0; i < diameter; i++) {
        text_append(text, "%s,", particles->columns[i].name);
    }
    text_append(text, "diameter,density");
}

/* The column keeps its numbered name too, which a script may use. */
static bool copy_as_diameter(Particles *particles, size_t index, orbray_error *error) {
    Column *diameter = particles_add(particles, "diameter", COLUMN_F64, error);
    if (diameter) {
        memcpy(diameter->values, particles->columns[index].values, particles->count * sizeof(double));
    }
    return diameter;
}

bool hybrid_finish(const Reader *reader, const StyleClues *clues, Particles *particles, Place place,
                   orbray_error *error) {
    enum { MOST_JUDGED = 32, IMAGE_FLAGS = 3 };
    Traits traits[MOST_JUDGED];
    size_t count = 0, molecules = 0;
    for (; count < MOST_JUDGED && SHARED + count < particles->column_count &&
           span_starts(span_of(particles->columns[SHARED + count].name), "column");
         count++) {
        traits[count] = traits_of(&particles->columns[SHARED + count], particles->count);
    }
    if (count == 0) {
        return true;
    }
    /* write_data ends every row with image flags. */
    const size_t own = clues->from_write_data && count >= IMAGE_FLAGS ? count - IMAGE_FLAGS : count;
    for (size_t i = 0; i < own; i++) {
        molecules += traits[i].can_be_molecule;
    }
    const bool has_spheres = particles_find(particles, "velocity7") && !clues->counts_shapes;
    Text flags = {0};
    size_t found = 0, diameter = 0;
    for (size_t i = 0; has_spheres && i + 1 < own; i++) {
        if (fits_sphere(&traits[i], molecules, clues->bonded)) {
            found++;
            diameter = SHARED + i;
            append_flag(&flags, particles, diameter);
        }
    }
    if (found == 1) {
        notify_at(reader->notices, place, "no sub-styles are listed, and %s is read as the diameter: %s",
                  particles->columns[diameter].name, text_chars(&flags));
    } else if (found > 1) {
        notify_at(reader->notices, place,
                  "no sub-styles are listed, so the spheres' diameters are not used; list them, as in "
                  "\"Atoms # hybrid sphere bond\", or give %s",
                  text_chars(&flags));
    } else if (own > 0) {
        notify_at(
            reader->notices, place,
            "the sub-styles are not known, so the columns after z have no names and give no sizes; list "
            "them, as in \"Atoms # hybrid sphere bond\", or name the columns, as in --columns "
            "id,type,x,y,z,diameter");
    }
    text_free(&flags);
    return found != 1 || copy_as_diameter(particles, diameter, error);
}
