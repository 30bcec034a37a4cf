/* Surface nets (Gibson 1998): a vertex in each cell that the surface passes through, and a quad around each
 * edge that it crosses. The vertex is then moved onto the field's cubic interpolant, and takes its normal
 * from the cubic B-spline, which is smoother still. So the lattice shows in neither the shape nor the
 * shading.
 *
 * Blocks make the vertices along their seams twice, from the same numbers, so the surface has no cracks. */
#include "represent/contour.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"

/* A cell goes by its lowest corner. Its interpolant needs one point before that and two after. */
enum { FIRST_CELL = 1, LAST_CELL = BLOCK_SIDE - 3, NEWTON_STEPS = 2, BLOCKS_AT_ONCE = 4 };

static const int STRIDES[3] = {1, BLOCK_SIDE, BLOCK_POINTS / BLOCK_SIDE};

/* The weights of four points in a row, by power of the place between the middle two. */
typedef struct Spline {
    Lanes powers[4];
} Spline;

static const Spline CATMULL_ROM = {
    {{0, 1, 0, 0}, {-0.5f, 0, 0.5f, 0}, {1, -2.5f, 2, -0.5f}, {-0.5f, 1.5f, -1.5f, 0.5f}}};
static const Spline B_SPLINE = {{{1, 4, 1, 0}, {-3, 0, 3, 0}, {3, -6, 3, 0}, {-1, 3, -3, 1}}}; /* times 6 */

typedef struct Workspace {
    Samples samples;
    uint32_t vertex_of_cell[BLOCK_POINTS];
    uint32_t inside[BLOCK_SIDE][BLOCK_SIDE]; /* by z and y, a bit for each x */
} Workspace;

typedef struct Contouring {
    const Field *field;
    Blocks blocks;
    Skin *parts; /* by block */
    atomic_bool failed;
} Contouring;

void samples_clear(Samples *samples, float value, float spare) {
    for (size_t at = 0; at < BLOCK_POINTS; at++) {
        samples->values[at] = value;
        samples->owners[at] = NO_BALL;
        samples->spare[at] = spare;
    }
}

static float sum_of(Lanes four) {
    return (four[0] + four[1]) + (four[2] + four[3]);
}

/* The value at a place in the cell whose lowest corner is `cell`. */
static float interpolate(const Spline *spline, const float *cell, const float place[3], Vec3 *gradient) {
    const Lanes *powers = spline->powers;
    Lanes weights[3], slopes[3];
    for (int axis = 0; axis < 3; axis++) {
        float t = place[axis];
        weights[axis] = powers[0] + t * (powers[1] + t * (powers[2] + t * powers[3]));
        slopes[axis] = powers[1] + t * (2.0f * powers[2] + 3.0f * t * powers[3]);
    }
    Lanes value = {0}, by_y = {0}, by_z = {0};
    for (int z = 0; z < 4; z++) {
        Lanes sheet = {0}, sheet_by_y = {0};
#pragma GCC unroll 4
        for (int y = 0; y < 4; y++) {
            Lanes row = lanes_load(&cell[(z - 1) * STRIDES[2] + (y - 1) * STRIDES[1] - 1]);
            sheet += weights[1][y] * row;
            sheet_by_y += slopes[1][y] * row;
        }
        value += weights[2][z] * sheet;
        by_y += weights[2][z] * sheet_by_y;
        by_z += slopes[2][z] * sheet;
    }
    *gradient = vec3(sum_of(value * slopes[0]), sum_of(by_y * weights[0]), sum_of(by_z * weights[0]));
    return sum_of(value * weights[0]);
}

static int corner_offset(int corner) {
    return (corner & 1) + (corner >> 1 & 1) * STRIDES[1] + (corner >> 2) * STRIDES[2];
}

/* The mean of the places where the surface crosses the cell's edges. */
static void average_crossings(const float *cell, float place[3]) {
    Lanes sum = {0};
#pragma GCC unroll 24
    for (int edge = 0; edge < 24; edge++) {
        int corner = edge / 3, axis = edge % 3;
        float from = cell[corner_offset(corner)], to = cell[corner_offset(corner | 1 << axis)];
        if ((from > 0.0f) != (to > 0.0f)) {
            Lanes crossing = {(float)(corner & 1), (float)(corner >> 1 & 1), (float)(corner >> 2), 1.0f};
            crossing[axis] = from / (from - to);
            sum += crossing;
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        place[axis] = sum[axis] / sum[3];
    }
}

/* Steps are kept short, because the gradient vanishes inside a wall that is thinner than a cell. */
static void settle(const float *cell, float place[3]) {
    for (int step = 0; step < NEWTON_STEPS; step++) {
        Vec3 gradient;
        float value = interpolate(&CATMULL_ROM, cell, place, &gradient);
        float share = -value / (dot(gradient, gradient) + 8.0f * value * value + 1e-30f);
        place[0] += share * gradient.x;
        place[1] += share * gradient.y;
        place[2] += share * gradient.z;
    }
}

/* The distinct owners of the cell's corners, and of those of the larger cube around it. */
static size_t list_owners(const uint32_t *cell, uint32_t owners[16]) {
    size_t count = 0;
    for (int i = 0; i < 16; i++) {
        uint32_t owner = cell[i < 8 ? corner_offset(i) : 3 * corner_offset(i - 8) - corner_offset(7)];
        bool is_new = owner != NO_BALL;
        for (size_t k = 0; k < count; k++) {
            is_new &= owners[k] != owner;
        }
        owners[count] = owner;
        count += is_new;
    }
    return count;
}

static void add_vertex(const Field *field, const Block *block, const Samples *samples, const int at[3],
                       Skin *part) {
    size_t cell = block_index(at[0], at[1], at[2]);
    float place[3];
    Vec3 gradient;
    average_crossings(&samples->values[cell], place);
    settle(&samples->values[cell], place);
    interpolate(&B_SPLINE, &samples->values[cell], place, &gradient);
    Triple point;
    for (int axis = 0; axis < 3; axis++) {
        point.at[axis] = (double)(block->first[axis] + at[axis]) + (double)place[axis];
    }
    Triple normal = affine_normal(&field->placement, widen(negate(gradient)));
    SkinVertex *vertex = &part->vertices[part->vertex_count];
    *vertex = (SkinVertex){affine_point(&field->placement, point),
                           narrow(triple_scale(normal, 1 / sqrt(triple_dot(normal, normal)))), NO_ROW};
    if (field->balls) {
        uint32_t owners[16];
        size_t count = list_owners(&samples->owners[cell], owners);
        part->paints[part->vertex_count] = balls_paint(field->balls, point, owners, count, &vertex->row);
    }
    part->vertex_count++;
}

static double squared_between(const Skin *part, uint32_t a, uint32_t b) {
    Triple apart = triple_sub(part->vertices[a].point, part->vertices[b].point);
    return triple_dot(apart, apart);
}

/* For the crossed edges that leave the cell's lowest corner. A quad is split along its shorter diagonal. */
static void add_quads(const Workspace *space, size_t cell, bool is_mirrored, Skin *part) {
    const float *value = &space->samples.values[cell];
    const uint32_t *vertex = &space->vertex_of_cell[cell];
    for (int axis = 0; axis < 3; axis++) {
        if ((*value > 0.0f) != (value[STRIDES[axis]] > 0.0f)) {
            bool faces_forward = (*value > 0.0f) != is_mirrored;
            int u = STRIDES[(axis + 2 - faces_forward) % 3], v = STRIDES[(axis + 1 + faces_forward) % 3];
            uint32_t a = *vertex, b = vertex[-u], c = vertex[-u - v], d = vertex[-v];
            part->quads[part->quad_count++] = squared_between(part, a, c) <= squared_between(part, b, d)
                                                  ? (Quad){{a, b, c, d}}
                                                  : (Quad){{b, c, d, a}};
        }
    }
}

static void mark_inside(Workspace *space) {
    for (int row = 0; row < BLOCK_SIDE * BLOCK_SIDE; row++) {
        const float *values = &space->samples.values[(size_t)row * BLOCK_SIDE];
        uint32_t bits = 0;
#pragma GCC unroll 32
        for (int x = 0; x < BLOCK_SIDE; x++) {
            bits |= (uint32_t)(values[x] > 0.0f) << x;
        }
        space->inside[row / BLOCK_SIDE][row % BLOCK_SIDE] = bits;
    }
}

/* A bit for each cell of a row that has corners on both sides. */
static uint32_t crossed_cells(const Workspace *space, int y, int z) {
    const uint32_t *near = &space->inside[z][y], *far = &space->inside[z + 1][y];
    uint32_t any = near[0] | near[1] | far[0] | far[1], all = near[0] & near[1] & far[0] & far[1];
    return (any | any >> 1) & ~(all & all >> 1) & ((2U << LAST_CELL) - (1U << FIRST_CELL));
}

static bool mesh_block(const Field *field, const Block *block, Workspace *space, Skin *part,
                       orbray_error *error) {
    field->fill(field->context, block, &space->samples);
    mark_inside(space);
    size_t count = 0;
    for (int z = FIRST_CELL; z <= LAST_CELL; z++) {
        for (int y = FIRST_CELL; y <= LAST_CELL; y++) {
            count += (size_t)__builtin_popcount(crossed_cells(space, y, z));
        }
    }
    if (count == 0) {
        return true;
    }
    if (!array_resize(&part->vertices, count, sizeof(SkinVertex), error) ||
        !array_resize(&part->quads, 3 * count, sizeof(Quad), error) ||
        (field->balls && !array_resize(&part->paints, count, sizeof(Paint), error))) {
        return false;
    }
    bool is_mirrored = affine_determinant(&field->placement) < 0;
    for (int z = FIRST_CELL; z <= LAST_CELL; z++) {
        for (int y = FIRST_CELL; y <= LAST_CELL; y++) {
            for (uint32_t bits = crossed_cells(space, y, z); bits; bits &= bits - 1) {
                int x = __builtin_ctz(bits);
                space->vertex_of_cell[block_index(x, y, z)] = (uint32_t)part->vertex_count;
                add_vertex(field, block, &space->samples, (int[]){x, y, z}, part);
                if (x > FIRST_CELL && y > FIRST_CELL && z > FIRST_CELL) {
                    add_quads(space, block_index(x, y, z), is_mirrored, part);
                }
            }
        }
    }
    return array_resize(&part->quads, part->quad_count + 1, sizeof(Quad), error);
}

static void mesh_blocks(void *context, size_t begin, size_t end) {
    Contouring *contouring = context;
    orbray_error error;
    Workspace *space = array_new(1, sizeof *space, &error);
    for (size_t i = begin; i < end && !contouring->failed; i++) {
        if (!space || !mesh_block(contouring->field, &contouring->blocks.list[i], space,
                                  &contouring->parts[i], &error)) {
            contouring->failed = true;
        }
    }
    free(space);
}

static bool join_parts(const Contouring *contouring, Skin *skin, orbray_error *error) {
    Skin *end = contouring->parts + contouring->blocks.count;
    size_t vertices = 0, quads = 0;
    for (const Skin *part = contouring->parts; part < end; part++) {
        vertices += part->vertex_count;
        quads += part->quad_count;
    }
    skin->has_paints = contouring->field->balls != NULL;
    if (!skin_reserve(skin, vertices, quads, error)) {
        return false;
    }
    for (Skin *part = contouring->parts; part < end; skin_free(part++)) {
        for (size_t i = 0; i < part->quad_count; i++, skin->quad_count++) {
            for (int k = 0; k < 4; k++) {
                skin->quads[skin->quad_count].corners[k] =
                    part->quads[i].corners[k] + (uint32_t)skin->vertex_count;
            }
        }
        for (size_t i = 0; i < part->vertex_count; i++, skin->vertex_count++) {
            skin->vertices[skin->vertex_count] = part->vertices[i];
            if (skin->has_paints) {
                skin->paints[skin->vertex_count] = part->paints[i];
            }
        }
    }
    return true;
}

bool contour_find(const Field *field, int threads, Skin *skin, orbray_error *error) {
    Contouring contouring = {.field = field};
    bool ok = blocks_find(&contouring.blocks, field->item_count, field->extent_of, field->context, error) &&
              (contouring.parts = array_zeroed(contouring.blocks.count, sizeof(Skin), error));
    if (ok) {
        parallel_for(threads, contouring.blocks.count, BLOCKS_AT_ONCE, mesh_blocks, &contouring);
        ok = contouring.failed ? fail_memory(error) : join_parts(&contouring, skin, error);
    }
    for (size_t i = 0; contouring.parts && i < contouring.blocks.count; i++) {
        skin_free(&contouring.parts[i]);
    }
    free(contouring.parts);
    blocks_free(&contouring.blocks);
    return ok;
}
