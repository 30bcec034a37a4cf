#include "batch/movie_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.h"

Text movie_picture_path(const char *movie, size_t picture) {
    Text path = {0};
    text_append(&path, "%s.frames/%06zu.png", movie, picture);
    return path;
}

static bool is_own_file(const void *context, const char *name) {
    (void)context;
    size_t digits = strspn(name, "0123456789");
    return (digits >= 6 && strncmp(name + digits, ".png", 4) == 0) || strncmp(name, ".orbray-", 8) == 0;
}

void movie_pictures_remove(const char *movie) {
    Text path = movie_picture_path(movie, 0);
    if (!path.failed) {
        remove_beside(path.chars, is_own_file, NULL);
        *strrchr(path.chars, '/') = '\0';
        rmdir(path.chars);
    }
    text_free(&path);
}

/* A run that ends removes the folder, so the one that was just locked may no longer be the one of that name.
 */
static bool is_still_there(int descriptor, const char *folder) {
    struct stat held;
    struct stat named;
    return fstat(descriptor, &held) == 0 && stat(folder, &named) == 0 && held.st_ino == named.st_ino;
}

/* Some shared file systems have no locks, or keep them to one machine. The run then goes on, since the
 * encoder also checks every picture that it takes. */
bool movie_folder_lock(FolderLock *lock, const char *movie, bool joins, orbray_error *error) {
    Text folder = movie_picture_path(movie, 0);
    bool ok = text_check(&folder, error);
    if (ok) {
        strrchr(folder.chars, '/')[1] = '\0';
    }
    ok = ok && folders_make_for(folder.chars, error);
    int descriptor = ok ? open(folder.chars, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    ok = ok && (descriptor >= 0 || fail_system(error, folder.chars, "cannot open"));
    *lock = (FolderLock){ok, descriptor};
    if (ok && ((flock(descriptor, (joins ? LOCK_EX : LOCK_SH) | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
               !is_still_there(descriptor, folder.chars))) {
        error_set_at(error, (Place){.file = movie},
                     "another run is making this movie; wait for it to end, or choose another name");
        error->status = ORBRAY_ERROR_IO;
        ok = false;
    }
    text_free(&folder);
    return ok;
}

void movie_folder_unlock(FolderLock *lock) {
    if (lock->is_held) {
        flock(lock->descriptor, LOCK_UN); /* A child that the caller has forked shares the descriptor. */
        close(lock->descriptor);
    }
    *lock = (FolderLock){0};
}
