/* The inside of a locator, for the files that implement locator.h. */
#pragma once

#include "analyzer/locate/jit_files.h"
#include "analyzer/locate/saved_files.h"

/* Completes "FILE: …". */
#define NO_KALLSYMS                                                                          \
	"is a kernel that has no symbol table and no kallsyms; give the System.map of this " \
	"very build with --kallsyms, or its vmlinux"

struct locator {
	pthread_mutex_t lock; /* over all the rest */
	struct search_context context;
	struct saved_files saved;
	struct jit_files jit;
	VECTOR(struct search *) searches;
	VECTOR(struct image *) images; /* a refused one stays, since others may point into it */
	program_checker *check_program; /* or NULL */
	void *check_context;
	struct search *kernel; /* the last that was expected or asked for; or NULL */
	const char *module_release; /* that in the first recorded path of a module; or NULL */
};

/* The kernel's release, from the capture or else from vmlinux; NULL if neither says. */
const char *locator_release(struct locator *locator);

/* Says at once what is wrong with the kernel, or with a file that the user named. */
void locator_warn_of_choice(const struct locator *locator, struct search *search);
