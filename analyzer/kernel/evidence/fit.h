/* How well the samples agree with an image at some address. */
#pragma once

#include "analyzer/code/boundaries.h"
#include "analyzer/image/image.h"
#include "analyzer/kernel/evidence/evidence.h"
#include "analyzer/kernel/loader/module_layout.h"

/* Counts of distinct addresses. */
struct fit {
	unsigned int returns, returns_after_call;
	unsigned int samples, samples_on_instruction;
};

enum verdict {
	FIT_UNDECIDED,
	FIT_CONFIRMED,
	FIT_CONTRADICTED
};

/* Each adds what the addresses in the image's code say. */
must_check struct pp_error *fit_kernel(const struct evidence *evidence, const struct image *image,
				       uint64_t slide, struct fit *fit);
must_check struct pp_error *fit_module(const struct evidence *evidence, const struct image *image,
				       const struct module_layout *layout, struct fit *fit);

/* In tenths of a bit, how much likelier the counts are for the right code than for any other. */
int64_t fit_weight(const struct fit *fit, const struct kernel_rules *rules);
enum verdict fit_verdict(const struct fit *fit, const struct kernel_rules *rules);

/* "3 of 40 return addresses follow a call, and …"; NULL if memory runs out. */
const char *fit_describe(const struct fit *fit, struct arena *arena);

/* What a hint is worth, in tenths of a bit: it decides alone, and three addresses overrule it. */
#define HINT_WEIGHT 160

/*
 * The one way to choose among assumptions. Of the @candidates, a bit for each of @weights, these
 * are the ones that are not clearly behind the best. Only what they all agree on may be believed.
 */
unsigned int surviving_variants(const int64_t *weights, unsigned int candidates);
