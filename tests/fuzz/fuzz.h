/* What a fuzz target defines. libFuzzer calls it, and so does tests/main.c with the kept seeds. */
#pragma once

#include "tests/support/registry.h"

#ifdef WITH_LIBFUZZER
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
#else
/* This makes the target's definition static too, so that all targets fit in one program. */
static int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
REGISTER_TEST_FILE(.take_input = LLVMFuzzerTestOneInput)
#endif
