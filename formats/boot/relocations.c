/* Applies the relocations that only add the kernel's own address, for the one it was linked at. */
#include "formats/boot/memory_image.h"

#define ENTRY_SIZE sizeof(Elf64_Rela)
#define SHORTEST_TABLE 4
#define MOST_TESTED 512
#define MOST_FITTING 64

struct pointer {
	uint64_t place, value;
};

typedef VECTOR(struct pointer) pointer_vector;

static bool is_relative(uint64_t info)
{
	return info == R_AARCH64_RELATIVE || info == R_390_RELATIVE || info == R_RISCV_RELATIVE ||
	       info == R_PPC64_RELATIVE;
}

static struct pointer pointer_at(const uint8_t *entry, bool big_endian)
{
	return (struct pointer){ load_u64(entry, big_endian), load_u64(entry + 16, big_endian) };
}

/* Both the place and its value are in the kernel, or in the zeroed memory after it. */
static bool is_entry(struct bytes memory, size_t at, bool big_endian)
{
	struct pointer pointer;

	if (!bytes_hold(memory, at, ENTRY_SIZE) ||
	    !is_relative(load_u64(memory.data + at + 8, big_endian)))
		return false;
	pointer = pointer_at(memory.data + at, big_endian);
	return pointer.place >= KERNEL_PAGE && pointer.value &&
	       pointer.place - pointer.value + INT32_MAX < UINT32_MAX;
}

/* The longest run of entries, and any later ones that continue it after entries of other types. */
static struct pp_error *find_table(struct bytes memory, bool big_endian, pointer_vector *out)
{
	size_t start = 0, longest = 0, misses = 0;

	for (size_t at = 0; at + ENTRY_SIZE <= memory.size; at += 8) {
		size_t length = 0;

		while (is_entry(memory, at + length, big_endian))
			length += ENTRY_SIZE;
		if (length > longest) {
			start = at;
			longest = length;
		}
		at += length;
	}
	if (longest < SHORTEST_TABLE * ENTRY_SIZE)
		return NULL;
	for (size_t at = start; at >= ENTRY_SIZE && misses++ < MOST_TESTED;) {
		at -= ENTRY_SIZE;
		if (is_entry(memory, at, big_endian) &&
		    is_entry(memory, at + ENTRY_SIZE, big_endian)) {
			start = at;
			misses = 0;
		}
	}
	for (misses = 0; misses++ < MOST_TESTED; start += ENTRY_SIZE) {
		if (!is_entry(memory, start, big_endian) ||
		    !(is_entry(memory, start + ENTRY_SIZE, big_endian) ||
		      is_entry(memory, start - ENTRY_SIZE, big_endian)))
			continue;
		TRY(vector_push(out, pointer_at(memory.data + start, big_endian)));
		misses = 0;
	}
	return NULL;
}

/* A linker leaves 0 at the place of a pointer, or its value. */
static bool places_fit(struct bytes memory, bool big_endian, const pointer_vector *pointers,
		       uint64_t link_addr)
{
	for (size_t i = 0; i < pointers->count; i += pointers->count / MOST_TESTED + 1) {
		const struct pointer *pointer = &pointers->items[i];
		const uint8_t *place = bytes_slice(memory, pointer->place - link_addr, 8).data;

		if (!place || (load_u64(place, big_endian) ?: pointer->value) != pointer->value)
			return false;
	}
	return true;
}

/* Any long run of zeros fits a few pointers, but only the real places have data beside them. */
static size_t count_neighbours(struct bytes memory, const pointer_vector *pointers,
			       uint64_t link_addr)
{
	size_t count = 0;

	vector_for_each(pointer, pointers) {
		const uint8_t *around =
			bytes_slice(memory, pointer->place - link_addr - 8, 24).data;

		count += around && (load_u64(around, false) || load_u64(around + 16, false));
	}
	return count;
}

static uint64_t find_link_addr(struct bytes memory, bool big_endian, const pointer_vector *pointers)
{
	uint64_t place = pointers->items[pointers->count / 2].place, found = 0;
	size_t fitting = 0, best = 0;

	for (uint64_t at = place % KERNEL_PAGE; at < memory.size && at <= place;
	     at += KERNEL_PAGE) {
		size_t score;

		if (!places_fit(memory, big_endian, pointers, place - at))
			continue;
		if (++fitting > MOST_FITTING)
			return 0;
		score = 1 + count_neighbours(memory, pointers, place - at);
		if (score >= best)
			found = score > best ? place - at : 0;
		best = MAX(best, score);
	}
	return found;
}

struct pp_error *memory_relocate(struct buffer *memory, bool big_endian, uint64_t *link_addr)
{
	struct bytes bytes = buffer_bytes(memory);
	auto_vector pointer_vector pointers = { 0 };
	uint64_t found;

	TRY(find_table(bytes, big_endian, &pointers));
	*link_addr = found = pointers.count ? find_link_addr(bytes, big_endian, &pointers) : 0;
	if (!found)
		return NULL;
	vector_for_each(pointer, &pointers) {
		if (bytes_hold(bytes, pointer->place - found, 8))
			store_u64((uint8_t *)memory->data + (pointer->place - found), big_endian,
				  pointer->value);
	}
	return NULL;
}

void sections_relocate(struct buffer *contents, const struct elf_file *file)
{
	const struct elf_section *table = elf_section_by_name(file, ".rela.dyn");

	for (size_t at = 0; table && at + ENTRY_SIZE <= table->data.size; at += ENTRY_SIZE) {
		struct pointer pointer = pointer_at(table->data.data + at, file->big_endian);
		const struct elf_section *section = elf_section_at(file, pointer.place);
		uint64_t offset = section ? pointer.place - section->link_addr : 0;

		if (section && is_relative(load_u64(table->data.data + at + 8, file->big_endian)) &&
		    bytes_hold(section->data, offset, 8))
			store_u64((uint8_t *)contents->data + section->file_offset + offset,
				  file->big_endian, pointer.value);
	}
}
