/* Writes ELF files of any class and byte order from a recipe (docs/test-builders.md). */
#pragma once

#include "formats/io/blob.h"

struct elf_builder;

struct elf_builder *elf_builder_create(void);
void elf_builder_destroy(struct elf_builder *builder);

/* "-" is stdin. Every failure aborts. */
void elf_builder_add_file(struct elf_builder *builder, const char *path);

/* Once. The result suits elf_file_from_blob(), and write_file() of recipe.h. */
struct blob elf_builder_finish(struct elf_builder *builder);

/* All of the above in one step. */
struct blob build_elf(const char *format, ...) printf_like(1, 2);
