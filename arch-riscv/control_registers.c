/* The names of the control and status registers. */
#include <stdio.h>

#include "arch-riscv/opcodes.h"

/* clang-format off */
/* Registers with consecutive numbers. */
static const struct {
	uint16_t first;
	const char *names[8];
} runs[] = {
	{ 0x001, { "fflags", "frm", "fcsr" } },
	{ 0x008, { "vstart", "vxsat", "vxrm" } },
	{ 0x00f, { "vcsr" } },
	{ 0x015, { "seed" } },
	{ 0xc00, { "cycle", "time", "instret" } },
	{ 0xc80, { "cycleh", "timeh", "instreth" } },
	{ 0xc20, { "vl", "vtype", "vlenb" } },

	{ 0x100, { "sstatus", NULL, NULL, NULL, "sie", "stvec", "scounteren" } },
	{ 0x10a, { "senvcfg" } },
	{ 0x140, { "sscratch", "sepc", "scause", "stval", "sip" } },
	{ 0x14d, { "stimecmp", NULL, NULL, "siselect", "sireg" } },
	{ 0x15c, { "stopei" } },
	{ 0x180, { "satp" } },
	{ 0x5a8, { "scontext" } },
	{ 0xda0, { "scountovf" } },
	{ 0xdb0, { "stopi" } },

	{ 0x200, { "vsstatus", NULL, NULL, NULL, "vsie", "vstvec" } },
	{ 0x240, { "vsscratch", "vsepc", "vscause", "vstval", "vsip" } },
	{ 0x24d, { "vstimecmp", NULL, NULL, "vsiselect", "vsireg" } },
	{ 0x25c, { "vstopei" } },
	{ 0x280, { "vsatp" } },
	{ 0xeb0, { "vstopi" } },
	{ 0x600, { "hstatus", NULL, "hedeleg", "hideleg", "hie", "htimedelta", "hcounteren", "hgeie" } },
	{ 0x608, { "hvien", "hvictl", "henvcfg" } },
	{ 0x643, { "htval", "hip", "hvip", "hviprio1", "hviprio2", NULL, NULL, "htinst" } },
	{ 0x680, { "hgatp" } },
	{ 0x6a8, { "hcontext" } },
	{ 0xe12, { "hgeip" } },

	{ 0x300, { "mstatus", "misa", "medeleg", "mideleg", "mie", "mtvec", "mcounteren" } },
	{ 0x308, { "mvien", "mvip", "menvcfg" } },
	{ 0x320, { "mcountinhibit" } },
	{ 0x340, { "mscratch", "mepc", "mcause", "mtval", "mip" } },
	{ 0x34a, { "mtinst", "mtval2", NULL, NULL, NULL, NULL, "miselect", "mireg" } },
	{ 0x35c, { "mtopei" } },
	{ 0x747, { "mseccfg" } },
	{ 0xb00, { "mcycle", NULL, "minstret" } },
	{ 0xf11, { "mvendorid", "marchid", "mimpid", "mhartid", "mconfigptr" } },
	{ 0xfb0, { "mtopi" } },

	{ 0x7a0, { "tselect", "tdata1", "tdata2", "tdata3", "tinfo", "tcontrol" } },
	{ 0x7a8, { "mcontext", NULL, "mscontext" } },
	{ 0x7b0, { "dcsr", "dpc", "dscratch0", "dscratch1" } },
};

/* Registers that are a stem and an index, which counts from @base. */
static const struct {
	uint16_t base;
	uint8_t least, most;
	const char *stem;
	bool is_upper_half; /* only RV32 has these, but code for both may name them */
} families[] = {
	{ 0xc00, 3, 31, "hpmcounter" }, { 0xb00, 3, 31, "mhpmcounter" }, { 0x320, 3, 31, "mhpmevent" },
	{ 0x3a0, 0, 15, "pmpcfg" }, { 0x3b0, 0, 63, "pmpaddr" },
	{ 0x10c, 0, 3, "sstateen" }, { 0x60c, 0, 3, "hstateen" }, { 0x30c, 0, 3, "mstateen" },
	{ 0xc80, 3, 31, "hpmcounter", true }, { 0xb80, 3, 31, "mhpmcounter", true },
	{ 0x720, 3, 31, "mhpmevent", true },
	{ 0x61c, 0, 3, "hstateen", true }, { 0x31c, 0, 3, "mstateen", true },
};
/* clang-format on */

bool riscv_write_control_register(uint64_t number, char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
		uint64_t index = number - runs[i].first;

		if (index < ARRAY_SIZE(runs[i].names) && runs[i].names[index])
			return opcode_write_name(runs[i].names[index], text);
	}
	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		uint64_t index = number - families[i].base;

		if (index >= families[i].least && index <= families[i].most)
			return snprintf(text, FIELD_TEXT_CAPACITY, "%s%u%s", families[i].stem,
					(unsigned int)index,
					families[i].is_upper_half ? "h" : "") > 0;
	}
	return snprintf(text, FIELD_TEXT_CAPACITY, "0x%x", (unsigned int)number) > 0;
}
