/* The machine, the filters, and what maps and doctor say, with no directory of the host. */
#include "analyzer/doctor/diagnosis.h"
#include "analyzer/kernel/space/kernel_map.h"
#include "analyzer/views/html/page_data.h"

static void put_sections(struct json *json, const struct module_layout *layout)
{
	json_begin_array(json, "sections");
	for (size_t i = 0; layout && i < layout->sections.count; i++) {
		const struct module_section *section = &layout->sections.items[i];

		if (!section->size || !section->source)
			continue;
		json_begin_object(json, NULL);
		json_safe_string(json, "name", section->name);
		json_address(json, "address", section->addr);
		json_uint(json, "size", section->size);
		json_string(json, "source", address_source_name(section->source));
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_region(struct json *json, const struct kernel_region *region)
{
	const struct build_id *id = kernel_region_build_id(region);

	json_begin_object(json, NULL);
	json_safe_string(json, "name", region->name);
	json_safe_string(json, "image", region->object->name);
	if (region->source) {
		json_address(json, "start", region->start);
		json_address(json, "end", region->end);
	}
	json_string(json, "source", address_source_name(region->source));
	json_string(json, "checked",
		    region->image ? verification_name(region->verification) : "no image");
	json_string(json, "buildId", id ? build_id_text(id).hex : "");
	json_safe_string(json, "evidence", region->evidence);
	put_sections(json, region->layout);
	json_end_object(json);
}

struct pp_error *page_put_kernel_map(struct page_data *page)
{
	cleanup(kernel_map_deinit) struct kernel_map map = { 0 };
	struct json *json = page->json;

	TRY(kernel_space_describe(page->profile->analysis->kernel, &map));
	json_begin_object(json, "kernelMap");
	if (map.has_slide)
		json_address(json, "slide", map.slide);
	json_begin_array(json, "regions");
	put_region(json, &map.kernel);
	vector_for_each(module, &map.modules)
		put_region(json, module);
	json_end_array(json);
	json_end_object(json);
	return NULL;
}

/* Nothing if @text is NULL. */
static void put_fact(struct json *json, const char *label, const char *text)
{
	if (!text)
		return;
	json_begin_array(json, NULL);
	json_safe_string(json, NULL, label);
	json_safe_string(json, NULL, text);
	json_end_array(json);
}

static void put_facts(struct json *json, const struct image_finding *finding)
{
	const struct image_account *account = &finding->account;
	const struct request *request = &finding->request;
	const struct build_id *id = &finding->object->build_id;
	auto_buffer struct buffer text = { 0 };

	json_begin_array(json, "facts");
	put_fact(json, "Build id", id->size ? build_id_text(id).hex : "not recorded");
	put_fact(json, "Verified by", id->size ? NULL : finding->verified_by);
	if (account->image)
		put_fact(json, "Source lines",
			 account->lacks_dwz_file ?
				 "none: the dwz file is missing; give the whole debug package" :
			 account->debug_file ? NULL :
					       "none: there is no DWARF");
	for (size_t i = 0; i < account->refused_count; i++) {
		text.size = 0;
		buffer_printf(&text, "%s: %s", text_basename(account->refused[i].name),
			      account->refused[i].why);
		put_fact(json, "Refused", buffer_string(&text));
	}
	put_fact(json, "Ask for", request->target_file);
	put_fact(json, "Package", request->package);
	put_fact(json, "On the target", request->package_command);
	put_fact(json, "Or anywhere", request->debuginfod_command);
	put_fact(json, "Hint", request->hint);
	json_end_array(json);
	json->out->failed |= text.failed;
}

struct pp_error *page_put_findings(struct page_data *page)
{
	cleanup(diagnosis_deinit) struct diagnosis diagnosis = { 0 };
	struct json *json = page->json;

	TRY(diagnose(page->profile->analysis, page->filter, &diagnosis));
	json_begin_object(json, "findings");
	json_begin_array(json, "problems");
	vector_for_each(problem, &diagnosis.problems) {
		json_begin_array(json, NULL);
		json_hostless_string(json, NULL, problem->text, page->host_paths);
		json_hostless_string(json, NULL, problem->remedy ?: "", page->host_paths);
		json_end_array(json);
	}
	json_end_array(json);
	json_begin_array(json, "images");
	vector_for_each(finding, &diagnosis.images) {
		json_begin_object(json, NULL);
		json_safe_string(json, "name", finding->object->name);
		json_string(json, "status", image_status_name(finding->status));
		json_bool(json, "lacksNames", image_status_lacks_names(finding->status));
		put_facts(json, finding);
		json_end_object(json);
	}
	json_end_array(json);
	json_safe_string(json, "sendCommand", diagnosis.send_command);
	json_end_object(json);
	return NULL;
}

void page_put_machine(struct page_data *page)
{
	const struct features *features = &page->profile->analysis->capture->features;
	struct json *json = page->json;

	json_begin_object(json, "machine");
	json_safe_string(json, "host", features->hostname);
	json_safe_string(json, "release", features->release);
	json_safe_string(json, "arch", features->arch);
	json_safe_string(json, "cpu", features->cpu_description);
	json_safe_string(json, "cpuId", features->cpu_id);
	json_uint(json, "cpus", features->cpus_online);
	json_uint(json, "memoryKib", features->memory_kib);
	json_safe_string(json, "perfVersion", features->perf_version);
	json_begin_array(json, "command");
	vector_for_each(word, &features->command_line)
		json_safe_string(json, NULL, *word);
	json_end_array(json);
	json_end_object(json);
}

static void put_list_option(struct json *json, const char *name, const string_vector *words)
{
	auto_buffer struct buffer text = { 0 };

	vector_for_each(word, words)
		buffer_printf(&text, "%s%s", word == words->items ? "" : ",", *word);
	put_fact(json, name, words->count ? buffer_string(&text) : NULL);
	json->out->failed |= text.failed;
}

void page_put_filters(struct page_data *page)
{
	const struct filter_options *options = page->filter->options;
	struct json *json = page->json;

	json_begin_array(json, "filters");
	put_list_option(json, "--comms", &options->comms);
	put_list_option(json, "--pid", &options->pids);
	put_list_option(json, "--tid", &options->tids);
	put_list_option(json, "--cpu", &options->cpus);
	put_list_option(json, "--dsos", &options->dsos);
	put_list_option(json, "--symbols", &options->symbols);
	put_list_option(json, "--cgroup", &options->cgroups);
	put_fact(json, "--time", options->time);
	vector_for_each(condition, &options->conditions)
		put_fact(json, "--filter", *condition);
	put_fact(json, "--weight", options->weight);
	json_end_array(json);
	json_begin_array(json, "times");
	vector_for_each(range, &page->filter->times) {
		json_begin_array(json, NULL);
		json_int(json, NULL, page_time(page, MIN(range->first, (uint64_t)INT64_MAX)));
		json_int(json, NULL, page_time(page, MIN(range->last, (uint64_t)INT64_MAX)));
		json_end_array(json);
	}
	json_end_array(json);
}
