// Files and folders. All data passes through this module. Its errors name the path and the reason.
#ifndef HC_BASE_FILE_H
#define HC_BASE_FILE_H

#include "base/memory.h"
#include "base/path.h"

#include <stdio.h>
#include <sys/types.h>

// The system calls that move data or change the disk. Tests replace them to inject faults.
typedef struct {
    int (*open)(const char *path, int flags);
    int (*close)(int descriptor);
    ssize_t (*pread)(int descriptor, void *bytes, size_t size, off_t offset);
    ssize_t (*pwrite)(int descriptor, const void *bytes, size_t size, off_t offset);
    int (*ftruncate)(int descriptor, off_t size);
    int (*fsync)(int descriptor);
    int (*rename)(const char *from, const char *to);
    int (*remove)(const char *path);
    int (*mkdir)(const char *path, mode_t mode);
} hc_system_calls;

extern hc_system_calls hc_system;

// Creating a file leaves the content of its hard links alone.
typedef enum { HC_FILE_READ, HC_FILE_UPDATE, HC_FILE_CREATE } hc_file_mode;

typedef struct {
    bool is_open;
    int descriptor;
    int64_t size; // when it was opened
    hc_path path;
} hc_file;

bool hc_file_open(hc_file *file, const char *path, hc_file_mode mode);
bool hc_file_read(const hc_file *file, int64_t offset, void *bytes, size_t size);
bool hc_file_write(const hc_file *file, int64_t offset, const void *bytes, size_t size);
bool hc_file_truncate(const hc_file *file, int64_t size);
// Lets the disk start on a written range now, so that a later sync has less to wait for.
void hc_file_start_sync(const hc_file *file, int64_t offset, size_t size);
// Does nothing to a file that is not open.
bool hc_file_close(hc_file *file);

bool hc_file_read_all(const char *path, hc_buffer *content);
// Refuses a file of more than `limit` bytes.
bool hc_file_read_up_to(const char *path, int64_t limit, hc_buffer *content);
// Reads a file that is open, with the same limit.
bool hc_file_read_whole(hc_file *file, int64_t limit, hc_buffer *content);
// Reads UTF-8 text, without its byte-order mark and with lines that end in LF or CR LF.
bool hc_text_read(const char *path, hc_buffer *text);
// Reads a params or config file in that way, with a lower limit on its size.
bool hc_settings_read(const char *path, hc_buffer *text);
bool hc_file_write_all(const char *path, const void *bytes, size_t size);
FILE *hc_file_create_stream(const char *path, bool appends);
// Gives a file that has hard links a copy of its own, so that changing it leaves the others alone.
bool hc_file_unshare(const char *path);

// What tells a file from all others, whatever its path, and one version of it from the next.
typedef struct {
    int64_t size, modified; // the latter in nanoseconds
    uint64_t device, inode;
} hc_file_stamp;

// False, with no error, unless the path leads to a regular file. A folder gets its stamp anyway.
bool hc_stamp_of(const char *path, hc_file_stamp *stamp);
// Of files or folders. False if either does not exist.
bool hc_is_same_file(const char *a, const char *b);
bool hc_file_set_modified(const hc_file *file, int64_t modified);
bool hc_free_space(const char *folder, int64_t *bytes);
// The path as seen from the working directory, with `~` expanded. It need not exist.
hc_path hc_absolute(const char *path);

bool hc_exists(const char *path);
bool hc_is_folder(const char *path);
bool hc_is_link(const char *path);
bool hc_has_hard_links(const char *path);
bool hc_check_writable(const char *path);
// Whether `path` is `folder` or lies below it, links resolved. False if either does not exist.
bool hc_is_within(const char *path, const char *folder);
// Makes a file's content, or a folder's list of names, survive a power cut.
bool hc_sync(const char *path);
// A source that does not exist is no error here or below: another rank may have been quicker.
bool hc_move(const char *from, const char *to);
// Removes a file, or a folder if it is empty. A folder that is not empty stays, without error.
bool hc_remove(const char *path);
bool hc_remove_tree(const char *path);

// Creates a folder and its parents, durably.
bool hc_folder_create(const char *path);
// Appends the names in a folder in strcmp order. A folder that does not exist has none.
bool hc_folder_list(const char *path, hc_pool *pool, hc_list *names);
// Appends the files at any depth, as paths relative to the folder.
bool hc_folder_list_files(const char *path, hc_pool *pool, hc_list *names);
bool hc_folder_enter(const char *path);

#endif
