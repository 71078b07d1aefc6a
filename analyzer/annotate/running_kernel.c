#include "analyzer/annotate/running_kernel.h"

#include "analyzer/architectures.h"
#include "analyzer/session/saved_kcore.h"
#include "formats/base/keyed_sort.h"

/* A record's lengths have 16 bits. */
#define LONGEST_POKE UINT16_MAX

struct pp_error *running_kernel_init(struct running_kernel *kernel, struct analysis *analysis)
{
	size_t count;
	const struct text_poke_record *pokes = kernel_space_text_pokes(analysis->kernel, &count);

	*kernel = (struct running_kernel){ .space = analysis->kernel, .time = UINT64_MAX - 1 };
	for (size_t i = 0; i < count; i++)
		TRY(vector_push(&kernel->pokes, (struct placed_poke){ pokes[i].addr, &pokes[i] }));
	TRY(vector_sort_by(&kernel->pokes, addr));
	TRY(analysis_read_kcore(analysis, &kernel->kcore));
	kernel->arch = arch_by_elf(kernel->kcore.elf_machine, kernel->kcore.word_size);
	return NULL;
}

void running_kernel_deinit(struct running_kernel *kernel)
{
	kcore_deinit(&kernel->kcore);
	vector_deinit(&kernel->pokes);
}

static int compare_by_time(const void *left, const void *right)
{
	const struct placed_poke *a = left, *b = right;

	return COMPARE(a->record, b->record);
}

struct pp_error *running_kernel_pokes(const struct running_kernel *kernel, uint64_t addr,
				      uint64_t size, poke_vector *out)
{
	size_t i = addr > LONGEST_POKE ?
			   vector_count_at_most(&kernel->pokes, addr, addr - LONGEST_POKE) :
			   0;

	for (; i < kernel->pokes.count; i++) {
		const struct placed_poke *poke = &kernel->pokes.items[i];
		size_t length = poke->record->new_bytes.size;

		if (poke->addr >= addr && poke->addr - addr >= size)
			break;
		if (length && (poke->addr >= addr || addr - poke->addr < length))
			TRY(vector_push(out, *poke));
	}
	vector_sort(out, compare_by_time);
	return NULL;
}

void overlay_bytes(uint8_t *code, uint64_t addr, uint64_t size, uint64_t bytes_addr,
		   struct bytes bytes)
{
	uint64_t offset = bytes_addr > addr ? bytes_addr - addr : 0;

	bytes = bytes_from(bytes, addr + offset - bytes_addr);
	if (bytes.size && offset < size)
		memcpy(code + offset, bytes.data, (size_t)MIN(bytes.size, size - offset));
}
