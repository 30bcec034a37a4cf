#include "image/passes.h"

#include <string.h>

#include "kernel/guide.h"

const PassInfo PASSES[PASS_COUNT] = {
    {"depth", offsetof(Guide, depth), {"Z"}, 1, false},
    {"normal", offsetof(Guide, normal), {"normal.X", "normal.Y", "normal.Z"}, 3, false},
    {"albedo", offsetof(Guide, albedo), {"albedo.R", "albedo.G", "albedo.B"}, 3, false},
    {"index", offsetof(Guide, index), {"index"}, 1, true},
};

Text pass_path(const char *path, const PassInfo *pass) {
    const char *ending = strrchr(path, '.');
    Text name = {0};
    text_append(&name, "%.*s.%s.npy", (int)(ending ? (size_t)(ending - path) : strlen(path)), path,
                pass->name);
    return name;
}
