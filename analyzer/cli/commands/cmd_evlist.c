/* postperf evlist: the events that a capture recorded. */
#include <inttypes.h>

#include "analyzer/cli/open_analysis.h"
#include "analyzer/views/report/header_text.h"

struct settings {
	bool shows_rate, shows_groups;
};

/* clang-format off */
static const struct option_spec options[] = {
	{ "freq", 'F', OPTION_FLAG, offsetof(struct settings, shows_rate), NULL, "add each event's frequency or period" },
	{ "group", 'g', OPTION_FLAG, offsetof(struct settings, shows_groups), NULL, "print a group on one line" },
	{ 0 },
};
/* clang-format on */

static void put_event(struct invocation *call, const struct settings *settings,
		      struct perf_event *const *place)
{
	const struct perf_event *event = *place;
	struct buffer *out = &call->output.text;

	if (settings->shows_groups && event->group_size != 1) {
		if (!event->group_size)
			return;
		buffer_put_safe(out, event->group_name ?: "");
		put_group_members(out, place, event->group_size, "");
	} else {
		buffer_put_safe(out, event->name);
	}
	if (call->verbosity) {
		buffer_puts(out, ": ");
		put_attr_fields(out, &event->attr, ": ");
	} else if (settings->shows_rate) {
		buffer_printf(out, ": sample_%s=%" PRIu64,
			      attr_has(&event->attr, ATTR_FREQ) ? "freq" : "period",
			      event->attr.period);
	}
	buffer_putc(out, '\n');
}

static struct pp_error *run(struct invocation *call, void *settings)
{
	auto_analysis struct analysis *analysis = NULL;

	TRY(open_analysis(call, &analysis));
	if (call->json) {
		struct json json = json_begin_document(&call->output.text, 2);

		put_events_json(&json, &analysis->capture->events);
		json_end_object(&json);
		return NULL;
	}
	vector_for_each(event, &analysis->capture->events.all)
		put_event(call, settings, event);
	return NULL;
}

const struct command cmd_evlist = {
	.name = "evlist",
	.summary = "the events that the capture recorded",
	.usage = "[OPTION]... [CAPTURE]",
	.description =
		"Lists the events; with -v, all their attributes.\n\n  postperf evlist -v -i perf.data",
	.traits = TAKES_CAPTURE | TAKES_CAPTURE_OPERAND | TAKES_IMAGES | TAKES_JSON,
	.options = options,
	.settings_size = sizeof(struct settings),
	.run = run,
};
