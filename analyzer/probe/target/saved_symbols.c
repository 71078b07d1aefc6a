#include "analyzer/probe/target/saved_symbols.h"

#include "analyzer/architectures.h"

/* How far the last symbol of a module is taken to reach. */
#define LAST_SYMBOL_SIZE 4096

const struct arch *saved_symbols_arch(const struct saved_text *kallsyms)
{
	/* Each one's entry for system calls. x86-64 has those of i386 as well. */
	static const struct {
		const char *symbol, *arch;
	} signs[] = {
		{ "entry_SYSCALL_64", "x86_64" },
		{ "entry_INT80_32", "i386" },
		{ "el0_svc", "arm64" },
		{ "el0t_64_sync", "arm64" },
		{ "vector_swi", "arm" },
		{ "pgm_check_handler", "s390x" },
		{ "system_call_common", "ppc64le" },
		{ "do_trap_ecall_u", "riscv64" },
	};
	uint64_t addr;

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		if (saved_text_symbol(kallsyms, signs[i].symbol, &addr))
			return arch_by_name(signs[i].arch);
	}
	return NULL;
}

static struct symbol symbol_of(const struct saved_text *kallsyms, const struct saved_entry *entry)
{
	size_t next = vector_count_at_most(&kallsyms->entries, addr, entry->addr);
	bool is_local = entry->type >= 'a';
	struct symbol symbol = { entry->addr, LAST_SYMBOL_SIZE, entry->name, .rank = SYMBOL_LABEL,
				 .binding = is_local ? STB_LOCAL : STB_GLOBAL };

	if (next < kallsyms->entries.count &&
	    text_equal(kallsyms->entries.items[next].module, entry->module))
		symbol.size = kallsyms->entries.items[next].addr - entry->addr;
	if (!is_local && symbol_name_is_marker(entry->name))
		symbol.rank = SYMBOL_MARKER;
	return symbol;
}

struct pp_error *saved_image_fill(struct saved_image *out, const struct saved_text *kallsyms,
				  const char *module, const struct arch *arch)
{
	TRY(image_create_empty(arch, &out->image));
	out->image->symbols.is_kernel = true;
	vector_for_each(entry, &kallsyms->entries) {
		struct symbol symbol;

		if (!text_equal(entry->module, module) || symbol_name_is_internal(entry->name))
			continue;
		symbol = symbol_of(kallsyms, entry);
		TRY(symtab_add(saved_entry_is_code(entry) ? &out->image->symbols :
							    &out->data_symbols,
			       &symbol));
	}
	TRY(symtab_finish(&out->data_symbols));
	return symtab_finish(&out->image->symbols);
}

void saved_image_deinit(struct saved_image *saved)
{
	image_destroy(saved->image);
	symtab_deinit(&saved->data_symbols);
}
