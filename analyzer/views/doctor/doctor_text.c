#include "analyzer/views/doctor/doctor_text.h"

#include <inttypes.h>

#include "analyzer/report/report.h"
#include "formats/base/json.h"

#define LABEL_WIDTH 12

static double share(const struct diagnosis *diagnosis, uint64_t samples)
{
	return percent_of(samples, diagnosis->samples);
}

/* Nothing if @text is NULL. */
static void put_row(struct buffer *out, const char *label, const char *text, const char *cause)
{
	if (!text)
		return;
	buffer_printf(out, "    %-*s", LABEL_WIDTH, label);
	buffer_put_safe(out, text);
	if (cause) {
		buffer_puts(out, ": ");
		buffer_put_safe(out, cause);
	}
	buffer_putc(out, '\n');
}

static void put_recording(struct buffer *out, const struct diagnosis *diagnosis)
{
	buffer_printf(out, "Recording: %" PRIu64 " samples, %s, Linux ", diagnosis->samples,
		      diagnosis->arch ? diagnosis->arch->name : "unknown architecture");
	buffer_put_safe(out, diagnosis->release ?: "of unknown release");
	if (diagnosis->distribution)
		buffer_printf(out, " (%s, by its name)", diagnosis->distribution);
	buffer_putc(out, '\n');
	vector_for_each(problem, &diagnosis->problems) {
		put_row(out, "problem", problem->text, NULL);
		put_row(out, "remedy", problem->remedy, NULL);
	}
	if (!diagnosis->problems.count)
		buffer_puts(out, "    nothing is wrong with it\n");
}

static void put_files(struct buffer *out, const struct image_account *account)
{
	bool symbols_are_apart = account->symbol_file != account->code_file;

	put_row(out, symbols_are_apart ? "code" : "file", account->code_file, NULL);
	if (symbols_are_apart)
		put_row(out, "symbols", account->symbol_file, NULL);
	if (account->debug_file != account->symbol_file)
		put_row(out, "DWARF", account->debug_file, NULL);
	put_row(out, "dwz", account->dwz_file, NULL);
	if (account->lacks_dwz_file)
		put_row(out, "dwz",
			"not found, so there are no source lines; give the whole debug package",
			NULL);
	for (size_t i = 0; i < account->refused_count; i++)
		put_row(out, "refused", account->refused[i].name, account->refused[i].why);
}

static void put_request(struct buffer *out, const struct request *request)
{
	put_row(out, "ask for", request->target_file, NULL);
	put_row(out, "package", request->package, NULL);
	put_row(out, "on target", request->package_command, NULL);
	put_row(out, "optional", request->debug_package,
		"only for source lines and inlined functions");
	put_row(out, "on target", request->debug_package_command, NULL);
	put_row(out, "debuginfod", request->debuginfod_command, NULL);
	put_row(out, "hint", request->hint, NULL);
}

static void put_image(struct buffer *out, const struct diagnosis *diagnosis,
		      const struct image_finding *finding)
{
	const struct object *object = finding->object;

	buffer_printf(out, "\n%6.2f%%  %7.2f%%  ", share(diagnosis, finding->self_samples),
		      share(diagnosis, finding->stack_samples));
	buffer_put_safe(out, object->name);
	buffer_printf(out, ": %s", image_status_name(finding->status));
	if (finding->verified_by && !object->build_id.size)
		buffer_printf(out, ", verified by %s", finding->verified_by);
	if (finding->unnamed_samples && finding->status < IMAGE_REFUSED)
		buffer_printf(out, ", with unnamed frames in %.2f%% of samples",
			      share(diagnosis, finding->unnamed_samples));
	buffer_putc(out, '\n');
	if (object->kind != OBJECT_JIT && object->kind != OBJECT_KSYMBOL)
		put_row(out, "build id",
			object->build_id.size ? build_id_text(&object->build_id).hex :
						"not recorded",
			NULL);
	put_files(out, &finding->account);
	put_request(out, &finding->request);
}

void put_diagnosis_text(struct buffer *out, const struct diagnosis *diagnosis)
{
	put_recording(out, diagnosis);
	if (diagnosis->images.count)
		buffer_puts(out, "\n   Self  In stack  Image");
	vector_for_each(finding, &diagnosis->images)
		put_image(out, diagnosis, finding);
	if (diagnosis->send_command) {
		buffer_puts(
			out,
			"\nAsk the sender to run this, and give its result with --images:\n    ");
		buffer_put_safe(out, diagnosis->send_command);
		buffer_putc(out, '\n');
	}
}

static void put_request_json(struct json *json, const struct image_finding *finding)
{
	const struct request *request = &finding->request;

	if (!image_status_lacks_names(finding->status)) {
		json_null(json, "ask");
		return;
	}
	json_begin_object(json, "ask");
	json_string(json, "target_file", request->target_file);
	json_string(json, "package", request->package);
	json_string(json, "package_command", request->package_command);
	json_string(json, "debuginfod_command", request->debuginfod_command);
	json_string(json, "hint", request->hint);
	json_end_object(json);
}

static void put_image_json(struct json *json, const struct diagnosis *diagnosis,
			   const struct image_finding *finding)
{
	const struct image_account *account = &finding->account;
	const struct object *object = finding->object;

	json_begin_object(json, NULL);
	json_string(json, "name", object->name);
	json_string(json, "path", object->path);
	json_string(json, "build_id",
		    object->build_id.size ? build_id_text(&object->build_id).hex : NULL);
	json_string(json, "status", image_status_name(finding->status));
	json_string(json, "verified_by", finding->verified_by);
	json_uint(json, "samples", finding->self_samples);
	json_number(json, "percent", share(diagnosis, finding->self_samples), 2);
	json_uint(json, "stack_samples", finding->stack_samples);
	json_uint(json, "unnamed_samples", finding->unnamed_samples);
	json_string(json, "code_file", account->code_file);
	json_string(json, "symbol_file", account->symbol_file);
	json_string(json, "debug_file", account->debug_file);
	json_string(json, "dwz_file", account->dwz_file);
	json_bool(json, "lacks_dwz_file", account->lacks_dwz_file);
	json_string(json, "debug_package", finding->request.debug_package);
	json_string(json, "debug_package_command", finding->request.debug_package_command);
	json_begin_array(json, "refused");
	for (size_t i = 0; i < account->refused_count; i++) {
		json_begin_object(json, NULL);
		json_string(json, "file", account->refused[i].name);
		json_string(json, "why", account->refused[i].why);
		json_end_object(json);
	}
	json_end_array(json);
	put_request_json(json, finding);
	json_end_object(json);
}

void put_diagnosis_json(struct buffer *out, const struct diagnosis *diagnosis)
{
	struct json json = json_begin_document(out, 3);

	json_string(&json, "arch", diagnosis->arch ? diagnosis->arch->name : NULL);
	json_string(&json, "release", diagnosis->release);
	json_string(&json, "distribution", diagnosis->distribution);
	json_uint(&json, "samples", diagnosis->samples);
	json_begin_array(&json, "problems");
	vector_for_each(problem, &diagnosis->problems) {
		json_begin_object(&json, NULL);
		json_string(&json, "id", problem->id);
		json_string(&json, "text", problem->text);
		json_string(&json, "remedy", problem->remedy);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_begin_array(&json, "images");
	vector_for_each(finding, &diagnosis->images)
		put_image_json(&json, diagnosis, finding);
	json_end_array(&json);
	json_string(&json, "send_command", diagnosis->send_command);
	json_end_object(&json);
}
