/* A program or library as the target of uprobes: its file, and where that file has an address. */
#pragma once

#include "analyzer/inputs.h"
#include "analyzer/probe/target/kallsyms_names.h"

/* Sets the target's ->program, ->program_path and ->rules. */
must_check struct pp_error *program_open(struct probe_target *target, const struct inputs *inputs);

/* As perf names it: "probe_" and the start of the file's name. */
const char *program_default_group(struct probe_target *target);

/* An offset in the file, with the target's path as the symbol. */
struct kernel_place program_place_of_code(struct probe_image *program, uint64_t link_addr);
/* Appends an operand that reads the variable at @link_addr. @site is 0 for a return probe. */
must_check struct pp_error *program_put_variable(struct buffer *out, struct probe_image *program,
						 uint64_t site, uint64_t link_addr);

/* These complete "it is …", or are NULL. */
const char *program_why_no_probe(struct probe_image *program, uint64_t link_addr);
const char *program_why_no_return_probe(const struct probe_image *program);

/* Whether the function at @link_addr only chooses another, when the program is loaded. */
bool program_has_resolver_at(const struct probe_image *program, uint64_t link_addr);

/* The second line of the function at @entry, if that runs exactly as often as the entry; else 0. */
must_check struct pp_error *program_prologue_end(struct probe_image *program, uint64_t entry,
						 Dwarf_Die *function, uint64_t *out);
