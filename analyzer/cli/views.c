#include "analyzer/cli/views.h"

struct pp_error *choose_word(const char *option, const char *word, const char *const *choices,
			     unsigned int *out)
{
	auto_buffer struct buffer list = { 0 };

	if (!word)
		return NULL;
	for (unsigned int i = 0; choices[i]; i++) {
		if (text_equal(word, choices[i])) {
			*out = i;
			return NULL;
		}
		buffer_printf(&list, "%s%s", !i ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
	}
	return error_new(PP_EUSAGE, "%s takes %s, not '%s'", option, buffer_string(&list), word);
}

struct pp_error *check_not_terminal(const struct output *output, const char *example)
{
	if (!output->is_terminal)
		return NULL;
	return error_new(PP_EUSAGE, "this output is not for a terminal; name a file, as in -o %s",
			 example);
}

struct pp_error *check_browsable(const struct invocation *call)
{
	if (call->json)
		return error_new(PP_EUSAGE, "--tui and --json exclude each other");
	if (!call->output.is_terminal || call->output.path)
		return error_new(
			PP_EUNSUPPORTED,
			"--tui: the output is not a terminal; leave out --tui to get text");
	return NULL;
}

const char *flame_svg_script(void)
{
	return
#include "analyzer/views/html/matcher.js.inc"
/* then, using it */
#include "analyzer/views/html/flame_svg.js.inc"
		;
}

struct pp_error *read_disassembler_style(const char *style, bool *is_intel)
{
	*is_intel = style && text_equal(style, "intel");
	if (style && !*is_intel && !text_equal(style, "att"))
		return error_new(PP_EUSAGE, "-M takes att or intel, not '%s'", style);
	return NULL;
}
