#include "analyzer/kernel/space.h"

struct pp_error *infer_modules(struct kernel_space *space)
{
	space->has_inferred = true;
	return NULL;
}
