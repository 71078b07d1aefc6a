/* perf_event_attr, of any size and either byte order. */
#pragma once

#include "formats/base/buffer.h"
#include "formats/perf/abi.h"

#define SMALLEST_ATTR 64

/* Bit numbers in ->flags, as a little-endian compiler lays them out. */
enum attr_flag {
	ATTR_INHERIT = 1,
	ATTR_EXCLUDE_USER = 4,
	ATTR_EXCLUDE_KERNEL = 5,
	ATTR_EXCLUDE_HV = 6,
	ATTR_FREQ = 10,
	ATTR_PRECISE_IP = 15, /* two bits */
	ATTR_SAMPLE_ID_ALL = 18,
	ATTR_EXCLUDE_HOST = 19,
	ATTR_EXCLUDE_GUEST = 20,
	ATTR_EXCLUDE_CALLCHAIN_USER = 22,
};

/* What an older attribute lacks is zero. */
struct perf_attr {
	uint32_t type, size;
	uint64_t config, period, sample_type, read_format, flags;
	uint32_t wakeup, breakpoint_type;
	uint64_t config1, config2, branch_sample_type, user_regs_mask;
	uint32_t user_stack_size, clock_id;
	uint64_t intr_regs_mask;
	uint32_t aux_watermark;
	uint16_t max_stack;
	uint32_t aux_sample_size;
	uint64_t config3;
};

/* False unless @bytes hold as much as the attribute says it has. */
bool attr_parse(struct bytes bytes, bool big_endian, struct perf_attr *out);

static inline bool attr_has(const struct perf_attr *attr, enum attr_flag flag)
{
	return attr->flags >> flag & 1;
}

static inline unsigned int attr_precise_ip(const struct perf_attr *attr)
{
	return attr->flags >> ATTR_PRECISE_IP & 3;
}

/* A C bit-field that was declared @first bits into @word. Big-endian compilers fill from the top.
 */
static inline uint64_t bit_field(uint64_t word, unsigned int first, unsigned int width,
				 bool big_endian)
{
	return word >> (big_endian ? 64 - first - width : first) & (BIT(width) - 1);
}

/* The name that perf gives an event whose capture does not name it. */
void attr_put_name(struct buffer *out, const struct perf_attr *attr);

/* Calls @visit for each field that is not zero, in the order and words of `perf evlist -v`. */
void attr_describe(const struct perf_attr *attr,
		   void (*visit)(void *context, const char *name, const char *value),
		   void *context);
