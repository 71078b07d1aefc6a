#include "analyzer/probe/sites/line_points.h"

#include <fnmatch.h>

#include "analyzer/probe/target/target.h"

struct probe_point line_point_of(struct probe_image *image, const struct statement *statement)
{
	return (struct probe_point){ image, statement->instance, statement->addr,
				     .file = statement->file, .line = statement->line };
}

static void put_without_blanks(struct buffer *out, const char *text)
{
	for (; *text; text++) {
		if (!strchr(" \t\r", *text))
			buffer_putc(out, *text);
	}
}

/* As in perf, the glob must match the whole line, and blanks do not count. */
static struct pp_error *line_matches(struct probe_target *target, const struct probe_spec *spec,
				     const struct statement *statement, bool *out)
{
	auto_buffer struct buffer pattern = { 0 }, line = { 0 };
	struct source_frame frame = { .file = statement->file,
				      statement->compile_dir,
				      statement->line };
	const char *text;

	if (!target->options->source_dir)
		return error_new(PP_EUSAGE,
				 "%s: a pattern needs the source; give its directory with -s",
				 spec->text);
	TRY(source_tree_line(&target->sources, &frame, &text));
	put_without_blanks(&pattern, spec->pattern);
	put_without_blanks(&line, text ?: "");
	*out = text && fnmatch(buffer_string(&pattern), buffer_string(&line), 0) == 0;
	return buffer_check(&pattern) ?: buffer_check(&line);
}

static int compare_points(const void *left, const void *right)
{
	const struct probe_point *a = left, *b = right;

	return COMPARE(a->wanted_addr, b->wanted_addr) ?:
		       COMPARE(a->line, b->line)       ?:
		       COMPARE((uintptr_t)a->instance.die.addr, (uintptr_t)b->instance.die.addr);
}

/* The line that declares a function stands for its entry. */
static struct pp_error *add_entries(struct probe_image *image, const struct probe_spec *spec,
				    point_vector *out)
{
	auto_vector instance_vector instances = { 0 };

	TRY(instances_find(image, spec->function, spec->file, &instances));
	vector_for_each(instance, &instances) {
		if (instance_is_asked_for(image, instance))
			TRY(vector_push(out,
					(struct probe_point){ image, *instance, instance->entry,
							      .is_entry = true }));
	}
	return NULL;
}

struct pp_error *line_points_add(struct probe_image *image, const struct probe_spec *spec,
				 point_vector *out)
{
	auto_vector statement_vector statements = { 0 };
	size_t first = out->count;

	if (spec->function && spec->has_lines && !spec->first_line)
		return add_entries(image, spec, out);
	TRY(statements_find(image, spec, &statements));
	if (spec->pattern)
		TRY(statements_check_source(image->target, &statements));
	vector_for_each(statement, &statements) {
		bool is_wanted = statement_line_for(statement, spec) == spec->first_line;

		if (spec->pattern)
			TRY(line_matches(image->target, spec, statement, &is_wanted));
		if (is_wanted)
			TRY(vector_push(out, line_point_of(image, statement)));
	}
	if (out->count > first)
		qsort(out->items + first, out->count - first, sizeof(*out->items), compare_points);
	return NULL;
}
