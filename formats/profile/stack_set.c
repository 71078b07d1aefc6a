#include "formats/profile/stack_set.h"

void stack_set_deinit(struct stack_set *set)
{
	vector_deinit(&set->images);
	vector_deinit(&set->mappings);
	vector_deinit(&set->functions);
	vector_deinit(&set->locations);
	vector_deinit(&set->paths);
	vector_deinit(&set->tasks);
	vector_deinit(&set->events);
	sample_log_deinit(&set->samples);
	spool_deinit(&set->spool);
	vector_deinit(&set->spans);
	string_pool_deinit(&set->storage);
}
