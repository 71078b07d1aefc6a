/* Predicts from the image whether the kernel would take a probe at an address. */
#pragma once

#include "analyzer/probe/target/probe_image.h"

struct site_rules;

void site_rules_destroy(struct site_rules *rules);

struct site_verdict {
	const char *refusal; /* completes "it is …"; NULL if the kernel takes it */
	uint64_t addr; /* if refused, a site that runs exactly as often and is taken; or 0 */
};

/* Why nothing in the symbol around @addr can be probed, as a refusal; or NULL. */
must_check struct pp_error *site_rules_judge_function(struct probe_image *image, uint64_t addr,
						      const char **refusal);

/* @function is the DIE of the function around @addr, or zeroed. */
must_check struct pp_error *site_rules_judge(struct probe_image *image, uint64_t addr,
					     Dwarf_Die *function, struct site_verdict *out);

/* Notes the checks that cannot be made, because no symbol leads to their tables. */
must_check struct pp_error *site_rules_tell_of_gaps(struct probe_image *image);

must_check struct pp_error *site_rules_is_ftrace_call(struct probe_image *image, uint64_t addr,
						      bool *out);

/* Whether a probe there fires only when the instruction's condition holds. */
bool site_rules_is_conditional(const struct probe_image *image, uint64_t addr);

/* The first address of the function around @addr that every call of it passes; or 0. */
uint64_t site_rules_entry(const struct probe_image *image, uint64_t addr);

/* Where the function at @entry still has its arguments, after an ftrace site of some length. */
uint64_t site_rules_past_ftrace_site(const struct probe_image *image, uint64_t entry);
