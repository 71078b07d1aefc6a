/* The instructions at a sample's addresses, and those that ran between its branches. */
#pragma once

#include "analyzer/annotate/running_kernel.h"
#include "analyzer/walk/sample.h"
#include "formats/target/disassembler.h"

#define LONGEST_SAMPLED_INSN 16

/* Shared by the workers. Zeroed, it needs no init to be freed. */
struct sampled_code {
	struct running_kernel kernel;
	uint64_t samples_lacking_code,
		samples_from_kernel_files; /* summed as each reader finishes */
};

/* One worker's. It starts zeroed. */
struct code_reader {
	const struct arch *arch; /* of the disassembler */
	struct disassembler *disassembler;
	poke_vector pokes;
	bool lacks_code, used_kernel_file; /* for an address since code_reader_end_sample() */
	uint64_t samples_lacking_code, samples_from_kernel_files;
};

struct sampled_insn {
	uint64_t addr;
	const struct frame *frame;
	struct insn insn; /* its size is 0 if the code is not to be had */
	uint8_t bytes[LONGEST_SAMPLED_INSN];
};

/* What reading takes. */
struct code_source {
	const struct sampled_code *code;
	struct code_reader *reader;
	const struct sample *sample;
	struct buffer *text; /* optional: is replaced by each instruction's text */
};

must_check struct pp_error *sampled_code_init(struct sampled_code *code, struct analysis *analysis);
void sampled_code_deinit(struct sampled_code *code);
void sampled_code_warn(const struct sampled_code *code, struct analysis *analysis);

void code_reader_end_sample(struct code_reader *reader);
/* In the calling thread. @code is NULL if no reader was used. */
void code_reader_finish(struct code_reader *reader, struct sampled_code *code);

must_check struct pp_error *sampled_insn_read(const struct code_source *source, uint64_t addr,
					      struct sampled_insn *out);

enum path_step_kind {
	STEP_PLAIN,
	STEP_BRANCH, /* a recorded one */
	STEP_MISMATCH, /* no instruction: the code did not lead to the next recorded branch */
	STEP_NOT_REACHING, /* nor here to the sample */
};

struct path_step {
	enum path_step_kind kind;
	struct sampled_insn at;
	struct branch_entry branch;
	unsigned int count; /* of the instructions up to this branch; 0 if unknown */
};

typedef struct pp_error *path_visitor(void *context, const struct path_step *step);

/* From the oldest branch, or the start of the last @most_blocks, to the sample. */
must_check struct pp_error *sampled_path_walk(const struct code_source *source, size_t most_blocks,
					      path_visitor *visit, void *context);
