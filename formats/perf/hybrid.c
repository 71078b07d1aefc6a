#include "formats/perf/hybrid.h"

#include "formats/base/text.h"

static bool names_core_pmu(const char *name)
{
	static const char *const prefixes[] = { "cpu_", "armv7_", "armv8_", "armv9_", "apple_" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (text_starts_with(name, prefixes[i]))
			return true;
	}
	return false;
}

bool event_put_kind(struct buffer *out, const struct perf_event *event)
{
	const char *open = strchr(event->name, '/'), *close = strrchr(event->name, '/');
	const struct perf_attr *attr = &event->attr;

	if (open != close && names_core_pmu(event->name)) {
		buffer_put(out, open + 1, (size_t)(close - open - 1));
		buffer_puts(out, close[1] && close[1] != ':' ? ":" : "");
		buffer_puts(out, close + 1);
		return true;
	}
	/* The upper half of a generic event's number picks the type of core. */
	if ((attr->type != EVENT_HARDWARE && attr->type != EVENT_HW_CACHE) || !(attr->config >> 32))
		return false;
	buffer_puts(out, event->name);
	return true;
}

/* How often @event has come so far, since one that was asked for twice makes two profiles. */
static struct pp_error *count_twins(struct hash_table *seen, struct perf_event *event,
				    uint64_t *out)
{
	uint64_t key =
		hash_combine(hash_string(event->name) + event->attr.type, event->attr.config);

	*out = (uintptr_t)hash_table_get(seen, key) + 1;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): never dereferenced */
	return hash_table_put(seen, key, (void *)(uintptr_t)*out);
}

struct pp_error *event_list_join_core_types(struct event_list *list, const bool *chosen)
{
	cleanup(hash_table_deinit) struct hash_table seen = { 0 }, firsts = { 0 };
	auto_buffer struct buffer kind = { 0 };

	vector_for_each(item, &list->all) {
		struct perf_event *event = *item, *first;
		uint64_t key;

		kind.size = 0;
		if ((chosen && !chosen[event->index]) || !event_put_kind(&kind, event))
			continue;
		TRY(count_twins(&seen, event, &key));
		key = hash_combine(hash_string(buffer_string(&kind)), key);
		first = hash_table_get(&firsts, key);
		event->counts_as = first ?: event;
		TRY(first ? event_set_name(list, first, buffer_string(&kind)) :
			    hash_table_put(&firsts, key, event));
	}
	return buffer_check(&kind);
}
