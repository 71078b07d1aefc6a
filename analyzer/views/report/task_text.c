#include "analyzer/views/report/task_text.h"

#include <inttypes.h>

#define MAP_INDENT 32
#define DEEPEST_INDENT 256 /* so that a long line of forks does not square the output */

struct permissions {
	char text[5];
};

/* The bits are those of the target's mmap(). An old record tells only code from data. */
static struct permissions permissions_of(const struct mmap_body *map)
{
	uint32_t prot = map->prot ?: map->is_executable ? 4 : 0;

	return (struct permissions){ { prot & 1 ? 'r' : '-', prot & 2 ? 'w' : '-',
				       prot & 4 ? 'x' : '-', map->flags & 1 ? 's' : 'p' } };
}

static void put_task(struct buffer *out, const struct listed_task *task, const map_list *maps)
{
	size_t depth = MIN(task->depth, DEEPEST_INDENT);

	buffer_printf(out, "  %8" PRId32 " %8" PRId32 " %8" PRId32 " |%*s", task->pid, task->tid,
		      task->parent_tid, (int)depth, "");
	if (task->comm)
		buffer_put_safe(out, task->comm);
	else
		buffer_printf(out, ":%" PRId32, task->tid);
	buffer_putc(out, '\n');
	vector_for_each(map, maps) {
		buffer_fill(out, ' ', MAP_INDENT + depth);
		buffer_printf(out, "%" PRIx64 "-%" PRIx64 " %s %08" PRIx64 " %" PRIu64 " ",
			      map->start, map->start + map->length, permissions_of(map).text,
			      map->pgoff, map->inode);
		buffer_put_safe(out, map->path);
		buffer_putc(out, '\n');
	}
}

static void put_task_json(struct json *json, const struct listed_task *task, const map_list *maps)
{
	json_begin_object(json, NULL);
	json_int(json, "pid", task->pid);
	json_int(json, "tid", task->tid);
	if (task->parent_tid < 0)
		json_null(json, "ppid");
	else
		json_int(json, "ppid", task->parent_tid);
	json_string(json, "comm", task->comm);
	json_uint(json, "depth", task->depth);
	if (maps) {
		json_begin_array(json, "maps");
		vector_for_each(map, maps) {
			json_begin_object(json, NULL);
			json_address(json, "start", map->start);
			json_address(json, "end", map->start + map->length);
			json_string(json, "permissions", permissions_of(map).text);
			json_address(json, "offset", map->pgoff);
			json_uint(json, "inode", map->inode);
			json_string(json, "path", map->path);
			json_end_object(json);
		}
		json_end_array(json);
	}
	json_end_object(json);
}

struct pp_error *put_tasks(struct output *output, bool as_json, const struct analysis *analysis,
			   bool with_maps)
{
	auto_vector task_list tasks = { 0 };
	auto_vector map_list recorded = { 0 };
	auto_vector map_list maps = { 0 };
	struct json json = { 0 };

	TRY(task_list_make(analysis, &tasks));
	if (with_maps)
		TRY(recorded_maps_list(analysis->capture, &recorded));
	if (as_json) {
		json = json_begin_document(&output->text, 2);
		json_begin_array(&json, "tasks");
	} else {
		buffer_puts(&output->text, "#      pid      tid     ppid  comm\n");
	}
	vector_for_each(task, &tasks) {
		if (with_maps)
			TRY(task_maps(task, &recorded, &maps));
		if (as_json)
			put_task_json(&json, task, with_maps ? &maps : NULL);
		else
			put_task(&output->text, task, &maps);
		TRY(output_drain(output));
	}
	if (as_json) {
		json_end_array(&json);
		json_end_object(&json);
	}
	return NULL;
}

static int digits_of(uint64_t value)
{
	int digits = 1;

	for (; value >= 10; value /= 10)
		digits++;
	return digits;
}

struct pp_error *put_thread_counts(struct buffer *out, const struct capture *capture,
				   const thread_counts *counts)
{
	const size_t event_count = capture->events.all.count;
	auto_free int *widths = calloc(event_count + 1, sizeof(*widths)); /* 0 for no column */
	int pid_width = 3, tid_width = 3;

	if (!widths)
		return error_no_memory();
	vector_for_each(count, counts) {
		int *width = &widths[count->event->index];

		pid_width = MAX(pid_width, digits_of((uint32_t)count->pid));
		tid_width = MAX(tid_width, digits_of((uint32_t)count->tid));
		*width = MAX(*width, (int)safe_text_width(count->event->name));
		*width = MAX(*width, digits_of(count->value));
	}
	buffer_printf(out, "# %*s  %*s", pid_width, "PID", tid_width, "TID");
	for (size_t i = 0; i < event_count; i++) {
		if (widths[i]) {
			buffer_puts(out, "  ");
			buffer_put_safe_padded(out, capture->events.all.items[i]->name, widths[i]);
		}
	}
	for (size_t next = 0; next < counts->count;) {
		const struct thread_count *first = &counts->items[next];

		buffer_printf(out, "\n  %*" PRId32 "  %*" PRId32, pid_width, first->pid, tid_width,
			      first->tid);
		for (size_t i = 0; i < event_count; i++) {
			const struct thread_count *count = &counts->items[next];
			bool is_there = next < counts->count && count->pid == first->pid &&
					count->tid == first->tid && count->event->index == i;

			next += is_there;
			if (widths[i])
				buffer_printf(out, "  %*" PRIu64, widths[i],
					      is_there ? count->value : 0);
		}
	}
	buffer_putc(out, '\n');
	return NULL;
}

void put_thread_counts_json(struct json *json, const thread_counts *counts)
{
	json_begin_array(json, "threads");
	vector_for_each(count, counts) {
		json_begin_object(json, NULL);
		json_int(json, "pid", count->pid);
		json_int(json, "tid", count->tid);
		json_string(json, "event", count->event->name);
		json_uint(json, "count", count->value);
		json_end_object(json);
	}
	json_end_array(json);
}
