/* Where the parts of a trace.dat are, in version 6 or 7, and what its options say. */
#pragma once

#include "formats/base/arena.h"
#include "formats/base/cursor.h"
#include "formats/base/vector.h"
#include "formats/compress/decompress.h"

#define MOST_CPU_BUFFERS 65536
#define LARGEST_PAGE ((size_t)16 << 20)

/* In the order of the file, and of their numbers in version 7. */
enum dat_part {
	PART_HEADERS,
	PART_FTRACE_FORMATS,
	PART_EVENT_FORMATS,
	PART_KALLSYMS,
	PART_STRINGS,
	PART_TASK_NAMES,
	PART_COUNT
};

/* One CPU's pages in one instance. */
struct cpu_buffer {
	const char *instance; /* "" for the top one */
	uint32_t cpu, page_size;
	uint64_t offset, size; /* as claimed: the file may end sooner */
	bool is_compressed;
};

/* From a CPU's stats file. */
struct cpu_statistics {
	const char *instance;
	uint32_t cpu;
	uint64_t written, overwritten, dropped;
};

struct dat_layout {
	struct bytes file;
	bool big_endian;
	uint8_t long_size; /* the recorder's */
	uint32_t page_size, cpu_count;
	enum compression compression;
	struct bytes
		parts[PART_COUNT]; /* each as version 6 has it, with its own counts and sizes */
	struct buffer expanded[PART_COUNT]; /* what holds a part that was compressed */
	uint64_t expanded_size; /* of all sections */
	VECTOR(struct cpu_buffer) buffers;
	VECTOR(struct cpu_statistics) statistics;
	const char *counted_instance; /* that the next statistics are of */
	struct cpu_buffer text; /* a latency tracer leaves text, and no pages */
	const char *uname, *clock; /* or NULL */
	uint64_t time_offset;
	uint32_t tick_multiplier, tick_shift; /* to nanoseconds, unless 0 */
	bool is_cut, has_inferred_cpus;
	uint64_t damaged_at, damaged_size;
	struct arena arena;
};

/* Fails only if no event could be read. @out is to be freed either way. */
must_check struct pp_error *dat_layout_read(struct bytes file, struct dat_layout *out);
void dat_layout_deinit(struct dat_layout *layout);

/* For the files that read a layout. */

enum dat_option {
	OPTION_DONE,
	OPTION_DATE,
	OPTION_CPU_STATISTICS,
	OPTION_BUFFER,
	OPTION_CLOCK,
	OPTION_UNAME,
	OPTION_TIME_OFFSET = 7,
	OPTION_CPU_COUNT,
	OPTION_TICKS = 14,
	OPTION_DESCRIPTIONS,
	OPTION_FIRST_PART,
	OPTION_TEXT = 22,
};

/* Takes in an option that is the same in both versions, and passes over any other. */
must_check struct pp_error *dat_read_option(struct dat_layout *layout, uint16_t id,
					    struct bytes data);
must_check struct pp_error *dat_add_buffer(struct dat_layout *layout, struct cpu_buffer buffer);
void dat_note_damage(struct dat_layout *layout, uint64_t offset, uint64_t size);

/* The rest of a version 7 file, from @header on. */
must_check struct pp_error *dat_read_sections(struct dat_layout *layout, struct cursor *header);
