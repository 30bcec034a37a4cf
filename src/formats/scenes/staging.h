/* A Scenery while it is being read. Failures go to the scanner.
 *
 * Objects are clipped here, since each may have planes of its own. A sphere or a tube that a plane passes
 * through becomes triangles, which leaves it hollow, as Tachyon does. */
#ifndef ORBRAY_FORMATS_SCENES_STAGING_H
#define ORBRAY_FORMATS_SCENES_STAGING_H

#include "formats/reader.h"
#include "formats/scenes/scanner.h"

enum { MAX_CLIP_PLANES = 32 };

/* It keeps the side where normal . p <= distance. */
typedef struct ClipPlane {
    Triple normal;
    double distance;
} ClipPlane;

typedef struct StagedSphere {
    Triple center;
    double radius;
    SceneryPaint paint;
} StagedSphere;

typedef struct Staging {
    Scanner scanner;
    Scenery *scenery;
    ClipPlane clips[MAX_CLIP_PLANES]; /* for the objects that follow */
    int clip_count;
    StagedSphere *spheres;
    size_t sphere_count;
    Labels digests; /* by material */
    uint32_t last_material;
    struct {
        size_t spheres, materials, tubes, vertices, faces, planes, lights;
    } room;
} Staging;

/* Gives `particles` a scenery with Tachyon's defaults. Call staging_finish() even after a failure. */
void staging_start(Staging *staging, Reader *reader, Particles *particles, orbray_error *error);

/* Moves the spheres into `particles`, frees the rest, and tells whether all went well. */
bool staging_finish(Staging *staging, Particles *particles);

/* The material is added if it is new. */
SceneryPaint staging_paint(Staging *staging, SceneryMaterial material, Triple color);

/* `forward` and `up` may have any length. */
void staging_aim(Staging *staging, Triple position, Triple forward, Triple up);

void staging_light(Staging *staging, SceneryLight light);
void staging_plane(Staging *staging, SceneryPlane plane);
void staging_sphere(Staging *staging, Triple center, double radius, SceneryPaint paint);
void staging_tube(Staging *staging, SceneryTube tube);
void staging_ring(Staging *staging, Triple center, Triple normal, double inner, double outer,
                  SceneryPaint paint);
void staging_box(Staging *staging, Triple low, Triple high, SceneryPaint paint);

/* Returns its index. */
uint32_t staging_vertex(Staging *staging, Triple point, Triple normal, SceneryPaint paint);
void staging_face(Staging *staging, Face face, uint32_t material);

#endif
