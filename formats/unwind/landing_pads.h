/* The places where an exception may enter a function, from its part of .gcc_except_table. */
#pragma once

#include "formats/base/cursor.h"

struct landing_pads {
	struct cursor call_sites; /* ->overrun if the table is damaged, or of an unknown form */
	uint64_t base;
	uint8_t encoding, address_size;
};

/* @table is the language-specific data, at @link_addr, of the function at @function_addr. */
struct landing_pads landing_pads_open(struct cursor table, uint64_t link_addr,
				      uint64_t function_addr, uint8_t address_size);

/* False after the last. One pad may come many times. */
bool landing_pads_next(struct landing_pads *pads, uint64_t *link_addr);
