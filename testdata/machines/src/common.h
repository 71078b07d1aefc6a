/* Keeps each function whole and under its own name, and each call a real call. */
#define KEEP __attribute__((noipa))
#define INIT __attribute__((section(".init.text")))

struct file {
	unsigned long position;
	const unsigned char *data;
	long (*read)(struct file *file, unsigned char *to, unsigned long size);
};

void spin_lock(volatile int *lock);
void copy_bytes(unsigned char *to, const unsigned char *from, unsigned long size);
unsigned int hash_update(unsigned int state, const unsigned char *data, unsigned long size);
