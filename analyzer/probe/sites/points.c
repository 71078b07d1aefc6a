#include "analyzer/probe/sites/points.h"

#include <inttypes.h>

#include "analyzer/code/code_marks.h"
#include "analyzer/probe/sites/absence.h"
#include "analyzer/probe/sites/line_points.h"
#include "analyzer/probe/target/init_code.h"
#include "analyzer/probe/target/program.h"
#include "analyzer/probe/target/site_rules.h"
#include "analyzer/probe/target/target.h"
#include "analyzer/symbols/symbol_names.h"
#include "formats/kernel/kprobe_syntax.h"

static const char not_an_entry[] = "not the entry of a function, where a return probe must be";

const char *point_describe(const struct probe_point *point)
{
	const char *place = probe_image_describe(point->image, point->wanted_addr);

	if (!point->instance.is_inlined)
		return place;
	return probe_text(point->image->target, "%s inlined at %s", point->instance.name, place);
}

/* A return probe must be at the entry, and a given offset is kept. */
static void move_or_refuse(struct probe_point *point, const struct site_verdict *verdict)
{
	struct probe_image *image = point->image;

	if (verdict->addr && !point->is_exact && !point->is_return) {
		detail(image->target->warnings, "%s is %s; the probe is at %s, which runs as often",
		       point_describe(point), verdict->refusal,
		       probe_image_describe(image, verdict->addr));
		point->addr = verdict->addr;
	} else if (verdict->addr && !point->is_return) {
		point->refusal =
			probe_text(image->target, "%s; %s runs as often and can be probed",
				   verdict->refusal, probe_image_describe(image, verdict->addr));
	} else if (verdict->addr) {
		point->refusal = probe_text(
			image->target,
			"%s, and a return probe cannot be moved; trace the return with ftrace's function_graph",
			verdict->refusal);
	} else {
		point->refusal = verdict->refusal;
	}
}

/* The kernel would take a probe on a literal pool, and so change the constant. */
static struct pp_error *refuse_data(struct probe_point *point)
{
	const struct code_marks *all;
	size_t below;

	TRY(image_code_marks(point->image->image, &all));
	below = vector_count_at_most(&all->marks, link_addr, point->addr);
	if (below && all->marks.items[below - 1].mode == MODE_DATA)
		point->refusal = "data among the code, which a probe would corrupt";
	return NULL;
}

/* The symbol that the user asked for, as against one that a copy happens to be inlined into. */
static const struct symbol *named_symbol(const struct probe_point *point)
{
	if (point->instance.is_inlined)
		return NULL;
	return point->instance.symbol ?:
		       symtab_function_at(&point->image->image->symbols, point->addr);
}

struct pp_error *point_settle(struct probe_point *point)
{
	struct probe_image *image = point->image;
	uint64_t entry = site_rules_entry(image, point->wanted_addr);
	struct site_verdict verdict;

	point->addr = point->wanted_addr;
	if (point->instance.is_outside && point->is_entry)
		point->refusal = "a copy that left no instruction in the function around it";
	if (!point->refusal && point->is_exact)
		TRY(refuse_data(point));
	if (point->refusal)
		return NULL;
	if (!point->is_exact)
		point->addr = MAX(point->addr, entry);
	TRY(site_rules_judge(image, point->addr, &point->instance.function, &verdict));
	if (!point->is_exact && (!verdict.refusal || verdict.addr) &&
	    site_rules_is_conditional(image, point->addr))
		point->refusal = "a conditional instruction, where a probe fires only if the "
				 "condition holds; give this offset to probe it all the same";
	else if (verdict.refusal)
		move_or_refuse(point, &verdict);
	else if (point->is_return && !point->instance.symbol)
		point->refusal =
			not_an_entry; /* DWARF has a function there, but kallsyms will not */
	if (!point->refusal && !image->module && is_init_code(image, point->addr))
		point->refusal = init_code_why_too_late(image, point->addr);
	if (!point->refusal && image->program && point->is_return)
		point->refusal = program_why_no_return_probe(image);
	if (point->refusal)
		return NULL;
	TRY(place_of_code(image, point->addr, named_symbol(point), &point->place));
	point->refusal = point->place.refusal;
	if (point->is_return && point->place.offset &&
	    !(image->target->features & KPROBE_RETURN_OFFSET))
		point->refusal =
			"reached only by an offset, which this kernel does not take for a return probe";
	if (!point->refusal && point->addr < entry)
		warn(image->target->warnings, "%s: direct calls enter after it, at %s",
		     point_describe(point), probe_image_describe(image, entry));
	return NULL;
}

static struct pp_error *add_address(struct probe_image *image, const struct probe_spec *spec,
				    uint64_t addr, point_vector *out)
{
	const struct symbol *symbol = symtab_function_at(&image->image->symbols, addr);
	struct probe_point point = { image, .wanted_addr = addr, .is_return = spec->is_return,
				     .is_exact = true };

	if (!symbol)
		return error_new(PP_ENOTFOUND,
				 "%s: no symbol of %s holds the address 0x%" PRIx64
				 "; give a link address in its code",
				 spec->text, probe_image_name(image), addr);
	TRY(instance_of_symbol(image, symbol, &point.instance));
	point.is_entry = addr == symbol->addr || addr == site_rules_entry(image, addr);
	if (spec->is_return && (!point.is_entry || symbol_role_of(symbol->name) == ROLE_NONE))
		point.refusal = not_an_entry;
	return vector_push(out, point);
}

static struct pp_error *add_copy(struct probe_image *image, const struct probe_spec *spec,
				 const struct instance *instance, point_vector *out)
{
	const struct symbol *symbol = instance->symbol;
	struct probe_point point = { image,
				     *instance,
				     instance->entry + spec->offset,
				     .is_entry = !spec->offset,
				     .is_return = spec->is_return,
				     .is_exact = spec->offset != 0 };

	if (!instance_is_asked_for(image, instance) || (instance->is_inlined && spec->has_offset))
		return NULL;
	if (symbol && symbol->rank == SYMBOL_MARKER)
		return add_address(image, spec, point.wanted_addr, out);
	if (instance->is_inlined && spec->is_return) {
		point.refusal = "inlined, so it has no return to probe";
	} else if (symbol && spec->offset >= symbol->size) {
		point.wanted_addr = symbol->addr;
		point.refusal = probe_text(image->target,
					   "the start of only %" PRIu64 " bytes, so +%" PRIu64
					   " is past its end",
					   symbol->size, spec->offset);
	} else if (symbol && !spec->has_offset && symbol_role_of(symbol->name) == ROLE_NONE) {
		point.refusal = "no entry of a function; add +0 to probe it all the same";
	} else if (symbol && !spec->has_offset && image->program &&
		   !is_glob(spec->function ?: "") && program_has_resolver_at(image, symbol->addr)) {
		point.refusal =
			"an indirect function, which only chooses another when the program is loaded; "
			"probe the ones that it chooses among, or add +0";
	}
	return vector_push(out, point);
}

static struct pp_error *add_points(struct probe_image *image, const struct probe_spec *spec,
				   point_vector *out, bool *is_inlined)
{
	auto_vector instance_vector instances = { 0 };

	if (image->dwarf_gap && probe_target_wants_inlined(image->target, spec))
		return error_new(PP_EUNSUPPORTED,
				 "%s: the inlined copies in %s cannot be found (%s); supply whole "
				 "DWARF, or give --no-inlines to probe only the other copies",
				 spec->text, probe_image_name(image), image->dwarf_gap);
	if (spec->has_lines || spec->pattern)
		return line_points_add(image, spec, out);
	if (!spec->function)
		return image->module ? NULL : add_address(image, spec, spec->offset, out);
	TRY(instances_find(image, spec->function, spec->file, &instances));
	vector_for_each(instance, &instances) {
		*is_inlined |= instance->is_inlined;
		TRY(add_copy(image, spec, instance, out));
	}
	return NULL;
}

static bool are_all_inlined(const point_vector *points)
{
	vector_for_each(point, points) {
		if (!point->instance.is_inlined)
			return false;
	}
	return true;
}

/* Sites may have moved together, and a second probe there would count everything twice. */
static struct pp_error *drop_repeats(point_vector *points)
{
	cleanup(hash_table_deinit) struct hash_table seen = { 0 };
	size_t kept = 0;

	vector_for_each(point, points) {
		uint64_t key =
			hash_combine(hash_combine(hash_u64((uintptr_t)point->image), point->addr),
				     hash_string(point->instance.name));

		if (!point->refusal && hash_table_get(&seen, key)) {
			detail(point->image->target->warnings, "%s shares the probe at %s",
			       point_describe(point),
			       probe_image_describe(point->image, point->addr));
			continue;
		}
		if (!point->refusal)
			TRY(hash_table_put(&seen, key, points));
		points->items[kept++] = *point;
	}
	points->count = kept;
	return NULL;
}

/*
 * A probe in a module's init code is taken only before the module loads. Among other sites it would
 * make the kernel refuse a definition for a loaded module, so it is kept only if it is what was
 * meant.
 */
static void refuse_init_code_among_others(point_vector *points)
{
	bool has_others = false;

	vector_for_each(point, points)
		has_others |= !is_init_code(point->image, point->wanted_addr);
	vector_for_each(point, points) {
		if (has_others && !point->refusal && is_init_code(point->image, point->wanted_addr))
			point->refusal = "in init code, which is dropped once it has run; give "
					 "this offset, and add the probe before the module loads";
	}
}

/* Says where inlined copies may be that no image describes. */
static struct pp_error *tell_of_unseen_copies(struct probe_target *target, point_vector *points)
{
	auto_buffer struct buffer scratch = { 0 };

	vector_for_each(point, points) {
		const char *file = NULL;

		if (!point->image->dwarf && !point->refusal)
			note(target->warnings,
			     "inlined copies cannot be seen without DWARF, so only the copies that "
			     "have a symbol are probed; the debug package would show the rest");
		if (!point->image->dwarf && !point->refusal && point->instance.is_part)
			note(target->warnings,
			     "%s is only the later part of %s, so calls that return early may not "
			     "reach it",
			     point_describe(point), point->instance.name);
		if (target->opaque_modules && point->instance.is_inlined)
			TRY(probe_image_file_of(point->image, &point->instance.die, &scratch,
						&file));
		if (file && text_ends_with(file, ".h"))
			note(target->warnings,
			     "%s is from a header, and its inlined copies cannot be seen in the %zu "
			     "modules that have no DWARF; their debug files would show them",
			     point->instance.name, target->opaque_modules);
	}
	return NULL;
}

struct pp_error *points_find(struct probe_target *target, const struct probe_spec *spec,
			     point_vector *out)
{
	auto_vector probe_images images = { 0 };
	bool is_inlined = false;

	out->count = 0;
	for (int pass = 0; pass < 2 && !out->count && !is_inlined; pass++) {
		TRY(probe_target_images(target, spec, pass, &images));
		vector_for_each(image, &images)
			TRY(add_points(*image, spec, out, &is_inlined));
	}
	if (is_inlined && (!out->count || (spec->is_return && are_all_inlined(out))))
		return absence_explain_inlined(target, spec);
	if (!out->count && (spec->has_lines || spec->pattern))
		return absence_explain_line(target, spec);
	if (!out->count)
		return absence_explain_name(target, spec);
	vector_for_each(point, out)
		TRY(point_settle(point));
	if (!target->options->at_boot)
		refuse_init_code_among_others(out);
	if (probe_target_wants_inlined(target, spec))
		TRY(tell_of_unseen_copies(target, out));
	return drop_repeats(out);
}
