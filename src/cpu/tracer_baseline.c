#include "cpu/tracer_body.h"

const Tracer TRACER_BASELINE = {sizeof(Worker), trace_tiles, cast, filter_row};
