/* One libFuzzer program for every parser. A target gets bytes, and aborts where a promise is broken. */
#ifndef ORBRAY_FUZZ_H
#define ORBRAY_FUZZ_H

#include "base/lines.h"
#include "base/text.h"
#include "model/particles.h"

/* `format` is a name from the registry, or NULL to let the content decide. */
void fuzz_data(Span input, const char *format);
void fuzz_expression(Span input);
void fuzz_image(Span input);
void fuzz_scene(Span input);
void fuzz_jobs(Span input);

#define require(promise) ((promise) ? (void)0 : broken(#promise))
_Noreturn void broken(const char *promise);

/* Passes `ok` on. A failure must have been explained in `error`, which this clears. */
bool explained(bool ok, orbray_error *error);

/* Writes a file into the scratch folder, which also holds SAMPLE, and returns its path until the next call.
 */
const char *scratch_write(const char *name, Span bytes);
const char *scratch_path(const char *name);

/* Two frames of four atoms in a cell, with columns of numbers and of labels. */
#define SAMPLE "a.xyz"

#endif
