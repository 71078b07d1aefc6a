#include "analyzer/locate/roots/unpacked.h"

#include "analyzer/locate/roots/file_key.h"
#include "analyzer/locate/roots/unpack_cache.h"
#include "formats/archive/archive_reader.h"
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
};

static archive_visitor take_member;

/* The payload of a .deb stands for the package; any other inner archive is like a directory. */
static struct pp_error *enter(struct unpacking *self, const struct archive_member *member,
			      const char *path)
{
	const char *outer_prefix = self->prefix;
	struct pp_error *error;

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

	TRY(spool_write(store, padding, align_up(store->size, MEMBER_ALIGNMENT) - store->size));
	member->offset = store->size;
	TRY(archive_member_copy(from, store));
	member->size = store->size - member->offset;
	member->is_kept = true;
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

static struct pp_error *take_member(void *context, const struct archive_member *from)
{
	struct unpacking *self = context;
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
	may_enter =
		!self->is_bundle && !self->is_in_layer &&
		(member.summary.kind == FILE_ARCHIVE || member.summary.kind == FILE_UNEXPANDABLE);
	if (may_enter && path_may_be_layer(from->path))
		return enter_layer(self, from, &member);
	if (may_enter && text_equal(key.text, KEY_ARCHIVE) &&
	    !wants_archive_whole(self->wants, path))
		return enter(self, from, path);
	if (wants_member(self->wants, &member.summary))
		TRY(keep(self, from, &member));
	return vector_push(&self->out->members, member);
}

/* This goes by size and not by time, so that every run prints the same notes. */
static bool was_slow(const struct blob *archive, const struct archive_reading *reading)
{
	bool is_zstd = compression_of(archive->bytes) == COMPRESSION_ZSTD;

	return reading->expanded_bytes > SLOW_TO_EXPAND * (is_zstd ? ZSTD_SPEEDUP : 1);
}

static struct pp_error *read_archive(const struct unpack_request *request, struct unpacking *self)
{
	struct archive_reading reading = {
		.threads = request->inputs->threads,
		.temp_dir = request->inputs->temp_dir,
		.progress = request->inputs->progress,
		.activity = "unpacking",
	};
	struct pp_error *error = archive_walk(request->archive, &reading, take_member, self);
	struct unpacked *out = self->out;

	if (error && error->code != PP_ECORRUPT && error->code != PP_EMISMATCH)
		return error_wrap(error, "%s", request->name);
	if (error) {
		if (error->code == PP_EMISMATCH)
			out->members.count = 0;
		out->damage = arena_strdup(&out->arena, error->message);
		error_free(error);
		if (!out->damage)
			return error_no_memory();
	}
	TRY(spool_finish(&self->store, &out->store));
	vector_for_each(member, &out->members) {
		if (member->is_kept)
			member->contents =
				blob_borrow(&out->store, bytes_slice(out->store.bytes,
								     member->offset, member->size));
	}
	if (was_slow(request->archive, &reading) && !request->inputs->cache_dir)
		note(request->warnings,
		     "%s is slow to unpack; --cache DIR keeps what is needed for the next run",
		     request->name);
	return NULL;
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
		TRY(unpack_cache_open(&cache, request->inputs->cache_dir, request->archive));
		if (unpack_cache_load(&cache, request->wants, out))
			return NULL;
		unpacked_deinit(out);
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

void unpacked_deinit(struct unpacked *unpacked)
{
	vector_for_each(member, &unpacked->members)
		blob_deinit(&member->cached);
	vector_deinit(&unpacked->members);
	blob_deinit(&unpacked->store);
	arena_deinit(&unpacked->arena);
	unpacked->damage = NULL;
}
