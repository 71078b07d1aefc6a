/* C casts in an argument, such as ((struct ext4_sb_info *)sb->s_fs_info)->s_mount_opt. */
#pragma once

#include "analyzer/probe/sites/points.h"
#include "formats/ctype/types.h"

/* An expression in the order in which it is worked out. */
struct flat_expression {
	const char *start; /* a variable, or an operand in the kernel's syntax */
	const char *path; /* then any of ->member, .member, [N] and (TYPE) */
};

/* A malformed one is PP_EUSAGE. */
must_check struct pp_error *cast_flatten(struct probe_target *target, const char *text,
					 struct flat_expression *out);

/* The integer or pointer type that @text spells. Any other text is PP_ENOTFOUND. */
must_check struct pp_error *cast_find_type(struct probe_point *point, const char *text,
					   struct c_type *out);

/* Gives a record that is only declared its members, if just one definition has its name. */
must_check struct pp_error *cast_complete_type(struct probe_point *point, struct c_type *type);
