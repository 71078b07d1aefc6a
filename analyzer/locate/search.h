/* The search for one object's files: which candidates fit, and why the others do not. */
#pragma once

#include "analyzer/locate/candidates.h"
#include "analyzer/locate/locator.h"

/* What all searches share. */
struct search_context {
	struct root_list roots;
	struct target_hints target;
	struct arena arena;
	bool needs_no_dwarf;
};

struct refusal {
	struct root_file *file;
	const char *why; /* completes "FILE: …" */
	bool is_of_build; /* the samples contradict it, and so every file of its build */
};

struct search {
	enum object_kind kind;
	const char *path;
	struct build_id build_id; /* as recorded */
	const char *release; /* of the kernel that it belongs to, or NULL */
	bool needs_code_only;
	struct root_file *first; /* the first that fitted: the others are of its build */
	struct root_file *code, *debug, *dwz; /* each may be NULL, and @debug may be @code */
	struct root_file *zip; /* that the object is, with libraries in it; or NULL */
	bool has_rival; /* another build, whose path fits as well as that of @first */
	VECTOR(struct refusal) refusals;
	struct hash_table refused; /* the files of @refusals, by address */

	/* These belong to locator.c. */
	struct object *object;
	struct image *image, *fallback;
	const char *symbol_list; /* the saved file that gave a kernel its symbols, or NULL */
	bool is_settled;
	bool refusal_was_told;
	double unnamed_percent, no_symbol_percent;
};

/* Chooses ->first, unless that is set, and then ->code and ->debug. */
must_check struct pp_error *search_choose(struct search_context *context, struct search *search);

/* Opens the chosen files. @out is NULL if there are none. */
must_check struct pp_error *search_build_image(struct search_context *context,
					       struct search *search, struct image **out);

/* Judges the candidates that the choice did not need to look at. */
must_check struct pp_error *search_exhaust(struct search_context *context, struct search *search);

/* Gives up the choice, and with it every file of that build. */
must_check struct pp_error *search_refuse_choice(struct search_context *context,
						 struct search *search, const char *why);

/* Whether the image has only the symbols that it exports. */
bool search_is_stripped(const struct search *search);

void search_deinit(struct search *search);
