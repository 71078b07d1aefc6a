/* What to ask the sender of a capture for, as commands that they can paste. */
#pragma once

#include "analyzer/locate/image_account.h"

/* Each is NULL where it does not apply. */
struct request {
	const char *target_file; /* a file to copy from the target */
	const char *package; /* of the target's distribution */
	const char *package_command; /* that fetches it, on the target */
	const char *debug_package, *debug_package_command; /* for lines and inlined functions */
	const char *debuginfod_command; /* to run anywhere */
	const struct build_id *build_id; /* that the command asks for */
	const char *server; /* a public one that is likely to have it */
	const char *hint; /* what else would do */
};

/* The name of the distribution that a kernel release suggests, or NULL. */
const char *distribution_of(const char *release);

/* For an object whose image is missing or stripped. @release may be NULL. */
must_check struct pp_error *request_for(const struct object *object,
					const struct image_account *account, const char *release,
					struct arena *arena, struct request *out);

/* A public debuginfod server that is likely to have the files of @object, or NULL. */
const char *server_for(const struct object *object, const char *release);

/* For a kernel that has its names but no DWARF: only the debug package is set. */
must_check struct pp_error *request_for_lines(const char *release, struct arena *arena,
					      struct request *out);

/* @text as one word of a shell command. */
void put_shell_word(struct buffer *out, const char *text);
