/* A module that calls the kernel, itself and another module. */
#include "module.h"

static KEEP int verify_block(const unsigned char *data, unsigned long size)
{
	return hash_update(17, data, size) == data[size];
}

KEEP long demo_fs_read(struct file *file, unsigned char *to, unsigned long size)
{
	copy_bytes(to, file->data + file->position, size);
	file->position += size;
	return verify_block(to, size) ? (long)size : -5;
}
