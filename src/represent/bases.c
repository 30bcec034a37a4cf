#include "represent/bases.h"

#include "base/memory.h"

static const NamedAtom PYRIMIDINE[] = {ATOM_C4, ATOM_N3, ATOM_C2, ATOM_N1, ATOM_C6, ATOM_C5};
static const NamedAtom PURINE[] = {ATOM_C4, ATOM_N3, ATOM_C2, ATOM_N1, ATOM_C6,
                                   ATOM_C5, ATOM_N7, ATOM_C8, ATOM_N9};

/* The outline of the rings, pressed into one plane. All of it can be seen from its first corner, so a fan of
 * triangles from there fills it. */
typedef struct Plate {
    Triple corners[COUNT_OF(PURINE)];
    size_t count;
    Triple normal;
} Plate;

static bool find_outline(Plate *plate, const Polymer *polymer, const Monomer *monomer, const NamedAtom *atoms,
                         size_t count) {
    Triple middle = triple(0, 0, 0);
    *plate = (Plate){.count = count};
    for (size_t i = 0; i < count; i++) {
        if (monomer->atoms[atoms[i]] == NO_ATOM) {
            return false;
        }
        plate->corners[i] = polymer_point(polymer, monomer->atoms[atoms[i]]);
        middle = triple_along(middle, plate->corners[i], 1 / (double)count);
    }
    for (size_t i = 0; i < count; i++) {
        Triple side = triple_sub(plate->corners[(i + 1) % count], plate->corners[i]);
        if (triple_dot(side, side) > 9) { /* periodic walls have broken it */
            return false;
        }
        plate->normal =
            triple_along(plate->normal, triple_cross(triple_sub(plate->corners[i], middle), side), 1);
    }
    plate->normal = triple_unit(plate->normal);
    for (size_t i = 0; i < count; i++) {
        double height = triple_dot(triple_sub(plate->corners[i], middle), plate->normal);
        plate->corners[i] = triple_along(plate->corners[i], plate->normal, -height);
    }
    return isfinite(plate->normal.x);
}

static void add_face(Skin *skin, const Plate *plate, double height, uint32_t row) {
    uint32_t first = (uint32_t)skin->vertex_count;
    uint32_t count = (uint32_t)plate->count;
    for (uint32_t i = 0; i < count; i++) {
        Triple corner = plate->corners[height > 0 ? i : (count - i) % count];
        skin->vertices[skin->vertex_count++] = (SkinVertex){triple_along(corner, plate->normal, height),
                                                            narrow(triple_scale(plate->normal, height)), row};
    }
    for (uint32_t i = 1; i + 1 < count; i += 2) {
        skin->quads[skin->quad_count++] =
            (Quad){{first, first + i, first + i + 1, first + i + 1 + (i + 2 < count)}};
    }
}

bool base_draw(const Drawing *drawing, Skin *skin, const Polymer *polymer, const Monomer *monomer,
               double radius, orbray_error *error) {
    Plate plate;
    if (!find_outline(&plate, polymer, monomer, PURINE, COUNT_OF(PURINE)) &&
        !find_outline(&plate, polymer, monomer, PYRIMIDINE, COUNT_OF(PYRIMIDINE))) {
        return true;
    }
    if (!skin_reserve(skin, 2 * plate.count, plate.count, error)) {
        return false;
    }
    uint32_t row = monomer->atoms[ATOM_C4];
    add_face(skin, &plate, radius, row);
    add_face(skin, &plate, -radius, row);
    Triple backbone = polymer_point(polymer, monomer->guide);
    Triple sugar = monomer->atoms[ATOM_C1_SUGAR] == NO_ATOM
                       ? backbone
                       : polymer_point(polymer, monomer->atoms[ATOM_C1_SUGAR]);
    Triple joint = plate.corners[0];
    bool ok = true;
    for (size_t i = 0; ok && i < plate.count; i++) {
        bool is_nearer =
            triple_length(triple_sub(plate.corners[i], sugar)) < triple_length(triple_sub(joint, sugar));
        joint = is_nearer ? plate.corners[i] : joint;
        ok = drawing_rod(drawing, plate.corners[i], plate.corners[(i + 1) % plate.count], radius, row, error);
    }
    return ok && (triple_length(triple_sub(joint, backbone)) > 8 ||
                  drawing_rod(drawing, backbone, joint, radius, row, error));
}
