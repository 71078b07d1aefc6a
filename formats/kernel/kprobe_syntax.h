/* What may be written to kprobe_events: the limits, legal names, and what each kernel adds. */
#pragma once

#include "formats/base/buffer.h"

#define KPROBE_MOST_EVENT_NAME 63
#define KPROBE_MOST_ARGUMENT_NAME 32
#define KPROBE_MOST_ARGUMENT_TEXT 63
#define KPROBE_MOST_ARGUMENTS 128
#define KPROBE_MOST_ARRAY_ITEMS 63
#define KPROBE_MOST_LOADS 11 /* of 16 steps, five may go on the base, the store and the end */
#define KPROBE_MOST_EVENT_SIZE 3072
#define KPROBE_MOST_LINE 4093
#define KPROBE_MOST_BOOTCONFIG_LINE 255
#define KPROBE_MOST_BOOTCONFIG_FILE 32767

enum kprobe_feature {
	KPROBE_EVENTS = 1 << 0,
	KPROBE_COMM = 1 << 1,
	KPROBE_HEX_TYPES = 1 << 2,
	KPROBE_RETURN_OFFSET = 1 << 3,
	KPROBE_ARG_N = 1 << 4,
	KPROBE_ARRAYS = 1 << 5,
	KPROBE_SYMBOL_TYPE = 1 << 6,
	KPROBE_USER_MEMORY = 1 << 7, /* +u0() and ustring */
	KPROBE_IMMEDIATES = 1 << 8,
	KPROBE_RETURN_SUFFIX = 1 << 9,
	/* For an image that does not say, those so far are assumed, and the rest are not. */
	KPROBE_USUAL_FEATURES = ((1 << 10) - 1) & ~KPROBE_ARG_N,
	KPROBE_SYMSTR_TYPE = 1 << 10,
	KPROBE_CHAR_TYPE = 1 << 11,
	KPROBE_RETURN_ARG_N = 1 << 12,
	KPROBE_PATH_TYPES = 1 << 13,
	/* The README is silent on these two. */
	KPROBE_COMMAND_LINE = 1 << 14,
	KPROBE_BOOTCONFIG = 1 << 15,
};

/* The text of tracefs's README among a kernel's constants, or NULL. */
const char *kprobe_find_readme(struct bytes constants);

/* A mask of enum kprobe_feature. */
unsigned int kprobe_features_of(const char *readme);

/* What follows an argument's colon. */
struct kprobe_type {
	enum {
		KPROBE_TYPE_INTEGER,
		KPROBE_TYPE_BITFIELD,
		KPROBE_TYPE_STRING,
		KPROBE_TYPE_OF_ADDRESS, /* symbol, symstr, %pd or %pD */
	} kind;
	char style; /* of an integer: u, s, x, or c for char */
	unsigned int size; /* in bytes; 0 for a bare u, s or x, which perf allows */
	unsigned int items; /* 0 unless it is an array */
	unsigned int needs; /* features */
	char name[24]; /* without the array's brackets */
};

bool kprobe_type_parse(const char *text, struct kprobe_type *out);

/* Letters, digits and _, with no digit first. A group may also have -. */
bool kprobe_name_is_legal(const char *name, size_t most_length, bool is_group);
bool kprobe_argument_name_is_reserved(const char *name);

/* Sets @out to the legal name nearest to @text, with "_SERIAL" at its end unless that is 0. */
void kprobe_name_distinct(struct buffer *out, const char *text, unsigned int serial,
			  size_t most_length);

/* Whether the kernel would read all of @name as one symbol. */
bool kprobe_symbol_is_usable(const char *name);
