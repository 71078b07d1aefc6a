/* Branches, general instructions and control instructions. */
#include "arch-s390/opcodes.h"

/* clang-format off */
#define RR " <r8>,<r12>"
#define RRE " <r24>,<r28>"
#define RRE_ONE " <r24>"
#define RRE_MASK " <r24>,<r28><,m16>"
#define RRF_A " <r24>,<r28>,<r16>"
#define RRF_B " <r24>,<r16>,<r28>"
#define RX " <r8>," XBD
#define RXY " <r8>," XBDY
#define RS " <r8>,<r12>," BD
#define RS_SHIFT " <r8>," BD
#define RS_MASK " <r8>,<m12>," BD
#define RSY " <r8>,<r12>," BDY
#define RSY_MASK " <r8>,<m12>," BDY
#define S " " BD
#define SI " " BD ",<u8.8>"
#define SS_A " <d20>(<length8>,<r16>)," BD2
#define SS_B " <d20>(<short8>,<r16>),<d36>(<short12>,<r32>)"
#define SS_D " <d20>(<r8>,<r16>)," BD2 ",<r12>"
#define SS_F " " BD ",<d36>(<length8>,<r32>)"
#define SSE " " BD "," BD2
#define SSF " " BD "," BD2 ",<r8>"

/* With the condition in the name where it has one, and else as a number. */
#define CONDITIONAL(value, name, condition, before, mask, after) \
	{ value, name condition " " before after }, { value, name " " before "," mask after }
#define COMPARE_REGISTER(value, name, target) \
	CONDITIONAL(ENDS(value), name, "<is32>", "<r8>,<r12>", "<m32>", "," target)
#define COMPARE_IMMEDIATE(value, name, immediate, target) \
	CONDITIONAL(ENDS(value), name, "<is12>", "<r8>," immediate, "<m12>", "," target)
#define TRAP_REGISTER(value, name) CONDITIONAL(HEAD(value), name, "<is16>", "<r24>,<r28>", "<m16>", "")
#define TRAP_IMMEDIATE(value, name, immediate) \
	CONDITIONAL(ENDS(value), name, "<is32>", "<r8>," immediate, "<m32>", "")
#define TRAP_STORAGE(value, name) \
	{ ENDS(value), name "<is12> <r8>," BDY }, { ENDS(value), name RSY_MASK }
#define ON_CONDITION(value, name, operand) \
	CONDITIONAL(ENDS(value), name, "<if12>", "<r8>," operand, "<m12>", "")
#define SELECT(value, name) CONDITIONAL(HEAD(value), name, "<if20>", "<r24>,<r28>,<r16>", "<m20>", "")
#define ROTATE(value, name) \
	{ ENDS(value) | NIBBLE(24, 8), name "z <r8>,<r12>,<u16.8>,<u26.6>,<u32.8>" }, \
	{ ENDS(value), name " <r8>,<r12>,<u16.8>,<u24.8>,<u32.8>" }

static const struct opcode_row branches[] = {
	{ HEAD(0x0700), "nopr" }, { HEAD(0x0700), "nopr <r12>" }, { HEAD(0x0700), "b<if8>r <r12>" },
	{ HEAD(0x4700), "nop " XBD }, { HEAD(0x4700), "b<if8> " XBD },
	{ HEAD(0xa704), "jnop <to16.16>" }, { HEAD(0xa704), "j<if8> <to16.16>" },
	{ HEAD(0xc004), "jgnop <to16.32>" }, { HEAD(0xc004), "jg<if8> <to16.32>" },
	{ ENDS(0xe347), "bic 0," XBDY }, { ENDS(0xe347), "bi<if8> " XBDY },
	{ HEAD(0x0500), "balr" RR }, { HEAD(0x0600), "bctr" RR }, { HEAD(0x0b00), "bsm" RR },
	{ HEAD(0x0c00), "bassm" RR }, { HEAD(0x4500), "bal" RX }, { HEAD(0x4600), "bct" RX },
	{ HEAD(0x4d00), "bas" RX }, { HEAD(0x8600), "bxh" RS }, { HEAD(0x8700), "bxle" RS },
	{ HEAD(0xb946), "bctgr" RRE }, { ENDS(0xe346), "bctg" RXY },
	{ ENDS(0xeb44), "bxhg" RSY }, { ENDS(0xeb45), "bxleg" RSY },
	{ HEAD(0x8400), "brxh" RR ",<to16.16>" }, { HEAD(0x8500), "brxle" RR ",<to16.16>" },
	{ ENDS(0xec44), "brxhg" RR ",<to16.16>" }, { ENDS(0xec45), "brxlg" RR ",<to16.16>" },
	{ HEAD(0xcc06), "brcth <r8>,<to16.32>" },
	{ HEAD(0xc500), "bprp <m8>,<to12.12>,<to24.24>" }, { HEAD(0xc700), "bpp <m8>,<to32.16>," BD },
	{ HEAD(0x0a00), "svc <u8.8>" }, { HEAD(0x4400), "ex" RX },
	{ HEAD(0xc600), "exrl <r8>,<to16.32>" },
	COMPARE_REGISTER(0xec64, "cgrj", "<to16.16>"), COMPARE_REGISTER(0xec65, "clgrj", "<to16.16>"),
	COMPARE_REGISTER(0xec76, "crj", "<to16.16>"), COMPARE_REGISTER(0xec77, "clrj", "<to16.16>"),
	COMPARE_REGISTER(0xece4, "cgrb", BD), COMPARE_REGISTER(0xece5, "clgrb", BD),
	COMPARE_REGISTER(0xecf6, "crb", BD), COMPARE_REGISTER(0xecf7, "clrb", BD),
	COMPARE_IMMEDIATE(0xec7c, "cgij", "<i32.8>", "<to16.16>"),
	COMPARE_IMMEDIATE(0xec7d, "clgij", "<u32.8>", "<to16.16>"),
	COMPARE_IMMEDIATE(0xec7e, "cij", "<i32.8>", "<to16.16>"),
	COMPARE_IMMEDIATE(0xec7f, "clij", "<u32.8>", "<to16.16>"),
	COMPARE_IMMEDIATE(0xecfc, "cgib", "<i32.8>", BD),
	COMPARE_IMMEDIATE(0xecfd, "clgib", "<u32.8>", BD),
	COMPARE_IMMEDIATE(0xecfe, "cib", "<i32.8>", BD),
	COMPARE_IMMEDIATE(0xecff, "clib", "<u32.8>", BD),
	TRAP_REGISTER(0xb960, "cgrt"), TRAP_REGISTER(0xb961, "clgrt"),
	TRAP_REGISTER(0xb972, "crt"), TRAP_REGISTER(0xb973, "clrt"),
	TRAP_IMMEDIATE(0xec70, "cgit", "<i16.16>"), TRAP_IMMEDIATE(0xec71, "clgit", "<u16.16>"),
	TRAP_IMMEDIATE(0xec72, "cit", "<i16.16>"), TRAP_IMMEDIATE(0xec73, "clfit", "<u16.16>"),
	TRAP_STORAGE(0xeb23, "clt"), TRAP_STORAGE(0xeb2b, "clgt"),
};

static const struct opcode_row general[] = {
	/* Loads, stores and inserts */
	{ HEAD(0x5100), "lae" RX }, { ENDS(0xe375), "laey" RXY }, { ENDS(0xe317), "llgt" RXY },
	{ HEAD(0xb917), "llgtr" RRE }, { ENDS(0xe31f), "lrvh" RXY }, { ENDS(0xe33f), "strvh" RXY },
	{ ENDS(0xe32a), "lzrg" RXY }, { ENDS(0xe33a), "llzrgf" RXY }, { ENDS(0xe33b), "lzrf" RXY },
	{ ENDS(0xe385), "lgat" RXY }, { ENDS(0xe39c), "llgtat" RXY }, { ENDS(0xe39d), "llgfat" RXY },
	{ ENDS(0xe39f), "lat" RXY }, { ENDS(0xe3c8), "lfhat" RXY },
	{ ENDS(0xe348), "llgfsg" RXY }, { ENDS(0xe349), "stgsc" RXY }, { ENDS(0xe34c), "lgg" RXY },
	{ ENDS(0xe34d), "lgsc" RXY },
	{ HEAD(0x9000), "stm" RS }, { HEAD(0x9800), "lm" RS }, { ENDS(0xeb90), "stmy" RSY },
	{ ENDS(0xeb98), "lmy" RSY }, { ENDS(0xeb26), "stmh" RSY }, { ENDS(0xeb96), "lmh" RSY },
	{ HEAD(0xef00), "lmd" RS "," BD2 },
	{ HEAD(0x9a00), "lam <a8>,<a12>," BD }, { HEAD(0x9b00), "stam <a8>,<a12>," BD },
	{ ENDS(0xeb9a), "lamy <a8>,<a12>," BDY }, { ENDS(0xeb9b), "stamy <a8>,<a12>," BDY },
	{ HEAD(0xb24d), "cpya <a24>,<a28>" }, { HEAD(0xb24e), "sar <a24>,<r28>" },
	{ HEAD(0xbd00), "clm" RS_MASK }, { HEAD(0xbe00), "stcm" RS_MASK },
	{ HEAD(0xbf00), "icm" RS_MASK }, { ENDS(0xeb20), "clmh" RSY_MASK },
	{ ENDS(0xeb21), "clmy" RSY_MASK }, { ENDS(0xeb2c), "stcmh" RSY_MASK },
	{ ENDS(0xeb2d), "stcmy" RSY_MASK }, { ENDS(0xeb80), "icmh" RSY_MASK },
	{ ENDS(0xeb81), "icmy" RSY_MASK },
	ON_CONDITION(0xebe0, "locfh", BDY), ON_CONDITION(0xebe1, "stocfh", BDY),
	ON_CONDITION(0xec42, "lochi", "<i16.16>"), ON_CONDITION(0xec46, "locghi", "<i16.16>"),
	ON_CONDITION(0xec4e, "lochhi", "<i16.16>"),
	CONDITIONAL(HEAD(0xb9e0), "locfhr", "<if16>", "<r24>,<r28>", "<m16>", ""),
	SELECT(0xb9c0, "selfhr"), SELECT(0xb9e3, "selgr"), SELECT(0xb9f0, "selr"),

	/* Arithmetic, logic and shifts */
	{ HEAD(0x1c00), "mr" RR }, { HEAD(0x1d00), "dr" RR }, { HEAD(0x5c00), "m" RX },
	{ HEAD(0x5d00), "d" RX }, { HEAD(0xb996), "mlr" RRE }, { ENDS(0xe396), "ml" RXY },
	{ ENDS(0xe338), "agh" RXY }, { ENDS(0xe339), "sgh" RXY }, { ENDS(0xe33c), "mgh" RXY },
	{ ENDS(0xe353), "msc" RXY }, { ENDS(0xe35c), "mfy" RXY }, { ENDS(0xe383), "msgc" RXY },
	{ ENDS(0xe384), "mg" RXY }, { HEAD(0xb9ec), "mgrk" RRF_A }, { HEAD(0xb9ed), "msgrkc" RRF_A },
	{ HEAD(0xb9fd), "msrkc" RRF_A },
	{ ENDS(0xeb6e), "alsi " BDY ",<i8.8>" }, { ENDS(0xeb7e), "algsi " BDY ",<i8.8>" },
	{ HEAD(0xb9c8), "ahhhr" RRF_A }, { HEAD(0xb9c9), "shhhr" RRF_A },
	{ HEAD(0xb9ca), "alhhhr" RRF_A }, { HEAD(0xb9cb), "slhhhr" RRF_A },
	{ HEAD(0xb9d8), "ahhlr" RRF_A }, { HEAD(0xb9d9), "shhlr" RRF_A },
	{ HEAD(0xb9da), "alhhlr" RRF_A }, { HEAD(0xb9db), "slhhlr" RRF_A },
	{ HEAD(0xb9cd), "chhr" RRE }, { HEAD(0xb9cf), "clhhr" RRE }, { HEAD(0xb9dd), "chlr" RRE },
	{ HEAD(0xb9df), "clhlr" RRE },
	{ HEAD(0xb964), "nngrk" RRF_A }, { HEAD(0xb965), "ocgrk" RRF_A },
	{ HEAD(0xb966), "nogrk" RRF_A }, { HEAD(0xb967), "nxgrk" RRF_A },
	{ HEAD(0xb974), "nnrk" RRF_A }, { HEAD(0xb975), "ocrk" RRF_A }, { HEAD(0xb976), "nork" RRF_A },
	{ HEAD(0xb977), "nxrk" RRF_A }, { HEAD(0xb9e5), "ncgrk" RRF_A },
	{ HEAD(0xb9f5), "ncrk" RRF_A }, { HEAD(0xb9e1), "popcnt" RRE_MASK },
	{ HEAD(0x8b00), "sla" RS_SHIFT }, { HEAD(0x8c00), "srdl" RS_SHIFT },
	{ HEAD(0x8d00), "sldl" RS_SHIFT }, { HEAD(0x8e00), "srda" RS_SHIFT },
	{ HEAD(0x8f00), "slda" RS_SHIFT }, { ENDS(0xeb0b), "slag" RSY }, { ENDS(0xebdd), "slak" RSY },
	ROTATE(0xec55, "risbg"), ROTATE(0xec59, "risbgn"),

	/* Atomics and transactions */
	{ HEAD(0x9300), "ts" S }, { HEAD(0xbb00), "cds" RS }, { ENDS(0xeb31), "cdsy" RSY },
	{ ENDS(0xeb3e), "cdsg" RSY }, { ENDS(0xe38e), "stpq" RXY }, { ENDS(0xe38f), "lpq" RXY },
	{ HEAD(0xc802), "csst" SSF }, { HEAD(0xc804), "lpd <r8>," BD "," BD2 },
	{ HEAD(0xc805), "lpdg <r8>," BD "," BD2 }, { HEAD(0xee00), "plo <r8>," BD ",<r12>," BD2 },
	{ HEAD(0xe560), "tbegin" S ",<u32.16>" }, { HEAD(0xe561), "tbeginc" S ",<u32.16>" },
	{ HEAD(0xb2f8), "tend" }, { HEAD(0xb2fc), "tabort" S }, { HEAD(0xb2ec), "etnd" RRE_ONE },
	{ ENDS(0xe325), "ntstg" RXY }, { HEAD(0xb2e8), "ppa" RRE ",<m16>" },
	{ HEAD(0xb2fa), "niai <m24>,<m28>" },

	/* Strings */
	{ HEAD(0x0e00), "mvcl" RR }, { HEAD(0x0f00), "clcl" RR }, { HEAD(0xa800), "mvcle" RS },
	{ HEAD(0xa900), "clcle" RS }, { ENDS(0xeb8e), "mvclu" RSY }, { ENDS(0xeb8f), "clclu" RSY },
	{ HEAD(0xd000), "trtr" SS_A }, { HEAD(0xd100), "mvn" SS_A }, { HEAD(0xd200), "mvc" SS_A },
	{ HEAD(0xd300), "mvz" SS_A }, { HEAD(0xd400), "nc" SS_A }, { HEAD(0xd500), "clc" SS_A },
	{ HEAD(0xd600), "oc" SS_A }, { HEAD(0xd700), "xc" SS_A }, { HEAD(0xdc00), "tr" SS_A },
	{ HEAD(0xdd00), "trt" SS_A }, { HEAD(0xe800), "mvcin" SS_A }, { HEAD(0xe50a), "mvcrl" SSE },
	{ HEAD(0xb241), "cksm" RRE }, { HEAD(0xb257), "cuse" RRE }, { HEAD(0xb263), "cmpsc" RRE },
	{ HEAD(0xb2a5), "tre" RRE }, { HEAD(0xb9be), "srstu" RRE }, { HEAD(0xb21a), "cfc" S },
	{ HEAD(0x0102), "upt" },
	{ HEAD(0xb2a6), "cuutf" RRE }, { HEAD(0xb2a6), "cu21" RRE_MASK },
	{ HEAD(0xb2a7), "cutfu" RRE }, { HEAD(0xb2a7), "cu12" RRE_MASK },
	{ HEAD(0xb9b0), "cu14" RRE_MASK }, { HEAD(0xb9b1), "cu24" RRE_MASK },
	{ HEAD(0xb9b2), "cu41" RRE }, { HEAD(0xb9b3), "cu42" RRE },
	{ HEAD(0xb990), "trtt" RRE_MASK }, { HEAD(0xb991), "trto" RRE_MASK },
	{ HEAD(0xb992), "trot" RRE_MASK }, { HEAD(0xb993), "troo" RRE_MASK },
	{ HEAD(0xb9bd), "trtre" RRE_MASK }, { HEAD(0xb9bf), "trte" RRE_MASK },

	/* Ciphers, digests and other accelerators */
	{ HEAD(0xb91e), "kmac" RRE }, { HEAD(0xb928), "pckmo" }, { HEAD(0xb929), "kma" RRF_B },
	{ HEAD(0xb92a), "kmf" RRE }, { HEAD(0xb92b), "kmo" RRE }, { HEAD(0xb92c), "pcc" },
	{ HEAD(0xb92d), "kmctr" RRF_B }, { HEAD(0xb92e), "km" RRE }, { HEAD(0xb92f), "kmc" RRE },
	{ HEAD(0xb938), "sortl" RRE }, { HEAD(0xb939), "dfltcc" RRF_A }, { HEAD(0xb93a), "kdsa" RRE },
	{ HEAD(0xb93b), "nnpa" }, { HEAD(0xb93c), "prno" RRE }, { HEAD(0xb93e), "kimd" RRE },
	{ HEAD(0xb93f), "klmd" RRE },

	/* Packed decimal */
	{ HEAD(0x4e00), "cvd" RX }, { HEAD(0x4f00), "cvb" RX }, { ENDS(0xe306), "cvby" RXY },
	{ ENDS(0xe30e), "cvbg" RXY }, { ENDS(0xe326), "cvdy" RXY }, { ENDS(0xe32e), "cvdg" RXY },
	{ HEAD(0xde00), "ed" SS_A }, { HEAD(0xdf00), "edmk" SS_A }, { HEAD(0xe100), "pku" SS_F },
	{ HEAD(0xe200), "unpku" SS_A }, { HEAD(0xe900), "pka" SS_F }, { HEAD(0xea00), "unpka" SS_A },
	{ HEAD(0xf000), "srp <d20>(<short8>,<r16>)," BD2 ",<m12>" },
	{ HEAD(0xf100), "mvo" SS_B }, { HEAD(0xf200), "pack" SS_B }, { HEAD(0xf300), "unpk" SS_B },
	{ HEAD(0xf800), "zap" SS_B }, { HEAD(0xf900), "cp" SS_B }, { HEAD(0xfa00), "ap" SS_B },
	{ HEAD(0xfb00), "sp" SS_B }, { HEAD(0xfc00), "mp" SS_B }, { HEAD(0xfd00), "dp" SS_B },
	{ ENDS(0xebc0), "tp <d20>(<short8>,<r16>)" },
};

static const struct opcode_row control[] = {
	/* The PSW and the control registers */
	{ HEAD(0x010b), "tam" }, { HEAD(0x010c), "sam24" }, { HEAD(0x010d), "sam31" },
	{ HEAD(0x010e), "sam64" }, { HEAD(0x01ff), "trap2" }, { HEAD(0xb2ff), "trap4" S },
	{ HEAD(0x0400), "spm <r8>" }, { HEAD(0x8000), "ssm" S }, { HEAD(0x8200), "lpsw" S },
	{ HEAD(0xb2b2), "lpswe" S }, { ENDS(0xeb71), "lpswey " BDY }, { HEAD(0xb98d), "epsw" RRE },
	{ HEAD(0xac00), "stnsm" SI }, { HEAD(0xad00), "stosm" SI }, { HEAD(0xaf00), "mc" SI },
	{ HEAD(0xb600), "stctl <c8>,<c12>," BD }, { HEAD(0xb700), "lctl <c8>,<c12>," BD },
	{ ENDS(0xeb25), "stctg <c8>,<c12>," BDY }, { ENDS(0xeb2f), "lctlg <c8>,<c12>," BDY },
	{ HEAD(0xb200), "lbear" S }, { HEAD(0xb201), "stbear" S }, { HEAD(0xb20a), "spka" S },
	{ HEAD(0xb20b), "ipk" }, { HEAD(0x9900), "trace" RS }, { ENDS(0xeb0f), "tracg" RSY },

	/* The machine */
	{ HEAD(0x8300), "diag" RS }, { HEAD(0xae00), "sigp" RS }, { HEAD(0xb202), "stidp" S },
	{ HEAD(0xb210), "spx" S }, { HEAD(0xb211), "stpx" S }, { HEAD(0xb212), "stap" S },
	{ HEAD(0xb214), "sie" S }, { HEAD(0xb27d), "stsi" S }, { HEAD(0xb28f), "qpaci" S },
	{ HEAD(0xb2b0), "stfle" S }, { HEAD(0xb2b1), "stfl" S }, { HEAD(0xb9a2), "ptf" RRE_ONE },
	{ ENDS(0xeb4c), "ecag" RSY }, { HEAD(0xb9a1), "tpei" RRE },

	/* Clocks and counters */
	{ HEAD(0x0104), "ptff" }, { HEAD(0x0107), "sckpf" }, { HEAD(0xb204), "sck" S },
	{ HEAD(0xb205), "stck" S }, { HEAD(0xb206), "sckc" S }, { HEAD(0xb207), "stckc" S },
	{ HEAD(0xb208), "spt" S }, { HEAD(0xb209), "stpt" S }, { HEAD(0xb278), "stcke" S },
	{ HEAD(0xb27c), "stckf" S }, { HEAD(0xc801), "ectg" SSF }, { HEAD(0xb280), "lpp" S },
	{ HEAD(0xb284), "lcctl" S }, { HEAD(0xb285), "lpctl" S }, { HEAD(0xb286), "qsi" S },
	{ HEAD(0xb287), "lsctl" S }, { HEAD(0xb28e), "qctri" S }, { HEAD(0xb2e0), "scctr" RRE },
	{ HEAD(0xb2e1), "spctr" RRE }, { HEAD(0xb2e4), "ecctr" RRE }, { HEAD(0xb2e5), "epctr" RRE },
	{ HEAD(0xb2ed), "ecpga" RRE },

	/* Translation and storage keys */
	{ HEAD(0xb100), "lra" RX }, { ENDS(0xe303), "lrag" RXY }, { ENDS(0xe313), "lray" RXY },
	{ HEAD(0xb20d), "ptlb" }, { HEAD(0xb248), "palb" }, { HEAD(0xb250), "csp" RRE },
	{ HEAD(0xb98a), "cspg" RRE }, { HEAD(0xb221), "ipte" RRE }, { HEAD(0xb221), "ipte" RRF_A "<,m20>" },
	{ HEAD(0xb98b), "rdp" RRF_B "<,m20>" }, { HEAD(0xb98e), "idte" RRF_B "<,m20>" },
	{ HEAD(0xb98f), "crdte" RRF_B "<,m20>" }, { HEAD(0xb9aa), "lptea" RRF_B ",<m20>" },
	{ HEAD(0xb223), "ivsk" RRE }, { HEAD(0xb229), "iske" RRE }, { HEAD(0xb22a), "rrbe" RRE },
	{ HEAD(0xb22b), "sske" RRE_MASK }, { HEAD(0xb22c), "tb" RRE }, { HEAD(0xb22e), "pgin" RRE },
	{ HEAD(0xb22f), "pgout" RRE }, { HEAD(0xb254), "mvpg" RRE }, { HEAD(0xb9ac), "irbm" RRE },
	{ HEAD(0xb9ae), "rrbm" RRE }, { HEAD(0xb9af), "pfmf" RRE }, { HEAD(0xb246), "stura" RRE },
	{ HEAD(0xb24b), "lura" RRE }, { HEAD(0xb905), "lurag" RRE }, { HEAD(0xb925), "sturg" RRE },
	{ HEAD(0xe501), "tprot" SSE }, { HEAD(0xe502), "strag" SSE },

	/* Address spaces */
	{ HEAD(0xc800), "mvcos" SSF }, { HEAD(0xd900), "mvck" SS_D }, { HEAD(0xda00), "mvcp" SS_D },
	{ HEAD(0xdb00), "mvcs" SS_D }, { HEAD(0xe50e), "mvcsk" SSE }, { HEAD(0xe50f), "mvcdk" SSE },
	{ HEAD(0xe500), "lasp" SSE }, { HEAD(0x0101), "pr" }, { HEAD(0xb218), "pc" S },
	{ HEAD(0xb219), "sac" S }, { HEAD(0xb279), "sacf" S }, { HEAD(0xb277), "rp" S },
	{ HEAD(0xb224), "iac" RRE_ONE }, { HEAD(0xb225), "ssar" RRE_ONE },
	{ HEAD(0xb226), "epar" RRE_ONE }, { HEAD(0xb227), "esar" RRE_ONE }, { HEAD(0xb228), "pt" RRE },
	{ HEAD(0xb240), "bakr" RRE }, { HEAD(0xb247), "msta" RRE_ONE }, { HEAD(0xb249), "ereg" RRE },
	{ HEAD(0xb24a), "esta" RRE }, { HEAD(0xb24c), "tar <a24>,<r28>" }, { HEAD(0xb258), "bsg" RRE },
	{ HEAD(0xb25a), "bsa" RRE }, { HEAD(0xb90e), "eregg" RRE }, { HEAD(0xb99a), "epair" RRE_ONE },
	{ HEAD(0xb99b), "esair" RRE_ONE }, { HEAD(0xb99d), "esea" RRE_ONE },
	{ HEAD(0xb99e), "pti" RRE }, { HEAD(0xb99f), "ssair" RRE_ONE },

	/* The channel subsystem */
	{ HEAD(0xb230), "csch" }, { HEAD(0xb231), "hsch" }, { HEAD(0xb232), "msch" S },
	{ HEAD(0xb233), "ssch" S }, { HEAD(0xb234), "stsch" S }, { HEAD(0xb235), "tsch" S },
	{ HEAD(0xb236), "tpi" S }, { HEAD(0xb237), "sal" }, { HEAD(0xb238), "rsch" },
	{ HEAD(0xb239), "stcrw" S }, { HEAD(0xb23a), "stcps" S }, { HEAD(0xb23b), "rchp" },
	{ HEAD(0xb23c), "schm" }, { HEAD(0xb274), "siga" S }, { HEAD(0xb276), "xsch" },
};

#define FF " <f24>,<f28>"
#define FX " <f8>," XBD
/* The name gains an 'a' when the second mask is used. */
#define ROUNDED(value, name, to, from) \
	{ HEAD(value), name " " to ",<m16>," from }, { HEAD(value), name "a " to ",<m16>," from ",<m20>" }
#define CONVERTED(value, name, to, from) \
	{ HEAD(value), name " " to "," from }, { HEAD(value), name "a " to ",<m16>," from ",<m20>" }

/* Binary floating point. The hexadecimal and decimal kinds are left to capstone. */
static const struct opcode_row floating[] = {
	{ HEAD(0xb299), "srnm" S }, { HEAD(0xb29c), "stfpc" S }, { HEAD(0xb29d), "lfpc" S },
	{ HEAD(0xb2b8), "srnmb" S }, { HEAD(0xb2b9), "srnmt" S }, { HEAD(0xb2bd), "lfas" S },
	{ HEAD(0xb384), "sfpc" RRE_ONE }, { HEAD(0xb385), "sfasr" RRE_ONE },
	{ HEAD(0xb38c), "efpc" RRE_ONE }, { HEAD(0x010a), "pfpo" },
	{ HEAD(0xb308), "kebr" FF }, { HEAD(0xb318), "kdbr" FF }, { HEAD(0xb348), "kxbr" FF },
	{ HEAD(0xb324), "lder" FF }, { HEAD(0xb370), "lpdfr" FF }, { HEAD(0xb371), "lndfr" FF },
	{ HEAD(0xb373), "lcdfr" FF },
	{ HEAD(0xb353), "diebr <f24>,<f16>,<f28>,<m20>" }, { HEAD(0xb35b), "didbr <f24>,<f16>,<f28>,<m20>" },
	{ ENDS(0xed08), "keb" FX }, { ENDS(0xed18), "kdb" FX }, { ENDS(0xed10), "tceb" FX },
	{ ENDS(0xed11), "tcdb" FX }, { ENDS(0xed12), "tcxb" FX }, { ENDS(0xed24), "lde" FX },
	CONVERTED(0xb394, "cefbr", "<f24>", "<r28>"), CONVERTED(0xb395, "cdfbr", "<f24>", "<r28>"),
	CONVERTED(0xb396, "cxfbr", "<f24>", "<r28>"), CONVERTED(0xb3a4, "cegbr", "<f24>", "<r28>"),
	CONVERTED(0xb3a5, "cdgbr", "<f24>", "<r28>"), CONVERTED(0xb3a6, "cxgbr", "<f24>", "<r28>"),
	ROUNDED(0xb398, "cfebr", "<r24>", "<f28>"), ROUNDED(0xb399, "cfdbr", "<r24>", "<f28>"),
	ROUNDED(0xb39a, "cfxbr", "<r24>", "<f28>"), ROUNDED(0xb3a8, "cgebr", "<r24>", "<f28>"),
	ROUNDED(0xb3a9, "cgdbr", "<r24>", "<f28>"), ROUNDED(0xb3aa, "cgxbr", "<r24>", "<f28>"),
};
/* clang-format on */

const struct opcode_group s390_branch_opcodes = OPCODE_GROUP(branches);
const struct opcode_group s390_general_opcodes = OPCODE_GROUP(general);
const struct opcode_group s390_control_opcodes = OPCODE_GROUP(control);
const struct opcode_group s390_float_opcodes = OPCODE_GROUP(floating);
