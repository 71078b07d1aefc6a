#include "analyzer/probe/target/program.h"

#include <inttypes.h>

#include "analyzer/code/code_flow.h"
#include "analyzer/probe/target/target.h"
#include "formats/elf/elf_table.h"
#include "formats/kernel/kprobe_syntax.h"

#define LONGEST_GROUP_STEM 48

/* What follows @root in @path, with its slash; or NULL. */
static const char *path_under(const char *root, const char *path)
{
	size_t length = strlen(root);

	while (length && root[length - 1] == '/')
		length--;
	return !strncmp(path, root, length) && path[length] == '/' ? path + length : NULL;
}

static struct pp_error *find_image(struct probe_target *target, const struct inputs *inputs,
				   struct image **out)
{
	const char *given = target->options->program;
	const char *path = inputs->symfs ? path_under(inputs->symfs, given) ?: given : given;
	struct locator *locator = target->files.locator;
	struct object *object;

	target->program_path = target->options->program_path ?: path;
	if (!inputs->symfs || path[0] != '/')
		return locator_open_path(locator, given, out);
	TRY(object_intern(&target->files.objects, OBJECT_FILE, path, NULL, &object));
	TRY(locator_image(locator, object, out));
	if (*out)
		return NULL;
	return error_new(PP_ENOTFOUND,
			 "%s: is no program under --symfs; give the path that it has on the target",
			 path);
}

static struct pp_error *check_image(const struct image *image, const char *name)
{
	if (image->file->type == ET_REL || elf_file_is_kernel(image->file))
		return error_new(
			PP_EUSAGE,
			"%s: is no program or library; give a kernel with -k, and a module with -m",
			name);
	if (!elf_file_has_code(image->file))
		return error_new(
			PP_EUNSUPPORTED,
			"%s: is a debug file, which does not say where the program has its code; "
			"give the program with -x, and this file with --images",
			name);
	return NULL;
}

static struct pp_error *check_path(struct probe_target *target)
{
	const char *path = target->program_path;

	for (const char *c = path; *c; c++) {
		if ((uint8_t)*c <= ' ' || *c == '#' || (uint8_t)*c == 0xa0)
			return error_new(
				PP_EUSAGE,
				"%s: uprobe_events takes no path with a blank or # in it; make a link "
				"to the file on the target, and give that with --target-path",
				path);
	}
	/* The kernel takes a place with no slash for a kprobe's. */
	if (!strchr(path, '/'))
		target->program_path = probe_text(target, "./%s", path);
	if (path[0] != '/')
		note(target->warnings,
		     "%s is relative to the directory in which the probes are added; "
		     "give its path on the target with --target-path",
		     target->program_path);
	return NULL;
}

struct pp_error *program_open(struct probe_target *target, const struct inputs *inputs)
{
	const char *name = text_basename(target->options->program);
	struct image *image;

	if (inputs->vmlinux || inputs->kallsyms)
		detail(target->warnings, "uprobes do not depend on the kernel, so it is not read");
	TRY(find_image(target, inputs, &image));
	TRY(check_image(image, name));
	TRY(check_path(target));
	TRY(probe_image_of_program(target, image, name, &target->program));
	target->rules = target->program->rules;
	target->features &= ~(unsigned int)KPROBE_SYMBOL_TYPE;
	if (image->arch->word_size < 8)
		note(target->warnings,
		     "%s is a 32-bit program: under a 64-bit kernel, an argument that is behind "
		     "a pointer in memory is read wrongly",
		     name);
	return probe_target_check(target);
}

const char *program_default_group(struct probe_target *target)
{
	const char *name = text_basename(target->program_path);
	size_t length =
		strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");

	return probe_text(target, "probe_%.*s", (int)MIN(length, LONGEST_GROUP_STEM), name);
}

static bool loads_code(const struct elf_segment *segment)
{
	return segment->type == PT_LOAD && (segment->flags & PF_X);
}

struct kernel_place program_place_of_code(struct probe_image *program, uint64_t link_addr)
{
	vector_for_each(segment, &program->image->file->segments) {
		if (loads_code(segment) && link_addr - segment->link_addr < segment->file_size)
			return (struct kernel_place){ program->target->program_path,
						      link_addr - segment->link_addr +
							      segment->file_offset };
	}
	return (struct kernel_place){ .refusal = "in code that is not loaded from the file" };
}

static bool is_library(const struct elf_file *file)
{
	vector_for_each(segment, &file->segments) {
		if (segment->type == PT_INTERP)
			return strstr(text_basename(file->name), ".so");
	}
	return file->type == ET_DYN;
}

/* "@+OFFSET" is meant for this, but most kernels since 4.20 add that offset twice. */
struct pp_error *program_put_variable(struct buffer *out, struct probe_image *program,
				      uint64_t site, uint64_t link_addr)
{
	const struct symbol *symbol = symtab_function_at(program->data_symbols, link_addr);
	const struct elf_file *file = program->image->file;

	if (file->type == ET_EXEC) {
		buffer_printf(out, "@0x%" PRIx64, link_addr);
		return NULL;
	}
	if (!site || !program->rules->program_counter)
		return error_new(
			PP_EUNSUPPORTED,
			"moves with the program, and %s has no register to count from; link the program with -no-pie",
			site ? "a uprobe on this architecture" : "a return probe");
	if (symbol && symbol->binding != STB_LOCAL && is_library(file))
		return error_new(
			PP_EUNSUPPORTED,
			"is exported, so a program may use its own copy and leave the library's stale; probe that program, or a register that holds the value");
	buffer_printf(out, "%+" PRId64 "(%s)", (int64_t)(link_addr - site),
		      program->rules->program_counter);
	return NULL;
}

const char *program_why_no_probe(struct probe_image *program, uint64_t link_addr)
{
	const struct probe_rules *rules = program->rules;
	const struct symbol *function = symtab_function_at(&program->image->symbols, link_addr);
	struct code code;

	if (!function || !image_code(program->image, link_addr, &code))
		return NULL;
	if (function->addr > code.start) {
		code.bytes = bytes_from(code.bytes, function->addr - code.start);
		code.start = function->addr;
	}
	return (rules->why_no_uprobe ?: rules->why_not_steppable)(&code);
}

const char *program_why_no_return_probe(const struct probe_image *program)
{
	return program->image->go_table ?
		       "in a Go program, which a return probe crashes when its stack moves; probe the lines that return" :
		       NULL;
}

bool program_has_resolver_at(const struct probe_image *program, uint64_t link_addr)
{
	struct elf_file *file = program->image->symbol_file;
	struct elf_table table =
		elf_table_open(file, elf_section_by_type(file, SHT_SYMTAB) ?:
					     elf_section_by_type(file, SHT_DYNSYM));
	struct elf_symbol entry;

	for (size_t i = 1; elf_symbol_read(&table, i, &entry); i++) {
		if (entry.type == STT_GNU_IFUNC && entry.link_addr == link_addr)
			return true;
	}
	return false;
}

struct pp_error *program_prologue_end(struct probe_image *program, uint64_t entry,
				      Dwarf_Die *function, uint64_t *out)
{
	const struct symbol *symbol = symtab_function_at(&program->image->symbols, entry);
	cleanup(line_program_deinit) struct line_program lines = { 0 };
	cleanup(code_flow_deinit) struct code_flow flow = { 0 };
	uint64_t end = UINT64_MAX;
	Dwarf_Die root;

	*out = 0;
	TRY(probe_image_unit_at(program, entry, &root));
	if (!symbol || !root.addr)
		return NULL;
	TRY(line_program_open(&lines, program->dwarf, &root));
	for (struct line_row row; line_program_next(&lines, &row);) {
		if (row.addr > entry && row.is_statement)
			end = MIN(end, row.addr);
	}
	TRY(code_flow_read(&flow, program->image, symbol, function));
	vector_for_each(step, &flow.steps) {
		if (step->addr > entry && step->is_joined)
			break;
		if (step->addr == end)
			*out = end;
		if (step->addr >= end || step->may_leave)
			break;
	}
	return NULL;
}
