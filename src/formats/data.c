/* The public calls on data files. */
#include <stdlib.h>

#include "base/arguments.h"
#include "base/memory.h"
#include "base/threads.h"
#include "formats/describe.h"
#include "formats/trajectory.h"

struct orbray_data {
    Trajectory *trajectory;
    int threads;
    Notices notices;
    Text reports[2]; /* by style; both are written at once, because a pipe can be read only once */
};

void orbray_data_options_init(orbray_data_options *options, size_t size) {
    const orbray_data_options defaults = {0};
    sized_fill(options, size, &defaults, sizeof defaults);
}

static bool open_data(const char *const *paths, size_t count, const orbray_data_options *given,
                      orbray_data **data, orbray_error *error) {
    if (count == 0) {
        return fail(error, ORBRAY_ERROR_ARGUMENT, "orbray_data_open_series needs a path");
    }
    orbray_data_options options = {0};
    if (!paths_are_given(paths, count, error) || !take_data_options(&options, given, error)) {
        return false;
    }
    SourceOptions wanted = {.format = options.format,
                            .columns = options.columns,
                            .topology = options.topology,
                            .assembly = options.assembly,
                            .threads = threads_resolve(options.threads),
                            .notices = {options.notice, options.notice_context}};
    Trajectory *trajectory = trajectory_open(paths, count, &wanted, error);
    *data = trajectory ? array_zeroed(1, sizeof **data, error) : NULL;
    if (!*data) {
        trajectory_close(trajectory);
        return false;
    }
    (*data)->trajectory = trajectory;
    (*data)->threads = wanted.threads;
    (*data)->notices = wanted.notices;
    return true;
}

orbray_status orbray_data_open(const char *path, const orbray_data_options *options, orbray_data **data,
                               orbray_error *error) {
    REFUSE_NULL(data, error);
    *data = NULL;
    REFUSE_NULL(path, error);
    return orbray_data_open_series(&path, 1, options, data, error);
}

orbray_status orbray_data_open_series(const char *const *paths, size_t count,
                                      const orbray_data_options *options, orbray_data **data,
                                      orbray_error *error) {
    REFUSE_NULL(data, error);
    *data = NULL;
    orbray_error failure;
    return error_return(open_data(paths, count, options, data, &failure), &failure, error);
}

static void free_reports(orbray_data *data) {
    text_free(&data->reports[ORBRAY_REPORT_TEXT]);
    text_free(&data->reports[ORBRAY_REPORT_JSON]);
}

void orbray_data_close(orbray_data *data) {
    if (data) {
        trajectory_close(data->trajectory);
        free_reports(data);
        free(data);
    }
}

static bool describe_data(orbray_data *data, orbray_report_style style, const char **text,
                          orbray_error *error) {
    if (style != ORBRAY_REPORT_TEXT && style != ORBRAY_REPORT_JSON) {
        return fail(error, ORBRAY_ERROR_ARGUMENT, "orbray_data_describe has no such style");
    }
    bool ok = true;
    if (data->reports[style].length == 0) {
        Particles first = {0};
        Description description = {
            .format = trajectory_format(data->trajectory), .first = &first, .threads = data->threads};
        bool found;
        ok = trajectory_read(data->trajectory, 0, &first, &found, error) &&
             trajectory_count(data->trajectory, SIZE_MAX, &description.frames, error) &&
             describe(&description, &data->reports[ORBRAY_REPORT_TEXT], &data->reports[ORBRAY_REPORT_JSON],
                      error);
        const orbray_error *fault = first.mesh.fault;
        if (ok && fault) {
            notify_at(data->notices, (Place){.file = fault->file, .line = fault->line},
                      "the faces are left out: %s", fault->message);
        }
        particles_free(&first);
    }
    if (!ok) {
        free_reports(data);
    }
    *text = text_chars(&data->reports[style]);
    return ok;
}

orbray_status orbray_data_describe(orbray_data *data, orbray_report_style style, const char **text,
                                   orbray_error *error) {
    REFUSE_NULL(data, error);
    REFUSE_NULL(text, error);
    orbray_error failure;
    return error_return(describe_data(data, style, text, &failure), &failure, error);
}
