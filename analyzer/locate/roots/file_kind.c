#include "analyzer/locate/roots/file_kind.h"

#include "formats/archive/image_manifest.h"
#include "formats/boot/wrappers.h"
#include "formats/elf/elf_file.h"
#include "formats/ftrace/ftrace.h"
#include "formats/jit/jit_dump.h"

#define MAGIC(offset, text, kind)                    \
	{                                            \
		offset, text, sizeof(text) - 1, kind \
	}
#define TEXT_LOOKED_AT 4096

static const struct {
	size_t offset;
	const char *text;
	size_t size;
	enum file_kind kind;
} magics[] = {
	MAGIC(0, ELFMAG, FILE_ELF),
	MAGIC(0, "PERFILE2", FILE_CAPTURE),
	MAGIC(0, "PERFFILE", FILE_CAPTURE),
	MAGIC(0, "2ELIFREP", FILE_CAPTURE),
	MAGIC(0, TRACE_DAT_MAGIC, FILE_CAPTURE),
	MAGIC(0, "!<arch>\n", FILE_ARCHIVE), /* .deb */
	MAGIC(0, "\xed\xab\xee\xdb", FILE_ARCHIVE), /* .rpm */
	MAGIC(0, "07070", FILE_ARCHIVE), /* cpio */
	MAGIC(0, "PK\3\4", FILE_ARCHIVE),
	MAGIC(0, "BZh", FILE_ARCHIVE), /* perf archive's, where too little is at hand to expand */
	MAGIC(257, "ustar", FILE_ARCHIVE),
};

static bool contains(struct bytes text, const char *part)
{
	return memmem(text.data, text.size, part, strlen(part));
}

enum file_kind file_kind_of(struct bytes head)
{
	struct bytes text = { head.data, MIN(head.size, TEXT_LOOKED_AT) };

	if (!head.size)
		return FILE_EMPTY;
	for (size_t i = 0; i < ARRAY_SIZE(magics); i++) {
		if (bytes_start_with(bytes_from(head, magics[i].offset), magics[i].text,
				     magics[i].size))
			return magics[i].kind;
	}
	if (is_jit_dump(head))
		return FILE_JIT_DUMP;
	if (is_boot_image(head))
		return FILE_BOOT_IMAGE;
	if (holds_trace_text(text))
		return FILE_CAPTURE;
	if (memchr(text.data, 0, text.size))
		return FILE_OTHER;
	if (looks_like_image_manifest(head))
		return FILE_IMAGE_MANIFEST;
	if (contains(text, "The real System.map is in"))
		return FILE_STUB_MAP;
	if (contains(text, " Live 0x"))
		return FILE_MODULE_LIST;
	if (contains(text, "0 T ") || contains(text, "0 t ") || contains(text, "0 A ") ||
	    contains(text, "0 D "))
		return FILE_SYMBOL_LIST;
	return FILE_OTHER;
}

const char *why_not_an_image(enum file_kind kind)
{
	switch (kind) {
	case FILE_EMPTY:
		return "is empty; copy the file again";
	case FILE_ARCHIVE:
		return "is an archive; give it with --images";
	case FILE_IMAGE_MANIFEST:
		return "only lists the layers of a container's image; give the whole archive or directory with --images";
	case FILE_JIT_DUMP:
		return "is a jitdump; give it with --images";
	case FILE_CAPTURE:
		return "is a capture, not an image; give it with -i";
	case FILE_STUB_MAP:
		return "is Debian's placeholder for System.map and holds no symbols; give the vmlinuz beside it, which does, or vmlinux from the package linux-image-RELEASE-dbg";
	case FILE_SYMBOL_LIST:
		return "is a list of symbols, not an ELF file; give it with --kallsyms";
	case FILE_MODULE_LIST:
		return "is a list of modules, not an ELF file; give it with --proc-modules";
	case FILE_UNEXPANDABLE:
		return "is damaged, or compressed with too large a dictionary; copy the file again, or expand it by hand";
	default:
		return "is not an ELF file, and holds no Linux kernel; give a vmlinux or vmlinuz, a module or a program";
	}
}
