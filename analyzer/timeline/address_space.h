/*
 * A process's maps as a persistent tree: each mmap makes a new version, and every older one stays
 * readable. A fork shares the tree instead of copying it.
 */
#pragma once

#include "analyzer/image/object.h"

struct mapping {
	uint64_t start, end;
	uint64_t file_offset; /* of @start */
	struct object *object;
	/* 0 if it is private. Else where @start is in a made-up space of all shared memory. */
	uint64_t shared_origin;
	struct provisional_map *provisional; /* see provisional_maps.h; or NULL */
};

/* Each place where a provisional mapping is stored is put on the list at its ->copies. */
struct mapping_copy {
	struct mapping *mapping;
	struct mapping_copy *next;
};

static inline uint64_t mapping_file_offset(const struct mapping *mapping, uint64_t runtime_addr)
{
	return runtime_addr - mapping->start + mapping->file_offset;
}

/* One version. NULL is the empty one. */
struct address_space;

/* What makes the next version. Zeroed, it starts empty. */
struct space_editor {
	const struct address_space *latest;
	struct map_tree *tree; /* that it may change in place */
};

/* A mapping trims or replaces whatever it overlaps. @serial rises with every call. */
must_check struct pp_error *space_editor_map(struct space_editor *editor,
					     const struct mapping *mapping, uint64_t serial,
					     struct arena *arena);

/* The editor of a child that starts with @parent's maps. Neither then changes the other's. */
static inline struct space_editor space_editor_fork(struct space_editor *parent)
{
	parent->tree = NULL;
	return (struct space_editor){ .latest = parent->latest };
}

/* The mapping that holds @addr, or NULL. It is as recorded, though others may hide parts of it. */
const struct mapping *address_space_find(const struct address_space *space, uint64_t addr);
/* NULL if there is none. */
const struct mapping *address_space_highest(const struct address_space *space);

/* The part of a mapping that no later one hides. */
struct visible_mapping {
	const struct mapping *mapping;
	uint64_t start, end;
};

/* The mapping that holds @addr, and some stretch around it that is visible. Zeroed if none does. */
struct visible_mapping address_space_around(const struct address_space *space, uint64_t addr);

/* The lowest that starts at @from or above. False if there is none. */
bool address_space_next(const struct address_space *space, uint64_t from,
			struct visible_mapping *out);

enum cover {
	COVERED_ALIKE, /* all of it, by mappings of the same object and offsets */
	COVERED_WITH_GAPS, /* by such mappings, or by none */
	COVERED_BY_OTHERS, /* or by too many to look at */
};

/* What lies under @mapping in @latest, which is an editor's. */
enum cover address_space_cover(const struct address_space *latest, const struct mapping *mapping);
