#include <stdio.h>
#include <string.h>

#include "cli/commands.h"

enum { HELP_COLUMN = 30 };

static void print_flag(char letter, const char *name, const char *form, const char *help,
                       const char *fallback) {
    int width = letter ? printf("  -%c, ", letter) : printf("  ");
    width += printf("--%s%s", name, form);
    if (width >= HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s", HELP_COLUMN - width, "", help);
    if (fallback) {
        printf(" [%s]", fallback);
    }
    putchar('\n');
}

ExitStatus command_help(void) {
    puts("orbray INPUT... [options] -o OUT renders a scene file (.yaml) or a data file\n"
         "orbray view INPUT... [options]   opens a preview window\n"
         "orbray batch JOBS.yaml [options] renders many jobs in one process\n"
         "orbray info INPUT... [--json]    describes a data file\n"
         "orbray devices                   lists the devices\n"
         "\n"
         "Several inputs are consecutive frames, and so is a quoted pattern such as 'dump.*.txt'.\n"
         "With --grid they are panels. Layers need a scene file; a flag for spheres applies to them all.\n"
         "A switch is turned off as in --no-cell.\n"
         "\n"
         "Run");
    for (const RunFlagInfo *flag = RUN_FLAGS; flag < RUN_FLAGS + RUN_FLAG_COUNT; flag++) {
        char form[64];
        snprintf(form, sizeof form, " %s", flag->form ? flag->form : "");
        print_flag(flag->letter, flag->name, form, flag->help, NULL);
    }
    const char *heading = NULL;
    orbray_setting setting;
    for (size_t i = 0; orbray_setting_at(i, &setting, sizeof setting); i++) {
        heading = setting.form ? heading : setting.help;
        if (setting.flag) {
            if (heading) {
                printf("\n%s\n", heading);
                heading = NULL;
            }
            bool is_switch = setting.bare && strcmp(setting.bare, "true") == 0;
            char form[64];
            snprintf(form, sizeof form, setting.bare ? "[=%s]" : " %s", setting.form);
            print_flag(0, setting.flag, is_switch ? "" : form, setting.help,
                       is_switch ? NULL : setting.fallback);
        }
    }
    return EXIT_DONE;
}
