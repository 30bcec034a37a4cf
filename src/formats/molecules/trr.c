/* GROMACS TRR trajectories, in big-endian numbers of single or double precision. Each frame's header gives
 * the size in bytes of every block that may follow it, and a block of size 0 is absent. */
#include "base/memory.h"
#include "formats/parsing/binary.h"
#include "formats/parsing/crystal.h"

/* The number 1993, the length of the version's text with and without its NUL, and that text. */
static const char SIGNATURE[24] = "\0\0\7\311\0\0\0\15\0\0\0\14GMX_trn_file";

/* The whole numbers that follow it. Only programs of the 1990s wrote the four blocks marked as old. */
enum {
    OLD_INPUT,
    OLD_ENERGIES,
    BOX,
    VIRIAL,
    PRESSURE,
    OLD_TOPOLOGY,
    OLD_SYMBOLS,
    CENTRES,
    VELOCITIES,
    FORCES,
    ATOMS,
    STEP,
    ENERGY_COUNT,
    WORDS
};

enum { ANGSTROM_PER_NM = 10 };

/* The blocks from CENTRES on, and what turns their nanometres into angstrom. */
static const struct {
    const char *names[3];
    double factor;
} VECTORS[] = {{{"x", "y", "z"}, ANGSTROM_PER_NM},
               {{"vx", "vy", "vz"}, ANGSTROM_PER_NM},
               {{"fx", "fy", "fz"}, 1.0 / ANGSTROM_PER_NM}};

typedef struct Header {
    uint64_t words[WORDS];
    Scalar real;
} Header;

static Match detect(Span head) {
    return span_length(head) >= sizeof SIGNATURE && memcmp(head.begin, SIGNATURE, sizeof SIGNATURE) == 0
               ? MATCH_CERTAIN
               : MATCH_NO;
}

/* Nothing but the sizes tells the precision. */
static bool sizes_fit(const uint64_t words[WORDS], Scalar real) {
    bool fit = true;
    for (int block = 0; block <= FORCES; block++) {
        uint64_t numbers = block >= CENTRES ? 3 * words[ATOMS] : block >= BOX && block <= PRESSURE ? 9 : 0;
        fit = fit && (words[block] == 0 || words[block] == numbers * scalar_size(real));
    }
    return fit;
}

static bool read_header(Reader *reader, const char *what, Header *header, orbray_error *error) {
    const char *bytes;
    if (!binary_take(reader, sizeof SIGNATURE + WORDS * sizeof(uint32_t), what, &bytes, error)) {
        return false;
    }
    if (memcmp(bytes, SIGNATURE, sizeof SIGNATURE) != 0) {
        return fail_binary(reader, error, "%s does not start with a TRR header", what);
    }
    for (size_t i = 0; i < WORDS; i++) {
        header->words[i] = scalar_bits(SCALAR_U32, bytes + sizeof SIGNATURE + i * sizeof(uint32_t), true);
    }
    header->real = sizes_fit(header->words, SCALAR_F32) ? SCALAR_F32 : SCALAR_F64;
    return sizes_fit(header->words, header->real) ||
           fail_binary(reader, error, "the sizes in the header of %s do not fit its %zu atoms", what,
                       (size_t)header->words[ATOMS]);
}

/* The time and lambda end the header, and the three matrices follow. */
static bool read_description(Reader *reader, const char *what, const Header *header, Particles *particles,
                             orbray_error *error) {
    const uint64_t *words = header->words;
    size_t size = scalar_size(header->real);
    const char *bytes;
    if (!binary_take(reader, 2 * size + words[BOX] + words[VIRIAL] + words[PRESSURE], what, &bytes, error)) {
        return false;
    }
    if (!particles) {
        return true;
    }
    double box[9] = {0};
    if (!scalar_values(header->real, bytes, true, 1, &particles->time) ||
        (words[BOX] && !scalar_values(header->real, bytes + 2 * size, true, COUNT_OF(box), box))) {
        return fail_binary(reader, error, "the time or the cell of %s is not finite", what);
    }
    particles->cell = cell_of_gromacs_box(box);
    particles->kind = PARTICLES_SIMULATION;
    particles->has_step = particles->has_time = true;
    particles->step = (int32_t)words[STEP];
    return true;
}

static void scale_column(const Column *column, size_t count, double factor) {
    for (size_t row = 0; row < count; row++) {
        if (column->type == COLUMN_F64) {
            ((double *)column->values)[row] *= factor;
        } else {
            ((float *)column->values)[row] = (float)(column_value(column, row) * factor);
        }
    }
}

static bool read_vectors(Reader *reader, const char *what, const Header *header, Particles *particles,
                         orbray_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(VECTORS); i++) {
        uint64_t size = header->words[CENTRES + i];
        if (!particles || size == 0) {
            ok = binary_take(reader, size, what, NULL, error);
            continue;
        }
        ok = binary_read_columns(reader, VECTORS[i].names, 3, header->real, true, header->words[ATOMS],
                                 particles, error);
        for (int axis = 0; ok && axis < 3; axis++) {
            scale_column(particles_find(particles, VECTORS[i].names[axis]), particles->count,
                         VECTORS[i].factor);
        }
    }
    return ok;
}

/* Velocities and forces can be saved more often than centres. Steps without centres are no frames. */
static bool read_trr(Reader *reader, Particles *particles, orbray_error *error) {
    for (FrameName name; binary_begin_frame(reader, &name, error);) {
        Header header;
        if (reader->outcome == FRAME_ABSENT) {
            return true;
        }
        if (!read_header(reader, name.chars, &header, error)) {
            return false;
        }
        Particles *kept = header.words[CENTRES] ? particles : NULL;
        if (!read_description(reader, name.chars, &header, kept, error) ||
            !read_vectors(reader, name.chars, &header, kept, error)) {
            return false;
        }
        if (header.words[CENTRES]) {
            return true;
        }
    }
    return false;
}

const Format trr_format = {
    .name = "trr",
    .extensions = "trr",
    .signature = "A TRR file starts with the number 1993, in four big-endian bytes, and GMX_trn_file",
    .needs_topology = true,
    .detect = detect,
    .read = read_trr,
};
