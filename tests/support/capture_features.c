/* The capture builder's header features. */
#include "tests/support/capture_parts.h"

enum {
	TRACING_DATA = 1,
	BUILD_IDS = 2,
	CPU_COUNT = 7,
	TOTAL_MEMORY = 10,
	COMMAND_LINE = 11,
	EVENT_NAMES = 12,
	BRANCH_STACK = 15,
	GROUPS = 17,
	DIRECTORY = 24,
	COMPRESSED = 27,
	END_OF_PIPED_FEATURES = 32,
	MACHINE = 33,
};

static const struct named_value text_features[] = {
	{ "hostname", 3 }, { "release", 4 }, { "version", 5 },
	{ "arch", 6 },	   { "cpudesc", 8 }, { "cpuid", 9 },
};

static struct packer *extend(struct capture_builder *builder, uint64_t bit)
{
	if (bit >= BUILT_FEATURES)
		recipe_fail(&builder->recipe, "no such feature bit");
	builder->has_feature[bit] = true;
	builder->features[bit].big_endian = builder->big_endian;
	return &builder->features[bit];
}

static struct packer *replace(struct capture_builder *builder, uint64_t bit)
{
	struct packer *out = extend(builder, bit);

	out->out.size = 0;
	return out;
}

static void put_padded(struct packer *out, const char *text)
{
	size_t start = out->out.size;

	buffer_put(&out->out, text, strlen(text) + 1);
	pack_padding(out, start, 64);
}

static void put_string(struct packer *out, const char *text)
{
	pack(out, 4, align_up(strlen(text) + 1, 64));
	put_padded(out, text);
}

static void put_command_line(struct capture_builder *builder, const char *text)
{
	struct packer *out = replace(builder, COMMAND_LINE);
	auto_vector string_vector words = { 0 };

	must(text_split(text, ' ', &builder->recipe.scratch, &words));
	pack(out, 4, words.count);
	vector_for_each(word, &words)
		put_string(out, *word);
}

static void add_header(struct capture_builder *builder)
{
	struct recipe *recipe = &builder->recipe;
	const char *text;
	uint64_t number;

	for (size_t i = 0; i < ARRAY_SIZE(text_features); i++) {
		if ((text = recipe_text(recipe, text_features[i].name, NULL)))
			put_string(replace(builder, text_features[i].value), text);
	}
	if ((text = recipe_text(recipe, "cmdline", NULL)))
		put_command_line(builder, text);
	if ((number = recipe_number(recipe, "cpus", 0)))
		pack(replace(builder, CPU_COUNT), 8, number << 32 | number);
	if ((number = recipe_number(recipe, "memory", 0)))
		pack(replace(builder, TOTAL_MEMORY), 8, number);
	if ((number = recipe_number(recipe, "e_machine", 0))) {
		pack(replace(builder, MACHINE), 4, number);
		pack(extend(builder, MACHINE), 4, 0);
	}
}

static void add_build_id(struct capture_builder *builder)
{
	struct recipe *recipe = &builder->recipe;
	struct packer *out = extend(builder, BUILD_IDS);
	struct bytes id = recipe_bytes(recipe, "id");
	const char *path = recipe_text(recipe, "path", "[kernel.kallsyms]");
	bool is_kernels = text_starts_with(path, "[kernel") || strstr(path, ".ko");
	uint64_t is_sized = recipe_number(recipe, "sized", 1);
	size_t start = out->out.size;

	built_begin_record(out, builder->layout == BUILT_PIPE ? 67 : 0,
			   built_mode(recipe, is_kernels ? "kernel" : "user") | is_sized << 15);
	pack(out, 4, recipe_number(recipe, "machine_pid", UINT64_MAX));
	pack_bytes(out, id);
	pack_padding(out, start + 12, 20);
	pack(out, 1, is_sized ? id.size : 0);
	pack(out, 3, 0);
	put_padded(out, path);
	built_end_record(out, start);
}

static void add_group(struct capture_builder *builder)
{
	struct packer *out = extend(builder, GROUPS);

	if (!out->out.size)
		pack(out, 4, 0);
	put_string(out, recipe_text(&builder->recipe, "name", "{anon_group}"));
	pack(out, 4, recipe_number(&builder->recipe, "leader", 0));
	pack(out, 4, recipe_number(&builder->recipe, "members", 2));
	pack_at(out, 0, 4, load_u32((uint8_t *)out->out.data, out->big_endian) + 1);
}

static void add_raw_feature(struct capture_builder *builder)
{
	struct recipe *recipe = &builder->recipe;
	uint64_t bit = recipe_number(recipe, "bit", 0);
	struct packer *out = replace(builder, bit);
	struct numbers words = recipe_numbers(recipe, "words");

	for (size_t i = 0; i < words.count; i++)
		pack(out, 8, words.items[i]);
	pack_bytes(out, recipe_bytes(recipe, "data"));
	builder->has_feature[bit] = !recipe_number(recipe, "absent", 0);
}

bool built_add_feature(struct capture_builder *builder)
{
	if (recipe_is(&builder->recipe, "header"))
		add_header(builder);
	else if (recipe_is(&builder->recipe, "build_id"))
		add_build_id(builder);
	else if (recipe_is(&builder->recipe, "group"))
		add_group(builder);
	else if (recipe_is(&builder->recipe, "feature"))
		add_raw_feature(builder);
	else
		return false;
	return true;
}

static void put_event_names(struct capture_builder *builder, struct packer *out)
{
	pack(out, 4, builder->events.count);
	pack(out, 4, builder->attr_size);
	vector_for_each(event, &builder->events) {
		pack_bytes(out, event->attr);
		pack(out, 4, event->ids.count);
		put_string(out, event->name);
		for (size_t i = 0; i < event->ids.count; i++)
			pack(out, 8, event->ids.items[i]);
	}
}

void built_add_implied_features(struct capture_builder *builder)
{
	/* version, method, level, ratio, size of the ring buffer */
	static const uint32_t zstd[] = { 0, 1, 1, 4, 528384 };

	if (!builder->has_feature[EVENT_NAMES])
		put_event_names(builder, replace(builder, EVENT_NAMES));
	vector_for_each(event, &builder->events) {
		if (event->branch_type)
			extend(builder, BRANCH_STACK);
	}
	if (builder->layout == BUILT_DIRECTORY && !builder->has_feature[DIRECTORY])
		pack(replace(builder, DIRECTORY), 8, 1);
	if (builder->compression && !builder->has_feature[COMPRESSED]) {
		for (size_t i = 0; i < ARRAY_SIZE(zstd); i++)
			pack(extend(builder, COMPRESSED), 4, zstd[i]);
	}
}

static void put_piped_feature(struct packer *out, uint64_t bit, struct bytes contents)
{
	size_t start = out->out.size;

	built_begin_record(out, 80, 0);
	pack(out, 8, bit);
	pack_bytes(out, contents);
	built_end_record(out, start);
}

/* The formats follow the record, outside its size. */
static void put_piped_tracing_data(struct packer *out, struct bytes contents)
{
	size_t start = out->out.size;

	built_begin_record(out, 66, 0);
	pack(out, 4, align_up(contents.size, 8));
	built_end_record(out, start);
	pack_bytes(out, contents);
	pack_padding(out, start + 12, 8);
}

void built_put_piped_features(struct capture_builder *builder, struct packer *out)
{
	for (size_t bit = BUILD_IDS + 1; bit < BUILT_FEATURES; bit++) {
		if (builder->has_feature[bit])
			put_piped_feature(out, bit, buffer_bytes(&builder->features[bit].out));
	}
	put_piped_feature(out, END_OF_PIPED_FEATURES, (struct bytes){ 0 });
	if (builder->has_feature[TRACING_DATA])
		put_piped_tracing_data(out, buffer_bytes(&builder->features[TRACING_DATA].out));
	pack_bytes(out, buffer_bytes(&builder->features[BUILD_IDS].out));
}
