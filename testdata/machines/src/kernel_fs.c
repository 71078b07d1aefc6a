/* The read system call of a kernel that is never run. */
#include "common.h"

struct file files[4];
volatile int files_lock;

KEEP void copy_bytes(unsigned char *to, const unsigned char *from, unsigned long size)
{
	for (unsigned long i = 0; i < size; i++)
		to[i] = from[i];
}

static KEEP void flush(struct file *file)
{
	while (file->data[file->position])
		file->position++;
}

static inline struct file *file_of(unsigned int fd)
{
	return &files[fd & 3];
}

KEEP long vfs_read(struct file *file, unsigned char *to, unsigned long size)
{
	long done;

	spin_lock(&files_lock);
	done = file->read(file, to, size);
	flush(file);
	files_lock = 0;
	return done;
}

KEEP long sys_read(unsigned int fd, unsigned char *to, unsigned long size)
{
	return vfs_read(file_of(fd), to, size);
}
