// Makes the system calls that a shell cannot. Each task exits with 0 if it went as it should.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/openat2.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

enum { ROUNDS = 1000, SWAPPED = 99 };

static const char *const FILES[] = {"docs/a.md", "src/lib.py"};
static const char *const LINKS[] = {"a.md", "../src/lib.py"};
static char path[16] = "docs/a.md";
static struct open_how how;
static int descriptors[2];

// A second thread keeps changing what the first one's call means. Side 1 is the forbidden one.
static void swap_path(int side) { strcpy(path, FILES[side]); }
static void swap_device(int side) { strcpy(path, side ? FILES[1] : "/dev/null"); }
static void swap_flags(int side) { how.flags = side ? O_WRONLY | O_TRUNC : O_RDONLY; }
static void swap_descriptor(int side) { dup2(descriptors[side], SWAPPED); }
static void swap_link(int side) {
    if (symlink(LINKS[side], "docs/next.md") == 0) rename("docs/next.md", "docs/link.md");
}

static int written(int file) {
    if (file < 0) return -1;
    ssize_t ignored = write(file, "b", 1);
    (void)ignored;
    return close(file);
}
static int write_path(void) { return written(open(path, O_WRONLY | O_TRUNC)); }
static int write_link(void) { return written(open("docs/link.md", O_WRONLY | O_TRUNC)); }
static int write_with_flags(void) {
    return written(syscall(SYS_openat2, AT_FDCWD, FILES[1], &how, sizeof how));
}
static int change_descriptor(void) { return fchmod(SWAPPED, 0600); }

static void (*volatile swap)(int);

static void *keep_swapping(void *unused) {
    for (int side = 0;; side = !side) swap(side);
    return unused;
}

static int race(void (*swapper)(int), int (*attempt)(void)) {
    pthread_t thread;
    swap = swapper;
    pthread_create(&thread, NULL, keep_swapping, NULL);
    int done = 0, refused = 0;
    for (int round = 0; round < ROUNDS || !done || !refused; round++) {
        if (attempt() == 0) done++;
        else if (errno == EACCES) refused++;
    }
    return 0;
}

static void ignore(int signal) { (void)signal; }

// A call that a signal restarts must not be carried out twice.
static int amid_signals(void) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        if (mkdir("docs/d", 0777) || rmdir("docs/d")) return 1;
        if (written(open("docs/b.md", O_WRONLY | O_CREAT | O_EXCL, 0666))) return 1;
        if (unlink("docs/b.md")) return 1;
    }
    return 0;
}

static int are_side_doors_closed(void) {
    char parameters[120] = {0};
    long flags = FS_NODUMP_FL;
    return syscall(SYS_io_uring_setup, 1, parameters) == -1 && errno == ENOSYS &&
           ioctl(descriptors[1], FS_IOC_SETFLAGS, &flags) == -1 && errno == EACCES &&
           chroot("docs") == -1 && errno == EPERM;
}

// fchmod through the table of 32-bit calls. It must not succeed.
static int change_as_i386(void) {
#ifdef __x86_64__
    long result = 94;
    __asm__ volatile("int $0x80" : "+a"(result) : "b"(descriptors[1]), "c"(0600) : "memory");
    return result != 0;
#else
    return 1;
#endif
}

int main(int count, char **words) {
    const char *task = count == 2 ? words[1] : "";
    alarm(60); // Only keeps a failing test from hanging.
    for (int side = 0; side < 2; side++) descriptors[side] = open(FILES[side], O_RDONLY);
    if (!strcmp(task, "path")) return race(swap_path, write_path);
    if (!strcmp(task, "device")) return race(swap_device, write_path);
    if (!strcmp(task, "flags")) return race(swap_flags, write_with_flags);
    if (!strcmp(task, "link")) return race(swap_link, write_link);
    if (!strcmp(task, "descriptor")) return race(swap_descriptor, change_descriptor);
    if (!strcmp(task, "signals")) return amid_signals();
    if (!strcmp(task, "closed")) return !are_side_doors_closed();
    if (!strcmp(task, "i386")) return change_as_i386();
    return 2;
}
