/*
 * A saved file shows where a module ended up, but not when. If it was loaded during the recording,
 * another module's init code may have run at its address first.
 */
#include "analyzer/kernel/space/space.h"

struct hunt {
	const struct module *module;
	uint64_t initcall, initcall_size; /* do_one_initcall(), which calls all init code */
	uint64_t freed_by; /* the time after the last sample of such code */
};

/* Whether @addr, called from @caller, is a return address in init code rather than the module's. */
static bool is_foreign(const struct hunt *hunt, uint64_t addr, uint64_t caller)
{
	const struct module *module = hunt->module;
	const struct module_section *section;

	if (caller - hunt->initcall >= hunt->initcall_size)
		return false;
	section = module_layout_at(module_first_layout(module), addr);
	if (!section || section->group != GROUP_CODE)
		return false;
	/* An init function may end by jumping to resident code, which then has its caller. */
	return !section->in_file || !call_may_end_at(module->image->arch, module->image->file,
						     section->in_file, addr - section->addr);
}

static struct pp_error *note_chain(void *context, const struct kernel_chain *chain)
{
	struct hunt *hunt = context;

	for (size_t i = 1; i + 1 < chain->depth; i++) {
		if (is_foreign(hunt, chain->addrs[i], chain->addrs[i + 1]))
			hunt->freed_by = MAX(hunt->freed_by, chain->time + 1);
	}
	return NULL;
}

struct pp_error *module_wait_for_predecessor(struct kernel_space *space, struct module *module)
{
	const struct kernel_chain_source *chains = &space->context.chains;
	const struct core *core = &space->core;
	struct hunt hunt = { module };
	const struct evidence *evidence;
	const struct symbol *initcall;
	bool has_suspect = false;

	if (module->source == ADDRESS_RECORDED || space->rules->keeps_init || !core->image ||
	    !module->image->arch->flow || !elf_file_has_code(module->image->file))
		return NULL;
	initcall = symtab_find(&core->image->symbols, "do_one_initcall", NULL);
	if (!initcall)
		return NULL;
	hunt.initcall = initcall->addr + core->slide;
	hunt.initcall_size = initcall->size;
	TRY(space_evidence(space, &evidence));
	vector_for_each(seen, &evidence->seen)
		has_suspect |=
			seen->is_witness && is_foreign(&hunt, seen->addr, seen->first_caller);
	if (has_suspect)
		TRY(chains->walk(chains->source, note_chain, &hunt));
	module->time.from = hunt.freed_by;
	return NULL;
}
