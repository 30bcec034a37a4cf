/* The method is Horn's, "Closed-form solution of absolute orientation using unit quaternions" (1987). The
 * best turn is the eigenvector of a symmetric 4 x 4 matrix that has the greatest eigenvalue. */
#include "base/superposition.h"

enum { JACOBI_SWEEPS = 12 }; /* each doubles the correct digits */

static Triple mean_of(const Triple *points, size_t count) {
    Triple sum = triple(0, 0, 0);
    for (size_t i = 0; i < count; i++) {
        sum = triple_along(sum, points[i], 1);
    }
    return triple_scale(sum, 1 / (double)count);
}

static void turn_pair(double *first, double *second, double angle) {
    double turned = cos(angle) * *first - sin(angle) * *second;
    *second = sin(angle) * *first + cos(angle) * *second;
    *first = turned;
}

/* Jacobi's method, which leaves the eigenvalues on the matrix's diagonal. */
static void find_leading_eigenvector(double matrix[4][4], double leading[4]) {
    double vectors[4][4] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};
    for (int step = 0; step < JACOBI_SWEEPS * 16; step++) {
        int p = step / 4 % 4;
        int q = step % 4;
        if (p >= q || matrix[p][q] == 0) {
            continue;
        }
        double angle = atan(2 * matrix[p][q] / (matrix[q][q] - matrix[p][p])) / 2;
        for (int k = 0; k < 4; k++) {
            turn_pair(&matrix[k][p], &matrix[k][q], angle);
            turn_pair(&vectors[k][p], &vectors[k][q], angle);
        }
        for (int k = 0; k < 4; k++) {
            turn_pair(&matrix[p][k], &matrix[q][k], angle);
        }
    }
    int greatest = 0;
    for (int k = 1; k < 4; k++) {
        greatest = matrix[k][k] > matrix[greatest][greatest] ? k : greatest;
    }
    for (int k = 0; k < 4; k++) {
        leading[k] = vectors[k][greatest];
    }
}

Affine superposition(const Triple *from, const Triple *onto, size_t count) {
    Triple from_mean = mean_of(from, count);
    Triple onto_mean = mean_of(onto, count);
    Triple x = triple(0, 0, 0); /* the three rows of the covariance */
    Triple y = x;
    Triple z = x;
    for (size_t i = 0; i < count; i++) {
        Triple a = triple_sub(from[i], from_mean);
        Triple b = triple_sub(onto[i], onto_mean);
        x = triple_along(x, b, a.x);
        y = triple_along(y, b, a.y);
        z = triple_along(z, b, a.z);
    }
    double matrix[4][4] = {{x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                           {y.z - z.y, x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                           {z.x - x.z, x.y + y.x, y.y - x.x - z.z, y.z + z.y},
                           {x.y - y.x, z.x + x.z, y.z + z.y, z.z - x.x - y.y}};
    double quaternion[4];
    find_leading_eigenvector(matrix, quaternion);
    Triple axis = triple_from(quaternion + 1);
    Affine map = affine_identity();
    for (int row = 0; row < 3; row++) { /* a row of the matrix is where the opposite turn takes that axis */
        Triple across = triple_scale(triple_cross(axis, map.rows[row]), 2);
        map.rows[row] =
            triple_along(triple_along(map.rows[row], across, -quaternion[0]), triple_cross(axis, across), 1);
    }
    map.shift = triple_sub(onto_mean, affine_vector(&map, from_mean));
    return map;
}
