/* Checks of what a caller passes to a public function. */
#ifndef ORBRAY_BASE_ARGUMENTS_H
#define ORBRAY_BASE_ARGUMENTS_H

#include "base/error.h"

/* Returns from the public function with an error that names the argument. */
#define REFUSE_NULL(argument, error)                                                                         \
    if (!(argument))                                                                                         \
    return refuse_null(__func__, #argument, error)

/* `error` is the caller's, which may be NULL. */
orbray_status refuse_null(const char *function, const char *argument, orbray_error *error);

bool paths_are_given(const char *const *paths, size_t count, orbray_error *error);

/* These copy a caller's struct, which may be NULL, over `full`, and keep the fields that it lacks. They fail
 * if its size is 0 and another field is not. */
bool take_data_options(orbray_data_options *full, const orbray_data_options *given, orbray_error *error);
bool take_renderer_options(orbray_renderer_options *full, const orbray_renderer_options *given,
                           orbray_error *error);
bool take_batch_options(orbray_batch_options *full, const orbray_batch_options *given, orbray_error *error);
bool take_view(orbray_view *full, const orbray_view *given, orbray_error *error);

#endif
