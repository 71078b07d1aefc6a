#include "analyzer/probe/target/function_rules.h"

#include "analyzer/code/kernel_tables.h"
#include "analyzer/probe/target/init_code.h"
#include "analyzer/probe/target/target.h"
#include "analyzer/symbols/symbol_names.h"
#include "formats/base/keyed_sort.h"

#define BLACKLIST_ENTRY "_kbl_addr_"

void site_rules_destroy(struct site_rules *rules)
{
	if (!rules)
		return;
	vector_deinit(&rules->closed);
	vector_deinit(&rules->blacklist);
	vector_deinit(&rules->ftrace_calls);
	code_flow_deinit(&rules->flow);
	free(rules);
}

static struct pp_error *add_area(struct probe_image *image, const struct closed_area *area)
{
	const struct indexed_name *start = probe_image_lookup(image, area->start_symbol);
	const struct indexed_name *end = probe_image_lookup(image, area->end_symbol);

	if (!start || !end)
		return NULL;
	return vector_push(
		&image->site_rules->closed,
		(struct closed_range){ start->symbol->addr, end->symbol->addr, area->name });
}

static struct pp_error *read_closed_ranges(struct probe_image *image)
{
	static const struct {
		const char *section_prefix;
		struct closed_area area;
	} everywhere[] = {
		{ ".noinstr.text", TEXT_AREA("noinstr", "noinstr code") },
		{ ".kprobes.text", TEXT_AREA("kprobes", "blacklisted code of kprobes themselves") },
	};

	for (size_t i = 0; i < ARRAY_SIZE(everywhere); i++) {
		TRY(add_area(image, &everywhere[i].area));
		if (!image->image->file)
			continue;
		vector_for_each(section, &image->image->file->sections) {
			if (elf_section_is_code(section) &&
			    text_starts_with(section->name, everywhere[i].section_prefix))
				TRY(vector_push(
					&image->site_rules->closed,
					(struct closed_range){ section->link_addr,
							       section->link_addr + section->size,
							       everywhere[i].area.name }));
		}
	}
	for (const struct closed_area *area = image->rules->closed_areas; area->name; area++)
		TRY(add_area(image, area));
	return NULL;
}

static struct pp_error *read_blacklist(struct probe_image *image)
{
	address_set *blacklist = &image->site_rules->blacklist;
	uint8_t word_size = image->image->arch->word_size;
	struct table_extent table;

	TRY(image_find_table(image->image, "_kprobe_blacklist", "__start_kprobe_blacklist",
			     "__stop_kprobe_blacklist", &table));
	for (uint64_t at = 0; at + word_size <= table.size; at += word_size) {
		struct image_pointer entry;

		TRY(image_read_pointer(image->image, table.link_addr + at, &entry));
		if (entry.link_addr)
			TRY(vector_push(blacklist, (struct address){ entry.link_addr }));
	}
	if (table.size)
		return vector_sort_by(blacklist, addr);
	/* With no table to read, the name of each entry still says which function it is for. */
	vector_for_each(entry, &image->data_symbols->symbols) {
		const struct indexed_name *function =
			text_starts_with(entry->name, BLACKLIST_ENTRY) ?
				probe_image_lookup(image, entry->name + strlen(BLACKLIST_ENTRY)) :
				NULL;

		if (function && function->is_code)
			TRY(vector_push(blacklist, (struct address){ function->symbol->addr }));
	}
	return vector_sort_by(blacklist, addr);
}

static struct pp_error *read_ftrace_calls(struct probe_image *image)
{
	address_set *calls = &image->site_rules->ftrace_calls;
	struct kernel_sites sites;
	struct code code = { 0 };

	TRY(image_kernel_sites(image->image, SITE_FTRACE, &sites));
	vector_for_each(site, &sites) {
		code.addr = site->addr;
		if (image->rules->ftrace_call &&
		    (code_ahead(&code).size || image_code(image->image, site->addr, &code)))
			code.addr = image->rules->ftrace_call(
				&code, span_at(image->image, site->addr).end);
		TRY(vector_push(calls, (struct address){ code.addr }));
	}
	return vector_sort_by(calls, addr);
}

/* The check may have been inlined, but its message is still there. */
bool checks_for_notrace(const struct probe_image *kernel)
{
	return probe_image_lookup(kernel, "within_notrace_func") ||
	       probe_image_lookup(kernel, "__within_notrace_func") ||
	       probe_image_has_text(kernel, "Could not probe notrace function");
}

/* A kallsyms may leave out all that is not code, such as init_task and the ends of tables. */
static bool may_hide_tables(const struct probe_image *image)
{
	return !image->image->file ||
	       (image->is_from_kallsyms && !probe_image_lookup(image, "init_task"));
}

static bool code_shows_ftrace_site(const struct probe_image *image, uint64_t addr)
{
	struct span span = span_at(image->image, addr);
	struct code function = { .bytes = image_bytes(image->image, span.start),
				 .start = span.start,
				 .addr = span.start };

	function.bytes.size = (size_t)MIN(function.bytes.size, span.end - span.start);
	return image->rules->shows_ftrace_site && image->rules->shows_ftrace_site(&function);
}

/* A function that is traceable in every kernel tells whether this one was built in the known way.
 */
static bool can_read_ftrace_from_code(const struct probe_image *image)
{
	const struct indexed_name *sample = probe_image_lookup(image, "vfs_read");

	return sample && code_shows_ftrace_site(image, sample->symbol->addr);
}

/* Makes ->site_rules, unless @image has them. */
static struct pp_error *site_rules_prepare(struct probe_image *image)
{
	const struct probe_image *kernel = image->target->kernel;
	struct site_rules *rules = image->site_rules;

	if (rules)
		return NULL;
	rules = image->site_rules = calloc(1, sizeof(*rules));
	if (!rules)
		return error_no_memory();
	TRY(read_closed_ranges(image));
	TRY(read_blacklist(image));
	TRY(read_ftrace_calls(image));
	rules->needs_ftrace_call =
		kernel ? checks_for_notrace(kernel) : rules->ftrace_calls.count > 0;
	if (!rules->ftrace_calls.count && may_hide_tables(image)) {
		rules->reads_ftrace_from_code = can_read_ftrace_from_code(image);
		rules->needs_ftrace_call &= rules->reads_ftrace_from_code;
	}
	rules->takes_ftrace_site = image->rules->takes_ftrace_site &&
				   (probe_image_lookup(kernel, "kprobe_ftrace_handler") ||
				    !probe_image_lookup(kernel, "register_kprobe"));
	for (size_t i = 0; i < ARRAY_SIZE(image->rules->ftrace_site_takers); i++) {
		const char *taker = image->rules->ftrace_site_takers[i];

		rules->takes_ftrace_site |= taker && probe_image_lookup(kernel, taker);
	}
	return NULL;
}

static const char *why_closed(const struct probe_image *image, uint64_t addr)
{
	const struct site_rules *rules = image->site_rules;
	struct span span = span_at(image->image, addr);

	vector_for_each(range, &rules->closed) {
		if (addr >= range->start && addr < range->end)
			return range->name;
	}
	/* A pointer to a Thumb function is one more. */
	return set_has_within(&rules->blacklist, span.start, span.start + 2) ?
		       "a function on the kprobe blacklist" :
		       NULL;
}

static bool is_traceable(const struct probe_image *image, uint64_t addr)
{
	struct span span = span_at(image->image, addr);

	if (image->site_rules->reads_ftrace_from_code)
		return code_shows_ftrace_site(image, addr);
	return set_has_within(&image->site_rules->ftrace_calls, span.start, span.end);
}

static bool is_outside_text(const struct probe_image *image, uint64_t addr)
{
	const struct indexed_name *start = probe_image_lookup(image, "_stext");
	const struct indexed_name *end = probe_image_lookup(image, "_etext");

	return (start && addr < start->symbol->addr) || (end && addr >= end->symbol->addr);
}

/* The kernel judges a name with a dot also by the first symbol that has the name before the dot. */
static struct pp_error *judge_by_base(struct probe_image *image, const struct symbol *symbol,
				      const char **refusal, bool *traceable)
{
	const char *name =
		probe_text(image->target, "%.*s", (int)strcspn(symbol->name, "."), symbol->name);
	const struct indexed_name *base = probe_image_lookup(image->target->kernel, name);

	if (base && base->is_code)
		image = image->target->kernel;
	else
		base = probe_image_lookup(image, name);
	if (!base || !base->is_code)
		return NULL;
	TRY(site_rules_prepare(image));
	*traceable |= is_traceable(image, base->symbol->addr);
	if (why_closed(image, base->symbol->addr) && !is_outside_text(image, base->symbol->addr))
		*refusal = probe_text(image->target,
				      "in a piece or clone of %s, which is blacklisted", name);
	return NULL;
}

struct pp_error *site_rules_judge_function(struct probe_image *image, uint64_t addr,
					   const char **refusal)
{
	const struct symbol *symbol = symtab_at(&image->image->symbols, addr);
	bool is_init = is_init_code(image, addr);
	const char *closed;
	bool traceable;

	TRY(site_rules_prepare(image));
	closed = why_closed(image, addr);
	traceable = is_traceable(image, addr);
	*refusal = NULL;
	if (image->program) {
		*refusal = !symbol	 ? "in code that no symbol holds" :
			   symbol->thumb ? "Thumb code, which the kernel's uprobes cannot step" :
					   NULL;
		return NULL;
	}
	if (!symbol)
		*refusal =
			"in code that no symbol holds, such as a weak function that was overridden";
	else if (closed)
		*refusal = probe_text(image->target, "in %s", closed);
	else if (is_init && !image->module && !image->target->options->at_boot)
		*refusal = "in init code, which is dropped once it has run; "
			   "only the boot forms take init code";
	else if (!is_init && is_outside_text(image, addr))
		*refusal = "outside the kernel's text";
	else if (symbol_name_is_padding(symbol->name))
		*refusal = "in the padding before a function";
	else if (strchr(symbol->name, '.'))
		TRY(judge_by_base(image, symbol, refusal, &traceable));
	if (!*refusal && !traceable && image->site_rules->needs_ftrace_call)
		*refusal =
			"in a notrace function (one with no ftrace site), which this kernel does not allow";
	return NULL;
}

struct pp_error *site_rules_tell_of_gaps(struct probe_image *image)
{
	static const struct {
		enum site_kind kind;
		const char *check;
	} tables[] = { { SITE_JUMP_LABEL, "jump labels" },
		       { SITE_BUG, "BUG sites" },
		       { SITE_EXCEPTION, "instructions that may fault" } };
	auto_buffer struct buffer checks = { 0 };

	if (!may_hide_tables(image))
		return NULL;
	TRY(site_rules_prepare(image));
	if (!image->site_rules->blacklist.count && !(image->module && image->target->lists_data))
		buffer_puts(&checks, ", the blacklist");
	if (!image->site_rules->ftrace_calls.count && !image->site_rules->reads_ftrace_from_code)
		buffer_puts(&checks, ", notrace functions");
	if (!image->site_rules->ftrace_calls.count && !image->rules->takes_ftrace_site)
		buffer_puts(&checks, ", the ftrace site");
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		struct kernel_sites sites;

		TRY(image_kernel_sites(image->image, tables[i].kind, &sites));
		if (!sites.count &&
		    (tables[i].kind != SITE_EXCEPTION || image->rules->refuses_exception_sites))
			buffer_printf(&checks, ", %s", tables[i].check);
	}
	if (!image->image->file)
		buffer_puts(&checks, ", instructions that cannot be stepped");
	if (checks.size)
		note(image->target->warnings,
		     "%s, so the kernel may refuse a site for what was not checked: %s",
		     image->image->file ? "vmlinux has no symbols for the kernel's tables" :
					  "a kallsyms has no code or tables",
		     buffer_string(&checks) + strlen(", "));
	return buffer_check(&checks);
}

struct pp_error *site_rules_is_ftrace_call(struct probe_image *image, uint64_t addr, bool *out)
{
	TRY(site_rules_prepare(image));
	*out = set_has_within(&image->site_rules->ftrace_calls, addr, addr + 1);
	return NULL;
}
