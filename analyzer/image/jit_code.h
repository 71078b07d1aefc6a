/*
 * The image of a jitdump. One address may have held many pieces of code, so the pieces are dealt
 * into sheets in which none overlap. A link address is the address at run time, with the number of
 * the sheet in its top bits.
 */
#pragma once

#include "analyzer/image/object.h"
#include "analyzer/image/source_lines.h"
#include "formats/jit/jit_dump.h"

#define JIT_SHEET_SHIFT 52

struct jit_source {
	const char *name; /* for messages */
	const struct arch *arch; /* of the capture, or NULL */
	bool has_monotonic_clock; /* the capture has, so that its times compare with a dump's */
	struct warnings *warnings;
};

/* Takes @contents over, also on failure. Messages complete "FILE: …". */
must_check struct pp_error *
image_from_jit_dump(struct blob *contents, const struct jit_source *source, struct image **out);
void jit_code_destroy(struct jit_code *code);

const struct jit_dump *jit_code_dump(const struct jit_code *code);
bool jit_code_has_bytes(const struct jit_code *code);

static inline uint64_t jit_runtime_addr(uint64_t link_addr)
{
	return link_addr & (BIT(JIT_SHEET_SHIFT) - 1);
}

/* What was at @runtime_addr at @time. Narrows @valid to the time for which that answer holds. */
bool jit_code_find(const struct jit_code *code, uint64_t runtime_addr, uint64_t time,
		   uint64_t *link_addr, struct time_span *valid);

/* What the piece at @from found at the address of @link_addr when it was made. */
bool jit_code_find_from(const struct jit_code *code, uint64_t from, uint64_t *link_addr);

/* As image_code(). */
bool jit_code_bytes(const struct jit_code *code, uint64_t link_addr, struct code *out);

/* Leaves @out alone if the dump gives no line. */
must_check struct pp_error *jit_code_source_at(const struct jit_code *code, uint64_t link_addr,
					       struct string_pool *pool,
					       struct source_location *out);

/* In any image of JIT code: the symbol that stands for all the compilations of @symbol's method. */
must_check struct pp_error *jit_method_of(struct image *image, const struct symbol *symbol,
					  const struct symbol **out);
