#include "analyzer/locate/roots/file_key.h"

#include <fnmatch.h>
#include <stdio.h>

#include "formats/base/text.h"

#define HEX_DIGITS "0123456789abcdef"
#define SHORTEST_ID_TEXT 16

/* The first match wins. Names are matched without compression and debug suffixes. */
static const struct {
	const char *pattern, *key;
} known_names[] = {
	{ "vmlinux*", KEY_VMLINUX },
	{ "vmlinuz*", KEY_BOOT_IMAGE },
	{ "[zu]Image*", KEY_BOOT_IMAGE },
	{ "bzImage*", KEY_BOOT_IMAGE },
	{ "Image", KEY_BOOT_IMAGE },
	{ "[Ii]mage-[0-9]*.[0-9]*.[0-9]*", KEY_BOOT_IMAGE },
	{ "Image.*-dtb", KEY_BOOT_IMAGE },
	{ "boot.img", KEY_BOOT_IMAGE },
	{ "kernel*.img", KEY_BOOT_IMAGE },
	{ "*.efi", KEY_BOOT_IMAGE },
	{ "vdso*.so", KEY_VDSO },
	{ "kallsyms", KEY_KALLSYMS },
	{ "kallsyms.txt", KEY_KALLSYMS },
	{ "*[-_.]kallsyms", KEY_KALLSYMS },
	{ "modules", KEY_MODULES },
	{ "modules.txt", KEY_MODULES },
	{ "proc[-_.]modules", KEY_MODULES },
	{ "sections", KEY_SECTIONS },
	{ "sections.txt", KEY_SECTIONS },
	{ "kcore", KEY_KCORE },
};

/* Files with these suffixes fill build trees and systems, and are never images. */
static const char *const ignored_suffixes[] = {
	".c",	  ".h",	   ".o",    ".S",   ".s",   ".a",	".d",	 ".cmd",    ".mod",
	".order", ".rs",   ".cc",   ".cpp", ".hpp", ".py",	".pyc",	 ".pl",	    ".pm",
	".sh",	  ".rst",  ".md",   ".dts", ".dtb", ".dtsi",	".lds",	 ".mo",	    ".yaml",
	".xml",	  ".json", ".html", ".png", ".svg", ".symvers", ".conf", ".relocs",
};

static const char *const archive_suffixes[] = { ".deb", ".ddeb", ".rpm",  ".tar",  ".tgz",
						".txz", ".tbz2", ".tzst", ".cpio", ".zip" };

static bool has_suffix_among(const char *name, const char *const *suffixes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (text_ends_with(name, suffixes[i]))
			return true;
	}
	return false;
}

size_t length_without_compression(const char *path)
{
	static const char *const suffixes[] = { ".gz",	 ".xz",	 ".zst", ".bz2",
						".lzma", ".lz4", ".lzo" };

	return has_suffix_among(path, suffixes, ARRAY_SIZE(suffixes)) ?
		       (size_t)(strrchr(path, '.') - path) :
		       strlen(path);
}

static struct file_key key_from(const char *text, size_t length)
{
	struct file_key key;

	length = MIN(length, sizeof(key.text) - 1);
	memcpy(key.text, text, length);
	key.text[length] = 0;
	return key;
}

/* Old recorders pad a short id with zeros, so those at the end do not count. */
static struct file_key key_from_hex(const char *hex, size_t length)
{
	struct file_key key;

	length = MIN(length, (size_t)2 * BUILD_ID_MAX);
	while (length && hex[length - 1] == '0')
		length--;
	snprintf(key.text, sizeof(key.text), "/id/%.*s", (int)length, hex);
	return key;
}

struct file_key file_key_of_id(const struct build_id *id)
{
	return key_from_hex(build_id_text(id).hex, (size_t)2 * id->size);
}

struct file_key file_key_of_module(const char *path)
{
	const char *base = path[0] == '[' ? path + 1 : text_basename(path);
	struct file_key key;

	snprintf(key.text, sizeof(key.text), "%.*s.ko", (int)MIN(strcspn(base, ".]"), 200), base);
	for (char *dash = key.text; (dash = strchr(dash, '-'));)
		*dash = '_';
	return key;
}

struct file_key object_file_key(enum object_kind kind, const char *path)
{
	if (kind == OBJECT_KERNEL)
		return (struct file_key){ KEY_VMLINUX };
	if (kind == OBJECT_VDSO)
		return (struct file_key){ KEY_VDSO };
	return kind == OBJECT_MODULE ? file_key_of_module(path) : file_key_of(path);
}

bool file_is_system_map(const char *path)
{
	const char *name = text_basename(path);

	return !fnmatch("*system*[!a-z]map", name, FNM_CASEFOLD) ||
	       !fnmatch("*system*[!a-z]map[!a-z]*", name, FNM_CASEFOLD);
}

bool file_key_is_module(const char *key)
{
	return text_ends_with(key, ".ko");
}

bool file_key_is_id(const char *key)
{
	return text_starts_with(key, "/id/");
}

bool file_key_is_jit(const char *key)
{
	return (text_starts_with(key, "perf-") && text_ends_with(key, ".map")) ||
	       (text_starts_with(key, "jit-") && text_ends_with(key, ".dump"));
}

/* Stores name a file ID, ID/elf or the like, or ab/cdef for the id abcdef. */
static bool key_in_store(const char *path, const char *stem, struct file_key *out)
{
	const char *base = text_basename(path), *parent = base - (base > path);
	size_t length = strlen(stem), parent_length;
	bool parent_is_hex;
	char hex[2 * BUILD_ID_MAX + 1];

	while (parent > path && parent[-1] != '/')
		parent--;
	parent_length = strspn(parent, HEX_DIGITS);
	parent_is_hex = parent + parent_length + 1 == base;
	if (length >= SHORTEST_ID_TEXT - 2 && strspn(stem, HEX_DIGITS) == length) {
		snprintf(hex, sizeof(hex), "%.*s%.*s", parent_is_hex && parent_length == 2 ? 2 : 0,
			 parent, parent_is_hex && parent_length == 2 ? 38 : 40, stem);
		*out = key_from_hex(hex, strlen(hex));
		return true;
	}
	if (!parent_is_hex || parent_length < SHORTEST_ID_TEXT)
		return false;
	*out = key_from_hex(parent, parent_length);
	return text_equal(stem, "elf") || text_equal(stem, "debug") || text_equal(stem, "vdso") ||
	       text_equal(stem, "debuginfo") || text_equal(stem, "executable");
}

struct file_key file_key_of(const char *path)
{
	const char *base = text_basename(path), *module_suffix;
	struct file_key stem = key_from(base, length_without_compression(base)), key;

	if (has_suffix_among(stem.text, ignored_suffixes, ARRAY_SIZE(ignored_suffixes)))
		return key_from("", 0);
	if (has_suffix_among(stem.text, archive_suffixes, ARRAY_SIZE(archive_suffixes)))
		return key_from(KEY_ARCHIVE, strlen(KEY_ARCHIVE));
	if (text_ends_with(stem.text, ".dwp"))
		return key_from(KEY_DWP, strlen(KEY_DWP));
	if (text_ends_with(stem.text, ".dwo"))
		return stem;
	if (text_ends_with(stem.text, ".debug") || text_ends_with(stem.text, ".dbg"))
		*strrchr(stem.text, '.') = 0;
	/* RPM puts the package's version after the name of a debug file. */
	module_suffix = strstr(stem.text, ".ko");
	if (module_suffix && (!module_suffix[3] || module_suffix[3] == '-'))
		return file_key_of_module(stem.text);
	if (key_in_store(path, stem.text, &key))
		return key;
	if (strcasestr(stem.text, "map") && file_is_system_map(stem.text))
		return key_from(KEY_SYSTEM_MAP, strlen(KEY_SYSTEM_MAP));
	for (size_t i = 0; i < ARRAY_SIZE(known_names); i++) {
		if (fnmatch(known_names[i].pattern, stem.text, 0) == 0)
			return key_from(known_names[i].key, strlen(known_names[i].key));
	}
	return stem;
}
