/* Start-up, idling and interrupts of a kernel that is never run. */
#include "common.h"

const char linux_banner[] = "Linux version " RELEASE " (postperf) (gcc) #1 SMP\n";
volatile unsigned long jiffies;

KEEP void spin_lock(volatile int *lock)
{
	while (*lock)
		jiffies++;
	*lock = 1;
}

/* kernel_fs.c has another of this name. */
static KEEP void flush(void)
{
	for (int i = 0; i < 64; i++)
		jiffies += jiffies >> 3;
}

KEEP void timer_interrupt(void)
{
	flush();
	jiffies++;
}

KEEP __attribute__((noreturn)) void panic(void)
{
	for (;;)
		jiffies ^= jiffies << 1;
}

/* Its last instruction is a call. */
KEEP void die(void)
{
	jiffies = 0;
	panic();
}

KEEP void cpu_idle(void)
{
	while (jiffies & 0xff)
		jiffies++;
}

KEEP void rest_init(void)
{
	while (jiffies != 1)
		cpu_idle();
}

KEEP INIT void start_kernel(void)
{
	rest_init();
	jiffies = 0;
}
