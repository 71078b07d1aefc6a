/* The members that a run may need. An archive is read only once, so they are listed first. */
#pragma once

#include "analyzer/image/object.h"
#include "analyzer/locate/roots/file_kind.h"

struct wants {
	struct arena arena;
	struct hash_table keys; /* of names and ids */
	bool is_declared; /* the objects were listed; until then, every image is kept */
	bool any_module;
	bool any_debug_file; /* a program's id is not known until the program is found */
	bool any_library; /* the names of those in a zip are not known until it is found */
	bool capture;
};

/* What is known of a member from its first bytes. */
struct member_summary {
	const char *path;
	const char *link; /* or NULL */
	enum file_kind kind;
	bool is_bundled, is_hard_link;
	bool may_be_unlisted; /* ELF that no capture names: a renamed vmlinux, a dwz file */
	struct build_id build_id; /* where it is near the start */
};

must_check struct pp_error *wants_add(struct wants *wants, enum object_kind kind, const char *path,
				      const struct build_id *build_id);
/* Whether the capture maps an archive of this name, which is then not to be unpacked. */
bool wants_archive_whole(const struct wants *wants, const char *path);
void wants_deinit(struct wants *wants);

must_check struct pp_error *member_summarize(const char *path, struct bytes head,
					     struct member_summary *out);
/* Whether it is wanted for what it is known to be, and not only in case. */
bool wants_by_name_or_id(const struct wants *wants, const struct member_summary *member);
bool wants_member(const struct wants *wants, const struct member_summary *member);
