/* Drops a file, or every file of a folder, from the page cache: evict <path>. Names and inodes stay cached. */
#define _XOPEN_SOURCE 700
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

static int evict(const char *path, const struct stat *stats, int type, struct FTW *place) {
  if (type != FTW_F) return 0;
  int file = open(path, O_RDONLY);
  int failed = file < 0 || posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) != 0;
  if (failed) fprintf(stderr, "Cannot evict %s\n", path);
  close(file);
  return failed;
}

int main(int count, char **arguments) {
  /* Pages that are still to be written would stay. */
  sync();
  return count != 2 || nftw(arguments[1], evict, 32, 0) != 0;
}
