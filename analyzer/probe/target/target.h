/* The kernel or program that probes are written for: its images, and the syntax that it takes. */
#pragma once

#include "analyzer/image/source_text.h"
#include "analyzer/locate/bare_target.h"
#include "analyzer/probe/target/probe_image.h"
#include "analyzer/probe/target/spec.h"

struct probe_options {
	string_vector modules; /* files or names */
	const char *program; /* the file to write uprobes for; NULL for kprobes */
	const char *program_path; /* its path on the target, if that is another */
	const char *source_dir; /* or NULL */
	bool inlines; /* inlined copies count as copies of a function */
	bool always_anchor; /* name every site of vmlinux from _stext */
	bool at_boot; /* the probes are made while the kernel starts, and before any module loads */
	bool keep_going; /* a point that gives no definition is only a warning */
};

typedef VECTOR(struct probe_image *) probe_images;

struct probe_target {
	const struct probe_options *options;
	struct warnings *warnings;
	struct bare_target files;
	struct source_tree sources;
	unsigned int threads;
	struct arena arena; /* has all the text of the results */
	bool lacks_memory; /* some text is missing */

	struct probe_image *program; /* or NULL; with one, there is no kernel and no module */
	const char *program_path;
	struct probe_image *kernel; /* or NULL */
	probe_images modules;
	size_t named_modules; /* the first ones; the rest were found among the images */
	size_t opaque_modules; /* among the images, with no DWARF to search for inlined copies */
	struct saved_text kallsyms; /* empty unless one was given */
	const struct probe_rules *rules;
	const char *release; /* or NULL */
	unsigned int features; /* a mask of enum kprobe_feature */
	unsigned int command_line_size;
	bool knows_modules; /* from the images or a kallsyms, so their names were counted */
	bool lists_data; /* kallsyms has variables too */
	bool is_by_clang;
};

/* Also opens the modules among the images that have one of the functions that @specs name. */
must_check struct pp_error *probe_target_open(const struct inputs *inputs,
					      const struct probe_options *options,
					      const struct probe_spec *specs, size_t spec_count,
					      struct warnings *warnings, struct probe_target **out);
void probe_target_close(struct probe_target *target);

/*
 * The images to look for @spec in, or those to fall back on if the first have nothing. Named
 * modules come before vmlinux.
 */
must_check struct pp_error *probe_target_images(struct probe_target *target,
						const struct probe_spec *spec, bool is_fallback,
						probe_images *out);

/* Whether the copies that the compiler inlined are among those that @spec stands for. */
bool probe_target_wants_inlined(const struct probe_target *target, const struct probe_spec *spec);

/* Another symbol, which the kernel may find first, has the name of this one of vmlinux. */
void probe_target_mark_ambiguous(struct probe_target *target, const char *name);

/* Formats into the arena. With no memory it gives "", and probe_target_check() then fails. */
const char *probe_text(struct probe_target *target, const char *format, ...) printf_like(2, 3);
must_check struct pp_error *probe_target_check(const struct probe_target *target);
