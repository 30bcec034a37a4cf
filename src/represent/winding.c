#include "represent/winding.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"

/* A connected piece, or all the pieces with open edges together: a file may split a closed surface at seams.
 */
typedef struct Piece {
    size_t begin, end; /* its faces in the flood's order */
    bool is_open;
    double volume; /* signed, and times six */
    Triple low, high;
} Piece;

typedef struct Flood {
    Triangles *triangles;
    size_t first;
    bool *is_reached; /* by face, from `first` */
    uint32_t *order;  /* the faces as they are reached */
    size_t reached;
    Piece *pieces;
    size_t piece_count, piece_capacity;
} Flood;

static void turn_over(Triangles *triangles, size_t index) {
    Face face = triangles->faces[index];
    Neighbors neighbors = triangles->neighbors[index];
    triangles->faces[index] = (Face){{face.rows[0], face.rows[2], face.rows[1]}};
    triangles->neighbors[index] =
        (Neighbors){{neighbors.across[2], neighbors.across[1], neighbors.across[0]}};
}

static void turn_piece_over(const Flood *flood, Piece *piece) {
    for (size_t i = piece->begin; i < piece->end; i++) {
        turn_over(flood->triangles, flood->order[i]);
    }
    piece->volume = -piece->volume;
}

/* Reaches all that is connected to `seed`, breadth first, and winds it alike. */
static Piece flood_piece(Flood *flood, uint32_t seed) {
    Triangles *triangles = flood->triangles;
    Piece piece = {.begin = flood->reached};
    double agreeing = triple_length(face_cross(triangles->points, triangles->faces[seed]));
    flood->is_reached[seed - flood->first] = true;
    flood->order[flood->reached++] = seed;
    for (size_t i = piece.begin; i < flood->reached; i++) {
        uint32_t face = flood->order[i];
        for (int k = 0; k < 3; k++) {
            uint32_t other = triangles->neighbors[face].across[k];
            piece.is_open = piece.is_open || other == NO_FACE;
            if (other != NO_FACE && !flood->is_reached[other - flood->first]) {
                Triple normal = face_cross(triangles->points, triangles->faces[other]);
                bool agrees = edge_is_consistent(triangles, face, k);
                agreeing += (agrees ? 1 : -1) * sqrt(triple_dot(normal, normal));
                if (!agrees) {
                    turn_over(triangles, other);
                }
                flood->is_reached[other - flood->first] = true;
                flood->order[flood->reached++] = other;
            }
        }
    }
    piece.end = flood->reached;
    if (agreeing < 0) {
        turn_piece_over(flood, &piece);
    }
    return piece;
}

static bool flood_all(Flood *flood, size_t end, orbray_error *error) {
    bool ok = triangles_link(flood->triangles, error) &&
              (flood->is_reached = array_zeroed(end - flood->first, sizeof(bool), error)) &&
              (flood->order = array_new(end - flood->first, sizeof(uint32_t), error));
    for (size_t i = flood->first; ok && i < end; i++) {
        if (!flood->is_reached[i - flood->first] && !face_is_dropped(flood->triangles->faces[i]) &&
            (ok = array_reserve(&flood->pieces, &flood->piece_capacity, flood->piece_count + 1, sizeof(Piece),
                                error))) {
            flood->pieces[flood->piece_count++] = flood_piece(flood, (uint32_t)i);
        }
    }
    return ok;
}

static void flood_free(Flood *flood) {
    free(flood->is_reached);
    free(flood->order);
    free(flood->pieces);
}

typedef struct Checking {
    const Triangles *triangles;
    atomic_bool is_consistent;
} Checking;

static void check_faces(void *context, size_t begin, size_t end) {
    Checking *checking = context;
    for (size_t i = 3 * begin; i < 3 * end; i++) {
        if (checking->triangles->neighbors[i / 3].across[i % 3] != NO_FACE &&
            !edge_is_consistent(checking->triangles, i / 3, (int)(i % 3))) {
            checking->is_consistent = false;
            return;
        }
    }
}

bool winding_make_consistent(Triangles *triangles, orbray_error *error) {
    if (!triangles_link(triangles, error)) {
        return false;
    }
    Checking checking = {triangles, true};
    parallel_for(triangles->threads, triangles->face_count, FACES_PER_TASK, check_faces, &checking);
    Flood flood = {.triangles = triangles};
    bool ok = checking.is_consistent || flood_all(&flood, triangles->face_count, error);
    flood_free(&flood);
    return ok;
}

static Piece empty_piece(void) {
    return (Piece){.low = triple(INFINITY, INFINITY, INFINITY),
                   .high = triple(-INFINITY, -INFINITY, -INFINITY)};
}

static void enclose(Piece *piece, Triple low, Triple high) {
    for (int axis = 0; axis < 3; axis++) {
        piece->low.at[axis] = fmin(piece->low.at[axis], low.at[axis]);
        piece->high.at[axis] = fmax(piece->high.at[axis], high.at[axis]);
    }
}

static bool lies_within(const Piece *piece, const Piece *outer) {
    return triple_largest(triple_sub(outer->low, piece->low)) <= 0 &&
           triple_largest(triple_sub(piece->high, outer->high)) <= 0;
}

/* Adds the faces of `piece` to the volume and the box of `sum`, and their normals to `leak`. */
static void measure(const Flood *flood, const Piece *piece, Piece *sum, Triple *leak, double *area) {
    const Triangles *triangles = flood->triangles;
    for (size_t i = piece->begin; i < piece->end; i++) {
        Face face = triangles->faces[flood->order[i]];
        Triple normal = face_cross(triangles->points, face);
        Triple corner = widen(triangles->points[face.rows[0]]);
        sum->volume += triple_dot(normal, corner);
        enclose(sum, corner, corner);
        *leak = triple_along(*leak, normal, 1);
        *area += sqrt(triple_dot(normal, normal));
    }
}

/* The open pieces count as one, which is closed if their normals cancel. Otherwise it has no volume, and a
 * sheet keeps the side that the file gave it. Returns the whole volume. */
static double measure_pieces(Flood *flood) {
    Piece open = empty_piece();
    Triple leaks[2] = {0};
    double areas[2] = {0};
    double volume = 0;
    for (Piece *piece = flood->pieces; piece < flood->pieces + flood->piece_count; piece++) {
        piece->low = empty_piece().low;
        piece->high = empty_piece().high;
        measure(flood, piece, piece->is_open ? &open : piece, &leaks[piece->is_open], &areas[piece->is_open]);
        volume += piece->volume;
    }
    open.volume = triple_length(leaks[true]) < 0.01 * areas[true] ? open.volume : 0;
    for (Piece *piece = flood->pieces; piece < flood->pieces + flood->piece_count; piece++) {
        if (piece->is_open) {
            *piece = (Piece){piece->begin, piece->end, true, open.volume, open.low, open.high};
        }
    }
    return volume + open.volume;
}

bool winding_make_outward(Triangles *triangles, size_t first, size_t end, orbray_error *error) {
    Flood flood = {.triangles = triangles, .first = first};
    bool ok = flood_all(&flood, end, error);
    bool is_inside_out = ok && measure_pieces(&flood) < 0;
    Piece solid = empty_piece();
    for (size_t i = 0; ok && i < flood.piece_count; i++) {
        Piece *piece = &flood.pieces[i];
        if (is_inside_out && piece->volume != 0) {
            turn_piece_over(&flood, piece);
        }
        if (piece->volume > 0) {
            enclose(&solid, piece->low, piece->high);
        }
    }
    for (size_t i = 0; ok && i < flood.piece_count; i++) {
        if (flood.pieces[i].volume < 0 && !lies_within(&flood.pieces[i], &solid)) {
            turn_piece_over(&flood, &flood.pieces[i]);
        }
    }
    flood_free(&flood);
    return ok;
}
