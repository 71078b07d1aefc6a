#include "analyzer/latency/latency_keys.h"

#include "analyzer/profile/field_keys.h"

static const struct interval *interval_of(const struct sample *sample)
{
	return (const struct interval *)sample->detail.data;
}

static struct interval_namer *namer_of(const struct sort_key *key)
{
	return (struct interval_namer *)key->context;
}

static struct pp_error *get_name(const struct sort_key *key, const struct sample *sample,
				 struct key_value *out, struct buffer *text)
{
	(void)out;
	return interval_put_name(namer_of(key), interval_of(sample), sample, text);
}

static struct pp_error *get_waker(const struct sort_key *key, const struct sample *sample,
				  struct key_value *out, struct buffer *text)
{
	const struct task *waker;

	TRY(interval_peer_task(namer_of(key)->analysis, &interval_of(sample)->waker, &waker));
	out->is_absent = !waker;
	buffer_puts(text, waker ? waker->comm : "");
	return NULL;
}

static struct pp_error *get_caller(const struct sort_key *key, const struct sample *sample,
				   struct key_value *out, struct buffer *text)
{
	const struct frame *caller;

	TRY(interval_caller(namer_of(key), sample, &caller));
	out->is_absent = !caller;
	if (caller)
		caller_put(text, caller);
	return NULL;
}

static struct pp_error *get_error(const struct sort_key *key, const struct sample *sample,
				  struct key_value *out, struct buffer *text)
{
	out->is_absent = !interval_failed(interval_of(sample));
	if (!out->is_absent)
		error_put_name(text, namer_of(key)->analysis->arch, interval_of(sample)->result);
	return NULL;
}

static struct pp_error *get_key(const struct sort_key *key, const struct sample *sample,
				struct key_value *out, struct buffer *text)
{
	(void)key;
	out->is_absent =
		interval_of(sample)->kind != INTERVAL_CUSTOM || !*interval_of(sample)->text;
	buffer_puts(text, out->is_absent ? "" : interval_of(sample)->text);
	return NULL;
}

static const struct sort_key own_keys[] = {
	{ "name", "Name", &key_as_text, .of_sample = get_name },
	{ "waker", "Woken by", &key_as_text, .of_sample = get_waker },
	{ "caller", "Caller", &key_as_text, .of_sample = get_caller },
	{ "error", "Error", &key_as_text, .of_sample = get_error },
	{ "key", "Key", &key_as_text, .of_sample = get_key },
};

/* A set for each kind, since the heading of a name says what it is. */
struct latency_keys {
	struct sort_key of_kind[INTERVAL_KIND_COUNT][ARRAY_SIZE(own_keys)];
};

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

const char *latency_key_name(size_t index)
{
	return index < ARRAY_SIZE(own_keys) ? own_keys[index].name : NULL;
}

static struct pp_error *find_key(struct latency *latency, enum interval_kind kind, const char *name,
				 const struct sort_key **out)
{
	struct pp_error *error;

	for (size_t i = 0; i < ARRAY_SIZE(own_keys); i++) {
		struct sort_key *key = &latency->own_keys->of_kind[kind][i];

		if (!text_equal(name, own_keys[i].name))
			continue;
		*key = own_keys[i];
		key->context = &latency->namer;
		key->heading = i ? key->heading : defaults[kind].name_heading;
		*out = key;
		return NULL;
	}
	error = sort_key_choose(latency->namer.analysis,
				(struct event_subset){ latency->namer.analysis->capture }, name,
				&latency->arena, out);
	if (error)
		return error_wrap(error, "besides name, waker, caller, error and key");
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
	latency->own_keys = latency->own_keys ?: arena_new(&latency->arena, struct latency_keys);
	if (!latency->own_keys)
		return error_no_memory();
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
		needs |= table->keys[i]->of_sample == get_caller;
	return needs;
}

bool latency_table_names_code(const struct latency_table *table)
{
	bool names = table->kind == INTERVAL_WORK || table->kind == INTERVAL_FUNCTION;

	for (size_t i = 0; i < table->key_count; i++)
		names |= key_is_of_scope(table->keys[i]);
	return names || latency_table_needs_chains(table);
}
