#include "arch-x86/operand_text.h"

#include <inttypes.h>
#include <stdio.h>

#define STACK_POINTER 4

const char *x86_register_name(unsigned int number, unsigned int size)
{
	static const char names[][16][6] = {
		{ "%ax", "%cx", "%dx", "%bx", "%sp", "%bp", "%si", "%di", "%r8w", "%r9w", "%r10w",
		  "%r11w", "%r12w", "%r13w", "%r14w", "%r15w" },
		{ "%eax", "%ecx", "%edx", "%ebx", "%esp", "%ebp", "%esi", "%edi", "%r8d", "%r9d",
		  "%r10d", "%r11d", "%r12d", "%r13d", "%r14d", "%r15d" },
		{ "%rax", "%rcx", "%rdx", "%rbx", "%rsp", "%rbp", "%rsi", "%rdi", "%r8", "%r9",
		  "%r10", "%r11", "%r12", "%r13", "%r14", "%r15" },
	};

	return names[size / 4][number % 16];
}

const char *x86_segment_name(uint8_t prefix)
{
	static const uint8_t prefixes[] = { 0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65 };
	static const char *const names[] = { "es", "cs", "ss", "ds", "fs", "gs" };
	const uint8_t *found = memchr(prefixes, prefix, sizeof(prefixes));

	return found ? names[found - prefixes] : NULL;
}

bool x86_segment_applies(const struct x86_encoding *encoding)
{
	return encoding->segment && (!encoding->long_mode || encoding->segment >= 0x64);
}

static const char *base_name(const struct x86_encoding *encoding)
{
	if (encoding->is_rip_relative)
		return encoding->address_size == 8 ? "%rip" : "%eip";
	if (encoding->base == X86_NO_REGISTER)
		return "";
	return x86_register_name(encoding->base, encoding->address_size);
}

/* A SIB byte that was not needed shows as an index that is always zero: padding has them. */
static const char *index_name(const struct x86_encoding *encoding)
{
	bool has_sib = encoding->address_size != 2 && encoding->modrm % 8 == STACK_POINTER;
	bool needs_sib = encoding->base == X86_NO_REGISTER ? encoding->address_size == 8 :
							     encoding->base % 8 == STACK_POINTER;

	if (encoding->index != X86_NO_REGISTER)
		return x86_register_name(encoding->index, encoding->address_size);
	if (has_sib && (!needs_sib || encoding->scale > 1))
		return encoding->address_size == 8 ? "%riz" : "%eiz";
	return NULL;
}

void x86_write_memory(const struct x86_encoding *encoding, unsigned int units,
		      const char *vector_index, char text[OPERAND_CAPACITY])
{
	int64_t offset = encoding->displacement * (encoding->displacement_size == 1 ? units : 1);
	const char *base = base_name(encoding), *index = vector_index ?: index_name(encoding);
	char segment[8] = "", number[24] = "";

	if (x86_segment_applies(encoding))
		snprintf(segment, sizeof(segment), "%%%s:", x86_segment_name(encoding->segment));
	if (!*base && !index) {
		snprintf(text, OPERAND_CAPACITY, "%s0x%" PRIx64, segment,
			 encoding->long_mode ? (uint64_t)offset : (uint32_t)offset);
		return;
	}
	if (encoding->displacement_size)
		snprintf(number, sizeof(number), "%s0x%" PRIx64, offset < 0 ? "-" : "",
			 (uint64_t)imaxabs(offset));
	if (!index)
		snprintf(text, OPERAND_CAPACITY, "%s%s(%s)", segment, number, base);
	else if (encoding->address_size == 2)
		snprintf(text, OPERAND_CAPACITY, "%s%s(%s,%s)", segment, number, base, index);
	else
		snprintf(text, OPERAND_CAPACITY, "%s%s(%s,%s,%u)", segment, number, base, index,
			 encoding->scale);
}
