/*
 * Rebuilds a vmlinux, in memory, from a boot image or a stripped one: an ELF file with the
 * kernel's code and data at their link addresses, its build id, its .BTF if it has any, and a
 * symbol table made of its kallsyms. The message of an error completes "FILE: …".
 */
#pragma once

#include "formats/boot/kallsyms_table.h"
#include "formats/elf/elf_file.h"

/* PP_ENOTFOUND means that @file holds no kernel. With no kallsyms, the result has no symbols. */
must_check struct pp_error *vmlinux_rebuild(struct bytes file, struct blob *out);

/*
 * The same for a kernel that has no kallsyms, with @symbols from elsewhere, which may be slid and
 * are moved to their link addresses. Leaves @out empty if they have no place in it.
 */
must_check struct pp_error *vmlinux_rebuild_with(const struct elf_file *kernel,
						 symbol_list *symbols, struct blob *out);

/* Whether the symbols of @file came from a list with no sizes: each reaches to the next. */
bool vmlinux_is_rebuilt(const struct elf_file *file);

/* Whether @file is a kernel's memory that has no symbols yet, and so no addresses either. */
bool vmlinux_is_unplaced(const struct elf_file *file);
