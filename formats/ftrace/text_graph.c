#include "formats/ftrace/text_graph.h"

#include <inttypes.h>

#define INDENT 2
#define NO_DURATION UINT64_MAX

struct call {
	const char *name; /* NULL if unknown */
	size_t depth;
	uint64_t duration;
	const char *result; /* the comment that may end the line */
};

static struct pp_error *put_call(struct text_graph *graph, const struct entry_head *head,
				 const struct line_head *line, const struct call *call,
				 bool is_exit)
{
	const char *name = is_exit ? "funcgraph_exit" : "funcgraph_entry";
	const char *result =
		is_exit ? strstr(call->result, "= ") ?: strstr(call->result, "ret=") : NULL;

	graph->text.size = 0;
	buffer_printf(&graph->text, "%s %s (%zu)", is_exit ? "<--" : "-->", call->name ?: "?",
		      call->depth);
	if (is_exit && call->duration != NO_DURATION)
		buffer_printf(&graph->text, " duration=%" PRIu64, call->duration);
	if (result) {
		result = past_spaces(strchr(result, '=') + 1);
		buffer_printf(&graph->text, " retval=%.*s", (int)MIN(strcspn(result, " "), 32),
			      result);
	}
	TRY(buffer_check(&graph->text));
	return text_events_put(graph->events, head, line, text_between(name, name + strlen(name)),
			       buffer_string(&graph->text));
}

/* Every CPU has an idle task of its own. */
static uint64_t call_key(const struct entry_head *head, size_t depth)
{
	return (head->tid > 0 ? (uint64_t)head->tid : BIT(31) + head->lane->cpu) << 32 | depth;
}

static struct pp_error *take_name(struct text_graph *graph, const char *at, struct call *call)
{
	call->name = string_pool_intern(&graph->names, at, strcspn(at, "( "));
	return call->name ? NULL : error_no_memory();
}

/* The closing brace names its function only if the opening one is lost, or an option says so. */
static struct pp_error *put_exit(struct text_graph *graph, const struct entry_head *head,
				 const struct line_head *line, struct call *call)
{
	const char *at = call->result;
	uint64_t key = call_key(head, call->depth);

	call->name = hash_table_get(&graph->open_calls, key);
	if (call->name)
		TRY(hash_table_put(&graph->open_calls, key, (void *)"?"));
	if (take_text(&at, "/* ") && at[strcspn(at, "= ")] != '=')
		TRY(take_name(graph, at, call));
	return put_call(graph, head, line, call, true);
}

/* Returns what follows the bar. */
static const char *read_duration(const char *at, uint64_t *out)
{
	const char *digits = at + strspn(at, " \t$@*#!+"), *bar = strchr(at, '|');
	uint64_t step;

	if (!take_scaled(&digits, 1000, out, &step) || !text_starts_with(digits, " us"))
		*out = NO_DURATION;
	return bar && !memchr(at, '/', (size_t)(bar - at)) ? bar + 1 : at;
}

struct pp_error *text_graph_put(struct text_graph *graph, struct entry_head head,
				const struct line_head *line, const char *drawing,
				struct bytes *comment, bool *is_sound)
{
	struct call call = { 0 };
	const char *start = read_duration(drawing, &call.duration), *at = past_spaces(start);
	size_t indent = (size_t)(at - start) / INDENT;
	bool is_leaf = strstr(at, ");");

	*is_sound = true;
	call.depth = indent - (indent && start != drawing);
	call.result = strstr(at, "/* ") ?: "";
	if (!*at) /* the arrow of an interrupt */
		return NULL;
	if (*at == '}')
		return put_exit(graph, &head, line, &call);
	if (call.result == at && strlen(at) > strlen("/*  */") && text_ends_with(at, " */")) {
		*comment = text_between(at + strlen("/* "), at + strlen(at) - strlen(" */"));
		return NULL;
	}
	*is_sound = *at != '(' && (is_leaf || strstr(at, ") {"));
	if (!*is_sound)
		return NULL;
	TRY(take_name(graph, at, &call));
	TRY(put_call(graph, &head, line, &call, false));
	if (!is_leaf)
		return hash_table_put(&graph->open_calls, call_key(&head, call.depth),
				      (void *)call.name);
	/* No finer than the lines' times, or it could come after the next call. */
	if (line->clock == CLOCK_IN_SECONDS && call.duration != NO_DURATION)
		head.time += call.duration - call.duration % line->time_step;
	return put_call(graph, &head, line, &call, true);
}

void text_graph_forget(struct text_graph *graph)
{
	hash_table_deinit(&graph->open_calls);
}

void text_graph_deinit(struct text_graph *graph)
{
	hash_table_deinit(&graph->open_calls);
	string_pool_deinit(&graph->names);
	buffer_deinit(&graph->text);
}
