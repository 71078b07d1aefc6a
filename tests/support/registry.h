/*
 * All tests written in C share one program, because linking each with all of postperf costs more
 * than running it. Each file registers itself here under its path, and tests/main.c runs one.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* One of the two functions is set. */
struct test_file {
	const char *path;
	int (*run_cases)(void);
	int (*take_input)(const uint8_t *data, size_t size);
	struct test_file *next;
};

void register_test_file(struct test_file *file);

#define REGISTER_TEST_FILE(...)                                                        \
	__attribute__((constructor)) static void register_this_file(void)              \
	{                                                                              \
		static struct test_file file = { .path = __BASE_FILE__, __VA_ARGS__ }; \
		register_test_file(&file);                                             \
	}
