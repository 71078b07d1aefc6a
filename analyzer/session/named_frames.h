/* The places of the frames that a capture gives by name, as the text of a trace does. */
#pragma once

#include "analyzer/image/object.h"
#include "analyzer/symbols/symtab.h"
#include "formats/perf/capture.h"

struct named_place {
	struct place place;
	struct symbol symbol; /* the places of one function all use the first one's */
};

typedef VECTOR(struct named_place) named_places;

must_check struct pp_error *named_frames_place(const struct capture *capture,
					       struct object_table *objects, named_places *out);
