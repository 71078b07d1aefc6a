/*
 * opcode_samples MACHINE COUNT >FILE
 *
 * Writes COUNT instructions for each row of an architecture's own opcode table, with operands
 * drawn from a fixed seed, for objdump to spell.
 */
#include "tests/support/opcode_rows.h"

#define MOST_TRIES 200000

static uint64_t random_bits(uint64_t *state)
{
	return hash_u64(hash_u64(++*state));
}

static uint64_t sparse_bits(uint64_t *state)
{
	uint64_t first = random_bits(state);

	return first & random_bits(state);
}

int main(int argc, char **argv)
{
	struct opcode_rows rows;
	uint64_t state = 0;
	int status = 0;

	if (argc != 3) {
		fprintf(stderr, "usage: opcode_samples MACHINE COUNT >FILE\n");
		return 2;
	}
	opcode_rows_open(&rows, argv[1]);
	for (size_t row = 0; row < rows.count; row++) {
		unsigned long wanted = strtoul(argv[2], NULL, 10), made = 0;

		if (opcode_rows_is_thumb(&rows, row) != (strcmp(argv[1], "thumb") == 0))
			continue;
		for (int tries = 0; made < wanted && tries < MOST_TRIES; tries++) {
			uint64_t noise = random_bits(&state);
			uint8_t bytes[LONGEST_SAMPLE];
			size_t size;

			/* Fields that are empty or full are often spelt in a way of their own. */
			if (tries % 4 == 2)
				noise &= sparse_bits(&state);
			else if (tries % 4 == 3)
				noise |= ~sparse_bits(&state);
			size = opcode_rows_sample(&rows, row, noise, bytes);
			made += size && fwrite(bytes, size, 1, stdout);
		}
		if (!made) {
			fprintf(stderr, "nothing reaches row %s\n", opcode_rows_name(&rows, row));
			status = 1;
		}
	}
	opcode_rows_close(&rows);
	return status;
}
