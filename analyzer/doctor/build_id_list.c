#include "analyzer/doctor/build_id_list.h"

#include "analyzer/profile/profile.h"

typedef VECTOR(const struct object *) object_vector;

static int compare_objects(const void *left, const void *right)
{
	const struct object *a = *(const struct object *const *)left;
	const struct object *b = *(const struct object *const *)right;

	return COMPARE(a->kind, b->kind) ?: strcmp(a->path, b->path) ?: object_compare(a, b);
}

static bool is_wanted(const struct analysis *analysis, const struct object *object,
		      bool sampled_only)
{
	if (object->kind == OBJECT_MEMORY || object->kind == OBJECT_KSYMBOL ||
	    object->kind == OBJECT_JIT)
		return false;
	return sampled_only ? analysis_usage(analysis, object).with_frame : object->build_id.size;
}

static uint64_t key_of(const struct build_id *id)
{
	return hash_bytes(id->bytes, BUILD_ID_MAX, 0);
}

static struct pp_error *add_table(const struct features *features, struct hash_table *listed,
				  build_id_rows *out)
{
	vector_for_each(entry, &features->build_ids) {
		bool is_kernel = entry->mode == MODE_KERNEL &&
				 (text_starts_with(entry->path, "[kernel.kallsyms]") ||
				  text_starts_with(text_basename(entry->path), "vmlinux"));

		TRY(vector_push(out,
				(struct build_id_row){ entry->path, entry->build_id, is_kernel }));
		TRY(hash_table_put(listed, key_of(&entry->build_id), out));
	}
	return NULL;
}

struct pp_error *list_build_ids(struct analysis *analysis, bool sampled_only, build_id_rows *out)
{
	const struct profile_options options = { .by_stack = true, .in_any_order = true };
	const struct features *features = &analysis->capture->features;
	cleanup(hash_table_deinit) struct hash_table listed = { 0 };
	auto_vector object_vector objects = { 0 };
	auto_profile struct profile *profile = NULL;

	sampled_only |= !features->build_ids.count;
	TRY(sampled_only ? profile_build(analysis, &options, &profile) :
			   add_table(features, &listed, out));
	vector_for_each(object, &analysis->objects.all) {
		if (is_wanted(analysis, *object, sampled_only) &&
		    !hash_table_get(&listed, key_of(&(*object)->build_id)))
			TRY(vector_push(&objects, *object));
	}
	vector_sort(&objects, compare_objects);
	vector_for_each(each, &objects) {
		const struct object *object = *each;
		bool is_kernel = object->kind == OBJECT_KERNEL;

		TRY(vector_push(out, (struct build_id_row){ is_kernel ? object->name : object->path,
							    object->build_id, is_kernel }));
	}
	return NULL;
}
