/* The relocation types that are newer than some C libraries' elf.h. */
#pragma once

#include <elf.h>

enum {
	RISCV_IRELATIVE = 58,
	RISCV_PLT32 = 59,
	RISCV_SET_ULEB128 = 60,
	RISCV_SUB_ULEB128 = 61,
};
