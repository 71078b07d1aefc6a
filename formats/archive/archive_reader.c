#include "formats/archive/archive_reader.h"

#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <stdio.h>

#include "formats/archive/archive_headers.h"
#include "formats/archive/archive_layers.h"
#include "formats/archive/member_check.h"
#include "formats/base/text.h"
#include "formats/compress/decompress.h"

#define BLOCK_SIZE ((size_t)256 << 10)
#define MOST_NAME_BYTES (UINT64_C(256) << 20)
#define MOST_CPIO_LINKS 65536

/* One archive, whose bytes come from a blob or from a member of the archive around it. */
struct archive_stream {
	struct archive_reading *reading;
	uint64_t allowance; /* for reading->expanded_bytes */
	unsigned int depth;
	size_t prefix_size; /* of the outer members' paths, which a visitor puts before each name */
	const struct blob *blob;
	struct archive_stream *outer;
	struct archive_stream *inner; /* that of the current member, while it is paused */
	bool may_pause, is_paused;
	struct archive_entry *entry;
	struct bytes unread; /* of the blob, or of the outer member's head */
	struct archive_layers layers;

	const struct archive_format *format;
	struct archive *archive;
	uint64_t counted; /* this archive's part of reading->expanded_bytes */
	uint64_t member_bytes;
	locale_t utf8; /* for a zip; or 0 */
	struct md5sums md5sums; /* if this is a .deb */
	struct member_check check; /* of the current member */
	char path[PATH_MAX];
	uint8_t head[ARCHIVE_HEAD_SIZE], block[BLOCK_SIZE];
};

static struct pp_error *damage(struct archive_stream *self)
{
	const char *cause = archive_error_string(self->archive) ?: "no cause given";

	if (archive_errno(self->archive) == ENOMEM)
		return error_no_memory();
	if (!self->path[0])
		return error_new(PP_ECORRUPT, "it is cut short, damaged or no archive (%s)", cause);
	return error_new(PP_ECORRUPT, "it is damaged or cut short at %s (%s)", self->path, cause);
}

/* Counts what was expanded so far, and @coming bytes more. */
static struct pp_error *check_size(struct archive_stream *self, uint64_t coming)
{
	uint64_t expanded =
		MAX((uint64_t)archive_filter_bytes(self->archive, 0), self->member_bytes);
	struct archive_reading *reading = self->reading;

	if (expanded > self->counted) {
		reading->expanded_bytes += expanded - self->counted;
		self->counted = expanded;
	}
	if (coming > self->allowance || reading->expanded_bytes > self->allowance - coming)
		return error_expands_too_much();
	return NULL;
}

/* Of the current member. Less than @size only at its end. */
static struct pp_error *read_member(struct archive_stream *self, uint8_t *into, size_t size,
				    struct bytes *out)
{
	*out = (struct bytes){ into, 0 };
	while (out->size < size) {
		la_ssize_t got =
			archive_read_data(self->archive, into + out->size, size - out->size);

		if (got < 0)
			return damage(self);
		if (!got)
			break;
		out->size += (size_t)got;
	}
	self->member_bytes += out->size;
	member_check_add(&self->check, *out);
	if (out->size < size && !member_check_finish(&self->check))
		return error_new(PP_ECORRUPT, "it is damaged: %s does not match its checksum",
				 self->path);
	return check_size(self, 0);
}

static int format_of(const struct archive_stream *self)
{
	return archive_format(self->archive) & ARCHIVE_FORMAT_BASE_MASK;
}

/* Whether the current member has a checksum of its own. */
static bool has_member_checksum(const struct archive_stream *self)
{
	return format_of(self) == ARCHIVE_FORMAT_ZIP || self->check.wanted_sum ||
	       self->check.wanted_md5;
}

static struct pp_error *read_source(void *context, uint8_t *into, size_t size, size_t *got)
{
	struct archive_stream *self = context;
	struct bytes part = { self->unread.data, MIN(self->unread.size, size) };
	struct pp_error *error = NULL;

	if (part.size) {
		memcpy(into, part.data, part.size);
		self->unread = bytes_from(self->unread, part.size);
	} else if (self->outer) {
		error = read_member(self->outer, into, MIN(size, BLOCK_SIZE), &part);
		if (error && error->code == PP_ECORRUPT && has_member_checksum(self->outer))
			error->code = PP_EMISMATCH;
	}
	if (self->blob) {
		blob_release(self->blob, part);
		progress_update(&self->reading->progress, self->reading->activity,
				self->blob->bytes.size - self->unread.size, self->blob->bytes.size);
	}
	*got = part.size;
	return error;
}

/* Only one format is enabled, so that libarchive reads the headers as they were checked. */
static struct pp_error *open_stream(struct archive_stream *self)
{
	struct bytes head;

	self->layers.threads = self->reading->threads;
	self->layers.allowance = &self->reading->layer_allowance;
	TRY(archive_layers_open(&self->layers, (struct byte_source){ read_source, self }));
	head = archive_input_peek(self->layers.input, 0);
	if (bytes_start_with(head, "07070X", 6))
		return error_new(
			PP_EUNSUPPORTED,
			"its payload has the form that rpm uses for files of 4 GiB or more (07070X); convert it with rpm2archive, and give the result");
	self->format = archive_format_of(head);
	/* libarchive drops a zip's name that the locale cannot spell. */
	if (self->format->enable == archive_read_support_format_zip_streamable)
		self->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", 0);
	self->archive = archive_read_new();
	if (!self->archive || self->format->enable(self->archive) != ARCHIVE_OK)
		return error_no_memory();
	return archive_input_feed(self->layers.input, self->archive) ? NULL : damage(self);
}

bool archive_clean_path(const char *path, char out[PATH_MAX])
{
	size_t used = 0;

	if (!path || strlen(path) + 2 > PATH_MAX)
		return false;
	for (size_t length; *(path += strspn(path, "/")); path += length) {
		length = strcspn(path, "/");
		if (length > 2 || strspn(path, ".") < length) {
			out[used++] = '/';
			memcpy(out + used, path, length);
			used += length;
		} else if (length == 2) {
			while (used && out[--used] != '/')
				;
		}
	}
	out[used] = 0;
	return used;
}

static struct pp_error *count_member(struct archive_stream *self, struct archive_entry *entry)
{
	const char *names[] = { archive_entry_pathname(entry), archive_entry_symlink(entry),
				archive_entry_hardlink(entry) };
	struct archive_reading *reading = self->reading;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		reading->name_bytes += names[i] ? self->prefix_size + strlen(names[i]) : 0;
	if (++reading->members > ARCHIVE_MOST_MEMBERS || reading->name_bytes > MOST_NAME_BYTES)
		return error_new(
			PP_ELIMIT,
			"it has more than %d members, or 256 MB of names; unpack what is needed by hand",
			ARCHIVE_MOST_MEMBERS);
	/* libarchive compares each of these with all those before it. */
	if (format_of(self) == ARCHIVE_FORMAT_CPIO && archive_entry_nlink(entry) > 1 &&
	    ++reading->cpio_links > MOST_CPIO_LINKS)
		return error_new(
			PP_ELIMIT,
			"it is a cpio with more than %d directories and hard links; unpack what is needed by hand",
			MOST_CPIO_LINKS);
	return check_size(self, (uint64_t)MAX(archive_entry_size(entry), 0));
}

static struct pp_error *take_md5sums(void *context, const struct archive_member *member)
{
	struct archive_stream *package = context;
	auto_spool struct spool spool = { .temp_dir = package->reading->temp_dir };
	auto_blob struct blob text = { 0 };

	if (member->link || !text_equal(member->path, "md5sums"))
		return NULL;
	TRY(archive_member_copy(member, &spool));
	TRY(spool_finish(&spool, &text));
	return text.bytes.size > MOST_NAME_BYTES ? error_expands_too_much() :
						   md5sums_parse(&package->md5sums, text.bytes);
}

static bool is_listed_payload(const struct archive_stream *self)
{
	return !self->outer && self->md5sums.lines.count &&
	       text_starts_with(self->path, "data.tar");
}

static struct pp_error *visit_entry(struct archive_stream *self, struct archive_entry *entry,
				    archive_visitor *visit, void *context)
{
	char path[PATH_MAX], twin[PATH_MAX];
	struct archive_member member = { .path = path + 1, .stream = self };
	bool has_twin = archive_clean_path(archive_entry_hardlink(entry), twin);

	if (!archive_clean_path(archive_entry_pathname(entry), path))
		return NULL;
	snprintf(self->path, sizeof(self->path), "%s", member.path);
	if (archive_entry_filetype(entry) == AE_IFLNK) {
		member.link = archive_entry_symlink(entry);
		return member.link && member.link[0] ? visit(context, &member) : NULL;
	}
	if (has_twin && !archive_entry_size(entry)) {
		member.link = twin;
		member.is_hard_link = true;
		return visit(context, &member);
	}
	/* GNU ar writes a mode with no type in it. */
	if (archive_entry_filetype(entry) != AE_IFREG && format_of(self) != ARCHIVE_FORMAT_AR)
		return NULL;
	/* cpio stores the contents with the last name of a file, not with the first. */
	if (has_twin)
		TRY(visit(context, &(struct archive_member){ twin + 1, path, .stream = self }));
	TRY(read_member(self, self->head, ARCHIVE_HEAD_SIZE, &member.head));
	if (format_of(self) == ARCHIVE_FORMAT_AR && text_starts_with(member.path, "control.tar"))
		return archive_member_walk(&member, take_md5sums, self);
	if (self->outer && text_starts_with(self->outer->path, "data.tar"))
		self->check.wanted_md5 = md5sums_find(&self->outer->md5sums, member.path);
	member.has_digest = self->check.wanted_md5;
	if (is_listed_payload(self))
		member.listing = &self->md5sums;
	return visit(context, &member);
}

static void destroy_stream(struct archive_stream **stream)
{
	if (!*stream)
		return;
	destroy_stream(&(*stream)->inner);
	archive_read_free((*stream)->archive);
	archive_layers_deinit(&(*stream)->layers);
	md5sums_deinit(&(*stream)->md5sums);
	if ((*stream)->utf8)
		freelocale((*stream)->utf8);
	free(take(*stream));
}

/* NULL after the last. */
static struct pp_error *next_entry(struct archive_stream *self, struct archive_entry **out)
{
	struct archive_input *input = self->layers.input;
	uint64_t consumed = (uint64_t)archive_filter_bytes(self->archive, 0);
	uint64_t position = MAX(consumed, self->format->first_header);
	struct bytes header = archive_input_peek(input, position);
	locale_t usual;
	int status;

	if (self->format->check)
		TRY(self->format->check(header));
	self->check =
		(struct member_check){ .wanted_sum =
					       self->format->check ? archive_cpio_sum(header) : 0 };
	archive_input_start_headers(input, position);
	usual = uselocale(self->utf8);
	status = archive_read_next_header(self->archive, out);
	uselocale(usual);
	archive_input_end_headers(input);
	if (status == ARCHIVE_EOF) {
		*out = NULL;
		return NULL;
	}
	/* Of a file with several names, only the one with the contents has their sum. */
	if (status == ARCHIVE_OK && !archive_entry_size(*out))
		self->check.wanted_sum = 0;
	/* A name that is not ASCII gets a warning, and is good all the same. */
	return status == ARCHIVE_OK || status == ARCHIVE_WARN ? NULL : damage(self);
}

/* Goes to the next header. */
static struct pp_error *skip_rest(struct archive_stream *self, struct archive_entry *entry)
{
	struct bytes block = { .size = !archive_entry_size_is_set(entry) };

	/* The end of such a member of a zip is found only by expanding it, and that has to count.
	 */
	while (block.size)
		TRY(read_member(self, self->block, BLOCK_SIZE, &block));
	return archive_read_data_skip(self->archive) >= ARCHIVE_WARN ? NULL : damage(self);
}

static struct pp_error *walk_stream(struct archive_stream **stream, archive_visitor *visit,
				    void *context);

static struct pp_error *visit_all(struct archive_stream *self, archive_visitor *visit,
				  void *context)
{
	for (;;) {
		if (self->inner) {
			TRY(walk_stream(&self->inner, visit, context));
		} else if (self->may_pause && self->reading->wants_pause(context)) {
			self->is_paused = true;
			return NULL;
		} else {
			if (!self->archive)
				TRY(open_stream(self));
			TRY(next_entry(self, &self->entry));
			if (!self->entry)
				return NULL;
			TRY(count_member(self, self->entry));
			TRY(visit_entry(self, self->entry, visit, context));
		}
		self->is_paused = self->inner;
		if (self->is_paused)
			return NULL;
		TRY(skip_rest(self, self->entry));
	}
}

/* Frees the stream, unless it pauses. */
static struct pp_error *walk_stream(struct archive_stream **stream, archive_visitor *visit,
				    void *context)
{
	struct pp_error *error;

	(*stream)->is_paused = false;
	error = visit_all(*stream, visit, context);
	if ((*stream)->is_paused)
		return error;
	error = archive_layers_finish(&(*stream)->layers, error);
	destroy_stream(stream);
	return error;
}

void archive_reading_deinit(struct archive_reading *reading)
{
	destroy_stream(&reading->paused);
}

struct pp_error *archive_walk(const struct blob *archive, struct archive_reading *reading,
			      archive_visitor *visit, void *context)
{
	struct archive_stream *self;

	if (reading->paused)
		return walk_stream(&reading->paused, visit, context);
	self = reading->paused = calloc(1, sizeof(*self));
	if (!self)
		return error_no_memory();
	self->reading = reading;
	self->allowance = MAX(EXPANSION_ALWAYS_ALLOWED,
			      (uint64_t)archive->bytes.size * EXPANSION_LARGEST_RATIO);
	reading->layer_allowance = self->allowance;
	self->blob = archive;
	self->unread = archive->bytes;
	return walk_stream(&reading->paused, visit, context);
}

struct pp_error *archive_member_walk(const struct archive_member *member, archive_visitor *visit,
				     void *context)
{
	struct archive_stream *outer = member->stream, *self;

	if (outer->depth + 1 >= ARCHIVE_DEEPEST_NESTING)
		return error_new(
			PP_ELIMIT,
			"it holds archives more than %d deep; unpack the outer ones by hand",
			ARCHIVE_DEEPEST_NESTING);
	self = outer->inner = calloc(1, sizeof(*self));
	if (!self)
		return error_no_memory();
	self->may_pause = member->listing && outer->reading->wants_pause;
	self->reading = outer->reading;
	self->allowance = outer->allowance;
	self->depth = outer->depth + 1;
	self->prefix_size = outer->prefix_size + strlen(member->path) + 1;
	self->outer = outer;
	self->unread = member->head;
	member_check_start(&outer->check, member->head);
	return walk_stream(&outer->inner, visit, context);
}

struct pp_error *archive_member_copy(const struct archive_member *member, struct spool *sink)
{
	struct bytes block = member->head;

	member_check_start(&member->stream->check, block);
	do {
		TRY(spool_write(sink, block.data, block.size));
		TRY(read_member(member->stream, member->stream->block, BLOCK_SIZE, &block));
	} while (block.size);
	return NULL;
}
