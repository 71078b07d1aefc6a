/* The capture builder's containers: file, pipe and directory, plain or compressed. */
#include <linux/perf_event.h>
#include <sys/stat.h>

#include "tests/support/capture_parts.h"

#define MAGIC UINT64_C(0x32454c4946524550)
#define FILE_HEADER_SIZE 104

static void apply_format(struct capture_builder *builder)
{
	static const struct named_value orders[] = { { "little", 0 }, { "big", 1 }, { 0 } };
	static const struct named_value layouts[] = {
		{ "file", BUILT_FILE }, { "pipe", BUILT_PIPE }, { "dir", BUILT_DIRECTORY }, { 0 }
	};
	struct recipe *recipe = &builder->recipe;

	if (builder->events.count)
		recipe_fail(recipe, "'format' must come first");
	if (recipe_text(recipe, "endian", NULL))
		builder->big_endian = recipe_names(recipe, "endian", orders, "");
	if (recipe_text(recipe, "layout", NULL))
		builder->layout = (enum built_layout)recipe_names(recipe, "layout", layouts, "");
	builder->word_size = recipe_size(recipe, "word", builder->word_size);
	builder->attr_size = recipe_size(recipe, "attr_size", builder->attr_size);
	builder->compression = recipe_number(recipe, "compress", builder->compression);
	builder->chunk_size = recipe_size(recipe, "chunk", builder->chunk_size);
	builder->is_killed = recipe_number(recipe, "killed", builder->is_killed);
	builder->record.big_endian = builder->big_endian;
	for (size_t i = 0; i < BUILT_STREAMS; i++)
		builder->streams[i].records.big_endian = builder->big_endian;
}

/* The caller's form goes over each of the recipe's own. */
static void reapply_form(struct capture_builder *builder)
{
	struct recipe_line line = builder->recipe.line;
	const char *form = take(builder->form);

	if (form)
		recipe_run(&builder->recipe, form);
	builder->form = form;
	builder->recipe.line = line;
}

static void handle_line(struct recipe *recipe)
{
	struct capture_builder *builder = (struct capture_builder *)recipe;

	if (recipe_is(recipe, "format")) {
		apply_format(builder);
		reapply_form(builder);
	} else if (recipe_is(recipe, "event")) {
		built_add_event(builder);
	} else if (recipe_is(recipe, "bytes")) {
		pack_bytes(&builder->record, recipe_bytes(recipe, "data"));
		built_emit(builder, -1, false);
	} else if (!built_add_record(builder) && !built_add_feature(builder)) {
		recipe_fail(recipe, "unknown keyword");
	}
}

struct capture_builder *capture_builder_create(const char *form)
{
	static const struct named_value contexts[] = {
		{ "kernel", PERF_CONTEXT_KERNEL },
		{ "user", PERF_CONTEXT_USER },
		{ "hypervisor", PERF_CONTEXT_HV },
		{ "guest", PERF_CONTEXT_GUEST },
		{ "guest_kernel", PERF_CONTEXT_GUEST_KERNEL },
		{ "guest_user", PERF_CONTEXT_GUEST_USER },
		{ "deferred", (uint64_t)-640 },
	};
	struct capture_builder *builder = must_have(calloc(1, sizeof(*builder)));

	builder->recipe.handle = handle_line;
	builder->word_size = 8;
	builder->attr_size = 128;
	builder->chunk_size = 30000;
	builder->clock = 1000000000;
	builder->form = must_have(arena_printf(&builder->recipe.arena, "format %s", form));
	for (size_t i = 0; i < ARRAY_SIZE(contexts); i++)
		recipe_define(&builder->recipe, contexts[i].name, contexts[i].value);
	reapply_form(builder);
	return builder;
}

void capture_builder_destroy(struct capture_builder *builder)
{
	for (size_t i = 0; i < BUILT_STREAMS; i++) {
		buffer_deinit(&builder->streams[i].records.out);
		buffer_deinit(&builder->streams[i].uncompressed);
		ZSTD_freeCStream(builder->streams[i].compressor);
	}
	for (size_t i = 0; i < BUILT_FEATURES; i++)
		buffer_deinit(&builder->features[i].out);
	buffer_deinit(&builder->record.out);
	vector_deinit(&builder->events);
	recipe_deinit(&builder->recipe);
	free(builder);
}

void capture_builder_add(struct capture_builder *builder, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	recipe_run_formatted(&builder->recipe, format, arguments);
	va_end(arguments);
}

void capture_builder_add_file(struct capture_builder *builder, const char *path)
{
	recipe_run_file(&builder->recipe, path);
}

uint64_t capture_builder_value(struct capture_builder *builder, const char *expression)
{
	return recipe_evaluate(&builder->recipe, expression);
}

/* Like perf: one frame that is flushed and never ended. */
static void put_compressed(struct built_stream *stream, uint64_t type, const char *data,
			   size_t size)
{
	struct packer *out = &stream->records;
	size_t start = out->out.size;
	char packed[UINT16_MAX - 24];
	ZSTD_outBuffer to = { packed, sizeof(packed) };
	ZSTD_inBuffer from = { data, size };

	if (!stream->compressor)
		stream->compressor = must_have(ZSTD_createCStream());
	if (ZSTD_compressStream2(stream->compressor, &to, &from, ZSTD_e_flush))
		must(error_new(PP_ELIMIT, "a chunk does not fit a compressed record"));
	built_begin_record(out, type, 0);
	if (type == 83)
		pack(out, 8, to.pos);
	buffer_put(&out->out, packed, to.pos);
	pack_padding(out, start, type == 83 ? 8 : 1);
	built_end_record(out, start);
}

/* Chunks take no notice of where records end. */
static void flush_stream(const struct capture_builder *builder, struct built_stream *stream)
{
	struct buffer *pending = &stream->uncompressed;

	must(buffer_check(pending));
	for (size_t at = 0; at < pending->size; at += builder->chunk_size)
		put_compressed(stream, builder->compression, pending->data + at,
			       MIN(builder->chunk_size, pending->size - at));
	pending->size = 0;
}

void built_emit(struct capture_builder *builder, int64_t cpu, bool may_compress)
{
	bool is_apart = builder->layout == BUILT_DIRECTORY && cpu >= 0;
	struct built_stream *stream =
		&builder->streams[is_apart ? 1 + cpu % (BUILT_STREAMS - 1) : 0];
	struct buffer *record = &builder->record.out;

	if (builder->compression && may_compress) {
		buffer_put(&stream->uncompressed, record->data, record->size);
	} else {
		flush_stream(builder, stream);
		pack_bytes(&stream->records, buffer_bytes(record));
	}
	record->size = 0;
}

static void put_ids(struct packer *out, const struct built_event *event)
{
	for (size_t i = 0; i < event->ids.count; i++)
		pack(out, 8, event->ids.items[i]);
}

static void put_pipe(struct capture_builder *builder, struct packer *out)
{
	pack(out, 8, MAGIC);
	pack(out, 8, 16);
	vector_for_each(event, &builder->events) {
		size_t start = out->out.size;

		built_begin_record(out, 64, 0);
		pack_bytes(out, event->attr);
		put_ids(out, event);
		built_end_record(out, start);
	}
	built_put_piped_features(builder, out);
	pack_bytes(out, buffer_bytes(&builder->streams[0].records.out));
}

/* Fills in the offset and size at @entry, for what was written since @start. */
static void end_section(struct packer *out, size_t entry, size_t start)
{
	pack_at(out, entry, 8, start);
	pack_at(out, entry + 8, 8, out->out.size - start);
}

static void put_features(struct capture_builder *builder, struct packer *out)
{
	size_t entry = out->out.size, word = builder->word_size;

	for (size_t bit = 0; bit < BUILT_FEATURES; bit++) {
		size_t byte = bit / 8, in_word = byte % word;

		if (!builder->has_feature[bit])
			continue;
		if (builder->big_endian)
			byte += word - 1 - 2 * in_word;
		((uint8_t *)out->out.data)[72 + byte] |= (uint8_t)BIT(bit % 8);
		buffer_fill(&out->out, 0, 16);
	}
	for (size_t bit = 0; bit < BUILT_FEATURES; bit++) {
		size_t start = out->out.size;

		if (!builder->has_feature[bit])
			continue;
		pack_bytes(out, buffer_bytes(&builder->features[bit].out));
		end_section(out, entry, start);
		entry += 16;
	}
}

static void put_file(struct capture_builder *builder, struct packer *out)
{
	size_t ids_at = FILE_HEADER_SIZE, start;

	pack(out, 8, MAGIC);
	pack(out, 8, FILE_HEADER_SIZE);
	pack(out, 8, builder->attr_size + 16);
	pack_padding(out, 0, FILE_HEADER_SIZE);
	vector_for_each(event, &builder->events)
		put_ids(out, event);
	start = out->out.size;
	vector_for_each(event, &builder->events) {
		pack_bytes(out, event->attr);
		pack(out, 8, ids_at);
		pack(out, 8, event->ids.count * 8);
		ids_at += event->ids.count * 8;
	}
	end_section(out, 24, start);
	start = out->out.size;
	pack_bytes(out, buffer_bytes(&builder->streams[0].records.out));
	end_section(out, 40, start);
	if (builder->is_killed)
		pack_at(out, 48, 8, 0);
	else
		put_features(builder, out);
}

struct blob capture_builder_finish(struct capture_builder *builder)
{
	struct packer out = { .big_endian = builder->big_endian };
	struct blob blob;

	for (size_t i = 0; i < BUILT_STREAMS; i++) {
		flush_stream(builder, &builder->streams[i]);
		must(buffer_check(&builder->streams[i].records.out));
	}
	built_add_implied_features(builder);
	if (builder->layout == BUILT_PIPE)
		put_pipe(builder, &out);
	else
		put_file(builder, &out);
	must(blob_from_buffer(&out.out, &blob));
	return blob;
}

void capture_builder_write(struct capture_builder *builder, const char *path)
{
	auto_blob struct blob main_file = capture_builder_finish(builder);
	struct arena *arena = &builder->recipe.arena;
	size_t used = BUILT_STREAMS;

	if (builder->layout != BUILT_DIRECTORY) {
		write_file(path, main_file.bytes);
		return;
	}
	mkdir(path, 0777);
	write_file(must_have(arena_printf(arena, "%s/data", path)), main_file.bytes);
	while (used > 2 && !builder->streams[used - 1].records.out.size)
		used--;
	for (size_t i = 1; i < used; i++)
		write_file(must_have(arena_printf(arena, "%s/data.%zu", path, i - 1)),
			   buffer_bytes(&builder->streams[i].records.out));
}
