/* What the recorder wrote about its machine. Zeroed means nothing; so does NULL for a string. */
#pragma once

#include "formats/base/text.h"
#include "formats/perf/events.h"

struct pmu_name {
	uint32_t type;
	const char *name;
};

struct features {
	struct bytes raw[FEATURE_BITS]; /* data is NULL where the capture lacks one */
	const char *hostname, *release, *perf_version, *arch, *cpu_description, *cpu_id;
	uint32_t cpus_available, cpus_online;
	uint32_t elf_machine;
	uint64_t memory_kib;
	uint64_t wall_time, clock_time; /* one instant: since 1970, and on the samples' clock */
	string_vector command_line;
	VECTOR(struct pmu_name) pmus;
	VECTOR(struct build_id_body) build_ids;
	struct arena arena;
};

/* Also names and groups @events. PP_ECORRUPT costs this feature only. @contents must outlive
 * @features. */
must_check struct pp_error *features_read(struct features *features, unsigned int bit,
					  struct bytes contents, bool big_endian,
					  struct event_list *events);
void features_deinit(struct features *features);

/* As perf spells it; NULL if unknown. */
const char *feature_name(unsigned int bit);
