/*
 * A program with no libc whose every stack is known. Innermost first, a sample is a tail of
 *
 *   leaf busy [handler TRAMPOLINE interrupted] variable large recurse recurse recurse run _start
 */
#include <asm/unistd.h>

#define KEEP __attribute__((noipa))
#define SIGUSR1 10
#define SIGUSR2 12
#define SA_SIGINFO 4
#define SA_RESTORER 0x04000000
#define TEXT(x) #x
#define NUMBER(x) TEXT(x)

#if defined(__x86_64__)
#define REGISTERS "rax", "rax", "rdi", "rsi", "rdx", "r10"
#define TRAP "syscall"
#define CLOBBERS , "rcx", "r11"
#define START "xor %ebp, %ebp; call run"
#define RESTORERS "return_rt: mov $15, %rax; syscall; nop; return_plain: mov $15, %eax; syscall"
#elif defined(__i386__)
#define REGISTERS "eax", "eax", "ebx", "ecx", "edx", "esi"
#define TRAP "int $0x80"
#define START "xor %ebp, %ebp; call run"
#elif defined(__aarch64__)
#define REGISTERS "x8", "x0", "x0", "x1", "x2", "x3"
#define TRAP "svc #0"
#define START "mov x29, #0; bl run"
#elif defined(__arm__)
#define REGISTERS "r7", "r0", "r0", "r1", "r2", "r3"
#define TRAP "svc #0"
#define START "bl run"
#define RESTORERS                                              \
	".thumb_func; return_rt: mov.w r7, #173; svc #0; nop;" \
	".thumb_func; return_plain: mov.w r7, #119; svc #0"
/* The exception tables name these, and nothing calls them. */
char __aeabi_unwind_cpp_pr0[1], __aeabi_unwind_cpp_pr1[1];
#elif defined(__s390x__)
#define REGISTERS "r1", "r2", "r2", "r3", "r4", "r5"
#define TRAP "svc 0"
#define START "aghi %r15, -160; brasl %r14, run"
#elif defined(__powerpc64__)
#define REGISTERS "r0", "r3", "r3", "r4", "r5", "r6"
#define TRAP "sc"
#define CLOBBERS , "r7", "r8", "r9", "r10", "r11", "r12", "cr0", "ctr"
#define START "lis 2, .TOC.@ha; addi 2, 2, .TOC.@l; li 0, 0; stdu 0, -64(1); bl run; nop"
#elif defined(__riscv)
#define REGISTERS "a7", "a0", "a0", "a1", "a2", "a3"
#define TRAP "ecall"
#define START "li s0, 0; call run"
#endif

#ifndef CLOBBERS
#define CLOBBERS
#endif

#define DECLARE(number_in, result_in, a_in, b_in, c_in, d_in)              \
	register long n __asm__(number_in) = number, r __asm__(result_in); \
	register long w __asm__(a_in) = a, x __asm__(b_in) = b;            \
	register long y __asm__(c_in) = c, z __asm__(d_in) = d
#define DECLARE_ALL(...) DECLARE(__VA_ARGS__)

static inline __attribute__((always_inline)) long system_call(long number, long a, long b, long c,
							      long d)
{
	DECLARE_ALL(REGISTERS);

	__asm__ volatile(TRAP
			 : "=r"(r), "+r"(x), "+r"(y), "+r"(z)
			 : "r"(n), "r"(w)
			 : "memory" CLOBBERS);
	return r;
}

__asm__(".text; .globl _start; .type _start, %function; _start: " START
	"; .size _start, . - _start");

static volatile unsigned long sink;

KEEP void leaf(unsigned long value)
{
	sink = value & 1 ? value * 3 : sink + value;
}

KEEP void busy(void)
{
	for (unsigned long i = 0; i < 20000; i++)
		leaf(i);
}

KEEP void handler(void)
{
	busy();
	sink++;
}

KEEP void interrupted(int signal)
{
	system_call(__NR_kill, system_call(__NR_getpid, 0, 0, 0, 0), signal, 0, 0);
	sink++;
}

KEEP void variable(int size)
{
	volatile char room[size];

	room[0] = 1;
	busy();
	interrupted(SIGUSR1);
	interrupted(SIGUSR2);
	sink += room[0];
}

KEEP void large(void)
{
	volatile char room[600];

	room[0] = 40;
	variable(room[0]);
	sink += room[0];
}

KEEP void recurse(int depth)
{
	if (depth > 1)
		recurse(depth - 1);
	else
		large();
	sink += depth;
}

static void handle(int signal, unsigned long flags)
{
	static struct {
		void (*handler)(void);
		unsigned long flags;
		void (*restorer)(void);
		unsigned long long mask;
	} action = { handler };

	action.flags = flags;
#ifdef RESTORERS
	void return_rt(void), return_plain(void);

	action.flags |= SA_RESTORER;
	action.restorer = flags ? return_rt : return_plain;
#endif
	system_call(__NR_rt_sigaction, signal, (long)&action, 0, 8);
}

#ifdef RESTORERS
__asm__(".text; nop; nop; " RESTORERS);
#endif

KEEP void run(void)
{
	handle(SIGUSR1, 0);
	handle(SIGUSR2, SA_SIGINFO);
	for (int i = 0; i < 100; i++)
		recurse(3);
	system_call(__NR_exit, 0, 0, 0, 0);
}
