#include "formats/unwind/exidx.h"

#include "formats/dwarf/dwarf_numbers.h"

enum {
	SP = 13,
	LR,
	PC
};

#define ENTRY_SIZE 8
#define CANNOT_UNWIND 1
#define IS_COMPACT 0x80000000
#define FINISH 0xb0

struct opcodes {
	uint8_t bytes[3 + 4 * UINT8_MAX];
	size_t count;
};

/* The word at @offset of the index, as a 31-bit distance from itself. */
static uint32_t relative_addr(const struct exidx_tables *tables, size_t offset)
{
	uint32_t word = load_u32(tables->index.data + offset, tables->big_endian);

	return (uint32_t)(tables->index_link_addr + offset + (uint64_t)sign_extend(word, 31));
}

static void add_opcodes(struct opcodes *opcodes, uint32_t word, unsigned int count)
{
	while (count--)
		opcodes->bytes[opcodes->count++] = (uint8_t)(word >> 8 * count);
}

static bool read_opcodes(const struct exidx_tables *tables, size_t offset, struct opcodes *out)
{
	uint32_t word = load_u32(tables->index.data + offset, tables->big_endian), more = 0;
	struct cursor extra = { 0 };

	if (word == CANNOT_UNWIND)
		return false;
	if (!(word & IS_COMPACT)) {
		extra = cursor_over(bytes_from(tables->extra, relative_addr(tables, offset) -
								      tables->extra_link_addr),
				    tables->big_endian);
		word = cursor_u32(&extra);
	}
	out->count = 0;
	if (!(word & IS_COMPACT)) {
		/*
		 * The word pointed to a personality routine. For gcc's and clang's, the opcodes
		 * follow it.
		 */
		word = cursor_u32(&extra);
		more = word >> 24;
		add_opcodes(out, word, 3);
	} else if (word >> 24 == 0x80) {
		add_opcodes(out, word, 3);
	} else if (word >> 24 <= 0x82) {
		more = word >> 16 & 0xff;
		add_opcodes(out, word, 2);
	} else {
		return false;
	}
	while (more--)
		add_opcodes(out, cursor_u32(&extra), 4);
	return !extra.overrun;
}

/*
 * While the opcodes run, rule->cfa is their virtual SP, and saved registers are relative to its
 * base.
 */
static void pop_registers(struct frame_rule *rule, unsigned int mask)
{
	for (unsigned int number = 0; number <= PC; number++) {
		if (mask >> number & 1) {
			rule->slots[number == PC ? SLOT_PC : number] =
				location_at_cfa(rule->cfa.offset);
			rule->cfa.offset += 4;
		}
	}
}

static bool switch_base(struct frame_rule *rule, uint8_t number)
{
	for (size_t slot = 0; slot < SLOT_COUNT; slot++) {
		if (rule->slots[slot].kind != LOCATION_UNSAID)
			return false;
	}
	rule->cfa = location_in_register(number, 0);
	return number != SP && number != PC;
}

/* How far an opcode that pops only coprocessor registers moves SP; 0 if it is no such opcode. */
static int coprocessor_size(uint8_t opcode, struct cursor *next)
{
	switch (opcode) {
	case 0xb3:
		return 8 * (cursor_u8(next) & 15) + 12;
	case 0xb8 ... 0xbf:
		return 8 * (opcode & 7) + 12;
	case 0xc0 ... 0xc5:
	case 0xd0 ... 0xd7:
		return 8 * (opcode & 7) + 8;
	case 0xc6:
	case 0xc8 ... 0xc9:
		return 8 * (cursor_u8(next) & 15) + 8;
	case 0xc7:
		return 4 * __builtin_popcount(cursor_u8(next) & 15U);
	default:
		return 0;
	}
}

static bool execute(struct frame_rule *rule, uint8_t opcode, struct cursor *next)
{
	unsigned int mask;
	int size;

	switch (opcode) {
	case 0x00 ... 0x7f:
		size = 4 * (opcode & 0x3f) + 4;
		rule->cfa.offset += opcode & 0x40 ? -size : size;
		return true;
	case 0x80 ... 0x8f:
		mask = (opcode & 15U) << 12 | (unsigned int)cursor_u8(next) << 4;
		pop_registers(rule, mask);
		return mask;
	case 0x90 ... 0x9f:
		return switch_base(rule, opcode & 15);
	case 0xa0 ... 0xaf:
		pop_registers(rule, ((2U << (opcode & 7)) - 1) << 4 | (opcode & 8 ? 1U << LR : 0));
		return true;
	case 0xb1:
		mask = cursor_u8(next);
		pop_registers(rule, mask);
		return mask && mask < 16;
	case 0xb2:
		rule->cfa.offset += 0x204 + 4 * (int64_t)(uint32_t)cursor_uleb128(next);
		return true;
	default:
		size = coprocessor_size(opcode, next);
		rule->cfa.offset += size;
		return size;
	}
}

static bool run_opcodes(const struct opcodes *opcodes, struct frame_rule *out)
{
	struct cursor next = cursor_over((struct bytes){ opcodes->bytes, opcodes->count }, false);

	*out = (struct frame_rule){ .cfa = location_in_register(SP, 0) };
	while (next.left && *next.at != FINISH) {
		/*
		 * After SP itself is popped, further offsets would need a second base, which a rule
		 * cannot hold.
		 */
		if (out->slots[SP].kind != LOCATION_UNSAID ||
		    !execute(out, cursor_u8(&next), &next) || next.overrun)
			return false;
	}
	frame_rule_shift(out, -out->cfa.offset);
	out->is_signal = out->slots[SP].kind && out->slots[LR].kind && out->slots[SLOT_PC].kind;
	frame_rule_return_through(out, LR);
	return true;
}

static size_t count_starting_up_to(const struct exidx_tables *tables, uint64_t link_addr)
{
	size_t low = 0, high = tables->index.size / ENTRY_SIZE;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if ((relative_addr(tables, middle * ENTRY_SIZE) & ~1U) <= link_addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

uint64_t exidx_next_start(const struct exidx_tables *tables, uint64_t link_addr)
{
	size_t next = count_starting_up_to(tables, link_addr);

	return next < tables->index.size / ENTRY_SIZE ?
		       relative_addr(tables, next * ENTRY_SIZE) & ~1U :
		       UINT64_MAX;
}

bool exidx_find(const struct exidx_tables *tables, uint64_t link_addr, struct frame_rule *out,
		struct exidx_range *range)
{
	size_t count = tables->index.size / ENTRY_SIZE,
	       low = count_starting_up_to(tables, link_addr);
	struct opcodes opcodes;

	if (!low)
		return false;
	range->start = relative_addr(tables, (low - 1) * ENTRY_SIZE) & ~1U;
	range->end = low < count ? relative_addr(tables, low * ENTRY_SIZE) & ~1U : UINT32_MAX;
	return read_opcodes(tables, (low - 1) * ENTRY_SIZE + 4, &opcodes) &&
	       run_opcodes(&opcodes, out);
}
