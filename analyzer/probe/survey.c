#include "analyzer/probe/survey.h"

#include "analyzer/probe/name_filter.h"
#include "analyzer/probe/sites/absence.h"
#include "analyzer/probe/sites/line_points.h"
#include "analyzer/probe/target/site_rules.h"
#include "analyzer/probe/target/target.h"
#include "analyzer/symbols/symbol_names.h"
#include "formats/ctype/types.h"

static int compare_functions(const void *left, const void *right)
{
	const struct surveyed_function *a = left, *b = right;

	return strcmp(a->image->module ?: "", b->image->module ?: "") ?:
		       strcmp(a->symbol->name, b->symbol->name) ?:
		       COMPARE(a->symbol->addr, b->symbol->addr);
}

static struct pp_error *add_functions(struct probe_image *image, const char *pattern,
				      const char *filter, function_survey *out)
{
	vector_for_each(symbol, &image->image->symbols.symbols) {
		struct surveyed_function function = { image, symbol };

		if (symbol->rank == SYMBOL_MARKER ||
		    !(symbol_name_matches(symbol->name, pattern) ||
		      (image->program &&
		       symbol_name_matches(probe_image_shown_name(image, symbol), pattern))) ||
		    symbol_role_of(symbol->name) != ROLE_ENTRY ||
		    !name_filter_takes(filter, symbol->name))
			continue;
		TRY(site_rules_judge_function(image, symbol->addr, &function.refusal));
		TRY(vector_push(out, function));
	}
	return NULL;
}

struct pp_error *survey_functions(struct probe_target *target, const struct probe_spec *spec,
				  const char *filter, function_survey *out)
{
	auto_vector probe_images images = { 0 };

	TRY(probe_target_images(target, spec, false, &images));
	vector_for_each(image, &images) {
		TRY(add_functions(*image, spec->function, filter, out));
		TRY(site_rules_tell_of_gaps(*image));
	}
	vector_sort(out, compare_functions);
	return probe_target_check(target);
}

/* The statements of one function, or of one file. */
struct block {
	struct probe_image *image;
	const struct probe_spec *spec;
	const struct statement *next, *end;
	struct surveyed_line model;
};

static struct pp_error *count_site(struct probe_point *point, struct surveyed_line *line)
{
	TRY(point_settle(point));
	if (!point->refusal && !line->site_count++)
		line->site = probe_image_describe(point->image, point->addr);
	return NULL;
}

static struct pp_error *count_sites(struct block *block, struct surveyed_line *line)
{
	for (; block->next < block->end && block->next->line <= line->line; block->next++) {
		struct probe_point point = line_point_of(block->image, block->next);

		if (block->next->line == line->line)
			TRY(count_site(&point, line));
	}
	return NULL;
}

/* Line 0 of a function stands for its entries, whatever the line table says. */
static struct pp_error *count_entries(const struct block *block, struct surveyed_line *line)
{
	struct probe_spec entry = { .function = line->function,
				    .file = line->file,
				    .has_lines = true };
	auto_vector point_vector points = { 0 };

	line->site = NULL;
	line->site_count = 0;
	TRY(line_points_add(block->image, &entry, &points));
	vector_for_each(point, &points)
		TRY(count_site(point, line));
	return NULL;
}

/* Without a last line, a function ends with the first brace in column one after its code. */
static struct pp_error *add_block(struct block block, line_survey *out)
{
	const uint32_t origin = block.model.origin, last_with_code = block.end[-1].line;
	struct source_frame frame = { .file = block.next->file, block.next->compile_dir };
	struct surveyed_line line = block.model;

	for (line.line = MAX(origin + block.spec->first_line, 1);
	     line.line - origin <= block.spec->last_line; line.line++) {
		line.site = NULL;
		line.site_count = 0;
		frame.line = line.line;
		TRY(source_tree_line(&block.image->target->sources, &frame, &line.text));
		TRY(count_sites(&block, &line));
		if (line.function && line.line == origin)
			TRY(count_entries(&block, &line));
		if (line.text || line.site)
			TRY(vector_push(out, line));
		if (line.line >= last_with_code &&
		    (!line.text || (line.function && *line.text == '}')))
			break;
		if (!line.text && block.next < block.end)
			line.line = block.next->line - 1;
	}
	return NULL;
}

static struct pp_error *add_lines(struct probe_image *image, const struct probe_spec *spec,
				  line_survey *out, bool *has_code)
{
	auto_vector statement_vector statements = { 0 };

	TRY(statements_find(image, spec, &statements));
	TRY(statements_check_source(image->target, &statements));
	*has_code |= statements.count > 0;
	for (size_t first = 0, end = 0; first < statements.count; first = end) {
		const struct statement *start = &statements.items[first];
		struct surveyed_line model = { start->file };

		while (end < statements.count &&
		       text_equal(statements.items[end].file, start->file) &&
		       (!spec->function ||
			statements.items[end].function_line == start->function_line))
			end++;
		if (spec->function) {
			model.function = start->instance.name;
			model.origin = start->function_line;
		}
		TRY(add_block((struct block){ image, spec, start, statements.items + end, model },
			      out));
	}
	return NULL;
}

struct pp_error *survey_lines(struct probe_target *target, const struct probe_spec *spec,
			      line_survey *out)
{
	auto_vector probe_images images = { 0 };
	bool has_code = false;

	for (int pass = 0; pass < 2 && !has_code; pass++) {
		TRY(probe_target_images(target, spec, pass, &images));
		vector_for_each(image, &images)
			TRY(add_lines(*image, spec, out, &has_code));
	}
	if (!has_code)
		return absence_explain_name(target, spec);
	return out->count ? probe_target_check(target) : absence_explain_line(target, spec);
}

static struct pp_error *add_range(struct variable_survey *survey, const struct symbol *symbol,
				  uint64_t start, uint64_t end)
{
	start = MAX(start, symbol->addr);
	end = MIN(end, symbol->addr + symbol->size);
	if (start >= end)
		return NULL;
	return vector_push(&survey->ranges,
			   (struct offset_range){ start - symbol->addr, end - symbol->addr });
}

/* A variable with one place, or a constant value, has it throughout the block that declares it. */
static struct pp_error *add_scope_ranges(struct variable_survey *survey,
					 const struct symbol *symbol, Dwarf_Die *variable)
{
	auto_free Dwarf_Die *scopes = NULL;
	int count = dwarf_getscopes_die(variable, &scopes), holder = 1;

	while (holder < count && !die_has_code(&scopes[holder]))
		holder++;
	for (struct die_range range = { 0 };
	     holder < count && die_next_range(&scopes[holder], &range);)
		TRY(add_range(survey, symbol, range.start, range.end));
	return NULL;
}

static struct pp_error *add_ranges(struct variable_survey *survey, const struct probe_point *point,
				   struct variable *variable)
{
	const struct symbol *symbol =
		symtab_function_at(&point->image->image->symbols, point->addr);
	Dwarf_Addr base, start, end;
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	if (!symbol || !variable->die.addr)
		return NULL;
	if (variable->kind == VARIABLE_GLOBAL)
		return add_range(survey, symbol, 0, UINT64_MAX);
	if (dwarf_hasattr(&variable->die, DW_AT_const_value))
		return add_scope_ranges(survey, symbol, &variable->die);
	if (!dwarf_attr(&variable->die, DW_AT_location, &attribute))
		return NULL;
	for (ptrdiff_t at = 0;
	     (at = dwarf_getlocations(&attribute, at, &base, &start, &end, &ops, &count)) > 0;)
		TRY(end == (Dwarf_Addr)-1 ? add_scope_ranges(survey, symbol, &variable->die) :
					    add_range(survey, symbol, start, end));
	return NULL;
}

static struct pp_error *add_variables(struct variable_survey *survey, struct probe_point *point,
				      bool with_globals)
{
	struct probe_target *target = point->image->target;
	auto_vector variable_vector variables = { 0 };
	auto_buffer struct buffer type = { 0 };

	TRY(variables_in_scope(point, &variables));
	if (!point->instance.die.addr)
		note(target->warnings,
		     "BTF has only parameters; DWARF would add the other variables");
	if (with_globals)
		TRY(variables_add_globals(point, &variables));
	vector_for_each(variable, &variables) {
		struct surveyed_variable entry = { (size_t)(point - survey->points.items),
						   .variable = *variable };

		struct c_type declared = variable_type(variable);

		if (!name_filter_takes(survey->filter, variable->name))
			continue;
		entry.first_range = survey->ranges.count;
		if (survey->with_ranges)
			TRY(add_ranges(survey, point, variable));
		entry.range_count = survey->ranges.count - entry.first_range;
		type.size = 0;
		c_type_put_name(&type, &declared);
		entry.type = probe_text(target, "%s", buffer_string(&type));
		TRY(argument_of_variable(point, variable, &entry.argument));
		TRY(vector_push(&survey->variables, entry));
	}
	return buffer_check(&type);
}

struct pp_error *survey_variables(struct probe_target *target, const struct probe_spec *spec,
				  bool with_globals, struct variable_survey *out)
{
	TRY(points_find(target, spec, &out->points));
	vector_for_each(point, &out->points) {
		const char *gap;

		TRY(variables_gap(point, &gap));
		if (point->refusal)
			warn(target->warnings, "no probe at %s: it is %s", point_describe(point),
			     point->refusal);
		else if (gap)
			warn(target->warnings, "%s: its variables have no names: %s",
			     point_describe(point), gap);
		else
			TRY(add_variables(out, point, with_globals));
	}
	return probe_target_check(target);
}

void variable_survey_deinit(struct variable_survey *survey)
{
	vector_deinit(&survey->points);
	vector_deinit(&survey->ranges);
	vector_deinit(&survey->variables);
}
