#include "analyzer/memory/memory_keys.h"

#include <inttypes.h>
#include <strings.h>

#include "formats/perf/data_source.h"

/* As in perf, an access with no recorded latency has one of 0. */
#define WEIGHTS (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT | SAMPLE_DATA_SRC)

/*
 * The text of an address starts with these: perf's letter for its mode, what follows, and in hex
 * whatever else keeps it apart from its like.
 */
#define MODE_AT 0
#define FORM_AT 1
#define OWNER_DIGITS 16
#define NAME_AT (2 + OWNER_DIGITS)

enum address_form {
	ADDRESS_ALONE = 'a',
	ADDRESS_NAMED = 'n',
	ADDRESS_NAME_INFERRED = 'i',
};

struct memory_key {
	struct sort_key key;
	uint64_t fields; /* the samples must have one of these */
	const char *option; /* that perf mem record needs for them; or NULL */
	void (*put_part)(struct buffer *out, uint64_t source);
	bool names_data;
	struct data_namer *namer;
};

static void put_address(struct buffer *out, struct key_value value)
{
	buffer_put(out, (const char[]){ '[', value.text[MODE_AT], ']', ' ' }, 4);
	if (value.text[FORM_AT] != ADDRESS_ALONE) {
		buffer_puts(out, value.text + NAME_AT);
		return;
	}
	buffer_puts(out, value.number ? "0x" : "");
	buffer_put_hex(out, value.number, 16, '0');
}

static void put_address_json(struct json *json, const char *name, struct key_value value)
{
	bool is_named = value.text[FORM_AT] != ADDRESS_ALONE;

	json_begin_object(json, name);
	json_string(json, "name", is_named ? value.text + NAME_AT : NULL);
	json_string(json, "mode", (const char[]){ value.text[MODE_AT], 0 });
	if (!is_named)
		json_address(json, "address", value.number);
	if (value.text[FORM_AT] == ADDRESS_NAME_INFERRED)
		json_bool(json, "inferred", true);
	json_end_object(json);
}

static void put_blocked(struct buffer *out, struct key_value value)
{
	buffer_printf(out, " %s", value.text);
}

static void put_text_json(struct json *json, const char *name, struct key_value value)
{
	json_string(json, name, value.text);
}

static void put_size(struct buffer *out, struct key_value value)
{
	page_size_put(out, value.number);
}

static void put_size_json(struct json *json, const char *name, struct key_value value)
{
	json_uint(json, name, value.number);
}

static const struct key_format as_address = { put_address, put_address_json };
static const struct key_format as_blocked = { put_blocked, put_text_json };
static const struct key_format as_size = { put_size, put_size_json };

static void start_address(struct buffer *text, char mode, const struct data_name *name,
			  uint64_t owner)
{
	buffer_putc(text, mode);
	buffer_putc(text, !name->variable   ? ADDRESS_ALONE :
			  name->is_inferred ? ADDRESS_NAME_INFERRED :
					      ADDRESS_NAMED);
	buffer_put_hex(text, owner, OWNER_DIGITS, '0');
}

static char mode_letter(const struct sample *sample)
{
	return cpu_mode_letter(sample_mode(sample->raw));
}

static struct pp_error *get_part(const struct sort_key *key, const struct sample *sample,
				 struct key_value *out, struct buffer *text)
{
	const struct memory_key *self = key->context;

	(void)out;
	self->put_part(text, sample_rare_fields(sample->raw)->data_source);
	return NULL;
}

static struct pp_error *get_weight(const struct sort_key *key, const struct sample *sample,
				   struct key_value *out, struct buffer *text)
{
	(void)key, (void)text;
	out->number = sample_rare_fields(sample->raw)->weight;
	return NULL;
}

static struct pp_error *get_insn_latency(const struct sort_key *key, const struct sample *sample,
					 struct key_value *out, struct buffer *text)
{
	(void)key, (void)text;
	out->number = sample_rare_fields(sample->raw)->insn_latency;
	return NULL;
}

static struct pp_error *get_stage_latency(const struct sort_key *key, const struct sample *sample,
					  struct key_value *out, struct buffer *text)
{
	(void)key, (void)text;
	out->number = sample_rare_fields(sample->raw)->stage_latency;
	return NULL;
}

static struct pp_error *get_page_size(const struct sort_key *key, const struct sample *sample,
				      struct key_value *out, struct buffer *text)
{
	(void)key, (void)text;
	out->number = sample_rare_fields(sample->raw)->data_page_size;
	out->is_absent = !out->number;
	return NULL;
}

static struct pp_error *get_physical(const struct sort_key *key, const struct sample *sample,
				     struct key_value *out, struct buffer *text)
{
	(void)key;
	out->number = sample_rare_fields(sample->raw)->phys_addr;
	start_address(text, mode_letter(sample), &(struct data_name){ 0 }, 0);
	return NULL;
}

/* A variable is one line, wherever each process or CPU has its copy. */
static struct pp_error *get_variable(const struct sort_key *key, const struct sample *sample,
				     struct key_value *out, struct buffer *text)
{
	const struct memory_key *self = key->context;
	struct data_name name;

	TRY(data_name_at(self->namer, sample, sample->raw->addr, &name));
	out->number = name.variable ? name.variable->link_addr : sample->raw->addr;
	start_address(text, mode_letter(sample), &name,
		      name.variable ? hash_string(name.object->path) : 0);
	if (name.variable)
		buffer_puts(text, name.variable->path);
	return NULL;
}

static struct pp_error *get_object(const struct sort_key *key, const struct sample *sample,
				   struct key_value *out, struct buffer *text)
{
	const struct memory_key *self = key->context;
	struct data_name name;

	(void)out;
	TRY(data_name_at(self->namer, sample, sample->raw->addr, &name));
	buffer_puts(text, name.object ? text_basename(name.object->short_name) : "[unknown]");
	return NULL;
}

/* A line goes by its first byte. Its letter is s in shared memory, and X where no map is. */
static struct pp_error *get_line(const struct sort_key *key, const struct sample *sample,
				 struct key_value *out, struct buffer *text)
{
	const struct memory_key *self = key->context;
	uint64_t addr = align_down(sample->raw->addr, self->namer->line_size);
	const struct mapping *mapping = sample_mapping_at(sample, addr);
	struct line_identity line = data_line_of(sample, self->namer->line_size);
	static const char letters[] = {
		[LINE_OF_KERNEL] = 'k', [LINE_OF_PROCESS] = '.', [LINE_SHARED] = 's'
	};
	struct data_name name;

	TRY(data_name_at(self->namer, sample, addr, &name));
	out->number = mapping ? mapping_file_offset(mapping, addr) : addr;
	start_address(text, (char)(name.object ? letters[line.owner] : 'X'), &name,
		      line.position ^ (uint64_t)line.pid << 40);
	if (name.variable)
		data_name_put(text, &name);
	return NULL;
}

/* clang-format off */
/* Spaces make a column as wide as perf's. A default key needs no more than data_src. */
static const struct memory_key keys[] = {
	{ { "mem", "Memory access           ", &key_as_text, .of_sample = get_part }, SAMPLE_DATA_SRC, .put_part = data_source_put_level },
	{ { "snoop", "Snoop       ", &key_as_text, .of_sample = get_part }, SAMPLE_DATA_SRC, .put_part = data_source_put_snoop },
	{ { "tlb", "TLB access            ", &key_as_text, .of_sample = get_part }, SAMPLE_DATA_SRC, .put_part = data_source_put_tlb },
	{ { "locked", "Locked", &key_as_text, .of_sample = get_part }, SAMPLE_DATA_SRC, .put_part = data_source_put_lock },
	{ { "blocked", "Blocked   ", &as_blocked, .of_sample = get_part }, SAMPLE_DATA_SRC, .put_part = data_source_put_block },
	{ { "local_weight", "Local Weight", &key_as_unsigned, .of_sample = get_weight }, WEIGHTS },
	{ { "weight", "Weight      ", &key_as_unsigned, KEY_IS_SUMMED, .of_sample = get_weight }, WEIGHTS },
	{ { "local_ins_lat", "Local INSTR Latency", &key_as_unsigned, .of_sample = get_insn_latency }, WEIGHTS },
	{ { "ins_lat", "INSTR Latency", &key_as_unsigned, KEY_IS_SUMMED, .of_sample = get_insn_latency }, WEIGHTS },
	{ { "local_p_stage_cyc", "Local Pipeline Stage Cycle", &key_as_unsigned, .of_sample = get_stage_latency }, WEIGHTS },
	{ { "p_stage_cyc", "Pipeline Stage Cycle", &key_as_unsigned, KEY_IS_SUMMED, .of_sample = get_stage_latency }, WEIGHTS },
	{ { "local_retire_lat", "Local Retire Latency", &key_as_unsigned, .of_sample = get_stage_latency }, WEIGHTS },
	{ { "retire_lat", "Retire Latency", &key_as_unsigned, KEY_IS_SUMMED, .of_sample = get_stage_latency }, WEIGHTS },
	{ { "symbol_daddr", "Data Symbol", &as_address, .of_sample = get_variable }, SAMPLE_ADDR | SAMPLE_DATA_SRC, .names_data = true },
	{ { "dso_daddr", "Data Object", &key_as_text, .of_sample = get_object }, SAMPLE_ADDR | SAMPLE_DATA_SRC, .names_data = true },
	{ { "dcacheline", "Data Cacheline", &as_address, .of_sample = get_line }, SAMPLE_ADDR | SAMPLE_DATA_SRC, .names_data = true },
	{ { "phys_daddr", "Data Physical Address", &as_address, .of_sample = get_physical }, SAMPLE_PHYS_ADDR, "--phys-data" },
	{ { "data_page_size", "Data Page Size        ", &as_size, .of_sample = get_page_size }, SAMPLE_DATA_PAGE_SIZE, "--data-page-size" },
};
/* clang-format on */

const char *memory_key_name(size_t index)
{
	return index < ARRAY_SIZE(keys) ? keys[index].key.name : NULL;
}

struct pp_error *memory_key_make(struct analysis *analysis, struct data_namer *namer,
				 const char *name, struct arena *arena, const struct sort_key **out)
{
	const struct memory_key *model = keys;
	struct memory_key *made;

	*out = NULL;
	if (text_equal(name, "symbol_iaddr"))
		return sort_key_find("symoff", out);
	while (strcasecmp(model->key.name, name)) {
		if (++model == keys + ARRAY_SIZE(keys))
			return NULL;
	}
	/* The name may be that of a tracepoint's field. */
	if (!capture_any_event_has(analysis->capture, model->fields))
		return analysis->capture->tracepoints.all.count ?
			       NULL :
			       error_new(
				       PP_EUSAGE,
				       "--sort %s needs what %s does not have; record with 'perf mem record'%s%s",
				       name, analysis->capture->name, model->option ? " and " : "",
				       model->option ?: "");
	if (model->names_data && !namer->analysis)
		TRY(data_namer_init(namer, analysis));
	made = arena_copy(arena, model, sizeof(*model));
	if (!made)
		return error_no_memory();
	made->key.context = made;
	made->namer = namer;
	*out = &made->key;
	return NULL;
}
