/* Writes the trace.dat that the recipe on stdin describes. docs/test-builders.md has the grammar.
 */
#include <stdio.h>
#include <zlib.h>
#include <zstd.h>

#include "tests/support/recipe.h"

#define PAGE 4096
#define PAGES_PER_CHUNK 10
#define MOST_CPUS 8
#define MOST_INSTANCES 4
#define MOST_FIELDS 16
#define DELTA_BITS 27
#define KERNEL_STACK_ID 4
#define USER_STACK_ID 13

struct format {
	const char *system, *name;
	uint64_t id;
	struct field {
		const char *name;
		size_t offset, size; /* a text of size 0 takes the rest of the entry */
		bool is_text;
	} fields[MOST_FIELDS];
	size_t field_count;
	struct buffer text;
};

struct cpu {
	struct packer pages;
	size_t page_start, used; /* of the page being filled */
	uint64_t time, lost, entries;
	bool has_page, follows_loss;
};

struct instance {
	const char *name;
	struct cpu cpus[MOST_CPUS];
};

static struct {
	struct recipe recipe;
	bool big_endian;
	size_t word, cpu_count;
	uint64_t version, time;
	const char *compression, *latency;
	VECTOR(struct format) formats;
	struct instance instances[MOST_INSTANCES];
	size_t instance_count;
	struct buffer kallsyms, strings, tasks;
	struct packer options;
} trace = { .instances = { { "" } }, .instance_count = 1 };

static struct packer new_packer(void)
{
	return (struct packer){ .big_endian = trace.big_endian };
}

static void pack_text(struct packer *packer, const char *text)
{
	buffer_put(&packer->out, text, strlen(text) + 1);
}

static void pack_sized(struct packer *packer, size_t width, const struct buffer *contents)
{
	pack(packer, width, contents->size);
	pack_bytes(packer, buffer_bytes(contents));
}

static const char *kept_text(const char *key, const char *fallback)
{
	const char *text = recipe_text(&trace.recipe, key, fallback);

	return text ? must_have(arena_strdup(&trace.recipe.arena, text)) : NULL;
}

static void add_field(struct format *format, const char *declaration, size_t *offset)
{
	char *text = must_have(arena_strdup(&trace.recipe.arena, declaration));
	char *name = strrchr(text, ' ') + 1, *bracket = strchr(name, '[');
	bool is_long = strstr(text, "long") || strchr(text, '*');
	size_t size = bracket		  ? strtoul(bracket + 1, NULL, 10) :
		      strstr(text, "u64") ? 8 :
		      is_long		  ? trace.word :
					    4;

	*offset = bracket ? *offset : (size_t)align_up(*offset, size);
	buffer_printf(&format->text, "\tfield:%s;\toffset:%zu;\tsize:%zu;\tsigned:%d;\n", text,
		      *offset, size,
		      text_starts_with(text, "int ") || text_starts_with(text, "long "));
	if (bracket)
		*bracket = 0;
	format->fields[format->field_count++] = (struct field){ name, *offset, size, bracket };
	*offset += size;
}

static void add_format(const char *system, const char *name, uint64_t id, const char *fields,
		       const char *print)
{
	struct format format = { system, name, id };
	auto_vector string_vector declarations = { 0 };
	size_t offset = 8;

	buffer_printf(&format.text,
		      "name: %s\nID: %d\nformat:\n"
		      "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
		      "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
		      "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
		      "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n",
		      name, (int)id);
	must(text_split(fields, ',', &trace.recipe.arena, &declarations));
	vector_for_each(declaration, &declarations)
		add_field(&format, *declaration, &offset);
	buffer_puts(&format.text, "\nprint fmt: ");
	for (; *print; print++)
		buffer_putc(&format.text, *print == '`' ? '"' : *print);
	buffer_putc(&format.text, '\n');
	must(vector_push(&trace.formats, format));
}

static void add_option(struct packer *options, uint64_t id, struct bytes data)
{
	pack(options, 2, id);
	pack(options, 4, data.size);
	pack_bytes(options, data);
}

static void add_text_option(struct packer *options, uint64_t id, const char *text)
{
	add_option(options, id, (struct bytes){ (const uint8_t *)text, strlen(text) + 1 });
}

static void close_page(struct cpu *cpu)
{
	uint64_t commit = cpu->used;

	if (!cpu->has_page)
		return;
	if (cpu->follows_loss)
		commit |= BIT(31) | (cpu->lost ? BIT(30) : 0);
	if (cpu->lost)
		pack(&cpu->pages, trace.word, cpu->lost);
	pack_at(&cpu->pages, cpu->page_start + 8, trace.word, commit);
	pack_padding(&cpu->pages, 0, PAGE);
	cpu->has_page = cpu->follows_loss = false;
	cpu->lost = 0;
}

static void pack_entry_header(struct cpu *cpu, uint64_t type, uint64_t delta)
{
	delta &= BIT(DELTA_BITS) - 1;
	pack(&cpu->pages, 4, trace.big_endian ? type << DELTA_BITS | delta : delta << 5 | type);
}

static void add_entry(struct cpu *cpu, struct packer *entry, bool is_absolute, bool is_discarded)
{
	size_t start;

	pack_padding(entry, 0, 4);
	if (cpu->used + entry->out.size + 48 > PAGE)
		close_page(cpu);
	if (!cpu->has_page) {
		cpu->pages.big_endian = trace.big_endian;
		cpu->page_start = cpu->pages.out.size;
		pack(&cpu->pages, 8, cpu->time = trace.time);
		pack(&cpu->pages, trace.word, cpu->used = 0);
		cpu->has_page = true;
	}
	start = cpu->pages.out.size;
	if (is_absolute || (trace.time - cpu->time) >> DELTA_BITS) {
		uint64_t value = trace.time - (is_absolute ? 0 : cpu->time);

		pack_entry_header(cpu, is_absolute ? 31 : 30, value);
		pack(&cpu->pages, 4, value >> DELTA_BITS);
		cpu->time = trace.time;
	}
	pack_entry_header(cpu,
			  is_discarded		? 29 :
			  entry->out.size > 112 ? 0 :
						  entry->out.size / 4,
			  trace.time - cpu->time);
	if (is_discarded || entry->out.size > 112)
		pack(&cpu->pages, 4, entry->out.size + 4);
	pack_bytes(&cpu->pages, buffer_bytes(&entry->out));
	cpu->used += cpu->pages.out.size - start;
	cpu->time = trace.time;
	cpu->entries++;
	buffer_deinit(&entry->out);
}

static struct cpu *named_cpu(struct recipe *recipe)
{
	uint64_t number = recipe_number(recipe, "cpu", 0);

	if (number >= trace.cpu_count)
		recipe_fail(recipe, "there is no such CPU");
	return &trace.instances[trace.instance_count - 1].cpus[number];
}

static struct packer start_entry(struct recipe *recipe, uint64_t id)
{
	struct packer entry = new_packer();

	trace.time =
		recipe_number(recipe, "time", trace.time + recipe_number(recipe, "after", 1000));
	pack(&entry, 2, id);
	pack(&entry, 1, recipe_number(recipe, "flags", 0));
	pack(&entry, 1, 0);
	pack(&entry, 4, recipe_number(recipe, "tid", 0));
	return entry;
}

static void add_event(struct recipe *recipe, const struct format *format)
{
	struct packer entry = start_entry(recipe, recipe_number(recipe, "id", format->id));

	for (const struct field *field = format->fields; field->name; field++) {
		buffer_fill(&entry.out, 0, field->offset - entry.out.size);
		if (field->is_text)
			pack_text(&entry, recipe_text(recipe, field->name, ""));
		else
			pack(&entry, field->size, recipe_number(recipe, field->name, 0));
		if (field->size)
			buffer_fill(&entry.out, 0, field->offset + field->size - entry.out.size);
	}
	add_entry(named_cpu(recipe), &entry, recipe_number(recipe, "absolute", 0),
		  recipe_number(recipe, "discarded", 0));
}

static void add_stack(struct recipe *recipe)
{
	bool is_user = recipe_number(recipe, "user", 0);
	struct packer entry = start_entry(recipe, is_user ? USER_STACK_ID : KERNEL_STACK_ID);
	struct numbers frames = recipe_numbers(recipe, "frames");

	pack(&entry, 4, is_user ? 0 : frames.count);
	pack_padding(&entry, 0, trace.word);
	for (size_t i = 0; i < MAX(frames.count, 8); i++)
		pack(&entry, trace.word, i < frames.count ? frames.items[i] : is_user ? 0 : 0xbad);
	add_entry(named_cpu(recipe), &entry, false, false);
}

static void start_trace(struct recipe *recipe)
{
	trace.version = recipe_number(recipe, "version", 7);
	trace.big_endian = text_equal(recipe_text(recipe, "endian", "little"), "big");
	trace.word = recipe_size(recipe, "word", 8);
	trace.cpu_count = MIN(recipe_size(recipe, "cpus", 2), MOST_CPUS);
	trace.compression = kept_text("compress", "none");
	trace.options = new_packer();
	add_format("ftrace", "kernel_stack", KERNEL_STACK_ID, "int size,unsigned long caller",
		   "`%ps`, REC->caller");
	add_format("ftrace", "user_stack", USER_STACK_ID, "unsigned int tgid,unsigned long caller",
		   "`%ps`, REC->caller");
}

static void add_symbol(struct recipe *recipe)
{
	const char *name = recipe_text(recipe, "name", ""),
		   *module = recipe_text(recipe, "module", "");
	uint64_t addr = recipe_number(recipe, "at", 0);

	recipe_define(recipe, name, addr);
	buffer_printf(&trace.kallsyms, "%0*llx T %s%s%s%s\n", (int)trace.word * 2,
		      (unsigned long long)addr, name, *module ? "\t[" : "", module,
		      *module ? "]" : "");
}

static void handle(struct recipe *recipe)
{
	vector_for_each(format, &trace.formats) {
		if (recipe_is(recipe, format->name))
			return add_event(recipe, format);
	}
	if (recipe_is(recipe, "trace")) {
		start_trace(recipe);
	} else if (recipe_is(recipe, "format")) {
		add_format(kept_text("system", "ftrace"), kept_text("name", ""),
			   recipe_number(recipe, "id", 100 + trace.formats.count),
			   recipe_text(recipe, "fields", ""), recipe_text(recipe, "print", "``"));
	} else if (recipe_is(recipe, "stack")) {
		add_stack(recipe);
	} else if (recipe_is(recipe, "page")) {
		struct cpu *cpu = named_cpu(recipe);

		close_page(cpu);
		cpu->lost = recipe_number(recipe, "lost", 0);
		cpu->follows_loss = cpu->lost || recipe_number(recipe, "uncounted", 0);
	} else if (recipe_is(recipe, "instance") && trace.instance_count < MOST_INSTANCES) {
		trace.instances[trace.instance_count++].name = kept_text("name", "");
	} else if (recipe_is(recipe, "symbol")) {
		add_symbol(recipe);
	} else if (recipe_is(recipe, "task")) {
		buffer_printf(&trace.tasks, "%d %s\n", (int)recipe_number(recipe, "tid", 0),
			      recipe_text(recipe, "name", ""));
	} else if (recipe_is(recipe, "string")) {
		buffer_printf(&trace.strings, "0x%llx : \"%s\"\n",
			      (unsigned long long)recipe_number(recipe, "at", 0),
			      recipe_text(recipe, "text", ""));
	} else if (recipe_is(recipe, "option") && recipe_text(recipe, "text", NULL)) {
		add_text_option(&trace.options, recipe_number(recipe, "id", 0),
				recipe_text(recipe, "text", ""));
	} else if (recipe_is(recipe, "option")) {
		add_option(&trace.options, recipe_number(recipe, "id", 0),
			   recipe_bytes(recipe, "data"));
	} else if (recipe_is(recipe, "latency")) {
		trace.latency = kept_text("text", "");
	} else {
		recipe_fail(recipe, "unknown keyword");
	}
}

static void pack_headers(struct packer *out)
{
	auto_buffer struct buffer page = { 0 };

	buffer_printf(&page,
		      "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
		      "\tfield: local_t commit;\toffset:8;\tsize:%zu;\tsigned:1;\n"
		      "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
		      "\tfield: char data;\toffset:%zu;\tsize:%zu;\tsigned:0;\n",
		      trace.word, 8 + trace.word, PAGE - 8 - trace.word);
	pack_text(out, "header_page");
	pack_sized(out, 8, &page);
	pack_text(out, "header_event");
	pack(out, 8, 0);
}

/* Each format but ftrace's own gets a system to itself. */
static void pack_formats(struct packer *out, bool are_own)
{
	size_t count = 0;

	vector_for_each(format, &trace.formats)
		count += text_equal(format->system, "ftrace") == are_own;
	pack(out, 4, count);
	vector_for_each(format, &trace.formats) {
		if (text_equal(format->system, "ftrace") != are_own)
			continue;
		if (!are_own) {
			pack_text(out, format->system);
			pack(out, 4, 1);
		}
		pack_sized(out, 8, &format->text);
	}
}

static void pack_part(struct packer *out, size_t part)
{
	if (part == 0)
		pack_headers(out);
	else if (part < 3)
		pack_formats(out, part == 1);
	else
		pack_sized(out, part == 5 ? 8 : 4,
			   part == 3 ? &trace.kallsyms :
			   part == 4 ? &trace.strings :
				       &trace.tasks);
}

static bool is_compressed(void)
{
	return trace.version > 6 && !text_equal(trace.compression, "none");
}

static void pack_compressed(struct packer *out, struct bytes plain)
{
	unsigned long size = 2 * plain.size + 64;
	auto_free uint8_t *packed = must_have(malloc(size));

	if (text_equal(trace.compression, "zlib"))
		compress2(packed, &size, plain.data, plain.size, Z_BEST_COMPRESSION);
	else
		size = ZSTD_compress(packed, size, plain.data, plain.size, 3);
	pack(out, 4, size);
	pack(out, 4, plain.size);
	pack_bytes(out, (struct bytes){ packed, size });
}

static void pack_pages(struct packer *out, struct bytes pages)
{
	size_t chunk = (size_t)PAGES_PER_CHUNK * PAGE;

	if (!is_compressed() || !pages.size)
		return pack_bytes(out, pages);
	pack(out, 4, (pages.size + chunk - 1) / chunk);
	for (size_t at = 0; at < pages.size; at += chunk)
		pack_compressed(out, bytes_slice(pages, at, MIN(chunk, pages.size - at)));
}

/* Writes the CPUs' pages to @out, and their places to @table. */
static void pack_cpus(struct packer *out, struct instance *instance, struct packer *table)
{
	for (size_t number = 0; number < trace.cpu_count; number++) {
		size_t start;

		close_page(&instance->cpus[number]);
		pack_padding(out, 0, PAGE);
		start = out->out.size;
		pack_pages(out, buffer_bytes(&instance->cpus[number].pages.out));
		if (trace.version > 6)
			pack(table, 4, number);
		pack(table, 8, start);
		pack(table, 8, out->out.size - start);
	}
}

static void write_version_6(struct packer *out)
{
	size_t pointers[MOST_INSTANCES] = { 0 };

	for (size_t part = 0; part < 6; part++)
		pack_part(out, part);
	pack(out, 4, trace.cpu_count);
	pack_text(out, "options  ");
	pack_bytes(out, buffer_bytes(&trace.options.out));
	for (size_t i = 1; i < trace.instance_count; i++) {
		pack(out, 2, 3);
		pack(out, 4, 8 + strlen(trace.instances[i].name) + 1);
		pointers[i] = out->out.size;
		pack(out, 8, 0);
		pack_text(out, trace.instances[i].name);
	}
	pack(out, 2, 0);
	if (trace.latency) {
		pack_text(out, "latency  ");
		return buffer_puts(&out->out, trace.latency);
	}
	for (size_t i = 0; i < trace.instance_count; i++) {
		struct packer table = new_packer();
		size_t table_at = out->out.size + sizeof("flyrecord");

		if (i)
			pack_at(out, pointers[i], 8, out->out.size);
		pack_text(out, "flyrecord");
		buffer_fill(&out->out, 0, 16 * trace.cpu_count);
		pack_cpus(out, &trace.instances[i], &table);
		memcpy(out->out.data + table_at, table.out.data, table.out.size);
	}
}

/* Returns its offset, for end_section(). */
static size_t begin_section(struct packer *out, uint64_t id)
{
	pack(out, 2, id);
	pack(out, 2, id && is_compressed());
	buffer_fill(&out->out, 0, 12);
	return out->out.size - 16;
}

static void end_section(struct packer *out, size_t start)
{
	pack_at(out, start + 8, 8, out->out.size - start - 16);
}

/* @link is where the offset of these options goes, and moves to where that of the next does. */
static void write_options(struct packer *out, size_t *link)
{
	size_t start = begin_section(out, 0);

	pack_at(out, *link, 8, start);
	pack_bytes(out, buffer_bytes(&trace.options.out));
	add_option(out, 0, (struct bytes){ (const uint8_t[8]){ 0 }, 8 });
	*link = out->out.size - 8;
	end_section(out, start);
	trace.options.out.size = 0;
}

static void write_instance(struct packer *out, struct instance *instance)
{
	uint64_t id = trace.latency ? 22 : 3;
	size_t start = begin_section(out, id);
	struct packer option = new_packer();

	pack(&option, 8, start);
	pack_text(&option, instance->name);
	pack_text(&option, "");
	if (trace.latency) {
		pack_pages(out,
			   (struct bytes){ (const uint8_t *)trace.latency, strlen(trace.latency) });
	} else {
		pack(&option, 4, PAGE);
		pack(&option, 4, trace.cpu_count);
		pack_cpus(out, instance, &option);
	}
	end_section(out, start);
	add_option(&trace.options, id, buffer_bytes(&option.out));
}

static void write_version_7(struct packer *out)
{
	size_t link;

	pack_text(out, trace.compression);
	pack_text(out, "1");
	link = out->out.size;
	pack(out, 8, 0);
	for (size_t part = 0; part < 6; part++) {
		struct packer contents = new_packer();
		size_t start = begin_section(out, 16 + part);

		pack_part(&contents, part);
		(is_compressed() ? pack_compressed : pack_bytes)(out, buffer_bytes(&contents.out));
		end_section(out, start);
		pack(&trace.options, 2, 16 + part);
		pack(&trace.options, 4, 8);
		pack(&trace.options, 8, start);
	}
	pack(&trace.options, 2, 8);
	pack(&trace.options, 4, 4);
	pack(&trace.options, 4, trace.cpu_count);
	write_options(out, &link);
	for (size_t i = 0; i < trace.instance_count; i++)
		write_instance(out, &trace.instances[i]);
	write_options(out, &link);
}

int main(int argc, char **argv)
{
	auto_buffer struct buffer form = { 0 };
	struct packer out;

	if (argc < 2) {
		fputs("usage: mktrace OUTPUT [FORMAT_FIELD]... <RECIPE\n", stderr);
		return 2;
	}
	buffer_puts(&form, "trace");
	for (int i = 2; i < argc; i++)
		buffer_printf(&form, " %s", argv[i]);
	trace.recipe.handle = handle;
	recipe_run(&trace.recipe, buffer_string(&form));
	recipe_run_file(&trace.recipe, "-");
	out = new_packer();
	buffer_printf(&out.out, "\027\010Dtracing%d%c%c%c", (int)trace.version, 0,
		      (int)trace.big_endian, (int)trace.word);
	pack(&out, 4, PAGE);
	(trace.version > 6 ? write_version_7 : write_version_6)(&out);
	write_file(argv[1], buffer_bytes(&out.out));
	return 0;
}
