#include "analyzer/architectures.h"

#include <fnmatch.h>

#include "arch-arm/arm.h"
#include "arch-powerpc/powerpc.h"
#include "arch-riscv/riscv.h"
#include "arch-s390/s390.h"
#include "arch-x86/x86.h"
#include "formats/elf/elf_file.h"

#define GENERIC(label, machine, word, ...) \
	(&(const struct arch){             \
		.name = (label), .elf_machine = (machine), .word_size = (word), __VA_ARGS__ })

/* The first pattern that matches wins. In a family, the 64-bit member comes first. */
static const struct known_arch {
	const struct arch *arch;
	const char *family;
	const char *patterns[4];
} known[] = {
	{ &arch_x86_64, "x86", { "x86[_-]64", "amd64", "x86" } },
	{ &arch_i386, "x86", { "i[3-6]86" } },
	{ &arch_arm64, "arm", { "aarch64*", "arm64" } },
	{ &arch_arm, "arm", { "arm*" } },
	{ &arch_s390x, "s390", { "s390x", "s390" } },
	{ GENERIC("s390", EM_S390, 4, .pads_modules = true), "s390", { NULL } },
	{ &arch_ppc64, "powerpc", { "ppc64*", "powerpc64*", "powerpc" } },
	{ GENERIC("ppc", EM_PPC, 4), "powerpc", { "ppc*" } },
	{ &arch_riscv64, "riscv", { "riscv64", "riscv" } },
	{ GENERIC("riscv32", EM_RISCV, 4), "riscv", { "riscv32" } },
	{ GENERIC("loongarch64", EM_LOONGARCH, 8), "loongarch", { "loong*" } },
	{ GENERIC("mips64", EM_MIPS, 8), "mips", { "mips64*" } },
	{ GENERIC("mips", EM_MIPS, 4), "mips", { "mips*" } },
	{ GENERIC("sparc64", EM_SPARCV9, 8), "sparc", { "sparc64" } },
	{ GENERIC("sparc", EM_SPARC32PLUS, 4), "sparc", { "sparc*" } },
	{ GENERIC("parisc64", EM_PARISC, 8, .pads_modules = true), "parisc", { "parisc64" } },
	{ GENERIC("parisc", EM_PARISC, 4, .pads_modules = true), "parisc", { "parisc" } },
};

const struct arch *arch_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		for (const char *const *pattern = known[i].patterns; *pattern; pattern++) {
			if (fnmatch(*pattern, name, 0) == 0)
				return known[i].arch;
		}
	}
	return NULL;
}

const struct arch *arch_by_elf(uint16_t elf_machine, unsigned int word_size)
{
	static const struct arch unknown[] = {
		{ .name = "unknown", .word_size = 4 },
		{ .name = "unknown", .word_size = 8 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (known[i].arch->elf_machine == elf_machine &&
		    known[i].arch->word_size == word_size)
			return known[i].arch;
	}
	/* x32 is x86-64 code in 32-bit files. */
	return elf_machine == EM_X86_64 ? &arch_x86_64 : &unknown[word_size == 8];
}

static const char *family_of(const struct arch *arch)
{
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (known[i].arch == arch)
			return known[i].family;
	}
	return arch->name;
}

/* A 32-bit recorder on a 64-bit kernel may call the machine by its own name, so size is ignored. */
bool arch_runs(const struct arch *kernel, const struct arch *program)
{
	return strcmp(family_of(kernel), family_of(program)) == 0;
}

const struct arch *arch_compat(const struct arch *kernel)
{
	for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
		if (known[i].arch->word_size == 4 && arch_runs(kernel, known[i].arch))
			return known[i].arch;
	}
	return kernel;
}
