#define KEEP __attribute__((noipa, used))

struct mount;

struct super_block {
	long flags;
	void *s_fs_info;
	struct mount *mount;
	char scratch[16];
};

extern volatile long counter;
