/* What POWER8 to POWER10 added to the vector and vector-scalar facilities. */
#include "arch-powerpc/opcodes.h"

/* clang-format off */
#define V2 " <VT>,<VB>"
#define V3 " <VT>,<VA>,<VB>"
#define V4 V3 ",<VC>"
#define EXTRACT " <RT>,<RA>,<VB>"
#define BY_INDEX " <VT>,<VB>,<u12.4>"
#define X2 " <XT>,<XB>"
#define X3 " <XT>,<XA>,<XB>"
#define INDEXED " <XT>,<RA0>,<RB>"
#define XX2(extended) (OP(60) | (extended) << 2)
#define XX3(extended) (OP(60) | (extended) << 3)
/* The two halves of the vector-scalar registers are the floating-point and the vector ones. */
#define MOVE_FROM(extended, size) \
	{ X(31, extended), "mffpr" size " <RA>,<FT>" }, { X(31, extended) | 1, "mfvr" size " <RA>,<VT>" }
#define MOVE_TO(extended, size) \
	{ X(31, extended), "mtfpr" size " <FT>,<RA>" }, { X(31, extended) | 1, "mtvr" size " <VT>,<RA>" }

static const struct opcode_row rows[] = {
	/* Loads, stores and moves */
	{ OP(61) | 1, "lxv <XTq>,<DQ>(<RA0>)" }, { OP(61) | 5, "stxv <XTq>,<DQ>(<RA0>)" },
	{ OP(6), "lxvp <XTp>,<DQ>(<RA0>)" }, { OP(6) | 1, "stxvp <XTp>,<DQ>(<RA0>)" },
	{ X(31, 333), "lxvpx <XTp>,<RA0>,<RB>" }, { X(31, 461), "stxvpx <XTp>,<RA0>,<RB>" },
	{ OP(57) | 2, "lxsd <VT>,<DS>(<RA0>)" }, { OP(57) | 3, "lxssp <VT>,<DS>(<RA0>)" },
	{ OP(61) | 2, "stxsd <VT>,<DS>(<RA0>)" }, { OP(61) | 3, "stxssp <VT>,<DS>(<RA0>)" },
	{ X(31, 268), "lxvx" INDEXED }, { X(31, 396), "stxvx" INDEXED }, { X(31, 269), "lxvl" INDEXED },
	{ X(31, 301), "lxvll" INDEXED }, { X(31, 397), "stxvl" INDEXED }, { X(31, 429), "stxvll" INDEXED },
	{ X(31, 364), "lxvwsx" INDEXED }, { X(31, 812), "lxvh8x" INDEXED },
	{ X(31, 876), "lxvb16x" INDEXED }, { X(31, 940), "stxvh8x" INDEXED },
	{ X(31, 1004), "stxvb16x" INDEXED }, { X(31, 12), "lxsiwzx" INDEXED },
	{ X(31, 76), "lxsiwax" INDEXED }, { X(31, 140), "stxsiwx" INDEXED },
	{ X(31, 524), "lxsspx" INDEXED }, { X(31, 652), "stxsspx" INDEXED },
	{ X(31, 781), "lxsibzx" INDEXED }, { X(31, 813), "lxsihzx" INDEXED },
	{ X(31, 909), "stxsibx" INDEXED }, { X(31, 941), "stxsihx" INDEXED },
	MOVE_FROM(51, "d"), MOVE_FROM(115, "wz"), MOVE_TO(179, "d"), MOVE_TO(211, "wa"), MOVE_TO(243, "wz"),
	{ X(31, 307), "mfvsrld <RA>,<XT>" }, { X(31, 403), "mtvsrws <XT>,<RA>" },
	{ X(31, 435), "mtvsrdd" INDEXED },

	/* Logic and rearranging */
	{ VX(1156), "vmr <VT>,<VA=VB>" }, { VX(1284), "vnot <VT>,<VA=VB>" }, { VX(1348), "vorc" V3 },
	{ VX(1412), "vnand" V3 }, { VX(1668), "veqv" V3 }, { VX(1292), "vgbbd" V2 },
	{ VX(1356), "vbpermq" V3 }, { VX(1484), "vbpermd" V3 }, { VX(45), "vpermxor" V4 },
	{ VX(59), "vpermr" V4 }, { VX(1676), "vmrgow" V3 }, { VX(1932), "vmrgew" V3 },
	{ VX(1102), "vpkudum" V3 }, { VX(1230), "vpkudus" V3 }, { VX(1358), "vpksdus" V3 },
	{ VX(1486), "vpksdss" V3 }, { VX(1614), "vupkhsw" V2 }, { VX(1742), "vupklsw" V2 },
	{ VX(196), "vrld" V3 }, { VX(1476), "vsld" V3 }, { VX(1732), "vsrd" V3 }, { VX(964), "vsrad" V3 },
	{ VX(1860), "vslv" V3 }, { VX(1796), "vsrv" V3 },
	{ VX(1549), "vextublx" EXTRACT }, { VX(1613), "vextuhlx" EXTRACT }, { VX(1677), "vextuwlx" EXTRACT },
	{ VX(1805), "vextubrx" EXTRACT }, { VX(1869), "vextuhrx" EXTRACT }, { VX(1933), "vextuwrx" EXTRACT },
	{ VX(525), "vextractub" BY_INDEX }, { VX(589), "vextractuh" BY_INDEX },
	{ VX(653), "vextractuw" BY_INDEX }, { VX(717), "vextractd" BY_INDEX },
	{ VX(781), "vinsertb" BY_INDEX }, { VX(845), "vinserth" BY_INDEX },
	{ VX(909), "vinsertw" BY_INDEX }, { VX(973), "vinsertd" BY_INDEX },
	{ VX(1602) | A(8), "vextractbm <RT>,<VB>" }, { VX(1602) | A(9), "vextracthm <RT>,<VB>" },
	{ VX(1602) | A(10), "vextractwm <RT>,<VB>" }, { VX(1602) | A(11), "vextractdm <RT>,<VB>" },
	{ XX3(146), "xxmr <XT>,<XA=XB>" }, { XX3(162), "xxlnot <XT>,<XA=XB>" }, { XX3(170), "xxlorc" X3 },
	{ XX3(178), "xxlnand" X3 }, { XX3(186), "xxleqv" X3 }, { XX3(26), "xxperm" X3 },
	{ XX3(58), "xxpermr" X3 }, { X(60, 360), "xxspltib <XT>,<u13.8>" },
	{ XX3(10), "xxspltd <XT>,<XA=XB>,0" }, { XX3(106), "xxspltd <XT>,<XA=XB>,1" },
	{ XX3(74), "xxswapd <XT>,<XA=XB>" }, { XX3(10), "xxmrghd" X3 }, { XX3(106), "xxmrgld" X3 },
	{ XX3(10), "xxpermdi" X3 ",<u22.2>" }, { OP(60) | 48, "xxsel" X3 ",<XC>" },
	{ XX2(165), "xxextractuw" X2 ",<u12.4>" }, { XX2(181), "xxinsertw" X2 ",<u12.4>" },
	{ XX2(475) | A(7), "xxbrh" X2 }, { XX2(475) | A(15), "xxbrw" X2 },
	{ XX2(475) | A(23), "xxbrd" X2 }, { XX2(475) | A(31), "xxbrq" X2 },

	/* Integers */
	{ VX(192), "vaddudm" V3 }, { VX(1216), "vsubudm" V3 }, { VX(256), "vadduqm" V3 },
	{ VX(1280), "vsubuqm" V3 }, { VX(320), "vaddcuq" V3 }, { VX(1344), "vsubcuq" V3 },
	{ VX(60), "vaddeuqm" V4 }, { VX(61), "vaddecuq" V4 }, { VX(62), "vsubeuqm" V4 },
	{ VX(63), "vsubecuq" V4 }, { VX(137), "vmuluwm" V3 }, { VX(136), "vmulouw" V3 },
	{ VX(392), "vmulosw" V3 }, { VX(648), "vmuleuw" V3 }, { VX(904), "vmulesw" V3 },
	{ VX(35), "vmsumudm" V4 }, { VX(194), "vmaxud" V3 }, { VX(450), "vmaxsd" V3 },
	{ VX(706), "vminud" V3 }, { VX(962), "vminsd" V3 }, { VX(1027), "vabsdub" V3 },
	{ VX(1091), "vabsduh" V3 }, { VX(1155), "vabsduw" V3 },
	{ VX(199), "vcmpequd<v.>" V3 }, { VX(711), "vcmpgtud<v.>" V3 }, { VX(967), "vcmpgtsd<v.>" V3 },
	{ VX(7), "vcmpneb<v.>" V3 }, { VX(71), "vcmpneh<v.>" V3 }, { VX(135), "vcmpnew<v.>" V3 },
	{ VX(263), "vcmpnezb<v.>" V3 }, { VX(327), "vcmpnezh<v.>" V3 }, { VX(391), "vcmpnezw<v.>" V3 },
	{ VX(1794), "vclzb" V2 }, { VX(1858), "vclzh" V2 }, { VX(1922), "vclzw" V2 }, { VX(1986), "vclzd" V2 },
	{ VX(1795), "vpopcntb" V2 }, { VX(1859), "vpopcnth" V2 }, { VX(1923), "vpopcntw" V2 },
	{ VX(1987), "vpopcntd" V2 }, { VX(1538), "vclzlsbb <RT>,<VB>" },
	{ VX(1538) | A(1), "vctzlsbb <RT>,<VB>" }, { VX(1538) | A(6), "vnegw" V2 },
	{ VX(1538) | A(7), "vnegd" V2 }, { VX(1538) | A(16), "vextsb2w" V2 },
	{ VX(1538) | A(17), "vextsh2w" V2 }, { VX(1538) | A(24), "vextsb2d" V2 },
	{ VX(1538) | A(25), "vextsh2d" V2 }, { VX(1538) | A(26), "vextsw2d" V2 },
	{ VX(1538) | A(28), "vctzb" V2 }, { VX(1538) | A(29), "vctzh" V2 },
	{ VX(1538) | A(30), "vctzw" V2 }, { VX(1538) | A(31), "vctzd" V2 },

	/* Ciphers and checksums */
	{ VX(1288), "vcipher" V3 }, { VX(1289), "vcipherlast" V3 }, { VX(1352), "vncipher" V3 },
	{ VX(1353), "vncipherlast" V3 }, { VX(1480), "vsbox <VT>,<VA>" }, { VX(1032), "vpmsumb" V3 },
	{ VX(1096), "vpmsumh" V3 }, { VX(1160), "vpmsumw" V3 }, { VX(1224), "vpmsumd" V3 },
	{ VX(1666), "vshasigmaw <VT>,<VA>,<u16.1>,<u17.4>" }, { VX(1730), "vshasigmad <VT>,<VA>,<u16.1>,<u17.4>" },

	/* Single and double precision */
	{ XX3(0), "xsaddsp" X3 }, { XX3(8), "xssubsp" X3 }, { XX3(16), "xsmulsp" X3 },
	{ XX3(24), "xsdivsp" X3 }, { XX3(1), "xsmaddasp" X3 }, { XX3(9), "xsmaddmsp" X3 },
	{ XX3(17), "xsmsubasp" X3 }, { XX3(25), "xsmsubmsp" X3 }, { XX3(129), "xsnmaddasp" X3 },
	{ XX3(137), "xsnmaddmsp" X3 }, { XX3(145), "xsnmsubasp" X3 }, { XX3(153), "xsnmsubmsp" X3 },
	{ XX3(128), "xsmaxcdp" X3 }, { XX3(136), "xsmincdp" X3 }, { XX3(3), "xscmpeqdp" X3 },
	{ XX3(11), "xscmpgtdp" X3 }, { XX3(19), "xscmpgedp" X3 }, { XX2(11), "xssqrtsp" X2 },
	{ XX2(281), "xsrsp" X2 }, { XX2(267), "xscvdpspn" X2 }, { XX2(331), "xscvspdpn" X2 },
	{ XX2(296), "xscvuxdsp" X2 }, { XX2(312), "xscvsxdsp" X2 },

	/* Quad precision */
	{ X(63, 4), "xsaddqp<odd>" V3 }, { X(63, 516), "xssubqp<odd>" V3 }, { X(63, 36), "xsmulqp<odd>" V3 },
	{ X(63, 548), "xsdivqp<odd>" V3 }, { X(63, 388), "xsmaddqp<odd>" V3 },
	{ X(63, 420), "xsmsubqp<odd>" V3 }, { X(63, 452), "xsnmaddqp<odd>" V3 },
	{ X(63, 484), "xsnmsubqp<odd>" V3 }, { X(63, 100), "xscpsgnqp" V3 }, { X(63, 868), "xsiexpqp" V3 },
	{ X(63, 68), "xscmpeqqp" V3 }, { X(63, 196), "xscmpgeqp" V3 }, { X(63, 228), "xscmpgtqp" V3 },
	{ X(63, 132), "xscmpoqp <BF>,<VA>,<VB>" }, { X(63, 644), "xscmpuqp <BF>,<VA>,<VB>" },
	{ X(63, 708), "xststdcqp <BF>,<VB>,<u9.7>" }, { X(63, 804), "xsabsqp" V2 },
	{ X(63, 804) | A(2), "xsxexpqp" V2 }, { X(63, 804) | A(8), "xsnabsqp" V2 },
	{ X(63, 804) | A(16), "xsnegqp" V2 }, { X(63, 804) | A(18), "xsxsigqp" V2 },
	{ X(63, 804) | A(27), "xssqrtqp<odd>" V2 }, { X(63, 836), "xscvqpuqz" V2 },
	{ X(63, 836) | A(1), "xscvqpuwz" V2 }, { X(63, 836) | A(2), "xscvudqp" V2 },
	{ X(63, 836) | A(3), "xscvuqqp" V2 }, { X(63, 836) | A(8), "xscvqpsqz" V2 },
	{ X(63, 836) | A(9), "xscvqpswz" V2 }, { X(63, 836) | A(10), "xscvsdqp" V2 },
	{ X(63, 836) | A(11), "xscvsqqp" V2 }, { X(63, 836) | A(17), "xscvqpudz" V2 },
	{ X(63, 836) | A(20), "xscvqpdp<odd>" V2 }, { X(63, 836) | A(22), "xscvdpqp" V2 },
	{ X(63, 836) | A(25), "xscvqpsdz" V2 },
};
/* clang-format on */

const struct opcode_group ppc64_vector_opcodes = OPCODE_GROUP(rows);
