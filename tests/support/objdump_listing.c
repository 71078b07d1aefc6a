#include "tests/support/objdump_listing.h"

#include "arch-arm/arm.h"
#include "arch-powerpc/powerpc.h"
#include "arch-riscv/riscv.h"
#include "arch-s390/s390.h"
#include "arch-x86/x86.h"
#include "formats/base/text.h"

#define LONGEST_INSN 16

const struct arch *arch_of_machine(const char *machine)
{
	static const struct arch *const all[] = { &arch_x86_64, &arch_i386,  &arch_arm64,
						  &arch_arm,	&arch_s390x, &arch_ppc64,
						  &arch_riscv64 };

	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		if (text_starts_with(machine, all[i]->name))
			return all[i];
	}
	if (!text_equal(machine, "thumb"))
		abort();
	return &arch_arm;
}

void objdump_listing_open(struct objdump_listing *listing, const char *machine, FILE *file)
{
	*listing = (struct objdump_listing){ .file = file, .arch = arch_of_machine(machine) };
	if (!file || !succeeded(disassembler_create(listing->arch, &listing->disassembler)))
		abort();
	listing->code.big_endian = listing->arch == &arch_s390x;
	listing->code.bytes.data = listing->window;
}

void objdump_listing_close(struct objdump_listing *listing)
{
	disassembler_destroy(listing->disassembler);
	fclose(listing->file);
}

/* objdump prints ARM and RISC-V code as words and halfwords, and other code as bytes. Returns the
 * size. */
static size_t take_bytes(struct objdump_listing *listing, uint64_t addr, const char *digits)
{
	struct code *code = &listing->code;
	size_t kept = code->start + code->bytes.size == addr ? code->bytes.size : 0;
	size_t dropped = kept - MIN(kept, LISTING_WINDOW - 2 * LONGEST_INSN), size = 0, width;

	kept -= dropped;
	memmove(listing->window, listing->window + dropped, kept);
	while (size < LONGEST_INSN && (width = strcspn(digits, " ") / 2) && width <= 4) {
		store_uint(listing->window + kept + size, width, false, strtoull(digits, NULL, 16));
		code->thumb = width == 2 && listing->arch->has_mode_bit;
		size += width;
		digits += 2 * width;
		digits += strspn(digits, " ");
	}
	code->addr = addr;
	code->start = addr - kept;
	code->bytes.size = kept + size;
	return size;
}

static void squeeze_blanks(char *to, const char *from)
{
	char *start = to;

	for (; *from; from++) {
		if (!strchr(" \t\n", *from))
			*to++ = *from;
		else if (to > start && to[-1] != ' ')
			*to++ = ' ';
	}
	to[to > start && to[-1] == ' ' ? -1 : 0] = '\0';
}

/* Cuts the comment and the symbol off @text. True if the comment is an address. */
static bool cut_comment(const struct arch *arch, char *text, uint64_t *addr)
{
	const char *mark = arch == &arch_arm ? " @ " : arch == &arch_arm64 ? " //" : " # ";
	char *comment = strstr(text, mark), *symbol = strstr(text, " <"), *end = NULL;
	bool has_addr = false;

	if (comment) {
		*addr = strtoull(comment + 3 + (comment[3] == '('), &end, 16);
		has_addr = end == symbol;
		*comment = '\0';
	}
	if (symbol && !text_starts_with(symbol, " <impl def"))
		*symbol = '\0';
	return has_addr;
}

static bool is_instruction(const char *text)
{
	return *text && !strchr(".@;", *text) && !strstr(text, "(bad)") && !strstr(text, "{bad}") &&
	       !strstr(text, "<UNDEF") && !strstr(text, "<illegal");
}

bool objdump_listing_next(struct objdump_listing *listing)
{
	char line[LISTING_LINE_CAPACITY];

	while (fgets(line, sizeof(line), listing->file)) {
		char *bytes, *theirs;
		uint64_t addr = strtoull(line, &bytes, 16), noted = 0;
		struct insn_text text;
		bool has_note;
		size_t size;

		if (!text_starts_with(bytes, ":\t") || !(theirs = strchr(bytes + 2, '\t')))
			continue;
		*theirs++ = '\0';
		squeeze_blanks(listing->bytes, bytes + 2);
		squeeze_blanks(listing->theirs, theirs);
		size = take_bytes(listing, addr, listing->bytes);
		if (!is_instruction(listing->theirs))
			continue;
		/* These say which of two encodings of one instruction it is. */
		if (text_starts_with(theirs, "{evex} ") || text_starts_with(theirs, "{vex} "))
			squeeze_blanks(listing->theirs, strchr(theirs, ' '));
		has_note = cut_comment(listing->arch, listing->theirs, &noted);
		disassemble(listing->disassembler, &listing->code, &listing->insn, &text);
		snprintf(listing->ours, sizeof(listing->ours), "%s%s%s", text.mnemonic,
			 *text.operands ? " " : "", text.operands);
		/* On RISC-V, objdump follows registers as only a whole listing does. */
		has_note &= listing->arch != &arch_riscv64;
		listing->agrees = text_equal(listing->ours, listing->theirs) &&
				  listing->insn.size == size &&
				  (!has_note || noted == listing->insn.operand_addr);
		return true;
	}
	return false;
}
