#include "analyzer/locate/bundle_reader.h"

#include "analyzer/locate/roots/bundle_manifest.h"
#include "formats/archive/checksum.h"

static struct pp_error *damaged(const char *path, const char *how)
{
	return error_new(PP_ECORRUPT, "the bundle is damaged: %s %s; copy the file again", path,
			 how);
}

static struct pp_error *adopt_file(struct locator *locator, struct shelf *shelf,
				   const struct manifest_file *listed)
{
	struct shelf_file *file;
	uint64_t checksum;

	TRY(shelf_find(shelf, listed->path, &file));
	if (!file)
		return damaged(listed->path, "is missing");
	if (file->is_verified)
		return damaged(listed->path, "is listed twice");
	TRY(blob_checksum(&file->contents, &checksum));
	if (file->contents.bytes.size != listed->size || checksum != listed->checksum)
		return damaged(listed->path, "does not match its checksum");
	file->is_verified = true;
	file->was_named = listed->was_named;
	return file->was_named ? saved_files_add_named(&locator->saved, file) : NULL;
}

static struct pp_error *adopt_files(struct locator *locator, struct shelf *shelf,
				    struct shelf_file *manifest_file, struct inputs *inputs)
{
	cleanup(manifest_deinit) struct manifest manifest = { 0 };

	TRY(manifest_parse(manifest_file->contents.bytes, &shelf->arena, &manifest));
	if (shelf->unpacked->damage)
		return error_new(PP_ECORRUPT, "%s; copy the file again", shelf->unpacked->damage);
	manifest_file->is_verified = true;
	vector_for_each(listed, &manifest.files)
		TRY(adopt_file(locator, shelf, listed));
	vector_for_each(member, &shelf->unpacked->members) {
		struct shelf_file *file;

		TRY(shelf_find(shelf, member->summary.path, &file));
		if (!file || !file->is_verified || member->summary.link)
			return damaged(member->summary.path, "is not in its manifest");
	}
	shelf->is_exact = true;
	manifest_apply_options(&manifest, inputs);
	return NULL;
}

struct pp_error *bundle_adopt(struct locator *locator, struct shelf *shelf, struct inputs *inputs)
{
	struct shelf_file *manifest;
	struct pp_error *error;

	TRY(shelf_find(shelf, BUNDLE_MANIFEST, &manifest));
	error = manifest ? adopt_files(locator, shelf, manifest, inputs) : NULL;
	return error ? error_wrap(error, "%s", shelf->name) : NULL;
}
