/* Variables of every shape, for a kernel or a program that is never run. */
struct queue {
	int lock;
	unsigned int nr_running;
	char state; /* padding follows */
	unsigned long load[4];
	struct {
		unsigned long clock;
		short weights[2][3];
	} fair;
	union {
		void *next;
		unsigned long count;
	};
	unsigned int is_idle : 1, is_online : 7, depth : 8;
} __attribute__((aligned(64)));

struct queue queues[2] = { { 1 } };
struct queue zeroed[64];
unsigned long ticks = 1;

#ifdef KERNEL
#define PER_CPU __attribute__((section(".data..percpu")))

const char linux_banner[] = "Linux version 6.1.0-memory (postperf) (gcc) #1 SMP\n";
PER_CPU int cpu_number;
PER_CPU struct queue runqueues;
PER_CPU void *current_task;

__attribute__((section(".init.text"))) void start_kernel(void)
{
}
#endif

long touch(int i)
{
	static struct queue hidden = { 2 };

#if defined(KERNEL) && defined(__x86_64__)
	asm volatile("by_address: movl %%gs:cpu_number, %%eax\n"
		     "by_distance: movq %%gs:current_task(%%rip), %%rax\n"
		     "by_register: movq %%gs:8(%%rax), %%rax" ::
			     : "rax");
#endif
	return hidden.load[i]++ + queues[i].lock + zeroed[i].lock + ticks;
}
