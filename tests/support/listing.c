#include "tests/support/listing.h"

#include <inttypes.h>

#include "analyzer/walk/walk.h"
#include "tests/support/capture_builder.h"
#include "tests/support/recipe.h"

static void put_frames(struct buffer *out, const struct stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++) {
		const struct frame *frame = stack->frames[i];

		if (frame->place.object)
			buffer_printf(out, " %s+%#" PRIx64, frame->place.object->name, frame->addr);
		else
			buffer_puts(out, " ?");
	}
}

static struct pp_error *put_sample(void *context, void *worker, const struct sample *sample,
				   struct buffer *out)
{
	(void)context, (void)worker;
	buffer_printf(out, "%s %d %" PRIu64, sample->task->comm, sample->task->tid, sample->period);
	for (size_t i = 0; i < ARRAY_SIZE(sample->parts); i++) {
		if (sample->parts[i])
			put_frames(out, sample->parts[i]);
	}
	buffer_putc(out, '\n');
	return NULL;
}

static struct pp_error *collect(void *listing, struct bytes text)
{
	buffer_put(listing, text.data, text.size);
	return buffer_check(listing);
}

static char *list_samples(const char *path, unsigned int threads)
{
	auto_buffer struct buffer listing = { 0 };
	struct warnings warnings = WARNINGS_INIT;
	const struct inputs inputs = { .threads = threads };
	const struct walk walk = { .wants_chains = true, .context = &listing };
	const struct walk_printer printer = { .print_sample = put_sample, .emit = collect };
	struct analysis *analysis;

	must(analysis_open(path, &inputs, &warnings, &analysis));
	must(walk_printing(analysis, &walk, &printer));
	analysis_close(analysis);
	warnings_deinit(&warnings);
	return must_have(strdup(buffer_string(&listing)));
}

char *list_built_samples(struct capture_builder *builder, unsigned int threads)
{
	auto_buffer struct buffer path = { 0 };

	buffer_printf(&path, "%s/XXXXXX", getenv("TMPDIR") ?: "/tmp");
	must_have(mkdtemp(path.data));
	buffer_puts(&path, "/perf.data");
	capture_builder_write(builder, buffer_string(&path));
	capture_builder_destroy(builder);
	return list_samples(path.data, threads);
}
