#include "analyzer/intervals/interval_keys.h"

#include "formats/base/threads/lock.h"

/* Putting nothing means that the interval has no such thing. */
typedef struct pp_error *key_reader(struct interval_namer *namer, const struct interval *interval,
				    const struct sample *sample, struct buffer *out);

struct interval_key {
	struct sort_key key;
	key_reader *read;
};

static struct pp_error *put_waker(struct interval_namer *namer, const struct interval *interval,
				  const struct sample *sample, struct buffer *out)
{
	const struct task *waker;

	(void)sample;
	TRY(interval_peer_task(namer->analysis, &interval->waker, &waker));
	buffer_puts(out, waker ? waker->comm : "");
	return NULL;
}

static struct pp_error *put_caller(struct interval_namer *namer, const struct interval *interval,
				   const struct sample *sample, struct buffer *out)
{
	const struct frame *caller;

	(void)interval;
	TRY(interval_caller(namer, sample, &caller));
	if (caller)
		caller_put(out, caller);
	return NULL;
}

static struct pp_error *put_error(struct interval_namer *namer, const struct interval *interval,
				  const struct sample *sample, struct buffer *out)
{
	(void)sample;
	if (interval_failed(interval))
		error_put_name(out, namer->analysis->arch, interval->result);
	return NULL;
}

static struct pp_error *put_key(struct interval_namer *namer, const struct interval *interval,
				const struct sample *sample, struct buffer *out)
{
	(void)namer, (void)sample;
	buffer_puts(out, interval->kind == INTERVAL_CUSTOM ? interval->text : "");
	return NULL;
}

static struct pp_error *read_value(const struct sort_key *key, const struct sample *sample,
				   struct key_value *out, struct buffer *text)
{
	struct interval_namer *namer = (struct interval_namer *)key->context;
	size_t before = text->size;
	hold_lock(&namer->lock);

	if (sample->detail.size == sizeof(struct interval))
		TRY(((const struct interval_key *)key)
			    ->read(namer, (const struct interval *)sample->detail.data, sample,
				   text));
	out->is_absent = text->size == before;
	return NULL;
}

static const struct interval_key keys[] = {
	{ { "name", "Name" }, interval_put_name },
	{ { "waker", "Woken by" }, put_waker },
	{ { "caller", "Caller" }, put_caller },
	{ { "error", "Error" }, put_error },
	{ { "key", "Key" }, put_key },
};

const char *interval_key_name(size_t index)
{
	return index < ARRAY_SIZE(keys) ? keys[index].key.name : NULL;
}

struct pp_error *interval_key_make(struct interval_namer *namer, const char *name,
				   struct sort_key **out)
{
	*out = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (!text_equal(name, keys[i].key.name))
			continue;
		*out = arena_copy(&namer->texts.arena, &keys[i], sizeof(keys[i]));
		if (!*out)
			return error_no_memory();
		(*out)->format = &key_as_text;
		(*out)->of_sample = read_value;
		(*out)->context = namer;
		namer->needs_chains |=
			keys[i].read == put_caller || keys[i].read == interval_put_name;
	}
	return NULL;
}
