#include "analyzer/profile/frame_labels.h"

#define DIGITS "0123456789"

/* 'perf inject --jit' makes such a file of each piece of code. */
static bool is_injected(const struct object *object)
{
	return text_starts_with(object->short_name, "jitted-") &&
	       text_ends_with(object->short_name, ".so");
}

enum code_kind frame_code_kind(const struct frame *frame)
{
	static const enum code_kind kinds[] = {
		[OBJECT_KERNEL] = CODE_KERNEL,	[OBJECT_MODULE] = CODE_MODULE,
		[OBJECT_KSYMBOL] = CODE_JIT,	[OBJECT_FILE] = CODE_USER,
		[OBJECT_VDSO] = CODE_USER,	[OBJECT_JIT] = CODE_JIT,
		[OBJECT_MEMORY] = CODE_UNKNOWN,
	};

	if (frame->place.object && is_injected(frame->place.object))
		return CODE_JIT;
	return frame->place.object ? kinds[frame->place.object->kind] : CODE_UNKNOWN;
}

void frame_put_label(struct buffer *out, const struct frame *frame, size_t level, bool demangles)
{
	const char *image = frame_object_short_name(frame);

	if (level + 1 < frame_level_count(frame))
		put_inlined_name(out, &frame->source.frames[level], demangles);
	else if (frame->function)
		buffer_puts(out, frame->function->label);
	else
		buffer_printf(out, *image == '[' ? "%s" : "[%s]", image);
}

static const char *without_syscall_prefix(const char *name)
{
	static const char *const prefixes[] = { "__x64_",   "__s390x_", "__arm64_",
						"__riscv_", "__se_",	"__do_" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (text_starts_with(name, prefixes[i]) &&
		    text_starts_with(name + strlen(prefixes[i]), "sys_"))
			return name + strlen(prefixes[i]);
	}
	return name;
}

void frame_put_portable_name(struct buffer *out, const struct frame *frame, size_t level,
			     bool demangles)
{
	auto_buffer struct buffer inlined = { 0 };
	const char *name = frame_name(frame);

	if (level + 1 < frame_level_count(frame)) {
		put_inlined_name(&inlined, &frame->source.frames[level], demangles);
		name = buffer_string(&inlined);
		out->failed |= inlined.failed;
	}
	if (frame->function && object_in_kernel(frame->function->object))
		name = without_syscall_prefix(name);
	for (const char *c = name; *c;) {
		size_t suffix = *c == '.' && c > name ? symbol_suffix_length(c) : 0;

		if (suffix)
			c += suffix;
		else
			buffer_putc(out, *c++);
	}
}

void frame_put_portable_image(struct buffer *out, const struct frame *frame)
{
	const struct object *object = frame->place.object;
	const char *name = frame_object_short_name(frame), *end = strstr(name, ".so"), *dash;

	if (object && object_in_kernel(object) && frame->function) {
		buffer_puts(out, "[kernel]");
	} else if (object && (object->kind == OBJECT_JIT || is_injected(object))) {
		buffer_puts(out, "[JIT]");
	} else if (end && !end[3 + strspn(end + 3, "." DIGITS)]) {
		/* libc-2.31.so and libc.so.6 */
		dash = memrchr(name, '-', (size_t)(end - name));
		if (dash && dash + 1 + strspn(dash + 1, "." DIGITS) > end)
			end = dash;
		buffer_put(out, name, (size_t)(end - name));
		buffer_puts(out, ".so");
	} else {
		buffer_puts(out, name);
	}
}
