#include "formats/archive/archive_layers.h"

#include "formats/archive/archive_headers.h"
#include "formats/archive/rpm.h"
#include "formats/compress/decompress.h"

struct archive_layer {
	struct archive_layer *outer;
	struct archive_input *input;
	struct bytes unread; /* of the input's last block */
	uint64_t *allowance;
	struct decompressor *decompressor; /* NULL if the layer is @rpm */
	struct rpm rpm;
};

static struct pp_error *read_layer(void *context, uint8_t *into, size_t size, size_t *got)
{
	struct archive_layer *self = context;
	bool is_last;

	do {
		if (!self->unread.size)
			self->unread = archive_input_next(self->input);
		is_last = !self->unread.size;
		TRY(self->decompressor ?
			    decompressor_read(self->decompressor, &self->unread, into, size, got) :
			    rpm_read(&self->rpm, &self->unread, into, size, got));
	} while (!*got && !is_last);
	if (*got > *self->allowance)
		return error_expands_too_much();
	*self->allowance -= *got;
	return NULL;
}

static struct pp_error *add_layer(struct archive_layers *layers, enum compression compression)
{
	struct archive_layer *self = calloc(1, sizeof(*self));

	if (!self)
		return error_no_memory();
	self->outer = layers->innermost;
	self->input = take(layers->input);
	self->allowance = layers->allowance;
	layers->innermost = self;
	if (compression != COMPRESSION_NONE)
		TRY(decompressor_create(compression, layers->threads, &self->decompressor));
	return archive_input_create((struct byte_source){ read_layer, self }, &layers->input);
}

struct pp_error *archive_layers_open(struct archive_layers *layers, struct byte_source source)
{
	TRY(archive_input_create(source, &layers->input));
	for (unsigned int count = 0;; count++) {
		struct bytes head = archive_input_peek(layers->input, 0);
		enum compression compression = compression_of(head);

		/* A tar starts with a name, which may look like any magic. */
		if (archive_has_tar_magic(head) ||
		    (compression == COMPRESSION_NONE && !bytes_start_with(head, RPM_MAGIC, 4)))
			return NULL;
		if (count == ARCHIVE_MOST_LAYERS)
			return error_new(
				PP_ELIMIT,
				"it is compressed more than %d times over; expand it by hand",
				ARCHIVE_MOST_LAYERS);
		TRY(add_layer(layers, compression));
	}
}

/* A lost end is the mildest failure. Of two others, that of the outer layer is the cause. */
static struct pp_error *worse(struct pp_error *inner, struct pp_error *outer)
{
	if (inner && (!outer || outer->code == PP_ECORRUPT)) {
		error_free(outer);
		return inner;
	}
	error_free(inner);
	return outer;
}

struct pp_error *archive_layers_finish(struct archive_layers *layers, struct pp_error *error)
{
	bool is_garbled;
	struct pp_error *failure;

	if (!layers->input || (error && error->code != PP_ECORRUPT))
		return error;
	is_garbled = error && !archive_input_ran_dry(layers->input) && layers->innermost;
	failure = archive_input_drain(layers->input);
	for (struct archive_layer *layer = layers->innermost; layer; layer = layer->outer)
		failure = worse(failure, archive_input_drain(layer->input));
	/* Damage can also make a decoder run on to the end, and so look like a cut. */
	if (is_garbled && failure && failure->code == PP_ECORRUPT)
		failure->code = PP_EMISMATCH;
	return worse(error, failure);
}

void archive_layers_deinit(struct archive_layers *layers)
{
	archive_input_destroy(take(layers->input));
	while (layers->innermost) {
		struct archive_layer *layer = layers->innermost;

		layers->innermost = layer->outer;
		decompressor_destroy(layer->decompressor);
		rpm_deinit(&layer->rpm);
		archive_input_destroy(layer->input);
		free(layer);
	}
}
