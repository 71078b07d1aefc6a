#include "arch-arm/arm64_opcodes.h"

/* clang-format off */
#define BASE "[<Xn|SP>]"
/* Once for bytes and halfwords, and once for words and doublewords. @data has the register's kind. */
#define SIZED(value, name, data) \
	{ value, name "<bh> " data("w") }, { (value) | 0x80000000, name " " data("<wx30>") }
#define SOURCE(kind) kind "<Rm>, " BASE
#define EXCHANGED(kind) kind "<Rm>, " kind "<Rd>, " BASE
#define PLAIN(kind) kind "<Rd>, " BASE
#define UNSCALED(kind) kind "<Rd>, [<Xn|SP><+imm9>]"
#define SCALAR "<sf><Rd>, <sf><Rn>"

static const struct opcode_row base[] = {
	{ 0x12800000, "mov <sf><Rd>, <moved>" }, { 0x00000000, "udf <imm16>" },
	{ 0x54000000, "b.<cond> <target>" }, { 0x54000010, "bc.<cond> <target>" },
	{ 0x1e201000, "fmov <sd><d>, <float>" },

	/* Atomics, and ordered and unprivileged accesses */
	SIZED(0x3820001f, "st<operation><release>", SOURCE),
	SIZED(0x38200000, "ld<operation><order>", EXCHANGED),
	SIZED(0x38208000, "swp<order>", EXCHANGED), SIZED(0x08a07c00, "cas<swap order>", EXCHANGED),
	{ 0x08207c00, "casp<swap order> <pair m>, <pair d>, " BASE },
	SIZED(0x38bfc000, "ldapr", PLAIN), SIZED(0x08df7c00, "ldlar", PLAIN),
	SIZED(0x089f7c00, "stllr", PLAIN), SIZED(0x19400000, "ldapur", UNSCALED),
	SIZED(0x19000000, "stlur", UNSCALED), SIZED(0x38400800, "ldtr", UNSCALED),
	{ 0x99800000, "ldapursw " UNSCALED("x") },

	/* Pointer authentication */
	{ 0xdac10000, "<authenticate><key> <Xd>, <Xn|SP>" }, { 0xdac123e0, "<authenticate>z<key> <Xd>" },
	{ 0xdac143e0, "xpaci <Xd>" }, { 0xdac147e0, "xpacd <Xd>" },
	{ 0x9ac03000, "pacga <Xd>, <Xn>, <Xm|SP>" },
	{ 0xd65f0bff, "reta<key>" }, { 0xd69f0bff, "ereta<key>" },
	{ 0xd61f081f, "bra<key>z <Xn>" }, { 0xd63f081f, "blra<key>z <Xn>" },
	{ 0xd71f0800, "bra<key> <Xn>, <Xd|SP>" }, { 0xd73f0800, "blra<key> <Xn>, <Xd|SP>" },
	{ 0xf8200400, "ldra<key23> <Xd>, [<Xn|SP><+words>]<!>" },

	/* Memory tagging */
	{ 0x9ac01000, "irg <Xd|SP>, <Xn|SP><Xm or none>" }, { 0x9ac01400, "gmi <Xd>, <Xn|SP>, <Xm>" },
	{ 0x9ac00000, "subp <Xd>, <Xn|SP>, <Xm|SP>" },
	{ 0x91800000, "addg <Xd|SP>, <Xn|SP>, <tag offset>, <tag>" },
	{ 0xd1800000, "subg <Xd|SP>, <Xn|SP>, <tag offset>, <tag>" },
	{ 0xd9200000, "stzgm <Xd>, " BASE }, { 0xd9a00000, "stgm <Xd>, " BASE },
	{ 0xd9e00000, "ldgm <Xd>, " BASE }, { 0xd9600000, "ldg <Xd>, [<Xn|SP><+granules>]" },
	{ 0xd9200400, "<tag store> <Xd|SP>, " BASE ", <granules>" },
	{ 0xd9200800, "<tag store> <Xd|SP>, [<Xn|SP><+granules>]" },
	{ 0xd9200c00, "<tag store> <Xd|SP>, [<Xn|SP>, <granules>]!" },
	{ 0x68800000, "stgp <Xd>, <Xa>, " BASE ", <granules7>" },
	{ 0x69000000, "stgp <Xd>, <Xa>, [<Xn|SP><+granules7>]" },
	{ 0x69800000, "stgp <Xd>, <Xa>, [<Xn|SP>, <granules7>]!" },

	/* Copying and setting memory */
	{ 0x19000400, "cpyf<stage><copy access><copy hint> <copy>" },
	{ 0x1d000400, "cpy<stage><copy access><copy hint> <copy>" },
	{ 0x19c00400, "set<set stage><set options> [<Xd>]!, <Xn>!, <Xm>" },
	{ 0x1dc00400, "setg<set stage><set options> [<Xd>]!, <Xn>!, <Xm>" },

	/* Common short sequences, and flags */
	{ 0x5ac02000, "abs " SCALAR }, { 0x5ac01c00, "cnt " SCALAR }, { 0x5ac01800, "ctz " SCALAR },
	{ 0x1ac06000, "<extreme> " SCALAR ", <sf><Rm>" }, { 0x1e7e0000, "fjcvtzs <Wd>, d<n>" },
	{ 0x3a00080d, "setf8 <Wn>" }, { 0x3a00480d, "setf16 <Wn>" },
};

#define HINT(number) (0xd503201f | (number) << 5)
#define SYS(op1, crn, crm, op2) (0xd5080000 | (op1) << 16 | (crn) << 12 | (crm) << 8 | (op2) << 5)
#define PSTATE(op1, crm, op2) (0xd500401f | (op1) << 16 | (crm) << 8 | (op2) << 5)

static const struct opcode_row privileged[] = {
	{ HINT(7), "xpaclri" }, { HINT(8), "pacia1716" }, { HINT(10), "pacib1716" },
	{ HINT(12), "autia1716" }, { HINT(14), "autib1716" }, { HINT(16), "esb" },
	{ HINT(17), "psb csync" }, { HINT(18), "tsb csync" }, { HINT(20), "csdb" },
	{ HINT(22), "clearbhb" }, { HINT(24), "paciaz" }, { HINT(25), "paciasp" }, { HINT(26), "pacibz" },
	{ HINT(27), "pacibsp" }, { HINT(28), "autiaz" }, { HINT(29), "autiasp" }, { HINT(30), "autibz" },
	{ HINT(31), "autibsp" }, { HINT(32), "bti <bti>" },
	{ 0xd50330ff, "sb" }, { 0xd503309f, "ssbb" }, { 0xd503349f, "pssbb" },
	{ 0xd5031000, "wfet <Xd>" }, { 0xd5031020, "wfit <Xd>" },
	{ PSTATE(0, 0, 0), "cfinv" }, { PSTATE(0, 0, 1), "xaflag" }, { PSTATE(0, 0, 2), "axflag" },
	{ PSTATE(0, 0, 3), "msr uao, <bit>" }, { PSTATE(0, 0, 4), "msr pan, <bit>" },
	{ PSTATE(3, 0, 1), "msr ssbs, <bit>" }, { PSTATE(3, 0, 2), "msr dit, <bit>" },
	{ PSTATE(3, 0, 4), "msr tco, <bit>" },
	{ PSTATE(3, 2, 3), "smstop sm" }, { PSTATE(3, 3, 3), "smstart sm" },
	{ PSTATE(3, 4, 3), "smstop za" }, { PSTATE(3, 5, 3), "smstart za" },
	{ PSTATE(3, 6, 3), "smstop" }, { PSTATE(3, 7, 3), "smstart" },
	{ 0xd5200000, "mrs <Xd>, <register>" }, { 0xd5000000, "msr <register>, <Xd>" },

	{ SYS(0, 8, 0, 0), "tlbi <range><domain>, <Xd>" }, { SYS(0, 8, 1, 0), "tlbi <outer>os, <Xd>" },
	{ SYS(0, 8, 1, 0) | 31, "tlbi vmalle1os" }, { SYS(4, 8, 0, 2), "tlbi ripas2e1is, <Xd>" },
	{ SYS(4, 8, 0, 6), "tlbi ripas2le1is, <Xd>" }, { SYS(4, 8, 4, 2), "tlbi ripas2e1, <Xd>" },
	{ SYS(4, 8, 2, 1), "tlbi rvae2is, <Xd>" }, { SYS(4, 8, 2, 5), "tlbi rvale2is, <Xd>" },
	{ SYS(3, 7, 12, 1), "dc cvap, <Xd>" }, { SYS(3, 7, 13, 1), "dc cvadp, <Xd>" },
	{ SYS(3, 7, 4, 3), "dc gva, <Xd>" }, { SYS(3, 7, 4, 4), "dc gzva, <Xd>" },
	{ SYS(0, 7, 6, 4), "dc igsw, <Xd>" }, { SYS(0, 7, 6, 6), "dc igdsw, <Xd>" },
	{ SYS(0, 7, 10, 4), "dc cgsw, <Xd>" }, { SYS(0, 7, 10, 6), "dc cgdsw, <Xd>" },
	{ SYS(0, 7, 14, 4), "dc cigsw, <Xd>" }, { SYS(0, 7, 14, 6), "dc cigdsw, <Xd>" },
	{ SYS(0, 7, 9, 0), "at s1e1rp, <Xd>" }, { SYS(0, 7, 9, 1), "at s1e1wp, <Xd>" },
};

#define THREE(shape) " v<d>." shape ", v<n>." shape ", v<m>." shape
#define FOUR(shape) THREE(shape) ", v<a>." shape
#define Z3(size) " z<d>." size ", z<n>." size ", z<m>." size
/* A whole vector, at a multiple of the vector length or at an index. */
#define CONTIGUOUS(size, name, element, scale) \
	{ 0xa400a000 | (size) * 0x00a00000, "ld1" name " {z<d>." element "}, <Pg>/z, [<Xn|SP><+vl4>]" }, \
	{ 0xe400e000 | (size) * 0x00a00000, "st1" name " {z<d>." element "}, <Pg>, [<Xn|SP><+vl4>]" }, \
	{ 0xa4004000 | (size) * 0x00a00000, "ld1" name " {z<d>." element "}, <Pg>/z, [<Xn|SP>, <index>" scale "]" }, \
	{ 0xe4004000 | (size) * 0x00a00000, "st1" name " {z<d>." element "}, <Pg>, [<Xn|SP>, <index>" scale "]" }

static const struct opcode_row vector[] = {
	{ 0x0f00f400, "fmov v<d>.<2s>, <floats>" }, { 0x6f00f400, "fmov v<d>.2d, <floats>" },
	{ 0x0f00a400, "<us>xtl<2> v<d>.<wide>, v<n>.<narrow>" },
	{ 0x0e809400, "<us>dot v<d>.<2s>, v<n>.<8b>, v<m>.<8b>" },

	/* SHA-512, SHA-3, SM3 and SM4 */
	{ 0xce608000, "sha512h q<d>, q<n>, v<m>.2d" }, { 0xce608400, "sha512h2 q<d>, q<n>, v<m>.2d" },
	{ 0xcec08000, "sha512su0 v<d>.2d, v<n>.2d" }, { 0xce608800, "sha512su1" THREE("2d") },
	{ 0xce000000, "eor3" FOUR("16b") }, { 0xce200000, "bcax" FOUR("16b") },
	{ 0xce608c00, "rax1" THREE("2d") }, { 0xce800000, "xar" THREE("2d") ", <rotation>" },
	{ 0xce400000, "sm3ss1" FOUR("4s") }, { 0xce408000, "sm3tt<sm3> v<d>.4s, v<n>.4s, v<m>.s[<lane>]" },
	{ 0xce60c000, "sm3partw1" THREE("4s") }, { 0xce60c400, "sm3partw2" THREE("4s") },
	{ 0xcec08400, "sm4e v<d>.4s, v<n>.4s" }, { 0xce60c800, "sm4ekey" THREE("4s") },

	/* Of SVE and SME, what saves their state and what string routines use */
	{ 0x85804000, "ldr z<d>, [<Xn|SP><+vl9>]" }, { 0xe5804000, "str z<d>, [<Xn|SP><+vl9>]" },
	{ 0x85800000, "ldr <Pd>, [<Xn|SP><+vl9>]" }, { 0xe5800000, "str <Pd>, [<Xn|SP><+vl9>]" },
	CONTIGUOUS(0, "b", "b", ""), CONTIGUOUS(1, "h", "h", ", lsl #1"),
	CONTIGUOUS(2, "w", "s", ", lsl #2"), CONTIGUOUS(3, "d", "d", ", lsl #3"),
	{ 0x2518e400, "pfalse <Pd>.b" }, { 0x2518e3e0, "ptrue<s16> <Pd>.<bhsd>" },
	{ 0x2518e000, "ptrue<s16> <Pd>.<bhsd>, <pattern>" }, { 0x2550c000, "ptest <Pg4>, <Pn>.b" },
	{ 0x25200400, "while<while> <Pd>.<bhsd>, <wx12><Rn>, <wx12><Rm>" },
	{ 0x2519f000, "rdffr <Pd>.b" }, { 0x25289000, "wrffr <Pn>.b" }, { 0x252c9000, "setffr" },
	{ 0x0420e3e0, "cnt<count> <Xd><times>" }, { 0x0430e3e0, "<incdec><count> <Xd><times>" },
	{ 0x04bf5000, "rdvl <Xd>, <vl>" }, { 0x04bf5800, "rdsvl <Xd>, <vl>" },
	{ 0x04205000, "addvl <Xd|SP>, <Xm|SP>, <vl>" }, { 0x04605000, "addpl <Xd|SP>, <Xm|SP>, <vl>" },
	{ 0x05e03800, "mov z<d>.d, <Xn|SP>" }, { 0x05203800, "mov z<d>.<bhsd>, <Wn|SP>" },
	{ 0x04200000, "add" Z3("<bhsd>") }, { 0x04200400, "sub" Z3("<bhsd>") },
	{ 0x04203000, "and" Z3("d") }, { 0x04a03000, "eor" Z3("d") },
	{ 0xe1000000, "ldr za[<slice>, <u4>], [<Xn|SP><+slice>]" },
	{ 0xe1200000, "str za[<slice>, <u4>], [<Xn|SP><+slice>]" },
};
/* clang-format on */

const struct opcode_group arm64_base_opcodes = OPCODE_GROUP(base);
const struct opcode_group arm64_system_opcodes = OPCODE_GROUP(privileged);
const struct opcode_group arm64_vector_opcodes = OPCODE_GROUP(vector);
