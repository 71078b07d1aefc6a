#include "analyzer/probe/target/site_rules.h"

#include "analyzer/code/kernel_tables.h"
#include "analyzer/probe/target/function_rules.h"
#include "analyzer/probe/target/program.h"
#include "analyzer/probe/target/target.h"

#define MOST_STEPS_MOVED 16
/* The bytes before a site that an architecture's rule may look at, and those after. */
#define LOOK_BEHIND 128
#define LOOK_AHEAD 16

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

	*refusal = image->program ? program_why_no_probe(image, addr) : NULL;
	if (image->program || !image_code(image->image, addr, &code))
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
	code.bytes.size = (size_t)MIN(code.bytes.size, code.addr - start + LOOK_AHEAD);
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
