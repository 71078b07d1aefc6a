#include "formats/dwarf/dwarf_file.h"

#include "formats/base/text.h"
#include "formats/dwarf/shared_file.h"

static const char *const section_names[DEBUG_SECTION_COUNT] = {
	[DEBUG_INFO] = ".debug_info",
	[DEBUG_TYPES] = ".debug_types",
	[DEBUG_ABBREV] = ".debug_abbrev",
	[DEBUG_STR] = ".debug_str",
	[DEBUG_STR_OFFSETS] = ".debug_str_offsets",
	[DEBUG_ADDR] = ".debug_addr",
	[DEBUG_LINE] = ".debug_line",
	[DEBUG_LINE_STR] = ".debug_line_str",
	[DEBUG_ARANGES] = ".debug_aranges",
	[DEBUG_RANGES] = ".debug_ranges",
	[DEBUG_RNGLISTS] = ".debug_rnglists",
	[DEBUG_LOC] = ".debug_loc",
	[DEBUG_LOCLISTS] = ".debug_loclists",
};

/* A rebuilt file has its header, the section table, the names, and then the contents. */
#define TABLE_OFFSET sizeof(Elf64_Ehdr)
#define TABLE_ENTRIES (DEBUG_SECTION_COUNT + 2)
#define NAMES_INDEX 1
#define NAMES_OFFSET (TABLE_OFFSET + TABLE_ENTRIES * sizeof(Elf64_Shdr))
#define NAME_ROOM 24
#define NAMES_SIZE ((size_t)TABLE_ENTRIES * NAME_ROOM)
#define CONTENTS_OFFSET (NAMES_OFFSET + NAMES_SIZE)

#define STORE_FIELD_AS(type, elf, at, field, value)                                            \
	store_uint((at) + offsetof(type, field), sizeof((type){ 0 }.field), (elf)->big_endian, \
		   (value))
#define STORE_FIELD(elf, at, kind, field, value)                                       \
	((elf)->word_size == 8 ? STORE_FIELD_AS(Elf64_##kind, elf, at, field, value) : \
				 STORE_FIELD_AS(Elf32_##kind, elf, at, field, value))

static size_t section_header_size(const struct elf_file *elf)
{
	return elf->word_size == 8 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
}

static void store_section_header(const struct elf_file *elf, uint8_t *image, size_t index,
				 const char *name, size_t offset, size_t size)
{
	uint8_t *at = image + TABLE_OFFSET + index * section_header_size(elf);

	memcpy(image + NAMES_OFFSET + index * NAME_ROOM, name, strlen(name) + 1);
	STORE_FIELD(elf, at, Shdr, sh_name, index * NAME_ROOM);
	STORE_FIELD(elf, at, Shdr, sh_type, index == NAMES_INDEX ? SHT_STRTAB : SHT_PROGBITS);
	STORE_FIELD(elf, at, Shdr, sh_offset, offset);
	STORE_FIELD(elf, at, Shdr, sh_size, size);
}

static void store_file_header(const struct elf_file *elf, uint8_t *image)
{
	memcpy(image, elf->contents.bytes.data, EI_NIDENT);
	STORE_FIELD(elf, image, Ehdr, e_type, ET_EXEC);
	STORE_FIELD(elf, image, Ehdr, e_machine, elf->machine);
	STORE_FIELD(elf, image, Ehdr, e_version, EV_CURRENT);
	STORE_FIELD(elf, image, Ehdr, e_shoff, TABLE_OFFSET);
	STORE_FIELD(elf, image, Ehdr, e_shentsize, section_header_size(elf));
	STORE_FIELD(elf, image, Ehdr, e_shnum, TABLE_ENTRIES);
	STORE_FIELD(elf, image, Ehdr, e_shstrndx, NAMES_INDEX);
	store_section_header(elf, image, NAMES_INDEX, ".shstrtab", NAMES_OFFSET, NAMES_SIZE);
}

/* Makes a zeroed file with sections of these sizes, and points @sections at them. */
static struct pp_error *lay_out(const struct elf_file *elf, const size_t *sizes,
				struct bytes *sections, struct blob *out)
{
	size_t total = CONTENTS_OFFSET, offset = CONTENTS_OFFSET;
	uint8_t *image;

	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
		total += sizes[i];
	image = calloc(1, total);
	if (!image)
		return error_no_memory();
	*out = (struct blob){ { image, total } };
	store_file_header(elf, image);
	for (size_t i = 0; i < DEBUG_SECTION_COUNT; offset += sizes[i++]) {
		if (!sizes[i])
			continue;
		sections[i] = (struct bytes){ image + offset, sizes[i] };
		store_section_header(elf, image, NAMES_INDEX + 1 + i, section_names[i], offset,
				     sizes[i]);
	}
	/* A dwz file may hold only strings, which libdw does not take for DWARF. */
	if (!sizes[DEBUG_INFO] && !sizes[DEBUG_LINE])
		store_section_header(elf, image, NAMES_INDEX + 1 + DEBUG_LINE,
				     section_names[DEBUG_LINE], NAMES_OFFSET, 1);
	return NULL;
}

/* Adds the type units to @sizes. If @copies, they go at those offsets, as a linker would put them.
 */
static struct pp_error *add_type_units(struct dwarf_file *file, size_t *sizes, bool copies)
{
	vector_for_each(section, &file->elf->sections) {
		for (size_t i = DEBUG_INFO; i <= DEBUG_TYPES; i++) {
			size_t size;

			if (!debug_section_is_type_unit(section, section_names[i]))
				continue;
			TRY(debug_section_size(file->elf, section, &size));
			if (sizes[i] > SIZE_MAX / 32)
				return error_no_memory();
			if (copies && size)
				TRY(debug_section_copy(file->elf, section, file->relocs,
						       (uint8_t *)file->sections[i].data +
							       sizes[i]));
			sizes[i] += size;
		}
	}
	return NULL;
}

static struct pp_error *rebuild(struct dwarf_file *file)
{
	struct elf_file *elf = file->elf;
	const struct elf_section *sections[DEBUG_SECTION_COUNT];
	size_t sizes[DEBUG_SECTION_COUNT] = { 0 }, whole_sizes[DEBUG_SECTION_COUNT];

	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++) {
		sections[i] = debug_section_find(elf, section_names[i]);
		if (sections[i])
			TRY(debug_section_size(elf, sections[i], &sizes[i]));
	}
	memcpy(whole_sizes, sizes, sizeof(sizes));
	TRY(add_type_units(file, whole_sizes, false));
	TRY(lay_out(elf, whole_sizes, file->sections, &file->rebuilt));
	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++) {
		if (sizes[i] && i != DEBUG_LOC && i != DEBUG_LOCLISTS)
			TRY(debug_section_copy(elf, sections[i], file->relocs,
					       (uint8_t *)file->sections[i].data));
	}
	return add_type_units(file, sizes, true);
}

void dwarf_file_release_info(const struct dwarf_file *file, uint64_t from, uint64_t to)
{
	const uint64_t step = 8 << 20;

	from -= from % step;
	to -= to % step;
	if (!file->rebuilt.bytes.size && from < to)
		blob_release(&file->elf->contents,
			     bytes_slice(file->sections[DEBUG_INFO], from, to - from));
}

void dwarf_tails_deinit(struct dwarf_tails *tails)
{
	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
		buffer_deinit(&tails->of[i]);
}

struct pp_error *dwarf_file_extend(struct dwarf_file *file, const struct dwarf_tails *tails)
{
	struct bytes longer[DEBUG_SECTION_COUNT] = { 0 };
	size_t sizes[DEBUG_SECTION_COUNT];
	struct blob image;

	TRY(dwarf_file_load_locations(file));
	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++) {
		TRY(buffer_check(&tails->of[i]));
		sizes[i] = file->sections[i].size + tails->of[i].size;
	}
	TRY(lay_out(file->elf, sizes, longer, &image));
	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++) {
		struct bytes old = file->sections[i];

		if (old.size)
			memcpy((uint8_t *)longer[i].data, old.data, old.size);
		if (tails->of[i].size)
			memcpy((uint8_t *)longer[i].data + old.size, tails->of[i].data,
			       tails->of[i].size);
		file->sections[i] = longer[i];
	}
	blob_deinit(&file->rebuilt);
	file->rebuilt = image;
	file->has_locations = true;
	return NULL;
}

/* libdw would inflate any compressed section in place, writing to the read-only mapping. */
static bool is_usable_in_place(const struct elf_file *elf)
{
	vector_for_each(section, &elf->sections) {
		if (debug_section_is_compressed(section))
			return false;
	}
	return elf->type != ET_REL && debug_section_find(elf, section_names[DEBUG_INFO]);
}

static struct pp_error *load(struct dwarf_file *file, struct elf_file *elf,
			     struct elf_file *dwz_elf, const struct reloc_table *relocs)
{
	struct shared_link link;

	file->elf = elf;
	file->relocs = relocs;
	if (dwarf_shared_link(elf, &link)) {
		if (!dwz_elf)
			return error_new(
				PP_ENOTFOUND,
				"%s: part of its DWARF is in a dwz file that is not among "
				"the images; add the target's /usr/lib/debug/.dwz to --images",
				elf->name);
		file->dwz = calloc(1, sizeof(*file->dwz));
		if (!file->dwz)
			return error_no_memory();
		TRY(load(file->dwz, dwz_elf, NULL, relocs));
	}
	if (!is_usable_in_place(elf))
		return rebuild(file);
	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++) {
		const struct elf_section *section = debug_section_find(elf, section_names[i]);

		if (section)
			file->sections[i] = section->data;
	}
	return NULL;
}

/* libdw hands out strings without looking for their end. */
static bool strings_are_terminated(const struct dwarf_file *file)
{
	struct bytes names = file->sections[DEBUG_STR], paths = file->sections[DEBUG_LINE_STR];

	return (!names.size || !names.data[names.size - 1]) &&
	       (!paths.size || !paths.data[paths.size - 1]) &&
	       (!file->dwz || strings_are_terminated(file->dwz));
}

struct pp_error *dwarf_file_open(struct elf_file *elf, struct elf_file *dwz_elf,
				 const struct reloc_table *relocs, struct dwarf_file **out)
{
	struct dwarf_file *file = calloc(1, sizeof(*file));
	struct pp_error *error;

	if (!file)
		return error_no_memory();
	error = load(file, elf, dwz_elf, relocs);
	if (!error && !strings_are_terminated(file))
		error = error_new(PP_ECORRUPT,
				  "%s: its DWARF strings are cut short; copy the file again",
				  elf->name);
	if (!error && file->dwz && !elf_section_by_name(elf, ".gnu_debugaltlink"))
		error = dwarf_respell_shared_references(file);
	if (error)
		dwarf_file_close(file);
	else
		*out = file;
	return error;
}

struct pp_error *dwarf_file_load_locations(struct dwarf_file *file)
{
	if (!file->rebuilt.bytes.size || file->has_locations)
		return NULL;
	for (size_t i = DEBUG_LOC; i <= DEBUG_LOCLISTS; i++) {
		if (file->sections[i].size)
			TRY(debug_section_copy(file->elf,
					       debug_section_find(file->elf, section_names[i]),
					       file->relocs, (uint8_t *)file->sections[i].data));
	}
	file->has_locations = true;
	return NULL;
}

void dwarf_file_close(struct dwarf_file *file)
{
	if (!file)
		return;
	dwarf_file_close(file->dwz);
	blob_deinit(&file->rebuilt);
	vector_deinit(&file->joined);
	free(file);
}

static Dwarf *begin(const struct dwarf_file *file, Elf **elf)
{
	struct bytes image =
		file->rebuilt.bytes.size ? file->rebuilt.bytes : file->elf->contents.bytes;

	*elf = elf_memory((char *)image.data, image.size);
	return *elf ? dwarf_begin_elf(*elf, DWARF_C_READ, NULL) : NULL;
}

struct pp_error *dwarf_handle_open(const struct dwarf_file *file, struct dwarf_handle *out)
{
	*out = (struct dwarf_handle){ .file = file };
	out->dwarf = begin(file, &out->elf);
	if (out->dwarf && file->dwz)
		out->dwz_dwarf = begin(file->dwz, &out->dwz_elf);
	if (!out->dwarf || (file->dwz && !out->dwz_dwarf)) {
		const char *name = out->dwarf ? file->dwz->elf->name : file->elf->name;

		dwarf_handle_close(out);
		return error_new(PP_ECORRUPT, "%s: its DWARF cannot be read; copy the file again",
				 name);
	}
	if (out->dwz_dwarf)
		dwarf_setalt(out->dwarf, out->dwz_dwarf);
	return NULL;
}

void dwarf_handle_close(struct dwarf_handle *handle)
{
	dwarf_end(handle->dwarf);
	dwarf_end(handle->dwz_dwarf);
	elf_end(handle->elf);
	elf_end(handle->dwz_elf);
	*handle = (struct dwarf_handle){ 0 };
}

bool dwarf_handle_stored_unit(const struct dwarf_handle *handle, uint64_t unit_offset,
			      Dwarf_Die *root)
{
	size_t header_size;
	Dwarf_Off next;

	return dwarf_next_unit(handle->dwarf, unit_offset, &next, &header_size, NULL, NULL, NULL,
			       NULL, NULL, NULL) == 0 &&
	       dwarf_offdie(handle->dwarf, unit_offset + header_size, root);
}

bool dwarf_handle_unit(const struct dwarf_handle *handle, uint64_t unit_offset, Dwarf_Die *root)
{
	const struct dwarf_file *file = handle->file;
	size_t below = file ? vector_count_at_most(&file->joined, skeleton_offset, unit_offset) : 0;

	if (below && file->joined.items[below - 1].skeleton_offset == unit_offset)
		unit_offset = file->joined.items[below - 1].whole_offset;
	return dwarf_handle_stored_unit(handle, unit_offset, root);
}
