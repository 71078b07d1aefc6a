#include "formats/archive/archive_headers.h"

#include <lzma.h>
#include <sys/stat.h>

#include "formats/base/cursor.h"
#include "formats/compress/decompress.h"

#define AR_HEADER_SIZE 60
#define NEW_CPIO_HEADER_SIZE 110
#define OLD_CPIO_HEADER_SIZE 76
#define BINARY_CPIO_HEADER_SIZE 26

#define ZIP_LONGEST_GAP 256
#define ZIP_METHOD_LZMA 14
#define ZIP_METHOD_XZ 95
#define ZIP_EXTRA_ATTRIBUTES 0x6c78

static struct pp_error *check_size(uint64_t size)
{
	return size > ARCHIVE_LARGEST_FIELD ? archive_header_too_large() : NULL;
}

/* libarchive would search on for a header, and find one that was not checked. */
static struct pp_error *no_header(void)
{
	return error_new(PP_ECORRUPT, "it is damaged: a member has no header");
}

uint64_t archive_number_at(struct bytes header, size_t offset, size_t width, int base)
{
	char text[17] = "";

	memcpy(text, header.data + offset, width);
	return strtoull(text, NULL, base);
}

bool archive_has_tar_magic(struct bytes header)
{
	return bytes_start_with(bytes_from(header, 257), "ustar", 5);
}

/* GNU keeps long names in a member called "//", for which libarchive reserves up to 2 GiB. */
static struct pp_error *check_ar(struct bytes header)
{
	if (header.size < AR_HEADER_SIZE || !bytes_start_with(header, "//", 2))
		return NULL;
	return check_size(archive_number_at(header, 48, 10, 10));
}

/* In every form of cpio, libarchive reserves the size of a link's target: 4 GiB or more. */
static struct pp_error *check_link(uint64_t mode, uint64_t size)
{
	return S_ISLNK(mode) ? check_size(size) : NULL;
}

/* It does the same for a name. */
static struct pp_error *check_new_cpio(struct bytes header)
{
	char text[NEW_CPIO_HEADER_SIZE + 1] = "";

	if (header.size < NEW_CPIO_HEADER_SIZE)
		return NULL;
	memcpy(text, header.data, NEW_CPIO_HEADER_SIZE);
	if ((!bytes_start_with(header, "070701", 6) && !bytes_start_with(header, "070702", 6)) ||
	    strspn(text, "0123456789abcdefABCDEF") != NEW_CPIO_HEADER_SIZE)
		return no_header();
	TRY(check_size(archive_number_at(header, 94, 8, 16)));
	return check_link(archive_number_at(header, 14, 8, 16),
			  archive_number_at(header, 54, 8, 16));
}

/* In this form and the next, the field for a name's size is too narrow to pass the limit. */
static struct pp_error *check_old_cpio(struct bytes header)
{
	if (header.size < OLD_CPIO_HEADER_SIZE)
		return NULL;
	if (!bytes_start_with(header, "070707", 6))
		return no_header();
	return check_link(archive_number_at(header, 18, 6, 8),
			  archive_number_at(header, 65, 11, 8));
}

static struct pp_error *check_binary_cpio(struct bytes header, bool big_endian)
{
	if (header.size < BINARY_CPIO_HEADER_SIZE)
		return NULL;
	/* The high half of the size comes first in either byte order. */
	return check_link(load_u16(header.data + 6, big_endian),
			  (uint64_t)load_u16(header.data + 22, big_endian) << 16 |
				  load_u16(header.data + 24, big_endian));
}

static struct pp_error *check_big_cpio(struct bytes header)
{
	return check_binary_cpio(header, true);
}

static struct pp_error *check_little_cpio(struct bytes header)
{
	return check_binary_cpio(header, false);
}

uint32_t archive_cpio_sum(struct bytes header)
{
	if (header.size < NEW_CPIO_HEADER_SIZE || !bytes_start_with(header, "070702", 6))
		return 0;
	return (uint32_t)archive_number_at(header, 102, 8, 16);
}

/* Only this extra field, which is libarchive's own, gives a local header a mode. */
static bool zip_attributes_say_link(struct bytes field)
{
	struct cursor cursor = cursor_over(field, false);
	uint8_t present = cursor_u8(&cursor);

	for (uint8_t more = present; more & 0x80;)
		more = cursor_u8(&cursor);
	cursor_take(&cursor, (present & 1U) + (present >> 1 & 1U), 2);
	return present & 4 && S_ISLNK(cursor_u32(&cursor) >> 16);
}

static bool zip_member_is_link(struct bytes extra)
{
	for (struct cursor cursor = cursor_over(extra, false); cursor.left;) {
		uint16_t id = cursor_u16(&cursor);
		struct bytes field = cursor_bytes(&cursor, cursor_u16(&cursor));

		if (id == ZIP_EXTRA_ATTRIBUTES && zip_attributes_say_link(field))
			return true;
	}
	return false;
}

/* With no room for output, liblzma stops after the block's header. */
static struct pp_error *check_first_xz_block(struct bytes start)
{
	lzma_stream stream = { .next_in = start.data, .avail_in = start.size };
	lzma_ret status = lzma_stream_decoder(&stream, DICTIONARY_LIMIT, 0);

	if (status == LZMA_OK)
		status = lzma_code(&stream, LZMA_RUN);
	lzma_end(&stream);
	return status == LZMA_MEMLIMIT_ERROR ? error_dictionary_too_large() : NULL;
}

/* libarchive reserves up to 4 GiB for a link's target, and for an xz or lzma dictionary. */
static struct pp_error *check_zip_member(struct bytes header)
{
	struct cursor cursor = cursor_over(bytes_from(header, 8), false);
	uint16_t method = cursor_u16(&cursor), name_size, extra_size;
	uint32_t stored_size;

	cursor_take(&cursor, 2, 4); /* time and checksum */
	stored_size = cursor_u32(&cursor);
	cursor_u32(&cursor);
	name_size = cursor_u16(&cursor);
	extra_size = cursor_u16(&cursor);
	cursor_bytes(&cursor, name_size);
	if (zip_member_is_link(cursor_bytes(&cursor, extra_size)))
		TRY(check_size(stored_size));
	if (method == ZIP_METHOD_XZ)
		return check_first_xz_block(cursor_rest(&cursor));
	cursor_bytes(&cursor, 5); /* lzma's version and settings */
	if (method == ZIP_METHOD_LZMA && cursor_u32(&cursor) >= DICTIONARY_LIMIT)
		return error_dictionary_too_large();
	return NULL;
}

/* The sizes of the member before may still lie in front of the header. */
static struct pp_error *check_zip(struct bytes header)
{
	for (size_t gap = 0; gap < ZIP_LONGEST_GAP; gap++) {
		struct bytes rest = bytes_from(header, gap);

		if (bytes_start_with(rest, "PK\3\4", 4))
			return check_zip_member(rest);
		/* The directory ends the members. */
		if (!rest.size || bytes_start_with(rest, "PK\1\2", 4) ||
		    bytes_start_with(rest, "PK\5\6", 4) || bytes_start_with(rest, "PK\6\6", 4))
			return NULL;
	}
	return no_header();
}

const struct archive_format *archive_format_of(struct bytes head)
{
	static const struct archive_format tar = { archive_read_support_format_tar };
	static const struct {
		const char *magic;
		struct archive_format format;
	} others[] = {
		{ "!<arch>\n", { archive_read_support_format_ar, 8, check_ar } },
		{ "070701", { archive_read_support_format_cpio, 0, check_new_cpio } },
		{ "070702", { archive_read_support_format_cpio, 0, check_new_cpio } },
		{ "070707", { archive_read_support_format_cpio, 0, check_old_cpio } },
		{ "\x71\xc7", { archive_read_support_format_cpio, 0, check_big_cpio } },
		{ "\xc7\x71", { archive_read_support_format_cpio, 0, check_little_cpio } },
		{ "PK", { archive_read_support_format_zip_streamable, 0, check_zip } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(others) && !archive_has_tar_magic(head); i++) {
		if (bytes_start_with(head, others[i].magic, strlen(others[i].magic)))
			return &others[i].format;
	}
	return &tar;
}
