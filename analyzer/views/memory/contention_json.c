/* c2c report --json. docs/memory.md describes it. */
#include "analyzer/views/memory/contention_view.h"

static void put_counts(struct json *json, const char *key, const struct access_counts *counts)
{
	static const char *const names[ACCESS_COUNTS] = {
		[COUNT_RECORDS] = "records",
		[COUNT_LOCKED] = "locked",
		[COUNT_BLOCKED_BY_DATA] = "blocked_by_data",
		[COUNT_BLOCKED_BY_ADDRESS] = "blocked_by_address",
		[COUNT_NEITHER] = "neither_load_nor_store",
		[COUNT_LOADS] = "loads",
		[COUNT_LOADS_WITHOUT_ADDRESS] = "loads_without_address",
		[COUNT_LOAD_MISSES] = "load_misses",
		[COUNT_L1] = "l1",
		[COUNT_FILL_BUFFER] = "fill_buffer",
		[COUNT_L2] = "l2",
		[COUNT_LAST_CACHE] = "last_cache",
		[COUNT_LOCAL_HITM] = "local_hitm",
		[COUNT_REMOTE_CACHE] = "remote_cache",
		[COUNT_REMOTE_HITM] = "remote_hitm",
		[COUNT_LOCAL_RAM] = "local_ram",
		[COUNT_REMOTE_RAM] = "remote_ram",
		[COUNT_IO] = "io",
		[COUNT_UNCACHED_LOADS] = "uncached",
		[COUNT_LOCAL_PEER] = "local_peer",
		[COUNT_REMOTE_PEER] = "remote_peer",
		[COUNT_STORES] = "stores",
		[COUNT_STORES_WITHOUT_ADDRESS] = "stores_without_address",
		[COUNT_STORE_L1_HITS] = "store_l1_hits",
		[COUNT_STORE_L1_MISSES] = "store_l1_misses",
		[COUNT_STORES_WITHOUT_LEVEL] = "stores_without_level",
		[COUNT_UNCACHED_STORES] = "uncached_stores",
	};

	json_begin_object(json, key);
	for (size_t i = 0; i < ACCESS_COUNTS; i++) {
		if (names[i])
			json_uint(json, names[i], counts->of[i]);
	}
	json_end_object(json);
}

static void put_data(struct json *json, const struct data_name *name)
{
	if (!name->variable) {
		json_null(json, "data");
		return;
	}
	json_begin_object(json, "data");
	json_string(json, "name", name->variable->path);
	json_string(json, "variable", name->variable->variable);
	json_string(json, "type", name->variable->type);
	json_string(json, "dso", name->object->name);
	if (name->area && name->area->cpu != NO_CPU)
		json_uint(json, "cpu", name->area->cpu);
	if (name->is_inferred)
		json_bool(json, "inferred", true);
	json_end_object(json);
}

static void put_tally(struct json *json, const struct access_tally *tally)
{
	put_data(json, &tally->name);
	put_counts(json, "counts", &tally->counts);
	json_uint(json, "physical_addresses", tally->physical_count);
	json_begin_array(json, "memory_nodes");
	vector_for_each(node, &tally->memory_nodes)
		json_uint(json, NULL, *node);
	json_end_array(json);
}

static void put_latency(struct json *json, const char *key, struct latency_sum sum)
{
	if (sum.loads)
		json_uint(json, key, mean_latency(sum));
	else
		json_null(json, key);
}

static void put_site(struct json *json, const struct contention *contention,
		     const struct access_site *site)
{
	unsigned int keys = contention->options.site_keys;

	json_begin_object(json, NULL);
	json_uint(json, "offset", site->offset);
	if (keys & SITE_BY_PID)
		json_int(json, "pid", site->task->pid);
	if (keys & SITE_BY_TID) {
		json_int(json, "tid", site->task->tid);
		json_string(json, "comm", site->task->comm);
	}
	if (keys & SITE_BY_CODE) {
		json_address(json, "ip", site->ip);
		scope_put_json(json, "symbol", site_scope(contention, site), true,
			       contention->options.with_sources);
	}
	if (keys & SITE_BY_IMAGE)
		json_string(json, "dso", site->object ? site->object->name : NULL);
	put_tally(json, &site->tally);
	json_begin_object(json, "mean_latency");
	put_latency(json, "remote", site->remote);
	put_latency(json, "local", site->local);
	put_latency(json, "other", site->other);
	json_end_object(json);
	json_begin_array(json, "cpus");
	vector_for_each(use, &site->cpus)
		json_uint(json, NULL, use->cpu);
	json_end_array(json);
	json_end_object(json);
}

struct pp_error *put_contention_json(struct output *output, const struct contention *contention,
				     const struct contention_style *style)
{
	static const char *const measures[] = { "tot", "lcl", "rmt", "peer" };
	struct json json = json_begin_document(&output->text, 4);

	json_uint(&json, "line_size", contention->line_size);
	json_string(&json, "display", measures[contention->options.measure]);
	put_counts(&json, "counts", &contention->all);
	json_uint(&json, "shared_lines", contention->shared_line_count);
	put_counts(&json, "shared_counts", &contention->shared);
	json_begin_array(&json, "lines");
	for (size_t i = 0; !style->has_only_totals && i < contention->shown_count; i++) {
		const struct contended_line *line = contention->lines.items[i];

		json_begin_object(&json, NULL);
		json_address(&json, "address", line->addr);
		if (line->identity.owner == LINE_OF_PROCESS)
			json_int(&json, "pid", line->identity.pid);
		put_tally(&json, &line->tally);
		json_begin_array(&json, "sites");
		vector_for_each(site, &line->sites)
			put_site(&json, contention, *site);
		json_end_array(&json);
		json_end_object(&json);
		TRY(output_drain(output));
	}
	json_end_array(&json);
	json_end_object(&json);
	return NULL;
}
