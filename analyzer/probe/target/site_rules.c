#include "analyzer/probe/target/site_rules.h"

#include "analyzer/code/code_flow.h"
#include "analyzer/code/kernel_tables.h"
#include "analyzer/probe/target/init_code.h"
#include "analyzer/probe/target/target.h"
#include "analyzer/symbols/symbol_names.h"
#include "formats/base/keyed_sort.h"

#define MOST_STEPS_MOVED 16
/* The bytes before a site that an architecture's rule may look at, and those after. */
#define LOOK_BEHIND 128
#define LOOK_AHEAD 16
#define BLACKLIST_ENTRY "_kbl_addr_"

struct address {
	uint64_t addr;
};

typedef VECTOR(struct address) address_set;

struct closed_range {
	uint64_t start, end;
	const char *name;
};

struct site_rules {
	VECTOR(struct closed_range) closed;
	address_set blacklist, ftrace_calls;
	bool needs_ftrace_call; /* a function that has none is refused */
	bool reads_ftrace_from_code; /* there is no table of them to read */
	bool takes_ftrace_site;
	struct code_flow flow; /* of the function last asked about */
};

/* What kallsyms takes for a function: from one symbol to the next, whatever their sizes. */
struct span {
	uint64_t start, end;
};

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

static bool set_has_within(const address_set *set, uint64_t start, uint64_t end)
{
	size_t below = vector_count_at_most(set, addr, end - 1);

	return below && set->items[below - 1].addr >= start;
}

static struct span span_at(const struct image *image, uint64_t addr)
{
	const struct symbol *symbols = image->symbols.symbols.items;
	size_t below = vector_count_at_most(&image->symbols.symbols, addr, addr);

	return (struct span){ below ? symbols[below - 1].addr : 0,
			      below < image->symbols.symbols.count ? symbols[below].addr :
								     UINT64_MAX };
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
static bool checks_for_notrace(const struct probe_image *kernel)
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

	function.bytes.size = MIN(function.bytes.size, span.end - span.start);
	return image->rules->shows_ftrace_site && image->rules->shows_ftrace_site(&function);
}

/* A function that is traceable in every kernel tells whether this one was built in the known way.
 */
static bool can_read_ftrace_from_code(const struct probe_image *image)
{
	const struct indexed_name *sample = probe_image_lookup(image, "vfs_read");

	return sample && code_shows_ftrace_site(image, sample->symbol->addr);
}

static struct pp_error *prepare(struct probe_image *image)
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
	TRY(prepare(image));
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

	TRY(prepare(image));
	closed = why_closed(image, addr);
	traceable = is_traceable(image, addr);
	*refusal = NULL;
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
	TRY(prepare(image));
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
	TRY(prepare(image));
	*out = set_has_within(&image->site_rules->ftrace_calls, addr, addr + 1);
	return NULL;
}

static struct pp_error *is_listed(struct probe_image *image, enum site_kind kind, uint64_t addr,
				  bool *out)
{
	struct kernel_sites sites;

	TRY(image_kernel_sites(image->image, kind, &sites));
	*out = kernel_sites_within(sites, addr, 1).count > 0;
	return NULL;
}

static struct pp_error *judge_by_tables(struct probe_image *image, uint64_t addr,
					const char **refusal)
{
	static const struct {
		enum site_kind kind;
		const char *refusal;
	} tables[] = {
		{ SITE_JUMP_LABEL, "a jump-label site" },
		{ SITE_STATIC_CALL, "a static-call site" },
		{ SITE_BUG, "a BUG or WARN site" },
		{ SITE_EXCEPTION, "an instruction that may fault" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(tables) && !*refusal; i++) {
		bool listed = false;

		if (tables[i].kind != SITE_EXCEPTION || image->rules->refuses_exception_sites)
			TRY(is_listed(image, tables[i].kind, addr, &listed));
		*refusal = listed ? tables[i].refusal : NULL;
	}
	return NULL;
}

/* The code around a site, as it may be once the kernel has patched itself. */
struct window {
	uint8_t bytes[LOOK_BEHIND + LOOK_AHEAD];
	uint64_t start;
	size_t size;
};

static const char *why_not_after_patch(const struct probe_image *image, struct window *window,
				       struct code code, const struct kernel_site *site)
{
	struct bytes replacement = image_bytes(image->image, site->target);

	for (size_t i = 0; i < MIN(site->target_size, replacement.size); i++) {
		if (site->addr + i - window->start < window->size)
			window->bytes[site->addr + i - window->start] = replacement.data[i];
	}
	code.bytes = (struct bytes){ window->bytes, window->size };
	return image->rules->why_not_steppable(&code);
}

/* The file does not say which alternatives the target takes: try each alone, and all together. */
static struct pp_error *judge_alternatives(struct probe_image *image, const struct code *code,
					   const char **refusal)
{
	struct window original = { .start = code->start, .size = code->bytes.size }, with_all;
	struct kernel_sites sites;

	memcpy(original.bytes, code->bytes.data, code->bytes.size);
	with_all = original;
	TRY(image_kernel_sites(image->image, SITE_ALTERNATIVE, &sites));
	sites = kernel_sites_within(sites, code->start, code->addr - code->start + 1);
	vector_for_each(site, &sites) {
		struct window with_one = original;
		const char *why;

		if (image->rules->has_variable_length && site->addr < code->addr &&
		    code->addr - site->addr < site->size) {
			*refusal = "inside code that the kernel rewrites at boot";
			break;
		}
		why = why_not_after_patch(image, &with_one, *code, site) ?:
			      why_not_after_patch(image, &with_all, *code, site);
		if (why) {
			*refusal = probe_text(image->target,
					      "%s, once the kernel has patched itself", why);
			break;
		}
	}
	return NULL;
}

static const char *why_not_stepped(const struct probe_image *image, const struct code *code)
{
	const char *why = image->rules->why_not_steppable(code);
	const char *needed = image->rules->simulator ? image->rules->simulator(code) : NULL;
	const struct probe_image *kernel = image->target->kernel;

	if (!why && needed && probe_image_lookup(kernel, "register_kprobe") &&
	    !probe_image_lookup(kernel, needed))
		return "an instruction that only later kernels can step";
	return why;
}

static struct pp_error *judge_instruction(struct probe_image *image, uint64_t addr,
					  const char **refusal)
{
	const struct site_rules *rules = image->site_rules;
	uint64_t start = span_at(image->image, addr).start;
	bool is_paravirt;
	struct code code;

	*refusal = NULL;
	if (!image_code(image->image, addr, &code))
		return NULL;
	if (addr == start && image->rules->landing_pad)
		code.addr += image->rules->landing_pad(&code);
	TRY(judge_by_tables(image, code.addr, refusal));
	if (*refusal)
		return NULL;
	if (set_has_within(&rules->ftrace_calls, code.addr, code.addr + 1)) {
		*refusal = rules->takes_ftrace_site ? NULL : "the ftrace site";
		return NULL;
	}
	if (image->rules->ftrace_site_size &&
	    set_has_within(&rules->ftrace_calls, code.addr - image->rules->ftrace_site_size + 1,
			   code.addr)) {
		*refusal = "inside the ftrace site";
		return NULL;
	}
	start = MAX(MAX(start, code.start), code.addr - MIN(code.addr, LOOK_BEHIND));
	code.bytes = bytes_from(code.bytes, start - code.start);
	code.bytes.size = MIN(code.bytes.size, code.addr - start + LOOK_AHEAD);
	code.start = start;
	/* Such a call through memory becomes a direct one at boot. */
	TRY(is_listed(image, SITE_PARAVIRT, code.addr, &is_paravirt));
	if (!is_paravirt)
		*refusal = why_not_stepped(image, &code);
	return *refusal ? NULL : judge_alternatives(image, &code, refusal);
}

uint64_t site_rules_entry(const struct probe_image *image, uint64_t addr)
{
	const struct symbol *function = symtab_function_at(&image->image->symbols, addr);
	struct code code = { 0 };

	if (!function || !image->rules->local_entry)
		return function ? function->addr : 0;
	if (!image->is_from_kallsyms || !image_code(image->image, function->addr, &code))
		code = (struct code){ 0 };
	return function->addr + image->rules->local_entry(function->other, &code);
}

/* Whether @step runs exactly when the one after it does. */
static bool runs_with_next(const struct site_rules *rules, const struct flow_step *step)
{
	bool calls_away =
		step->is_call && !set_has_within(&rules->ftrace_calls, step->addr, step->addr + 1);

	return step < vector_last(&rules->flow.steps) && !step->may_leave && !calls_away &&
	       !step[1].is_joined;
}

bool site_rules_is_conditional(const struct probe_image *image, uint64_t addr)
{
	struct code code;

	return image->rules->is_predicated && image_code(image->image, addr, &code) &&
	       image->rules->is_predicated(&code);
}

static struct pp_error *try_instead(struct probe_image *image, uint64_t addr,
				    struct site_verdict *out)
{
	const char *refusal;

	if (site_rules_is_conditional(image, addr))
		return NULL;
	TRY(site_rules_judge_function(image, addr, &refusal));
	if (!refusal)
		TRY(judge_instruction(image, addr, &refusal));
	if (!refusal)
		out->addr = addr;
	return NULL;
}

/* The nearest site of the same straight run of code; a later one if two are as near. */
static struct pp_error *find_equivalent(struct probe_image *image, const struct flow_step *step,
					struct site_verdict *out)
{
	const struct site_rules *rules = image->site_rules;
	uint64_t entry = site_rules_entry(image, step->addr);
	const struct flow_step *later = step, *earlier = step;

	if (rules->flow.has_unknown_joins && step->addr != entry)
		return NULL;
	for (size_t i = 0; i < MOST_STEPS_MOVED && !out->addr; i++) {
		if (runs_with_next(rules, later))
			TRY(try_instead(image, (++later)->addr, out));
		if (!out->addr && earlier->addr > entry && runs_with_next(rules, earlier - 1))
			TRY(try_instead(image, (--earlier)->addr, out));
	}
	return NULL;
}

/* Where no symbol marks the constants, only what a branch or the entry runs into is surely code. */
static bool may_be_constant(const struct probe_image *image, const struct flow_step *step)
{
	if (!image->is_from_kallsyms || !image->rules->has_literal_pools)
		return false;
	for (; step > image->site_rules->flow.steps.items && !step->is_joined; step--) {
		if (step[-1].may_leave && !site_rules_is_conditional(image, step[-1].addr))
			return true;
	}
	return false;
}

/* A kernel that refuses notrace functions takes only those that start with an ftrace site. */
static bool has_only_ftrace_entries(const struct probe_image *image)
{
	return image->rules->ftrace_site_size && image->target->kernel &&
	       checks_for_notrace(image->target->kernel);
}

uint64_t site_rules_past_ftrace_site(const struct probe_image *image, uint64_t entry)
{
	bool has_site =
		image->image->file ?
			image->site_rules &&
				set_has_within(&image->site_rules->ftrace_calls, entry, entry + 1) :
			has_only_ftrace_entries(image);

	return has_site ? entry + image->rules->ftrace_site_size : entry;
}

/* An offset inside an instruction or a constant would corrupt it. */
static void judge_without_code(const struct probe_image *image, const struct symbol *symbol,
			       uint64_t addr, struct site_verdict *out)
{
	uint64_t past = site_rules_past_ftrace_site(image, symbol->addr);

	if (addr != symbol->addr && addr != past)
		out->refusal = "not known to start an instruction, since a kallsyms has no "
			       "code; give the kernel with -k, or the module with -m";
	else if (addr != past && !image->site_rules->takes_ftrace_site)
		*out = (struct site_verdict){ .refusal = "the ftrace site", .addr = past };
}

struct pp_error *site_rules_judge(struct probe_image *image, uint64_t addr, Dwarf_Die *function,
				  struct site_verdict *out)
{
	const struct symbol *symbol = symtab_function_at(&image->image->symbols, addr);
	const struct flow_step *step;
	struct code_flow *flow;

	*out = (struct site_verdict){ 0 };
	TRY(site_rules_judge_function(image, addr, &out->refusal));
	if (out->refusal)
		return NULL;
	if (!image->image->file) {
		if (symbol)
			judge_without_code(image, symbol, addr, out);
		return NULL;
	}
	if (!image_bytes(image->image, addr).size) {
		warn(image->target->warnings,
		     "%s: has debug information but no code, so the instructions "
		     "at its sites were not checked; add the file with the code to --images",
		     probe_image_name(image));
		return NULL;
	}
	flow = &image->site_rules->flow;
	if (flow->function != symbol)
		TRY(code_flow_read(flow, image->image, symbol, function));
	step = code_flow_step_at(flow, addr);
	if (!step || step->addr != addr) {
		out->refusal =
			probe_text(image->target, "no instruction boundary; the one before is %s",
				   probe_image_describe(image, step ? step->addr : symbol->addr));
		return NULL;
	}
	if (may_be_constant(image, step)) {
		out->refusal = "perhaps data among the code, which a probe would corrupt; only a "
			       "vmlinux with its symbols would show";
		return NULL;
	}
	TRY(judge_instruction(image, addr, &out->refusal));
	return out->refusal ? find_equivalent(image, step, out) : NULL;
}
