#include "analyzer/image/relocation_table.h"

#include "analyzer/architectures.h"
#include "formats/base/keyed_sort.h"
#include "formats/base/threads/lock.h"
#include "formats/elf/elf_table.h"

struct relocation_list {
	VECTOR(struct relocation) sorted;
	bool is_read;
};

/* A module has a list for each section, read when it is first needed. Other files have one. */
struct relocation_lists {
	size_t count;
	struct relocation_list lists[];
};

static struct pp_error *create_lists(struct image *image, void **out)
{
	size_t count = image->file->type == ET_REL ? image->file->sections.count : 1;
	struct relocation_lists *all = calloc(1, sizeof(*all) + count * sizeof(*all->lists));

	if (!all)
		return error_no_memory();
	all->count = count;
	*out = all;
	return NULL;
}

static void destroy_lists(void *value)
{
	struct relocation_lists *all = value;

	for (size_t i = 0; i < all->count; i++)
		vector_deinit(&all->lists[i].sorted);
	free(all);
}

static bool read_symbol(const struct elf_table *symbols, uint32_t index, struct relocation *out)
{
	struct elf_symbol symbol;

	if (!index)
		return true;
	if (!elf_symbol_read(symbols, index, &symbol))
		return false;
	out->symbol = symbol.type != STT_SECTION && symbol.name[0] ? symbol.name : NULL;
	out->is_undefined = symbol.is_undefined;
	out->symbol_addr = symbol.is_undefined ? 0 : symbol.link_addr;
	if (symbol.type == STT_FUNC &&
	    arch_by_elf(symbols->file->machine, symbols->file->word_size)->has_mode_bit)
		out->symbol_addr &= ~BIT(0);
	return true;
}

static bool read_stored_addend(const struct image *image, const struct elf_section *target,
			       struct relocation *out)
{
	struct bytes place;

	/* A slot holds the way to the lazy binder, not an addend. */
	if (out->howto->kind == RELOC_SLOT)
		return true;
	place = target ? bytes_from(target->data, out->place - target->link_addr) :
			 image_bytes(image, out->place);
	if (place.size < out->howto->width)
		return false;
	out->addend = reloc_stored_addend(out->howto, place.data, image->big_endian);
	return true;
}

/* "Add A" and then "subtract B" leave A - B, which is also what a relative one can say. */
static void join_difference(struct relocation_list *list, const struct relocation *subtracted)
{
	static const struct reloc_howto relative[] = {
		{ 0, RELOC_RELATIVE, 1 },
		{ 0, RELOC_RELATIVE, 2 },
		{ 0, RELOC_RELATIVE, 4 },
		{ 0, RELOC_RELATIVE, 8 },
	};
	struct relocation *added = list->sorted.count ? vector_last(&list->sorted) : NULL;

	if (!added || added->place != subtracted->place)
		return;
	added->howto = &relative[__builtin_ctz(subtracted->howto->width)];
	added->is_undefined |= subtracted->is_undefined;
	added->addend = (int64_t)((uint64_t)added->addend + added->place - subtracted->symbol_addr -
				  (uint64_t)subtracted->addend);
}

static struct pp_error *add_relocation(struct relocation_list *list, struct relocation relocation)
{
	if (relocation.howto->kind == RELOC_SUBTRACT) {
		join_difference(list, &relocation);
		return NULL;
	}
	if (relocation.howto->form == PLACE_TWO_INSNS) {
		TRY(vector_push(&list->sorted, relocation));
		relocation.place += relocation.howto->width;
	}
	return vector_push(&list->sorted, relocation);
}

/* Gives the low part of each address the symbol of its upper part. One that has none is dropped. */
static void resolve_low_parts(struct relocation_list *list)
{
	struct relocation *items = list->sorted.items;
	size_t kept = 0;

	vector_for_each(low, &list->sorted) {
		uint64_t place = low->place;
		size_t below;

		if (low->howto->kind != RELOC_LOW_PART)
			continue;
		below = vector_count_at_most(&list->sorted, place, low->symbol_addr);
		if (below && items[below - 1].place == low->symbol_addr) {
			*low = items[below - 1];
			low->place = place;
		}
	}
	vector_for_each(relocation, &list->sorted) {
		if (relocation->howto->kind != RELOC_LOW_PART)
			items[kept++] = *relocation;
	}
	list->sorted.count = kept;
}

/* @target is the section that @section applies to, or NULL for dynamic relocations. */
static struct pp_error *read_section(struct image *image, const struct elf_section *section,
				     const struct elf_section *target, struct relocation_list *list)
{
	struct elf_file *file = image->file;
	struct elf_table entries = elf_table_open(file, section);
	struct elf_table symbols = elf_table_open(file, elf_section_by_index(file, section->link));
	struct elf_reloc entry;

	TRY(vector_reserve(&list->sorted, list->sorted.count + entries.count));
	for (size_t i = 0; elf_reloc_read(&entries, i, &entry); i++) {
		struct relocation relocation = {
			.place = entry.offset + (target ? target->link_addr : 0),
			.howto = reloc_howto_find(image->arch->relocs, entry.type),
			.addend = entry.addend,
		};

		if (relocation.howto && relocation.howto->kind != RELOC_MARKER &&
		    read_symbol(&symbols, entry.symbol, &relocation) &&
		    (entries.has_addends || read_stored_addend(image, target, &relocation)))
			TRY(add_relocation(list, relocation));
	}
	return NULL;
}

static struct pp_error *read_list(struct image *image, const struct elf_section *target,
				  struct relocation_list *list)
{
	hold_lock(&image->lock);
	uint64_t budget = image->file->contents.bytes.size; /* sections may be made to overlap */

	if (list->is_read)
		return NULL;
	list->sorted.count = 0;
	vector_for_each(section, &image->file->sections) {
		if ((section->type != SHT_REL && section->type != SHT_RELA) ||
		    (target ? section->info != target->index : !(section->flags & SHF_ALLOC)) ||
		    section->data.size > budget)
			continue;
		budget -= section->data.size;
		TRY(read_section(image, section, target, list));
	}
	TRY(vector_sort_by(&list->sorted, place));
	resolve_low_parts(list);
	list->is_read = true;
	return NULL;
}

struct pp_error *image_relocations(struct image *image, uint64_t link_addr, uint64_t size,
				   struct relocation_range *out)
{
	static const struct image_extension extension = { create_lists, destroy_lists };
	const struct elf_section *target = NULL;
	struct relocation_list *list;
	size_t first, end;
	void *all;

	*out = (struct relocation_range){ 0 };
	if (!image->file || !size)
		return NULL;
	if (image->file->type == ET_REL && !(target = elf_section_at(image->file, link_addr)))
		return NULL;
	TRY(image_extension_get(image, &extension, &all));
	list = &((struct relocation_lists *)all)->lists[target ? target->index : 0];
	TRY(read_list(image, target, list));
	first = link_addr ? vector_count_at_most(&list->sorted, place, link_addr - 1) : 0;
	end = vector_count_at_most(&list->sorted, place, link_addr + (size - 1));
	if (first < end)
		*out = (struct relocation_range){ list->sorted.items + first, end - first };
	return NULL;
}

static struct pp_error *read_field(struct image *image, uint64_t link_addr, size_t width,
				   bool is_relative, struct image_pointer *out)
{
	struct bytes stored = image_bytes(image, link_addr);
	bool is_module = image->file && image->file->type == ET_REL;
	struct relocation_range found = { 0 };
	uint64_t value;

	*out = (struct image_pointer){ 0 };
	/* The linker has settled every relative field, so only a module has relocations for one. */
	if (is_module || !is_relative)
		TRY(image_relocations(image, link_addr, 1, &found));
	if (found.count) {
		const struct relocation *relocation = found.items;

		out->relocation = relocation;
		out->is_known = !relocation->is_undefined && relocation->howto->width == width &&
				(relocation->howto->kind == RELOC_RELATIVE) == is_relative;
		if (out->is_known)
			out->link_addr = image_wrap(image, relocation->symbol_addr +
								   (uint64_t)relocation->addend);
		return NULL;
	}
	if (stored.size < width)
		return NULL;
	value = load_uint(stored.data, width, image->big_endian);
	if (value && is_relative)
		value = link_addr + (uint64_t)sign_extend(value, 8 * (unsigned int)width);
	/* A number in a module says nothing of the link addresses that were made up for it. */
	out->is_known = !is_module || !value;
	out->link_addr = out->is_known ? image_wrap(image, value) : 0;
	return NULL;
}

struct pp_error *image_read_pointer(struct image *image, uint64_t link_addr,
				    struct image_pointer *out)
{
	return read_field(image, link_addr, image->file ? image->file->word_size : 8, false, out);
}

struct pp_error *image_read_relative(struct image *image, uint64_t link_addr, size_t width,
				     struct image_pointer *out)
{
	return read_field(image, link_addr, width, true, out);
}
