#include "analyzer/locate/roots/container.h"

#include "formats/archive/archive_reader.h"
#include "formats/archive/image_manifest.h"

#define OPAQUE_MARK WHITEOUT_MARK WHITEOUT_MARK ".opq"
#define MOST_LAYOUTS 64

/* A run of an archive's members, whose paths all start with the layer's own. */
struct layer {
	struct member *members;
	size_t count;
	size_t prefix_length;
	bool is_there; /* and whole */
};

/* The place that has the manifests and the layers: a directory, or one inside an archive. */
struct layout {
	struct root_list *roots;
	struct root *root;
	const char *base; /* inside an archive: "", or a path and a slash */
	struct blob manifest; /* the last that was read from a directory */
	struct hash_table layers; /* by the hash of their paths, since images share them */
	struct arena arena;
};

/* What the layers above have done to a path. */
enum claim {
	CLAIM_REPLACED, /* or removed: it and all under it are hidden */
	CLAIM_EMPTIED, /* all under it is hidden */
	CLAIM_DIRECTORY,
};

static void layout_deinit(struct layout *layout)
{
	blob_deinit(&layout->manifest);
	hash_table_deinit(&layout->layers);
	arena_deinit(&layout->arena);
}

static struct member *find_member(const struct layout *layout, const char *path)
{
	vector_for_each(member, &layout->root->unpacked->members) {
		const char *whole = member->summary.path;

		if (text_starts_with(whole, layout->base) &&
		    text_equal(whole + strlen(layout->base), path))
			return member;
	}
	return NULL;
}

static struct pp_error *read_manifest(void *context, const char *path, struct bytes *out)
{
	struct layout *layout = context;
	const struct member *member;
	struct root_file *file;

	if (layout->base) {
		member = find_member(layout, path);
		*out = member ? member->contents.bytes : (struct bytes){ 0 };
		return NULL;
	}
	blob_deinit(&layout->manifest);
	TRY(root_find(layout->root, path, &file));
	if (file && !file->is_dangling)
		TRY(root_read(file, layout->roots->inputs->temp_dir, &layout->manifest));
	*out = layout->manifest.bytes;
	return NULL;
}

/* Docker stores a layer that comes twice as a link. A layer's members follow its own entry. */
static struct pp_error *find_layer(struct layout *layout, const char *path, struct layer *out)
{
	const struct member *last = vector_last(&layout->root->unpacked->members);
	struct member *own = find_member(layout, path);
	char clean[PATH_MAX];

	if (own && own->summary.link) {
		const char *link = own->summary.link, *from = own->summary.path;

		path = arena_printf(&layout->arena, "%s/../%s", link[0] == '/' ? "" : from, link);
		if (!path)
			return error_no_memory();
		own = archive_clean_path(path, clean) && text_starts_with(clean + 1, layout->base) ?
			      find_member(layout, clean + 1 + strlen(layout->base)) :
			      NULL;
	}
	if (!own || own->summary.link)
		return NULL;
	*out = (struct layer){ own + 1, 0, strlen(own->summary.path) + 1 };
	for (const struct member *next = own + 1;
	     next <= last && text_starts_with(next->summary.path, own->summary.path) &&
	     next->summary.path[out->prefix_length - 1] == '/';
	     next++)
		out->count++;
	/* It may be the one at which the archive was cut. */
	out->is_there = own + out->count != last || !layout->root->unpacked->damage;
	return NULL;
}

static struct pp_error *unpack_layer(struct layout *layout, const char *path, struct layer *out)
{
	struct root_list *roots = layout->roots;
	auto_blob struct blob archive = { 0 };
	struct unpacked *unpacked;
	struct root_file *file;
	enum file_kind kind;

	TRY(root_find(layout->root, path, &file));
	if (!file || file->is_dangling)
		return NULL;
	TRY(root_read(file, roots->inputs->temp_dir, &archive));
	TRY(file_kind_inside(archive.bytes, &kind));
	if (kind == FILE_OTHER) { /* an empty tar is all zeros */
		out->is_there = true;
		return NULL;
	}
	unpacked = arena_new(&layout->root->arena, struct unpacked);
	TRY(unpacked ? vector_push(&roots->layers, unpacked) : error_no_memory());
	unpacked->archive = blob_move(&archive);
	TRY(unpack(&(struct unpack_request){ file->name, &roots->wants, NULL, roots->inputs,
					     roots->warnings, .is_layer = true },
		   unpacked));
	*out = (struct layer){ unpacked->members.items, unpacked->members.count, 0,
			       !unpacked->damage };
	return NULL;
}

static struct pp_error *get_layer(struct layout *layout, const char *path, struct layer **out)
{
	*out = hash_table_get(&layout->layers, hash_string(path));
	if (*out)
		return NULL;
	*out = arena_new(&layout->arena, struct layer);
	if (!*out)
		return error_no_memory();
	TRY((layout->base ? find_layer : unpack_layer)(layout, path, *out));
	return hash_table_put(&layout->layers, hash_string(path), *out);
}

static uint64_t claim_key(const char *path, size_t length, enum claim claim)
{
	return hash_bytes(path, length, claim);
}

static bool is_hidden(const struct hash_table *claims, const char *path)
{
	size_t whole = strlen(path);

	for (size_t length = 0; length < whole; length++) {
		if ((!length || path[length] == '/') &&
		    (hash_table_get(claims, claim_key(path, length, CLAIM_REPLACED)) ||
		     hash_table_get(claims, claim_key(path, length, CLAIM_EMPTIED))))
			return true;
	}
	return hash_table_get(claims, claim_key(path, whole, CLAIM_REPLACED)) ||
	       hash_table_get(claims, claim_key(path, whole, CLAIM_DIRECTORY));
}

static struct pp_error *claim(struct hash_table *claims, const char *path)
{
	const char *name = text_basename(path);
	size_t directory = (size_t)(name - path);
	auto_buffer struct buffer removed = { 0 };

	for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
		TRY(hash_table_put(claims, claim_key(path, (size_t)(slash - path), CLAIM_DIRECTORY),
				   claims));
	if (text_equal(name, OPAQUE_MARK))
		return hash_table_put(claims,
				      claim_key(path, directory - (directory > 0), CLAIM_EMPTIED),
				      claims);
	buffer_put(&removed, path, directory);
	buffer_puts(&removed, name + (path_is_whiteout(path) ? strlen(WHITEOUT_MARK) : 0));
	TRY(buffer_check(&removed));
	return hash_table_put(claims, claim_key(removed.data, removed.size, CLAIM_REPLACED),
			      claims);
}

/* A hard link keeps the contents that its file had in that layer, whatever became of the name. */
static struct pp_error *add_to_root(struct root *root, const struct layer *layer,
				    const struct hash_table *by_path, struct member member)
{
	const char *path = member.summary.path + layer->prefix_length, *link = member.summary.link;

	/* Unpacking puts the layer's path before the absolute links that were inside it. */
	if (link && link[0] == '/' && !strncmp(link + 1, member.summary.path, layer->prefix_length))
		link += 1 + layer->prefix_length;
	if (link && member.summary.is_hard_link) {
		const struct member *twin =
			hash_table_get(by_path, hash_string(link + strspn(link, "/")));

		if (!twin || !twin->is_kept)
			return NULL;
		member = *twin;
		link = NULL;
	}
	member.summary.path = path;
	member.summary.link = link;
	return root_add_member(root, &member);
}

/* Whiteouts hide only what is in lower layers. */
static struct pp_error *put_under(struct root *root, const struct layer *layer,
				  struct hash_table *claims)
{
	cleanup(hash_table_deinit) struct hash_table by_path = { 0 };
	struct member *end = layer->members + layer->count;

	for (struct member *member = layer->members; member < end; member++) {
		const char *path = member->summary.path + layer->prefix_length;

		member->is_in_image = true;
		TRY(hash_table_put(&by_path, hash_string(path), member));
		if (!path_is_whiteout(path) && !is_hidden(claims, path))
			TRY(add_to_root(root, layer, &by_path, *member));
	}
	for (const struct member *member = layer->members; member < end; member++)
		TRY(claim(claims, member->summary.path + layer->prefix_length));
	return NULL;
}

static struct pp_error *add_image(struct layout *layout, const struct container_image *image,
				  size_t number)
{
	cleanup(hash_table_deinit) struct hash_table claims = { 0 };
	struct root *outer = layout->root, *root;
	const char *name = image->name ?
				   arena_printf(&outer->arena, "%s[%s]", outer->name, image->name) :
				   arena_printf(&outer->arena, "%s[%zu]", outer->name, number);
	bool is_whole = true;

	TRY(name ? root_list_add(layout->roots, ROOT_ARCHIVE, name) : error_no_memory());
	root = *vector_last(&layout->roots->all);
	for (size_t i = image->layer_count; i--;) {
		struct layer *layer;

		TRY(get_layer(layout, image->layers[i], &layer));
		if (is_whole && !layer->is_there) {
			warn(layout->roots->warnings,
			     "%s: its layer %s is missing or damaged, so those under it are not used either; save the image again",
			     name, image->layers[i]);
			is_whole = false;
			TRY(hash_table_put(&claims, claim_key("", 0, CLAIM_EMPTIED), &claims));
		}
		if (layer->count)
			TRY(put_under(root, layer, &claims));
	}
	return NULL;
}

static struct pp_error *add_images(struct root_list *roots, struct root *root, const char *base)
{
	cleanup(layout_deinit) struct layout layout = { roots, root, base };
	cleanup(image_manifests_deinit) struct image_manifests manifests = { read_manifest,
									     &layout };
	struct pp_error *error = image_manifests_read(&manifests);

	if (error && error->code == PP_ENOMEM)
		return error;
	if (error)
		warn(roots->warnings, "%s: %s, so its layers are not stacked; save the image again",
		     root->name, error->message);
	if (!succeeded(error))
		return NULL;
	for (size_t i = 0; i < manifests.images.count; i++)
		TRY(add_image(&layout, &manifests.images.items[i], i + 1));
	return NULL;
}

struct pp_error *containers_add_from_archive(struct root_list *roots, struct root *archive)
{
	cleanup(string_pool_deinit) struct string_pool bases = { 0 };

	vector_for_each(member, &archive->unpacked->members) {
		const char *path = member->summary.path, *name = text_basename(path), *base;
		size_t known = bases.table.count;

		if (member->summary.kind != FILE_IMAGE_MANIFEST || known == MOST_LAYOUTS ||
		    !(text_equal(name, DOCKER_MANIFEST) || text_equal(name, OCI_INDEX)))
			continue;
		base = string_pool_intern(&bases, path, (size_t)(name - path));
		if (!base)
			return error_no_memory();
		if (bases.table.count > known)
			TRY(add_images(roots, archive, base));
	}
	return NULL;
}

struct pp_error *containers_add_from_directory(struct root_list *roots, struct root *directory)
{
	return add_images(roots, directory, NULL);
}

struct pp_error *containers_may_be_in(struct root *directory, bool *out)
{
	struct root_file *docker, *oci;

	TRY(root_find(directory, DOCKER_MANIFEST, &docker));
	TRY(root_find(directory, OCI_INDEX, &oci));
	*out = docker || oci;
	return NULL;
}
