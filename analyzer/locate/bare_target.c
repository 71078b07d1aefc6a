#include "analyzer/locate/bare_target.h"

struct pp_error *bare_target_open(struct bare_target *target, const struct inputs *inputs,
				  struct warnings *warnings)
{
	object_table_init(&target->objects);
	return locator_create(inputs, warnings, &target->locator);
}

void bare_target_close(struct bare_target *target)
{
	locator_destroy(target->locator);
	object_table_deinit(&target->objects);
}

struct pp_error *bare_target_object(struct bare_target *target, const char *name,
				    const struct build_id *build_id, struct object **out)
{
	auto_buffer struct buffer path = { 0 };

	buffer_printf(&path, "[%s]", name ?: "kernel.kallsyms");
	TRY(buffer_check(&path));
	return object_intern(&target->objects, name ? OBJECT_MODULE : OBJECT_KERNEL,
			     buffer_string(&path), build_id, out);
}
