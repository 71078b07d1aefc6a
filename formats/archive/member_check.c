#include "formats/archive/member_check.h"

#include <nettle/base16.h>

#include "formats/base/text.h"

#define MD5_DIGITS ((size_t)2 * MD5_DIGEST_SIZE)

/* A line is the digits, two spaces and the path. */
const char *md5sums_path(const char *line)
{
	const char *path = line + MD5_DIGITS + 2;

	return text_starts_with(path, "./") ? path + 2 : path;
}

static bool has_path(const void *line, const void *path)
{
	return text_equal(md5sums_path(line), path);
}

const char *md5sums_find(const struct md5sums *sums, const char *path)
{
	return hash_table_find(&sums->lines, hash_string(path), has_path, path);
}

struct pp_error *md5sums_parse(struct md5sums *sums, struct bytes text)
{
	md5sums_deinit(sums);
	buffer_put(&sums->text, text.data, text.size);
	buffer_putc(&sums->text, 0);
	TRY(buffer_check(&sums->text));
	for (char *rest = sums->text.data, *line; (line = strsep(&rest, "\n"));) {
		if (strlen(line) > MD5_DIGITS + 2 && !md5sums_find(sums, md5sums_path(line)))
			TRY(hash_table_insert(&sums->lines, hash_string(md5sums_path(line)), line));
	}
	return NULL;
}

void md5sums_deinit(struct md5sums *sums)
{
	buffer_deinit(&sums->text);
	hash_table_deinit(&sums->lines);
	*sums = (struct md5sums){ 0 };
}

void member_check_start(struct member_check *check, struct bytes head)
{
	check->has_started = true;
	md5_init(&check->md5);
	member_check_add(check, head);
}

void member_check_add(struct member_check *check, struct bytes part)
{
	if (!check->has_started)
		return;
	if (check->wanted_md5)
		md5_update(&check->md5, part.size, part.data);
	for (size_t i = 0; check->wanted_sum && i < part.size; i++)
		check->sum += part.data[i];
}

bool member_check_finish(struct member_check *check)
{
	uint8_t md5[MD5_DIGEST_SIZE];
	char hex[MD5_DIGITS];

	if (!check->has_started)
		return true;
	check->has_started = false;
	md5_digest(&check->md5, sizeof(md5), md5);
	base16_encode_update(hex, sizeof(md5), md5);
	return check->sum == check->wanted_sum &&
	       (!check->wanted_md5 || strncasecmp(hex, check->wanted_md5, MD5_DIGITS) == 0);
}
