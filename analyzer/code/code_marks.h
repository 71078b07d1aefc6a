/* What an image's symbols say of the contents of its code sections: code, Thumb code or data. */
#pragma once

#include "analyzer/image/image.h"

enum code_mode {
	MODE_CODE,
	MODE_THUMB,
	MODE_DATA, /* up to the next mark */
	MODE_OBJECT, /* data, for its size */
};

struct code_mark {
	uint64_t link_addr, size;
	enum code_mode mode;
};

struct code_marks {
	VECTOR(struct code_mark) marks; /* by address */
	bool has_mapping_symbols; /* so all data is marked */
};

must_check struct pp_error *image_code_marks(struct image *image, const struct code_marks **out);
