/* The relocation types of x86-64 and i386. */
#include <elf.h>

#include "arch-x86/x86.h"
#include "formats/target/reloc.h"

static const struct reloc_howto x86_64_howtos[] = {
	{ R_X86_64_PLT32, RELOC_RELATIVE, 4 },	    { R_X86_64_PC32, RELOC_RELATIVE, 4 },
	{ R_X86_64_32, RELOC_ABSOLUTE, 4 },	    { R_X86_64_32S, RELOC_ABSOLUTE, 4 },
	{ R_X86_64_64, RELOC_ABSOLUTE, 8 },	    { R_X86_64_RELATIVE, RELOC_LOAD_BASE, 8 },
	{ R_X86_64_IRELATIVE, RELOC_LOAD_BASE, 8 }, { R_X86_64_NONE, RELOC_MARKER, 0 },
	{ R_X86_64_DTPOFF32, RELOC_MARKER, 0 },	    { R_X86_64_DTPOFF64, RELOC_MARKER, 0 },
	{ R_X86_64_PC64, RELOC_RELATIVE, 8 },	    { R_X86_64_16, RELOC_ABSOLUTE, 2 },
	{ R_X86_64_PC16, RELOC_RELATIVE, 2 },	    { R_X86_64_8, RELOC_ABSOLUTE, 1 },
	{ R_X86_64_PC8, RELOC_RELATIVE, 1 },	    { R_X86_64_GOTPCREL, RELOC_GOT, 4 },
	{ R_X86_64_GOTPCRELX, RELOC_GOT, 4 },	    { R_X86_64_REX_GOTPCRELX, RELOC_GOT, 4 },
	{ R_X86_64_GOT32, RELOC_GOT, 4 },	    { R_X86_64_GLOB_DAT, RELOC_SLOT, 8 },
	{ R_X86_64_JUMP_SLOT, RELOC_SLOT, 8 },
};

const struct reloc_table x86_64_relocs = { x86_64_howtos, ARRAY_SIZE(x86_64_howtos) };

static const struct reloc_howto i386_howtos[] = {
	{ R_386_32, RELOC_ABSOLUTE, 4 },	 { R_386_PC32, RELOC_RELATIVE, 4 },
	{ R_386_PLT32, RELOC_RELATIVE, 4 },	 { R_386_RELATIVE, RELOC_LOAD_BASE, 4 },
	{ R_386_IRELATIVE, RELOC_LOAD_BASE, 4 }, { R_386_NONE, RELOC_MARKER, 0 },
	{ R_386_TLS_LDO_32, RELOC_MARKER, 0 },	 { R_386_16, RELOC_ABSOLUTE, 2 },
	{ R_386_PC16, RELOC_RELATIVE, 2 },	 { R_386_8, RELOC_ABSOLUTE, 1 },
	{ R_386_PC8, RELOC_RELATIVE, 1 },	 { R_386_GOTOFF, RELOC_ADDRESS, 4 },
	{ R_386_GOT32, RELOC_GOT, 4 },		 { R_386_GOT32X, RELOC_GOT, 4 },
	{ R_386_GLOB_DAT, RELOC_SLOT, 4 },	 { R_386_JMP_SLOT, RELOC_SLOT, 4 },
};

const struct reloc_table i386_relocs = { i386_howtos, ARRAY_SIZE(i386_howtos) };
