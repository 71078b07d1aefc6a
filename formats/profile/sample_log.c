#include "formats/profile/sample_log.h"

#include "formats/dwarf/dwarf_numbers.h"

/* Small, since each thread of a capture may have a block pending. */
#define BLOCK_SIZE 4096
#define LARGEST_SAMPLE 70

struct pp_error *sample_log_add(struct sample_log *log, struct spool *spool,
				const struct stack_sample *sample)
{
	const uint64_t numbers[] = { sample->path,
				     sample->task,
				     sample->event,
				     (uint32_t)(sample->cpu + 1),
				     sample->time - log->last_time,
				     sample->count,
				     sample->period };
	struct buffer *pending = &log->pending;

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		buffer_put_uleb128(pending, numbers[i]);
	TRY(buffer_check(pending));
	if (!log->count++)
		log->first_time = sample->time;
	log->last_time = sample->time;
	if (pending->size + LARGEST_SAMPLE < BLOCK_SIZE)
		return NULL;
	TRY(vector_push(&log->blocks, (struct sample_block){ spool->size, pending->size }));
	TRY(spool_write(spool, pending->data, pending->size));
	pending->size = 0;
	return NULL;
}

/* @sample holds the one before. */
static struct pp_error *visit_block(struct bytes block, struct stack_sample *sample,
				    logged_sample_visitor *visit, void *context)
{
	for (struct cursor cursor = cursor_over(block, false); cursor.left;) {
		sample->path = (uint32_t)cursor_uleb128(&cursor);
		sample->task = (uint32_t)cursor_uleb128(&cursor);
		sample->event = (uint32_t)cursor_uleb128(&cursor);
		sample->cpu = (uint32_t)cursor_uleb128(&cursor) - 1;
		sample->time += cursor_uleb128(&cursor);
		sample->count = cursor_uleb128(&cursor);
		sample->period = cursor_uleb128(&cursor);
		TRY(visit(context, sample));
	}
	return NULL;
}

struct pp_error *sample_log_each(const struct sample_log *log, const struct spool *spool,
				 logged_sample_visitor *visit, void *context)
{
	struct stack_sample sample = { 0 };
	uint8_t room[BLOCK_SIZE];

	vector_for_each(block, &log->blocks) {
		TRY(spool_read(spool, block->offset, room, block->size));
		TRY(visit_block((struct bytes){ room, block->size }, &sample, visit, context));
	}
	return visit_block(buffer_bytes(&log->pending), &sample, visit, context);
}

void sample_log_deinit(struct sample_log *log)
{
	vector_deinit(&log->blocks);
	buffer_deinit(&log->pending);
}
