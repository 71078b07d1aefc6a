#include "analyzer/image/banner.h"

#include "formats/base/text.h"

const char *release_in_banner(struct arena *arena, struct image *vmlinux)
{
	static const char prefix[] = "Linux version ";
	const struct symbol *symbol;
	const struct symtab *data;
	const char *banner;

	if (!vmlinux || !succeeded(image_data_symbols(vmlinux, &data)))
		return NULL;
	symbol = symtab_find(data, "linux_banner", NULL);
	banner = symbol ? bytes_string(image_bytes(vmlinux, symbol->addr), 0) : NULL;
	if (!banner || !text_starts_with(banner, prefix))
		return NULL;
	banner += strlen(prefix);
	return arena_strndup(arena, banner, strcspn(banner, " "));
}
