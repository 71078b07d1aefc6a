#include "formats/kernel/module_info.h"

#include "formats/base/text.h"

const char *module_info(const struct elf_file *file, const char *key)
{
	const struct elf_section *section = elf_section_by_name(file, ".modinfo");
	const char *entry;

	for (size_t at = 0; section && (entry = bytes_string(section->data, at));
	     at += strlen(entry) + 1) {
		if (text_starts_with(entry, key) && entry[strlen(key)] == '=')
			return entry + strlen(key) + 1;
	}
	return NULL;
}

bool module_is_for_release(const struct elf_file *file, const char *release)
{
	const char *magic = module_info(file, "vermagic");

	return magic && release && strcspn(magic, " ") == strlen(release) &&
	       text_starts_with(magic, release);
}
