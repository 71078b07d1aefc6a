/*
 * Where an image's instructions start, and which of them control may reach other than from the one
 * before. It errs toward "may". Made by one pass over all the code, since hand-written functions
 * and .cold parts jump into the middle of others. Any thread may ask.
 */
#pragma once

#include "analyzer/image/image.h"

struct entry_map;

/* @image has a file, and its architecture has rewind rules. */
must_check struct pp_error *image_entry_map(struct image *image, const struct entry_map **out);

/* Whether @link_addr is inside a function that was understood, and nothing known leads there. */
bool entry_map_is_closed(const struct entry_map *map, uint64_t link_addr);

/* The start of the instruction that holds the byte at @link_addr; false outside code. */
bool entry_map_insn_around(const struct entry_map *map, uint64_t link_addr, uint64_t *start);
