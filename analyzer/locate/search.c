#include "analyzer/locate/search.h"

#include <zlib.h>

#include "analyzer/architectures.h"
#include "formats/boot/boot_image.h"
#include "formats/dwarf/shared_file.h"

#define SHORTEST_SURE_ID 8

struct search_query {
	struct query query; /* first, so that a visitor finds the rest */
	struct search_context *context;
	struct search *search;
	bool exhaust;
};

static const char *temp_dir(const struct search_context *context)
{
	return context->roots.inputs->temp_dir;
}

static struct pp_error *record_refusal(struct search_context *context, struct search *search,
				       struct refusal refusal)
{
	if (hash_table_get(&search->refused, (uintptr_t)refusal.file))
		return NULL;
	refusal.why = arena_strdup(&context->arena, refusal.why);
	if (!refusal.why)
		return error_no_memory();
	TRY(vector_push(&search->refusals, refusal));
	return hash_table_put(&search->refused, (uintptr_t)refusal.file, refusal.file);
}

static void check_machine(const struct target_hints *target, const struct search *search,
			  const struct file_facts *facts, struct buffer *why)
{
	if (target->arch && !arch_runs(target->arch, facts->arch))
		buffer_printf(why, "is for %s, but the capture is from %s", facts->arch->name,
			      target->arch->name);
	else if (target->knows_byte_order && target->big_endian != facts->big_endian &&
		 !search->build_id.size)
		buffer_printf(why, "is %s-endian (%s), but the capture is not",
			      facts->big_endian ? "big" : "little", facts->arch->name);
}

/* Old recorders store 20 bytes whatever the size, and some leave rubbish after a shorter id. */
static bool id_fits(const struct build_id *recorded, const struct build_id *actual)
{
	return build_id_equal(recorded, actual) ||
	       (actual->size >= SHORTEST_SURE_ID &&
		memcmp(recorded->bytes, actual->bytes, actual->size) == 0);
}

static void check_build_id(const struct search *search, const struct file_facts *facts,
			   struct buffer *why)
{
	if (!search->build_id.size || id_fits(&search->build_id, &facts->build_id))
		return;
	buffer_puts(why, why->size ? ", and " : "");
	if (facts->build_id.size)
		buffer_printf(why, "has build id %s", build_id_text(&facts->build_id).hex);
	else
		buffer_puts(why, "has no build id");
	buffer_printf(why, " where the capture has %s", build_id_text(&search->build_id).hex);
}

static bool has_directory(const char *path, const char *name)
{
	size_t length = strlen(name);

	for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
		if (text_starts_with(slash + 1, name) && slash[1 + length] == '/')
			return true;
	}
	return false;
}

/* Some vendors load a module that was built for an earlier kernel, from a directory of its own. */
static bool is_for_release(const struct search *search, const struct file_facts *facts)
{
	return !facts->release || !search->release || text_equal(facts->release, search->release) ||
	       has_directory(search->path, facts->release) ||
	       has_directory(search->path, "weak-updates");
}

/* With no build id to go by, at least the kind of file has to be right. */
static void check_without_id(const struct search *search, const struct file_facts *facts,
			     struct buffer *why)
{
	if (facts->is_relocatable != (search->kind == OBJECT_MODULE))
		buffer_puts(why, facts->is_relocatable ? "is a module or an object file" :
							 "is not a kernel module");
	else if (!is_for_release(search, facts))
		buffer_printf(why, "was built for Linux %s, but the capture is from %s",
			      facts->release, search->release);
}

static bool is_same_build(const struct file_facts *a, const struct file_facts *b)
{
	return a->build_id.size && build_id_equal(&a->build_id, &b->build_id);
}

/* Leaves @why empty if @file may be the object's. */
static void judge(const struct search_query *self, const struct root_file *file, struct buffer *why)
{
	const struct file_facts *facts = file->facts;
	const struct search *search = self->search;

	if (facts->problem) {
		buffer_puts(why, facts->problem);
		return;
	}
	check_machine(&self->context->target, search, facts, why);
	check_build_id(search, facts, why);
	if (!why->size && !search->build_id.size)
		check_without_id(search, facts, why);
	vector_for_each(refusal, &search->refusals) {
		if (!why->size && refusal->is_of_build &&
		    (refusal->file == file || is_same_build(refusal->file->facts, facts)))
			buffer_puts(why, refusal->why);
	}
}

static struct pp_error *is_linked_to(const struct search_query *self, const struct root_file *from,
				     struct root_file *to, bool *out)
{
	struct bytes contents;

	*out = false;
	if (!from->facts->debuglink)
		return NULL;
	if (!to->facts->open)
		TRY(file_open_elf(to, temp_dir(self->context), &to->facts->open));
	contents = to->facts->open->contents.bytes;
	*out = crc32_z(0, contents.data, contents.size) == from->facts->debuglink_crc;
	return NULL;
}

static struct pp_error *judge_as_partner(const struct search_query *self, struct root_file *file,
					 struct buffer *why)
{
	struct root_file *first = self->search->first;
	bool is_linked;

	if (file == first || is_same_build(file->facts, first->facts))
		return NULL;
	if (file->facts->build_id.size || first->facts->build_id.size) {
		buffer_printf(
			why, "has build id %s where the first file found has %s",
			file->facts->build_id.size ? build_id_text(&file->facts->build_id).hex :
						     "none",
			first->facts->build_id.size ? build_id_text(&first->facts->build_id).hex :
						      "none");
		return NULL;
	}
	if (first->is_verified &&
	    file->is_verified) /* a bundle holds only files that were joined */
		return NULL;
	TRY(is_linked_to(self, first, file, &is_linked));
	if (!is_linked)
		TRY(is_linked_to(self, file, first, &is_linked));
	if (!is_linked)
		buffer_puts(
			why,
			"has no build id, and no .gnu_debuglink checksum ties it to the first file found");
	return NULL;
}

/* Whether the contents of a file whose name did not match say that it is the object's. */
static bool claims_to_be(const struct search_query *self, const struct file_facts *facts)
{
	const struct search *search = self->search;

	if (self->query.build_id.size)
		return id_fits(&self->query.build_id, &facts->build_id);
	if (search->kind == OBJECT_MODULE)
		return facts->module_name && text_equal(file_key_of_module(facts->module_name).text,
							file_key_of_module(search->path).text);
	return search->kind == OBJECT_KERNEL && facts->looks_like_kernel;
}

/* A kernel or module that the user named is judged under any name, so that a refusal is told. */
static bool was_meant(const struct search_query *self, const struct root_file *file)
{
	struct search_query without_id = { .search = self->search };

	return file->was_named && claims_to_be(&without_id, file->facts);
}

static int debug_score(const struct root_file *file)
{
	if (!file)
		return 0;
	return 4 * file->facts->has_dwarf +
	       file->facts->has_symbols * (file->facts->is_rebuilt ? 1 : 2);
}

static void adopt(struct search *search, struct root_file *file)
{
	file->was_used = true;
	search->first = search->first ?: file;
	if (file->facts->has_code &&
	    (!search->code || (search->code->facts->is_rebuilt && !file->facts->is_rebuilt &&
			       file->facts->has_symbols)))
		search->code = file;
	if (debug_score(file) > debug_score(search->debug))
		search->debug = file;
}

/* A debug package has no further names for such a module, and is slow to read. */
static bool has_all_names(const struct root_file *file)
{
	return file->root->kind == ROOT_ARCHIVE && file->facts->has_every_symbol;
}

static bool is_complete(const struct search_context *context, const struct search *search)
{
	return search->code && (search->needs_code_only ||
				(context->needs_no_dwarf && has_all_names(search->code)) ||
				(search->debug && search->debug->facts->has_dwarf));
}

static bool is_as_likely(const struct search *search, const struct root_file *file)
{
	return file->facts->has_code &&
	       directories_in_common(file->path, search->path) >=
		       directories_in_common(search->first->path, search->path);
}

static struct pp_error *consider(struct query *query, struct root_file *file, bool is_guess)
{
	struct search_query *self = (struct search_query *)query;
	struct search *search = self->search;
	auto_buffer struct buffer why = { 0 };

	TRY(file_examine(file, temp_dir(self->context)));
	if (!is_guess || claims_to_be(self, file->facts) || was_meant(self, file)) {
		judge(self, file, &why);
		if (!why.size && search->first) {
			TRY(judge_as_partner(self, file, &why));
			search->has_rival |= why.size && is_as_likely(search, file);
		}
		TRY(buffer_check(&why));
		if (why.size)
			TRY(record_refusal(self->context, search,
					   (struct refusal){ file, buffer_string(&why) }));
		else if (!self->exhaust)
			adopt(search, file);
	}
	if (file != search->first && file != search->code && file != search->debug)
		file_close_examined(file);
	/* Once there is a first file, its id and its debug link say better where to look. */
	query->is_over = !self->exhaust &&
			 (query->partner ? is_complete(self->context, search) : !!search->first);
	return NULL;
}

static struct pp_error *visit_candidates(struct search_context *context, struct search *search,
					 bool exhaust)
{
	struct search_query self = {
		.query = {
			.kind = search->kind,
			.path = search->path,
			.build_id = search->first ? search->first->facts->build_id : search->build_id,
			.release = search->release,
			.partner = search->first,
			.scan = (!search->debug || search->debug->facts->is_rebuilt) && !search->needs_code_only,
			.wants_boot_image = search->kind == OBJECT_KERNEL &&
					    (!search->code || !search->debug),
			.visit = consider,
		},
		.context = context,
		.search = search,
		.exhaust = exhaust,
	};

	return candidates_visit(&context->roots, &self.query);
}

/* Such a program has no build id and is not at its recorded path, so it may be a namesake. */
static bool is_matched_by_name_alone(const struct search *search)
{
	return search->kind == OBJECT_FILE && !search->build_id.size && search->first &&
	       !search->first->was_named && search->first->root->kind != ROOT_SYSTEM &&
	       !text_ends_with(search->first->path, search->path + strspn(search->path, "/"));
}

struct pp_error *search_choose(struct search_context *context, struct search *search)
{
	if (search->first)
		adopt(search, search->first);
	else
		TRY(visit_candidates(context, search, false));
	if (search->first && !is_complete(context, search))
		TRY(visit_candidates(context, search, false));
	if (!is_matched_by_name_alone(search))
		return NULL;
	TRY(visit_candidates(context, search, true));
	if (!search->has_rival)
		return NULL;
	return search_refuse_choice(
		context, search,
		"is one of several builds of that name, and the capture has no build id to choose by");
}

struct pp_error *search_exhaust(struct search_context *context, struct search *search)
{
	return visit_candidates(context, search, true);
}

/* dwz moves what several debug files share into one more, which each names with its id. */
static struct pp_error *attach_dwz(struct search_context *context, struct search *search,
				   struct image *image)
{
	cleanup(search_deinit) struct search shared = { .kind = OBJECT_FILE };
	const char *beside = search->debug->path, *path;
	struct shared_link link;

	if (!dwarf_shared_link(image->debug_file, &link) || !link.path || !link.id.size)
		return NULL;
	shared.path = path = link.path;
	shared.build_id = link.id;
	if (path[0] != '/')
		shared.path = arena_printf(&context->arena, "/%.*s%s",
					   (int)(text_basename(beside) - beside), beside, path);
	if (!shared.path)
		return error_no_memory();
	TRY(visit_candidates(context, &shared, false));
	search->dwz = shared.first;
	return search->dwz ? file_open_elf(search->dwz, temp_dir(context), &image->dwz_file) : NULL;
}

/* A boot image may not show where it was linked, and then it cannot lend its code. */
static bool is_linked_elsewhere(const struct elf_file *file, const struct elf_file *debug_file)
{
	const struct elf_section *text = elf_section_by_name(file, ".text");
	const struct elf_section *real = elf_section_by_name(debug_file, ".text");

	return vmlinux_is_rebuilt(file) && text && real &&
	       text->link_addr - real->link_addr >= real->size;
}

struct pp_error *search_build_image(struct search_context *context, struct search *search,
				    struct image **out)
{
	struct root_file *main_file = search->code ?: search->debug ?: search->first;
	struct elf_file *file, *debug_file = NULL;
	struct pp_error *error = NULL;
	struct image *image;

	*out = NULL;
	if (!main_file)
		return NULL;
	TRY(file_open_elf(main_file, temp_dir(context), &file));
	if (search->debug && search->debug != main_file)
		error = file_open_elf(search->debug, temp_dir(context), &debug_file);
	if (error) {
		elf_file_close(file);
		return error;
	}
	if (debug_file && is_linked_elsewhere(file, debug_file)) {
		elf_file_close(file);
		file = take(debug_file);
	}
	TRY(image_from_files(file, debug_file, &image));
	if (search->debug && image->debug_file)
		error = attach_dwz(context, search, image);
	if (error)
		image_destroy(image);
	else
		*out = image;
	return error;
}

struct pp_error *search_refuse_choice(struct search_context *context, struct search *search,
				      const char *why)
{
	struct refusal refusal = { search->first, why, true };

	search->first = search->code = search->debug = search->dwz = NULL;
	if (!refusal.file)
		return NULL;
	/* It may have been refused before, as the partner of another build. */
	vector_for_each(earlier, &search->refusals) {
		if (earlier->file == refusal.file) {
			refusal.why = arena_strdup(&context->arena, why);
			*earlier = refusal;
			return refusal.why ? NULL : error_no_memory();
		}
	}
	return record_refusal(context, search, refusal);
}

bool search_is_stripped(const struct search *search)
{
	const struct image *image = search->image;

	return image && image->file && !elf_section_by_type(image->symbol_file, SHT_SYMTAB) &&
	       !image->mini_file && !search->fallback && search->kind != OBJECT_VDSO;
}

void search_deinit(struct search *search)
{
	vector_deinit(&search->refusals);
	hash_table_deinit(&search->refused);
}
