/* OpenEXR: 32-bit floats, linear and premultiplied, in ZIP-compressed scan lines. */
#include <openexr.h>

#include "base/memory.h"
#include "image/image.h"

typedef struct Channel {
    const char *name;
    const uint8_t *first; /* its value in the first pixel */
    size_t stride;
    exr_pixel_type_t type;
} Channel;

enum { MOST_CHANNELS = 4 + 3 * PASS_COUNT };

/* The list ends with a channel whose name is NULL. */
static void list_channels(const orbray_image *image, Channel *channel) {
    static const char *const names[] = {"R", "G", "B", "A"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        *channel++ = (Channel){names[i], (const uint8_t *)image->pixels + i * sizeof(float), sizeof(Rgba),
                               EXR_PIXEL_FLOAT};
    }
    for (const PassInfo *pass = PASSES; pass < PASSES + PASS_COUNT; pass++) {
        for (int i = 0; (image->passes >> (pass - PASSES) & 1) && i < pass->channel_count; i++) {
            *channel++ = (Channel){pass->channels[i],
                                   (const uint8_t *)image->guides + pass->offset + i * sizeof(float),
                                   sizeof(Guide), pass->is_integer ? EXR_PIXEL_UINT : EXR_PIXEL_FLOAT};
        }
    }
    channel->name = NULL;
}

typedef struct Sink {
    Output *output;
    orbray_error *error;
    bool failed;
} Sink;

static int64_t sink_write(exr_const_context_t context, void *user, const void *bytes, uint64_t size,
                          uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)context;
    (void)report;
    Sink *sink = user;
    sink->failed = sink->failed || !output_write_at(sink->output, offset, bytes, size, sink->error);
    return sink->failed ? -1 : (int64_t)size;
}

/* Replaces OpenEXR's default error handler, which prints. */
static void stay_silent(exr_const_context_t context, exr_result_t code, const char *message) {
    (void)context;
    (void)code;
    (void)message;
}

static exr_result_t write_header(exr_context_t context, const orbray_image *image, const Channel *channel) {
    int part = 0;
    exr_result_t result = exr_add_part(context, NULL, EXR_STORAGE_SCANLINE, &part);
    if (!result) {
        result = exr_initialize_required_attr_simple(context, part, (int32_t)image->width,
                                                     (int32_t)image->height, EXR_COMPRESSION_ZIP);
    }
    for (; !result && channel->name; channel++) {
        result =
            exr_add_channel(context, part, channel->name, channel->type, EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    }
    if (!result && image->record) {
        result = exr_attr_set_string(context, part, "orbray", image->record);
    }
    return result ? result : exr_write_header(context);
}

/* The file keeps its channels in alphabetical order. */
static void point_at_rows(exr_encode_pipeline_t *encoder, const orbray_image *image, const Channel *channels,
                          int y) {
    for (int i = 0; i < encoder->channel_count; i++) {
        exr_coding_channel_info_t *coded = &encoder->channels[i];
        const Channel *channel = channels;
        while (channel[1].name && strcmp(channel->name, coded->channel_name) != 0) {
            channel++;
        }
        coded->encode_from_ptr = channel->first + (size_t)y * image->width * channel->stride;
        coded->user_pixel_stride = (int32_t)channel->stride;
        coded->user_line_stride = (int32_t)(image->width * channel->stride);
        coded->user_bytes_per_element = sizeof(float);
        coded->user_data_type = channel->type;
    }
}

static exr_result_t write_chunk(exr_context_t context, const orbray_image *image, const Channel *channels,
                                int y) {
    exr_chunk_info_t chunk;
    exr_encode_pipeline_t encoder = {0};
    exr_result_t result = exr_write_scanline_chunk_info(context, 0, y, &chunk);
    result = result ? result : exr_encoding_initialize(context, 0, &chunk, &encoder);
    if (result) {
        return result;
    }
    point_at_rows(&encoder, image, channels, y);
    result = exr_encoding_choose_default_routines(context, 0, &encoder);
    result = result ? result : exr_encoding_run(context, 0, &encoder);
    exr_encoding_destroy(context, &encoder);
    return result;
}

bool exr_write(const orbray_image *image, Output *output, orbray_error *error) {
    Sink sink = {output, error, false};
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.user_data = &sink;
    setup.write_fn = sink_write;
    setup.error_handler_fn = stay_silent;
    exr_context_t context = NULL;
    int32_t rows = 1;
    Channel channels[MOST_CHANNELS + 1] = {0};
    list_channels(image, channels);
    exr_result_t result = exr_start_write(&context, output->temporary, EXR_WRITE_FILE_DIRECTLY, &setup);
    result = result ? result : write_header(context, image, channels);
    result = result ? result : exr_get_scanlines_per_chunk(context, 0, &rows);
    for (int y = 0; !result && y < (int)image->height; y += rows) {
        result = write_chunk(context, image, channels, y);
    }
    exr_result_t finished = exr_finish(&context);
    result = result ? result : finished;
    /* A compressor that gets no memory is reported as a corrupt chunk. */
    if (!sink.failed && (result == EXR_ERR_OUT_OF_MEMORY || result == EXR_ERR_CORRUPT_CHUNK)) {
        return fail_memory(error);
    }
    if (result && !sink.failed) {
        error_set_at(error, (Place){.file = output->path}, "cannot write: %s",
                     exr_get_default_error_message(result));
        error->status = ORBRAY_ERROR_IO;
    }
    return !result && !sink.failed;
}

/* The last chunk is the first to go missing from a file that is cut short. */
bool exr_has_record(const char *path, const char *record) {
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = stay_silent;
    exr_context_t context = NULL;
    exr_attr_box2i_t window;
    exr_chunk_info_t chunk;
    int32_t length = 0;
    const char *found = NULL;
    bool has = !exr_start_read(&context, path, &setup) &&
               !exr_attr_get_string(context, 0, "orbray", &length, &found) &&
               (size_t)length == strlen(record) && memcmp(found, record, (size_t)length) == 0 &&
               !exr_get_data_window(context, 0, &window) &&
               !exr_read_scanline_chunk_info(context, 0, window.max.y, &chunk);
    exr_finish(&context);
    return has;
}
