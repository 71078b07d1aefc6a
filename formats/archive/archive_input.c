#include "formats/archive/archive_input.h"

#define WINDOW_SIZE (2 * ARCHIVE_LARGEST_FIELD)
#define MOST_HEADER_BYTES (4 * ARCHIVE_LARGEST_FIELD)

/* The numbers are positions in the source. */
struct archive_input {
	struct byte_source source;
	uint8_t *window;
	uint64_t start, end; /* of the window's contents */
	uint64_t supplied; /* to the consumer */
	uint64_t headers_limit;
	bool has_ended;
	bool ran_dry; /* libarchive asked for more than there is */
	struct pp_error *failure; /* comes after the window's contents */
};

struct pp_error *archive_header_too_large(void)
{
	return error_new(
		PP_ELIMIT,
		"it has a name, link or header of more than 1 MiB, which no real archive does; copy it again, or unpack what is needed by hand");
}

struct pp_error *archive_input_create(struct byte_source source, struct archive_input **out)
{
	auto_free uint8_t *window = malloc(WINDOW_SIZE);
	struct archive_input *self = window ? malloc(sizeof(*self)) : NULL;

	if (!self)
		return error_no_memory();
	*self = (struct archive_input){ source, take(window), .headers_limit = UINT64_MAX };
	*out = self;
	return NULL;
}

void archive_input_destroy(struct archive_input *self)
{
	if (!self)
		return;
	error_free(self->failure);
	free(self->window);
	free(self);
}

/* Drops what comes before @consumed, and fills the window. */
static void slide(struct archive_input *self, uint64_t consumed)
{
	size_t used = (size_t)(self->end - consumed);

	if (self->has_ended)
		return;
	memmove(self->window, self->window + (consumed - self->start), used);
	while (used < WINDOW_SIZE && !self->has_ended) {
		size_t got = 0;

		self->failure = self->source.read(self->source.context, self->window + used,
						  WINDOW_SIZE - used, &got);
		self->has_ended = self->failure || !got;
		used += got;
	}
	self->start = consumed;
	self->end = consumed + used;
}

struct bytes archive_input_peek(struct archive_input *self, uint64_t position)
{
	if (!self->end)
		slide(self, 0);
	return bytes_from((struct bytes){ self->window, (size_t)(self->end - self->start) },
			  position - self->start);
}

/* Ends the input here and now. */
static void refuse_header(struct archive_input *self)
{
	error_free(self->failure);
	self->failure = archive_header_too_large();
	self->has_ended = true;
	self->end = self->supplied;
}

/* The lookahead is held back, so that it is there wherever in the block the consumer stops. */
static struct bytes next_block(struct archive_input *self, uint64_t consumed)
{
	uint64_t from = self->supplied;

	slide(self, consumed);
	if (consumed > self->headers_limit ||
	    (!self->has_ended && self->end - from <= ARCHIVE_LOOKAHEAD))
		refuse_header(self);
	self->supplied = self->end - (self->has_ended ? 0 : ARCHIVE_LOOKAHEAD);
	return (struct bytes){ self->window + (from - self->start),
			       (size_t)(self->supplied - from) };
}

struct bytes archive_input_next(struct archive_input *self)
{
	return next_block(self, self->supplied);
}

struct pp_error *archive_input_drain(struct archive_input *self)
{
	while (!self->has_ended)
		slide(self, self->end);
	return error_copy(self->failure);
}

bool archive_input_ran_dry(const struct archive_input *self)
{
	return self->ran_dry;
}

static la_ssize_t supply(struct archive *archive, void *context, const void **data)
{
	struct archive_input *self = context;
	uint64_t consumed = (uint64_t)archive_filter_bytes(archive, -1);
	struct bytes block = next_block(self, MIN(MAX(consumed, self->start), self->supplied));

	*data = block.data;
	self->ran_dry = !block.size;
	return !block.size && self->failure ? ARCHIVE_FATAL : (la_ssize_t)block.size;
}

bool archive_input_feed(struct archive_input *self, struct archive *archive)
{
	return archive_read_open(archive, self, NULL, supply, NULL) == ARCHIVE_OK;
}

void archive_input_start_headers(struct archive_input *self, uint64_t position)
{
	self->headers_limit = position + MOST_HEADER_BYTES;
}

void archive_input_end_headers(struct archive_input *self)
{
	self->headers_limit = UINT64_MAX;
}
