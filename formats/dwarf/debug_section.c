#include "formats/dwarf/debug_section.h"

#include <zlib.h>
#include <zstd.h>

#include "formats/base/cursor.h"
#include "formats/base/text.h"
#include "formats/elf/elf_table.h"

#define COMPRESS_ZSTD 2 /* ELFCOMPRESS_ZSTD, which older C libraries lack */
/* About the most that zlib can achieve. Real debug sections shrink by less than 50. */
#define MOST_EXPANSION 1100

struct stored_form {
	uint32_t method; /* ELFCOMPRESS_*, or 0 */
	uint64_t size;
	struct bytes payload;
};

static bool is_zdebug(const struct elf_section *section)
{
	return text_starts_with(section->name, ".zdebug_");
}

static bool is_stored_as(const struct elf_section *section, const char *name)
{
	return section->data.size &&
	       (text_equal(section->name, name) ||
		(is_zdebug(section) && text_equal(section->name + 2, name + 1)));
}

const struct elf_section *debug_section_find(const struct elf_file *file, const char *name)
{
	vector_for_each(section, &file->sections) {
		if (!(section->flags & SHF_GROUP) && is_stored_as(section, name))
			return section;
	}
	return NULL;
}

bool debug_section_is_type_unit(const struct elf_section *section, const char *name)
{
	return (section->flags & SHF_GROUP) && is_stored_as(section, name);
}

bool debug_section_is_compressed(const struct elf_section *section)
{
	return (section->flags & SHF_COMPRESSED) || is_zdebug(section);
}

static struct pp_error *damaged(const struct elf_file *file, const struct elf_section *section)
{
	return error_new(PP_ECORRUPT, "%s: its section %s is damaged; copy the file again",
			 file->name, section->name);
}

static struct pp_error *read_stored_form(const struct elf_file *file,
					 const struct elf_section *section, struct stored_form *out)
{
	struct cursor cursor = cursor_over(section->data, file->big_endian);

	*out = (struct stored_form){ .size = section->data.size };
	if (section->flags & SHF_COMPRESSED) {
		out->method = cursor_u32(&cursor);
		cursor_take(&cursor, file->word_size - 4U, 1);
		out->size = cursor_uint(&cursor, file->word_size);
		cursor_take(&cursor, file->word_size, 1);
		if (out->method != ELFCOMPRESS_ZLIB && out->method != COMPRESS_ZSTD)
			return error_new(PP_EUNSUPPORTED,
					 "%s: its section %s is compressed in an unknown way; "
					 "try objcopy --decompress-debug-sections",
					 file->name, section->name);
	} else if (is_zdebug(section)) {
		out->method = ELFCOMPRESS_ZLIB;
		cursor.big_endian = true;
		cursor_take(&cursor, strlen("ZLIB"), 1);
		out->size = cursor_u64(&cursor);
	}
	out->payload = cursor_rest(&cursor);
	if (cursor.overrun || out->size / MOST_EXPANSION > out->payload.size ||
	    out->size > SIZE_MAX / 32)
		return damaged(file, section);
	return NULL;
}

struct pp_error *debug_section_size(const struct elf_file *file, const struct elf_section *section,
				    size_t *size)
{
	struct stored_form form;

	TRY(read_stored_form(file, section, &form));
	*size = (size_t)form.size;
	return NULL;
}

static bool expand(const struct stored_form *form, uint8_t *out)
{
	uLongf size = (uLongf)form->size;

	switch (form->method) {
	case ELFCOMPRESS_ZLIB:
		return uncompress(out, &size, form->payload.data, form->payload.size) == Z_OK &&
		       size == form->size;
	case COMPRESS_ZSTD:
		return ZSTD_decompress(out, size, form->payload.data, form->payload.size) == size;
	default:
		memcpy(out, form->payload.data, size);
		return true;
	}
}

static bool applies_to_data(const struct reloc_howto *howto)
{
	return howto && (howto->kind == RELOC_ABSOLUTE || howto->kind == RELOC_RELATIVE ||
			 howto->kind == RELOC_ADD || howto->kind == RELOC_SUBTRACT);
}

/* The number keeps its length, so it wraps as a word does. False if it has no end. */
static bool update_uleb128(uint8_t *at, size_t room, bool keeps_old, uint64_t value)
{
	for (size_t i = 0; i < room; i++) {
		value += keeps_old ? at[i] & 0x7f : 0;
		at[i] = (uint8_t)((at[i] & 0x80) | (value & 0x7f));
		value >>= 7;
		if (!(at[i] & 0x80))
			return true;
	}
	return false;
}

/* @room is at least the width of @howto. */
static bool update_place(const struct reloc_howto *howto, uint8_t *at, size_t room, bool big_endian,
			 uint64_t value)
{
	bool keeps_old = howto->kind == RELOC_ADD || howto->kind == RELOC_SUBTRACT;

	if (howto->kind == RELOC_SUBTRACT)
		value = -value;
	if (howto->form == PLACE_ULEB128)
		return update_uleb128(at, room, keeps_old, value);
	if (keeps_old)
		value += load_uint(at, howto->width, big_endian);
	if (howto->form == PLACE_SIX_BITS)
		value = (*at & 0xc0) | (value & 0x3f);
	store_uint(at, howto->width, big_endian, value);
	return true;
}

static struct pp_error *relocate(struct elf_file *file, const struct elf_section *section,
				 const struct reloc_table *howtos, uint8_t *contents, size_t size)
{
	const struct elf_section *source = elf_relocs_for(file, section);
	const struct reloc_howto *howto = NULL;
	struct elf_table relocs, symbols;
	struct elf_symbol symbol = { 0 };
	uint32_t symbol_index = 0;
	struct elf_reloc reloc;

	if (!source)
		return NULL;
	if (!howtos)
		return error_new(PP_EUNSUPPORTED,
				 "%s: its DWARF needs relocations that postperf does not know "
				 "for this architecture",
				 file->name);
	relocs = elf_table_open(file, source);
	symbols = elf_table_open(file, elf_section_by_index(file, source->link));
	for (size_t i = 0; elf_reloc_read(&relocs, i, &reloc); i++) {
		uint64_t value;

		if (!howto || howto->type != reloc.type)
			howto = reloc_howto_find(howtos, reloc.type);
		if (howto && howto->kind == RELOC_MARKER)
			continue;
		/* To pass over it would leave a wrong address or line that looks right. */
		if (!applies_to_data(howto))
			return error_new(PP_EUNSUPPORTED,
					 "%s: its section %s has a relocation of type %u, which "
					 "postperf does not know; a newer postperf may",
					 file->name, section->name, reloc.type);
		if (!bytes_hold((struct bytes){ contents, size }, reloc.offset, howto->width) ||
		    (reloc.symbol != symbol_index &&
		     !elf_symbol_read(&symbols, reloc.symbol, &symbol)))
			return damaged(file, source);
		symbol_index = reloc.symbol;
		if (!relocs.has_addends)
			reloc.addend = reloc_stored_addend(howto, contents + reloc.offset,
							   file->big_endian);
		value = symbol.link_addr + (uint64_t)reloc.addend;
		if (howto->kind == RELOC_RELATIVE)
			value -= section->link_addr + reloc.offset;
		if (!update_place(howto, contents + reloc.offset, size - (size_t)reloc.offset,
				  file->big_endian, value))
			return damaged(file, source);
	}
	elf_section_release(file, source);
	return NULL;
}

struct pp_error *debug_section_copy(struct elf_file *file, const struct elf_section *section,
				    const struct reloc_table *relocs, uint8_t *out)
{
	struct stored_form form;

	TRY(read_stored_form(file, section, &form));
	if (!expand(&form, out))
		return damaged(file, section);
	elf_section_release(file, section);
	/* A linked kernel may keep its relocations, but they have been applied. */
	return file->type == ET_REL ? relocate(file, section, relocs, out, (size_t)form.size) :
				      NULL;
}

struct pp_error *debug_section_read(struct elf_file *file, const char *name,
				    const struct reloc_table *relocs, struct blob *storage,
				    struct bytes *out)
{
	const struct elf_section *section = debug_section_find(file, name);
	auto_buffer struct buffer copy = { 0 };
	size_t size;

	*out = section ? section->data : (struct bytes){ 0 };
	if (!section || (file->type != ET_REL && !debug_section_is_compressed(section)))
		return NULL;
	TRY(debug_section_size(file, section, &size));
	if (!buffer_reserve(&copy, size))
		return error_no_memory();
	TRY(debug_section_copy(file, section, relocs, (uint8_t *)copy.data));
	copy.size = size;
	TRY(blob_from_buffer(&copy, storage));
	*out = storage->bytes;
	return NULL;
}
