/* A diff as JUnit's XML, which CI servers show as a list of tests. */
#include "analyzer/views/diff/diff_view.h"
#include "formats/profile/markup.h"

#define LEAST_SHARE 1.0 /* in percent; a smaller row is a test only if it failed */

struct writer {
	const struct diff_view *view;
	struct buffer *out;
	struct buffer text; /* not yet escaped */
};

static void put_text(struct writer *writer, const char *before, const char *after)
{
	buffer_puts(writer->out, before);
	markup_put_text(writer->out, buffer_string(&writer->text));
	buffer_puts(writer->out, after);
	writer->text.size = 0;
}

/* Where the gate cannot judge, no row may look as if it had passed. */
static bool is_test(const struct diff_view *view, const struct diff_entry *entry)
{
	const struct diff *diff = view->diff;

	if (diff->verdict.outcome == DIFF_CANNOT_JUDGE)
		return false;
	if (entry == &diff->total)
		return !diff->is_relative;
	return entry->has_failed ||
	       (diff_is_shown(view, entry) &&
		MAX(entry->parts[0].percent, entry->parts[1].percent) >= LEAST_SHARE);
}

static void describe(struct writer *writer, const struct diff_entry *entry)
{
	const char *sign = writer->view->diff->is_relative ? " points" : "%";

	buffer_printf(&writer->text, "%s: A %s, B %s, change %+.2f%s, noise %.2f%s", entry->title,
		      diff_figure(writer->view, entry, 0).text,
		      diff_figure(writer->view, entry, 1).text, entry->change, sign, entry->noise,
		      sign);
	diff_put_remarks(&writer->text, entry);
}

static void put_test(struct writer *writer, const struct diff_entry *entry)
{
	buffer_printf(&writer->text, "postperf.%s", entry->image ?: "diff");
	put_text(writer, "    <testcase classname=\"", "\"");
	buffer_puts(&writer->text, entry->title);
	put_text(writer, " name=\"", "\">\n");
	describe(writer, entry);
	if (!entry->has_failed) {
		put_text(writer, "      <system-out>", "</system-out>\n    </testcase>\n");
		return;
	}
	put_text(writer, "      <failure type=\"regression\" message=\"", "\">");
	describe(writer, entry);
	put_text(writer, "", "\n");
	for (size_t i = 0; diff_put_place(&writer->text, writer->view, entry, i); i++)
		put_text(writer, "", "\n");
	buffer_puts(writer->out, "</failure>\n    </testcase>\n");
}

static void put_summary(struct writer *writer)
{
	const struct diff_verdict *verdict = &writer->view->diff->verdict;
	const char *sentences[] = { verdict->text, verdict->caveat };

	buffer_puts(writer->out, "    <system-out>");
	for (size_t side = 0; side < DIFF_SIDES; side++) {
		diff_put_side(&writer->text, writer->view, side);
		put_text(writer, "", "\n");
	}
	diff_put_legend(&writer->text, writer->view);
	put_text(writer, "", "\n");
	for (size_t i = 0; i < ARRAY_SIZE(sentences) && sentences[i]; i++) {
		buffer_puts(&writer->text, sentences[i]);
		put_text(writer, "", "\n");
	}
	buffer_puts(writer->out, "</system-out>\n");
}

static void writer_deinit(struct writer *writer)
{
	buffer_deinit(&writer->text);
}

struct pp_error *diff_put_junit(const struct diff_view *view, struct output *output)
{
	cleanup(writer_deinit) struct writer writer = { view, &output->text };
	const struct diff *diff = view->diff;
	size_t errors = diff->verdict.outcome == DIFF_CANNOT_JUDGE;
	size_t tests = errors + is_test(view, &diff->total), failures = diff->total.has_failed;

	vector_for_each(entry, &diff->entries) {
		tests += is_test(view, *entry);
		failures += (*entry)->has_failed;
	}
	buffer_printf(
		writer.out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
		"  <testsuite name=\"postperf diff\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
		tests, failures, errors);
	if (errors) {
		buffer_puts(&writer.text, diff->verdict.text);
		put_text(&writer,
			 "    <testcase classname=\"postperf.diff\" name=\"[total]\">\n"
			 "      <error type=\"cannot-judge\" message=\"",
			 "\"/>\n    </testcase>\n");
	}
	if (is_test(view, &diff->total))
		put_test(&writer, &diff->total);
	vector_for_each(entry, &diff->entries) {
		if (is_test(view, *entry))
			put_test(&writer, *entry);
		TRY(output_drain(output));
	}
	put_summary(&writer);
	buffer_puts(writer.out, "  </testsuite>\n</testsuites>\n");
	return buffer_check(&writer.text);
}
