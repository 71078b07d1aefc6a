/* Reads the target's saved files, keeps those of the recorded boot, and gives modules their part.
 */
#include "analyzer/kernel/space/space.h"

/* An address that two sources give for one module differs by its GOT and PLT at most. */
#define SAME_MODULE_DISTANCE (UINT64_C(64) << 10)

static struct pp_error *parse_candidate(struct kernel_space *space,
					struct saved_candidate_text *candidate)
{
	const struct saved_contents *contents = &candidate->contents;
	struct pp_error *error;

	candidate->is_system_map = contents->is_system_map;
	if (candidate->is_system_map && !contents->was_named && space->core.image &&
	    space->core.image->symbols.symbols.count)
		return NULL;
	error = saved_text_parse(contents->bytes, saved_file_format(candidate->which),
				 contents->name, &candidate->text);
	if (error && (contents->was_named || error->code == PP_ENOMEM))
		return error;
	if (error)
		warnings_add(space->context.warnings,
			     space->core.image ? SEVERITY_DETAIL : SEVERITY_NOTE, "not using %s",
			     error->message);
	candidate->is_usable = succeeded(error);
	if (candidate->is_usable)
		saved_text_warn(&candidate->text, contents->name, space->context.warnings);
	return NULL;
}

struct pp_error *saved_candidate(struct kernel_space *space, enum saved_file which, size_t rank,
				 struct saved_candidate_text **out)
{
	struct saved_contents contents;

	vector_for_each(known, &space->saved.texts) {
		*out = *known;
		if ((*known)->which == which && (*known)->rank == rank)
			return NULL;
	}
	*out = NULL;
	TRY(locator_saved_file(space->context.locator, which, rank, &contents));
	if (!contents.name)
		return NULL;
	*out = arena_new(&space->saved.arena, struct saved_candidate_text);
	if (!*out)
		return error_no_memory();
	**out = (struct saved_candidate_text){ which, rank, contents };
	TRY(vector_push(&space->saved.texts, *out));
	return parse_candidate(space, *out);
}

static bool is_near(uint64_t a, uint64_t b, const struct kernel_rules *rules)
{
	return a == b || (rules->needs_room && MAX(a, b) - MIN(a, b) < SAME_MODULE_DISTANCE &&
			  (a % SMALLEST_PAGE || b % SMALLEST_PAGE));
}

/* Whether @entry of a module list or a section list says where its module starts. */
static bool gives_start(const struct saved_entry *entry)
{
	return !entry->name[0] || text_equal(entry->name, ".text");
}

/* Modules that a map or an earlier file placed must be at the same addresses in @list. */
static void compare_starts(const struct kernel_space *space, const struct saved_text *list,
			   size_t *shared, size_t *agreeing)
{
	vector_for_each(entry, &list->entries) {
		const struct module *module = space_find_module(space, entry->module);

		if (!module || !gives_start(entry))
			continue;
		++*shared;
		if (module->source == ADDRESS_SAVED_KALLSYMS)
			*agreeing += module->start - entry->addr < SAME_MODULE_DISTANCE;
		else
			*agreeing += is_near(module->start, entry->addr, space->rules);
	}
}

static struct pp_error *choose_list(struct kernel_space *space, enum saved_file which,
				    const struct saved_text **out)
{
	struct saved_candidate_text *candidate;

	*out = NULL;
	for (size_t rank = 0; !*out; rank++) {
		size_t shared = 0, agreeing = 0;

		TRY(saved_candidate(space, which, rank, &candidate));
		if (!candidate)
			break;
		if (!candidate->is_usable)
			continue;
		compare_starts(space, &candidate->text, &shared, &agreeing);
		/* With nothing to compare, saved_check_modules() asks the samples. */
		if (agreeing >= shared - shared / 4)
			*out = &candidate->text;
		else
			warn(space->context.warnings,
			     "refused %s: only %zu of %zu modules are where the capture has them, so "
			     "it is from another boot; use one saved in the boot that was recorded",
			     candidate->contents.name, agreeing, shared);
	}
	return NULL;
}

/* The module of @entry, which is added, at the entry's address, if nothing has told of it. */
static struct pp_error *module_of(struct kernel_space *space, const struct saved_entry *entry,
				  enum address_source source, struct module **out)
{
	const char *path;

	*out = space_find_module(space, entry->module);
	if (*out)
		return NULL;
	path = arena_printf(&space->arena, "[%s]", entry->module);
	if (!path)
		return error_no_memory();
	TRY(space_add_module(space, path, NULL, out));
	(*out)->start = entry->addr;
	(*out)->source = source;
	return NULL;
}

static bool is_real_module(const char *name)
{
	return name[0] && !strpbrk(name, "./]") && !text_equal(name, "bpf") &&
	       !text_starts_with(name, "__builtin__");
}

static struct pp_error *take_symbols(struct kernel_space *space, const struct saved_text *kallsyms)
{
	struct module *module;

	/* Code first: a new module starts at its lowest code symbol, and data may lie below. */
	for (int pass = 0; pass < 2; pass++) {
		vector_for_each(entry, &kallsyms->entries) {
			if (saved_entry_is_code(entry) == pass || !is_real_module(entry->module) ||
			    (pass && !space_find_module(space, entry->module)))
				continue;
			TRY(module_of(space, entry, ADDRESS_SAVED_KALLSYMS, &module));
			TRY(vector_push(&module->saved.symbols, entry));
			if (module->source == ADDRESS_SAVED_KALLSYMS && !pass)
				module->length = entry->addr + 1 - module->start;
		}
	}
	return NULL;
}

static struct pp_error *take_modules(struct kernel_space *space, const struct saved_text *list)
{
	struct module *module;

	vector_for_each(entry, &list->entries) {
		if (!entry->addr || !is_real_module(entry->module))
			continue;
		TRY(module_of(space, entry, ADDRESS_SAVED_MODULES, &module));
		if (module->source == ADDRESS_RECORDED)
			continue;
		module->start = entry->addr;
		module->length = entry->size;
		module->source = ADDRESS_SAVED_MODULES;
	}
	return NULL;
}

static struct pp_error *take_sections(struct kernel_space *space, const struct saved_text *list)
{
	struct module *module;

	vector_for_each(entry, &list->entries) {
		if (entry->addr && gives_start(entry) && is_real_module(entry->module))
			TRY(module_of(space, entry, ADDRESS_SAVED_SECTIONS, &module));
	}
	vector_for_each(entry, &list->entries) {
		module = space_find_module(space, entry->module);
		if (module && entry->addr)
			TRY(vector_push(&module->saved.sections, entry));
	}
	return NULL;
}

/* A module that was loaded again since the recording has moved, and the recording is right. */
static void forget_if_moved(struct kernel_space *space, struct module *module)
{
	uint64_t lead = space->rules->has_leading_areas ? SAME_MODULE_DISTANCE : 0;
	bool has_moved = false;

	if (module->source != ADDRESS_RECORDED)
		return;
	if (module->saved.symbols.count)
		has_moved = module->saved.symbols.items[0]->addr - (module->start - lead) >=
			    lead + MAX(module->length, SMALLEST_PAGE);
	vector_for_each(entry, &module->saved.sections)
		has_moved |= gives_start(*entry) &&
			     !is_near((*entry)->addr, module->start, space->rules);
	if (!has_moved)
		return;
	warn(space->context.warnings,
	     "%s: the saved files have it at another address than the capture, so they are not used "
	     "for it; save them right after recording",
	     module->object->name);
	module->saved.symbols.count = module->saved.sections.count = 0;
}

struct pp_error *saved_settle(struct kernel_space *space)
{
	size_t recorded = space->modules.count;
	const struct saved_text *list;

	TRY(saved_choose_kallsyms(space));
	if (space->saved.kallsyms)
		TRY(take_symbols(space, space->saved.kallsyms));
	TRY(choose_list(space, SAVED_MODULES, &list));
	if (list)
		TRY(take_modules(space, list));
	TRY(choose_list(space, SAVED_SECTIONS, &list));
	if (list)
		TRY(take_sections(space, list));
	vector_for_each(module, &space->modules)
		forget_if_moved(space, *module);
	return space_index_modules(space, recorded, &space->saved.modules);
}

struct pp_error *saved_check_modules(struct kernel_space *space)
{
	const struct evidence *evidence;
	struct fit all = { 0 };
	const char *counts;

	if (space->has_module_maps || !space->modules.count)
		return NULL;
	TRY(space_evidence(space, &evidence));
	vector_for_each(entry, &space->modules) {
		struct module *module = *entry;

		if (!module_was_seen(module, evidence))
			continue;
		TRY(module_settle(space, module));
		all.returns += module->fit.returns;
		all.returns_after_call += module->fit.returns_after_call;
		all.samples += module->fit.samples;
		all.samples_on_instruction += module->fit.samples_on_instruction;
	}
	if (fit_verdict(&all, space->rules) != FIT_CONTRADICTED)
		return NULL;
	vector_for_each(module, &space->modules)
		(*module)->is_misplaced |=
			fit_verdict(&(*module)->fit, space->rules) != FIT_CONFIRMED;
	counts = fit_describe(&all, &space->arena);
	if (!counts)
		return error_no_memory();
	warn(space->context.warnings,
	     "refused the saved addresses of modules: with them only %s, so they are from another "
	     "boot; use files saved in the boot that was recorded",
	     counts);
	return NULL;
}

void saved_deinit(struct saved_state *saved)
{
	vector_for_each(candidate, &saved->texts)
		saved_text_deinit(&(*candidate)->text);
	vector_deinit(&saved->texts);
	arena_deinit(&saved->arena);
	image_destroy(saved->names);
	range_history_deinit(&saved->modules);
}
