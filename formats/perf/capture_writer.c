#include "formats/perf/capture_writer.h"

#include "formats/perf/reading.h"

#define LEADING_SIZE 48 /* of a sample, up to its chain */
#define TRAILING_SIZE 32 /* of any other record, after its body */

/* The room for one record, which is filled from the front. */
struct filler {
	uint8_t *at;
	bool big_endian;
};

static inline void fill(struct filler *filler, size_t width, uint64_t value)
{
	if (width == 8)
		store_u64(filler->at, filler->big_endian, value);
	else
		store_uint(filler->at, width, filler->big_endian, value);
	filler->at += width;
}

static void fill_padded(struct filler *filler, struct bytes bytes, size_t size)
{
	if (bytes.size)
		memcpy(filler->at, bytes.data, bytes.size);
	memset(filler->at + bytes.size, 0, size - bytes.size);
	filler->at += size;
}

static void fill_task_time_and_cpu(struct filler *filler, const struct perf_sample *sample)
{
	fill(filler, 4, (uint32_t)sample->pid);
	fill(filler, 4, (uint32_t)sample->tid);
	fill(filler, 8, sample->time);
	fill(filler, 4, sample->cpu);
	fill(filler, 4, 0);
}

static struct pp_error *flush(struct capture_writer *writer)
{
	size_t size = writer->pending.size;

	writer->pending.size = 0;
	writer->spool.temp_dir = writer->options->temp_dir;
	return spool_write(&writer->spool, writer->pending.data, size);
}

static struct pp_error *start_record(struct capture_writer *writer, enum record_type type,
				     uint16_t misc, size_t body_size, struct filler *out)
{
	size_t size = RECORD_HEADER_SIZE + body_size;

	if (size > UINT16_MAX)
		return error_new(PP_ELIMIT, "has an event of %zu bytes, which no kernel writes",
				 size);
	if (writer->pending.size + size >= STREAM_PIECE_SIZE)
		TRY(flush(writer));
	if (!buffer_reserve(&writer->pending, size))
		return error_no_memory();
	*out = (struct filler){ (uint8_t *)writer->pending.data + writer->pending.size,
				writer->capture->big_endian };
	writer->pending.size += size;
	fill(out, 4, type);
	fill(out, 2, misc);
	fill(out, 2, size);
	return NULL;
}

struct pp_error *capture_writer_add_event(struct capture_writer *writer, struct perf_attr attr,
					  const char *name, const struct perf_event **out)
{
	struct event_list *events = &writer->capture->events;
	uint64_t id = events->all.count + 1;

	attr.sample_type = (attr.sample_type & (SAMPLE_CALLCHAIN | SAMPLE_RAW)) |
			   SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_CPU |
			   SAMPLE_PERIOD;
	attr.flags |= BIT(ATTR_SAMPLE_ID_ALL);
	TRY(event_list_add(events, &attr, (struct bytes){ (uint8_t *)&id, sizeof(id) },
			   HOST_BIG_ENDIAN));
	*out = *vector_last(&events->all);
	return event_set_name(events, *vector_last(&events->all), name);
}

struct pp_error *capture_writer_put_sample(struct capture_writer *writer,
					   const struct perf_sample *sample)
{
	uint64_t fields = sample->event->attr.sample_type;
	size_t chain_size = fields & SAMPLE_CALLCHAIN ? 8 + sample->chain.size : 0;
	size_t raw_size = fields & SAMPLE_RAW ? (size_t)align_up(4 + sample->rare.raw.size, 8) : 0;
	struct filler filler = { 0 };

	TRY(start_record(writer, RECORD_SAMPLE, sample->misc, LEADING_SIZE + chain_size + raw_size,
			 &filler));
	fill(&filler, 8, sample->event->index + 1);
	fill(&filler, 8, sample->ip);
	fill_task_time_and_cpu(&filler, sample);
	fill(&filler, 8, sample->period);
	if (chain_size) {
		fill(&filler, 8, sample->chain.size / 8);
		fill_padded(&filler, sample->chain, sample->chain.size);
	}
	if (raw_size) {
		fill(&filler, 4, raw_size - 4);
		fill_padded(&filler, sample->rare.raw, raw_size - 4);
	}
	return NULL;
}

struct pp_error *capture_writer_put_record(struct capture_writer *writer, enum record_type type,
					   struct bytes body, const struct perf_sample *id)
{
	size_t size = (size_t)align_up(body.size, 8);
	struct filler filler = { 0 };

	TRY(start_record(writer, type, id->misc, size + TRAILING_SIZE, &filler));
	fill_padded(&filler, body, size);
	fill_task_time_and_cpu(&filler, id);
	fill(&filler, 8, id->event->index + 1);
	return NULL;
}

struct pp_error *capture_writer_finish(struct capture_writer *writer)
{
	TRY(flush(writer));
	return index_spool(writer->capture, &writer->spool, writer->options);
}

void capture_writer_deinit(struct capture_writer *writer)
{
	buffer_deinit(&writer->pending);
	spool_deinit(&writer->spool);
}
