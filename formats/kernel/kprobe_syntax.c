#include "formats/kernel/kprobe_syntax.h"

#include <stdio.h>

#include "formats/base/text.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS
#define MOST_SYMBOL_LENGTH 127 /* in kallsyms before Linux 6.1 */

const char *kprobe_find_readme(struct bytes constants)
{
	static const char title[] = "tracing mini-HOWTO:";
	const uint8_t *start =
		constants.size ? memmem(constants.data, constants.size, title, strlen(title)) :
				 NULL;

	return start ? bytes_string(constants, (size_t)(start - constants.data)) : NULL;
}

unsigned int kprobe_features_of(const char *readme)
{
	static const struct {
		enum kprobe_feature feature;
		const char *witness;
	} witnesses[] = {
		{ KPROBE_EVENTS, "kprobe_events" },
		{ KPROBE_COMM, "$comm" },
		{ KPROBE_HEX_TYPES, "x8/16/32/64" },
		{ KPROBE_RETURN_OFFSET, "place (kretprobe): [<module>:]<symbol>[+<offset>]" },
		{ KPROBE_ARG_N, "$arg<N>" },
		{ KPROBE_ARRAYS, "<array-size>" },
		{ KPROBE_SYMBOL_TYPE, "string, symbol" },
		{ KPROBE_USER_MEMORY, "[u]<offset>" },
		{ KPROBE_IMMEDIATES, "\\imm-value" },
		{ KPROBE_RETURN_SUFFIX, "<symbol>[+<offset>]%return" },
		{ KPROBE_SYMSTR_TYPE, "symstr" },
		{ KPROBE_CHAR_TYPE, "char, string" },
		{ KPROBE_RETURN_ARG_N, "kernel return probes support: $retval, $arg<N>" },
		{ KPROBE_PATH_TYPES, "%pd/%pD" },
	};
	unsigned int features = 0;

	for (size_t i = 0; i < ARRAY_SIZE(witnesses); i++) {
		if (strstr(readme, witnesses[i].witness))
			features |= witnesses[i].feature;
	}
	return features;
}

/* Steps *@text over a short decimal number and then @end. 0 if they are not there. */
static unsigned int take_number(const char **text, const char *end)
{
	size_t length = strspn(*text, DIGITS);
	const char *start = *text;

	if (!length || length > 3 || !text_starts_with(start + length, end))
		return 0;
	*text += length + strlen(end);
	return (unsigned int)strtoul(start, NULL, 10);
}

static bool is_integer_width(unsigned int bits)
{
	return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

static bool parse_bitfield(const char *text, struct kprobe_type *out)
{
	unsigned int width = take_number(&text, "@");
	const char *offset_start = text;
	unsigned int offset = take_number(&text, "/");
	bool has_offset = text != offset_start;
	unsigned int container = take_number(&text, "");

	out->kind = KPROBE_TYPE_BITFIELD;
	out->size = container / 8;
	return width && has_offset && !*text && is_integer_width(container) &&
	       width + offset <= container;
}

static bool parse_item_type(struct kprobe_type *out)
{
	static const struct kprobe_type named[] = {
		{ KPROBE_TYPE_INTEGER, 'c', 1, .needs = KPROBE_CHAR_TYPE, .name = "char" },
		{ KPROBE_TYPE_STRING, .name = "string" },
		{ KPROBE_TYPE_STRING, .needs = KPROBE_USER_MEMORY, .name = "ustring" },
		{ KPROBE_TYPE_OF_ADDRESS, .needs = KPROBE_SYMBOL_TYPE, .name = "symbol" },
		{ KPROBE_TYPE_OF_ADDRESS, .needs = KPROBE_SYMSTR_TYPE, .name = "symstr" },
		{ KPROBE_TYPE_OF_ADDRESS, .needs = KPROBE_PATH_TYPES, .name = "%pd" },
		{ KPROBE_TYPE_OF_ADDRESS, .needs = KPROBE_PATH_TYPES, .name = "%pD" },
	};
	const char *width = out->name + 1;
	unsigned int bits;

	for (size_t i = 0; i < ARRAY_SIZE(named); i++) {
		if (text_equal(out->name, named[i].name)) {
			*out = named[i];
			return true;
		}
	}
	if (out->name[0] == 'b')
		return parse_bitfield(width, out);
	out->style = out->name[0];
	out->needs = out->style == 'x' ? KPROBE_HEX_TYPES : 0;
	bits = take_number(&width, "");
	out->size = bits / 8;
	return strchr("usx", out->style) && !*width && out->name[1] != '0' &&
	       (!out->name[1] || is_integer_width(bits));
}

bool kprobe_type_parse(const char *text, struct kprobe_type *out)
{
	size_t length = strcspn(text, "[");

	*out = (struct kprobe_type){ 0 };
	if (!length || length >= sizeof(out->name))
		return false;
	memcpy(out->name, text, length);
	if (!parse_item_type(out))
		return false;
	if (!text[length])
		return true;
	text += length + 1;
	out->items = take_number(&text, "]");
	out->needs |= KPROBE_ARRAYS;
	return out->items && out->items <= KPROBE_MOST_ARRAY_ITEMS && !*text;
}

bool kprobe_name_is_legal(const char *name, size_t most_length, bool is_group)
{
	size_t length = strspn(name, is_group ? NAME_CHARACTERS "-" : NAME_CHARACTERS);

	return length && length <= most_length && !name[length] && !strchr(DIGITS "-", name[0]);
}

bool kprobe_argument_name_is_reserved(const char *name)
{
	static const char *const reserved[] = { "common_type",		"common_flags",
						"common_preempt_count", "common_pid",
						"common_tgid",		"__probe_ip",
						"__probe_ret_ip",	"__probe_func" };

	for (size_t i = 0; i < ARRAY_SIZE(reserved); i++) {
		if (text_equal(name, reserved[i]))
			return true;
	}
	return false;
}

void kprobe_name_distinct(struct buffer *out, const char *text, unsigned int serial,
			  size_t most_length)
{
	char suffix[16] = "";

	if (serial)
		snprintf(suffix, sizeof(suffix), "_%u", serial);
	out->size = 0;
	if (!*text || strchr(DIGITS, *text))
		buffer_putc(out, '_');
	for (; *text && out->size + strlen(suffix) < most_length; text++)
		buffer_put(out, strchr(NAME_CHARACTERS, *text) ? text : "_", 1);
	buffer_puts(out, suffix);
}

bool kprobe_symbol_is_usable(const char *name)
{
	size_t length = strspn(name, NAME_CHARACTERS ".$");

	/* kallsyms leaves out the stubs that a linker makes. */
	if (text_ends_with(name, "_veneer") || text_ends_with(name, "_from_arm") ||
	    text_ends_with(name, "_from_thumb") || strstr(name, "Thunk_"))
		return false;
	return length && length <= MOST_SYMBOL_LENGTH && !name[length] && !strchr(DIGITS, name[0]);
}
