/* One function's entry in a table of call frames (an FDE), joined with its common part (CIE). */
#pragma once

#include "formats/unwind/call_frames.h"

struct call_frame_entry {
	uint64_t start, size;
	uint64_t code_factor, data_factor; /* the second is signed, and multiplies modulo 2^64 */
	uint64_t return_column;
	uint8_t pointer_encoding, lsda_encoding, address_size;
	bool has_augmentation_data, is_signal;
	struct bytes augmentation_data, initial_program, program;
};

/* Reads a pointer at @cursor, which is in the section. An unusable encoding sets ->overrun. */
uint64_t call_frame_pointer(const struct call_frames *frames, struct cursor *cursor,
			    uint8_t encoding, uint8_t address_size);

/* Runs the entry's programs as far as @link_addr. */
bool call_frame_run(const struct call_frames *frames, const struct call_frame_entry *entry,
		    uint64_t link_addr, struct frame_rule *out);
