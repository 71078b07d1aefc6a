#include "demo.h"

const char linux_banner[] = "Linux version 6.1.0-demo (builder) #1 SMP\n";

/* The words by which a kernel says what it takes. Here that is not symstr or char. */
const char readme_msg[] =
	"kprobe_events $comm x8/16/32/64, string, symbol, [u]<offset> \\imm-value "
#ifndef __arm__
	"$arg<N> "
#endif
#ifdef __x86_64__
	"kernel return probes support: $retval, $arg<N> "
#endif
	"place (kretprobe): [<module>:]<symbol>[+<offset>]%return <array-size>";

#ifdef __s390x__
/* So few names that kallsyms cannot have the variables. */
const unsigned int kallsyms_num_syms = 20;
#endif

static KEEP void dup(void)
{
	counter = 6;
}

KEEP void consume(long value)
{
	counter = (int)value;
}

KEEP void observe(void *pointer)
{
	counter = pointer != 0;
}

KEEP void complain(long value)
{
	counter -= (int)value;
}

static KEEP void shared_name(void)
{
	counter = 7;
}

KEEP void blacklisted(void)
{
	counter = 8;
}

static void *blacklist_entry SECTION("_kprobe_blacklist") __attribute__((used)) = blacklisted;

KEEP NOTRACE void untraced(void)
{
	counter = 9;
}

#ifdef HAS_FTRACE
KEEP void within_notrace_func(void)
{
}
#endif

#if defined(__x86_64__) || defined(__i386__)
#define UNSTEPPABLE "int $0x80"
#elif defined(__aarch64__)
#define UNSTEPPABLE "msr daifset, #2"
#elif defined(__arm__)
#define UNSTEPPABLE "dmb ish"
#elif defined(__s390x__)
#define UNSTEPPABLE "stosm 0(%%r15),0"
#elif defined(__powerpc__)
#define UNSTEPPABLE "mtmsrd 3,1"
#endif

#ifdef __s390x__
#define NOP "nopr"
#else
#define NOP "nop"
#endif

INLINE void mask_interrupts(void)
{
	__asm__ volatile(UNSTEPPABLE ::: "memory");
}

INLINE int static_branch(void)
{
	__asm__ goto("1: " NOP "\n.pushsection __jump_table, \"aw\"\n"
		     ".long 1b - ., %l[taken] - .\n.fill %c0\n.popsection"
		     :
		     : "i"(sizeof(long))
		     :
		     : taken);
	return 0;
taken:
	return 1;
}

KEEP void critical(int value)
{
	counter = value;
	mask_interrupts();
	counter = value;
}

KEEP void after_call(int value)
{
	consume(value);
	if (static_branch())
		consume(1);
	counter = 10;
}

KEEP void long_function(void)
{
	__asm__ volatile(".rept 800\n" NOP "\n.endr");
}

/* DWARF gives each a stack slot for the whole function, though only the prologue fills it. */
KEEP __attribute__((optimize("no-var-tracking"))) void in_frame(long first, volatile long second)
{
	struct owner local = { (int)first };

	observe(&local);
	consume(second);
}

#ifdef __aarch64__
/* Shows that the kernel can load modules. */
KEEP void module_kallsyms_lookup_name(void)
{
}

INLINE void count_shown(void)
{
	counter++;
}

static KEEP void show(void)
{
	count_shown();
}
#endif
