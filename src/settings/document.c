/* Builds the tree from libyaml's events, so that the limits apply before memory is taken. */
#include "settings/document.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <yaml.h>

#include "base/labels.h"
#include "base/memory.h"

enum {
    MAX_NESTING = 32,
    MAX_KEYS = 1000,
    MAX_ANCHORS = 10000,
    MAX_NODES = 2000000, /* libyaml parses these in under a second */
    MAX_BYTES = 64 << 20 /* of the file, and of the text in its nodes */
};

/* The size of a document, for the limits. An alias counts as all that it stands for, because the settings
 * will hold a copy. */
typedef struct Weight {
    size_t nodes, bytes;
} Weight;

typedef struct Anchor {
    Node node;
    Weight weight;
} Anchor;

typedef struct Reader {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *file;
    Labels anchor_names;
    Anchor *anchors; /* the latest of each name */
    size_t anchor_capacity;
    Weight weight;
    orbray_error *error;
} Reader;

static Place place_of(const Reader *reader, yaml_mark_t mark) {
    return reader->file ? (Place){reader->file, (int64_t)mark.line + 1, (int64_t)mark.column + 1}
                        : (Place){0};
}

static bool explain_failure(Reader *reader) {
    const yaml_parser_t *parser = &reader->parser;
    const char *context = parser->context ? parser->context : "";
    if (parser->error == YAML_MEMORY_ERROR) {
        return fail_memory(reader->error);
    }
    if (parser->error == YAML_READER_ERROR) {
        return fail_at(reader->error, (Place){.file = reader->file}, "%s at byte %zu; a scene is UTF-8 text",
                       parser->problem, parser->problem_offset);
    }
    const char *hint = "";
    if (strstr(context, "alias")) {
        hint = "; put a value that begins with * in quotes";
    } else if (parser->buffer.pointer && *parser->buffer.pointer == '\t') {
        hint = "; indent with spaces, not tabs";
    } else if (strstr(context, "flow")) {
        hint = "; check the brackets, and put a colour such as \"#ff0000\" in quotes";
    }
    return fail_at(reader->error, place_of(reader, parser->problem_mark), "%s%s%s%s", parser->problem,
                   *context ? " " : "", context, hint);
}

static bool next_event(Reader *reader) {
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || explain_failure(reader);
}

static bool add_weight(Reader *reader, Weight weight) {
    Place place = place_of(reader, reader->event.start_mark);
    reader->weight.nodes += weight.nodes;
    reader->weight.bytes += weight.bytes;
    if (reader->weight.nodes > MAX_NODES) {
        return fail_at(
            reader->error, place,
            "a scene can hold at most %d values, aliases expanded; put many spheres in a data file",
            MAX_NODES);
    }
    return reader->weight.bytes <= MAX_BYTES ||
           fail_at(reader->error, place, "a scene can hold at most %d MiB of text, aliases expanded",
                   MAX_BYTES >> 20);
}

static bool read_alias(Reader *reader, Node *node) {
    const char *name = (const char *)reader->event.data.alias.anchor;
    uint32_t index;
    if (!reader->anchors || !labels_find(&reader->anchor_names, name, &index)) {
        return fail_at(reader->error, place_of(reader, reader->event.start_mark),
                       "no anchor &%s comes before this; put a value that begins with * in quotes", name);
    }
    *node = reader->anchors[index].node;
    node->is_alias = true;
    return add_weight(reader, reader->anchors[index].weight);
}

/* An anchor is known only once its node has ended, so no node can contain itself. */
static bool add_anchor(Reader *reader, const char *name, const Node *node, Weight before) {
    uint32_t index;
    if (!labels_intern(&reader->anchor_names, span_of(name), &index, reader->error) ||
        !array_reserve(&reader->anchors, &reader->anchor_capacity, index + 1, sizeof(Anchor),
                       reader->error)) {
        return false;
    }
    reader->anchors[index] =
        (Anchor){*node, {reader->weight.nodes - before.nodes, reader->weight.bytes - before.bytes}};
    return index < MAX_ANCHORS || fail_at(reader->error, node_place(node, reader->file),
                                          "a scene can have at most %d anchors", MAX_ANCHORS);
}

/* Checks the key that was just read. `keys` holds the mapping's earlier keys. */
static bool check_new_key(Reader *reader, const Node *mapping, Labels *keys) {
    const Node *key = &mapping->items[mapping->count - 1];
    Place place = node_place(key, reader->file);
    if (key->kind != NODE_SCALAR) {
        return fail_at(reader->error, place, "a key must be a word");
    }
    if (mapping->count / 2 >= MAX_KEYS) {
        return fail_at(reader->error, place, "a mapping can have at most %d keys", MAX_KEYS);
    }
    uint32_t index;
    return labels_intern(keys, span_of(key->text), &index, reader->error) &&
           (index == mapping->count / 2 ||
            fail_at(reader->error, place, "duplicate key '%s'; it is also on line %u", key->text,
                    mapping->items[2 * (size_t)index].line));
}

static bool read_node(Reader *reader, Node *node, int depth);

static bool read_items(Reader *reader, Node *node, int depth) {
    if (depth >= MAX_NESTING) {
        return fail_at(reader->error, node_place(node, reader->file), "nested more than %d deep",
                       MAX_NESTING);
    }
    size_t capacity = 0;
    Labels keys = {0};
    bool ok = next_event(reader);
    while (ok && reader->event.type != YAML_SEQUENCE_END_EVENT &&
           reader->event.type != YAML_MAPPING_END_EVENT) {
        bool is_key = node->kind == NODE_MAPPING && node->count % 2 == 0;
        ok = array_reserve(&node->items, &capacity, node->count + 1, sizeof(Node), reader->error) &&
             read_node(reader, &node->items[node->count++], depth + 1) &&
             (!is_key || check_new_key(reader, node, &keys)) && next_event(reader);
    }
    labels_free(&keys);
    return ok;
}

static bool read_scalar(Reader *reader, Node *node) {
    node->text = strdup((const char *)reader->event.data.scalar.value);
    if (!node->text) {
        return fail_memory(reader->error);
    }
    return strlen(node->text) == reader->event.data.scalar.length ||
           fail_at(reader->error, node_place(node, reader->file), "text cannot hold a NUL character");
}

/* Reads the node that begins at the current event. `node` can be freed even after a failure. */
static bool read_node(Reader *reader, Node *node, int depth) {
    const yaml_event_t *event = &reader->event;
    *node = (Node){.line = (uint32_t)event->start_mark.line + 1,
                   .column = (uint32_t)event->start_mark.column + 1};
    if (event->type == YAML_ALIAS_EVENT) {
        return read_alias(reader, node);
    }
    const yaml_char_t *anchor = event->data.scalar.anchor;
    if (event->type != YAML_SCALAR_EVENT) {
        node->kind = event->type == YAML_SEQUENCE_START_EVENT ? NODE_LIST : NODE_MAPPING;
        anchor =
            node->kind == NODE_LIST ? event->data.sequence_start.anchor : event->data.mapping_start.anchor;
    }
    char *name = anchor ? strdup((const char *)anchor) : NULL;
    Weight before = reader->weight;
    if (anchor && !name) {
        return fail_memory(reader->error);
    }
    bool is_scalar = node->kind == NODE_SCALAR;
    bool ok = add_weight(reader, (Weight){1, is_scalar ? event->data.scalar.length : 0}) &&
              (is_scalar ? read_scalar(reader, node) : read_items(reader, node, depth)) &&
              (!name || add_anchor(reader, name, node, before));
    free(name);
    return ok;
}

static bool skip_events(Reader *reader, int count) {
    while (count > 0 && next_event(reader)) {
        count--;
    }
    return count == 0;
}

static bool read_stream(Reader *reader, Node *root) {
    if (!skip_events(reader, 2)) {
        return false;
    }
    if (reader->event.type == YAML_STREAM_END_EVENT) {
        return fail_at(reader->error, ((Place){reader->file, 1, 1}), "the file is empty");
    }
    if (!next_event(reader) || !read_node(reader, root, 0) || !skip_events(reader, 2)) {
        return false;
    }
    return reader->event.type == YAML_STREAM_END_EVENT ||
           fail_at(reader->error, place_of(reader, reader->event.start_mark),
                   "a second YAML document; keep to one");
}

/* Reads from `input` or, if that is NULL, from `text`. */
static bool read_document(Node *root, const char *file, FILE *input, const char *text, orbray_error *error) {
    Reader reader = {.file = file, .error = error};
    *root = (Node){0};
    if (!yaml_parser_initialize(&reader.parser)) {
        return fail_memory(error);
    }
    if (input) {
        yaml_parser_set_input_file(&reader.parser, input);
    } else {
        yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));
    }
    bool ok = read_stream(&reader, root);
    if (!ok) {
        document_free(root);
    }
    labels_free(&reader.anchor_names);
    free(reader.anchors);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return ok;
}

bool document_read_file(Node *root, const char *path, orbray_error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > MAX_BYTES) {
        return fail_at(error, (Place){.file = path},
                       "a YAML file can have at most %d MiB; put many spheres in a data file",
                       MAX_BYTES >> 20);
    }
    FILE *input = fopen(path, "rbe");
    if (!input) {
        return fail_system(error, path, "cannot open");
    }
    bool ok = read_document(root, path, input, "", error);
    if (!ok && ferror(input)) {
        error_set_system(error, path, "cannot read");
    }
    fclose(input);
    return ok;
}

bool document_read_text(Node *root, const char *text, orbray_error *error) {
    return read_document(root, NULL, NULL, text, error);
}

void document_free(Node *root) {
    if (!root->is_alias) {
        for (size_t i = 0; i < root->count; i++) {
            document_free(&root->items[i]);
        }
        free(root->items);
        free(root->text);
    }
    *root = (Node){0};
}

const Node *node_find(const Node *mapping, const char *key) {
    for (size_t i = 0; mapping->kind == NODE_MAPPING && i < mapping->count; i += 2) {
        if (strcmp(mapping->items[i].text, key) == 0) {
            return &mapping->items[i + 1];
        }
    }
    return NULL;
}
