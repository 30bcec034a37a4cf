/* From YAML nodes to settings, whether a whole scene file or the value of one key. */
#ifndef ORBRAY_SETTINGS_READ_H
#define ORBRAY_SETTINGS_READ_H

#include "settings/values.h"

typedef struct Reading {
    Settings *settings;
    const char *file;
    orbray_error *error;
    const Node *given; /* in place of a key's text: a value in `file`, which is then not the scene's */
} Reading;

/* NULL, with an error that suggests another key, if the table has no such. */
const Setting *row_required(const Table *table, const char *key, Place place, orbray_error *error);

bool read_setting(const Reading *reading, const Setting *setting, const Node *node, void *field);
bool read_item(const Reading *reading, const Setting *list, const Node *node, void *item);

bool check_version(const Settings *settings, Place place, orbray_error *error);

/* Follows a key's path from that group, and gives its end the text `value` or, for NULL, the given node. */
bool set_in_group(const Reading *reading, const Table *table, void *group, const char *path,
                  const char *value);

#endif
