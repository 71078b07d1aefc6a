/* What a file is, by its first bytes, and what to tell someone who gave it as an image. */
#pragma once

#include "formats/base/bytes.h"

enum file_kind {
	FILE_OTHER,
	FILE_EMPTY,
	FILE_ELF,
	FILE_ARCHIVE,
	FILE_CAPTURE,
	FILE_BOOT_IMAGE,
	FILE_STUB_MAP, /* what Debian installs in place of System.map */
	FILE_SYMBOL_LIST, /* kallsyms or System.map */
	FILE_MODULE_LIST,
	FILE_UNEXPANDABLE, /* compressed, and not even its start can be expanded */
	FILE_JIT_DUMP,
	FILE_IMAGE_MANIFEST, /* of a container */
};

/* As much of a file as file_kind_of() looks at. */
#define FILE_HEAD_SIZE ((size_t)68 << 10)

/* @head is not compressed. */
enum file_kind file_kind_of(struct bytes head);

/* The message to put after the name of a file of any kind but FILE_ELF and FILE_BOOT_IMAGE. */
const char *why_not_an_image(enum file_kind kind);
