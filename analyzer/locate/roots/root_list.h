/* All the shelves that the inputs name, in the order in which they are searched. */
#pragma once

#include "analyzer/locate/roots/file_facts.h"
#include "analyzer/locate/roots/unpacked.h"

struct library {
	const struct inputs *inputs;
	struct warnings *warnings;
	VECTOR(struct shelf *) shelves; /* the first holds the files named one by one */
	struct shelf_file *vmlinux; /* that of -k, or NULL */
	struct wants wants;
};

/* Checks each path of @inputs. Call library_deinit() also on failure. */
must_check struct pp_error *library_init(struct library *library, const struct inputs *inputs,
					 struct warnings *warnings);
void library_deinit(struct library *library);

/* Readies the shelf of rank @index: reads an archive, or adds the archives in a directory. */
must_check struct pp_error *library_shelf(struct library *library, size_t index,
					  struct shelf **out);

/* Examines an ELF file that the user named. Anything else is an error that says what it is. */
must_check struct pp_error *library_named_image(struct library *library, const char *path,
						struct shelf_file **out);

/* Unpacks all in @archive that could be of use, since what the capture needs is not yet known. */
must_check struct pp_error *library_add_capture_archive(struct library *library, const char *name,
							const struct blob *archive,
							struct shelf **out);

void library_warn_of_damage(const struct library *library, const struct shelf *shelf);
