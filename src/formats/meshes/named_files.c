#include "formats/meshes/named_files.h"

#include <sys/stat.h>

#include "base/paths.h"

Span without_quotes(Span name) {
    bool is_quoted = span_length(name) > 1 && *name.begin == '"' && name.end[-1] == '"';
    return is_quoted ? (Span){name.begin + 1, name.end - 1} : name;
}

bool named_file_find(Text *path, Span name, const char *from) {
    Text given = {0};
    text_append(&given, "%s%.*s", span_is(name, "-") ? "./" : "", (int)span_length(name), name.begin);
    for (size_t i = 0; i < given.length; i++) {
        given.chars[i] = (char)(given.chars[i] == '\\' ? '/' : given.chars[i]);
    }
    path_append_relative(path, from, text_chars(&given));
    path->failed |= given.failed;
    text_free(&given);
    struct stat status;
    return !path->failed && stat(text_chars(path), &status) == 0 && S_ISREG(status.st_mode);
}

void named_image_find(Text *path, Span name, const char *from) {
    Text beside = {0};
    if (!named_file_find(path, name, from) && !path->failed &&
        named_file_find(&beside, span_of(path_name(text_chars(path))), from)) {
        text_free(path);
        *path = beside;
    } else {
        path->failed |= beside.failed;
        text_free(&beside);
    }
}
