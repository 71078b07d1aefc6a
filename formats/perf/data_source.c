#include "formats/perf/data_source.h"

#define NOT_AVAILABLE 1
#define HIT 2
#define MISS 4

/* clang-format off */
static const char *const operations[] = { "N/A", "LOAD", "STORE", "PFETCH", "EXEC", NULL };
static const char *const levels[] = {
	"L1", "LFB", "L2", "L3", "Local RAM", "Remote RAM (1 hop)", "Remote RAM (2 hops)",
	"Remote Cache (1 hop)", "Remote Cache (2 hops)", "I/O", "Uncached", NULL,
};
static const char *const numbered_levels[16] = {
	NULL, "L1", "L2", "L3", "L4", "L2 MHB", "Memory-side Cache", NULL, "Uncached", "CXL", "I/O",
	"Any cache", "LFB", "RAM", "PMEM",
};
static const char *const snoops[] = { "N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer", NULL };
static const char *const tlb_levels[] = { "L1", "L2", "Walker", "Fault", NULL };
static const char *const blocks[] = { " Data", " Addr", NULL };
/* clang-format on */

static uint64_t field(uint64_t source, unsigned int first, unsigned int width)
{
	return source >> first & (BIT(width) - 1);
}

static void put_names(struct buffer *out, uint64_t bits, const char *const *names,
		      const char *separator, const char *none)
{
	size_t start = out->size;

	for (unsigned int bit = 0; names[bit]; bit++) {
		if (bits >> bit & 1)
			buffer_printf(out, "%s%s", out->size > start ? separator : "", names[bit]);
	}
	if (out->size == start)
		buffer_puts(out, none);
}

static void put_outcome(struct buffer *out, uint64_t bits)
{
	buffer_puts(out, bits & HIT ? " hit" : "");
	buffer_puts(out, bits & MISS ? " miss" : "");
}

void data_source_put(struct buffer *out, uint64_t source)
{
	uint64_t level = field(source, 5, 14), tlb = field(source, 26, 7),
		 lock = field(source, 24, 2);
	const char *numbered = numbered_levels[field(source, 33, 4)];

	buffer_puts(out, "|OP ");
	put_names(out, field(source, 0, 5), operations, " or ", "No");
	buffer_printf(out, "|LVL %s", field(source, 37, 1) ? "Remote " : "");
	if (numbered)
		buffer_puts(out, numbered);
	else
		put_names(out, level >> 3, levels, " or ", "N/A");
	put_outcome(out, level);
	buffer_puts(out, "|SNP ");
	put_names(out, field(source, 19, 5) | field(source, 38, 2) << 5, snoops, " or ", "N/A");
	buffer_puts(out, "|TLB ");
	put_names(out, tlb >> 3, tlb_levels, " or ", "N/A");
	put_outcome(out, tlb);
	buffer_printf(out, "|LCK %s|BLK ", lock & NOT_AVAILABLE ? "N/A" : lock ? "Yes" : "No");
	put_names(out, field(source, 41, 2), blocks, "", " N/A");
}
