/*
 * Numbers each distinct task, CPU and stack as a row, so that a sample is one number on the page.
 * Numbers follow the order of meeting, so samples must come in an order that is always the same.
 */
#pragma once

#include "analyzer/annotate/hot_code.h"
#include "analyzer/profile/classes.h"
#include "formats/base/json.h"
#include "formats/profile/code_kind.h"

typedef VECTOR(int64_t) page_column;

struct page_label {
	const char *name, *image;
	const char *key; /* matches it to another capture's */
	enum code_kind kind;
	bool is_inlined, is_inferred;
	const struct hot_function *function; /* or NULL */
};

/* Zeroed, with the first four set. */
struct page_stacks {
	const struct hot_code *code;
	size_t max_stack; /* 0 for no limit */
	bool shows_inlines, demangles;
	VECTOR(struct page_label) labels;
	VECTOR(const struct task *) tasks;
	page_column site_labels, site_listings, site_insns;
	page_column node_climbs, node_sites;
	page_column row_tasks, row_cpus, row_nodes;
	struct class_table label_classes, task_classes, site_classes, node_classes, row_classes;
	struct class_table sample_classes; /* saves looking at each frame of each sample */
	page_column rows_by_sample;
	struct hash_table sites_by_frame;
	VECTOR(uint64_t) tuple;
	struct buffer text;
	struct string_pool strings;
};

must_check struct pp_error *page_stacks_row(struct page_stacks *stacks, const struct sample *sample,
					    uint32_t *out);
/* For a sample that only counts towards the total. Nothing but its CPU reaches the page. */
must_check struct pp_error *page_stacks_blank_row(struct page_stacks *stacks, uint32_t cpu,
						  uint32_t *out);
/* The label of the function with the symbol at @frame. */
must_check struct pp_error *page_stacks_label(struct page_stacks *stacks, const struct frame *frame,
					      uint32_t *out);

void page_stacks_put(const struct page_stacks *stacks, bool with_keys, struct json *json);
void page_stacks_deinit(struct page_stacks *stacks);

void page_column_put(struct json *json, const char *key, const page_column *column);
