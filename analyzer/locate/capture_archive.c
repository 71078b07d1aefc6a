#include "analyzer/locate/capture_archive.h"

#include "analyzer/locate/bundle_reader.h"
#include "analyzer/locate/locator_state.h"
#include "formats/base/threads/lock.h"
#include "formats/ftrace/ftrace.h"

#define MOST_NAMES_LISTED 4

/* Of several captures, one with its recorder's usual name wins, and a file wins over its report. */
static int preference(const struct member *member)
{
	const char *path = member->summary.path, *name = text_basename(path);
	struct bytes contents = member->contents.bytes;

	if (text_equal(name, "perf.data") || text_ends_with(path, "perf.data/data"))
		return 5;
	if (trace_dat_format.recognizes(contents))
		return text_equal(name, "trace.dat") ? 3 : 2;
	return !is_capture(contents) && trace_text_format.recognizes(contents) ? 1 : 4;
}

static struct pp_error *too_many(const struct unpacked *unpacked, const char *name, size_t count)
{
	auto_buffer struct buffer list = { 0 };
	size_t listed = 0;

	vector_for_each(member, &unpacked->members) {
		if (member->summary.kind == FILE_CAPTURE && listed++ < MOST_NAMES_LISTED)
			buffer_printf(&list, "%s%s", list.size ? ", " : "", member->summary.path);
	}
	return error_new(
		PP_EUNSUPPORTED,
		"%s: holds %zu captures (%s%s); unpack the one that you want and give it with -i, and the archive with --images",
		name, count, buffer_string(&list), count > MOST_NAMES_LISTED ? ", ..." : "");
}

static struct pp_error *choose_capture(const struct unpacked *unpacked, const char *name,
				       const struct member **out)
{
	size_t count = 0, best_count = 0;
	int best = 0;

	vector_for_each(member, &unpacked->members) {
		int rank = member->summary.kind == FILE_CAPTURE ? preference(member) : -1;

		count += rank > 0;
		if (rank > best) {
			*out = member;
			best = rank;
			best_count = 0;
		}
		best_count += rank == best;
	}
	if (!count && unpacked->damage)
		return error_new(PP_ECORRUPT, "%s: %s; copy the file again", name,
				 unpacked->damage);
	if (!count)
		return error_new(
			PP_EUNSUPPORTED,
			"%s: is an archive with no capture in it; give it with --images, and the capture with -i",
			name);
	return best_count > 1 ? too_many(unpacked, name, count) : NULL;
}

static struct pp_error *add_member(struct capture_files *files, const char *name,
				   const struct member *member)
{
	struct blob borrowed = member->contents;

	return capture_files_find(files, name) ? NULL : capture_files_add(files, name, &borrowed);
}

/* A capture called "data" is a directory's, and the files beside it are its other parts. */
static struct pp_error *add_capture(const struct unpacked *unpacked, const struct member *capture,
				    struct capture_files *files)
{
	const char *path = capture->summary.path;
	size_t length = (size_t)(text_basename(path) - path);

	TRY(add_member(files, "data", capture));
	if (!text_equal(path + length, "data"))
		return NULL;
	vector_for_each(member, &unpacked->members) {
		const char *name = member->summary.path;
		uint64_t number;

		if (!member->is_kept || strncmp(name, path, length) != 0)
			continue;
		name += length;
		if (capture_file_is_part(name, &number) || text_equal(name, "kcore_dir/kcore") ||
		    text_equal(name, "kcore_dir/kallsyms") || text_equal(name, "kcore_dir/modules"))
			TRY(add_member(files, name, member));
	}
	return NULL;
}

struct pp_error *capture_archive_open(struct locator *locator, const char *name,
				      struct inputs *inputs, struct capture_files *files)
{
	struct root_list *roots = &locator->context.roots;
	hold_lock(&locator->lock);
	const struct member *capture = NULL;
	struct root *root;
	enum file_kind kind;

	if (files->all.count != 1)
		return NULL;
	TRY(file_kind_inside(files->all.items[0].contents.bytes, &kind));
	if (kind != FILE_ARCHIVE)
		return NULL;
	TRY(blob_map_rest(&files->all.items[0].contents));
	TRY(root_list_add_capture_archive(roots, name, &files->all.items[0].contents, &root));
	TRY(bundle_adopt(locator, root, inputs));
	TRY(choose_capture(root->unpacked, name, &capture));
	root_list_warn_of_damage(roots, root);
	capture_files_deinit(files);
	return add_capture(root->unpacked, capture, files);
}
