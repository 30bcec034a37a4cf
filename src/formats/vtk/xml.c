/* VTK's XML files. A VTP, VTU or VTS file holds pieces, a parallel file names the files of its pieces, and a
 * PVD collection names the files of each time step. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/paths.h"
#include "formats/vtk/decoding.h"

enum { MOST_FILES = 100000 }; /* in one frame */

typedef struct Gathering {
    VtkDataset dataset;
    size_t files;
} Gathering;

/* The piece's first array under `parent` with that name, or with any name for NULL. */
static bool decode_named(const VtkDocument *document, const VtkPiece *piece, VtkParent parent,
                         const char *name, uint64_t count, int threads, VtkValues *values,
                         orbray_error *error) {
    for (size_t i = piece->first_array; i < piece->end_array; i++) {
        const VtkArray *array = &document->arrays[i];
        if (array->parent == parent && (!name || span_is(span_of(array->name), name))) {
            return vtk_decode(document, array, count, threads, values, error);
        }
    }
    return fail_at(error, ((Place){.file = document->file, .line = piece->line}),
                   "the piece has no array of %s", name ? name : "points");
}

static bool are_all_vertices(const VtkValues *types) {
    size_t i = 0;
    while (i < types->count && vtk_value(types, i) == VTK_VERTEX) {
        i++;
    }
    return i > 0 && i == types->count;
}

static bool add_cells(VtkDataset *dataset, const VtkDocument *document, const VtkPiece *piece,
                      VtkParent parent, orbray_error *error) {
    const int threads = dataset->reader->threads;
    VtkCells cells = {.count = piece->cells[parent],
                      .type = parent == IN_POLYS ? VTK_POLYGON : VTK_TRIANGLE_STRIP};
    bool ok = parent != IN_CELLS ||
              decode_named(document, piece, parent, "types", cells.count, threads, &cells.types, error);
    if (ok && are_all_vertices(&cells.types)) { /* particles, whose other two arrays say nothing */
        dataset->vertices += cells.count;
    } else {
        ok = ok &&
             decode_named(document, piece, parent, "offsets", cells.count, threads, &cells.ends, error) &&
             decode_named(document, piece, parent, "connectivity", VTK_ANY_COUNT, threads,
                          &cells.connectivity, error) &&
             vtk_add_cells(dataset, &cells, error);
    }
    vtk_cells_free(&cells);
    return ok;
}

static bool add_point_array(VtkDataset *dataset, const VtkDocument *document, const VtkArray *array,
                            orbray_error *error) {
    VtkValues values = {0};
    bool ok = vtk_decode(document, array, vtk_piece_rows(dataset) * array->width, dataset->reader->threads,
                         &values, error) &&
              vtk_add_array(dataset, span_of(array->name), array->is_normals ? ARRAY_NORMALS : ARRAY_OTHER,
                            array->width, &values, error);
    free(values.bytes);
    return ok;
}

static bool add_piece(VtkDataset *dataset, const VtkDocument *document, const VtkPiece *piece,
                      orbray_error *error) {
    VtkValues points = {0};
    bool ok = decode_named(document, piece, IN_POINTS, NULL, 3 * piece->points, dataset->reader->threads,
                           &points, error) &&
              vtk_add_points(dataset, &points, error);
    free(points.bytes);
    for (size_t i = piece->first_array; ok && i < piece->end_array; i++) {
        const VtkArray *array = &document->arrays[i];
        dataset->has_cell_data |= array->parent == IN_CELL_DATA;
        if (array->parent == IN_POINT_DATA) {
            dataset->has_other_arrays |= !array->is_numeric;
            ok = !array->is_numeric || add_point_array(dataset, document, array, error);
        }
    }
    dataset->vertices += piece->cells[IN_VERTS];
    dataset->lines += piece->cells[IN_LINES];
    for (VtkParent parent = IN_POLYS; ok && parent <= IN_CELLS; parent++) {
        ok = piece->cells[parent] == 0 || add_cells(dataset, document, piece, parent, error);
    }
    return ok && vtk_end_piece(dataset, (Place){.file = document->file, .line = piece->line}, error);
}

static bool add_own_data(VtkDataset *dataset, const VtkDocument *document, orbray_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < document->array_count; i++) {
        const VtkArray *array = &document->arrays[i];
        const Span name = span_of(array->name);
        if (array->parent == IN_FIELD_DATA && array->is_numeric &&
            span_among(name, VTK_TIME_NAMES " " VTK_STEP_NAMES)) {
            VtkValues values = {0};
            ok = vtk_decode(document, array, VTK_ANY_COUNT, 1, &values, error);
            if (ok) {
                vtk_add_field(dataset, name, &values);
            }
            free(values.bytes);
        }
    }
    for (size_t i = 0; ok && i < document->piece_count; i++) {
        ok = document->pieces[i].points == 0 || add_piece(dataset, document, &document->pieces[i], error);
    }
    return ok;
}

/* A file that another names. Starts zeroed. */
typedef struct Linked {
    Reader reader;
    VtkDocument document;
} Linked;

static bool open_linked(Gathering *gathering, const VtkDocument *from, const VtkLink *link, Linked *linked,
                        orbray_error *error) {
    const Place place = {.file = from->file, .line = link->line};
    if (++gathering->files > MOST_FILES) {
        return fail_at(error, place, "a frame has more files than the limit of %d", MOST_FILES);
    }
    Text path = {0};
    path_append_relative(&path, from->file, link->path);
    bool ok = text_check(&path, error) && file_check(text_chars(&path), error) &&
              stream_open(&linked->reader.stream, text_chars(&path), error) &&
              vtk_document_read(&linked->reader, &linked->document, error);
    text_free(&path);
    return ok &&
           ((!linked->document.is_collection && (from->is_collection || linked->document.link_count == 0)) ||
            fail_at(error, place, "%s is itself a list of files, which cannot stand here",
                    span_quote(span_of(link->path)).chars));
}

static void close_linked(Linked *linked) {
    vtk_document_free(&linked->document);
    stream_close(&linked->reader.stream);
}

static bool add_document(Gathering *gathering, const VtkDocument *document, orbray_error *error) {
    bool ok = add_own_data(&gathering->dataset, document, error);
    for (size_t i = 0; ok && i < document->link_count; i++) {
        Linked piece = {0};
        ok = open_linked(gathering, document, &document->links[i], &piece, error) &&
             add_own_data(&gathering->dataset, &piece.document, error);
        close_linked(&piece);
    }
    return ok;
}

static Match detect_xml(Span head) {
    return vtk_document_detect(head, false);
}

static bool read_xml(Reader *reader, Particles *particles, orbray_error *error) {
    VtkDocument document = {0};
    bool ok =
        vtk_document_read(reader, &document, error) &&
        (!document.is_collection || fail_binary(reader, error, "this is a collection, whose format is pvd"));
    if (ok && particles) {
        Gathering gathering = {.dataset = vtk_dataset(reader, particles)};
        ok = vtk_finish(&gathering.dataset, add_document(&gathering, &document, error), error);
    }
    vtk_document_free(&document);
    return ok;
}

const Format vtk_xml_format = {
    .name = "vtk-xml",
    .extensions = "vtp vtu vts pvtp pvtu pvts",
    .signature = "A VTK XML file starts with the element VTKFile",
    .takes_columns = true,
    .single_frame = true,
    .detect = detect_xml,
    .read = read_xml,
};

typedef struct Collection {
    VtkDocument document; /* its links are in the order of time */
    size_t *starts;       /* the first link of each frame, and their end */
    size_t frames;
} Collection;

static Match detect_pvd(Span head) {
    return vtk_document_detect(head, true);
}

static double time_of(const VtkLink *link) {
    return isnan(link->time) ? 0 : link->time;
}

static int by_time(const void *first, const void *second) {
    const VtkLink *a = first, *b = second;
    return time_of(a) != time_of(b) ? (time_of(a) < time_of(b) ? -1 : 1)
                                    : (a->order > b->order) - (a->order < b->order);
}

static bool open_pvd(Reader *reader, orbray_error *error) {
    Collection *collection = reader->state;
    VtkDocument *document = &collection->document;
    if (!vtk_document_read(reader, document, error)) {
        return false;
    }
    if (!document->is_collection || document->link_count == 0) {
        return fail_binary(reader, error, "the file has no Collection with a DataSet in it");
    }
    qsort(document->links, document->link_count, sizeof(VtkLink), by_time);
    collection->starts = array_zeroed(document->link_count + 1, sizeof(size_t), error);
    for (size_t i = 1; collection->starts && i <= document->link_count; i++) {
        if (i == document->link_count || time_of(&document->links[i]) != time_of(&document->links[i - 1])) {
            collection->starts[++collection->frames] = i;
        }
    }
    return collection->starts;
}

static bool read_pvd(Reader *reader, Particles *particles, orbray_error *error) {
    const Collection *collection = reader->state;
    const VtkDocument *document = &collection->document;
    reader->outcome = reader->frame < collection->frames ? FRAME_WHOLE : FRAME_ABSENT;
    if (reader->outcome == FRAME_ABSENT || !particles) {
        return true;
    }
    Gathering gathering = {.dataset = vtk_dataset(reader, particles)};
    const size_t first = collection->starts[reader->frame];
    bool ok = true;
    for (size_t i = first; ok && i < collection->starts[reader->frame + 1]; i++) {
        Linked part = {0};
        ok = open_linked(&gathering, document, &document->links[i], &part, error) &&
             add_document(&gathering, &part.document, error);
        close_linked(&part);
    }
    if (!isnan(document->links[first].time)) {
        particles->has_time = true;
        particles->time = document->links[first].time;
    }
    return vtk_finish(&gathering.dataset, ok, error);
}

static void close_pvd(void *state) {
    Collection *collection = state;
    vtk_document_free(&collection->document);
    free(collection->starts);
}

const Format pvd_format = {
    .name = "pvd",
    .extensions = "pvd",
    .signature = "A PVD file starts with the element VTKFile, of the type Collection",
    .takes_columns = true,
    .state_size = sizeof(Collection),
    .detect = detect_pvd,
    .open = open_pvd,
    .read = read_pvd,
    .close = close_pvd,
};
