/* Takes a kernel out of what boot loaders want around it, which may be several layers. */
#pragma once

#include "formats/base/buffer.h"

#define LARGEST_PAYLOAD ((size_t)1 << 30)
#define MOST_WRAPPERS 8
/* Of the places in one file that start like compressed data. */
#define MOST_STREAMS_TRIED 256

struct payload {
	struct buffer contents; /* an ELF file, or a copy of the kernel's memory */
	uint16_t machine; /* EM_NONE if no header says */
	uint8_t word_size;
};

/* Whether @head starts with the header of some kind of boot image. */
bool is_boot_image(struct bytes head);

/*
 * PP_ENOTFOUND means that @file holds no kernel. The message of an error completes "FILE: …". The
 * caller frees ->contents, also on failure.
 */
must_check struct pp_error *payload_unwrap(struct bytes file, struct payload *out);

error_maker struct pp_error *error_boot_image_cut_short(void);

/* The kernel's "Linux version …" line, with its terminator; or empty. */
struct bytes find_banner(struct bytes memory);

/* Whether an ELF file for @machine may be only the program that expands the kernel. */
bool elf_may_wrap_kernel(uint64_t machine);
