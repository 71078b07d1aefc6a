#include "analyzer/locate/bundle_reader.h"

#include "formats/archive/checksum.h"
#include "formats/bundle/manifest.h"

static struct pp_error *damaged(const char *path, const char *how)
{
	return error_new(PP_ECORRUPT, "the bundle is damaged: %s %s; copy the file again", path,
			 how);
}

static struct pp_error *adopt_file(struct locator *locator, struct root *root,
				   const struct manifest_file *listed)
{
	struct root_file *file;
	uint64_t checksum;

	TRY(root_find(root, listed->path, &file));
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

/* A value on the command line wins over the bundle's. */
static void apply_options(const struct manifest_options *options, struct inputs *inputs)
{
	inputs->arch = inputs->arch ?: options->arch;
	if (!inputs->kaslr_offset.is_set)
		inputs->kaslr_offset =
			(struct optional_u64){ options->has_kaslr_offset, options->kaslr_offset };
	inputs->ignore_vmlinux |= options->ignore_vmlinux;
	inputs->no_infer |= options->no_infer;
	inputs->no_rewind |= options->no_rewind;
}

static struct pp_error *adopt_files(struct locator *locator, struct root *root,
				    struct root_file *manifest_file, struct inputs *inputs)
{
	cleanup(manifest_deinit) struct manifest manifest = { 0 };

	TRY(manifest_parse(manifest_file->contents.bytes, &root->arena, &manifest));
	if (root->unpacked->damage)
		return error_new(PP_ECORRUPT, "%s; copy the file again", root->unpacked->damage);
	manifest_file->is_verified = true;
	vector_for_each(listed, &manifest.files)
		TRY(adopt_file(locator, root, listed));
	vector_for_each(member, &root->unpacked->members) {
		struct root_file *file;

		TRY(root_find(root, member->summary.path, &file));
		if (!file || !file->is_verified || member->summary.link)
			return damaged(member->summary.path, "is not in its manifest");
	}
	root->is_exact = true;
	apply_options(&manifest.options, inputs);
	return NULL;
}

struct pp_error *bundle_adopt(struct locator *locator, struct root *root, struct inputs *inputs)
{
	struct root_file *manifest;
	struct pp_error *error;

	TRY(root_find(root, BUNDLE_MANIFEST, &manifest));
	error = manifest ? adopt_files(locator, root, manifest, inputs) : NULL;
	return error ? error_wrap(error, "%s", root->name) : NULL;
}
