/* Columns of labels that are made from other columns of labels. */
#ifndef ORBRAY_FORMATS_PARSING_RELABEL_H
#define ORBRAY_FORMATS_PARSING_RELABEL_H

#include "model/particles.h"

/* The `count` values of `column` index `names`, which may repeat and may be its own labels. Gives it the
 * names in use as its labels, in the order of its rows. */
bool relabel(Column *column, size_t count, const char *const *names, size_t name_count, orbray_error *error);

/* Adds a column of labels, in which a row has the entry of `names` that its label in `from` numbers. */
bool relabel_add(Particles *particles, const char *name, Column from, const char *const *names,
                 orbray_error *error);

/* Calls `column` type or, if another has that name, `otherwise`, with a number if need be. */
bool relabel_as_type(const Particles *particles, Column *column, const char *otherwise, orbray_error *error);

#endif
