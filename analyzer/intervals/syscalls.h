/* The names of system calls and of their errors, as the target has them. For one thread. */
#pragma once

#include "analyzer/walk/sample.h"

/* Zeroed, with its first member set. */
struct syscall_names {
	struct analysis *analysis;
	struct hash_table by_number, widths; /* the latter by address space */
	struct arena arena;
};

/* The call @number of the task of @sample. One that has no name is "syscall_NUMBER". */
must_check struct pp_error *syscall_name(struct syscall_names *names, const struct sample *sample,
					 int64_t number, const char **out);
void syscall_names_deinit(struct syscall_names *names);

static inline bool is_error_result(int64_t result)
{
	return result < 0 && result >= -4095;
}

/* As "ENOENT", or the number. @arch may be NULL. */
void error_put_name(struct buffer *out, const struct arch *arch, int64_t result);
/* As "No such file or directory"; NULL if unknown. */
const char *error_description(const struct arch *arch, int64_t result);
