/* Many allocations with one lifetime. A zeroed arena is empty. Not thread-safe. */
#pragma once

#include "formats/base/compiler.h"

struct arena {
	struct arena_block *newest;
	char *free_space;
	size_t left;
	size_t total; /* bytes held */
};

/* Only arena_alloc() uses these two. The free space in a block is always a multiple of 8. */
void *arena_alloc_slowly(struct arena *arena, size_t size);

static inline void *arena_take(struct arena *arena, size_t size)
{
	void *memory = arena->free_space;

	size = (size + 7) & ~(size_t)7;
	arena->free_space += size;
	arena->left -= size;
	return memory;
}

/* Each returns NULL when memory runs out. Memory is zeroed and aligned to 8. */
static inline void *arena_alloc(struct arena *arena, size_t size)
{
	return likely(size - 1 < arena->left) ? arena_take(arena, size) :
						arena_alloc_slowly(arena, size);
}

void *arena_array(struct arena *arena, size_t count, size_t item_size);
void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_strndup(struct arena *arena, const char *text, size_t max_length);
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) printf_like(2, 3);

#define arena_new(arena, type) ((type *)arena_alloc((arena), sizeof(type)))

/* Invalidates every allocation, but keeps some of the memory for reuse. */
void arena_clear(struct arena *arena);
/* Frees everything; the arena can be used again. */
void arena_deinit(struct arena *arena);
