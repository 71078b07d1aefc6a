/*
 * A kernel, module, program or other source of code, as the capture knows it: a name, and perhaps
 * a build id. The locator finds the image that goes with it.
 */
#pragma once

#include "analyzer/image/image.h"
#include "formats/base/text.h"

enum object_kind {
	OBJECT_KERNEL,
	OBJECT_MODULE,
	OBJECT_KSYMBOL, /* code that the kernel made while it ran: BPF, trampolines */
	OBJECT_FILE, /* a user program or library */
	OBJECT_VDSO,
	OBJECT_JIT, /* anonymous code, whose path is /tmp/perf-PID.map */
	OBJECT_MEMORY, /* any other mapping, such as [heap] */
};

#define MOST_CODE_MAPS 8

struct code_map {
	uint64_t start, size, file_offset;
};

/* What the maps of a program say of its file. */
struct recorded_file {
	uint64_t inode, generation; /* 0 if not recorded */
	uint64_t first_mapped, last_mapped; /* by the capture's clock */
	struct object *next; /* another file that ran from the same path, or NULL */
	uint32_t version; /* tells such files apart, in the order of their first maps */
	bool has_own_id; /* the build id was read when the file was mapped, and not later */
	bool is_in_doubt; /* other files ran from its path, and no build id is known to be its own
			   */
	struct build_id id_of_path; /* the header's id, which a file in doubt may have */
	struct code_map maps[MOST_CODE_MAPS]; /* the first few executable ones that differ */
	size_t map_count;
	uint64_t lowest_offset, highest_offset; /* of all the executable ones */
};

void recorded_file_add_map(struct recorded_file *file, struct code_map map);

/* A process that has JIT code. */
struct jit_process {
	int32_t pid;
	const char *dump_path; /* of the jitdump that it mapped; or NULL */
	const struct address_space *space; /* its maps, after the last of JIT code */
	uint64_t map_count;
};

struct object {
	enum object_kind kind;
	const char *path; /* as recorded; never a path of the host */
	const char *name; /* as script prints it: [kernel.kallsyms], [xfs], /usr/bin/ls */
	const char *short_name; /* as report prints it: [kernel.kallsyms], [xfs], ls */
	struct build_id build_id;
	uint32_t index; /* in its table; may depend on scheduling, so never print or sort by it */
	struct recorded_file *recorded; /* of a program that a capture maps; else NULL */
	uint64_t map_size; /* of the kernel or a module, as recorded; 0 if unknown */
	struct jit_process *jit; /* of JIT code that a capture maps; else NULL */
	struct search *search; /* the locator's */
};

static inline bool object_in_kernel(const struct object *object)
{
	return object->kind <= OBJECT_KSYMBOL;
}

/* The kernel puts this after the path of a file that was deleted or replaced while it ran. */
#define DELETED_MARK " (deleted)"

static inline bool object_was_deleted(const struct object *object)
{
	return object->kind == OBJECT_FILE && text_ends_with(object->path, DELETED_MARK);
}

/* The path that its file had. NULL if there is no memory. */
const char *object_file_path(const struct object *object, struct arena *arena);

/* By content. NULL sorts first. */
int object_compare(const struct object *a, const struct object *b);

/* One object for each kind, path and build id. Any thread may add. */
struct object_table {
	pthread_mutex_t lock;
	struct arena arena;
	struct hash_table by_identity;
	VECTOR(struct object *) all;
};

void object_table_init(struct object_table *table);
void object_table_deinit(struct object_table *table);

/* A module's @path is that of its file, or "[name]". @build_id may be NULL. */
must_check struct pp_error *object_intern(struct object_table *table, enum object_kind kind,
					  const char *path, const struct build_id *build_id,
					  struct object **out);

/* One more object like @model, which object_intern() does not find. */
must_check struct pp_error *object_add_like(struct object_table *table, const struct object *model,
					    struct object **out);

/* The kernel's name for a module file: "a_b" for "/x/a-b.ko.zst" or "[a-b]". NULL if no memory. */
char *module_name_of(struct arena *arena, const char *path);

enum unnamed_reason {
	UNNAMED_NOT, /* it has a name */
	UNNAMED_UNMAPPED, /* no map covers the address */
	UNNAMED_NOT_CODE, /* no code can be there: the kernel's unwinder took up a stray word */
	UNNAMED_NO_IMAGE, /* the object's file is missing or was refused */
	UNNAMED_NO_SYMBOL,
	UNNAMED_GUEST, /* guest or hypervisor code, which the host's images do not describe */
};

/* What an address turned out to be. */
struct place {
	struct object *object; /* NULL if unmapped */
	enum unnamed_reason reason;
	bool is_return; /* a return address: look up lines at @link_addr - 1 */
	bool is_inferred; /* rests on a placement that was worked out from the samples */
	bool is_only_named; /* by a capture's text: @link_addr is the address that it gives, or 0 */
	bool lacks_offset;
	struct image *image; /* set only where @link_addr is an address in it */
	uint64_t link_addr;
	const struct symbol *symbol; /* NULL if unnamed */
	uint64_t offset; /* of the address in @symbol; for a return address it may equal the size */
};

/* Fills in all that follows from an image and an address in it. */
void place_in_image(struct place *place, struct image *image, uint64_t link_addr, bool is_caller);

/* From @from up to but not including @until. */
struct time_span {
	uint64_t from, until;
};

#define ALL_TIME ((struct time_span){ 0, UINT64_MAX })
#define NO_TIME ((struct time_span){ UINT64_MAX, 0 })

static inline bool time_span_is_all(struct time_span span)
{
	return !span.from && span.until == UINT64_MAX;
}

static inline bool time_span_holds(struct time_span span, uint64_t time)
{
	return time - span.from < span.until - span.from;
}

static inline void time_span_narrow(struct time_span *span, struct time_span other)
{
	span->from = MAX(span->from, other.from);
	span->until = MIN(span->until, other.until);
}

static inline void time_span_widen(struct time_span *span, struct time_span other)
{
	span->from = MIN(span->from, other.from);
	span->until = MAX(span->until, other.until);
}

static inline bool time_spans_overlap(struct time_span a, struct time_span b)
{
	return MAX(a.from, b.from) < MIN(a.until, b.until);
}
