#include "kernel.h"

enum verdict {
	VERDICT_DROP = -2,
	VERDICT_PASS = 7
};
enum wide {
	WIDE_BIT = 1UL << 40
};
enum {
	LIMIT = 1
};

struct state {
	int small;
};

volatile long counter;
enum wide widest;

static __attribute__((noinline)) long scaled(int scale, long amount)
{
	return scale * amount + counter;
}

static KEEP void show(struct state *state)
{
	counter = state->small + LIMIT;
}

KEEP enum verdict sync_super(struct super_block *sb, const char *reason)
{
	counter = scaled(3, sb->flags) + scaled(3, *reason);
	return VERDICT_PASS;
}

KEEP void start_kernel(void)
{
}
