#include "formats/base/pages.h"

#include <string.h>
#include <sys/mman.h>

#include "formats/base/compiler.h"

#define SMALLEST_HOST_PAGE 4096

/*
 * A fresh page that is read before it is written faults twice, and the second fault interrupts
 * every other thread.
 */
static void *allocate_touched(size_t size)
{
	volatile char *memory = calloc(1, size);

	for (size_t at = 0; memory && at < size; at += SMALLEST_HOST_PAGE)
		memory[at] = 0;
	return (void *)memory;
}

void *pages_alloc(size_t size)
{
	char *mapped, *start;

	if (size < HUGE_PAGE)
		return allocate_touched(size);
	if (size > SIZE_MAX / 2)
		return NULL;
	size = (size_t)align_up(size, HUGE_PAGE);
	mapped = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		      -1, 0);
	if (mapped == MAP_FAILED)
		return NULL;
	start = mapped + (HUGE_PAGE - (uintptr_t)mapped % HUGE_PAGE);
	munmap(mapped, (size_t)(start - mapped));
	if (start < mapped + HUGE_PAGE)
		munmap(start + size, (size_t)(mapped + HUGE_PAGE - start));
	madvise(start, size, MADV_HUGEPAGE);
	return start;
}

void pages_free(void *memory, size_t size)
{
	if (size < HUGE_PAGE)
		free(memory);
	else
		munmap(memory, (size_t)align_up(size, HUGE_PAGE));
}

void *alloc_apart(size_t size)
{
	size_t whole = (size_t)align_up(MAX(size, 1), THREAD_DISTANCE);
	void *memory = whole >= size ? aligned_alloc(THREAD_DISTANCE, whole) : NULL;

	return memory ? memset(memory, 0, whole) : NULL;
}
