/* The vdso, cut out of the vmlinux that carries it. */
#pragma once

#include "analyzer/image/image.h"

/* The one with @build_id, or failing an id the native or the 32-bit one. NULL if there is none. */
must_check struct pp_error *vdso_from_vmlinux(const struct image *vmlinux,
					      const struct build_id *build_id, bool is_32_bit,
					      struct image **out);
