#include "formats/profile/folded.h"

/* Readers would take "f 12" for a name and a weight. */
static const char *space_before_number(const char *name)
{
	const char *space = strrchr(name, ' ');

	return space && !space[1 + strspn(space + 1, "0123456789.")] ? space : NULL;
}

static const char *suffix_of(const struct call_label *label)
{
	if (label->is_inlined)
		return "_[i]";
	if (label->kind == CODE_KERNEL || label->kind == CODE_MODULE)
		return "_[k]";
	return label->kind == CODE_JIT ? "_[j]" : "";
}

static struct pp_error *spell(const struct call_label *label, const struct folded_options *options,
			      struct arena *arena, const char **out)
{
	auto_buffer struct buffer safe = { 0 }, text = { 0 };
	const char *name, *space;

	buffer_put_safe(&safe, label->name);
	name = buffer_string(&safe);
	space = space_before_number(name);
	for (const char *c = name; *c; c++) {
		if (*c == ';' || c == space || (c == name && *c == '#'))
			buffer_printf(&text, "\\x%02x", *c);
		else
			buffer_putc(&text, *c);
	}
	if (options->has_suffixes)
		buffer_puts(&text, suffix_of(label));
	*out = arena_strdup(arena, buffer_string(&text));
	return *out && !safe.failed && !text.failed ? NULL : error_no_memory();
}

static struct pp_error *put_lines(const struct call_tree *tree, const char *const *names,
				  size_t columns, struct output *output)
{
	auto_vector VECTOR(size_t) ends = { 0 }; /* of the path, at each depth */
	auto_buffer struct buffer path = { 0 };

	TRY(vector_push(&ends, 0));
	for (const struct call_node *node = tree->root.first_child; node;
	     node = call_node_next(node)) {
		ends.count = node->depth;
		path.size = *vector_last(&ends);
		if (node->depth > 1)
			buffer_putc(&path, ';');
		buffer_puts(&path, names[node->label->index]);
		TRY(vector_push(&ends, path.size));
		if (!node->self[0] && !node->self[columns - 1])
			continue;
		buffer_put(&output->text, path.data, path.size);
		for (size_t i = 0; i < columns; i++) {
			buffer_putc(&output->text, ' ');
			buffer_put_decimal(&output->text, node->self[i], 0, ' ');
		}
		buffer_putc(&output->text, '\n');
		TRY(output_drain(output));
	}
	return buffer_check(&path);
}

struct pp_error *folded_write(const struct call_tree *tree, const struct folded_options *options,
			      struct output *output)
{
	cleanup(arena_deinit) struct arena arena = { 0 };
	const char **names = arena_array(&arena, tree->labels.count + 1, sizeof(*names));

	if (!names)
		return error_no_memory();
	for (size_t i = 0; i < tree->labels.count; i++)
		TRY(spell(tree->labels.items[i], options, &arena, &names[i]));
	return put_lines(tree, names, options->is_differential ? CALL_WEIGHTS : 1, output);
}
