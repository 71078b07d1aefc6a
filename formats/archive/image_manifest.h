/* The JSON that says which layers make a container's image: that of 'docker save', and OCI's. */
#pragma once

#include "formats/base/bytes.h"
#include "formats/base/text.h"

#define DOCKER_MANIFEST "manifest.json"
#define OCI_INDEX "index.json"
/* Before a name in a layer, it removes that name from the layers below. */
#define WHITEOUT_MARK ".wh."

struct container_image {
	const char *name; /* its tag, or NULL */
	const char **layers; /* their paths beside the manifest, the lowest first */
	size_t layer_count;
};

/* Where the manifests are. Zeroed, with the first two members set. */
struct image_manifests {
	/* Leaves @out empty if there is no such file. Its bytes last until the next call. */
	struct pp_error *(*read)(void *context, const char *path, struct bytes *out);
	void *context;
	VECTOR(struct container_image) images;
	struct arena arena;
	size_t files_read;
};

/* Whether a file that starts with @head may be one of those that image_manifests_read() needs. */
bool looks_like_image_manifest(struct bytes head);
/* Whether a file in an image's archive is named as a layer is. */
bool path_may_be_layer(const char *path);

static inline bool path_is_whiteout(const char *path)
{
	return text_starts_with(text_basename(path), WHITEOUT_MARK);
}

/* Fills ->images, which stays empty if there is no manifest. Messages complete "IMAGE: …". */
must_check struct pp_error *image_manifests_read(struct image_manifests *manifests);
void image_manifests_deinit(struct image_manifests *manifests);
