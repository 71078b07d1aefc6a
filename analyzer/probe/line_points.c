#include "analyzer/probe/line_points.h"

#include <fnmatch.h>

#include "analyzer/probe/target.h"

#define NO_LINE UINT32_MAX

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
		if (!instance->is_inlined || image->target->options->inlines)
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
	vector_for_each(statement, &statements) {
		bool is_wanted = statement_line_for(statement, spec) == spec->first_line;

		if (spec->pattern)
			TRY(line_matches(image->target, spec, statement, &is_wanted));
		if (is_wanted &&
		    (!statement->instance.is_inlined || image->target->options->inlines))
			TRY(vector_push(out, line_point_of(image, statement)));
	}
	if (out->count > first)
		qsort(out->items + first, out->count - first, sizeof(*out->items), compare_points);
	return NULL;
}

/* The lines nearest to one, on each side, that can be probed. */
struct neighbours {
	uint32_t wanted, below, above;
	bool has_code;
};

static struct pp_error *find_neighbours_in(struct probe_image *image, const struct probe_spec *spec,
					   struct neighbours *out)
{
	auto_vector statement_vector statements = { 0 };

	TRY(statements_find(image, spec, &statements));
	out->has_code |= statements.count > 0;
	vector_for_each(statement, &statements) {
		uint32_t line = statement_line_for(statement, spec);
		uint32_t *best = line < out->wanted ? &out->below : &out->above;
		struct probe_point point = line_point_of(image, statement);

		if (*best != NO_LINE && (line < out->wanted ? line <= *best : line >= *best))
			continue;
		TRY(point_settle(&point));
		if (!point.refusal)
			*best = line;
	}
	return NULL;
}

static struct pp_error *find_neighbours(struct probe_target *target, const struct probe_spec *spec,
					uint32_t wanted, struct neighbours *out)
{
	auto_vector probe_images images = { 0 };

	*out = (struct neighbours){ wanted, NO_LINE, NO_LINE };
	for (int pass = 0; pass < 2 && !out->has_code; pass++) {
		TRY(probe_target_images(target, spec, pass, &images));
		vector_for_each(image, &images)
			TRY(find_neighbours_in(*image, spec, out));
	}
	return NULL;
}

static const char *describe_lines(struct probe_target *target, const struct probe_spec *spec,
				  uint32_t first, uint32_t second)
{
	const char *name = spec->function ?: spec->file;

	if (first == NO_LINE && second == NO_LINE)
		return "";
	if (first == NO_LINE || second == NO_LINE)
		return probe_text(target, "; the nearest line that can be probed is %s:%u", name,
				  MIN(first, second));
	return probe_text(target, "; the nearest lines that can be probed are %s:%u and %s:%u",
			  name, first, name, second);
}

struct pp_error *line_points_explain_absence(struct probe_target *target,
					     const struct probe_spec *spec)
{
	struct neighbours lines;

	TRY(find_neighbours(target, spec, spec->first_line, &lines));
	if (!lines.has_code)
		return points_explain_absence(target, spec);
	if (spec->pattern && !target->sources.files_found)
		return error_new(
			PP_ENOTFOUND,
			"%s: its source is not under %s; give the top of the kernel's source to -s",
			spec->text, target->options->source_dir);
	if (spec->pattern)
		return error_new(
			PP_ENOTFOUND,
			"%s: no line with code matches the pattern as a whole; -L shows the lines",
			spec->text);
	return error_new(PP_ENOTFOUND, "%s: that line has no code%s", spec->text,
			 describe_lines(target, spec, lines.below, lines.above));
}

struct pp_error *line_points_describe_ends(struct probe_target *target,
					   const struct probe_spec *spec, const char **out)
{
	struct neighbours last, before = { .below = NO_LINE };

	TRY(find_neighbours(target, spec, NO_LINE, &last));
	if (last.below != NO_LINE)
		TRY(find_neighbours(target, spec, last.below, &before));
	*out = describe_lines(target, spec, before.below, last.below);
	return NULL;
}
