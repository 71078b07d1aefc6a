#include "formats/kernel/saved_text.h"

#include <inttypes.h>

#include "formats/base/keyed_sort.h"
#include "formats/io/saved_lines.h"

#define MOST_FIELDS 8
#define SHORT_LINE 36 /* of a 64-bit kallsyms */
/* It starts as an entry does and is none, so it counts as damage wherever it stands. */
#define LOST_LINE "0000 ?\n"

struct line {
	char *fields[MOST_FIELDS];
	size_t count;
	struct saved_line saved;
	const char *address; /* the field that gave it */
};

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

/* The last of @most fields is all the rest of @text. */
static void split_line(char *text, size_t most, struct line *line)
{
	for (line->count = 0; line->count < most;) {
		while (is_blank(*text))
			*text++ = 0;
		if (!*text)
			return;
		line->fields[line->count++] = text;
		while ((uint8_t)*text > ' ' || (*text && !is_blank(*text)))
			text++;
	}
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
	line->address = line->fields[5];
	entry->module = module_name(line->fields[0]);
	return true;
}

/* …/MODULE/sections/SECTION:ADDRESS, perhaps with a space before the address. */
static bool read_grep_line(struct line *line, struct saved_entry *entry)
{
	char *path = line->fields[0], *middle = strstr(path, "/sections/");
	char *colon = middle ? strrchr(middle, ':') : NULL;

	if (!colon)
		return false;
	line->address = line->count > 1 ? line->fields[1] : colon + 1;
	if (!read_address(line->address, &entry->addr))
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
	line->address = line->fields[2];
	entry->name = line->fields[1];
	return true;
}

static bool read_jit_code(struct line *line, struct saved_entry *entry)
{
	entry->name = line->count > 2 ? line->fields[2] : "";
	return line->count > 1 && text_to_u64(line->fields[0], 16, &entry->addr) &&
	       text_to_u64(line->fields[1], 16, &entry->size) &&
	       entry->size <= UINT64_MAX - entry->addr;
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
	[FORMAT_JIT_MAP] = { read_jit_code },
};

/* People drop the last newline, so an entry without one is taken if it shows that it is whole. */
static bool is_whole(const struct saved_text *saved, enum saved_format format,
		     const struct line *line, const struct saved_entry *entry)
{
	if (line->saved.ending || format == FORMAT_JIT_MAP)
		return line->saved.ending;
	if (format == FORMAT_KALLSYMS)
		return entry->module[0] || !saved_entry_is_code(entry) ||
		       text_equal(entry->name, "_etext") || text_equal(entry->name, "_einittext");
	if (strlen(line->address) == strlen("0x") + 16)
		return true;
	/* An address that lacks a digit is far below any other. */
	return saved->entries.count ?
		       entry->addr > vector_last(&saved->entries)->addr / 8 :
		       strlen(line->address) == strlen("0x") + 8 && entry->addr != UINT32_MAX;
}

/* Tells what is left of an entry from a prompt or a command. */
static bool was_entry(const struct line *line, enum saved_format format)
{
	const char *first = line->fields[0];
	size_t digits = strspn(first, "0123456789abcdefABCDEFx");

	if (!first[digits] && (digits >= 4 || !line->saved.ending) && strpbrk(first, "0123456789f"))
		return true;
	return !line->saved.ending && (format == FORMAT_MODULES || format == FORMAT_SECTIONS) &&
	       !strpbrk(line->fields[line->count - 1], "#$%>");
}

static void add_damage(struct saved_text *saved, size_t first_line, size_t count)
{
	saved->first_damaged_line = saved->first_damaged_line ?: first_line;
	saved->damaged_lines += count;
	if (saved->entries.count)
		vector_last(&saved->entries)->has_unknown_end = true;
}

/* A module lists the assembler's labels too. They lie inside functions, and must not end them. */
static bool is_module_label(const struct saved_entry *entry)
{
	const char *name = entry->name;

	return entry->module[0] &&
	       (name[0] == '$' || text_starts_with(name, ".L") || text_starts_with(name, "L0\1"));
}

static struct pp_error *read_entries(struct saved_text *saved, enum saved_format format)
{
	const char *end = saved->text.data + saved->text.size - 1;
	bool has_newlines = memchr(saved->text.data, '\n', saved->text.size);
	size_t number = 1, skipped = 0, first_skipped = 0;
	struct line line = { 0 };

	/* Room that is never used takes no memory, and growing would copy megabytes. */
	TRY(vector_reserve(&saved->entries, saved->text.size / SHORT_LINE));
	for (char *at = saved->text.data; at < end;
	     number += line.saved.ending == '\n' || !has_newlines) {
		struct saved_entry entry = { .module = "", .name = "" };
		bool is_entry;

		at = saved_line_take(at, end, format == FORMAT_JIT_MAP ? ANY_BYTES : ASCII_ONLY,
				     &line.saved);
		split_line(line.saved.text, format == FORMAT_JIT_MAP ? 3 : MOST_FIELDS, &line);
		if (!line.saved.has_nul && (!line.count || line.fields[0][0] == '#'))
			continue;
		is_entry = !line.saved.has_nul && formats[format].read(&line, &entry);
		if (is_entry && is_whole(saved, format, &line, &entry)) {
			if (skipped && saved->entries.count)
				add_damage(saved, first_skipped, skipped);
			skipped = 0;
			if (format != FORMAT_KALLSYMS || !is_module_label(&entry))
				TRY(vector_push(&saved->entries, entry));
		} else if (is_entry || line.saved.has_nul || was_entry(&line, format)) {
			add_damage(saved, number, 1);
			saved->ends_inside_line = !line.saved.ending;
		} else if (line.saved.ending != '\r' ||
			   !has_newlines) { /* else a pager's wiped prompt */
			first_skipped = skipped++ ? first_skipped : number;
		}
	}
	if (skipped && !saved->entries.count)
		add_damage(saved, first_skipped, skipped);
	return NULL;
}

/* The kernel lists a module's symbols in no order, so a lost one may lie inside any other. */
static void spread_doubt(struct saved_text *saved)
{
	struct saved_entry *entries = saved->entries.items;
	bool follows_damage = false;

	for (size_t first = 0, end; first < saved->entries.count; first = end) {
		bool is_damaged = follows_damage, is_sorted = true;

		for (end = first; end < saved->entries.count &&
				  text_equal(entries[end].module, entries[first].module);
		     end++) {
			is_damaged |= entries[end].has_unknown_end;
			is_sorted &= end == first || entries[end - 1].addr <= entries[end].addr;
		}
		follows_damage = entries[end - 1].has_unknown_end;
		for (size_t i = first; is_damaged && !is_sorted && i < end; i++)
			entries[i].has_unknown_end = true;
	}
}

void saved_text_doubt_last_module(struct saved_text *kallsyms)
{
	if (!kallsyms->last_module)
		return;
	kallsyms->is_cut_among_modules = true;
	vector_for_each(entry, &kallsyms->entries)
		entry->has_unknown_end |= text_equal(entry->module, kallsyms->last_module);
}

/* These follow all the modules, and are listed newest first. */
static bool is_generated_code(const char *module)
{
	return text_equal(module, "bpf") || text_starts_with(module, "__builtin__");
}

/* A kernel that lists a module's variables lists __this_module, after all its local symbols. */
static void check_last_module(struct saved_text *saved)
{
	const struct saved_entry *entries = saved->entries.items;
	const char *module = vector_last(&saved->entries)->module;
	bool is_sorted = true, has_own = false, others_have = false;

	if (!module[0] || is_generated_code(module))
		return;
	for (size_t i = saved->entries.count; i-- && !others_have;) {
		bool is_own = text_equal(entries[i].module, module);

		if (text_equal(entries[i].name, "__this_module") && entries[i].module[0])
			*(is_own ? &has_own : &others_have) = true;
		if (is_own && i && text_equal(entries[i - 1].module, module))
			is_sorted &= entries[i - 1].addr <= entries[i].addr;
	}
	saved->last_module = is_sorted ? NULL : module;
	if (others_have && !has_own)
		saved_text_doubt_last_module(saved);
}

/* A cut at the end of a line shows only in a range of code that starts and never ends. */
static void check_range(struct saved_text *saved, const char *start, const char *end)
{
	struct saved_entry *last = NULL;
	uint64_t addr;

	if (!saved_text_symbol(saved, start, &addr) || saved_text_symbol(saved, end, &addr))
		return;
	vector_for_each(entry, &saved->entries)
		last = entry->module[0] ? last : entry;
	if (last)
		last->has_unknown_end = true;
	saved->lost_marker = saved->lost_marker ?: end;
}

struct pp_error *saved_text_parse(struct bytes bytes, enum saved_format format,
				  const char *file_name, struct saved_text *out)
{
	*out = (struct saved_text){ 0 };
	TRY(saved_lines_decode(&out->text, bytes, file_name));
	buffer_putc(&out->text, 0);
	TRY(buffer_check(&out->text));
	TRY(read_entries(out, format));
	if (format == FORMAT_JIT_MAP)
		return NULL;
	if (!out->entries.count)
		return error_new(
			PP_ECORRUPT,
			"%s: %s \"%s\"; on the target, as root, save the output of `%s`", file_name,
			out->ends_inside_line ? "it is cut short, and no whole line reads" :
						"no line reads",
			formats[format].shape, formats[format].command);
	if (format == FORMAT_KALLSYMS && out->damaged_lines)
		spread_doubt(out);
	if (format == FORMAT_KALLSYMS)
		check_last_module(out);
	TRY(vector_sort_by(&out->entries, addr));
	if (format == FORMAT_KALLSYMS) {
		check_range(out, "_stext", "_etext");
		check_range(out, "_sinittext", "_einittext");
	}
	if (!vector_last(&out->entries)->addr)
		return error_new(PP_EUNSUPPORTED,
				 "%s: every address is 0, because kptr_restrict hid them; on the "
				 "target, as root, run `sysctl kernel.kptr_restrict=1; %s`",
				 file_name, formats[format].command);
	return NULL;
}

void saved_text_warn_of_last_module(const struct saved_text *kallsyms, const char *file_name,
				    struct warnings *warnings)
{
	warn(warnings,
	     "%s: seems to be cut short among the symbols of [%s], so it names none of that module's code; copy the whole file",
	     file_name, kallsyms->last_module);
}

void saved_text_warn(const struct saved_text *saved, const char *file_name,
		     struct warnings *warnings)
{
	if (saved->damaged_lines > saved->ends_inside_line)
		warn(warnings,
		     "%s: line %zu cannot be read (%zu in all), so the code near what it held stays unnamed; copy the file again, unchanged",
		     file_name, saved->first_damaged_line, saved->damaged_lines);
	if (saved->lost_marker)
		warn(warnings,
		     "%s: is cut short before %s, so the code from its last symbol on stays unnamed; copy the whole file",
		     file_name, saved->lost_marker);
	else if (saved->is_cut_among_modules && !saved->ends_inside_line)
		saved_text_warn_of_last_module(saved, file_name, warnings);
	else if (saved->ends_inside_line)
		warn(warnings,
		     "%s: its last line has no newline and may be cut short, so it is not used; copy the whole file once it is written",
		     file_name);
}

static void put_entry(const struct saved_text *saved, enum saved_format format,
		      const struct saved_entry *entry, struct buffer *out)
{
	if (format == FORMAT_KALLSYMS)
		buffer_printf(out, "%016" PRIx64 " %c %s", entry->addr, entry->type, entry->name);
	else if (format == FORMAT_MODULES)
		buffer_printf(out, "%s %" PRIu64 " 0 - Live 0x%016" PRIx64, entry->module,
			      entry->size, entry->addr);
	else if (format == FORMAT_SECTIONS)
		buffer_printf(out, "%s %s 0x%016" PRIx64, entry->module, entry->name, entry->addr);
	else
		buffer_printf(out, "%" PRIx64 " %" PRIx64 " %s", entry->addr, entry->size,
			      entry->name);
	if (format == FORMAT_KALLSYMS && entry->module[0])
		buffer_printf(out, "\t[%s]", entry->module);
	buffer_puts(out, entry->has_unknown_end && saved->damaged_lines ? "\n" LOST_LINE : "\n");
}

/* The last module stays last and out of order, so that the copy is judged as its source is. */
void saved_text_put(const struct saved_text *saved, enum saved_format format, struct buffer *out)
{
	const struct saved_entry *entries = saved->entries.items;

	vector_for_each(entry, &saved->entries) {
		if (!saved->last_module || !text_equal(entry->module, saved->last_module))
			put_entry(saved, format, entry, out);
	}
	for (size_t end = saved->entries.count, first; saved->last_module && end; end = first) {
		for (first = end; first && entries[first - 1].addr == entries[end - 1].addr;)
			first--;
		for (size_t i = first; i < end; i++) {
			if (text_equal(entries[i].module, saved->last_module))
				put_entry(saved, format, &entries[i], out);
		}
	}
}

void saved_text_deinit(struct saved_text *saved)
{
	vector_deinit(&saved->entries);
	buffer_deinit(&saved->text);
}

bool saved_text_symbol(const struct saved_text *kallsyms, const char *name, uint64_t *addr)
{
	vector_for_each(entry, &kallsyms->entries) {
		/* One character is too few: half of the names may start with "__pfx_". */
		if (entry->name[0] == name[0] && (!name[0] || entry->name[1] == name[1]) &&
		    !entry->module[0] && text_equal(entry->name, name)) {
			*addr = entry->addr;
			return true;
		}
	}
	return false;
}
