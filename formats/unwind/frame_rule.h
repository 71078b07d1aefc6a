/* How to get a caller's registers from its callee's, whether a table or the code told us. */
#pragma once

#include "formats/target/unwind_rules.h"

enum location_kind {
	LOCATION_UNSAID, /* unchanged if callee-saved, else lost */
	LOCATION_UNDEFINED,
	LOCATION_REGISTER, /* the value is that of slot @base, plus @offset */
	LOCATION_AT_CFA, /* saved at the CFA plus @offset */
	LOCATION_IS_CFA, /* the value is that address itself */
	LOCATION_AT_EXPRESSION,
	LOCATION_IS_EXPRESSION,
};

struct value_location {
	uint8_t kind; /* enum location_kind */
	uint8_t base; /* may be SLOT_NONE */
	uint32_t expression_size;
	union {
		int64_t offset;
		const uint8_t *expression;
	};
};

/* The CFA (canonical frame address) is SP before the call, give or take a constant of the ABI. */
struct frame_rule {
	struct value_location cfa; /* LOCATION_REGISTER or LOCATION_IS_EXPRESSION */
	struct value_location slots[SLOT_COUNT]; /* that of SLOT_PC is the return address */
	bool is_signal; /* the next frame was interrupted, and made no call */
};

static inline struct value_location location_in_register(uint8_t slot, int64_t offset)
{
	return (struct value_location){ .kind = LOCATION_REGISTER, .base = slot, .offset = offset };
}

static inline struct value_location location_at_cfa(int64_t offset)
{
	return (struct value_location){ .kind = LOCATION_AT_CFA, .offset = offset };
}

/* Takes the return address from the register @link, unless the rule already has one. */
static inline void frame_rule_return_through(struct frame_rule *rule, uint8_t link)
{
	if (link >= SLOT_PC || rule->slots[SLOT_PC].kind != LOCATION_UNSAID)
		return;
	rule->slots[SLOT_PC] = rule->slots[link].kind == LOCATION_UNSAID ?
				       location_in_register(link, 0) :
				       rule->slots[link];
	rule->slots[link].kind = LOCATION_UNSAID;
}

/* Adds @distance to the offset of each saved register. Rules that are read from code need this. */
static inline void frame_rule_shift(struct frame_rule *rule, int64_t distance)
{
	for (size_t slot = 0; slot < SLOT_COUNT; slot++) {
		if (rule->slots[slot].kind == LOCATION_AT_CFA)
			rule->slots[slot].offset += distance;
	}
}
