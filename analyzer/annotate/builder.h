/* The steps that make a listing, and what they share. Private to this folder. */
#pragma once

#include "analyzer/annotate/listing.h"
#include "analyzer/annotate/running_kernel.h"
#include "analyzer/annotate/text_cache.h"
#include "formats/target/listing_rules.h"

struct builder {
	struct listing *listing;
	struct image *image;
	struct text_cache *texts;
	const struct listing_rules *rules; /* never NULL */
	const struct running_kernel *kernel; /* NULL unless this is kernel code of a capture */
	bool is_kernel; /* a vmlinux or a module */
	bool demangles;
	struct buffer text; /* scratch */
};

/* What decoding knows of an instruction and naming needs. */
struct decoded {
	struct insn insn;
	bool thumb;
	bool is_join; /* another path may lead here */
	bool is_relocated;
	bool has_address;
	uint8_t address_at; /* as in struct insn_text */
};

/* One reading of a part's bytes: the file's, or those that ran. */
struct reading {
	const struct listing_part *part;
	struct code code; /* by the addresses that are shown; it ends where the part does */
	bool is_live; /* the bytes are relocated, and lead to run-time addresses */
	insn_vector insns;
	VECTOR(struct decoded) decoded; /* in step with @insns */
};

void reading_deinit(struct reading *reading);

#define auto_reading cleanup(reading_deinit)

static inline bool reading_holds(const struct reading *reading, uint64_t offset)
{
	return reading->part->addr + offset - reading->code.addr < code_ahead(&reading->code).size;
}

/* The index of the instruction around @offset of the part, which the reading holds. */
static inline size_t reading_find(const struct reading *reading, uint64_t offset)
{
	return vector_count_at_most(&reading->insns, offset, offset) - 1;
}

/* Cuts reading->code, which may be less than the part, into instructions and data. */
must_check struct pp_error *reading_split(struct builder *builder, struct reading *reading);

/* Gives each instruction its target and references. */
must_check struct pp_error *reading_name(struct builder *builder, struct reading *reading);

/* Marks what the image lists as patchable. */
must_check struct pp_error *reading_mark_sites(struct builder *builder, struct reading *reading);

/* Marks where @live differs from @file beyond relocation; elsewhere it takes @file's names. */
must_check struct pp_error *reading_compare(struct builder *builder, struct reading *live,
					    const struct reading *file);

/* Notes on each instruction the TEXT_POKE records that start in it. */
must_check struct pp_error *reading_mark_pokes(struct builder *builder, struct reading *live,
					       const poke_vector *pokes);

/* Each fills @out in for one kind of address. */
must_check struct pp_error *place_of_link_addr(struct builder *builder, uint64_t link_addr,
					       struct listing_place *out);
must_check struct pp_error *place_of_runtime_addr(struct builder *builder, uint64_t addr,
						  struct listing_place *out);

/* How @link_addr of the image is shown. */
enum address_kind shown_address(const struct builder *builder, uint64_t link_addr, uint64_t *out);

/* @name as it is shown, with @suffix. NULL when memory runs out. */
const char *shown_name(struct builder *builder, const char *name, const char *suffix);

/* A copy of builder->text, which is emptied. NULL when memory runs out. */
const char *builder_take_text(struct builder *builder);

/* Fills in builder->listing, whose function is set. It has no parts if there is no code. */
must_check struct pp_error *listing_build(struct builder *builder);
