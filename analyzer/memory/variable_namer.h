/* Names a byte of an image's data by its variable and member. For one thread. */
#pragma once

#include "analyzer/image/object.h"
#include "formats/base/warnings.h"

struct variable_name {
	uint64_t link_addr;
	const char *variable; /* demangled */
	const char *path; /* as in runqueues.cfs.nr_running, table[3].lock or jiffies+0x0 */
	const char *type; /* of the variable; NULL if unknown */
};

/* Set the first two members and zero the rest. Names last as long as it does. */
struct variable_namer {
	bool demangles;
	struct warnings *warnings;
	struct hash_table images, names;
	struct arena arena;
	struct buffer text;
};

/* @place has a symbol. */
must_check struct pp_error *variable_name_at(struct variable_namer *namer,
					     const struct place *place,
					     const struct variable_name **out);

/* Where a kernel's per-CPU variables were linked. The size is 0 if that is unknown. */
struct per_cpu_section {
	uint64_t link_addr, size;
};

must_check struct pp_error *per_cpu_section_of(struct variable_namer *namer, struct image *kernel,
					       struct per_cpu_section *out);
/* Gives @place, whose link address is in that section of its image, its symbol if it has one. */
must_check struct pp_error *per_cpu_symbol_at(struct variable_namer *namer, struct place *place);

void variable_namer_deinit(struct variable_namer *namer);
