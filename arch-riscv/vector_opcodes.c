/* The vector extension 1.0, and its bit-manipulation and cryptography. */
#include "arch-riscv/opcodes.h"

/* funct3 says what the operands are: integer, float or mixed, with a vector, scalar or number. */
enum {
	IVV,
	FVV,
	MVV,
	IVI,
	IVX,
	FVF,
	MVX,
	CONFIGURE
};

#define V(funct6, operands) (OP_VECTOR | F3(operands) | F7((funct6) << 1))
#define UNMASKED F7(1)
#define CRYPTO(funct6) (OP_VECTOR_CRYPTO | F3(MVV) | F7((funct6) << 1) | UNMASKED)

/* clang-format off */
#define ROW(funct6, operands, name, last) { V(funct6, operands), name " <vd>,<vs2>,<" last "><vm>" }
#define I_V(funct6, name) ROW(funct6, IVV, name "v", "vs1")
#define I_X(funct6, name) ROW(funct6, IVX, name "x", "rs1")
#define I_I(funct6, name) ROW(funct6, IVI, name "i", "simm")
#define I_U(funct6, name) ROW(funct6, IVI, name "i", "uimm")
#define M_V(funct6, name) ROW(funct6, MVV, name "v", "vs1")
#define M_X(funct6, name) ROW(funct6, MVX, name "x", "rs1")
#define F_V(funct6, name) ROW(funct6, FVV, name "v", "vs1")
#define F_F(funct6, name) ROW(funct6, FVF, name "f", "fs1")
#define I_VX(funct6, name) I_V(funct6, name), I_X(funct6, name)
#define I_VXI(funct6, name) I_VX(funct6, name), I_I(funct6, name)
#define I_VXU(funct6, name) I_VX(funct6, name), I_U(funct6, name)
#define M_VX(funct6, name) M_V(funct6, name), M_X(funct6, name)
#define F_VF(funct6, name) F_V(funct6, name), F_F(funct6, name)
#define REDUCE(funct6, operands, name) ROW(funct6, operands, name ".vs", "vs1")
#define MASKS(funct6, name) { V(funct6, MVV) | UNMASKED, name ".mm <vd>,<vs2>,<vs1>" }
#define UNARY(funct6, operands, which, name) \
	{ V(funct6, operands) | RS1(which), name " <vd>,<vs2><vm>" }

/* Those that multiply and add name their multiplier first. */
#define FUSED(funct6, operands, name, first) \
	{ V(funct6, operands), name " <vd>,<" first ">,<vs2><vm>" }
#define M_FUSED(funct6, name) \
	FUSED(funct6, MVV, name ".vv", "vs1"), FUSED(funct6, MVX, name ".vx", "rs1")
#define F_FUSED(funct6, name) \
	FUSED(funct6, FVV, name ".vv", "vs1"), FUSED(funct6, FVF, name ".vf", "fs1")

/* These read v0 as data, such as a carry. Unmasked, some do without it. */
#define V0(funct6, operands, name, last) { V(funct6, operands), name "m <vd>,<vs2>,<" last ">,v0" }
#define V0_VX(funct6, name) V0(funct6, IVV, name ".vv", "vs1"), V0(funct6, IVX, name ".vx", "rs1")
#define V0_VXI(funct6, name) V0_VX(funct6, name), V0(funct6, IVI, name ".vi", "simm")
#define NO_V0(funct6, operands, name, last) \
	{ V(funct6, operands) | UNMASKED, name " <vd>,<vs2>,<" last ">" }

#define ADDRESSING(mode) F7((mode) << 1)

static const struct opcode_row vector[] = {
	{ OP_VECTOR | F3(CONFIGURE), "vsetvli <rd>,<rs1>,<vtype>" },
	{ OP_VECTOR | F3(CONFIGURE) | F7(0x60), "vsetivli <rd>,<uimm>,<short vtype>" },
	{ OP_VECTOR | F3(CONFIGURE) | F7(0x40), "vsetvl <rd>,<rs1>,<rs2>" },

	{ OP_LOAD_FP, "vl<segment>e<element>.v <vd>,(<rs1>)<vm>" },
	{ OP_LOAD_FP | RS2(0x10), "vl<segment>e<element>ff.v <vd>,(<rs1>)<vm>" },
	{ OP_LOAD_FP | RS2(0x0b) | UNMASKED, "vlm.v <vd>,(<rs1>)" },
	{ OP_LOAD_FP | RS2(0x08) | UNMASKED, "vl<whole>r.v <vd>,(<rs1>)" },
	{ OP_LOAD_FP | RS2(0x08) | UNMASKED, "vl<whole>re<element>.v <vd>,(<rs1>)" },
	{ OP_LOAD_FP | ADDRESSING(1), "vlux<segment>ei<element>.v <vd>,(<rs1>),<vs2><vm>" },
	{ OP_LOAD_FP | ADDRESSING(2), "vls<segment>e<element>.v <vd>,(<rs1>),<rs2><vm>" },
	{ OP_LOAD_FP | ADDRESSING(3), "vlox<segment>ei<element>.v <vd>,(<rs1>),<vs2><vm>" },
	{ OP_STORE_FP, "vs<segment>e<element>.v <vd>,(<rs1>)<vm>" },
	{ OP_STORE_FP | RS2(0x0b) | UNMASKED, "vsm.v <vd>,(<rs1>)" },
	{ OP_STORE_FP | RS2(0x08) | UNMASKED, "vs<whole>r.v <vd>,(<rs1>)" },
	{ OP_STORE_FP | ADDRESSING(1), "vsux<segment>ei<element>.v <vd>,(<rs1>),<vs2><vm>" },
	{ OP_STORE_FP | ADDRESSING(2), "vss<segment>e<element>.v <vd>,(<rs1>),<rs2><vm>" },
	{ OP_STORE_FP | ADDRESSING(3), "vsox<segment>ei<element>.v <vd>,(<rs1>),<vs2><vm>" },

	UNARY(0x03, IVX, 0, "vneg.v"), UNARY(0x0b, IVI, 31, "vnot.v"),
	UNARY(0x2c, IVX, 0, "vncvt.x.x.w"),
	I_VXI(0x00, "vadd.v"), I_VX(0x02, "vsub.v"), I_X(0x03, "vrsub.v"), I_I(0x03, "vrsub.v"),
	I_VX(0x04, "vminu.v"), I_VX(0x05, "vmin.v"), I_VX(0x06, "vmaxu.v"), I_VX(0x07, "vmax.v"),
	I_VXI(0x09, "vand.v"), I_VXI(0x0a, "vor.v"), I_VXI(0x0b, "vxor.v"),
	I_VXU(0x0c, "vrgather.v"), I_V(0x0e, "vrgatherei16.v"),
	I_X(0x0e, "vslideup.v"), I_U(0x0e, "vslideup.v"),
	I_X(0x0f, "vslidedown.v"), I_U(0x0f, "vslidedown.v"),
	V0_VXI(0x10, "vadc"), V0_VXI(0x11, "vmadc"), V0_VX(0x12, "vsbc"), V0_VX(0x13, "vmsbc"),
	NO_V0(0x11, IVV, "vmadc.vv", "vs1"), NO_V0(0x11, IVX, "vmadc.vx", "rs1"),
	NO_V0(0x11, IVI, "vmadc.vi", "simm"),
	NO_V0(0x13, IVV, "vmsbc.vv", "vs1"), NO_V0(0x13, IVX, "vmsbc.vx", "rs1"),
	V0_VXI(0x17, "vmerge"),
	{ V(0x17, IVV) | UNMASKED, "vmv.v.v <vd>,<vs1>" },
	{ V(0x17, IVX) | UNMASKED, "vmv.v.x <vd>,<rs1>" },
	{ V(0x17, IVI) | UNMASKED, "vmv.v.i <vd>,<simm>" },
	I_VXI(0x18, "vmseq.v"), I_VXI(0x19, "vmsne.v"), I_VX(0x1a, "vmsltu.v"), I_VX(0x1b, "vmslt.v"),
	I_VXI(0x1c, "vmsleu.v"), I_VXI(0x1d, "vmsle.v"),
	I_X(0x1e, "vmsgtu.v"), I_I(0x1e, "vmsgtu.v"), I_X(0x1f, "vmsgt.v"), I_I(0x1f, "vmsgt.v"),
	I_VXI(0x20, "vsaddu.v"), I_VXI(0x21, "vsadd.v"), I_VX(0x22, "vssubu.v"), I_VX(0x23, "vssub.v"),
	I_VXU(0x25, "vsll.v"), I_VX(0x27, "vsmul.v"),
	{ V(0x27, IVI) | UNMASKED, "vmv<copied>r.v <vd>,<vs2>" },
	I_VXU(0x28, "vsrl.v"), I_VXU(0x29, "vsra.v"), I_VXU(0x2a, "vssrl.v"), I_VXU(0x2b, "vssra.v"),
	I_VXU(0x2c, "vnsrl.w"), I_VXU(0x2d, "vnsra.w"),
	I_VXU(0x2e, "vnclipu.w"), I_VXU(0x2f, "vnclip.w"),
	REDUCE(0x30, IVV, "vwredsumu"), REDUCE(0x31, IVV, "vwredsum"),

	REDUCE(0x00, MVV, "vredsum"), REDUCE(0x01, MVV, "vredand"), REDUCE(0x02, MVV, "vredor"),
	REDUCE(0x03, MVV, "vredxor"), REDUCE(0x04, MVV, "vredminu"), REDUCE(0x05, MVV, "vredmin"),
	REDUCE(0x06, MVV, "vredmaxu"), REDUCE(0x07, MVV, "vredmax"),
	M_VX(0x08, "vaaddu.v"), M_VX(0x09, "vaadd.v"), M_VX(0x0a, "vasubu.v"), M_VX(0x0b, "vasub.v"),
	M_X(0x0e, "vslide1up.v"), M_X(0x0f, "vslide1down.v"),
	{ V(0x10, MVV) | UNMASKED, "vmv.x.s <rd>,<vs2>" },
	{ V(0x10, MVV) | RS1(0x10), "vcpop.m <rd>,<vs2><vm>" },
	{ V(0x10, MVV) | RS1(0x11), "vfirst.m <rd>,<vs2><vm>" },
	{ V(0x10, MVX) | UNMASKED, "vmv.s.x <vd>,<rs1>" },
	UNARY(0x12, MVV, 2, "vzext.vf8"), UNARY(0x12, MVV, 3, "vsext.vf8"),
	UNARY(0x12, MVV, 4, "vzext.vf4"), UNARY(0x12, MVV, 5, "vsext.vf4"),
	UNARY(0x12, MVV, 6, "vzext.vf2"), UNARY(0x12, MVV, 7, "vsext.vf2"),
	UNARY(0x14, MVV, 1, "vmsbf.m"), UNARY(0x14, MVV, 2, "vmsof.m"), UNARY(0x14, MVV, 3, "vmsif.m"),
	UNARY(0x14, MVV, 0x10, "viota.m"),
	{ V(0x14, MVV) | RS1(0x11), "vid.v <vd><vm>" },
	NO_V0(0x17, MVV, "vcompress.vm", "vs1"),
	{ V(0x19, MVV) | UNMASKED, "vmmv.m <vd>,<vs1=vs2>" },
	{ V(0x1d, MVV) | UNMASKED, "vmnot.m <vd>,<vs1=vs2>" },
	{ V(0x1b, MVV) | UNMASKED, "vmclr.m <vd=vs1=vs2>" },
	{ V(0x1f, MVV) | UNMASKED, "vmset.m <vd=vs1=vs2>" },
	MASKS(0x18, "vmandn"), MASKS(0x19, "vmand"), MASKS(0x1a, "vmor"), MASKS(0x1b, "vmxor"),
	MASKS(0x1c, "vmorn"), MASKS(0x1d, "vmnand"), MASKS(0x1e, "vmnor"), MASKS(0x1f, "vmxnor"),
	M_VX(0x20, "vdivu.v"), M_VX(0x21, "vdiv.v"), M_VX(0x22, "vremu.v"), M_VX(0x23, "vrem.v"),
	M_VX(0x24, "vmulhu.v"), M_VX(0x25, "vmul.v"), M_VX(0x26, "vmulhsu.v"), M_VX(0x27, "vmulh.v"),
	M_FUSED(0x29, "vmadd"), M_FUSED(0x2b, "vnmsub"), M_FUSED(0x2d, "vmacc"), M_FUSED(0x2f, "vnmsac"),
	UNARY(0x30, MVX, 0, "vwcvtu.x.x.v"), UNARY(0x31, MVX, 0, "vwcvt.x.x.v"),
	M_VX(0x30, "vwaddu.v"), M_VX(0x31, "vwadd.v"), M_VX(0x32, "vwsubu.v"), M_VX(0x33, "vwsub.v"),
	M_VX(0x34, "vwaddu.w"), M_VX(0x35, "vwadd.w"), M_VX(0x36, "vwsubu.w"), M_VX(0x37, "vwsub.w"),
	M_VX(0x38, "vwmulu.v"), M_VX(0x3a, "vwmulsu.v"), M_VX(0x3b, "vwmul.v"),
	M_FUSED(0x3c, "vwmaccu"), M_FUSED(0x3d, "vwmacc"), M_FUSED(0x3f, "vwmaccsu"),
	FUSED(0x3e, MVX, "vwmaccus.vx", "rs1"),

	{ V(0x09, FVV), "vfneg.v <vd>,<vs1=vs2><vm>" },
	{ V(0x0a, FVV), "vfabs.v <vd>,<vs1=vs2><vm>" },
	F_VF(0x00, "vfadd.v"), F_VF(0x02, "vfsub.v"), F_VF(0x04, "vfmin.v"), F_VF(0x06, "vfmax.v"),
	REDUCE(0x01, FVV, "vfredusum"), REDUCE(0x03, FVV, "vfredosum"),
	REDUCE(0x05, FVV, "vfredmin"), REDUCE(0x07, FVV, "vfredmax"),
	F_VF(0x08, "vfsgnj.v"), F_VF(0x09, "vfsgnjn.v"), F_VF(0x0a, "vfsgnjx.v"),
	F_F(0x0e, "vfslide1up.v"), F_F(0x0f, "vfslide1down.v"),
	{ V(0x10, FVV) | UNMASKED, "vfmv.f.s <fd>,<vs2>" },
	{ V(0x10, FVF) | UNMASKED, "vfmv.s.f <vd>,<fs1>" },
	UNARY(0x12, FVV, 0x00, "vfcvt.<conversion>.v"),
	UNARY(0x12, FVV, 0x0c, "vfwcvt.f.f.v"), UNARY(0x12, FVV, 0x08, "vfwcvt.<conversion>.v"),
	UNARY(0x12, FVV, 0x14, "vfncvt.f.f.w"), UNARY(0x12, FVV, 0x15, "vfncvt.rod.f.f.w"),
	UNARY(0x12, FVV, 0x10, "vfncvt.<conversion>.w"),
	UNARY(0x13, FVV, 0, "vfsqrt.v"), UNARY(0x13, FVV, 4, "vfrsqrt7.v"),
	UNARY(0x13, FVV, 5, "vfrec7.v"), UNARY(0x13, FVV, 0x10, "vfclass.v"),
	V0(0x17, FVF, "vfmerge.vf", "fs1"),
	{ V(0x17, FVF) | UNMASKED, "vfmv.v.f <vd>,<fs1>" },
	F_VF(0x18, "vmfeq.v"), F_VF(0x19, "vmfle.v"), F_VF(0x1b, "vmflt.v"), F_VF(0x1c, "vmfne.v"),
	F_F(0x1d, "vmfgt.v"), F_F(0x1f, "vmfge.v"),
	F_VF(0x20, "vfdiv.v"), F_F(0x21, "vfrdiv.v"), F_VF(0x24, "vfmul.v"), F_F(0x27, "vfrsub.v"),
	F_FUSED(0x28, "vfmadd"), F_FUSED(0x29, "vfnmadd"), F_FUSED(0x2a, "vfmsub"),
	F_FUSED(0x2b, "vfnmsub"), F_FUSED(0x2c, "vfmacc"), F_FUSED(0x2d, "vfnmacc"),
	F_FUSED(0x2e, "vfmsac"), F_FUSED(0x2f, "vfnmsac"),
	F_VF(0x30, "vfwadd.v"), F_VF(0x32, "vfwsub.v"), F_VF(0x34, "vfwadd.w"), F_VF(0x36, "vfwsub.w"),
	REDUCE(0x31, FVV, "vfwredusum"), REDUCE(0x33, FVV, "vfwredosum"), F_VF(0x38, "vfwmul.v"),
	F_FUSED(0x3c, "vfwmacc"), F_FUSED(0x3d, "vfwnmacc"), F_FUSED(0x3e, "vfwmsac"),
	F_FUSED(0x3f, "vfwnmsac"),
};

#define CIPHER(which, name) \
	{ CRYPTO(0x28) | RS1(which), name ".vv <vd>,<vs2>" }, \
	{ CRYPTO(0x29) | RS1(which), name ".vs <vd>,<vs2>" }

static const struct opcode_row crypto[] = {
	I_VX(0x01, "vandn.v"), I_VX(0x14, "vror.v"), I_VX(0x15, "vrol.v"), I_VXU(0x35, "vwsll.v"),
	ROW(0x14, IVI, "vror.vi", "rotation"),
	UNARY(0x12, MVV, 8, "vbrev8.v"), UNARY(0x12, MVV, 9, "vrev8.v"), UNARY(0x12, MVV, 10, "vbrev.v"),
	UNARY(0x12, MVV, 12, "vclz.v"), UNARY(0x12, MVV, 13, "vctz.v"), UNARY(0x12, MVV, 14, "vcpop.v"),
	M_VX(0x0c, "vclmul.v"), M_VX(0x0d, "vclmulh.v"),

	CIPHER(0, "vaesdm"), CIPHER(1, "vaesdf"), CIPHER(2, "vaesem"), CIPHER(3, "vaesef"),
	CIPHER(0x10, "vsm4r"),
	{ CRYPTO(0x29) | RS1(7), "vaesz.vs <vd>,<vs2>" },
	{ CRYPTO(0x28) | RS1(0x11), "vgmul.vv <vd>,<vs2>" },
	{ CRYPTO(0x20), "vsm3me.vv <vd>,<vs2>,<vs1>" },
	{ CRYPTO(0x21), "vsm4k.vi <vd>,<vs2>,<uimm>" },
	{ CRYPTO(0x22), "vaeskf1.vi <vd>,<vs2>,<uimm>" },
	{ CRYPTO(0x2a), "vaeskf2.vi <vd>,<vs2>,<uimm>" },
	{ CRYPTO(0x2b), "vsm3c.vi <vd>,<vs2>,<uimm>" },
	{ CRYPTO(0x2c), "vghsh.vv <vd>,<vs2>,<vs1>" },
	{ CRYPTO(0x2d), "vsha2ms.vv <vd>,<vs2>,<vs1>" },
	{ CRYPTO(0x2e), "vsha2ch.vv <vd>,<vs2>,<vs1>" },
	{ CRYPTO(0x2f), "vsha2cl.vv <vd>,<vs2>,<vs1>" },
};
/* clang-format on */

const struct opcode_group riscv_vector_opcodes = OPCODE_GROUP(vector);
const struct opcode_group riscv_vector_crypto_opcodes = OPCODE_GROUP(crypto);
