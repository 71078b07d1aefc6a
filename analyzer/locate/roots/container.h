/* Stacks the layers of a container's image into a root that has the files which the container saw.
 */
#pragma once

#include "analyzer/locate/roots/root_list.h"

/* Adds a root for each image in the unpacked @archive, and marks the members of their layers. */
must_check struct pp_error *containers_add_from_archive(struct root_list *roots,
							struct root *archive);

/* The same for a directory that is an OCI layout, or what 'docker save' wrote, unpacked. */
must_check struct pp_error *containers_add_from_directory(struct root_list *roots,
							  struct root *directory);
/* Whether that could add any. */
must_check struct pp_error *containers_may_be_in(struct root *directory, bool *out);
