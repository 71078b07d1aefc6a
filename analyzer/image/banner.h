/* What a vmlinux says of itself. */
#pragma once

#include "analyzer/image/image.h"

/* The release in its linux_banner, as uname -r prints it; or NULL. @vmlinux may be NULL. */
const char *release_in_banner(struct arena *arena, struct image *vmlinux);
