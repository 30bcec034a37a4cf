/* What VTK's legacy and XML files both hold: points, arrays over the points, and cells that join them.
 * A data set may come in several pieces, which are put one after another. */
#ifndef ORBRAY_FORMATS_VTK_DATASET_H
#define ORBRAY_FORMATS_VTK_DATASET_H

#include "formats/meshes/face_list.h"
#include "formats/parsing/arrays.h"

/* The numbers of vtkCellType.h. */
typedef enum VtkCellType {
    VTK_EMPTY_CELL,
    VTK_VERTEX,
    VTK_POLY_VERTEX,
    VTK_LINE,
    VTK_POLY_LINE,
    VTK_TRIANGLE,
    VTK_TRIANGLE_STRIP,
    VTK_POLYGON,
    VTK_PIXEL,
    VTK_QUAD,
    VTK_QUADRATIC_EDGE = 21,
    VTK_QUADRATIC_TRIANGLE,
    VTK_QUADRATIC_QUAD,
    VTK_BIQUADRATIC_QUAD = 28,
    VTK_LAGRANGE_TRIANGLE = 69,
    VTK_LAGRANGE_QUADRILATERAL
} VtkCellType;

/* The values of one array. Starts zeroed, and its owner frees `bytes`. */
typedef struct VtkValues {
    char *bytes;
    size_t count, capacity; /* values; the capacity serves text alone */
    Scalar scalar;          /* text is held as doubles */
    bool big_endian;
    bool are_bytes; /* the file declares them so */
    Place place;
} VtkValues;

static inline double vtk_value(const VtkValues *values, size_t i) {
    return scalar_value(values->scalar, values->bytes + i * scalar_size(values->scalar), values->big_endian);
}

/* Takes numbers off the front of `text`, until it ends or `values` has `most`. WINDOW_PADDING readable bytes
 * follow the text, and the first is no part of a number. `*line` counts the line ends that are passed. */
bool vtk_values_parse(VtkValues *values, Span *text, uint64_t most, int64_t *line, orbray_error *error);

/* The scalar of a legacy or an XML name for a type of number. */
bool vtk_scalar(Span name, Scalar *scalar);

typedef struct VtkCells {
    uint64_t count;
    VtkValues connectivity;
    VtkValues ends;  /* of each cell in `connectivity`. Without any, each cell starts with its length */
    VtkValues types; /* of each cell. Without any, all are of `type` */
    VtkCellType type;
} VtkCells;

void vtk_cells_free(VtkCells *cells);

/* Set it up with vtk_dataset. */
typedef struct VtkDataset {
    Reader *reader; /* its table takes the arrays */
    Particles *particles;
    FaceList faces;
    size_t first_row;  /* of the piece that is being added, which ends at the table's `rows` */
    size_t next_field; /* which the piece's next array goes into */
    uint64_t vertices, lines, volumes; /* cells that are not drawn */
    bool has_cell_data, has_other_arrays;
} VtkDataset;

VtkDataset vtk_dataset(Reader *reader, Particles *particles);

/* A piece is its points, then its arrays and cells in any order, then its end. */
bool vtk_add_points(VtkDataset *dataset, const VtkValues *values, orbray_error *error);
bool vtk_add_array(VtkDataset *dataset, Span name, ArrayRole role, size_t width, const VtkValues *values,
                   orbray_error *error);
bool vtk_add_cells(VtkDataset *dataset, const VtkCells *cells, orbray_error *error);
bool vtk_end_piece(const VtkDataset *dataset, Place place, orbray_error *error);

static inline size_t vtk_piece_rows(const VtkDataset *dataset) {
    return dataset->reader->table.rows - dataset->first_row;
}

/* Takes the time or the step from an array that belongs to the whole data set, if it is one of those. */
void vtk_add_field(VtkDataset *dataset, Span name, const VtkValues *values);
#define VTK_TIME_NAMES "TimeValue TIME"
#define VTK_STEP_NAMES "CYCLE"

/* Hands all that was added to the particles if `ok`, and in any case frees the data set. */
bool vtk_finish(VtkDataset *dataset, bool ok, orbray_error *error);

#define VTK_GRID_ADVICE "save its points or its surface as VTP from ParaView"

#endif
