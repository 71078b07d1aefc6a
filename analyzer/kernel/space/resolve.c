/* Answers what an address was: code made at run time, vmlinux, a module, or a kallsyms' symbol. */
#include "analyzer/kernel/space/space.h"

#include "formats/base/threads/lock.h"

struct question {
	uint64_t addr, time;
	bool is_caller, wants_data;
	struct time_span *valid;
};

/* With no architecture in the capture and no vmlinux, the first module with a file shows it. */
static struct pp_error *take_rules_from_modules(struct kernel_space *space)
{
	struct image *image;

	if (space->context.target.arch || space->core.image)
		return NULL;
	vector_for_each(module, &space->modules) {
		TRY(locator_image(space->context.locator, (*module)->object, &image));
		if (image && image->file) {
			space->rules = kernel_rules_of(image->arch);
			break;
		}
	}
	return NULL;
}

struct pp_error *space_settle(struct kernel_space *space)
{
	if (space->is_settled)
		return NULL;
	space->is_settled = true;
	TRY(core_settle(space));
	TRY(take_rules_from_modules(space));
	TRY(space_index_modules(space, 0, &space->recorded));
	TRY(saved_settle(space));
	if (!space->has_module_maps)
		TRY(take_rules_from_modules(space));
	space->known_modules = space->modules.count;
	return saved_check_modules(space);
}

static void name_without_image(struct place *out, const struct symbol *symbol, uint64_t addr)
{
	out->symbol = symbol;
	out->offset = symbol ? addr - symbol->addr : 0;
	out->reason = symbol ? UNNAMED_NOT : UNNAMED_NO_SYMBOL;
}

static struct pp_error *try_ksymbols(struct kernel_space *space, const struct question *question,
				     struct place *out)
{
	void *hits[MOST_RANGE_HITS];
	const struct symbol *symbol;

	if (!range_history_find(&space->ksymbols, question->addr, question->time, question->valid,
				hits))
		return NULL;
	symbol = hits[0];
	name_without_image(out, symbol, question->addr);
	out->is_return = question->is_caller && out->offset;
	return object_intern(space->context.objects, OBJECT_KSYMBOL, symbol->name, NULL,
			     &out->object);
}

static struct pp_error *place_in_section(const struct question *question, struct image *image,
					 const struct elf_section *section, uint64_t link_addr,
					 struct place *out)
{
	const struct symtab *data;

	if (elf_section_is_code(section)) {
		place_in_image(out, image, link_addr, question->is_caller);
		return NULL;
	}
	TRY(image_data_symbols(image, &data));
	out->image = image;
	out->link_addr = link_addr;
	name_without_image(out, symtab_at(data, link_addr), link_addr);
	return NULL;
}

static struct pp_error *try_vmlinux(struct kernel_space *space, const struct question *question,
				    struct place *out)
{
	const struct core *core = &space->core;
	uint64_t link_addr = question->addr - core->slide;
	const struct elf_section *section;

	if (!core->image || !core->source)
		return NULL;
	section = elf_section_at(core->image->file, link_addr);
	if (question->is_caller && (!section || !elf_section_is_code(section)))
		section = elf_section_at(core->image->file, link_addr - 1);
	if (!section || !(elf_section_is_code(section) || question->wants_data))
		return NULL;
	out->object = core->object;
	out->is_inferred = core->source == ADDRESS_INFERRED;
	return place_in_section(question, core->image, section, link_addr, out);
}

/* A call that never returns may end a section, and the next section may start right there. */
static struct pp_error *section_for(struct kernel_space *space, struct module *module,
				    const struct question *question,
				    const struct module_section **out)
{
	const struct module_section *before;

	TRY(module_section_at(space, module, question->addr, out));
	if (!question->is_caller || (*out && (*out)->addr != question->addr))
		return NULL;
	TRY(module_section_at(space, module, question->addr - 1, &before));
	if (before && before->in_file && elf_section_is_code(before->in_file) &&
	    module->image->arch->flow &&
	    call_may_end_at(module->image->arch, module->image->file, before->in_file,
			    question->addr - before->addr))
		*out = before;
	return NULL;
}

static bool holds_at(struct time_span span, const struct question *question)
{
	bool holds = span.from < span.until && time_span_holds(span, question->time);

	if (!holds && span.from < span.until)
		span = question->time < span.from ? (struct time_span){ 0, span.from } :
						    (struct time_span){ span.until, UINT64_MAX };
	if (span.from < span.until)
		time_span_narrow(question->valid, span);
	return holds;
}

static struct pp_error *try_module(struct kernel_space *space, struct module *module,
				   const struct question *question, struct place *out)
{
	const struct module_section *section;
	const struct symtab *stubs;

	TRY(module_settle(space, module));
	TRY(section_for(space, module, question, &section));
	if (!section)
		return NULL;
	if (!module_section_is_code(section) && !question->wants_data) {
		if (question->is_caller)
			out->reason = UNNAMED_NOT_CODE;
		return NULL;
	}
	if (!holds_at(section->group == GROUP_INIT_CODE ? module->init_time : module->time,
		      question))
		return NULL;
	out->object = module->object;
	out->is_inferred = module->source == ADDRESS_INFERRED;
	if (!section->source) {
		out->reason = UNNAMED_NO_SYMBOL;
		warn(space->context.warnings,
		     "%s: some of its code is unnamed: %s where this kernel's loader put it; pass --proc-sections or --kallsyms, saved in the same boot",
		     module->object->name,
		     module_first_layout(module)->lacks_relocs ?
			     "its debug file alone does not show" :
		     module->image->arch->flow ? "too few samples show" :
						 "nothing shows");
		return NULL;
	}
	if (section->in_file)
		return place_in_section(
			question, module->image, section->in_file,
			question->addr - section->addr + section->in_file->link_addr, out);
	TRY(module_stubs(space, module, &stubs));
	name_without_image(out, symtab_at(stubs, question->addr), question->addr);
	return NULL;
}

static bool claims(const struct module *module, uint64_t addr)
{
	return addr - module->start < module->length;
}

static bool is_placed(const struct module *module)
{
	return module->image && module_layout_first(module_first_layout(module), GROUP_CODE);
}

/* Sets @claimant to a module that claims the address, but has no image to show what is there. */
static struct pp_error *try_modules(struct kernel_space *space, const struct range_history *history,
				    const struct question *question, struct place *out,
				    struct module **claimant)
{
	void *hits[MOST_RANGE_HITS];
	size_t count =
		range_history_find(history, question->addr, question->time, question->valid, hits);

	/* Those that claim the address come first, so that their neighbours stay unopened. */
	for (size_t i = 0; i < 2 * count && !out->object && !*claimant; i++) {
		struct module *module = hits[i % count];

		if (claims(module, question->addr) != (i < count))
			continue;
		TRY(try_module(space, module, question, out));
		if (!out->object && i < count && !is_placed(module) && !module->is_misplaced)
			*claimant = module;
	}
	return NULL;
}

/* Names from the kallsyms whatever the images left unnamed for want of a file or of symbols. */
static struct pp_error *try_kallsyms(struct kernel_space *space, const struct question *question,
				     struct place *out)
{
	struct place named = { 0 };
	const struct module *module;
	const char *owner;

	if (out->symbol || (out->image && out->image->symbols.symbols.count))
		return NULL;
	TRY(saved_kallsyms_place(space, question->addr, question->is_caller, &named, &owner));
	if (!owner)
		return NULL;
	module = space_find_module(space, owner);
	if (module && (is_placed(module) || !module->saved.symbols.count) && !out->image)
		return NULL;
	if (module && module->is_misplaced)
		return NULL;
	if (module) {
		named.object = module->object;
	} else if (!owner[0]) {
		named.object = space->core.object;
	} else {
		owner = arena_printf(&space->arena, "[%s]", owner);
		TRY(owner ? object_intern(space->context.objects, OBJECT_KSYMBOL, owner, NULL,
					  &named.object) :
			    error_no_memory());
	}
	if (!out->object || out->object == named.object)
		*out = named;
	return NULL;
}

static void try_recorded_symbols(struct kernel_space *space, const struct question *question,
				 struct place *out)
{
	struct place named = { .object = out->object ?: space->core.object };

	if (out->symbol || !space->context.recorded_symbols)
		return;
	place_in_image(&named, space->context.recorded_symbols, question->addr,
		       question->is_caller);
	if (named.symbol)
		*out = named;
	else if (!out->object && !space->core.image && !space->core.anchor)
		*out = (struct place){ named.object, .reason = UNNAMED_NO_SYMBOL };
}

/* An address in an alias of a page of vmlinux is named as the page itself is. */
static uint64_t unaliased(const struct kernel_space *space, uint64_t addr)
{
	const struct core *core = &space->core;

	vector_for_each(alias, &space->aliases) {
		uint64_t original = addr - alias->start + alias->pgoff;

		if (addr - alias->start < alias->length &&
		    original - core->start < core->end - core->start)
			return original;
	}
	return addr;
}

static struct pp_error *answer_from_records(struct kernel_space *space,
					    const struct question *asked, struct place *out)
{
	struct question plain = *asked, *question = &plain;
	const struct core *core = &space->core;
	struct module *claimant = NULL;

	*out = (struct place){ .reason = UNNAMED_UNMAPPED };
	TRY(space_settle(space));
	plain.addr = unaliased(space, asked->addr);
	TRY(try_ksymbols(space, question, out));
	if (!out->object)
		TRY(try_vmlinux(space, question, out));
	if (!out->object)
		TRY(try_modules(space, &space->recorded, question, out, &claimant));
	if (!out->object && !claimant)
		TRY(try_modules(space, &space->saved.modules, question, out, &claimant));
	if (claimant)
		*out = (struct place){ claimant->object, .reason = UNNAMED_NO_IMAGE };
	TRY(try_kallsyms(space, question, out));
	try_recorded_symbols(space, question, out);
	if (!out->object && !core->image && question->addr - core->start < core->end - core->start)
		*out = (struct place){ core->object, .reason = space->saved.kallsyms ?
								       UNNAMED_NO_SYMBOL :
								       UNNAMED_NO_IMAGE };
	return NULL;
}

struct pp_error *space_resolve_known(struct kernel_space *space, uint64_t runtime_addr,
				     uint64_t time, bool is_caller, struct place *out,
				     struct time_span *valid)
{
	const struct question question = { runtime_addr, time, is_caller, .valid = valid };

	return answer_from_records(space, &question, out);
}

struct pp_error *kernel_space_resolve(struct kernel_space *space, uint64_t runtime_addr,
				      uint64_t time, bool is_caller, struct place *out,
				      struct time_span *valid)
{
	const struct question question = { runtime_addr, time, is_caller, .valid = valid };
	hold_lock(&space->lock);
	void *hits[MOST_RANGE_HITS];
	size_t count;

	TRY(answer_from_records(space, &question, out));
	if (out->object || out->reason == UNNAMED_NOT_CODE)
		return NULL;
	if (!space_may_be_module(space, runtime_addr)) {
		if (is_caller && (space->core.end || space->saved.kallsyms))
			out->reason = UNNAMED_NOT_CODE;
		return NULL;
	}
	TRY(infer_modules(space));
	count = range_history_find(&space->inferred, runtime_addr, time, valid, hits);
	for (size_t i = 0; i < count && !out->object; i++)
		TRY(try_module(space, hits[i], &question, out));
	return NULL;
}

struct pp_error *kernel_space_resolve_data_span(struct kernel_space *space, uint64_t runtime_addr,
						uint64_t time, struct place *out,
						struct time_span *valid)
{
	const struct question question = { runtime_addr, time, .wants_data = true, .valid = valid };
	hold_lock(&space->lock);

	return answer_from_records(space, &question, out);
}

struct pp_error *kernel_space_resolve_data(struct kernel_space *space, uint64_t runtime_addr,
					   uint64_t time, struct place *out)
{
	struct time_span valid = ALL_TIME;

	return kernel_space_resolve_data_span(space, runtime_addr, time, out, &valid);
}

static bool module_runtime_addr(struct kernel_space *space, struct module *module,
				uint64_t link_addr, uint64_t *runtime_addr)
{
	const struct module_layout *layout;

	if (!succeeded(module_settle(space, module) ?: module_layout_of(space, module, &layout)))
		return false;
	if (!layout) {
		*runtime_addr = link_addr;
		return !module->image && module->saved.symbols.count;
	}
	vector_for_each(section, &layout->sections) {
		if (section->in_file && section->source > ADDRESS_STALE &&
		    link_addr - section->in_file->link_addr <= section->size) {
			*runtime_addr = link_addr - section->in_file->link_addr + section->addr;
			return true;
		}
	}
	return false;
}

bool kernel_space_runtime_addr(struct kernel_space *space, const struct object *object,
			       uint64_t link_addr, uint64_t *runtime_addr)
{
	const struct core *core = &space->core;
	hold_lock(&space->lock);

	if (!succeeded(space_settle(space)))
		return false;
	if (object == core->object && core->image && core->source &&
	    (core->image->symbols.symbols.count || !space->saved.kallsyms)) {
		*runtime_addr = link_addr + core->slide;
		return true;
	}
	if (object->kind != OBJECT_MODULE) {
		*runtime_addr = link_addr + space->saved.kallsyms_slide;
		return object_in_kernel(object) && space->saved.kallsyms;
	}
	for (size_t i = 0; i < space->modules.count; i++) {
		if (space->modules.items[i]->object == object &&
		    module_runtime_addr(space, space->modules.items[i], link_addr, runtime_addr))
			return true;
	}
	return false;
}

struct pp_error *kernel_space_vmlinux(struct kernel_space *space, struct image **out)
{
	hold_lock(&space->lock);

	TRY(space_settle(space));
	*out = space->core.image;
	return NULL;
}
