#include "formats/base/warnings.h"

#include <stdarg.h>
#include <stdio.h>

void warnings_add_share(struct warnings *warnings, enum severity severity, double percent,
			const char *format, ...)
{
	const char *kept;
	size_t known;
	va_list args;
	char *text;
	int length;

	if (!warnings)
		return;
	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0)
		return;
	pthread_mutex_lock(&warnings->lock);
	known = warnings->texts.table.count;
	kept = string_pool_intern(&warnings->texts, text, (size_t)length);
	if (warnings->texts.table.count > known)
		error_free(
			vector_push(&warnings->list, (struct warning){ severity, percent, kept }));
	pthread_mutex_unlock(&warnings->lock);
	free(text);
}

static int compare_warnings(const void *left, const void *right)
{
	const struct warning *a = left, *b = right;

	return COMPARE(a->severity, b->severity)       ?:
		       COMPARE(b->percent, a->percent) ?:
							 strcmp(a->text, b->text);
}

void warnings_sort(struct warnings *warnings)
{
	vector_sort(&warnings->list, compare_warnings);
}

void warnings_deinit(struct warnings *warnings)
{
	vector_deinit(&warnings->list);
	string_pool_deinit(&warnings->texts);
}
