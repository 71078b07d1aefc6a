/*
 * Zeroed memory for large tables that are read at random. It comes in huge pages where the system
 * allows, and goes straight back when freed, whichever thread asked for it.
 */
#pragma once

#include <stddef.h>

#define HUGE_PAGE ((size_t)2 << 20)

/* NULL when memory runs out. */
void *pages_alloc(size_t size);
void pages_free(void *memory, size_t size);
