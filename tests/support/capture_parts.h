/* What the capture builder's own files share. Tests include capture_builder.h instead. */
#pragma once

#include <zstd.h>

#include "tests/support/capture_builder.h"
#include "tests/support/recipe.h"

#define BUILT_FEATURES 256
#define BUILT_STREAMS 65

enum built_layout {
	BUILT_FILE,
	BUILT_PIPE,
	BUILT_DIRECTORY,
};

struct built_event {
	const char *name;
	struct bytes attr;
	struct numbers ids;
	uint64_t sample_type, branch_type, regs_user, regs_intr, period;
	bool sample_id_all;
};

/* The records of one file. */
struct built_stream {
	struct packer records;
	struct buffer uncompressed;
	ZSTD_CStream *compressor;
};

struct capture_builder {
	struct recipe recipe; /* first, so that its handler can find the builder */
	const char *form;
	bool big_endian, is_killed;
	enum built_layout layout;
	size_t word_size, attr_size, chunk_size;
	uint64_t compression, clock;
	VECTOR(struct built_event) events;
	struct packer record; /* the one being made */
	struct built_stream streams[BUILT_STREAMS]; /* "data", then each "data.N" */
	struct packer features[BUILT_FEATURES];
	bool has_feature[BUILT_FEATURES];
};

/* capture_records.c. Each add_ function that returns bool is false for a line that is not its. */
void built_add_event(struct capture_builder *builder);
bool built_add_record(struct capture_builder *builder);
void built_begin_record(struct packer *packer, uint64_t type, uint64_t misc);
void built_end_record(struct packer *packer, size_t start);
uint64_t built_mode(struct recipe *recipe, const char *fallback);

/* capture_features.c */
bool built_add_feature(struct capture_builder *builder);
void built_add_implied_features(struct capture_builder *builder);
void built_put_piped_features(struct capture_builder *builder, struct packer *out);

/* capture_builder.c: moves ->record to the stream of @cpu, or to the main one if that is -1. */
void built_emit(struct capture_builder *builder, int64_t cpu, bool may_compress);
