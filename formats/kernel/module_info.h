/* What a .ko says of itself in its .modinfo section. */
#pragma once

#include "formats/elf/elf_file.h"

/* The value of @key, or NULL. */
const char *module_info(const struct elf_file *file, const char *key);

/* Whether the file says that it was built for @release, which may be NULL. */
bool module_is_for_release(const struct elf_file *file, const char *release);
