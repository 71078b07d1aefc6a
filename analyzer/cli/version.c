#include "analyzer/cli/version.h"

void put_version(struct buffer *out)
{
	buffer_puts(out, "postperf 0.1.0\n");
}
