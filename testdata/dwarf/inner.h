extern volatile int counter;

static inline __attribute__((always_inline)) void innermost(int amount)
{
	counter += amount;
}

static inline __attribute__((always_inline)) void middle(int amount)
{
	counter = 1;
	innermost(amount);
	counter = 2;
}
