#include "formats/ftrace/text_events.h"

#include "formats/ftrace/text_words.h"
#include "formats/tracepoint/trace_format.h"
#include "formats/tracepoint/trace_words.h"

/* A record is the common fields, the place of the text, and the words. */
#define WORDS_AT (COMMON_SIZE + 4)
#define LONGEST_WORD_NAME 64
#define MOST_NAMED_FRAMES (1 << 22)

#define FORMAT_START                                                                   \
	"name: %s\nID: %zu\nformat:\n"                                                 \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"         \
	"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"         \
	"\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n" \
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"                   \
	"\tfield:__data_loc char[] __text;\toffset:8;\tsize:4;\tsigned:0;\n"

struct text_kind {
	const char *name, *short_name;
	const struct perf_event *event;
	const struct event_shape *shape;
	VECTOR(const char *) words;
	size_t fewest_words, shortest_ending; /* of its events so far */
};

struct known_frame {
	const char *text;
	uint64_t entry;
};

static bool has_name(const void *item, const void *name)
{
	return trace_text_is(*(const struct bytes *)name, *(const char *const *)item);
}

static void *find_by_name(const struct hash_table *table, struct bytes name)
{
	return hash_table_find(table, hash_bytes(name.data, name.size, 0), has_name, &name);
}

static char *copy_text(struct arena *arena, struct bytes text)
{
	return arena_strndup(arena, (const char *)text.data, text.size);
}

static struct pp_error *add_kind(struct text_events *events, struct bytes name,
				 struct text_kind **out)
{
	struct text_kind *kind = *out = arena_new(&events->arena, struct text_kind);

	if (events->kinds.count >= MOST_EVENTS - 1)
		return error_new(
			PP_ELIMIT,
			"has more than %d kinds of event; keep only the lines that you need",
			MOST_EVENTS - 1);
	if (!kind || !(kind->name = copy_text(&events->arena, name)))
		return error_no_memory();
	kind->short_name = strchr(kind->name, ':') ? strchr(kind->name, ':') + 1 : kind->name;
	kind->shape = event_shape_of(kind->short_name);
	kind->fewest_words = kind->shortest_ending = SIZE_MAX;
	TRY(vector_push(&events->kinds, kind));
	TRY(sink_add_kind(events->sink, events->kinds.count, kind->name, &kind->event));
	return hash_table_insert(&events->kinds_by_name, hash_bytes(name.data, name.size, 0), kind);
}

/* The words mostly come in the same order, so the search starts after the last one found. */
static struct pp_error *learn_words(struct text_events *events, struct text_kind *kind,
				    const char *words)
{
	struct bytes rest = text_between(words, words + strlen(words)), name, value;
	const char *copy;
	size_t next = 0;

	while (trace_next_word(&rest, &name, &value)) {
		size_t left = kind->words.count;

		while (left && !trace_text_is(name, kind->words.items[next++ % kind->words.count]))
			left--;
		if (left || kind->words.count >= MOST_WORDS || name.size > LONGEST_WORD_NAME)
			continue;
		copy = copy_text(&events->arena, name);
		TRY(copy ? vector_push(&kind->words, copy) : error_no_memory());
	}
	return NULL;
}

static size_t count_signs(const char *text)
{
	size_t count = 0;

	for (; (text = strchr(text, '=')); text++)
		count++;
	return count;
}

static size_t last_word_length(const char *text)
{
	return strlen(strrchr(text, ' ') ? strrchr(text, ' ') + 1 : text);
}

bool text_events_is_cut(struct text_events *events, struct bytes name, const char *text)
{
	const struct text_kind *kind = find_by_name(&events->kinds_by_name, name);

	if (kind)
		return lacks_its_end(kind->shape, text) || count_signs(text) < kind->fewest_words ||
		       (kind->fewest_words && last_word_length(text) < kind->shortest_ending);
	events->name.size = 0;
	buffer_put(&events->name, name.data, name.size);
	return !*text || trace_text_is(name, "function") || trace_text_is(name, "text") ||
	       lacks_its_end(event_shape_of(buffer_string(&events->name)), text);
}

/* Probes and the function tracers say what code an event is about, in a word that was put first. */
static struct pp_error *find_site(struct text_events *events, const struct text_kind *kind,
				  const char *words, uint64_t *out)
{
	const char *at = words;

	if (text_starts_with(words, "__probe_ret_ip="))
		at = strstr(words, " __probe_func=");
	else if (!text_starts_with(words, "__probe_ip=") &&
		 !(kind->shape && text_starts_with(kind->short_name, "func")))
		return NULL;
	at = at ? strchr(at, '=') : NULL;
	/* A bare address may be a uprobe's. */
	if (!at++ || is_digit(*at) || *at == '?')
		return NULL;
	return text_events_frame(events, text_between(at, at + strcspn(at, " ")), out);
}

struct pp_error *text_events_put(struct text_events *events, const struct entry_head *head,
				 const struct line_head *line, struct bytes name, const char *text)
{
	struct text_kind *kind = find_by_name(&events->kinds_by_name, name);
	bool big_endian = events->sink->writer.capture->big_endian, is_rewritten;
	size_t size = strlen(text) + 1, text_at;
	struct buffer *raw = &events->raw;
	uint8_t *start;
	uint64_t ip = 0;

	if (!kind)
		TRY(add_kind(events, name, &kind));
	raw->size = 0;
	buffer_fill(raw, 0, WORDS_AT);
	is_rewritten = put_words(kind->shape, text, raw);
	buffer_fill(raw, 0, is_rewritten);
	text_at = raw->size;
	buffer_put(raw, text, size);
	TRY(buffer_check(raw));
	start = (uint8_t *)raw->data;
	store_uint(start, 2, big_endian, kind->event->attr.config);
	start[2] = line->flags;
	start[3] = line->preempt_count;
	store_uint(start + 4, 4, big_endian, (uint32_t)head->tid);
	store_uint(start + COMMON_SIZE, 4, big_endian, size << 16 | text_at);
	kind->fewest_words = MIN(kind->fewest_words, count_signs(text));
	kind->shortest_ending = MIN(kind->shortest_ending, last_word_length(text));
	TRY(learn_words(events, kind, raw->data + WORDS_AT));
	if (is_rewritten)
		TRY(find_site(events, kind, raw->data + WORDS_AT, &ip));
	return sink_put_event(events->sink, head, kind->event, ip, buffer_bytes(raw));
}

/* Cuts @text up. False if it holds anything but a name and what may follow one. */
static bool read_frame(char *text, struct named_frame *out)
{
	char *name_end = text + strcspn(text, " +");
	const char *at = name_end;
	uint64_t size;

	*out = (struct named_frame){ text, "" };
	out->has_offset = take_text(&at, "+") && take_hex(&at, &out->offset);
	if (take_text(&at, "/"))
		take_hex(&at, &size);
	while (*(at = past_spaces(at))) {
		char opening = *at++, *closing = strchr(text + (at - text), ']');

		if (opening == '[' && closing) {
			out->module = at;
			*closing = 0;
			at = closing + 1;
		} else if (!strchr("(<", opening) || !take_hex(&at, &out->addr) ||
			   !(take_text(&at, ")") || take_text(&at, ">"))) {
			return false;
		}
	}
	*name_end = 0;
	return name_end > text;
}

static bool is_same_function(const void *item, const void *key)
{
	const struct named_frame *a = item, *b = key;

	return text_equal(a->name, b->name) && text_equal(a->module, b->module);
}

static struct pp_error *add_frame(struct text_events *events, struct named_frame frame,
				  uint64_t *out)
{
	struct capture *capture = events->sink->writer.capture;
	uint64_t hash = hash_combine(hash_string(frame.name), hash_string(frame.module));
	struct named_frame *first =
		hash_table_find(&events->functions, hash, is_same_function, &frame);

	if (capture->named_frames.count >= MOST_NAMED_FRAMES)
		return error_new(
			PP_ELIMIT,
			"has more than %d different frames; keep only the lines that you need",
			MOST_NAMED_FRAMES);
	frame.function = first ? first->function : (uint32_t)capture->named_frames.count;
	*out = FIRST_NAMED_FRAME + capture->named_frames.count;
	TRY(vector_push(&capture->named_frames, frame));
	if (first)
		return NULL;
	first = arena_copy(&events->arena, &frame, sizeof(frame));
	return first ? hash_table_insert(&events->functions, hash, first) : error_no_memory();
}

/* An address that the target had no name for. A user's is between angle brackets. */
static bool read_bare_address(const char *text, uint64_t *out)
{
	text += *text == '<';
	return (is_digit(*text) || text_starts_with(text, "ffff")) && take_hex(&text, out) &&
	       (!*text || *text == '>' || *text == ' ');
}

struct pp_error *text_events_frame(struct text_events *events, struct bytes text, uint64_t *out)
{
	struct known_frame *known = find_by_name(&events->frames_by_text, text);
	struct named_frame frame;
	char *parts;

	if (known) {
		*out = known->entry;
		return NULL;
	}
	known = arena_new(&events->arena, struct known_frame);
	parts = copy_text(&events->sink->writer.capture->arena, text);
	if (!known || !parts || !(known->text = copy_text(&events->arena, text)))
		return error_no_memory();
	if (!read_bare_address(parts, &known->entry)) {
		known->entry = 0;
		if (read_frame(parts, &frame))
			TRY(add_frame(events, frame, &known->entry));
	}
	*out = known->entry;
	return hash_table_insert(&events->frames_by_text, hash_bytes(text.data, text.size, 0),
				 known);
}

bool text_events_knows_frame(const struct text_events *events, struct bytes text)
{
	return find_by_name(&events->frames_by_text, text);
}

struct pp_error *text_events_finish(struct text_events *events)
{
	struct capture *capture = events->sink->writer.capture;
	struct buffer *format = &events->raw;

	capture->tracepoints =
		(struct tracepoints){ .big_endian = capture->big_endian, .long_size = 8 };
	vector_for_each(item, &events->kinds) {
		const struct text_kind *kind = *item;
		const char *group = arena_strndup(
			&events->arena, kind->name,
			kind->short_name == kind->name ? 0 : strcspn(kind->name, ":"));
		struct bytes text;

		format->size = 0;
		buffer_printf(format, FORMAT_START, kind->short_name,
			      (size_t)kind->event->attr.config);
		vector_for_each(word, &kind->words)
			buffer_printf(format,
				      "\tfield:__word %s;\toffset:%d;\tsize:0;\tsigned:0;\n", *word,
				      WORDS_AT);
		buffer_puts(format, "\nprint fmt: \"%s\", __get_str(__text)\n");
		TRY(buffer_check(format));
		text = (struct bytes){ arena_copy(&capture->arena, format->data, format->size),
				       format->size };
		TRY(text.data && group ? tracepoints_add(&capture->tracepoints, group, text) :
					 error_no_memory());
	}
	tracepoints_finish(&capture->tracepoints);
	return NULL;
}

void text_events_deinit(struct text_events *events)
{
	vector_for_each(kind, &events->kinds)
		vector_deinit(&(*kind)->words);
	vector_deinit(&events->kinds);
	hash_table_deinit(&events->kinds_by_name);
	hash_table_deinit(&events->frames_by_text);
	hash_table_deinit(&events->functions);
	buffer_deinit(&events->raw);
	buffer_deinit(&events->name);
	arena_deinit(&events->arena);
}
