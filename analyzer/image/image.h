/*
 * One build of a kernel, module or program: its code, symbols and debug information, which may
 * come from two files or, for a kallsyms or a JIT map, from none. Addresses are link addresses.
 * Any number of threads may use one image.
 */
#pragma once

#include "analyzer/symbols/symtab.h"
#include "formats/base/arena.h"
#include "formats/target/arch.h"

struct image;

/* In a file whose code was dropped: the symbols that a call comes before, as sorted 64-bit words.
 */
#define RETURNS_SECTION ".postperf.returns"

/* Something that an analysis works out once for an image, and keeps with it. */
struct image_extension {
	struct pp_error *(*create)(struct image *image, void **out);
	void (*destroy)(void *value);
};

struct image {
	const struct arch *arch;
	bool big_endian;
	struct build_id build_id;
	struct elf_file *file; /* has the code if any file does; NULL if there are only symbols */
	struct elf_file *debug_file; /* has DWARF, and may be @file; or NULL */
	struct elf_file *symbol_file; /* has the fullest symbol table: @file or @debug_file */
	struct elf_file *dwz_file; /* what @debug_file shares with others; or NULL */
	const struct split_finder *split_finder; /* see debug_info.h; or NULL */
	struct elf_file *mini_file; /* what a stripped @file's .gnu_debugdata holds; or NULL */
	/* A link address less its file offset: with no @file, or if the code lay elsewhere in it.
	 */
	uint64_t offset_bias;
	uint64_t moved_offset, moved_size; /* where it lay then */
	bool has_foreign_debug_file; /* one was left out, since its addresses are not @file's */
	bool is_confirmed; /* by the samples, for want of a build id */
	bool has_unreadable_go_table;
	const struct go_table *go_table; /* of a Go program; or NULL */
	struct jit_code *jit; /* if it is that of a jitdump: see jit_code.h */
	struct symtab symbols; /* of code */
	struct arena
		arena; /* made-up names; while the image is built, or in an extension's create */
	pthread_mutex_t lock;
	VECTOR(struct image_attachment) attachments;
};

/* Takes the files over, also on failure. @debug_file is a second form of @file, or NULL. */
must_check struct pp_error *image_from_files(struct elf_file *file, struct elf_file *debug_file,
					     struct image **out);
/* With no file: the caller fills and finishes ->symbols. */
must_check struct pp_error *image_create_empty(const struct arch *arch, struct image **out);
void image_destroy(struct image *image);

/* Adds the symbols of @lender, which outlives @image. Needs sole access. */
must_check struct pp_error *image_borrow_symbols(struct image *image, const struct image *lender);

static inline bool image_may_have_lines(const struct image *image)
{
	return image->debug_file || image->go_table || image->jit;
}

/* A debug-only file has code sections, but not their bytes. */
bool elf_file_has_code(const struct elf_file *file);
bool elf_file_has_dwarf(const struct elf_file *file);
bool elf_file_is_kernel(const struct elf_file *file);

/* The value of @extension for @image, made on first use. Its create may ask for others. */
must_check struct pp_error *
image_extension_get(struct image *image, const struct image_extension *extension, void **out);

/* The symbols of every allocated section that is not code. */
must_check struct pp_error *image_data_symbols(struct image *image, const struct symtab **out);

/* The file's bytes from @link_addr to the end of their section; empty if it has none. */
struct bytes image_bytes(const struct image *image, uint64_t link_addr);

/* The section around @link_addr, positioned there and in the right mode. False if not stored. */
bool image_code(const struct image *image, uint64_t link_addr, struct code *out);

/* Where a byte of a mapped program was linked. False if no segment loads it. */
bool image_link_addr_of(const struct image *image, uint64_t file_offset, uint64_t *link_addr);

/* Bytes of a program's file that were all linked at their offset plus @bias. */
struct link_span {
	uint64_t offset, size, bias;
};

/* One that holds @file_offset; empty if no segment loads it. */
struct link_span image_link_span_at(const struct image *image, uint64_t file_offset);

/*
 * For an address below the top of a stack: whether a call returns there, so that it belongs to the
 * instruction before. If it starts a function and no call comes before, it was interrupted.
 */
bool image_is_return_address(const struct image *image, uint64_t link_addr);
