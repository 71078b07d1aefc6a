#include "analyzer/profile/scopes.h"

#include <inttypes.h>

struct scope_maker {
	struct scope_table *table;
	const struct scope_options *options;
	bool demangles;
	struct buffer text;
	const struct object *last_object;
	const char *last_object_name;
};

/* With no line, perf's stand-ins: the symbol and a decimal offset, or the object and address. */
static struct pp_error *set_source(struct scope_maker *maker, struct frame_scope *scope,
				   size_t level)
{
	const struct frame *frame = scope->frame;
	const struct source_frame *source =
		level < frame->source.count ? &frame->source.frames[level] : NULL;
	const char *file = source ? source->path : NULL;

	if (file && !maker->options->with_full_paths)
		file = text_basename(file);
	if (file)
		buffer_printf(&maker->text, "%s:%" PRIu32, file, source->line);
	else if (frame->function && frame->place.lacks_offset)
		buffer_puts(&maker->text, frame->function->label);
	else if (frame->function)
		buffer_printf(&maker->text, "%s+%" PRIu64, frame->function->label,
			      frame->place.offset);
	else
		buffer_printf(&maker->text, "%s[%" PRIx64 "]", scope->object_name, frame->addr);
	TRY(string_pool_take(&maker->table->strings, &maker->text, &scope->source_line));
	buffer_puts(&maker->text, file ?: "??");
	return string_pool_take(&maker->table->strings, &maker->text, &scope->source_file);
}

static struct pp_error *make_scope(struct scope_maker *maker, const struct frame *frame,
				   size_t level, bool is_inlined, struct frame_scope *scope)
{
	*scope = (struct frame_scope){ .frame = frame,
				       .name = frame->function ? frame->function->label : NULL,
				       .is_inlined = is_inlined };
	if (!maker->last_object_name || maker->last_object != frame->place.object) {
		buffer_puts(&maker->text, frame_object_short_name(frame));
		TRY(string_pool_take(&maker->table->strings, &maker->text,
				     &maker->last_object_name));
		maker->last_object = frame->place.object;
	}
	scope->object_name = maker->last_object_name;
	if (is_inlined) {
		put_inlined_name(&maker->text, &frame->source.frames[level], maker->demangles);
		TRY(string_pool_take(&maker->table->strings, &maker->text, &scope->name));
	}
	if (maker->options->with_sources)
		TRY(set_source(maker, scope, level));
	return vector_push(&maker->table->all, scope);
}

static struct pp_error *make_scopes(struct scope_maker *maker, const struct frame *frame,
				    struct frame_scopes *scopes)
{
	size_t levels = maker->options->with_inlines && frame->function && frame->source.count > 1 ?
				frame->source.count :
				0;

	scopes->levels = levels ? arena_array(&maker->table->strings.arena, levels,
					      sizeof(struct frame_scope)) :
				  &scopes->own;
	if (!scopes->levels)
		return error_no_memory();
	scopes->level_count = MAX(levels, 1);
	for (size_t level = 0; level < levels; level++)
		TRY(make_scope(maker, frame, level, level + 1 < levels, &scopes->levels[level]));
	return make_scope(maker, frame, 0, false, &scopes->own);
}

struct pp_error *scope_table_init(struct scope_table *table, const struct frame_table *frames,
				  const struct scope_options *options)
{
	struct scope_maker maker = { table, options, frames->demangles };
	struct pp_error *error = NULL;

	*table = (struct scope_table){ .by_frame = calloc(frames->frames.count + 1,
							  sizeof(*table->by_frame)) };
	if (!table->by_frame)
		return error_no_memory();
	for (size_t id = 0; id < frames->frames.count && !error; id++)
		error = make_scopes(&maker, frames->frames.items[id], &table->by_frame[id]);
	buffer_deinit(&maker.text);
	return error;
}

void scope_table_deinit(struct scope_table *table)
{
	free(take(table->by_frame));
	vector_deinit(&table->all);
	string_pool_deinit(&table->strings);
}

void scope_identity(const struct frame_scope *scope, uint64_t identity[2])
{
	const struct frame *frame = scope->frame;

	/* Objects are aligned to 8, which leaves room for the mode. */
	identity[0] = (uintptr_t)frame->place.object +
		      (scope->name ? MISC_MODE_MASK : MIN(frame->mode, MISC_MODE_MASK - 1));
	identity[1] = scope->is_inlined ? (uintptr_t)scope->name :
		      scope->name	? (uintptr_t)frame->function :
					  frame->addr;
}

void scope_put_name(struct buffer *out, const struct frame_scope *scope, size_t digits)
{
	if (frame_is_absent(scope->frame)) {
		buffer_puts(out, "[unknown]");
		return;
	}
	if (!scope->name) {
		buffer_puts(out, scope->frame->addr ? "0x" : "");
		buffer_put_hex(out, scope->frame->addr, digits, '0');
		return;
	}
	buffer_puts(out, scope->name);
	if (scope->is_inlined)
		buffer_puts(out, " (inlined)");
}

int scope_compare_names(const struct frame_scope *a, const struct frame_scope *b)
{
	int order = COMPARE(!a->name, !b->name);

	if (!order)
		order = a->name ? strcmp(a->name, b->name) :
				  COMPARE(a->frame->addr, b->frame->addr);
	return order								      ?:
		       COMPARE(a->is_inlined, b->is_inlined)			      ?:
		       object_compare(a->frame->place.object, b->frame->place.object) ?:
		       COMPARE(a->frame->mode, b->frame->mode);
}

void scope_put_json(struct json *json, const char *key, const struct frame_scope *scope,
		    bool with_offset, bool with_line)
{
	const char mode[] = { frame_mode_letter(scope->frame), 0 };

	json_begin_object(json, key);
	json_string(json, "name", scope->name);
	json_string(json, "dso", frame_object_name(scope->frame));
	json_string(json, "mode", mode);
	if (!scope->name)
		json_address(json, "address", scope->frame->addr);
	else if (with_offset && !scope->frame->place.lacks_offset)
		json_uint(json, "offset", scope->frame->place.offset);
	if (with_line)
		json_string(json, "srcline", scope->source_line);
	if (scope->is_inlined)
		json_bool(json, "inlined", true);
	json_end_object(json);
}
