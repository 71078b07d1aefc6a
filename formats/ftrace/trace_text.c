#include "formats/ftrace/trace_text.h"

#include <inttypes.h>

#include "formats/ftrace/ftrace.h"
#include "formats/ftrace/text_graph.h"
#include "formats/io/saved_lines.h"
#include "formats/tracepoint/trace_format.h"

#define PIECE_SIZE ((size_t)256 << 10)
#define SEARCHED_FOR_EVENTS ((size_t)4 << 20)
#define LONGEST_EVENT_NAME 200
#define MOST_LANES 65536

struct text_lane {
	struct lane lane;
	bool has_gap; /* to be marked at its next entry */
	uint64_t lost, last_time;
	int32_t tid; /* in a function graph, which names a task only when it changes */
};

/* The entry that the next lines may add to. */
struct open_entry {
	enum {
		NO_ENTRY,
		AN_EVENT,
		A_KERNEL_STACK,
		A_USER_STACK
	} kind;
	struct entry_head head;
	struct line_head line;
	struct buffer name, text;
	uint64_t frames[DEEPEST_STACK];
	size_t depth;
};

struct text_reader {
	struct event_sink *sink;
	struct text_events events;
	struct text_graph graph;
	struct hash_table lanes_by_key;
	VECTOR(struct text_lane *) lanes;
	struct open_entry open;
	struct buffer piece, comment;
	uint64_t line_number, entries;
	uint64_t unread_lines,
		first_unread_line; /* since the last entry: prompts, if none follows */
	uint64_t promised_entries, overwritten, marked_losses;
	bool is_last_line; /* and it has no newline */
	bool has_clock[CLOCK_IN_TICKS + 1];
};

static struct pp_error *lane_of(struct text_reader *reader, struct bytes instance, uint32_t cpu,
				struct text_lane **out)
{
	uint64_t key = instance.size ? hash_bytes(instance.data, instance.size, cpu) : cpu;

	*out = hash_table_get(&reader->lanes_by_key, key);
	if (*out)
		return NULL;
	if (reader->lanes.count >= MOST_LANES)
		return error_new(PP_ELIMIT,
				 "has more than %d buffers; keep only the lines that you need",
				 MOST_LANES);
	*out = arena_new(&reader->events.arena, struct text_lane);
	if (!*out)
		return error_no_memory();
	**out = (struct text_lane){ .lane.cpu = cpu, .tid = -1 };
	TRY(vector_push(&reader->lanes, *out));
	return hash_table_put(&reader->lanes_by_key, key, *out);
}

static struct pp_error *close_entry(struct text_reader *reader)
{
	struct open_entry *open = &reader->open;
	__auto_type kind = open->kind;

	open->kind = NO_ENTRY;
	if (kind == A_KERNEL_STACK || kind == A_USER_STACK)
		sink_put_stack(reader->sink, &open->head, kind == A_USER_STACK, open->frames,
			       open->depth);
	if (kind != AN_EVENT)
		return NULL;
	TRY(buffer_check(&open->name) ?: buffer_check(&open->text));
	return text_events_put(&reader->events, &open->head, &open->line, buffer_bytes(&open->name),
			       buffer_string(&open->text));
}

static void mark_as_cut(struct text_reader *reader)
{
	reader->sink->writer.capture->damage.cut = true;
}

static void skip_line(struct text_reader *reader)
{
	if (reader->is_last_line)
		mark_as_cut(reader);
	else if (!reader->unread_lines++)
		reader->first_unread_line = reader->line_number;
}

static struct pp_error *add_frame(struct text_reader *reader, const char *text)
{
	struct bytes frame = text_between(text, text + strlen(text));
	struct open_entry *open = &reader->open;
	uint64_t entry;

	/* A name that is cut short may be another function's. */
	if (reader->is_last_line && !text_events_knows_frame(&reader->events, frame) &&
	    !text_ends_with(text, ")")) {
		mark_as_cut(reader);
		return NULL;
	}
	if (text_equal(text, "[FTRACE TRAMPOLINE]") || text_equal(text, "??"))
		return NULL;
	TRY(text_events_frame(&reader->events, frame, &entry));
	if (entry && open->depth < DEEPEST_STACK)
		open->frames[open->depth++] = entry;
	else if (!entry && !text_starts_with(text, "0") && !text_starts_with(text, "<0"))
		skip_line(reader);
	return NULL;
}

static struct pp_error *open_stack(struct text_reader *reader, bool is_user, const char *rest)
{
	reader->open.kind = is_user ? A_USER_STACK : A_KERNEL_STACK;
	reader->open.depth = 0;
	rest = past_spaces(rest);
	return take_text(&rest, "=>") ? add_frame(reader, past_spaces(rest)) : NULL;
}

/* Returns the event's text. The function tracer and system calls print no name and colon. */
static struct bytes split_body(const char *body, struct buffer *name)
{
	const char *end = body + strlen(body), *word_end = body + strcspn(body, " \t(");
	size_t length = (size_t)(word_end - body);

	name->size = 0;
	if (length > 1 && length < LONGEST_EVENT_NAME && word_end[-1] == ':' && *body != '+') {
		/* With sym-offset, trace_printk() names its caller with an offset. */
		buffer_put(name, body, MIN(length - 1, strcspn(body, "+")));
		return text_between(past_spaces(word_end), end);
	}
	if (length < LONGEST_EVENT_NAME && text_starts_with(body, "sys_") && !strstr(body, " <-") &&
	    (*word_end == '(' || text_starts_with(word_end, " -> "))) {
		buffer_puts(name, *word_end == '(' ? "sys_enter" : "sys_exit");
		buffer_put(name, body + strlen("sys"), length - strlen("sys"));
		return *word_end == '(' ? text_between(word_end + 1, end - (end[-1] == ')')) :
					  text_between(word_end + strlen(" -> "), end);
	}
	buffer_puts(name, length && (!*word_end || strstr(word_end, " <-")) ? "function" : "text");
	return text_between(body, end);
}

static struct pp_error *open_event(struct text_reader *reader, const char *body)
{
	struct open_entry *open = &reader->open;
	struct bytes text;

	if (take_text(&body, "<stack trace") || take_text(&body, "kernel_stack:"))
		return open_stack(reader, false, body);
	if (take_text(&body, "<user stack trace") || take_text(&body, "user_stack:"))
		return open_stack(reader, true, body);
	text = split_body(body, &open->name);
	open->text.size = 0;
	buffer_put(&open->text, text.data, text.size);
	if (reader->is_last_line && text_events_is_cut(&reader->events, buffer_bytes(&open->name),
						       buffer_string(&open->text)))
		mark_as_cut(reader);
	else
		open->kind = AN_EVENT;
	return NULL;
}

/* "  cat-17   =>   sh-18" */
static struct pp_error *switch_task(struct text_reader *reader, struct text_lane *lane,
				    const char *arrow)
{
	struct line_head next = { 0 };

	if (!line_read_task(text_between(arrow + strlen(" => "), arrow + strlen(arrow)), &next)) {
		skip_line(reader);
		return NULL;
	}
	lane->tid = next.tid;
	return sink_name_task(
		reader->sink,
		&(struct entry_head){ &lane->lane, lane->last_time, next.pid, next.tid },
		next.task_name);
}

static struct pp_error *read_drawing(struct text_reader *reader, const char *drawing)
{
	struct bytes comment = { 0 };
	bool is_sound;

	TRY(text_graph_put(&reader->graph, reader->open.head, &reader->open.line, drawing, &comment,
			   &is_sound));
	if (!is_sound)
		skip_line(reader);
	if (!comment.size)
		return NULL;
	reader->comment.size = 0;
	buffer_put(&reader->comment, comment.data, comment.size);
	return open_event(reader, buffer_string(&reader->comment));
}

static struct pp_error *mark_gap(struct text_reader *reader, struct text_lane *lane, bool is_last)
{
	uint64_t lost = lane->lost;

	lane->has_gap = false;
	lane->lost = 0;
	reader->marked_losses += lost;
	text_graph_forget(&reader->graph);
	return sink_put_gap(reader->sink, &lane->lane, lane->last_time, lost, is_last);
}

/* Lines that stand between entries and are none were damaged, and may have been any CPU's. */
static void count_unread_lines(struct text_reader *reader)
{
	if (reader->unread_lines && reader->entries) {
		sink_skip(reader->sink, reader->first_unread_line, reader->unread_lines);
		vector_for_each(lane, &reader->lanes)
			(*lane)->has_gap = true;
	}
	reader->unread_lines = 0;
}

/* The kernel remembers only so many names, but a task that leaves its CPU gives its own. */
static struct bytes task_name_of(const struct text_reader *reader, const struct line_head *line)
{
	const char *start = line->body, *end;

	if (line->task_name.size || sink_knows_task(reader->sink, line->tid) ||
	    !take_text(&start, "sched_switch:"))
		return line->task_name;
	start = past_spaces(start);
	end = strstr(start, " prev_pid=");
	return end && take_text(&start, "prev_comm=") ? text_between(start, end) : line->task_name;
}

static struct pp_error *read_entry(struct text_reader *reader, const struct line_head *line)
{
	struct entry_head *head = &reader->open.head;
	const char *body = line->body;
	struct text_lane *lane;

	TRY(close_entry(reader));
	count_unread_lines(reader);
	TRY(lane_of(reader, line->instance, line->cpu, &lane));
	if (line->is_graph && !strchr(body, '|') && strstr(body, " => "))
		return switch_task(reader, lane, strstr(body, " => "));
	reader->entries++;
	reader->has_clock[line->clock] = true;
	lane->last_time = line->time;
	if (lane->has_gap)
		TRY(mark_gap(reader, lane, false));
	reader->open.line = *line;
	*head = (struct entry_head){ &lane->lane, line->time, line->pid, line->tid,
				     line->has_flags ? context_of_flags(line->flags) :
						       IN_UNKNOWN_CONTEXT };
	if (line->tid < 0)
		head->pid = head->tid = lane->tid;
	TRY(sink_name_task(reader->sink, head, task_name_of(reader, line)));
	if (line->is_graph || (strchr(body, '|') && (take_text(&body, "funcgraph_entry:") ||
						     take_text(&body, "funcgraph_exit:"))))
		return read_drawing(reader, body);
	return open_event(reader, body);
}

/* "CPU:1 [LOST 20 EVENTS]" from tracefs, or "[20 EVENTS DROPPED]". The count may be missing. */
static bool read_loss(const char *text, struct bytes *instance, uint64_t *cpu, uint64_t *count)
{
	const char *at = strstr(text, "CPU:");

	if (!at || !(text_ends_with(at, "EVENTS]") || text_ends_with(at, "EVENTS DROPPED]")))
		return false;
	*instance = text_between(text, memchr(text, ':', (size_t)(at - text)) ?: text);
	at += strlen("CPU:");
	if (!take_decimal(&at, cpu) || *cpu >= MOST_CPUS)
		return false;
	at += strcspn(at, "0123456789");
	if (!take_decimal(&at, count))
		*count = 0;
	return true;
}

static struct pp_error *add_loss(struct text_reader *reader, struct bytes instance, uint64_t cpu,
				 uint64_t count)
{
	struct text_lane *lane;

	TRY(lane_of(reader, instance, (uint32_t)cpu, &lane));
	lane->has_gap = true;
	lane->lost += count;
	return NULL;
}

/* The header counts what was overwritten, and a later comment marks where each CPU resumes. */
static struct pp_error *read_comment(struct text_reader *reader, const char *text)
{
	const char *at = text + strspn(text, "# ");
	uint64_t kept, written, cpu;

	if (take_text(&at, "entries-in-buffer/entries-written: ") && take_decimal(&at, &kept) &&
	    take_text(&at, "/") && take_decimal(&at, &written) && written >= kept) {
		reader->overwritten += written - kept;
		reader->promised_entries += kept;
	} else if (take_text(&at, "CPU ") && take_decimal(&at, &cpu) && cpu < MOST_CPUS &&
		   text_starts_with(at, " buffer started")) {
		return add_loss(reader, (struct bytes){ 0 }, cpu, 0);
	} else if (text_starts_with(at, "tracer: function_graph")) {
		reader->promised_entries = 0;
	}
	return NULL;
}

/* What trace-cmd and the function graph print besides entries. */
static bool is_decoration(const char *text)
{
	return !text[strspn(text, "-")] || text_starts_with(text, "cpus=") ||
	       text_starts_with(text, "version = ") ||
	       (text_starts_with(text, "CPU ") && text_ends_with(text, " is empty"));
}

/* A shell's prompt after the last entry is no damage, but the start of an entry is. */
static bool was_entry(const char *line, bool is_last_line)
{
	const char *bracket = strchr(line, '[');

	return (bracket && is_digit(bracket[1]) && bracket > line && strchr(line, '-')) ||
	       (is_last_line && (line[0] == ' ' || line[0] == '\t') && !strpbrk(line, "$#%"));
}

static struct pp_error *read_other_line(struct text_reader *reader, const char *line)
{
	const char *text = past_spaces(line);
	struct open_entry *open = &reader->open;
	struct bytes instance;
	uint64_t cpu, count;

	if (*text == '#')
		return read_comment(reader, text);
	if (read_loss(text, &instance, &cpu, &count)) {
		reader->sink->has_uncounted_losses |= !count;
		return add_loss(reader, instance, cpu, count ?: 1);
	}
	if (is_decoration(text))
		return NULL;
	if (open->kind == AN_EVENT && line[0] == '\t' && !text_starts_with(text, "=>") &&
	    open->text.size + strlen(line) < LONGEST_LINE) {
		buffer_printf(&open->text, " %s", text);
	} else if (was_entry(line, reader->is_last_line)) {
		skip_line(reader);
		count_unread_lines(reader);
		return close_entry(reader);
	} else if (!reader->is_last_line) {
		skip_line(reader);
	}
	return NULL;
}

static struct pp_error *read_line(struct text_reader *reader, const struct saved_line *saved)
{
	const char *line = line_skip_quoting(saved->text), *text = past_spaces(line);
	bool has_stack = reader->open.kind == A_KERNEL_STACK || reader->open.kind == A_USER_STACK;
	struct line_head head;

	reader->is_last_line = !saved->ending;
	if (saved->has_nul || strnlen(line, LONGEST_LINE) == LONGEST_LINE) {
		skip_line(reader);
		count_unread_lines(reader);
		return close_entry(reader);
	}
	/* A latency tracer's header ends with lines of this kind too. */
	if (take_text(&text, "=>")) {
		if (has_stack)
			return add_frame(reader, past_spaces(text));
		skip_line(reader);
		return NULL;
	}
	if (*text != '#' && line_read_head(line, &head))
		return read_entry(reader, &head);
	return read_other_line(reader, line);
}

/* Whole lines, with a terminator after them. Text in UTF-16 is converted all at once. */
static struct pp_error *take_piece(struct bytes *rest, bool is_wide, struct buffer *out)
{
	struct bytes piece = *rest, further = bytes_from(*rest, PIECE_SIZE);
	const uint8_t *end =
		further.size && !is_wide ? memchr(further.data, '\n', further.size) : NULL;

	if (end)
		piece.size = (size_t)(end + 1 - piece.data);
	*rest = bytes_from(*rest, piece.size);
	out->size = 0;
	if (is_wide)
		TRY(saved_lines_decode(out, piece, "its text"));
	else
		buffer_put(out, piece.data, piece.size);
	buffer_putc(out, 0);
	return buffer_check(out);
}

static struct pp_error *read_lines(struct text_reader *reader, const struct blob *file)
{
	bool is_wide = saved_wide_encoding(file->bytes);

	for (struct bytes rest = file->bytes; rest.size;) {
		const uint8_t *start = rest.data;
		struct saved_line line;
		char *at, *end;
		bool has_newlines;

		TRY(take_piece(&rest, is_wide, &reader->piece));
		blob_release(file, (struct bytes){ start, (size_t)(rest.data - start) });
		progress_update(&reader->sink->writer.options->progress, "reading the trace",
				file->bytes.size - rest.size, file->bytes.size);
		end = reader->piece.data + reader->piece.size - 1;
		has_newlines = memchr(reader->piece.data, '\n', reader->piece.size);
		for (at = reader->piece.data; at < end;) {
			at = saved_line_take(at, end, MOSTLY_ASCII, &line);
			if (line.ending == '\r' && has_newlines &&
			    at < end) /* a pager's wiped prompt */
				continue;
			reader->line_number++;
			TRY(read_line(reader, &line));
		}
	}
	return close_entry(reader);
}

static void warn_of_omissions(struct text_reader *reader)
{
	const struct capture *capture = reader->sink->writer.capture;
	struct warnings *warnings = reader->sink->writer.options->warnings;

	if (reader->has_clock[CLOCK_IN_TICKS])
		sink_check_clock(reader->sink, "counter");
	if (reader->has_clock[CLOCK_ABSENT])
		warn(warnings,
		     "%s: its function graph has no times, so every event is shown at 0; before you save it, write 1 to options/funcgraph-abstime and options/funcgraph-proc in tracefs",
		     capture->name);
	else if (reader->entries < reader->promised_entries && !capture->damage.cut &&
		 !capture->damage.skipped_places && !reader->graph.text.size)
		note(warnings,
		     "%s: its header counts %" PRIu64 " entries, and it has %" PRIu64
		     "; if none were left out on purpose, copy it again",
		     capture->name, reader->promised_entries, reader->entries);
}

static void text_reader_deinit(struct text_reader *reader)
{
	text_graph_deinit(&reader->graph);
	text_events_deinit(&reader->events);
	hash_table_deinit(&reader->lanes_by_key);
	vector_deinit(&reader->lanes);
	buffer_deinit(&reader->open.name);
	buffer_deinit(&reader->open.text);
	buffer_deinit(&reader->piece);
	buffer_deinit(&reader->comment);
}

struct pp_error *trace_text_read(struct event_sink *sink, const struct blob *file)
{
	cleanup(text_reader_deinit) struct text_reader reader = { sink, { sink } };

	reader.graph.events = &reader.events;
	sink->unit_of_damage = "line";
	TRY(read_lines(&reader, file));
	vector_for_each(lane, &reader.lanes) {
		if ((*lane)->lost)
			TRY(mark_gap(&reader, *lane, true));
	}
	sink->unplaced_losses += reader.overwritten - MIN(reader.overwritten, reader.marked_losses);
	warn_of_omissions(&reader);
	return text_events_finish(&reader.events);
}

static struct pp_error *read_text_file(struct capture *capture, const struct blob *file,
				       const struct capture_options *options)
{
	cleanup(sink_deinit) struct event_sink sink = { .writer = { capture, options } };

	TRY(trace_text_read(&sink, file));
	return sink_finish(&sink);
}

bool holds_trace_text(struct bytes start)
{
	bool is_wide = saved_wide_encoding(start);
	auto_buffer struct buffer piece = { 0 };
	struct saved_line line;
	struct line_head head;

	while (start.size && succeeded(take_piece(&start, is_wide, &piece))) {
		char *end = piece.data + piece.size - 1;

		for (char *at = piece.data; at < end;) {
			const char *text;

			at = saved_line_take(at, end, MOSTLY_ASCII, &line);
			text = line_skip_quoting(line.text);
			if (line.has_nul)
				return false;
			/* A numbered list in any text may look like a graph with no columns. */
			if (text_starts_with(past_spaces(text), "# tracer: ") ||
			    (line_read_head(text, &head) &&
			     (!head.is_graph || strstr(text, " us ") || strstr(text, "() {"))))
				return true;
		}
	}
	return false;
}

static bool is_trace_text(struct bytes contents)
{
	return holds_trace_text(
		(struct bytes){ contents.data, MIN(contents.size, SEARCHED_FOR_EVENTS) });
}

const struct capture_format trace_text_format = { is_trace_text, read_text_file, FTRACE_LOSS_REMEDY,
						  FTRACE_EMPTY_REMEDY };
