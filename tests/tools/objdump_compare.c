/*
 * objdump -d --insn-width=16 IMAGE | objdump_compare MACHINE PERCENT
 *
 * Prints each instruction that postperf spells otherwise, and fails if fewer than PERCENT agree.
 */
#include "tests/support/objdump_listing.h"

int main(int argc, char **argv)
{
	size_t total = 0, agreed = 0, unnamed = 0;
	struct objdump_listing listing;
	double share;

	if (argc != 3) {
		fprintf(stderr, "usage: objdump_compare MACHINE PERCENT <LISTING\n");
		return 2;
	}
	objdump_listing_open(&listing, argv[1], stdin);
	for (; objdump_listing_next(&listing); total++) {
		agreed += listing.agrees;
		unnamed += !*listing.ours;
		if (!listing.agrees)
			printf("%s\t%s\t%s\n", listing.bytes, listing.theirs, listing.ours);
	}
	objdump_listing_close(&listing);
	share = total ? 100.0 * (double)agreed / (double)total : 0;
	fprintf(stderr, "%s: %zu instructions, %.4f%% agree, %zu differ, %zu unnamed\n", argv[1],
		total, share, total - agreed - unnamed, unnamed);
	return share < strtod(argv[2], NULL);
}
