/* A kernel and its modules as far as a saved kallsyms shows them: names, with no code or types. */
#pragma once

#include "analyzer/image/image.h"
#include "formats/kernel/saved_text.h"

struct saved_image {
	struct image *image;
	struct symtab data_symbols;
};

/* The architecture whose own symbols @kallsyms has; or NULL. */
const struct arch *saved_symbols_arch(const struct saved_text *kallsyms);

/* @module is "" for the kernel. @kallsyms outlives @out, which is to be freed either way. */
must_check struct pp_error *saved_image_fill(struct saved_image *out,
					     const struct saved_text *kallsyms, const char *module,
					     const struct arch *arch);
void saved_image_deinit(struct saved_image *saved);
