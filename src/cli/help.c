#include "cli/help.h"

#include <stdio.h>
#include <string.h>

#include "base/lines.h"
#include "cli/commands.h"

enum { HELP_COLUMN = 30 };

const char HELP_USAGE[] =
    "orbray INPUT... [options] -o OUT renders a scene file (.yaml) or a data file\n"
    "orbray view INPUT... [options]   opens a preview window\n"
    "orbray batch JOBS.yaml [options] renders many jobs in one process\n"
    "orbray info INPUT... [--json]    describes a data file\n"
    "orbray tachyon SCENE [flags]     stands in for the tachyon program, with its flags\n"
    "orbray devices                   lists the devices\n";

const char HELP_NOTES[] =
    "Several inputs are consecutive frames, and so is a quoted pattern such as 'dump.*.txt'.\n"
    "With --grid they are panels. --add and --show begin further layers. A layer's flag applies\n"
    "to the layer begun last or, before any, to all the layers of the input.\n"
    "A switch is turned off as in --no-cell.\n";

static FlagHelp help_of_run_flag(const RunFlagInfo *info) {
    FlagHelp flag = {.heading = info == RUN_FLAGS             ? "Run"
                                : info == &RUN_FLAGS[RUN_ADD] ? "Further layers and panels"
                                                              : NULL,
                     .name = info->name,
                     .letter = info->letter,
                     .help = info->help,
                     .commands = info->commands};
    if (info->form) {
        snprintf(flag.value, sizeof flag.value, " %s", info->form);
    }
    return flag;
}

static FlagHelp help_of_setting(const orbray_setting *setting, const char *heading) {
    FlagHelp flag = {.heading = heading,
                     .name = setting->flag,
                     .help = setting->help,
                     .has_negation = setting->bare && strcmp(setting->bare, "true") == 0,
                     .commands =
                         ~(1U << COMMAND_DEVICES | (unsigned)!span_among(span_of(setting->flag), DATA_FLAGS)
                                                       << COMMAND_INFO)};
    if (!flag.has_negation) {
        snprintf(flag.value, sizeof flag.value, setting->bare ? "[=%s]" : " %s", setting->form);
        flag.fallback = setting->fallback;
    }
    return flag;
}

void help_each_flag(void (*visit)(const FlagHelp *flag)) {
    for (const RunFlagInfo *info = RUN_FLAGS; info < RUN_FLAGS + RUN_FLAG_COUNT; info++) {
        FlagHelp flag = help_of_run_flag(info);
        visit(&flag);
    }
    const char *heading = NULL;
    orbray_setting setting;
    for (size_t i = 0; orbray_setting_at(i, &setting, sizeof setting); i++) {
        heading = setting.form ? heading : setting.help;
        if (setting.flag) {
            FlagHelp flag = help_of_setting(&setting, heading);
            visit(&flag);
            heading = NULL;
        }
    }
}

static void print_flag(const FlagHelp *flag) {
    if (flag->heading) {
        printf("\n%s\n", flag->heading);
    }
    int width = flag->letter ? printf("  -%c, ", flag->letter) : printf("  ");
    width += printf("--%s%s", flag->name, flag->value);
    if (width >= HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s", HELP_COLUMN - width, "", flag->help);
    if (flag->fallback) {
        printf(" [%s]", flag->fallback);
    }
    putchar('\n');
}

ExitStatus command_help(void) {
    printf("%s\n%s", HELP_USAGE, HELP_NOTES);
    help_each_flag(print_flag);
    return EXIT_DONE;
}
