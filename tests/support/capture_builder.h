/*
 * Writes perf.data from a recipe (docs/test-builders.md). It shares no code and no constant with
 * the reader, so that one cannot hide the other's mistake. Every failure aborts.
 */
#pragma once

#include "formats/io/blob.h"

struct capture_builder;

/* @form has fields of a "format" line, such as "endian=big layout=pipe". They beat the recipe's. */
struct capture_builder *capture_builder_create(const char *form);
void capture_builder_destroy(struct capture_builder *builder);

/* One or more lines of the recipe. */
void capture_builder_add(struct capture_builder *builder, const char *format, ...)
	printf_like(2, 3);
/* "-" is stdin. */
void capture_builder_add_file(struct capture_builder *builder, const char *path);
/* The value of an expression, with the names that the recipe has defined. */
uint64_t capture_builder_value(struct capture_builder *builder, const char *expression);

/* Call one of these, once. A directory capture can only be written; "-" is stdout. */
struct blob capture_builder_finish(struct capture_builder *builder);
void capture_builder_write(struct capture_builder *builder, const char *path);
