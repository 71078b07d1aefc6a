#include "formats/archive/image_manifest.h"

#include <fnmatch.h>
#include <jansson.h>

#include "formats/archive/archive_reader.h"

#define LARGEST_MANIFEST ((size_t)4 << 20)
#define MOST_MANIFESTS 1024
#define MOST_IMAGES 256
#define MOST_LAYERS 1024
#define DEEPEST_INDEX 8
#define DIGEST_LENGTH 64

bool looks_like_image_manifest(struct bytes head)
{
	static const char *const keys[] = { "\"Layers\"", "\"layers\"", "\"manifests\"" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if ((bytes_start_with(head, "{", 1) || bytes_start_with(head, "[", 1)) &&
		    memmem(head.data, head.size, keys[i], strlen(keys[i])))
			return true;
	}
	return false;
}

bool path_may_be_layer(const char *path)
{
	const char *name = text_basename(path);

	return text_equal(name, "layer.tar") || !fnmatch("*blobs/sha*/*", path, 0) ||
	       (strspn(name, "0123456789abcdef") == DIGEST_LENGTH &&
		text_starts_with(name + DIGEST_LENGTH, ".tar"));
}

static void release_json(json_t **value)
{
	json_decref(*value);
}

static struct pp_error *load(struct image_manifests *self, const char *path, json_t **out)
{
	json_error_t problem;
	struct bytes text = { 0 };

	TRY(self->read(self->context, path, &text));
	if (!looks_like_image_manifest(text))
		return NULL;
	if (text.size > LARGEST_MANIFEST || ++self->files_read > MOST_MANIFESTS)
		return error_new(PP_ELIMIT, "its manifests are too many or too large");
	*out = json_loadb((const char *)text.data, text.size, 0, &problem);
	return *out ? NULL : error_new(PP_ECORRUPT, "its %s is damaged (%s)", path, problem.text);
}

static const char *text_of(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

/* Docker gives a path, and OCI a descriptor with a digest. */
static struct pp_error *path_of(struct image_manifests *self, const json_t *entry, const char **out)
{
	const char *digest = text_of(entry, "digest"), *colon = digest ? strchr(digest, ':') : NULL;
	const char *path = json_string_value(entry);
	char clean[PATH_MAX];

	if (colon && !(path = arena_printf(&self->arena, "blobs/%.*s/%s", (int)(colon - digest),
					   digest, colon + 1)))
		return error_no_memory();
	if (!archive_clean_path(path, clean))
		return error_new(PP_ECORRUPT, "its manifest has an entry with no path or digest");
	*out = arena_strdup(&self->arena, clean + 1);
	return *out ? NULL : error_no_memory();
}

static struct pp_error *add_image(struct image_manifests *self, const char *name,
				  const json_t *layers)
{
	struct container_image image = { 0 };

	if (json_array_size(layers) > MOST_LAYERS || self->images.count == MOST_IMAGES)
		return error_new(PP_ELIMIT, "it has more than %d images, or %d layers in one",
				 MOST_IMAGES, MOST_LAYERS);
	image.layers = arena_array(&self->arena, json_array_size(layers), sizeof(*image.layers));
	if (!image.layers || (name && !(image.name = arena_strdup(&self->arena, name))))
		return error_no_memory();
	for (size_t i = 0; i < json_array_size(layers); i++) {
		const json_t *layer = json_array_get(layers, i);
		const char *type = text_of(layer, "mediaType");

		/* Signatures and attestations are stored as layers too. */
		if (!type || strstr(type, "tar"))
			TRY(path_of(self, layer, &image.layers[image.layer_count++]));
	}
	return image.layer_count ? vector_push(&self->images, image) : NULL;
}

/* An index often lists platforms whose manifests were never fetched. */
static struct pp_error *read_oci(struct image_manifests *self, const char *path, const char *name,
				 unsigned int depth)
{
	cleanup(release_json) json_t *top = NULL;
	const json_t *manifests;

	TRY(load(self, path, &top));
	manifests = json_object_get(top, "manifests");
	for (size_t i = 0; depth < DEEPEST_INDEX && i < json_array_size(manifests); i++) {
		const json_t *entry = json_array_get(manifests, i);
		const char *own_name = text_of(json_object_get(entry, "annotations"),
					       "org.opencontainers.image.ref.name");

		TRY(path_of(self, entry, &path));
		TRY(read_oci(self, path, own_name ?: name, depth + 1));
	}
	return depth ? add_image(self, name, json_object_get(top, "layers")) : NULL;
}

struct pp_error *image_manifests_read(struct image_manifests *self)
{
	cleanup(release_json) json_t *top = NULL;

	TRY(load(self, DOCKER_MANIFEST, &top));
	for (size_t i = 0; i < json_array_size(top); i++) {
		const json_t *image = json_array_get(top, i);
		const json_t *tag = json_array_get(json_object_get(image, "RepoTags"), 0);

		TRY(add_image(self, json_string_value(tag), json_object_get(image, "Layers")));
	}
	return self->images.count ? NULL : read_oci(self, OCI_INDEX, NULL, 0);
}

void image_manifests_deinit(struct image_manifests *self)
{
	vector_deinit(&self->images);
	arena_deinit(&self->arena);
}
