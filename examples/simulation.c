/* A running simulation that draws itself: balls fall and bounce, and each step's array becomes a picture.
 * It is valid as C and as C++.
 *
 *     cc simulation.c $(pkg-config --cflags --libs orbray) -o simulation && ./simulation
 */
#include <stdio.h>

#include <orbray.h>

enum { SIDE = 8, BALL_COUNT = SIDE * SIDE, STEP_COUNT = 8 };

typedef struct Ball {
    double x, y, z, vz;
    float radius;
} Ball;

static void advance(Ball *balls, double seconds) {
    for (Ball *ball = balls; ball < balls + BALL_COUNT; ball++) {
        ball->vz -= 9.81 * seconds;
        ball->z += ball->vz * seconds;
        if (ball->z < (double)ball->radius) {
            ball->z = (double)ball->radius;
            ball->vz *= -0.9;
        }
    }
}

/* Left to themselves, the camera and the colour range would fit each step anew, and the movie would jump. */
static const char *const LOOK[][2] = {
    {"camera", "{position: [14, -11, 9], look_at: [3.5, 3.5, 1], fov: 30}"},
    {"render", "{size: 320x240, spp: 16}"},
    {"background", "white"},
    {"layers.0.color_by", "vz"},
    {"layers.0.range", "-8:8"},
};

static orbray_status draw(orbray_renderer *renderer, const Ball *balls, const char *path,
                          orbray_error *error) {
    /* The stride lets the library read the simulation's own structs. */
    const orbray_column columns[] = {
        {"x", &balls->x, ORBRAY_FLOAT64, sizeof *balls},
        {"y", &balls->y, ORBRAY_FLOAT64, sizeof *balls},
        {"z", &balls->z, ORBRAY_FLOAT64, sizeof *balls},
        {"vz", &balls->vz, ORBRAY_FLOAT64, sizeof *balls},
        {"radius", &balls->radius, ORBRAY_FLOAT32, sizeof *balls},
    };
    orbray_scene *scene = NULL;
    orbray_status status = orbray_scene_create(&scene, error);
    if (!status) {
        status =
            orbray_scene_add_spheres(scene, BALL_COUNT, columns, sizeof columns / sizeof *columns, error);
    }
    for (size_t i = 0; !status && i < sizeof LOOK / sizeof *LOOK; i++) {
        status = orbray_scene_set(scene, LOOK[i][0], LOOK[i][1], error);
    }
    status = status ? status : orbray_renderer_load(renderer, scene, error);
    orbray_scene_destroy(scene);

    /* Each turn is a chance to show progress, or to give up. */
    for (bool finished = false; !status && !finished;) {
        orbray_stats stats;
        status = orbray_renderer_add_samples(renderer, 0, error);
        orbray_renderer_stats(renderer, &stats, sizeof stats);
        finished = stats.finished;
    }

    /* orbray_image_pixels would give the picture in memory instead. */
    orbray_image *image = NULL;
    status = status ? status : orbray_renderer_image(renderer, &image, error);
    status = status ? status : orbray_image_write(image, path, error);
    orbray_image_destroy(image);
    return status;
}

int main(void) {
    Ball balls[BALL_COUNT];
    for (int i = 0; i < BALL_COUNT; i++) {
        int row = i / SIDE;
        int column = i % SIDE;
        const Ball ball = {(double)column, (double)row, 1 + 0.2 * (row + column), 0, 0.4F};
        balls[i] = ball;
    }

    /* One renderer serves every step. */
    orbray_error error;
    orbray_renderer *renderer = NULL;
    orbray_status status = orbray_renderer_create(NULL, &renderer, &error);
    for (int step = 0; !status && step < STEP_COUNT; step++) {
        char path[32];
        snprintf(path, sizeof path, "step%04d.png", step);
        advance(balls, 0.1);
        status = draw(renderer, balls, path, &error);
    }
    orbray_renderer_destroy(renderer);

    if (status) {
        char text[sizeof error + 64];
        fprintf(stderr, "%s\n", orbray_error_format(&error, text, sizeof text));
    }
    return status ? 1 : 0;
}
