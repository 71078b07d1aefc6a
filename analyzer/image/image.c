#include "analyzer/image/image.h"

#include "analyzer/architectures.h"
#include "analyzer/image/go_program.h"
#include "analyzer/image/jit_code.h"
#include "analyzer/image/plt_symbols.h"
#include "analyzer/image/symbol_extents.h"
#include "analyzer/image/unwind_tables.h"
#include "formats/base/threads/lock.h"
#include "formats/boot/boot_image.h"
#include "formats/compress/decompress.h"

struct image_attachment {
	const struct image_extension *extension;
	void *value;
};

struct pp_error *image_create_empty(const struct arch *arch, struct image **out)
{
	struct image *image = calloc(1, sizeof(*image));
	pthread_mutexattr_t recursive;

	if (!image)
		return error_no_memory();
	image->arch = arch;
	pthread_mutexattr_init(&recursive);
	pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
	pthread_mutex_init(&image->lock, &recursive);
	pthread_mutexattr_destroy(&recursive);
	*out = image;
	return NULL;
}

static struct pp_error *load_symbols(struct image *image, struct symtab *table, bool code)
{
	struct elf_file *file = image->symbol_file;

	if (file)
		TRY(symtab_add_elf(table, file,
				   elf_section_by_type(file, SHT_SYMTAB) ?:
					   elf_section_by_type(file, SHT_DYNSYM),
				   code));
	if (image->mini_file)
		TRY(symtab_add_elf(table, image->mini_file,
				   elf_section_by_type(image->mini_file, SHT_SYMTAB), code));
	return code && file && vmlinux_is_rebuilt(file) ? image_finish_unsized_symbols(image) :
							  symtab_finish(table);
}

bool elf_file_has_code(const struct elf_file *file)
{
	vector_for_each(section, &file->sections) {
		if (elf_section_is_code(section) && section->data.size)
			return true;
	}
	return !file->sections.count;
}

bool elf_file_is_kernel(const struct elf_file *file)
{
	return file->type != ET_REL &&
	       (vmlinux_is_rebuilt(file) || vmlinux_is_unplaced(file) ||
		elf_section_by_name(file, ".init.text") || elf_section_by_name(file, "__ksymtab"));
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
	const struct elf_section *section = elf_section_by_name(file, ".debug_info") ?:
						    elf_section_by_name(file, ".zdebug_info");

	return section && section->data.size;
}

/* Fedora and Android keep the symbols that .dynsym lacks in a small compressed ELF file. */
static struct elf_file *open_mini_file(const struct elf_file *file)
{
	const struct elf_section *section = elf_section_by_name(file, ".gnu_debugdata");
	auto_blob struct blob contents = { 0 };
	auto_buffer struct buffer copy = { 0 };
	struct elf_file *mini_file;

	if (!section || compression_of(section->data) == COMPRESSION_NONE)
		return NULL;
	buffer_put(&copy, section->data.data, section->data.size);
	if (!succeeded(blob_from_buffer(&copy, &contents)) ||
	    !succeeded(blob_decompress(&contents, NULL, NULL)) ||
	    !succeeded(elf_file_from_blob(&contents, file->name, &mini_file)))
		return NULL;
	return mini_file;
}

struct pp_error *image_borrow_symbols(struct image *image, const struct image *lender)
{
	vector_for_each(symbol, &lender->symbols.symbols)
		TRY(symtab_add(&image->symbols, symbol));
	return symtab_finish(&image->symbols);
}

/* In a stripped file, the next function may have no symbol to stop one that has no size. */
static struct pp_error *end_labels_at_functions(struct image *image)
{
	if (image->file->type == ET_REL || image->symbols.is_kernel)
		return NULL;
	vector_for_each(symbol, &image->symbols.symbols) {
		uint64_t next;

		if (symbol->rank >= SYMBOL_SIZED)
			continue;
		TRY(tables_next_function(image, symbol->addr, &next));
		symbol->size = MIN(symbol->size, next - symbol->addr);
	}
	return NULL;
}

/* prelink gives a library new addresses, and keeps its build id. */
static bool has_same_addresses(const struct elf_file *file, const struct elf_file *debug_file)
{
	const struct elf_section *code = elf_section_by_name(file, ".text");
	const struct elf_section *described = elf_section_by_name(debug_file, ".text");

	return file->type == ET_REL || elf_file_is_kernel(file) || file->has_implied_sections ||
	       !code || !described || code->link_addr == described->link_addr;
}

static struct pp_error *read_symbols(struct image *image)
{
	TRY(image_add_plt_symbols(image));
	TRY(image_read_go_table(image));
	TRY(load_symbols(image, &image->symbols, true));
	return end_labels_at_functions(image);
}

struct pp_error *image_from_files(struct elf_file *file, struct elf_file *debug_file,
				  struct image **out)
{
	struct pp_error *error;
	struct image *image;

	error = image_create_empty(arch_by_elf(file->machine, file->word_size), &image);
	if (error) {
		elf_file_close(file);
		elf_file_close(debug_file);
		return error;
	}
	image->big_endian = file->big_endian;
	image->build_id = file->build_id;
	image->file = image->symbol_file = file;
	image->has_foreign_debug_file = debug_file && !has_same_addresses(file, debug_file);
	if (image->has_foreign_debug_file)
		elf_file_close(take(debug_file));
	if (debug_file) {
		elf_file_adopt_layout(debug_file, file);
		image->debug_file = debug_file;
		if (elf_section_by_type(debug_file, SHT_SYMTAB))
			image->symbol_file = debug_file;
	} else if (elf_file_has_dwarf(file)) {
		image->debug_file = file;
	}
	if (!elf_section_by_type(image->symbol_file, SHT_SYMTAB))
		image->mini_file = open_mini_file(file);
	error = read_symbols(image);
	if (error)
		image_destroy(image);
	else
		*out = image;
	return error;
}

void image_destroy(struct image *image)
{
	if (!image)
		return;
	/* A later one may use an earlier one. */
	for (size_t i = image->attachments.count; i--;)
		image->attachments.items[i].extension->destroy(image->attachments.items[i].value);
	vector_deinit(&image->attachments);
	symtab_deinit(&image->symbols);
	arena_deinit(&image->arena);
	jit_code_destroy(image->jit);
	elf_file_close(image->dwz_file);
	elf_file_close(image->mini_file);
	if (image->debug_file != image->file)
		elf_file_close(image->debug_file);
	elf_file_close(image->file);
	pthread_mutex_destroy(&image->lock);
	free(image);
}

struct pp_error *image_extension_get(struct image *image, const struct image_extension *extension,
				     void **out)
{
	hold_lock(&image->lock);
	struct pp_error *error;

	vector_for_each(attachment, &image->attachments) {
		if (attachment->extension == extension) {
			*out = attachment->value;
			return NULL;
		}
	}
	TRY(extension->create(image, out));
	error = vector_push(&image->attachments, (struct image_attachment){ extension, *out });
	if (error)
		extension->destroy(*out);
	return error;
}

static void destroy_data_symbols(void *table)
{
	symtab_deinit(table);
	free(table);
}

static struct pp_error *create_data_symbols(struct image *image, void **out)
{
	struct symtab *table = calloc(1, sizeof(*table));
	struct pp_error *error;

	if (!table)
		return error_no_memory();
	error = load_symbols(image, table, false);
	if (error)
		destroy_data_symbols(table);
	else
		*out = table;
	return error;
}

struct pp_error *image_data_symbols(struct image *image, const struct symtab **out)
{
	static const struct image_extension data_symbols = { create_data_symbols,
							     destroy_data_symbols };
	void *table;

	TRY(image_extension_get(image, &data_symbols, &table));
	*out = table;
	return NULL;
}

struct bytes image_bytes(const struct image *image, uint64_t link_addr)
{
	return image->file ? elf_bytes_at(image->file, link_addr) : (struct bytes){ 0 };
}

bool image_code(const struct image *image, uint64_t link_addr, struct code *out)
{
	const struct elf_section *section =
		image->file ? elf_section_at(image->file, link_addr) : NULL;
	const struct symbol *function;

	if (image->jit)
		return jit_code_bytes(image->jit, link_addr, out);
	if (!section || !section->data.size)
		return false;
	function = symtab_function_at(&image->symbols, link_addr);
	*out = (struct code){
		.bytes = section->data,
		.start = section->link_addr,
		.addr = link_addr,
		.big_endian = image->big_endian,
		.thumb = function && function->thumb,
	};
	return true;
}

static bool is_listed(struct bytes words, uint64_t wanted)
{
	size_t low = 0, high = words.size / sizeof(uint64_t);

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		uint64_t word = load_u64(words.data + middle * sizeof(uint64_t), false);

		if (word == wanted)
			return true;
		if (word < wanted)
			low = middle + 1;
		else
			high = middle;
	}
	return false;
}

static bool is_return_without_code(const struct image *image, uint64_t link_addr)
{
	const struct elf_file *file = image->file;
	const struct elf_section *returns =
		file ? elf_section_by_name(file, RETURNS_SECTION) : NULL;

	if (returns)
		return is_listed(returns->data, link_addr);
	/* Interrupts do not show in a program's stacks, so what ends just there was the caller. */
	return file && elf_section_by_name(file, ".dynamic") && !elf_file_is_kernel(file) &&
	       !elf_file_has_code(file) && symtab_at(&image->symbols, link_addr - 1);
}

bool image_is_return_address(const struct image *image, uint64_t link_addr)
{
	const struct symbol *here = symtab_at(&image->symbols, link_addr);
	struct code code;
	struct insn call;

	if (!here || here->addr != link_addr)
		return true;
	if (!image->arch->flow || !image_code(image, link_addr - 1, &code))
		return is_return_without_code(image, link_addr);
	code.addr = link_addr;
	return image->arch->flow->call_before(&code, &call);
}
