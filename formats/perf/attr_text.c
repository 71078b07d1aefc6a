/* An attribute in words. */
#include <inttypes.h>

#include "formats/perf/attr.h"

/* clang-format off */
static const char *const hardware_names[] = {
	"cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses",
	"bus-cycles", "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles",
};
static const char *const software_names[] = {
	"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations",
	"minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy",
	"bpf-output", "cgroup-switches",
};
static const char *const cache_names[] = {
	"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
};
static const char *const cache_outcomes[][2] = {
	{ "loads", "load-misses" }, { "stores", "store-misses" }, { "prefetches", "prefetch-misses" },
};
static const char *const flag_names[] = {
	"disabled", "inherit", "pinned", "exclusive", "exclude_user", "exclude_kernel",
	"exclude_hv", "exclude_idle", "mmap", "comm", "freq", "inherit_stat", "enable_on_exec",
	"task", "watermark", "precise_ip", NULL, "mmap_data", "sample_id_all", "exclude_host",
	"exclude_guest", "exclude_callchain_kernel", "exclude_callchain_user", "mmap2", "comm_exec",
	"use_clockid", "context_switch", "write_backward", "namespaces", "ksymbol", "bpf_event",
	"aux_output", "cgroup", "text_poke", "build_id", "inherit_thread", "remove_on_exec",
	"sigtrap", "defer_callchain", "defer_output",
};
static const char *const sample_field_names[] = {
	"IP", "TID", "TIME", "ADDR", "READ", "CALLCHAIN", "ID", "CPU", "PERIOD", "STREAM_ID", "RAW",
	"BRANCH_STACK", "REGS_USER", "STACK_USER", "WEIGHT", "DATA_SRC", "IDENTIFIER",
	"TRANSACTION", "REGS_INTR", "PHYS_ADDR", "AUX", "CGROUP", "DATA_PAGE_SIZE",
	"CODE_PAGE_SIZE", "WEIGHT_STRUCT", NULL,
};
static const char *const read_field_names[] = {
	"TOTAL_TIME_ENABLED", "TOTAL_TIME_RUNNING", "ID", "GROUP", "LOST", NULL,
};
static const char *const branch_filter_names[] = {
	"USER", "KERNEL", "HV", "ANY", "ANY_CALL", "ANY_RETURN", "IND_CALL", "ABORT_TX", "IN_TX",
	"NO_TX", "COND", "CALL_STACK", "IND_JUMP", "CALL", "NO_FLAGS", "NO_CYCLES", "TYPE_SAVE",
	"HW_INDEX", "PRIV_SAVE", "COUNTERS", NULL,
};
/* clang-format on */

static void put_modifiers(struct buffer *out, const struct perf_attr *attr)
{
	bool limits_modes = attr->flags & (BIT(ATTR_EXCLUDE_USER) | BIT(ATTR_EXCLUDE_KERNEL) |
					   BIT(ATTR_EXCLUDE_HV));
	bool guest_excluded_by_default = limits_modes || attr_precise_ip(attr);
	size_t bare_size = out->size;

	buffer_putc(out, ':');
	if (limits_modes) {
		buffer_fill(out, 'k', !attr_has(attr, ATTR_EXCLUDE_KERNEL));
		buffer_fill(out, 'u', !attr_has(attr, ATTR_EXCLUDE_USER));
		buffer_fill(out, 'h', !attr_has(attr, ATTR_EXCLUDE_HV));
	}
	buffer_fill(out, 'p', attr_precise_ip(attr));
	if (attr_has(attr, ATTR_EXCLUDE_HOST) ||
	    attr_has(attr, ATTR_EXCLUDE_GUEST) == guest_excluded_by_default) {
		buffer_fill(out, 'H', !attr_has(attr, ATTR_EXCLUDE_HOST));
		buffer_fill(out, 'G', !attr_has(attr, ATTR_EXCLUDE_GUEST));
	}
	if (out->size == bare_size + 1)
		out->size = bare_size;
}

void attr_put_name(struct buffer *out, const struct perf_attr *attr)
{
	uint32_t config = (uint32_t)attr->config; /* the upper half picks a hybrid CPU's PMU */
	uint32_t cache = config & 0xff, operation = config >> 8 & 0xff, missed = config >> 16;

	if (attr->type == EVENT_HARDWARE && config < ARRAY_SIZE(hardware_names))
		buffer_puts(out, hardware_names[config]);
	else if (attr->type == EVENT_SOFTWARE && attr->config < ARRAY_SIZE(software_names))
		buffer_puts(out, software_names[config]);
	else if (attr->type == EVENT_HW_CACHE && cache < ARRAY_SIZE(cache_names) &&
		 operation < ARRAY_SIZE(cache_outcomes) && missed < 2)
		buffer_printf(out, "%s-%s", cache_names[cache], cache_outcomes[operation][missed]);
	else if (attr->type == EVENT_RAW)
		buffer_printf(out, "raw 0x%" PRIx64, attr->config);
	else if (attr->type == EVENT_BREAKPOINT)
		buffer_printf(out, "mem:0x%" PRIx64, attr->config1);
	else if (attr->type == EVENT_TRACEPOINT)
		buffer_printf(out, "tracepoint-%" PRIu64, attr->config);
	else
		buffer_printf(out, "pmu%" PRIu32 "/config=0x%" PRIx64 "/", attr->type,
			      attr->config);
	if (attr->type <= EVENT_RAW && attr->type != EVENT_TRACEPOINT)
		put_modifiers(out, attr);
}

struct description {
	void (*visit)(void *context, const char *name, const char *value);
	void *context;
};

static void describe_number(const struct description *to, const char *name, uint64_t value,
			    bool in_hex)
{
	auto_buffer struct buffer text = { 0 };

	if (!value)
		return;
	buffer_printf(&text, in_hex ? "%#" PRIx64 : "%" PRIu64, value);
	to->visit(to->context, name, buffer_string(&text));
}

static void describe_bits(const struct description *to, const char *name, uint64_t bits,
			  const char *const *bit_names)
{
	auto_buffer struct buffer text = { 0 };

	for (unsigned int bit = 0; bit_names[bit]; bit++) {
		if (bits >> bit & 1)
			buffer_printf(&text, "%s%s", text.size ? "|" : "", bit_names[bit]);
	}
	if (text.size)
		to->visit(to->context, name, buffer_string(&text));
}

void attr_describe(const struct perf_attr *attr,
		   void (*visit)(void *context, const char *name, const char *value), void *context)
{
	const struct description to = { visit, context };

	describe_number(&to, "type", attr->type, false);
	describe_number(&to, "size", attr->size, false);
	describe_number(&to, "config", attr->config, true);
	describe_number(&to, "{ sample_period, sample_freq }", attr->period, false);
	describe_bits(&to, "sample_type", attr->sample_type, sample_field_names);
	describe_bits(&to, "read_format", attr->read_format, read_field_names);
	for (unsigned int bit = 0; bit < ARRAY_SIZE(flag_names); bit++) {
		if (flag_names[bit])
			describe_number(&to, flag_names[bit],
					bit == ATTR_PRECISE_IP ? attr_precise_ip(attr) :
								 attr->flags >> bit & 1,
					false);
	}
	describe_number(&to, "{ wakeup_events, wakeup_watermark }", attr->wakeup, false);
	describe_number(&to, "bp_type", attr->breakpoint_type, false);
	describe_number(&to, "{ bp_addr, config1 }", attr->config1, true);
	describe_number(&to, "{ bp_len, config2 }", attr->config2, true);
	describe_bits(&to, "branch_sample_type", attr->branch_sample_type, branch_filter_names);
	describe_number(&to, "sample_regs_user", attr->user_regs_mask, true);
	describe_number(&to, "sample_stack_user", attr->user_stack_size, false);
	describe_number(&to, "clockid", attr->clock_id, false);
	describe_number(&to, "sample_regs_intr", attr->intr_regs_mask, true);
	describe_number(&to, "aux_watermark", attr->aux_watermark, false);
	describe_number(&to, "sample_max_stack", attr->max_stack, false);
	describe_number(&to, "aux_sample_size", attr->aux_sample_size, false);
	describe_number(&to, "config3", attr->config3, true);
}
