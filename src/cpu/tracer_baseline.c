#include "cpu/tracer_body.h"

const Tracer TRACER_BASELINE = {trace_tiles, cast};
