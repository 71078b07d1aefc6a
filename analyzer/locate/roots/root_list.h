/* All the roots that the inputs name, in the order in which they are searched. */
#pragma once

#include "analyzer/locate/roots/file_facts.h"
#include "analyzer/locate/roots/unpacked.h"

struct root_list {
	const struct inputs *inputs;
	struct warnings *warnings;
	VECTOR(struct root *) all; /* the first holds the files named one by one */
	struct root_file *vmlinux; /* that of -k, or NULL */
	struct wants wants;
	VECTOR(struct unpacked *) layers; /* of the containers that were given as directories */
	bool has_all_archives; /* those in the directories too, and in their order */
};

/* Checks each path of @inputs. Call root_list_deinit() also on failure. */
must_check struct pp_error *root_list_init(struct root_list *roots, const struct inputs *inputs,
					   struct warnings *warnings);
void root_list_deinit(struct root_list *roots);

/* Adds an empty root at the end. @name outlives it. */
must_check struct pp_error *root_list_add(struct root_list *roots, enum root_kind kind,
					  const char *name);
/* Does nothing with a file that was not kept. */
must_check struct pp_error *root_add_member(struct root *root, const struct member *member);

/*
 * Readies the root of rank @index for a search for @key, or for anything if that is NULL; "" stands
 * for what no kernel's package has. The first call adds the archives in the directories, and puts
 * all archives last, the smallest first.
 */
must_check struct pp_error *root_list_get(struct root_list *roots, size_t index, const char *key,
					  struct root **out);

/* Whether an archive may yet be read. It opens none. */
must_check struct pp_error *root_list_may_unpack(struct root_list *roots, bool *out);

/* Examines an ELF file that the user named. Anything else is an error that says what it is. */
must_check struct pp_error *root_list_named_image(struct root_list *roots, const char *path,
						  struct root_file **out);

/* The directory of a file that was named, or NULL if it is closed. No search goes through it. */
must_check struct pp_error *root_beside(struct root_file *file, struct root **out);

/* Unpacks all in @archive that could be of use, since what the capture needs is not yet known. */
must_check struct pp_error *root_list_add_capture_archive(struct root_list *roots, const char *name,
							  const struct blob *archive,
							  struct root **out);

void root_list_warn_of_damage(const struct root_list *roots, const struct root *root);
