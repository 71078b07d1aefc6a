#include "formats/profile/flame_svg.h"

#include <inttypes.h>
#include <math.h>

#include "formats/profile/markup.h"

#define DEFAULT_LEAST_PERCENT 0.01

/* In pixels. */
#define ROW_HEIGHT 17
#define HEADER_HEIGHT 56
#define FOOTER_HEIGHT 30

struct painter {
	const struct call_tree *tree;
	const struct flame_svg_options *options;
	struct buffer *out;
	uint32_t deepest;
	double largest_change;
};

static double share_of(const struct painter *painter, const struct call_node *node, size_t weight)
{
	return 100 * (double)node->total[weight] /
	       (double)MAX(painter->tree->root.total[weight], 1);
}

static double width_of(const struct painter *painter, const struct call_node *node)
{
	return painter->options->is_differential ?
		       (share_of(painter, node, 0) + share_of(painter, node, 1)) / 2 :
		       share_of(painter, node, 0);
}

static double change_of(const struct painter *painter, const struct call_node *node)
{
	return share_of(painter, node, 1) * (1 + painter->options->growth) -
	       share_of(painter, node, 0);
}

static bool is_drawn(const struct painter *painter, const struct call_node *node)
{
	double width = width_of(painter, node), least = painter->options->least_percent;

	return !node->parent || (width > 0 && width >= (least < 0 ? DEFAULT_LEAST_PERCENT : least));
}

static void measure(struct painter *painter)
{
	for (const struct call_node *node = &painter->tree->root; node;) {
		if (!is_drawn(painter, node)) {
			node = call_node_skip(node);
			continue;
		}
		painter->deepest = MAX(painter->deepest, node->depth);
		painter->largest_change =
			fmax(painter->largest_change, fabs(change_of(painter, node)));
		node = call_node_next(node);
	}
}

static void put_change_color(const struct painter *painter, const struct call_node *node)
{
	double change = change_of(painter, node);
	/* Changes under a point never get the full colour, even if they are the largest. */
	int pale = 232 - (int)(140 * sqrt(fabs(change) / fmax(painter->largest_change, 1)));

	buffer_printf(painter->out, "#%02x%02x%02x", change > 0 ? 240 : pale,
		      change > 0 ? pale : (pale * 2 + 232) / 3, change < 0 ? 240 : pale);
}

/* The hue tells the kind, and the name picks a shade so that neighbours differ. */
static void put_kind_color(struct buffer *out, const struct call_label *label)
{
	static const uint8_t colors[CODE_KIND_COUNT][3] = {
		[CODE_UNKNOWN] = { 190, 190, 190 }, [CODE_USER] = { 120, 180, 225 },
		[CODE_KERNEL] = { 228, 150, 75 },   [CODE_MODULE] = { 218, 190, 70 },
		[CODE_JIT] = { 115, 195, 125 },	    [CODE_TASK] = { 185, 180, 205 },
	};
	const uint8_t *color = colors[label->kind];
	int shade = (int)(hash_string(label->name) % 26);

	buffer_printf(out, "#%02x%02x%02x", color[0] + shade, color[1] + shade, color[2] + shade);
}

static void put_tooltip(const struct painter *painter, const struct call_node *node,
			const struct call_label *label)
{
	struct buffer *out = painter->out;

	markup_put_text(out, label->name);
	buffer_printf(out, "%s%s%s", label->is_inlined ? " (inlined)" : "",
		      label->is_inferred ? " (inferred)" : "", *label->image ? " in " : "");
	markup_put_text(out, label->image);
	if (painter->options->is_differential) {
		buffer_printf(out, ": %.2f%% to %.2f%% (%+.2f)", share_of(painter, node, 0),
			      share_of(painter, node, 0) + change_of(painter, node),
			      change_of(painter, node));
		return;
	}
	buffer_printf(out, ": %" PRIu64 " ", node->total[0]);
	markup_put_text(out, painter->options->unit);
	buffer_printf(out, ", %.2f%%", share_of(painter, node, 0));
}

/* An inner svg element clips its text at any width of the window. */
static void put_frame(const struct painter *painter, const struct call_node *node, double left)
{
	static const struct call_label all = { "all", "", CODE_TASK };
	const struct call_label *label = node->label ?: &all;
	uint32_t row = painter->options->hangs_down ? node->depth : painter->deepest - node->depth;
	struct buffer *out = painter->out;

	buffer_printf(out,
		      "<svg x=\"%.5f%%\" width=\"%.5f%%\" y=\"%" PRIu32 "\" height=\"%d\" "
		      "data-depth=\"%" PRIu32 "\"><title>",
		      left, node->parent ? width_of(painter, node) : 100,
		      HEADER_HEIGHT + row * ROW_HEIGHT, ROW_HEIGHT - 1, node->depth);
	put_tooltip(painter, node, label);
	buffer_puts(out, "</title><rect width=\"100%\" height=\"100%\" rx=\"2\" fill=\"");
	if (painter->options->is_differential)
		put_change_color(painter, node);
	else
		put_kind_color(out, label);
	buffer_printf(out, "\"/><text x=\"4\" y=\"12\"%s>",
		      label->is_inlined ? " font-style=\"italic\"" : "");
	markup_put_text(out, label->name);
	buffer_puts(out, "</text></svg>\n");
}

static struct pp_error *put_frames(const struct painter *painter, struct output *output)
{
	auto_free double *next_left = calloc((size_t)painter->deepest + 2, sizeof(double));

	if (!next_left)
		return error_no_memory();
	for (const struct call_node *node = &painter->tree->root; node;) {
		double left = next_left[node->depth];

		next_left[node->depth] += width_of(painter, node);
		if (!is_drawn(painter, node)) {
			node = call_node_skip(node);
			continue;
		}
		put_frame(painter, node, left);
		TRY(output_drain(output));
		next_left[node->depth + 1] = left;
		node = call_node_next(node);
	}
	return NULL;
}

static void put_header(const struct painter *painter)
{
	uint32_t height = HEADER_HEIGHT + (painter->deepest + 1) * ROW_HEIGHT + FOOTER_HEIGHT;
	struct buffer *out = painter->out;

	buffer_printf(
		out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%" PRIu32
		"\" font-family=\"Verdana, sans-serif\" font-size=\"12\">\n"
		"<style>#frames, #reset, #search { cursor: pointer } #frames rect { stroke: #fcfcfa; "
		"stroke-width: .5 } #frames svg:hover rect { stroke: #000; stroke-width: 2 } "
		".match rect { fill: #e879e8 } .outer { opacity: .55 } .hidden, .narrow text "
		"{ display: none }</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fcfcfa\"/>\n"
		"<text x=\"50%%\" y=\"24\" font-size=\"17\" text-anchor=\"middle\">",
		height);
	markup_put_text(out, painter->options->title);
	buffer_puts(out, "</text>\n<text x=\"50%\" y=\"43\" fill=\"#555\" text-anchor=\"middle\">");
	markup_put_text(out, painter->options->subtitle);
	buffer_printf(
		out,
		"</text>\n<text id=\"reset\" class=\"hidden\" x=\"1%%\" y=\"24\">Reset zoom</text>\n"
		"<text id=\"search\" x=\"99%%\" y=\"24\" text-anchor=\"end\"/>\n"
		"<text id=\"details\" x=\"1%%\" y=\"%" PRIu32 "\"/>\n"
		"<text id=\"matched\" x=\"99%%\" y=\"43\" text-anchor=\"end\"/>\n"
		"<svg id=\"frames\" x=\"1%%\" width=\"98%%\">\n",
		height - 10);
}

struct pp_error *flame_svg_write(const struct call_tree *tree,
				 const struct flame_svg_options *options, struct output *output)
{
	struct painter painter = { tree, options, &output->text };

	measure(&painter);
	put_header(&painter);
	TRY(put_frames(&painter, output));
	buffer_printf(&output->text, "</svg>\n<script><![CDATA[\n%s]]></script>\n</svg>\n",
		      options->script);
	return output_drain(output);
}
