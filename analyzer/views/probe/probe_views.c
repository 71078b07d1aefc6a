/* The probe command's lists, in perf-probe's layout, and all its JSON. */
#include <inttypes.h>

#include "analyzer/views/probe/probe_text.h"
#include "formats/base/json.h"

#define NUMBER_WIDTH 7

/* Without a capture, a module's addresses are offsets in their section. */
static void put_address_json(struct json *json, const struct probe_image *image, uint64_t link_addr)
{
	const struct elf_section *section = probe_image_section_at(image, link_addr);

	json_string(json, "module", image->module);
	json_string(json, "section", section ? section->name : NULL);
	json_address(json, "address",
		     link_addr - (section && image->module ? section->link_addr : 0));
}

static void put_point_json(struct json *json, const struct probe_point *point)
{
	const struct image *image = point->image->image;
	const struct symbol *symbol = symtab_function_at(&image->symbols, point->addr);

	json_string(json, "function", point->instance.name);
	json_bool(json, "inlined", point->instance.is_inlined);
	put_address_json(json, point->image, point->addr);
	json_string(json, "symbol", symbol ? symbol->name : NULL);
	json_uint(json, "offset", symbol ? point->addr - symbol->addr : 0);
	json_int(json, "moved", (int64_t)(point->addr - point->wanted_addr));
	json_string(json, "build_id",
		    image->build_id.size ? build_id_text(&image->build_id).hex : NULL);
}

static void put_definition_json(struct json *json, const struct probe_definition *definition)
{
	auto_buffer struct buffer line = { 0 };

	probe_definition_put(&line, definition, ' ');
	json_begin_object(json, NULL);
	json_string(json, "definition", buffer_string(&line));
	json_string(json, "request", definition->request);
	json_string(json, "group", definition->group);
	json_string(json, "event", definition->event);
	json_bool(json, "return", definition->point.is_return);
	put_point_json(json, &definition->point);
	json_string(json, "file", definition->point.file);
	json_uint(json, "line", definition->point.line);
	json_begin_array(json, "arguments");
	for (size_t i = 0; i < definition->argument_count; i++) {
		json_begin_object(json, NULL);
		json_string(json, "request", definition->arguments[i].request);
		json_string(json, "name", definition->arguments[i].name);
		json_string(json, "fetch", definition->arguments[i].fetch);
		json_string(json, "problem", definition->arguments[i].problem);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
	json->out->failed |= line.failed;
}

struct pp_error *put_probe_definitions_json(struct buffer *out, struct probe_target *target,
					    struct probe_definitions *definitions)
{
	struct json json = json_begin_document(out, 2);

	TRY(probe_definitions_add_lines(target, definitions));
	json_string(&json, "release", target->release);
	if (target->program)
		json_string(&json, "path", target->program_path);
	json_begin_array(&json, "probes");
	vector_for_each(definition, &definitions->taken)
		put_definition_json(&json, definition);
	json_end_array(&json);
	json_begin_array(&json, "refused");
	vector_for_each(site, &definitions->refused) {
		json_begin_object(&json, NULL);
		json_string(&json, "request", site->request);
		put_point_json(&json, &site->point);
		json_string(&json, "reason", site->point.refusal);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_end_object(&json);
	return NULL;
}

static void put_functions_json(struct buffer *out, const function_survey *functions)
{
	struct json json = json_begin_document(out, 2);

	json_begin_array(&json, "functions");
	vector_for_each(function, functions) {
		json_begin_object(&json, NULL);
		json_string(&json, "symbol", function->symbol->name);
		put_address_json(&json, function->image, function->symbol->addr);
		json_string(&json, "refused", function->refusal);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_end_object(&json);
}

size_t put_probe_functions(struct buffer *out, bool as_json, const function_survey *functions,
			   bool with_refused)
{
	const struct surveyed_function *last = NULL;
	size_t hidden = 0;

	if (as_json) {
		put_functions_json(out, functions);
		return 0;
	}
	vector_for_each(function, functions) {
		const struct probe_image *image = function->image;

		if (function->refusal && !with_refused) {
			hidden++;
			continue;
		}
		if (last && last->image == image && !last->refusal == !function->refusal &&
		    text_equal(last->symbol->name, function->symbol->name))
			continue;
		last = function;
		if (image->module && image->target->named_modules != 1)
			buffer_printf(out, "%s:", image->module);
		buffer_put_safe(out, probe_image_shown_name(function->image, function->symbol));
		if (function->refusal) {
			buffer_puts(out, "\t# refused: it is ");
			buffer_put_safe(out, function->refusal);
		}
		buffer_putc(out, '\n');
	}
	return hidden;
}

static void put_lines_json(struct buffer *out, const line_survey *lines)
{
	struct json json = json_begin_document(out, 2);

	json_begin_array(&json, "lines");
	vector_for_each(line, lines) {
		json_begin_object(&json, NULL);
		json_string(&json, "file", line->file);
		json_string(&json, "function", line->function);
		json_uint(&json, "line", line->line);
		json_uint(&json, "number", line->line - line->origin);
		json_uint(&json, "sites", line->site_count);
		json_string(&json, "site", line->site);
		json_string(&json, "text", line->text);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_end_object(&json);
}

static void put_line_heading(struct buffer *out, const struct surveyed_line *line)
{
	buffer_putc(out, '<');
	if (line->function) {
		buffer_put_safe(out, line->function);
		buffer_putc(out, '@');
	}
	buffer_put_safe(out, line->file);
	buffer_printf(out, ":%u>\n", line->line - line->origin);
}

void put_probe_lines(struct buffer *out, bool as_json, const line_survey *lines)
{
	if (as_json) {
		put_lines_json(out, lines);
		return;
	}
	vector_for_each(line, lines) {
		if (line == lines->items || line[-1].file != line->file ||
		    line[-1].origin != line->origin)
			put_line_heading(out, line);
		if (line->site)
			buffer_put_decimal(out, line->line - line->origin, NUMBER_WIDTH, ' ');
		else if (*line->text)
			buffer_fill(out, ' ', NUMBER_WIDTH);
		buffer_puts(out, !line->text || *line->text ? "  " : "");
		buffer_put_safe(out, line->text ?: line->site);
		if (!line->text && line->site_count > 1)
			buffer_printf(out, " and %zu more", line->site_count - 1);
		buffer_putc(out, '\n');
	}
}

static void put_ranges_json(struct json *json, const struct variable_survey *survey,
			    const struct surveyed_variable *entry)
{
	json_begin_array(json, "ranges");
	for (size_t i = entry->first_range; i < entry->first_range + entry->range_count; i++) {
		json_begin_array(json, NULL);
		json_uint(json, NULL, survey->ranges.items[i].start);
		json_uint(json, NULL, survey->ranges.items[i].end);
		json_end_array(json);
	}
	json_end_array(json);
}

static void put_variables_json(struct buffer *out, const struct variable_survey *survey)
{
	static const char *const kinds[] = { "parameter", "local", "of inlined callee", "global" };
	struct json json = json_begin_document(out, 4);
	size_t next = 0;

	json_begin_array(&json, "sites");
	for (size_t i = 0; i < survey->points.count; i++) {
		json_begin_object(&json, NULL);
		put_point_json(&json, &survey->points.items[i]);
		json_string(&json, "refused", survey->points.items[i].refusal);
		json_begin_array(&json, "variables");
		for (; next < survey->variables.count && survey->variables.items[next].point == i;
		     next++) {
			const struct surveyed_variable *entry = &survey->variables.items[next];

			json_begin_object(&json, NULL);
			json_string(&json, "name", entry->variable.name);
			json_string(&json, "type", entry->type);
			json_string(&json, "kind", kinds[entry->variable.kind]);
			json_string(&json, "fetch", entry->argument.fetch);
			json_string(&json, "problem", entry->argument.problem);
			if (survey->with_ranges)
				put_ranges_json(&json, survey, entry);
			json_end_object(&json);
		}
		json_end_array(&json);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_end_object(&json);
}

static void put_ranges(struct buffer *out, const struct variable_survey *survey,
		       const struct surveyed_variable *entry)
{
	const struct probe_point *point = &survey->points.items[entry->point];
	const struct offset_range *ranges = survey->ranges.items + entry->first_range;

	buffer_puts(out, "\t@<");
	buffer_put_safe(out, symtab_function_at(&point->image->image->symbols, point->addr)->name);
	for (size_t i = 0; i < entry->range_count; i++)
		buffer_printf(out, "%s%" PRIu64 "-%" PRIu64, i ? "," : "+[", ranges[i].start,
			      ranges[i].end);
	buffer_puts(out, "]>");
}

static void put_variable(struct buffer *out, const struct variable_survey *survey,
			 const struct surveyed_variable *entry)
{
	buffer_puts(out, "\t\t");
	if (survey->with_ranges)
		buffer_puts(out, entry->argument.fetch	    ? "[VAL]\t" :
				 entry->argument.is_mistake ? "[ADDR]\t" :
							      "[INV]\t");
	buffer_put_safe(out, entry->type);
	buffer_putc(out, '\t');
	buffer_put_safe(out, entry->variable.name);
	if (entry->range_count)
		put_ranges(out, survey, entry);
	if (entry->argument.problem) {
		buffer_puts(out, entry->argument.is_mistake ? "\t# " : "\t# it ");
		buffer_put_safe(out, entry->argument.problem);
	}
	buffer_putc(out, '\n');
}

void put_probe_variables(struct buffer *out, bool as_json, const struct probe_spec *spec,
			 const struct variable_survey *survey)
{
	size_t next = 0;

	if (as_json) {
		put_variables_json(out, survey);
		return;
	}
	buffer_puts(out, "Available variables at ");
	buffer_put_safe(out, spec->text);
	buffer_putc(out, '\n');
	for (size_t i = 0; i < survey->points.count; i++) {
		const struct probe_point *point = &survey->points.items[i];
		size_t first = next;

		if (point->refusal)
			continue;
		buffer_puts(out, "\t@<");
		buffer_put_safe(out, probe_image_describe(point->image, point->addr));
		buffer_puts(out, ">\n");
		for (; next < survey->variables.count && survey->variables.items[next].point == i;
		     next++)
			put_variable(out, survey, &survey->variables.items[next]);
		if (next == first)
			buffer_puts(out, "\t\t(No matched variables)\n");
	}
}
