/* The public library's kprobe definitions. */
#include "analyzer/library/handles.h"
#include "analyzer/probe/definitions.h"
#include "analyzer/probe/target/target.h"

static struct pp_error *define(struct probe_target *target, const struct probe_spec *spec,
			       postperf_definition_fn *visit, void *context)
{
	cleanup(probe_definitions_deinit) struct probe_definitions definitions = { 0 };
	auto_buffer struct buffer line = { 0 };

	TRY(probe_define(target, spec, 1, &definitions));
	vector_for_each(definition, &definitions.taken) {
		line.size = 0;
		probe_definition_put(&line, definition, ' ');
		TRY(buffer_check(&line));
		TRY(stop_if(visit(context, buffer_string(&line))));
	}
	return NULL;
}

static struct pp_error *probe(struct postperf_session *session, const char *text,
			      postperf_definition_fn *visit, void *context)
{
	static const struct probe_options options = { .inlines = true };
	cleanup(arena_deinit) struct arena arena = { 0 };
	cleanup(probe_spec_deinit) struct probe_spec spec = { 0 };
	struct probe_target *target = NULL;
	struct pp_error *error;

	TRY(probe_spec_parse(text, &arena, &spec));
	error = probe_target_open(&session->inputs, &options, &spec, 1, &session->warnings, &target) ?:
			define(target, &spec, visit, context);
	probe_target_close(target);
	return error;
}

struct postperf_error *postperf_probe(struct postperf_session *session, const char *spec,
				      postperf_definition_fn *visit, void *context)
{
	session_use(session);
	return published(probe(session, spec, visit, context));
}
