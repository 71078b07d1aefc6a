/*
 * The only code that turns a recorded name into a file of the host. It looks nowhere but in the
 * places that the inputs name, and remembers what it refused. Any thread may call it.
 */
#pragma once

#include "analyzer/image/object.h"
#include "analyzer/inputs.h"
#include "formats/kernel/saved_text.h"

struct locator;

/* What the capture says of its machine; NULL for whatever it does not say. */
struct target_hints {
	const struct arch *arch;
	const char *release;
	bool knows_byte_order, big_endian;
	bool has_monotonic_clock;
};

/* Files of the target that are not images. */
enum saved_file {
	SAVED_KALLSYMS, /* or a System.map */
	SAVED_MODULES,
	SAVED_SECTIONS,
	SAVED_KCORE,
};

/* For any but SAVED_KCORE. */
enum saved_format saved_file_format(enum saved_file which);

/* A path in @inputs that cannot be used is an error. Nothing is searched yet. */
must_check struct pp_error *locator_create(const struct inputs *inputs, struct warnings *warnings,
					   struct locator **out);
void locator_destroy(struct locator *locator);

/* These come before the first search, so that an archive is read once for all that is wanted. */
void locator_set_target(struct locator *locator, const struct target_hints *hints);
must_check struct pp_error *locator_expect(struct locator *locator, struct object *object);
/* Modules will be wanted that the capture does not name. */
void locator_expect_any_module(struct locator *locator);
/* Only names will be wanted, so no package is read just for the DWARF of a module. */
void locator_expect_no_dwarf(struct locator *locator);
/* Whether an archive may yet be read. If not, there is no need to call locator_expect(). */
must_check struct pp_error *locator_may_unpack(struct locator *locator, bool *out);

/* Leaves @why empty if @image may be that of the program @object, and may adjust it to fit. */
typedef struct pp_error *program_checker(void *context, const struct object *object,
					 struct image *image, struct buffer *why);
/* Before the first search. @check is called under the locator's lock. */
void locator_set_program_check(struct locator *locator, program_checker *check, void *context);

/* The object that @process had mapped at @addr, or NULL. */
typedef const struct object *jit_map_lookup(const struct jit_process *process, uint64_t addr);
/* Before the first search for JIT code. */
void locator_set_jit_lookup(struct locator *locator, jit_map_lookup *lookup);

/*
 * @object's image, or NULL if there is none that fits; the search runs once. The locator owns the
 * image. One that was matched by name alone, for want of a build id, is not yet verified.
 */
must_check struct pp_error *locator_image(struct locator *locator, struct object *object,
					  struct image **out);

/*
 * Refuses the image last given for @object, because the samples contradict it. The next
 * locator_image() goes on to the next candidate. @why completes "refused: …".
 */
must_check struct pp_error *locator_refuse(struct locator *locator, struct object *object,
					   const char *why);

/*
 * Calls @visit with one file for each module among the images, by name, without building images.
 * @name is the kernel's name for it. The file is closed afterwards.
 */
typedef struct pp_error *module_visitor(void *context, const char *name, struct elf_file *file);
must_check struct pp_error *locator_each_module(struct locator *locator, module_visitor *visit,
						void *context);

/* The file with the DWARF of that build of a module, without building an image; or NULL. */
must_check struct pp_error *locator_open_module_dwarf(struct locator *locator, const char *name,
						      const struct build_id *build_id,
						      struct elf_file **out);

/* Whether the images have several builds of @object that only a build id could choose among. */
must_check struct pp_error *locator_has_rival_builds(struct locator *locator,
						     const struct object *object, bool *out);

/* The contents of a saved file. The locator owns them. */
struct saved_contents {
	const char *name; /* for messages */
	struct bytes bytes;
	bool was_named; /* by an option, rather than found among the images */
	bool is_system_map; /* by its name, and so it has link addresses */
};

/* The candidate of rank @index, best first. Past the last, @out is zeroed. */
must_check struct pp_error *locator_saved_file(struct locator *locator, enum saved_file which,
					       size_t index, struct saved_contents *out);

/* Offers a file that came with the capture, such as kcore_dir/kcore. Before the first search. */
must_check struct pp_error *locator_add_saved_file(struct locator *locator, enum saved_file which,
						   const char *name, struct bytes contents);

/* After the samples are read: notes that @object, seen in @percent of them, has no names. */
void locator_warn_unnamed(struct locator *locator, struct object *object, double percent);

/* The same where @object has an image, but no symbol for them. Silent unless it is stripped. */
void locator_warn_no_symbol(struct locator *locator, struct object *object, double percent);
/* Call this last. It warns of the largest few objects, and sums up the rest. */
void locator_finish_warnings(struct locator *locator);

/*
 * Takes over @symbols, an image with no file, also on failure. It stands in for @object's image if
 * none is found, and lends its symbols to one that is stripped. Before the first search.
 */
must_check struct pp_error *locator_offer_symbols(struct locator *locator, struct object *object,
						  struct image *symbols);

/* For commands that need no capture: the image at @path, joined with its debug file if found. */
must_check struct pp_error *locator_open_path(struct locator *locator, const char *path,
					      struct image **out);
