/* One header feature. The first byte picks it, and its top bit the byte order. */
#include "formats/perf/topology.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/recipe.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint8_t ids[3][8] = { { 1 }, { 2 }, { [7] = 1 } };
	auto_buffer struct buffer text = { 0 };
	struct event_list events = { 0 };
	struct features features = { .cpus_available = 2 };
	auto_topology struct topology topology = { 0 };

	if (!size)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		must(event_list_add(&events,
				    &(struct perf_attr){ .size = SMALLEST_ATTR, .config = i },
				    (struct bytes){ ids[i], 8 }, false));
	error_free(features_read(&features, data[0] & 0x7f, (struct bytes){ data + 1, size - 1 },
				 data[0] >> 7, &events));

	/* Whatever was kept must be a whole string. */
	buffer_puts(&text, features.hostname ?: features.release ?: features.arch ?: "");
	vector_for_each(word, &features.command_line)
		buffer_puts(&text, *word);
	vector_for_each(pmu, &features.pmus)
		buffer_puts(&text, pmu->name);
	vector_for_each(entry, &features.build_ids)
		buffer_puts(&text, entry->path);
	vector_for_each(event, &events.all)
		buffer_puts(&text, (*event)->leader->group_name ?: (*event)->name);
	must(topology_read(&features, data[0] >> 7, &topology));
	vector_for_each(cache, &topology.caches)
		buffer_puts(&text, cache->cpus);
	topology_node_of_cpu(&topology, 3);
	topology_node_of_memory(&topology, BIT(32));
	topology_line_size(&topology);
	features_deinit(&features);
	event_list_deinit(&events);
	return 0;
}
