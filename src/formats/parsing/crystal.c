#include "formats/parsing/crystal.h"

#include <math.h>

Cell cell_from_angles(const double lengths[3], const double degrees[3]) {
    double cosines[3];
    for (int i = 0; i < 3; i++) {
        cosines[i] = sin((90 - degrees[i]) * RADIANS_PER_DEGREE); /* exactly 0 for a right angle */
    }
    double sine = sqrt(1 - cosines[2] * cosines[2]);
    double lean = (cosines[0] - cosines[1] * cosines[2]) / sine;
    double height = sqrt(1 - cosines[1] * cosines[1] - lean * lean);
    double volume = lengths[0] * lengths[1] * lengths[2] * sine * height;
    if (!(volume > 0 && isfinite(volume))) {
        return (Cell){0};
    }
    return (Cell){.present = true,
                  .periodic = {true, true, true},
                  .vectors = {{lengths[0], 0, 0},
                              {lengths[1] * cosines[2], lengths[1] * sine, 0},
                              {lengths[2] * cosines[1], lengths[2] * lean, lengths[2] * height}}};
}

Cell cell_of_crystal(const double values[6]) {
    bool placeholder = values[0] == 1 && values[1] == 1 && values[2] == 1;
    return placeholder ? (Cell){0} : cell_from_angles(values, values + 3);
}

Cell cell_of_gromacs_box(const double box[9]) {
    const double angstrom_per_nm = 10;
    Cell cell = {0};
    bool is_placeholder = (float)box[0] == 0.1f && box[4] == box[0] && box[8] == box[0];
    for (int i = 0; i < 9 && !is_placeholder; i++) {
        cell.vectors[i / 3][i % 3] = box[i] * angstrom_per_nm;
        cell.periodic[i / 3] |= box[i] != 0;
        cell.present |= box[i] != 0;
    }
    return cell;
}
