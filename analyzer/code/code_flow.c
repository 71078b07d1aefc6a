#include "analyzer/code/code_flow.h"

#include "analyzer/code/instructions.h"
#include "analyzer/code/kernel_tables.h"
#include "formats/target/listing_rules.h"

struct flow_step *code_flow_step_at(const struct code_flow *flow, uint64_t addr)
{
	size_t below = vector_count_at_most(&flow->steps, addr, addr);
	struct flow_step *step = below ? &flow->steps.items[below - 1] : NULL;

	return step && addr - step->addr < step->size ? step : NULL;
}

static void mark_join(struct code_flow *flow, uint64_t addr)
{
	struct flow_step *step = code_flow_step_at(flow, addr);

	if (step)
		step->is_joined = true;
}

static void mark_exit(struct code_flow *flow, uint64_t addr)
{
	struct flow_step *step = code_flow_step_at(flow, addr);

	if (step)
		step->may_leave = true;
}

uint64_t relocated_branch_target(const struct image *image, const struct code *code,
				 const struct insn *insn, const struct relocation *field)
{
	const struct listing_rules *rules = image->arch->listing;
	uint64_t origin =
		rules && rules->branch_origin ? rules->branch_origin(code, insn) : code->addr;

	return image_wrap(image,
			  origin + field->symbol_addr + (uint64_t)field->addend - field->place);
}

static struct pp_error *mark_branch(struct code_flow *flow, struct image *image,
				    const struct code *code, const struct insn *insn)
{
	struct relocation_range fields = { 0 };

	if (image->file->type == ET_REL)
		TRY(image_relocations(image, code->addr, insn->size, &fields));
	mark_join(flow, fields.count ? relocated_branch_target(image, code, insn, fields.items) :
				       image_wrap(image, insn->target));
	return NULL;
}

/* Marks where the jumps in a stretch of code lead, and sets @branches if it has any branch. */
static struct pp_error *follow_jumps(struct code_flow *flow, struct image *image, uint64_t start,
				     uint64_t size, bool *branches)
{
	struct instructions walk = { image->arch, .left = size };
	const struct insn *insn = &walk.insn;

	for (image_code(image, start, &walk.code); instructions_next(&walk);) {
		*branches |= insn->flow != FLOW_NEXT;
		if (insn->flow == FLOW_JUMP && insn->has_target)
			TRY(mark_branch(flow, image, &walk.code, insn));
		else if (insn->flow == FLOW_JUMP)
			flow->has_unknown_joins = true;
	}
	return NULL;
}

static struct pp_error *follow_tables(struct code_flow *flow, struct image *image)
{
	static const enum site_kind exits[] = { SITE_JUMP_LABEL, SITE_EXCEPTION, SITE_BUG };
	struct kernel_sites sites;

	for (size_t kind = 0; kind < ARRAY_SIZE(exits); kind++) {
		TRY(image_kernel_sites(image, exits[kind], &sites));
		vector_for_each(site, &sites) {
			if (site->addr - flow->function->addr < flow->function->size)
				mark_exit(flow, site->addr);
			if (site->target - flow->function->addr < flow->function->size)
				mark_join(flow, site->target);
		}
	}
	TRY(image_kernel_sites(image, SITE_ALTERNATIVE, &sites));
	sites = kernel_sites_within(sites, flow->function->addr, flow->function->size);
	vector_for_each(site, &sites) {
		bool branches = false;

		TRY(follow_jumps(flow, image, site->target, site->target_size, &branches));
		for (uint64_t at = 0; branches && at < site->size; at++)
			mark_exit(flow, site->addr + at);
	}
	return NULL;
}

struct pp_error *code_flow_read(struct code_flow *flow, struct image *image,
				const struct symbol *function, Dwarf_Die *die)
{
	bool branches = false;
	struct instructions walk = { image->arch, .left = function->size };
	const struct insn *insn = &walk.insn;

	flow->function = function;
	flow->steps.count = 0;
	flow->has_unknown_joins = false;
	if (!image_code(image, function->addr, &walk.code))
		return NULL;
	while (instructions_next(&walk)) {
		bool is_call = insn->flow == FLOW_CALL;
		bool may_leave = insn->is_invalid || (insn->flow != FLOW_NEXT && !is_call);

		TRY(vector_push(&flow->steps, (struct flow_step){ walk.code.addr, insn->size,
								  is_call, may_leave }));
	}
	TRY(follow_jumps(flow, image, function->addr, function->size, &branches));
	for (struct die_range range = { 0 }; die->addr && die_next_range(die, &range);) {
		if (range.start != function->addr)
			TRY(follow_jumps(flow, image, range.start, range.end - range.start,
					 &branches));
	}
	return follow_tables(flow, image);
}

void code_flow_deinit(struct code_flow *flow)
{
	vector_deinit(&flow->steps);
}

/* A stub has the name of its target, and then "@plt". */
static bool leads_to(const char *name, const struct symbol *callee)
{
	size_t length = strcspn(name, "@");

	return length == strcspn(callee->name, "@") && !strncmp(name, callee->name, length);
}

struct pp_error *function_calls(struct image *image, const struct symbol *caller,
				const struct image *callee_image, const struct symbol *callee,
				bool *out)
{
	struct relocation_range fields;
	struct code code;
	struct insn insn;

	*out = false;
	if (!image->arch->flow || !image_code(image, caller->addr, &code))
		return NULL;
	for (; !*out && code.addr - caller->addr < caller->size && code_ahead(&code).size;
	     code.addr += insn.size) {
		const struct symbol *reached;

		image->arch->flow->decode(&code, &insn);
		if (insn.flow != FLOW_CALL || !insn.has_target)
			continue;
		fields = (struct relocation_range){ 0 };
		if (image->file && image->file->type == ET_REL)
			TRY(image_relocations(image, code.addr, insn.size, &fields));
		if (fields.count && fields.items->is_undefined) {
			*out = fields.items->symbol && leads_to(fields.items->symbol, callee);
			continue;
		}
		if (fields.count)
			insn.target = relocated_branch_target(image, &code, &insn, fields.items);
		reached = symtab_function_at(&image->symbols, insn.target);
		*out = reached && ((image == callee_image && reached->addr == callee->addr) ||
				   (strchr(reached->name, '@') && leads_to(reached->name, callee)));
	}
	return NULL;
}
