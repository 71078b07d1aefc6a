#include "formats/base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "formats/base/pages.h"

#define SMALLEST_BLOCK ((size_t)1024)

/* ASan sees an overrun, or a use after arena_clear(), only if each allocation has its own block. */
#if defined(__SANITIZE_ADDRESS__) || defined(WITH_LIBFUZZER)
#define SHARES_BLOCKS false
#else
#define SHARES_BLOCKS true
#endif

struct arena_block {
	struct arena_block *older;
	size_t size; /* with this header */
	_Alignas(8) char space[];
};

static bool add_block(struct arena *arena, size_t needed)
{
	size_t usual = arena->total < HUGE_PAGE / 4 ? MAX(arena->total, SMALLEST_BLOCK) : HUGE_PAGE;
	size_t size = MAX(needed + sizeof(struct arena_block), SHARES_BLOCKS ? usual : 0);
	struct arena_block *block = pages_alloc(size);

	if (!block)
		return false;
	*block = (struct arena_block){ arena->newest, size };
	arena->newest = block;
	arena->free_space = block->space;
	arena->left = size - sizeof(*block);
	arena->total += size;
	return true;
}

void *arena_alloc_slowly(struct arena *arena, size_t size)
{
	size = MAX(size, 1); /* an empty request comes here too, and may well fit */
	if (size > SIZE_MAX / 2)
		return NULL;
	if (size > arena->left && !add_block(arena, (size_t)align_up(size, 8)))
		return NULL;
	return arena_take(arena, size);
}

void *arena_array(struct arena *arena, size_t count, size_t item_size)
{
	size_t size;

	return __builtin_mul_overflow(count, item_size, &size) ? NULL : arena_alloc(arena, size);
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_alloc(arena, size);

	if (copy && size)
		memcpy(copy, data, size);
	return copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t max_length)
{
	size_t length = max_length ? strnlen(text, max_length) : 0;
	char *copy = arena_alloc(arena, length + 1);

	if (copy && length)
		memcpy(copy, text, length);
	return copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
	return arena_copy(arena, text, strlen(text) + 1);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
	char *text, *copy;
	va_list args;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0)
		return NULL;
	copy = arena_strdup(arena, text);
	free(text);
	return copy;
}

static void free_blocks(struct arena_block *block)
{
	while (block) {
		struct arena_block *older = block->older;

		pages_free(block, block->size);
		block = older;
	}
}

void arena_clear(struct arena *arena)
{
	struct arena_block *kept = arena->newest;
	size_t total = arena->total;

	if (!kept || !SHARES_BLOCKS) {
		arena_deinit(arena);
		return;
	}
	if (kept->older && total < HUGE_PAGE) {
		/*
		 * Replace the blocks with one larger block. If that fails, the next allocation
		 * tries again.
		 */
		arena_deinit(arena);
		add_block(arena, total);
		return;
	}
	free_blocks(take(kept->older));
	memset(kept->space, 0, (size_t)(arena->free_space - kept->space));
	*arena = (struct arena){ kept, kept->space, kept->size - sizeof(*kept), kept->size };
}

void arena_deinit(struct arena *arena)
{
	free_blocks(arena->newest);
	*arena = (struct arena){ 0 };
}
