/* The CPU back end. */
#ifndef ORBRAY_CPU_CPU_H
#define ORBRAY_CPU_CPU_H

#include "backend/backend.h"

typedef enum InstructionSet { INSTRUCTIONS_BASELINE, INSTRUCTIONS_AVX2 } InstructionSet;

/* The best that this processor runs. */
InstructionSet cpu_instruction_set(void);

const char *instruction_set_name(InstructionSet set);

Backend *cpu_create(int threads, InstructionSet set, orbray_error *error);

#endif
