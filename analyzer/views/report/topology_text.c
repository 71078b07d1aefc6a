#include "analyzer/views/report/topology_text.h"

#include <inttypes.h>

static void end_line_with(struct buffer *out, const char *text)
{
	buffer_put_safe(out, text);
	buffer_putc(out, '\n');
}

static void put_siblings(struct buffer *out, const char *kind, const string_vector *lists)
{
	vector_for_each(list, lists) {
		buffer_printf(out, "# sibling %-7s : ", kind);
		end_line_with(out, *list);
	}
}

void put_topology_cpus(struct buffer *out, const struct topology *topology)
{
	put_siblings(out, "sockets", &topology->sockets);
	put_siblings(out, "dies", &topology->dies);
	put_siblings(out, "threads", &topology->cores);
	vector_for_each(cpu, &topology->cpus) {
		buffer_printf(out, "# CPU %td: Core ID %" PRId32, cpu - topology->cpus.items,
			      cpu->core);
		if (topology->dies.count)
			buffer_printf(out, ", Die ID %" PRId32, cpu->die);
		buffer_printf(out, ", Socket ID %" PRId32 "\n", cpu->socket);
	}
	if (topology->sockets.count && !topology->cpus.count)
		buffer_puts(out, "# Core ID and Socket ID information is not available\n");
	vector_for_each(node, &topology->nodes) {
		buffer_printf(out,
			      "# node%" PRIu32 " meminfo  : total = %" PRIu64 " kB, free = %" PRIu64
			      " kB\n# node%" PRIu32 " cpu list : ",
			      node->number, node->total_kib, node->free_kib, node->number);
		end_line_with(out, node->cpus);
	}
}

void put_topology_caches(struct buffer *out, const struct topology *topology)
{
	if (topology->caches.count)
		buffer_puts(out, "# CPU cache info:\n");
	vector_for_each(cache, &topology->caches) {
		buffer_printf(out, "#  L%" PRIu32 " ", cache->level);
		buffer_put_safe_padded(out, cache->type, -15);
		buffer_putc(out, ' ');
		buffer_put_safe_padded(out, cache->size, 8);
		buffer_puts(out, " [");
		buffer_put_safe(out, cache->cpus);
		buffer_puts(out, "]\n");
	}
}

void put_topology_memory(struct buffer *out, const struct topology *topology)
{
	if (topology->memory.count)
		buffer_printf(out, "# memory nodes (nr %zu, block size 0x%" PRIx64 "):\n",
			      topology->memory.count, topology->block_size);
	vector_for_each(node, &topology->memory) {
		const char *unit = "BKMG";
		uint64_t size = node->size;

		for (; size / 1024 > 1 && unit[1]; unit++)
			size /= 1024;
		buffer_printf(out, "#  %3" PRIu64 " [%" PRIu64 "%c]: %s\n", node->number, size,
			      *unit, node->blocks);
	}
	if (topology->core_types.count)
		buffer_puts(out, "# hybrid cpu system:\n");
	vector_for_each(type, &topology->core_types) {
		buffer_puts(out, "# ");
		buffer_put_safe(out, type->name);
		buffer_puts(out, " cpu list : ");
		end_line_with(out, type->cpus);
	}
}

static void put_lists(struct json *json, const char *name, const string_vector *lists)
{
	json_begin_array(json, name);
	vector_for_each(list, lists)
		json_string(json, NULL, *list);
	json_end_array(json);
}

static void put_id(struct json *json, const char *name, int32_t id)
{
	if (id < 0)
		json_null(json, name);
	else
		json_int(json, name, id);
}

static void put_memory_json(struct json *json, const struct topology *topology)
{
	json_begin_array(json, "nodes");
	vector_for_each(node, &topology->nodes) {
		json_begin_object(json, NULL);
		json_uint(json, "node", node->number);
		json_uint(json, "total_kib", node->total_kib);
		json_uint(json, "free_kib", node->free_kib);
		json_string(json, "cpus", node->cpus);
		json_end_object(json);
	}
	json_end_array(json);
	json_begin_array(json, "memory");
	vector_for_each(node, &topology->memory) {
		json_begin_object(json, NULL);
		json_uint(json, "node", node->number);
		json_uint(json, "bytes", node->size);
		json_string(json, "blocks", node->blocks);
		json_end_object(json);
	}
	json_end_array(json);
}

void put_topology_json(struct json *json, const struct topology *topology)
{
	json_begin_object(json, "topology");
	put_lists(json, "sockets", &topology->sockets);
	put_lists(json, "dies", &topology->dies);
	put_lists(json, "cores", &topology->cores);
	json_begin_array(json, "cpus");
	vector_for_each(cpu, &topology->cpus) {
		json_begin_object(json, NULL);
		put_id(json, "core", cpu->core);
		put_id(json, "die", cpu->die);
		put_id(json, "socket", cpu->socket);
		json_end_object(json);
	}
	json_end_array(json);
	json_begin_array(json, "caches");
	vector_for_each(cache, &topology->caches) {
		json_begin_object(json, NULL);
		json_uint(json, "level", cache->level);
		json_string(json, "type", cache->type);
		json_string(json, "size", cache->size);
		json_string(json, "cpus", cache->cpus);
		json_end_object(json);
	}
	json_end_array(json);
	json_begin_array(json, "core_types");
	vector_for_each(type, &topology->core_types) {
		json_begin_object(json, NULL);
		json_string(json, "name", type->name);
		json_string(json, "cpus", type->cpus);
		json_end_object(json);
	}
	json_end_array(json);
	put_memory_json(json, topology);
	json_end_object(json);
}
