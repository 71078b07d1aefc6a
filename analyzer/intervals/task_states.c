#include "analyzer/intervals/task_states.h"

#include <fnmatch.h>

#include "formats/tracepoint/trace_printer.h"

#define MOST_STATES 4096

const struct sleep_state unknown_sleep = { "", .may_be_idle = true };
const struct sleep_state preempted = { "R", .is_runnable = true };
const struct sleep_state exited = { "X", .is_dead = true };

/* The numbers have changed between kernels, and each one's format says how it spells them. */
static struct pp_error *spell_number(struct sleep_states *states, const struct capture *capture,
				     const struct perf_sample *sample, uint64_t number,
				     struct sleep_state *state)
{
	static const char since_4_14[] = "SDTtXZPI";
	const struct tracepoint *tracepoint = capture_tracepoint(capture, sample->event);
	auto_buffer struct buffer text = { 0 };

	if (!states->printer)
		TRY(trace_printer_create(&capture->tracepoints, &(struct trace_target){ 0 },
					 &states->printer));
	TRY(trace_printer_spell(states->printer, tracepoint,
				trace_field_find(&tracepoint->format, "prev_state"),
				&(struct trace_record){ sample_rare_fields(sample)->raw }, &text));
	memcpy(state->name, buffer_string(&text), MIN(text.size, sizeof(state->name) - 1));
	if (state->name[0] < 'A') {
		memset(state->name, 0, sizeof(state->name));
		state->name[0] =
			(char)((uint8_t)number ? since_4_14[__builtin_ctzll(number)] : 'R');
	}
	return buffer_check(&text);
}

struct pp_error *sleep_state_of(struct sleep_states *states, const struct capture *capture,
				const struct perf_sample *sample, struct trace_value value,
				const struct sleep_state **out)
{
	uint64_t key = value.kind == TRACE_TEXT ?
			       hash_bytes(value.bytes.data, value.bytes.size, 0) :
			       value.number;
	struct sleep_state *state;

	*out = id_table_get(&states->by_value, key);
	if (likely(*out))
		return NULL;
	*out = &unknown_sleep;
	if (states->by_value.all.count == MOST_STATES || value.kind == TRACE_ABSENT)
		return NULL;
	*out = state = arena_new(&states->arena, struct sleep_state);
	if (!state)
		return error_no_memory();
	if (value.kind != TRACE_TEXT)
		TRY(spell_number(states, capture, sample, value.number, state));
	else if (value.bytes.size)
		memcpy(state->name, value.bytes.data,
		       MIN(value.bytes.size, sizeof(state->name) - 1));
	state->is_runnable = state->name[0] == 'R';
	state->is_dead = strpbrk(state->name, "XZx");
	state->is_idle = strpbrk(state->name, "INP");
	state->may_be_idle = state->is_idle || state->name[0] == 'S';
	return id_table_add(&states->by_value, key, state);
}

void sleep_states_deinit(struct sleep_states *states)
{
	hash_table_deinit(&states->by_value.all);
	if (states->printer)
		trace_printer_destroy(states->printer);
	arena_deinit(&states->arena);
}

bool names_kernel_thread(const char *comm)
{
	static const char *const patterns[] = {
		"kthreadd",	 "kworker/*",  "ksoftirqd/*", "migration/*", "cpuhp/*",
		"watchdog/*",	 "watchdogd",  "rcu_*",	      "rcu[bco]*/*", "irq/*",
		"idle_inject/*", "kswapd*",    "kcompactd*",  "khugepaged",  "khungtaskd",
		"kauditd",	 "ksmd",       "kdamond*",    "jbd2/*",	     "xfsaild/*",
		"scsi_eh_*",	 "oom_reaper", "kdevtmpfs",   "hwrng",
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		if (patterns[i][0] == comm[0] && fnmatch(patterns[i], comm, 0) == 0)
			return true;
	}
	return false;
}
