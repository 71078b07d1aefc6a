#include "arch-x86/opcodes.h"

/* clang-format off */
#define L0F (LEGACY | M0F)
#define L38 (LEGACY | M38)
#define L3A (LEGACY | M3A)
#define E0F (EVEX | P66 | M0F)
#define E38 (EVEX | P66 | M38)
#define E3A (EVEX | P66 | M3A)
#define V38 (VEX | P66 | M38)
#define UNMASKED_128 (ONLY_128 | NO_MASK)

/* Three vectors, of which the first may be in memory; the same with a broadcast. */
#define THREE "Wx,Hx,Vx"
#define SPREAD "WX,Hx,Vx"

#define SYSTEM(selector, modrm, name) { L0F | (selector), 0x01 | MODRM(modrm), name, "" }
/* A mask instruction in its four sizes. */
#define MASKS(length, opcode, name, operands) \
	{ VEX | NP | M0F | W0 | (length), opcode, name "w", operands }, \
	{ VEX | NP | M0F | W1 | (length), opcode, name "q", operands }, \
	{ VEX | P66 | M0F | W0 | (length), opcode, name "b", operands }, \
	{ VEX | P66 | M0F | W1 | (length), opcode, name "d", operands }
#define MASK_AND_GENERAL(opcode, operands) \
	{ VEX | NP | M0F | W0 | ONLY_128, opcode, "kmovw", operands }, \
	{ VEX | P66 | M0F | W0 | ONLY_128, opcode, "kmovb", operands }, \
	{ VEX | PF2 | M0F | ONLY_128, opcode, "kmov@", operands }
#define MOVE(form, load, store, name) { form, load, name, "Wx,Vx" }, { form, store, name, "Vx,Wx" }
#define COMPARE_INTEGERS(opcode, kind, source) \
	{ E3A, opcode, "vpcmp?" kind, source ",Hx,Kx" }, { E3A, opcode, "vpcmp" kind, "I," source ",Hx,Kx" }
/* Widening with and without the sign, and narrowing in three ways. */
#define RESIZE(form, low, narrow, wide, size) \
	{ E38 | (form), 0x20 | (low), "vpmovsx" narrow wide, "W" size ",Vx" }, \
	{ E38 | (form), 0x30 | (low), "vpmovzx" narrow wide, "W" size ",Vx" }, \
	{ EVEX | PF3 | M38 | W0, 0x10 | (low), "vpmovus" wide narrow, "Vx,W" size }, \
	{ EVEX | PF3 | M38 | W0, 0x20 | (low), "vpmovs" wide narrow, "Vx,W" size }, \
	{ EVEX | PF3 | M38 | W0, 0x30 | (low), "vpmov" wide narrow, "Vx,W" size }
#define PACKED(opcode, name, operands) \
	{ EVEX | NP | M0F | W0, opcode, name "ps", operands }, { E0F | W1, opcode, name "pd", operands }
#define SCALAR(opcode, name, before, after) \
	{ EVEX | PF3 | M0F | W0, opcode, name "ss", before "Wd" after }, \
	{ EVEX | PF2 | M0F | W1, opcode, name "sd", before "Wq" after }
#define ARITHMETIC(opcode, name, rounding) \
	PACKED(opcode, name, rounding "," SPREAD), SCALAR(opcode, name, rounding ",", ",Ho,Vo")
#define FUSED_ORDER(opcode, name) \
	{ E38, opcode, name "p#", "r," SPREAD }, { E38, (opcode) + 1, name "s#", "r,Wn,Ho,Vo" }
#define FUSED(low, name) \
	FUSED_ORDER(0x90 | (low), name "132"), FUSED_ORDER(0xa0 | (low), name "213"), \
	FUSED_ORDER(0xb0 | (low), name "231")
/* Lanes of 16 and of 32 bytes, as floats or as integers. */
#define LANES(opcode, name, before, small, large, after) \
	{ E3A | W0 | NOT_128, opcode, name "32x4", before small after }, \
	{ E3A | W1 | NOT_128, opcode, name "64x2", before small after }, \
	{ E3A | W0 | ONLY_512, (opcode) + 2, name "32x8", before large after }, \
	{ E3A | W1 | ONLY_512, (opcode) + 2, name "64x4", before large after }
#define BROADCAST_LANES(opcode, name) \
	{ E38 | W0 | NOT_128, opcode, name "32x4", "Mo,Vx" }, { E38 | W1 | NOT_128, opcode, name "64x2", "Mo,Vx" }, \
	{ E38 | W0 | ONLY_512, (opcode) + 1, name "32x8", "My,Vx" }, \
	{ E38 | W1 | ONLY_512, (opcode) + 1, name "64x4", "My,Vx" }
#define GATHER(opcode, gather, scatter, narrow, wide) \
	{ E38 | W0, opcode, gather "d" narrow, "Tx,Vx" }, { E38 | W1, opcode, gather "d" wide, "Th,Vx" }, \
	{ E38 | W0, (opcode) + 1, gather "q" narrow, "Tx,Vh" }, { E38 | W1, (opcode) + 1, gather "q" wide, "Tx,Vx" }, \
	{ E38 | W0, (opcode) + 16, scatter "d" narrow, "Vx,Tx" }, { E38 | W1, (opcode) + 16, scatter "d" wide, "Vx,Th" }, \
	{ E38 | W0, (opcode) + 17, scatter "q" narrow, "Vh,Tx" }, { E38 | W1, (opcode) + 17, scatter "q" wide, "Vx,Tx" }

const struct x86_row x86_rows[] = {
	/* System instructions */
	SYSTEM(NP, 0xc0, "enclv"), SYSTEM(NP, 0xc5, "pconfig"), SYSTEM(NP, 0xc6, "wrmsrns"),
	SYSTEM(NP, 0xe8, "serialize"), SYSTEM(NP, 0xee, "rdpkru"), SYSTEM(NP, 0xef, "wrpkru"),
	SYSTEM(NP, 0xfc, "clzero"), SYSTEM(NP, 0xfd, "rdpru"), SYSTEM(NP, 0xfe, "invlpgb"),
	SYSTEM(NP, 0xff, "tlbsync"), SYSTEM(NP, 0xd8, "vmrun"), SYSTEM(NP, 0xda, "vmload"),
	SYSTEM(NP, 0xdb, "vmsave"), SYSTEM(NP, 0xde, "skinit"), SYSTEM(NP, 0xdf, "invlpga"),
	SYSTEM(P66, 0xcc, "tdcall"), SYSTEM(P66 | ONLY_LONG_MODE, 0xcd, "seamret"),
	SYSTEM(P66 | ONLY_LONG_MODE, 0xce, "seamops"), SYSTEM(P66 | ONLY_LONG_MODE, 0xcf, "seamcall"),
	SYSTEM(PF3 | PF2, 0xd9, "vmgexit"), SYSTEM(PF3, 0xe8, "setssbsy"), SYSTEM(PF3, 0xea, "saveprevssp"),
	SYSTEM(PF3 | ONLY_LONG_MODE, 0xec, "uiret"), SYSTEM(PF3 | ONLY_LONG_MODE, 0xed, "testui"),
	SYSTEM(PF3 | ONLY_LONG_MODE, 0xee, "clui"), SYSTEM(PF3 | ONLY_LONG_MODE, 0xef, "stui"),
	SYSTEM(PF3 | ONLY_LONG_MODE, 0xfe, "rmpadjust"), SYSTEM(PF3 | ONLY_LONG_MODE, 0xff, "psmash"),
	SYSTEM(PF2 | ONLY_LONG_MODE, 0xfe, "rmpupdate"), SYSTEM(PF2, 0xff, "pvalidate"),
	SYSTEM(PF2, 0xe8, "xsusldtrk"), SYSTEM(PF2, 0xe9, "xresldtrk"),
	{ L0F | NP, 0x01 | MODRM(0xc8), "monitor", "Aa,%ecx,%edx" }, { L0F | NP, 0x01 | MODRM(0xc9), "mwait", "%eax,%ecx" },
	{ L0F | NP, 0x01 | MODRM(0xfa), "monitorx", "Aa,%ecx,%edx" },
	{ L0F | NP, 0x01 | MODRM(0xfb), "mwaitx", "%eax,%ecx,%ebx" },
	{ L0F | PF3, 0x09, "wbnoinvd", "" },
	{ L0F | NP | P66, 0xb9, "ud1", "Ev,Gv" }, { L0F | NP | P66, 0xff, "ud0", "Ev,Gv" },
	{ L0F | PF3, 0xc7 | SLASH(7), "rdpid", "Ra" }, { L0F | PF3, 0xae | SLASH(6), "umonitor", "Ra" },
	{ L0F | PF2, 0xae | SLASH(6), "umwait", "Rn" }, { L0F | P66 | W0, 0xae | SLASH(6), "tpause", "Rn" },
	{ L0F | PF3, 0xae | SLASH(4), "ptwrite", "Rn" }, { L0F | NP, 0x1c | SLASH(0), "cldemote", "Mb" },
	{ L0F | NP, 0x0d | SLASH(0), "prefetch", "Mb" },
	{ L38 | NP, 0xf9, "movdiri", "Gn,Mn" }, { L38 | P66, 0xf8, "movdir64b", "Mb,Ga" },
	{ L38 | PF2, 0xf8, "enqcmd", "Mb,Ga" }, { L38 | PF3, 0xf8, "enqcmds", "Mb,Ga" },
	{ V38 | W0 | ONLY_128 | ONLY_LONG_MODE, 0x49 | SLASH(0), "sttilecfg", "Mb" },
	{ VEX | NP | M38 | W0 | ONLY_128 | ONLY_LONG_MODE, 0x49 | SLASH(0), "ldtilecfg", "Mb" },
	{ VEX | NP | M38 | W0 | ONLY_128 | ONLY_LONG_MODE, 0x49 | MODRM(0xc0), "tilerelease", "" },

	/* Shadow stacks and branch tracking */
	{ L0F | PF3, 0x1e | MODRM(0xfa), "endbr64", "" }, { L0F | PF3, 0x1e | MODRM(0xfb), "endbr32", "" },
	{ L0F | PF3, 0x1e | SLASH(1), "rdssp@", "Rn" }, { L0F | PF3, 0xae | SLASH(5), "incssp@", "Rn" },
	{ L0F | PF3, 0x01 | SLASH(5), "rstorssp", "Mq" }, { L0F | PF3, 0xae | SLASH(6), "clrssbsy", "Mq" },
	{ L38 | NP, 0xf6, "wrss@", "Gn,Mn" }, { L38 | P66, 0xf5, "wruss@", "Gn,Mn" },

	/* Ciphers and checksums */
	{ E38 | VEX | NO_MASK, 0xdc, "vaesenc", THREE }, { E38 | VEX | NO_MASK, 0xdd, "vaesenclast", THREE },
	{ E38 | VEX | NO_MASK, 0xde, "vaesdec", THREE }, { E38 | VEX | NO_MASK, 0xdf, "vaesdeclast", THREE },
	{ L3A | P66, 0x44, "pclmul!dq", "Wo,Vo" }, { E3A | VEX | NO_MASK, 0x44, "vpclmul!dq", THREE },
	{ E3A | VEX | NO_MASK, 0x44, "vpclmulqdq", "I," THREE },
	{ L38 | P66, 0xcf, "gf2p8mulb", "Wo,Vo" }, { E38 | VEX | W0, 0xcf, "vgf2p8mulb", THREE },
	{ L3A | P66, 0xce, "gf2p8affineqb", "I,Wo,Vo" }, { L3A | P66, 0xcf, "gf2p8affineinvqb", "I,Wo,Vo" },
	{ E3A | VEX | W1, 0xce, "vgf2p8affineqb", "I," SPREAD },
	{ E3A | VEX | W1, 0xcf, "vgf2p8affineinvqb", "I," SPREAD },
	{ L38 | NP, 0xcb, "sha256rnds2", "%xmm0,Wo,Vo" }, { L38 | P66, 0x10, "pblendvb", "%xmm0,Wo,Vo" },
	{ V38 | W0 | ONLY_256, 0x5a, "vbroadcasti128", "Mo,Vx" },

	/* Masks */
	MASKS(ONLY_256, 0x41, "kand", "Px,Jx,Kx"), MASKS(ONLY_256, 0x42, "kandn", "Px,Jx,Kx"),
	MASKS(ONLY_256, 0x45, "kor", "Px,Jx,Kx"), MASKS(ONLY_256, 0x46, "kxnor", "Px,Jx,Kx"),
	MASKS(ONLY_256, 0x47, "kxor", "Px,Jx,Kx"), MASKS(ONLY_256, 0x4a, "kadd", "Px,Jx,Kx"),
	MASKS(ONLY_128, 0x44, "knot", "Px,Kx"), MASKS(ONLY_128, 0x98, "kortest", "Px,Kx"),
	MASKS(ONLY_128, 0x99, "ktest", "Px,Kx"), MASKS(ONLY_128, 0x90, "kmov", "Qx,Kx"),
	MASKS(ONLY_128, 0x91, "kmov", "Kx,Mx"), MASK_AND_GENERAL(0x92, "Rn,Kx"), MASK_AND_GENERAL(0x93, "Px,Gn"),
	{ VEX | P66 | M0F | W0 | ONLY_256, 0x4b, "kunpckbw", "Px,Jx,Kx" },
	{ VEX | NP | M0F | W0 | ONLY_256, 0x4b, "kunpckwd", "Px,Jx,Kx" },
	{ VEX | NP | M0F | W1 | ONLY_256, 0x4b, "kunpckdq", "Px,Jx,Kx" },
	{ VEX | P66 | M3A | ONLY_128, 0x30, "kshiftr%", "I,Px,Kx" }, { VEX | P66 | M3A | ONLY_128, 0x31, "kshiftr@", "I,Px,Kx" },
	{ VEX | P66 | M3A | ONLY_128, 0x32, "kshiftl%", "I,Px,Kx" }, { VEX | P66 | M3A | ONLY_128, 0x33, "kshiftl@", "I,Px,Kx" },
	{ EVEX | PF3 | M38 | NO_MASK, 0x28, "vpmovm2%", "Px,Vx" }, { EVEX | PF3 | M38 | NO_MASK, 0x29, "vpmov%2m", "Ux,Kx" },
	{ EVEX | PF3 | M38 | NO_MASK, 0x38, "vpmovm2@", "Px,Vx" }, { EVEX | PF3 | M38 | NO_MASK, 0x39, "vpmov@2m", "Ux,Kx" },

	/* Comparisons into a mask */
	{ E0F, 0x74, "vpcmpeqb", "Wx,Hx,Kx" }, { E0F, 0x75, "vpcmpeqw", "Wx,Hx,Kx" },
	{ E0F | W0, 0x76, "vpcmpeqd", "WX,Hx,Kx" }, { E38 | W1, 0x29, "vpcmpeqq", "WX,Hx,Kx" },
	{ E0F, 0x64, "vpcmpgtb", "Wx,Hx,Kx" }, { E0F, 0x65, "vpcmpgtw", "Wx,Hx,Kx" },
	{ E0F | W0, 0x66, "vpcmpgtd", "WX,Hx,Kx" }, { E38 | W1, 0x37, "vpcmpgtq", "WX,Hx,Kx" },
	COMPARE_INTEGERS(0x3f, "%", "Wx"), COMPARE_INTEGERS(0x3e, "u%", "Wx"),
	COMPARE_INTEGERS(0x1f, "@", "WX"), COMPARE_INTEGERS(0x1e, "u@", "WX"),
	{ E38, 0x26, "vptestm%", "Wx,Hx,Kx" }, { E38, 0x27, "vptestm@", "WX,Hx,Kx" },
	{ EVEX | PF3 | M38, 0x26, "vptestnm%", "Wx,Hx,Kx" }, { EVEX | PF3 | M38, 0x27, "vptestnm@", "WX,Hx,Kx" },
	{ E38 | W0, 0x8f, "vpshufbitqmb", "Wx,Hx,Kx" },

	/* Moves */
	MOVE(E0F | W0, 0x6f, 0x7f, "vmovdqa32"), MOVE(E0F | W1, 0x6f, 0x7f, "vmovdqa64"),
	MOVE(EVEX | PF3 | M0F | W0, 0x6f, 0x7f, "vmovdqu32"), MOVE(EVEX | PF3 | M0F | W1, 0x6f, 0x7f, "vmovdqu64"),
	MOVE(EVEX | PF2 | M0F | W0, 0x6f, 0x7f, "vmovdqu8"), MOVE(EVEX | PF2 | M0F | W1, 0x6f, 0x7f, "vmovdqu16"),
	PACKED(0x10, "vmovu", "Wx,Vx"), PACKED(0x11, "vmovu", "Vx,Wx"),
	PACKED(0x28, "vmova", "Wx,Vx"), PACKED(0x29, "vmova", "Vx,Wx"),
	{ E0F | W0 | NO_MASK, 0xe7, "vmovntdq", "Vx,Mx" }, { E38 | W0 | NO_MASK, 0x2a, "vmovntdqa", "Mx,Vx" },
	{ E0F | UNMASKED_128, 0x6e, "vmov@", "En,Vo" }, { E0F | UNMASKED_128, 0x7e, "vmov@", "Vo,En" },
	{ EVEX | PF3 | M0F | W1 | UNMASKED_128, 0x7e, "vmovq", "Wq,Vo" }, { E0F | W1 | UNMASKED_128, 0xd6, "vmovq", "Vo,Wq" },
	{ E3A | UNMASKED_128, 0x16, "vpextr@", "I,Vo,En" }, { E3A | UNMASKED_128, 0x22, "vpinsr@", "I,En,Ho,Vo" },
	{ E3A | UNMASKED_128, 0x14, "vpextrb", "I,Vo,Eb" }, { E3A | UNMASKED_128, 0x20, "vpinsrb", "I,Eb,Ho,Vo" },
	{ E38 | W0, 0x78, "vpbroadcastb", "Wb,Vx" }, { E38 | W0, 0x79, "vpbroadcastw", "Ww,Vx" },
	{ E38 | W0, 0x58, "vpbroadcastd", "Wd,Vx" }, { E38 | W1, 0x59, "vpbroadcastq", "Wq,Vx" },
	{ E38 | W0, 0x7a, "vpbroadcastb", "Rd,Vx" }, { E38 | W0, 0x7b, "vpbroadcastw", "Rd,Vx" },
	{ E38, 0x7c, "vpbroadcast@", "Rn,Vx" }, { E38 | W0, 0x18, "vbroadcastss", "Wd,Vx" },
	{ E38 | W1 | NOT_128, 0x19, "vbroadcastsd", "Wq,Vx" }, { E38 | W0, 0x59, "vbroadcasti32x2", "Wq,Vx" },
	BROADCAST_LANES(0x1a, "vbroadcastf"), BROADCAST_LANES(0x5a, "vbroadcasti"),
	LANES(0x18, "vinsertf", "I,", "Wo", "Wy", ",Hx,Vx"), LANES(0x19, "vextractf", "I,Vx,", "Wo", "Wy", ""),
	LANES(0x38, "vinserti", "I,", "Wo", "Wy", ",Hx,Vx"), LANES(0x39, "vextracti", "I,Vx,", "Wo", "Wy", ""),
	RESIZE(0, 0, "b", "w", "h"), RESIZE(0, 1, "b", "d", "f"), RESIZE(0, 2, "b", "q", "e"),
	RESIZE(0, 3, "w", "d", "h"), RESIZE(0, 4, "w", "q", "f"), RESIZE(W0, 5, "d", "q", "h"),
	{ E38, 0x88, "vexpandp#", "Wc,Vx" }, { E38, 0x89, "vpexpand@", "Wc,Vx" },
	{ E38, 0x8a, "vcompressp#", "Vx,Wc" }, { E38, 0x8b, "vpcompress@", "Vx,Wc" },
	{ E38, 0x62, "vpexpand%", "Ux,Vx" }, { E38, 0x62, "vpexpand%", "Mm,Vx" },
	{ E38, 0x63, "vpcompress%", "Vx,Ux" }, { E38, 0x63, "vpcompress%", "Vx,Mm" },
	GATHER(0x90, "vpgather", "vpscatter", "d", "q"), GATHER(0x92, "vgather", "vscatter", "ps", "pd"),

	/* Rearranging */
	{ E38, 0x00, "vpshufb", THREE }, { E0F | W0, 0x70, "vpshufd", "I,WX,Vx" },
	{ EVEX | PF3 | M0F, 0x70, "vpshufhw", "I,Wx,Vx" }, { EVEX | PF2 | M0F, 0x70, "vpshuflw", "I,Wx,Vx" },
	{ E3A | W0 | NOT_128, 0x43, "vshufi32x4", "I," SPREAD }, { E3A | W1 | NOT_128, 0x43, "vshufi64x2", "I," SPREAD },
	{ E3A | W0 | NOT_128, 0x23, "vshuff32x4", "I," SPREAD }, { E3A | W1 | NOT_128, 0x23, "vshuff64x2", "I," SPREAD },
	{ E3A, 0x0f, "vpalignr", "I," THREE }, { E3A, 0x03, "valign@", "I," SPREAD },
	{ E38, 0x8d, "vperm%", THREE }, { E38 | NOT_128, 0x36, "vperm@", SPREAD }, { E38 | NOT_128, 0x16, "vpermp#", SPREAD },
	{ E3A | W1 | NOT_128, 0x00, "vpermq", "I,WX,Vx" }, { E3A | W1 | NOT_128, 0x01, "vpermpd", "I,WX,Vx" },
	{ E38, 0x75, "vpermi2%", THREE }, { E38, 0x76, "vpermi2@", SPREAD }, { E38, 0x77, "vpermi2p#", SPREAD },
	{ E38, 0x7d, "vpermt2%", THREE }, { E38, 0x7e, "vpermt2@", SPREAD }, { E38, 0x7f, "vpermt2p#", SPREAD },
	{ E38, 0x66, "vpblendm%", THREE }, { E38, 0x64, "vpblendm@", SPREAD }, { E38, 0x65, "vblendmp#", SPREAD },
	{ E0F, 0x60, "vpunpcklbw", THREE }, { E0F, 0x61, "vpunpcklwd", THREE }, { E0F | W0, 0x62, "vpunpckldq", SPREAD },
	{ E0F, 0x68, "vpunpckhbw", THREE }, { E0F, 0x69, "vpunpckhwd", THREE }, { E0F | W0, 0x6a, "vpunpckhdq", SPREAD },
	{ E0F | W1, 0x6c, "vpunpcklqdq", SPREAD }, { E0F | W1, 0x6d, "vpunpckhqdq", SPREAD },
	{ E0F, 0x63, "vpacksswb", THREE }, { E0F, 0x67, "vpackuswb", THREE }, { E0F | W0, 0x6b, "vpackssdw", SPREAD },
	{ E38 | W0, 0x2b, "vpackusdw", SPREAD }, { E38 | W1, 0x83, "vpmultishiftqb", SPREAD },
	PACKED(0x14, "vunpckl", SPREAD), PACKED(0x15, "vunpckh", SPREAD), PACKED(0xc6, "vshuf", "I," SPREAD),

	/* Logic, shifts and bits */
	{ E0F, 0xdb, "vpand@", SPREAD }, { E0F, 0xdf, "vpandn@", SPREAD }, { E0F, 0xeb, "vpor@", SPREAD },
	{ E0F, 0xef, "vpxor@", SPREAD }, { E3A, 0x25, "vpternlog@", "I," SPREAD },
	{ E0F, 0x71 | SLASH(2), "vpsrlw", "I,Wx,Hx" }, { E0F, 0x71 | SLASH(4), "vpsraw", "I,Wx,Hx" },
	{ E0F, 0x71 | SLASH(6), "vpsllw", "I,Wx,Hx" }, { E0F, 0x72 | SLASH(0), "vpror@", "I,WX,Hx" },
	{ E0F, 0x72 | SLASH(1), "vprol@", "I,WX,Hx" }, { E0F | W0, 0x72 | SLASH(2), "vpsrld", "I,WX,Hx" },
	{ E0F, 0x72 | SLASH(4), "vpsra@", "I,WX,Hx" }, { E0F | W0, 0x72 | SLASH(6), "vpslld", "I,WX,Hx" },
	{ E0F | W1, 0x73 | SLASH(2), "vpsrlq", "I,WX,Hx" }, { E0F | W1, 0x73 | SLASH(6), "vpsllq", "I,WX,Hx" },
	{ E0F | NO_MASK, 0x73 | SLASH(3), "vpsrldq", "I,Wx,Hx" }, { E0F | NO_MASK, 0x73 | SLASH(7), "vpslldq", "I,Wx,Hx" },
	{ E0F, 0xd1, "vpsrlw", "Wo,Hx,Vx" }, { E0F | W0, 0xd2, "vpsrld", "Wo,Hx,Vx" }, { E0F | W1, 0xd3, "vpsrlq", "Wo,Hx,Vx" },
	{ E0F, 0xf1, "vpsllw", "Wo,Hx,Vx" }, { E0F | W0, 0xf2, "vpslld", "Wo,Hx,Vx" }, { E0F | W1, 0xf3, "vpsllq", "Wo,Hx,Vx" },
	{ E0F, 0xe1, "vpsraw", "Wo,Hx,Vx" }, { E0F, 0xe2, "vpsra@", "Wo,Hx,Vx" },
	{ E38 | W1, 0x10, "vpsrlvw", THREE }, { E38 | W1, 0x11, "vpsravw", THREE }, { E38 | W1, 0x12, "vpsllvw", THREE },
	{ E38, 0x45, "vpsrlv@", SPREAD }, { E38, 0x46, "vpsrav@", SPREAD }, { E38, 0x47, "vpsllv@", SPREAD },
	{ E38, 0x14, "vprorv@", SPREAD }, { E38, 0x15, "vprolv@", SPREAD },
	{ E3A, 0x71, "vpshld@", "I," SPREAD }, { E3A, 0x73, "vpshrd@", "I," SPREAD },
	{ E38, 0x71, "vpshldv@", SPREAD }, { E38, 0x73, "vpshrdv@", SPREAD },
	{ E38, 0x54, "vpopcnt%", "Wx,Vx" }, { E38, 0x55, "vpopcnt@", "WX,Vx" },
	{ E38, 0x44, "vplzcnt@", "WX,Vx" }, { E38, 0xc4, "vpconflict@", "WX,Vx" },

	/* Integer arithmetic */
	{ E0F, 0xfc, "vpaddb", THREE }, { E0F, 0xfd, "vpaddw", THREE }, { E0F | W0, 0xfe, "vpaddd", SPREAD },
	{ E0F | W1, 0xd4, "vpaddq", SPREAD }, { E0F, 0xf8, "vpsubb", THREE }, { E0F, 0xf9, "vpsubw", THREE },
	{ E0F | W0, 0xfa, "vpsubd", SPREAD }, { E0F | W1, 0xfb, "vpsubq", SPREAD },
	{ E0F, 0xec, "vpaddsb", THREE }, { E0F, 0xed, "vpaddsw", THREE }, { E0F, 0xdc, "vpaddusb", THREE },
	{ E0F, 0xdd, "vpaddusw", THREE }, { E0F, 0xe8, "vpsubsb", THREE }, { E0F, 0xe9, "vpsubsw", THREE },
	{ E0F, 0xd8, "vpsubusb", THREE }, { E0F, 0xd9, "vpsubusw", THREE }, { E0F, 0xe0, "vpavgb", THREE },
	{ E0F, 0xe3, "vpavgw", THREE }, { E0F | NO_MASK, 0xf6, "vpsadbw", THREE },
	{ E0F, 0xda, "vpminub", THREE }, { E0F, 0xde, "vpmaxub", THREE }, { E0F, 0xea, "vpminsw", THREE },
	{ E0F, 0xee, "vpmaxsw", THREE }, { E38, 0x38, "vpminsb", THREE }, { E38, 0x3c, "vpmaxsb", THREE },
	{ E38, 0x3a, "vpminuw", THREE }, { E38, 0x3e, "vpmaxuw", THREE }, { E38, 0x39, "vpmins@", SPREAD },
	{ E38, 0x3d, "vpmaxs@", SPREAD }, { E38, 0x3b, "vpminu@", SPREAD }, { E38, 0x3f, "vpmaxu@", SPREAD },
	{ E38, 0x1c, "vpabsb", "Wx,Vx" }, { E38, 0x1d, "vpabsw", "Wx,Vx" }, { E38 | W0, 0x1e, "vpabsd", "WX,Vx" },
	{ E38 | W1, 0x1f, "vpabsq", "WX,Vx" }, { E0F, 0xd5, "vpmullw", THREE }, { E0F, 0xe4, "vpmulhuw", THREE },
	{ E0F, 0xe5, "vpmulhw", THREE }, { E38, 0x0b, "vpmulhrsw", THREE }, { E38, 0x40, "vpmull@", SPREAD },
	{ E0F | W1, 0xf4, "vpmuludq", SPREAD }, { E38 | W1, 0x28, "vpmuldq", SPREAD },
	{ E0F, 0xf5, "vpmaddwd", THREE }, { E38, 0x04, "vpmaddubsw", THREE },
	{ E38 | VEX | W1, 0xb4, "vpmadd52luq", SPREAD }, { E38 | VEX | W1, 0xb5, "vpmadd52huq", SPREAD },
	{ E38 | VEX | W0, 0x50, "vpdpbusd", SPREAD }, { E38 | VEX | W0, 0x51, "vpdpbusds", SPREAD },
	{ E38 | VEX | W0, 0x52, "vpdpwssd", SPREAD }, { E38 | VEX | W0, 0x53, "vpdpwssds", SPREAD },

	/* Floating point */
	ARITHMETIC(0x58, "vadd", "r"), ARITHMETIC(0x59, "vmul", "r"), ARITHMETIC(0x5c, "vsub", "r"),
	ARITHMETIC(0x5e, "vdiv", "r"), ARITHMETIC(0x5d, "vmin", "s"), ARITHMETIC(0x5f, "vmax", "s"),
	PACKED(0x51, "vsqrt", "r,WX,Vx"), PACKED(0x54, "vand", SPREAD), PACKED(0x55, "vandn", SPREAD),
	PACKED(0x56, "vor", SPREAD), PACKED(0x57, "vxor", SPREAD), PACKED(0xc2, "vcmp~", "s,WX,Hx,Kx"),
	SCALAR(0xc2, "vcmp~", "s,", ",Ho,Kx"),
	FUSED(0x8, "vfmadd"), FUSED(0xa, "vfmsub"), FUSED(0xc, "vfnmadd"), FUSED(0xe, "vfnmsub"),
	{ E38, 0x2c, "vscalefp#", "r," SPREAD }, { E38, 0x42, "vgetexpp#", "s,WX,Vx" },
	{ E38, 0x4c, "vrcp14p#", "WX,Vx" }, { E38, 0x4e, "vrsqrt14p#", "WX,Vx" },
	{ E3A | W0, 0x08, "vrndscaleps", "I,s,WX,Vx" }, { E3A | W1, 0x09, "vrndscalepd", "I,s,WX,Vx" },
	{ E3A, 0x26, "vgetmantp#", "I,s,WX,Vx" }, { E3A, 0x56, "vreducep#", "I,s,WX,Vx" },
	{ E3A, 0x50, "vrangep#", "I,s," SPREAD }, { E3A, 0x54, "vfixupimmp#", "I,s," SPREAD },
	{ EVEX | NP | M0F | W0, 0x5b, "vcvtdq2ps", "r,WX,Vx" }, { E0F | W0, 0x5b, "vcvtps2dq", "r,WX,Vx" },
	{ EVEX | PF3 | M0F | W0, 0x5b, "vcvttps2dq", "s,WX,Vx" },
};
/* clang-format on */

const size_t x86_row_count = ARRAY_SIZE(x86_rows);
