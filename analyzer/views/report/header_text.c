#include "analyzer/views/report/header_text.h"

#include <inttypes.h>

#include "analyzer/views/report/topology_text.h"

struct field_writer {
	struct buffer *out;
	const char *separator, *equals;
};

static void put_field(void *context, const char *name, const char *value)
{
	struct field_writer *writer = context;

	buffer_printf(writer->out, "%s%s%s%s", writer->separator, name, writer->equals, value);
	writer->separator = ", ";
}

void put_attr_fields(struct buffer *out, const struct perf_attr *attr, const char *equals)
{
	attr_describe(attr, put_field, &(struct field_writer){ out, "", equals });
}

void put_group_members(struct buffer *out, struct perf_event *const *members, size_t count,
		       const char *padding)
{
	for (size_t i = 0; i < count; i++) {
		buffer_printf(out, "%c%s", i ? ',' : '{', padding);
		buffer_put_safe(out, members[i]->name);
	}
	buffer_printf(out, "%s}", padding);
}

static void put_text_line(struct buffer *out, const char *label, const char *text)
{
	if (!text)
		return;
	buffer_printf(out, "# %s : ", label);
	buffer_put_safe(out, text);
	buffer_putc(out, '\n');
}

static void put_machine(struct buffer *out, const struct features *features)
{
	put_text_line(out, "hostname", features->hostname);
	put_text_line(out, "os release", features->release);
	put_text_line(out, "perf version", features->perf_version);
	put_text_line(out, "arch", features->arch);
	if (features->cpus_online)
		buffer_printf(out, "# nrcpus online : %" PRIu32 "\n# nrcpus avail : %" PRIu32 "\n",
			      features->cpus_online, features->cpus_available);
	put_text_line(out, "cpudesc", features->cpu_description);
	put_text_line(out, "cpuid", features->cpu_id);
	if (features->memory_kib)
		buffer_printf(out, "# total memory : %" PRIu64 " kB\n", features->memory_kib);
	if (!features->command_line.count)
		return;
	buffer_puts(out, "# cmdline : ");
	vector_for_each(word, &features->command_line) {
		buffer_put_safe(out, *word);
		buffer_putc(out, ' ');
	}
	buffer_putc(out, '\n');
}

static void put_event(struct buffer *out, const struct perf_event *event)
{
	buffer_puts(out, "# event : name = ");
	buffer_put_safe(out, event->name);
	buffer_puts(out, ", , ");
	for (size_t i = 0; i < event->ids.count; i++)
		buffer_printf(out, "%s %" PRIu64 "%s", i ? "," : "id = {", event->ids.items[i],
			      i + 1 == event->ids.count ? " }, " : "");
	put_attr_fields(out, &event->attr, " = ");
	buffer_putc(out, '\n');
}

static void put_seconds(struct buffer *out, const char *label, uint64_t ns)
{
	buffer_printf(out, "# %s : %" PRIu64 ".%06" PRIu64 "\n", label, ns / NS_PER_SECOND,
		      ns % NS_PER_SECOND / 1000);
}

void put_capture_header(struct buffer *out, const struct capture *capture)
{
	put_full_header(out, capture, NULL);
}

void put_full_header(struct buffer *out, const struct capture *capture,
		     const struct topology *topology)
{
	const struct capture_totals *totals = &capture->totals;
	const struct features *features = &capture->features;

	buffer_printf(out,
		      "# ========\n# header version : 1\n# data offset    : %" PRIu64
		      "\n# data size      : %" PRIu64 "\n# feat offset    : %" PRIu64 "\n",
		      capture->data_offset, capture->data_size,
		      capture->data_offset + capture->data_size);
	put_machine(out, features);
	vector_for_each(event, &capture->events.all)
		put_event(out, *event);
	if (topology)
		put_topology_cpus(out, topology);
	vector_for_each(pmu, &features->pmus) {
		buffer_puts(out, pmu == features->pmus.items ? "# pmu mappings: " : ", ");
		buffer_put_safe(out, pmu->name);
		buffer_printf(out, " = %" PRIu32 "%s", pmu->type,
			      pmu == vector_last(&features->pmus) ? "\n" : "");
	}
	vector_for_each(event, &capture->events.all) {
		if ((*event)->group_size > 1) {
			buffer_puts(out, "# group: ");
			buffer_put_safe(out, (*event)->group_name ?: "");
			put_group_members(out, event, (*event)->group_size, "");
			buffer_putc(out, '\n');
		}
	}
	if (topology)
		put_topology_caches(out, topology);
	if (totals->last_sample_time) {
		put_seconds(out, "time of first sample", totals->first_sample_time);
		put_seconds(out, "time of last sample", totals->last_sample_time);
		buffer_printf(out, "# sample duration : %10.3f ms\n",
			      (double)(totals->last_sample_time - totals->first_sample_time) / 1e6);
	}
	if (topology)
		put_topology_memory(out, topology);
	buffer_puts(out, "# ========\n#\n");
}

static void put_json_field(void *context, const char *name, const char *value)
{
	json_string(context, name, value);
}

void put_events_json(struct json *json, const struct event_list *events)
{
	json_begin_array(json, "events");
	vector_for_each(event, &events->all) {
		json_begin_object(json, NULL);
		json_string(json, "name", (*event)->name);
		json_uint(json, "leader", (*event)->leader->index);
		json_begin_object(json, "attributes");
		attr_describe(&(*event)->attr, put_json_field, json);
		json_end_object(json);
		json_end_object(json);
	}
	json_end_array(json);
}

void put_capture_header_json(struct json *json, const struct capture *capture,
			     const struct topology *topology)
{
	const struct features *features = &capture->features;

	json_begin_object(json, "header");
	json_string(json, "hostname", features->hostname);
	json_string(json, "release", features->release);
	json_string(json, "perf_version", features->perf_version);
	json_string(json, "arch", features->arch);
	json_string(json, "byte_order", capture->big_endian ? "big" : "little");
	json_string(json, "cpu_description", features->cpu_description);
	json_string(json, "cpu_id", features->cpu_id);
	json_uint(json, "cpus_online", features->cpus_online);
	json_uint(json, "memory_kib", features->memory_kib);
	json_begin_array(json, "command_line");
	vector_for_each(word, &features->command_line)
		json_string(json, NULL, *word);
	json_end_array(json);
	json_uint(json, "first_sample_ns", capture->totals.first_sample_time);
	json_uint(json, "last_sample_ns", capture->totals.last_sample_time);
	put_events_json(json, &capture->events);
	if (topology)
		put_topology_json(json, topology);
	json_end_object(json);
}

void put_machine_facts(struct buffer *out, const struct features *features)
{
	const char *facts[] = { features->hostname, features->release, features->arch };

	for (size_t i = 0; i < ARRAY_SIZE(facts); i++) {
		if (facts[i])
			buffer_printf(out, ", %s", facts[i]);
	}
}
