/* The layout is that of Kerbl and others, "3D Gaussian Splatting for Real-Time Radiance Field Rendering"
 * (2023). Splats are fitted to the pixels of photographs, so their colours are sRGB. */
#include "formats/points/ply_splats.h"

#include "formats/parsing/binary.h"

#define HARMONIC_0 0.28209479177387814 /* the constant spherical harmonic, 1 / sqrt(4 pi) */

bool splats_check(const Reader *reader, orbray_error *error) {
    return !table_find(&reader->table, "packed_position") || table_find(&reader->table, "x") ||
           fail_binary(reader, error,
                       "compressed Gaussian splats are not read; export them as a plain PLY file");
}

bool splats_finish(const Reader *reader, Particles *particles, orbray_error *error) {
    static const char *const names[][2] = {{"f_dc_0", "red"}, {"f_dc_1", "green"}, {"f_dc_2", "blue"}};
    bool has_color = false;
    for (int i = 0; i < 3; i++) {
        if (!particles_find(particles, names[i][0])) {
            return true;
        }
        has_color = has_color || particles_find(particles, names[i][1]);
    }
    notify_at(reader->notices, (Place){.file = reader->stream.name},
              "Gaussian splats are drawn as points, without their shapes and opacities%s",
              particles_find(particles, "opacity") ? "; --select 'opacity > 0' hides the fainter ones" : "");
    for (int i = 0; i < 3 && !has_color; i++) {
        const Column coefficients = *particles_find(particles, names[i][0]);
        Column *channel = particles_add(particles, names[i][1], COLUMN_F32, error);
        if (!channel) {
            return false;
        }
        for (size_t row = 0; row < particles->count; row++) {
            double value = 0.5 + HARMONIC_0 * column_value(&coefficients, row);
            ((float *)channel->values)[row] = (float)fmin(fmax(value, 0), 1);
        }
        particles->color_coding = COLOR_SRGB;
    }
    return true;
}
