/* A copy of /proc/kcore, as perf record --kcore keeps it: the kernel's code by run-time address. */
#pragma once

#include "formats/base/bytes.h"
#include "formats/base/vector.h"

struct kcore_range {
	uint64_t addr;
	struct bytes bytes;
};

/* A zeroed kcore holds nothing. It borrows the file's contents. */
struct kcore {
	uint16_t elf_machine;
	uint8_t word_size;
	bool big_endian;
	VECTOR(struct kcore_range) ranges; /* by address */
};

/* Keeps what a cut file has. @name is for messages. @out needs kcore_deinit() also on failure. */
must_check struct pp_error *kcore_parse(struct bytes contents, const char *name, struct kcore *out);
void kcore_deinit(struct kcore *kcore);

/* From @addr to the end of its range; empty if it was not copied. */
struct bytes kcore_bytes(const struct kcore *kcore, uint64_t addr);
