/* The frames of script's output. Each one's text is composed once, and copied from then on. */
#include "analyzer/cli/script_text.h"

#define FRAME_FIELDS (FIELD_SYM | FIELD_SYMOFF | FIELD_DSO | FIELD_SRCLINE)
#define IN_CHAIN FIELD_IP /* the rest of a style */
#define ADDRESS_WIDTH 16

/* A stack that keeps coming back is copied whole, while this much room lasts. */
#define STACK_TEXT_BUDGET ((size_t)3 << 20)
#define OFTEN 16

struct stack_text {
	unsigned int style;
	struct bytes text;
};

void script_put_symbol(struct buffer *out, const char *name, const struct place *place,
		       unsigned int fields)
{
	buffer_put_safe(out, name);
	if (place->symbol && (fields & FIELD_SYMOFF)) {
		buffer_puts(out, "+0x");
		buffer_put_hex(out, place->offset, 0, ' ');
	}
}

void script_put_object(struct buffer *out, const struct place *place)
{
	buffer_putc(out, '(');
	buffer_put_safe(out, place->object ? place->object->name : "[unknown]");
	buffer_putc(out, ')');
}

/* One of the functions at @frame: an inlined one, or at the last @level the one with the symbol. */
static void put_level(struct buffer *out, const struct script_format *format,
		      const struct frame *frame, size_t level, bool is_inlined, unsigned int style)
{
	if (style & IN_CHAIN) {
		buffer_putc(out, '\t');
		buffer_put_hex(out, frame->addr, ADDRESS_WIDTH, ' ');
	}
	if (style & FIELD_SYM) {
		auto_buffer struct buffer inlined = { 0 };

		buffer_putc(out, ' ');
		if (is_inlined)
			put_inlined_name(&inlined, &frame->source.frames[level],
					 format->analysis->frames.demangles);
		script_put_symbol(out, is_inlined ? buffer_string(&inlined) : frame_name(frame),
				  &frame->place, style);
	}
	if (is_inlined) {
		buffer_puts(out, " (inlined)");
	} else if (style & FIELD_DSO) {
		buffer_putc(out, ' ');
		script_put_object(out, &frame->place);
	}
	if ((style & FIELD_SRCLINE) && level < frame->source.count &&
	    frame->source.frames[level].file) {
		const struct source_frame *source = &frame->source.frames[level];

		buffer_puts(out, "\n  ");
		buffer_put_safe(out, format->shows_source_paths ? source->file :
								  text_basename(source->file));
		buffer_putc(out, ':');
		buffer_put_decimal(out, source->line, 0, ' ');
	}
	if (style & IN_CHAIN)
		buffer_putc(out, '\n');
}

static struct pp_error *compose_frame(const struct script_format *format,
				      struct script_worker *worker, const struct frame *frame,
				      struct frame_texts *texts)
{
	size_t levels = format->shows_inlines && (texts->style & IN_CHAIN) && frame->function ?
				MAX(frame->source.count, 1) :
				1;
	struct buffer *text = &worker->scratch;
	const uint8_t *kept;

	text->size = 0;
	for (size_t level = 0; level < levels; level++)
		put_level(text, format, frame, level, level + 1 < levels, texts->style);
	TRY(buffer_check(text));
	while (texts->by_id.count <= frame->id)
		TRY(vector_push(&texts->by_id, (struct bytes){ 0 }));
	kept = arena_copy(&worker->arena, text->data, text->size);
	texts->by_id.items[frame->id] = (struct bytes){ kept, text->size };
	return kept ? NULL : error_no_memory();
}

static inline struct pp_error *put_frame(struct buffer *out, const struct script_format *format,
					 struct script_worker *worker, const struct frame *frame,
					 struct frame_texts *texts)
{
	if (frame->id == PASSING_FRAME) {
		put_level(out, format, frame, 0, false, texts->style);
		return NULL;
	}
	if (unlikely(frame->id >= texts->by_id.count || !texts->by_id.items[frame->id].data))
		TRY(compose_frame(format, worker, frame, texts));
	buffer_put(out, texts->by_id.items[frame->id].data, texts->by_id.items[frame->id].size);
	return NULL;
}

static struct pp_error *put_stack(struct buffer *out, const struct script_format *format,
				  struct script_worker *worker, struct cached_stack *part,
				  size_t depth, struct frame_texts *texts)
{
	struct stack_text *whole = part->memo;
	bool is_whole = depth == part->stack.depth;
	size_t start = out->size;

	if (whole && is_whole && whole->style == texts->style) {
		buffer_put(out, whole->text.data, whole->text.size);
		return NULL;
	}
	/* The frames, and then their texts, are fetched side by side. */
	for (size_t i = 0; i < depth; i++) {
		if (part->stack.frames[i]->id < texts->by_id.count)
			__builtin_prefetch(texts->by_id.items[part->stack.frames[i]->id].data);
	}
	for (size_t i = 0; i < depth; i++)
		TRY(put_frame(out, format, worker, part->stack.frames[i], texts));
	if (whole || !is_whole || part->samples < OFTEN ||
	    worker->stack_bytes > STACK_TEXT_BUDGET || out->failed)
		return NULL;
	whole = arena_alloc(&worker->arena, sizeof(*whole) + out->size - start);
	if (!whole)
		return error_no_memory();
	*whole = (struct stack_text){ texts->style,
				      { memcpy(whole + 1, out->data + start, out->size - start),
					out->size - start } };
	worker->stack_bytes += whole->text.size;
	part->memo = whole;
	return NULL;
}

static struct pp_error *texts_for(struct script_worker *worker, unsigned int style,
				  struct frame_texts **out)
{
	vector_for_each(texts, &worker->styles) {
		*out = texts;
		if (texts->style == style)
			return NULL;
	}
	TRY(vector_push(&worker->styles, (struct frame_texts){ .style = style }));
	*out = vector_last(&worker->styles);
	return NULL;
}

struct pp_error *script_put_frames(struct buffer *out, const struct script_format *format,
				   struct script_worker *worker, const struct sample *sample)
{
	const struct event_format *event = &format->events[sample->event->index];
	size_t room = format->max_stack;
	struct frame_texts *texts = NULL;

	TRY(texts_for(worker, (event->fields & FRAME_FIELDS) | (event->shows_chain ? IN_CHAIN : 0),
		      &texts));
	if (!event->shows_chain) {
		buffer_putc(out, ' ');
		buffer_put_hex(out, sample->ip, ADDRESS_WIDTH, ' ');
		return put_frame(out, format, worker, sample->leaf, texts);
	}
	buffer_putc(out, '\n');
	for (size_t i = 0; i < ARRAY_SIZE(sample->parts); i++) {
		size_t depth = sample->parts[i] ? MIN(sample->parts[i]->stack.depth, room) : 0;

		if (depth)
			TRY(put_stack(out, format, worker, sample->parts[i], depth, texts));
		room -= depth;
	}
	return NULL;
}

struct pp_error *script_finish_worker(void *context, void *state)
{
	struct script_worker *worker = state;

	(void)context;
	vector_for_each(texts, &worker->styles)
		vector_deinit(&texts->by_id);
	vector_deinit(&worker->styles);
	arena_deinit(&worker->arena);
	buffer_deinit(&worker->scratch);
	trace_text_destroy(worker->trace);
	for (size_t i = 0; i < ARRAY_SIZE(worker->prefixes); i++)
		buffer_deinit(&worker->prefixes[i].text);
	return NULL;
}
