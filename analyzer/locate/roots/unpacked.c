#include "analyzer/locate/roots/unpacked.h"

#include "analyzer/locate/roots/file_key.h"
#include "analyzer/locate/roots/unpack_cache.h"
#include "formats/archive/deb_end.h"
#include "formats/archive/image_manifest.h"
#include "formats/bundle/manifest.h"
#include "formats/compress/decompress.h"

#define MEMBER_ALIGNMENT 64
#define SLOW_TO_EXPAND (UINT64_C(256) << 20)
#define ZSTD_SPEEDUP 8

struct unpacking {
	const struct wants *wants;
	struct unpacked *out;
	struct spool store;
	const char *prefix; /* "", or the path of the inner archive being read and a slash */
	bool is_bundle;
	bool is_in_layer; /* whose archives are a program's data, and are left alone */
	const char *key; /* of the request */
	size_t coming; /* how many members with that key are still to come */
	size_t verified; /* the members so far that need no later checksum */
};

static archive_visitor take_member;

/* The payload of a .deb stands for the package; any other inner archive is like a directory. */
static struct pp_error *enter(struct unpacking *self, const struct archive_member *member,
			      const char *path)
{
	const char *outer_prefix = self->prefix;
	struct pp_error *error;

	if (member->listing && !self->out->kept_bytes && !self->out->package.files.count) {
		TRY(kernel_package_read(&self->out->package, member->listing));
		self->coming = kernel_package_count_coming(&self->out->package, self->key ?: "");
		self->verified = self->out->members.count;
	}
	if (!text_starts_with(member->path, "data.tar"))
		self->prefix = arena_printf(&self->out->arena, "%s/", path);
	error = self->prefix ? archive_member_walk(member, take_member, self) : error_no_memory();
	self->prefix = outer_prefix;
	return error;
}

static struct pp_error *keep(struct unpacking *self, const struct archive_member *from,
			     struct member *member)
{
	static const char padding[MEMBER_ALIGNMENT];
	struct spool *store = &self->store;

	TRY(spool_write(store, padding,
			(size_t)(align_up(store->size, MEMBER_ALIGNMENT) - store->size)));
	member->offset = store->size;
	TRY(archive_member_copy(from, store));
	member->size = store->size - member->offset;
	member->is_kept = true;
	self->out->kept_bytes += member->size;
	return NULL;
}

static bool matters_under_any_name(const struct unpacking *self,
				   const struct archive_member *member)
{
	enum file_kind kind = file_kind_of(member->head);

	return kind == FILE_CAPTURE || path_is_whiteout(member->path) ||
	       (kind == FILE_IMAGE_MANIFEST && !self->is_in_layer);
}

/* The layer itself is listed too, so that an empty one is not taken to be missing. */
static struct pp_error *enter_layer(struct unpacking *self, const struct archive_member *from,
				    const struct member *layer)
{
	struct pp_error *error;

	TRY(vector_push(&self->out->members, *layer));
	self->is_in_layer = true;
	error = enter(self, from, layer->summary.path);
	self->is_in_layer = false;
	return error;
}

static struct pp_error *add_member(struct unpacking *self, const struct archive_member *from)
{
	struct arena *arena = &self->out->arena;
	struct file_key key = file_key_of(from->path);
	struct member member = { 0 };
	const char *path;
	bool may_enter;

	if (!from->link && !key.text[0] && !self->is_bundle && !matters_under_any_name(self, from))
		return NULL;
	self->is_bundle |= !self->out->members.count && text_equal(from->path, BUNDLE_MANIFEST);
	path = arena_printf(arena, "%s%s", self->prefix, from->path);
	if (!path)
		return error_no_memory();
	if (from->link) {
		member.summary.path = path;
		member.summary.is_hard_link = from->is_hard_link;
		member.summary.link =
			from->link[0] == '/' ?
				arena_printf(arena, "/%s%s", self->prefix, from->link) :
				arena_strdup(arena, from->link);
		return member.summary.link ? vector_push(&self->out->members, member) :
					     error_no_memory();
	}
	TRY(member_summarize(path, from->head, &member.summary));
	member.summary.is_bundled = self->is_bundle;
	may_enter = !self->is_bundle && !self->is_in_layer &&
		    (from->listing || member.summary.kind == FILE_ARCHIVE ||
		     member.summary.kind == FILE_UNEXPANDABLE);
	if (may_enter && path_may_be_layer(from->path))
		return enter_layer(self, from, &member);
	if (may_enter && text_equal(key.text, KEY_ARCHIVE) &&
	    !wants_archive_whole(self->wants, path))
		return enter(self, from, path);
	if (wants_member(self->wants, &member.summary))
		TRY(keep(self, from, &member));
	return vector_push(&self->out->members, member);
}

static struct pp_error *take_member(void *context, const struct archive_member *from)
{
	struct unpacking *self = context;
	struct unpacked *out = self->out;
	size_t count = out->members.count;
	const char *key;

	TRY(add_member(self, from));
	key = kernel_package_pass(&out->package, from->path);
	self->coming -= key && self->key && text_equal(key, self->key);
	if (out->package.files.count && self->verified == count &&
	    out->members.count == count + 1 &&
	    (from->has_digest || !vector_last(&out->members)->is_kept))
		self->verified++;
	return NULL;
}

/* A member with no digest of its own is covered only by the checksums at the end. */
static bool has_enough(void *context)
{
	const struct unpacking *self = context;

	return self->key && !self->coming && self->out->package.files.count &&
	       self->verified == self->out->members.count;
}

/* This goes by size and not by time, so that every run prints the same notes. */
static bool was_slow(const struct unpacked *unpacked)
{
	bool is_zstd = compression_of(unpacked->archive.bytes) == COMPRESSION_ZSTD;

	return (unpacked_is_partial(unpacked) ? unpacked->kept_bytes :
						unpacked->reading.expanded_bytes) >
	       SLOW_TO_EXPAND * (is_zstd ? ZSTD_SPEEDUP : 1);
}

static bool has_kept_member(const struct unpacked *unpacked, size_t among)
{
	while (among && !unpacked->members.items[among - 1].is_kept)
		among--;
	return among;
}

/* Gives the members from @first on their contents. */
static struct pp_error *finish_store(struct unpacking *self, size_t first)
{
	struct unpacked *out = self->out;
	struct blob *store;

	if (first == out->members.count)
		return NULL;
	TRY(vector_push(&out->stores, (struct blob){ 0 }));
	store = vector_last(&out->stores);
	TRY(spool_finish(&self->store, store));
	for (size_t i = first; i < out->members.count; i++) {
		struct member *member = &out->members.items[i];

		if (member->is_kept)
			member->contents = blob_borrow(
				store, bytes_slice(store->bytes, member->offset, member->size));
	}
	return NULL;
}

static struct pp_error *read_archive(const struct unpack_request *request, struct unpacking *self)
{
	struct unpacked *out = self->out;
	size_t first = out->members.count;
	struct pp_error *error;

	if (!unpacked_is_partial(out))
		out->reading = (struct archive_reading){ .threads = request->inputs->threads,
							 .temp_dir = request->inputs->temp_dir,
							 .progress = request->inputs->progress,
							 .activity = "unpacking",
							 .wants_pause = has_enough };
	self->verified = first;
	self->coming = kernel_package_count_coming(&out->package, self->key ?: "");
	error = archive_walk(&out->archive, &out->reading, take_member, self);
	if (error && error->code != PP_ECORRUPT && error->code != PP_EMISMATCH)
		return error_wrap(error, "%s", request->name);
	if (error) {
		if (error->code == PP_EMISMATCH)
			out->members.count =
				has_kept_member(out, self->verified) ? self->verified : 0;
		out->damage = arena_strdup(&out->arena, error->message);
		error_free(error);
		if (!out->damage)
			return error_no_memory();
	}
	TRY(finish_store(self, first));
	if (was_slow(out) && !request->inputs->cache_dir)
		note(request->warnings,
		     "%s is slow to unpack; --cache DIR keeps what is needed for the next run",
		     request->name);
	return NULL;
}

static void drop_members(struct unpacked *unpacked)
{
	vector_for_each(member, &unpacked->members)
		blob_deinit(&member->cached);
	vector_deinit(&unpacked->members);
	blob_deinit(&unpacked->index);
}

struct pp_error *unpack(const struct unpack_request *request, struct unpacked *out)
{
	struct unpacking self = { request->wants,
				  out,
				  { request->inputs->temp_dir },
				  "",
				  .is_in_layer = request->is_layer };
	cleanup(unpack_cache_close) struct unpack_cache cache = { .fd = -1 };
	struct pp_error *error;

	if (request->inputs->cache_dir) {
		TRY(unpack_cache_open(&cache, request->inputs->cache_dir, &out->archive));
		if (unpack_cache_load(&cache, request->wants, out))
			return NULL;
		drop_members(out);
	} else {
		self.key = request->key; /* the cache needs an index of all the members */
	}
	error = read_archive(request, &self);
	spool_deinit(&self.store);
	if (error || cache.fd < 0 || out->damage)
		return error;
	error = unpack_cache_store(&cache, out);
	if (error)
		warn(request->warnings, "--cache %s: %s; %s will be unpacked again next time",
		     request->inputs->cache_dir, error->message, request->name);
	error_free(error);
	return NULL;
}

struct pp_error *unpack_from_end(const char *key, struct unpacked *out)
{
	auto_buffer struct buffer end = { 0 };

	if (!kernel_package_count_coming(&out->package, key))
		return NULL;
	TRY(deb_expand_end(out->archive.bytes, &end));
	vector_for_each(file, &out->package.files) {
		struct member member = { .is_kept = true };
		struct bytes found;

		if (file->is_passed || !text_equal(file->key, key))
			continue;
		found = deb_find_in_end(buffer_bytes(&end), file->path, file->line);
		if (!found.size)
			continue;
		found.data = arena_copy(&out->arena, found.data, found.size);
		if (!found.data)
			return error_no_memory();
		member.contents = (struct blob){ found, .is_borrowed = true };
		TRY(member_summarize(file->path, found, &member.summary));
		TRY(vector_push(&out->members, member));
		file->is_passed = true;
	}
	return NULL;
}

void unpacked_deinit(struct unpacked *unpacked)
{
	archive_reading_deinit(&unpacked->reading);
	drop_members(unpacked);
	vector_for_each(store, &unpacked->stores)
		blob_deinit(store);
	vector_deinit(&unpacked->stores);
	kernel_package_deinit(&unpacked->package);
	blob_deinit(&unpacked->archive);
	arena_deinit(&unpacked->arena);
}
