/* A program that stacks are unwound through. Its own bytes make up the registers and the dumps. */
#include "analyzer/architectures.h"
#include "analyzer/unwind/unwinder.h"
#include "formats/base/hash_table.h"
#include "formats/target/unwind_rules.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/recipe.h"

#define SAMPLES 12
#define REGISTERS 64
#define STACK_WORDS 96
#define STACK 0x7000
#define JIT_CODE 0x9000

struct process {
	struct image *image;
	const struct elf_section *text;
	uint64_t state; /* of the random numbers */
};

static bool locate(void *context, uint64_t runtime_addr, struct image **image, uint64_t *link_addr)
{
	const struct process *process = context;

	*image = runtime_addr - process->text->link_addr < process->text->size ? process->image :
										 NULL;
	*link_addr = runtime_addr;
	return *image || runtime_addr - JIT_CODE < 0x200;
}

static enum object_kind kind_at(void *context, uint64_t runtime_addr)
{
	(void)context;
	return runtime_addr - JIT_CODE < 0x100 ? OBJECT_JIT :
	       runtime_addr - JIT_CODE < 0x200 ? OBJECT_VDSO :
						 OBJECT_FILE;
}

/* Mostly an address of code or of the stack, since any other word ends the unwinding at once. */
static uint64_t draw_word(struct process *process)
{
	uint64_t random = process->state = hash_u64(process->state + 1), choice = random % 16;

	random >>= 8;
	if (choice < 8)
		return process->text->link_addr +
		       random % process->text->size / (choice % 2 * 3 + 1) * (choice % 2 * 3 + 1);
	if (choice < 13)
		return STACK + random % STACK_WORDS * process->image->arch->word_size;
	return choice == 13 ? JIT_CODE + random % 0x200 : choice == 14 ? 0 : random;
}

static void unwind_one(struct unwinder *unwinder, struct process *process)
{
	const struct arch *arch = process->image->arch;
	const struct user_code code = { locate, process, kind_at };
	uint8_t registers[REGISTERS * 8], stack[STACK_WORDS * 8];
	bool big_endian = process->image->big_endian;
	const struct user_snapshot snapshot = { arch,
						big_endian,
						UINT64_MAX,
						registers,
						{ stack, (size_t)STACK_WORDS * arch->word_size } };
	struct unwound_frame frames[STACK_WORDS];
	struct unwound_stack unwound = { frames, ARRAY_SIZE(frames) };
	struct chain_top top = { .count = CHAIN_TOP_DEPTH };

	for (size_t i = 0; i < REGISTERS; i++) {
		bool is_sp = i < arch->unwind->perf_count &&
			     arch->unwind->perf_slots[i] == arch->unwind->sp;

		store_u64(registers + i * 8, big_endian, is_sp ? STACK : draw_word(process));
	}
	for (size_t i = 0; i < STACK_WORDS; i++)
		store_uint(stack + i * arch->word_size, arch->word_size, big_endian,
			   draw_word(process));
	for (size_t i = 0; i < top.count; i++)
		top.entries[i] = draw_word(process);
	error_free(unwind_user_stack(unwinder, &snapshot, &code, &unwound));
	if (unwind_can_mend(arch, true))
		error_free(unwind_mend_chain(unwinder, &snapshot, &code, &top));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct blob contents = { .bytes = { data, size }, .is_borrowed = true };
	struct process process = { .state = hash_bytes(data, size, 0) };
	struct unwinder *unwinder;
	struct elf_file *file;

	if (!succeeded(elf_file_from_blob(&contents, "image", &file)) ||
	    !succeeded(image_from_files(file, NULL, &process.image)))
		return 0;
	process.text = elf_section_by_name(file, ".text");
	must(unwinder_create(&unwinder));
	for (size_t i = 0;
	     process.text && process.text->size && process.image->arch->unwind && i < SAMPLES; i++)
		unwind_one(unwinder, &process);
	unwinder_destroy(unwinder);
	image_destroy(process.image);
	return 0;
}
