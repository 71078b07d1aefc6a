#include "demo.h"

volatile int counter;
struct owner first_owner = { 7, "seven" };
int per_cpu_count SECTION(".data..percpu") = 1;

static NOINLINE long slab_alloc(int mode, struct item *item, long count)
{
	observe(item);
	consume(mode);
	return count + counter;
}

static NOINLINE int item_weight(const struct item *item, int scale)
{
	return item->weight * scale + counter;
}

static KEEP void dup(void)
{
	counter = 1;
}

KEEP int checked(int value)
{
	if (value < 0) {
		complain(value);
		complain(counter);
	}
	return counter;
}

static void maybe_work(long amount)
{
	if (__builtin_expect(!amount, 1))
		return;
#define FOUR(call) call, call, call, call
	FOUR((FOUR(consume(amount + counter))));
}

KEEP void work_once(long amount)
{
	maybe_work(amount);
	counter = 2;
}

KEEP void work_again(long amount)
{
	maybe_work(amount);
	counter = 3;
}

KEEP long use_item(struct item *item, long count)
{
	long sum = slab_alloc(9, item, count);

	/* No code on this line. */
	sum += item_weight(item, (int)sum);
	helper(item->weight);
	return sum + slab_alloc(9, item->a_rather_long_chain[0], sum);
}

KEEP void overwritten(long first)
{
	consume(first);
	consume(0);
	counter = 4;
}

KEEP unsigned long long wide(unsigned long long value)
{
	return value + (unsigned int)counter;
}

KEEP void spilled(long first, long second)
{
	observe(&second);
	consume(first + second);
}

KEEP void many(long a, long b, long c, long d, long e, long f, long g, long h, int last)
{
	consume(a + b + c + d + e + f + g + h);
	consume(last);
}

KEEP SECTION(".init.text") void start_kernel(void)
{
	helper(1);
	dup();
}

KEEP NOTRACE SECTION(".noinstr.text") void enter_kernel(int cause)
{
	helper(cause);
	counter = 5;
}
