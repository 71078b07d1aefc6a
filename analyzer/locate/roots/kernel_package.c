#include "analyzer/locate/roots/kernel_package.h"

#include "analyzer/locate/roots/file_key.h"
#include "formats/archive/member_check.h"

/* Programs lie elsewhere. They are often found through links, which the list leaves out. */
static bool is_in_kernel_directory(const char *path)
{
	static const char *const directories[] = {
		"boot/",	 "lib/modules/", "usr/lib/modules/", "usr/lib/linux-image-",
		"lib/firmware/", "usr/share/"
	};

	if (text_starts_with(path, "usr/lib/debug/"))
		path += strlen("usr/lib/debug/");
	for (size_t i = 0; i < ARRAY_SIZE(directories); i++) {
		if (text_starts_with(path, directories[i]))
			return true;
	}
	return false;
}

static int compare_paths(const void *left, const void *right)
{
	return strcmp(((const struct package_file *)left)->path,
		      ((const struct package_file *)right)->path);
}

struct pp_error *kernel_package_read(struct kernel_package *package, const struct md5sums *listing)
{
	bool has_kernel_file = false, has_other_file = false;
	const char *line;

	hash_table_for_each(line, &listing->lines) {
		const char *path = md5sums_path(line);
		struct file_key key = file_key_of(path);
		struct package_file file = { 0 };

		if (!key.text[0])
			continue;
		file.line = arena_strdup(&package->arena, line);
		file.key = arena_strdup(&package->arena, key.text);
		if (!file.line || !file.key)
			return error_no_memory();
		file.path = md5sums_path(file.line);
		TRY(vector_push(&package->files, file));
		has_kernel_file |= file_key_is_module(file.key) ||
				   text_equal(file.key, KEY_VMLINUX) ||
				   text_equal(file.key, KEY_BOOT_IMAGE);
		has_other_file |=
			!is_in_kernel_directory(path) || text_equal(file.key, KEY_ARCHIVE);
	}
	if (!has_kernel_file || has_other_file)
		package->files.count = 0;
	vector_sort(&package->files, compare_paths);
	return NULL;
}

void kernel_package_deinit(struct kernel_package *package)
{
	vector_deinit(&package->files);
	arena_deinit(&package->arena);
}

const char *kernel_package_pass(struct kernel_package *package, const char *path)
{
	struct package_file *file = NULL;

	if (package->files.count)
		file = bsearch(&(struct package_file){ path }, package->files.items,
			       package->files.count, sizeof(*file), compare_paths);
	if (!file || file->is_passed)
		return NULL;
	file->is_passed = true;
	return file->key;
}

size_t kernel_package_count_coming(const struct kernel_package *package, const char *key)
{
	size_t count = 0;

	vector_for_each(file, &package->files)
		count += !file->is_passed && text_equal(file->key, key);
	return count;
}
