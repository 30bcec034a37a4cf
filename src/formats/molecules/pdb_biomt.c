/* Each biomolecule numbers its operators anew, so here they are numbered in order of appearance. */
#include "formats/molecules/pdb_biomt.h"

#include <stdio.h>

#include "base/number.h"

bool biomt_finish(Biomt *biomt, orbray_error *error) {
    size_t first = biomt->used + 1;
    biomt->used = biomt->assembly.operator_count;
    if (biomt->row != 0 || (biomt->chains.length > 0 && biomt->used < first)) {
        return fail_at(error, biomt->place, "the operators for these chains lack BIOMT%d", biomt->row + 1);
    }
    char range[48];
    snprintf(range, sizeof range, "%zu-%zu", first, biomt->used);
    bool ok = biomt->chains.failed
                  ? fail_memory(error)
                  : biomt->used < first ||
                        assembly_add_part(&biomt->assembly, span_trim(span_of(text_chars(&biomt->chains))),
                                          span_of(range), biomt->place, error);
    text_free(&biomt->chains);
    return ok;
}

/* `text` follows the word BIOMT: the row's digit, a serial and four numbers. */
static bool read_row(Biomt *biomt, Span text, Place place, orbray_error *error) {
    if (biomt->chains.length == 0) {
        return fail_at(error, place, "BIOMT must follow APPLY THE FOLLOWING TO CHAINS");
    }
    Span word;
    bool ok = text.begin < text.end && *text.begin++ == '1' + biomt->row && span_word(&text, &word);
    for (int i = 0; ok && i < 4; i++) {
        double *value = &biomt->motion.rows[biomt->row][i];
        ok = span_word(&text, &word) && number_parse(word.begin, word.end, value) && isfinite(*value);
    }
    if (!ok) {
        return fail_at(error, place, "expected BIOMT%d, with a serial and four numbers", biomt->row + 1);
    }
    biomt->row = (biomt->row + 1) % 3;
    char id[24];
    snprintf(id, sizeof id, "%zu", biomt->assembly.operator_count + 1);
    return biomt->row != 0 ||
           assembly_add_operator(&biomt->assembly, span_of(id), &biomt->motion, place, error);
}

static bool read_names(Biomt *biomt, Span names, const char *wanted, orbray_error *error) {
    bool ok = biomt_finish(biomt, error);
    biomt->chosen = false;
    while (ok && names.begin < names.end) {
        ok = assembly_offer(&biomt->assembly, span_trim(span_until(&names, ',')), wanted, &biomt->chosen,
                            error);
    }
    return ok;
}

bool biomt_read(Biomt *biomt, const Reader *reader, Span line, orbray_error *error) {
    if (!span_starts(line, "REMARK 350")) {
        return true;
    }
    Place place = stream_place(&reader->stream);
    Span text = span_columns(line, 11, 80);
    Span value = text;
    Span key = span_trim(span_until(&value, ':'));
    if (span_is(key, "BIOMOLECULE")) {
        return read_names(biomt, value, reader->assembly, error);
    }
    bool starts_list = span_is(key, "APPLY THE FOLLOWING TO CHAINS");
    /* Programs that write one assembly may leave it unnamed. */
    if (starts_list && biomt->assembly.names.count == 0 &&
        !read_names(biomt, span_of("1"), reader->assembly, error)) {
        return false;
    }
    if (!biomt->chosen) {
        return true;
    }
    if (starts_list) {
        if (!biomt_finish(biomt, error)) {
            return false;
        }
        biomt->place = place;
    }
    if (starts_list || span_is(key, "AND CHAINS")) {
        text_append(&biomt->chains, " %.*s", (int)span_length(value), value.begin);
    }
    return !span_starts(text, "BIOMT") || read_row(biomt, (Span){text.begin + 5, text.end}, place, error);
}

void biomt_free(Biomt *biomt) {
    assembly_free(&biomt->assembly);
    text_free(&biomt->chains);
    *biomt = (Biomt){0};
}
