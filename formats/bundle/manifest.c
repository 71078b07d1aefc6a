#include "formats/bundle/manifest.h"

#include <inttypes.h>
#include <xxhash.h>

#define FIRST_WORD "postperf-bundle"
#define LAST_WORD "end "
#define LAST_LINE_SIZE (sizeof(LAST_WORD) + 16)

static void put_word(struct buffer *out, const char *text)
{
	for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
		if (*at <= ' ' || *at >= 0x7f || *at == '%')
			buffer_printf(out, "%%%02x", *at);
		else
			buffer_putc(out, (char)*at);
	}
}

void manifest_put(const struct manifest *manifest, struct buffer *out)
{
	const struct manifest_options *options = &manifest->options;

	buffer_printf(out, FIRST_WORD " %d\n", BUNDLE_VERSION);
	if (options->arch) {
		buffer_puts(out, "option arch ");
		put_word(out, options->arch);
		buffer_putc(out, '\n');
	}
	if (options->has_kaslr_offset)
		buffer_printf(out, "option kaslr-offset 0x%" PRIx64 "\n", options->kaslr_offset);
	buffer_puts(out, options->ignore_vmlinux ? "option ignore-vmlinux\n" : "");
	buffer_puts(out, options->no_infer ? "option no-infer\n" : "");
	buffer_puts(out, options->no_rewind ? "option no-rewind\n" : "");
	vector_for_each(file, &manifest->files) {
		buffer_printf(out, "file %016" PRIx64 " %" PRIu64 " ", file->checksum, file->size);
		put_word(out, file->path);
		buffer_puts(out, file->was_named ? " named\n" : "\n");
	}
	buffer_printf(out, LAST_WORD "%016" PRIx64 "\n",
		      (uint64_t)XXH3_64bits(out->data, out->size));
}

/* Undoes put_word() in place. "" past the last word. */
static const char *take_word(char **line)
{
	char *word = strsep(line, " "), *to = word;

	if (!word)
		return "";
	for (const char *from = word; *from; to++) {
		uint64_t byte;

		if (from[0] == '%' && from[1] && from[2] &&
		    text_to_u64((char[]){ from[1], from[2], 0 }, 16, &byte)) {
			*to = (char)byte;
			from += 3;
		} else {
			*to = *from++;
		}
	}
	*to = 0;
	return word;
}

static bool parse_option(char *line, struct manifest_options *options)
{
	const char *name = take_word(&line), *value = take_word(&line);

	if (text_equal(name, "arch"))
		options->arch = value;
	else if (text_equal(name, "ignore-vmlinux"))
		options->ignore_vmlinux = true;
	else if (text_equal(name, "no-infer"))
		options->no_infer = true;
	else if (text_equal(name, "no-rewind"))
		options->no_rewind = true;
	else if (text_equal(name, "kaslr-offset") && text_to_u64(value, 0, &options->kaslr_offset))
		options->has_kaslr_offset = true;
	else
		return false;
	return true;
}

static struct pp_error *damaged(void)
{
	return error_new(PP_ECORRUPT, "the bundle's manifest is damaged; copy the file again");
}

static struct pp_error *parse_line(char *line, struct manifest *out)
{
	const char *keyword = take_word(&line);
	struct manifest_file file;

	if (text_equal(keyword, "option"))
		return parse_option(line, &out->options) ? NULL : damaged();
	if (!text_equal(keyword, "file") || !text_to_u64(take_word(&line), 16, &file.checksum) ||
	    !text_to_u64(take_word(&line), 10, &file.size))
		return damaged();
	file.path = take_word(&line);
	file.was_named = text_equal(take_word(&line), "named");
	return vector_push(&out->files, file);
}

static bool checksum_holds(struct bytes text)
{
	char digits[17] = "";
	uint64_t checksum;
	size_t body_size;

	if (text.size < LAST_LINE_SIZE)
		return false;
	body_size = text.size - LAST_LINE_SIZE;
	memcpy(digits, text.data + body_size + strlen(LAST_WORD), 16);
	return text_to_u64(digits, 16, &checksum) && checksum == XXH3_64bits(text.data, body_size);
}

struct pp_error *manifest_parse(struct bytes text, struct arena *arena, struct manifest *out)
{
	char *rest = arena_strndup(arena, text.size ? (const char *)text.data : "", text.size);
	char *line = strsep(&rest, "\n");
	uint64_t version;

	if (!line)
		return error_no_memory();
	if (!text_equal(take_word(&line), FIRST_WORD) ||
	    !text_to_u64(take_word(&line), 10, &version) || !version)
		return damaged();
	if (version > BUNDLE_VERSION)
		return error_new(PP_EUNSUPPORTED,
				 "is a bundle of version %" PRIu64
				 ", and this postperf reads up to version %d; use a later postperf",
				 version, BUNDLE_VERSION);
	if (!checksum_holds(text))
		return damaged();
	while ((line = strsep(&rest, "\n"))) {
		if (text_starts_with(line, LAST_WORD))
			return NULL;
		TRY(parse_line(line, out));
	}
	return damaged();
}

void manifest_deinit(struct manifest *manifest)
{
	vector_deinit(&manifest->files);
}
