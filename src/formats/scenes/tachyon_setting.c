/* The records of a Tachyon scene that are not objects: the camera, the shading, lights, fog and background.
 */
#include "formats/scenes/tachyon.h"

#define PLAIN_LIGHT triple(1, 0, 0) /* an attenuation */

static void read_projection(Scanner *scanner, SceneryCamera *camera) {
    enum { PERSPECTIVE, ORTHOGRAPHIC, WITH_LENS, FISHEYE };
    int projection = scan_choice(scanner, "PERSPECTIVE ORTHOGRAPHIC PERSPECTIVE_DOF FISHEYE");
    camera->is_orthographic = projection == ORTHOGRAPHIC;
    if (projection == WITH_LENS) {
        scan_choice(scanner, "FOCALLENGTH FOCALDIST");
        camera->focus = scan_number(scanner, NULL);
        camera->aperture = scan_number(scanner, "APERTURE");
    } else if (projection == FISHEYE) {
        scan_notice(scanner, "the fisheye camera is drawn as a perspective one");
    }
}

static void read_frustum(Scanner *scanner, SceneryCamera *camera) {
    double sides[4]; /* left, right, bottom and top */
    for (int i = 0; i < 4; i++) {
        sides[i] = scan_number(scanner, NULL);
    }
    camera->span = sides[3] - sides[2];
    if (sides[0] != -sides[1] || sides[2] != -sides[3] ||
        fabs((sides[1] - sides[0]) * camera->size[1] - camera->span * camera->size[0]) >
            0.01 * camera->span * camera->size[0]) {
        scan_notice(scanner,
                    "only the height of the FRUSTUM is used; the picture is centred, with square pixels");
    }
}

void tachyon_camera(Tachyon *file) {
    Scanner *scanner = &file->staging.scanner;
    Scenery *scenery = file->staging.scenery;
    SceneryCamera *camera = &scenery->camera;
    if (scan_accept(scanner, "PROJECTION")) {
        read_projection(scanner, camera);
    }
    double zoom = scan_number(scanner, "ZOOM");
    camera->span = zoom > 0 ? 1 / zoom : 0;
    if (fabs(scan_number(scanner, "ASPECTRATIO") - 1) > 1e-3) {
        scan_notice(scanner, "ASPECTRATIO is not used; pixels are square");
    }
    scenery->shading.aa_samples = (int)fmin(fmax(scan_number(scanner, "ANTIALIASING"), 0), 1 << 16);
    scenery->shading.depth = (int)fmin(fmax(scan_number(scanner, "RAYDEPTH"), 0), 4000);
    Triple position = scan_triple(scanner, "CENTER");
    Triple forward = scan_triple(scanner, "VIEWDIR");
    Triple up = scan_triple(scanner, "UPDIR");
    staging_aim(&file->staging, position, forward, up);
    if (scan_accept(scanner, "FRUSTUM")) {
        read_frustum(scanner, camera);
    }
    scan_expect(scanner, "END_CAMERA");
    if (!(camera->span > 1e-30 && camera->span < 1e30)) {
        scan_refuse(scanner, "the camera's ZOOM, or the height of its FRUSTUM, must be above 0");
    }
    camera->aperture *= camera->span; /* the file gives it as a share of the picture */
}

static int read_skylight_samples(Scanner *scanner, const char *label) {
    return scan_integer(scanner, label, 0, 1 << 16);
}

void tachyon_shader_mode(Tachyon *file) {
    enum { END, FILTER_ON, FILTER_OFF, MAX_SURFACES, ORIGINAL, RASTER3D, VMD, FOG_VMD, OCCLUSION };
    Scanner *scanner = &file->staging.scanner;
    SceneryShading *shading = &file->staging.scenery->shading;
    int quality = scan_choice(scanner, "FULL MEDIUM LOW LOWEST");
    shading->has_shadows = quality == 0;
    shading->is_flat = quality >= 2;
    for (int option;
         (option = scan_choice(scanner,
                               "END_SHADER_MODE SHADOW_FILTER_ON SHADOW_FILTER_OFF TRANS_MAX_SURFACES "
                               "TRANS_ORIG TRANS_RASTER3D TRANS_VMD FOG_VMD AMBIENT_OCCLUSION")) != END;) {
        if (option == FILTER_ON || option == FILTER_OFF) {
            shading->has_clear_shadows = option == FILTER_ON;
        } else if (option == MAX_SURFACES) {
            shading->max_surfaces = scan_integer(scanner, NULL, 0, INT32_MAX);
        } else if (option == FOG_VMD) {
            file->staging.scenery->fog.is_radial = false;
        } else if (option == OCCLUSION) {
            shading->skylight = scan_triple(scanner, "AMBIENT_COLOR");
            shading->light_scale = scan_number(scanner, "RESCALE_DIRECT");
            shading->skylight_samples = read_skylight_samples(scanner, "SAMPLES");
        } else {
            shading->blends = option == VMD || (shading->blends && option != ORIGINAL);
            shading->has_thick_edges = option == RASTER3D || (shading->has_thick_edges && option != ORIGINAL);
        }
    }
}

static void read_lamp(Tachyon *file, bool is_spot) {
    Scanner *scanner = &file->staging.scanner;
    SceneryLight light = {.is_spot = is_spot, .attenuation = PLAIN_LIGHT};
    light.position = scan_triple(scanner, "CENTER");
    light.radius = fabs(scan_number(scanner, "RAD"));
    if (is_spot) {
        light.direction = scan_direction(scanner, "DIRECTION");
        light.inner_angle = scan_number(scanner, "FALLOFF_START");
        light.outer_angle = scan_number(scanner, "FALLOFF_END");
    }
    if (scan_accept(scanner, "ATTENUATION")) {
        light.attenuation.x = scan_number(scanner, "CONSTANT");
        light.attenuation.y = scan_number(scanner, "LINEAR");
        light.attenuation.z = scan_number(scanner, "QUADRATIC");
    }
    light.color = scan_triple(scanner, "COLOR");
    staging_light(&file->staging, light);
}

void tachyon_light(Tachyon *file) {
    read_lamp(file, false);
}

void tachyon_spotlight(Tachyon *file) {
    read_lamp(file, true);
}

void tachyon_directional_light(Tachyon *file) {
    SceneryLight light = {.is_sun = true, .attenuation = PLAIN_LIGHT};
    light.direction = scan_direction(&file->staging.scanner, "DIRECTION");
    light.color = scan_triple(&file->staging.scanner, "COLOR");
    staging_light(&file->staging, light);
}

void tachyon_sky_light(Tachyon *file) {
    SceneryShading *shading = &file->staging.scenery->shading;
    shading->skylight_samples = read_skylight_samples(&file->staging.scanner, "NUMSAMPLES");
    shading->skylight = scan_triple(&file->staging.scanner, "COLOR");
}

void tachyon_fog(Tachyon *file) {
    Scanner *scanner = &file->staging.scanner;
    SceneryFog *fog = &file->staging.scenery->fog;
    int curve = scan_choice(scanner, "LINEAR EXP EXP2 OFF");
    fog->start = scan_number(scanner, "START");
    double end = scan_number(scanner, "END");
    double density = scan_number(scanner, "DENSITY");
    fog->color = scan_triple(scanner, "COLOR");
    fog->length = curve == SCENERY_FOG_LINEAR ? end - fog->start : density > 0 ? 1 / density : 0;
    fog->is_on = curve <= SCENERY_FOG_EXP2 && fog->length > 0;
    fog->curve = fog->is_on ? (SceneryFogCurve)curve : SCENERY_FOG_LINEAR;
}

void tachyon_background(Tachyon *file) {
    Triple color = scan_triple(&file->staging.scanner, NULL);
    file->staging.scenery->background =
        file->staging.scenery->has_gradient ? file->staging.scenery->background : color;
}

void tachyon_background_gradient(Tachyon *file) {
    Scanner *scanner = &file->staging.scanner;
    Scenery *scenery = file->staging.scenery;
    bool is_plane = scan_choice(scanner, "SKY_SPHERE SKY_ORTHO_PLANE");
    Triple up = scan_direction(scanner, "UPDIR");
    scenery->gradient_range[1] = scan_number(scanner, "TOPVAL");
    scenery->gradient_range[0] = scan_number(scanner, "BOTTOMVAL");
    scenery->gradient_top = scan_triple(scanner, "TOPCOLOR");
    scenery->background = scan_triple(scanner, "BOTTOMCOLOR");
    scenery->has_gradient = scenery->gradient_range[0] < scenery->gradient_range[1];
    if (!scenery->has_gradient || is_plane != scenery->camera.is_orthographic ||
        triple_dot(up, scenery->camera.up) < 0.999) {
        scan_notice(scanner, "the background's gradient is drawn upward from BOTTOMVAL to a greater TOPVAL, "
                             "in the camera's own projection");
    }
}
