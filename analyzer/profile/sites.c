#include "analyzer/profile/sites.h"

#include <inttypes.h>

struct site_maker {
	struct site_table *table;
	const struct site_options *options;
	bool demangles;
	struct buffer text;
	const struct object *last_object;
	const char *last_object_name;
};

static struct pp_error *keep_text(struct site_maker *maker, const char **out)
{
	TRY(buffer_check(&maker->text));
	*out = string_pool_intern(&maker->table->strings, maker->text.data, maker->text.size);
	maker->text.size = 0;
	return *out ? NULL : error_no_memory();
}

/* With no line, perf's stand-ins: the symbol and a decimal offset, or the object and address. */
static struct pp_error *set_source(struct site_maker *maker, struct site *site, size_t level)
{
	const struct frame *frame = site->frame;
	const struct source_frame *source =
		level < frame->source.count ? &frame->source.frames[level] : NULL;
	const char *file = source ? source->file : NULL;

	if (file && !maker->options->with_full_paths)
		file = text_basename(file);
	if (file)
		buffer_printf(&maker->text, "%s:%" PRIu32, file, source->line);
	else if (frame->function)
		buffer_printf(&maker->text, "%s+%" PRIu64, frame->function->label,
			      frame->place.offset);
	else
		buffer_printf(&maker->text, "%s[%" PRIx64 "]", site->object_name, frame->addr);
	TRY(keep_text(maker, &site->source_line));
	buffer_puts(&maker->text, file ?: "??");
	return keep_text(maker, &site->source_file);
}

static struct pp_error *make_site(struct site_maker *maker, const struct frame *frame, size_t level,
				  bool is_inlined, struct site *site)
{
	*site = (struct site){ .frame = frame,
			       .name = frame->function ? frame->function->label : NULL,
			       .is_inlined = is_inlined };
	if (!maker->last_object_name || maker->last_object != frame->place.object) {
		buffer_puts(&maker->text, frame_object_short_name(frame));
		TRY(keep_text(maker, &maker->last_object_name));
		maker->last_object = frame->place.object;
	}
	site->object_name = maker->last_object_name;
	if (is_inlined) {
		put_inlined_name(&maker->text, &frame->source.frames[level], maker->demangles);
		TRY(keep_text(maker, &site->name));
	}
	if (maker->options->with_sources)
		TRY(set_source(maker, site, level));
	return vector_push(&maker->table->all, site);
}

static struct pp_error *make_sites(struct site_maker *maker, const struct frame *frame,
				   struct frame_sites *sites)
{
	size_t levels = maker->options->with_inlines && frame->function && frame->source.count > 1 ?
				frame->source.count :
				0;

	sites->levels =
		levels ? arena_array(&maker->table->strings.arena, levels, sizeof(struct site)) :
			 &sites->own;
	if (!sites->levels)
		return error_no_memory();
	sites->level_count = MAX(levels, 1);
	for (size_t level = 0; level < levels; level++)
		TRY(make_site(maker, frame, level, level + 1 < levels, &sites->levels[level]));
	return make_site(maker, frame, 0, false, &sites->own);
}

struct pp_error *site_table_init(struct site_table *table, const struct frame_table *frames,
				 const struct site_options *options)
{
	struct site_maker maker = { table, options, frames->demangles };
	struct pp_error *error = NULL;

	*table = (struct site_table){ .by_frame = calloc(frames->frames.count + 1,
							 sizeof(*table->by_frame)) };
	if (!table->by_frame)
		return error_no_memory();
	for (size_t id = 0; id < frames->frames.count && !error; id++)
		error = make_sites(&maker, frames->frames.items[id], &table->by_frame[id]);
	buffer_deinit(&maker.text);
	return error;
}

void site_table_deinit(struct site_table *table)
{
	free(take(table->by_frame));
	vector_deinit(&table->all);
	string_pool_deinit(&table->strings);
}

void site_identity(const struct site *site, uint64_t identity[2])
{
	const struct frame *frame = site->frame;

	/* Objects are aligned to 8, which leaves room for the mode. */
	identity[0] = (uintptr_t)frame->place.object +
		      (site->name ? MISC_MODE_MASK : MIN(frame->mode, MISC_MODE_MASK - 1));
	identity[1] = site->is_inlined ? (uintptr_t)site->name :
		      site->name       ? (uintptr_t)frame->function :
					 frame->addr;
}

void site_put_name(struct buffer *out, const struct site *site, size_t digits)
{
	if (!site->name) {
		buffer_puts(out, site->frame->addr ? "0x" : "");
		buffer_put_hex(out, site->frame->addr, digits, '0');
		return;
	}
	buffer_puts(out, site->name);
	if (site->is_inlined)
		buffer_puts(out, " (inlined)");
}

int site_compare_names(const struct site *a, const struct site *b)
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
