/* The packets themselves, and the samples with their stacks. */
#include "formats/profile/numbering.h"
#include "formats/profile/perfetto_packets.h"

/* clang-format off */
enum { INTERNED_NAME = 5, INTERNED_FRAME, INTERNED_STACK, INTERNED_BUILD_ID = 16, INTERNED_PATH,
       INTERNED_MAPPING = 19 };
enum { ITEM_ID = 1, STRING_BYTES };
enum { MAPPING_BUILD_ID = 2, MAPPING_PATH = 7 };
enum { FRAME_NAME = 2, FRAME_MAPPING, FRAME_OFFSET };
enum { STACK_FRAME = 2 };
enum { SAMPLE_OF_CPU = 1, SAMPLE_OF_PID, SAMPLE_OF_TID, SAMPLE_STACK, SAMPLE_MODE, SAMPLE_COUNT };
enum { IN_KERNEL = 1, IN_USER };
enum { DEFAULTS_OF_SAMPLES = 12 };
enum { SAMPLE_DEFAULTS_TIMEBASE = 1 };
enum { TIMEBASE_NAME = 10 };
/* clang-format on */

/* What one event's sequence has defined. Its ids are these numbers plus one. */
struct sequence {
	struct numbering names, images, frames, stacks;
	struct numbering cpus;
	VECTOR(uint64_t) counts; /* the running count of each of those */
	struct buffer interned;
};

void packet_put_text(struct packet_writer *writer, struct buffer *out, unsigned int field,
		     const char *text)
{
	writer->text.size = 0;
	buffer_put_safe(&writer->text, text ?: "");
	protobuf_put_nested(out, field, &writer->text);
}

struct pp_error *packet_end(struct packet_writer *writer, uint32_t sequence, unsigned int flags)
{
	protobuf_put_number(&writer->packet, PACKET_SEQUENCE, sequence);
	protobuf_put_number(&writer->packet, PACKET_FLAGS, flags);
	protobuf_put_nested(&writer->output->text, TRACE_PACKET, &writer->packet);
	return output_drain(writer->output);
}

/* *@is_new says that the caller is to define it. */
static struct pp_error *find_id(struct numbering *known, uint64_t key, uint64_t *id, bool *is_new)
{
	size_t count = known->keys.count;
	uint32_t number;

	TRY(numbering_add(known, key, &number));
	*id = (uint64_t)number + 1;
	*is_new = number == count;
	return NULL;
}

static void define_text(struct packet_writer *writer, struct sequence *sequence, unsigned int table,
			uint64_t id, const char *text)
{
	protobuf_put_number(&writer->inner, ITEM_ID, id);
	packet_put_text(writer, &writer->inner, STRING_BYTES, text);
	protobuf_put_nested(&sequence->interned, table, &writer->inner);
}

static struct pp_error *define_image(struct packet_writer *writer, struct sequence *sequence,
				     uint32_t index, uint64_t *id)
{
	const struct stack_image *image = index == NO_INDEX ? &(struct stack_image){ "[unknown]" } :
							      &writer->set->images.items[index];
	bool is_new;

	TRY(find_id(&sequence->images, index, id, &is_new));
	if (!is_new)
		return NULL;
	/* The viewer puts a slash before each part of a path. */
	define_text(writer, sequence, INTERNED_PATH, *id, image->path + (image->path[0] == '/'));
	protobuf_put_number(&writer->inner, ITEM_ID, *id);
	protobuf_put_bytes(&writer->inner, STRING_BYTES, image->build_id.bytes,
			   image->build_id.size);
	protobuf_put_nested(&sequence->interned, INTERNED_BUILD_ID, &writer->inner);
	protobuf_put_number(&writer->inner, ITEM_ID, *id);
	protobuf_put_number(&writer->inner, MAPPING_BUILD_ID, *id);
	protobuf_put_number(&writer->inner, MAPPING_PATH, *id);
	protobuf_put_nested(&sequence->interned, INTERNED_MAPPING, &writer->inner);
	return NULL;
}

static struct pp_error *define_frame(struct packet_writer *writer, struct sequence *sequence,
				     uint32_t index, size_t level, uint64_t *id)
{
	const struct stack_location *location = &writer->set->locations.items[index];
	uint32_t function = location->lines[level].function;
	uint64_t name, image;
	bool is_new;

	TRY(find_id(&sequence->frames, (uint64_t)index << 32 | function, id, &is_new));
	if (!is_new)
		return NULL;
	TRY(define_image(writer, sequence, location->image, &image));
	TRY(find_id(&sequence->names, function, &name, &is_new));
	if (is_new)
		define_text(writer, sequence, INTERNED_NAME, name,
			    writer->set->functions.items[function].name);
	protobuf_put_number(&writer->inner, ITEM_ID, *id);
	protobuf_put_number(&writer->inner, FRAME_NAME, name);
	protobuf_put_number(&writer->inner, FRAME_MAPPING, image);
	protobuf_put_present(&writer->inner, FRAME_OFFSET,
			     location->offset == NO_OFFSET ? location->address : location->offset);
	protobuf_put_nested(&sequence->interned, INTERNED_FRAME, &writer->inner);
	return NULL;
}

/* The outermost frame comes first. */
static struct pp_error *define_stack(struct packet_writer *writer, struct sequence *sequence,
				     uint32_t index, uint64_t *id)
{
	const struct stack_path *path = &writer->set->paths.items[index];
	uint64_t frame;
	bool is_new;

	TRY(find_id(&sequence->stacks, index, id, &is_new));
	if (!is_new)
		return NULL;
	protobuf_put_number(&writer->message, ITEM_ID, *id);
	for (size_t i = path->depth; i--;) {
		for (size_t level = writer->set->locations.items[path->locations[i]].line_count;
		     level--;) {
			TRY(define_frame(writer, sequence, path->locations[i], level, &frame));
			protobuf_put_number(&writer->message, STACK_FRAME, frame);
		}
	}
	protobuf_put_nested(&sequence->interned, INTERNED_STACK, &writer->message);
	protobuf_put_nested(&writer->packet, PACKET_INTERNED, &sequence->interned);
	return NULL;
}

struct sample_writer {
	struct packet_writer *packets;
	struct sequence *sequences; /* by event */
};

static struct pp_error *put_sample(void *context, const struct stack_sample *sample)
{
	const struct sample_writer *self = context;
	struct packet_writer *writer = self->packets;
	struct sequence *sequence = &self->sequences[sample->event];
	const struct stack_set *set = writer->set;
	const struct stack_task *task = &set->tasks.items[sample->task];
	enum code_kind kind =
		set->locations.items[set->paths.items[sample->path].locations[0]].kind;
	uint32_t cpu = sample->cpu == NO_INDEX ? 0 : sample->cpu, slot;
	uint64_t stack;

	TRY(define_stack(writer, sequence, sample->path, &stack));
	TRY(numbering_add(&sequence->cpus, cpu, &slot));
	if (slot == sequence->counts.count)
		TRY(vector_push(&sequence->counts, 0));
	sequence->counts.items[slot] += sample->period;
	protobuf_put_present(&writer->message, SAMPLE_OF_CPU, cpu);
	protobuf_put_present(&writer->message, SAMPLE_OF_PID, (uint32_t)task->pid);
	protobuf_put_present(&writer->message, SAMPLE_OF_TID, (uint32_t)task->tid);
	protobuf_put_number(&writer->message, SAMPLE_STACK, stack);
	if (kind != CODE_UNKNOWN)
		protobuf_put_number(&writer->message, SAMPLE_MODE,
				    kind == CODE_KERNEL || kind == CODE_MODULE ? IN_KERNEL :
										 IN_USER);
	protobuf_put_present(&writer->message, SAMPLE_COUNT, sequence->counts.items[slot]);
	protobuf_put_present(&writer->packet, PACKET_TIME, sample->time);
	protobuf_put_nested(&writer->packet, PACKET_SAMPLE, &writer->message);
	return packet_end(writer, FIRST_SAMPLE_SEQUENCE + sample->event, SEQUENCE_NEEDS_STATE);
}

static struct pp_error *start_sequence(struct packet_writer *writer, uint32_t event)
{
	packet_put_text(writer, &writer->message, TIMEBASE_NAME,
			writer->set->events.items[event].name);
	protobuf_put_nested(&writer->inner, SAMPLE_DEFAULTS_TIMEBASE, &writer->message);
	protobuf_put_nested(&writer->message, DEFAULTS_OF_SAMPLES, &writer->inner);
	protobuf_put_nested(&writer->packet, PACKET_DEFAULTS, &writer->message);
	protobuf_put_present(&writer->packet, PACKET_TIME, writer->set->first_time);
	return packet_end(writer, FIRST_SAMPLE_SEQUENCE + event, SEQUENCE_STARTS);
}

static struct pp_error *put_samples(struct packet_writer *writer, struct sequence *sequences)
{
	for (size_t event = 0; event < writer->set->events.count; event++)
		TRY(start_sequence(writer, (uint32_t)event));
	return stack_set_each_sample(writer->set, put_sample,
				     &(struct sample_writer){ writer, sequences });
}

struct pp_error *perfetto_write(const struct stack_set *set, struct output *output)
{
	auto_free struct sequence *sequences = calloc(set->events.count + 1, sizeof(*sequences));
	struct packet_writer writer = { set, output };
	struct pp_error *error;

	if (!sequences)
		return error_no_memory();
	error = perfetto_put_tracks(&writer) ?: put_samples(&writer, sequences);
	for (struct sequence *sequence = sequences; sequence < sequences + set->events.count;
	     sequence++) {
		numbering_deinit(&sequence->names);
		numbering_deinit(&sequence->images);
		numbering_deinit(&sequence->frames);
		numbering_deinit(&sequence->stacks);
		numbering_deinit(&sequence->cpus);
		vector_deinit(&sequence->counts);
		buffer_deinit(&sequence->interned);
	}
	buffer_deinit(&writer.packet);
	buffer_deinit(&writer.message);
	buffer_deinit(&writer.inner);
	buffer_deinit(&writer.text);
	return error;
}
