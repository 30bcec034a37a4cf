#include "represent/shape_meshes.h"

#include <stdlib.h>

#include "base/memory.h"
#include "model/hull.h"
#include "represent/normals.h"
#include "represent/paint.h"
#include "represent/quads.h"
#include "represent/winding.h"

enum { QUARTER = 12 }; /* steps in a quarter turn of a superquadric */

#define ROUNDING_STEP (10 * RADIANS_PER_DEGREE)

/* All the meshes go into one surface, one after another. After a failure, adding does nothing. */
typedef struct Sheet {
    Triangles triangles;
    Face *faces;
    size_t face_count;
    size_t face_capacity, point_capacity, normal_capacity;
    bool ok;
    orbray_error *error;
} Sheet;

/* A normal of 0 is worked out later. */
static uint32_t add_point(Sheet *sheet, Triple point, Triple normal) {
    Triangles *triangles = &sheet->triangles;
    size_t index = triangles->point_count;
    sheet->ok =
        sheet->ok &&
        array_reserve(&triangles->points, &sheet->point_capacity, index + 1, sizeof(Vec3), sheet->error) &&
        array_reserve(&triangles->normals, &sheet->normal_capacity, index + 1, sizeof(uint32_t),
                      sheet->error);
    if (sheet->ok) {
        triangles->points[index] = narrow(point);
        triangles->normals[index] = normal_pack(normal);
        triangles->point_count++;
    }
    return (uint32_t)index;
}

static void add_face(Sheet *sheet, uint32_t a, uint32_t b, uint32_t c) {
    sheet->ok = sheet->ok && array_reserve(&sheet->faces, &sheet->face_capacity, sheet->face_count + 1,
                                           sizeof(Face), sheet->error);
    if (sheet->ok) {
        sheet->faces[sheet->face_count++] = (Face){{a, b, c}};
    }
}

static void add_facets(Sheet *sheet, const Form *form) {
    uint32_t first = (uint32_t)sheet->triangles.point_count;
    for (size_t i = 0; i < form->point_count; i++) {
        add_point(sheet, form->points[i], triple(0, 0, 0));
    }
    for (const Face *face = form->faces; face < form->faces + form->face_count; face++) {
        add_face(sheet, first + face->rows[0], first + face->rows[1], first + face->rows[2]);
    }
}

/* The sine of so many steps, to a power, with the sine's sign. It is exactly 0 where the sine is. */
static double sine_power(int steps, double power) {
    double sine = steps % (2 * QUARTER) ? sin(steps * M_PI / (2 * QUARTER)) : 0;
    return sine != 0 ? copysign(pow(fabs(sine), power), sine) : 0;
}

/* Barr's parameters (1981, "Superquadrics and angle-preserving transformations"), which crowd the points
 * where the surface bends most. */
static void add_superquadric(Sheet *sheet, const double blockiness[2]) {
    enum { AROUND = 4 * QUARTER };
    uint32_t first = (uint32_t)sheet->triangles.point_count;
    for (int ring = 0; ring <= 2 * QUARTER; ring++) {
        for (int step = 0; step < AROUND; step++) {
            Triple ends[2]; /* the point, and its normal */
            for (int k = 0; k < 2; k++) {
                double polar = k ? 2 - 2 / blockiness[0] : 2 / blockiness[0];
                double level = k ? 2 - 2 / blockiness[1] : 2 / blockiness[1];
                double width = sine_power(ring, polar);
                ends[k] = triple(width * sine_power(step + QUARTER, level), width * sine_power(step, level),
                                 sine_power(ring + QUARTER, polar));
            }
            uint32_t here = add_point(sheet, ends[0], ends[1]);
            uint32_t next = first + (uint32_t)(ring * AROUND + (step + 1) % AROUND);
            if (ring > 0) {
                add_face(sheet, here - AROUND, here, next);
                add_face(sheet, here - AROUND, next, next - AROUND);
            }
        }
    }
}

/* A rounded polyhedron: its faces moved outward, a piece of a cylinder for each edge, and a piece of a sphere
 * for each corner. */
typedef struct Rounding {
    Sheet *sheet;
    const Form *form;
    Triple *of_face, *of_corner; /* normals */
    uint32_t *across;            /* by edge of a face, the face on its other side */
    int steps;                   /* over each edge */
} Rounding;

/* Pieces that meet get the same sums for their common points, so they weld. */
static uint32_t add_rounded_point(const Rounding *rounding, uint32_t corner, Triple direction) {
    Triple normal = triple_unit(direction);
    return add_point(rounding->sheet,
                     triple_along(rounding->form->points[corner], normal, rounding->form->rounding), normal);
}

static Triple mix(Triple a, int of_a, Triple b, int of_b) {
    return of_b == 0   ? triple_scale(a, of_a)
           : of_a == 0 ? triple_scale(b, of_b)
                       : triple_along(triple_scale(a, of_a), triple_scale(b, of_b), 1);
}

static void round_edge(const Rounding *rounding, uint32_t from, uint32_t to, Triple own, Triple other) {
    for (int i = 0; i <= rounding->steps; i++) {
        Triple direction = mix(own, rounding->steps - i, other, i);
        uint32_t here = add_rounded_point(rounding, from, direction);
        add_rounded_point(rounding, to, direction);
        if (i > 0) {
            add_face(rounding->sheet, here - 1, here - 2, here);
            add_face(rounding->sheet, here - 1, here, here + 1);
        }
    }
}

/* The sector of a corner's cap that lies between the faces of one edge. */
static void round_corner(const Rounding *rounding, uint32_t corner, Triple own, Triple other) {
    for (int ring = 0; ring <= rounding->steps; ring++) {
        for (int i = 0; i <= ring; i++) {
            Triple direction = triple_along(mix(own, ring - i, other, i), rounding->of_corner[corner],
                                            rounding->steps - ring);
            uint32_t here = add_rounded_point(rounding, corner, direction);
            uint32_t inner = here - (uint32_t)ring - 1;
            if (i > 0) {
                add_face(rounding->sheet, inner, here, here - 1);
            }
            if (i > 0 && i < ring) {
                add_face(rounding->sheet, inner, inner + 1, here);
            }
        }
    }
}

/* Triangles of one flat face get one normal, so that nothing is made between them. */
static void find_normals(Rounding *rounding) {
    const Form *form = rounding->form;
    double least_cosine = 1;
    for (size_t face = 0; face < form->face_count; face++) {
        Triple *normal = &rounding->of_face[face];
        *normal = hull_normal(form->points, form->faces[face]);
        for (size_t other = 0; other < face; other++) {
            *normal = triple_dot(*normal, rounding->of_face[other]) > 1 - 1e-10 ? rounding->of_face[other]
                                                                                : *normal;
        }
    }
    for (size_t edge = 0; edge < 3 * form->face_count; edge++) {
        uint32_t from = form->faces[edge / 3].rows[edge % 3];
        uint32_t to = form->faces[edge / 3].rows[(edge + 1) % 3];
        uint32_t other = 0;
        while (other + 1 < form->face_count && !face_has_edge(form->faces[other], to, from)) {
            other++;
        }
        rounding->across[edge] = other;
        Triple own = rounding->of_face[edge / 3];
        double cosine = triple_dot(own, rounding->of_face[other]);
        least_cosine = fmin(least_cosine, cosine);
        rounding->of_corner[from] = triple_along(
            rounding->of_corner[from], triple_along(own, rounding->of_face[other], 1), fmax(1 - cosine, 0));
    }
    for (size_t i = 0; i < form->point_count; i++) {
        rounding->of_corner[i] = triple_unit(rounding->of_corner[i]);
    }
    /* Even steps along a chord are widest in angle at its middle. */
    double half_angle = fmin(acos(fmax(least_cosine, -1)) / 2, 1.1);
    rounding->steps = (int)fmax(ceil(2 * tan(half_angle) / ROUNDING_STEP), 1);
    rounding->steps = (int)fmin(rounding->steps, fmax(sqrt(30000.0 / (double)form->face_count), 2));
}

static void add_rounded(Sheet *sheet, const Form *form) {
    Rounding rounding = {sheet, form, array_new(form->face_count, sizeof(Triple), sheet->error),
                         array_zeroed(form->point_count, sizeof(Triple), sheet->error),
                         .across = array_new(3 * form->face_count, sizeof(uint32_t), sheet->error)};
    sheet->ok = sheet->ok && rounding.of_face && rounding.of_corner && rounding.across;
    if (sheet->ok) {
        find_normals(&rounding);
    }
    for (size_t face = 0; sheet->ok && face < form->face_count; face++) {
        const uint32_t *rows = form->faces[face].rows;
        Triple own = rounding.of_face[face];
        uint32_t moved[3];
        for (int k = 0; k < 3; k++) {
            Triple other = rounding.of_face[rounding.across[3 * face + (size_t)k]];
            moved[k] = add_rounded_point(&rounding, rows[k], triple_scale(own, rounding.steps));
            if (triple_length(triple_sub(own, other)) > 0) {
                round_corner(&rounding, rows[k], own, other);
                if (rows[k] < rows[next_corner(k)]) {
                    round_edge(&rounding, rows[k], rows[next_corner(k)], own, other);
                }
            }
        }
        add_face(sheet, moved[0], moved[1], moved[2]);
    }
    free(rounding.of_face);
    free(rounding.of_corner);
    free(rounding.across);
}

/* Joins the points that coincide, from `first_point` and `first_face` on. */
static bool weld(Sheet *sheet, size_t first_point, size_t first_face) {
    size_t end = sheet->triangles.point_count;
    uint32_t *kept = array_new(end, sizeof *kept, sheet->error);
    bool ok = kept && triangles_find_twins(&sheet->triangles, NULL, first_point, end, kept, sheet->error);
    for (size_t i = 3 * first_face; ok && i < 3 * sheet->face_count; i++) {
        sheet->faces[i / 3].rows[i % 3] = kept[sheet->faces[i / 3].rows[i % 3]];
    }
    free(kept);
    return ok;
}

/* `ends` gets the number of faces after each recipe. */
static bool make_surface(Sheet *sheet, const MeshRecipe *recipes, size_t count, size_t *ends, int smooth) {
    Triangles *triangles = &sheet->triangles;
    for (size_t i = 0; sheet->ok && i < count; i++) {
        size_t first_point = triangles->point_count;
        const Form *form = recipes[i].form;
        if (!form) {
            add_superquadric(sheet, recipes[i].blockiness);
        } else {
            (form->rounding > 0 ? add_rounded : add_facets)(sheet, form);
        }
        sheet->ok = sheet->ok && weld(sheet, first_point, i ? ends[i - 1] : 0);
        ends[i] = sheet->face_count;
    }
    bool ok = sheet->ok && triangles_set_faces(triangles, sheet->faces, sheet->face_count, sheet->error);
    for (size_t i = 0; ok && i < count; i++) {
        ok = !recipes[i].form || winding_make_outward(triangles, i ? ends[i - 1] : 0, ends[i], sheet->error);
    }
    if (smooth == false) {
        free(triangles->normals);
        triangles->normals = NULL;
    }
    return ok && (smooth == false || (triangles_link(triangles, sheet->error) &&
                                      normals_complete(triangles, smooth != true, sheet->error)));
}

bool shape_meshes_make(MeshArrays *arrays, MeshRecipe *recipes, size_t count, int smooth, int threads,
                       orbray_error *error) {
    Sheet sheet = {.triangles = {.threads = threads}, .ok = true, .error = error};
    Quads quads = {0};
    size_t *ends = array_new(count, sizeof *ends, error);
    bool ok = ends && make_surface(&sheet, recipes, count, ends, smooth) &&
              quads_make(&quads, &sheet.triangles, ends, count, error) &&
              (arrays->meshes = array_new(count, sizeof(TriangleMesh), error));
    for (size_t i = 0; ok && i < count; i++) {
        size_t first = i ? ends[i - 1] : 0;
        for (size_t quad = first; quad < ends[i]; quad++) {
            recipes[i].triangle_count += quad_triangle_count(quads.items[quad]);
        }
        if (recipes[i].triangle_count) {
            recipes[i].mesh = (uint32_t)arrays->mesh_count;
            arrays->meshes[arrays->mesh_count++] = (TriangleMesh){.paint = paint_plain(0),
                                                                  .first_quad = (uint32_t)first,
                                                                  .quad_count = (uint32_t)(ends[i] - first),
                                                                  .flags = FLAG_INSTANCED};
        }
    }
    arrays->vertices = sheet.triangles.points;
    arrays->vertex_normals = sheet.triangles.normals;
    arrays->vertex_count = sheet.triangles.point_count;
    arrays->quads = quads.items;
    arrays->quad_count = quads.count;
    sheet.triangles.points = NULL;
    sheet.triangles.normals = NULL;
    triangles_free(&sheet.triangles);
    free(sheet.faces);
    free(ends);
    return ok;
}
