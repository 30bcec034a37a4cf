/* The top of the tree is split level by level, a thread to each span. Spans that are small enough then grow
 * into whole branches on their own, and the branches are joined in a fixed order. */
#include "backend/binary_tree.h"

#include <stdlib.h>

#include "backend/split.h"
#include "base/memory.h"
#include "base/threads.h"

/* A branch's spheres fit a core's second-level cache. */
enum { BRANCH_SPHERES = 1 << 14 };

typedef struct Job {
    Span span;
    Span halves[2];     /* of a large span */
    BinaryNode *branch; /* of a small one, its root first; NULL if memory ran out */
    size_t branch_size;
    size_t branch_at; /* where the nodes below its root go in the tree */
} Job;

typedef struct Builder {
    BinaryTree *tree;
    TreeCosts costs;
    Job *jobs; /* job i makes node i */
    size_t job_count, job_capacity;
    size_t level_begin;
} Builder;

static bool is_branch(const Job *job) {
    return job->span.end - job->span.begin <= BRANCH_SPHERES;
}

static BinaryNode node_of(const Span *span, uint32_t first, uint32_t count) {
    Box box = span->bounds;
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

static void run_jobs(void *context, size_t begin, size_t end) {
    Builder *builder = context;
    for (size_t i = begin; i < end; i++) {
        Job *job = &builder->jobs[builder->level_begin + i];
        if (is_branch(job)) {
            grow_branch(builder, job);
        } else {
            span_split(builder->tree, builder->costs, &job->span, job->halves);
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

static bool run_levels(Builder *builder, int threads, orbray_error *error) {
    while (builder->level_begin < builder->job_count) {
        size_t level_end = builder->job_count;
        parallel_for(threads, level_end - builder->level_begin, 1, run_jobs, builder);
        for (; builder->level_begin < level_end; builder->level_begin++) {
            Job job = builder->jobs[builder->level_begin];
            if (is_branch(&job) && !job.branch) {
                return fail_memory(error);
            }
            builder->jobs[builder->level_begin].branch_at = builder->job_count;
            if (!is_branch(&job) &&
                !(add_job(builder, job.halves[0], error) && add_job(builder, job.halves[1], error))) {
                return false;
            }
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

static bool join_branches(Builder *builder, int threads, orbray_error *error) {
    BinaryTree *tree = builder->tree;
    tree->node_count = builder->job_count;
    for (size_t i = 0; i < builder->job_count; i++) {
        Job *job = &builder->jobs[i];
        if (is_branch(job)) {
            job->branch_at = tree->node_count;
            tree->node_count += job->branch_size - 1;
        }
    }
    tree->nodes = array_new(tree->node_count, sizeof *tree->nodes, error);
    if (tree->nodes) {
        parallel_for(threads, builder->job_count, 4, place_jobs, builder);
    }
    return tree->nodes != NULL;
}

bool binary_tree_build(BinaryTree *tree, const Sphere *spheres, size_t count, TreeCosts costs, int threads,
                       orbray_error *error) {
    *tree = (BinaryTree){.spheres = array_new(count, sizeof(Sphere), error),
                         .indices = array_new(count, sizeof(uint32_t), error)};
    Builder builder = {.tree = tree, .costs = costs};
    bool ok = tree->spheres && tree->indices;
    for (size_t i = 0; ok && i < count; i++) {
        tree->spheres[tree->sphere_count] = spheres[i];
        tree->indices[tree->sphere_count] = (uint32_t)i;
        tree->sphere_count += spheres[i].radius > 0.0f;
    }
    if (ok && tree->sphere_count > 0) {
        Span all = {.end = (uint32_t)tree->sphere_count};
        span_measure(tree, &all);
        ok = add_job(&builder, all, error) && run_levels(&builder, threads, error) &&
             join_branches(&builder, threads, error);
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
    free(tree->spheres);
    free(tree->indices);
    *tree = (BinaryTree){0};
}
