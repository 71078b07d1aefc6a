/* What a frame of an exported stack is. Viewers choose colours and categories by it. */
#pragma once

enum code_kind {
	CODE_UNKNOWN,
	CODE_USER,
	CODE_KERNEL,
	CODE_MODULE,
	CODE_JIT, /* also BPF and trampolines */
	CODE_TASK, /* no code: the command that a stack belongs to */
	CODE_KIND_COUNT,
};

static inline const char *code_kind_name(enum code_kind kind)
{
	static const char *const names[] = { "unknown", "user", "kernel", "module", "jit", "task" };

	return names[kind];
}
