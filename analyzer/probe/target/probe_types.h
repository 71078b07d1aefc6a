/* Finds types and prototypes by name among the target's images. */
#pragma once

#include "analyzer/probe/target/probe_image.h"
#include "formats/ctype/catalog.h"

/* Opened on first use. What it gave is valid until another module's is asked for. */
must_check struct pp_error *probe_image_catalog(struct probe_image *image,
						struct type_catalog **out);

/* Looks in @unit unless that is zeroed, in @image, in vmlinux, then in the modules given by -m. */
must_check struct pp_error *probe_find_type(struct probe_image *image, Dwarf_Die *unit,
					    enum type_form form, const char *name,
					    struct catalog_match *out);

/* What BTF says of the function that a symbol starts. */
struct prototype {
	struct c_type type;
	const char *gap; /* a sentence that says why there is none that can be trusted; or NULL */
};

must_check struct pp_error *
probe_find_prototype(struct probe_image *image, const struct symbol *symbol, struct prototype *out);

#define NEIGHBOURS 8 /* on each side of a symbol */

/*
 * Older BTF describes the first function of a name, even a static one that was inlined everywhere.
 * It lists each file's functions together, in nearly the reverse order of their code. So a
 * prototype is in doubt if its place is far from those of the symbol's neighbours, among those of
 * another file, or between two files. @ranks are the places of the symbols in the order of their
 * addresses, or 0.
 */
bool rank_is_of_other_file(const size_t *ranks, size_t count, size_t own);
