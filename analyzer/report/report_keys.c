#include "analyzer/report/report_keys.h"

#include <inttypes.h>

#include "analyzer/walk/sample.h"

#define VERDICT_SLOTS 16384

static bool fits_pattern(const struct report_keys *keys, const struct function *function)
{
	uintptr_t *slot = &keys->verdicts[function->id % VERDICT_SLOTS];
	uintptr_t verdict = __atomic_load_n(slot, __ATOMIC_RELAXED);

	if ((verdict & ~(uintptr_t)1) != (uintptr_t)function) {
		verdict =
			(uintptr_t)function + !regexec(&keys->pattern, function->name, 0, NULL, 0);
		__atomic_store_n(slot, verdict, __ATOMIC_RELAXED);
	}
	return verdict & 1;
}

static struct pp_error *get_parent(const struct sort_key *key, const struct sample *sample,
				   struct key_value *out, struct buffer *text)
{
	const struct report_keys *keys = key->context;
	size_t left = keys->options.max_stack ?: SIZE_MAX;
	const struct function *parent = NULL;

	for (size_t part = 0; part < ARRAY_SIZE(sample->parts); part++) {
		const struct stack *stack = sample->parts[part];

		for (size_t i = 0; stack && i < stack->depth && left; i++, left--) {
			const struct function *function = stack->frames[i]->function;

			if (function && (!parent || keys->options.takes_outermost_parent) &&
			    fits_pattern(keys, function))
				parent = function;
		}
	}
	out->number = !parent;
	buffer_puts(text, parent ? parent->name : "[other]");
	return NULL;
}

static struct pp_error *make_parent(struct report_keys *keys)
{
	const char *pattern = keys->options.parent_pattern ?: DEFAULT_PARENT_PATTERN;
	int problem = regcomp(&keys->pattern, pattern, REG_EXTENDED | REG_NOSUB);
	char why[128];

	if (problem) {
		regerror(problem, &keys->pattern, why, sizeof(why));
		return error_new(PP_EUSAGE, "--parent: '%s' is no regular expression: %s", pattern,
				 why);
	}
	keys->parent = (struct sort_key){ "parent", "Parent symbol", &key_as_text,
					  .of_sample = get_parent, .context = keys };
	keys->verdicts = calloc(VERDICT_SLOTS, sizeof(*keys->verdicts));
	return keys->verdicts ? NULL : error_no_memory();
}

static struct pp_error *get_time(const struct sort_key *key, const struct sample *sample,
				 struct key_value *out, struct buffer *text)
{
	const struct report_keys *keys = key->context;

	(void)text;
	out->is_absent = !(sample->raw->event->attr.sample_type & SAMPLE_TIME);
	if (!out->is_absent)
		out->number = sample->raw->time - sample->raw->time % keys->quantum_ns;
	return NULL;
}

static void put_microseconds(struct buffer *out, struct key_value value)
{
	buffer_printf(out, "%" PRIu64 ".%06" PRIu64, value.number / NS_PER_SECOND,
		      value.number % NS_PER_SECOND / 1000);
}

static void put_nanoseconds(struct buffer *out, struct key_value value)
{
	buffer_printf(out, "%" PRIu64 ".%09" PRIu64, value.number / NS_PER_SECOND,
		      value.number % NS_PER_SECOND);
}

static void put_number_json(struct json *json, const char *name, struct key_value value)
{
	json_uint(json, name, value.number);
}

static uint64_t parse_quantum(const char *text)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	char *unit;
	double count = strtod(text, &unit), scale = 1;

	unit += strspn(unit, " ");
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if ((text_equal(unit, units[i]) || !*unit) && count > 0 && count * scale < 1e19)
			return (uint64_t)(count * scale + 0.5);
		scale *= 1000;
	}
	return 0;
}

static struct pp_error *make_time(struct report_keys *keys)
{
	static const struct key_format as_microseconds = { put_microseconds, put_number_json };
	static const struct key_format as_nanoseconds = { put_nanoseconds, put_number_json };
	const char *quantum = keys->options.time_quantum ?: "100ms";

	keys->quantum_ns = parse_quantum(quantum);
	if (!keys->quantum_ns)
		return error_new(
			PP_EUSAGE,
			"--time-quantum takes a time in s, ms, us or ns, as in 100ms; not '%s'",
			quantum);
	keys->time = (struct sort_key){ "time", "Time        ", &as_microseconds,
					.of_sample = get_time, .context = keys };
	if (keys->options.in_nanoseconds || keys->quantum_ns % 1000) {
		keys->time.heading = "Time            ";
		keys->time.format = &as_nanoseconds;
	}
	return NULL;
}

static struct pp_error *get_socket(const struct sort_key *key, const struct sample *sample,
				   struct key_value *out, struct buffer *text)
{
	const struct topology *topology = key->context;
	uint32_t cpu = sample->raw->cpu;

	(void)text;
	out->is_absent = cpu >= topology->cpus.count || topology->cpus.items[cpu].socket < 0;
	if (!out->is_absent)
		out->number = (uint64_t)topology->cpus.items[cpu].socket;
	return NULL;
}

static void put_socket(struct buffer *out, struct key_value value)
{
	buffer_printf(out, "%6.3" PRIu64, value.number);
}

static struct pp_error *make_socket(struct report_keys *keys)
{
	static const struct key_format as_socket = { put_socket, put_number_json };

	keys->socket = (struct sort_key){ "socket", "Socket", &as_socket, .of_sample = get_socket,
					  .context = &keys->topology };
	return topology_read(&keys->capture->features, keys->capture->big_endian, &keys->topology);
}

static struct key_value get_symbol_size(const struct frame_scope *scope)
{
	const struct place *place = &scope->frame->place;

	return (struct key_value){ .number = place->symbol && !scope->is_inlined &&
							     !place->is_only_named ?
						     place->symbol->size :
						     0 };
}

/* As in perf, this is the size of the map, and not of the file. */
static struct key_value get_map_size(const struct frame_scope *scope)
{
	const struct object *object = scope->frame->place.object;

	for (size_t i = 0; object && object->recorded && i < object->recorded->map_count; i++) {
		const struct code_map *map = &object->recorded->maps[i];

		if (scope->frame->addr - map->file_offset < map->size)
			return (struct key_value){ .number = map->size };
	}
	return (struct key_value){ .number = object ? object->map_size : 0 };
}

static void put_size(struct buffer *out, uint64_t size, int width)
{
	if (size)
		buffer_put_decimal(out, size, (size_t)width, ' ');
	else
		buffer_printf(out, "%*s", width, "unknown");
}

static void put_symbol_size(struct buffer *out, struct key_value value)
{
	put_size(out, value.number, 11);
}

static void put_map_size(struct buffer *out, struct key_value value)
{
	put_size(out, value.number, 8);
}

static void put_size_json(struct json *json, const char *name, struct key_value value)
{
	if (value.number)
		json_uint(json, name, value.number);
	else
		json_null(json, name);
}

struct pp_error *report_key_make(struct report_keys *keys, const char *name,
				 const struct sort_key **out)
{
	static const struct key_format as_symbol_size = { put_symbol_size, put_size_json };
	static const struct key_format as_map_size = { put_map_size, put_size_json };
	static const struct sort_key symbol_size = { "symbol_size", "Symbol size", &as_symbol_size,
						     .of_code = get_symbol_size };
	static const struct sort_key dso_size = { "dso_size", "DSO size", &as_map_size,
						  .of_code = get_map_size };

	*out = text_equal(name, "parent")      ? &keys->parent :
	       text_equal(name, "time")	       ? &keys->time :
	       text_equal(name, "socket")      ? &keys->socket :
	       text_equal(name, "symbol_size") ? &symbol_size :
	       text_equal(name, "dso_size")    ? &dso_size :
						 NULL;
	if (!*out || (*out)->name)
		return NULL;
	return *out == &keys->parent ? make_parent(keys) :
	       *out == &keys->time   ? make_time(keys) :
				       make_socket(keys);
}

void report_keys_deinit(struct report_keys *keys)
{
	if (keys->parent.name)
		regfree(&keys->pattern);
	free(keys->verdicts);
	topology_deinit(&keys->topology);
}
