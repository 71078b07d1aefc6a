#include "formats/perf/topology.h"

#include <inttypes.h>

#include "formats/base/text.h"

#define SMALLEST_LINE 16
#define LARGEST_LINE 1024

/* Leaves the cursor overrun if the string is not all there. */
static struct pp_error *read_text(struct cursor *cursor, struct topology *topology,
				  const char **out)
{
	struct bytes text = cursor_bytes(cursor, cursor_u32(cursor));

	*out = text.size ? arena_strndup(&topology->arena, (const char *)text.data, text.size) : "";
	return *out ? NULL : error_no_memory();
}

static struct pp_error *read_texts(struct cursor *cursor, struct topology *topology,
				   string_vector *out)
{
	for (uint32_t left = cursor_u32(cursor); left; left--) {
		const char *text;

		TRY(read_text(cursor, topology, &text));
		if (cursor->overrun)
			break;
		TRY(vector_push(out, text));
	}
	return NULL;
}

/* Older recorders stop before the ids, or before the dies. A pipe pads what they wrote. */
static struct pp_error *read_cpus(struct cursor *cursor, const struct features *features,
				  struct topology *topology)
{
	TRY(read_texts(cursor, topology, &topology->sockets));
	TRY(read_texts(cursor, topology, &topology->cores));
	if (cursor->overrun || cursor->left / 8 < features->cpus_available)
		return NULL;
	for (uint32_t i = 0; i < features->cpus_available; i++) {
		struct cpu_place place = { (int32_t)cursor_u32(cursor), -1 };

		place.socket = (int32_t)cursor_u32(cursor);
		TRY(vector_push(&topology->cpus, place));
	}
	if (cursor->left >= 8 && topology->cpus.count)
		TRY(read_texts(cursor, topology, &topology->dies));
	for (size_t i = 0; topology->dies.count && i < topology->cpus.count; i++) {
		int32_t die = (int32_t)cursor_u32(cursor);

		topology->cpus.items[i].die = cursor->overrun ? -1 : die;
	}
	return NULL;
}

static struct pp_error *read_nodes(struct cursor *cursor, struct topology *topology)
{
	for (uint32_t left = cursor_u32(cursor); left; left--) {
		struct numa_node node = { cursor_u32(cursor) };

		node.total_kib = cursor_u64(cursor);
		node.free_kib = cursor_u64(cursor);
		TRY(read_text(cursor, topology, &node.cpus));
		if (cursor->overrun)
			break;
		TRY(vector_push(&topology->nodes, node));
	}
	return NULL;
}

static struct pp_error *read_caches(struct cursor *cursor, struct topology *topology)
{
	if (cursor_u32(cursor) != 1) /* the version */
		return NULL;
	for (uint32_t left = cursor_u32(cursor); left; left--) {
		struct cpu_cache cache = { cursor_u32(cursor) };

		cache.line_size = cursor_u32(cursor);
		cursor_take(cursor, 2, 4); /* the sets and the ways */
		TRY(read_text(cursor, topology, &cache.type));
		TRY(read_text(cursor, topology, &cache.size));
		TRY(read_text(cursor, topology, &cache.cpus));
		if (cursor->overrun)
			break;
		TRY(vector_push(&topology->caches, cache));
	}
	return NULL;
}

/* Spells a bitmap as ranges, and counts its ones. */
static uint64_t read_bitmap(struct cursor *cursor, struct buffer *out)
{
	uint64_t size = cursor_u64(cursor), count = 0, run = 0;
	const uint8_t *words = cursor_take(cursor, size / 64 + (size % 64 != 0), 8);

	for (uint64_t bit = 0; !cursor->overrun && bit <= size; bit++) {
		if (bit < size &&
		    (load_u64(words + bit / 64 * 8, cursor->big_endian) >> bit % 64 & 1)) {
			run++;
			continue;
		}
		if (run)
			buffer_printf(out, "%s%" PRIu64, count ? "," : "", bit - run);
		if (run > 1)
			buffer_printf(out, "-%" PRIu64, bit - 1);
		count += run;
		run = 0;
	}
	return count;
}

static struct pp_error *read_memory(struct cursor *cursor, struct topology *topology)
{
	if (cursor_u64(cursor) != 1) /* the version */
		return NULL;
	topology->block_size = cursor_u64(cursor);
	for (uint64_t left = cursor_u64(cursor); left; left--) {
		struct memory_node node = { cursor_u64(cursor) };
		auto_buffer struct buffer blocks = { 0 };

		cursor_u64(cursor); /* the bitmap repeats its size */
		node.size = topology->block_size * read_bitmap(cursor, &blocks);
		if (cursor->overrun)
			break;
		node.blocks = arena_strdup(&topology->arena, buffer_string(&blocks));
		TRY(node.blocks ? buffer_check(&blocks) : error_no_memory());
		TRY(vector_push(&topology->memory, node));
	}
	return NULL;
}

static struct pp_error *read_core_types(struct cursor *cursor, struct topology *topology)
{
	for (uint32_t left = cursor_u32(cursor); left; left--) {
		struct core_type type;

		TRY(read_text(cursor, topology, &type.name));
		TRY(read_text(cursor, topology, &type.cpus));
		if (cursor->overrun)
			break;
		TRY(vector_push(&topology->core_types, type));
	}
	return NULL;
}

struct pp_error *topology_read(const struct features *features, bool big_endian,
			       struct topology *out)
{
	static const struct {
		unsigned int bit;
		struct pp_error *(*read)(struct cursor *cursor, struct topology *topology);
	} parts[] = { { 13, NULL },
		      { 14, read_nodes },
		      { 20, read_caches },
		      { 22, read_memory },
		      { 30, read_core_types } };

	*out = (struct topology){ 0 };
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		struct cursor cursor = cursor_over(features->raw[parts[i].bit], big_endian);

		if (!cursor.left)
			continue;
		TRY(parts[i].read ? parts[i].read(&cursor, out) :
				    read_cpus(&cursor, features, out));
		if (cursor.overrun)
			out->damaged = feature_name(parts[i].bit);
	}
	return NULL;
}

void topology_deinit(struct topology *topology)
{
	vector_deinit(&topology->sockets);
	vector_deinit(&topology->dies);
	vector_deinit(&topology->cores);
	vector_deinit(&topology->cpus);
	vector_deinit(&topology->nodes);
	vector_deinit(&topology->caches);
	vector_deinit(&topology->memory);
	vector_deinit(&topology->core_types);
	arena_deinit(&topology->arena);
}

static bool is_listed(const char *list, uint64_t number)
{
	for (char *end; is_digit(*list); list = end + (*end == ',')) {
		uint64_t first = strtoull(list, &end, 10);
		uint64_t last = *end == '-' ? strtoull(end + 1, &end, 10) : first;

		if (number >= first && number <= last)
			return true;
	}
	return false;
}

uint32_t topology_node_of_cpu(const struct topology *topology, uint32_t cpu)
{
	vector_for_each(node, &topology->nodes) {
		if (is_listed(node->cpus, cpu))
			return (uint32_t)node->number;
	}
	return NO_NODE;
}

uint32_t topology_node_of_memory(const struct topology *topology, uint64_t physical_addr)
{
	uint64_t block = topology->block_size ? physical_addr / topology->block_size : UINT64_MAX;

	vector_for_each(node, &topology->memory) {
		if (is_listed(node->blocks, block))
			return (uint32_t)node->number;
	}
	return NO_NODE;
}

uint32_t topology_line_size(const struct topology *topology)
{
	vector_for_each(cache, &topology->caches) {
		uint32_t size = cache->line_size;

		if (cache->level == 1 && !text_equal(cache->type, "Instruction") &&
		    size >= SMALLEST_LINE && size <= LARGEST_LINE && !(size & (size - 1)))
			return size;
	}
	return 0;
}
