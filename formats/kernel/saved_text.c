#include "formats/kernel/saved_text.h"

#include "formats/base/keyed_sort.h"
#include "formats/base/text.h"

#define MOST_FIELDS 8

struct line {
	char *fields[MOST_FIELDS];
	size_t count;
};

/* These files are ASCII, so whatever else an editor put in can only be a kind of space. */
static char as_ascii(unsigned int character)
{
	return character && character < 0x7f ? (char)character : ' ';
}

static void put_as_ascii(struct buffer *out, struct bytes bytes)
{
	bool big_endian = bytes_start_with(bytes, "\xfe\xff", 2) ||
			  (bytes.size > 2 && !bytes.data[0] && bytes.data[1] && !bytes.data[2]);
	bool is_wide = big_endian || bytes_start_with(bytes, "\xff\xfe", 2) ||
		       (bytes.size > 3 && bytes.data[0] && !bytes.data[1] && !bytes.data[3]);
	size_t count = bytes.size >> is_wide;
	char *text;

	if (!buffer_reserve(out, count + 1))
		return;
	text = out->data + out->size;
	for (size_t i = 0; i < count; i++)
		text[i] = as_ascii(is_wide ? load_u16(bytes.data + 2 * i, big_endian) :
					     bytes.data[i]);
	out->size += count;
}

static bool ends_line(char c)
{
	return !c || c == '\n' || c == '\r';
}

/* Cuts the line at @at into fields, and returns the next line. */
static char *split_line(char *at, struct line *line)
{
	size_t ending;

	for (line->count = 0; !ends_line(*at);) {
		if (*at <= ' ') {
			*at++ = 0;
			continue;
		}
		if (line->count < MOST_FIELDS)
			line->fields[line->count++] = at;
		while (*at > ' ')
			at++;
	}
	ending = at[0] == '\r' && at[1] == '\n' ? 2 : at[0] != 0;
	*at = 0;
	return at + ending;
}

static bool read_address(const char *text, uint64_t *addr)
{
	if (text[0] == '0' && (text[1] | 0x20) == 'x')
		text += 2;
	return strlen(text) >= 4 && text_to_u64(text, 16, addr);
}

static const char *module_name(char *name)
{
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

static bool read_symbol(struct line *line, struct saved_entry *entry)
{
	char *module = line->count > 3 ? line->fields[3] : NULL;

	if (line->count < 3 || line->count > 4 || line->fields[1][1] ||
	    !read_address(line->fields[0], &entry->addr))
		return false;
	entry->type = line->fields[1][0];
	entry->name = line->fields[2];
	if (!module)
		return true;
	if (module[0] != '[' || !text_ends_with(module, "]"))
		return false;
	module[strlen(module) - 1] = 0;
	entry->module = module_name(module + 1);
	return true;
}

static bool read_module(struct line *line, struct saved_entry *entry)
{
	if (line->count < 6 || !text_to_u64(line->fields[1], 10, &entry->size) ||
	    !read_address(line->fields[5], &entry->addr))
		return false;
	entry->module = module_name(line->fields[0]);
	return true;
}

/* …/MODULE/sections/SECTION:ADDRESS, perhaps with a space before the address. */
static bool read_grep_line(struct line *line, struct saved_entry *entry)
{
	char *path = line->fields[0], *middle = strstr(path, "/sections/");
	char *colon = middle ? strrchr(middle, ':') : NULL;

	if (!colon || !read_address(line->count > 1 ? line->fields[1] : colon + 1, &entry->addr))
		return false;
	*middle = *colon = 0;
	entry->module = module_name(path + (text_basename(path) - path));
	entry->name = middle + strlen("/sections/");
	return true;
}

static bool read_section(struct line *line, struct saved_entry *entry)
{
	if (line->count < 3)
		return read_grep_line(line, entry);
	if (line->fields[2][0] != '0' || !read_address(line->fields[2], &entry->addr))
		return false;
	entry->module = module_name(line->fields[0]);
	entry->name = line->fields[1];
	return true;
}

static const struct {
	bool (*read)(struct line *line, struct saved_entry *entry);
	const char *shape, *command;
} formats[] = {
	[FORMAT_KALLSYMS] = { read_symbol, "ADDRESS TYPE NAME", "cat /proc/kallsyms" },
	[FORMAT_MODULES] = { read_module, "MODULE SIZE USES USERS STATE ADDRESS",
			     "cat /proc/modules" },
	[FORMAT_SECTIONS] = { read_section, "MODULE SECTION 0xADDRESS",
			      "grep -r . /sys/module/*/sections" },
};

static struct pp_error *read_entries(struct saved_text *saved, enum saved_format format)
{
	size_t number = 0, skipped = 0, first_skipped = 0;
	struct line line;

	for (char *at = saved->text.data; *at;) {
		struct saved_entry entry = { .module = "", .name = "" };

		at = split_line(at, &line);
		number++;
		if (!line.count || line.fields[0][0] == '#')
			continue;
		if (!formats[format].read(&line, &entry)) {
			first_skipped = skipped++ ? first_skipped : number;
			continue;
		}
		if (skipped && saved->entries.count) {
			saved->first_damaged_line = saved->first_damaged_line ?: first_skipped;
			saved->damaged_lines += skipped;
		}
		skipped = 0;
		TRY(vector_push(&saved->entries, entry));
	}
	return NULL;
}

struct pp_error *saved_text_parse(struct bytes bytes, enum saved_format format,
				  const char *file_name, struct saved_text *out)
{
	*out = (struct saved_text){ 0 };
	put_as_ascii(&out->text, bytes);
	buffer_putc(&out->text, 0);
	TRY(buffer_check(&out->text));
	TRY(read_entries(out, format));
	if (!out->entries.count)
		return error_new(PP_ECORRUPT,
				 "%s: no line reads \"%s\"; on the target, as root, save the "
				 "output of `%s`",
				 file_name, formats[format].shape, formats[format].command);
	TRY(vector_sort_by(&out->entries, addr));
	if (!vector_last(&out->entries)->addr)
		return error_new(PP_EUNSUPPORTED,
				 "%s: every address is 0, because kptr_restrict hid them; on the "
				 "target, as root, run `sysctl kernel.kptr_restrict=1; %s`",
				 file_name, formats[format].command);
	return NULL;
}

void saved_text_deinit(struct saved_text *saved)
{
	vector_deinit(&saved->entries);
	buffer_deinit(&saved->text);
}

bool saved_text_symbol(const struct saved_text *kallsyms, const char *name, uint64_t *addr)
{
	vector_for_each(entry, &kallsyms->entries) {
		if (!entry->module[0] && text_equal(entry->name, name)) {
			*addr = entry->addr;
			return true;
		}
	}
	return false;
}
