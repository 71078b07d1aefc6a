/* What a fuzz target defines. libFuzzer calls it, and so does replay.c with the kept seeds. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
