/*
 * 32-bit arm's exception tables, .ARM.exidx and .ARM.extab. They are made for calls, so a rule
 * does not hold in a function's prologue or epilogue.
 */
#pragma once

#include "formats/unwind/frame_rule.h"

struct exidx_tables {
	struct bytes index, extra;
	uint64_t index_link_addr, extra_link_addr;
	bool big_endian;
};

/* The code that one entry covers. The linker merges neighbours whose entries are equal. */
struct exidx_range {
	uint64_t start, end;
};

/* Where the first entry above @link_addr starts, or UINT64_MAX. */
uint64_t exidx_next_start(const struct exidx_tables *tables, uint64_t link_addr);

/* False if there is no entry, or it says that the code cannot be unwound. */
bool exidx_find(const struct exidx_tables *tables, uint64_t link_addr, struct frame_rule *out,
		struct exidx_range *range);
