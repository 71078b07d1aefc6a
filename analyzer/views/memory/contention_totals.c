/* The lists of figures that c2c report starts with. */
#include <inttypes.h>

#include "analyzer/report/report.h"
#include "analyzer/views/memory/contention_view.h"

#define BANNER_WIDTH 49
#define LAST_CACHE_HITS (BIT(COUNT_LAST_CACHE) | BIT(COUNT_LOCAL_HITM))
#define LAST_CACHE_MISSES                                                         \
	(BIT(COUNT_LOCAL_RAM) | BIT(COUNT_REMOTE_RAM) | BIT(COUNT_REMOTE_CACHE) | \
	 BIT(COUNT_REMOTE_HITM))

struct total {
	const char *label;
	access_kinds kinds, whole; /* with a whole, it is a percentage of that */
};

/* clang-format off */
static const struct total of_all[] = {
	{ "Total records", BIT(COUNT_RECORDS) },
	{ "Locked Load/Store Operations", BIT(COUNT_LOCKED) },
	{ "Load Operations", BIT(COUNT_LOADS) },
	{ "Loads - uncacheable", BIT(COUNT_UNCACHED_LOADS) },
	{ "Loads - IO", BIT(COUNT_IO) },
	{ "Loads - Miss", BIT(COUNT_LOAD_MISSES) },
	{ "Loads - no mapping", BIT(COUNT_LOADS_WITHOUT_ADDRESS) },
	{ "Load Fill Buffer Hit", BIT(COUNT_FILL_BUFFER) },
	{ "Load L1D hit", BIT(COUNT_L1) },
	{ "Load L2D hit", BIT(COUNT_L2) },
	{ "Load LLC hit", LAST_CACHE_HITS },
	{ "Load Local HITM", BIT(COUNT_LOCAL_HITM) },
	{ "Load Remote HITM", BIT(COUNT_REMOTE_HITM) },
	{ "Load Remote HIT", BIT(COUNT_REMOTE_CACHE) },
	{ "Load Local DRAM", BIT(COUNT_LOCAL_RAM) },
	{ "Load Remote DRAM", BIT(COUNT_REMOTE_RAM) },
	{ "Load MESI State Exclusive", BIT(COUNT_EXCLUSIVE_IN_RAM) },
	{ "Load MESI State Shared", BIT(COUNT_SHARED_IN_RAM) },
	{ "Load LLC Misses", LAST_CACHE_MISSES },
	{ "Load access blocked by data", BIT(COUNT_BLOCKED_BY_DATA) },
	{ "Load access blocked by address", BIT(COUNT_BLOCKED_BY_ADDRESS) },
	{ "Load HIT Local Peer", BIT(COUNT_LOCAL_PEER) },
	{ "Load HIT Remote Peer", BIT(COUNT_REMOTE_PEER) },
	{ "LLC Misses to Local DRAM", BIT(COUNT_LOCAL_RAM), LAST_CACHE_MISSES },
	{ "LLC Misses to Remote DRAM", BIT(COUNT_REMOTE_RAM), LAST_CACHE_MISSES },
	{ "LLC Misses to Remote cache (HIT)", BIT(COUNT_REMOTE_CACHE), LAST_CACHE_MISSES },
	{ "LLC Misses to Remote cache (HITM)", BIT(COUNT_REMOTE_HITM), LAST_CACHE_MISSES },
	{ "Store Operations", BIT(COUNT_STORES) },
	{ "Store - uncacheable", BIT(COUNT_UNCACHED_STORES) },
	{ "Store - no mapping", BIT(COUNT_STORES_WITHOUT_ADDRESS) },
	{ "Store L1D Hit", BIT(COUNT_STORE_L1_HITS) },
	{ "Store L1D Miss", BIT(COUNT_STORE_L1_MISSES) },
	{ "Store No available memory level", BIT(COUNT_STORES_WITHOUT_LEVEL) },
	{ "No Page Map Rejects", BIT(COUNT_UNMAPPED) },
	{ "Unable to parse data source", BIT(COUNT_NEITHER) },
	{ NULL },
};

static const struct total of_shared[] = {
	{ "Load HITs on shared lines", BIT(COUNT_LOADS) },
	{ "Fill Buffer Hits on shared lines", BIT(COUNT_FILL_BUFFER) },
	{ "L1D hits on shared lines", BIT(COUNT_L1) },
	{ "L2D hits on shared lines", BIT(COUNT_L2) },
	{ "LLC hits on shared lines", LAST_CACHE_HITS },
	{ "Load hits on peer cache or nodes", KINDS_OF_PEER },
	{ "Locked Access on shared lines", BIT(COUNT_LOCKED) },
	{ "Blocked Access on shared lines", BIT(COUNT_BLOCKED_BY_DATA) | BIT(COUNT_BLOCKED_BY_ADDRESS) },
	{ "Store HITs on shared lines", BIT(COUNT_STORES) },
	{ "Store L1D hits on shared lines", BIT(COUNT_STORE_L1_HITS) },
	{ "Store No available memory level", BIT(COUNT_STORES_WITHOUT_LEVEL) },
	{ "Total Merged records", KINDS_OF_HITM | BIT(COUNT_STORES) },
	{ NULL },
};
/* clang-format on */

void put_banner(struct buffer *out, const char *title)
{
	buffer_fill(out, '=', BANNER_WIDTH);
	buffer_printf(out, "\n%-*s\n", BANNER_WIDTH, title);
	buffer_fill(out, '=', BANNER_WIDTH);
	buffer_putc(out, '\n');
}

static void put_label(struct buffer *out, const char *label)
{
	buffer_printf(out, "  %-34s: ", label);
}

static void put_totals(struct buffer *out, const struct total *total,
		       const struct access_counts *counts)
{
	for (; total->label; total++) {
		uint64_t sum = access_sum(counts, total->kinds);

		put_label(out, total->label);
		if (total->whole)
			buffer_printf(out, "%10.1f%%\n",
				      percent_of(sum, access_sum(counts, total->whole)));
		else
			buffer_printf(out, "%10" PRIu64 "\n", sum);
	}
	buffer_putc(out, '\n');
}

void put_contention_totals(struct buffer *out, const struct contention *contention)
{
	put_banner(out, "            Trace Event Information");
	put_totals(out, of_all, &contention->all);
	put_banner(out, "    Global Shared Cache Line Event Information");
	put_label(out, "Total Shared Cache Lines");
	buffer_printf(out, "%10" PRIu64 "\n", contention->shared_line_count);
	put_totals(out, of_shared, &contention->shared);
}

void put_contention_details(struct buffer *out, const struct capture *capture,
			    const struct contention *contention)
{
	static const char *const measures[] = { "Total HITMs", "Local HITMs", "Remote HITMs",
						"Peer Snoop" };
	static const char *const keys[] = { ",pid", ",tid", ",iaddr", ",dso" };

	put_banner(out, "                 c2c details");
	vector_for_each(event, &capture->events.all) {
		put_label(out, (*event)->index ? "" : "Events");
		buffer_put_safe(out, (*event)->name);
		buffer_putc(out, '\n');
	}
	put_label(out, "Cachelines sort on");
	buffer_printf(out, "%s\n", measures[contention->options.measure]);
	put_label(out, "Cacheline data grouping");
	buffer_puts(out, "offset");
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		buffer_puts(out, contention->options.site_keys & BIT(i) ? keys[i] : "");
	buffer_putc(out, '\n');
}
