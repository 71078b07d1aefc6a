#include "arch-arm/register_list.h"

void shorten_register_list(struct spelling *spelling, size_t index, unsigned int fewest)
{
	const char *text = spelling->operands[index], *last = strrchr(text, ' ');
	int first_length = (int)strcspn(text, ",[");
	unsigned long count = 1;

	if (!last || text[first_length] != ',')
		return;
	for (const char *comma = text; (comma = strchr(comma, ',')); comma++)
		count++;
	if (count >= fewest &&
	    strtoul(last + 2, NULL, 10) + 1 == strtoul(text + 2, NULL, 10) + count)
		spelling_replace(spelling, index, "%.*s-%s", first_length, text, last + 1);
}
