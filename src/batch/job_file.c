#include "batch/job_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/lines.h"
#include "base/memory.h"
#include "base/paths.h"
#include "batch/output_name.h"
#include "settings/layers.h"
#include "settings/table.h"

enum { JOB_FILE_VERSION = 1 };

typedef struct Reading {
    const char *path;
    orbray_error *error;
    size_t *tally; /* if set, jobs are only counted, so that too many are refused before any is made */
} Reading;

#define refuse(reading, node, ...) fail_at((reading)->error, node_place(node, (reading)->path), __VA_ARGS__)

#define MERGE_KEY "<<"

static bool is_empty(const Node *node) {
    return node->kind == NODE_SCALAR && !node->text[0];
}

/* Like node_find, but it also looks in the mappings that are merged into this one. */
static const Node *find(const Node *mapping, const char *key) {
    const Node *value = NULL;
    for (; mapping && !value; mapping = node_find(mapping, MERGE_KEY)) {
        value = node_find(mapping, key);
    }
    return value;
}

/* Finds a `set` or a `sweep`. One whose lines have all been commented out counts as absent. */
static const Node *find_group(const Node *mapping, const char *key) {
    const Node *group = find(mapping, key);
    return group && is_empty(group) ? NULL : group;
}

/* Fails unless the node is a mapping whose keys are all among `keys`, a list that ends with NULL. Without a
 * list, any key is allowed. */
static bool check_mapping(const Reading *reading, const Node *node, const char *name,
                          const char *const *keys) {
    if (node->kind != NODE_MAPPING) {
        return refuse(reading, node, "%s must be a mapping", name);
    }
    const Node *merged = node_find(node, MERGE_KEY);
    if (merged && !check_mapping(reading, merged, "what " MERGE_KEY " merges", keys)) {
        return false;
    }
    for (size_t i = 0; keys && i < node->count; i += 2) {
        const Node *key = &node->items[i];
        Text known = {0};
        const char *const *word = keys;
        for (; *word && strcmp(*word, key->text) != 0; word++) {
            text_append_item(&known, *word);
        }
        bool ok = *word || key + 1 == merged ||
                  refuse(reading, key, "unknown key '%.60s'; the keys here are %s, and settings go under set",
                         key->text, text_chars(&known));
        text_free(&known);
        if (!ok) {
            return false;
        }
    }
    return true;
}

/* A swept key has a list of values, or a mapping from labels to values. */
static size_t choice_count(const Node *choices) {
    return choices->kind == NODE_MAPPING ? choices->count / 2 : choices->count;
}

static const Node *choice_at(const Node *choices, size_t index, bool wants_label) {
    return &choices->items[choices->kind == NODE_MAPPING ? 2 * index + !wants_label : index];
}

static bool is_input_key(const Node *key) {
    return strcmp(key->text, "input") == 0;
}

/* The value, or the label, that a combination gives to one key of the sweep. */
static const Node *chosen(const Node *sweep, const Node *key, size_t combination, bool wants_label) {
    for (const Node *later = key + 2; later < sweep->items + sweep->count; later += 2) {
        combination /= is_input_key(later) ? 1 : choice_count(later + 1);
    }
    return choice_at(key + 1, combination % choice_count(key + 1), wants_label);
}

/* Appends a label to a file's name. Slashes are replaced, stars dropped and percent signs escaped, so it
 * cannot name a folder or ask for a frame number. */
static void append_label(Text *text, Span label) {
    for (const char *at = label.begin; at < label.end; at++) {
        if (*at != '*') {
            text_append(text, *at == '%' ? "%%%c" : "%c", *at == '/' ? '_' : *at);
        }
    }
}

/* A file's name without its folder and its ending. A compressed file has two endings. */
static Span stem_of(const char *path) {
    Span stem = span_of(path_name(path));
    for (int endings = path_ends_in(path, ".gz") || path_ends_in(path, ".zst") ? 2 : 1; endings > 0;
         endings--) {
        const char *dot = memrchr(stem.begin, '.', span_length(stem));
        stem.end = dot && dot > stem.begin ? dot : stem.end;
    }
    return stem;
}

/* What {input} stands for: the label of the input, or else the stem of its first file, with the folders that
 * a swept pattern matched. */
static Span input_name(const Job *job, const Node *sweep) {
    const Node *inputs = sweep ? node_find(sweep, "input") : NULL;
    if (inputs && inputs->kind == NODE_MAPPING) {
        return span_of(job->input[-1].text);
    }
    const char *given = (job->input->kind == NODE_LIST ? job->input->items : job->input)->text;
    Span name = stem_of(job->match ? job->match : given);
    for (const char *at = job->match ? strchr(given, '*') : NULL;
         at && (at = strchr(at + 1, '/')) && name.begin > job->match;) {
        const char *slash = memrchr(job->match, '/', (size_t)(name.begin - 1 - job->match));
        name.begin = slash ? slash + 1 : job->match;
    }
    return name;
}

static bool append_field(const Reading *reading, const Job *job, Span field, const Node *output, Text *text) {
    const Node *sweep = find_group(job->entry, "sweep");
    if (span_is(field, "input")) {
        append_label(text, input_name(job, sweep));
        return true;
    }
    for (size_t i = 0; sweep && i < sweep->count; i += 2) {
        if (!span_is(field, sweep->items[i].text)) {
            continue;
        }
        const Node *label = chosen(sweep, &sweep->items[i], job->combination, true);
        for (size_t k = 0; k < (label->kind == NODE_LIST ? label->count : 1); k++) {
            const Node *part = label->kind == NODE_LIST ? &label->items[k] : label;
            if (part->kind != NODE_SCALAR) {
                return refuse(reading, label,
                              "this value cannot be part of a name; sweep a mapping of labels to values");
            }
            text_append(text, "%s", k ? "," : "");
            append_label(text, span_of(part->text));
        }
        return true;
    }
    return refuse(reading, output, "the output names %s, which is neither input nor a key of the sweep",
                  span_quote(field).chars);
}

static bool add_job(const Reading *reading, orbray_batch *batch, Job job) {
    const Node *output = find(job.entry, "output");
    Text name = {0};
    for (const char *at = reading->path; output->text[0] != '/' && at < path_name(reading->path); at++) {
        text_append(&name, *at == '%' ? "%%%c" : "%c", *at);
    }
    bool ok = true;
    for (const char *at = output->text; ok && *at; at++) {
        const char *end = *at == '{' ? strchr(at, '}') : NULL;
        if (end) {
            ok = append_field(reading, &job, (Span){at + 1, end}, output, &name);
            at = end;
        } else {
            text_append(&name, "%c", *at);
        }
    }
    const char *match = job.match;
    job.output = name.chars;
    job.match = match ? strdup(match) : NULL;
    return batch_append(batch, job, reading->error) && ok &&
           ((!name.failed && (job.match || !match)) || fail_memory(reading->error));
}

static bool is_name(const Node *node) {
    return node->kind == NODE_SCALAR && !is_empty(node);
}

/* In a sweep, a pattern makes a job for each file that it matches. Elsewhere those files are the frames of
 * one job. */
static bool add_input(const Reading *reading, orbray_batch *batch, Job job, bool is_swept,
                      size_t combinations) {
    const Node *input = job.input;
    bool ok = is_name(input) || (input->kind == NODE_LIST && input->count > 0);
    for (size_t i = 0; ok && i < input->count; i++) {
        ok = is_name(&input->items[i]);
    }
    if (!ok) {
        return refuse(reading, input,
                      "an input must be a file's name, or a list of those that are its frames");
    }
    Series matches = {0};
    if (is_swept && is_name(input)) {
        Text pattern = {0};
        path_append_relative(&pattern, reading->path, input->text);
        ok = text_check(&pattern, reading->error) &&
             series_add_matches(&matches, pattern.chars, reading->error);
        text_free(&pattern);
    }
    size_t inputs = matches.count ? matches.count : 1;
    if (ok && reading->tally) {
        *reading->tally += inputs * combinations;
        ok = *reading->tally <= MAX_JOBS ||
             fail_at(reading->error, job.place, "a batch can have at most %d jobs", MAX_JOBS);
    }
    for (size_t i = 0; ok && !reading->tally && i < inputs; i++) {
        job.match = matches.count ? matches.paths[i] : NULL;
        for (job.combination = 0; ok && job.combination < combinations; job.combination++) {
            ok = add_job(reading, batch, job);
        }
    }
    series_free(&matches);
    return ok;
}

static bool count_combinations(const Reading *reading, const Node *sweep, size_t *count) {
    *count = 1;
    for (size_t i = 0; sweep && i < sweep->count; i += 2) {
        const Node *choices = &sweep->items[i + 1];
        if (strcmp(sweep->items[i].text, MERGE_KEY) == 0 || node_find(choices, MERGE_KEY)) {
            return refuse(reading, &sweep->items[i],
                          "a sweep cannot merge with " MERGE_KEY "; write its keys out");
        }
        if (choice_count(choices) == 0) {
            return refuse(reading, choices, "a sweep of %.60s must be a list of values",
                          sweep->items[i].text);
        }
        *count *= is_input_key(&sweep->items[i]) ? 1 : choice_count(choices);
        if (*count > MAX_JOBS) {
            return refuse(reading, sweep, "a batch can have at most %d jobs", MAX_JOBS);
        }
    }
    return true;
}

/* The jobs are ordered by input, so that each input is read once. */
static bool add_entry(const Reading *reading, orbray_batch *batch, const Node *entry) {
    const Node *set = find_group(entry, "set");
    const Node *sweep = find_group(entry, "sweep");
    const Node *output = find(entry, "output");
    size_t combinations;
    if (!check_mapping(reading, entry, "a job",
                       (const char *const[]){"input", "output", "set", "sweep", NULL}) ||
        (set && !check_mapping(reading, set, "set", NULL)) ||
        (sweep && !check_mapping(reading, sweep, "sweep", NULL)) ||
        !count_combinations(reading, sweep, &combinations)) {
        return false;
    }
    const Node *inputs = sweep ? node_find(sweep, "input") : NULL;
    Job job = {.place = node_place(entry, reading->path), .entry = entry, .input = find(entry, "input")};
    if (!inputs == !job.input) {
        return refuse(reading, entry, "a job needs an input, either of its own or in its sweep");
    }
    if (!output || !is_name(output)) {
        return refuse(reading, output ? output : entry,
                      "a job needs the name of an output; one that begins with { goes in quotes");
    }
    bool ok = name_check_start(output->text, node_place(output, reading->path), reading->error);
    for (size_t i = 0; ok && i < (inputs ? choice_count(inputs) : 1); i++) {
        job.input = inputs ? choice_at(inputs, i, false) : job.input;
        ok = add_input(reading, batch, job, inputs != NULL, combinations);
    }
    return ok;
}

static bool list_flags(Series *flags, orbray_error *error) {
    orbray_setting setting;
    bool ok = true;
    for (size_t i = 0; ok && orbray_setting_at(i, &setting, sizeof setting); i++) {
        ok = !setting.flag ||
             (series_add(flags, setting.flag, error) && series_add(flags, setting.flag_key, error));
    }
    return ok;
}

bool job_file_read(orbray_batch *batch, const char *path, orbray_error *error) {
    batch->path = strdup(path);
    if (!(batch->path || fail_memory(error)) || !document_read_file(&batch->root, path, error)) {
        return false;
    }
    const Reading reading = {batch->path, error, NULL};
    const Node *root = &batch->root;
    const Node *version = find(root, "version");
    const Node *set = find_group(root, "set");
    const Node *jobs = find(root, "jobs");
    uint64_t number;
    if (version &&
        !(is_name(version) && span_count(span_of(version->text), &number) && number == JOB_FILE_VERSION)) {
        return refuse(&reading, version, "this orbray reads job files of version %d", JOB_FILE_VERSION);
    }
    bool ok =
        check_mapping(&reading, root, "a job file", (const char *const[]){"version", "set", "jobs", NULL}) &&
        (!set || check_mapping(&reading, set, "set", NULL)) &&
        ((jobs && jobs->kind == NODE_LIST) ||
         refuse(&reading, jobs ? jobs : root, "a job file needs a list of 'jobs'"));
    const Reading counting = {batch->path, error, &(size_t){0}};
    for (size_t i = 0; ok && i < jobs->count; i++) {
        ok = add_entry(&counting, batch, &jobs->items[i]);
    }
    for (size_t i = 0; ok && i < jobs->count; i++) {
        ok = add_entry(&reading, batch, &jobs->items[i]);
    }
    return ok && list_flags(&batch->flags, error);
}

/* A name that is both a flag and a key, such as clip, is the flag where it has one plain value. */
static bool apply(const orbray_batch *batch, const Node *key, const Node *value, Settings *settings,
                  orbray_error *error) {
    const Series *flags = &batch->flags;
    size_t i = value->kind == NODE_SCALAR || !row_named(&SCENE_TABLE, key->text) ? 0 : flags->count;
    while (i < flags->count && strcmp(flags->paths[i], key->text) != 0) {
        i += 2;
    }
    return settings_set_node(settings, i < flags->count ? flags->paths[i + 1] : key->text, value, batch->path,
                             error);
}

/* Applies `part`, which is the set itself or a mapping that is merged into it. A merged key counts only if
 * the set does not have it too. */
static bool apply_set(const orbray_batch *batch, const Node *set, const Node *part, Settings *settings,
                      orbray_error *error) {
    const Node *merged = part ? node_find(part, MERGE_KEY) : NULL;
    bool ok = !merged || apply_set(batch, set, merged, settings, error);
    for (size_t i = 0; ok && part && i < part->count; i += 2) {
        const Node *key = &part->items[i];
        ok = key + 1 == merged || key + 1 != find(set, key->text) ||
             apply(batch, key, key + 1, settings, error);
    }
    return ok;
}

/* A layer that `add` or `show` begins takes the flags after it, up to the end of its `set` or `sweep`. */
static bool apply_changes(const orbray_batch *batch, const Job *job, Settings *settings,
                          orbray_error *error) {
    const Node *sets[] = {find_group(&batch->root, "set"), find_group(job->entry, "set")};
    const Node *sweep = find_group(job->entry, "sweep");
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(sets); i++) {
        ok = apply_set(batch, sets[i], sets[i], settings, error);
        layer_end(settings);
    }
    for (size_t i = 0; ok && sweep && i < sweep->count; i += 2) {
        const Node *key = &sweep->items[i];
        ok = is_input_key(key) ||
             apply(batch, key, chosen(sweep, key, job->combination, false), settings, error);
    }
    layer_end(settings);
    for (size_t i = 0; ok && i < batch->changes.count; i += 2) {
        ok = settings_set(settings, batch->changes.paths[i], batch->changes.paths[i + 1], error);
    }
    return ok;
}

const orbray_scene *job_scene(const orbray_batch *batch, const Job *job, orbray_scene **own,
                              orbray_error *error) {
    *own = NULL;
    if (job->scene) {
        return job->scene;
    }
    Series inputs = {0};
    bool is_list = job->input->kind == NODE_LIST;
    bool ok = true;
    for (size_t i = 0; ok && i < (is_list ? job->input->count : 1); i++) {
        Text path = {0};
        path_append_relative(&path, job->match ? NULL : batch->path,
                             job->match ? job->match : (is_list ? &job->input->items[i] : job->input)->text);
        ok = text_check(&path, error) && series_add(&inputs, path.chars, error);
        text_free(&path);
    }
    ok = ok && !orbray_scene_open_series((const char *const *)inputs.paths, inputs.count, own, error) &&
         apply_changes(batch, job, &(*own)->settings, error);
    series_free(&inputs);
    return ok ? *own : NULL;
}
