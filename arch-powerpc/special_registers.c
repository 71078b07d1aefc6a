/* The special registers that have mnemonics of their own on 64-bit servers. */
#include "arch-powerpc/opcodes.h"

enum access {
	READ = 1,
	WRITE = 2,
	BOTH = READ | WRITE
};

/* clang-format off */
static const struct {
	uint16_t number;
	uint8_t access;
	const char *name;
} registers[] = {
	{ 1, BOTH, "xer" }, { 3, BOTH, "udscr" }, { 4, READ, "rtcu" }, { 5, READ, "rtcl" },
	{ 8, BOTH, "lr" }, { 9, BOTH, "ctr" }, { 20, WRITE, "rtcu" }, { 21, WRITE, "rtcl" },
	{ 13, BOTH, "uamr" }, { 17, BOTH, "dscr" }, { 18, BOTH, "dsisr" }, { 19, BOTH, "dar" },
	{ 22, BOTH, "dec" }, { 25, BOTH, "sdr1" }, { 26, BOTH, "srr0" }, { 27, BOTH, "srr1" },
	{ 28, BOTH, "cfar" }, { 29, BOTH, "amr" }, { 48, BOTH, "pidr" }, { 61, BOTH, "iamr" },
	{ 128, WRITE, "tfhar" }, { 129, WRITE, "tfiar" }, { 130, WRITE, "texasr" },
	{ 131, WRITE, "texasru" }, { 136, READ, "ctrl" }, { 152, WRITE, "ctrl" },
	{ 153, BOTH, "fscr" }, { 157, BOTH, "uamor" }, { 159, BOTH, "pspb" }, { 176, BOTH, "dpdes" },
	{ 180, BOTH, "dawr0" }, { 181, BOTH, "dawr1" }, { 186, BOTH, "rpr" }, { 187, BOTH, "ciabr" },
	{ 188, BOTH, "dawrx0" }, { 189, BOTH, "dawrx1" }, { 190, BOTH, "hfscr" },
	{ 256, BOTH, "vrsave" }, { 259, READ, "usprg3" }, { 268, READ, "tb" }, { 269, READ, "tbu" },
	{ 280, BOTH, "asr" }, { 282, BOTH, "ear" }, { 284, WRITE, "tbl" }, { 285, WRITE, "tbu" },
	{ 286, WRITE, "tbu40" }, { 287, READ, "pvr" }, { 304, BOTH, "hsprg0" },
	{ 305, BOTH, "hsprg1" }, { 306, BOTH, "hdisr" }, { 307, BOTH, "hdar" }, { 308, BOTH, "spurr" },
	{ 309, BOTH, "purr" }, { 310, BOTH, "hdec" }, { 313, BOTH, "hrmor" }, { 314, BOTH, "hsrr0" },
	{ 315, BOTH, "hsrr1" }, { 318, BOTH, "lpcr" }, { 319, BOTH, "lpidr" }, { 336, BOTH, "hmer" },
	{ 337, BOTH, "hmeer" }, { 338, BOTH, "pcr" }, { 339, BOTH, "heir" }, { 349, BOTH, "amor" },
	{ 446, READ, "tir" }, { 464, BOTH, "ptcr" }, { 496, BOTH, "usprg0" }, { 497, BOTH, "usprg1" },
	{ 505, BOTH, "urmor" }, { 506, BOTH, "usrr0" }, { 507, BOTH, "usrr1" },
	{ 511, BOTH, "smfctrl" },
	/* Performance monitor */
	{ 736, READ, "usier2" }, { 737, READ, "usier3" }, { 738, READ, "ummcr3" },
	{ 752, WRITE, "sier2" }, { 753, WRITE, "sier3" }, { 754, WRITE, "mmcr3" },
	{ 768, READ, "usier" }, { 769, BOTH, "ummcr2" }, { 770, BOTH, "ummcra" },
	{ 771, BOTH, "upmc1" }, { 772, BOTH, "upmc2" }, { 773, BOTH, "upmc3" }, { 774, BOTH, "upmc4" },
	{ 775, BOTH, "upmc5" }, { 776, BOTH, "upmc6" }, { 779, BOTH, "ummcr0" },
	{ 780, READ, "usiar" }, { 781, READ, "usdar" }, { 782, READ, "ummcr1" },
	{ 784, WRITE, "sier" }, { 786, WRITE, "mmcra" }, { 787, WRITE, "pmc1" },
	{ 788, WRITE, "pmc2" }, { 789, WRITE, "pmc3" }, { 790, WRITE, "pmc4" }, { 791, WRITE, "pmc5" },
	{ 792, WRITE, "pmc6" }, { 795, WRITE, "mmcr0" }, { 796, WRITE, "siar" },
	{ 797, WRITE, "sdar" }, { 798, WRITE, "mmcr1" },
	{ 800, BOTH, "bescrs" }, { 801, BOTH, "bescrsu" }, { 802, BOTH, "bescrr" },
	{ 803, BOTH, "bescrru" }, { 804, BOTH, "ebbhr" }, { 805, BOTH, "ebbrr" },
	{ 806, BOTH, "bescr" }, { 815, BOTH, "tar" }, { 816, BOTH, "asdr" }, { 823, BOTH, "psscr" },
	{ 848, BOTH, "ic" }, { 849, BOTH, "vtb" }, { 855, BOTH, "hpsscr" }, { 896, BOTH, "ppr" },
	{ 898, BOTH, "ppr32" }, { 1023, READ, "pir" },
};
/* clang-format on */

const char *ppc64_special_register(unsigned int number, bool is_written)
{
	for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
		if (registers[i].number == number &&
		    (registers[i].access & (is_written ? WRITE : READ)))
			return registers[i].name;
	}
	return NULL;
}
