#include "base/file.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { NANOSECONDS = 1000000000 };

static int open_path(const char *path, int flags) {
    return open(path, flags | O_CLOEXEC, 0666);
}

hc_system_calls hc_system = {open_path, close,  pread,  pwrite, ftruncate,
                             fsync,     rename, remove, mkdir};

static bool cannot(const char *action, const char *path) {
    int cause = errno;
    return hc_fail("cannot %s %.1000s: %s", action, path, strerror(cause));
}

bool hc_file_open(hc_file *file, const char *path, hc_file_mode mode) {
    static const int flags[] = {[HC_FILE_READ] = O_RDONLY,
                                [HC_FILE_UPDATE] = O_RDWR,
                                [HC_FILE_CREATE] = O_RDWR | O_CREAT | O_TRUNC};
    *file = (hc_file){.path = hc_path_format("%s", path)};
    if (mode == HC_FILE_CREATE && hc_has_hard_links(path) && !hc_remove(path))
        return false;
    file->descriptor = hc_system.open(path, flags[mode]);
    if (file->descriptor < 0)
        return cannot(mode == HC_FILE_CREATE ? "create" : "open", path);
    file->is_open = true;
    struct stat status;
    bool ok = fstat(file->descriptor, &status) == 0 || cannot("open", path);
    if (ok && S_ISDIR(status.st_mode))
        ok = hc_fail("cannot open %s: it is a folder", path);
    if (ok)
        file->size = status.st_size;
    else
        hc_file_close(file);
    return ok;
}

bool hc_file_read(const hc_file *file, int64_t offset, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = hc_system.pread(file->descriptor, (char *)bytes + done, size - done,
                                        offset + (off_t)done);
        if (count == 0)
            return hc_fail("%s ends too early: it has been cut short", file->path.text);
        if (count < 0 && errno != EINTR)
            return cannot("read", file->path.text);
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

bool hc_file_write(const hc_file *file, int64_t offset, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = hc_system.pwrite(file->descriptor, (const char *)bytes + done, size - done,
                                         offset + (off_t)done);
        if (count < 0 && errno != EINTR)
            return cannot("write", file->path.text);
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

bool hc_file_truncate(const hc_file *file, int64_t size) {
    return hc_system.ftruncate(file->descriptor, size) == 0 || cannot("shorten", file->path.text);
}

void hc_file_start_sync(const hc_file *file, int64_t offset, size_t size) {
    // Only a hint: a failure to write shows in the sync that follows.
    sync_file_range(file->descriptor, offset, (off_t)size, SYNC_FILE_RANGE_WRITE);
}

bool hc_file_close(hc_file *file) {
    if (!file->is_open)
        return true;
    file->is_open = false;
    return hc_system.close(file->descriptor) == 0 || cannot("close", file->path.text);
}

static bool is_within(const hc_file *file, int64_t size, int64_t limit) {
    return size <= limit || hc_fail("%s is too large: the limit for such a file is %s",
                                    file->path.text, hc_format_bytes((double)limit).text);
}

// For pipes, such as `-p <(lua model.lua)`, and files of the kernel, whose size says nothing.
static bool read_to_end(const hc_file *file, int64_t limit, hc_buffer *content) {
    char chunk[4096];
    for (;;) {
        ssize_t count = read(file->descriptor, chunk, sizeof chunk);
        if (count == 0)
            return true;
        if (count < 0 && errno != EINTR)
            return cannot("read", file->path.text);
        if (count > 0 && !(is_within(file, (int64_t)content->size + count, limit) &&
                           hc_buffer_append(content, chunk, (size_t)count)))
            return false;
    }
}

bool hc_file_read_whole(hc_file *file, int64_t limit, hc_buffer *content) {
    return is_within(file, file->size, limit) && hc_buffer_resize(content, file->size, 1) &&
           (file->size > 0 ? hc_file_read(file, 0, content->data, content->size)
                           : read_to_end(file, hc_min64(limit, HC_LARGEST_TEXT_FILE), content));
}

bool hc_file_read_up_to(const char *path, int64_t limit, hc_buffer *content) {
    hc_file file;
    bool ok = hc_file_open(&file, path, HC_FILE_READ) && hc_file_read_whole(&file, limit, content);
    return hc_file_close(&file) && ok;
}

bool hc_file_read_all(const char *path, hc_buffer *content) {
    return hc_file_read_up_to(path, INT64_MAX, content);
}

static bool check_lines(const char *path, const char *text) {
    for (int64_t number = 1; *text; number++) {
        size_t length = strcspn(text, "\n");
        if (length > HC_LONGEST_LINE)
            return hc_fail("%s:%lld: this line is too long: the limit is %d bytes", path,
                           (long long)number, HC_LONGEST_LINE);
        text += length + (text[length] == '\n');
    }
    return true;
}

static bool read_text(const char *path, int64_t limit, hc_buffer *text) {
    static const char utf8_mark[] = "\xEF\xBB\xBF";
    if (!hc_file_read_up_to(path, limit, text))
        return false;
    // Without a mark, UTF-16 shows by a zero in every other byte.
    const char *start = text->data;
    if ((text->size >= 4 && !start[0] != !start[1] && !start[0] == !start[2] &&
         !start[1] == !start[3]) ||
        hc_starts_with(text->data, "\xFF\xFE") || hc_starts_with(text->data, "\xFE\xFF"))
        return hc_fail("%s is UTF-16 text; save it as UTF-8", path);
    if (strlen(text->data) != text->size)
        return hc_fail("%s is not a UTF-8 text file: it holds a zero byte", path);
    if (hc_starts_with(text->data, utf8_mark)) {
        text->size -= strlen(utf8_mark);
        memmove(text->data, text->data + strlen(utf8_mark), text->size + 1);
    }
    // A CR that no LF follows ends a line too, or a comment would hide the rest of the file.
    for (char *cr = strchr(text->data, '\r'); cr; cr = strchr(cr + 1, '\r'))
        if (cr[1] != '\n' && cr[1] != '\r')
            *cr = '\n';
    return check_lines(path, text->data);
}

bool hc_text_read(const char *path, hc_buffer *text) {
    return read_text(path, HC_LARGEST_TEXT_FILE, text);
}

bool hc_settings_read(const char *path, hc_buffer *text) {
    return read_text(path, HC_LARGEST_PARAMS_FILE, text);
}

bool hc_file_write_all(const char *path, const void *bytes, size_t size) {
    hc_file file;
    bool ok = hc_file_open(&file, path, HC_FILE_CREATE) && hc_file_write(&file, 0, bytes, size);
    return hc_file_close(&file) && ok;
}

bool hc_file_unshare(const char *path) {
    if (!hc_has_hard_links(path))
        return true;
    char chunk[1 << 16];
    hc_file old, copy = {0};
    bool ok = hc_file_open(&old, path, HC_FILE_READ) &&
              hc_file_open(&copy, hc_path_format("%s.partial", path).text, HC_FILE_CREATE);
    for (int64_t at = 0; ok && at < old.size; at += (int64_t)sizeof chunk) {
        size_t size = (size_t)hc_min64(sizeof chunk, old.size - at);
        ok = hc_file_read(&old, at, chunk, size) && hc_file_write(&copy, at, chunk, size);
    }
    ok = hc_file_close(&old) && ok;
    return hc_file_close(&copy) && ok && hc_sync(copy.path.text) && hc_move(copy.path.text, path);
}

FILE *hc_file_create_stream(const char *path, bool appends) {
    if (!hc_file_unshare(path))
        return NULL;
    FILE *stream = fopen(path, appends ? "a" : "w");
    if (!stream)
        cannot("create", path);
    return stream;
}

bool hc_stamp_of(const char *path, hc_file_stamp *stamp) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    *stamp = (hc_file_stamp){status.st_size,
                             (int64_t)status.st_mtim.tv_sec * NANOSECONDS + status.st_mtim.tv_nsec,
                             status.st_dev, status.st_ino};
    return S_ISREG(status.st_mode);
}

bool hc_is_same_file(const char *a, const char *b) {
    hc_file_stamp first = {.size = -1}, second = first;
    hc_stamp_of(a, &first);
    hc_stamp_of(b, &second);
    return first.size >= 0 && second.size >= 0 && first.device == second.device &&
           first.inode == second.inode;
}

bool hc_file_set_modified(const hc_file *file, int64_t modified) {
    int64_t fraction = (modified % NANOSECONDS + NANOSECONDS) % NANOSECONDS;
    struct timespec times[] = {{.tv_nsec = UTIME_OMIT},
                               {(modified - fraction) / NANOSECONDS, fraction}};
    return futimens(file->descriptor, times) == 0 || cannot("set the time of", file->path.text);
}

bool hc_free_space(const char *folder, int64_t *bytes) {
    struct statvfs status;
    if (statvfs(folder, &status) != 0)
        return cannot("find the free space in", folder);
    *bytes = hc_product((int64_t)status.f_bavail, (int64_t)status.f_frsize);
    return true;
}

hc_path hc_absolute(const char *path) {
    hc_path name = hc_path_expand(path), here;
    return name.text[0] != '/' && getcwd(here.text, sizeof here.text)
               ? hc_path_join(here.text, name.text)
               : name;
}

bool hc_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool hc_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool hc_is_link(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

bool hc_has_hard_links(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink > 1;
}

bool hc_check_writable(const char *path) {
    return access(path, W_OK) == 0 || cannot("write to", path);
}

bool hc_is_within(const char *path, const char *folder) {
    char *inner = realpath(path, NULL), *outer = realpath(folder, NULL);
    bool within = inner && outer && hc_starts_with(inner, outer) &&
                  (outer[1] == '\0' || inner[strlen(outer)] == '/' || inner[strlen(outer)] == '\0');
    free(inner);
    free(outer);
    return within;
}

bool hc_sync(const char *path) {
    int descriptor = hc_system.open(path, O_RDONLY);
    if (descriptor < 0)
        return cannot("sync", path);
    // EINVAL: this file system has no such thing as syncing a folder.
    bool ok = hc_system.fsync(descriptor) == 0 || errno == EINVAL || cannot("sync", path);
    return (hc_system.close(descriptor) == 0 || cannot("close", path)) && ok;
}

bool hc_move(const char *from, const char *to) {
    if (hc_system.rename(from, to) == 0)
        return true;
    int cause = errno;
    return (cause == ENOENT && !hc_exists(from)) ||
           hc_fail("cannot move %s to %s: %s", from, to, strerror(cause));
}

bool hc_remove(const char *path) {
    return hc_system.remove(path) == 0 || errno == ENOENT || errno == ENOTEMPTY ||
           errno == EEXIST || cannot("remove", path);
}

// A link to a folder is not one: walks must never leave the tree through it.
static bool is_real_folder(const char *path) {
    return hc_is_folder(path) && !hc_is_link(path);
}

bool hc_remove_tree(const char *path) {
    HC_SCOPED(hc_pool) pool = {0};
    hc_list names = {0};
    bool ok = !is_real_folder(path) || hc_folder_list(path, &pool, &names);
    HC_EACH (const char, name, names)
        ok = ok && hc_remove_tree(hc_path_join(path, name).text);
    return ok && hc_remove(path);
}

bool hc_folder_create(const char *path) {
    if (hc_is_folder(path))
        return true;
    hc_path parent = hc_path_parent(path);
    if (strcmp(parent.text, path) != 0 && !hc_folder_create(parent.text))
        return false;
    if (hc_system.mkdir(path, 0777) != 0 && !(errno == EEXIST && hc_is_folder(path)))
        return cannot("create the folder", path);
    return hc_sync(parent.text);
}

static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// readdir gives NULL both at the end and on a failure; only errno tells them apart.
static const struct dirent *next_entry(DIR *folder) {
    errno = 0;
    return readdir(folder);
}

bool hc_folder_list(const char *path, hc_pool *pool, hc_list *names) {
    DIR *folder = opendir(path);
    if (!folder)
        return errno == ENOENT || errno == ENOTDIR || cannot("list", path);
    int first = names->count;
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = next_entry(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            ok = hc_list_add_text(pool, names, entry->d_name);
    ok = ok && (errno == 0 || cannot("list", path));
    closedir(folder);
    if (names->count > first)
        qsort(names->items + first, (size_t)(names->count - first), sizeof(void *), by_name);
    return ok;
}

static bool list_below(const char *root, const char *below, hc_pool *pool, hc_list *names) {
    hc_list entries = {0};
    bool ok = hc_folder_list(hc_path_join(root, below).text, pool, &entries);
    HC_EACH (const char, entry, entries) {
        hc_path name = hc_path_join(below, entry);
        ok = ok && (is_real_folder(hc_path_join(root, name.text).text)
                        ? list_below(root, name.text, pool, names)
                        : hc_list_add_text(pool, names, name.text));
    }
    return ok;
}

bool hc_folder_list_files(const char *path, hc_pool *pool, hc_list *names) {
    return list_below(path, "", pool, names);
}

bool hc_folder_enter(const char *path) {
    return chdir(path) == 0 || cannot("enter the folder", path);
}
