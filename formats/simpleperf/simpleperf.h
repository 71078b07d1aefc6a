/* What Android's simpleperf adds to a capture: records and features of its own. */
#pragma once

#include "formats/base/bytes.h"
#include "formats/base/warnings.h"

struct capture;

struct embedded_symbol {
	uint64_t addr, size;
	const char *name;
};

/* A file that samples fell in, and those of its symbols that they fell in. */
struct embedded_file {
	const char *path;
	bool in_kernel;
	/*
	 * A symbol's address less this is its offset in the file. In the kernel and for JIT code
	 * it is its address at run time.
	 */
	uint64_t bias;
	VECTOR(struct embedded_symbol) symbols;
};

/* All empty for a capture that perf wrote. */
struct simpleperf {
	VECTOR(struct embedded_file *) files; /* only those that are mapped and have symbols */
	struct bytes kallsyms;
	bool traces_off_cpu; /* it was recorded with --trace-offcpu */
	struct arena arena;
};

/*
 * Reads them, and completes @capture with what it has a place for: event names and ids, tracing
 * data, the recorder's version and the offsets of JIT maps. Needs sole access to @capture, which
 * then points into @out, as @out does into it. Damage costs what it touches, with a warning.
 */
must_check struct pp_error *simpleperf_read(struct capture *capture, struct warnings *warnings,
					    struct simpleperf *out);
void simpleperf_deinit(struct simpleperf *simpleperf);
