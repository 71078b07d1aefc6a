#include "inner.h"

volatile int counter;

void _start(int amount)
{
	counter = 0;
	for (int i = 0; i < amount; i++)
		middle(i);
	innermost(7);
}

#ifdef DISCARDED
/* The linker drops this, and leaves DWARF that starts at address 0 and covers the real code. */
void unused(int amount)
{
	middle(amount);
	__asm__ volatile(".fill 2000");
}
#endif
