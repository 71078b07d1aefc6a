#include "formats/perf/features.h"

struct reader {
	struct cursor cursor;
	struct features *features;
	struct event_list *events;
	bool out_of_memory;
};

const char *feature_name(unsigned int bit)
{
	/* clang-format off */
	static const char *const names[] = {
		NULL, "TRACING_DATA", "BUILD_ID", "HOSTNAME", "OSRELEASE", "VERSION", "ARCH",
		"NRCPUS", "CPUDESC", "CPUID", "TOTAL_MEM", "CMDLINE", "EVENT_DESC", "CPU_TOPOLOGY",
		"NUMA_TOPOLOGY", "BRANCH_STACK", "PMU_MAPPINGS", "GROUP_DESC", "AUXTRACE", "STAT",
		"CACHE", "SAMPLE_TIME", "MEM_TOPOLOGY", "CLOCKID", "DIR_FORMAT", "BPF_PROG_INFO",
		"BPF_BTF", "COMPRESSED", "CPU_PMU_CAPS", "CLOCK_DATA", "HYBRID_TOPOLOGY", "PMU_CAPS",
		"CPU_DOMAIN_INFO", "E_MACHINE", "CLN_SIZE", "MEMORY_RANGES",
	};
	/* clang-format on */

	return bit < ARRAY_SIZE(names) ? names[bit] : NULL;
}

/* A length, then that many bytes. NULL if it cannot be had. */
static const char *read_string(struct reader *reader)
{
	struct bytes text = cursor_bytes(&reader->cursor, cursor_u32(&reader->cursor));
	const char *copy;

	if (reader->cursor.overrun)
		return NULL;
	copy = arena_strndup(&reader->features->arena, (const char *)text.data, text.size);
	reader->out_of_memory |= !copy;
	return copy;
}

static struct pp_error *read_command_line(struct reader *reader)
{
	const char *word;

	for (uint32_t left = cursor_u32(&reader->cursor); left && (word = read_string(reader));
	     left--)
		TRY(vector_push(&reader->features->command_line, word));
	return NULL;
}

static struct pp_error *read_pmus(struct reader *reader)
{
	for (uint32_t left = cursor_u32(&reader->cursor); left; left--) {
		uint32_t type = cursor_u32(&reader->cursor);
		const char *name = read_string(reader);

		if (!name)
			break;
		TRY(vector_push(&reader->features->pmus, (struct pmu_name){ type, name }));
	}
	return NULL;
}

static struct pp_error *read_event_names(struct reader *reader)
{
	struct cursor *cursor = &reader->cursor;
	uint32_t count = cursor_u32(cursor), attr_size = cursor_u32(cursor);

	for (uint32_t i = 0; i < count; i++) {
		struct perf_event *event = NULL;
		const uint8_t *ids;
		uint32_t id_count;
		const char *name;

		cursor_take(cursor, 1, attr_size);
		id_count = cursor_u32(cursor);
		name = read_string(reader);
		ids = cursor_take(cursor, id_count, 8);
		if (!name || cursor->overrun)
			break;
		if (id_count)
			event = event_by_id(reader->events, load_u64(ids, cursor->big_endian));
		if (!event && count == reader->events->all.count)
			event = reader->events->all.items[i];
		if (event)
			TRY(event_set_name(reader->events, event, name));
	}
	return NULL;
}

static void read_groups(struct reader *reader)
{
	struct cursor *cursor = &reader->cursor;

	for (uint32_t left = cursor_u32(cursor); left && !cursor->overrun; left--) {
		const char *name = read_string(reader);
		uint32_t leader = cursor_u32(cursor), size = cursor_u32(cursor);

		if (name && !event_list_group(reader->events, leader, size,
					      text_equal(name, "{anon_group}") ? NULL : name))
			cursor->overrun = true;
	}
}

static struct pp_error *read_build_ids(struct reader *reader)
{
	struct bytes rest = cursor_rest(&reader->cursor);
	struct build_id_body entry;
	struct record record;

	while (record_next(&rest, reader->cursor.big_endian, &record) &&
	       decode_build_id(&record, &entry))
		TRY(vector_push(&reader->features->build_ids, entry));
	reader->cursor.overrun = rest.size >= RECORD_HEADER_SIZE;
	return NULL;
}

static const char **string_feature(struct features *features, unsigned int bit)
{
	switch (bit) {
	case FEATURE_HOSTNAME:
		return &features->hostname;
	case FEATURE_OSRELEASE:
		return &features->release;
	case FEATURE_VERSION:
		return &features->perf_version;
	case FEATURE_ARCH:
		return &features->arch;
	case FEATURE_CPUDESC:
		return &features->cpu_description;
	case FEATURE_CPUID:
		return &features->cpu_id;
	default:
		return NULL;
	}
}

static struct pp_error *read_feature(struct reader *reader, unsigned int bit)
{
	struct features *features = reader->features;
	const char **string = string_feature(features, bit);

	if (string) {
		const char *text = read_string(reader);

		*string = text && *text ? text : NULL;
	} else if (bit == FEATURE_NRCPUS) {
		features->cpus_available = cursor_u32(&reader->cursor);
		features->cpus_online = cursor_u32(&reader->cursor);
	} else if (bit == FEATURE_TOTAL_MEM) {
		features->memory_kib = cursor_u64(&reader->cursor);
	} else if (bit == FEATURE_CLOCK_DATA) {
		cursor_take(&reader->cursor, 2, 4); /* a version, and which clock */
		features->wall_time = cursor_u64(&reader->cursor);
		features->clock_time = cursor_u64(&reader->cursor);
		if (reader->cursor.overrun)
			features->wall_time = 0;
	} else if (bit == FEATURE_E_MACHINE) {
		features->elf_machine = cursor_u32(&reader->cursor);
	} else if (bit == FEATURE_GROUP_DESC) {
		read_groups(reader);
	} else if (bit == FEATURE_BUILD_ID) {
		return read_build_ids(reader);
	} else if (bit == FEATURE_CMDLINE) {
		return read_command_line(reader);
	} else if (bit == FEATURE_EVENT_DESC) {
		return read_event_names(reader);
	} else if (bit == FEATURE_PMU_MAPPINGS) {
		return read_pmus(reader);
	}
	return NULL;
}

struct pp_error *features_read(struct features *features, unsigned int bit, struct bytes contents,
			       bool big_endian, struct event_list *events)
{
	struct reader reader = { cursor_over(contents, big_endian), features, events, false };

	features->raw[bit] = contents;
	/* A recorder that fails to fill a feature leaves it empty. */
	if (contents.size)
		TRY(read_feature(&reader, bit));
	if (reader.out_of_memory)
		return error_no_memory();
	return reader.cursor.overrun ?
		       error_new(PP_ECORRUPT, "its %s feature is damaged", feature_name(bit)) :
		       NULL;
}

void features_deinit(struct features *features)
{
	vector_deinit(&features->command_line);
	vector_deinit(&features->pmus);
	vector_deinit(&features->build_ids);
	arena_deinit(&features->arena);
}
