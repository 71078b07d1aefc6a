/* The scalar instructions. As in objdump 2.40, most with an immediate go by their plain name. */
#include "arch-riscv/opcodes.h"

#define F5(value) F7((value) << 2)
#define THREE " <rd>,<rs1>,<rs2>"
#define TWO " <rd>,<rs1>"
#define WITH_IMMEDIATE " <rd>,<rs1>,<imm>"
#define WITH_SHIFT " <rd>,<rs1>,<shift>"
#define WITH_WORD_SHIFT " <rd>,<rs1>,<wshift>"
#define ATOMIC "<order> <rd>,<rs2>,(<rs1>)"
#define THREE_FLOATS ".<f> <fd>,<fs1>,<fs2>"
#define FOUR_FLOATS ".<f> <fd>,<fs1>,<fs2>,<fs3><round>"

/* clang-format off */
static const struct opcode_row integer[] = {
	{ OP_LOAD, "l<loaded> <rd>,<imm>(<rs1>)" },
	{ OP_STORE, "s<stored> <rs2>,<offset>(<rs1>)" },
	{ OP_AUIPC, "auipc <rd>,<upper>" },
	{ OP_LUI, "lui <rd>,<upper>" },

	{ KIND_ADDI, "nop" },
	{ KIND_ADDI, "li <rd>,<imm>" },
	{ KIND_ADDI, "mv" TWO },
	{ KIND_ADDI, "add" WITH_IMMEDIATE },
	{ OP_IMM | F3(1), "sll" WITH_SHIFT },
	{ OP_IMM | F3(2), "slti" WITH_IMMEDIATE },
	{ OP_IMM | F3(3) | IMM(1), "seqz" TWO },
	{ OP_IMM | F3(3), "sltiu" WITH_IMMEDIATE },
	{ OP_IMM | F3(4) | IMM(0xfff), "not" TWO },
	{ OP_IMM | F3(4), "xor" WITH_IMMEDIATE },
	{ OP_IMM | F3(5), "srl" WITH_SHIFT },
	{ OP_IMM | F3(5) | F7(0x20), "sra" WITH_SHIFT },
	{ OP_IMM | F3(6), "prefetch.i <line>(<rs1>)" },
	{ OP_IMM | F3(6) | RS2(1), "prefetch.r <line>(<rs1>)" },
	{ OP_IMM | F3(6) | RS2(3), "prefetch.w <line>(<rs1>)" },
	{ OP_IMM | F3(6), "or" WITH_IMMEDIATE },
	{ OP_IMM | F3(7) | IMM(0xff), "zext.b" TWO },
	{ OP_IMM | F3(7), "and" WITH_IMMEDIATE },
	{ OP_IMM_32, "sext.w" TWO },
	{ OP_IMM_32, "addw" WITH_IMMEDIATE },
	{ OP_IMM_32 | F3(1), "sllw" WITH_WORD_SHIFT },
	{ OP_IMM_32 | F3(5), "srlw" WITH_WORD_SHIFT },
	{ OP_IMM_32 | F3(5) | F7(0x20), "sraw" WITH_WORD_SHIFT },

	{ OP_JALR | RS1(X_RA), "ret" },
	{ OP_JALR, "jr <rs1>" },
	{ OP_JALR, "jr <imm>(<rs1>)" },
	{ OP_JALR | RD(X_RA), "jalr <rs1>" },
	{ OP_JALR | RD(X_RA), "jalr <imm>(<rs1>)" },
	{ OP_JALR, "jalr" TWO },
	{ OP_JALR, "jalr <rd>,<imm>(<rs1>)" },
	{ OP_JAL, "j <far>" },
	{ OP_JAL | RD(X_RA), "jal <far>" },
	{ OP_JAL, "jal <rd>,<far>" },
	{ OP_BRANCH, "beqz <rs1>,<near>" },
	{ OP_BRANCH | F3(1), "bnez <rs1>,<near>" },
	{ OP_BRANCH | F3(4), "bltz <rs1>,<near>" },
	{ OP_BRANCH | F3(4), "bgtz <rs2>,<near>" },
	{ OP_BRANCH | F3(5), "blez <rs2>,<near>" },
	{ OP_BRANCH | F3(5), "bgez <rs1>,<near>" },
	{ OP_BRANCH, "b<condition> <rs1>,<rs2>,<near>" },

	{ OP_REG | F3(2), "sltz" TWO },
	{ OP_REG | F3(2), "sgtz <rd>,<rs2>" },
	{ OP_REG | F3(3), "snez <rd>,<rs2>" },
	{ OP_REG, "<operation>" THREE },
	{ OP_REG | F7(0x20), "neg <rd>,<rs2>" },
	{ OP_REG | F7(0x20), "sub" THREE },
	{ OP_REG | F7(0x20) | F3(5), "sra" THREE },
	{ OP_REG | F7(1), "<multiply>" THREE },
	{ OP_REG_32, "addw" THREE },
	{ OP_REG_32 | F3(1), "sllw" THREE },
	{ OP_REG_32 | F3(5), "srlw" THREE },
	{ OP_REG_32 | F7(0x20), "negw <rd>,<rs2>" },
	{ OP_REG_32 | F7(0x20), "subw" THREE },
	{ OP_REG_32 | F7(0x20) | F3(5), "sraw" THREE },
	{ OP_REG_32 | F7(1), "mulw" THREE },
	{ OP_REG_32 | F7(1) | F3(4), "<divide>w" THREE },
	{ OP_REG | F7(7) | F3(5), "czero.eqz" THREE },
	{ OP_REG | F7(7) | F3(7), "czero.nez" THREE },

	{ OP_AMO | F3(2) | F5(2), "lr.<wd><order> <rd>,(<rs1>)" },
	{ OP_AMO | F3(2) | F5(3), "sc.<wd>" ATOMIC },
	{ OP_AMO | F3(2) | F5(1), "amoswap.<wd>" ATOMIC },
	{ OP_AMO | F3(2), "amo<atomic>.<wd>" ATOMIC },
	{ OP_AMO | F5(1), "amoswap.<bh>" ATOMIC },
	{ OP_AMO, "amo<atomic>.<bh>" ATOMIC },
	{ OP_AMO | F5(5), "amocas.<swapped>" ATOMIC },
};

/* Zba, Zbb, Zbc and Zbs, then the scalar cryptography that builds on them. */
static const struct opcode_row bits[] = {
	{ OP_REG_32 | F7(4), "zext.w" TWO },
	{ OP_REG_32 | F7(4), "add.uw" THREE },
	{ OP_REG | F7(0x10), "sh<scale>add" THREE },
	{ OP_REG_32 | F7(0x10), "sh<scale>add.uw" THREE },
	{ OP_IMM_32 | F7(4) | F3(1), "slli.uw" WITH_SHIFT },

	{ OP_REG | F7(0x20) | F3(4), "xnor" THREE },
	{ OP_REG | F7(0x20) | F3(6), "orn" THREE },
	{ OP_REG | F7(0x20) | F3(7), "andn" THREE },
	{ OP_IMM | F3(1) | IMM(0x600), "<count>" TWO },
	{ OP_IMM_32 | F3(1) | IMM(0x600), "<count>w" TWO },
	{ OP_IMM | F3(1) | IMM(0x604), "sext.b" TWO },
	{ OP_IMM | F3(1) | IMM(0x605), "sext.h" TWO },
	{ OP_REG_32 | F7(4) | F3(4), "zext.h" TWO },
	{ OP_REG | F7(5) | F3(4), "<extreme>" THREE },
	{ OP_REG | F7(0x30) | F3(1), "rol" THREE },
	{ OP_REG | F7(0x30) | F3(5), "ror" THREE },
	{ OP_REG_32 | F7(0x30) | F3(1), "rolw" THREE },
	{ OP_REG_32 | F7(0x30) | F3(5), "rorw" THREE },
	{ OP_IMM | F7(0x30) | F3(5), "ror" WITH_SHIFT },
	{ OP_IMM_32 | F7(0x30) | F3(5), "rorw" WITH_WORD_SHIFT },
	{ OP_IMM | F3(5) | IMM(0x287), "orc.b" TWO },
	{ OP_IMM | F3(5) | IMM(0x6b8), "rev8" TWO },

	{ OP_REG | F7(5) | F3(1), "clmul" THREE },
	{ OP_REG | F7(5) | F3(2), "clmulr" THREE },
	{ OP_REG | F7(5) | F3(3), "clmulh" THREE },

	{ OP_REG | F7(0x14) | F3(1), "bset" THREE },
	{ OP_REG | F7(0x24) | F3(1), "bclr" THREE },
	{ OP_REG | F7(0x34) | F3(1), "binv" THREE },
	{ OP_REG | F7(0x24) | F3(5), "bext" THREE },
	{ OP_IMM | F7(0x14) | F3(1), "bset" WITH_SHIFT },
	{ OP_IMM | F7(0x24) | F3(1), "bclr" WITH_SHIFT },
	{ OP_IMM | F7(0x34) | F3(1), "binv" WITH_SHIFT },
	{ OP_IMM | F7(0x24) | F3(5), "bext" WITH_SHIFT },

	{ OP_REG | F7(4) | F3(4), "pack" THREE },
	{ OP_REG | F7(4) | F3(7), "packh" THREE },
	{ OP_REG_32 | F7(4) | F3(4), "packw" THREE },
	{ OP_IMM | F3(5) | IMM(0x687), "brev8" TWO },
	{ OP_REG | F7(0x14) | F3(2), "xperm4" THREE },
	{ OP_REG | F7(0x14) | F3(4), "xperm8" THREE },
	{ OP_REG | F7(0x19), "aes64es" THREE },
	{ OP_REG | F7(0x1b), "aes64esm" THREE },
	{ OP_REG | F7(0x1d), "aes64ds" THREE },
	{ OP_REG | F7(0x1f), "aes64dsm" THREE },
	{ OP_REG | F7(0x3f), "aes64ks2" THREE },
	{ OP_IMM | F3(1) | IMM(0x300), "aes64im" TWO },
	{ OP_IMM | F3(1) | IMM(0x310), "aes64ks1i" TWO ",<key round>" },
	{ OP_IMM | F3(1) | IMM(0x100), "sha256<sigma>" TWO },
	{ OP_IMM | F3(1) | IMM(0x104), "sha512<sigma>" TWO },
	{ OP_IMM | F3(1) | IMM(0x108), "sm3p0" TWO },
	{ OP_IMM | F3(1) | IMM(0x109), "sm3p1" TWO },
	{ OP_REG | F7(0x18), "sm4ed" THREE ",<byte>" },
	{ OP_REG | F7(0x1a), "sm4ks" THREE ",<byte>" },
};

#define CSRRW (OP_SYSTEM | F3(1))
#define CSRRS (OP_SYSTEM | F3(2))
#define CSRRWI (OP_SYSTEM | F3(5))
#define HYPERVISOR (OP_SYSTEM | F3(4))

static const struct opcode_row privileged[] = {
	{ OP_MISC_MEM | IMM(0x0ff), "fence" },
	{ OP_MISC_MEM | IMM(0x010), "pause" },
	{ OP_MISC_MEM | IMM(0x833), "fence.tso" },
	{ OP_MISC_MEM, "fence <before>,<after>" },
	{ OP_MISC_MEM | F3(1), "fence.i" },
	{ OP_MISC_MEM | F3(2), "cbo.inval (<rs1>)" },
	{ OP_MISC_MEM | F3(2) | IMM(1), "cbo.clean (<rs1>)" },
	{ OP_MISC_MEM | F3(2) | IMM(2), "cbo.flush (<rs1>)" },
	{ OP_MISC_MEM | F3(2) | IMM(4), "cbo.zero (<rs1>)" },

	{ RISCV_ECALL, "ecall" },
	{ RISCV_EBREAK, "ebreak" },
	{ RISCV_UNIMP, "unimp" },
	{ OP_SYSTEM | IMM(0x00d), "wrs.nto" },
	{ OP_SYSTEM | IMM(0x01d), "wrs.sto" },
	{ OP_SYSTEM | IMM(0x102), "sret" },
	{ OP_SYSTEM | IMM(0x302), "mret" },
	{ OP_SYSTEM | IMM(0x7b2), "dret" },
	{ OP_SYSTEM | IMM(0x105), "wfi" },
	{ OP_SYSTEM | F7(0x09), "sfence.vma" },
	{ OP_SYSTEM | F7(0x09), "sfence.vma <rs1>" },
	{ OP_SYSTEM | F7(0x09), "sfence.vma <rs1>,<rs2>" },
	{ OP_SYSTEM | F7(0x0b), "sinval.vma <rs1>,<rs2>" },
	{ OP_SYSTEM | IMM(0x180), "sfence.w.inval" },
	{ OP_SYSTEM | IMM(0x181), "sfence.inval.ir" },
	{ OP_SYSTEM | F7(0x11), "hfence.<stage>" },
	{ OP_SYSTEM | F7(0x11), "hfence.<stage> <rs1>" },
	{ OP_SYSTEM | F7(0x11), "hfence.<stage> <rs1>,<rs2>" },
	{ OP_SYSTEM | F7(0x13), "hinval.<stage> <rs1>,<rs2>" },
	{ HYPERVISOR | F7(0x30), "hlv.<guest> <rd>,(<rs1>)" },
	{ HYPERVISOR | F7(0x30) | RS2(1), "hlv.bu <rd>,(<rs1>)" },
	{ HYPERVISOR | F7(0x32) | RS2(1), "hlv.hu <rd>,(<rs1>)" },
	{ HYPERVISOR | F7(0x34) | RS2(1), "hlv.wu <rd>,(<rs1>)" },
	{ HYPERVISOR | F7(0x32) | RS2(3), "hlvx.hu <rd>,(<rs1>)" },
	{ HYPERVISOR | F7(0x34) | RS2(3), "hlvx.wu <rd>,(<rs1>)" },
	{ HYPERVISOR | F7(0x31), "hsv.<guest> <rs2>,(<rs1>)" },

	{ CSRRS | IMM(0xc00), "rdcycle <rd>" },
	{ CSRRS | IMM(0xc01), "rdtime <rd>" },
	{ CSRRS | IMM(0xc02), "rdinstret <rd>" },
	{ CSRRS, "fr<fcsr> <rd>" },
	{ CSRRW, "fs<fcsr> <rs1>" },
	{ CSRRW, "fs<fcsr>" TWO },
	{ CSRRWI | IMM(1), "fsflagsi <rd>,<uimm>" },
	{ CSRRWI | IMM(2), "fsrmi <rd>,<uimm>" },
	{ CSRRS, "csrr <rd>,<csr>" },
	{ OP_SYSTEM, "csr<change> <csr>,<rs1>" },
	{ OP_SYSTEM | F3(4), "csr<change> <csr>,<uimm>" },
	{ OP_SYSTEM, "csrr<change> <rd>,<csr>,<rs1>" },
	{ OP_SYSTEM | F3(4), "csrr<change> <rd>,<csr>,<uimm>" },
};

#define CONVERT(to, from) (OP_FP | F7(0x20 | (to)) | RS2(from))
enum { SINGLE, DOUBLE, HALF, QUAD };

static const struct opcode_row floats[] = {
	{ OP_LOAD_FP, "fl<fwidth> <fd>,<imm>(<rs1>)" },
	{ OP_STORE_FP, "fs<fwidth> <fs2>,<offset>(<rs1>)" },
	{ OP_MADD, "fmadd" FOUR_FLOATS },
	{ OP_MSUB, "fmsub" FOUR_FLOATS },
	{ OP_NMSUB, "fnmsub" FOUR_FLOATS },
	{ OP_NMADD, "fnmadd" FOUR_FLOATS },
	{ OP_FP | F5(0), "fadd" THREE_FLOATS "<round>" },
	{ OP_FP | F5(1), "fsub" THREE_FLOATS "<round>" },
	{ OP_FP | F5(2), "fmul" THREE_FLOATS "<round>" },
	{ OP_FP | F5(3), "fdiv" THREE_FLOATS "<round>" },
	{ OP_FP | F5(11), "fsqrt.<f> <fd>,<fs1><round>" },
	{ OP_FP | F5(4), "fmv.<f> <fd>,<fs1=fs2>" },
	{ OP_FP | F5(4) | F3(1), "fneg.<f> <fd>,<fs1=fs2>" },
	{ OP_FP | F5(4) | F3(2), "fabs.<f> <fd>,<fs1=fs2>" },
	{ OP_FP | F5(4), "fsgnj" THREE_FLOATS },
	{ OP_FP | F5(4) | F3(1), "fsgnjn" THREE_FLOATS },
	{ OP_FP | F5(4) | F3(2), "fsgnjx" THREE_FLOATS },
	{ OP_FP | F5(5), "fmin" THREE_FLOATS },
	{ OP_FP | F5(5) | F3(1), "fmax" THREE_FLOATS },
	{ OP_FP | F5(0x14), "fle.<f> <rd>,<fs1>,<fs2>" },
	{ OP_FP | F5(0x14) | F3(1), "flt.<f> <rd>,<fs1>,<fs2>" },
	{ OP_FP | F5(0x14) | F3(2), "feq.<f> <rd>,<fs1>,<fs2>" },
	{ OP_FP | F5(0x1c) | F3(1), "fclass.<f> <rd>,<fs1>" },
	{ OP_FP | F5(0x1c), "fmv.x.<moved> <rd>,<fs1>" },
	{ OP_FP | F5(0x1e), "fmv.<moved>.x <fd>,<rs1>" },

	/* A conversion that is always exact shows no rounding mode. */
	{ OP_FP | F5(0x18), "fcvt.<integer>.<f> <rd>,<fs1><round>" },
	{ OP_FP | F5(0x1a) | F7(DOUBLE), "fcvt.d.w <fd>,<rs1>" },
	{ OP_FP | F5(0x1a) | F7(DOUBLE) | RS2(1), "fcvt.d.wu <fd>,<rs1>" },
	{ OP_FP | F5(0x1a) | F7(QUAD), "fcvt.q.<integer> <fd>,<rs1><idle round>" },
	{ OP_FP | F5(0x1a), "fcvt.<f>.<integer> <fd>,<rs1><round>" },
	{ CONVERT(SINGLE, HALF), "fcvt.s.h <fd>,<fs1>" },
	{ CONVERT(DOUBLE, HALF), "fcvt.d.h <fd>,<fs1>" },
	{ CONVERT(DOUBLE, SINGLE), "fcvt.d.s <fd>,<fs1>" },
	{ CONVERT(QUAD, HALF), "fcvt.q.h <fd>,<fs1>" },
	{ CONVERT(QUAD, SINGLE), "fcvt.q.s <fd>,<fs1>" },
	{ CONVERT(QUAD, DOUBLE), "fcvt.q.d <fd>,<fs1>" },
	{ CONVERT(HALF, SINGLE), "fcvt.h.s <fd>,<fs1><round>" },
	{ CONVERT(HALF, DOUBLE), "fcvt.h.d <fd>,<fs1><round>" },
	{ CONVERT(HALF, QUAD), "fcvt.h.q <fd>,<fs1><round>" },
	{ CONVERT(SINGLE, DOUBLE), "fcvt.s.d <fd>,<fs1><round>" },
	{ CONVERT(SINGLE, QUAD), "fcvt.s.q <fd>,<fs1><round>" },
	{ CONVERT(DOUBLE, QUAD), "fcvt.d.q <fd>,<fs1><round>" },

	/* Zfa */
	{ OP_FP | F5(0x1e) | RS2(1), "fli.<f> <fd>,<constant>" },
	{ OP_FP | F5(5) | F3(2), "fminm" THREE_FLOATS },
	{ OP_FP | F5(5) | F3(3), "fmaxm" THREE_FLOATS },
	{ OP_FP | F5(8) | RS2(4), "fround.<f> <fd>,<fs1><round>" },
	{ OP_FP | F5(8) | RS2(5), "froundnx.<f> <fd>,<fs1><round>" },
	{ OP_FP | F5(0x14) | F3(4), "fleq.<f> <rd>,<fs1>,<fs2>" },
	{ OP_FP | F5(0x14) | F3(5), "fltq.<f> <rd>,<fs1>,<fs2>" },
	{ OP_FP | F5(0x18) | F7(DOUBLE) | RS2(8) | F3(1), "fcvtmod.w.d <rd>,<fs1>,rtz" },
};

/* Two-byte instructions that change nothing, and are kept for hints. */
static const struct opcode_row hints[] = {
	{ 0x0001, "nop" },
	{ 0x0001, "c.nop <cimm>" },
	{ 0x0001, "add <rd>,<rd>,0" },
	{ 0x4001, "c.li zero,<cimm>" },
	{ 0x6001, "c.lui zero,<cupper>" },
	{ 0x8002, "c.mv zero,<crs2>" },
	{ 0x9002, "c.add zero,<crs2>" },
	{ 0x0002, "c.slli64 <rd>" },
	{ 0x0002, "c.slli zero,<cshift>" },
	{ 0x8001, "c.srli64 <crd>" },
	{ 0x8401, "c.srai64 <crd>" },
	{ 0x6081, "c.mop.<mop>" },
};
/* clang-format on */

const struct opcode_group riscv_integer_opcodes = OPCODE_GROUP(integer);
const struct opcode_group riscv_bit_opcodes = OPCODE_GROUP(bits);
const struct opcode_group riscv_system_opcodes = OPCODE_GROUP(privileged);
const struct opcode_group riscv_float_opcodes = OPCODE_GROUP(floats);
const struct opcode_group riscv_hint_opcodes = OPCODE_GROUP(hints);
