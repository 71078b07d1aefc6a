#include "formats/target/disassembler.h"

#include <capstone.h>
#include <inttypes.h>
#include <stdio.h>

#include "formats/target/disassembler_rules.h"

/* Snapshots of capstone 6 have its names, but may still give 5 as their major version. */
#if CS_NEXT_VERSION < 6
#define CS_ARCH_AARCH64 CS_ARCH_ARM64
#define CS_ARCH_SYSTEMZ CS_ARCH_SYSZ
#endif

struct engine {
	csh handle;
	cs_insn *result; /* NULL until the engine is open */
};

struct disassembler {
	const struct arch *arch;
	struct opcode_index *index;
	struct engine engines[ISA_COUNT];
	bool wants_intel;
};

static const struct {
	cs_arch arch;
	cs_mode mode;
} capstone_names[ISA_COUNT] = {
	[ISA_X86_64] = { CS_ARCH_X86, CS_MODE_64 },
	[ISA_I386] = { CS_ARCH_X86, CS_MODE_32 },
	[ISA_X86_64_INTEL] = { CS_ARCH_X86, CS_MODE_64 },
	[ISA_I386_INTEL] = { CS_ARCH_X86, CS_MODE_32 },
	[ISA_ARM64] = { CS_ARCH_AARCH64, CS_MODE_LITTLE_ENDIAN },
	[ISA_ARM] = { CS_ARCH_ARM, CS_MODE_ARM },
	[ISA_ARM_V8] = { CS_ARCH_ARM, CS_MODE_V8 },
	[ISA_THUMB] = { CS_ARCH_ARM, CS_MODE_THUMB },
	[ISA_THUMB_V8] = { CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_V8 },
	[ISA_S390X] = { CS_ARCH_SYSTEMZ, CS_MODE_BIG_ENDIAN },
	[ISA_PPC64] = { CS_ARCH_PPC, CS_MODE_64 | CS_MODE_BIG_ENDIAN },
};

static cs_err open_engine(struct engine *engine, enum instruction_set isa)
{
	cs_arch arch = capstone_names[isa].arch;
	cs_err problem = cs_open(arch, capstone_names[isa].mode, &engine->handle);

	if (problem)
		return problem;
	if (isa == ISA_X86_64 || isa == ISA_I386)
		problem = cs_option(engine->handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	if (!problem && !(engine->result = cs_malloc(engine->handle)))
		problem = CS_ERR_MEM;
	if (problem)
		cs_close(&engine->handle);
	return problem;
}

struct pp_error *disassembler_create(const struct arch *arch, struct disassembler **out)
{
	auto_free struct disassembler *disassembler = calloc(1, sizeof(*disassembler));
	const struct disassembler_rules *rules = arch->disassembler;
	cs_err problem = CS_ERR_OK;

	if (!disassembler)
		return error_no_memory();
	if (!rules || !arch->flow)
		return error_new(PP_EUNSUPPORTED, "postperf cannot disassemble %s code",
				 arch->name);
	if (rules->isa != ISA_NONE)
		problem = open_engine(&disassembler->engines[rules->isa], rules->isa);
	if (problem == CS_ERR_MEM)
		return error_no_memory();
	if (problem)
		return error_new(
			PP_EUNSUPPORTED,
			"capstone cannot disassemble %s code: %s; install a full build of capstone",
			arch->name, cs_strerror(problem));
	disassembler->arch = arch;
	if (rules->table && !(disassembler->index = opcode_index_create(rules->table))) {
		disassembler_destroy(take(disassembler));
		return error_no_memory();
	}
	*out = take(disassembler);
	return NULL;
}

void disassembler_destroy(struct disassembler *disassembler)
{
	if (!disassembler)
		return;
	for (size_t i = 0; i < ISA_COUNT; i++) {
		struct engine *engine = &disassembler->engines[i];

		if (engine->result) {
			cs_free(engine->result, 1);
			cs_close(&engine->handle);
		}
	}
	free(disassembler->index);
	free(disassembler);
}

void disassembler_use_intel(struct disassembler *disassembler)
{
	disassembler->wants_intel = true;
}

bool disassembler_wants_intel(const struct disassembler *disassembler)
{
	return disassembler->wants_intel;
}

bool spell_from_table(const struct disassembler *disassembler, uint64_t word, uint64_t addr,
		      struct spelling *out)
{
	return opcode_index_spell(disassembler->index, word, addr, out);
}

bool spell_with_capstone(struct disassembler *disassembler, enum instruction_set isa,
			 struct bytes bytes, struct spelling *out)
{
	struct engine *engine = &disassembler->engines[isa];
	uint64_t addr = 0;

	if (!engine->result && open_engine(engine, isa))
		return false;
	do {
		if (!cs_disasm_iter(engine->handle, &bytes.data, &bytes.size, &addr,
				    engine->result))
			return false;
	} while (bytes.size && (isa == ISA_THUMB || isa == ISA_THUMB_V8));
	spelling_set(out, engine->result->mnemonic, engine->result->op_str);
	return !bytes.size;
}

static size_t append(struct insn_text *text, size_t used, const char *more)
{
	size_t length = MIN(strlen(more), sizeof(text->operands) - 1 - used);

	memcpy(text->operands + used, more, length);
	text->operands[used + length] = '\0';
	return used + length;
}

void disassemble(struct disassembler *disassembler, const struct code *code, struct insn *insn,
		 struct insn_text *text)
{
	const struct disassembler_rules *rules = disassembler->arch->disassembler;
	struct spelling spelling;
	size_t used = 0;

	*text = (struct insn_text){ 0 };
	disassembler->arch->flow->decode(code, insn);
	if (insn->is_invalid || !rules->spell(disassembler, code, insn, &spelling))
		return;
	text->has_address = (insn->has_target && !insn->ends_pair) ||
			    (insn->has_operand_addr && rules->ends_with_operand_addr);
	text->is_relative = text->has_address || spelling.is_relative;
	if (text->has_address)
		spelling_replace(&spelling, spelling.count - 1, "%" PRIx64,
				 insn->has_target ? insn->target : insn->operand_addr);
	memcpy(text->mnemonic, spelling.mnemonic, strlen(spelling.mnemonic));
	for (size_t i = 0; i < spelling.count; i++) {
		if (i)
			used = append(text, used, rules->separator);
		text->address_at = (uint8_t)used;
		used = append(text, used, spelling.operands[i]);
	}
}
