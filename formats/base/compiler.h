/* Attributes and small macros that every layer uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define must_check __attribute__((warn_unused_result))
#define printf_like(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define always_inlined inline __attribute__((always_inline))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define CACHE_LINE 64
#define NS_PER_SECOND 1000000000

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (UINT64_C(1) << (n))

/* These evaluate their arguments twice. */
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Calls @function with the variable's address when it leaves scope. */
#define cleanup(function) __attribute__((__cleanup__(function)))
#define auto_free cleanup(free_indirect)

/* Hands a guarded pointer over to a new owner. */
#define take(pointer)                           \
	({                                      \
		__auto_type taken_ = (pointer); \
		(pointer) = NULL;               \
		taken_;                         \
	})

static inline void free_indirect(void *pointer)
{
	free(*(void **)pointer);
}

/* gcc takes a function that only prefetches to have no effect, and drops the calls to it. */
static inline void prefetch(const void *memory)
{
	__builtin_prefetch(memory);
	__asm__ volatile("");
}

static inline void prefetch_all(const void *memory, size_t size)
{
	if (!size)
		return;
	for (size_t at = 0; at < size - 1; at += CACHE_LINE)
		prefetch((const char *)memory + at);
	prefetch((const char *)memory + size - 1);
}

/* Any @alignment works, since it may come from a file; 0 means none. */
static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
	return alignment > 1 ? value + (alignment - value % alignment) % alignment : value;
}

static inline uint64_t align_down(uint64_t value, uint64_t alignment)
{
	return value - value % alignment;
}

static inline int64_t sign_extend(uint64_t value, unsigned int bits)
{
	return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline double percent_of(uint64_t part, uint64_t whole)
{
	return whole ? 100 * (double)part / (double)whole : 0;
}
