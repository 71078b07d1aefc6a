#include "analyzer/probe/arguments/variables.h"

#include "analyzer/probe/target/probe_types.h"
#include "analyzer/probe/target/target.h"

/* More than any function or unit has. It bounds the search for a name among them. */
#define MOST_VARIABLES 4096
#define HIDES_NONE SIZE_MAX

struct variable *variables_find(const variable_vector *variables, const char *name)
{
	vector_for_each(variable, variables) {
		if (text_equal(variable->name, name))
			return variable;
	}
	return NULL;
}

/* What DWARF only declares is found by its symbol. */
static void find_definition(struct probe_image *image, struct variable *variable)
{
	struct probe_image *candidates[] = { image, image->target->kernel };

	if (!dwarf_hasattr(&variable->die, DW_AT_declaration))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(candidates) && !variable->link_addr; i++) {
		const struct indexed_name *name = probe_image_lookup(candidates[i], variable->name);
		const struct symbol *symbol = name && !name->is_code ? name->symbol : NULL;

		/* A static variable of another file may have the name too. */
		while (symbol && symbol->binding == STB_LOCAL && name->is_ambiguous)
			symbol = symtab_find(candidates[i]->data_symbols, variable->name, symbol);
		if (symbol) {
			variable->defined_in = candidates[i];
			variable->link_addr = symbol->addr;
		}
	}
}

/* Adds the variables among @scope's children. Each replaces a namesake from @first_hidden on. */
static struct pp_error *add_children(struct probe_image *image, Dwarf_Die *scope,
				     struct variable kind, size_t first_hidden,
				     variable_vector *out)
{
	for (Dwarf_Die child = { 0 };
	     out->count < MOST_VARIABLES && die_next_child(scope, &child);) {
		int tag = dwarf_tag(&child);
		struct variable variable = kind, *known;

		if (tag != DW_TAG_variable && tag != DW_TAG_formal_parameter)
			continue;
		variable.die = child;
		variable.name = die_name(&child);
		if (!variable.name)
			continue;
		if (kind.kind == VARIABLE_LOCAL && tag == DW_TAG_formal_parameter)
			variable.kind = VARIABLE_PARAMETER;
		find_definition(image, &variable);
		known = variables_find(out, variable.name);
		if (!known)
			TRY(vector_push(out, variable));
		else if ((size_t)(known - out->items) >= first_hidden ||
			 (known->kind == kind.kind &&
			  dwarf_hasattr(&known->die, DW_AT_declaration)))
			*known = variable;
	}
	return NULL;
}

static bool is_open_at(Dwarf_Die *block, const struct probe_point *point)
{
	return !die_has_code(block) || die_covers(block, point->addr) ||
	       die_covers(block, point->wanted_addr);
}

struct scope_walk {
	struct probe_point *point;
	variable_vector *out;
	const void *furthest;
};

static struct pp_error *add_scope(struct scope_walk *walk, Dwarf_Die *scope, struct variable kind,
				  int depth)
{
	struct probe_point *point = walk->point;
	bool is_own = kind.kind == VARIABLE_LOCAL;
	/* A block that left no code counts as open everywhere, so it must hide nothing outside. */
	size_t first_hidden = die_has_code(scope) ? 0 : walk->out->count;
	Dwarf_Die origin;

	if (depth > DIE_MOST_DEPTH)
		return NULL;
	/* The original has the parameters in order, and also those that this copy lost. */
	if (is_own && die_reference(scope, DW_AT_abstract_origin, &origin))
		TRY(add_children(point->image, &origin, kind, HIDES_NONE, walk->out));
	TRY(add_children(point->image, scope, kind, is_own ? first_hidden : HIDES_NONE, walk->out));
	for (Dwarf_Die child = { 0 }; die_next_unvisited(scope, &child, &walk->furthest);) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_lexical_block && is_open_at(&child, point))
			TRY(add_scope(walk, &child, kind, depth + 1));
		else if (tag == DW_TAG_inlined_subroutine && point->is_exact &&
			 die_covers(&child, point->addr))
			TRY(add_scope(walk, &child, (struct variable){ .kind = VARIABLE_OF_CALLEE },
				      depth + 1));
	}
	return NULL;
}

struct pp_error *variables_gap(const struct probe_point *point, const char **gap)
{
	const struct symbol *symbol = point->instance.symbol;
	struct prototype prototype = { 0 };

	if (!point->instance.die.addr)
		TRY(probe_find_prototype(point->image, symbol, &prototype));
	*gap = prototype.gap;
	if (*gap && symbol && symbol_name_has_own_signature(symbol->name))
		*gap = probe_text(point->image->target,
				  "%s is a clone, whose parameters may have moved, and only DWARF "
				  "says where",
				  symbol->name);
	return NULL;
}

static struct pp_error *add_from_btf(struct probe_point *point, variable_vector *out)
{
	struct probe_image *image = point->image;
	auto_vector c_parameters parameters = { 0 };
	struct convention convention;
	struct prototype prototype;
	struct c_type result;

	TRY(probe_find_prototype(image, point->instance.symbol, &prototype));
	if (prototype.gap)
		return NULL;
	result = c_type_element(&prototype.type);
	TRY(c_type_parameters(&prototype.type, &parameters));
	convention = convention_start(image, point->instance.symbol, &result,
				      parameters.count &&
					      vector_last(&parameters)->type.kind == TYPE_VOID);
	convention.doubt = convention.doubt ?: convention_doubt(image, point->instance.symbol);
	vector_for_each(parameter, &parameters) {
		struct variable variable = { .kind = VARIABLE_PARAMETER,
					     .btf_type = parameter->type };

		variable.piece_count = convention_place(&convention, parameter, variable.pieces);
		if (!parameter->name || out->count == MOST_VARIABLES)
			continue;
		variable.name = probe_text(image->target, "%s", parameter->name);
		TRY(vector_push(out, variable));
	}
	return NULL;
}

struct pp_error *variables_in_scope(struct probe_point *point, variable_vector *out)
{
	struct scope_walk walk = { point, out };

	out->count = 0;
	if (!point->instance.die.addr)
		return add_from_btf(point, out);
	return add_scope(&walk, &point->instance.die, (struct variable){ .kind = VARIABLE_LOCAL },
			 0);
}

struct pp_error *variables_add_globals(struct probe_point *point, variable_vector *out)
{
	Dwarf_Die root;

	TRY(instance_unit(point->image, &point->instance, &root));
	if (!root.addr)
		return NULL;
	return add_children(point->image, &root, (struct variable){ .kind = VARIABLE_GLOBAL },
			    HIDES_NONE, out);
}

/* Prefers a definition, whose type is complete, and says whether there is one. */
static bool find_in_unit(struct probe_image *image, Dwarf_Die *root, const char *name,
			 struct variable *out)
{
	for (Dwarf_Die child = { 0 }; die_next_child(root, &child);) {
		bool is_declaration;

		if (dwarf_tag(&child) != DW_TAG_variable ||
		    !text_equal(die_name(&child) ?: "", name))
			continue;
		is_declaration = dwarf_hasattr(&child, DW_AT_declaration);
		if (is_declaration && out->name)
			continue;
		*out = (struct variable){ name, child, VARIABLE_GLOBAL, image };
		find_definition(image, out);
		if (!is_declaration)
			return true;
	}
	return false;
}

/* What a search of all the units of an image gave for one name. */
struct known_global {
	struct variable variable;
	size_t definitions;
};

static struct pp_error *search_units(struct probe_image *image, const char *name,
				     struct known_global *out)
{
	auto_vector unit_offsets units = { 0 };
	Dwarf_Die root;

	TRY(dwarf_units_naming(image->dwarf, dwarf_has_foreign_origins(image->dwarf) ? NULL : name,
			       image->target->threads, &units));
	vector_for_each(offset, &units) {
		if (dwarf_handle_unit(&image->handle, *offset, &root))
			out->definitions += find_in_unit(image, &root, name, &out->variable);
	}
	return NULL;
}

static struct pp_error *find_in_image(struct probe_image *image, const char *name,
				      struct variable *out)
{
	const struct indexed_name *symbol = probe_image_lookup(image, name);
	struct known_global *known;

	if (!symbol || symbol->is_code || !image->dwarf)
		return NULL;
	known = hash_table_get(&image->globals, (uintptr_t)symbol);
	if (!known) {
		known = arena_new(&image->target->arena, struct known_global);
		if (!known)
			return error_no_memory();
		TRY(search_units(image, symbol->symbol->name, known));
		TRY(hash_table_put(&image->globals, (uintptr_t)symbol, known));
	}
	if (known->definitions > 1)
		return error_new(
			PP_ENOTFOUND,
			"%s has several variables called %s, and none in this function's file",
			probe_image_name(image), name);
	*out = known->variable;
	return NULL;
}

struct pp_error *variables_find_global(struct probe_point *point, const char *name,
				       struct variable *out)
{
	struct probe_image *kernel = point->image->target->kernel;
	Dwarf_Die root;

	*out = (struct variable){ 0 };
	TRY(instance_unit(point->image, &point->instance, &root));
	if (root.addr)
		find_in_unit(point->image, &root, name, out);
	if (!out->name)
		TRY(find_in_image(point->image, name, out));
	return !out->name && kernel != point->image ? find_in_image(kernel, name, out) : NULL;
}

static bool has_child(Dwarf_Die *parent, int tag, const void *addr)
{
	for (Dwarf_Die child = { 0 }; die_next_child(parent, &child);) {
		if (dwarf_tag(&child) == tag && (!addr || child.addr == addr))
			return true;
	}
	return false;
}

static bool is_c_function(Dwarf_Die *function)
{
	Dwarf_Die root;
	int language = dwarf_diecu(function, &root, NULL, NULL) ? dwarf_srclang(&root) : -1;

	return (language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
		language == DW_LANG_C11) &&
	       die_number(function, DW_AT_calling_convention, DW_CC_normal) == DW_CC_normal;
}

/* Whether DWARF has it in a register that no caller could have put it in. */
static bool is_in_wrong_register(const struct probe_rules *rules, const struct piece *piece)
{
	if (piece->kind != PIECE_VALUE || !piece->operand.base || piece->operand.load_count)
		return false;
	for (size_t i = 0; i < rules->argument_register_count; i++) {
		if (piece->operand.base == rules->registers[rules->argument_registers[i]])
			return false;
	}
	return true;
}

/* As a function starts, the convention knows what DWARF leaves out, or gives only for later on. */
static void correct_at_entry(struct variable *parameter, struct viewpoint *view,
			     struct location *out)
{
	const struct symbol *symbol = symtab_function_at(&view->image->image->symbols, view->addr);
	struct c_type result = c_type_of(&view->function);
	Dwarf_Die declaration = view->function;
	struct convention convention;

	die_reference(&view->function, DW_AT_abstract_origin, &declaration);
	if (!symbol || !is_c_function(&view->function) ||
	    (!out->awaits_prologue && convention_doubt(view->image, symbol)) ||
	    !(has_child(&view->function, DW_TAG_formal_parameter, parameter->die.addr) ||
	      has_child(&declaration, DW_TAG_formal_parameter, parameter->die.addr)))
		return;
	convention = convention_start(view->image, symbol, &result,
				      has_child(&declaration, DW_TAG_unspecified_parameters, NULL));
	for (Dwarf_Die child = { 0 }; die_next_child(&declaration, &child);) {
		struct c_parameter next = { die_name(&child), c_type_of(&child) };
		struct location place = { 0 };

		if (dwarf_tag(&child) != DW_TAG_formal_parameter)
			continue;
		place.count = convention_place(&convention, &next, place.pieces);
		if (text_equal(next.name ?: "", parameter->name) && !location_is_missing(&place))
			*out = place;
	}
}

struct pp_error *variable_locate(struct variable *variable, struct viewpoint *view,
				 struct location *out, struct probe_image **image)
{
	struct viewpoint own = { variable->defined_in, view->addr };

	*image = variable->defined_in ?: view->image;
	if (!variable->die.addr && view->is_function_entry) {
		out->count = variable->piece_count;
		memcpy(out->pieces, variable->pieces, sizeof(variable->pieces));
	} else if (!variable->die.addr) {
		out->pieces[0] = (struct piece){
			.why = "is known only at the function's entry, since there is no DWARF"
		};
		out->count = 1;
	} else if (variable->link_addr) {
		out->pieces[0] = (struct piece){ PIECE_MEMORY,
						 .operand = { .is_link_addr = true,
							      .number = variable->link_addr } };
		out->count = 1;
	} else if (dwarf_hasattr(&variable->die, DW_AT_declaration)) {
		out->pieces[0] =
			(struct piece){ .why = "is defined in none of the images that are open" };
		out->count = 1;
	} else {
		TRY(location_find(variable->defined_in ? &own : view, &variable->die, out));
		if (variable->kind == VARIABLE_PARAMETER && view->is_function_entry &&
		    view->function.addr &&
		    (location_is_missing(out) ||
		     is_in_wrong_register(view->image->rules, out->pieces)))
			correct_at_entry(variable, view, out);
	}
	return NULL;
}
