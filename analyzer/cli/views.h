/* What export, diff and html share. */
#pragma once

#include "analyzer/cli/output.h"
#include "analyzer/profile/stack_tree.h"
#include "formats/profile/sink.h"

struct sink output_sink(struct output *output);

/* The index of @word among @choices, which end with NULL. A NULL @word leaves @out alone. */
must_check struct pp_error *choose_word(const char *option, const char *word,
					const char *const *choices, unsigned int *out);

/* Refuses to send what only a program can read to a terminal. */
must_check struct pp_error *check_not_terminal(const struct output *output, const char *example);

/* ", HOST, RELEASE, ARCH", less what is unknown, and not yet safe for a terminal. */
void put_machine_facts(struct buffer *out, const struct features *features);

/* The script of an SVG flame graph. */
const char *flame_svg_script(void);
