/* A function's instructions, and which of them always run together. */
#pragma once

#include "analyzer/image/relocation_table.h"
#include "formats/dwarf/die.h"

struct flow_step {
	uint64_t addr;
	uint8_t size;
	bool is_call;
	bool may_leave; /* it branches, may fault, or may be patched into a branch */
	bool is_joined; /* something other than the step before may lead to it */
};

struct code_flow {
	const struct symbol *function;
	VECTOR(struct flow_step) steps;
	bool has_unknown_joins; /* it jumps through a register, perhaps into itself */
};

/* Replaces what @flow had. @die, which may be zeroed, tells of the function's other pieces. */
must_check struct pp_error *code_flow_read(struct code_flow *flow, struct image *image,
					   const struct symbol *function, Dwarf_Die *die);
void code_flow_deinit(struct code_flow *flow);

/* The step that holds @addr, or NULL. */
struct flow_step *code_flow_step_at(const struct code_flow *flow, uint64_t addr);

/* Where the branch at @code goes once the relocation of its @field is applied. */
uint64_t relocated_branch_target(const struct image *image, const struct code *code,
				 const struct insn *insn, const struct relocation *field);

/* Whether @caller has a direct call of @callee. A function of another image is told by its name. */
must_check struct pp_error *function_calls(struct image *image, const struct symbol *caller,
					   const struct image *callee_image,
					   const struct symbol *callee, bool *out);
