/* Reads a trace.dat: merges its CPUs' entries by time, and hands each to the sink by its kind. */
#include "formats/ftrace/dat_target.h"
#include "formats/ftrace/ftrace.h"
#include "formats/ftrace/ring_reader.h"
#include "formats/ftrace/trace_text.h"
#include "formats/tracepoint/trace_format.h"

#define MOST_TASKS (1 << 22)

/* Stands in a stack for the code that ftrace made at run time. */
#define TRAMPOLINE_MARKER INT32_MAX
#define ROOM_FOR_CHUNKS ((size_t)2 << 30)
#define ENTRIES_PER_PROGRESS 65536

enum role {
	ROLE_EVENT,
	ROLE_KERNEL_STACK,
	ROLE_USER_STACK,
};

/* What is worked out once for each format. */
struct kind {
	enum role role;
	const struct perf_event *event;
	const struct trace_field *site; /* the code that it is about; or a stack's first frame */
	const struct trace_field *depth; /* of a stack */
	const struct trace_field *task_name; /* of the task that wrote it */
};

struct cpu_stream {
	struct ring_reader ring;
	struct lane lane;
	uint64_t overwritten, dropped; /* by its statistics, and not yet marked */
};

struct dat_reader {
	struct event_sink sink;
	struct dat_layout layout;
	struct ring_source source;
	struct kind **kinds; /* by id */
	VECTOR(struct cpu_stream) streams;
	VECTOR(struct cpu_stream *) heap; /* those with entries left; the earliest is first */
};

static const struct trace_field *site_field(const struct tracepoint *tracepoint)
{
	const struct trace_format *format = &tracepoint->format;

	if (text_starts_with(tracepoint->name, "ftrace:funcgraph"))
		return trace_field_find(format, "func");
	if (text_starts_with(tracepoint->name, "ftrace:"))
		return trace_field_find(format, "ip");
	/* A uprobe has a kprobe's fields, and an address in a program of which nothing is known. */
	if (text_starts_with(tracepoint->name, "uprobes:") ||
	    text_starts_with(tracepoint->name, "probe_"))
		return NULL;
	return trace_field_find(format, "__probe_ip") ?: trace_field_find(format, "__probe_func");
}

static struct pp_error *add_kind(struct dat_reader *reader, const struct tracepoint *tracepoint)
{
	struct kind *kind = arena_new(&reader->sink.arena, struct kind);
	const struct trace_format *format = &tracepoint->format;

	if (!kind)
		return error_no_memory();
	reader->kinds[tracepoint->id] = kind;
	kind->role = text_equal(tracepoint->name, "ftrace:kernel_stack") ? ROLE_KERNEL_STACK :
		     text_equal(tracepoint->name, "ftrace:user_stack")	 ? ROLE_USER_STACK :
									   ROLE_EVENT;
	if (kind->role != ROLE_EVENT) {
		kind->site = trace_field_find(format, "caller");
		kind->depth = trace_field_find(format, "size");
		return NULL;
	}
	kind->site = site_field(tracepoint);
	if (text_equal(tracepoint->name, "sched:sched_switch"))
		kind->task_name = trace_field_find(format, "prev_comm");
	return sink_add_kind(&reader->sink, tracepoint->id, tracepoint->name, &kind->event);
}

static uint64_t nanoseconds(const struct dat_layout *layout, uint64_t ticks)
{
	uint64_t multiplier = layout->tick_multiplier, shift = layout->tick_shift;

	if (multiplier) {
		uint64_t high = (ticks >> 32) * multiplier, low = (ticks & UINT32_MAX) * multiplier;

		ticks = shift > 32 ? (high + (low >> 32)) >> (shift - 32) :
				     (high << (32 - shift)) + (low >> shift);
	}
	return ticks + layout->time_offset;
}

/* The format declares eight frames, however many there are. */
static void put_stack(struct dat_reader *reader, const struct kind *kind,
		      const struct entry_head *head, struct bytes entry)
{
	size_t long_size = reader->source.long_size, depth = 0;
	struct cursor cursor = cursor_over(bytes_from(entry, kind->site ? kind->site->offset : 0),
					   reader->layout.big_endian);
	uint64_t left = trace_field_read(kind->depth, entry).number ?: DEEPEST_STACK;
	uint64_t frames[DEEPEST_STACK];

	for (; kind->site && left && depth < DEEPEST_STACK; left--) {
		uint64_t addr = cursor_uint(&cursor, long_size);

		if (!addr || addr == UINT64_MAX >> (64 - 8 * long_size))
			break;
		if (addr != TRAMPOLINE_MARKER)
			frames[depth++] = addr;
	}
	sink_put_stack(&reader->sink, head, kind->role == ROLE_USER_STACK, frames, depth);
}

static struct pp_error *put_gap(struct dat_reader *reader, struct cpu_stream *stream, bool is_last)
{
	struct ring_reader *ring = &stream->ring;
	uint64_t lost = ring->lost;

	/* A full page has no room for the count. What the statistics add is counted at the end. */
	if (ring->follows_uncounted_loss) {
		reader->sink.has_uncounted_losses |= !stream->overwritten;
		lost++;
	}
	stream->overwritten -= MIN(stream->overwritten, lost);
	ring->follows_gap = ring->follows_uncounted_loss = false;
	ring->lost = 0;
	return sink_put_gap(&reader->sink, &stream->lane, nanoseconds(&reader->layout, ring->time),
			    lost, is_last);
}

/* After an entry that is not, the page's times and sizes cannot be trusted either. */
static bool is_credible(struct bytes entry, bool big_endian)
{
	return entry.size >= COMMON_SIZE && entry.size <= LARGEST_EVENT &&
	       load_u16(entry.data, big_endian) &&
	       load_u32(entry.data + 4, big_endian) + 1 <= MOST_TASKS;
}

/* NULL if the present entry of @ring is of no known format. */
static struct pp_error *kind_of_entry(struct dat_reader *reader, const struct ring_reader *ring,
				      const struct kind **out)
{
	const struct tracepoint *tracepoint;
	uint16_t id;

	*out = NULL;
	id = load_u16(ring->entry.data, reader->layout.big_endian);
	if (unlikely(!reader->kinds[id]) &&
	    (tracepoint = tracepoints_find(&reader->sink.writer.capture->tracepoints, id)))
		TRY(add_kind(reader, tracepoint));
	*out = reader->kinds[id];
	return NULL;
}

static struct pp_error *put_entry(struct dat_reader *reader, struct cpu_stream *stream,
				  const struct kind *kind)
{
	struct bytes entry = stream->ring.entry;
	int32_t tid = (int32_t)load_u32(entry.data + 4, reader->layout.big_endian);
	const struct entry_head head = { &stream->lane,
					 nanoseconds(&reader->layout, stream->ring.time), tid, tid,
					 context_of_flags(entry.data[2]) };

	if (unlikely(stream->ring.follows_gap))
		TRY(put_gap(reader, stream, false));
	if (kind->role != ROLE_EVENT) {
		put_stack(reader, kind, &head, entry);
		return NULL;
	}
	/* The kernel remembers only so many names. */
	if (kind->task_name && !sink_knows_task(&reader->sink, tid))
		TRY(sink_name_task(&reader->sink, &head,
				   trace_field_read(kind->task_name, entry).bytes));
	return sink_put_event(&reader->sink, &head, kind->event,
			      kind->site ? trace_field_read(kind->site, entry).number : 0, entry);
}

/* Takes the present entry, and the stacks that follow it however much later. */
static struct pp_error *advance(struct dat_reader *reader, struct cpu_stream *stream)
{
	struct ring_reader *ring = &stream->ring;

	for (bool is_first = true; ring->entry.data; is_first = false) {
		bool is_sound = is_credible(ring->entry, reader->layout.big_endian);
		const struct kind *kind = NULL;

		if (is_sound)
			TRY(kind_of_entry(reader, ring, &kind));
		if (kind && kind->role == ROLE_EVENT && !is_first)
			break;
		if (likely(kind))
			TRY(put_entry(reader, stream, kind));
		else
			ring_reader_reject(ring, !is_sound);
		TRY(ring_reader_next(ring));
	}
	return NULL;
}

/* A buffer that does not overwrite drops what comes once it is full, and marks nothing. */
static struct pp_error *end_stream(struct dat_reader *reader, struct cpu_stream *stream)
{
	stream->ring.lost += stream->dropped;
	stream->overwritten += stream->dropped;
	if (stream->ring.follows_gap || stream->dropped)
		TRY(put_gap(reader, stream, true));
	reader->sink.unplaced_losses += stream->overwritten;
	ring_reader_deinit(&stream->ring);
	return NULL;
}

static bool comes_before(const struct cpu_stream *a, const struct cpu_stream *b)
{
	return a->ring.time < b->ring.time || (a->ring.time == b->ring.time && a < b);
}

static void sift_down(struct cpu_stream **heap, size_t count, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		struct cpu_stream *parent = heap[at];

		child += child + 1 < count && comes_before(heap[child + 1], heap[child]);
		if (comes_before(parent, heap[child]))
			break;
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

static void report_progress(const struct dat_reader *reader)
{
	uint64_t size = reader->layout.file.size, left = 0;

	vector_for_each(stream, &reader->heap)
		left += (*stream)->ring.unread.size;
	progress_update(&reader->sink.writer.options->progress, "reading the trace",
			size - MIN(left, size), size);
}

static struct pp_error *merge_streams(struct dat_reader *reader)
{
	__auto_type heap = &reader->heap;

	vector_for_each(stream, &reader->streams) {
		TRY(ring_reader_next(&stream->ring));
		TRY(stream->ring.entry.data ? vector_push(heap, stream) :
					      end_stream(reader, stream));
	}
	for (size_t at = heap->count / 2; at--;)
		sift_down(heap->items, heap->count, at);
	for (size_t done = 1; heap->count; done++) {
		TRY(advance(reader, heap->items[0]));
		if (!heap->items[0]->ring.entry.data) {
			TRY(end_stream(reader, heap->items[0]));
			heap->items[0] = heap->items[--heap->count];
		}
		sift_down(heap->items, heap->count, 0);
		if (done % ENTRIES_PER_PROGRESS == 0)
			report_progress(reader);
	}
	return NULL;
}

static uint64_t buffer_key(const char *instance, uint32_t cpu)
{
	return hash_combine(hash_string(instance), cpu);
}

static struct pp_error *open_streams(struct dat_reader *reader)
{
	cleanup(hash_table_deinit) struct hash_table statistics = { 0 };
	const struct dat_layout *layout = &reader->layout;
	uint64_t claimed = 0;

	vector_for_each(counts, &layout->statistics)
		TRY(hash_table_put(&statistics, buffer_key(counts->instance, counts->cpu), counts));
	vector_for_each(buffer, &layout->buffers) {
		const struct cpu_statistics *counts =
			hash_table_get(&statistics, buffer_key(buffer->instance, buffer->cpu));
		struct cpu_stream stream = { .lane.cpu = buffer->cpu,
					     .overwritten = counts ? counts->overwritten : 0,
					     .dropped = counts ? counts->dropped : 0 };

		ring_reader_init(&stream.ring, &reader->source, buffer);
		claimed += stream.ring.unread.size;
		/* Buffers that overlap would let a small file take any amount of time. */
		if (claimed > 2 * (uint64_t)layout->file.size)
			sink_skip(&reader->sink, buffer->offset, stream.ring.unread.size);
		else
			TRY(vector_push(&reader->streams, stream));
	}
	return NULL;
}

static void note_instances(const struct dat_reader *reader)
{
	auto_buffer struct buffer names = { 0 };
	const char *last = NULL;
	size_t count = 0;

	vector_for_each(buffer, &reader->layout.buffers) {
		if (last && text_equal(last, buffer->instance))
			continue;
		last = buffer->instance;
		if (++count <= 8)
			buffer_printf(&names, "%s%.64s", count > 1 ? ", " : "",
				      last[0] ? last : "the top one");
	}
	if (count > 1)
		note(reader->sink.writer.options->warnings,
		     "%s: its %zu instances (%s) are read as one, so an event that several of them recorded counts once for each",
		     reader->sink.writer.capture->name, count, buffer_string(&names));
}

/* A latency tracer leaves its text in place of pages. */
static struct pp_error *read_text(struct dat_reader *reader)
{
	cleanup(ring_reader_deinit) struct ring_reader ring;
	auto_spool struct spool spool = { .temp_dir = reader->sink.writer.options->temp_dir };
	auto_blob struct blob text = { 0 };

	reader->layout.text.page_size = 1;
	ring_reader_init(&ring, &reader->source, &reader->layout.text);
	do {
		TRY(ring_reader_load(&ring));
		TRY(spool_write(&spool, ring.pages.data, ring.pages.size));
	} while (ring.pages.size);
	TRY(spool_finish(&spool, &text));
	tracepoints_deinit(&reader->sink.writer.capture->tracepoints);
	return trace_text_read(&reader->sink, &text);
}

static struct pp_error *read_events(struct dat_reader *reader, const struct blob *file)
{
	struct event_sink *sink = &reader->sink;
	struct capture *capture = sink->writer.capture;
	struct dat_layout *layout = &reader->layout;

	TRY(dat_describe_target(layout, sink));
	reader->source = (struct ring_source){
		layout, file, sink, capture->tracepoints.long_size == 4 ? 4 : 8,
		MIN(ROOM_FOR_CHUNKS / MAX(layout->buffers.count, 1), LARGEST_PAGE)
	};
	reader->kinds = arena_array(&sink->arena, UINT16_MAX + 1, sizeof(struct kind *));
	if (!reader->kinds)
		return error_no_memory();
	capture->damage.cut |= layout->is_cut;
	if (layout->damaged_size)
		sink_skip(sink, layout->damaged_at, layout->damaged_size);
	if (layout->has_inferred_cpus)
		sink->doubt = "Its table of CPUs is lost, so their numbers are inferred";
	if (layout->clock && !layout->tick_multiplier)
		sink_check_clock(sink, layout->clock);
	note_instances(reader);
	TRY(open_streams(reader));
	TRY(layout->text.size && !layout->buffers.count ? read_text(reader) :
							  merge_streams(reader));
	TRY(dat_map_kernel(sink));
	return sink_finish(sink);
}

static void dat_reader_deinit(struct dat_reader *reader)
{
	vector_for_each(stream, &reader->streams)
		ring_reader_deinit(&stream->ring);
	vector_deinit(&reader->streams);
	vector_deinit(&reader->heap);
	dat_layout_deinit(&reader->layout);
	sink_deinit(&reader->sink);
}

static struct pp_error *read_trace_dat(struct capture *capture, const struct blob *file,
				       const struct capture_options *options)
{
	cleanup(dat_reader_deinit) struct dat_reader reader = {
		.sink = { .writer = { capture, options }, .unit_of_damage = "byte" }
	};

	TRY(dat_layout_read(file->bytes, &reader.layout));
	return read_events(&reader, file);
}

static bool is_trace_dat(struct bytes contents)
{
	return bytes_start_with(contents, TRACE_DAT_MAGIC, strlen(TRACE_DAT_MAGIC));
}

const struct capture_format trace_dat_format = { is_trace_dat, read_trace_dat, FTRACE_LOSS_REMEDY,
						 FTRACE_EMPTY_REMEDY };
