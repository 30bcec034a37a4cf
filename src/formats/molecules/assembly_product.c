#include "formats/molecules/assembly_product.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"

enum { MAX_COPIES = 1000000 };

typedef struct Parser {
    Product *product;
    Assembly *assembly;
    size_t room; /* copies */
    Place place;
    orbray_error *error;
} Parser;

static size_t factor_length(const Product *product, size_t factor) {
    return product->starts[factor + 1] - product->starts[factor];
}

static bool add_operator(const Parser *parser, Span id) {
    Product *product = parser->product;
    uint32_t index;
    if (!labels_intern(&parser->assembly->ids, id, &index, parser->error) ||
        !array_reserve(&product->operators, &product->capacity, product->count + 1, sizeof index,
                       parser->error)) {
        return false;
    }
    if (index >= parser->assembly->operator_count) {
        return fail_at(parser->error, parser->place,
                       "the assembly uses the operator %s, which the file does not define",
                       span_quote(id).chars);
    }
    product->operators[product->count++] = index;
    return product->copies * (product->count - product->starts[product->factors]) <= parser->room ||
           fail_at(parser->error, parser->place, "the assembly has more copies than the limit of %d",
                   MAX_COPIES);
}

/* An id, or a range of numbered ones. */
static bool add_item(const Parser *parser, Span item) {
    Span rest = item;
    uint64_t first, last;
    if (!span_count(span_trim(span_until(&rest, '-')), &first) || !span_count(span_trim(rest), &last) ||
        first > last) {
        return add_operator(parser, item);
    }
    bool ok = true;
    for (; ok && first <= last; first++) {
        char id[24];
        snprintf(id, sizeof id, "%" PRIu64, first);
        ok = add_operator(parser, span_of(id));
    }
    return ok;
}

static bool add_factor(const Parser *parser, Span list) {
    Product *product = parser->product;
    do {
        if (!add_item(parser, span_trim(span_until(&list, ',')))) {
            return false;
        }
    } while (list.begin < list.end);
    product->starts[product->factors + 1] = product->count;
    product->copies *= factor_length(product, product->factors++);
    return true;
}

bool product_parse(Product *product, Assembly *assembly, const AssemblyPart *part, size_t earlier,
                   orbray_error *error) {
    const Parser parser = {product, assembly, MAX_COPIES - earlier, part->place, error};
    Span rest = span_trim(span_of(part->expression));
    *product = (Product){.operators = product->operators, .capacity = product->capacity, .copies = 1};
    if (!span_starts(rest, "(")) {
        return add_factor(&parser, rest);
    }
    for (; rest.begin < rest.end; rest = span_trim(rest)) {
        Span list = span_until(&rest, ')');
        if (!span_starts(list, "(") || list.end == rest.end || product->factors == MAX_FACTORS) {
            return fail_at(error, part->place,
                           "the operator expression %s must be up to %d lists in brackets, as in (X0)(1-60)",
                           span_quote(span_of(part->expression)).chars, MAX_FACTORS);
        }
        if (!add_factor(&parser, (Span){list.begin + 1, list.end})) {
            return false;
        }
    }
    return true;
}

/* `first`, followed by `second`. */
static Operator compose(const Operator *second, const Operator *first) {
    Operator both;
    for (int i = 0; i < 3; i++) {
        const double *row = second->rows[i];
        for (int j = 0; j < 4; j++) {
            both.rows[i][j] = row[0] * first->rows[0][j] + row[1] * first->rows[1][j] +
                              row[2] * first->rows[2][j] + (j == 3 ? row[3] : 0);
        }
    }
    return both;
}

Operator product_motion(const Product *product, const Assembly *assembly, size_t copy) {
    Operator motion = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    for (size_t factor = product->factors; factor-- > 0;) {
        size_t length = factor_length(product, factor);
        motion = compose(&assembly->operators[product->operators[product->starts[factor] + copy % length]],
                         &motion);
        copy /= length;
    }
    return motion;
}
