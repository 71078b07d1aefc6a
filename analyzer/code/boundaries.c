#include "analyzer/code/boundaries.h"

#include "analyzer/code/instructions.h"
#include "formats/target/kernel_rules.h"

#define LARGEST_FUNCTION (1U << 18)

static struct code section_code(const struct elf_file *file, const struct elf_section *section,
				uint64_t link_addr, bool thumb)
{
	return (struct code){ section->data, section->link_addr, link_addr, file->big_endian,
			      thumb };
}

static bool shortens_calls(const struct arch *arch)
{
	return arch->kernel && arch->kernel->shortens_calls;
}

bool call_may_end_at(const struct arch *arch, const struct elf_file *file,
		     const struct elf_section *section, uint64_t offset)
{
	/* A Thumb kernel's return addresses are odd. */
	bool thumb = arch->has_mode_bit && (offset & 1);
	struct code code = section_code(file, section, section->link_addr + offset - thumb, thumb);
	struct insn call;

	if (arch->flow->call_before(&code, &call))
		return true;
	/* A call of a retpoline may have been patched into a two- or three-byte indirect one. */
	for (uint64_t spare = 2; shortens_calls(arch) && spare <= 3; spare++) {
		code.addr = section->link_addr + offset + spare;
		if (arch->flow->call_before(&code, &call) && call.has_target)
			return true;
	}
	return false;
}

static void set_bit(uint8_t *bits, uint64_t index)
{
	bits[index / 8] |= (uint8_t)BIT(index % 8);
}

static bool has_bit(const uint8_t *bits, uint64_t index)
{
	return bits[index / 8] >> index % 8 & 1;
}

static struct pp_error *instruction_starts(struct boundaries *boundaries,
					   const struct symbol *function, struct code code,
					   const uint8_t **out)
{
	uint64_t key = (uint64_t)(function - boundaries->symbols->symbols.items);
	uint8_t *starts = hash_table_get(&boundaries->starts, key);
	struct instructions walk = { boundaries->arch, code, function->size };

	if (!starts) {
		starts = arena_alloc(&boundaries->arena, (size_t)function->size / 8 + 1);
		if (!starts)
			return error_no_memory();
		for (walk.code.addr = function->addr; instructions_next(&walk);)
			set_bit(starts, walk.code.addr - function->addr);
		/* A call may end the function, and its section too. */
		if (walk.code.addr - function->addr == function->size)
			set_bit(starts, function->size);
		TRY(hash_table_put(&boundaries->starts, key, starts));
	}
	*out = starts;
	return NULL;
}

static void classify(const struct boundaries *boundaries, const uint8_t *starts, struct code code,
		     struct boundary *boundary)
{
	uint64_t offset = code.addr - boundary->function->addr, before = offset;
	bool is_start = has_bit(starts, offset);

	boundary->kind = is_start ? AT_INSTRUCTION : AT_NO_INSTRUCTION;
	if (!offset)
		return;
	while (!has_bit(starts, --before))
		;
	/* Some calls are idioms of two instructions, which only call_before() knows. */
	if (is_start && boundaries->arch->flow->insn_alignment > 1) {
		if (boundaries->arch->flow->call_before(&code, &boundary->call) &&
		    boundary->call.size >= offset - before) {
			boundary->kind = AT_AFTER_CALL;
			boundary->call_addr = code.addr - boundary->call.size;
		}
		return;
	}
	code.addr = boundary->call_addr = boundary->function->addr + before;
	boundaries->arch->flow->decode(&code, &boundary->call);
	if (boundary->call.flow == FLOW_CALL && is_start)
		boundary->kind = AT_AFTER_CALL;
	else if (boundary->call.flow == FLOW_CALL && shortens_calls(boundaries->arch) &&
		 offset - before >= 2)
		boundary->kind = AT_INSIDE_CALL;
}

struct pp_error *boundaries_at(struct boundaries *boundaries, uint64_t link_addr, bool is_caller,
			       struct boundary *out)
{
	const struct symbol *function =
		symtab_function_at(boundaries->symbols, link_addr - is_caller);
	const struct elf_section *section;
	const uint8_t *starts;
	struct code code;

	/* An interrupt can come at a function's first instruction. */
	function = function ?: symtab_function_at(boundaries->symbols, link_addr);
	section = elf_section_at(boundaries->file, function ? function->addr : link_addr);
	*out = (struct boundary){ .function = function };
	if (!boundaries->arch->flow || !section || !section->data.size ||
	    (function && function->size > LARGEST_FUNCTION))
		return NULL;
	if (!function) {
		out->kind = boundaries->symbols->symbols.count ? AT_NO_INSTRUCTION : AT_UNKNOWN;
		return NULL;
	}
	code = section_code(boundaries->file, section, link_addr & ~(uint64_t)function->thumb,
			    function->thumb);
	if (code.addr - function->addr > function->size)
		return NULL;
	TRY(instruction_starts(boundaries, function, code, &starts));
	classify(boundaries, starts, code, out);
	return NULL;
}

void boundaries_deinit(struct boundaries *boundaries)
{
	hash_table_deinit(&boundaries->starts);
	arena_deinit(&boundaries->arena);
}
