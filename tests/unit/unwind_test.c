/* The expected values follow from the DWARF standard and Arm's exception-handling ABI. */
#include <dwarf.h>

#include "analyzer/architectures.h"
#include "analyzer/unwind/code_rules.h"
#include "analyzer/unwind/unwinder.h"
#include "formats/unwind/call_frames.h"
#include "formats/unwind/dwarf_expression.h"
#include "formats/unwind/exidx.h"
#include "tests/support/elf_builder.h"
#include "tests/support/unit.h"

#define BYTES(...)                                         \
	((struct bytes){ (const uint8_t[]){ __VA_ARGS__ }, \
			 sizeof((const uint8_t[]){ __VA_ARGS__ }) })
#define STACK 0x7000

static enum evaluation evaluate(struct bytes expression, uint64_t pc, uint64_t *out)
{
	struct stack_dump stack = { BYTES(1, 2, 3, 4, 5, 6, 7, 8), STACK, 8, true };
	struct register_set registers = { 0 };

	register_put(&registers, 7, STACK);
	register_put(&registers, SLOT_PC, pc);
	return expression_evaluate(expression,
				   &(struct expression_inputs){ arch_by_name("x86_64")->unwind,
								&registers, &stack, NULL },
				   out);
}

static uint64_t value_of(struct bytes expression, uint64_t pc)
{
	uint64_t value;

	assert_int_equal(evaluate(expression, pc, &value), EVALUATED);
	return value;
}

TEST(a_plt_entry_is_deeper_after_its_push)
{
	struct bytes plt = BYTES(DW_OP_breg7, 8, DW_OP_breg16, 0, DW_OP_lit15, DW_OP_and,
				 DW_OP_lit11, DW_OP_ge, DW_OP_lit3, DW_OP_shl, DW_OP_plus);

	assert_int_equal(value_of(plt, 0x1036), STACK + 8);
	assert_int_equal(value_of(plt, 0x103b), STACK + 16);
}

TEST(expressions_read_the_dump_and_shuffle_values)
{
	assert_int_equal(value_of(BYTES(DW_OP_breg7, 0, DW_OP_deref), 0), 0x0102030405060708);
	assert_int_equal(value_of(BYTES(DW_OP_breg7, 6, DW_OP_deref_size, 2), 0), 0x0708);
	assert_int_equal(
		value_of(BYTES(DW_OP_lit1, DW_OP_lit7, DW_OP_lit3, DW_OP_rot, DW_OP_minus), 0), -6);
	assert_int_equal(value_of(BYTES(DW_OP_const1s, 0xf8, DW_OP_lit2, DW_OP_div), 0), -4);
	assert_int_equal(value_of(BYTES(DW_OP_lit5, DW_OP_lit1, DW_OP_bra, 0, 1, DW_OP_neg), 0), 5);
}

TEST(bad_expressions_fail)
{
	uint64_t value;

	assert_int_equal(evaluate(BYTES(DW_OP_skip, 0xff, 0xfd), 0, &value), EVALUATION_FAILED);
	assert_int_equal(evaluate(BYTES(DW_OP_lit1, DW_OP_lit0, DW_OP_div), 0, &value),
			 EVALUATION_FAILED);
	assert_int_equal(evaluate(BYTES(DW_OP_lit1, DW_OP_plus), 0, &value), EVALUATION_FAILED);
	assert_int_equal(evaluate(BYTES(DW_OP_breg3, 0), 0, &value), EVALUATION_FAILED);
	assert_int_equal(evaluate(BYTES(DW_OP_breg7, 1, DW_OP_deref), 0, &value),
			 EVALUATION_OUTSIDE_DUMP);
}

static void assert_saved_at(const struct frame_rule *rule, size_t slot, int64_t offset)
{
	assert_int_equal(rule->slots[slot].kind, LOCATION_AT_CFA);
	assert_int_equal(rule->slots[slot].offset, offset);
}

TEST(call_frame_state_is_remembered_across_an_early_exit)
{
	/* clang-format off */
	struct call_frames frames = { arch_by_name("arm")->unwind, BYTES(
		12, 0, 0, 0, 0xff, 0xff, 0xff, 0xff, 1, 0, 2, 0x7c, 14, DW_CFA_def_cfa, 13, 0,
		24, 0, 0, 0, 0, 0, 0, 0, 0, 0x10, 0, 0, 16, 0, 0, 0,
		DW_CFA_advance_loc | 1, DW_CFA_def_cfa_offset, 8, DW_CFA_offset | 14, 1,
		DW_CFA_advance_loc | 2, DW_CFA_remember_state, DW_CFA_def_cfa_offset, 0,
		DW_CFA_restore | 14, DW_CFA_advance_loc | 1, DW_CFA_restore_state), .word_size = 4 };
	/* clang-format on */
	struct frame_rule rule;

	assert_ok(call_frames_open(&frames, (struct bytes){ 0 }, 0));
	assert_true(call_frames_find(&frames, 0x1006, &rule));
	assert_int_equal(rule.cfa.offset, 0);
	assert_int_equal(rule.slots[SLOT_PC].kind, LOCATION_REGISTER);
	assert_true(call_frames_find(&frames, 0x1008, &rule));
	assert_int_equal(rule.cfa.offset, 8);
	assert_saved_at(&rule, SLOT_PC, -4);
	assert_false(call_frames_find(&frames, 0xfff, &rule));
	assert_false(call_frames_find(&frames, 0x1010, &rule));
	call_frames_close(&frames);
}

TEST(exidx_entries_are_inline_extended_or_refused)
{
	/* clang-format off */
	const struct exidx_tables tables = {
		BYTES(0, 0, 1, 0,  0x80, 0x97, 0x84, 0x08,	/* sp = r7; pop {r7, lr} */
		      0, 0, 2, 0,  0, 0, 0, 1,
		      0, 0, 3, 0,  0, 0, 0x0f, 0xec),
		/* A personality routine; sp += 0x208; pop {d8-d9}; pop {r4, lr} */
		BYTES(0, 0, 0, 0,  1, 0xb2, 1, 0xc9,  0x81, 0xa8, 0xb0, 0xb0),
		0, 0x1000, true };
	/* clang-format on */
	struct exidx_range range;
	struct frame_rule rule;

	assert_true(exidx_find(&tables, 0x100, &rule, &range));
	assert_int_equal(range.end, 0x208);
	assert_int_equal(rule.cfa.base, 7);
	assert_saved_at(&rule, 7, -8);
	assert_false(exidx_find(&tables, 0x208, &rule, &range));
	assert_true(exidx_find(&tables, 0x400, &rule, &range));
	assert_int_equal(rule.cfa.offset, 0x208 + 16 + 8);
	assert_saved_at(&rule, SLOT_PC, -4);
}

TEST(an_epilogue_is_not_followed_across_a_change_of_the_frame_pointer)
{
	/* adds r7, #84; mov sp, r7; pop {r7, pc} */
	struct code code = { BYTES(0x54, 0x37, 0xbd, 0x46, 0x80, 0xbd), .thumb = true };
	struct frame_rule rule;

	assert_false(rule_from_epilogue(arch_by_name("arm"), code, &rule));
	code.addr = 2;
	assert_true(rule_from_epilogue(arch_by_name("arm"), code, &rule));
	assert_int_equal(rule.cfa.base, 7);
	assert_int_equal(rule.cfa.offset, 8);
}

static bool locate(void *image, uint64_t runtime_addr, struct image **out, uint64_t *link_addr)
{
	*out = image;
	*link_addr = runtime_addr;
	return runtime_addr >> 12 == 1;
}

struct trial {
	const char *program;
	uint64_t register_mask, registers[3], stack[6];
	uint64_t expected[4];
	enum unwind_stop stop;
};

static void assert_unwinds(const struct trial *trial)
{
	struct blob contents = build_elf("%s", trial->program);
	struct unwound_frame frames[ARRAY_SIZE(trial->expected)] = { 0 };
	struct unwound_stack stack = { frames, ARRAY_SIZE(frames) };
	struct unwinder *unwinder;
	struct elf_file *file;
	struct image *image;

	assert_ok(elf_file_from_blob(&contents, "program", &file));
	assert_ok(image_from_files(file, NULL, &image));
	assert_ok(unwinder_create(&unwinder));
	assert_ok(unwind_user_stack(
		unwinder,
		&(struct user_snapshot){ image->arch,
					 HOST_BIG_ENDIAN,
					 trial->register_mask,
					 (const uint8_t *)trial->registers,
					 { (const uint8_t *)trial->stack, sizeof(trial->stack) } },
		&(struct user_code){ locate, image }, &stack));
	for (size_t i = 0; i < ARRAY_SIZE(frames); i++)
		assert_int_equal(frames[i].runtime_addr, trial->expected[i]);
	assert_int_equal(stack.stop, trial->stop);
	unwinder_destroy(unwinder);
	image_destroy(image);
}

/* A PLT's header pushes a pair; its entry pushes nothing. f: stp x29, x30, [sp, #-16]!; bl; ret */
#define ARM64_PLT                                                                                                       \
	"elf machine=arm64\n"                                                                                           \
	"section name=.plt addr=0x1000 flags=alloc,code words=0xa9bf7bf0,0x90000010,0xd61f0220,0x90000010,0xd61f0220\n" \
	"section addr=0x1100 words=0xa9bf7bfd,0x97ffffc2,0xd65f03c0,0x97fffffd,0xd503201f\n"                            \
	"symbol name=f value=0x1100 size=12\nsymbol name=_start value=0x110c size=8\n"
#define ARM64_LR_SP_PC (UINT64_C(7) << 30)

TEST(a_plt_without_tables_is_left_by_its_code)
{
	assert_unwinds(&(struct trial){ ARM64_PLT,
					ARM64_LR_SP_PC,
					{ 0x1108, STACK, 0x1010 },
					{ 0, 0x1110 },
					{ 0x1010, 0x1108, 0x1110 },
					UNWIND_COMPLETE });
	assert_unwinds(&(struct trial){ ARM64_PLT,
					ARM64_LR_SP_PC,
					{ 0x1108, STACK, 0x1004 },
					{ 0, 0x1108, 0, 0x1110 },
					{ 0x1004, 0x1108, 0x1110 },
					UNWIND_COMPLETE });
}

TEST(a_signature_is_stripped_however_wide_addresses_are)
{
	assert_unwinds(&(struct trial){ ARM64_PLT,
					ARM64_LR_SP_PC,
					{ 0x7f000000001108, STACK, 0x1010 },
					{ 0, 0x12358000001110 },
					{ 0x1010, 0x1108, 0x1110 },
					UNWIND_COMPLETE });
}

/* One entry for all code, whose return address is at 16 from an SP that never moves. */
#define PPC64_FRAMELESS                                                           \
	"elf machine=ppc64le\nsection addr=0x1000 size=0x100\n"                   \
	"section name=.debug_frame flags=0 data=0c000000ffffffff01000478410c0100" \
	"1800000000000000"                                                        \
	"0010000000000000"                                                        \
	"0001000000000000"                                                        \
	"4111417e\n"
#define PPC64_SP_PC_LR (BIT(1) | BIT(32) | BIT(36))

TEST(a_caller_may_have_no_frame_but_may_not_loop)
{
	assert_unwinds(&(struct trial){ PPC64_FRAMELESS,
					PPC64_SP_PC_LR,
					{ STACK, 0x1000, 0x1020 },
					{ 0, 0, 0x1040 },
					{ 0x1000, 0x1020, 0x1040 },
					UNWIND_BAD_FRAME });
}

/* f: sub $64, %rsp; call f */
#define X86_DEEP \
	"elf machine=x86_64\nsection addr=0x1000 data=4883ec40e8f7ffffff90\nsymbol name=f value=0x1000 size=10\n"

TEST(each_stop_has_its_reason)
{
	assert_unwinds(&(struct trial){
		X86_DEEP, 0x180, { STACK, 0x1004 }, { 0 }, { 0x1004 }, UNWIND_DUMP_TOO_SHORT });
	assert_unwinds(&(struct trial){
		X86_DEEP, 0x180, { STACK, 0x1000 }, { 0x1005 }, { 0x1000 }, UNWIND_NO_RULE });
	assert_unwinds(&(struct trial){
		X86_DEEP, 0x180, { STACK, 0x5000 }, { 0 }, { 0x5000 }, UNWIND_UNMAPPED });
	assert_unwinds(
		&(struct trial){ X86_DEEP, 0x80, { STACK }, { 0 }, { 0 }, UNWIND_NO_REGISTERS });
}

RUN_TESTS(cmocka_unit_test(a_plt_entry_is_deeper_after_its_push),
	  cmocka_unit_test(expressions_read_the_dump_and_shuffle_values),
	  cmocka_unit_test(bad_expressions_fail),
	  cmocka_unit_test(call_frame_state_is_remembered_across_an_early_exit),
	  cmocka_unit_test(exidx_entries_are_inline_extended_or_refused),
	  cmocka_unit_test(an_epilogue_is_not_followed_across_a_change_of_the_frame_pointer),
	  cmocka_unit_test(a_plt_without_tables_is_left_by_its_code),
	  cmocka_unit_test(a_signature_is_stripped_however_wide_addresses_are),
	  cmocka_unit_test(a_caller_may_have_no_frame_but_may_not_loop),
	  cmocka_unit_test(each_stop_has_its_reason))
