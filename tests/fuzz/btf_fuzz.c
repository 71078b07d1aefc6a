/* A BTF section, alone and as a module's on a base. A second section may follow the first. */
#include "formats/ctype/catalog.h"
#include "tests/fuzz/fuzz.h"

static void ignore_member(void *context, const char *name)
{
	(void)context;
	(void)name;
}

static void explore(const struct c_type *type)
{
	struct c_type element = c_type_element(type);
	auto_buffer struct buffer name = { 0 };
	struct c_member member;

	c_type_put_name(&name, type);
	for (uint64_t offset = 0; offset < 64; offset += 9)
		c_type_put_path(&name, type, offset, false);
	c_type_is_plain(type);
	c_type_member(type, "label", false, &member, ignore_member, NULL);
	c_type_member(&element, "s_fs_info", true, &member, ignore_member, NULL);
}

static void read_types(const struct type_sources *sources)
{
	static const char *const names[] = { "submit", "request", "kuid_t", "toyfs_remount",
					     "WIDE_BIT" };
	auto_vector section_variables variables = { 0 };
	struct type_catalog *catalog;

	if (!succeeded(catalog_open(sources, &catalog)))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(names) * FORM_UNKNOWN; i++) {
		auto_vector c_parameters parameters = { 0 };
		struct catalog_match match;

		if (!succeeded(catalog_find(catalog, (enum type_form)(i % FORM_UNKNOWN),
					    names[i / FORM_UNKNOWN], &match)) ||
		    !succeeded(c_type_parameters(&match.type, &parameters)))
			break;
		explore(&match.type);
		vector_for_each(parameter, &parameters)
			explore(&parameter->type);
	}
	error_free(catalog_section_variables(catalog, ".data..percpu", &variables));
	vector_for_each(variable, &variables)
		explore(&variable->type);
	catalog_close(catalog);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes all = { data, size };
	const uint8_t *second = size > 2 ? memmem(data + 2, size - 2, data, 2) : NULL;

	read_types(&(struct type_sources){ .btf = all, .word_size = 8 });
	if (second)
		read_types(&(struct type_sources){ .btf = bytes_from(all, (size_t)(second - data)),
						   .base_btf = all,
						   .base_is_outline = size % 2,
						   .word_size = 4 });
	return 0;
}
