/* The relocation types of s390x. */
#include <elf.h>

#include "arch-s390/s390.h"
#include "formats/target/reloc.h"

/* A DBL field counts halfwords from its instruction, whether that branches or loads. */
static const struct reloc_howto s390x_howtos[] = {
	{ R_390_32, RELOC_ABSOLUTE, 4 },	{ R_390_64, RELOC_ABSOLUTE, 8 },
	{ R_390_RELATIVE, RELOC_LOAD_BASE, 8 }, { R_390_IRELATIVE, RELOC_LOAD_BASE, 8 },
	{ R_390_PLT32DBL, RELOC_BRANCH, 4 },	{ R_390_PC32DBL, RELOC_BRANCH, 4 },
	{ R_390_PLT16DBL, RELOC_BRANCH, 2 },	{ R_390_PC16DBL, RELOC_BRANCH, 2 },
	{ R_390_PC32, RELOC_RELATIVE, 4 },	{ R_390_PLT32, RELOC_RELATIVE, 4 },
	{ R_390_PC64, RELOC_RELATIVE, 8 },	{ R_390_PLT64, RELOC_RELATIVE, 8 },
	{ R_390_PC16, RELOC_RELATIVE, 2 },	{ R_390_16, RELOC_ABSOLUTE, 2 },
	{ R_390_8, RELOC_ABSOLUTE, 1 },		{ R_390_12, RELOC_ADDRESS, 2 },
	{ R_390_20, RELOC_ADDRESS, 4 },		{ R_390_GOTENT, RELOC_GOT, 4 },
	{ R_390_GOTPLTENT, RELOC_GOT, 4 },	{ R_390_GOT20, RELOC_GOT, 4 },
	{ R_390_GOT32, RELOC_GOT, 4 },		{ R_390_GOT12, RELOC_GOT, 2 },
	{ R_390_GOT16, RELOC_GOT, 2 },		{ R_390_GOT64, RELOC_GOT, 8 },
	{ R_390_GLOB_DAT, RELOC_SLOT, 8 },	{ R_390_JMP_SLOT, RELOC_SLOT, 8 },
	{ R_390_NONE, RELOC_MARKER, 0 },	{ R_390_TLS_LDO32, RELOC_MARKER, 0 },
	{ R_390_TLS_LDO64, RELOC_MARKER, 0 },
};

const struct reloc_table s390x_relocs = { s390x_howtos, ARRAY_SIZE(s390x_howtos) };
