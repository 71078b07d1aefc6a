/* The table of a Go program: its functions, their lines and their inlined calls. */
#include "formats/go/go_table.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct blob contents = { .bytes = { data, size }, .is_borrowed = true };
	struct go_frame frames[GO_MOST_FRAMES];
	struct go_function function;
	struct go_table table;
	struct elf_file *file;

	if (!succeeded(elf_file_from_blob(&contents, "image", &file)))
		return 0;
	go_table_find(file, &table);
	for (size_t i = 0; i < table.function_count; i++) {
		if (go_function_read(&table, i, &function))
			go_frames_at(&table, function.link_addr + function.size / 2, frames);
	}
	elf_file_close(file);
	return 0;
}
