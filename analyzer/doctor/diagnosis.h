/* Why names are missing: what is wrong with the recording, and how each image fared. */
#pragma once

#include "analyzer/doctor/requests.h"
#include "analyzer/session/analysis.h"
#include "analyzer/session/filter.h"

struct recording_problem {
	const char *id; /* a fixed word, for scripts */
	const char *text;
	const char *remedy; /* or NULL */
};

typedef VECTOR(struct recording_problem) recording_problems;

enum image_status {
	IMAGE_OK,
	IMAGE_UNVERIFIED, /* matched by name, and nothing confirms it */
	IMAGE_NAMES_ONLY, /* from a kallsyms, a JIT map or the capture, so there is no code */
	IMAGE_STRIPPED,
	IMAGE_REFUSED, /* there were candidates, and none fits */
	IMAGE_MISSING,
};

struct image_finding {
	const struct object *object;
	enum image_status status;
	uint64_t self_samples, stack_samples;
	uint64_t unnamed_samples; /* with a frame here that has no name */
	struct image_account account;
	const char *verified_by; /* or NULL */
	struct request request; /* empty unless it is stripped, refused or missing */
};

/* Borrows from the analysis. A zeroed one is empty. */
struct diagnosis {
	const struct arch *arch; /* these three may be NULL */
	const char *release, *distribution;
	uint64_t samples;
	recording_problems problems;
	VECTOR(struct image_finding) images; /* those with samples, the largest first */
	const char *send_command; /* packs, on the target, each file that is missing; or NULL */
	struct arena arena;
};

/* Walks the capture; @filter may be NULL. Free @out either way. */
must_check struct pp_error *diagnose(struct analysis *analysis, const struct filter *filter,
				     struct diagnosis *out);
void diagnosis_deinit(struct diagnosis *diagnosis);

const char *image_status_name(enum image_status status);

static inline bool image_status_lacks_names(enum image_status status)
{
	return status >= IMAGE_STRIPPED;
}
