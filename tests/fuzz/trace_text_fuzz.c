/* The text of a trace. */
#include "formats/ftrace/ftrace.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/whole_capture.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	read_whole_capture(&trace_text_format, (struct bytes){ data, size });
	return 0;
}
