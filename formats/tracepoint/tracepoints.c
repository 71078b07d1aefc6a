#include "formats/tracepoint/tracepoints.h"

static bool skip_literal(struct cursor *cursor, const char *text, size_t size)
{
	return bytes_start_with(cursor_bytes(cursor, size), text, size);
}

static struct bytes read_file(struct cursor *cursor)
{
	return cursor_bytes(cursor, cursor_u64(cursor));
}

/* The recorder's long may be shorter than the kernel's, which the ring buffer's header shows. */
static void learn_long_size(struct tracepoints *out, struct bytes page_header)
{
	const struct trace_field *commit = NULL;
	struct trace_format header;

	if (succeeded(trace_format_parse(page_header, out->big_endian, out->long_size, &out->arena,
					 &header)))
		commit = trace_field_find(&header, "commit");
	if (commit && (commit->size == 4 || commit->size == 8))
		out->long_size = (uint8_t)commit->size;
}

struct pp_error *tracepoints_add(struct tracepoints *tracepoints, const char *system,
				 struct bytes text)
{
	struct tracepoint tracepoint = { .text = text };
	struct bytes name;

	if (!trace_format_identify(text, &name, &tracepoint.id))
		return NULL;
	TRY(trace_format_parse(text, tracepoints->big_endian, tracepoints->long_size,
			       &tracepoints->arena, &tracepoint.format));
	tracepoint.name =
		arena_printf(&tracepoints->arena, "%.255s%s%.*s", system, *system ? ":" : "",
			     (int)MIN(name.size, 255), (const char *)name.data);
	return tracepoint.name ? vector_push(&tracepoints->all, tracepoint) : error_no_memory();
}

static struct pp_error *read_system(struct cursor *cursor, const char *system,
				    struct tracepoints *out)
{
	for (uint32_t left = cursor_u32(cursor); left && !cursor->overrun; left--)
		TRY(tracepoints_add(out, system, read_file(cursor)));
	return NULL;
}

static bool read_preamble(struct cursor *cursor, struct tracepoints *out)
{
	if (!skip_literal(cursor, "\027\010Dtracing", 10))
		return false;
	cursor_string(cursor); /* the version: later ones only add to the end */
	out->big_endian = cursor->big_endian = cursor_u8(cursor);
	out->long_size = cursor_u8(cursor) == 4 ? 4 : 8;
	cursor_u32(cursor); /* the page size */
	if (!skip_literal(cursor, "header_page", sizeof("header_page")))
		return false;
	learn_long_size(out, read_file(cursor));
	if (!skip_literal(cursor, "header_event", sizeof("header_event")))
		return false;
	read_file(cursor);
	return true;
}

static int compare_tracepoints(const void *left, const void *right)
{
	const struct tracepoint *a = left, *b = right;

	return COMPARE(a->id, b->id) ?: COMPARE(a->text.data, b->text.data);
}

void tracepoints_finish(struct tracepoints *tracepoints)
{
	vector_sort(&tracepoints->all, compare_tracepoints);
}

struct pp_error *tracepoints_read(struct bytes data, struct tracepoints *out)
{
	struct cursor cursor = cursor_over(data, false);

	if (!data.size)
		return NULL;
	cursor.overrun |= !read_preamble(&cursor, out);
	TRY(read_system(&cursor, "ftrace", out));
	for (uint32_t left = cursor_u32(&cursor); left && !cursor.overrun; left--)
		TRY(read_system(&cursor, cursor_string(&cursor), out));
	tracepoints_finish(out);
	cursor_bytes(&cursor, cursor_u32(&cursor)); /* kallsyms, which perf leaves empty */
	out->kernel_strings = cursor_bytes(&cursor, cursor_u32(&cursor));
	if (cursor.overrun)
		return error_new(
			PP_ECORRUPT,
			"its tracepoint formats are damaged, so some tracepoints are printed without their fields; record again");
	return NULL;
}

void tracepoints_deinit(struct tracepoints *tracepoints)
{
	vector_deinit(&tracepoints->all);
	arena_deinit(&tracepoints->arena);
}

const struct tracepoint *tracepoints_find(const struct tracepoints *tracepoints, uint64_t id)
{
	size_t count = vector_count_at_most(&tracepoints->all, id, id);

	return count && tracepoints->all.items[count - 1].id == id ?
		       &tracepoints->all.items[count - 1] :
		       NULL;
}
