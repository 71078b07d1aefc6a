/*
 * One function's instructions with all that is known of them, as data for any view to draw.
 * Every string is as untrusted as the image. A listing is valid while its annotator lives.
 */
#pragma once

#include "analyzer/profile/profile.h"
#include "formats/target/site_table.h"

struct listed_function {
	const char *name; /* as it was asked for, so perhaps an alias or a label inside */
	struct object *object; /* NULL without a capture */
	struct image *image;
	const struct symbol *symbol;
};

/* Somewhere that an instruction leads or refers to. */
struct listing_place {
	bool has_addr; /* false for a symbol that is not in the image */
	uint64_t addr; /* as the listing shows addresses */
	const char *symbol; /* or NULL */
	const char *section; /* where there is no symbol; or NULL */
	int64_t offset; /* in the symbol or else the section */
	const char *string; /* the start of the text that lies there; or NULL */
	struct listed_function function; /* around it; zeroed if that is not known */
	uint64_t link_addr; /* in that function's image */
};

#define NO_INSN UINT32_MAX

struct listing_target {
	struct listing_place place;
	bool is_inside; /* the part that the instruction is in */
	uint32_t insn; /* the index of the one there, if it is in any part; or NO_INSN */
};

/* A run of instructions between two taken branches, from branch records. */
struct listing_block {
	uint32_t first, last; /* indexes */
	uint64_t count;
	uint64_t timed, cycles; /* how many of @count had a cycle count, and the sum of those */
};

struct listing_branch {
	uint64_t taken, predicted, mispredicted; /* records with this source */
	uint64_t reached, left; /* blocks that hold the branch, and those that end with it */
	const struct listing_block *blocks; /* that end here, most frequent first */
	size_t block_count;
};

/* Instructions in a row that differ from the file's. It hangs on the first. */
struct listing_patch {
	const struct listing_insn *was; /* what the file has there */
	size_t was_count;
};

/* The TEXT_POKE records that start in an instruction. */
struct listing_pokes {
	size_t count;
	const struct listing_insn *before; /* what the last one replaced */
	size_t before_count;
};

#define MOST_REFERENCES 2

struct listing_insn {
	uint64_t addr; /* as shown */
	uint64_t offset; /* in its part */
	struct bytes bytes;
	const char *mnemonic; /* "" if the bytes could not be decoded; a directive for data */
	const char *operands; /* with a local offset or a name in place of a target */
	enum flow flow; /* a jump to a return thunk is a return */
	uint32_t part;
	uint32_t sites; /* a bit for each patched enum site_kind that lists it */
	bool is_data, is_conditional;
	bool is_jumped_to;
	bool is_patched;
	uint8_t reference_count;
	uint8_t label_count;
	const char **labels; /* symbols that start here, but for the part's own */
	struct listing_target *target; /* of a direct branch; or NULL */
	struct listing_target *site_target; /* where a jump label leads once it is on; or NULL */
	struct listing_place *references; /* the data that it uses */
	const struct listing_patch *patch;
	struct listing_pokes *pokes;
	struct weight *counts; /* one for each event; NULL if it has no samples */
	struct weight *beneath; /* likewise, of the stacks that have it as a caller */
	struct listing_branch *branch; /* NULL without branch records */
	struct source_location source;
	const char **source_texts; /* of each frame, if found; NULL without a source tree */
};

enum code_origin {
	CODE_FROM_FILE,
	CODE_FROM_KCORE,
};

enum address_kind {
	ADDRESSES_LINK,
	ADDRESSES_RUNTIME,
	ADDRESSES_IN_SECTION, /* a module that was not placed */
};

/* The function itself, or code that the compiler split off as cold. */
struct listing_part {
	const struct symbol *symbol;
	const char *name; /* demangled */
	const char *section; /* or NULL */
	uint64_t addr, size;
	enum address_kind address_kind;
	enum code_origin origin;
	uint32_t first, count; /* its instructions */
};

typedef VECTOR(struct listing_insn) insn_vector;

struct listing_event {
	const struct perf_event *event;
	struct weight total; /* in the capture */
};

struct listing {
	struct listed_function function;
	const char *name; /* demangled */
	const char *image_name;
	VECTOR(struct listing_part) parts; /* the function's own comes first */
	insn_vector insns;
	const struct listing_event *events;
	size_t event_count; /* 0 without a capture */
	struct weight *totals; /* of all parts, for each event */
	bool has_branches;
	bool has_source; /* it has been looked up */
	bool is_inferred; /* its samples rest on a placement that was worked out from them */
	struct arena arena;
};

void listing_deinit(struct listing *listing);

/* The index of the instruction that holds @link_addr, or NO_INSN. */
uint32_t listing_find(const struct listing *listing, uint64_t link_addr);

static inline uint64_t listing_link_addr(const struct listing *listing,
					 const struct listing_insn *insn)
{
	return listing->parts.items[insn->part].symbol->addr + insn->offset;
}

/* A jump that stays in its part, and so is shown by offset. */
static inline bool listing_is_local_jump(const struct listing_insn *insn)
{
	return insn->target && insn->target->is_inside && insn->flow != FLOW_CALL;
}

/* What a percentage is of, with perf's meanings. Zeroed is the function's period. */
struct percent_type {
	bool is_global, by_samples;
};

/* @part of @whole, by period unless @by_samples or there is none. */
double weight_percent(struct weight part, struct weight whole, bool by_samples);

double listing_percent(const struct listing *listing, const struct weight *count, size_t event,
		       struct percent_type type);

/* The local percentage of the event in which @counts, which may be NULL, is highest. */
double listing_heat(const struct listing *listing, const struct weight *counts);

/* "name+0x8", ".rodata+0x40", or the bare address. */
void listing_put_place(struct buffer *out, const struct listing_place *place);
