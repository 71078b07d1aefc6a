#include "analyzer/probe/arguments/location.h"

#include "analyzer/image/unwind_tables.h"
#include "analyzer/probe/target/site_rules.h"
#include "analyzer/symbols/symbol_names.h"

#define STACK_DEPTH 4

static const char optimised_out[] = "is optimised out";
static const char computed[] = "is not stored, and would have to be computed";
static const char overwritten[] = "is no longer in the register that it arrived in";

/* One run through an expression. */
struct evaluation {
	struct viewpoint *view;
	Dwarf_Attribute *attribute;
	bool is_frame_base;
	struct operand stack[STACK_DEPTH];
	size_t depth;
	bool is_value;
	const char *why; /* the current piece is missing */
};

struct viewpoint point_viewpoint(const struct probe_point *point)
{
	const struct symbol *holder =
		symtab_function_at(&point->image->image->symbols, point->addr);
	struct viewpoint view = { point->image, point->addr, point->instance.function };
	uint64_t entry = site_rules_entry(point->image, point->addr), described = entry;

	for (struct die_range range = { 0 };
	     view.function.addr && die_next_range(&view.function, &range);) {
		if (holder && range.start - entry <= MOST_PREAMBLE_SIZE &&
		    range.start - holder->addr < holder->size)
			described = range.start;
	}
	view.is_function_entry =
		holder && symbol_role_of(holder->name) != ROLE_NONE && point->addr >= entry &&
		point->addr <= MAX(described, site_rules_past_ftrace_site(point->image, entry));
	view.is_scope_entry =
		view.is_function_entry || (point->is_entry && point->addr == point->wanted_addr);
	if (view.is_function_entry)
		view.addr = described;
	return view;
}

bool operand_load(struct operand *operand)
{
	if (operand->load_count == ARRAY_SIZE(operand->offsets))
		return false;
	operand->offsets[operand->load_count++] = operand->number;
	operand->number = 0;
	return true;
}

static void push(struct evaluation *run, struct operand operand)
{
	if (run->depth < STACK_DEPTH)
		run->stack[run->depth++] = operand;
	else
		run->why = computed;
}

static void push_register(struct evaluation *run, uint64_t number, uint64_t offset)
{
	const struct probe_rules *rules = run->view->image->rules;

	if (number < rules->register_count)
		push(run, (struct operand){ rules->registers[number], .number = offset });
	else
		run->why = "is in a register that a kprobe cannot read";
}

static struct pp_error *push_cfa(struct evaluation *run)
{
	struct probe_image *image = run->view->image;
	struct frame_rule rule;
	bool found;

	if (run->view->is_function_entry) {
		push_register(run, image->rules->stack_pointer, (uint64_t)image->rules->entry_cfa);
		return NULL;
	}
	TRY(tables_find_call_frame(image->image, run->view->addr, &rule, &found));
	if (found && rule.cfa.kind == LOCATION_REGISTER)
		push_register(run, rule.cfa.base, (uint64_t)rule.cfa.offset);
	else
		run->why = "is on the stack, and no call frame information says where";
	return NULL;
}

static struct pp_error *find_by_attribute(struct viewpoint *view, Dwarf_Attribute *attribute,
					  bool is_frame_base, struct location *out);

static struct pp_error *push_frame_base(struct evaluation *run, uint64_t offset)
{
	Dwarf_Attribute attribute;
	struct location base;

	if (run->is_frame_base || !run->view->function.addr ||
	    !dwarf_attr(&run->view->function, DW_AT_frame_base, &attribute)) {
		run->why = "is in a stack frame that DWARF does not describe";
		return NULL;
	}
	TRY(find_by_attribute(run->view, &attribute, true, &base));
	base.pieces[0].operand.number += offset;
	run->why = base.pieces[0].why;
	push(run, base.pieces[0].operand);
	return NULL;
}

static void push_entry_value(struct evaluation *run, const Dwarf_Op *op)
{
	Dwarf_Attribute inner;
	Dwarf_Op *ops;
	size_t count;

	if (run->view->is_function_entry &&
	    dwarf_getlocation_attr(run->attribute, op, &inner) == 0 &&
	    dwarf_getlocation(&inner, &ops, &count) == 0 && count == 1 && ops->atom >= DW_OP_reg0 &&
	    ops->atom <= DW_OP_reg31)
		push_register(run, ops->atom - (uint64_t)DW_OP_reg0, 0);
	else
		run->why = overwritten;
}

static bool read_block(const struct viewpoint *view, const Dwarf_Block *block, uint64_t *number)
{
	if (block->length > sizeof(*number))
		return false;
	*number = load_uint(block->data, (size_t)block->length, view->image->image->big_endian);
	return true;
}

/* Those that name a number or an address which is stored apart from the expression. */
static void push_stored(struct evaluation *run, const Dwarf_Op *op)
{
	struct operand operand = { .is_link_addr = op->atom != DW_OP_implicit_value };
	Dwarf_Attribute attribute;
	Dwarf_Block block;

	if (operand.is_link_addr ? dwarf_getlocation_attr(run->attribute, op, &attribute) ||
					   dwarf_formaddr(&attribute, &operand.number) :
				   dwarf_getlocation_implicit_value(run->attribute, op, &block) ||
					   !read_block(run->view, &block, &operand.number))
		run->why = computed;
	run->is_value = !operand.is_link_addr;
	push(run, operand);
}

/* A kprobe can only load, and add a constant before it does. */
static void apply(struct evaluation *run, const Dwarf_Op *op)
{
	struct operand *top = run->depth ? &run->stack[run->depth - 1] : NULL;
	struct operand *below = run->depth > 1 ? top - 1 : NULL;
	bool loads_word =
		op->atom == DW_OP_deref || (op->atom == DW_OP_deref_size &&
					    op->number == run->view->image->image->arch->word_size);

	if (top && op->atom == DW_OP_plus_uconst) {
		top->number += op->number;
	} else if (below && (op->atom == DW_OP_plus || op->atom == DW_OP_minus) &&
		   operand_is_constant(top)) {
		below->number += op->atom == DW_OP_plus ? top->number : -top->number;
		run->depth--;
	} else if (!top || !loads_word || !operand_load(top)) {
		run->why = computed;
	}
}

static struct pp_error *step(struct evaluation *run, const Dwarf_Op *op)
{
	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		push(run, (struct operand){ .number = op->atom - (uint64_t)DW_OP_lit0 });
		break;
	case DW_OP_const1u ... DW_OP_consts:
	case DW_OP_addr:
		push(run, (struct operand){ .is_link_addr = op->atom == DW_OP_addr,
					    .number = op->number });
		break;
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
	case DW_OP_implicit_value:
		push_stored(run, op);
		break;
	case DW_OP_reg0 ... DW_OP_reg31:
	case DW_OP_regx:
		push_register(run,
			      op->atom == DW_OP_regx ? op->number : op->atom - (uint64_t)DW_OP_reg0,
			      0);
		run->is_value = true;
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		push_register(run, op->atom - (uint64_t)DW_OP_breg0, op->number);
		break;
	case DW_OP_bregx:
		push_register(run, op->number, op->number2);
		break;
	case DW_OP_fbreg:
		return push_frame_base(run, op->number);
	case DW_OP_call_frame_cfa:
		return push_cfa(run);
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		push_entry_value(run, op);
		break;
	case DW_OP_stack_value:
		run->is_value = true;
		break;
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
		run->why = "points to something that was never put in memory";
		break;
	case DW_OP_GNU_parameter_ref:
		run->why = "is not passed to this clone";
		break;
	case DW_OP_GNU_uninit:
		run->why = "is not set yet";
		break;
	default:
		apply(run, op);
	}
	return NULL;
}

static void set_missing(struct location *out, const char *why)
{
	out->pieces[0] = (struct piece){ .why = why };
	out->count = 1;
	out->awaits_prologue = false;
}

static void end_piece(struct evaluation *run, uint64_t size, struct location *out)
{
	struct piece piece = { .size = size, .why = run->why ?: run->depth ? NULL : optimised_out };

	if (!piece.why) {
		piece.kind = run->is_value ? PIECE_VALUE : PIECE_MEMORY;
		piece.operand = run->stack[run->depth - 1];
	}
	if (out->count < MOST_PIECES)
		out->pieces[out->count++] = piece;
	*run = (struct evaluation){ run->view, run->attribute, run->is_frame_base };
}

static struct pp_error *evaluate(struct evaluation run, const Dwarf_Op *ops, size_t count,
				 struct location *out)
{
	out->count = 0;
	out->awaits_prologue = false;
	for (size_t i = 0; i < count; i++) {
		if (ops[i].atom == DW_OP_bit_piece) {
			set_missing(out, "is kept in pieces of less than a byte");
			return NULL;
		}
		if (ops[i].atom == DW_OP_piece)
			end_piece(&run, ops[i].number, out);
		else if (!run.why)
			TRY(step(&run, &ops[i]));
	}
	if (!out->count)
		end_piece(&run, 0, out);
	return NULL;
}

bool location_is_missing(const struct location *location)
{
	for (size_t i = 0; i < location->count; i++) {
		if (location->pieces[i].kind != PIECE_MISSING)
			return false;
	}
	return true;
}

/*
 * Several statements may begin at one address, and a place that holds for only some of them has an
 * empty range. At the entry of a scope the earliest has the value that was passed.
 */
static struct pp_error *find_by_attribute(struct viewpoint *view, Dwarf_Attribute *attribute,
					  bool is_frame_base, struct location *out)
{
	struct evaluation run = { view, attribute, is_frame_base };
	Dwarf_Addr base, start, end;
	Dwarf_Op *ops;
	size_t count;

	set_missing(out, optimised_out);
	for (ptrdiff_t at = 0;
	     (at = dwarf_getlocations(attribute, at, &base, &start, &end, &ops, &count)) > 0;) {
		bool covers = view->addr >= start && view->addr < end;
		struct location candidate;

		if (!covers && !(view->is_scope_entry && start == view->addr && end == start))
			continue;
		TRY(evaluate(run, ops, count, &candidate));
		if (covers || !location_is_missing(&candidate))
			*out = candidate;
		if (!location_is_missing(out))
			break;
	}
	return NULL;
}

static void read_constant(const struct viewpoint *view, Dwarf_Attribute *attribute,
			  struct location *out)
{
	unsigned int form = dwarf_whatform(attribute);
	struct piece *piece = &out->pieces[0];
	Dwarf_Sword negative;
	Dwarf_Block block;
	bool is_read;

	set_missing(out, NULL);
	if (form == DW_FORM_sdata || form == DW_FORM_implicit_const) {
		is_read = dwarf_formsdata(attribute, &negative) == 0;
		piece->operand.number = is_read ? (uint64_t)negative : 0;
	} else {
		is_read = dwarf_formudata(attribute, &piece->operand.number) == 0 ||
			  (dwarf_formblock(attribute, &block) == 0 &&
			   read_block(view, &block, &piece->operand.number));
	}
	if (is_read)
		piece->kind = PIECE_VALUE;
	else
		piece->why = "is a constant that is not a number";
}

/* A slot that DWARF gives for the whole function is filled only by the prologue. */
static void correct_for_prologue(struct viewpoint *view, Dwarf_Die *variable, const Dwarf_Op *op,
				 struct location *out)
{
	const struct probe_rules *rules = view->image->rules;
	bool is_parameter = dwarf_tag(variable) == DW_TAG_formal_parameter;
	bool counts_from_cfa = false;
	Dwarf_Attribute attribute;
	Dwarf_Op *base;
	size_t count;

	if (op->atom == DW_OP_fbreg &&
	    dwarf_getlocation(dwarf_attr(&view->function, DW_AT_frame_base, &attribute), &base,
			      &count) == 0)
		counts_from_cfa = count == 1 && base->atom == DW_OP_call_frame_cfa;
	if (is_parameter && counts_from_cfa && (int64_t)op->number >= rules->stack_arguments_at)
		return;
	set_missing(
		out,
		is_parameter ?
			"is in a stack frame that is not set up yet; probe a line of the function" :
			"is not set yet");
	out->awaits_prologue = true;
}

struct pp_error *location_find(struct viewpoint *view, Dwarf_Die *variable, struct location *out)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr_integrate(variable, DW_AT_location, &attribute)) {
		if (dwarf_attr_integrate(variable, DW_AT_const_value, &attribute))
			read_constant(view, &attribute, out);
		else
			set_missing(out, optimised_out);
		return NULL;
	}
	TRY(find_by_attribute(view, &attribute, false, out));
	if (view->is_function_entry && dwarf_getlocation(&attribute, &ops, &count) == 0 && count &&
	    (ops->atom == DW_OP_fbreg || (ops->atom >= DW_OP_breg0 && ops->atom <= DW_OP_breg31)))
		correct_for_prologue(view, variable, ops, out);
	return NULL;
}

struct pp_error *location_changes(Dwarf_Die *variable, link_addrs *out)
{
	Dwarf_Addr base, start, end;
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	if (!dwarf_attr(variable, DW_AT_location, &attribute))
		return NULL;
	for (ptrdiff_t at = 0;
	     (at = dwarf_getlocations(&attribute, at, &base, &start, &end, &ops, &count)) > 0;) {
		if (start && start < end)
			TRY(vector_push(out, start));
	}
	return NULL;
}
