/*
 * A report spends a tenth of its time faulting in the heap, page by page. So all threads use one
 * heap, whose start is in huge pages and is never given back. Workers allocate from arenas, and
 * seldom meet at the heap's lock.
 */
#include "analyzer/cli/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/base/compiler.h"
#include "formats/base/pages.h"

#define IN_HUGE_PAGES (32 << 20)
#define LARGEST_IN_HEAP (4 << 20)
#define LATER_GROWTH (1 << 20)
#define MORE_THAN_IS_FREE ((size_t)256 << 10) /* in the heap that the libraries have started */

void heap_prepare(void)
{
#ifdef M_ARENA_MAX /* only glibc has these settings */
	/* Takes up what lies before the first huge page, and is never touched. */
	static char *volatile filler;
	size_t gap;
	char *end;

	mallopt(M_ARENA_MAX, 1);
	mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
	mallopt(M_TRIM_THRESHOLD, 2 * IN_HUGE_PAGES);
	mallopt(M_TOP_PAD, IN_HUGE_PAGES);
	filler = malloc(MORE_THAN_IS_FREE);
	mallopt(M_TOP_PAD, LATER_GROWTH);
	end = sbrk(0);
	if (!filler || (uintptr_t)end < (uintptr_t)filler + IN_HUGE_PAGES)
		return;
	gap = (size_t)(align_up((uintptr_t)filler + MORE_THAN_IS_FREE + CACHE_LINE, HUGE_PAGE) -
		       (uintptr_t)filler);
	madvise(filler + gap, (size_t)(end - filler) - gap, MADV_HUGEPAGE);
	filler = realloc(filler, gap);
#endif
}
