/* The capture builder's events and records. Constants are the kernel's own. */
#include <linux/perf_event.h>

#include "tests/support/capture_parts.h"

#define FIRST_USER_RECORD 64
#define BRANCH_HW_INDEX BIT(17)
#define BRANCH_COUNTERS BIT(19)

/* clang-format off */
static const struct named_value sample_bits[] = {
	{ "ip", BIT(0) }, { "tid", BIT(1) }, { "time", BIT(2) }, { "addr", BIT(3) },
	{ "read", BIT(4) }, { "callchain", BIT(5) }, { "id", BIT(6) }, { "cpu", BIT(7) },
	{ "period", BIT(8) }, { "stream_id", BIT(9) }, { "raw", BIT(10) }, { "branch_stack", BIT(11) },
	{ "regs_user", BIT(12) }, { "stack_user", BIT(13) }, { "weight", BIT(14) },
	{ "data_src", BIT(15) }, { "identifier", BIT(16) }, { "transaction", BIT(17) },
	{ "regs_intr", BIT(18) }, { "phys_addr", BIT(19) }, { "aux", BIT(20) }, { "cgroup", BIT(21) },
	{ "data_page_size", BIT(22) }, { "code_page_size", BIT(23) }, { "weight_struct", BIT(24) },
	{ 0 }
};

static const struct named_value read_bits[] = {
	{ "enabled", 1 }, { "running", 2 }, { "id", 4 }, { "group", 8 }, { "lost", 16 }, { 0 }
};

static const struct named_value attr_bits[] = {
	{ "disabled", BIT(0) }, { "inherit", BIT(1) }, { "exclude_user", BIT(4) },
	{ "exclude_kernel", BIT(5) }, { "exclude_hv", BIT(6) }, { "exclude_idle", BIT(7) },
	{ "mmap", BIT(8) }, { "comm", BIT(9) }, { "task", BIT(13) }, { "mmap_data", BIT(17) },
	{ "exclude_host", BIT(19) }, { "exclude_guest", BIT(20) },
	{ "exclude_callchain_kernel", BIT(21) }, { "exclude_callchain_user", BIT(22) },
	{ "mmap2", BIT(23) }, { "comm_exec", BIT(24) }, { "use_clockid", BIT(25) },
	{ "context_switch", BIT(26) }, { "write_backward", BIT(27) }, { "ksymbol", BIT(29) },
	{ "build_id", BIT(34) }, { "defer_callchain", BIT(38) }, { 0 }
};

static const struct named_value modes[] = {
	{ "unknown", 0 }, { "kernel", 1 }, { "user", 2 }, { "hypervisor", 3 },
	{ "guest_kernel", 4 }, { "guest_user", 5 }, { 0 }
};
/* clang-format on */

/*
 * A field is KEY:FORM or KEY:FORM=DEFAULT. FORM is a width in bytes, s (a padded string), l (a list
 * of u64), n (the same after its count), x (bytes), c (the clock) or i (a file's identity). @flag
 * sets @flag_bit in misc.
 */
static const struct record_form {
	const char *keyword;
	uint32_t type;
	const char *fields, *flag;
	unsigned int flag_bit;
} record_forms[] = {
	{ "mmap", 1, "pid:4 tid:4 start:8 len:8 pgoff:8 path:s", "data", 13 },
	{ "lost", 2, "id:8=1 lost:8" },
	{ "comm", 3, "pid:4 tid:4 name:s", "exec", 13 },
	{ "exit", 4, "pid:4 ppid:4 tid:4 ptid:4 time:c" },
	{ "throttle", 5, "time:c id:8=1 stream_id:8" },
	{ "unthrottle", 6, "time:c id:8=1 stream_id:8" },
	{ "fork", 7, "pid:4 ppid:4 tid:4 ptid:4 time:c", "exec", 13 },
	{ "read", 8, "pid:4 tid:4 values:l" },
	{ "mmap2", 10, "pid:4 tid:4 start:8 len:8 pgoff:8 identity:i prot:4=5 flags:4=2 path:s",
	  "data", 13 },
	{ "aux", 11, "offset:8 size:8 flags:8" },
	{ "itrace_start", 12, "pid:4 tid:4" },
	{ "lost_samples", 13, "lost:8", "filtered", 15 },
	{ "switch", 14, "", "out", 13 },
	{ "switch_cpu_wide", 15, "other_pid:4 other_tid:4", "out", 13 },
	{ "namespaces", 16, "pid:4 tid:4 count:8 links:l" },
	{ "ksymbol", 17, "addr:8 len:4 type:2=1 unregister:2 name:s" },
	{ "bpf_event", 18, "type:2=1 flags:2 program:4 tag:8" },
	{ "cgroup", 19, "cgroup:8 path:s" },
	{ "text_poke", 20, "addr:8 old_len:2 new_len:2 bytes:x" },
	{ "aux_output_hw_id", 21, "hw_id:8" },
	{ "callchain_deferred", 22, "cookie:8 chain:n" },
	{ "round", 68, "" },
	{ "id_index", 69, "count:8 entries:l" },
	{ "auxtrace_info", 70, "type:4 reserved:4 values:l" },
	{ "auxtrace", 71, "size:8 offset:8 reference:8 index:4 tid:4 cpu:4 reserved:4" },
	{ "event_update", 78, "type:8=2 id:8=1 name:s" },
	{ "time_conv", 79, "shift:8 mult:8 zero:8" },
	{ "finished_init", 82, "" },
	{ "record", 0, "words:l data:x" },
};

/* What a sample and a record's trailer have in common. */
struct origin {
	const struct built_event *event;
	uint64_t pid, tid, time, id, cpu;
};

/* A big-endian compiler fills a word's bit-fields from the top. */
static uint64_t bit_field(bool big_endian, unsigned int first, unsigned int width, uint64_t value)
{
	return (value & (BIT(width) - 1)) << (big_endian ? 64 - first - width : first);
}

static uint64_t attr_flags(struct capture_builder *builder, uint64_t implied)
{
	struct recipe *recipe = &builder->recipe;
	uint64_t flags = recipe_names(recipe, "flags", attr_bits, "exclude_guest") | implied;
	uint64_t word = bit_field(builder->big_endian, 15, 2, recipe_number(recipe, "precise", 0));

	for (unsigned int bit = 0; bit < 64; bit++)
		word |= bit_field(builder->big_endian, bit, 1, flags >> bit);
	return word;
}

static struct bytes make_attr(struct capture_builder *builder, const struct built_event *event)
{
	struct packer attr = { .big_endian = builder->big_endian };
	struct recipe *recipe = &builder->recipe;
	uint64_t frequency = recipe_number(recipe, "freq", 0);
	void *copy;

	buffer_fill(&attr.out, 0, MAX(builder->attr_size, 128));
	pack_at(&attr, 0, 4, recipe_number(recipe, "type", PERF_TYPE_SOFTWARE));
	pack_at(&attr, 4, 4, builder->attr_size);
	pack_at(&attr, 8, 8, recipe_number(recipe, "config", 0));
	pack_at(&attr, 16, 8, frequency ?: event->period);
	pack_at(&attr, 24, 8, event->sample_type);
	pack_at(&attr, 32, 8, recipe_names(recipe, "read", read_bits, ""));
	pack_at(&attr, 40, 8,
		attr_flags(builder,
			   (frequency ? BIT(10) : 0) | (event->sample_id_all ? BIT(18) : 0)));
	pack_at(&attr, 56, 8, recipe_number(recipe, "config1", 0));
	pack_at(&attr, 72, 8, event->branch_type);
	pack_at(&attr, 80, 8, event->regs_user);
	pack_at(&attr, 88, 4, recipe_number(recipe, "stack_size", 0));
	pack_at(&attr, 92, 4, recipe_number(recipe, "clockid", 0));
	pack_at(&attr, 96, 8, event->regs_intr);
	pack_at(&attr, 108, 2, recipe_number(recipe, "max_stack", 0));
	if (builder->attr_size > 128)
		memset(attr.out.data + 128, (int)recipe_number(recipe, "tail", 0),
		       builder->attr_size - 128);
	copy = must_have(arena_copy(&recipe->arena, attr.out.data, builder->attr_size));
	buffer_deinit(&attr.out);
	return (struct bytes){ copy, builder->attr_size };
}

void built_add_event(struct capture_builder *builder)
{
	struct recipe *recipe = &builder->recipe;
	struct built_event event = {
		.name = must_have(
			arena_strdup(&recipe->arena, recipe_text(recipe, "name", "cpu-clock"))),
		.ids = recipe_numbers(recipe, "ids"),
		.sample_type = recipe_names(recipe, "sample", sample_bits,
					    "identifier,ip,tid,time,cpu,period,callchain"),
		.branch_type = recipe_number(recipe, "branch_type", 0),
		.regs_user = recipe_number(recipe, "regs_user", 0),
		.regs_intr = recipe_number(recipe, "regs_intr", 0),
		.period = recipe_number(recipe, "period", 1000),
		.sample_id_all = recipe_number(recipe, "sample_id_all", 1),
	};

	if (!event.ids.count)
		event.ids.items[event.ids.count++] = builder->events.count + 1;
	event.ids.items = must_have(
		arena_copy(&recipe->arena, event.ids.items, event.ids.count * sizeof(uint64_t)));
	event.attr = make_attr(builder, &event);
	must(vector_push(&builder->events, event));
}

void built_begin_record(struct packer *packer, uint64_t type, uint64_t misc)
{
	pack(packer, 4, type);
	pack(packer, 2, misc);
	pack(packer, 2, 0);
}

void built_end_record(struct packer *packer, size_t start)
{
	if (packer->out.size - start > UINT16_MAX)
		must(error_new(PP_ELIMIT, "a built record is longer than 65535 bytes"));
	pack_at(packer, start + 6, 2, packer->out.size - start);
}

uint64_t built_mode(struct recipe *recipe, const char *fallback)
{
	return recipe_names(recipe, "mode", modes, fallback) | recipe_number(recipe, "misc", 0);
}

static struct origin read_origin(struct capture_builder *builder)
{
	struct recipe *recipe = &builder->recipe;
	uint64_t index = recipe_number(recipe, "event", 0);
	struct origin origin;

	if (index >= builder->events.count)
		recipe_fail(recipe, "no such event; an 'event' line must come first");
	origin.event = &builder->events.items[index];
	origin.pid = recipe_number(recipe, "pid", 1);
	origin.tid = recipe_number(recipe, "tid", origin.pid);
	origin.time = recipe_number(recipe, "time", builder->clock + 1000);
	origin.id = recipe_number(recipe, "id", origin.event->ids.items[0]);
	origin.cpu = recipe_number(recipe, "cpu", 0);
	if (origin.time && origin.time != UINT64_MAX)
		builder->clock = origin.time;
	return origin;
}

static void pack_if(struct packer *out, uint64_t condition, size_t width, uint64_t value)
{
	if (condition)
		pack(out, width, value);
}

static void pack_numbers(struct packer *out, struct numbers numbers, size_t width)
{
	for (size_t i = 0; i < numbers.count; i++)
		pack(out, width, numbers.items[i]);
}

static void put_origin(struct capture_builder *builder, const struct origin *origin, bool is_sample)
{
	uint64_t type = origin->event->sample_type;
	struct packer *out = &builder->record;

	pack_if(out, type & PERF_SAMPLE_TID, 4, origin->pid);
	pack_if(out, type & PERF_SAMPLE_TID, 4, origin->tid);
	pack_if(out, type & PERF_SAMPLE_TIME, 8, origin->time);
	if (is_sample && type & PERF_SAMPLE_ADDR)
		pack(out, 8, recipe_number(&builder->recipe, "addr", 0));
	pack_if(out, type & PERF_SAMPLE_ID, 8, origin->id);
	if (type & PERF_SAMPLE_STREAM_ID)
		pack(out, 8, recipe_number(&builder->recipe, "stream_id", origin->id));
	pack_if(out, type & PERF_SAMPLE_CPU, 4, origin->cpu);
	pack_if(out, type & PERF_SAMPLE_CPU, 4, 0);
}

/* Threes of from, to and flags. The flags are given in little-endian layout. */
static void put_branches(struct capture_builder *builder, uint64_t branch_type)
{
	static const unsigned int widths[] = { 1, 1, 1, 1, 16, 4, 2, 4, 3 };
	struct numbers words = recipe_numbers(&builder->recipe, "branches");
	struct packer *out = &builder->record;

	pack(out, 8, words.count / 3);
	pack_if(out, branch_type & BRANCH_HW_INDEX, 8, 0);
	for (size_t i = 0; i + 3 <= words.count; i += 3) {
		uint64_t flags = 0;

		for (unsigned int n = 0, first = 0; n < ARRAY_SIZE(widths); first += widths[n++])
			flags |= bit_field(out->big_endian, first, widths[n],
					   words.items[i + 2] >> first);
		pack(out, 8, words.items[i]);
		pack(out, 8, words.items[i + 1]);
		pack(out, 8, flags);
	}
	if (recipe_number(&builder->recipe, "branch_counters", branch_type & BRANCH_COUNTERS))
		buffer_fill(&out->out, 1, words.count / 3 * 8);
}

/* Registers that are not listed are zero. More than the mask has are written too. */
static void put_registers(struct capture_builder *builder, const char *key, uint64_t mask)
{
	struct numbers values = recipe_numbers(&builder->recipe, key);

	pack(&builder->record, 8,
	     values.count ? recipe_number(&builder->recipe, "abi", builder->word_size / 4) : 0);
	pack_numbers(&builder->record, values, 8);
	for (size_t i = values.count; i && i < (size_t)__builtin_popcountll(mask); i++)
		pack(&builder->record, 8, 0);
}

/* A size of @width bytes, then the words and bytes that it counts, padded. Returns the size. */
static size_t put_sized(struct capture_builder *builder, size_t width, const char *words_key,
			const char *bytes_key)
{
	struct packer *out = &builder->record;
	size_t start = out->out.size, size;

	pack(out, width, 0);
	pack_numbers(out, recipe_numbers(&builder->recipe, words_key), builder->word_size);
	pack_bytes(out, recipe_bytes(&builder->recipe, bytes_key));
	pack_padding(out, 0, 8);
	size = out->out.size - start - width;
	pack_at(out, start, width, size);
	return size;
}

static void put_number(struct capture_builder *builder, uint64_t is_wanted, const char *key)
{
	if (is_wanted)
		pack(&builder->record, 8, recipe_number(&builder->recipe, key, 0));
}

static void put_sample_tail(struct capture_builder *builder, const struct built_event *event)
{
	uint64_t type = event->sample_type;

	if (type & PERF_SAMPLE_RAW)
		put_sized(builder, 4, "raw_words", "raw");
	if (type & PERF_SAMPLE_BRANCH_STACK)
		put_branches(builder, event->branch_type);
	if (type & PERF_SAMPLE_REGS_USER)
		put_registers(builder, "regs", event->regs_user);
	if (type & PERF_SAMPLE_STACK_USER) {
		size_t size = put_sized(builder, 8, "stack_words", "stack");

		pack_if(&builder->record, size, 8,
			recipe_number(&builder->recipe, "stack_used", size));
	}
	put_number(builder, type & (PERF_SAMPLE_WEIGHT | BIT(24)), "weight");
	put_number(builder, type & PERF_SAMPLE_DATA_SRC, "data_src");
	put_number(builder, type & PERF_SAMPLE_TRANSACTION, "transaction");
	if (type & PERF_SAMPLE_REGS_INTR)
		put_registers(builder, "intr_regs", event->regs_intr);
	put_number(builder, type & PERF_SAMPLE_PHYS_ADDR, "phys_addr");
	put_number(builder, type & BIT(21), "cgroup");
	put_number(builder, type & BIT(22), "data_page_size");
	put_number(builder, type & BIT(23), "code_page_size");
	if (type & BIT(20))
		put_sized(builder, 8, "aux_words", "aux");
}

/* The address and the mode default to the chain's first, and the chain to the address. */
static void add_sample(struct capture_builder *builder)
{
	struct recipe *recipe = &builder->recipe;
	struct origin origin = read_origin(builder);
	struct numbers chain = recipe_numbers(recipe, "chain");
	uint64_t type = origin.event->sample_type;
	uint64_t ip = recipe_number(recipe, "ip", chain.count > 1 ? chain.items[1] : 0);
	uint64_t misc = built_mode(recipe, chain.items[0] == PERF_CONTEXT_USER ? "user" : "kernel");
	uint64_t leaf[] = { (misc & 7) == 2 ? PERF_CONTEXT_USER : PERF_CONTEXT_KERNEL, ip };
	struct packer *out = &builder->record;

	if (!recipe_text(recipe, "chain", NULL))
		chain = (struct numbers){ leaf, (misc & 7) == 1 || (misc & 7) == 2 ? 2 : 0 };
	built_begin_record(out, PERF_RECORD_SAMPLE, misc | recipe_number(recipe, "exact", 0) << 14);
	pack_if(out, type & PERF_SAMPLE_IDENTIFIER, 8, origin.id);
	pack_if(out, type & PERF_SAMPLE_IP, 8, ip);
	put_origin(builder, &origin, true);
	if (type & PERF_SAMPLE_PERIOD)
		pack(out, 8, recipe_number(recipe, "period", origin.event->period));
	if (type & PERF_SAMPLE_READ)
		pack_numbers(out, recipe_numbers(recipe, "read"), 8);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		pack(out, 8, chain.count);
		pack_numbers(out, chain, 8);
	}
	put_sample_tail(builder, origin.event);
	built_end_record(out, 0);
	built_emit(builder, (int64_t)origin.cpu, true);
}

/* An MMAP2's device and inode, or its build id. */
static void put_identity(struct capture_builder *builder)
{
	struct recipe *recipe = &builder->recipe;
	struct bytes id = recipe_bytes(recipe, "build_id");
	struct packer *out = &builder->record;
	size_t start = out->out.size;

	if (id.size) {
		pack(out, 1, id.size);
		pack(out, 3, 0);
		pack_bytes(out, id);
	} else {
		pack(out, 4, recipe_number(recipe, "major", 8));
		pack(out, 4, recipe_number(recipe, "minor", 1));
		pack(out, 8, recipe_number(recipe, "inode", 0));
		pack(out, 8, recipe_number(recipe, "generation", 0));
	}
	pack_padding(out, start, 24);
}

static uint64_t default_of(struct recipe *recipe, const char *key, const struct origin *origin)
{
	if (text_equal(key, "ptid"))
		return recipe_number(recipe, "ppid", origin->pid);
	if (text_equal(key, "tid"))
		return origin->tid;
	return text_equal(key, "pid") || text_equal(key, "ppid") ? origin->pid : 0;
}

static void put_field(struct capture_builder *builder, const char *field,
		      const struct origin *origin)
{
	struct recipe *recipe = &builder->recipe;
	struct packer *out = &builder->record;
	const char *form = strchr(field, ':') + 1;
	char *key = must_have(arena_strndup(&recipe->scratch, field, (size_t)(form - field - 1)));

	if (*form == 's') {
		buffer_puts(&out->out, recipe_text(recipe, key, ""));
		pack(out, 1, 0);
	} else if (*form == 'x') {
		pack_bytes(out, recipe_bytes(recipe, key));
	} else if (*form == 'l' || *form == 'n') {
		struct numbers list = recipe_numbers(recipe, key);

		pack_if(out, *form == 'n', 8, list.count);
		pack_numbers(out, list, 8);
	} else if (*form == 'c') {
		pack(out, 8, origin->time);
	} else if (*form == 'i') {
		put_identity(builder);
	} else {
		pack(out, (size_t)(*form - '0'),
		     recipe_number(recipe, key,
				   form[1] == '=' ? (uint64_t)(form[2] - '0') :
						    default_of(recipe, key, origin)));
	}
}

static uint64_t misc_of(struct recipe *recipe, const struct record_form *form, uint64_t pid)
{
	bool is_map = text_starts_with(form->keyword, "mmap");
	uint64_t misc = built_mode(recipe, !is_map ? "0" : pid == UINT64_MAX ? "kernel" : "user");

	if (form->flag)
		misc |= recipe_number(recipe, form->flag, 0) << form->flag_bit;
	if (form->type == PERF_RECORD_MMAP2 && recipe_bytes(recipe, "build_id").size)
		misc |= BIT(14);
	return misc;
}

static void add_by_form(struct capture_builder *builder, const struct record_form *form)
{
	struct recipe *recipe = &builder->recipe;
	uint64_t type = form->type ?: recipe_number(recipe, "type", 0);
	bool is_kernels = type < FIRST_USER_RECORD;
	struct origin origin = is_kernels ? read_origin(builder) : (struct origin){ 0 };
	struct packer *out = &builder->record;

	built_begin_record(out, type, misc_of(recipe, form, origin.pid));
	for (const char *field = form->fields; *field; field += strspn(field, " ")) {
		put_field(builder, field, &origin);
		field += strcspn(field, " ");
	}
	pack_padding(out, 0, 8);
	if (is_kernels && recipe_number(recipe, "trailer", origin.event->sample_id_all)) {
		put_origin(builder, &origin, false);
		pack_if(out, origin.event->sample_type & PERF_SAMPLE_IDENTIFIER, 8, origin.id);
	}
	built_end_record(out, 0);
	pack_at(out, 6, 2, recipe_number(recipe, "header_size", out->out.size));
	pack_bytes(out, recipe_bytes(recipe, "payload"));
	/* What perf makes up itself has no time, and is neither compressed nor in a data.N. */
	built_emit(builder, origin.time ? (int64_t)origin.cpu : -1, origin.time != 0);
}

bool built_add_record(struct capture_builder *builder)
{
	if (recipe_is(&builder->recipe, "sample")) {
		add_sample(builder);
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(record_forms); i++) {
		if (recipe_is(&builder->recipe, record_forms[i].keyword)) {
			add_by_form(builder, &record_forms[i]);
			return true;
		}
	}
	return false;
}
