/* What -D makes of a sample, and of the recorder's own records. */
#include <inttypes.h>

#include "analyzer/views/script/raw_dump.h"
#include "formats/perf/stat_records.h"

#define BRANCH_ENTRY_SIZE 24
#define ID_ENTRY_SIZE 32

static void put_numbered(struct buffer *out, size_t index, uint64_t addr)
{
	buffer_puts(out, "..... ");
	buffer_put_decimal(out, index, 2, ' ');
	buffer_puts(out, ": ");
	buffer_put_hex(out, addr, 16, '0');
}

static void put_chain(struct buffer *out, const struct perf_sample *sample)
{
	buffer_printf(out, "... FP chain: nr:%zu\n", sample->chain.size / 8);
	for (size_t i = 0; i < sample->chain.size / 8; i++) {
		put_numbered(out, i, load_u64(sample->chain.data + 8 * i, sample->big_endian));
		buffer_putc(out, '\n');
	}
}

static void put_branches(struct buffer *out, const struct perf_sample *sample)
{
	bool are_calls = event_has_call_stack_branches(sample->event);
	struct bytes entries = sample_rare_fields(sample)->branches;
	struct branch_entry entry;

	buffer_printf(out, "... branch %s: nr:%zu\n", are_calls ? "callstack" : "stack",
		      entries.size / BRANCH_ENTRY_SIZE + are_calls);
	for (size_t i = 0; sample_branch(sample, i, &entry); i++) {
		uint64_t flags =
			load_u64(entries.data + i * BRANCH_ENTRY_SIZE + 16, sample->big_endian);

		if (are_calls && !i) {
			put_numbered(out, 0, entry.to);
			buffer_putc(out, '\n');
		}
		put_numbered(out, i + are_calls, entry.from);
		if (!are_calls)
			buffer_printf(out, " -> %016" PRIx64 " %u cycles %c%c%c%c %" PRIx64 " %s",
				      entry.to, entry.cycles, entry.mispredicted ? 'M' : ' ',
				      entry.predicted ? 'P' : ' ', entry.aborted ? 'A' : ' ',
				      entry.in_transaction ? 'T' : ' ',
				      bit_field(flags, 33, 31, sample->big_endian),
				      branch_type_name(entry.type));
		buffer_putc(out, '\n');
	}
}

static void put_registers(struct buffer *out, const struct arch *arch,
			  const struct perf_sample *sample, bool of_user)
{
	const struct sampled_registers *registers =
		of_user ? &sample->rare.user_regs : &sample->rare.intr_regs;
	uint64_t mask =
		of_user ? sample->event->attr.user_regs_mask : sample->event->attr.intr_regs_mask;
	struct named_register named[64];
	size_t count = name_registers(arch, registers, mask, sample->big_endian, named);

	if (count)
		buffer_printf(out, "... %s regs: mask 0x%" PRIx64 " ABI %s-bit\n",
			      of_user ? "user" : "intr", mask,
			      registers->abi & REGS_32_BIT ? "32" : "64");
	for (size_t i = 0; i < count; i++)
		buffer_printf(out, ".... %-5s 0x%016" PRIx64 "\n", named[i].name, named[i].value);
}

static void put_counters(struct buffer *out, const struct perf_sample *sample)
{
	uint64_t format = sample->event->attr.read_format, id, value;
	size_t times = 8 * (size_t)__builtin_popcountll(format &
							(READ_TIME_ENABLED | READ_TIME_RUNNING)),
	       count = 0;
	struct bytes counters = sample->rare.counters;
	/* A group's times come before its counters, and a single counter's after its value. */
	struct cursor cursor = cursor_over(
		(struct bytes){ format & READ_GROUP ? counters.data - times : counters.data + 8,
				times },
		sample->big_endian);

	buffer_puts(out, "... sample_read:\n");
	if (format & READ_TIME_ENABLED)
		buffer_printf(out, "...... time enabled %016" PRIx64 "\n", cursor_u64(&cursor));
	if (format & READ_TIME_RUNNING)
		buffer_printf(out, "...... time running %016" PRIx64 "\n", cursor_u64(&cursor));
	while (sample_counter(sample, count, &id, &value))
		count++;
	if (format & READ_GROUP)
		buffer_printf(out, ".... group nr %zu\n", count);
	for (size_t i = 0; i < count && sample_counter(sample, i, &id, &value); i++) {
		buffer_printf(out, "..... id %016" PRIx64 ", value %016" PRIx64, id, value);
		if (format & READ_LOST)
			buffer_printf(
				out, ", lost %" PRIu64,
				load_u64(counters.data + (i + 1) * (counters.size / count) - 8,
					 sample->big_endian));
		buffer_putc(out, '\n');
	}
}

static void put_page_size(struct buffer *out, const char *kind, uint64_t size)
{
	buffer_printf(out, " .. %s page size:", kind);
	script_put_page_size(out, size);
	buffer_putc(out, '\n');
}

static void put_access(struct buffer *out, uint64_t type, const struct rare_sample_fields *rare)
{
	if (type & SAMPLE_WEIGHT_STRUCT)
		buffer_printf(out, "... weight: %" PRIu64 ",0x%x,0x%x\n", rare->weight,
			      rare->insn_latency, rare->stage_latency);
	else if (type & SAMPLE_WEIGHT)
		buffer_printf(out, "... weight: %" PRIu64 "\n", rare->weight);
	if (type & SAMPLE_DATA_SRC)
		buffer_printf(out, " . data_src: 0x%" PRIx64 "\n", rare->data_source);
	if (type & SAMPLE_PHYS_ADDR)
		buffer_printf(out, " .. phys_addr: 0x%" PRIx64 "\n", rare->phys_addr);
	if (type & SAMPLE_DATA_PAGE_SIZE)
		put_page_size(out, "data", rare->data_page_size);
	if (type & SAMPLE_CODE_PAGE_SIZE)
		put_page_size(out, "code", rare->code_page_size);
	if (type & SAMPLE_TRANSACTION)
		buffer_printf(out, "... transaction: %" PRIx64 "\n", rare->transaction);
}

void raw_dump_put_sample(struct buffer *out, const struct arch *arch, const struct record *record,
			 const struct perf_sample *sample)
{
	const struct rare_sample_fields *rare = sample_rare_fields(sample);
	uint64_t type = sample->event ? sample->event->attr.sample_type : 0;

	if (!sample->event) {
		buffer_puts(out, ": too short, or of no known event\n");
		return;
	}
	buffer_printf(out,
		      "(IP, 0x%x): %" PRId32 "/%" PRId32 ": %#" PRIx64 " period: %" PRIu64
		      " addr: %#" PRIx64 "\n",
		      record->misc, sample->pid, sample->tid, sample->ip, sample->period,
		      sample->addr);
	if (type & SAMPLE_CALLCHAIN)
		put_chain(out, sample);
	if (type & SAMPLE_BRANCH_STACK)
		put_branches(out, sample);
	if (type & SAMPLE_REGS_USER)
		put_registers(out, arch, sample, true);
	if (type & SAMPLE_REGS_INTR)
		put_registers(out, arch, sample, false);
	if (type & SAMPLE_STACK_USER)
		buffer_printf(out, "... ustack: size %zu, offset 0x%zx\n", rare->user_stack.size,
			      (size_t)(rare->user_stack.data - record->body.data));
	put_access(out, type, rare);
	if (type & SAMPLE_READ)
		put_counters(out, sample);
}

/* As in ": 0-3,8". */
static struct pp_error *put_cpus(struct buffer *out, struct bytes map, bool big_endian)
{
	auto_vector cpu_vector cpus = { 0 };

	TRY(decode_cpu_map(map, big_endian, &cpus));
	buffer_puts(out, ": ");
	for (size_t first = 0, last = 0; first < cpus.count; first = ++last) {
		while (last + 1 < cpus.count && cpus.items[last + 1] == cpus.items[last] + 1)
			last++;
		buffer_printf(out, "%s%" PRId32, first ? "," : "", cpus.items[first]);
		if (last > first)
			buffer_printf(out, "-%" PRId32, cpus.items[last]);
	}
	return NULL;
}

static void put_threads(struct buffer *out, const struct record *record)
{
	struct mapped_thread thread;
	size_t count = 0;

	while (decode_mapped_thread(record, count, &thread))
		count++;
	buffer_printf(out, " nr: %zu thread%s: ", count, count > 1 ? "s" : "");
	for (size_t i = 0; decode_mapped_thread(record, i, &thread); i++)
		buffer_printf(out, "%s%" PRId32, i ? ", " : "", thread.tid);
}

static void put_ids(struct buffer *out, struct cursor cursor)
{
	uint64_t count = cursor_u64(&cursor);

	buffer_printf(out, " nr: %" PRIu64, count);
	for (; count && cursor.left >= ID_ENTRY_SIZE; count--) {
		buffer_printf(out, "\n ... id: %" PRIu64, cursor_u64(&cursor));
		buffer_printf(out, "  idx: %" PRIu64, cursor_u64(&cursor));
		buffer_printf(out, "  cpu: %" PRId64, (int64_t)cursor_u64(&cursor));
		buffer_printf(out, "  tid: %" PRId64, (int64_t)cursor_u64(&cursor));
	}
}

static struct pp_error *put_update(struct buffer *out, const struct record *record)
{
	struct event_update_body update;

	if (!decode_event_update(record, &update))
		return NULL;
	buffer_printf(out, "\n... id:    %" PRIu64 "\n... ", update.id);
	if (update.kind == UPDATE_CPUS)
		return put_cpus(out, update.cpus, record->big_endian);
	if (update.text) {
		buffer_puts(out, update.kind == UPDATE_UNIT ? "unit:  " : "name:  ");
		buffer_put_safe(out, update.text);
	} else if (update.kind == UPDATE_SCALE) {
		buffer_printf(out, "scale: %f", update.scale);
	} else {
		buffer_puts(out, "unknown type");
	}
	return NULL;
}

static void put_counts(struct buffer *out, const struct record *record)
{
	struct stat_config_body config;
	struct stat_round_body round;
	struct stat_body stat;

	if (record->type == RECORD_STAT_CONFIG && decode_stat_config(record, &config))
		buffer_printf(out,
			      "\n... aggr_mode %" PRIu64
			      "\n... scale     %d\n... interval  %" PRIu64,
			      config.grouping, config.scales, config.interval_ms);
	else if (record->type == RECORD_STAT && decode_stat(record, &stat))
		buffer_printf(out,
			      "\n... id %" PRIu64 ", cpu %" PRId32 ", thread %" PRIu32
			      "\n... value %" PRIu64 ", enabled %" PRIu64 ", running %" PRIu64,
			      stat.id, (int32_t)stat.cpu, stat.thread_index, stat.reading.value,
			      stat.reading.enabled, stat.reading.running);
	else if (record->type == RECORD_STAT_ROUND && decode_stat_round(record, &round))
		buffer_printf(out, "\n... time %" PRIu64 ", type %s", round.time,
			      round.is_final ? "FINAL" : "INTERVAL");
}

static void put_clock_conversion(struct buffer *out, struct cursor cursor)
{
	/* The misspelling is perf's, and scripts look for it. */
	static const char *const names[] = { "Shift", "Muliplier", "Zero", "Cycles", "Mask" };

	for (size_t i = 0; i < ARRAY_SIZE(names) && cursor.left >= 8; i++)
		buffer_printf(out,
			      i == 4 ? "\n... Time %-10s %#" PRIx64 : "\n... Time %-10s %" PRIu64,
			      names[i], cursor_u64(&cursor));
	if (cursor.left >= 2) {
		buffer_printf(out, "\n... Cap Time Zero   %u", cursor_u8(&cursor));
		buffer_printf(out, "\n... Cap Time Short  %u", cursor_u8(&cursor));
	}
}

static void put_hardware_trace(struct buffer *out, struct cursor cursor)
{
	buffer_printf(out, " size: %#" PRIx64, cursor_u64(&cursor));
	buffer_printf(out, "  offset: %#" PRIx64, cursor_u64(&cursor));
	buffer_printf(out, "  ref: %#" PRIx64, cursor_u64(&cursor));
	buffer_printf(out, "  idx: %" PRIu32, cursor_u32(&cursor));
	buffer_printf(out, "  tid: %" PRId32, (int32_t)cursor_u32(&cursor));
	buffer_printf(out, "  cpu: %" PRId32, (int32_t)cursor_u32(&cursor));
}

struct pp_error *raw_dump_put_untimed(struct buffer *out, const struct record *record)
{
	struct cursor cursor = record_cursor(record);

	if (record->type == RECORD_ID_INDEX)
		put_ids(out, cursor);
	else if (record->type == RECORD_THREAD_MAP)
		put_threads(out, record);
	else if (record->type == RECORD_CPU_MAP)
		TRY(put_cpus(out, record->body, record->big_endian));
	else if (record->type == RECORD_EVENT_UPDATE)
		TRY(put_update(out, record));
	else if (record->type == RECORD_TIME_CONV)
		put_clock_conversion(out, cursor);
	else if (record->type == RECORD_AUXTRACE_INFO)
		buffer_printf(out, " type: %" PRIu32, cursor_u32(&cursor));
	else if (record->type == RECORD_AUXTRACE)
		put_hardware_trace(out, cursor);
	else
		put_counts(out, record);
	buffer_putc(out, '\n');
	return NULL;
}
