#define KEEP __attribute__((noipa, used))
#define NOINLINE __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))
#define SECTION(name) __attribute__((section(name)))
#define NOTRACE __attribute__((no_instrument_function, patchable_function_entry(0)))

struct owner {
	int id;
	char name[12];
};

struct item {
	int weight;
	short grid[2][3];
	struct {
		unsigned int low : 3;
		unsigned int state : 5;
	};
	struct owner *owner;
	const char *label;
	unsigned long long total;
	struct item *a_rather_long_chain[1000];
};

extern volatile int counter;
void consume(long value);
void observe(void *pointer);
__attribute__((cold)) void complain(long value);

INLINE void helper(int amount)
{
	counter += amount;

	consume(amount);
}

#ifdef __riscv
#define UNSTEPPABLE "fence"
#endif
