#include "analyzer/cli/overwrite.h"

#include <sys/stat.h>

#include "formats/elf/elf_file.h"
#include "formats/perf/capture.h"

static bool is_same_file(const char *path, const struct stat *file)
{
	struct stat status;

	return path && !stat(path, &status) && status.st_dev == file->st_dev &&
	       status.st_ino == file->st_ino;
}

static bool any_is_same_file(const string_vector *paths, const struct stat *file)
{
	vector_for_each(path, paths) {
		if (is_same_file(*path, file))
			return true;
	}
	return false;
}

static bool option_reads(const struct option_spec *spec, const void *settings,
			 const struct stat *file)
{
	const void *value = (const char *)settings + spec->offset;

	if (!spec->value_name || text_equal(spec->name, "output") ||
	    !(text_equal(spec->value_name, "FILE") || text_equal(spec->value_name, "PATH")))
		return false;
	if (spec->kind == OPTION_REPEATED)
		return any_is_same_file(value, file);
	return spec->kind == OPTION_TEXT && is_same_file(*(const char *const *)value, file);
}

static bool is_named(const struct stat *file, const struct invocation *call,
		     const struct option_table *tables, size_t table_count)
{
	for (const struct option_table *table = tables; table < tables + table_count; table++) {
		for (const struct option_spec *spec = table->specs; spec->name; spec++) {
			if (option_reads(spec, table->settings, file))
				return true;
		}
	}
	return is_same_file(call->capture ?: "perf.data", file) ||
	       any_is_same_file(&call->operands, file);
}

/* No command writes these, and one may be read unnamed: by default, or from a directory. */
static bool is_capture_or_image(const char *path)
{
	auto_blob struct blob contents = { 0 };

	return succeeded(blob_map_path(path, &contents)) &&
	       (is_capture(contents.bytes) || is_elf(contents.bytes));
}

struct pp_error *overwrite_check(const char *output_path, const struct invocation *call,
				 const struct option_table *tables, size_t table_count)
{
	struct stat file;

	if (!output_path || stat(output_path, &file) || !S_ISREG(file.st_mode))
		return NULL;
	if (is_named(&file, call, tables, table_count))
		return error_new(PP_EUSAGE, "%s: is an input; give -o another name", output_path);
	if (is_capture_or_image(output_path))
		return error_new(
			PP_EUSAGE,
			"%s: is a capture or an image, and may be an input; give -o another name",
			output_path);
	return NULL;
}
