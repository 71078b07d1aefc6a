#include "formats/kernel/kcore.h"

#include <elf.h>

#include "formats/base/cursor.h"
#include "formats/base/keyed_sort.h"

static struct pp_error *read_segment(struct bytes contents, struct cursor *table,
				     struct kcore *kcore)
{
	size_t word = kcore->word_size;
	uint64_t type = cursor_u32(table), offset, addr, size;
	struct bytes stored;

	cursor_take(table, word - 4, 1); /* the flags, if they come here */
	offset = cursor_uint(table, word);
	addr = cursor_uint(table, word);
	cursor_take(table, 1, word);
	size = cursor_uint(table, word);
	cursor_take(table, word == 8 ? 2 : 3, word);
	stored = bytes_from(contents, offset);
	stored.size = (size_t)MIN(stored.size, size);
	if (type != PT_LOAD || !stored.size)
		return NULL;
	return vector_push(&kcore->ranges, (struct kcore_range){ addr, stored });
}

static struct pp_error *damaged(const char *name)
{
	return error_new(PP_ECORRUPT,
			 "%s: not a copy of /proc/kcore, or cut short in its header; "
			 "copy the capture's kcore_dir again",
			 name);
}

struct pp_error *kcore_parse(struct bytes contents, const char *name, struct kcore *out)
{
	struct cursor header, table;
	uint64_t table_offset, entry_size, count;
	uint16_t type;

	*out = (struct kcore){ 0 };
	if (contents.size < EI_NIDENT || !bytes_start_with(contents, ELFMAG, SELFMAG))
		return damaged(name);
	out->word_size = contents.data[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	out->big_endian = contents.data[EI_DATA] == ELFDATA2MSB;
	header = cursor_over(bytes_from(contents, EI_NIDENT), out->big_endian);
	type = cursor_u16(&header);
	out->elf_machine = cursor_u16(&header);
	cursor_take(&header, 4U + out->word_size, 1); /* version and entry point */
	table_offset = cursor_uint(&header, out->word_size);
	cursor_take(&header, out->word_size + 6U, 1); /* section table, flags and header size */
	entry_size = cursor_u16(&header);
	count = cursor_u16(&header);
	table = cursor_over(bytes_slice(contents, table_offset, count * entry_size),
			    out->big_endian);
	if (header.overrun || type != ET_CORE || !table.left ||
	    entry_size != (out->word_size == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr)))
		return damaged(name);
	while (table.left)
		TRY(read_segment(contents, &table, out));
	return vector_sort_by(&out->ranges, addr);
}

void kcore_deinit(struct kcore *kcore)
{
	vector_deinit(&kcore->ranges);
}

struct bytes kcore_bytes(const struct kcore *kcore, uint64_t addr)
{
	size_t below = vector_count_at_most(&kcore->ranges, addr, addr);
	const struct kcore_range *range = below ? &kcore->ranges.items[below - 1] : NULL;

	return range ? bytes_from(range->bytes, addr - range->addr) : (struct bytes){ 0 };
}
