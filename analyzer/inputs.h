/* What the user supplies beside a capture, and how it may be used. Zeroed means nothing. */
#pragma once

#include "formats/base/progress.h"
#include "formats/base/text.h"

struct optional_u64 {
	bool is_set;
	uint64_t value;
};

/* The strings outlive whatever is made with them. */
struct inputs {
	string_vector images;
	const char *symfs;
	const char *vmlinux;
	const char *buildid_dir;
	const char *kallsyms;
	const char *proc_modules;
	const char *proc_sections;
	const char *cache_dir; /* keeps what was unpacked from archives */
	const char *temp_dir;
	const char *arch;
	struct optional_u64 kaslr_offset;
	bool ignore_vmlinux;
	bool no_infer;
	bool no_rewind;
	bool no_demangle;
	unsigned int threads; /* 0: one for each CPU */
	struct progress progress;
	const struct capture_format *const *capture_formats; /* NULL for those in analysis.c */
};

/* How many threads a job may use. */
unsigned int inputs_thread_count(const struct inputs *inputs);
