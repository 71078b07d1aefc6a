/*
 * DWARF call frame information: .eh_frame and .debug_frame. A table is read-only once it is open,
 * so any number of threads may look things up, which libdw does not allow.
 */
#pragma once

#include "formats/base/cursor.h"
#include "formats/base/vector.h"
#include "formats/unwind/frame_rule.h"

struct call_frames {
	/* The caller fills these in. */
	const struct unwind_rules *rules;
	struct bytes section;
	uint64_t link_addr; /* of the section */
	bool is_eh_frame, big_endian;
	uint8_t word_size;

	struct bytes search_table; /* the linker's, from .eh_frame_hdr */
	uint64_t search_base;
	VECTOR(struct indexed_entry) index; /* ours, where there is none */
};

/* @header is .eh_frame_hdr, or empty. Damaged entries are lost, but damage is not an error. */
must_check struct pp_error *call_frames_open(struct call_frames *frames, struct bytes header,
					     uint64_t header_link_addr);
void call_frames_close(struct call_frames *frames);

/* False if no sound entry covers @link_addr. @out points into the section. */
bool call_frames_find(const struct call_frames *frames, uint64_t link_addr, struct frame_rule *out);

/* Where the first entry above @link_addr starts, or UINT64_MAX. */
uint64_t call_frames_next_start(const struct call_frames *frames, uint64_t link_addr);

/*
 * Where the entry around @link_addr starts, and the link address of its language-specific data.
 * False if it has none. Needs no ->rules.
 */
bool call_frames_find_lsda(const struct call_frames *frames, uint64_t link_addr, uint64_t *start,
			   uint64_t *lsda);

/* A number in the DW_EH_PE form of @encoding, with no base added. A bad form sets ->overrun. */
uint64_t call_frame_read_encoded(struct cursor *cursor, uint8_t encoding, uint8_t address_size);
