#include "formats/boot/wrappers.h"

#include <zlib.h>

#include "formats/base/text.h"
#include "formats/boot/kallsyms_table.h"
#include "formats/compress/decompress.h"
#include "formats/elf/elf_file.h"

#define LONGEST_VENDOR_HEADER ((size_t)64 << 10)
#define IMAGE_MAGIC_AT 0x38
#define PE_SECTION_SIZE 40
#define UBOOT_HEADER_SIZE 64
/* A chance match of a magic number expands to less than this. */
#define LEAST_REAL_STREAM 4096

struct unwrapping {
	struct bytes inner; /* in the file, or in the payload's contents */
	struct payload *out;
	bool is_done;
	bool was_declared; /* a header has said that a kernel is inside */
};

struct pp_error *error_boot_image_cut_short(void)
{
	return error_new(PP_ECORRUPT, "is a boot image that is cut short; copy the file again");
}

static struct pp_error *damaged(void)
{
	return error_new(PP_ECORRUPT, "is a boot image that is damaged; copy the file again");
}

static struct pp_error *no_kernel(void)
{
	return error_new(PP_ENOTFOUND,
			 "holds no Linux kernel; give the target's vmlinuz or vmlinux");
}

struct bytes find_banner(struct bytes memory)
{
	static const char prefix[] = "Linux version ";
	const uint8_t *at;

	while (memory.size && (at = memmem(memory.data, memory.size, prefix, strlen(prefix)))) {
		memory = bytes_from(memory, (size_t)(at - memory.data) + strlen(prefix));
		if (memory.size && is_digit(memory.data[0]))
			return (struct bytes){ at, bytes_string(memory, 0) ?
							   strlen((const char *)at) + 1 :
							   0 };
	}
	return (struct bytes){ 0 };
}

static bool shows_kernel(struct bytes memory)
{
	return find_banner(memory).size || kallsyms_may_be_in(memory);
}

/* 0 past the end of the file. */
static uint64_t number_at(struct bytes file, uint64_t offset, size_t width, bool big_endian)
{
	return bytes_hold(file, offset, width) ? load_uint(file.data + offset, width, big_endian) :
						 0;
}

static uint64_t little(struct bytes file, uint64_t offset, size_t width)
{
	return number_at(file, offset, width, false);
}

static struct pp_error *narrow(struct unwrapping *self, uint64_t offset, uint64_t size)
{
	if (!bytes_hold(self->inner, offset, size))
		return error_boot_image_cut_short();
	self->inner = bytes_slice(self->inner, offset, size);
	return NULL;
}

static void set_machine(struct unwrapping *self, uint16_t machine, uint8_t word_size)
{
	self->out->machine = machine;
	self->out->word_size = word_size;
}

/* Takes @expanded over. */
static void go_into(struct unwrapping *self, struct buffer *expanded)
{
	buffer_deinit(&self->out->contents);
	self->out->contents = *expanded;
	*expanded = (struct buffer){ 0 };
	self->inner = buffer_bytes(&self->out->contents);
}

static struct pp_error *reword(struct pp_error *error)
{
	enum pp_errc code = error->code;

	if (code != PP_ECORRUPT && code != PP_EMISMATCH)
		return error;
	error_free(error);
	return code == PP_ECORRUPT ? error_boot_image_cut_short() : damaged();
}

static struct pp_error *expand(struct unwrapping *self, enum compression kind)
{
	auto_buffer struct buffer expanded = { 0 };
	struct pp_error *error = decompress_stream(kind, self->inner, LARGEST_PAYLOAD, &expanded);

	if (error && !self->was_declared && error->code != PP_ENOMEM &&
	    !is_boot_image(buffer_bytes(&expanded)) && !shows_kernel(buffer_bytes(&expanded))) {
		error_free(error);
		return no_kernel();
	}
	if (error)
		return reword(error);
	go_into(self, &expanded);
	return NULL;
}

/*
 * The decompressor's own code holds magic numbers too, and a kernel holds its compressed
 * configuration. So a stream counts only if it expands to a kernel.
 */
static struct pp_error *search_for_stream(struct unwrapping *self)
{
	struct pp_error *failure = NULL;
	size_t room = LARGEST_PAYLOAD, at = 0;

	for (int tried = 0; tried < MOST_STREAMS_TRIED && room; tried++, at++) {
		auto_buffer struct buffer expanded = { 0 };
		enum compression kind = compression_find(self->inner, &at);
		struct pp_error *error;

		if (kind == COMPRESSION_NONE)
			break;
		error = decompress_stream(kind, bytes_from(self->inner, at), room, &expanded);
		if (!error && shows_kernel(buffer_bytes(&expanded))) {
			error_free(failure);
			go_into(self, &expanded);
			return NULL;
		}
		room -= MIN(room, expanded.size);
		/* bzip2 and lz4 give nothing before a whole block has come. */
		if (error && self->was_declared &&
		    (expanded.size >= LEAST_REAL_STREAM ||
		     (!failure && error->code != PP_EMISMATCH))) {
			error_free(failure);
			failure = take(error);
		}
		error_free(error);
	}
	return failure ? reword(failure) : no_kernel();
}

/*
 * For a file that may be the kernel itself, or a program that expands it. lz4 and lzo leave much
 * text as it is, so a banner alone decides last.
 */
static struct pp_error *open_plain_or_packed(struct unwrapping *self)
{
	struct pp_error *error;

	self->is_done = kallsyms_may_be_in(self->inner);
	error = self->is_done ? NULL : search_for_stream(self);
	if (!error || error->code != PP_ENOTFOUND || !find_banner(self->inner).size)
		return error;
	error_free(error);
	self->is_done = true;
	return NULL;
}

static struct bytes pe_sections(struct bytes file)
{
	uint64_t header = little(file, 0x3c, 4);

	if (!bytes_start_with(file, "MZ", 2) ||
	    !bytes_start_with(bytes_from(file, header), "PE\0\0", 4))
		return (struct bytes){ 0 };
	return bytes_slice(file, header + 24 + little(file, header + 20, 2),
			   little(file, header + 6, 2) * PE_SECTION_SIZE);
}

static struct bytes linux_section(struct bytes file)
{
	struct bytes rest = pe_sections(file);

	while (rest.size && !bytes_start_with(rest, ".linux\0", 8))
		rest = bytes_from(rest, PE_SECTION_SIZE);
	return rest;
}

static struct pp_error *open_unified(struct unwrapping *self)
{
	struct bytes section = linux_section(self->inner);
	uint64_t stored = little(section, 16, 4);

	return narrow(self, little(section, 20, 4), MIN(stored, little(section, 8, 4) ?: stored));
}

static struct pp_error *open_zboot(struct unwrapping *self)
{
	if (self->inner.size < 16)
		return error_boot_image_cut_short();
	return narrow(self, little(self->inner, 8, 4), little(self->inner, 12, 4));
}

static struct pp_error *open_bzimage(struct unwrapping *self)
{
	uint64_t setup_size = ((little(self->inner, 0x1f1, 1) ?: 4) + 1) * 512;

	if (self->inner.size < setup_size)
		return error_boot_image_cut_short();
	/* Boot protocol 2.08 added the payload's place. */
	if (little(self->inner, 0x206, 2) < 0x208)
		return search_for_stream(self);
	return narrow(self, setup_size + little(self->inner, 0x248, 4),
		      little(self->inner, 0x24c, 4));
}

static struct pp_error *open_android(struct unwrapping *self)
{
	/* Before there were versions, some vendors kept the size of a device tree there. */
	uint64_t version = little(self->inner, 40, 4);
	bool has_fixed_pages = version >= 3 && version < 16;

	if (self->inner.size < 44)
		return error_boot_image_cut_short();
	return narrow(self, has_fixed_pages ? 4096 : little(self->inner, 36, 4),
		      little(self->inner, 8, 4));
}

static struct pp_error *open_uboot(struct unwrapping *self)
{
	enum {
		TYPE_MULTI = 4,
		PACKED_WITH_LZMA = 3
	};
	static const struct {
		uint16_t machine;
		uint8_t word_size;
	} machines[] = {
		[2] = { EM_ARM, 4 },	  [3] = { EM_386, 4 },	   [5] = { EM_MIPS, 4 },
		[6] = { EM_MIPS, 8 },	  [7] = { EM_PPC, 4 },	   [8] = { EM_S390, 8 },
		[22] = { EM_AARCH64, 8 }, [24] = { EM_X86_64, 8 }, [26] = { EM_RISCV, 8 }
	};
	struct bytes header = self->inner;
	uint64_t arch = little(header, 29, 1), crc = number_at(header, 24, 4, true), list_size = 4;

	TRY(narrow(self, UBOOT_HEADER_SIZE, number_at(header, 12, 4, true)));
	if (crc && crc != crc32_z(0, self->inner.data, self->inner.size))
		return damaged();
	if (arch < ARRAY_SIZE(machines))
		set_machine(self, machines[arch].machine, machines[arch].word_size);
	/* A list of sizes comes before several files, of which the kernel is the first. */
	if (little(header, 30, 1) == TYPE_MULTI) {
		while (little(self->inner, list_size - 4, 4))
			list_size += 4;
		TRY(narrow(self, list_size, number_at(self->inner, 0, 4, true)));
	}
	/* Routers tune lzma's settings, and then it has no magic. */
	return little(header, 31, 1) == PACKED_WITH_LZMA ? expand(self, COMPRESSION_LZMA) : NULL;
}

static struct pp_error *open_zimage(struct unwrapping *self)
{
	bool big_endian = little(self->inner, 0x24, 1) == 1;
	uint64_t start = number_at(self->inner, 0x28, 4, big_endian);

	set_machine(self, EM_ARM, 4);
	if (number_at(self->inner, 0x2c, 4, big_endian) > start + self->inner.size)
		return error_boot_image_cut_short();
	return search_for_stream(self);
}

static struct pp_error *open_s390(struct unwrapping *self)
{
	struct pp_error *error = open_plain_or_packed(self);

	set_machine(self, EM_S390, 8);
	if (!error || error->code != PP_ENOTFOUND)
		return error;
	/* Nothing but a kernel has this header, which gives no length. */
	error_free(error);
	return error_boot_image_cut_short();
}

/* The size in the header includes zeroed memory, so only EFI's sections give the file's. */
static struct pp_error *open_image(struct unwrapping *self, uint16_t machine, uint8_t word_size)
{
	set_machine(self, machine, word_size);
	self->is_done = true;
	for (struct bytes rest = pe_sections(self->inner); rest.size;
	     rest = bytes_from(rest, PE_SECTION_SIZE)) {
		if (!bytes_hold(self->inner, little(rest, 20, 4), little(rest, 16, 4)))
			return error_boot_image_cut_short();
	}
	return shows_kernel(self->inner) ? NULL : error_boot_image_cut_short();
}

static struct pp_error *open_arm64(struct unwrapping *self)
{
	return open_image(self, EM_AARCH64, 8);
}

static struct pp_error *open_riscv(struct unwrapping *self)
{
	/* A 32-bit kernel is loaded 4 MiB into memory, and a 64-bit one 2 MiB. */
	return open_image(self, EM_RISCV, little(self->inner, 8, 8) == 4 << 20 ? 4 : 8);
}

typedef struct pp_error *opener(struct unwrapping *self);

#define WRAPPER(offset, magic, open)                   \
	{                                              \
		offset, magic, sizeof(magic) - 1, open \
	}

static opener *opener_for(struct bytes head)
{
	static const struct {
		size_t offset;
		const char *magic;
		size_t size;
		opener *open;
	} wrappers[] = {
		WRAPPER(0, "ANDROID!", open_android),
		WRAPPER(0, "\x27\x05\x19\x56", open_uboot),
		WRAPPER(4, "zimg", open_zboot),
		WRAPPER(0x202, "HdrS", open_bzimage),
		WRAPPER(IMAGE_MAGIC_AT, "ARM\x64", open_arm64),
		WRAPPER(IMAGE_MAGIC_AT, "RSC\5", open_riscv),
		WRAPPER(0x30, "RISCV\0\0\0", open_riscv),
		WRAPPER(0x24, "\x18\x28\x6f\x01", open_zimage),
		WRAPPER(0x24, "\x01\x6f\x28\x18", open_zimage),
		WRAPPER(0x10008, "S390EP", open_s390),
	};

	if (linux_section(head).size)
		return open_unified;
	for (size_t i = 0; i < ARRAY_SIZE(wrappers); i++) {
		if (bytes_start_with(bytes_from(head, wrappers[i].offset), wrappers[i].magic,
				     wrappers[i].size))
			return wrappers[i].open;
	}
	return NULL;
}

bool is_boot_image(struct bytes head)
{
	return opener_for(head);
}

/* Some vendors put a header of their own before an Image. */
static struct pp_error *open_unknown(struct unwrapping *self)
{
	for (size_t at = 1; at < MIN(self->inner.size, LONGEST_VENDOR_HEADER); at++) {
		struct bytes rest = bytes_from(self->inner, at);
		opener *open = opener_for(rest);

		if ((open == open_arm64 || open == open_riscv) && kallsyms_may_be_in(rest)) {
			self->inner = rest;
			return NULL;
		}
		if (open)
			break;
	}
	return open_plain_or_packed(self);
}

bool elf_may_wrap_kernel(uint64_t machine)
{
	return machine == EM_MIPS || machine == EM_PPC;
}

static struct pp_error *open_elf(struct unwrapping *self)
{
	struct bytes header = self->inner;
	uint64_t machine = number_at(header, offsetof(Elf32_Ehdr, e_machine), 2,
				     little(header, EI_DATA, 1) == ELFDATA2MSB);
	uint8_t word_size = little(header, EI_CLASS, 1) == ELFCLASS64 ? 8 : 4;
	struct pp_error *error;

	self->is_done = !elf_may_wrap_kernel(machine) || kallsyms_may_be_in(header);
	if (self->is_done)
		return NULL;
	error = search_for_stream(self);
	if (!error)
		set_machine(self, (uint16_t)machine, word_size);
	if (!error || error->code != PP_ENOTFOUND)
		return error;
	error_free(error);
	self->is_done = true;
	return NULL;
}

static struct pp_error *open_layer(struct unwrapping *self)
{
	enum compression compression = compression_of(self->inner);
	opener *open = opener_for(self->inner);

	if (is_elf(self->inner))
		return open_elf(self);
	/* Data that does not shrink is stored as it is, magic numbers and all. */
	if (compression != COMPRESSION_NONE)
		return expand(self, compression);
	self->was_declared |= !!open;
	return open ? open(self) : open_unknown(self);
}

struct pp_error *payload_unwrap(struct bytes file, struct payload *out)
{
	struct unwrapping self = { file, out };
	auto_buffer struct buffer copy = { 0 };

	*out = (struct payload){ 0 };
	for (int layers = 0; !self.is_done; layers++) {
		if (layers > MOST_WRAPPERS || self.inner.size > LARGEST_PAYLOAD)
			return error_new(
				PP_ELIMIT,
				"is larger than 1 GiB or has more than %d layers, unlike any boot image; give the kernel itself",
				MOST_WRAPPERS);
		TRY(open_layer(&self));
	}
	if (self.inner.data == (const uint8_t *)out->contents.data)
		return NULL;
	buffer_put(&copy, self.inner.data, self.inner.size);
	go_into(&self, &copy);
	return buffer_check(&out->contents);
}
