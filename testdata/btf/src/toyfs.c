#include "kernel.h"

struct toyfs_info {
	long blocks;
	unsigned int s_mount_opt;
};

KEEP int toyfs_remount(struct super_block *sb, int options)
{
	struct toyfs_info *info = sb->s_fs_info;

	return info->s_mount_opt = options;
}
