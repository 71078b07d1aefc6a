#include "analyzer/views/html/host_paths.h"

struct pp_error *host_paths_add(string_vector *paths, const struct analysis *analysis)
{
	const struct inputs *inputs = analysis->inputs;
	const char *named[] = { analysis->capture->name, inputs->symfs,	      inputs->vmlinux,
				inputs->kallsyms,	 inputs->buildid_dir, inputs->proc_modules,
				inputs->proc_sections,	 inputs->cache_dir };

	for (size_t i = 0; i < ARRAY_SIZE(named); i++) {
		if (named[i])
			TRY(vector_push(paths, named[i]));
	}
	vector_for_each(path, &inputs->images)
		TRY(vector_push(paths, *path));
	return NULL;
}

/* The length of the longest of @paths that starts @text, without the slashes at its end. */
static size_t path_length_at(const char *text, const string_vector *paths)
{
	size_t longest = 0;

	vector_for_each(path, paths) {
		size_t length = strlen(*path);

		while (length && (*path)[length - 1] == '/')
			length--;
		if (strncmp(text, *path, length) == 0 && strchr("/ :;,.')(", text[length]))
			longest = MAX(longest, length);
	}
	return longest;
}

void json_hostless_string(struct json *json, const char *key, const char *text,
			  const string_vector *paths)
{
	auto_buffer struct buffer kept = { 0 };

	for (const char *at = text; at && *at;) {
		size_t length = at == text || strchr(" '(", at[-1]) ? path_length_at(at, paths) : 0;
		const char *slash = memrchr(at, '/', length);

		if (length && at[length] == '/')
			at += length + strspn(at + length, "/");
		else if (slash)
			at = slash + 1;
		else
			buffer_putc(&kept, *at++);
	}
	json_safe_string(json, key, text ? buffer_string(&kept) : NULL);
	json->out->failed |= kept.failed;
}
