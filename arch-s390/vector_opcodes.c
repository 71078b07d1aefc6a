/* The vector facility, under the extended mnemonics that name an element's size. */
#include "arch-s390/opcodes.h"

/* clang-format off */
#define V2 " <v8>,<v12>"
#define V3 V2 ",<v16>"
#define V4 V3 ",<v32>"
#define VRX " <v8>," XBD
#define ELEMENT VRX ",<m32>"
#define SCATTERED " <v8>,<d20><vb12>,<m32>"
#define VRS V2 "," BD
#define IMMEDIATE " <v8>,<i16.16>,<m32>"

/* On every element, or with a 'w' on the first alone. */
#define FLOATING(value, name, operands) \
	{ ENDS(value), "v" name "<sd32>" operands }, \
	{ ENDS(value) | NIBBLE(28, 8), "w" name "<sdx32>" operands }
#define COMPARING(value, name) \
	{ ENDS(value), "vf<signals>" name "<sd32><sets>" V3 }, \
	{ ENDS(value) | NIBBLE(28, 8), "wf<signals>" name "<sdx32><sets>" V3 }
#define FUSED(value, name) \
	{ ENDS(value), "v" name "<sd20>" V4 }, { ENDS(value) | NIBBLE(28, 8), "w" name "<sdx20>" V4 }
#define CONVERTING(value, size, name) \
	{ ENDS(value) | NIBBLE(32, size), "v" name V2 ",<rounding28>,<m24>" }, \
	{ ENDS(value) | NIBBLE(32, size) | NIBBLE(28, 8), "w" name V2 ",<rounding28>,<m24>" }

static const struct opcode_row rows[] = {
	/* Loads and stores */
	{ ENDS(0xe706), "vl" VRX "<,m32>" }, { ENDS(0xe70e), "vst" VRX "<,m32>" },
	{ ENDS(0xe736), "vlm" VRS "<,m32>" }, { ENDS(0xe73e), "vstm" VRS "<,m32>" },
	{ ENDS(0xe756), "vlr" V2 }, { ENDS(0xe707), "vlbb" ELEMENT },
	{ ENDS(0xe727), "lcbb <r8>," XBD ",<m32>" },
	{ ENDS(0xe700), "vleb" ELEMENT }, { ENDS(0xe701), "vleh" ELEMENT },
	{ ENDS(0xe702), "vleg" ELEMENT }, { ENDS(0xe703), "vlef" ELEMENT },
	{ ENDS(0xe708), "vsteb" ELEMENT }, { ENDS(0xe709), "vsteh" ELEMENT },
	{ ENDS(0xe70a), "vsteg" ELEMENT }, { ENDS(0xe70b), "vstef" ELEMENT },
	{ ENDS(0xe704), "vllez<bhfg>" VRX }, { ENDS(0xe704) | NIBBLE(32, 6), "vllezlf" VRX },
	{ ENDS(0xe705), "vlrep<bhfg>" VRX },
	{ ENDS(0xe712), "vgeg" SCATTERED }, { ENDS(0xe713), "vgef" SCATTERED },
	{ ENDS(0xe71a), "vsceg" SCATTERED }, { ENDS(0xe71b), "vscef" SCATTERED },
	{ ENDS(0xe721), "vlgv<bhfg> <r8>,<v12>," BD }, { ENDS(0xe722), "vlvg<bhfg> <v8>,<r12>," BD },
	{ ENDS(0xe762), "vlvgp <v8>,<r12>,<r16>" },
	{ ENDS(0xe737), "vll <v8>,<r12>," BD }, { ENDS(0xe73f), "vstl <v8>,<r12>," BD },
	{ ENDS(0xe635), "vlrl <v32>," BD ",<u8.8>" }, { ENDS(0xe637), "vlrlr <v32>,<r12>," BD },
	{ ENDS(0xe63d), "vstrl <v32>," BD ",<u8.8>" }, { ENDS(0xe63f), "vstrlr <v32>,<r12>," BD },
	{ ENDS(0xe601), "vlebrh" ELEMENT }, { ENDS(0xe602), "vlebrg" ELEMENT },
	{ ENDS(0xe603), "vlebrf" ELEMENT }, { ENDS(0xe609), "vstebrh" ELEMENT },
	{ ENDS(0xe60a), "stdrv" VRX }, { ENDS(0xe60a), "vstebrg" ELEMENT },
	{ ENDS(0xe60b), "sterv" VRX }, { ENDS(0xe60b), "vstebrf" ELEMENT },
	{ ENDS(0xe604), "vllebrz<hf>" VRX }, { ENDS(0xe604) | NIBBLE(32, 3), "ldrv" VRX },
	{ ENDS(0xe604) | NIBBLE(32, 6), "lerv" VRX }, { ENDS(0xe605), "vlbrrep<hfg>" VRX },
	{ ENDS(0xe606), "vlbr<hfgq>" VRX }, { ENDS(0xe607), "vler<hfg>" VRX },
	{ ENDS(0xe60e), "vstbr<hfgq>" VRX }, { ENDS(0xe60f), "vster<hfg>" VRX },

	/* Constants and rearranging */
	{ ENDS(0xe740), "vleib" IMMEDIATE }, { ENDS(0xe741), "vleih" IMMEDIATE },
	{ ENDS(0xe742), "vleig" IMMEDIATE }, { ENDS(0xe743), "vleif" IMMEDIATE },
	{ ENDS(0xe744), "vzero <v8>" }, { ENDS(0xe744) | 0xffff0000, "vone <v8>" },
	{ ENDS(0xe744), "vgbm <v8>,<u16.16>" }, { ENDS(0xe745), "vrepi<bhfg> <v8>,<i16.16>" },
	{ ENDS(0xe746), "vgm<bhfg> <v8>,<u16.8>,<u24.8>" }, { ENDS(0xe74d), "vrep<bhfg>" V2 ",<u16.16>" },
	{ ENDS(0xe75f), "vseg<bhf>" V2 }, { ENDS(0xe760), "vmrl<bhfg>" V3 },
	{ ENDS(0xe761), "vmrh<bhfg>" V3 }, { ENDS(0xe784), "vpdi" V3 ",<m32>" },
	{ ENDS(0xe785), "vbperm" V3 }, { ENDS(0xe78c), "vperm" V4 }, { ENDS(0xe78d), "vsel" V4 },
	{ ENDS(0xe794), "vpk<hfg>" V3 }, { ENDS(0xe795), "vpkls<hfg><sets>" V3 },
	{ ENDS(0xe797), "vpks<hfg><sets>" V3 }, { ENDS(0xe7d4), "vupll<bhf>" V2 },
	{ ENDS(0xe7d5), "vuplh<bhf>" V2 }, { ENDS(0xe7d6), "vupl<bwf>" V2 },
	{ ENDS(0xe7d7), "vuph<bhf>" V2 },

	/* Logic and shifts */
	{ ENDS(0xe768), "vn" V3 }, { ENDS(0xe769), "vnc" V3 }, { ENDS(0xe76a), "vo" V3 },
	{ ENDS(0xe76b), "vno" V3 }, { ENDS(0xe76c), "vnx" V3 }, { ENDS(0xe76d), "vx" V3 },
	{ ENDS(0xe76e), "vnn" V3 }, { ENDS(0xe76f), "voc" V3 }, { ENDS(0xe7d8), "vtm" V2 },
	{ ENDS(0xe750), "vpopct<bhfg>" V2 }, { ENDS(0xe752), "vctz<bhfg>" V2 },
	{ ENDS(0xe753), "vclz<bhfg>" V2 },
	{ ENDS(0xe730), "vesl<bhfg>" VRS }, { ENDS(0xe733), "verll<bhfg>" VRS },
	{ ENDS(0xe738), "vesrl<bhfg>" VRS }, { ENDS(0xe73a), "vesra<bhfg>" VRS },
	{ ENDS(0xe770), "veslv<bhfg>" V3 }, { ENDS(0xe773), "verllv<bhfg>" V3 },
	{ ENDS(0xe778), "vesrlv<bhfg>" V3 }, { ENDS(0xe77a), "vesrav<bhfg>" V3 },
	{ ENDS(0xe772), "verim<bhfg>" V3 ",<u24.8>" }, { ENDS(0xe774), "vsl" V3 },
	{ ENDS(0xe775), "vslb" V3 }, { ENDS(0xe77c), "vsrl" V3 }, { ENDS(0xe77d), "vsrlb" V3 },
	{ ENDS(0xe77e), "vsra" V3 }, { ENDS(0xe77f), "vsrab" V3 },
	{ ENDS(0xe777), "vsldb" V3 ",<u24.8>" }, { ENDS(0xe786), "vsld" V3 ",<u24.8>" },
	{ ENDS(0xe787), "vsrd" V3 ",<u24.8>" },

	/* Integers */
	{ ENDS(0xe7f3), "va<bhfgq>" V3 }, { ENDS(0xe7f1), "vacc<bhfgq>" V3 },
	{ ENDS(0xe7f7), "vs<bhfgq>" V3 }, { ENDS(0xe7f5), "vscbi<bhfgq>" V3 },
	{ ENDS(0xe7b9) | NIBBLE(20, 4), "vacccq" V4 }, { ENDS(0xe7bb) | NIBBLE(20, 4), "vacq" V4 },
	{ ENDS(0xe7bd) | NIBBLE(20, 4), "vsbcbiq" V4 }, { ENDS(0xe7bf) | NIBBLE(20, 4), "vsbiq" V4 },
	{ ENDS(0xe7de), "vlc<bhfg>" V2 }, { ENDS(0xe7df), "vlp<bhfg>" V2 },
	{ ENDS(0xe7f0), "vavgl<bhfg>" V3 }, { ENDS(0xe7f2), "vavg<bhfg>" V3 },
	{ ENDS(0xe7fc), "vmnl<bhfg>" V3 }, { ENDS(0xe7fd), "vmxl<bhfg>" V3 },
	{ ENDS(0xe7fe), "vmn<bhfg>" V3 }, { ENDS(0xe7ff), "vmx<bhfg>" V3 },
	{ ENDS(0xe7f8), "vceq<bhfg><sets>" V3 }, { ENDS(0xe7f9), "vchl<bhfg><sets>" V3 },
	{ ENDS(0xe7fb), "vch<bhfg><sets>" V3 }, { ENDS(0xe7d9), "vecl<bhfg>" V2 },
	{ ENDS(0xe7db), "vec<bhfg>" V2 }, { ENDS(0xe764), "vsum<bh>" V3 },
	{ ENDS(0xe765), "vsumg<hf>" V3 }, { ENDS(0xe767), "vsumq<fg>" V3 }, { ENDS(0xe766), "vcksm" V3 },
	{ ENDS(0xe7a1), "vmlh<bhf>" V3 }, { ENDS(0xe7a2), "vml<bwf>" V3 }, { ENDS(0xe7a3), "vmh<bhf>" V3 },
	{ ENDS(0xe7a4), "vmle<bhf>" V3 }, { ENDS(0xe7a5), "vmlo<bhf>" V3 },
	{ ENDS(0xe7a6), "vme<bhf>" V3 }, { ENDS(0xe7a7), "vmo<bhf>" V3 },
	{ ENDS(0xe7a9), "vmalh<bhf20>" V4 }, { ENDS(0xe7aa), "vmal<bwf20>" V4 },
	{ ENDS(0xe7ab), "vmah<bhf20>" V4 }, { ENDS(0xe7ac), "vmale<bhf20>" V4 },
	{ ENDS(0xe7ad), "vmalo<bhf20>" V4 }, { ENDS(0xe7ae), "vmae<bhf20>" V4 },
	{ ENDS(0xe7af), "vmao<bhf20>" V4 }, { ENDS(0xe7b4), "vgfm<bhfg>" V3 },
	{ ENDS(0xe7bc), "vgfma<bhfg20>" V4 }, { ENDS(0xe7b8) | NIBBLE(20, 3), "vmslg" V4 ",<m24>" },

	/* Strings */
	{ ENDS(0xe75c), "vistr<bhf><sets>" V2 }, { ENDS(0xe780), "vfee<zero><bhf><sets>" V3 },
	{ ENDS(0xe781), "vfene<zero><bhf><sets>" V3 },
	{ ENDS(0xe782), "vfae<zero><bhf><sets>" V3 "<,flags>" },
	{ ENDS(0xe78a), "vstrc<zero><bhf20><sets>" V4 "<,flags>" },
	{ ENDS(0xe78b), "vstrs<zero><bhf20>" V4 },

	/* Floating point */
	FLOATING(0xe7e2, "fs", V3), FLOATING(0xe7e3, "fa", V3), FLOATING(0xe7e5, "fd", V3),
	FLOATING(0xe7e7, "fm", V3), FLOATING(0xe7ce, "fsq", V2), FLOATING(0xe7cc, "f<sign>", V2),
	FLOATING(0xe7ee, "fmin", V3 ",<m24>"), FLOATING(0xe7ef, "fmax", V3 ",<m24>"),
	FLOATING(0xe74a, "ftci", V2 ",<u16.12>"),
	COMPARING(0xe7e8, "e"), COMPARING(0xe7ea, "he"), COMPARING(0xe7eb, "h"),
	{ ENDS(0xe7ca), "wfk<sdx32>" V2 }, { ENDS(0xe7cb), "wfc<sdx32>" V2 },
	FUSED(0xe78e, "fms"), FUSED(0xe78f, "fma"), FUSED(0xe79e, "fnms"), FUSED(0xe79f, "fnma"),
	CONVERTING(0xe7c0, 2, "clfeb"), CONVERTING(0xe7c0, 3, "clgdb"), CONVERTING(0xe7c1, 2, "celfb"),
	CONVERTING(0xe7c1, 3, "cdlgb"), CONVERTING(0xe7c2, 2, "cfeb"), CONVERTING(0xe7c2, 3, "cgdb"),
	CONVERTING(0xe7c3, 2, "cefb"), CONVERTING(0xe7c3, 3, "cdgb"), CONVERTING(0xe7c5, 3, "flrd"),
	CONVERTING(0xe7c7, 2, "fisb"), CONVERTING(0xe7c7, 3, "fidb"),
	{ ENDS(0xe7c4) | NIBBLE(32, 2), "vflls" V2 },
	{ ENDS(0xe7c4) | NIBBLE(32, 2) | NIBBLE(28, 8), "wflls" V2 },
	{ ENDS(0xe7c4) | NIBBLE(32, 3) | NIBBLE(28, 8), "wflld" V2 },
};
/* clang-format on */

const struct opcode_group s390_vector_opcodes = OPCODE_GROUP(rows);
