/* How an address in the target's kernel is known, and why an image is believed to go with it. */
#pragma once

/* From the weakest to the strongest. */
enum address_source {
	ADDRESS_UNKNOWN,
	ADDRESS_STALE, /* saved, but of an init section that had been freed by then */
	ADDRESS_INFERRED,
	ADDRESS_REPLAYED, /* follows from a known address by the loader's rules */
	ADDRESS_LINKED, /* the architecture's kernel never moves */
	ADDRESS_SAVED_MODULES,
	ADDRESS_RECORDED,
	ADDRESS_SAVED_KALLSYMS,
	ADDRESS_SAVED_SECTIONS,
	ADDRESS_OPTION, /* --kaslr-offset */
};

enum verification {
	UNVERIFIED,
	VERIFIED_BY_SIZE, /* the release and the recorded length agree, and no sample objects */
	VERIFIED_BY_KALLSYMS,
	VERIFIED_BY_SAMPLES,
	VERIFIED_BY_BUILD_ID,
};
