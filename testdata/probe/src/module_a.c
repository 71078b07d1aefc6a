#include "demo.h"

const char module_info[] SECTION(".modinfo") = "name=demo_fs\0vermagic=6.1.0-demo SMP mod_unload ";
int mount_count = 1;

/* First in the module, so nothing unique lies below it. */
static KEEP void init_once(void)
{
	counter = 20;
}

KEEP int demo_mount(struct item *item)
{
	helper(item->weight);
	return mount_count;
}

static KEEP void shared_name(void)
{
	counter = 21;
}

static KEEP SECTION(".text.unlikely") void rare(void)
{
	counter = 22;
}

KEEP SECTION(".init.text") int init_module(void)
{
	helper(2);
	return 0;
}
