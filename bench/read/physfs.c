/* PhysicsFS's turn, with worker.mjs's output: physfs <archive> <file of names> [check] */
#include <physfs.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static void fail(const char *what) {
  fprintf(stderr, "%s: %s\n", what, PHYSFS_getErrorByCode(PHYSFS_getLastErrorCode()));
  exit(1);
}

static uint32_t crc32(uint32_t crc, const unsigned char *bytes, size_t length) {
  crc = ~crc;
  while (length--) {
    crc ^= *bytes++;
    for (int bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ (0xedb88320u & -(crc & 1));
  }
  return ~crc;
}

int main(int count, char **arguments) {
  FILE *names = count < 3 ? NULL : fopen(arguments[2], "r");
  if (!names || !PHYSFS_init(arguments[0])) fail("start");

  double start = now();
  if (!PHYSFS_mount(arguments[1], NULL, 1)) fail(arguments[1]);
  double mounted = now();

  char name[4200];
  uint32_t checksum = 0;
  long long total = 0;
  while (fgets(name, sizeof name, names)) {
    name[strcspn(name, "\n")] = 0;
    PHYSFS_File *file = PHYSFS_openRead(name);
    if (!file) fail(name);
    PHYSFS_sint64 length = PHYSFS_fileLength(file);
    unsigned char *bytes = malloc(length + 1);
    if (PHYSFS_readBytes(file, bytes, length) != length) fail(name);
    if (count > 3) checksum = crc32(checksum, bytes, length);
    total += length;
    free(bytes);
    PHYSFS_close(file);
  }
  printf("{\"mount\":%f,\"read\":%f,\"bytes\":%lld,\"checksum\":%u}\n", mounted - start, now() - mounted, total, checksum);
  return 0;
}
