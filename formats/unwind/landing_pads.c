#include "formats/unwind/landing_pads.h"

#include <dwarf.h>

#include "formats/dwarf/dwarf_numbers.h"
#include "formats/unwind/call_frames.h"

struct landing_pads landing_pads_open(struct cursor table, uint64_t link_addr,
				      uint64_t function_addr, uint8_t address_size)
{
	struct landing_pads pads = { .base = function_addr, .address_size = address_size };
	uint8_t base_encoding = cursor_u8(&table);

	if (base_encoding != DW_EH_PE_omit) {
		pads.base = call_frame_read_encoded(&table, base_encoding, address_size);
		if ((base_encoding & 0xf0) == DW_EH_PE_pcrel)
			pads.base += link_addr + 1;
		else if (base_encoding & 0xf0)
			table.overrun = true;
	}
	if (cursor_u8(&table) != DW_EH_PE_omit)
		cursor_uleb128(&table); /* where the types are */
	pads.encoding = cursor_u8(&table);
	pads.call_sites =
		cursor_over(cursor_bytes(&table, cursor_uleb128(&table)), table.big_endian);
	pads.call_sites.overrun = table.overrun;
	return pads;
}

bool landing_pads_next(struct landing_pads *pads, uint64_t *link_addr)
{
	struct cursor *sites = &pads->call_sites;

	while (sites->left && !sites->overrun) {
		uint64_t offset = 0;

		/* The start and length of a range of calls, then its pad if it has one. */
		for (int field = 0; field < 3; field++)
			offset = call_frame_read_encoded(sites, pads->encoding, pads->address_size);
		cursor_uleb128(sites); /* the action */
		if (offset && !sites->overrun) {
			*link_addr = pads->base + offset;
			return true;
		}
	}
	return false;
}
