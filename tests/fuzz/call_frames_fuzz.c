/*
 * The input is every kind of unwind table at once, and machine code. Its last byte picks the
 * architecture and the byte order.
 */
#include "analyzer/architectures.h"
#include "analyzer/unwind/code_rules.h"
#include "formats/unwind/call_frames.h"
#include "formats/unwind/exidx.h"
#include "tests/fuzz/fuzz.h"

#define LINK_ADDR 0x1000

static void look_up(struct call_frames frames, struct bytes header)
{
	struct frame_rule rule;
	uint64_t start, lsda;

	if (succeeded(call_frames_open(&frames, header, LINK_ADDR))) {
		for (uint64_t addr = LINK_ADDR; addr < LINK_ADDR + 0x100; addr += 0x1d) {
			if (call_frames_find(&frames, addr, &rule) &&
			    rule.slots[SLOT_PC].kind == LOCATION_UNSAID)
				abort();
			call_frames_find_lsda(&frames, addr, &start, &lsda);
		}
	}
	call_frames_close(&frames);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const names[] = { "x86_64", "i386",	"arm64", "arm",
					     "s390x",  "ppc64", "arm",	 "riscv64" };
	uint8_t choice = size ? data[size - 1] : 0;
	const struct arch *arch = arch_by_name(names[choice & 7]);
	struct bytes input = { data, size }, second_half = bytes_from(input, size / 2);
	struct call_frames frames = { arch->unwind, input,	LINK_ADDR,
				      true,	    choice & 8, arch->word_size };
	struct exidx_tables exidx = { second_half, input, LINK_ADDR, LINK_ADDR, choice & 8 };
	struct code code = { input, LINK_ADDR, LINK_ADDR, choice & 8, (choice & 7) == 6 };
	struct exidx_range range;
	struct frame_rule rule;

	look_up(frames, (struct bytes){ 0 });
	look_up(frames, second_half);
	frames.is_eh_frame = false;
	look_up(frames, (struct bytes){ 0 });
	exidx_find(&exidx, LINK_ADDR + 0x100, &rule, &range);
	rule_from_epilogue(arch, code, &rule);
	rule_from_prologue(arch, code, LINK_ADDR + size, &rule);
	return 0;
}
