/* What several commands need to choose a view of their results. */
#pragma once

#include "analyzer/cli/command.h"
#include "analyzer/profile/stack_tree.h"

/* The index of @word among @choices, which end with NULL. A NULL @word leaves @out alone. */
must_check struct pp_error *choose_word(const char *option, const char *word,
					const char *const *choices, unsigned int *out);

/* Refuses to send what only a program can read to a terminal. */
must_check struct pp_error *check_not_terminal(const struct output *output, const char *example);

/* Fails unless the results would go to a terminal. Call it before the long work. */
must_check struct pp_error *check_browsable(const struct invocation *call);

/* The script of an SVG flame graph. */
const char *flame_svg_script(void);

/* Reads the value of -M, which may be NULL. */
must_check struct pp_error *read_disassembler_style(const char *style, bool *is_intel);
