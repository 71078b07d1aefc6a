#include "analyzer/image/symbol_extents.h"

#include "formats/base/text.h"
#include "formats/target/kernel_rules.h"

#define LONGEST_ENDING 6
/* So many zeros are no code and no constants, whatever the instruction set. */
#define SURELY_FILL 32
#define LONGEST_CONSTANT 8

struct trimmer {
	const struct image *image;
	const struct arch *arch;
	const struct kernel_rules *rules;
	struct code code; /* of one function, up to the next symbol */
	/* Some builds put a trap after each return or indirect jump, against speculation. */
	size_t own_traps;
	bool may_own_trap; /* the function lost one that may be of those */
	VECTOR(struct symbol *) doubtful;
};

static const struct filler *filler_before(const struct trimmer *self, size_t end)
{
	const uint8_t *data = self->code.bytes.data;

	for (const struct filler *filler = self->rules->fillers; filler->size; filler++) {
		if (filler->size < end &&
		    data[end - 1] == (uint8_t)filler->bytes[filler->size - 1] &&
		    memcmp(data + end - filler->size, filler->bytes, filler->size) == 0)
			return filler;
	}
	return NULL;
}

static void decode_at(const struct trimmer *self, size_t offset, struct insn *out)
{
	struct code code = self->code;

	code.addr = code.start + offset;
	self->arch->flow->decode(&code, out);
}

/* A call ends a function if it never returns. */
static bool may_be_last(const struct insn *insn)
{
	return insn->flow != FLOW_NEXT && insn->flow != FLOW_SYSTEM && !insn->is_conditional &&
	       !insn->is_invalid;
}

static bool may_end_at(const struct trimmer *self, size_t end, struct insn *last)
{
	size_t step = self->arch->flow->insn_alignment;

	for (size_t size = MIN(end, LONGEST_ENDING) / step * step; size; size -= step) {
		decode_at(self, end - size, last);
		if (last->size == size && may_be_last(last))
			return true;
	}
	return false;
}

/*
 * Whether the code can stop at @end, which is moved if it is inside an instruction. Looking back is
 * far quicker than decoding all, but an instruction's last byte can look like padding.
 */
static bool find_last(const struct trimmer *self, size_t *end, struct insn *last)
{
	bool is_doubtful = self->arch->flow->insn_alignment == 1 &&
			   may_end_at(self, *end + 1, last) && last->size > 1;
	uint64_t last_operand = 0;
	size_t at = 0;

	if (!is_doubtful && may_end_at(self, *end, last))
		return true;
	for (; at < *end; at += last->size) {
		decode_at(self, at, last);
		if (last->has_operand_addr && last->operand_addr - self->code.start < *end)
			last_operand = MAX(last_operand, last->operand_addr - self->code.start);
	}
	*end = at;
	/* A constant may come last, or on s390 an instruction that another one executes. */
	return may_be_last(last) || (last_operand && last_operand + last->size == at);
}

static size_t size_without_zeros(struct bytes code)
{
	size_t end = code.size;

	while (end && !code.data[end - 1])
		end--;
	return code.size - end >= SURELY_FILL ? (size_t)align_up(end + 1, LONGEST_CONSTANT) :
						code.size;
}

static bool leaves_indirectly(const struct trimmer *self, const struct insn *insn)
{
	const struct symbol *target =
		insn->has_target ? symtab_at(&self->image->symbols, insn->target) : NULL;

	return (insn->flow == FLOW_JUMP || insn->flow == FLOW_RETURN) &&
	       (!insn->has_target || (target && strstr(target->name, "indirect_thunk")));
}

/* No-ops that the code runs into are part of it. */
static size_t size_without_padding(struct trimmer *self)
{
	size_t end = self->code.bytes.size;
	const struct filler *filler, *first = NULL;
	struct insn last = { 0 };

	while (self->arch->flow && self->rules && self->rules->fillers &&
	       (filler = filler_before(self, end))) {
		/* A compiler pads with no-ops, so a trap before them is its own. */
		if (first && filler->traps && !first->traps) {
			self->own_traps++;
			return end;
		}
		end -= filler->size;
		first = filler;
	}
	if (!first || !(find_last(self, &end, &last) || first->traps))
		return size_without_zeros(self->code.bytes);
	self->may_own_trap = first->traps && first->size == 1 && leaves_indirectly(self, &last);
	if (last.flow == FLOW_CALL && self->rules->has_slot_after_call && !first->traps)
		end += first->size;
	return MIN(end, self->code.bytes.size);
}

static struct pp_error *trim(struct trimmer *self, struct symbol *symbol)
{
	self->code =
		(struct code){ bytes_slice(image_bytes(self->image, symbol->addr), 0, symbol->size),
			       symbol->addr, symbol->addr, self->image->big_endian, symbol->thumb };
	self->may_own_trap = false;
	if (self->code.bytes.size)
		symbol->size = size_without_padding(self);
	return self->may_own_trap && symbol->size < self->code.bytes.size ?
		       vector_push(&self->doubtful, symbol) :
		       NULL;
}

static void trimmer_deinit(struct trimmer *self)
{
	vector_deinit(&self->doubtful);
}

struct pp_error *image_finish_unsized_symbols(struct image *image)
{
	cleanup(trimmer_deinit) struct trimmer self = { image, image->arch, image->arch->kernel };
	struct symtab *table = &image->symbols;
	struct symbol *symbols;

	vector_for_each(symbol, &table->symbols) {
		if (symbol_name_is_marker(symbol->name))
			symbol->rank = SYMBOL_MARKER;
	}
	TRY(symtab_finish(table));
	symbols = table->symbols.items;
	for (size_t i = 0; i < table->symbols.count; i++) {
		struct symbol *symbol = &symbols[i];
		bool is_best = i + 1 == table->symbols.count || symbol[1].addr != symbol->addr;

		/* Some functions have names like __stop_tty. What follows a text's end has none. */
		if (symbol->rank == SYMBOL_MARKER && is_best && !strstr(symbol->name, "text"))
			symbol->rank = SYMBOL_FUNCTION;
		else if (symbol->rank == SYMBOL_MARKER && text_ends_with(symbol->name, "text_end"))
			symbol->size = 0;
		if (symbol->rank == SYMBOL_FUNCTION && !symbol_name_is_padding(symbol->name))
			TRY(trim(&self, symbol));
	}
	vector_for_each(symbol, &self.doubtful)
		(*symbol)->size += self.own_traps > 2 * self.doubtful.count;
	return NULL;
}
