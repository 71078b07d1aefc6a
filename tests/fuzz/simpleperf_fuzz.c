/* The input is each of simpleperf's features, and a run of its records, in a capture with maps. */
#include "analyzer/locate/embedded_symbols.h"
#include "formats/perf/capture.h"
#include "tests/fuzz/fuzz.h"

/* Each record is a byte of type, a byte of size and a body. Low types are maps and tasks. */
static struct pp_error *add_records(struct capture *capture, struct bytes input)
{
	struct cursor rest = cursor_over(input, false);

	while (rest.left) {
		uint8_t type = cursor_u8(&rest) & 31;
		struct record record = { type, MISC_COMM_EXEC, false,
					 cursor_bytes(&rest, cursor_u8(&rest)) };

		if (!record.body.data)
			break;
		if (type >= 16) {
			record.type = RECORD_SIMPLEPERF_FIRST + type - 16U;
			TRY(vector_push(&capture->vendor_records, record));
			continue;
		}
		record.body.data = arena_copy(&capture->arena, record.body.data, record.body.size);
		TRY(vector_push(&capture->sideband, (struct sideband){ .record = record }));
	}
	return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct capture *capture = calloc(1, sizeof(*capture));
	struct bytes input = { data, size };
	struct simpleperf simpleperf = { 0 };
	struct image *image = NULL;

	if (!capture)
		return 0;
	capture->name = "fuzz";
	capture->features.raw[128] = capture->features.raw[129] = capture->features.raw[132] =
		input;
	succeeded(
		event_list_add(&capture->events, &(struct perf_attr){ .type = EVENT_TRACEPOINT }, (struct bytes){ 0 }, false) ?:
			add_records(capture, input)		    ?:
			simpleperf_read(capture, NULL, &simpleperf) ?:
			embedded_kernel_symbols(&simpleperf, NULL, &image));
	image_destroy(image);
	capture_close(capture);
	simpleperf_deinit(&simpleperf);
	return 0;
}
