#include "analyzer/code/code_sites.h"

#include "analyzer/kernel/loader/module_layout.h"

#define LARGEST_FUNCTION (1U << 18)

static struct code section_code(const struct elf_file *file, const struct elf_section *section,
				uint64_t link_addr, bool thumb)
{
	return (struct code){ section->data, section->link_addr, link_addr, file->big_endian,
			      thumb };
}

bool call_may_end_at(const struct arch *arch, const struct elf_file *file,
		     const struct elf_section *section, uint64_t offset)
{
	/* A Thumb kernel's return addresses are odd. */
	bool thumb = file->machine == EM_ARM && (offset & 1);
	struct code code = section_code(file, section, section->link_addr + offset - thumb, thumb);
	struct insn call;

	if (arch->flow->call_before(&code, &call))
		return true;
	/* A call of a retpoline may have been patched into a two- or three-byte indirect one. */
	for (uint64_t spare = 2; kernel_rules_of(arch)->shortens_calls && spare <= 3; spare++) {
		code.addr = section->link_addr + offset + spare;
		if (arch->flow->call_before(&code, &call) && call.has_target)
			return true;
	}
	return false;
}

static bool has_bit(const uint8_t *bits, uint64_t index)
{
	return bits[index / 8] >> index % 8 & 1;
}

static struct pp_error *instruction_starts(struct code_sites *sites, const struct symbol *function,
					   struct code code, const uint8_t **out)
{
	uint64_t key = (uint64_t)(function - sites->symbols->symbols.items);
	uint8_t *starts = hash_table_get(&sites->starts, key);
	struct insn insn;

	if (!starts) {
		starts = arena_alloc(&sites->arena, (size_t)function->size / 8 + 1);
		if (!starts)
			return error_no_memory();
		for (uint64_t at = 0; at <= function->size; at += insn.size) {
			starts[at / 8] |= (uint8_t)(1U << at % 8);
			code.addr = function->addr + at;
			sites->arch->flow->decode(&code, &insn);
		}
		TRY(hash_table_put(&sites->starts, key, starts));
	}
	*out = starts;
	return NULL;
}

static void classify(const struct code_sites *sites, const uint8_t *starts, struct code code,
		     struct site *site)
{
	uint64_t offset = code.addr - site->function->addr, before = offset;
	bool is_start = has_bit(starts, offset);

	site->kind = is_start ? SITE_INSTRUCTION : SITE_NO_INSTRUCTION;
	if (!offset)
		return;
	while (!has_bit(starts, --before))
		;
	/* Some calls are idioms of two instructions, which only call_before() knows. */
	if (is_start && sites->arch->flow->insn_alignment > 1) {
		if (sites->arch->flow->call_before(&code, &site->call) &&
		    site->call.size >= offset - before) {
			site->kind = SITE_AFTER_CALL;
			site->call_addr = code.addr - site->call.size;
		}
		return;
	}
	code.addr = site->call_addr = site->function->addr + before;
	sites->arch->flow->decode(&code, &site->call);
	if (site->call.flow == FLOW_CALL && is_start)
		site->kind = SITE_AFTER_CALL;
	else if (site->call.flow == FLOW_CALL && kernel_rules_of(sites->arch)->shortens_calls &&
		 offset - before >= 2)
		site->kind = SITE_INSIDE_CALL;
}

struct pp_error *code_sites_at(struct code_sites *sites, uint64_t link_addr, bool is_caller,
			       struct site *out)
{
	const struct symbol *function = symtab_function_at(sites->symbols, link_addr - is_caller);
	const struct elf_section *section;
	const uint8_t *starts;
	struct code code;

	/* An interrupt can come at a function's first instruction. */
	function = function ?: symtab_function_at(sites->symbols, link_addr);
	section = elf_section_at(sites->file, function ? function->addr : link_addr);
	*out = (struct site){ .function = function };
	if (!sites->arch->flow || !section || !section->data.size ||
	    (function && function->size > LARGEST_FUNCTION))
		return NULL;
	if (!function) {
		out->kind = SITE_NO_INSTRUCTION;
		return NULL;
	}
	code = section_code(sites->file, section, link_addr & ~(uint64_t)function->thumb,
			    function->thumb);
	if (code.addr - function->addr > function->size)
		return NULL;
	TRY(instruction_starts(sites, function, code, &starts));
	classify(sites, starts, code, out);
	return NULL;
}

void code_sites_deinit(struct code_sites *sites)
{
	hash_table_deinit(&sites->starts);
	arena_deinit(&sites->arena);
}
