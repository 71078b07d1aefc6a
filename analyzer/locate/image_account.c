#include "analyzer/locate/image_account.h"

#include "analyzer/image/jit_code.h"
#include "analyzer/locate/locator_state.h"
#include "formats/base/threads/lock.h"
#include "formats/dwarf/shared_file.h"

static void name_files(const struct search *search, struct image_account *out)
{
	const struct image *image = search->image;
	struct shared_link link = { 0 };

	if (!image->file) {
		out->symbol_file = search->first ? search->first->name : "the capture";
		out->code_file =
			image->jit && jit_code_has_bytes(image->jit) ? out->symbol_file : NULL;
		return;
	}
	out->code_file = elf_file_has_code(image->file) ? image->file->name : NULL;
	out->symbol_file = search->symbol_list ?: image->symbol_file->name;
	out->is_stripped = search_is_stripped(search);
	out->lacks_kallsyms = out->is_stripped && search->kind == OBJECT_KERNEL;
	if (image->debug_file && elf_file_has_dwarf(image->debug_file)) {
		out->debug_file = image->debug_file->name;
		out->dwz_file = image->dwz_file ? image->dwz_file->name : NULL;
		out->lacks_dwz_file =
			!image->dwz_file && dwarf_shared_link(image->debug_file, &link);
		out->dwz_id = link.id;
	}
}

static struct pp_error *list_refusals(struct arena *arena, const struct search *search,
				      struct image_account *out)
{
	struct refused_file *refused =
		arena_array(arena, search->refusals.count + 1, sizeof(*refused));

	if (!refused)
		return error_no_memory();
	out->refused = refused;
	vector_for_each(refusal, &search->refusals) {
		const struct root_file *file = refusal->file;

		out->lacks_kallsyms |= !search->image && text_equal(refusal->why, NO_KALLSYMS);
		/* It may have been refused as the partner of a build that was then given up. */
		if (file != search->first && file != search->code && file != search->debug)
			refused[out->refused_count++] =
				(struct refused_file){ file->name, refusal->why };
	}
	return NULL;
}

static struct pp_error *account_for(struct locator *locator, struct search *search,
				    struct image_account *out)
{
	hold_lock(&locator->lock);

	if (search->first && search->kind != OBJECT_JIT && search->kind != OBJECT_VDSO)
		TRY(search_exhaust(&locator->context, search));
	if (search->image)
		name_files(search, out);
	return list_refusals(&locator->context.arena, search, out);
}

struct pp_error *locator_account(struct locator *locator, struct object *object,
				 struct image_account *out)
{
	*out = (struct image_account){ 0 };
	TRY(locator_image(locator, object, &out->image));
	return account_for(locator, object->search, out);
}

const char *locator_kernel_release(struct locator *locator)
{
	hold_lock(&locator->lock);

	return locator_release(locator);
}
