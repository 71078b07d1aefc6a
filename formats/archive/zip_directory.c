#include "formats/archive/zip_directory.h"

#include <zlib.h>

#include "formats/base/cursor.h"

#define LOCAL_MAGIC 0x04034b50
#define ENTRY_MAGIC 0x02014b50
#define END_MAGIC 0x06054b50
#define WIDE_END_MAGIC 0x06064b50
#define WIDE_LOCATOR_MAGIC 0x07064b50
#define END_SIZE 22
#define WIDE_LOCATOR_SIZE 20
#define WIDE_FIELDS_TAG 1
#define IS_ENCRYPTED 1

/* An overrun cursor unless @magic is at @offset. Otherwise it stands @skip bytes after that. */
static struct cursor record_at(struct bytes zip, uint64_t offset, uint32_t magic, size_t skip)
{
	struct cursor cursor = cursor_over(bytes_from(zip, offset), false);

	cursor_take(&cursor, cursor_u32(&cursor) == magic ? skip : SIZE_MAX, 1);
	return cursor;
}

/* *@shift is the size of anything before the zip, such as a script, that its offsets leave out. */
static struct bytes directory_by_end(struct bytes zip, size_t end, uint64_t *shift)
{
	struct cursor record = record_at(zip, end, END_MAGIC, 8), wide;
	uint64_t size = cursor_u32(&record), offset = cursor_u32(&record);

	if (record.overrun)
		return (struct bytes){ 0 };
	wide = record_at(zip, (uint64_t)end - WIDE_LOCATOR_SIZE, WIDE_LOCATOR_MAGIC, 4);
	*shift = wide.overrun ? end - size - offset : 0;
	if (!wide.overrun) {
		wide = record_at(zip, cursor_u64(&wide), WIDE_END_MAGIC, 36);
		size = cursor_u64(&wide);
		offset = cursor_u64(&wide);
	}
	return record_at(zip, offset + *shift, ENTRY_MAGIC, 0).overrun ?
		       (struct bytes){ 0 } :
		       bytes_slice(zip, offset + *shift, size);
}

/* Each of the three numbers that did not fit in 32 bits is in an extra field, in order. */
static void read_wide_fields(struct cursor extras, uint64_t numbers[3])
{
	while (extras.left) {
		uint16_t tag = cursor_u16(&extras);
		struct cursor field =
			cursor_over(cursor_bytes(&extras, cursor_u16(&extras)), false);

		for (size_t i = 0; tag == WIDE_FIELDS_TAG && i < 3; i++) {
			if (numbers[i] == UINT32_MAX)
				numbers[i] = cursor_u64(&field);
		}
	}
}

/* False for a member that cannot be mapped. */
static bool read_entry(struct bytes zip, uint64_t shift, struct cursor *entry,
		       struct stored_member *out)
{
	enum {
		SIZE,
		STORED_SIZE,
		HEADER
	};
	uint16_t name_size, extra_size, comment_size, flags, method;
	uint64_t numbers[3];
	struct cursor local;

	cursor_take(entry, 2, 2); /* versions */
	flags = cursor_u16(entry);
	method = cursor_u16(entry);
	cursor_take(entry, 2, 2); /* time and date */
	out->crc = cursor_u32(entry);
	numbers[STORED_SIZE] = cursor_u32(entry);
	numbers[SIZE] = cursor_u32(entry);
	name_size = cursor_u16(entry);
	extra_size = cursor_u16(entry);
	comment_size = cursor_u16(entry);
	cursor_take(entry, 8, 1); /* disk and attributes */
	numbers[HEADER] = cursor_u32(entry);
	out->name = cursor_bytes(entry, name_size);
	read_wide_fields(cursor_over(cursor_bytes(entry, extra_size), false), numbers);
	cursor_take(entry, comment_size, 1);
	/* The padding that aligns the contents is only in the member's own header. */
	local = record_at(zip, numbers[HEADER] + shift, LOCAL_MAGIC, 22);
	name_size = cursor_u16(&local);
	cursor_take(&local, (size_t)name_size + cursor_u16(&local), 1);
	out->offset = zip.size - local.left;
	out->contents = cursor_bytes(&local, numbers[SIZE]);
	return !entry->overrun && !method && !(flags & IS_ENCRYPTED) && out->name.size &&
	       out->contents.size;
}

static int compare_offsets(const void *left, const void *right)
{
	const struct stored_member *a = left, *b = right;

	return COMPARE(a->offset, b->offset) ?:
		       COMPARE((uintptr_t)a->name.data, (uintptr_t)b->name.data);
}

struct pp_error *zip_list_stored(struct bytes zip, stored_members *out)
{
	struct bytes directory = { 0 };
	struct stored_member member;
	struct cursor entries;
	uint64_t shift = 0;

	/* A comment of up to 64 KiB may follow the last record. */
	for (size_t back = END_SIZE;
	     !directory.size && back <= MIN(zip.size, END_SIZE + UINT16_MAX); back++)
		directory = directory_by_end(zip, zip.size - back, &shift);
	if (!directory.size)
		return error_new(PP_ECORRUPT, "is no zip, or is cut short");
	for (entries = cursor_over(directory, false); cursor_u32(&entries) == ENTRY_MAGIC;) {
		if (read_entry(zip, shift, &entries, &member))
			TRY(vector_push(out, member));
	}
	vector_sort(out, compare_offsets);
	return NULL;
}

bool stored_member_is_whole(const struct stored_member *member)
{
	return crc32_z(0, member->contents.data, member->contents.size) == member->crc;
}
