#include "arch-s390/s390.h"
#include "formats/target/plt_rules.h"

#define ENTRY_SIZE 32

/* larl %r1,slot; lg %r1,0(%r1); br %r1; and then the way to the dynamic linker. */
static bool entry_at(const struct code *code, uint64_t got, struct plt_entry *out)
{
	struct bytes ahead = code_ahead(code);

	(void)got;
	if (!bytes_start_with(ahead, "\xc0\x10", 2) ||
	    !bytes_start_with(bytes_from(ahead, 6), "\xe3\x10\x10\x00\x00\x04", 6))
		return false;
	out->slot = code->addr + 2 * (uint64_t)(int32_t)load_u32(ahead.data + 2, true);
	out->size = ENTRY_SIZE;
	return true;
}

const struct plt_rules s390x_plt_rules = { 4, entry_at };
