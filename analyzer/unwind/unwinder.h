/* Turns a sample's user registers and stack dump into addresses. One unwinder for each thread. */
#pragma once

#include "analyzer/image/object.h"

struct unwinder;

/* PERF_SAMPLE_REGS_USER and PERF_SAMPLE_STACK_USER, still in the capture's byte order. */
struct user_snapshot {
	const struct arch *arch; /* of the program, by the sample's register ABI */
	bool big_endian;
	uint64_t register_mask; /* perf's numbering */
	const uint8_t *registers; /* 8 bytes for each bit of the mask */
	struct bytes stack; /* the valid part only, starting at the stack pointer */
};

/* The process's maps at the sample's time. */
struct user_code {
	/* False if @runtime_addr is unmapped. If it is mapped but has no image, @image is NULL. */
	bool (*locate)(void *context, uint64_t runtime_addr, struct image **image,
		       uint64_t *link_addr);
	void *context;
	/* What is mapped there. Asked only about code with no tables. NULL: always a file. */
	enum object_kind (*kind_at)(void *context, uint64_t runtime_addr);
};

struct unwound_frame {
	uint64_t runtime_addr; /* with no Thumb or authentication bits */
	bool is_caller; /* false at the top, and for a frame that a signal interrupted */
};

enum unwind_stop {
	UNWIND_COMPLETE, /* reached the outermost frame */
	UNWIND_NO_REGISTERS,
	UNWIND_UNSUPPORTED_ARCH,
	UNWIND_UNMAPPED,
	UNWIND_NO_IMAGE,
	UNWIND_NO_RULE, /* the image says nothing of this address */
	UNWIND_DUMP_TOO_SHORT,
	UNWIND_BAD_FRAME, /* the rule gave nonsense, or needs a register that is lost */
	UNWIND_TOO_DEEP,
	UNWIND_STOP_COUNT,
};

struct unwound_stack {
	struct unwound_frame *frames; /* the caller's array */
	size_t capacity, depth;
	enum unwind_stop stop;
};

must_check struct pp_error *unwinder_create(struct unwinder **out);
void unwinder_destroy(struct unwinder *unwinder);

must_check struct pp_error *unwind_user_stack(struct unwinder *unwinder,
					      const struct user_snapshot *snapshot,
					      const struct user_code *code,
					      struct unwound_stack *out);

/* The top of a chain that the kernel made from frame pointers. */
#define CHAIN_TOP_DEPTH 3

struct chain_top {
	uint64_t entries[CHAIN_TOP_DEPTH + 1]; /* with room for one more; 0 past the end */
	size_t count;
};

/* Whether unwind_mend_chain() can do anything for such a program. */
bool unwind_can_mend(const struct arch *arch, bool has_registers);

/*
 * The kernel cannot tell whether the running function has saved its return address. So on arm64 it
 * may miss the caller, which the link register in @snapshot then gives, and on powerpc it records
 * both candidates. Corrects @top, which is not empty, as far as the images show.
 */
must_check struct pp_error *unwind_mend_chain(struct unwinder *unwinder,
					      const struct user_snapshot *snapshot,
					      const struct user_code *code, struct chain_top *top);

/* Why stacks stop so, and what would help: a phrase for doctor. */
const char *unwind_stop_text(enum unwind_stop stop);
