/* The public library's view of a capture: its addresses and maps. */
#include "analyzer/annotate/annotator.h"
#include "analyzer/kernel/space/kernel_map.h"
#include "analyzer/library/samples.h"

struct postperf_error *postperf_capture_open(struct postperf_session *session, const char *path,
					     struct postperf_capture **capture)
{
	auto_free struct postperf_capture *opened = calloc(1, sizeof(*opened));
	struct pp_error *error;

	session_use(session);
	error = opened ? analysis_open(path, &session->inputs, &session->warnings,
				       &opened->analysis) :
			 error_no_memory();
	if (error)
		return published(error);
	opened->session = session;
	*capture = take(opened);
	return NULL;
}

void postperf_capture_close(struct postperf_capture *capture)
{
	if (!capture)
		return;
	annotator_destroy(capture->annotator);
	profile_destroy(capture->profile);
	analysis_close(capture->analysis);
	arena_deinit(&capture->arena);
	free(capture);
}

static struct pp_error *name_address(struct postperf_capture *capture, int32_t pid,
				     uint64_t address, uint64_t time)
{
	const struct analysis *analysis = capture->analysis;
	/* Where records have no time, only the end of the capture can be asked about. */
	struct moment moment = { analysis->capture->events.all_timed ? MIN(time, POSTPERF_LATEST) :
								       POSTPERF_LATEST,
				 UINT64_MAX };
	struct address_context context = { .clock = moment.clock, .mode = MODE_KERNEL };
	const struct frame *frame;

	if (pid != POSTPERF_KERNEL) {
		context.space = timeline_task_at(&analysis->timeline, pid, pid, moment).space;
		context.mode = MODE_USER;
	}
	TRY(resolve_address(capture->analysis, &context, address, &frame));
	capture->last_named = public_frame(frame);
	return NULL;
}

struct postperf_error *postperf_capture_name(struct postperf_capture *capture, int32_t pid,
					     uint64_t address, uint64_t time,
					     const struct postperf_frame **frame)
{
	struct pp_error *error;

	session_use(capture->session);
	error = name_address(capture, pid, address, time);
	if (!error)
		*frame = &capture->last_named;
	return published(error);
}

static struct pp_error *visit_region(const struct kernel_region *region, postperf_map_fn *visit,
				     void *context)
{
	static const struct build_id none;
	struct build_id_text id = build_id_text(region->object ? &region->object->build_id : &none);
	bool is_placed = region->source != ADDRESS_UNKNOWN;

	return stop_if(visit(context, &(struct postperf_map){
					      .name = region->name,
					      .start = is_placed ? region->start : 0,
					      .end = is_placed ? region->end : 0,
					      .build_id = id.hex,
					      .has_image = region->image != NULL,
					      .is_inferred = region->source == ADDRESS_INFERRED,
				      }));
}

static struct pp_error *list_maps(struct analysis *analysis, postperf_map_fn *visit, void *context)
{
	cleanup(kernel_map_deinit) struct kernel_map map = { 0 };

	TRY(kernel_space_describe(analysis->kernel, &map));
	TRY(visit_region(&map.kernel, visit, context));
	vector_for_each(module, &map.modules)
		TRY(visit_region(module, visit, context));
	return NULL;
}

struct postperf_error *postperf_capture_maps(struct postperf_capture *capture,
					     postperf_map_fn *visit, void *context)
{
	session_use(capture->session);
	return published(list_maps(capture->analysis, visit, context));
}
