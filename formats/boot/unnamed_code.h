/* Where a function ends before the next symbol, because code that has no name follows it. */
#pragma once

#include "formats/boot/kallsyms_table.h"
#include "formats/elf/elf_compose.h"

struct code_limit {
	uint64_t link_addr;
};

typedef VECTOR(struct code_limit) code_limits;

/* @contents are what the sections of @elf describe. @out is sorted. */
must_check struct pp_error *find_unnamed_code(struct bytes contents,
					      const struct elf_composition *elf,
					      const symbol_list *symbols, code_limits *out);

/* arm64's table of alternatives, which no symbol may lead to; or empty. */
struct bytes find_alternatives(struct bytes memory, bool big_endian, uint64_t code_end);

/* The sites of ftrace, where no symbol leads to them; or empty. A few at its ends may be lost. */
#define FOUND_SITES_SECTION ".postperf.ftrace"
struct bytes find_ftrace_sites(struct bytes memory, uint64_t start, const symbol_list *symbols,
			       const struct elf_composition *form);
