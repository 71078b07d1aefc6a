#include "formats/perf/data_source.h"

#include <inttypes.h>

/* The first bits of the parts that have them. */
#define NOT_AVAILABLE 1
#define HIT 2
#define MISS 4
#define OUTCOME_BITS 3

#define OP_LOAD 2
#define OP_STORE 4
#define SNOOP_HIT 4
#define SNOOP_MODIFIED 16
#define SNOOP_PEER 64
#define LOCKED 2
#define BLOCKED_BY_DATA 2
#define BLOCKED_BY_ADDRESS 4
#define HOPS_WITHIN_NODE 1

struct parts {
	uint64_t operation, level, snoop, lock, tlb, level_number, is_remote, block, hops, region;
};

/* clang-format off */
/* A name for each bit. */
static const char *const operations[] = { "N/A", "LOAD", "STORE", "PFETCH", "EXEC", NULL };
static const char *const snoops[] = { "N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer", NULL };
static const char *const tlb_levels[] = { "L1", "L2", "Walker", "Fault", NULL };
static const char *const blocks[] = { "Data", "Addr", NULL };
static const char *const levels[] = {
	"L1", "LFB/MAB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)", "Remote RAM (2 hops)",
	"Remote Cache (1 hop)", "Remote Cache (2 hops)", "I/O", "Uncached", NULL,
};
static const enum memory_level level_of_bit[] = {
	LEVEL_L1, LEVEL_FILL_BUFFER, LEVEL_L2, LEVEL_LAST_CACHE, LEVEL_LOCAL_RAM, LEVEL_REMOTE_RAM,
	LEVEL_REMOTE_RAM, LEVEL_REMOTE_CACHE, LEVEL_REMOTE_CACHE, LEVEL_IO, LEVEL_UNCACHED,
};

/* A name for each number. Newer kernels give the level this way too, or only this way. */
static const struct {
	const char *name;
	enum memory_level level;
} numbered_levels[16] = {
	{ NULL }, { "L1", LEVEL_L1 }, { "L2", LEVEL_L2 }, { "L3", LEVEL_LAST_CACHE },
	{ "L4", LEVEL_LAST_CACHE }, { "L2 MHB", LEVEL_FILL_BUFFER },
	{ "Memory-side Cache", LEVEL_LOCAL_RAM }, { "L0", LEVEL_L1 }, { "Uncached", LEVEL_UNCACHED },
	{ "CXL", LEVEL_LOCAL_RAM }, { "I/O", LEVEL_IO }, { "Any cache", LEVEL_LAST_CACHE },
	{ "LFB/MAB", LEVEL_FILL_BUFFER }, { "RAM", LEVEL_LOCAL_RAM }, { "PMEM", LEVEL_LOCAL_RAM },
};
static const char *const distances[8] = {
	NULL, "core, same node", "node, same socket", "socket, same board", "board",
};
static const char *const regions[32] = {
	NULL, NULL, "local shared cache", "local private cache", "other I/O agent",
	"other shared cache", "other private cache", "MMIO", "memory 0", "memory 1", "memory 2",
	"memory 3", "memory 4", "memory 5", "memory 6", "memory 7",
};
/* clang-format on */

static uint64_t field(uint64_t source, unsigned int first, unsigned int width)
{
	return source >> first & (BIT(width) - 1);
}

static struct parts parts_of(uint64_t source)
{
	return (struct parts){
		.operation = field(source, 0, 5),
		.level = field(source, 5, 14),
		.snoop = field(source, 19, 5) | field(source, 38, 2) << 5,
		.lock = field(source, 24, 2),
		.tlb = field(source, 26, 7),
		.level_number = field(source, 33, 4),
		.is_remote = field(source, 37, 1),
		.block = field(source, 40, 3),
		.hops = field(source, 43, 3),
		.region = field(source, 46, 5),
	};
}

static void put_names(struct buffer *out, uint64_t bits, const char *const *names,
		      const char *separator, const char *none)
{
	size_t start = out->size;

	for (unsigned int bit = 0; names[bit]; bit++) {
		if (!(bits >> bit & 1))
			continue;
		buffer_puts(out, out->size > start ? separator : "");
		buffer_puts(out, names[bit]);
	}
	if (out->size == start)
		buffer_puts(out, none);
}

static void put_outcome(struct buffer *out, uint64_t bits)
{
	buffer_puts(out, bits & HIT ? " hit" : "");
	buffer_puts(out, bits & MISS ? " miss" : "");
}

void data_source_put_level(struct buffer *out, uint64_t source)
{
	struct parts parts = parts_of(source);
	const char *numbered = numbered_levels[parts.level_number].name;

	if (numbered) {
		buffer_puts(out, parts.is_remote ? "Remote " : "");
		if (distances[parts.hops])
			buffer_printf(out, "%s ", distances[parts.hops]);
		buffer_puts(out, numbered);
	} else {
		put_names(out, parts.level >> OUTCOME_BITS, levels, " or ", "N/A");
	}
	if (numbered || parts.level >> OUTCOME_BITS)
		put_outcome(out, parts.level);
}

void data_source_put_snoop(struct buffer *out, uint64_t source)
{
	put_names(out, parts_of(source).snoop, snoops, " or ", "N/A");
}

void data_source_put_tlb(struct buffer *out, uint64_t source)
{
	uint64_t tlb = parts_of(source).tlb;

	put_names(out, tlb >> OUTCOME_BITS, tlb_levels, " or ", "N/A");
	put_outcome(out, tlb);
}

void data_source_put_lock(struct buffer *out, uint64_t source)
{
	uint64_t lock = parts_of(source).lock;

	buffer_puts(out, lock & NOT_AVAILABLE ? "N/A" : lock ? "Yes" : "No");
}

void data_source_put_block(struct buffer *out, uint64_t source)
{
	put_names(out, parts_of(source).block >> 1, blocks, " ", "N/A");
}

void data_source_put(struct buffer *out, uint64_t source)
{
	buffer_puts(out, "|OP ");
	put_names(out, parts_of(source).operation, operations, " or ", "No");
	buffer_puts(out, "|LVL ");
	data_source_put_level(out, source);
	buffer_puts(out, "|SNP ");
	data_source_put_snoop(out, source);
	buffer_puts(out, "|TLB ");
	data_source_put_tlb(out, source);
	buffer_puts(out, "|LCK ");
	data_source_put_lock(out, source);
	buffer_puts(out, "|BLK  ");
	data_source_put_block(out, source);
}

void page_size_put(struct buffer *out, uint64_t size)
{
	const char *unit = "BKMGT";

	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	if (size)
		buffer_printf(out, "%" PRIu64 "%c", size, *unit);
	else
		buffer_puts(out, "N/A");
}

static void put_names_json(struct json *json, const char *key, uint64_t bits,
			   const char *const *names)
{
	if (!bits) {
		json_null(json, key);
		return;
	}
	json_begin_array(json, key);
	for (unsigned int bit = 0; names[bit]; bit++) {
		if (bits >> bit & 1)
			json_string(json, NULL, names[bit]);
	}
	json_end_array(json);
}

static void put_if_known(struct json *json, const char *key, bool is_known, bool value)
{
	if (is_known)
		json_bool(json, key, value);
	else
		json_null(json, key);
}

void data_source_put_json(struct json *json, const char *key, uint64_t source)
{
	struct parts parts = parts_of(source);
	const char *const numbered[] = { numbered_levels[parts.level_number].name, NULL };
	enum memory_level level = data_source_decode(source).level;

	json_begin_object(json, key);
	put_names_json(json, "operation", parts.operation >> 1, operations + 1);
	put_names_json(json, "level", *numbered ? 1 : parts.level >> OUTCOME_BITS,
		       *numbered ? numbered : levels);
	put_if_known(json, "hit", parts.level & (HIT | MISS), parts.level & HIT);
	put_if_known(json, "remote", level || parts.is_remote,
		     parts.is_remote || level == LEVEL_REMOTE_RAM || level == LEVEL_REMOTE_CACHE);
	json_string(json, "hops", distances[parts.hops]);
	json_string(json, "region", regions[parts.region]);
	put_names_json(json, "snoop", parts.snoop >> 1, snoops + 1);
	put_names_json(json, "tlb", parts.tlb >> OUTCOME_BITS, tlb_levels);
	put_if_known(json, "tlb_hit", parts.tlb & (HIT | MISS), parts.tlb & HIT);
	put_if_known(json, "locked", !(parts.lock & NOT_AVAILABLE), parts.lock & LOCKED);
	put_names_json(json, "blocked", parts.block >> 1, blocks);
	json_end_object(json);
}

static enum memory_level level_of(const struct parts *parts)
{
	enum memory_level level = numbered_levels[parts->level_number].level;

	/* Where the bits name several levels, the farthest was reached. */
	for (size_t bit = 0; bit < ARRAY_SIZE(level_of_bit); bit++) {
		if (parts->level >> (OUTCOME_BITS + bit) & 1)
			level = level_of_bit[bit];
	}
	/* POWER also calls another core of the same node remote. */
	if (!parts->is_remote || parts->hops == HOPS_WITHIN_NODE || level > LEVEL_LOCAL_RAM)
		return level;
	return level == LEVEL_LOCAL_RAM ? LEVEL_REMOTE_RAM : LEVEL_REMOTE_CACHE;
}

struct memory_access data_source_decode(uint64_t source)
{
	struct parts parts = parts_of(source);

	return (struct memory_access){
		.level = level_of(&parts),
		.is_load = parts.operation & OP_LOAD,
		.is_store = parts.operation & OP_STORE,
		.hit = parts.level & HIT,
		.missed = parts.level & MISS,
		.found_clean = parts.snoop & SNOOP_HIT,
		.found_modified = parts.snoop & SNOOP_MODIFIED,
		.came_from_peer = parts.snoop & SNOOP_PEER,
		.is_locked = parts.lock & LOCKED,
		.blocked_by_data = parts.block & BLOCKED_BY_DATA,
		.blocked_by_address = parts.block & BLOCKED_BY_ADDRESS,
	};
}
