/* The JSON in which GSD defines the shape of a type: an object whose key `type` names its class. */
#ifndef ORBRAY_FORMATS_SIMULATIONS_GSD_FORMS_H
#define ORBRAY_FORMATS_SIMULATIONS_GSD_FORMS_H

#include "base/lines.h"
#include "model/form.h"

/* Fills a zeroed form, which the caller frees. An empty definition gives FORM_NONE. One that is unknown,
 * damaged or past a limit does too, and `*is_good` is then false. A hull's faces are not found. */
bool form_parse(Form *form, Span json, bool *is_good, orbray_error *error);

#endif
