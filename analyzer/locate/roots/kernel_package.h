/*
 * The list of files that a kernel's .deb starts with, and which of them are still to come. Each
 * file there is what its name says, so a search knows how far the package has to be read.
 */
#pragma once

#include "formats/base/text.h"

struct md5sums;

struct package_file {
	const char *path, *key; /* see file_key.h */
	const char *line; /* of the list; it starts with the MD5 sum */
	bool is_passed;
};

/* A zeroed one is empty, as is that of any other kind of package. */
struct kernel_package {
	VECTOR(struct package_file) files; /* those with a key, by path */
	struct arena arena;
};

must_check struct pp_error *kernel_package_read(struct kernel_package *package,
						const struct md5sums *listing);
void kernel_package_deinit(struct kernel_package *package);

/* Notes that the member at @path has been read. Returns its key if it was still to come. */
const char *kernel_package_pass(struct kernel_package *package, const char *path);
size_t kernel_package_count_coming(const struct kernel_package *package, const char *key);
