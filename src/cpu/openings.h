/* Which nodes of a binary tree become wide nodes, and which are opened to fill them. The choice is the best
 * by the surface area heuristic, and is found by dynamic programming (Ylitie, Karras and Laine 2017,
 * "Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs"). Opening the largest child until
 * a node is full would leave the nodes above the leaves half empty. */
#ifndef ORBRAY_CPU_OPENINGS_H
#define ORBRAY_CPU_OPENINGS_H

#include "cpu/wide_tree.h"

/* For each number of lanes that a binary node may be given, four bits say how many of them go to its first
 * child. They are 0 where the node stays shut and takes one lane. */
typedef uint32_t Opening;

/* Returns an array with one for each node, which the caller frees; or NULL. */
Opening *openings_choose(const BinaryTree *tree, int threads, orbray_error *error);

/* Lists the binary nodes that are the children of a wide node, and returns their number. */
int openings_children(const BinaryTree *tree, const Opening *openings, uint32_t parent,
                      uint32_t children[WIDTH]);

#endif
