#include "analyzer/locate/roots/file_facts.h"

#include "analyzer/architectures.h"
#include "analyzer/image/image.h"
#include "analyzer/locate/roots/file_key.h"
#include "formats/boot/boot_image.h"
#include "formats/boot/wrappers.h"
#include "formats/compress/decompress.h"
#include "formats/dwarf/shared_file.h"
#include "formats/dwarf/split_file.h"
#include "formats/elf/elf_table.h"
#include "formats/kernel/module_info.h"

#define LONGEST_SNIFF ((size_t)1 << 20)

struct pp_error *file_kind_inside(struct bytes contents, enum file_kind *out)
{
	struct bytes input = { contents.data, MIN(contents.size, LONGEST_SNIFF) };
	enum compression compression = compression_of(contents);
	auto_free uint8_t *head = NULL;
	struct decompressor *decompressor;
	bool going = true;
	size_t size = 0;

	*out = file_kind_of(contents);
	if (compression == COMPRESSION_NONE)
		return NULL;
	head = malloc(FILE_HEAD_SIZE);
	if (!head)
		return error_no_memory();
	TRY(decompressor_create(compression, 1, &decompressor));
	for (size_t got; going && input.size && size < FILE_HEAD_SIZE; size += got)
		going = succeeded(decompressor_read(decompressor, &input, head + size,
						    FILE_HEAD_SIZE - size, &got));
	decompressor_destroy(decompressor);
	if (size)
		*out = file_kind_of((struct bytes){ head, size });
	else if (!going && *out != FILE_ARCHIVE)
		*out = FILE_UNEXPANDABLE;
	return NULL;
}

static struct pp_error *rebuild(const struct root_file *file, struct bytes contents,
				enum file_kind kind, struct elf_file **out)
{
	struct blob rebuilt;
	struct pp_error *error = vmlinux_rebuild(contents, &rebuilt);

	if (error && error->code == PP_ENOTFOUND && kind == FILE_OTHER) {
		error_free(error);
		error = error_new(PP_EUNSUPPORTED, "%s", why_not_an_image(kind));
	}
	if (error)
		return error_wrap(error, "%s", file->name);
	return elf_file_from_blob(&rebuilt, file->name, out);
}

/* A kernel may have no header at all, but not every file of a directory is searched for one. */
static bool may_be_kernel(const struct root_file *file)
{
	struct file_key key = file_key_of(file->path);

	return file->root->kind == ROOT_FILES || text_equal(key.text, KEY_BOOT_IMAGE) ||
	       text_equal(key.text, KEY_VMLINUX);
}

static bool needs_rebuilding(const struct root_file *file, const struct elf_file *elf)
{
	if (elf_file_is_kernel(elf))
		return !elf_section_by_type(elf, SHT_SYMTAB);
	return elf->type == ET_EXEC && elf_may_wrap_kernel(elf->machine) && may_be_kernel(file);
}

static struct pp_error *read_elf(const struct root_file *file, const char *temp_dir,
				 struct elf_file **out)
{
	auto_blob struct blob contents = { 0 };
	struct elf_file *stripped;
	struct pp_error *error;
	enum file_kind kind;

	TRY(root_read(file, temp_dir, &contents));
	TRY(file_kind_inside(contents.bytes, &kind));
	if (kind == FILE_BOOT_IMAGE || (kind == FILE_OTHER && may_be_kernel(file)))
		return rebuild(file, contents.bytes, kind, out);
	if (kind != FILE_ELF)
		return error_new(PP_EUNSUPPORTED, "%s: %s", file->name, why_not_an_image(kind));
	error = blob_decompress(&contents, temp_dir, NULL);
	if (error)
		return error_wrap(error, "%s", file->name);
	TRY(elf_file_from_blob(&contents, file->name, out));
	if (!needs_rebuilding(file, *out))
		return NULL;
	/* Even if its kallsyms cannot be read, a stripped vmlinux has its code to give. */
	stripped = take(*out);
	error = rebuild(file, stripped->contents.bytes, kind, out);
	if (error && error->code != PP_ENOMEM) {
		error_free(take(error));
		*out = take(stripped);
	}
	elf_file_close(stripped);
	return error;
}

/* The first word of a .modinfo field. */
static const char *module_field(const struct elf_file *elf, const char *key, struct arena *arena)
{
	const char *value = module_info(elf, key);

	return value && value[0] ? arena_strndup(arena, value, strcspn(value, " ")) : NULL;
}

static void read_debuglink(const struct elf_file *elf, struct file_facts *facts,
			   struct arena *arena)
{
	const struct elf_section *section = elf_section_by_name(elf, ".gnu_debuglink");
	const char *name = section ? bytes_string(section->data, 0) : NULL;
	uint64_t crc_offset = name ? align_up(strlen(name) + 1, 4) : 0;

	if (name && bytes_hold(section->data, crc_offset, 4)) {
		facts->debuglink = arena_strdup(arena, text_basename(name));
		facts->debuglink_crc = load_u32(section->data.data + crc_offset, elf->big_endian);
	}
}

/* Nothing refers to the local symbols in .modinfo, so any stripping of symbols takes them. */
static bool has_modinfo_symbol(struct elf_file *elf)
{
	struct elf_table symbols = elf_table_open(elf, elf_section_by_type(elf, SHT_SYMTAB));
	const struct elf_section *modinfo = elf_section_by_name(elf, ".modinfo");
	struct elf_symbol symbol;

	for (size_t i = 0; modinfo && elf_symbol_read(&symbols, i, &symbol); i++) {
		if (symbol.section == modinfo && symbol.type == STT_OBJECT &&
		    symbol.binding == STB_LOCAL)
			return true;
	}
	return false;
}

static void describe(struct elf_file *elf, struct file_facts *facts, struct arena *arena)
{
	*facts = (struct file_facts){
		.build_id = dwarf_id_of_shared(elf),
		.arch = arch_by_elf(elf->machine, elf->word_size),
		.big_endian = elf->big_endian,
		.is_relocatable = elf->type == ET_REL,
		.looks_like_kernel = elf_file_is_kernel(elf),
		.has_code = elf_file_has_code(elf),
		.has_symbols = elf_section_by_type(elf, SHT_SYMTAB),
		.is_rebuilt = vmlinux_is_rebuilt(elf) || vmlinux_is_unplaced(elf),
		.has_dwarf = elf_file_has_dwarf(elf),
		.is_split_dwarf = elf_file_is_split_dwarf(elf),
		.open = elf,
	};
	if (facts->is_relocatable) {
		facts->module_name = module_field(elf, "name", arena);
		facts->release = module_field(elf, "vermagic", arena);
		facts->has_every_symbol = has_modinfo_symbol(elf);
	}
	read_debuglink(elf, facts, arena);
}

struct pp_error *file_examine(struct root_file *file, const char *temp_dir)
{
	struct arena *arena = &file->root->arena;
	struct file_facts *facts;
	struct elf_file *elf = NULL;
	struct pp_error *error;

	if (file->facts)
		return NULL;
	facts = arena_new(arena, struct file_facts);
	if (!facts)
		return error_no_memory();
	error = read_elf(file, temp_dir, &elf);
	if (error) {
		const char *cause = error->message;

		if (error->code == PP_ENOMEM)
			return error;
		if (text_starts_with(cause, file->name))
			cause += strlen(file->name);
		facts->problem = arena_strdup(arena, cause + strspn(cause, ": "));
		error_free(error);
		if (!facts->problem)
			return error_no_memory();
	} else {
		describe(elf, facts, arena);
	}
	file->facts = facts;
	return NULL;
}

struct pp_error *file_open_elf(struct root_file *file, const char *temp_dir, struct elf_file **out)
{
	*out = file->facts ? take(file->facts->open) : NULL;
	return *out ? NULL : read_elf(file, temp_dir, out);
}

void file_close_examined(struct root_file *file)
{
	if (file->facts)
		elf_file_close(take(file->facts->open));
}
