#include "analyzer/probe/definitions.h"

#include <inttypes.h>

#include "analyzer/image/source_lines.h"
#include "analyzer/probe/target/init_code.h"
#include "analyzer/probe/target/program.h"
#include "analyzer/probe/target/site_rules.h"
#include "analyzer/probe/target/target.h"

#define DEFAULT_GROUP "probe"

/* A name that an event has, or that others were made from. */
struct event_name {
	const char *text;
	unsigned int next_serial;
};

static bool has_text(const void *item, const void *text)
{
	return text_equal(((const struct event_name *)item)->text, text);
}

static struct event_name *find_event_name(const struct probe_definitions *definitions,
					  const char *text)
{
	return hash_table_find(&definitions->event_names, hash_string(text), has_text, text);
}

static const char *default_event_name(const struct probe_spec *spec,
				      const struct probe_point *point)
{
	struct probe_target *target = point->image->target;
	const char *function = point->instance.name;

	if (spec->function && !is_glob(spec->function) && point->instance.symbol &&
	    strpbrk(spec->function, ".:"))
		function = spec->function;
	if (spec->has_lines && spec->first_line)
		return probe_text(target, "%.50s_L%u", function, spec->first_line);
	return probe_text(target, spec->is_return ? "%.52s__return" : "%s", function);
}

/* The boot forms have one group, so names are distinct across groups too. */
static struct pp_error *name_event(struct probe_definitions *definitions,
				   const struct probe_spec *spec,
				   struct probe_definition *definition)
{
	struct probe_target *target = definition->point.image->target;
	const char *wanted = spec->event ?: default_event_name(spec, &definition->point);
	auto_buffer struct buffer text = { 0 };
	struct event_name *first, *name;

	kprobe_name_distinct(&text, wanted, 0, KPROBE_MOST_EVENT_NAME);
	first = find_event_name(definitions, buffer_string(&text));
	while (first && !text.failed && find_event_name(definitions, buffer_string(&text)))
		kprobe_name_distinct(&text, wanted, ++first->next_serial, KPROBE_MOST_EVENT_NAME);
	name = arena_new(&target->arena, struct event_name);
	if (!name || text.failed)
		return error_no_memory();
	definition->group = spec->group		    ?:
				    target->program ? program_default_group(target) :
						      DEFAULT_GROUP;
	definition->event = name->text = probe_text(target, "%s", buffer_string(&text));
	return hash_table_insert(&definitions->event_names, hash_string(name->text), name);
}

/* The work on one specification. */
struct definer {
	struct probe_target *target;
	const struct probe_spec *spec;
	point_vector points;
	argument_vector arguments;
	VECTOR(struct probe_definition) made;
};

static void definer_deinit(struct definer *definer)
{
	vector_deinit(&definer->points);
	vector_deinit(&definer->arguments);
	vector_deinit(&definer->made);
}

static size_t count_missing(const argument_vector *arguments)
{
	size_t count = 0;

	vector_for_each(argument, arguments)
		count += !argument->fetch;
	return count;
}

/* In unoptimised code, DWARF knows the parameters only once the prologue has stored them. */
static struct pp_error *try_after_prologue(struct definer *definer, struct probe_point *point)
{
	auto_vector argument_vector there = { 0 };
	struct probe_point later = *point;

	if (!point->image->program || point->addr != site_rules_entry(point->image, point->addr) ||
	    point->is_return || point->is_exact || point->instance.is_inlined ||
	    !count_missing(&definer->arguments))
		return NULL;
	TRY(program_prologue_end(point->image, point->addr, &later.instance.function,
				 &later.wanted_addr));
	if (!later.wanted_addr)
		return NULL;
	later.is_entry = false;
	TRY(point_settle(&later));
	if (later.refusal)
		return NULL;
	TRY(arguments_resolve(&later, &definer->spec->arguments, &there));
	if (count_missing(&there) >= count_missing(&definer->arguments))
		return NULL;
	*point = later;
	return arguments_resolve(point, &definer->spec->arguments, &definer->arguments);
}

static struct pp_error *make_definition(struct definer *definer, struct probe_point *point)
{
	struct probe_definition definition = { .request = definer->spec->text };
	const char *module = point->image->module;

	TRY(arguments_resolve(point, &definer->spec->arguments, &definer->arguments));
	TRY(try_after_prologue(definer, point));
	definition.point = *point;
	if (point->image->program)
		definition.place = probe_text(definer->target, "%s:0x%" PRIx64, point->place.symbol,
					      point->place.offset);
	else
		definition.place =
			probe_text(definer->target, "%s%s%s+%" PRIu64, module ?: "",
				   module ? ":" : "", point->place.symbol, point->place.offset);
	definition.argument_count = definer->arguments.count;
	if (definition.argument_count) {
		definition.arguments =
			arena_copy(&definer->target->arena, definer->arguments.items,
				   definition.argument_count * sizeof(*definition.arguments));
		if (!definition.arguments)
			return error_no_memory();
	}
	return vector_push(&definer->made, definition);
}

static const char *describe_problem(const struct probe_definition *definition,
				    const struct probe_argument *argument)
{
	return probe_text(definition->point.image->target, "%s: %s%s %s",
			  point_describe(&definition->point), argument->request,
			  argument->is_mistake ? ":" : "", argument->problem);
}

/* Whether the request is right at some site. */
static bool is_ever_right(const struct definer *definer, const char *request)
{
	vector_for_each(definition, &definer->made) {
		for (size_t i = 0; i < definition->argument_count; i++) {
			if (definition->arguments[i].request == request &&
			    !definition->arguments[i].is_mistake)
				return true;
		}
	}
	return false;
}

/* A mistake at every site is an error, and so is a probe that gets none of what was named. */
static struct pp_error *check_arguments(const struct definer *definer)
{
	const struct probe_definition *first = definer->made.items;
	const struct probe_argument *named = NULL;
	bool has_any = false;

	for (size_t i = 0; i < first->argument_count; i++) {
		const struct probe_argument *argument = &first->arguments[i];

		if (argument->is_implied)
			continue;
		named = named ?: argument;
		if (argument->is_mistake && !is_ever_right(definer, argument->request))
			return error_new(PP_ENOTFOUND, "%s", describe_problem(first, argument));
	}
	vector_for_each(definition, &definer->made) {
		for (size_t i = 0; i < definition->argument_count; i++)
			has_any |= definition->arguments[i].fetch != NULL;
	}
	return named && !has_any ? error_new(PP_ENOTFOUND, "%s", describe_problem(first, named)) :
				   NULL;
}

static void tell_of_definition(struct probe_target *target,
			       const struct probe_definition *definition)
{
	const struct probe_image *image = definition->point.image;
	bool is_init = is_init_code(image, definition->point.addr);

	for (size_t i = 0; i < definition->argument_count; i++) {
		if (definition->arguments[i].problem)
			warn(target->warnings, "%s",
			     describe_problem(definition, &definition->arguments[i]));
	}
	if (is_init && !image->module)
		note(target->warnings, "a probe in init code sees only the calls that come after "
				       "the kernel has made it, among its initcalls");
	else if (is_init && !target->options->at_boot)
		note(target->warnings,
		     "%s: init code runs once, so add these probes first and load "
		     "the module afterwards",
		     image->module);
	if (definition->point.place.is_anchored && !image->image->file)
		note(target->warnings,
		     "offsets from %s hold only for the build that the kallsyms was saved from",
		     image->module ? "another function" : "_stext");
	else if (definition->point.place.is_anchored)
		note(target->warnings, "offsets from %s hold only for the build of %s with id %s",
		     image->module ? "another function" : "_stext", probe_image_name(image),
		     image->image->build_id.size ? build_id_text(&image->image->build_id).hex :
						   "(none)");
}

static struct pp_error *define_spec(struct probe_target *target, const struct probe_spec *spec,
				    struct probe_definitions *out)
{
	cleanup(definer_deinit) struct definer definer = { target, spec };

	TRY(points_find(target, spec, &definer.points));
	vector_for_each(point, &definer.points) {
		if (!point->refusal) {
			TRY(make_definition(&definer, point));
			continue;
		}
		TRY(vector_push(&out->refused, (struct probe_definition){ *point, spec->text }));
		if (definer.points.count == 1)
			return error_new(PP_ENOTFOUND, "%s: no probe at %s: it is %s", spec->text,
					 point_describe(point), point->refusal);
		warn(target->warnings, "no probe at %s: it is %s", point_describe(point),
		     point->refusal);
	}
	if (!definer.made.count)
		return error_new(
			PP_ENOTFOUND,
			"%s: none of its %zu sites can be probed; try a caller or a callee",
			spec->text, definer.points.count);
	TRY(check_arguments(&definer));
	vector_for_each(definition, &definer.made) {
		TRY(name_event(out, spec, definition));
		TRY(vector_push(&out->taken, *definition));
		tell_of_definition(target, definition);
		TRY(site_rules_tell_of_gaps(definition->point.image));
	}
	return NULL;
}

static struct pp_error *check_capacity(struct probe_target *target,
				       const struct probe_definitions *definitions)
{
	size_t limit = target->rules->most_probes, slots = 0;

	if (!limit || target->program)
		return NULL;
	vector_for_each(definition, &definitions->taken) {
		bool is_free = true; /* in a module or on an ftrace call, it takes no slot */

		if (!definition->point.image->module)
			TRY(site_rules_is_ftrace_call(definition->point.image,
						      definition->point.addr, &is_free));
		slots += !is_free;
	}
	if (slots > limit)
		warn(target->warnings,
		     "vmlinux holds %zu probes away from function entries at once, and these are %zu; "
		     "add them in batches",
		     limit, slots);
	return NULL;
}

struct pp_error *probe_define(struct probe_target *target, const struct probe_spec *specs,
			      size_t count, struct probe_definitions *out)
{
	if (!(target->features & KPROBE_EVENTS))
		return error_new(PP_EUNSUPPORTED, "vmlinux: has no kprobe events; the target needs "
						  "a kernel built with CONFIG_KPROBE_EVENTS");
	for (size_t i = 0; i < count; i++) {
		struct pp_error *error = define_spec(target, &specs[i], out);

		if (error && (error->code != PP_ENOTFOUND || !target->options->keep_going))
			return error;
		if (error)
			warn(target->warnings, "%s", error->message);
		error_free(error);
	}
	TRY(check_capacity(target, out));
	return probe_target_check(target);
}

void probe_definitions_deinit(struct probe_definitions *definitions)
{
	vector_deinit(&definitions->taken);
	vector_deinit(&definitions->refused);
	hash_table_deinit(&definitions->event_names);
}

/* The frame of the function that was asked for; a callee may have been inlined at its entry. */
static const struct source_frame *own_frame(const struct source_location *location,
					    const struct probe_point *point)
{
	for (size_t i = 0; i < location->count; i++) {
		if (text_equal(location->frames[i].function ?: "", point->instance.name))
			return &location->frames[i];
	}
	return location->frames;
}

static struct pp_error *add_lines_of(struct probe_image *image,
				     struct probe_definitions *definitions)
{
	cleanup(string_pool_deinit) struct string_pool pool = { 0 };
	auto_free struct source_location *locations =
		calloc(definitions->taken.count + 1, sizeof(*locations));
	auto_vector link_addrs addrs = { 0 };
	size_t next = 0;

	if (!locations)
		return error_no_memory();
	vector_for_each(definition, &definitions->taken) {
		if (definition->point.image == image)
			TRY(vector_push(&addrs, point_viewpoint(&definition->point).addr));
	}
	TRY(source_lines_find(
		image->image,
		&(struct source_request){ addrs.items, addrs.count, SOURCE_WITH_INLINES }, &pool,
		locations));
	vector_for_each(definition, &definitions->taken) {
		struct probe_point *point = &definition->point;
		const struct source_frame *frame =
			point->image == image ? own_frame(&locations[next++], point) : NULL;

		if (frame && frame->file && !point->file) {
			point->file = probe_text(image->target, "%s", frame->file);
			point->line = frame->line;
		}
	}
	return NULL;
}

struct pp_error *probe_definitions_add_lines(struct probe_target *target,
					     struct probe_definitions *definitions)
{
	if (target->kernel || target->program)
		TRY(add_lines_of(target->kernel ?: target->program, definitions));
	vector_for_each(module, &target->modules)
		TRY(add_lines_of(*module, definitions));
	return probe_target_check(target);
}

void probe_definition_put_arguments(struct buffer *out, const struct probe_definition *definition,
				    char separator)
{
	for (size_t i = 0; i < definition->argument_count; i++) {
		if (definition->arguments[i].fetch)
			buffer_printf(out, "%c%s=%s", separator, definition->arguments[i].name,
				      definition->arguments[i].fetch);
	}
}

void probe_definition_put(struct buffer *out, const struct probe_definition *definition,
			  char separator)
{
	buffer_printf(out, "%c:%s/%s%c%s", definition->point.is_return ? 'r' : 'p',
		      definition->group, definition->event, separator, definition->place);
	probe_definition_put_arguments(out, definition, separator);
}
