/* System registers from Armv8.1 on, as far as kernels and C libraries use them. */
#include "arch-arm/arm64_opcodes.h"

/* clang-format off */
#define S3(op1, crn, crm, op2) (3 << 14 | (op1) << 11 | (crn) << 7 | (crm) << 3 | (op2))

static const struct {
	uint16_t encoding;
	const char *name;
} registers[] = {
	/* Identification */
	{ S3(0, 0, 2, 6), "id_mmfr4_el1" }, { S3(0, 0, 2, 7), "id_isar6_el1" },
	{ S3(0, 0, 3, 4), "id_pfr2_el1" }, { S3(0, 0, 3, 5), "id_dfr1_el1" },
	{ S3(0, 0, 3, 6), "id_mmfr5_el1" }, { S3(0, 0, 4, 4), "id_aa64zfr0_el1" },
	{ S3(0, 0, 4, 5), "id_aa64smfr0_el1" }, { S3(0, 0, 6, 2), "id_aa64isar2_el1" },
	{ S3(0, 0, 7, 2), "id_aa64mmfr2_el1" }, { S3(1, 0, 0, 4), "gmid_el1" },
	{ S3(1, 0, 0, 6), "smidr_el1" },
	/* Keys, tags and processor state */
	{ S3(0, 2, 1, 0), "apiakeylo_el1" }, { S3(0, 2, 1, 1), "apiakeyhi_el1" },
	{ S3(0, 2, 1, 2), "apibkeylo_el1" }, { S3(0, 2, 1, 3), "apibkeyhi_el1" },
	{ S3(0, 2, 2, 0), "apdakeylo_el1" }, { S3(0, 2, 2, 1), "apdakeyhi_el1" },
	{ S3(0, 2, 2, 2), "apdbkeylo_el1" }, { S3(0, 2, 2, 3), "apdbkeyhi_el1" },
	{ S3(0, 2, 3, 0), "apgakeylo_el1" }, { S3(0, 2, 3, 1), "apgakeyhi_el1" },
	{ S3(0, 1, 0, 5), "rgsr_el1" }, { S3(0, 1, 0, 6), "gcr_el1" }, { S3(0, 5, 6, 0), "tfsr_el1" },
	{ S3(0, 5, 6, 1), "tfsre0_el1" }, { S3(0, 4, 2, 3), "pan" }, { S3(0, 4, 2, 4), "uao" },
	{ S3(3, 4, 2, 2), "svcr" }, { S3(3, 4, 2, 5), "dit" }, { S3(3, 4, 2, 6), "ssbs" },
	{ S3(3, 4, 2, 7), "tco" }, { S3(3, 2, 4, 0), "rndr" }, { S3(3, 2, 4, 1), "rndrrs" },
	{ S3(0, 1, 2, 0), "zcr_el1" }, { S3(0, 1, 2, 1), "trfcr_el1" }, { S3(0, 1, 2, 4), "smpri_el1" },
	{ S3(0, 1, 2, 6), "smcr_el1" }, { S3(3, 13, 0, 5), "tpidr2_el0" },
	{ S3(0, 10, 4, 3), "lorc_el1" }, { S3(0, 12, 1, 1), "disr_el1" },
	/* Counters, profiling and trace */
	{ S3(3, 14, 0, 5), "cntpctss_el0" }, { S3(3, 14, 0, 6), "cntvctss_el0" },
	{ S3(3, 13, 4, 0), "amevcntr00_el0" }, { S3(3, 13, 4, 1), "amevcntr01_el0" },
	{ S3(3, 13, 2, 3), "amuserenr_el0" }, { S3(4, 12, 11, 5), "ich_elrsr_el2" },
	{ S3(0, 9, 14, 6), "pmmir_el1" }, { S3(0, 9, 9, 0), "pmscr_el1" },
	{ S3(0, 9, 9, 7), "pmsidr_el1" }, { S3(0, 9, 10, 0), "pmblimitr_el1" },
	{ S3(0, 9, 10, 1), "pmbptr_el1" }, { S3(0, 9, 10, 3), "pmbsr_el1" },
	{ S3(0, 9, 10, 7), "pmbidr_el1" }, { S3(0, 9, 11, 0), "trblimitr_el1" },
	{ S3(0, 9, 11, 7), "trbidr_el1" },
	/* The hypervisor's own */
	{ S3(4, 1, 1, 4), "hfgrtr_el2" }, { S3(4, 1, 1, 5), "hfgwtr_el2" },
	{ S3(4, 1, 1, 6), "hfgitr_el2" }, { S3(4, 1, 2, 0), "zcr_el2" }, { S3(4, 1, 2, 1), "trfcr_el2" },
	{ S3(4, 1, 2, 2), "hcrx_el2" }, { S3(4, 1, 2, 5), "smprimap_el2" },
	{ S3(4, 1, 2, 6), "smcr_el2" }, { S3(4, 2, 0, 1), "ttbr1_el2" }, { S3(4, 2, 2, 0), "vncr_el2" },
	{ S3(4, 3, 1, 4), "hdfgrtr_el2" }, { S3(4, 3, 1, 5), "hdfgwtr_el2" },
	{ S3(4, 3, 1, 6), "hafgrtr_el2" }, { S3(4, 5, 2, 3), "vsesr_el2" },
	{ S3(4, 9, 9, 0), "pmscr_el2" }, { S3(4, 12, 1, 1), "vdisr_el2" },
	{ S3(4, 13, 0, 1), "contextidr_el2" }, { S3(4, 14, 0, 6), "cntpoff_el2" },
	/* A guest's EL1 registers, as the hypervisor names them */
	{ S3(5, 1, 0, 0), "sctlr_el12" }, { S3(5, 1, 0, 2), "cpacr_el12" }, { S3(5, 1, 2, 0), "zcr_el12" },
	{ S3(5, 2, 0, 0), "ttbr0_el12" }, { S3(5, 2, 0, 1), "ttbr1_el12" }, { S3(5, 2, 0, 2), "tcr_el12" },
	{ S3(5, 4, 0, 0), "spsr_el12" }, { S3(5, 4, 0, 1), "elr_el12" }, { S3(5, 5, 1, 0), "afsr0_el12" },
	{ S3(5, 5, 1, 1), "afsr1_el12" }, { S3(5, 5, 2, 0), "esr_el12" }, { S3(5, 5, 6, 0), "tfsr_el12" },
	{ S3(5, 6, 0, 0), "far_el12" }, { S3(5, 10, 2, 0), "mair_el12" },
	{ S3(5, 10, 3, 0), "amair_el12" }, { S3(5, 12, 0, 0), "vbar_el12" },
	{ S3(5, 13, 0, 1), "contextidr_el12" }, { S3(5, 14, 1, 0), "cntkctl_el12" },
	{ S3(5, 14, 2, 1), "cntp_ctl_el02" }, { S3(5, 14, 2, 2), "cntp_cval_el02" },
	{ S3(5, 14, 3, 1), "cntv_ctl_el02" }, { S3(5, 14, 3, 2), "cntv_cval_el02" },
};
/* clang-format on */

const char *arm64_system_register(unsigned int encoding)
{
	for (size_t i = 0; i < ARRAY_SIZE(registers); i++) {
		if (registers[i].encoding == encoding)
			return registers[i].name;
	}
	return NULL;
}
