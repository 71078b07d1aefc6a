#include "formats/ctype/dwarf_variables.h"

#include "formats/base/text.h"

struct variable_unit {
	Dwarf_Die root;
	const char *name; /* without its directories */
	bool has_functions_read;
};

struct fixed_variable {
	uint64_t link_addr;
	Dwarf_Die die;
};

static bool fixed_address(Dwarf_Die *variable, uint64_t *out)
{
	Dwarf_Attribute location, indexed;
	Dwarf_Block block;
	Dwarf_Op *ops;
	size_t count;

	/* libdw keeps each expression that it decodes, so the first byte is looked at before. */
	if (!dwarf_attr(variable, DW_AT_location, &location) ||
	    dwarf_formblock(&location, &block) || !block.length ||
	    (block.data[0] != DW_OP_addr && block.data[0] != DW_OP_addrx &&
	     block.data[0] != DW_OP_GNU_addr_index) ||
	    dwarf_getlocation(&location, &ops, &count) || !count)
		return false;
	*out = ops[0].number;
	if (ops[0].atom != DW_OP_addr &&
	    (dwarf_getlocation_attr(&location, ops, &indexed) || dwarf_formaddr(&indexed, out)))
		return false;
	/* Clang merges variables on Arm, and gives each an offset from the first. */
	if (count == 2 && ops[1].atom == DW_OP_plus_uconst)
		*out += ops[1].number;
	else if (count != 1)
		return false;
	return true;
}

struct scan {
	struct dwarf_variables *variables;
	bool enters_functions;
	const void *furthest;
};

static struct pp_error *scan_scope(struct scan *scan, Dwarf_Die *scope, int depth)
{
	for (Dwarf_Die child = { 0 }; die_next_unvisited(scope, &child, &scan->furthest);) {
		int tag = dwarf_tag(&child);
		bool is_code = tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
		uint64_t link_addr;

		if (tag == DW_TAG_variable && fixed_address(&child, &link_addr))
			TRY(vector_push(&scan->variables->by_address,
					(struct fixed_variable){ link_addr, child }));
		else if (depth < DIE_MOST_DEPTH &&
			 (tag == DW_TAG_namespace || (is_code && scan->enters_functions)))
			TRY(scan_scope(scan, &child, depth + 1));
	}
	return NULL;
}

static int compare_variables(const void *left, const void *right)
{
	const struct fixed_variable *a = left, *b = right;

	return COMPARE(a->link_addr, b->link_addr) ?:
		       COMPARE((uintptr_t)a->die.addr, (uintptr_t)b->die.addr);
}

static struct pp_error *read_file_scopes(struct dwarf_variables *variables)
{
	auto_vector unit_offsets offsets = { 0 };
	struct variable_unit unit = { 0 };

	TRY(dwarf_handle_open(variables->file, &variables->handle));
	TRY(dwarf_units_all(variables->file, &offsets));
	vector_for_each(offset, &offsets) {
		if (!dwarf_handle_unit(&variables->handle, *offset, &unit.root))
			continue;
		unit.name = text_basename(die_name(&unit.root) ?: "");
		TRY(vector_push(&variables->units, unit));
		TRY(scan_scope(&(struct scan){ variables }, &unit.root, 0));
	}
	vector_sort(&variables->by_address, compare_variables);
	return NULL;
}

/* Functions are most of the DWARF, so only those of the symbol's own file are read. */
static struct pp_error *read_functions(struct dwarf_variables *variables, const char *source_file)
{
	size_t known = variables->by_address.count;

	vector_for_each(unit, &variables->units) {
		if (unit->has_functions_read ||
		    (source_file && !text_equal(unit->name, text_basename(source_file))))
			continue;
		unit->has_functions_read = true;
		TRY(scan_scope(&(struct scan){ variables, true }, &unit->root, 0));
	}
	if (variables->by_address.count > known)
		vector_sort(&variables->by_address, compare_variables);
	return NULL;
}

/* Empty and discarded variables share their addresses with others, so the name must fit too. */
static struct c_type look_up(struct dwarf_variables *variables,
			     const struct variable_symbol *symbol)
{
	struct fixed_variable *all = variables->by_address.items;

	for (size_t i = vector_count_at_most(&variables->by_address, link_addr, symbol->link_addr);
	     i && all[i - 1].link_addr == symbol->link_addr; i--) {
		struct c_type type = c_type_of(&all[i - 1].die);
		const char *name = die_name(&all[i - 1].die);

		/* A flexible array makes a variable larger than its type. */
		if (name && strstr(symbol->name, name) && type.size && type.size <= symbol->size)
			return type;
	}
	return (struct c_type){ 0 };
}

struct pp_error *dwarf_variable_type(struct dwarf_variables *variables,
				     const struct variable_symbol *symbol, struct c_type *out)
{
	/* Compilers mark the name of a function's static variable in one of these ways. */
	bool may_be_in_function =
		strchr(symbol->name, '.') || text_starts_with(symbol->name, "_ZZ");

	if (!variables->handle.dwarf)
		TRY(read_file_scopes(variables));
	*out = look_up(variables, symbol);
	if (out->kind || !may_be_in_function)
		return NULL;
	TRY(read_functions(variables, symbol->source_file));
	*out = look_up(variables, symbol);
	return NULL;
}

void dwarf_variables_deinit(struct dwarf_variables *variables)
{
	vector_deinit(&variables->units);
	vector_deinit(&variables->by_address);
	dwarf_handle_close(&variables->handle);
}
