/*
 * The inside of a kernel space, shared by the files that settle its parts. Each part is settled
 * once, on first need, from the records and the whole capture alone; so no answer depends on the
 * order of questions. Everything here runs under the space's lock.
 */
#pragma once

#include "analyzer/kernel/evidence/fit.h"
#include "analyzer/kernel/space/kernel_space.h"
#include "analyzer/kernel/space/range_history.h"
#include "analyzer/symbols/name_index.h"
#include "formats/kernel/saved_text.h"

/* With fewer, no evidence can outweigh the choice among modules. */
#define FEWEST_TELLING_ADDRESSES 3

#define LARGEST_KERNEL (UINT64_C(256) << 20)

/* vmlinux. */
struct core {
	struct object *object;
	const char *anchor; /* the symbol that the map gives the address of; NULL with no map */
	bool is_anchor_assumed; /* the map names none */
	uint64_t anchor_addr, map_end;
	struct image *image;
	const char *release;
	uint64_t slide;
	enum address_source source; /* of the slide */
	enum verification verification;
	const char *evidence;
	uint64_t start, end; /* all of its code lies between, as far as is known */
	struct name_index globals; /* its symbols by name, once stubs need them */
};

static inline bool core_has_names(const struct core *core)
{
	return core->image && core->source && core->image->symbols.symbols.count;
}

struct saved_entries {
	VECTOR(const struct saved_entry *) symbols, sections;
};

struct module {
	const char *name;
	struct object *object;
	uint64_t start, length; /* as claimed; @length may be wrong, or 0 */
	enum address_source source;
	struct time_span time;
	struct time_span init_time; /* of an inferred module: when its init code was in place */
	const char *evidence;
	struct saved_entries saved;

	bool is_settled;
	bool is_misplaced; /* the samples show that it is not where it is claimed to be */
	struct image *image;
	enum verification verification;
	struct module_layout layouts[MOST_LOADER_VARIANTS];
	unsigned int variants; /* a bit for each layout that the known addresses allow */
	unsigned int survivors; /* those of them that are left in the end; 0 until that is asked */
	struct module_layout layout; /* what the survivors agree on */
	struct fit fit; /* of the samples, if they were asked */
	struct symtab stubs;
};

/* If the known addresses allow no layout, the first has what they still determine. */
static inline unsigned int module_variants(const struct module *module)
{
	return module->variants ?: 1;
}

/* Any layout that the known addresses allow. */
static inline const struct module_layout *module_first_layout(const struct module *module)
{
	return &module->layouts[__builtin_ctz(module_variants(module))];
}

struct saved_state {
	VECTOR(struct saved_candidate_text *) texts; /* each file that was parsed */
	struct arena arena; /* of those */
	const struct saved_text *kallsyms; /* the one that goes with the capture, or NULL */
	const char *kallsyms_name;
	uint64_t kallsyms_slide; /* 0 but for a System.map */
	struct image *names; /* its code symbols, at the addresses that it has */
	struct range_history modules; /* known from saved files alone */
};

/* What speaks for each variant of the loader, in tenths of a bit. */
struct variant_weights {
	bool is_known;
	int64_t of[MOST_LOADER_VARIANTS];
};

struct kernel_space {
	struct kernel_context context;
	const struct kernel_rules *rules;
	pthread_mutex_t lock;
	struct arena arena;
	VECTOR(struct kernel_build_id) build_ids;
	VECTOR(struct kernel_map_record) maps;
	struct hash_table id_owners; /* by build id */
	VECTOR(struct kernel_map_record) aliases; /* second addresses of pages of vmlinux's text */
	VECTOR(struct text_poke_record) pokes;
	struct range_history ksymbols;
	struct core core;
	VECTOR(struct module *) modules;
	struct hash_table modules_by_name; /* the first of each name */
	struct range_history recorded;
	bool is_settled;
	size_t known_modules; /* the first so many are not inferred */
	enum {
		ANSWER_UNKNOWN,
		ANSWER_NO,
		ANSWER_YES
	} one_piece; /* a module is one allocation */
	bool has_module_maps, has_overflowed;
	bool maps_start_at_text; /* rather than where the module does */
	struct saved_state saved;
	bool has_evidence;
	struct evidence evidence;
	unsigned int likely_variants; /* 0 until asked */
	struct variant_weights by_records, by_samples;
	bool has_inferred;
	struct range_history inferred;
};

/* kernel_space.c */
must_check struct pp_error *space_evidence(struct kernel_space *space, const struct evidence **out);
/* Whether a module could be at @runtime_addr. */
bool space_may_be_module(const struct kernel_space *space, uint64_t runtime_addr);
/* Enters the modules from @first on into @history, each with the room that it may really have. */
must_check struct pp_error *space_index_modules(struct kernel_space *space, size_t first,
						struct range_history *history);
/* Whether vmlinux, or else the saved kallsyms, has a function of this name. */
bool space_has_function(const struct kernel_space *space, const char *name);

/* map_records.c: makes the kernel and the modules of the recorded maps that can be true. */
must_check struct pp_error *space_take_maps(struct kernel_space *space);
/* Adds a module to the list, but to no range history. @path is its file's, or "[name]". */
must_check struct pp_error *space_add_module(struct kernel_space *space, const char *path,
					     const struct build_id *build_id, struct module **out);
struct module *space_find_module(const struct kernel_space *space, const char *name);

/* resolve.c: what the records and saved files say, with no inference of modules. */
must_check struct pp_error *space_resolve_known(struct kernel_space *space, uint64_t runtime_addr,
						uint64_t time, bool is_caller, struct place *out,
						struct time_span *valid);
/* Settles vmlinux and the saved files, on which everything else rests. */
must_check struct pp_error *space_settle(struct kernel_space *space);

/* core.c */
must_check struct pp_error *core_settle(struct kernel_space *space);
/* The symbols of a vmlinux or of a saved file. */
struct marker_source {
	bool (*find)(const void *table, const char *name, uint64_t *addr);
	const void *table;
	bool is_slid; /* its addresses are those of run time */
};
/* Sets ->anchor, if the map names none, to the likeliest. Clears @is_clear if another may be it. */
must_check struct pp_error *core_choose_anchor(struct kernel_space *space,
					       struct marker_source markers, bool *is_clear);
/* Recorders end the kernel's map at one of these. */
extern const char *const map_end_symbols[4];
/* Why an image in which none of them is at that end is refused. */
const char *core_length_misfit(struct kernel_space *space);
/* Whether the recorded length of the kernel's map ends at a symbol at @addr. */
bool core_map_ends_at(const struct core *core, uint64_t addr);
/* Whether the map's length is that of the kernel's text, rather than a recorder's guess. */
bool core_map_has_real_length(const struct kernel_space *space);

/* saved.c */
struct saved_candidate_text {
	enum saved_file which;
	size_t rank;
	struct saved_contents contents;
	struct saved_text text;
	bool is_usable, is_system_map;
};

/* The candidate of @rank, parsed; NULL past the last. One that the user named must parse. */
must_check struct pp_error *saved_candidate(struct kernel_space *space, enum saved_file which,
					    size_t rank, struct saved_candidate_text **out);
must_check struct pp_error *saved_settle(struct kernel_space *space);
/* Gives up the addresses of all modules with no map if, taken together, the samples deny them. */
must_check struct pp_error *saved_check_modules(struct kernel_space *space);
void saved_deinit(struct saved_state *saved);

/* saved_kallsyms.c */
must_check struct pp_error *saved_choose_kallsyms(struct kernel_space *space);
/* Names @runtime_addr from the kallsyms, and gives its module: "" for vmlinux, NULL if unnamed. */
must_check struct pp_error *saved_kallsyms_place(struct kernel_space *space, uint64_t runtime_addr,
						 bool is_caller, struct place *out,
						 const char **module);

/* module.c */
must_check struct pp_error *module_settle(struct kernel_space *space, struct module *module);
/* Whether any address of the samples lies in the range that is claimed for it. */
bool module_was_seen(const struct module *module, const struct evidence *evidence);
void module_deinit(struct module *module);

/* module_variants.c */
unsigned int space_likely_variants(struct kernel_space *space);
/* Fills @fits for each of the module's variants. */
must_check struct pp_error *module_fit_variants(struct kernel_space *space,
						const struct module *module, struct fit *fits);
/* The layout of a settled module, as far as it is certain; NULL if it has none. */
must_check struct pp_error *module_layout_of(struct kernel_space *space, struct module *module,
					     const struct module_layout **out);
/*
 * The section around @runtime_addr, or NULL. One with no address stands for code of the module that
 * cannot be placed. It settles no more than that needs.
 */
must_check struct pp_error *module_section_at(struct kernel_space *space, struct module *module,
					      uint64_t runtime_addr,
					      const struct module_section **out);

/* module_stubs.c: the names of what the loader wrote, by run-time address. */
must_check struct pp_error *module_stubs(struct kernel_space *space, struct module *module,
					 const struct symtab **out);

/* module_anchor.c: fills ->layouts and ->variants. Sets @misfit if ->image is another build. */
must_check struct pp_error *module_anchor(struct kernel_space *space, struct module *module,
					  const char **misfit);
/* Whether the claimed length is what the loader would give the image. */
bool module_length_fits(const struct kernel_space *space, const struct module *module,
			const struct module_layout *layout, struct group_spacing *spacing);

/* predecessor.c: starts the time of a module with no map after any init code at its address. */
must_check struct pp_error *module_wait_for_predecessor(struct kernel_space *space,
							struct module *module);

/* infer_slide.c: sets @evidence only if one slide stands out. */
must_check struct pp_error *infer_slide(struct kernel_space *space, const struct image *vmlinux,
					uint64_t *slide, const char **evidence);

/* infer_modules.c: fills ->inferred. */
must_check struct pp_error *infer_modules(struct kernel_space *space);
