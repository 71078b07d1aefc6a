/* A filter, a NUL, then a record that is judged as each kind of field. */
#include "formats/tracepoint/trace_filter.h"
#include "tests/fuzz/fuzz.h"

struct trial {
	struct trace_filter filter;
	struct bytes raw;
	const struct trace_field *field;
};

static enum truth judge(void *context, size_t index)
{
	const struct trial *trial = context;
	const struct comparison *comparison = &trial->filter.comparisons.items[index];

	if (comparison_misfit(comparison, trial->field))
		return TRUTH_UNKNOWN;
	return comparison_judge(comparison, trial->field,
				trace_field_read(trial->field, trial->raw), 8);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct trace_field fields[] = {
		{ "a", "int", .size = 4, TRACE_SIGNED },
		{ "a", "u64", .size = 8, TRACE_UNSIGNED },
		{ "a", "char", .kind = TRACE_TEXT },
		{ "a", "cpumask_t", .kind = TRACE_ARRAY, .big_endian = true },
		{ "a", "__word", .kind = TRACE_TEXT, .is_word = true },
	};
	auto_free char *text = strndup(size ? (const char *)data : "", size);
	struct trial trial = { 0 };

	if (text && succeeded(trace_filter_add(&trial.filter, text))) {
		trial.raw = bytes_from((struct bytes){ data, size }, strlen(text) + 1);
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
			trial.field = &fields[i];
			trace_filter_holds(&trial.filter, judge, &trial);
		}
	}
	trace_filter_deinit(&trial.filter);
	return 0;
}
