/* From YAML nodes to settings, whether a whole scene file or the value of one key. */
#ifndef ORBRAY_SETTINGS_READ_H
#define ORBRAY_SETTINGS_READ_H

#include "settings/values.h"

typedef struct Reading {
    Settings *settings;
    const char *file; /* that the nodes come from; NULL for a flag's text */
    orbray_error *error;
    const Node *given; /* the value that a job file gives to one key; NULL otherwise */
} Reading;

/* The row of a dotted path's first key, or NULL with an error that suggests another key. `*rest` is what
 * follows the first dot, or NULL if there is no dot. */
const Setting *row_of_path(const Table *table, const char *path, const char **rest, orbray_error *error);

bool read_setting(const Reading *reading, const Setting *setting, const Node *node, void *field);
bool read_item(const Reading *reading, const Setting *list, const Node *node, void *item);

/* Reads a setting or, if `is_item`, one item of it from a flag's text. Text that begins with [ or { is YAML,
 * unless the setting itself takes text. */
bool read_from_text(const Reading *reading, const Setting *setting, bool is_item, const char *text,
                    void *field);

bool check_version(const Settings *settings, Place place, orbray_error *error);

#endif
