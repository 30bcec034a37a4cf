/* The commands that only describe: info and devices. */
#include <stdio.h>
#include <string.h>

#include "base/paths.h"
#include "cli/commands.h"
#include "cli/messages.h"

static ExitStatus read_data_options(const Options *options, orbray_data_options *data) {
    orbray_data_options_init(data, sizeof *data);
    data->threads = options->threads;
    data->notice = print_notice;
    for (const Change *change = options->changes; change < options->changes + options->change_count;
         change++) {
        if (strcmp(change->flag, "format") == 0) {
            data->format = change->value;
        } else if (strcmp(change->flag, "columns") == 0) {
            data->columns = change->value;
        } else if (strcmp(change->flag, "topology") == 0) {
            data->topology = change->value;
        } else if (strcmp(change->flag, "assembly") == 0) {
            data->assembly = change->value;
        } else {
            return complain(EXIT_USAGE, "--%s does not apply to info", change->flag);
        }
    }
    return options->input_count > 0 && !is_yaml_file(options->inputs[0])
               ? EXIT_DONE
               : complain(EXIT_USAGE, "info needs a data file%s",
                          options->input_count ? ", not a scene file" : "");
}

ExitStatus command_info(const Options *options) {
    orbray_data_options data_options;
    if (read_data_options(options, &data_options) != EXIT_DONE) {
        return EXIT_USAGE;
    }
    orbray_error error;
    orbray_data *data;
    const char *text;
    if (orbray_data_open_series(options->inputs, options->input_count, &data_options, &data, &error)) {
        return report(&error);
    }
    orbray_status status = orbray_data_describe(
        data, options->run[RUN_JSON] ? ORBRAY_REPORT_JSON : ORBRAY_REPORT_TEXT, &text, &error);
    if (status == ORBRAY_OK) {
        fputs(text, stdout);
    }
    orbray_data_close(data);
    return status == ORBRAY_OK ? EXIT_DONE : report(&error);
}

ExitStatus command_devices(const Options *options) {
    if (options->input_count || options->change_count) {
        return complain(EXIT_USAGE, "devices takes no arguments");
    }
    orbray_device_info info;
    orbray_error error;
    size_t count = 0;
    for (; orbray_device_at(count, &info, sizeof info, &error) == ORBRAY_OK; count++) {
        printf("%-8s%s\n", info.name, info.description);
    }
    if (count < 2) {
        fflush(stdout);
        say("no GPU: %s", error.message);
    }
    return EXIT_DONE;
}
