#include "analyzer/probe/sites/instances.h"

#include <fnmatch.h>

#include "analyzer/probe/target/target.h"
#include "analyzer/symbols/demangle.h"
#include "analyzer/symbols/symbol_names.h"
#include "formats/dwarf/dwarf_numbers.h"

struct unit_walk {
	struct probe_image *image;
	const char *pattern;
	Dwarf_Die function;
	instance_vector *out;
	const void *furthest;
};

static bool name_matches(const char *name, const char *pattern)
{
	if (!name || !pattern)
		return name != NULL;
	return is_glob(pattern) ? fnmatch(pattern, name, 0) == 0 : text_equal(name, pattern);
}

/* Outer scopes and template arguments may be left out. */
static bool demangled_matches(const char *mangled, const char *pattern)
{
	auto_buffer struct buffer whole = { 0 };
	auto_buffer struct buffer bare = { 0 };

	if (!mangled || !demangle(&whole, mangled))
		return false;
	symbol_put_bare_name(&bare, buffer_string(&whole));
	for (const char *name = buffer_string(&bare); name;
	     name = symbol_without_outer_scope(name)) {
		if (name_matches(name, pattern))
			return true;
	}
	return name_matches(buffer_string(&whole), pattern);
}

static bool function_matches(Dwarf_Die *die, const char *pattern)
{
	const char *name = die_name(die);

	if (!name || !pattern || (!strchr(pattern, ':') && !strchr(name, '<')))
		return name_matches(name, pattern);
	return demangled_matches(die_string(die, DW_AT_linkage_name), pattern);
}

/* Of the symbols that start at @addr, one that is a form of @name, or else the best. */
static const struct symbol *symbol_starting(const struct symtab *table, uint64_t addr,
					    const char *name)
{
	size_t end = vector_count_at_most(&table->symbols, addr, addr);
	const struct symbol *best = NULL;

	for (size_t i = end; i-- && table->symbols.items[i].addr == addr;) {
		const struct symbol *symbol = &table->symbols.items[i];

		if (symbol_name_matches(symbol->name, name))
			return symbol;
		if (!best && symbol->rank != SYMBOL_MARKER)
			best = symbol;
	}
	return best;
}

static struct pp_error *add_function(struct unit_walk *walk, const char *name)
{
	struct instance instance = { name, .die = walk->function, .function = walk->function };
	const struct symtab *symbols = &walk->image->image->symbols;

	for (struct die_range range = { 0 }; die_next_range(&walk->function, &range);) {
		const struct symbol *holder = symtab_function_at(symbols, range.start);
		enum symbol_role role;

		instance.entry = holder && range.start - holder->addr <= MOST_PREAMBLE_SIZE ?
					 holder->addr :
					 range.start;
		instance.symbol = symbol_starting(symbols, instance.entry, name);
		role = instance.symbol ? symbol_role_of(instance.symbol->name) : ROLE_ENTRY;
		instance.is_part = role == ROLE_PART;
		if (role != ROLE_NONE)
			return vector_push(walk->out, instance);
	}
	return NULL;
}

static bool inlined_entry(Dwarf_Die *die, uint64_t *entry)
{
	struct die_range first = { 0 };
	bool has_code = die_next_range(die, &first);
	Dwarf_Attribute attribute;
	Dwarf_Word distance;

	if (dwarf_formaddr(dwarf_attr(die, DW_AT_entry_pc, &attribute), entry) == 0)
		return !dwarf_addr_is_discarded(*entry);
	if (dwarf_formudata(dwarf_attr(die, DW_AT_entry_pc, &attribute), &distance))
		distance = 0;
	*entry = first.start + distance;
	return has_code;
}

/* gcc may inline a part back in, and then gives the function's own line as that of the call. */
static bool is_inlined_part(Dwarf_Die *die, const char *name, Dwarf_Die *caller)
{
	uint64_t own_line = die_number(die, DW_AT_decl_line, 0);

	return text_equal(die_name(caller) ?: "", name) &&
	       die_number(die, DW_AT_call_line, own_line) == own_line &&
	       die_number(die, DW_AT_call_column, 0) == die_number(die, DW_AT_decl_column, 0);
}

static struct pp_error *add_inlined(struct unit_walk *walk, Dwarf_Die *die, Dwarf_Die *caller)
{
	struct instance instance = { die_name(die), .is_inlined = true, .die = *die,
				     .function = walk->function };

	if (!function_matches(die, walk->pattern) || !inlined_entry(die, &instance.entry))
		return NULL;
	instance.is_part = is_inlined_part(die, instance.name, caller);
	instance.is_outside = !die_covers(&walk->function, instance.entry);
	return vector_push(walk->out, instance);
}

static struct pp_error *walk_scope(struct unit_walk *walk, Dwarf_Die *parent, Dwarf_Die *caller,
				   int depth)
{
	if (depth > DIE_MOST_DEPTH)
		return NULL;
	for (Dwarf_Die child = { 0 }; die_next_unvisited(parent, &child, &walk->furthest);) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_lexical_block) {
			TRY(walk_scope(walk, &child, caller, depth + 1));
		} else if (tag == DW_TAG_inlined_subroutine) {
			TRY(add_inlined(walk, &child, caller));
			TRY(walk_scope(walk, &child, &child, depth + 1));
		}
	}
	return NULL;
}

/* Goes through the functions of a unit. @path starts zeroed, and ends with the one reached. */
struct function_cursor {
	Dwarf_Die path[8]; /* Rust nests them in namespaces */
	size_t depth;
	const void *furthest;
};

static Dwarf_Die *next_function(Dwarf_Die *root, struct function_cursor *cursor)
{
	for (;;) {
		Dwarf_Die *die = &cursor->path[cursor->depth];

		if (!die_next_unvisited(cursor->depth ? die - 1 : root, die, &cursor->furthest)) {
			if (!cursor->depth--)
				return NULL;
		} else if (dwarf_tag(die) == DW_TAG_subprogram) {
			if (!dwarf_hasattr(die, DW_AT_declaration))
				return die;
		} else if (dwarf_tag(die) == DW_TAG_namespace &&
			   cursor->depth + 1 < ARRAY_SIZE(cursor->path)) {
			cursor->path[++cursor->depth] = (Dwarf_Die){ 0 };
		}
	}
}

struct pp_error *instances_in_unit(struct probe_image *image, Dwarf_Die *root, const char *pattern,
				   instance_vector *out)
{
	struct unit_walk walk = { image, pattern, .out = out };
	struct function_cursor cursor = { 0 };

	for (Dwarf_Die *die; (die = next_function(root, &cursor));) {
		if (!die_has_code(die))
			continue;
		walk.function = *die;
		if (function_matches(die, pattern))
			TRY(add_function(&walk, die_name(die)));
		TRY(walk_scope(&walk, die, die, 0));
	}
	return NULL;
}

static bool unit_defines(Dwarf_Die *root, const char *pattern)
{
	struct function_cursor cursor = { 0 };

	for (Dwarf_Die *die; (die = next_function(root, &cursor));) {
		if (name_matches(die_name(die), pattern))
			return true;
	}
	return false;
}

struct pp_error *instances_units(struct probe_image *image, const char *pattern, unit_offsets *out)
{
	size_t kept = 0;
	Dwarf_Die root;

	if (!image->dwarf)
		return NULL;
	/* A method is declared in its class, and a template has its arguments in its name. */
	if (!pattern || image->program || dwarf_has_foreign_origins(image->dwarf))
		return dwarf_units_all(image->dwarf, out);
	TRY(dwarf_units_naming(image->dwarf, is_glob(pattern) ? NULL : pattern,
			       image->target->threads, out));
	vector_for_each(offset, out) {
		if (dwarf_handle_unit(&image->handle, *offset, &root) &&
		    unit_defines(&root, pattern))
			out->items[kept++] = *offset;
	}
	out->count = kept;
	return NULL;
}

struct pp_error *instances_each_name(struct probe_image *image, function_name_visitor *visit,
				     void *context)
{
	auto_vector unit_offsets units = { 0 };
	Dwarf_Die root;

	TRY(instances_units(image, NULL, &units));
	vector_for_each(offset, &units) {
		struct function_cursor cursor = { 0 };

		if (!dwarf_handle_unit(&image->handle, *offset, &root))
			continue;
		for (Dwarf_Die *die; (die = next_function(&root, &cursor));)
			visit(context, die_name(die) ?: "");
	}
	return NULL;
}

struct pp_error *instance_of_symbol(struct probe_image *image, const struct symbol *symbol,
				    struct instance *out)
{
	uint64_t past_preamble =
		symbol->addr +
		(symbol->rank == SYMBOL_FUNCTION ? MIN(symbol->size - 1, MOST_PREAMBLE_SIZE) : 0);
	struct function_cursor cursor = { 0 };
	Dwarf_Die root;

	*out = (struct instance){
		.name = probe_text(image->target, "%.*s", (int)symbol_base_length(symbol->name),
				   symbol->name),
		.entry = symbol->addr,
		.symbol = symbol,
		.is_part = symbol_role_of(symbol->name) == ROLE_PART,
	};
	TRY(probe_image_unit_at(image, past_preamble, &root));
	/* An assembler describes its functions too, but says nothing true of their types. */
	if (!root.addr || dwarf_srclang(&root) == DW_LANG_Mips_Assembler)
		return NULL;
	for (Dwarf_Die *die; (die = next_function(&root, &cursor));) {
		if (die_covers(die, past_preamble)) {
			out->die = out->function = *die;
			break;
		}
	}
	return NULL;
}

static struct pp_error *add_from_dwarf(struct probe_image *image, const char *pattern,
				       instance_vector *out)
{
	auto_vector unit_offsets units = { 0 };
	Dwarf_Die root;

	TRY(instances_units(image, pattern, &units));
	vector_for_each(offset, &units) {
		if (dwarf_handle_unit(&image->handle, *offset, &root) &&
		    dwarf_srclang(&root) != DW_LANG_Mips_Assembler)
			TRY(instances_in_unit(image, &root, pattern, out));
	}
	return NULL;
}

/* Aliases, clones by their own name, and functions that DWARF does not describe. */
static struct pp_error *add_from_symbols(struct probe_image *image, const char *pattern,
					 instance_vector *out)
{
	cleanup(hash_table_deinit) struct hash_table described = { 0 };

	vector_for_each(instance, out) {
		if (instance->symbol)
			TRY(hash_table_put(&described, instance->entry, image));
	}
	vector_for_each(symbol, &image->image->symbols.symbols) {
		struct instance instance;
		bool is_named;

		if (!(symbol_name_matches(symbol->name, pattern) ||
		      (image->program && demangled_matches(symbol->name, pattern))) ||
		    hash_table_get(&described, symbol->addr))
			continue;
		is_named = text_equal(symbol->name, pattern);
		if (!is_named &&
		    (symbol->rank == SYMBOL_MARKER || symbol_role_of(symbol->name) == ROLE_NONE))
			continue;
		TRY(instance_of_symbol(image, symbol, &instance));
		TRY(vector_push(out, instance));
		TRY(hash_table_put(&described, symbol->addr, image));
	}
	return NULL;
}

bool instance_is_asked_for(const struct probe_image *image, const struct instance *instance)
{
	return !instance->is_inlined || image->target->options->inlines;
}

struct pp_error *instance_unit(struct probe_image *image, struct instance *instance,
			       Dwarf_Die *root)
{
	if (instance->function.addr && dwarf_diecu(&instance->function, root, NULL, NULL))
		return NULL;
	return probe_image_unit_at(image, instance->entry, root);
}

struct pp_error *instance_is_in_file(struct probe_image *image, struct instance *instance,
				     const char *file, bool *out)
{
	auto_buffer struct buffer scratch = { 0 };
	const char *declared_in = NULL, *compiled = NULL;
	Dwarf_Die root;

	if (instance->die.addr)
		TRY(probe_image_file_of(image, &instance->die, &scratch, &declared_in));
	TRY(instance_unit(image, instance, &root));
	if (root.addr)
		compiled = die_name(&root);
	else if (instance->symbol)
		compiled = instance->symbol->source_file;
	*out = (declared_in && path_matches(declared_in, file)) ||
	       (compiled && path_matches(compiled, file));
	return NULL;
}

/* Tells apart two functions of one name, where there is DWARF to do it with. */
static uint64_t function_key(struct instance *instance, bool with_line)
{
	return hash_combine(hash_string(instance->name),
			    with_line && instance->die.addr ?
				    die_number(&instance->die, DW_AT_decl_line, 0) :
				    0);
}

/* A part stands for its function only if nothing else is left of that. */
static struct pp_error *drop_parts(struct probe_image *image, instance_vector *instances)
{
	cleanup(hash_table_deinit) struct hash_table entered = { 0 };
	size_t kept = 0;

	vector_for_each(instance, instances) {
		/* The key with no line is for a part that only the symbol table knows. */
		if (!instance->is_part) {
			TRY(hash_table_put(&entered, function_key(instance, true), instances));
			TRY(hash_table_put(&entered, function_key(instance, false), instances));
		}
	}
	vector_for_each(instance, instances) {
		if (!instance->is_part || !hash_table_get(&entered, function_key(instance, true)))
			instances->items[kept++] = *instance;
		else
			detail(image->target->warnings,
			       "no probe at %s: it is a later part of %s, and the call is counted where it begins",
			       probe_image_describe(image, instance->entry), instance->name);
	}
	instances->count = kept;
	return NULL;
}

static int compare_instances(const void *left, const void *right)
{
	const struct instance *a = left, *b = right;

	return COMPARE(a->entry, b->entry)		     ?:
		       COMPARE(a->is_inlined, b->is_inlined) ?:
		       strcmp(a->name, b->name)		     ?:
		       COMPARE((uintptr_t)a->die.addr, (uintptr_t)b->die.addr);
}

struct pp_error *instances_find(struct probe_image *image, const char *pattern, const char *file,
				instance_vector *out)
{
	size_t kept = 0;

	out->count = 0;
	TRY(add_from_dwarf(image, pattern, out));
	TRY(add_from_symbols(image, pattern, out));
	TRY(drop_parts(image, out));
	vector_sort(out, compare_instances);
	vector_for_each(instance, out) {
		const struct instance *last = kept ? &out->items[kept - 1] : NULL;
		bool is_wanted = !last || last->entry != instance->entry ||
				 !text_equal(last->name, instance->name);

		if (is_wanted && file)
			TRY(instance_is_in_file(image, instance, file, &is_wanted));
		if (is_wanted)
			out->items[kept++] = *instance;
	}
	out->count = kept;
	return NULL;
}
