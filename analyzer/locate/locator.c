#include "analyzer/locate/locator.h"

#include "analyzer/image/banner.h"
#include "analyzer/image/derived/vdso.h"
#include "analyzer/locate/kernel_names.h"
#include "analyzer/locate/split_parts.h"
#include "analyzer/locate/zipped_libraries.h"
#include "formats/base/threads/lock.h"
#include "formats/boot/boot_image.h"

struct pp_error *locator_create(const struct inputs *inputs, struct warnings *warnings,
				struct locator **out)
{
	struct locator *locator = calloc(1, sizeof(*locator));
	struct pp_error *error;

	if (!locator)
		return error_no_memory();
	pthread_mutex_init(&locator->lock, NULL);
	error = root_list_init(&locator->context.roots, inputs, warnings) ?:
			saved_files_init(&locator->saved, inputs);
	if (error)
		locator_destroy(locator);
	else
		*out = locator;
	return error;
}

void locator_destroy(struct locator *locator)
{
	if (!locator)
		return;
	vector_for_each(image, &locator->images)
		image_destroy(*image);
	vector_for_each(search, &locator->searches)
		search_deinit(*search);
	vector_deinit(&locator->images);
	vector_deinit(&locator->searches);
	vector_deinit(&locator->jit.strays);
	saved_files_deinit(&locator->saved);
	root_list_deinit(&locator->context.roots);
	arena_deinit(&locator->context.arena);
	pthread_mutex_destroy(&locator->lock);
	free(locator);
}

void locator_set_target(struct locator *locator, const struct target_hints *hints)
{
	hold_lock(&locator->lock);

	locator->context.target = *hints;
}

void locator_set_program_check(struct locator *locator, program_checker *check, void *context)
{
	locator->check_program = check;
	locator->check_context = context;
}

void locator_set_jit_lookup(struct locator *locator, jit_map_lookup *lookup)
{
	locator->jit.object_at = lookup;
}

static const char *release_in_path(struct arena *arena, const char *path)
{
	const char *start = strstr(path, "/lib/modules/"), *end;

	if (!start)
		return NULL;
	start += strlen("/lib/modules/");
	end = strchr(start, '/');
	return end && strspn(start, "0123456789") ?
		       arena_strndup(arena, start, (size_t)(end - start)) :
		       NULL;
}

static const char *recorded_release(const struct locator *locator)
{
	return locator->context.target.release ?: locator->module_release;
}

const char *locator_release(struct locator *locator)
{
	struct search *kernel = locator->kernel;

	if (recorded_release(locator) || !kernel)
		return recorded_release(locator);
	if (!kernel->release)
		kernel->release = release_in_banner(&locator->context.arena, kernel->image);
	return kernel->release;
}

static struct pp_error *search_of(struct locator *locator, struct object *object,
				  struct search **out)
{
	struct arena *arena = &locator->context.arena;
	struct search *search = object->search;

	if (!search) {
		search = arena_new(arena, struct search);
		if (!search)
			return error_no_memory();
		*search = (struct search){ object->kind,
					   object_file_path(object, arena) ?: object->path,
					   object->build_id, .object = object };
		if (object->recorded && object->recorded->is_in_doubt)
			search->build_id = object->recorded->id_of_path;
		TRY(vector_push(&locator->searches, search));
		TRY(wants_add(&locator->context.roots.wants, object->kind, search->path,
			      &search->build_id));
		if (object_was_deleted(object))
			TRY(wants_add(&locator->context.roots.wants, object->kind, object->path,
				      &search->build_id));
		if (object->kind == OBJECT_KERNEL)
			locator->kernel = search;
		if (object->kind == OBJECT_MODULE && !locator->module_release)
			locator->module_release = release_in_path(arena, object->path);
		__atomic_store_n(&object->search, search, __ATOMIC_RELEASE);
	}
	*out = search;
	return NULL;
}

struct pp_error *locator_expect(struct locator *locator, struct object *object)
{
	hold_lock(&locator->lock);
	struct search *search;

	locator->context.roots.wants.is_declared = true;
	return search_of(locator, object, &search);
}

void locator_expect_any_module(struct locator *locator)
{
	hold_lock(&locator->lock);

	locator->context.roots.wants.any_module = true;
}

void locator_expect_no_dwarf(struct locator *locator)
{
	hold_lock(&locator->lock);

	locator->context.needs_no_dwarf = true;
}

struct pp_error *locator_may_unpack(struct locator *locator, bool *out)
{
	hold_lock(&locator->lock);

	return root_list_may_unpack(&locator->context.roots, out);
}

static struct pp_error *keep_image(struct locator *locator, struct image *image)
{
	struct pp_error *error = image ? vector_push(&locator->images, image) : NULL;

	if (error)
		image_destroy(image);
	return error;
}

struct pp_error *locator_offer_symbols(struct locator *locator, struct object *object,
				       struct image *symbols)
{
	hold_lock(&locator->lock);
	struct search *search;

	TRY(keep_image(locator, symbols));
	TRY(search_of(locator, object, &search));
	search->fallback = symbols;
	return NULL;
}

static struct pp_error *find_vdso(struct locator *locator, struct search *search,
				  struct image **out)
{
	const struct image *vmlinux = locator->kernel ? locator->kernel->image : NULL;
	struct image *embedded = NULL;

	if (vmlinux)
		TRY(vdso_from_vmlinux(vmlinux, &search->build_id,
				      text_equal(search->path, "[vdso32]"), &embedded));
	TRY(keep_image(locator, embedded));
	if (embedded)
		search->build_id = embedded->build_id;
	TRY(search_choose(&locator->context, search));
	if (embedded && !search->debug) {
		search->first = search->code = NULL;
		search->image = embedded;
		return NULL;
	}
	return search_build_image(&locator->context, search, out);
}

/* After an upgrade, the file at a deleted program's path is another build. */
static bool may_be_successor(const struct search *search, const struct image *image)
{
	return object_was_deleted(search->object) && !search->build_id.size && search->first &&
	       !image->is_confirmed && !search->first->was_named &&
	       !text_ends_with(search->first->path, DELETED_MARK);
}

static struct pp_error *find_program(struct locator *locator, struct search *search,
				     struct image **out)
{
	for (;;) {
		auto_buffer struct buffer why = { 0 };
		struct pp_error *error = NULL;

		TRY(search_choose(&locator->context, search));
		TRY(search_build_image(&locator->context, search, out));
		/* A file in doubt was first sought by the id of its path, and now by name. */
		if (!*out && search->build_id.size && !search->object->build_id.size) {
			search->build_id = (struct build_id){ 0 };
			continue;
		}
		if (*out && locator->check_program)
			error = locator->check_program(locator->check_context, search->object, *out,
						       &why);
		if (*out && !why.size && may_be_successor(search, *out))
			buffer_puts(
				&why,
				"may be the successor of the deleted file, and too few samples show that it is not (if it is the build that ran, name the file itself with --images)");
		if (!error && !why.size)
			return NULL;
		image_destroy(take(*out));
		TRY(error ?: search_refuse_choice(&locator->context, search, buffer_string(&why)));
	}
}

static struct pp_error *build_image(struct locator *locator, struct search *search,
				    struct image **out)
{
	struct pp_error *error;

	TRY(search_choose(&locator->context, search));
	TRY(search_build_image(&locator->context, search, out));
	if (search->kind != OBJECT_KERNEL || !*out)
		return NULL;
	error = locator_name_kernel(locator, search, out);
	if (error)
		image_destroy(take(*out));
	return error;
}

/* With neither symbols nor sections, nothing says which of a boot image's bytes are code. */
static struct pp_error *find_kernel(struct locator *locator, struct search *search,
				    struct image **out)
{
	for (;;) {
		TRY(build_image(locator, search, out));
		if (!*out || !vmlinux_is_unplaced((*out)->file))
			return NULL;
		image_destroy(take(*out));
		TRY(search_refuse_choice(&locator->context, search, NO_KALLSYMS));
	}
}

/* A copy that was saved under the very name that the capture has comes first. */
static struct pp_error *find_deleted_program(struct locator *locator, struct search *search,
					     struct image **out)
{
	const char *path = search->path;

	search->path = search->object->path;
	TRY(find_program(locator, search, out));
	search->path = path;
	return *out ? NULL : find_program(locator, search, out);
}

static struct pp_error *find_image(struct locator *locator, struct search *search,
				   struct image **out)
{
	struct search_context *context = &locator->context;

	switch (search->kind) {
	case OBJECT_KSYMBOL:
	case OBJECT_MEMORY:
		return NULL;
	case OBJECT_JIT:
		return jit_files_find(locator, search, out);
	case OBJECT_VDSO:
		search->release = recorded_release(locator);
		return find_vdso(locator, search, out);
	case OBJECT_KERNEL:
		if (context->roots.inputs->ignore_vmlinux)
			return NULL;
		locator->kernel = search;
		search->release = recorded_release(locator);
		return find_kernel(locator, search, out);
	case OBJECT_MODULE:
		search->release =
			release_in_path(&context->arena, search->path) ?: locator_release(locator);
		break;
	case OBJECT_FILE:
		if (object_was_deleted(search->object) && !search->build_id.size)
			return find_deleted_program(locator, search, out);
		TRY(zipped_library_offer(locator, search));
		return find_program(locator, search, out);
	}
	return build_image(locator, search, out);
}

static struct pp_error *settle(struct locator *locator, struct search *search)
{
	struct image *image = NULL;

	TRY(find_image(locator, search, &image));
	TRY(keep_image(locator, image));
	TRY(split_parts_arrange(locator, search, image));
	if (image && !search->debug && !search->symbol_list && search->fallback)
		TRY(image_borrow_symbols(image, search->fallback));
	search->image = image ?: search->image ?: search->fallback;
	locator_warn_of_choice(locator, search);
	__atomic_store_n(&search->is_settled, true, __ATOMIC_RELEASE);
	return NULL;
}

struct pp_error *locator_image(struct locator *locator, struct object *object, struct image **out)
{
	struct search *search = __atomic_load_n(&object->search, __ATOMIC_ACQUIRE);

	if (!search || !__atomic_load_n(&search->is_settled, __ATOMIC_ACQUIRE)) {
		hold_lock(&locator->lock);

		TRY(search_of(locator, object, &search));
		if (!search->is_settled)
			TRY(settle(locator, search));
	}
	*out = search->image;
	return NULL;
}

struct pp_error *locator_refuse(struct locator *locator, struct object *object, const char *why)
{
	hold_lock(&locator->lock);
	struct search *search;

	TRY(search_of(locator, object, &search));
	if (search->image == search->fallback)
		search->fallback = NULL;
	search->image = NULL;
	search->symbol_list = NULL;
	__atomic_store_n(&search->is_settled, false, __ATOMIC_RELEASE);
	return search_refuse_choice(&locator->context, search, why);
}

struct pp_error *locator_open_path(struct locator *locator, const char *path, struct image **out)
{
	hold_lock(&locator->lock);
	cleanup(search_deinit) struct search search = { .kind = OBJECT_FILE, .path = path };
	const struct file_facts *facts;

	TRY(root_list_named_image(&locator->context.roots, path, &search.first));
	facts = search.first->facts;
	search.build_id = facts->build_id;
	search.release = facts->release;
	if (facts->is_relocatable)
		search.kind = OBJECT_MODULE;
	else if (facts->looks_like_kernel)
		search.kind = OBJECT_KERNEL;
	TRY(wants_add(&locator->context.roots.wants, search.kind, path, &search.build_id));
	TRY(build_image(locator, &search, out));
	TRY(keep_image(locator, *out));
	TRY(split_parts_arrange(locator, &search, *out));
	if (search.kind == OBJECT_KERNEL && !elf_section_by_type((*out)->symbol_file, SHT_SYMTAB))
		return error_new(PP_EUNSUPPORTED, "%s: %s", path, NO_KALLSYMS);
	return NULL;
}

static struct pp_error *list_module_keys(struct locator *locator, string_vector *keys)
{
	struct root_list *roots = &locator->context.roots;
	hold_lock(&locator->lock);

	for (size_t i = 0; i < roots->all.count; i++) {
		struct root_entries entries;
		struct root *root;

		/* A kernel's package names its modules before any is unpacked. */
		TRY(root_list_get(roots, i, "", &root));
		if (root->unpacked) {
			vector_for_each(file, &root->unpacked->package.files) {
				if (file_key_is_module(file->key))
					TRY(vector_push(keys, file->key));
			}
		}
		TRY(root_entries_with_key(root, NULL, &entries));
		vector_for_each(entry, &entries) {
			if (file_key_is_module(entry->key))
				TRY(vector_push(keys, entry->key));
		}
	}
	vector_sort(keys, compare_texts);
	return NULL;
}

static struct pp_error *open_module(struct locator *locator, const char *key, const char **name,
				    struct elf_file **out)
{
	struct search_context *context = &locator->context;
	hold_lock(&locator->lock);
	cleanup(search_deinit) struct search search = {
		.kind = OBJECT_MODULE,
		.path = key,
		.release = locator_release(locator),
		.needs_code_only = true,
	};

	*out = NULL;
	*name = module_name_of(&context->arena, key);
	if (!*name)
		return error_no_memory();
	TRY(search_choose(context, &search));
	if (!search.first)
		return NULL;
	TRY(file_open_elf(search.code ?: search.first, context->roots.inputs->temp_dir, out));
	file_close_examined(search.first);
	return NULL;
}

struct pp_error *locator_each_module(struct locator *locator, module_visitor *visit, void *context)
{
	auto_vector string_vector keys = { 0 };

	locator_expect_any_module(locator);
	TRY(list_module_keys(locator, &keys));
	for (size_t i = 0; i < keys.count; i++) {
		struct pp_error *error;
		struct elf_file *file;
		const char *name;

		if (i && text_equal(keys.items[i], keys.items[i - 1]))
			continue;
		TRY(open_module(locator, keys.items[i], &name, &file));
		error = file ? visit(context, name, file) : NULL;
		elf_file_close(file);
		TRY(error);
	}
	return NULL;
}

struct pp_error *locator_open_module_dwarf(struct locator *locator, const char *name,
					   const struct build_id *build_id, struct elf_file **out)
{
	struct search_context *context = &locator->context;
	hold_lock(&locator->lock);
	cleanup(search_deinit) struct search search = { OBJECT_MODULE, name, *build_id,
							locator_release(locator) };

	*out = NULL;
	TRY(search_choose(context, &search));
	if (search.debug && search.debug->facts->has_dwarf)
		TRY(file_open_elf(search.debug, context->roots.inputs->temp_dir, out));
	if (search.first)
		file_close_examined(search.first);
	if (search.debug)
		file_close_examined(search.debug);
	return NULL;
}

struct pp_error *locator_has_rival_builds(struct locator *locator, const struct object *object,
					  bool *out)
{
	hold_lock(&locator->lock);
	cleanup(search_deinit) struct search search = { object->kind, object->path,
							.needs_code_only = true };

	if (object->kind == OBJECT_MODULE)
		search.release = locator_release(locator);
	TRY(search_choose(&locator->context, &search));
	if (search.first)
		TRY(search_exhaust(&locator->context, &search));
	*out = search.has_rival;
	return NULL;
}

struct pp_error *locator_saved_file(struct locator *locator, enum saved_file which, size_t index,
				    struct saved_contents *out)
{
	hold_lock(&locator->lock);
	struct query kernel = { .release = recorded_release(locator) };

	if (locator->kernel)
		kernel.build_id = locator->kernel->build_id;
	return saved_files_get(&locator->saved, &locator->context.roots, &kernel, which, index,
			       out);
}

struct pp_error *locator_add_saved_file(struct locator *locator, enum saved_file which,
					const char *name, struct bytes contents)
{
	hold_lock(&locator->lock);

	name = arena_strdup(&locator->context.arena, name);
	if (!name)
		return error_no_memory();
	return vector_push(
		&locator->saved.of_kind[which],
		(struct saved_candidate){ .contents = { name, contents }, .is_of_capture = true });
}
