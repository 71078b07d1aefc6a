/* The public library's errors and sessions. */
#include "analyzer/library/handles.h"
#include "analyzer/version.h"

const char *postperf_version(void)
{
	return VERSION;
}

enum postperf_error_code postperf_error_code(const struct postperf_error *error)
{
	switch (((const struct pp_error *)error)->code) {
	case PP_ENOMEM:
		return POSTPERF_NO_MEMORY;
	case PP_ENOTFOUND:
		return POSTPERF_NOT_FOUND;
	case PP_ECORRUPT:
	case PP_EUNSUPPORTED:
	case PP_EMISMATCH:
	case PP_ELIMIT:
		return POSTPERF_BAD_INPUT;
	case PP_EUSAGE:
		return POSTPERF_BAD_REQUEST;
	default:
		return POSTPERF_FAILED;
	}
}

const char *postperf_error_message(const struct postperf_error *error)
{
	return ((const struct pp_error *)error)->message;
}

void postperf_error_free(struct postperf_error *error)
{
	error_free((struct pp_error *)error);
}

struct postperf_error *postperf_session_create(struct postperf_session **session)
{
	*session = malloc(sizeof(**session));
	if (!*session)
		return published(error_no_memory());
	**session = (struct postperf_session){ .warnings = WARNINGS_INIT };
	return NULL;
}

void postperf_session_destroy(struct postperf_session *session)
{
	if (!session)
		return;
	vector_deinit(&session->inputs.images);
	warnings_deinit(&session->warnings);
	arena_deinit(&session->arena);
	free(session);
}

static const char **text_option(struct inputs *inputs, const char *name)
{
	const struct {
		const char *name;
		const char **field;
	} options[] = {
		{ "symfs", &inputs->symfs },
		{ "vmlinux", &inputs->vmlinux },
		{ "kallsyms", &inputs->kallsyms },
		{ "buildid-dir", &inputs->buildid_dir },
		{ "proc-modules", &inputs->proc_modules },
		{ "proc-sections", &inputs->proc_sections },
		{ "cache", &inputs->cache_dir },
		{ "temp-dir", &inputs->temp_dir },
		{ "arch", &inputs->arch },
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (text_equal(options[i].name, name))
			return options[i].field;
	}
	return NULL;
}

static struct pp_error *set_flag(struct inputs *inputs, const char *name)
{
	if (text_equal(name, "ignore-vmlinux"))
		inputs->ignore_vmlinux = true;
	else if (text_equal(name, "no-infer"))
		inputs->no_infer = true;
	else if (text_equal(name, "no-rewind"))
		inputs->no_rewind = true;
	else if (text_equal(name, "no-demangle"))
		inputs->no_demangle = true;
	else
		return error_new(PP_EUSAGE, "%s: no such option, or it needs a value", name);
	return NULL;
}

static struct pp_error *set_value(struct inputs *inputs, const char *name, const char *value)
{
	const char **field = text_option(inputs, name);
	uint64_t number;

	if (text_equal(name, "images"))
		return vector_push(&inputs->images, value);
	if (field)
		*field = value;
	else if (text_equal(name, "kaslr-offset") && text_to_u64(value, 0, &number))
		inputs->kaslr_offset = (struct optional_u64){ true, number };
	else if (text_equal(name, "jobs") && text_to_u64(value, 0, &number))
		inputs->threads = (unsigned int)MIN(number, UINT32_MAX);
	else
		return error_new(PP_EUSAGE, "%s: no such option, or it does not take '%s'", name,
				 value);
	return NULL;
}

struct postperf_error *postperf_session_set(struct postperf_session *session, const char *name,
					    const char *value)
{
	if (session->is_in_use)
		return published(error_new(
			PP_EUSAGE, "%s: the session is in use; set options first, or make another",
			name));
	if (!value)
		return published(set_flag(&session->inputs, name));
	value = arena_strdup(&session->arena, value);
	return published(value ? set_value(&session->inputs, name, value) : error_no_memory());
}

const char *postperf_session_warning(struct postperf_session *session, size_t index)
{
	const struct warnings *warnings = &session->warnings;

	if (!session->warnings_are_sorted)
		warnings_sort(&session->warnings);
	session->warnings_are_sorted = true;
	if (index >= warnings->list.count ||
	    warnings->list.items[index].severity == SEVERITY_DETAIL)
		return NULL;
	return warnings->list.items[index].text;
}
