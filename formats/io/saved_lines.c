#include "formats/io/saved_lines.h"

#include <errno.h>
#include <iconv.h>

#include "formats/base/text.h"

#define UTF8_MARK "\xef\xbb\xbf"
#define USUAL_LINE 256 /* at most */
#define NO_BREAK_SPACE "\xc2\xa0"

const char *saved_wide_encoding(struct bytes bytes)
{
	const uint8_t *at = bytes.data;

	if (bytes.size < 4)
		return NULL;
	if (bytes_start_with(bytes, "\xfe\xff", 2) || (!at[0] && at[1] && !at[2] && at[3]))
		return "UTF-16BE";
	if (bytes_start_with(bytes, "\xff\xfe", 2) || (at[0] && !at[1] && at[2] && !at[3]))
		return "UTF-16LE";
	return NULL;
}

struct pp_error *saved_lines_decode(struct buffer *out, struct bytes bytes, const char *file_name)
{
	const char *encoding = saved_wide_encoding(bytes);
	char *from = (char *)bytes.data, *to;
	size_t room = 2 * bytes.size;
	iconv_t converter;
	bool is_sound;

	if (!encoding) {
		buffer_put(out, bytes.data, bytes.size);
		return NULL;
	}
	if (!buffer_reserve(out, room))
		return error_no_memory();
	to = out->data;
	converter = iconv_open("UTF-8", encoding);
	is_sound = (intptr_t)converter != -1;
	if (is_sound) {
		/* EINVAL is a cut inside the last character. */
		is_sound = iconv(converter, &from, &bytes.size, &to, &room) != SIZE_MAX ||
			   errno == EINVAL;
		iconv_close(converter);
	}
	out->size = (size_t)(to - out->data);
	return is_sound ? NULL :
			  error_new(PP_ECORRUPT, "%s: cannot be read as UTF-16; save it as UTF-8",
				    file_name);
}

/* Colours and the like are ESC, "[", parameters and a letter. */
static char *skip_escape_code(char *at)
{
	for (at += 2; *at >= ' ' && *at < '@';)
		at++;
	return at + (*at >= '@');
}

/* An assembler's numbered labels hold a byte 1 or 2 after their number, and some reach kallsyms. */
static bool ends_in_label(const char *start, const char *end)
{
	const char *at = end;

	while (at > start && end - at < 10 && is_digit(at[-1]))
		at--;
	return at > start && at < end && at[-1] == 'L';
}

/* more's prompt, which may end in "(42%)". */
static char *past_pager_prompt(char *text)
{
	if (text[0] != '-' || !text_starts_with(text, "--More--"))
		return text;
	text += strlen("--More--");
	return text[0] == '(' ? text + strspn(text, "(0123456789%") + (strchr(text, ')') != NULL) :
				text;
}

/* Steps over a line that needs no cleaning, as nearly all do. */
static char *past_clean_line(char *at, const char *end)
{
	char *newline = at < end ? memchr(at, '\n', MIN((size_t)(end - at), USUAL_LINE)) : NULL;

	return newline && is_plain_ascii((struct bytes){ (uint8_t *)at, (size_t)(newline - at) }) ?
		       newline :
		       at;
}

char *saved_line_take(char *at, const char *end, enum saved_alphabet alphabet,
		      struct saved_line *line)
{
	char *start = at, *to;

	line->has_nul = false;
	to = at = past_clean_line(at, end);
	if (at == start && text_starts_with(at, UTF8_MARK))
		at += strlen(UTF8_MARK);
	while (at < end && *at != '\n' && *at != '\r') {
		uint8_t c = (uint8_t)*at++;

		line->has_nul |= !c;
		if (likely(c >= ' ' && c < 0x7f) ||
		    ((c == 1 || c == 2) && ends_in_label(start, to)))
			*to++ = (char)c;
		else if (c == '\033' && *at == '[' && (alphabet != ANY_BYTES || to == start))
			at = skip_escape_code(at - 1);
		else if (c == '\b' && alphabet != ANY_BYTES)
			to -= to > start;
		else if (alphabet == MOSTLY_ASCII && text_starts_with(at - 1, NO_BREAK_SPACE))
			*to++ = ' ', at++;
		else
			*to++ = alphabet == ASCII_ONLY || !c ? ' ' : (char)c;
	}
	while (at[0] == '\r' && (at[1] == '\r' || at[1] == '\n'))
		at++;
	line->ending = *at;
	while (to > start && (to[-1] == ' ' || to[-1] == '\t'))
		to--;
	*to = 0;
	line->text = past_pager_prompt(start);
	return at + (at < end);
}
