/* The top of the tree is split level by level, by all threads together. Spans that are small enough then grow
 * into whole branches, a thread to each, and the branches are joined in a fixed order. */
#include "cpu/binary_tree.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "cpu/level.h"

/* A branch has at most this share of the items, so that threads get even loads, unless it is small. */
enum { BRANCH_SHARE = 128, SMALL_BRANCH = 1 << 11, COPIED_PIECE = 1 << 16 };

typedef struct Job {
    Span span;
    BinaryNode *branch; /* of a small span, its root first; NULL if memory ran out */
    size_t branch_size;
    size_t branch_at; /* where the nodes below its root go in the tree */
} Job;

typedef struct Builder {
    BinaryTree *tree;
    TreeCosts costs;
    Job *jobs; /* job i makes node i */
    size_t job_count, job_capacity;
} Builder;

typedef struct Intake {
    BinaryTree *tree;
    ItemSource source;
    Span *pieces; /* the slots that each piece of the source gets */
} Intake;

static uint32_t take_spheres(const void *context, size_t begin, size_t end, BinaryTree *tree, uint32_t slot) {
    const Sphere *spheres = context;
    uint32_t count = 0;
    for (size_t i = begin; i < end; i++) {
        if (tree && spheres[i].radius > 0.0f) {
            memcpy(&tree->centers[slot + count], &spheres[i], sizeof(Sphere));
            tree->indices[slot + count] = (uint32_t)i;
        }
        count += spheres[i].radius > 0.0f;
    }
    return count;
}

ItemSource sphere_items(const Sphere *spheres, size_t count) {
    return (ItemSource){take_spheres, spheres, count, false};
}

static void count_piece(void *context, size_t begin, size_t end) {
    const Intake *intake = context;
    intake->pieces[begin / COPIED_PIECE] =
        (Span){.end = intake->source.take(intake->source.context, begin, end, NULL, 0)};
}

static void copy_piece(void *context, size_t begin, size_t end) {
    const Intake *intake = context;
    Span *piece = &intake->pieces[begin / COPIED_PIECE];
    intake->source.take(intake->source.context, begin, end, intake->tree, piece->begin);
    span_measure(intake->tree, piece);
}

static bool make_slots(BinaryTree *tree, size_t count, bool for_boxes, orbray_error *error) {
    tree->item_count = count;
    tree->centers = array_new(count, sizeof *tree->centers, error);
    tree->reaches = for_boxes ? array_new(count, sizeof *tree->reaches, error) : NULL;
    tree->indices = array_new(count, sizeof *tree->indices, error);
    return tree->centers && tree->indices && (tree->reaches || !for_boxes);
}

/* Copies in the items, and gives the span of them all. */
static bool take_items(BinaryTree *tree, ItemSource source, int threads, Span *all, orbray_error *error) {
    size_t piece_count = (source.count + COPIED_PIECE - 1) / COPIED_PIECE;
    Intake intake = {tree, source, array_new(piece_count, sizeof(Span), error)};
    if (!intake.pieces) {
        return false;
    }
    parallel_for(threads, source.count, COPIED_PIECE, count_piece, &intake);
    for (size_t i = 1; i < piece_count; i++) {
        intake.pieces[i].begin = intake.pieces[i - 1].end;
        intake.pieces[i].end += intake.pieces[i].begin;
    }
    bool ok =
        make_slots(tree, piece_count ? intake.pieces[piece_count - 1].end : 0, source.gives_boxes, error);
    if (ok) {
        parallel_for(threads, source.count, COPIED_PIECE, copy_piece, &intake);
        *all = piece_count ? intake.pieces[0] : (Span){0};
        for (size_t i = 1; i < piece_count; i++) {
            span_join(all, &intake.pieces[i]);
        }
    }
    free(intake.pieces);
    return ok;
}

static bool is_branch(const Builder *builder, const Job *job) {
    size_t count = job->span.end - job->span.begin;
    return count <= SMALL_BRANCH || count <= builder->tree->item_count / BRANCH_SHARE;
}

static BinaryNode node_of(const Span *span, uint32_t first, uint32_t count) {
    Bounds box = span->bounds;
    return (BinaryNode){
        {box.low[0], box.low[1], box.low[2]}, first, {box.high[0], box.high[1], box.high[2]}, count};
}

static void grow_branch(const Builder *builder, Job *job) {
    BinaryNode *nodes = malloc(2 * (size_t)(job->span.end - job->span.begin) * sizeof *nodes);
    if (!nodes) {
        return;
    }
    Span waiting[MAX_TREE_DEPTH + 2] = {job->span};
    waiting[0].node = 0;
    uint32_t size = 1;
    for (int top = 1; top > 0;) {
        Span span = waiting[--top];
        Span halves[2];
        if (span_split(builder->tree, builder->costs, &span, halves)) {
            nodes[span.node] = node_of(&span, size, 0);
            halves[0].node = size++;
            halves[1].node = size++;
            waiting[top++] = halves[1];
            waiting[top++] = halves[0];
        } else {
            nodes[span.node] = node_of(&span, span.begin, span.end - span.begin);
        }
    }
    BinaryNode *trimmed = realloc(nodes, size * sizeof *nodes);
    job->branch = trimmed ? trimmed : nodes;
    job->branch_size = size;
}

static void grow_branches(void *context, size_t begin, size_t end) {
    Builder *builder = context;
    for (Job *job = builder->jobs + begin; job < builder->jobs + end; job++) {
        if (is_branch(builder, job)) {
            grow_branch(builder, job);
        }
    }
}

static bool add_job(Builder *builder, Span span, orbray_error *error) {
    if (!array_reserve(&builder->jobs, &builder->job_capacity, builder->job_count + 1, sizeof(Job), error)) {
        return false;
    }
    builder->jobs[builder->job_count++] = (Job){.span = span};
    return true;
}

/* Splits each job from `begin` on that is no branch, and adds jobs for its halves. */
static bool split_jobs(Builder *builder, size_t begin, int threads, orbray_error *error) {
    Split splits[BRANCH_SHARE];
    size_t count = 0;
    for (Job *job = builder->jobs + begin; job < builder->jobs + builder->job_count; job++) {
        if (!is_branch(builder, job)) {
            job->branch_at = builder->job_count + 2 * count;
            splits[count++].span = job->span;
        }
    }
    bool ok = level_split(builder->tree, builder->costs, splits, count, threads, error);
    for (size_t i = 0; ok && i < count; i++) {
        ok = add_job(builder, splits[i].halves[0], error) && add_job(builder, splits[i].halves[1], error);
    }
    return ok;
}

static bool split_top(Builder *builder, int threads, orbray_error *error) {
    for (size_t begin = 0, end; begin < builder->job_count; begin = end) {
        end = builder->job_count;
        if (!split_jobs(builder, begin, threads, error)) {
            return false;
        }
    }
    return true;
}

static void place_jobs(void *context, size_t begin, size_t end) {
    Builder *builder = context;
    BinaryNode *nodes = builder->tree->nodes;
    for (size_t i = begin; i < end; i++) {
        Job *job = &builder->jobs[i];
        nodes[i] = node_of(&job->span, (uint32_t)job->branch_at, 0);
        for (size_t k = 0; k < job->branch_size; k++) {
            BinaryNode node = job->branch[k];
            node.first += node.count ? 0 : (uint32_t)job->branch_at - 1;
            nodes[k ? job->branch_at + k - 1 : i] = node;
        }
        free(job->branch);
        job->branch = NULL;
    }
}

static bool add_branches(Builder *builder, int threads, orbray_error *error) {
    BinaryTree *tree = builder->tree;
    parallel_for(threads, builder->job_count, 1, grow_branches, builder);
    tree->node_count = builder->job_count;
    for (size_t i = 0; i < builder->job_count; i++) {
        Job *job = &builder->jobs[i];
        if (is_branch(builder, job)) {
            if (!job->branch) {
                return fail_memory(error);
            }
            job->branch_at = tree->node_count;
            tree->node_count += job->branch_size - 1;
        }
    }
    tree->nodes = array_new(tree->node_count, sizeof *tree->nodes, error);
    if (tree->nodes) {
        /* Copying a small tree takes less time than starting a thread. */
        parallel_for(tree->node_count < COPIED_PIECE ? 1 : threads, builder->job_count, 4, place_jobs,
                     builder);
    }
    return tree->nodes != NULL;
}

bool binary_tree_build(BinaryTree *tree, ItemSource source, TreeCosts costs, int threads,
                       orbray_error *error) {
    *tree = (BinaryTree){0};
    Builder builder = {.tree = tree, .costs = costs};
    Span all;
    bool ok = take_items(tree, source, threads, &all, error);
    if (ok && tree->item_count > 0) {
        ok = add_job(&builder, all, error) && split_top(&builder, threads, error) &&
             add_branches(&builder, threads, error);
    }
    for (size_t i = 0; i < builder.job_count; i++) {
        free(builder.jobs[i].branch);
    }
    free(builder.jobs);
    if (!ok) {
        binary_tree_free(tree);
    }
    return ok;
}

void binary_tree_free(BinaryTree *tree) {
    free(tree->nodes);
    free(tree->centers);
    free(tree->reaches);
    free(tree->indices);
    *tree = (BinaryTree){0};
}
