/* What makes an object file a module. */
#include "common.h"

const char module_info[] __attribute__((section(".modinfo"))) =
	"license=MIT\0name=" NAME "\0vermagic=" RELEASE " SMP mod_unload ";
char __this_module[128] __attribute__((section(".gnu.linkonce.this_module"))) = { 1 };

KEEP INIT int init_module(void)
{
	return __this_module[0];
}
