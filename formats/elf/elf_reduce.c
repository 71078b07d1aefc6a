#include "formats/elf/elf_reduce.h"

#include "formats/elf/elf_fields.h"

#define DATA_ALIGNMENT 16

static uint64_t get(const struct elf_file *file, struct field field)
{
	return load_uint(file->contents.bytes.data + field.offset, field.size, file->big_endian);
}

static void set(const struct elf_file *file, struct buffer *in, size_t start, struct field field,
		uint64_t value)
{
	if (!in->failed)
		store_uint((uint8_t *)in->data + start + field.offset, field.size, file->big_endian,
			   value);
}

static size_t put_aligned(struct buffer *out, struct bytes data)
{
	size_t offset = (size_t)align_up(out->size, DATA_ALIGNMENT);

	buffer_fill(out, 0, offset - out->size);
	buffer_put(out, data.data, data.size);
	return offset;
}

struct copy {
	const struct elf_file *file;
	struct buffer out, headers;
};

static void put_section(struct copy *self, size_t index, struct bytes data)
{
	const struct elf_file *file = self->file;
	size_t header = index * SIZE_OF(file, Shdr);

	set(file, &self->headers, header, FIELD(file, Shdr, sh_offset),
	    put_aligned(&self->out, data));
	set(file, &self->headers, header, FIELD(file, Shdr, sh_size), data.size);
}

static void drop_section(struct copy *self, const struct elf_section *section)
{
	const struct elf_file *file = self->file;
	size_t header = section->index * SIZE_OF(file, Shdr);

	set(file, &self->headers, header, FIELD(file, Shdr, sh_type), SHT_NOBITS);
	set(file, &self->headers, header, FIELD(file, Shdr, sh_flags),
	    section->flags & ~(uint64_t)SHF_COMPRESSED);
}

static void add_section(struct copy *self, const struct elf_section *names, const char *name,
			struct bytes data)
{
	const struct elf_file *file = self->file;
	auto_buffer struct buffer longer = { 0 };
	size_t header = self->headers.size;

	buffer_put(&longer, names->data.data, names->data.size);
	buffer_put(&longer, name, strlen(name) + 1);
	self->out.failed |= longer.failed;
	put_section(self, names->index, buffer_bytes(&longer));
	buffer_fill(&self->headers, 0, SIZE_OF(file, Shdr));
	set(file, &self->headers, header, FIELD(file, Shdr, sh_name), names->data.size);
	set(file, &self->headers, header, FIELD(file, Shdr, sh_type), SHT_PROGBITS);
	put_section(self, file->sections.count, data);
	set(file, &self->out, 0, FIELD(file, Ehdr, e_shnum), file->sections.count + 1);
}

/* Sections of a damaged file may overlap, and a copy of each would have no bound. */
static bool is_orderly(const struct elf_file *file)
{
	uint64_t total = 0;

	vector_for_each(section, &file->sections)
		total += section->data.size;
	return total <= file->contents.bytes.size && file->sections.count + 1 < SHN_LORESERVE;
}

struct pp_error *elf_reduce(const struct elf_file *file, const struct elf_reduction *reduction,
			    struct blob *out)
{
	struct bytes whole = file->contents.bytes;
	struct bytes headers = bytes_slice(whole, get(file, FIELD(file, Ehdr, e_shoff)),
					   file->sections.count * SIZE_OF(file, Shdr));
	struct bytes segments = bytes_slice(whole, get(file, FIELD(file, Ehdr, e_phoff)),
					    file->segments.count * SIZE_OF(file, Phdr));
	const struct elf_section *names =
		elf_section_by_index(file, get(file, FIELD(file, Ehdr, e_shstrndx)));
	struct copy self = { file };
	struct pp_error *error;

	if (file->has_implied_sections || !headers.size || !names || !is_orderly(file)) {
		*out = blob_borrow(&file->contents, whole);
		return NULL;
	}
	buffer_put(&self.out, whole.data, SIZE_OF(file, Ehdr));
	buffer_put(&self.headers, headers.data, headers.size);
	if (segments.size)
		set(file, &self.out, 0, FIELD(file, Ehdr, e_phoff),
		    put_aligned(&self.out, segments));
	vector_for_each(section, &file->sections) {
		if (section->data.size && (section == names || reduction->keeps(file, section)))
			put_section(&self, section->index, section->data);
		else if (section->data.size)
			drop_section(&self, section);
	}
	if (reduction->extra_name)
		add_section(&self, names, reduction->extra_name, reduction->extra);
	set(file, &self.out, 0, FIELD(file, Ehdr, e_shoff),
	    put_aligned(&self.out, buffer_bytes(&self.headers)));
	error = buffer_check(&self.headers) ?: blob_from_buffer(&self.out, out);
	buffer_deinit(&self.headers);
	buffer_deinit(&self.out);
	return error;
}
