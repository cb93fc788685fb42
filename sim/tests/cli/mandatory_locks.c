/* Preloaded, this makes locks mandatory, as they are on Windows and on SMB shares: reading fails
   where another open file has a write lock, whether on the whole file or on a range. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int is_locked(int descriptor, size_t length) {
    struct flock range = {.l_type = F_RDLCK, .l_whence = SEEK_CUR, .l_len = length};
    if (fcntl(descriptor, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK) return 1;
    /* flock has no query, so it is tried on a copy that is then closed. */
    char path[40];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    int copy = open(path, O_RDONLY);
    int is_refused = flock(copy, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(copy);
    return is_refused;
}

ssize_t read(int descriptor, void *bytes, size_t length) {
    struct stat file;
    int is_regular = fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode);
    if (is_regular && length > 0 && is_locked(descriptor, length)) {
        errno = EACCES;
        return -1;
    }
    return syscall(SYS_read, descriptor, bytes, length);
}
