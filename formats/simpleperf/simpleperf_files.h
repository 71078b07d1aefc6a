/* simpleperf's tables of files and symbols, in their three forms, and how they fit the maps. */
#pragma once

#include "formats/perf/capture.h"
#include "formats/simpleperf/simpleperf.h"

/* A zeroed table is empty. Its files are made in @arena. */
struct file_table {
	struct arena *arena;
	VECTOR(struct listed_file *) all;
	struct hash_table by_path, by_id;
	bool is_damaged;
};

/* The first version of the file feature is packed fields; the second, protocol buffers. */
must_check struct pp_error *file_table_read_feature(struct file_table *table, struct bytes feature,
						    bool is_second_version, bool big_endian);

/* Before there was a feature, each file and each symbol was a record. */
must_check struct pp_error *file_table_read_file_record(struct file_table *table,
							struct cursor *body);
must_check struct pp_error *file_table_read_symbol_record(struct file_table *table,
							  struct cursor *body);

/* Works out each file's bias from @capture's maps, and moves the usable files to @out. */
must_check struct pp_error *file_table_place(struct file_table *table, struct capture *capture,
					     struct simpleperf *out);
void file_table_deinit(struct file_table *table);
