#include "analyzer/doctor/diagnosis.h"

#include "analyzer/doctor/recording.h"
#include "analyzer/profile/profile.h"

const char *image_status_name(enum image_status status)
{
	static const char *const names[] = {
		[IMAGE_OK] = "ok",
		[IMAGE_UNVERIFIED] = "unverified",
		[IMAGE_NAMES_ONLY] = "names-only",
		[IMAGE_STRIPPED] = "stripped",
		[IMAGE_REFUSED] = "refused",
		[IMAGE_MISSING] = "missing",
	};

	return names[status];
}

/* A sample counts once for an object, however many of its frames are there. */
struct tally {
	uint64_t self, on_stack, unnamed;
	const struct profile_row *last_row, *last_unnamed_row;
	bool lacks_image;
};

static void count_frame(struct tally *tallies, const struct profile_row *row,
			const struct frame *frame)
{
	struct tally *tally = frame->place.object ? &tallies[frame->place.object->index] : NULL;

	if (!tally)
		return;
	if (tally->last_row != row)
		tally->on_stack += row->weight.samples;
	tally->last_row = row;
	if (frame->function)
		return;
	if (tally->last_unnamed_row != row)
		tally->unnamed += row->weight.samples;
	tally->last_unnamed_row = row;
	tally->lacks_image |= frame->place.reason == UNNAMED_NO_IMAGE;
}

static void count_samples(const struct profile *profile, struct tally *tallies, uint64_t *samples)
{
	vector_for_each(row, &profile->rows) {
		*samples += row->weight.samples;
		if (row->leaf->place.object)
			tallies[row->leaf->place.object->index].self += row->weight.samples;
		count_frame(tallies, row, row->leaf);
		for (size_t i = 0; i < row->depth; i++)
			count_frame(tallies, row, row_frame(row, i));
	}
}

static const struct kernel_region *region_of(const struct kernel_map *kernel,
					     const struct object *object)
{
	if (!object_in_kernel(object))
		return NULL;
	vector_for_each(module, &kernel->modules) {
		if (module->object == object)
			return module;
	}
	return kernel->kernel.object == object ? &kernel->kernel : NULL;
}

static enum image_status status_of(const struct image_finding *finding, const struct tally *tally)
{
	const struct image_account *account = &finding->account;

	if (!account->image && tally->lacks_image)
		return account->refused_count ? IMAGE_REFUSED : IMAGE_MISSING;
	if (account->image && account->image->jit && account->code_file)
		return IMAGE_OK;
	if (!account->image || !account->image->file)
		return IMAGE_NAMES_ONLY;
	if (account->is_stripped && tally->unnamed)
		return IMAGE_STRIPPED;
	return finding->verified_by ? IMAGE_OK : IMAGE_UNVERIFIED;
}

static const char *verified_by(const struct image_finding *finding,
			       const struct kernel_region *region)
{
	if (!finding->account.image || !finding->account.image->file)
		return NULL;
	if (finding->object->build_id.size)
		return verification_name(VERIFIED_BY_BUILD_ID);
	if (finding->object->kind == OBJECT_VDSO)
		return "vmlinux";
	return region && region->verification ? verification_name(region->verification) : NULL;
}

static struct pp_error *add_finding(struct analysis *analysis, const struct kernel_map *kernel,
				    struct object *object, const struct tally *tally,
				    struct diagnosis *out)
{
	struct image_finding finding = {
		.object = object,
		.self_samples = tally->self,
		.stack_samples = tally->on_stack,
		.unnamed_samples = tally->unnamed,
	};

	TRY(locator_account(analysis->locator, object, &finding.account));
	finding.verified_by = verified_by(&finding, region_of(kernel, object));
	finding.status = status_of(&finding, tally);
	if (finding.status == IMAGE_NAMES_ONLY && !finding.account.image)
		finding.account.symbol_file =
			object->kind == OBJECT_KSYMBOL ? "the capture" : kernel->kallsyms_name;
	if (image_status_lacks_names(finding.status))
		TRY(request_for(object, &finding.account, out->release, &out->arena,
				&finding.request));
	else if (object->kind == OBJECT_KERNEL && !finding.account.debug_file)
		TRY(request_for_lines(out->release, &out->arena, &finding.request));
	return vector_push(&out->images, finding);
}

static int compare_findings(const void *left, const void *right)
{
	const struct image_finding *a = left, *b = right;

	if (a->self_samples != b->self_samples)
		return COMPARE(b->self_samples, a->self_samples);
	return COMPARE(b->stack_samples, a->stack_samples) ?: object_compare(a->object, b->object);
}

/* Where two builds ran from one path, the host's file at that path is at most one of them. */
static void ask_for_containers(struct diagnosis *out)
{
	vector_for_each(finding, &out->images) {
		const struct object *object = finding->object;

		if (object->kind != OBJECT_FILE || !finding->request.target_file)
			continue;
		vector_for_each(other, &out->images) {
			if (other == finding || !text_equal(other->object->path, object->path))
				continue;
			finding->request.hint =
				"several builds ran from this path, as in containers or across an upgrade; ask for each container's image, from `docker save IMAGE -o image.tar`, and record with --buildid-mmap to tell them apart";
			finding->request.target_file = NULL;
		}
	}
}

static struct pp_error *compose_send_command(struct diagnosis *out)
{
	auto_buffer struct buffer files = { 0 };

	vector_for_each(finding, &out->images) {
		if (finding->request.target_file) {
			buffer_putc(&files, ' ');
			put_shell_word(&files, finding->request.target_file);
		}
	}
	TRY(buffer_check(&files));
	if (!files.size)
		return NULL;
	out->send_command =
		arena_printf(&out->arena, "tar -chzf images.tar.gz%s", buffer_string(&files));
	return out->send_command ? NULL : error_no_memory();
}

/* A recording of user code alone needs none of the kernel's files, so their faults do not count. */
static bool kernel_matters(const struct analysis *analysis, const struct tally *tallies)
{
	vector_for_each(event, &analysis->capture->events.all) {
		if (!attr_has(&(*event)->attr, ATTR_EXCLUDE_KERNEL))
			return true;
	}
	vector_for_each(object, &analysis->objects.all) {
		if (object_in_kernel(*object) && tallies[(*object)->index].on_stack)
			return true;
	}
	return analysis->totals.with_unmapped_kernel_frame;
}

struct pp_error *diagnose(struct analysis *analysis, const struct filter *filter,
			  struct diagnosis *out)
{
	const struct profile_options options = { filter, .by_stack = true, .in_any_order = true };
	cleanup(kernel_map_deinit) struct kernel_map kernel = { 0 };
	auto_profile struct profile *profile = NULL;
	auto_free struct tally *tallies = NULL;

	TRY(profile_build(analysis, &options, &profile));
	TRY(analysis_arch(analysis, &out->arch));
	out->release = locator_kernel_release(analysis->locator);
	out->distribution = distribution_of(out->release);
	tallies = calloc(analysis->objects.all.count + 1, sizeof(*tallies));
	if (!tallies)
		return error_no_memory();
	count_samples(profile, tallies, &out->samples);
	if (kernel_matters(analysis, tallies))
		TRY(kernel_space_describe(analysis->kernel, &kernel));
	vector_for_each(object, &analysis->objects.all) {
		const struct tally *tally = &tallies[(*object)->index];

		if (tally->on_stack && (*object)->kind != OBJECT_MEMORY)
			TRY(add_finding(analysis, &kernel, *object, tally, out));
	}
	vector_sort(&out->images, compare_findings);
	ask_for_containers(out);
	TRY(compose_send_command(out));
	TRY(find_recording_problems(analysis, &kernel, out));
	return list_other_warnings(analysis, out);
}

void diagnosis_deinit(struct diagnosis *diagnosis)
{
	vector_deinit(&diagnosis->problems);
	vector_deinit(&diagnosis->images);
	arena_deinit(&diagnosis->arena);
}
