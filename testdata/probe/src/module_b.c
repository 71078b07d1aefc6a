#include "demo.h"

static KEEP void init_once(void)
{
	counter = 23;
}

static KEEP SECTION(".text.unlikely") void rare(void)
{
	counter = 24;
}

KEEP SECTION(".exit.text") void cleanup_module(void)
{
	counter = 25;
}
