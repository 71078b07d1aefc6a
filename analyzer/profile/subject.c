#include "analyzer/profile/subject.h"

struct key_value key_value_of(const struct sort_key *key, const struct subject *subject)
{
	if (key_is_of_scope(key))
		return (key->of_code ?: key->of_source)(
			key->traits & KEY_OF_TARGET ? subject->target : subject->scope);
	if (key->of_comm)
		return key->of_comm(subject->task->comm);
	if (key->of_thread)
		return key->of_thread(subject->task);
	return key->of_branch ? key->of_branch(subject->branch) :
				sample_value(subject->values, key);
}

void key_identity(const struct sort_key *key, const struct subject *subject,
		  uint64_t identity[IDENTITY_SIZE])
{
	struct key_value value = key_value_of(key, subject);

	identity[0] = value.is_absent;
	identity[1] = (uintptr_t)value.text;
	identity[2] = value.number;
	if (value.function)
		scope_identity(value.function, identity);
}

int key_compare(const struct sort_key *key, const struct subject *a, const struct subject *b)
{
	return key_value_compare(key, key_value_of(key, a), key_value_of(key, b));
}

static struct key_value shown_value(const struct sort_key *key, const struct subject *subject)
{
	struct key_value value = key_value_of(key, subject);

	if (key->traits & KEY_IS_SUMMED)
		value.number *= subject->samples;
	return value;
}

void key_put_text(struct buffer *out, const struct sort_key *key, const struct subject *subject)
{
	struct key_value value = shown_value(key, subject);

	if (value.is_absent)
		buffer_puts(out, "N/A");
	else
		key->format->put_text(out, value);
}

void key_put_json(struct json *json, const struct sort_key *key, const struct subject *subject)
{
	struct key_value value = shown_value(key, subject);
	auto_buffer struct buffer text = { 0 };

	if (value.is_absent) {
		json_null(json, key->name);
	} else if (key->format->put_json) {
		key->format->put_json(json, key->name, value);
	} else {
		key->format->put_text(&text, value);
		json_string(json, key->name, buffer_string(&text));
		json->out->failed |= text.failed;
	}
}
