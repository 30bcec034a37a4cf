/* Writers use printf, so a value that outgrows its columns pushes the rest of the line to the right, and may
 * touch the value before it. Coordinates always have three decimals, so their points show how far. */
#include "formats/molecules/pdb_atom.h"

#include "base/number.h"

enum { X_COLUMN = 31, NUMBER_WIDTH = 8, DECIMALS = 3, Z_END = 54 };

/* Counted from 1. It is a blank past the end. */
static char column_of(Span line, size_t column) {
    return (char)(column <= span_length(line) ? line.begin[column - 1] : ' ');
}

static bool is_number(Span text) {
    double value;
    return number_parse(text.begin, text.end, &value);
}

/* The length of the run of digits, or of anything but blanks, that starts in a column. */
static size_t run_from(Span line, size_t column, bool digits) {
    size_t length = 0;
    while (digits ? is_digit(column_of(line, column + length))
                  : !is_blank(column_of(line, column + length))) {
        length++;
    }
    return length;
}

/* Takes what "%8.3f" writes, after any further blanks, off the front of `text`. */
static bool take_coordinate(Span *text, Span *number) {
    const char *point = memchr(text->begin, '.', span_length(*text));
    if (!point || text->end - point <= DECIMALS || point + 1 + DECIMALS - text->begin < NUMBER_WIDTH) {
        return false;
    }
    *number = span_trim((Span){text->begin, point + 1 + DECIMALS});
    text->begin = point + 1 + DECIMALS;
    return number->end == text->begin && is_number(*number);
}

/* How many columns the line has moved to the right before x, and after z. */
typedef struct Shift {
    size_t before, after;
} Shift;

/* A line that does not have three decimals is taken by its columns. */
static Shift find_centre(Span line, Span centre[3]) {
    bool in_place = column_of(line, X_COLUMN - 1) == ' ';
    for (size_t i = 0; i < 3; i++) {
        size_t first = X_COLUMN + i * NUMBER_WIDTH;
        centre[i] = span_columns(line, first, first + NUMBER_WIDTH - 1);
        in_place = in_place && column_of(line, first + NUMBER_WIDTH - DECIMALS - 1) == '.';
    }
    if (in_place || span_length(line) < Z_END) {
        return (Shift){0, 0};
    }
    const char *home = line.begin + X_COLUMN - 1;
    const char *point = memchr(home, '.', (size_t)(line.end - home));
    if (!point) {
        return (Shift){0, 0};
    }
    /* A wide x may also reach back into the three blank columns before its own. */
    Span rest = {point, line.end}, found[3];
    while (rest.begin > home - 2 && (is_digit(rest.begin[-1]) || rest.begin[-1] == '-')) {
        rest.begin--;
    }
    const char *field = point + 1 + DECIMALS - NUMBER_WIDTH;
    const char *start = rest.begin = field < rest.begin ? field : rest.begin;
    if (field < home || !take_coordinate(&rest, &found[0]) || !take_coordinate(&rest, &found[1]) ||
        !take_coordinate(&rest, &found[2]) || (rest.begin < rest.end && is_digit(*rest.begin))) {
        return (Shift){0, 0};
    }
    memcpy(centre, found, sizeof found);
    return (Shift){start > home ? (size_t)(start - home) : 0, (size_t)(rest.begin - line.begin) - Z_END};
}

bool pdb_atom_has_centre(Span line) {
    Span centre[3];
    find_centre(line, centre);
    return is_number(centre[0]) && is_number(centre[1]) && is_number(centre[2]);
}

/* Column 21 is spare. Simulation programs put a residue's fourth letter there, and gemmi and Phenix the first
 * of a chain's two. The latter always name the element, and their chains hold the standard residues. */
static bool shows_long_chain(Span line, Span element) {
    return span_length(element) > 0 &&
           span_among(span_columns(line, 18, 20),
                      "ALA ARG ASN ASP GLN GLU GLY ILE LEU LYS MET PHE PRO SER THR "
                      "TRP TYR VAL HOH DA DC DG DT A G U") &&
           !span_among(span_columns(line, 18, 21),
                       "ALAD ARGN ASN1 ASPH ASPP GLUH GLUP GLYM LYSH LYSN METH SERD TYRH");
}

static Span after(Span line, size_t columns) {
    return (Span){line.begin + columns, line.end};
}

/* A last letter is the insertion code, if it stands past the `width` characters that hybrid-36 may fill. */
static void split_resid(AtomLine *atom, Span field, size_t width) {
    Span number = atom->site.number = span_trim(field);
    bool coded = number.begin < number.end && number.end > field.begin + width && !is_digit(number.end[-1]);
    atom->resid = span_trim((Span){number.begin, number.end - coded});
    atom->insertion = (Span){number.end - coded, number.end};
}

AtomLine pdb_atom_split(Span line, bool *long_chains) {
    AtomLine atom = {0};
    Shift shift = find_centre(line, atom.centre);
    Span tail = after(line, shift.after);
    atom.occupancy = span_columns(tail, 55, 60);
    atom.bfactor = span_columns(tail, 61, 66);
    atom.segment = span_columns(tail, 73, 76);
    atom.element = span_columns(tail, 77, 78);
    atom.charge = span_columns(tail, 79, 80);
    /* AutoDock puts a type in columns 78 and 79: an element such as Cl, or one and its role, such as NA. */
    char second = column_of(tail, 79);
    if (is_letter(second) && column_of(tail, 77) == ' ') {
        atom.element = span_columns(tail, 78, second == to_upper(second) ? 78 : 79);
    }

    /* The serial, the residue's name and its number can each be what has pushed x on. */
    size_t left = shift.before, pushed = run_from(line, 12, true);
    atom.serial =
        span_columns(line, to_upper(*line.begin) == 'H' ? 7 : 5, 11 + (pushed <= left ? pushed : 0));
    if (pushed <= left) {
        line = after(line, pushed);
        left -= pushed;
    }
    atom.name_start = column_of(line, 13);
    atom.site.name = span_columns(line, 13, 16);
    atom.site.alternate = span_columns(line, 17, 17);
    pushed = run_from(line, 21, false);
    pushed = pushed <= left && !is_digit(column_of(line, 22 + pushed)) ? pushed : 0;
    bool long_chain = pushed == 0 && run_from(line, 21, false) >= 2 &&
                      (*long_chains = *long_chains || shows_long_chain(line, atom.element));
    atom.site.residue = span_columns(line, 18, long_chain ? 20 : 21 + pushed);
    atom.site.chain = span_columns(line, long_chain ? 21 : 22 + pushed, 22 + pushed);
    split_resid(&atom, (Span){line.begin + 22 + pushed, line.begin + 27 + left}, 4);
    return atom;
}

/* Takes a number that ends at a blank or a minus sign or, if another touches it, after its `decimals`. */
static bool take_number(Span *text, size_t decimals, Span *number) {
    if (!span_word(text, number)) {
        return false;
    }
    const char *point = memchr(number->begin, '.', span_length(*number));
    for (const char *at = point ? point + 1 : number->end; at < number->end; at++) {
        if (*at == '-' && is_digit(at[-1])) {
            number->end = at;
        } else if (*at == '.' && at > point + decimals) {
            number->end = point + 1 + decimals;
        }
    }
    text->begin = number->end;
    return is_number(*number);
}

/* The words after the serial. PDB2PQR keeps to PDB's columns unless told not to, so they too can touch. */
static bool split_labels(Span line, Span labels, AtomLine *atom) {
    AtomSite *site = &atom->site;
    const char *name_end = line.begin + 16;
    if (span_word(&labels, &site->name) && span_length(site->name) > 4 && site->name.begin < name_end &&
        site->name.end > name_end) {
        labels.begin = site->name.end = name_end;
    }
    if (!span_word(&labels, &site->residue) || !span_word(&labels, &site->chain)) {
        return false;
    }
    labels = span_trim(labels);
    if (span_length(labels) == 0 || (span_length(labels) == 1 && is_letter(*labels.begin))) {
        const char *end = span_length(labels) ? labels.end : site->chain.end;
        site->chain.end = site->chain.begin + is_letter(*site->chain.begin);
        labels = (Span){site->chain.end, end};
    }
    split_resid(atom, labels, 1);
    return is_number(atom->resid);
}

bool pqr_atom_split(Span line, AtomLine *atom) {
    const Span none = {line.end, line.end};
    *atom = (AtomLine){.site.alternate = none, .segment = none, .occupancy = none, .bfactor = none};
    Span labels = after(line, to_upper(*line.begin) == 'H' ? strlen("HETATM") : strlen("ATOM"));
    labels.end = memchr(labels.begin, '.', span_length(labels));
    if (!labels.end) {
        return false;
    }
    while (labels.end > labels.begin && is_digit(labels.end[-1])) {
        labels.end--;
    }
    labels.end -= labels.end[-1] == '-';
    Span numbers = {labels.end, line.end};
    bool ok = take_number(&numbers, DECIMALS, &atom->centre[0]) &&
              take_number(&numbers, DECIMALS, &atom->centre[1]) &&
              take_number(&numbers, DECIMALS, &atom->centre[2]) && take_number(&numbers, 4, &atom->charge) &&
              take_number(&numbers, 4, &atom->radius);
    atom->element = span_trim(numbers);
    return ok && span_word(&labels, &atom->serial) && split_labels(line, labels, atom);
}
