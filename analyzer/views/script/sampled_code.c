#include "analyzer/views/script/sampled_code.h"

#include <inttypes.h>

#include "analyzer/image/relocation_table.h"
#include "analyzer/views/script/script_text.h"

#define LONGEST_BLOCK 16384 /* as in perf; branch records that are further apart are damaged */

struct pp_error *sampled_code_init(struct sampled_code *code, struct analysis *analysis)
{
	return running_kernel_init(&code->kernel, analysis);
}

void sampled_code_deinit(struct sampled_code *code)
{
	running_kernel_deinit(&code->kernel);
}

void sampled_code_warn(const struct sampled_code *code, struct analysis *analysis)
{
	double each = 100 / (double)MAX(analysis->totals.samples, 1);
	double percent = each * (double)code->samples_lacking_code;
	double from_files = each * (double)code->samples_from_kernel_files;

	if (code->samples_from_kernel_files)
		note_share(
			analysis->warnings, from_files,
			"%s: kernel instructions of %.2f%% of samples are as the files have them, without what the kernel patched at boot; record with --kcore for the code that ran",
			analysis->capture->name, from_files);
	if (code->samples_lacking_code)
		warn_share(
			analysis->warnings, percent,
			"%s: instructions are missing from %.2f%% of samples, for want of their code; give the files that ran, not debug files alone ('postperf doctor' lists them)",
			analysis->capture->name, percent);
}

void code_reader_end_sample(struct code_reader *reader)
{
	reader->samples_lacking_code += reader->lacks_code;
	reader->samples_from_kernel_files += reader->used_kernel_file;
	reader->lacks_code = reader->used_kernel_file = false;
}

void code_reader_finish(struct code_reader *reader, struct sampled_code *code)
{
	if (code) {
		code->samples_lacking_code += reader->samples_lacking_code;
		code->samples_from_kernel_files += reader->samples_from_kernel_files;
	}
	disassembler_destroy(reader->disassembler);
	vector_deinit(&reader->pokes);
}

/* The code around an address, positioned at its run-time address. */
struct found_code {
	const struct arch *arch;
	struct code code;
	bool is_unrelocated; /* it is from a module's file */
};

/* The kcore's bytes or else the file's. With pokes up to the sample, they are copied to @room. */
static struct pp_error *find_code(const struct code_source *source, const struct sampled_insn *at,
				  uint8_t room[LONGEST_SAMPLED_INSN], struct found_code *out)
{
	const struct running_kernel *kernel = &source->code->kernel;
	const struct place *place = &at->frame->place;
	poke_vector *pokes = &source->reader->pokes;
	struct bytes ahead;

	*out = (struct found_code){ 0 };
	if (place->image && image_code(place->image, place->link_addr, &out->code)) {
		out->arch = place->image->arch;
		out->is_unrelocated = place->image->file && place->image->file->type == ET_REL;
		out->code.start += at->addr - out->code.addr;
		out->code.addr = at->addr;
	}
	if (at->frame->mode != MODE_KERNEL)
		return NULL;
	ahead = kcore_bytes(&kernel->kcore, at->addr);
	if (ahead.size && kernel->arch)
		*out = (struct found_code){ kernel->arch,
					    { ahead, at->addr, at->addr, kernel->kcore.big_endian,
					      out->code.thumb } };
	else if (out->arch)
		source->reader->used_kernel_file = true;
	pokes->count = 0;
	TRY(running_kernel_pokes(kernel, at->addr, LONGEST_SAMPLED_INSN, pokes));
	ahead = code_ahead(&out->code);
	if (!pokes->count || !ahead.size)
		return NULL;
	ahead.size = MIN(ahead.size, LONGEST_SAMPLED_INSN);
	memcpy(room, ahead.data, ahead.size);
	/* Until its first poke, a place had that poke's old bytes, whatever the file says. */
	for (size_t i = pokes->count; i--;)
		overlay_bytes(room, at->addr, ahead.size, pokes->items[i].addr,
			      pokes->items[i].record->old_bytes);
	vector_for_each(poke, pokes) {
		if (poke->record->time <= source->sample->moment.clock)
			overlay_bytes(room, at->addr, ahead.size, poke->addr,
				      poke->record->new_bytes);
		out->is_unrelocated &= poke->addr != at->addr;
	}
	out->code.bytes = (struct bytes){ room, ahead.size };
	out->code.start = at->addr;
	return NULL;
}

static struct pp_error *put_target(const struct code_source *source, uint64_t addr)
{
	const struct frame *frame;

	TRY(resolve_code_address(source->sample, addr, &frame));
	if (frame->function)
		script_put_symbol(source->text, frame_name(frame), &frame->place, FIELD_SYMOFF);
	else
		buffer_printf(source->text, "%#" PRIx64, addr);
	return NULL;
}

/* The field that the module loader fills in holds nothing yet, so its symbol is what is known. */
static void put_relocation(struct buffer *out, const struct relocation *field, bool is_target)
{
	buffer_puts(out, is_target ? "" : "  # relocated: ");
	buffer_put_safe(out, field->symbol ?: "[in the module]");
}

static struct pp_error *spell(const struct code_source *source, const struct found_code *found,
			      struct sampled_insn *at)
{
	struct code_reader *reader = source->reader;
	struct relocation_range fields = { 0 };
	struct buffer *out = source->text;
	struct insn_text text;

	if (reader->arch != found->arch) {
		disassembler_destroy(take(reader->disassembler));
		reader->arch = NULL;
		TRY(disassembler_create(found->arch, &reader->disassembler));
		reader->arch = found->arch;
	}
	disassemble(reader->disassembler, &found->code, &at->insn, &text);
	if (found->is_unrelocated)
		TRY(image_relocations(at->frame->place.image, at->frame->place.link_addr,
				      at->insn.size, &fields));
	buffer_puts(out, *text.mnemonic ? text.mnemonic : "(bad)");
	buffer_fill(out, ' ', *text.operands != 0);
	buffer_put(out, text.operands, text.has_address ? text.address_at : strlen(text.operands));
	if (fields.count)
		put_relocation(out, fields.items, text.has_address);
	else if (text.has_address)
		TRY(put_target(source,
			       at->insn.has_target ? at->insn.target : at->insn.operand_addr));
	return buffer_check(out);
}

struct pp_error *sampled_insn_read(const struct code_source *source, uint64_t addr,
				   struct sampled_insn *out)
{
	uint8_t room[LONGEST_SAMPLED_INSN];
	struct found_code found;
	struct bytes ahead;

	*out = (struct sampled_insn){ addr, source->sample->leaf };
	if (source->text)
		source->text->size = 0;
	if (addr != source->sample->ip)
		TRY(resolve_code_address(source->sample, addr, &out->frame));
	TRY(find_code(source, out, room, &found));
	ahead = code_ahead(&found.code);
	if (!ahead.size || !found.arch || !found.arch->flow) {
		source->reader->lacks_code = true;
		return NULL;
	}
	if (source->text)
		TRY(spell(source, &found, out));
	else
		found.arch->flow->decode(&found.code, &out->insn);
	out->insn.size = (uint8_t)MIN(out->insn.size, MIN(ahead.size, sizeof(out->bytes)));
	memcpy(out->bytes, ahead.data, out->insn.size);
	return NULL;
}

struct path {
	const struct code_source *source;
	path_visitor *visit;
	void *context;
};

static struct pp_error *in_one_mode(const struct path *path, uint64_t start, uint64_t end,
				    bool *out)
{
	const struct frame *first, *last;

	TRY(resolve_code_address(path->source->sample, start, &first));
	TRY(resolve_code_address(path->source->sample, end, &last));
	*out = first->mode == last->mode;
	return NULL;
}

static bool is_block(uint64_t start, uint64_t end)
{
	return start && end >= start && end - start < LONGEST_BLOCK;
}

static bool always_leaves(const struct insn *insn)
{
	return !insn->is_conditional &&
	       (insn->flow == FLOW_JUMP || insn->flow == FLOW_CALL || insn->flow == FLOW_RETURN);
}

/* From @start up to and with the instruction at @end, which is @branch or else the sample's. */
static struct pp_error *walk_block(const struct path *path, uint64_t start, uint64_t end,
				   const struct branch_entry *branch, bool is_whole)
{
	struct path_step step = { 0 };

	for (uint64_t offset = 0; offset <= end - start; offset += step.at.insn.size) {
		TRY(sampled_insn_read(path->source, start + offset, &step.at));
		if (!step.at.insn.size)
			return NULL;
		step.count += is_whole;
		if (step.at.addr == end && branch) {
			step.kind = STEP_BRANCH;
			step.branch = *branch;
		}
		TRY(path->visit(path->context, &step));
		if (step.at.addr == end)
			return NULL;
		if (!branch && always_leaves(&step.at.insn))
			break;
	}
	return path->visit(path->context,
			   &(struct path_step){ branch ? STEP_MISMATCH : STEP_NOT_REACHING });
}

struct pp_error *sampled_path_walk(const struct code_source *source, size_t most_blocks,
				   path_visitor *visit, void *context)
{
	const struct path path = { source, visit, context };
	const struct sample *sample = source->sample;
	struct branch_entry branch;
	size_t left = 0;

	while ((!most_blocks || left <= most_blocks) && sample_branch(sample->raw, left, &branch))
		left++;
	if (!left || !sample_branch(sample->raw, --left, &branch))
		return NULL;
	/* Nothing says where the block of the oldest branch began. */
	if (branch.from)
		TRY(walk_block(&path, branch.from, branch.from, &branch, false));
	while (left) {
		uint64_t start = branch.to;
		bool is_whole;

		sample_branch(sample->raw, --left, &branch);
		TRY(in_one_mode(&path, start, branch.from, &is_whole));
		/* A recording of one mode still has the branch that came back from the other. */
		if (!is_whole && start && left)
			sample_branch(sample->raw, --left, &branch);
		if (is_block(start, branch.from))
			TRY(walk_block(&path, start, branch.from, &branch, true));
	}
	if (branch.from == sample->ip || branch.aborted)
		return NULL;
	return walk_block(&path, is_block(branch.to, sample->ip) ? branch.to : sample->ip,
			  sample->ip, NULL, false);
}
