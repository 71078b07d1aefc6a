/* The cache lines that CPUs took from one another, and the code that touched each. */
#pragma once

#include "analyzer/memory/access_counts.h"
#include "analyzer/memory/data_names.h"
#include "analyzer/profile/scopes.h"
#include "analyzer/session/filter.h"

/* What makes a line contended, in the order of --display's words. */
enum contention_measure {
	BY_ALL_HITMS,
	BY_LOCAL_HITMS,
	BY_REMOTE_HITMS,
	BY_PEER_SNOOPS,
	BY_WHAT_WAS_SEEN, /* peer snoops if there are only those, else all HITMs */
};

/* What keeps two sites apart, besides the offset, in the order of --coalesce's words. */
enum site_key {
	SITE_BY_PID = 1 << 0,
	SITE_BY_TID = 1 << 1,
	SITE_BY_CODE = 1 << 2,
	SITE_BY_IMAGE = 1 << 3,
};

struct contention_options {
	const struct filter *filter;
	enum contention_measure measure;
	unsigned int site_keys;
	bool keeps_all, pairs_lines, with_sources;
};

struct latency_sum {
	uint64_t loads, cycles;
};

struct cpu_use {
	uint32_t node, cpu; /* NO_NODE and NO_CPU where the capture does not say */
	uint64_t transfers, stores; /* a transfer is a load that the measure counts */
};

/* What a line and a site in it both have. */
struct access_tally {
	struct access_counts counts;
	struct data_name name; /* of a site's offset; in a line, that of its hottest site */
	uint64_t physical_count; /* of distinct physical addresses */
	VECTOR(uint32_t) memory_nodes; /* of those, in order */
};

struct access_site {
	struct access_tally tally;
	struct contended_line *line;
	/* Each of these is zero or NULL unless it is a key. */
	uint64_t offset, ip;
	const struct frame *frame;
	const struct object *object;
	const struct task *task; /* by pid alone, any thread of the process */
	/* Loads from a far cache, from a near one, and all others. */
	struct latency_sum remote, local, other;
	VECTOR(struct cpu_use) cpus; /* by node and CPU */
};

struct contended_line {
	struct access_tally tally;
	struct line_identity identity;
	uint64_t addr; /* as the first process that touched it has it */
	VECTOR(struct access_site *) sites; /* by offset */
};

struct contention {
	struct contention_options options; /* with the measure settled */
	access_kinds measured, local, remote; /* the last two are HITMs, or else peer snoops */
	uint32_t line_size;
	struct access_counts all,
		shared; /* the second is of the lines with a HITM or a peer snoop */
	uint64_t shared_line_count;
	VECTOR(struct contended_line *) lines; /* the most contended first */
	size_t shown_count; /* the rest have too small a share */
	struct data_namer namer;
	struct scope_table scopes;
	struct arena arena;
};

/* Walks the capture. @out starts zeroed; call contention_deinit() after a failure too. */
must_check struct pp_error *contention_build(struct analysis *analysis,
					     const struct contention_options *options,
					     struct contention *out);
void contention_deinit(struct contention *contention);

static inline const struct frame_scope *site_scope(const struct contention *contention,
						   const struct access_site *site)
{
	return &contention->scopes.by_frame[site->frame->id].own;
}
