/* The Makefile compiles this file with AVX2 and FMA. */
#include "cpu/tracer_body.h"

const Tracer TRACER_AVX2 = {sizeof(Worker), trace_tiles, cast, filter_row};
