/* Built from libyaml's events, so that limits apply before memory is taken. */
#include "settings/document.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "base/memory.h"

enum {
    MAX_NESTING = 32,
    MAX_KEYS = 1000,
    MAX_ANCHORS = 10000,
    MAX_NODES = 10000000 /* with each alias counted as what it stands for */
};

typedef struct Anchor {
    char *name;
    Node node;
    size_t weight; /* in nodes */
} Anchor;

typedef struct Reader {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *file;
    Anchor *anchors;
    size_t anchor_count, anchor_capacity;
    size_t nodes;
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

static bool count_nodes(Reader *reader, size_t nodes) {
    reader->nodes += nodes;
    return reader->nodes <= MAX_NODES ||
           fail_at(reader->error, place_of(reader, reader->event.start_mark),
                   "a scene can hold at most %d values, aliases expanded; put many spheres in a data file",
                   MAX_NODES);
}

static bool read_alias(Reader *reader, Node *node) {
    const char *name = (const char *)reader->event.data.alias.anchor;
    for (size_t i = reader->anchor_count; i-- > 0;) {
        if (strcmp(reader->anchors[i].name, name) == 0) {
            *node = reader->anchors[i].node;
            node->is_alias = true;
            return count_nodes(reader, reader->anchors[i].weight);
        }
    }
    return fail_at(reader->error, place_of(reader, reader->event.start_mark),
                   "no anchor &%s comes before this; put a value that begins with * in quotes", name);
}

/* Takes over `name`. An anchor is known only once its node has ended, so no node can contain itself. */
static bool add_anchor(Reader *reader, char *name, const Node *node, size_t weight) {
    bool ok =
        (reader->anchor_count < MAX_ANCHORS || fail_at(reader->error, node_place(node, reader->file),
                                                       "a scene can have at most %d anchors", MAX_ANCHORS)) &&
        array_reserve(&reader->anchors, &reader->anchor_capacity, reader->anchor_count + 1, sizeof(Anchor),
                      reader->error);
    if (ok) {
        reader->anchors[reader->anchor_count++] = (Anchor){name, *node, weight};
    } else {
        free(name);
    }
    return ok;
}

static bool check_new_key(Reader *reader, const Node *mapping) {
    const Node *key = &mapping->items[mapping->count - 1];
    Place place = node_place(key, reader->file);
    if (key->kind != NODE_SCALAR) {
        return fail_at(reader->error, place, "a key must be a word");
    }
    if (mapping->count / 2 >= MAX_KEYS) {
        return fail_at(reader->error, place, "a mapping can have at most %d keys", MAX_KEYS);
    }
    for (const Node *earlier = mapping->items; earlier < key; earlier += 2) {
        if (strcmp(earlier->text, key->text) == 0) {
            return fail_at(reader->error, place, "duplicate key '%s'; it is also on line %u", key->text,
                           earlier->line);
        }
    }
    return true;
}

static bool read_node(Reader *reader, Node *node, int depth);

static bool read_items(Reader *reader, Node *node, int depth) {
    if (depth >= MAX_NESTING) {
        return fail_at(reader->error, node_place(node, reader->file), "nested more than %d deep",
                       MAX_NESTING);
    }
    size_t capacity = 0;
    while (next_event(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT || reader->event.type == YAML_MAPPING_END_EVENT) {
            return true;
        }
        if (!array_reserve(&node->items, &capacity, node->count + 1, sizeof(Node), reader->error) ||
            !read_node(reader, &node->items[node->count++], depth + 1) ||
            (node->kind == NODE_MAPPING && node->count % 2 && !check_new_key(reader, node))) {
            break;
        }
    }
    return false;
}

static bool read_scalar(Reader *reader, Node *node) {
    node->text = strdup((const char *)reader->event.data.scalar.value);
    if (!node->text) {
        return fail_memory(reader->error);
    }
    return strlen(node->text) == reader->event.data.scalar.length ||
           fail_at(reader->error, node_place(node, reader->file), "text cannot hold a NUL character");
}

/* From the current event on. Whatever happens, `node` can be freed. */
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
    size_t nodes_before = reader->nodes;
    if (anchor && !name) {
        return fail_memory(reader->error);
    }
    if (!count_nodes(reader, 1) ||
        !(node->kind == NODE_SCALAR ? read_scalar(reader, node) : read_items(reader, node, depth))) {
        free(name);
        return false;
    }
    return !name || add_anchor(reader, name, node, reader->nodes - nodes_before);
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

/* From `input`, or without one from `text`. */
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
    for (size_t i = 0; i < reader.anchor_count; i++) {
        free(reader.anchors[i].name);
    }
    free(reader.anchors);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return ok;
}

bool document_read_file(Node *root, const char *path, orbray_error *error) {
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
