#include "analyzer/image/object.h"

#include "formats/base/threads/lock.h"

#define KERNEL_NAME "[kernel.kallsyms]"

void recorded_file_add_map(struct recorded_file *file, struct code_map map)
{
	file->lowest_offset = MIN(file->lowest_offset, map.file_offset);
	file->highest_offset = MAX(file->highest_offset, map.file_offset + map.size);
	for (size_t i = 0; i < file->map_count; i++) {
		if (file->maps[i].file_offset == map.file_offset && file->maps[i].size == map.size)
			return;
	}
	if (file->map_count < MOST_CODE_MAPS)
		file->maps[file->map_count++] = map;
}

int object_compare(const struct object *a, const struct object *b)
{
	if (a == b || !a || !b)
		return COMPARE(a != NULL, b != NULL);
	return strcmp(a->short_name, b->short_name)				  ?:
		       strcmp(a->path, b->path)					  ?:
		       COMPARE(a->kind, b->kind)				  ?:
		       memcmp(a->build_id.bytes, b->build_id.bytes, BUILD_ID_MAX) ?:
		       COMPARE(a->recorded ? a->recorded->version : 0,
			       b->recorded ? b->recorded->version : 0);
}

const char *object_file_path(const struct object *object, struct arena *arena)
{
	if (!object_was_deleted(object))
		return object->path;
	return arena_strndup(arena, object->path, strlen(object->path) - strlen(DELETED_MARK));
}

void object_table_init(struct object_table *table)
{
	*table = (struct object_table){ .lock = PTHREAD_MUTEX_INITIALIZER };
}

void object_table_deinit(struct object_table *table)
{
	hash_table_deinit(&table->by_identity);
	vector_deinit(&table->all);
	arena_deinit(&table->arena);
}

char *module_name_of(struct arena *arena, const char *path)
{
	const char *base = path[0] == '[' ? path + 1 : text_basename(path);
	char *name = arena_strndup(arena, base, strcspn(base, ".]"));

	for (char *dash = name; dash && (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

static bool is_same_object(const void *item, const void *key)
{
	const struct object *a = item, *b = key;

	return a->kind == b->kind && build_id_equal(&a->build_id, &b->build_id) &&
	       text_equal(a->path, b->path);
}

static const char *printed_name(struct arena *arena, const struct object *object)
{
	const char *module;

	if (object->kind != OBJECT_MODULE)
		return object->kind == OBJECT_KERNEL ? KERNEL_NAME : object->path;
	module = module_name_of(arena, object->path);
	return module ? arena_printf(arena, "[%s]", module) : NULL;
}

struct pp_error *object_intern(struct object_table *table, enum object_kind kind, const char *path,
			       const struct build_id *build_id, struct object **out)
{
	struct object key = { .kind = kind,
			      .path = path,
			      .build_id = build_id ? *build_id : (struct build_id){ 0 } };
	uint64_t hash = hash_bytes(key.build_id.bytes, BUILD_ID_MAX, hash_string(path));
	hold_lock(&table->lock);
	struct object *object = hash_table_find(&table->by_identity, hash, is_same_object, &key);

	if (!object) {
		key.index = (uint32_t)table->all.count;
		key.path = arena_strdup(&table->arena, path);
		key.name = key.path ? printed_name(&table->arena, &key) : NULL;
		object = key.name ? arena_copy(&table->arena, &key, sizeof(key)) : NULL;
		if (!object)
			return error_no_memory();
		object->short_name =
			kind == OBJECT_MEMORY ? object->name : text_basename(object->name);
		TRY(vector_push(&table->all, object));
		TRY(hash_table_insert(&table->by_identity, hash, object));
	}
	*out = object;
	return NULL;
}

struct pp_error *object_add_like(struct object_table *table, const struct object *model,
				 struct object **out)
{
	hold_lock(&table->lock);

	*out = arena_copy(&table->arena, model, sizeof(*model));
	if (!*out)
		return error_no_memory();
	(*out)->index = (uint32_t)table->all.count;
	return vector_push(&table->all, *out);
}

void place_in_image(struct place *place, struct image *image, uint64_t link_addr, bool is_caller)
{
	place->image = image;
	place->link_addr = link_addr;
	place->is_return = is_caller && image_is_return_address(image, link_addr);
	place->symbol = symtab_at(&image->symbols, link_addr - place->is_return);
	place->offset = place->symbol ? link_addr - place->symbol->addr : 0;
	place->reason = place->symbol ? UNNAMED_NOT : UNNAMED_NO_SYMBOL;
}
