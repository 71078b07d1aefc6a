#include "analyzer/probe/sites/absence.h"

#include "analyzer/probe/sites/line_points.h"
#include "analyzer/symbols/suggest.h"
#include "analyzer/symbols/symbol_names.h"

#define NO_LINE UINT32_MAX

struct name_search {
	struct suggestions nearest;
	bool is_defined;
	bool knows_files; /* an image that has the function says where from */
	bool has_dwarf;
};

static void offer_name(void *context, const char *name)
{
	struct name_search *search = context;

	if (text_equal(name, search->nearest.wanted))
		search->is_defined = true;
	else if (symbol_role_of(name) == ROLE_ENTRY)
		suggestions_offer(&search->nearest, name);
}

static struct pp_error *search_names(struct probe_image *image, struct name_search *search)
{
	search->has_dwarf |= image->dwarf != NULL;
	search->knows_files |= image->dwarf != NULL;
	vector_for_each(symbol, &image->image->symbols.symbols) {
		offer_name(search, symbol->name);
		search->knows_files |=
			symbol->source_file && text_equal(symbol->name, search->nearest.wanted);
	}
	return instances_each_name(image, offer_name, search);
}

struct pp_error *absence_explain_name(struct probe_target *target, const struct probe_spec *spec)
{
	struct name_search search = { .nearest.wanted = spec->function };
	auto_vector probe_images images = { 0 };
	auto_buffer struct buffer text = { 0 };

	for (int pass = 0; pass < 2; pass++) {
		TRY(probe_target_images(target, spec, pass, &images));
		vector_for_each(image, &images) {
			buffer_printf(&text, "%s%s", text.size ? " or " : "",
				      probe_image_name(*image));
			if (!(*image)->dwarf)
				buffer_puts(&text, " (which has no DWARF)");
			if (spec->function)
				TRY(search_names(*image, &search));
		}
	}
	if (!spec->function && !spec->file)
		return error_new(PP_EUSAGE, "%s: an address needs a vmlinux; give it with -k",
				 spec->text);
	if (!spec->function)
		buffer_puts(&text, " has no code from that file");
	else if (search.is_defined && spec->file && !search.knows_files)
		buffer_puts(&text, " has that function, but does not say from which file; leave "
				   "out the file, or supply the debug file");
	else if (search.is_defined && spec->file)
		buffer_printf(&text, " has that function, but not in %s", spec->file);
	else if (search.is_defined)
		buffer_puts(&text, spec->has_lines || spec->pattern ?
					   " has no lines of that function" :
					   " has no code of that function: it was optimised away");
	else
		buffer_puts(&text, " has no such function");
	if (search.is_defined && !search.has_dwarf && !spec->file)
		buffer_puts(&text, "; supply the debug file");
	else if (!target->options->inlines && (spec->has_lines || spec->pattern) &&
		 (search.is_defined || !spec->function))
		buffer_puts(&text, "; to count inlined copies, leave out --no-inlines");
	else if (!search.is_defined && !(spec->function && suggestions_put(&search.nearest, &text)))
		buffer_puts(&text, target->program ? "; if it is in a library, give that with -x" :
						     "; if it is in a module, give that with -m");
	if (spec->function && !search.is_defined && !search.has_dwarf)
		buffer_puts(&text, " (one that is inlined everywhere needs the debug file)");
	return error_new(PP_ENOTFOUND, "%s: %s", spec->text, buffer_string(&text));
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

struct pp_error *absence_explain_line(struct probe_target *target, const struct probe_spec *spec)
{
	struct neighbours lines;

	TRY(find_neighbours(target, spec, spec->first_line, &lines));
	if (!lines.has_code)
		return absence_explain_name(target, spec);
	if (spec->pattern && !target->sources.files_found)
		return error_new(PP_ENOTFOUND,
				 "%s: its source is not under %s; give the top of the source to -s",
				 spec->text, target->options->source_dir);
	if (spec->pattern)
		return error_new(
			PP_ENOTFOUND,
			"%s: no line with code matches the pattern as a whole; -L shows the lines",
			spec->text);
	return error_new(PP_ENOTFOUND, "%s: that line has no code%s", spec->text,
			 describe_lines(target, spec, lines.below, lines.above));
}

struct pp_error *absence_explain_inlined(struct probe_target *target, const struct probe_spec *spec)
{
	struct neighbours last, before = { .below = NO_LINE };

	if (!spec->is_return && !spec->has_offset)
		return error_new(PP_ENOTFOUND,
				 "%s: it is inlined everywhere; leave out --no-inlines",
				 spec->text);
	/* Its last lines are the nearest thing to a return. */
	TRY(find_neighbours(target, spec, NO_LINE, &last));
	if (last.below != NO_LINE)
		TRY(find_neighbours(target, spec, last.below, &before));
	return error_new(PP_ENOTFOUND, "%s: %s is inlined everywhere, so it has no %s%s",
			 spec->text, spec->function,
			 spec->is_return ? "return to probe" : "offsets",
			 describe_lines(target, spec, before.below, last.below));
}
