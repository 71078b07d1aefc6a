/* What a file's name says that it holds, so that a search opens only likely files. */
#pragma once

#include "analyzer/image/object.h"

/* Keys that stand for a kind of file. No file name gives one by accident: none has a slash. */
#define KEY_VMLINUX "/vmlinux"
#define KEY_BOOT_IMAGE "/vmlinuz"
#define KEY_VDSO "/vdso"
#define KEY_KALLSYMS "/kallsyms"
#define KEY_SYSTEM_MAP "/System.map"
#define KEY_MODULES "/modules"
#define KEY_SECTIONS "/sections"
#define KEY_KCORE "/kcore"
#define KEY_DWP "/dwp"
#define KEY_ARCHIVE "/archive"

struct file_key {
	char text[256];
};

/*
 * The same for every form of one file: "a_b.ko" for a-b.ko.zst and a_b.ko.debug, "ls" for
 * ls.debug, the id for a file of a build-id store. Empty for sources and the like.
 */
struct file_key file_key_of(const char *path);
struct file_key file_key_of_id(const struct build_id *id);
/* @path is a module's file, or "[name]". */
struct file_key file_key_of_module(const char *path);
/* The key under which the file of an object is listed. */
struct file_key object_file_key(enum object_kind kind, const char *path);

/* Also under the names that mail programs, browsers and FAT drives make of it. */
bool file_is_system_map(const char *path);

bool file_key_is_module(const char *key);
bool file_key_is_id(const char *key);
bool file_key_is_jit(const char *key); /* a map or a dump */

/* The length of @path without a final .gz, .xz or the like. */
size_t length_without_compression(const char *path);
