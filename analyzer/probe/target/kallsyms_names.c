#include "analyzer/probe/target/kallsyms_names.h"

#include "analyzer/kernel/loader/module_layout.h"
#include "analyzer/probe/target/program.h"
#include "analyzer/probe/target/target.h"
#include "formats/kernel/kprobe_syntax.h"

static bool is_unique(const struct probe_image *image, const struct symbol *symbol)
{
	return kprobe_symbol_is_usable(symbol->name) &&
	       !probe_image_lookup(image, symbol->name)->is_ambiguous;
}

static struct kernel_place place_from(const struct symbol *symbol, uint64_t link_addr,
				      bool is_anchored)
{
	return (struct kernel_place){ symbol->name, link_addr - symbol->addr, is_anchored };
}

/* The last unique symbol of @section, if there are sections, at or below @link_addr; or NULL. */
static const struct symbol *unique_below(const struct probe_image *image,
					 const struct elf_section *section, uint64_t link_addr)
{
	const struct symtab *table = &image->image->symbols;

	for (size_t i = vector_count_at_most(&table->symbols, addr, link_addr);
	     i-- && (!section || table->symbols.items[i].addr >= section->link_addr);) {
		if (is_unique(image, &table->symbols.items[i]))
			return &table->symbols.items[i];
	}
	return NULL;
}

/* How far every known loader puts @to after @from; 0 if they differ or it is not after. */
static uint64_t loaded_distance(const struct module_layout *layouts, size_t count,
				const struct elf_section *from, const struct elf_section *to)
{
	uint64_t distance = 0;

	for (size_t i = 0; i < count; i++) {
		const struct module_section *a = module_layout_find(&layouts[i], from->name);
		const struct module_section *b = module_layout_find(&layouts[i], to->name);

		if (!a || !b || a->group != GROUP_CODE || b->group != GROUP_CODE || b->is_adrift ||
		    b->offset <= a->offset || (i && distance != b->offset - a->offset))
			return 0;
		distance = b->offset - a->offset;
	}
	return distance;
}

static struct pp_error *anchor_in_earlier_section(struct probe_image *image,
						  const struct elf_section *section,
						  uint64_t link_addr, struct kernel_place *out)
{
	const struct kernel_rules *rules = kernel_rules_of(image->image->arch);
	struct module_layout layouts[MOST_LOADER_VARIANTS] = { 0 };
	struct elf_file *file = image->image->file;
	struct pp_error *error =
		module_layouts_plan(file, (struct loader){ rules, all_variants(rules) }, layouts);

	for (uint32_t i = section->index; !error && !out->symbol && i-- > 1;) {
		const struct elf_section *earlier = elf_section_by_index(file, i);
		const struct symbol *anchor = NULL;
		uint64_t distance = 0;

		if (elf_section_is_code(earlier))
			distance = loaded_distance(layouts, rules->variant_count, earlier, section);
		if (distance)
			anchor = unique_below(image, earlier,
					      earlier->link_addr + earlier->size - 1);
		if (anchor)
			*out = place_from(anchor,
					  earlier->link_addr + distance + link_addr -
						  section->link_addr,
					  true);
	}
	module_layouts_deinit(layouts);
	return error;
}

/*
 * An unseen module may repeat the name of a static function. That risk is taken for a function
 * that the user named, but not for each of the many that it was inlined into.
 */
static bool must_anchor(const struct probe_image *kernel, const struct symbol *holder,
			bool is_named)
{
	const struct probe_target *target = kernel->target;

	return target->options->always_anchor ||
	       (!is_named && holder->binding == STB_LOCAL && !target->knows_modules &&
		probe_image_lookup(kernel, "module_kallsyms_lookup_name"));
}

struct pp_error *place_of_code(struct probe_image *image, uint64_t link_addr,
			       const struct symbol *preferred, struct kernel_place *out)
{
	const struct symbol *holder = symtab_function_at(&image->image->symbols, link_addr),
			    *anchor;
	const struct elf_section *section = probe_image_section_at(image, link_addr);
	const struct indexed_name *text_start = probe_image_lookup(image, "_stext");

	*out = image->program ? program_place_of_code(image, link_addr) :
				(struct kernel_place){ 0 };
	if (image->program)
		return NULL;
	if (text_start && text_start->symbol->addr > link_addr)
		text_start = NULL; /* an offset cannot be negative */
	if (!holder || (!section && image->image->file)) {
		out->refusal = "in code that no symbol holds";
		return NULL;
	}
	if (preferred && preferred->addr == holder->addr)
		holder = preferred;
	if (is_unique(image, holder) &&
	    !(text_start && must_anchor(image, holder, preferred != NULL)))
		anchor = holder;
	else
		anchor = text_start ? text_start->symbol : unique_below(image, section, link_addr);
	if (anchor != holder && image->rules->local_entry && !section) {
		out->refusal =
			"reached only by an offset, which needs the code to find where direct "
			"calls enter; give the kernel with -k";
		return NULL;
	}
	if (anchor)
		*out = place_from(anchor, link_addr, anchor != holder);
	else if (image->module && section)
		TRY(anchor_in_earlier_section(image, section, link_addr, out));
	if (!out->symbol)
		out->refusal = probe_text(image->target,
					  "out of reach: %s has several symbols called %s, "
					  "and no unique one below this to count from",
					  probe_image_name(image), holder->name);
	return NULL;
}

static const char *why_no_fixed_address(const struct probe_image *image, uint64_t link_addr)
{
	const struct elf_section *section = probe_image_section_at(image, link_addr);
	const char *name = section ? section->name : "";

	if (strstr(name, "percpu") ||
	    probe_image_is_between(image, link_addr, "__per_cpu_start", "__per_cpu_end"))
		return "a per-CPU variable, which has no one address";
	if (text_starts_with(name, ".init") ||
	    probe_image_is_between(image, link_addr, "__init_begin", "__init_end"))
		return "init data, which is dropped once it has been used";
	return section || symtab_at(image->data_symbols, link_addr) ? NULL : "outside the image";
}

struct kernel_place place_of_data(struct probe_image *image, uint64_t link_addr)
{
	const struct probe_target *target = image->target;
	const struct indexed_name *text_start = probe_image_lookup(image, "_stext");
	const char *refusal = why_no_fixed_address(image, link_addr);
	const struct symbol *symbol = NULL;

	if (refusal)
		return (struct kernel_place){ .refusal = refusal };
	if (target->lists_data)
		symbol = symtab_function_at(image->data_symbols, link_addr);
	if (symbol &&
	    (symbol->rank >= SYMBOL_SIZED ||
	     (symbol->rank == SYMBOL_LABEL && symbol->addr == link_addr)) &&
	    is_unique(image, symbol) &&
	    !(image->module && probe_image_lookup(target->kernel, symbol->name)))
		return place_from(symbol, link_addr, false);
	if (text_start && link_addr >= text_start->symbol->addr)
		return place_from(text_start->symbol, link_addr, true);
	if (!target->kernel)
		refusal =
			"a variable that kallsyms may not list; give the vmlinux with -k to find out";
	else if (!target->lists_data)
		refusal = "a variable of a module, which this kernel's kallsyms does not list";
	return (struct kernel_place){
		.refusal = refusal ?: "a variable that has no unique name in kallsyms"
	};
}
