/* A YAML document as a tree of nodes that know their place. Duplicate keys are refused. */
#ifndef ORBRAY_SETTINGS_DOCUMENT_H
#define ORBRAY_SETTINGS_DOCUMENT_H

#include "base/error.h"

typedef enum NodeKind { NODE_SCALAR, NODE_LIST, NODE_MAPPING } NodeKind;

typedef struct Node {
    NodeKind kind;
    bool is_alias; /* it shares the text or items of its anchor */
    uint32_t line, column;
    char *text;
    struct Node *items; /* a mapping's keys and values alternate, and its keys are scalars */
    size_t count;
} Node;

/* `file` is NULL for a value given on its own, which has no place. */
static inline Place node_place(const Node *node, const char *file) {
    return file ? (Place){file, node->line, node->column} : (Place){0};
}

bool document_read_file(Node *root, const char *path, orbray_error *error);
bool document_read_text(Node *root, const char *text, orbray_error *error);

void document_free(Node *root);

/* The value of a mapping's key, or NULL. */
const Node *node_find(const Node *mapping, const char *key);

#endif
