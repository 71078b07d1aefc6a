/* The interpreter of DW_CFA instructions. */
#include <dwarf.h>

#include "formats/dwarf/dwarf_numbers.h"
#include "formats/unwind/call_frame_entry.h"

#define MAX_REMEMBERED 8
#define MAX_INSTRUCTIONS 65536

struct interpreter {
	const struct call_frames *frames;
	const struct call_frame_entry *entry;
	struct cursor next; /* any fault sets its ->overrun */
	uint64_t addr;
	struct frame_rule *rule;
	struct frame_rule initial, remembered[MAX_REMEMBERED];
	size_t remembered_count;
};

static uint8_t slot_of(const struct interpreter *run, uint64_t column)
{
	uint8_t slot = slot_of_dwarf_register(run->frames->rules, column);

	return slot == SLOT_NONE && column == run->entry->return_column ? SLOT_PC : slot;
}

static void set_column(struct interpreter *run, uint64_t column, struct value_location location)
{
	uint8_t slot = slot_of(run, column);

	if (slot != SLOT_NONE)
		run->rule->slots[slot] = location;
}

static void restore_column(struct interpreter *run, uint64_t column)
{
	uint8_t slot = slot_of(run, column);

	if (slot != SLOT_NONE)
		run->rule->slots[slot] = run->initial.slots[slot];
}

static int64_t read_factored(struct interpreter *run, bool is_signed)
{
	uint64_t value =
		is_signed ? (uint64_t)cursor_sleb128(&run->next) : cursor_uleb128(&run->next);

	return (int64_t)(value * run->entry->data_factor);
}

static struct value_location read_expression(struct interpreter *run, enum location_kind kind)
{
	struct bytes expression = cursor_bytes(&run->next, cursor_uleb128(&run->next));

	return (struct value_location){ .kind = (uint8_t)kind,
					.expression = expression.data,
					.expression_size = (uint32_t)expression.size };
}

/* The instructions whose first operand is the column that they describe. */
static void describe_column(struct interpreter *run, uint8_t opcode)
{
	uint64_t column = cursor_uleb128(&run->next);
	struct value_location location = { .kind = LOCATION_UNDEFINED };

	switch (opcode) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		location = location_at_cfa(read_factored(run, opcode == DW_CFA_offset_extended_sf));
		break;
	case DW_CFA_GNU_negative_offset_extended:
		location = location_at_cfa((int64_t)(0 - (uint64_t)read_factored(run, false)));
		break;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		location.kind = LOCATION_IS_CFA;
		location.offset = read_factored(run, opcode == DW_CFA_val_offset_sf);
		break;
	case DW_CFA_same_value:
		location = location_in_register(slot_of(run, column), 0);
		break;
	case DW_CFA_register:
		location = location_in_register(slot_of(run, cursor_uleb128(&run->next)), 0);
		break;
	case DW_CFA_expression:
		location = read_expression(run, LOCATION_AT_EXPRESSION);
		break;
	case DW_CFA_val_expression:
		location = read_expression(run, LOCATION_IS_EXPRESSION);
		break;
	case DW_CFA_restore_extended:
		restore_column(run, column);
		return;
	case DW_CFA_undefined:
		break;
	default:
		run->next.overrun = true;
	}
	set_column(run, column, location);
}

static void define_cfa(struct interpreter *run, uint8_t opcode)
{
	struct value_location *cfa = &run->rule->cfa;

	if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf)
		*cfa = location_in_register(SLOT_NONE, 0);
	if (cfa->kind != LOCATION_REGISTER) {
		/*
		 * Setting only the register or the offset is invalid after an expression. The CFA
		 * is unknown until both are set again.
		 */
		*cfa = (struct value_location){ .kind = LOCATION_UNDEFINED };
		cursor_uleb128(&run->next);
		return;
	}
	if (opcode != DW_CFA_def_cfa_offset && opcode != DW_CFA_def_cfa_offset_sf)
		cfa->base = slot_of(run, cursor_uleb128(&run->next));
	if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_offset)
		cfa->offset = (int64_t)cursor_uleb128(&run->next);
	else if (opcode != DW_CFA_def_cfa_register)
		cfa->offset = read_factored(run, true);
}

static void execute_extended(struct interpreter *run, uint8_t opcode)
{
	switch (opcode) {
	case DW_CFA_nop:
	case DW_CFA_AARCH64_negate_ra_state: /* every return address is stripped anyway */
	case DW_CFA_AARCH64_negate_ra_state - 1: /* the same, where the PC is signed too */
		break;
	case DW_CFA_GNU_args_size:
		cursor_uleb128(&run->next);
		break;
	case DW_CFA_set_loc:
		run->addr =
			call_frame_pointer(run->frames, &run->next, run->entry->pointer_encoding,
					   run->entry->address_size);
		break;
	case DW_CFA_advance_loc1 ... DW_CFA_advance_loc4:
		run->addr += cursor_uint(&run->next, 1U << (opcode - DW_CFA_advance_loc1)) *
			     run->entry->code_factor;
		break;
	case DW_CFA_remember_state:
		if (run->remembered_count == MAX_REMEMBERED)
			run->next.overrun = true;
		else
			run->remembered[run->remembered_count++] = *run->rule;
		break;
	case DW_CFA_restore_state:
		if (run->remembered_count)
			*run->rule = run->remembered[--run->remembered_count];
		else
			run->next.overrun = true;
		break;
	case DW_CFA_def_cfa ... DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_sf ... DW_CFA_def_cfa_offset_sf:
		define_cfa(run, opcode);
		break;
	case DW_CFA_def_cfa_expression:
		run->rule->cfa = read_expression(run, LOCATION_IS_EXPRESSION);
		break;
	default:
		describe_column(run, opcode);
	}
}

static bool run_program(struct interpreter *run, struct bytes program, uint64_t link_addr)
{
	run->next = cursor_over(program, run->frames->big_endian);
	for (int count = 0; run->next.left && run->addr <= link_addr; count++) {
		uint8_t opcode = cursor_u8(&run->next), operand = opcode & 0x3f;

		if (opcode - operand == DW_CFA_advance_loc)
			run->addr += operand * run->entry->code_factor;
		else if (opcode - operand == DW_CFA_offset)
			set_column(run, operand, location_at_cfa(read_factored(run, false)));
		else if (opcode - operand == DW_CFA_restore)
			restore_column(run, operand);
		else
			execute_extended(run, opcode);
		if (run->next.overrun || count == MAX_INSTRUCTIONS)
			return false;
	}
	return true;
}

bool call_frame_run(const struct call_frames *frames, const struct call_frame_entry *entry,
		    uint64_t link_addr, struct frame_rule *out)
{
	struct interpreter run;

	/* An initializer would also zero the large array of remembered states, on every call. */
	run.frames = frames;
	run.entry = entry;
	run.addr = entry->start;
	run.rule = out;
	run.remembered_count = 0;
	*out = run.initial = (struct frame_rule){ .is_signal = entry->is_signal };
	if (!run_program(&run, entry->initial_program, link_addr))
		return false;
	run.initial = *out;
	if (!run_program(&run, entry->program, link_addr))
		return false;
	frame_rule_return_through(out, slot_of(&run, entry->return_column));
	return out->slots[SLOT_PC].kind != LOCATION_UNSAID &&
	       (out->cfa.kind == LOCATION_REGISTER || out->cfa.kind == LOCATION_IS_EXPRESSION);
}
