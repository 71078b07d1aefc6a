/* Divides a copy of the kernel's memory into the sections that its symbols and contents show. */
#include "formats/base/keyed_sort.h"
#include "formats/boot/memory_image.h"
#include "formats/boot/unnamed_code.h"
#include "formats/boot/wrappers.h"

#define NOTE_HEADER_SIZE 12
#define BTF_HEADER_SIZE 24
/* The notes of a program follow its header closely. */
#define FARTHEST_NOTE 8192
#define MOST_NOTES_TRIED 4096

/* Where two overlap, the first wins. Only the text and the init text are in every kallsyms. */
static const struct {
	const char *section, *start, *end;
} code_ranges[] = {
	{ ".text", "_stext", "_etext" },
	{ ".text", "_text", "_etext" },
	{ ".init.text", "_sinittext", "_einittext" },
	{ ".head.text", "_start", "_stext" },
	{ ".head.text", "_text", "_stext" },
	{ ".exit.text", "__exittext_begin", "__exittext_end" },
	{ ".idmap.text", "__idmap_text_start", "__idmap_text_end" },
	{ ".entry.tramp.text", "__entry_tramp_text_start", "__entry_tramp_text_end" },
	{ ".hibernate_exit.text", "__hibernate_exit_text_start", "__hibernate_exit_text_end" },
	{ ".kexec_relocate.text", "__relocate_new_kernel_start", "__relocate_new_kernel_end" },
	{ ".amode31.text", "_stext_amode31", "_etext_amode31" },
};

struct division {
	struct bytes memory;
	uint64_t start;
	VECTOR(struct elf_section) known;
};

static bool is_inside_program(struct bytes memory, size_t at, bool big_endian)
{
	for (size_t back = sizeof(Elf32_Ehdr); back <= MIN(at, FARTHEST_NOTE); back++) {
		const uint8_t *header = memory.data + at - back;

		if (memcmp(header, ELFMAG, SELFMAG) != 0 || header[EI_VERSION] != EV_CURRENT)
			continue;
		if (back < (header[EI_CLASS] == ELFCLASS64 ?
				    load_u64(header + offsetof(Elf64_Ehdr, e_shoff), big_endian) :
				    load_u32(header + offsetof(Elf32_Ehdr, e_shoff), big_endian)))
			return true;
	}
	return false;
}

static bool has_linux_note_beside(struct bytes memory, size_t at)
{
	size_t from = at - MIN(at, 64);

	return memmem(memory.data + from, MIN(memory.size - from, 192), "Linux\0\0", 8);
}

struct bytes memory_build_id_note(struct bytes memory, bool big_endian)
{
	uint8_t wanted[8] = "\0\0\0\0GNU";
	struct bytes rest = bytes_from(memory, 8), best = { 0 };
	const uint8_t *found;

	store_uint(wanted, 4, big_endian, NT_GNU_BUILD_ID);
	for (int tried = 0; tried < MOST_NOTES_TRIED && rest.size &&
			    (found = memmem(rest.data, rest.size, wanted, sizeof(wanted)));
	     tried++) {
		size_t at = (size_t)(found - memory.data) - 8;
		uint64_t size = load_u32(found - 4, big_endian);
		struct bytes note = bytes_slice(memory, at, NOTE_HEADER_SIZE + 4 + size);

		rest = bytes_from(memory, at + NOTE_HEADER_SIZE);
		if (load_u32(found - 8, big_endian) != 4 || !note.size ||
		    is_inside_program(memory, at, big_endian))
			continue;
		if (has_linux_note_beside(memory, at))
			return note;
		best = best.size ? best : note;
	}
	return best;
}

/* BPF programs that are built in have BTF of their own, but far less. */
static struct bytes find_btf(struct bytes memory, bool big_endian)
{
	const char *magic = big_endian ? "\xeb\x9f\x01\0\0\0\0" : "\x9f\xeb\x01\0";
	struct bytes rest = memory, best = { 0 };
	const uint8_t *at;

	while (rest.size && (at = memmem(rest.data, rest.size, magic, big_endian ? 7 : 4))) {
		struct bytes btf = bytes_from(memory, (size_t)(at - memory.data));
		uint64_t header, strings;

		rest = bytes_from(btf, 1);
		if (btf.size < BTF_HEADER_SIZE)
			break;
		header = load_u32(at + 4, big_endian);
		strings = header + load_u32(at + 16, big_endian);
		btf = bytes_slice(btf, 0, strings + load_u32(at + 20, big_endian));
		if (header >= BTF_HEADER_SIZE && header <= UINT8_MAX && btf.size > best.size &&
		    !load_u32(at + 8, big_endian) && btf.size > strings && !at[strings] &&
		    header + load_u32(at + 12, big_endian) <= strings && !at[btf.size - 1])
			best = btf;
	}
	return best;
}

static struct elf_section section_of(const struct division *self, const char *name, uint64_t flags,
				     uint64_t from, uint64_t to)
{
	return (struct elf_section){
		.name = name,
		.type = bytes_hold(self->memory, from - self->start, to - from) ? SHT_PROGBITS :
										  SHT_NOBITS,
		.flags = SHF_ALLOC | flags,
		.link_addr = from,
		.file_offset = from - self->start,
		.size = to - from,
	};
}

static struct pp_error *add_known(struct division *self, struct elf_section section)
{
	vector_for_each(other, &self->known) {
		if (section.link_addr - other->link_addr < other->size ||
		    other->link_addr - section.link_addr < section.size)
			return NULL;
	}
	return section.size ? vector_push(&self->known, section) : NULL;
}

static struct pp_error *add_found(struct division *self, const char *name, uint32_t type,
				  struct bytes part)
{
	uint64_t from = part.size ? self->start + (size_t)(part.data - self->memory.data) : 0;
	struct elf_section section = section_of(self, name, 0, from, from + part.size);

	section.type = type;
	return add_known(self, section);
}

static struct pp_error *add_code(struct division *self, const symbol_list *symbols)
{
	for (size_t i = 0; i < ARRAY_SIZE(code_ranges); i++) {
		const struct listed_symbol *start = symbol_list_find(symbols, code_ranges[i].start);
		const struct listed_symbol *end =
			start ? symbol_list_find(symbols, code_ranges[i].end) : NULL;
		struct elf_section section;

		if (!end || end->addr <= start->addr || end->addr - start->addr > LARGEST_PAYLOAD)
			continue;
		section = section_of(self, code_ranges[i].section, SHF_EXECINSTR, start->addr,
				     end->addr);
		if (self->memory.size && start->addr >= self->start && section.type == SHT_NOBITS)
			return error_boot_image_cut_short();
		TRY(add_known(self, section));
	}
	return NULL;
}

struct bytes memory_past_text(struct bytes memory, uint64_t start, const symbol_list *symbols)
{
	const struct listed_symbol *end = symbol_list_find(symbols, "_etext");
	/* Old kernels for arm have their read-only data before _etext. */
	const struct listed_symbol *last = end;

	while (last && last > symbols->items &&
	       (last->addr == end->addr || !listed_symbol_is_code(last)))
		last--;
	if (!last || last->addr - start > memory.size)
		return memory;
	return bytes_from(memory, (last->addr - start) & ~(uint64_t)7);
}

static struct pp_error *find_sections(struct division *self, const symbol_list *symbols,
				      const struct elf_composition *form)
{
	const struct listed_symbol *code_end = symbol_list_find(symbols, "_einittext");
	struct bytes data = memory_past_text(self->memory, self->start, symbols);

	TRY(add_code(self, symbols));
	TRY(add_found(self, ".notes", SHT_NOTE, memory_build_id_note(data, form->big_endian)));
	TRY(add_found(self, ".BTF", SHT_PROGBITS, find_btf(data, form->big_endian)));
	if (form->machine == EM_AARCH64 && code_end)
		TRY(add_found(self, ".altinstructions", SHT_PROGBITS,
			      find_alternatives(self->memory, form->big_endian,
						code_end->addr - self->start)));
	TRY(add_found(self, FOUND_SITES_SECTION, SHT_PROGBITS,
		      find_ftrace_sites(self->memory, self->start, symbols, form)));
	return vector_sort_by(&self->known, link_addr);
}

static struct pp_error *add_data(const struct division *self, uint64_t from, uint64_t to,
				 struct elf_composition *out)
{
	struct elf_section section = section_of(self, ".data", SHF_WRITE, from, to);

	if (from >= to)
		return NULL;
	if (find_banner(bytes_slice(self->memory, section.file_offset, section.size)).size)
		section.name = ".rodata";
	return vector_push(&out->sections, section);
}

struct pp_error *memory_add_sections(struct bytes memory, uint64_t start,
				     const symbol_list *symbols, struct elf_composition *out)
{
	struct division self = { memory, start };
	const struct listed_symbol *last = symbol_list_find(symbols, "_end");
	uint64_t at = start, end = start + memory.size;
	struct pp_error *error = find_sections(&self, symbols, out);

	for (size_t i = 0; i < self.known.count && !error; i++) {
		const struct elf_section *section = &self.known.items[i];

		error = add_data(&self, at, MIN(section->link_addr, end), out) ?:
				vector_push(&out->sections, *section);
		at = MAX(at, section->link_addr + section->size);
	}
	vector_deinit(&self.known);
	TRY(error ?: add_data(&self, at, end, out));
	if (!memory.size || !last || last->addr <= end)
		return NULL;
	return vector_push(&out->sections, section_of(&self, ".bss", SHF_WRITE, end, last->addr));
}
