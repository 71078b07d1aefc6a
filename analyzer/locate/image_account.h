/* What the locator did for one object: the files that it used, and those that it refused. */
#pragma once

#include "analyzer/locate/locator.h"

struct refused_file {
	const char *name;
	const char *why; /* completes "FILE: …" */
};

/* Names are paths of the host, or NULL. They last as long as the locator. */
struct image_account {
	struct image *image; /* NULL if there is none */
	const char *code_file, *symbol_file, *debug_file, *dwz_file;
	bool lacks_dwz_file;
	struct build_id dwz_id; /* of the one that it lacks */
	bool is_stripped; /* it has only the symbols that it exports */
	bool lacks_kallsyms; /* the right boot image or stripped vmlinux was given, and names
				nothing */
	const struct refused_file *refused;
	size_t refused_count;
};

/* Also judges the candidates that the search had no need to open. */
must_check struct pp_error *locator_account(struct locator *locator, struct object *object,
					    struct image_account *out);

/* The kernel's release, from the capture or else from vmlinux; NULL if neither says. */
const char *locator_kernel_release(struct locator *locator);
