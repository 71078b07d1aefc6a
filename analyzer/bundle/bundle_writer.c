#include "analyzer/bundle/bundle_writer.h"

#include "analyzer/image/debug_info.h"
#include "analyzer/image/derived/reduced_image.h"
#include "analyzer/image/jit_code.h"
#include "analyzer/locate/locator_state.h"
#include "formats/archive/archive_reader.h"
#include "formats/archive/checksum.h"
#include "formats/base/threads/lock.h"
#include "formats/bundle/manifest.h"
#include "formats/compress/decompress.h"
#include "formats/dwarf/shared_file.h"

#define QUICK_LEVEL 3
#define TIGHT_LEVEL 12

struct packing {
	struct locator *locator;
	const struct inputs *inputs;
	enum bundle_depth depth;
	struct arena arena;
	struct manifest manifest;
	VECTOR(struct blob) contents; /* of each file of the manifest */
	struct string_pool paths;
	struct hash_table split_images; /* the debug_info of each, by the address of the image */
};

/* Takes @contents over. Two objects of one build share their files, so a second is dropped. */
static struct pp_error *add_file(struct packing *self, const char *path, struct blob contents,
				 bool was_named)
{
	auto_blob struct blob owned = contents;
	struct manifest_file file = { .size = owned.bytes.size, .was_named = was_named };
	size_t known = self->paths.table.count;
	char clean[PATH_MAX];

	if (!path)
		return error_no_memory();
	if (!archive_clean_path(path, clean) || text_equal(clean + 1, BUNDLE_MANIFEST))
		return error_new(PP_EUNSUPPORTED, "%s: a bundle cannot hold a file of this name",
				 path);
	file.path = string_pool_intern(&self->paths, clean + 1, PATH_MAX);
	if (!file.path)
		return error_no_memory();
	if (self->paths.table.count == known)
		return NULL;
	TRY(blob_checksum(&owned, &file.checksum));
	TRY(vector_reserve(&self->contents, self->contents.count + 1));
	TRY(vector_push(&self->manifest.files, file));
	return vector_push(&self->contents, blob_move(&owned));
}

/* Only the entries go in: the text may be the log of a terminal, with whatever was typed there. */
static struct pp_error *add_text(struct packing *self, const char *path, struct bytes text,
				 enum saved_format format, bool was_named)
{
	cleanup(saved_text_deinit) struct saved_text saved = { 0 };
	struct pp_error *error = saved_text_parse(text, format, "", &saved);
	auto_buffer struct buffer entries = { 0 };
	struct blob contents;

	if (error && error->code == PP_ENOMEM)
		return error;
	if (!succeeded(error))
		return NULL;
	saved_text_put(&saved, format, &entries);
	TRY(blob_from_buffer(&entries, &contents));
	return add_file(self, path, contents, was_named);
}

static struct blob borrow_all(const struct blob *blob)
{
	return blob_borrow(blob, blob->bytes);
}

static struct pp_error *add_capture(struct packing *self, const struct capture_files *capture)
{
	vector_for_each(file, &capture->all) {
		const char *path = capture->all.count == 1 ?
					   "perf.data" :
					   arena_printf(&self->arena, "perf.data/%s", file->name);
		struct bytes all;
		struct blob whole;

		TRY(blob_map_window(&file->contents, 0, blob_full_size(&file->contents), &whole,
				    &all));
		TRY(add_file(self, path, whole, false));
	}
	return NULL;
}

static const char *path_by_id(struct arena *arena, const struct build_id *id)
{
	struct build_id_text text = build_id_text(id);

	return arena_printf(arena, ".build-id/%.2s/%s", text.hex, text.hex + 2);
}

/* A path that the search for this object will try, and no other search will. */
static const char *path_of_image(struct arena *arena, const struct search *search)
{
	const struct build_id *id = &search->image->build_id;

	if (search->kind == OBJECT_KERNEL || search->kind == OBJECT_MODULE)
		return arena_printf(arena, "kernel/%s/%s", build_id_text(id).hex,
				    search->kind == OBJECT_KERNEL ?
					    "vmlinux" :
					    file_key_of_module(search->path).text);
	return search->object->build_id.size ? path_by_id(arena, id) : search->object->path;
}

static struct pp_error *add_elf(struct packing *self, const struct search *search,
				const struct elf_file *file, const char *path)
{
	bool keep_code = search->kind == OBJECT_VDSO || self->depth == BUNDLE_ALL_CODE ||
			 self->depth == (search->kind == OBJECT_KERNEL ? BUNDLE_KERNEL_CODE :
									 BUNDLE_PROGRAM_CODE);
	struct blob contents = borrow_all(&file->contents);

	if (self->depth != BUNDLE_WHOLE_FILES)
		TRY(image_reduce_file(search->image, file, keep_code, &contents));
	return add_file(self, path, contents, search->first && search->first->was_named);
}

/* Every .dwp file is tried for each image, whatever it holds, so the parts need no other names. */
static struct pp_error *add_dwarf_parts(struct packing *self, struct image *image)
{
	const struct debug_info *info = hash_table_get(&self->split_images, (uintptr_t)image);

	if (image->dwz_file) {
		struct build_id id = dwarf_id_of_shared(image->dwz_file);

		TRY(add_file(self, path_by_id(&self->arena, &id),
			     borrow_all(&image->dwz_file->contents), false));
	}
	for (size_t i = 0; info && i < info->parts.used.count; i++)
		TRY(add_file(self,
			     arena_printf(&self->arena, "split/%zu.dwp", self->contents.count),
			     borrow_all(&info->parts.used.items[i]->contents), false));
	return NULL;
}

/* Before the locator is locked, since this asks it for the parts. */
static struct pp_error *find_split_images(struct packing *self)
{
	for (size_t i = 0; self->depth == BUNDLE_WHOLE_FILES && i < self->locator->images.count;
	     i++) {
		struct image *image = self->locator->images.items[i];
		struct debug_info *info;

		if (!image->debug_file || !debug_section_find(image->debug_file, ".debug_addr"))
			continue;
		TRY(debug_info_get(image, &info));
		TRY(hash_table_put(&self->split_images, (uintptr_t)image, info));
	}
	return NULL;
}

static struct pp_error *add_jit_dump(struct packing *self, const struct search *search)
{
	auto_buffer struct buffer names = { 0 };
	auto_blob struct blob contents = { 0 };

	if (self->depth == BUNDLE_WHOLE_FILES) {
		TRY(root_read(search->first, self->inputs->temp_dir, &contents));
	} else {
		jit_dump_put_names(jit_code_dump(search->image->jit), &names);
		TRY(blob_from_buffer(&names, &contents));
	}
	return add_file(self, jit_dump_usual_path(search->object->jit, &self->arena),
			blob_move(&contents), false);
}

static struct pp_error *add_image(struct packing *self, const struct search *search)
{
	const struct image *image = search->image;
	struct arena *arena = &self->arena;
	auto_blob struct blob map = { 0 };
	const char *path;

	if (image->jit)
		return add_jit_dump(self, search);
	if (search->kind == OBJECT_JIT && search->first) {
		TRY(root_read(search->first, self->inputs->temp_dir, &map));
		TRY(blob_decompress(&map, self->inputs->temp_dir, NULL));
		return add_text(self, search->path, map.bytes, FORMAT_JIT_MAP, false);
	}
	if (!image->file)
		return NULL;
	path = path_of_image(arena, search);
	TRY(add_elf(self, search, image->file, path));
	if (image->debug_file && image->debug_file != image->file)
		TRY(add_elf(self, search, image->debug_file,
			    arena_printf(arena, "%s.debug", path)));
	return self->depth == BUNDLE_WHOLE_FILES ? add_dwarf_parts(self, search->image) : NULL;
}

static int compare_searches(const void *a, const void *b)
{
	return object_compare((*(struct search *const *)a)->object,
			      (*(struct search *const *)b)->object);
}

static struct pp_error *add_images(struct packing *self)
{
	vector_sort(&self->locator->searches, compare_searches);
	vector_for_each(search, &self->locator->searches) {
		if ((*search)->image)
			TRY(add_image(self, *search));
		if ((*search)->zip)
			TRY(add_file(self, (*search)->path,
				     borrow_all(&(*search)->zip->inside->zip), false));
	}
	return NULL;
}

static struct pp_error *add_saved_files(struct packing *self)
{
	for (enum saved_file which = 0; which < SAVED_FILE_KINDS; which++) {
		size_t rank = 0;

		vector_for_each(saved, &self->locator->saved.of_kind[which]) {
			const struct saved_contents *file = &saved->contents;
			struct blob whole = { .bytes = file->bytes, .is_borrowed = true };
			const char *path;

			if (saved->is_of_capture || !(saved->was_given || file->was_named))
				continue;
			path = arena_printf(&self->arena, "saved/%02zu%s", rank++,
					    file->is_system_map ? KEY_SYSTEM_MAP :
								  saved_file_key(which));
			TRY(which == SAVED_KCORE ?
				    add_file(self, path, whole, file->was_named) :
				    add_text(self, path, file->bytes, saved_file_format(which),
					     file->was_named));
		}
	}
	return NULL;
}

static struct pp_error *write_all(const struct packing *self, const struct byte_sink *sink)
{
	auto_vector VECTOR(struct archive_item) items = { 0 };
	auto_buffer struct buffer text = { 0 };
	auto_blob struct blob manifest = { 0 };

	manifest_put(&self->manifest, &text);
	TRY(blob_from_buffer(&text, &manifest));
	TRY(vector_push(&items, (struct archive_item){ BUNDLE_MANIFEST, &manifest }));
	for (size_t i = 0; i < self->contents.count; i++)
		TRY(vector_push(&items, (struct archive_item){ self->manifest.files.items[i].path,
							       &self->contents.items[i] }));
	return archive_write_items(items.items, items.count,
				   self->depth == BUNDLE_SYMBOLS ? TIGHT_LEVEL : QUICK_LEVEL,
				   &self->inputs->progress, sink);
}

static void packing_deinit(struct packing *self)
{
	vector_for_each(blob, &self->contents)
		blob_deinit(blob);
	vector_deinit(&self->contents);
	manifest_deinit(&self->manifest);
	string_pool_deinit(&self->paths);
	hash_table_deinit(&self->split_images);
	arena_deinit(&self->arena);
}

void bundle_put_private_files(struct locator *locator, enum bundle_depth depth, struct buffer *out)
{
	hold_lock(&locator->lock);
	size_t programs = 0, kernel_files = 0, jit_maps = 0;
	bool has_kcore = false, has_jit_dump = false, has_zip = false;

	vector_for_each(each, &locator->searches) {
		const struct search *search = *each;

		has_zip |= search->zip != NULL;
		if (!search->image || !search->first)
			continue;
		programs += search->kind == OBJECT_FILE;
		kernel_files += search->kind <= OBJECT_MODULE;
		has_jit_dump |= search->image->jit != NULL;
		jit_maps += search->kind == OBJECT_JIT;
	}
	if (programs + kernel_files)
		buffer_printf(
			out,
			"; %s of its images (programs and libraries: %zu, kernel and modules: %zu)",
			depth == BUNDLE_WHOLE_FILES ? "the code, data and debug information" :
			depth == BUNDLE_SYMBOLS && !kernel_files ?
						      "the symbols" :
						      "the symbols and some of the code",
			programs, kernel_files);
	if (has_zip)
		buffer_puts(out, "; the whole of each APK or zip that a library ran from");
	if (jit_maps)
		buffer_puts(out, has_jit_dump && depth == BUNDLE_WHOLE_FILES ?
					 "; JIT code, with its names and lines" :
					 "; the names of JIT code");
	vector_for_each(saved, &locator->saved.of_kind[SAVED_KCORE])
		has_kcore |= saved->was_given || saved->is_of_capture || saved->contents.was_named;
	if (has_kcore)
		buffer_puts(out, "; a copy of kernel memory (kcore)");
}

struct pp_error *bundle_write(struct locator *locator, const struct capture_files *capture,
			      enum bundle_depth depth, const struct byte_sink *sink)
{
	const struct inputs *inputs = locator->context.roots.inputs;
	cleanup(packing_deinit) struct packing self = {
		.locator = locator,
		.depth = depth,
		.inputs = inputs,
		.manifest.options = { inputs->arch, inputs->kaslr_offset.is_set,
				      inputs->kaslr_offset.value, inputs->ignore_vmlinux,
				      inputs->no_infer, inputs->no_rewind },
	};

	TRY(find_split_images(&self));
	hold_lock(&locator->lock);

	TRY(add_capture(&self, capture));
	TRY(add_images(&self));
	TRY(add_saved_files(&self));
	return write_all(&self, sink);
}
