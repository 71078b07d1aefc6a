/* A user program that is never run. */
#include "common.h"

static volatile unsigned char block[64];

KEEP long read_block(int fd)
{
	for (int i = 0; i < 64; i++)
		block[i] = (unsigned char)(fd + i);
	return block[fd];
}

KEEP long count_lines(long size)
{
	long lines = 0;

	for (long i = 0; i < size; i++)
		lines += block[i] == '\n';
	return lines;
}

KEEP int main(void)
{
	return count_lines(read_block(3)) > 1;
}

KEEP void _start(void)
{
	for (;;)
		main();
}
