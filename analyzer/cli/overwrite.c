#include "analyzer/cli/overwrite.h"

#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/locate/roots/file_facts.h"
#include "analyzer/locate/roots/file_key.h"
#include "formats/archive/archive_reader.h"
#include "formats/bundle/manifest.h"
#include "formats/perf/capture.h"

#define SOURCE_NAMES "*.@([chsSC]|cc|cpp|cxx|c++|hh|hpp|hxx|tcc|inc|inl|def|rs|go|asm|zig|[ylm])"
#define RESULT_NAMES "*.@(txt|out|log|html|svg|json|jsonl|csv|folded|pprof|gz|annotation|probes)"
#define CAPTURE_PART_NAMES "data?(.+([0-9]))"

/* The file that -o would replace, and how the other options bear on it. */
struct old_file {
	struct stat status;
	char *real_path; /* with every link followed */
	char *own_directory; /* of the name that was given, which may be a link */
	const char *given_path;
	bool is_named;
	bool has_sources; /* the run reads source files from somewhere */
	bool is_among_sources, is_among_images;
	bool is_under_top; /* an option names /, which holds the user's results too */
};

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool lies_under(const char *real_path, const char *real_directory)
{
	return real_path && text_starts_with(real_path, real_directory) &&
	       strchr("/", real_path[strlen(real_directory)]);
}

static void consider_input(struct old_file *file, const char *path, bool is_source)
{
	auto_free char *directory = NULL;
	struct stat status;

	if (!path || (text_equal(path, "-") ? fstat(STDIN_FILENO, &status) : stat(path, &status)))
		return;
	file->is_named |= is_same_file(&status, &file->status);
	file->has_sources |= is_source;
	if (!S_ISDIR(status.st_mode) || !(directory = realpath(path, NULL)))
		return;
	if (text_equal(directory, "/"))
		file->is_under_top = true;
	else if (lies_under(file->real_path, directory) ||
		 lies_under(file->own_directory, directory))
		*(is_source ? &file->is_among_sources : &file->is_among_images) = true;
}

/* An option is taken for an input by the name that --help gives its value. */
static void consider_option(struct old_file *file, const struct option_spec *spec,
			    const void *settings)
{
	const void *value = (const char *)settings + spec->offset;
	bool is_source = text_starts_with(spec->name, "source") || text_equal(spec->name, "prefix");

	if (!spec->value_name || text_equal(spec->name, "output") ||
	    fnmatch("@(FILE|PATH|DIR)*", spec->value_name, FNM_EXTMATCH))
		return;
	if (spec->kind == OPTION_TEXT)
		consider_input(file, *(const char *const *)value, is_source);
	if (spec->kind == OPTION_REPEATED) {
		vector_for_each(path, (const string_vector *)value)
			consider_input(file, *path, is_source);
	}
}

static bool has_name(const struct old_file *file, const char *pattern)
{
	return !fnmatch(pattern, text_basename(file->real_path), FNM_EXTMATCH) ||
	       !fnmatch(pattern, text_basename(file->given_path), FNM_EXTMATCH);
}

/* Whether a search of a directory would open a file of this name as something other than ELF. */
static bool is_searched_for(const char *path)
{
	struct file_key key = file_key_of(path);

	return key.text[0] == '/' || file_key_is_module(key.text) || file_key_is_jit(key.text);
}

static struct pp_error *note_manifest(void *is_bundle, const struct archive_member *first)
{
	*(bool *)is_bundle = text_equal(first->path, BUNDLE_MANIFEST);
	return error_new(PP_ESTOPPED, "the first member tells");
}

static bool is_bundle(const struct blob *contents)
{
	bool found = false;

	error_free(archive_walk(contents, &(struct archive_reading){ .threads = 1 }, note_manifest,
				&found));
	return found;
}

/* Completes "PATH: is …"; NULL if the file may be replaced. */
static const char *why_kept(const struct old_file *file, const struct command *command)
{
	auto_blob struct blob contents = { 0 };
	enum file_kind kind;

	if (file->is_named)
		return "an input";
	if (!succeeded(blob_map_path(file->real_path, &contents)) ||
	    !succeeded(file_kind_inside(contents.bytes, &kind)))
		return "unreadable, and may be an input";
	if (kind == FILE_ARCHIVE && command == &cmd_bundle && !file->is_among_images &&
	    is_bundle(&contents))
		return NULL;
	/* No command writes these, and a recording or a package may be the only copy. */
	if (is_capture(contents.bytes) || kind == FILE_CAPTURE || kind == FILE_ELF ||
	    kind == FILE_ARCHIVE || kind == FILE_BOOT_IMAGE || kind == FILE_JIT_DUMP ||
	    kind == FILE_UNEXPANDABLE)
		return "a capture, an image or an archive, and may be an input";
	if ((file->is_among_images && kind != FILE_OTHER && kind != FILE_EMPTY) ||
	    ((file->is_among_images || file->is_under_top) &&
	     (is_searched_for(file->real_path) || is_searched_for(file->given_path) ||
	      has_name(file, CAPTURE_PART_NAMES))))
		return "among the target's files, and may be an input";
	if ((file->has_sources && has_name(file, SOURCE_NAMES)) ||
	    (file->is_among_sources && !has_name(file, RESULT_NAMES)))
		return "among the source files, and may be an input";
	return NULL;
}

struct pp_error *overwrite_check(const char *output_path, const struct command *command,
				 const struct invocation *call, const struct option_table *tables,
				 size_t table_count)
{
	struct old_file file = { .given_path = output_path };
	auto_free char *real_path = NULL, *own_directory = NULL, *copy = NULL;
	const char *why;

	if (!output_path || text_equal(output_path, "-") || stat(output_path, &file.status) ||
	    !S_ISREG(file.status.st_mode))
		return NULL;
	if (!(file.real_path = real_path = realpath(output_path, NULL)) ||
	    !(copy = strdup(output_path)))
		return error_from_errno(errno, "cannot write %s", output_path);
	file.own_directory = own_directory = realpath(dirname(copy), NULL);
	for (const struct option_table *table = tables; table < tables + table_count; table++) {
		for (const struct option_spec *spec = table->specs; spec->name; spec++)
			consider_option(&file, spec, table->settings);
	}
	consider_input(&file, call->capture ?: "perf.data", false);
	vector_for_each(operand, &call->operands)
		consider_input(&file, *operand, false);
	why = why_kept(&file, command);
	return why ? error_new(PP_EUSAGE, "%s: is %s; give -o another name", output_path, why) :
		     NULL;
}
