/* Where the fields of ELF's structures lie in either class. */
#pragma once

#include <elf.h>
#include <stddef.h>

struct field {
	size_t offset, size;
};

#define FIELD_OF(type, member) \
	((struct field){ offsetof(type, member), sizeof(((type *)0)->member) })
/* @file is anything with a ->word_size. */
#define FIELD(file, type, member) \
	((file)->word_size == 8 ? FIELD_OF(Elf64_##type, member) : FIELD_OF(Elf32_##type, member))
#define SIZE_OF(file, type) ((file)->word_size == 8 ? sizeof(Elf64_##type) : sizeof(Elf32_##type))
