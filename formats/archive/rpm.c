#include "formats/archive/rpm.h"

#include <nettle/base16.h>

#define LEAD_SIZE 96
#define ENTRY_SIZE 16 /* also of the intro before a header's entries */
#define LARGEST_HEADER (UINT64_C(256) << 20) /* as in rpm itself */
#define SIGNATURE_MD5 1004
#define HEADER_PAYLOAD_SHA256 5092

/* What lies from the value of @tag to the end of @header; empty if there is no such tag. */
static struct bytes find_tag(struct bytes header, uint32_t tag)
{
	uint32_t count = load_u32(header.data + 8, true);

	for (size_t i = 1; i <= count; i++) {
		const uint8_t *entry = header.data + i * ENTRY_SIZE;

		if (load_u32(entry, true) == tag)
			return bytes_from(header, (count + UINT64_C(1)) * ENTRY_SIZE +
							  load_u32(entry + 8, true));
	}
	return (struct bytes){ 0 };
}

/* The size of the pending part, as far as its bytes tell it yet. */
static uint64_t part_size(const struct rpm *rpm)
{
	struct bytes part = buffer_bytes(&rpm->pending);
	uint64_t size;

	if (rpm->part == RPM_LEAD)
		return LEAD_SIZE;
	if (part.size < ENTRY_SIZE)
		return ENTRY_SIZE;
	if (!bytes_start_with(part, "\x8e\xad\xe8\x01", 4))
		return UINT64_MAX;
	size = (load_u32(part.data + 8, true) + UINT64_C(1)) * ENTRY_SIZE +
	       load_u32(part.data + 12, true);
	return rpm->part == RPM_SIGNATURE ? align_up(size, 8) : size;
}

static void finish_part(struct rpm *rpm)
{
	struct bytes part = buffer_bytes(&rpm->pending), value;

	if (rpm->part == RPM_SIGNATURE) {
		value = find_tag(part, SIGNATURE_MD5);
		rpm->has_md5 = value.size >= sizeof(rpm->wanted_md5);
		if (rpm->has_md5)
			memcpy(rpm->wanted_md5, value.data, sizeof(rpm->wanted_md5));
	} else if (rpm->part == RPM_HEADER) {
		value = find_tag(part, HEADER_PAYLOAD_SHA256);
		rpm->has_sha256 =
			strlen(bytes_string(value, 0) ?: "") == sizeof(rpm->wanted_sha256);
		if (rpm->has_sha256)
			memcpy(rpm->wanted_sha256, value.data, sizeof(rpm->wanted_sha256));
		sha256_init(&rpm->sha256);
		md5_init(&rpm->md5);
		md5_update(&rpm->md5, part.size, part.data);
	}
	buffer_deinit(&rpm->pending);
	rpm->pending = (struct buffer){ 0 };
	rpm->part++;
}

static struct pp_error *check_digests(struct rpm *rpm)
{
	uint8_t md5[MD5_DIGEST_SIZE], sha256[SHA256_DIGEST_SIZE];
	char hex[sizeof(rpm->wanted_sha256)];

	if (rpm->part != RPM_PAYLOAD)
		return error_new(PP_ECORRUPT, "it is cut short in its rpm headers");
	md5_digest(&rpm->md5, sizeof(md5), md5);
	sha256_digest(&rpm->sha256, sizeof(sha256), sha256);
	base16_encode_update(hex, sizeof(sha256), sha256);
	if ((rpm->has_md5 && memcmp(md5, rpm->wanted_md5, sizeof(md5)) != 0) ||
	    (rpm->has_sha256 && memcmp(hex, rpm->wanted_sha256, sizeof(hex)) != 0))
		return error_new(
			PP_EMISMATCH,
			"it is damaged or cut short, since it does not match its rpm digest");
	return NULL;
}

struct pp_error *rpm_read(struct rpm *rpm, struct bytes *input, uint8_t *into, size_t size,
			  size_t *got)
{
	*got = 0;
	if (!input->size)
		return check_digests(rpm);
	while (rpm->part != RPM_PAYLOAD && input->size) {
		uint64_t wanted = part_size(rpm);
		size_t taken;

		if (wanted > LARGEST_HEADER)
			return error_new(PP_ECORRUPT, "its rpm headers are damaged");
		taken = MIN((size_t)wanted - rpm->pending.size, input->size);
		buffer_put(&rpm->pending, input->data, taken);
		TRY(buffer_check(&rpm->pending));
		*input = bytes_from(*input, taken);
		if (rpm->pending.size == part_size(rpm))
			finish_part(rpm);
	}
	*got = MIN(size, input->size);
	memcpy(into, input->data, *got);
	*input = bytes_from(*input, *got);
	if (rpm->has_md5 && *got)
		md5_update(&rpm->md5, *got, into);
	if (rpm->has_sha256)
		sha256_update(&rpm->sha256, *got, into);
	return NULL;
}

void rpm_deinit(struct rpm *rpm)
{
	buffer_deinit(&rpm->pending);
}
