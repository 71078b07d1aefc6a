#include "formats/compress/lzo.h"

#define FIRST_RUN_BASE 17 /* a first byte above this counts literals */
#define LONG_RUN 4 /* literals */
#define NEAR_WINDOW 2048
#define FAR_WINDOW 16384

struct expansion {
	struct cursor in;
	uint8_t *out;
	size_t used, size;
};

/* A copy of earlier bytes, and the up to three literals that follow it. */
struct lzo_match {
	size_t length, distance, literals;
};

/* A length of zero goes on in the bytes that follow, where each zero adds 255. */
static size_t read_length(struct expansion *state, unsigned int code, unsigned int mask)
{
	size_t length = mask;
	uint8_t more;

	if (code & mask)
		return code & mask;
	while (!(more = cursor_u8(&state->in)) && !state->in.overrun && length <= state->size)
		length += UINT8_MAX;
	return length + more;
}

static bool copy_literals(struct expansion *state, size_t count)
{
	const uint8_t *literals = cursor_take(&state->in, count, 1);

	if (state->in.overrun || count > state->size - state->used)
		return false;
	memcpy(state->out + state->used, literals, count);
	state->used += count;
	return true;
}

/* A match may overlap its own output, so it goes a byte at a time. */
static bool copy_match(struct expansion *state, struct lzo_match match)
{
	if (match.distance > state->used || match.length > state->size - state->used)
		return false;
	for (size_t end = state->used + match.length; state->used < end; state->used++)
		state->out[state->used] = state->out[state->used - match.distance];
	return copy_literals(state, match.literals);
}

/* A code below 16 depends on how many literals came just before. The end has distance 0. */
static struct lzo_match read_match(struct expansion *state, unsigned int code, size_t literals)
{
	size_t length, word, far;

	if (code >= 64)
		return (struct lzo_match){ (code >> 5) + 1,
					   8 * (size_t)cursor_u8(&state->in) + (code >> 2 & 7) + 1,
					   code & 3 };
	if (code < 16)
		return (struct lzo_match){ literals < LONG_RUN ? 2 : 3,
					   4 * (size_t)cursor_u8(&state->in) + (code >> 2) + 1 +
						   (literals < LONG_RUN ? 0 : NEAR_WINDOW),
					   code & 3 };
	length = read_length(state, code, code >= 32 ? 31 : 7) + 2;
	word = cursor_u16(&state->in);
	if (code >= 32)
		return (struct lzo_match){ length, (word >> 2) + 1, word & 3 };
	far = (code & 8 ? FAR_WINDOW : 0) + (word >> 2);
	return (struct lzo_match){ length, far ? FAR_WINDOW + far : 0, word & 3 };
}

bool lzo_expand(struct bytes packed, uint8_t *into, size_t size)
{
	struct expansion state = { cursor_over(packed, false), into, 0, size };
	bool is_sound = packed.size;
	size_t literals = 0;

	if (is_sound && packed.data[0] > FIRST_RUN_BASE) {
		literals = cursor_u8(&state.in) - (size_t)FIRST_RUN_BASE;
		is_sound = copy_literals(&state, literals);
	}
	while (is_sound) {
		unsigned int code = cursor_u8(&state.in);
		struct lzo_match match;

		if (code < 16 && !literals) {
			literals = read_length(&state, code, 15) + 3;
			is_sound = copy_literals(&state, literals);
			continue;
		}
		match = read_match(&state, code, literals);
		if (!match.distance)
			return !state.in.overrun && !state.in.left && state.used == size;
		literals = match.literals;
		is_sound = copy_match(&state, match);
	}
	return false;
}
