/* Lengths and branches. Each example is at address 0x1000. */
#include "tests/support/objdump_listing.h"
#include "tests/support/unit.h"

#define HERE 0x1000
#define BYTES(text) (text), sizeof(text) - 1

struct example {
	const char *name;
	const char *bytes;
	size_t size;
	enum flow flow;
	bool is_conditional;
	uint64_t target, operand_addr; /* 0 for none */
	size_t context; /* how many of the bytes come before the instruction */
};

static struct code code_of(const char *machine, const char *bytes, size_t size, size_t position)
{
	return (struct code){ { (const uint8_t *)bytes, size },
			      HERE - position,
			      HERE,
			      !strcmp(machine, "s390x") || !strcmp(machine, "ppc64"),
			      !strcmp(machine, "thumb") };
}

static void check(const char *machine, const struct example *examples, size_t count)
{
	const struct flow_rules *rules = arch_of_machine(machine)->flow;

	for (const struct example *e = examples; e < examples + count; e++) {
		struct code code = code_of(machine, e->bytes, e->size, e->context);
		struct insn insn, call;

		rules->decode(&code, &insn);
		if (insn.is_invalid || insn.size != e->size - e->context || insn.flow != e->flow ||
		    insn.is_conditional != e->is_conditional || insn.has_target != !!e->target ||
		    insn.target != e->target || insn.has_operand_addr != !!e->operand_addr ||
		    insn.operand_addr != e->operand_addr)
			fail_msg("%s: %s is misread", machine, e->name);

		code.addr += insn.size;
		if (rules->call_before(&code, &call) != (e->flow == FLOW_CALL))
			fail_msg("%s: %s is misread from its end", machine, e->name);

		code.addr = HERE;
		code.bytes.size--;
		rules->decode(&code, &insn);
		if (!insn.is_invalid || !insn.size)
			fail_msg("%s: %s passes when cut short", machine, e->name);
	}
}

/* clang-format off */
TEST(x86_64_flow)
{
	static const struct example examples[] = {
		{ "call", BYTES("\xe8\xfb\x00\x00\x00"), FLOW_CALL, false, 0x1100 },
		{ "call *8(%rax,%rbx,8)", BYTES("\xff\x54\xd8\x08"), FLOW_CALL },
		{ "call *slot(%rip)", BYTES("\xff\x15\xfa\x00\x00\x00"), FLOW_CALL, false, 0, 0x1100 },
		{ "the padded call of TLS", BYTES("\x66\x66\x48\xe8\xf8\x00\x00\x00"), FLOW_CALL, false, 0x1100 },
		{ "jne", BYTES("\x75\xfc"), FLOW_JUMP, true, 0xffe },
		{ "loop", BYTES("\xe2\x02"), FLOW_JUMP, true, 0x1004 },
		{ "xbegin", BYTES("\xc7\xf8\x0a\x00\x00\x00"), FLOW_JUMP, true, 0x1010 },
		{ "notrack jmp *%rax", BYTES("\x3e\xff\xe0"), FLOW_JUMP },
		{ "ret $8", BYTES("\xc2\x08\x00"), FLOW_RETURN },
		{ "sysretq", BYTES("\x48\x0f\x07"), FLOW_RETURN },
		{ "syscall", BYTES("\x0f\x05"), FLOW_SYSTEM },
		{ "ud1 with an operand", BYTES("\x67\x0f\xb9\x40\x16"), FLOW_TRAP },
		{ "cmpl $1,x(%rip)", BYTES("\x83\x3d\x09\x00\x00\x00\x01"), FLOW_NEXT, false, 0, 0x1010 },
		{ "testw $1,%cx", BYTES("\x66\xf7\xc1\x01\x00") },
		{ "notl (%rax)", BYTES("\xf7\x10") },
		{ "movabs x,%al", BYTES("\xa0\x01\x02\x03\x04\x05\x06\x07\x08") },
		{ "vzeroupper", BYTES("\xc5\xf8\x77") },
		{ "vpternlogd", BYTES("\x62\xf3\x75\x48\x25\x40\x01\x96") },
		{ "vprotd", BYTES("\x8f\xe8\x78\xc2\x40\x10\x07") },
	};

	check("x86_64", examples, ARRAY_SIZE(examples));
}

TEST(i386_flow)
{
	static const struct example examples[] = {
		{ "a call that wraps", BYTES("\xe8\xfb\xdf\xff\xff"), FLOW_CALL, false, 0xfffff000 },
		{ "inc %eax", BYTES("\x40") },
		{ "an absolute operand", BYTES("\x8b\x1d\x00\x10\x00\xc0") },
		{ "a 16-bit address", BYTES("\x67\x8b\x06\x34\x12") },
		{ "les", BYTES("\xc4\x18") },
		{ "ljmp", BYTES("\xea\x00\x10\x00\x00\x08\x00"), FLOW_JUMP },
		{ "int $0x80", BYTES("\xcd\x80"), FLOW_SYSTEM },
	};

	check("i386", examples, ARRAY_SIZE(examples));
}

TEST(s390x_flow)
{
	static const struct example examples[] = {
		{ "brasl", BYTES("\xc0\xe5\x00\x00\x00\x80"), FLOW_CALL, false, 0x1100 },
		{ "basr %r14,%r1", BYTES("\x0d\xe1"), FLOW_CALL },
		{ "basr %r13,%r0", BYTES("\x0d\xd0") },
		{ "bras over a literal pool", BYTES("\xa7\xd5\x00\x06"), FLOW_JUMP, false, 0x100c },
		{ "jne", BYTES("\xa7\x74\xff\xfe"), FLOW_JUMP, true, 0xffc },
		{ "jgnop", BYTES("\xc0\x04\x00\x00\x00\x10") },
		{ "nopr", BYTES("\x07\x07") },
		{ "cgijne", BYTES("\xec\x16\x00\x08\x00\x7c"), FLOW_JUMP, true, 0x1010 },
		{ "crj that always jumps", BYTES("\xec\x12\x00\x08\xe0\x76"), FLOW_JUMP, false, 0x1010 },
		{ "ber %r14", BYTES("\x07\x8e"), FLOW_RETURN, true },
		{ "br %r4", BYTES("\x07\xf4"), FLOW_JUMP },
		{ "br %r4 in an epilogue", BYTES("\xe3\x40\xf1\x10\x00\x04\xeb\x6f\xf0\xd0\x00\x04\x07\xf4"),
		  FLOW_RETURN, .context = 12 },
		{ "larl", BYTES("\xc0\x10\xff\xff\xff\xf8"), FLOW_NEXT, false, 0, 0xff0 },
		{ "svc", BYTES("\x0a\x04"), FLOW_SYSTEM },
		{ "mc", BYTES("\xaf\x00\x00\x00"), FLOW_TRAP },
	};

	check("s390x", examples, ARRAY_SIZE(examples));
}

TEST(ppc64_flow_in_both_byte_orders)
{
	static const struct example big[] = {
		{ "bl", BYTES("\x48\x00\x01\x01"), FLOW_CALL, false, 0x1100 },
		{ "bctrl", BYTES("\x4e\x80\x04\x21"), FLOW_CALL },
		{ "bcl 20,31,.+4", BYTES("\x42\x9f\x00\x05"), FLOW_JUMP, false, 0x1004 },
		{ "beq to itself", BYTES("\x41\x82\x00\x00"), FLOW_JUMP, true, 0x1000 },
		{ "ba below zero", BYTES("\x4b\xff\xff\x02"), FLOW_JUMP, false, 0xffffffffffffff00 },
		{ "beqlr", BYTES("\x4d\x82\x00\x20"), FLOW_RETURN, true },
		{ "scv", BYTES("\x44\x00\x00\x01"), FLOW_SYSTEM },
		{ "tdnei", BYTES("\x0b\x09\x00\x00"), FLOW_TRAP, true },
		{ "pld", BYTES("\x04\x10\x00\x01\xe4\x60\x00\x08"), FLOW_NEXT, false, 0, 0x11008 },
	};
	static const struct example little[] = {
		{ "bl", BYTES("\x01\x01\x00\x48"), FLOW_CALL, false, 0x1100 },
		{ "blr", BYTES("\x20\x00\x80\x4e"), FLOW_RETURN },
		{ "pld", BYTES("\x01\x00\x10\x04\x08\x00\x60\xe4"), FLOW_NEXT, false, 0, 0x11008 },
	};

	check("ppc64", big, ARRAY_SIZE(big));
	check("ppc64le", little, ARRAY_SIZE(little));
}

TEST(riscv64_flow_of_both_lengths)
{
	static const struct example examples[] = {
		{ "jal", BYTES("\xef\x00\x00\x10"), FLOW_CALL, false, 0x1100 },
		{ "jal t0", BYTES("\xef\x02\x00\x10"), FLOW_CALL, false, 0x1100 },
		{ "auipc ra,1; jalr -4(ra)", BYTES("\x97\x10\x00\x00\xe7\x80\xc0\xff"), FLOW_CALL, false, 0x1ff8, 0, 4 },
		{ "auipc t1,1; jr t1", BYTES("\x17\x13\x00\x00\x67\x00\x03\x00"), FLOW_JUMP, false, 0x1ffc, 0, 4 },
		{ "auipc t1,1; jalr a5", BYTES("\x17\x13\x00\x00\xe7\x80\x07\x00"), FLOW_CALL, false, 0, 0, 4 },
		{ "c.jalr a5", BYTES("\x82\x97"), FLOW_CALL },
		{ "c.addiw, a call on RV32", BYTES("\x05\x25"), FLOW_NEXT },
		{ "c.jr a5", BYTES("\x82\x87"), FLOW_JUMP },
		{ "a PLT's jalr t1,t3", BYTES("\x67\x03\x0e\x00"), FLOW_JUMP },
		{ "ret", BYTES("\x82\x80"), FLOW_RETURN },
		{ "sret", BYTES("\x73\x00\x20\x10"), FLOW_RETURN },
		{ "c.bnez", BYTES("\x75\xf3"), FLOW_JUMP, true, 0xfe4 },
		{ "bne", BYTES("\xe3\x94\xb6\xfe"), FLOW_JUMP, true, 0xfe8 },
		{ "ecall", BYTES("\x73\x00\x00\x00"), FLOW_SYSTEM },
		{ "c.ebreak", BYTES("\x02\x90"), FLOW_TRAP },
	};

	check("riscv64", examples, ARRAY_SIZE(examples));
}

TEST(arm64_flow)
{
	static const struct example examples[] = {
		{ "bl", BYTES("\x40\x00\x00\x94"), FLOW_CALL, false, 0x1100 },
		{ "blraa", BYTES("\x22\x08\x3f\xd7"), FLOW_CALL },
		{ "b.ne", BYTES("\xe1\xff\xff\x54"), FLOW_JUMP, true, 0xffc },
		{ "cbz", BYTES("\x80\x00\x00\xb4"), FLOW_JUMP, true, 0x1010 },
		{ "tbz", BYTES("\xe0\xff\x77\x36"), FLOW_JUMP, true, 0xffc },
		{ "br", BYTES("\x00\x02\x1f\xd6"), FLOW_JUMP },
		{ "retaa", BYTES("\xff\x0b\x5f\xd6"), FLOW_RETURN },
		{ "svc", BYTES("\x01\x00\x00\xd4"), FLOW_SYSTEM },
		{ "brk", BYTES("\x00\x00\x21\xd4"), FLOW_TRAP },
		{ "adrp", BYTES("\x00\x00\x00\xb0"), FLOW_NEXT, false, 0, 0x2000 },
	};

	check("arm64", examples, ARRAY_SIZE(examples));
}

TEST(arm_flow)
{
	static const struct example examples[] = {
		{ "blne", BYTES("\x3e\x00\x00\x1b"), FLOW_CALL, true, 0x1100 },
		{ "blx to Thumb", BYTES("\x3e\x00\x00\xfb"), FLOW_CALL, false, 0x1102 },
		{ "bx r3", BYTES("\x13\xff\x2f\xe1"), FLOW_JUMP },
		{ "bx r3 after mov lr, pc", BYTES("\x0f\xe0\xa0\xe1\x13\xff\x2f\xe1"), FLOW_CALL, .context = 4 },
		{ "popeq {r4, pc}", BYTES("\x10\x80\xbd\x08"), FLOW_RETURN, true },
		{ "pop {pc}", BYTES("\x04\xf0\x9d\xe4"), FLOW_RETURN },
		{ "movs pc, lr", BYTES("\x0e\xf0\xb0\xe1"), FLOW_RETURN },
		{ "ldrls pc, [pc, r0, lsl #2]", BYTES("\x00\xf1\x9f\x97"), FLOW_JUMP, true },
		{ "msr, which has 15 where a result would go", BYTES("\x09\xf0\x6f\xe1") },
		{ "a literal", BYTES("\x14\x00\x1f\xe5"), FLOW_NEXT, false, 0, 0xff4 },
	};

	check("arm", examples, ARRAY_SIZE(examples));
}

TEST(thumb_flow)
{
	static const struct example examples[] = {
		{ "bl", BYTES("\x00\xf0\x7e\xf8"), FLOW_CALL, false, 0x1100 },
		{ "blx r3", BYTES("\x98\x47"), FLOW_CALL },
		{ "bne.w", BYTES("\x40\xf0\x7e\x80"), FLOW_JUMP, true, 0x1100 },
		{ "cbz", BYTES("\x30\xb1"), FLOW_JUMP, true, 0x1010 },
		{ "tbb", BYTES("\xdf\xe8\x00\xf0"), FLOW_JUMP },
		{ "pop.w {r4, pc}", BYTES("\xbd\xe8\x10\x80"), FLOW_RETURN },
		{ "bx lr in an IT block", BYTES("\x04\xbf\x01\x20\x70\x47"), FLOW_RETURN, true, .context = 4 },
		{ "bx lr after an IT block", BYTES("\x08\xbf\x01\x20\x70\x47"), FLOW_RETURN, .context = 4 },
		{ "bx lr after a b.w that ends like an IT", BYTES("\xff\xf7\x08\xbf\x70\x47"), FLOW_RETURN,
		  .context = 4 },
		{ "a literal", BYTES("\x03\x48"), FLOW_NEXT, false, 0, 0x1010 },
	};

	check("thumb", examples, ARRAY_SIZE(examples));
}
/* clang-format on */

TEST(direct_call_wins_where_the_bytes_read_both_ways)
{
	struct code code = code_of("x86_64", BYTES("\xe8\x00\x00\xff\xd0"), 5);
	struct insn call;

	assert_true(arch_of_machine("x86_64")->flow->call_before(&code, &call));
	assert_true(call.has_target);
	assert_int_equal(call.size, 5);
}

static void disassemble_bytes(const char *machine, const char *bytes, size_t size,
			      struct insn *insn, struct insn_text *text)
{
	struct code code = code_of(machine, bytes, size, 0);
	struct disassembler *disassembler;

	assert_ok(disassembler_create(arch_of_machine(machine), &disassembler));
	disassemble(disassembler, &code, insn, text);
	disassembler_destroy(disassembler);
}

TEST(unknown_instruction_has_its_length_and_no_name)
{
	struct insn_text text;
	struct insn insn;

	disassemble_bytes("s390x", BYTES("\xe3\x00\x00\x00\x00\xff\x07\xfe"), &insn, &text);
	assert_string_equal(text.mnemonic, "");
	assert_int_equal(insn.size, 6);
	disassemble_bytes("x86_64", BYTES("\x0f\x3a\xfe\x40\x01\x02\xc3"), &insn, &text);
	assert_string_equal(text.mnemonic, "");
	assert_int_equal(insn.size, 6);
}

TEST(target_is_marked_among_the_operands)
{
	struct insn_text text;
	struct insn insn;

	disassemble_bytes("ppc64", BYTES("\x41\x9e\x00\x00"), &insn, &text);
	assert_string_equal(text.mnemonic, "beq");
	assert_string_equal(text.operands, "cr7,1000");
	assert_true(text.has_address);
	assert_int_equal(text.address_at, 4);
}

RUN_TESTS(cmocka_unit_test(x86_64_flow), cmocka_unit_test(i386_flow), cmocka_unit_test(s390x_flow),
	  cmocka_unit_test(ppc64_flow_in_both_byte_orders), cmocka_unit_test(arm64_flow),
	  cmocka_unit_test(riscv64_flow_of_both_lengths), cmocka_unit_test(arm_flow),
	  cmocka_unit_test(thumb_flow),
	  cmocka_unit_test(direct_call_wins_where_the_bytes_read_both_ways),
	  cmocka_unit_test(unknown_instruction_has_its_length_and_no_name),
	  cmocka_unit_test(target_is_marked_among_the_operands))
