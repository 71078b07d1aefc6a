/*
 * Zeroed memory for large tables that are read at random. It comes in huge pages where the system
 * allows, and goes straight back when freed, whichever thread asked for it.
 */
#pragma once

#include "formats/base/compiler.h"

#define HUGE_PAGE ((size_t)2 << 20)

/* NULL when memory runs out. */
void *pages_alloc(size_t size);
void pages_free(void *memory, size_t size);

/* Some CPUs fetch cache lines in pairs. */
#define THREAD_DISTANCE (2 * CACHE_LINE)

/*
 * Zeroed memory for free(), in cache lines of its own. It is for what a thread writes all the time,
 * which would slow down any other that used a neighbour.
 */
void *alloc_apart(size_t size);
