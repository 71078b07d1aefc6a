/* Branches, fixed-point and floating-point instructions, and those of the privileged books. */
#include "arch-powerpc/opcodes.h"

/* clang-format off */
#define INDEXED "<RA0>,<RB>"
#define THREE " <RT>,<RA>,<RB>"
#define LOGICAL " <RA>,<RT>,<RB>"
#define UNARY " <RA>,<RT>"

#define TO_REGISTER(value, name) \
	{ (value) | T(20), "b" name "<l> <,u19.2>" }, \
	{ (value) | T(4), "b<if>" name "<l><hint> <CR,>" }
#define COUNTING_TO_REGISTER(value, name) \
	{ (value) | T(16), "b<count>" name "<l><counthint>" }, \
	{ value, "b<count><and>" name "<l> <BA>" }

static const struct opcode_row branches[] = {
	{ OP(18), "b<l><a> <LI>" },
	{ OP(16) | T(4), "b<if><l><a><hint> <CR,><BD>" },
	{ OP(16) | T(16), "b<count><l><a><counthint> <BD>" },
	{ OP(16), "b<count><and><l><a> <BA>,<BD>" },
	{ OP(16) | T(16), "bc<l><a><counthint> <BO counting>,<BA>,<BD>" },
	{ OP(16) | T(20), "bc<l><a> 20,<BA>,<BD>" },
	TO_REGISTER(X(19, 16), "lr"), COUNTING_TO_REGISTER(X(19, 16), "lr"),
	TO_REGISTER(X(19, 528), "ctr"),
	{ X(19, 528) | T(2), "bcctr<l> 2,<BA>" }, /* flushes the count cache */
	TO_REGISTER(X(19, 560), "tar"), COUNTING_TO_REGISTER(X(19, 560), "tar"),
	{ OP(17) | 2, "sc <,u20.7>" }, { OP(17) | 1, "scv <u20.7>" },
	{ X(31, 4) | T(31), "trap" },
	{ OP(2), "td<trap>i <RA>,<SI>" }, { OP(2), "tdi <u6.5>,<RA>,<SI>" },
	{ OP(3), "tw<trap>i <RA>,<SI>" }, { OP(3), "twi <u6.5>,<RA>,<SI>" },
	{ X(31, 68), "td<trap> <RA>,<RB>" }, { X(31, 4), "tw<trap> <RA>,<RB>" },

	/* The condition register */
	{ X(19, 193), "crclr <BT=BA=BB>" }, { X(19, 289), "crset <BT=BA=BB>" },
	{ X(19, 33), "crnot <BT>,<BA=BB>" }, { X(19, 449), "crmove <BT>,<BA=BB>" },
	{ X(19, 33), "crnor <BT>,<BA>,<BB>" }, { X(19, 129), "crandc <BT>,<BA>,<BB>" },
	{ X(19, 193), "crxor <BT>,<BA>,<BB>" }, { X(19, 225), "crnand <BT>,<BA>,<BB>" },
	{ X(19, 257), "crand <BT>,<BA>,<BB>" }, { X(19, 289), "creqv <BT>,<BA>,<BB>" },
	{ X(19, 417), "crorc <BT>,<BA>,<BB>" }, { X(19, 449), "cror <BT>,<BA>,<BB>" },
	{ X(31, 144) | 0xff000, "mtcr <RT>" }, { X(31, 576), "mcrxrx <BF>" },
	{ X(31, 15), "isellt <RT>," INDEXED }, { X(31, 47), "iselgt <RT>," INDEXED },
	{ X(31, 79), "iseleq <RT>," INDEXED }, { X(31, 15), "isel <RT>," INDEXED ",<BC>" },
	{ X(31, 384), "setbc <RT>,<BA>" }, { X(31, 416), "setbcr <RT>,<BA>" },
	{ X(31, 448), "setnbc <RT>,<BA>" }, { X(31, 480), "setnbcr <RT>,<BA>" },
	{ X(31, 128), "setb <RT>,<BFA>" },
};

/* "or" of a register with itself is a hint, for some registers. */
#define HINT(number, name) { X(31, 444) | T(number) | A(number) | B(number), name }
/* Relative to a register, or with the R bit to the instruction's address. */
#define PREFIXED(type, primary, name, target) \
	{ (OP(1) | (type) << 24) << 32 | OP(primary), name " " target ",<D34>(<RA0>)" }, \
	{ (OP(1) | (type) << 24 | 1 << 20) << 32 | OP(primary), name " " target ",<D34>" }
#define PREFIXED_ADD ((OP(1) | 2 << 24) << 32 | OP(14))

static const struct opcode_row fixed[] = {
	/* Moves, shifts and rotations, under their extended mnemonics */
	HINT(26, "miso"), HINT(27, "yield"), HINT(29, "mdoio"), HINT(30, "mdoom"),
	{ OP(24) | T(31) | A(31), "exser" },
	{ X(31, 444), "mr<.> <RA>,<RT=RB>" }, { X(31, 124), "not<.> <RA>,<RT=RB>" },
	{ X(21, 31), "rotlwi<.>" UNARY ",<u16.5>" }, { X(21, 31), "clrlwi<.>" UNARY ",<u21.5>" },
	{ OP(21), "clrrwi<.>" UNARY ",<wcleared>" }, { OP(21), "slwi<.>" UNARY ",<wleft>" },
	{ X(21, 31), "srwi<.>" UNARY ",<wright>" },
	{ OP(21), "rlwinm<.>" UNARY ",<u16.5>,<u21.5>,<u26.5>" },
	{ OP(30), "rotldi<.>" UNARY ",<SH6>" }, { OP(30), "clrldi<.>" UNARY ",<MASK6>" },
	{ OP(30), "srdi<.>" UNARY ",<dright>" }, { OP(30), "rldicl<.>" UNARY ",<SH6>,<MASK6>" },
	{ X(30, 2), "clrrdi<.>" UNARY ",<dcleared>" }, { X(30, 2), "sldi<.>" UNARY ",<dleft>" },
	{ X(30, 2), "rldicr<.>" UNARY ",<SH6>,<MASK6>" }, { X(31, 890), "extswsli<.>" UNARY ",<SH6>" },

	/* Capstone 4 drops the sign of these immediates. */
	{ OP(14), "li <RT>,<SI>" }, { OP(14), "addi <RT>,<RA>,<SI>" }, { OP(15), "lis <RT>,<SI>" },
	{ OP(15), "addis <RT>,<RA>,<SI>" }, { OP(12), "addic <RT>,<RA>,<SI>" },
	{ OP(13), "addic. <RT>,<RA>,<SI>" }, { OP(7), "mulli <RT>,<RA>,<SI>" },
	{ OP(8), "subfic <RT>,<RA>,<SI>" }, { OP(11), "cmpwi <BF,><RA>,<SI>" },
	{ OP(11) | T(1), "cmpdi <BF,><RA>,<SI>" },

	/* Arithmetic and bits */
	{ X(19, 2), "lnia <RT>" }, { X(19, 2), "addpcis <RT>,<DX>" },
	{ X(31, 266), "add<o><.>" THREE }, { X(31, 40), "subf<o><.>" THREE },
	{ X(31, 8), "subfc<o><.>" THREE }, { X(31, 235), "mullw<o><.>" THREE },
	{ X(31, 233), "mulld<o><.>" THREE }, { X(31, 104), "neg<o><.> <RT>,<RA>" },
	{ X(31, 425), "divde<o><.>" THREE }, { X(31, 393), "divdeu<o><.>" THREE },
	{ X(31, 427), "divwe<o><.>" THREE }, { X(31, 395), "divweu<o><.>" THREE },
	{ X(31, 777), "modsd" THREE }, { X(31, 265), "modud" THREE }, { X(31, 779), "modsw" THREE },
	{ X(31, 267), "moduw" THREE }, { VX(48), "maddhd" THREE ",<RC>" },
	{ VX(49), "maddhdu" THREE ",<RC>" }, { VX(51), "maddld" THREE ",<RC>" },
	{ X(31, 26), "cntlzw<.>" UNARY }, { X(31, 538), "cnttzw<.>" UNARY },
	{ X(31, 570), "cnttzd<.>" UNARY }, { X(31, 122), "popcntb" UNARY },
	{ X(31, 154), "prtyw" UNARY }, { X(31, 186), "prtyd" UNARY }, { X(31, 219), "brh" UNARY },
	{ X(31, 155), "brw" UNARY }, { X(31, 187), "brd" UNARY }, { X(31, 252), "bpermd" LOGICAL },
	{ X(31, 508), "cmpb" LOGICAL }, { X(31, 220), "cfuged" LOGICAL },
	{ X(31, 156), "pdepd" LOGICAL }, { X(31, 188), "pextd" LOGICAL },
	{ X(31, 59), "cntlzdm" LOGICAL }, { X(31, 571), "cnttzdm" LOGICAL },
	{ X(31, 224), "cmpeqb <BF>,<RA>,<RB>" }, { X(31, 192), "cmprb <BF>,<u10.1>,<RA>,<RB>" },
	{ X(31, 755), "darn <RT>,<u14.2>" },

	/* Loads, stores and reservations */
	{ X(31, 52), "lbarx <RT>," INDEXED "<,u31.1>" }, { X(31, 116), "lharx <RT>," INDEXED "<,u31.1>" },
	{ X(31, 20), "lwarx <RT>," INDEXED "<,u31.1>" }, { X(31, 84), "ldarx <RT>," INDEXED "<,u31.1>" },
	{ X(31, 276), "lqarx <RTp!=RA>," INDEXED "<,u31.1>" },
	{ X(31, 694) | 1, "stbcx. <RT>," INDEXED }, { X(31, 726) | 1, "sthcx. <RT>," INDEXED },
	{ X(31, 182) | 1, "stqcx. <RTp>," INDEXED },
	{ OP(56), "lq <RTp!=RA>,<DQ>(<RA0>)" }, { OP(62) | 2, "stq <RTp>,<DS>(<RA0>)" },
	{ X(31, 582), "lwat <RT>,<RA0>,<u16.5>" }, { X(31, 614), "ldat <RT>,<RA0>,<u16.5>" },
	{ X(31, 710), "stwat <RT>,<RA0>,<u16.5>" }, { X(31, 742), "stdat <RT>,<RA0>,<u16.5>" },
	{ X(31, 774) | T(1), "copy " INDEXED }, { X(31, 902) | T(1) | 1, "paste. " INDEXED },
	{ X(31, 838), "cpabort" }, { X(31, 853), "lbzcix <RT>," INDEXED },
	{ X(31, 821), "lhzcix <RT>," INDEXED }, { X(31, 789), "lwzcix <RT>," INDEXED },
	{ X(31, 885), "ldcix <RT>," INDEXED }, { X(31, 981), "stbcix <RT>," INDEXED },
	{ X(31, 949), "sthcix <RT>," INDEXED }, { X(31, 917), "stwcix <RT>," INDEXED },
	{ X(31, 1013), "stdcix <RT>," INDEXED },

	/* With a prefix */
	{ UINT64_C(0x07000000) << 32, "pnop" },
	{ PREFIXED_ADD, "pli <RT>,<D34>" }, { PREFIXED_ADD, "paddi <RT>,<RA0>,<D34>" },
	{ PREFIXED_ADD | BIT(52), "pla <RT>,<D34>" },
	PREFIXED(2, 32, "plwz", "<RT>"), PREFIXED(2, 34, "plbz", "<RT>"), PREFIXED(2, 36, "pstw", "<RT>"),
	PREFIXED(2, 38, "pstb", "<RT>"), PREFIXED(2, 40, "plhz", "<RT>"), PREFIXED(2, 42, "plha", "<RT>"),
	PREFIXED(2, 44, "psth", "<RT>"), PREFIXED(2, 48, "plfs", "<FT>"), PREFIXED(2, 50, "plfd", "<FT>"),
	PREFIXED(2, 52, "pstfs", "<FT>"), PREFIXED(2, 54, "pstfd", "<FT>"),
	PREFIXED(0, 41, "plwa", "<RT>"), PREFIXED(0, 57, "pld", "<RT>"), PREFIXED(0, 61, "pstd", "<RT>"),
	PREFIXED(0, 42, "plxsd", "<VT>"), PREFIXED(0, 43, "plxssp", "<VT>"),
	PREFIXED(0, 46, "pstxsd", "<VT>"), PREFIXED(0, 47, "pstxssp", "<VT>"),
	PREFIXED(0, 50, "plxv", "<XT5>"), PREFIXED(0, 54, "pstxv", "<XT5>"),
	PREFIXED(0, 58, "plxvp", "<XTp>"), PREFIXED(0, 62, "pstxvp", "<XTp>"),

	/* Floating point */
	{ X(63, 838), "fmrgow <FT>,<FA>,<FB>" }, { X(63, 966), "fmrgew <FT>,<FA>,<FB>" },
	{ X(63, 583) | A(1), "mffsce <FT>" }, { X(63, 583) | A(24), "mffsl <FT>" },
	{ X(63, 583) | A(22), "mffscrn <FT>,<FB>" }, { X(63, 583) | A(23), "mffscrni <FT>,<u19.2>" },
	{ X(63, 32), "fcmpo <BF>,<FA>,<FB>" }, { X(63, 128), "ftdiv <BF>,<FA>,<FB>" },
	{ X(63, 160), "ftsqrt <BF>,<FB>" },
};

#define TOUCH(value, name) \
	{ value, name "ct " INDEXED "<,u8.3>" }, { (value) | T(8), name "ds " INDEXED "<,stream>" }, \
	{ (value) | T(16), name "t " INDEXED }
#define INVALIDATE(value, name) \
	{ value, name " <RB>,<RT><,u12.2>" }, \
	{ value, name " <RB>,<RT>,<u12.2><,u14.1>" }, { value, name " <RB>,<RT>,<u12.2>,<u14.1>,<u15.1>" }

static const struct opcode_row privileged[] = {
	{ X(31, 339) | A(16) | B(8), "mfsprg <RT>,<u14.2>" }, { X(31, 467) | A(16) | B(8), "mtsprg <u14.2>,<RT>" },
	{ X(31, 339) | A(16) | B(16), "mf<bat> <RT>,<u13.2>" },
	{ X(31, 467) | A(16) | B(16), "mt<bat> <u13.2>,<RT>" },
	{ X(31, 339), "mf<read> <RT>" }, { X(31, 467), "mt<written> <RT>" },
	{ X(31, 339), "mfspr <RT>,<SPR>" }, { X(31, 467), "mtspr <SPR>,<RT>" },
	{ X(31, 146), "mtmsr <RT><,u15.1>" }, { X(31, 178), "mtmsrd <RT><,u15.1>" },
	{ X(31, 302), "mfbhrbe <RT>,<u11.10>" }, { X(31, 430), "clrbhrb" },

	/* Returns, sleep and messages */
	{ X(19, 82), "rfscv" }, { X(19, 274), "hrfid" }, { X(19, 306), "urfid" }, { X(19, 146) | B(1), "rfebb" },
	{ X(19, 370), "stop" }, { X(19, 402), "doze" }, { X(19, 434), "nap" }, { X(19, 466), "sleep" },
	{ X(19, 498), "rvwinkle" }, { X(0, 256), "attn" }, { X(31, 30), "wait" },
	{ X(31, 30) | T(1), "waitrsv" }, { X(31, 30) | T(2), "pause_short" },
	{ X(31, 206), "msgsnd <RB>" }, { X(31, 238), "msgclr <RB>" }, { X(31, 142), "msgsndp <RB>" },
	{ X(31, 174), "msgclrp <RB>" }, { X(31, 886), "msgsync" },

	/* Caches and ordering */
	{ X(31, 598), "hwsync" }, { X(31, 598) | T(4), "phwsync" }, { X(31, 598) | T(5), "plwsync" },
	{ X(31, 86) | T(1), "dcbfl " INDEXED }, { X(31, 86) | T(3), "dcbflp " INDEXED },
	{ X(31, 86) | T(4), "dcbfps " INDEXED }, { X(31, 86) | T(6), "dcbstps " INDEXED },
	TOUCH(X(31, 278), "dcbt"), TOUCH(X(31, 246), "dcbtst"),

	/* Translation */
	{ X(31, 274), "tlbiel <RB>" }, INVALIDATE(X(31, 306), "tlbie"), INVALIDATE(X(31, 274), "tlbiel"),
	{ X(31, 498), "slbia <,u8.3>" }, { X(31, 851), "slbmfev <RT>,<RB><,u15.1>" },
	{ X(31, 915), "slbmfee <RT>,<RB><,u15.1>" }, { X(31, 979) | 1, "slbfee. <RT>,<RB>" },
	{ X(31, 466), "slbieg <RT>,<RB>" }, { X(31, 338), "slbsync" },

	/* Transactions */
	{ X(31, 654) | 1, "tbegin. <,u10.1>" }, { X(31, 686) | 1, "tend." },
	{ X(31, 686) | T(16) | 1, "tendall." }, { X(31, 718), "tcheck <BF>" },
	{ X(31, 750) | 1, "tsuspend." }, { X(31, 750) | T(1) | 1, "tresume." },
	{ X(31, 910) | 1, "tabort. <RA>" }, { X(31, 942) | 1, "treclaim. <RA>" },
	{ X(31, 1006) | 1, "trechkpt." },
};
/* clang-format on */

const struct opcode_group ppc64_branch_opcodes = OPCODE_GROUP(branches);
const struct opcode_group ppc64_fixed_opcodes = OPCODE_GROUP(fixed);
const struct opcode_group ppc64_system_opcodes = OPCODE_GROUP(privileged);
