/* A listing as rows in the layout of perf annotate --stdio2, for text and for the browser. */
#pragma once

#include "analyzer/annotate/jump_lines.h"
#include "analyzer/views/style/styled_line.h"

enum count_column {
	COLUMN_PERCENT,
	COLUMN_SAMPLES,
	COLUMN_PERIOD,
};

enum address_column {
	ADDRESS_AT_TARGETS,
	ADDRESS_ALL_OFFSETS,
	ADDRESS_ALL_ABSOLUTE,
};

enum margin_kind {
	MARGIN_NONE,
	MARGIN_ALL_JUMPS,
	MARGIN_SELECTED_JUMP,
};

struct listing_style {
	enum count_column counts;
	struct percent_type percent_type;
	enum address_column addresses;
	enum margin_kind margin;
	bool shows_source, shows_bytes, shows_full_paths;
	bool shows_hot_lines; /* a summary by source line, and the line beside each sample */
	bool is_ascii;
};

enum row_kind {
	ROW_BLANK,
	ROW_HEADING, /* of a part */
	ROW_LABEL,
	ROW_SOURCE,
	ROW_INSN,
	ROW_IN_FILE, /* what the file has instead */
	ROW_BEFORE_POKE,
};

struct listing_row {
	enum row_kind kind;
	uint32_t insn; /* that it is, or stands next to */
	uint32_t index; /* of the label, source frame or replaced instruction */
	uint32_t owner; /* for ROW_IN_FILE: the instruction that the patch hangs on */
};

struct listing_view {
	const struct listing *listing;
	struct listing_style style;
	VECTOR(struct listing_row) rows;
	struct jump_lines lines;
	uint32_t selected; /* the instruction whose jump MARGIN_SELECTED_JUMP draws, or NO_INSN */
	size_t count_width, address_width, bytes_width;
};

/* @view needs listing_view_deinit(), also on failure. */
must_check struct pp_error *listing_view_init(struct listing_view *view,
					      const struct listing *listing,
					      const struct listing_style *style);
void listing_view_deinit(struct listing_view *view);

/* Replaces what @line had. */
void listing_view_draw(const struct listing_view *view, size_t row, struct styled_line *line);

/* "file.c:12", with the directories if the style has them. */
void listing_put_source_line(struct buffer *out, const struct source_frame *frame,
			     const struct listing_style *style);
