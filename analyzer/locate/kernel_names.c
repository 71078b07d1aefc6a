#include "analyzer/locate/kernel_names.h"

#include "analyzer/code/instructions.h"
#include "formats/boot/boot_image.h"
#include "formats/kernel/saved_text.h"

#define FUNCTIONS_TESTED 2048
#define LONGEST_TESTED 4096

/*
 * Nothing ties a list to a build but the code: its calls must lead to where functions start. The
 * sample is spread over the whole text, since two builds may differ only from some point on.
 */
static bool calls_reach_symbols(const struct image *image)
{
	const struct symtab *table = &image->symbols;
	size_t calls = 0, misses = 0;

	for (size_t i = 0; i < table->symbols.count;
	     i += table->symbols.count / FUNCTIONS_TESTED + 1) {
		const struct symbol *function = &table->symbols.items[i];
		struct instructions walk = { image->arch,
					     .left = MIN(function->size, LONGEST_TESTED) };

		if (function->rank != SYMBOL_FUNCTION ||
		    !image_code(image, function->addr, &walk.code))
			continue;
		while (instructions_next(&walk)) {
			const struct symbol *callee;

			if (walk.insn.flow != FLOW_CALL || !walk.insn.has_target ||
			    walk.insn.target - function->addr < function->size)
				continue;
			callee = symtab_at(table, walk.insn.target);
			calls++;
			/* PowerPC's local entry point is two instructions in. */
			misses += !callee || (walk.insn.target != callee->addr &&
					      (image->arch->elf_machine != EM_PPC64 ||
					       walk.insn.target != callee->addr + 8));
		}
	}
	return calls && misses <= calls / 200;
}

static struct pp_error *list_own_symbols(const struct saved_text *text, symbol_list *out)
{
	vector_for_each(entry, &text->entries) {
		if (!entry->module[0])
			TRY(vector_push(out, (struct listed_symbol){ entry->addr, entry->name,
								     entry->type }));
	}
	return NULL;
}

/* Leaves @out alone unless the list fits. A list that lost lines would misname what they named. */
static struct pp_error *try_list(const struct elf_file *kernel, const struct saved_contents *list,
				 struct image **out)
{
	cleanup(saved_text_deinit) struct saved_text text = { 0 };
	auto_vector symbol_list symbols = { 0 };
	struct elf_file *file;
	struct image *image;
	struct blob rebuilt;

	TRY(saved_text_parse(list->bytes, FORMAT_KALLSYMS, list->name, &text));
	if (text.damaged_lines || text.lost_marker)
		return NULL;
	TRY(list_own_symbols(&text, &symbols));
	TRY(vmlinux_rebuild_with(kernel, &symbols, &rebuilt));
	if (!rebuilt.bytes.size)
		return NULL;
	TRY(elf_file_from_blob(&rebuilt, kernel->name, &file));
	TRY(image_from_files(file, NULL, &image));
	if (calls_reach_symbols(image))
		*out = image;
	else
		image_destroy(image);
	return NULL;
}

struct pp_error *locator_name_kernel(struct locator *locator, struct search *search,
				     struct image **image)
{
	const struct query kernel = { .release = search->release, .build_id = search->build_id };
	struct image *named = NULL;
	struct saved_contents list;

	if (search->debug || !(*image)->arch->flow)
		return NULL;
	for (size_t rank = 0; !named; rank++) {
		struct pp_error *error;

		TRY(saved_files_get(&locator->saved, &locator->context.roots, &kernel,
				    SAVED_KALLSYMS, rank, &list));
		if (!list.name)
			return NULL;
		/* What is wrong with a list is told where it is judged for the capture. */
		error = try_list((*image)->file, &list, &named);
		if (error && error->code == PP_ENOMEM)
			return error;
		error_free(error);
	}
	image_destroy(*image);
	*image = named;
	search->symbol_list = list.name;
	return NULL;
}
