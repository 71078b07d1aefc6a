/* Encodings are from the GNU assembler. */
#include "analyzer/architectures.h"
#include "analyzer/probe/target/probe_types.h"
#include "analyzer/symbols/symbol_names.h"
#include "formats/kernel/kprobe_syntax.h"
#include "formats/target/probe_rules.h"
#include "tests/support/unit.h"

#define START 0x1000

struct words {
	uint32_t items[5];
	uint8_t bytes[20];
};

static struct code code_of(struct words *words, size_t position)
{
	for (size_t i = 0; i < ARRAY_SIZE(words->items); i++)
		store_uint(words->bytes + 4 * i, 4, false, words->items[i]);
	return (struct code){ { words->bytes, sizeof(words->bytes) }, START, START + 4 * position };
}

static const char *verdict(const char *arch, struct code code)
{
	return arch_by_name(arch)->probes->why_not_steppable(&code) ?: "taken";
}

static const char *of_words(const char *arch, size_t position, struct words words)
{
	return verdict(arch, code_of(&words, position));
}

#define of_word(arch, word) of_words(arch, 0, (struct words){ { word } })
#define of_bytes(arch, text) \
	verdict(arch, (struct code){ { (const uint8_t *)(text), sizeof(text) - 1 }, START, START })

TEST(x86_refuses_traps_and_branches_through_memory)
{
	assert_contains(of_bytes("x86_64", "\x0f\x0b"), "trap"); /* ud2 */
	assert_contains(of_bytes("x86_64", "\xcc"), "interrupt");
	assert_contains(of_bytes("x86_64", "\x48\xcf"), "far branch"); /* iretq */
	assert_contains(of_bytes("x86_64", "\xff\x50\x08"), "through memory"); /* call *8(%rax) */
	assert_contains(of_bytes("x86_64", "\x0f\x01\xc1"), "virtualisation"); /* vmcall */
	assert_contains(of_bytes("i386", "\x8e\xd0"), "%ss");
	assert_contains(of_bytes("i386", "\x8e\xd8"), "taken"); /* mov %eax,%ds */
	assert_contains(of_bytes("x86_64", "\xff\xd0"), "taken"); /* call *%rax */
	assert_contains(of_bytes("x86_64", "\xff\x40\x08"), "taken"); /* incl 8(%rax) */
}

TEST(s390_refuses_mask_changes_and_execute)
{
	assert_contains(of_bytes("s390x", "\xac\xfc\xf0\xa0"), "stnsm");
	assert_contains(of_bytes("s390x", "\xc6\x10\x00\x00\x00\x08"), "exrl");
	assert_contains(of_bytes("s390x", "\xc6\x18\x00\x00\x00\x08"), "taken"); /* cgrl */
}

TEST(arm64_refuses_system_instructions)
{
	assert_contains(of_word("arm64", 0xd50342df), "msr"); /* msr daifset, #2 */
	assert_contains(of_word("arm64", 0xd53b4221), "daif");
	assert_contains(of_word("arm64", 0xd50323bf), "hint"); /* autiasp */
	assert_contains(of_word("arm64", 0xd65f0bff), "authenticated"); /* retaa */
	assert_contains(of_word("arm64", 0xd503233f), "taken"); /* paciasp */
	assert_contains(of_word("arm64", 0xd5384104), "taken"); /* mrs x4, sp_el0 */
	assert_contains(of_word("arm64", 0xd65f03c0), "taken"); /* ret */
}

TEST(arm64_takes_a_load_acquire_for_an_atomic_sequence)
{
	const uint32_t ldar = 0xc8dffc20, stxr = 0xc8027c20, nop = 0xd503201f;

	assert_contains(of_words("arm64", 0, (struct words){ { ldar, nop, nop } }), "taken");
	assert_contains(of_words("arm64", 2, (struct words){ { ldar, nop, nop } }), "atomic");
	assert_contains(of_words("arm64", 2, (struct words){ { ldar, stxr, nop } }), "taken");
}

TEST(arm64_ftrace_call_is_the_second_no_op)
{
	const uint32_t nop = 0xd503201f, bti = 0xd503245f;
	struct words words = { { nop, nop, bti, nop, nop } };
	const struct probe_rules *rules = arch_by_name("arm64")->probes;
	struct code listed = code_of(&words, 0);

	assert_int_equal(rules->ftrace_call(&listed, START + 100), START + 4);
	assert_int_equal(rules->ftrace_call(&listed, START + 8), START + 16);
}

TEST(arm_takes_only_what_it_can_emulate)
{
	const uint32_t ldrex = 0xe1901f9f, add = 0xe2811001, strex = 0xe1802f91;

	assert_contains(of_word("arm", 0xf57ff05b), "barrier"); /* dmb ish */
	assert_contains(of_word("arm", 0xe121f003), "barrier"); /* msr CPSR_c, r3 */
	assert_contains(of_word("arm", 0xee1d7f70), "coprocessor"); /* mrc */
	assert_contains(of_word("arm", 0xe4b01000), "user memory"); /* ldrt */
	assert_contains(of_word("arm", 0xe50d0044), "below the stack"); /* str r0, [sp, #-68] */
	assert_contains(of_word("arm", 0xe730f110), "division"); /* udiv */
	assert_contains(of_word("arm", 0xe92d4ff0), "taken"); /* push */
	assert_contains(of_word("arm", 0xe52de004), "taken"); /* push {lr} */
	assert_contains(of_word("arm", 0xe10f3000), "taken"); /* mrs r3, CPSR */
	assert_contains(of_word("arm", 0xf5d0f000), "taken"); /* pld */
	assert_contains(of_words("arm", 1, (struct words){ { ldrex, add, strex, add } }), "atomic");
	assert_contains(of_words("arm", 3, (struct words){ { ldrex, add, strex, add } }), "taken");
}

TEST(riscv64_refuses_system_instructions_and_reservations)
{
	const uint32_t lr = 0x100527af, two_short = 0x07850785, sc = 0x18f5272f;
	const struct words sequence = { { two_short, lr, two_short, sc, two_short } };

	assert_contains(of_word("riscv64", 0x10017073), "system"); /* csrci sstatus, 2 */
	assert_contains(of_word("riscv64", 0x0ff0000f), "fence");
	assert_contains(of_bytes("riscv64", "\x02\x90"), "trap");
	assert_contains(of_word("riscv64", 0x00f5202f), "taken"); /* amoadd.w */
	for (size_t i = 0; i < ARRAY_SIZE(sequence.items); i++)
		assert_contains(of_words("riscv64", i, sequence), i % 4 ? "atomic" : "taken");
}

TEST(ppc64_refuses_traps_and_reservations)
{
	const uint32_t lwarx = 0x7d201828, addi = 0x39290001, stwcx = 0x7d20192d;

	assert_contains(of_word("ppc64le", 0x0b090000), "trap"); /* tdnei r9, 0 */
	assert_contains(of_word("ppc64le", 0x7d210164), "mtmsr");
	assert_contains(of_words("ppc64le", 1, (struct words){ { lwarx, addi, stwcx, addi } }),
			"atomic");
	assert_contains(of_words("ppc64le", 3, (struct words){ { lwarx, addi, stwcx, addi } }),
			"taken");
}

TEST(suffixes_tell_entries_from_pieces)
{
	assert_int_equal(symbol_role_of("f.constprop.9.isra.0"), ROLE_ENTRY);
	assert_int_equal(symbol_role_of("f.lto_priv.1"), ROLE_ENTRY);
	assert_int_equal(symbol_role_of("f.llvm.1234567890123"), ROLE_ENTRY);
	assert_int_equal(symbol_role_of("f.part.0.constprop.0"), ROLE_PART);
	assert_int_equal(symbol_role_of("f.part.0.cold"), ROLE_NONE);
	assert_int_equal(symbol_role_of("f.cold.12"), ROLE_NONE);
	assert_int_equal(symbol_role_of("__pfx_f"), ROLE_NONE);
	assert_true(symbol_name_is_marker("__entry_text_start"));
	assert_false(symbol_name_is_marker("__pfx_seq_start"));
	assert_true(symbol_name_matches("f.isra.0", "f"));
	assert_false(symbol_name_matches("fg.isra.0", "f"));
}

TEST(types_are_those_that_the_kernel_takes)
{
	static const char *const wrong[] = { "",      "u7",    "u8x",	 "f32",	 "b0@0/8", "b4@5/8",
					     "b4@/8", "u8[0]", "u8[64]", "u8[2", "u08" };
	struct kprobe_type type;

	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_false(kprobe_type_parse(wrong[i], &type));
	assert_true(kprobe_type_parse("b4@0/32", &type));
	assert_true(kprobe_type_parse("x16[63]", &type));
	assert_int_equal(type.size * type.items, 126);
	assert_int_equal(type.needs, KPROBE_HEX_TYPES | KPROBE_ARRAYS);
}

/* The first are those around bsg_timeout in Debian's 6.1, where two files meet. */
static void prototype_among_another_files_is_in_doubt(void **state)
{
	static const size_t between[] = {
		4, 7, 8, 5, 2, 3, 9, 6, 10, 13, 18, 21, 16, 15, 12, 11, 19
	};
	static const size_t across[] = { 4, 7, 8, 5, 2, 3, 13, 18, 6, 21, 16, 15, 12, 11 };
	static const size_t far[] = { 903, 902, 5, 901 };

	(void)state;
	for (size_t i = 8; i < ARRAY_SIZE(between); i++)
		assert_int_equal(rank_is_of_other_file(between, ARRAY_SIZE(between), i), i == 8);
	assert_true(rank_is_of_other_file(across, ARRAY_SIZE(across), 8));
	assert_true(rank_is_of_other_file(far, ARRAY_SIZE(far), 2));
	assert_false(rank_is_of_other_file(far, ARRAY_SIZE(far), 1));
}

RUN_TESTS(cmocka_unit_test(prototype_among_another_files_is_in_doubt),
	  cmocka_unit_test(x86_refuses_traps_and_branches_through_memory),
	  cmocka_unit_test(s390_refuses_mask_changes_and_execute),
	  cmocka_unit_test(arm64_refuses_system_instructions),
	  cmocka_unit_test(arm64_takes_a_load_acquire_for_an_atomic_sequence),
	  cmocka_unit_test(arm64_ftrace_call_is_the_second_no_op),
	  cmocka_unit_test(arm_takes_only_what_it_can_emulate),
	  cmocka_unit_test(riscv64_refuses_system_instructions_and_reservations),
	  cmocka_unit_test(ppc64_refuses_traps_and_reservations),
	  cmocka_unit_test(suffixes_tell_entries_from_pieces),
	  cmocka_unit_test(types_are_those_that_the_kernel_takes))
