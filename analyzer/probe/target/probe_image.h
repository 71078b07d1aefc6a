/* A vmlinux, a module or a program, with what probing it needs. For one thread. */
#pragma once

#include "analyzer/image/debug_info.h"
#include "analyzer/probe/target/saved_symbols.h"
#include "analyzer/symbols/name_index.h"
#include "formats/dwarf/line_program.h"
#include "formats/target/probe_rules.h"

struct probe_image {
	struct probe_target *target;
	struct image *image;
	const struct probe_rules *rules;
	const char *module; /* NULL for vmlinux or a program */
	const char *program; /* its name, if it is one */
	const struct dwarf_file *dwarf; /* or NULL */
	const char *dwarf_gap; /* why DWARF that it has does not give every inlined copy; or NULL */
	struct debug_info *debug_info;
	struct dwarf_handle handle;
	const struct symtab *data_symbols;
	struct name_index
		names; /* code comes before data; vmlinux's are ambiguous if a module has them */
	struct hash_table file_tables; /* a line_program for each Dwarf_CU */
	struct hash_table globals; /* those that were searched for, by indexed_name */
	struct site_rules *site_rules; /* made on first use */
	struct type_catalog *catalog; /* the same */
	struct hash_table shared_names; /* base names of several functions, once they are known */
	bool knows_shared_names;
	bool is_from_kallsyms; /* its symbols have no true sizes, and no marks for data in code */
	struct saved_image saved; /* owns @image, if a saved kallsyms is all there is */
};

must_check struct pp_error *probe_image_create(struct probe_target *target, struct image *image,
					       const char *module, struct probe_image **out);
/* From the target's saved kallsyms. */
must_check struct pp_error *probe_image_from_kallsyms(struct probe_target *target,
						      const struct arch *arch, const char *module,
						      struct probe_image **out);
must_check struct pp_error *probe_image_of_program(struct probe_target *target, struct image *image,
						   const char *name, struct probe_image **out);
void probe_image_destroy(struct probe_image *image);

/* "vmlinux", or the name of the module or program. */
static inline const char *probe_image_name(const struct probe_image *image)
{
	return image->module ?: image->program ?: "vmlinux";
}

/* NULL if @image is, or has no such symbol. */
struct indexed_name *probe_image_lookup(const struct probe_image *image, const char *name);

/* NULL also if the image has no file. */
const struct elf_section *probe_image_section_at(const struct probe_image *image,
						 uint64_t link_addr);

/* Whether @addr is from one of the image's symbols up to the other. */
bool probe_image_is_between(const struct probe_image *image, uint64_t addr,
			    const char *start_symbol, const char *end_symbol);

/* The read-only data of vmlinux, which has its strings; empty if it has no file. */
struct bytes probe_image_constants(const struct probe_image *kernel);
bool probe_image_has_text(const struct probe_image *kernel, const char *text);

/* The root DIE of the unit that holds @link_addr; zeroed if none does. */
must_check struct pp_error *probe_image_unit_at(struct probe_image *image, uint64_t link_addr,
						Dwarf_Die *root);

/* The path of the file that declares @die, composed in @scratch; or NULL. */
must_check struct pp_error *probe_image_file_of(struct probe_image *image, Dwarf_Die *die,
						struct buffer *scratch, const char **path);

/* In a program, demangled. */
const char *probe_image_shown_name(struct probe_image *image, const struct symbol *symbol);

/* "f+12" or "xfs:f+12", by the function around the address, whether or not its name is unique. */
const char *probe_image_describe(struct probe_image *image, uint64_t link_addr);
