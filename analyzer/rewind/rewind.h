/*
 * Puts a PEBS sample back on the instruction that ran, which is the one before the address that it
 * reports. A sample moves only on evidence; docs/pebs.md has the rules.
 */
#pragma once

#include "analyzer/image/image.h"
#include "formats/perf/features.h"

/*
 * Whether @event's samples are late unless they say MISC_EXACT_IP: precise, and counted by Intel.
 * @arch is NULL if it is not known.
 */
bool event_needs_rewind(const struct perf_event *event, const struct arch *arch,
			const struct features *features);

/* Whether the newest record of its branch stacks is the last branch that was taken. */
bool event_records_every_branch(const struct perf_event *event);

enum rewind_method {
	REWIND_NONE,
	REWIND_BY_BRANCH,
	REWIND_BY_PROOF
};

/* An address, and what the caller has found out about it. */
struct rewind_point {
	uint64_t addr; /* at run time */
	bool in_kernel;
	struct image *image; /* or NULL */
	uint64_t link_addr;
	/* A kcore's bytes around @addr, with ->start as a run-time address; or empty. */
	struct code running;
};

struct rewind_request {
	struct rewind_point sample;
	bool has_branch; /* the newest record of a complete stack, unless it is an abort */
	struct rewind_point from, to; /* beyond its address, @from matters only if @to is @sample */
	bool counts_kernel; /* so a return from the kernel can be what was sampled */
	bool was_branched_to; /* by any other newest record, such as a handler's return */
};

struct rewound {
	enum rewind_method method;
	uint64_t addr; /* at run time; as recorded if the method is none */
	/*
	 * FLOW_CALL or FLOW_RETURN if the sample moved back across one, so that its call chain is
	 * one frame off. FLOW_SYSTEM if it moved back into the kernel. FLOW_JUMP for any other
	 * branch, and for one whose code is missing.
	 */
	enum flow crossed;
};

/* Remembers answers. For one thread at a time, and only while the images that it saw exist. */
struct rewinder;

must_check struct pp_error *rewinder_create(struct rewinder **out);
void rewinder_destroy(struct rewinder *rewinder);

must_check struct pp_error *
rewind_sample(struct rewinder *rewinder, const struct rewind_request *request, struct rewound *out);
