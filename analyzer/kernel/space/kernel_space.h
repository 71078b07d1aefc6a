/*
 * The target kernel's address space over time: vmlinux with its slide, each module's sections, and
 * code made at run time. Records are added, then it is frozen; after that any thread may ask.
 * Images are opened, and samples consulted, only when an answer needs them.
 */
#pragma once

#include "analyzer/kernel/evidence/evidence.h"
#include "analyzer/locate/locator.h"

struct kernel_space;

/* An MMAP or MMAP2 record of the kernel or of a module. Time 0 means from the start. */
struct kernel_map_record {
	uint64_t time, start, length, pgoff;
	const char *path;
	struct build_id build_id; /* from the record or the header; none if they disagree */
};

struct ksymbol_record {
	uint64_t time, start, length;
	const char *name;
	uint16_t type;
	bool is_removal;
};

struct text_poke_record {
	uint64_t time, addr;
	struct bytes old_bytes, new_bytes;
};

/* An entry of the header's build-id table that is the kernel's or a module's. */
struct kernel_build_id {
	const char *path;
	struct build_id build_id;
};

/* All of it outlives the space. */
struct kernel_context {
	const struct inputs *inputs;
	struct target_hints target;
	struct locator *locator;
	struct object_table *objects;
	struct warnings *warnings;
	struct kernel_chain_source chains;
	const char *cpuid; /* from the header, or NULL */
	struct image *recorded_symbols; /* that the capture holds, by run-time address; or NULL */
};

must_check struct pp_error *kernel_space_create(const struct kernel_context *context,
						struct kernel_space **out);
void kernel_space_destroy(struct kernel_space *space);

/* In time order. Each copies what it keeps. */
must_check struct pp_error *kernel_space_add_build_id(struct kernel_space *space,
						      const struct kernel_build_id *entry);
must_check struct pp_error *kernel_space_add_map(struct kernel_space *space,
						 const struct kernel_map_record *map);
must_check struct pp_error *kernel_space_add_ksymbol(struct kernel_space *space,
						     const struct ksymbol_record *ksymbol);
must_check struct pp_error *kernel_space_add_text_poke(struct kernel_space *space,
						       const struct text_poke_record *poke);

/*
 * Parses the saved files that the user named, so that a bad one stops the run at once. Another
 * thread may be adding records meanwhile.
 */
must_check struct pp_error *kernel_space_read_named_files(struct kernel_space *space);

/* Tells the locator what to expect. User objects are expected first. */
must_check struct pp_error *kernel_space_freeze(struct kernel_space *space);

/*
 * What @runtime_addr was at @time. @is_caller: it stands below the top of a stack. Narrows
 * @valid to the time over which the answer holds. The answer never depends on what was asked
 * before.
 */
must_check struct pp_error *kernel_space_resolve(struct kernel_space *space, uint64_t runtime_addr,
						 uint64_t time, bool is_caller, struct place *out,
						 struct time_span *valid);

/* The same for the address of data, as in a tracepoint's field or a sample's data address. */
must_check struct pp_error *kernel_space_resolve_data(struct kernel_space *space,
						      uint64_t runtime_addr, uint64_t time,
						      struct place *out);
/* It also narrows @valid. */
must_check struct pp_error *kernel_space_resolve_data_span(struct kernel_space *space,
							   uint64_t runtime_addr, uint64_t time,
							   struct place *out,
							   struct time_span *valid);

/* Where @link_addr of @object's image was at run time. False if that is unknown. */
bool kernel_space_runtime_addr(struct kernel_space *space, const struct object *object,
			       uint64_t link_addr, uint64_t *runtime_addr);

/* The image of vmlinux, once verified; or NULL. */
must_check struct pp_error *kernel_space_vmlinux(struct kernel_space *space, struct image **out);

/* The pokes in time order. */
const struct text_poke_record *kernel_space_text_pokes(const struct kernel_space *space,
						       size_t *count);

/* After the samples are read: says why @percent of them have kernel frames that no map covers. */
void kernel_space_warn_unmapped(struct kernel_space *space, double percent);
