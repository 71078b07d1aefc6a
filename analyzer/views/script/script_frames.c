/* The frames of script's output. Each one's text is composed once, and copied from then on. */
#include "analyzer/views/script/script_text.h"
#include "formats/base/digits.h"
#include "formats/boot/boot_image.h"

#define FRAME_FIELDS (FIELD_SYM | FIELD_SYMOFF | FIELD_DSO | FIELD_DSOFF | FIELD_SRCLINE)
#define IN_CHAIN FIELD_IP /* the rest of a style */
#define ADDRESS_WIDTH 16
#define LONGEST_STRAY 48

/* Text that is kept with a frame, for all workers. */
struct kept_text {
	struct kept_text *other; /* in another style */
	uint32_t style, size;
	char text[];
};

void script_put_symbol(struct buffer *out, const char *name, const struct place *place,
		       unsigned int fields)
{
	buffer_put_safe(out, name);
	if (place->symbol && !place->lacks_offset && (fields & FIELD_SYMOFF)) {
		buffer_puts(out, "+0x");
		buffer_put_hex(out, place->offset, 0, ' ');
	}
}

void script_put_object(struct buffer *out, const struct place *place, const uint64_t *offset)
{
	buffer_putc(out, '(');
	buffer_put_safe(out, place->object ? place->object->name : "[unknown]");
	if (offset) {
		buffer_puts(out, "+0x");
		buffer_put_hex(out, *offset, 0, ' ');
	}
	buffer_putc(out, ')');
}

bool place_file_offset(const struct place *place, uint64_t *out)
{
	const struct elf_file *file = place->image ? place->image->file : NULL;
	const struct elf_section *section = file ? elf_section_at(file, place->link_addr) : NULL;

	if (!section || !section->data.size || vmlinux_is_rebuilt(file))
		return false;
	*out = section->file_offset + (place->link_addr - section->link_addr);
	return true;
}

bool frame_file_offset(const struct frame *frame, uint64_t *out)
{
	*out = frame->addr;
	if (frame->mode == MODE_USER)
		return frame->place.object && !frame->place.is_only_named &&
		       !(frame->place.image && frame->place.image->jit);
	return place_file_offset(&frame->place, out);
}

void script_put_object_of(struct buffer *out, const struct frame *frame, unsigned int fields)
{
	uint64_t offset;
	bool has_offset = (fields & FIELD_DSOFF) && frame_file_offset(frame, &offset);

	script_put_object(out, &frame->place, has_offset ? &offset : NULL);
}

/* One of the functions at @frame: an inlined one, or at the last @level the one with the symbol. */
static void put_level(struct buffer *out, const struct script_format *format,
		      const struct frame *frame, size_t level, bool is_inlined, unsigned int style)
{
	if (style & IN_CHAIN) {
		buffer_putc(out, '\t');
		buffer_put_hex(out, frame_address(frame), ADDRESS_WIDTH, ' ');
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
		script_put_object_of(out, frame, style);
	}
	if ((style & FIELD_SRCLINE) && level < frame->source.count &&
	    frame->source.frames[level].file) {
		const struct source_frame *source = &frame->source.frames[level];

		buffer_puts(out, "\n  ");
		buffer_put_safe(out, format->shows_source_paths ? source->path :
								  text_basename(source->file));
		buffer_putc(out, ':');
		buffer_put_decimal(out, source->line, 0, ' ');
	}
	if (style & IN_CHAIN)
		buffer_putc(out, '\n');
}

/* What put_level() makes of an unmapped address, but faster: some captures have millions. */
static void put_stray(struct buffer *out, const struct frame *frame, unsigned int style)
{
	char *at;

	if (!buffer_reserve(out, LONGEST_STRAY))
		return;
	at = out->data + out->size;
	if (style & IN_CHAIN) {
		*at = '\t';
		at = write_address(at + 1, frame->addr);
	}
	if (style & FIELD_SYM)
		at = stpcpy(at, " [unknown]");
	if (style & FIELD_DSO)
		at = stpcpy(at, " ([unknown])");
	if (style & IN_CHAIN)
		*at++ = '\n';
	out->size = (size_t)(at - out->data);
}

static struct pp_error *put_new_frame(struct buffer *out, const struct script_format *format,
				      struct script_worker *worker, const struct frame *frame,
				      unsigned int style)
{
	size_t levels = format->shows_inlines && (style & IN_CHAIN) && frame->function ?
				MAX(frame->source.count, 1) :
				1;
	size_t start = out->size;
	struct kept_text *kept;

	for (size_t level = 0; level < levels; level++)
		put_level(out, format, frame, level, level + 1 < levels, style);
	TRY(buffer_check(out));
	kept = arena_alloc(&worker->arena, sizeof(*kept) + out->size - start);
	if (!kept)
		return error_no_memory();
	*kept = (struct kept_text){ NULL, style, (uint32_t)(out->size - start) };
	memcpy(kept->text, out->data + start, kept->size);
	do {
		kept->other = frame_memo(frame);
	} while (!frame_replace_memo(frame, kept->other, kept));
	return NULL;
}

static inline struct pp_error *put_frame(struct buffer *out, const struct script_format *format,
					 struct script_worker *worker, const struct frame *frame,
					 unsigned int style)
{
	for (const struct kept_text *kept = frame_memo(frame); kept; kept = kept->other) {
		if (likely(kept->style == style)) {
			buffer_put(out, kept->text, kept->size);
			return NULL;
		}
	}
	if (frame->id != PASSING_FRAME)
		return put_new_frame(out, format, worker, frame, style);
	put_stray(out, frame, style);
	return NULL;
}

struct script_stack_printer {
	struct stack_printer base;
	const struct script_format *format;
	struct script_worker *worker;
};

static struct pp_error *put_stack(const struct stack_printer *base, const struct stack *stack,
				  struct buffer *out)
{
	const struct script_stack_printer *printer = (const struct script_stack_printer *)base;

	for (size_t i = 0; i < stack->depth; i++)
		TRY(put_frame(out, printer->format, printer->worker, stack->frames[i],
			      base->style));
	return NULL;
}

struct pp_error *script_put_frames(struct buffer *out, const struct script_line *line)
{
	const struct sample *sample = line->sample;
	const struct script_format *format = line->format;
	struct script_worker *worker = line->worker;
	const struct event_format *event = &format->events[sample->event->index];
	size_t room = format->max_stack;
	unsigned int style = (line->fields & FRAME_FIELDS) | (event->shows_chain ? IN_CHAIN : 0);
	const struct script_stack_printer printer = { { style, put_stack }, format, worker };

	/* The address is at hand, and the frame may be far off in memory. */
	if (!sample->ip && frame_is_absent(sample->leaf)) {
		buffer_fill(out, '\n', event->shows_chain);
		return NULL;
	}
	if (!event->shows_chain) {
		buffer_putc(out, ' ');
		buffer_put_hex(out, sample_address(sample), ADDRESS_WIDTH, ' ');
		return put_frame(out, format, worker, sample->leaf, style);
	}
	buffer_putc(out, '\n');
	for (size_t i = 0; i < ARRAY_SIZE(sample->parts); i++) {
		const struct stack *part = sample->parts[i];

		if (!part)
			continue;
		TRY(part->depth <= room ?
			    sample_put_stack(sample, i, &printer.base, out) :
			    put_stack(&printer.base, &(struct stack){ part->frames, room }, out));
		room -= MIN(part->depth, room);
	}
	return NULL;
}

struct pp_error *script_finish_worker(void *context, void *state)
{
	struct script_worker *worker = state;

	code_reader_finish(&worker->code, ((struct script_format *)context)->code);
	arena_deinit(&worker->arena);
	buffer_deinit(&worker->scratch);
	for (size_t i = 0; i < ARRAY_SIZE(worker->starts); i++)
		buffer_deinit(&worker->starts[i].text);
	buffer_deinit(&worker->last_event.text);
	return NULL;
}
