#include "analyzer/session/frames.h"

#include <inttypes.h>
#include <stdio.h>

#include "analyzer/image/jit_code.h"
#include "analyzer/symbols/demangle.h"
#include "formats/base/keyed_sort.h"
#include "formats/base/threads/lock.h"

void frame_table_init(struct frame_table *table, bool demangles, unsigned int threads)
{
	*table = (struct frame_table){ .lock = PTHREAD_MUTEX_INITIALIZER,
				       .demangles = demangles,
				       .threads = threads };
}

void frame_table_deinit(struct frame_table *table)
{
	shared_table_deinit(&table->by_key);
	hash_table_deinit(&table->timed_frames);
	hash_table_deinit(&table->functions_by_symbol);
	hash_table_deinit(&table->tasks);
	vector_deinit(&table->frames);
	vector_deinit(&table->functions);
	string_pool_deinit(&table->strings);
	arena_deinit(&table->arena);
}

static bool is_function_of(const void *item, const void *key)
{
	const struct function *function = item;
	const struct place *place = key;

	return function->symbol == place->symbol && function->object == place->object;
}

/* NULL when memory runs out. */
static const char *shown_name(struct frame_table *table, const struct symbol *symbol)
{
	auto_buffer struct buffer demangled = { 0 };

	if (table->demangles && demangle(&demangled, symbol->name))
		return arena_strdup(&table->arena, buffer_string(&demangled));
	return symbol->name;
}

static struct pp_error *add_other_names(struct frame_table *table, const struct symtab *symbols,
					struct function *function)
{
	const struct other_name **link = &function->other_names;

	for (const struct symbol *alias = NULL;
	     (alias = symtab_next_alias(symbols, function->symbol, alias));) {
		struct other_name *other = arena_new(&table->arena, struct other_name);

		if (!other || !(other->name = shown_name(table, alias)))
			return error_no_memory();
		other->stored = alias->name;
		*link = other;
		link = &other->next;
	}
	return NULL;
}

static struct pp_error *intern_function(struct frame_table *table, const struct place *place,
					const struct function **out)
{
	uint64_t hash = hash_combine((uintptr_t)place->symbol, (uintptr_t)place->object);
	struct function *function;
	const char *name;

	*out = hash_table_find(&table->functions_by_symbol, hash, is_function_of, place);
	if (*out)
		return NULL;
	name = shown_name(table, place->symbol);
	*out = function = arena_new(&table->arena, struct function);
	if (!function || !name)
		return error_no_memory();
	*function = (struct function){ place->object, place->symbol, name, name,
				       (uint32_t)table->functions.count };
	if (place->image)
		TRY(add_other_names(table, &place->image->symbols, function));
	TRY(vector_push(&table->functions, function));
	return hash_table_insert(&table->functions_by_symbol, hash, function);
}

static bool is_same_frame(const void *item, const void *key)
{
	const struct frame *a = item, *b = key;

	return a->addr == b->addr && a->mode == b->mode && a->place.object == b->place.object &&
	       a->place.symbol == b->place.symbol && a->place.link_addr == b->place.link_addr &&
	       a->place.is_return == b->place.is_return &&
	       a->place.is_inferred == b->place.is_inferred;
}

static bool is_jit_code(const struct place *place)
{
	return place->object && place->object->kind == OBJECT_JIT;
}

static struct pp_error *add_frame(struct frame_table *table, const struct frame *model,
				  struct frame **out)
{
	struct place function = model->place;

	*out = arena_copy(&table->arena, model, sizeof(*model));
	if (!*out)
		return error_no_memory();
	(*out)->id = (uint32_t)table->frames.count;
	if (function.symbol && function.image && is_jit_code(&function))
		TRY(jit_method_of(function.image, function.symbol, &function.symbol));
	if (function.symbol)
		TRY(intern_function(table, &function, &(*out)->function));
	return vector_push(&table->frames, *out);
}

static uint64_t timed_frame_hash(const struct frame *model)
{
	return hash_combine(hash_combine(model->addr, (uintptr_t)model->place.object),
			    (uintptr_t)model->place.symbol);
}

/*
 * A new frame's equal can only be that of the same address in the other role, or one that was met
 * for a time: an address of the kernel or of a JIT may have been any number of things.
 */
static struct frame *find_equal_frame(const struct frame_table *table, struct frame_key key,
				      const struct frame *model)
{
	key.is_caller = !key.is_caller;
	return shared_table_find(&table->by_key, frame_key_hash(&key), is_same_frame, model) ?:
		       hash_table_find(&table->timed_frames, timed_frame_hash(model), is_same_frame,
				       model);
}

struct pp_error *frame_intern(struct frame_table *table, const struct frame_key *key,
			      const struct place *place, struct time_span valid,
			      const struct frame **out)
{
	const struct frame model = { .addr = key->addr, .mode = key->mode, .place = *place };
	uint64_t hash = frame_key_hash(key);
	hold_lock(&table->lock);
	struct frame *frame;

	*out = shared_table_find(&table->by_key, hash, frame_has_key, key);
	if (*out)
		return NULL;
	frame = find_equal_frame(table, *key, &model);
	if (!frame) {
		TRY(add_frame(table, &model, &frame));
		if (!time_span_is_all(valid))
			TRY(hash_table_insert(&table->timed_frames, timed_frame_hash(&model),
					      frame));
	}
	*out = frame;
	return time_span_is_all(valid) ? shared_table_insert(&table->by_key, hash, frame) : NULL;
}

static bool is_same_task(const void *item, const void *key)
{
	const struct task *a = item, *b = key;

	return a->pid == b->pid && a->tid == b->tid && a->comm == b->comm;
}

struct pp_error *task_intern(struct frame_table *table, int32_t pid, int32_t tid, const char *comm,
			     const struct task **out)
{
	char unknown[sizeof(":-2147483648")];
	struct task key = { pid, tid }, *task;
	hold_lock(&table->lock);
	uint64_t hash;

	if (!comm)
		snprintf(unknown, sizeof(unknown), ":%" PRId32, tid);
	key.comm = string_pool_intern(&table->strings, comm ?: unknown, SIZE_MAX);
	if (!key.comm)
		return error_no_memory();
	hash = hash_combine((uintptr_t)key.comm, (uint64_t)(uint32_t)pid << 32 | (uint32_t)tid);
	*out = hash_table_find(&table->tasks, hash, is_same_task, &key);
	if (*out)
		return NULL;
	*out = task = arena_copy(&table->arena, &key, sizeof(key));
	return task ? hash_table_insert(&table->tasks, hash, task) : error_no_memory();
}

static int function_compare(const struct function *a, const struct function *b)
{
	if (a == b || !a || !b)
		return COMPARE(a != NULL, b != NULL);
	return strcmp(a->name, b->name)			    ?:
		       object_compare(a->object, b->object) ?:
		       COMPARE(a->symbol->addr, b->symbol->addr);
}

int frame_compare(const struct frame *a, const struct frame *b)
{
	if (a == b || !a || !b)
		return COMPARE(a != NULL, b != NULL);
	return object_compare(a->place.object, b->place.object)	       ?:
		       COMPARE(a->addr, b->addr)		       ?:
		       COMPARE(a->mode, b->mode)		       ?:
		       function_compare(a->function, b->function)      ?:
		       COMPARE(a->place.link_addr, b->place.link_addr) ?:
		       COMPARE(a->place.is_return, b->place.is_return) ?:
		       COMPARE(a->place.is_inferred, b->place.is_inferred);
}

int task_compare(const struct task *a, const struct task *b)
{
	if (a == b || !a || !b)
		return COMPARE(a != NULL, b != NULL);
	return strcmp(a->comm, b->comm) ?: COMPARE(a->pid, b->pid) ?: COMPARE(a->tid, b->tid);
}

static int compare_by_name_and_file(const void *left, const void *right)
{
	const struct function *a = *(struct function *const *)left,
			      *b = *(struct function *const *)right;

	return COMPARE(a->object->index, b->object->index) ?:
		       strcmp(a->name, b->name)		   ?:
		       strcmp(a->symbol->source_file ?: "", b->symbol->source_file ?: "");
}

static bool are_namesakes(const struct function *a, const struct function *b)
{
	return a->object == b->object && text_equal(a->name, b->name);
}

/* Puts in @out the functions whose names have the same hash as another's, which few do. */
static struct pp_error *find_likely_namesakes(const struct frame_table *table,
					      struct function **out, size_t *found)
{
	size_t count = table->functions.count;
	auto_free struct keyed_index *names = calloc(count + 1, sizeof(*names));

	if (!names)
		return error_no_memory();
	for (size_t i = 0; i < count; i++)
		names[i] = (struct keyed_index){
			(uint32_t)hash_string(table->functions.items[i]->name), i
		};
	TRY(radix_sort(names, count));
	for (size_t i = 0; i < count; i++) {
		if ((i && names[i - 1].key == names[i].key) ||
		    (i + 1 < count && names[i + 1].key == names[i].key))
			out[(*found)++] = table->functions.items[names[i].index];
	}
	return NULL;
}

struct pp_error *frames_tell_apart(struct frame_table *table)
{
	auto_free struct function **sorted =
		calloc(table->functions.count + 1, sizeof(struct function *));
	size_t count = 0;

	if (!sorted)
		return error_no_memory();
	TRY(find_likely_namesakes(table, sorted, &count));
	qsort(sorted, count, sizeof(struct function *), compare_by_name_and_file);
	for (size_t i = 0; i < count; i++) {
		struct function *function = sorted[i];
		bool is_ambiguous = false, file_tells = function->symbol->source_file;

		for (size_t j = i ? i - 1 : 1; j <= i + 1 && j < count; j += 2) {
			is_ambiguous |= are_namesakes(function, sorted[j]);
			file_tells &= compare_by_name_and_file(&sorted[i], &sorted[j]) != 0;
		}
		if (!is_ambiguous)
			continue;
		if (file_tells)
			function->label = arena_printf(&table->arena, "%s@%s", function->name,
						       function->symbol->source_file);
		else
			function->label = arena_printf(&table->arena, "%s@%#" PRIx64,
						       function->name, function->symbol->addr);
		if (!function->label)
			return error_no_memory();
	}
	return NULL;
}

char cpu_mode_letter(enum cpu_mode mode)
{
	return "Hk.HguHH"[(unsigned int)mode & MISC_MODE_MASK];
}
