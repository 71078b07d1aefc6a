#include "analyzer/latency/latency_keys.h"

#include "analyzer/intervals/interval_keys.h"
#include "analyzer/profile/field_keys.h"

static const struct {
	const char *name_heading;
	const char *keys[4];
} defaults[INTERVAL_KIND_COUNT] = {
	[INTERVAL_BLOCKED] = { "State", { "comm", "name", "waker" } },
	[INTERVAL_RUNNABLE] = { "CPU held by", { "comm", "name" } },
	[INTERVAL_SYSCALL] = { "System call", { "name" } },
	[INTERVAL_BLOCK] = { "Device and operation", { "name" } },
	[INTERVAL_LOCK] = { "Lock and caller", { "name" } },
	[INTERVAL_IRQ] = { "Handler", { "name" } },
	[INTERVAL_SOFTIRQ] = { "Action", { "name" } },
	[INTERVAL_WORK] = { "Function", { "name" } },
	[INTERVAL_FUNCTION] = { "Function", { "name" } },
	[INTERVAL_CUSTOM] = { "Event", { "comm", "name" } },
};

static struct pp_error *find_key(struct latency *latency, enum interval_kind kind, const char *name,
				 const struct sort_key **out)
{
	struct pp_error *error;
	struct sort_key *own;

	TRY(interval_key_make(&latency->namer, name, &own));
	*out = own;
	if (own && text_equal(name, "name"))
		own->heading = defaults[kind].name_heading;
	if (own)
		return NULL;
	error = sort_key_choose(latency->namer.analysis,
				(struct event_subset){ latency->namer.analysis->capture }, name,
				&latency->arena, out);
	if (error) {
		struct pp_error *longer = error_new(
			error->code, "%s; intervals also have name, waker, caller, error and key",
			error->message);

		error_free(error);
		return longer;
	}
	if (key_needs_branches(*out))
		return error_new(PP_EUSAGE, "--sort %s is of branches, and intervals have none",
				 (*out)->name);
	return NULL;
}

static struct pp_error *add_key(struct latency *latency, struct latency_table *table,
				const char *name)
{
	const struct sort_key *key;

	TRY(find_key(latency, table->kind, name, &key));
	for (size_t i = 0; i < table->key_count; i++) {
		if (text_equal(table->keys[i]->name, key->name))
			return NULL;
	}
	if (table->key_count == MOST_LATENCY_KEYS)
		return error_new(PP_EUSAGE, "--sort takes at most %d keys", MOST_LATENCY_KEYS);
	table->keys[table->key_count++] = key;
	return NULL;
}

struct pp_error *latency_choose_keys(struct latency *latency, const string_vector *names,
				     struct latency_table *table)
{
	if (!names->count || names->items[0][0] == '+') {
		for (const char *const *name = defaults[table->kind].keys; *name; name++)
			TRY(add_key(latency, table, *name));
	}
	vector_for_each(name, names)
		TRY(add_key(latency, table, *name + (**name == '+')));
	return NULL;
}

bool latency_table_needs_chains(const struct latency_table *table)
{
	bool needs = table->kind == INTERVAL_LOCK;

	for (size_t i = 0; i < table->key_count; i++)
		needs |= text_equal(table->keys[i]->name, "caller");
	return needs;
}

bool latency_table_names_code(const struct latency_table *table)
{
	bool names = table->kind == INTERVAL_WORK || table->kind == INTERVAL_FUNCTION;

	for (size_t i = 0; i < table->key_count; i++)
		names |= key_is_of_scope(table->keys[i]);
	return names || latency_table_needs_chains(table);
}
