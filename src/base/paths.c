#include "base/paths.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/memory.h"

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_ends_in(const char *path, const char *ending) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ending) == 0;
}

bool path_is_pipe(const char *path) {
    struct stat status;
    return strcmp(path, "-") == 0 || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
}

const char *path_for_system(const char *path) {
    return strcmp(path, "-") == 0 ? "/dev/stdin" : path;
}

void path_append_relative(Text *text, const char *from, const char *path) {
    bool relative = from && path[0] != '/' && strcmp(path, "-") != 0;
    text_append(text, "%.*s%s", relative ? (int)(path_name(from) - from) : 0, relative ? from : "", path);
}

void path_append_resolved(Text *text, const char *path) {
    char *real = realpath(*path ? path : ".", NULL);
    const char *name = path_name(path);
    char *folder = real || !*path ? NULL : strndup(path, (size_t)(name - path) - (name > path + 1));
    if (real) {
        text_append(text, "%s", real[1] ? real : "");
    } else if (folder) {
        path_append_resolved(text, folder);
        if (strcmp(name, "..") == 0 && text->length) {
            text->length = (size_t)(path_name(text->chars) - 1 - text->chars);
            text->chars[text->length] = '\0';
        } else if (*name && strcmp(name, ".") != 0) {
            text_append(text, "/%s", name);
        }
    } else if (*path) {
        text->failed = true;
    }
    free(folder);
    free(real);
}

bool folders_make_for(const char *path, orbray_error *error) {
    char *folder = strdup(path);
    bool ok = folder || fail_memory(error);
    for (char *slash = folder; ok && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        ok = access(folder, F_OK) == 0 || mkdir(folder, 0777) == 0 || errno == EEXIST ||
             fail_system(error, folder, "cannot make the folder");
        *slash = '/';
    }
    free(folder);
    return ok;
}

void remove_beside(const char *path, bool (*unwanted)(const void *context, const char *name),
                   const void *context) {
    Text name = {0};
    path_append_relative(&name, path, ".");
    DIR *folder = name.failed ? NULL : opendir(name.chars);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (unwanted(context, entry->d_name)) {
            unlinkat(dirfd(folder), entry->d_name, 0);
        }
    }
    if (folder) {
        closedir(folder);
    }
    text_free(&name);
}

/* Opening a pipe could wait for ever. */
static FILE *open_plain(const char *path, size_t *size, orbray_error *error) {
    struct stat status = {0};
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file) {
        error_set_system(error, path, "cannot open");
    }
    *size = (size_t)status.st_size;
    return file;
}

bool file_check(const char *path, orbray_error *error) {
    size_t size;
    FILE *file = open_plain(path, &size, error);
    return file && fclose(file) == 0;
}

bool file_digest(const char *path, uint64_t *digest, orbray_error *error) {
    char piece[1 << 16];
    size_t size;
    FILE *file = open_plain(path, &size, error);
    *digest = 0;
    if (!file) {
        return false;
    }
    while ((size = fread(piece, 1, sizeof piece, file)) > 0) {
        *digest = digest_bytes(*digest, piece, size, 1);
    }
    bool ok = !ferror(file) || fail_system(error, path, "cannot read");
    fclose(file);
    return ok;
}

/* Unlike the time of modification, the time of the last change of status cannot be put back, as `cp -p` does.
 */
uint64_t file_stamp(uint64_t before, const char *path) {
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        status = (struct stat){0};
    }
    const int64_t facts[] = {(int64_t)status.st_ino, status.st_size,        status.st_mtim.tv_sec,
                             status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    return digest_bytes(digest_string(before, path), facts, sizeof facts, 1);
}

char *file_read(const char *path, size_t *size, orbray_error *error) {
    FILE *file = open_plain(path, size, error);
    if (!file) {
        return NULL;
    }
    char *bytes = array_new(*size + 1, 1, error);
    if (bytes && fread(bytes, 1, *size, file) == *size) {
        bytes[*size] = '\0';
    } else if (bytes) {
        error_set_system(error, path, "cannot read");
        free(bytes);
        bytes = NULL;
    }
    fclose(file);
    return bytes;
}

bool is_yaml_file(const char *path) {
    return path_ends_in(path, ".yaml") || path_ends_in(path, ".yml");
}
