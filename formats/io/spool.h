/*
 * Collects a stream of unknown length into a blob. A short one stays in memory; a long one goes to
 * a temporary file that has no name, so nothing is left behind however the process ends.
 */
#pragma once

#include "formats/io/blob.h"

/* Zeroed, with @temp_dir set; NULL there means /tmp. */
struct spool {
	const char *temp_dir;
	bool maps_start_only; /* of a large result: see blob_map_start() */
	uint64_t size;
	struct buffer pending;
	bool on_disk;
	int fd;
};

must_check struct pp_error *spool_write(struct spool *spool, const void *data, size_t size);
/* Copies out what was written at @offset. */
must_check struct pp_error *spool_read(const struct spool *spool, uint64_t offset, void *into,
				       size_t size);
/* Leaves the spool empty. */
must_check struct pp_error *spool_finish(struct spool *spool, struct blob *out);
void spool_deinit(struct spool *spool);

#define auto_spool cleanup(spool_deinit)

/* All that @fd has: mapped if it is a regular file at its start, else read to its end. */
must_check struct pp_error *spool_fd(int fd, const char *name, const char *temp_dir,
				     struct blob *out);
/* The same, by way of an empty @spool and with its settings. */
must_check struct pp_error *spool_take_fd(struct spool *spool, int fd, const char *name,
					  struct blob *out);
