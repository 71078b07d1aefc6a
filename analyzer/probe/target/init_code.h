/* Code that runs once, as the kernel starts or a module loads. */
#pragma once

#include "analyzer/probe/target/probe_image.h"

bool is_init_code(const struct probe_image *image, uint64_t addr);

/* For vmlinux's init code: a refusal, if it is known to run before boot probes exist; or NULL. */
const char *init_code_why_too_late(const struct probe_image *kernel, uint64_t addr);
