/* The usage text and the list of flags, from which --help, the man page and the bash completion are made. */
#ifndef ORBRAY_CLI_HELP_H
#define ORBRAY_CLI_HELP_H

#include <stdbool.h>

/* Lines of text, each with its newline. */
extern const char HELP_USAGE[];
extern const char HELP_NOTES[];

typedef struct FlagHelp {
    const char *heading; /* set on the first flag of each group; else NULL */
    const char *name;
    char letter;    /* or 0 */
    char value[64]; /* as it follows the name: " WxH", "[=NAME]" or "" */
    const char *help;
    const char *fallback; /* or NULL */
    bool has_negation;    /* --no-NAME turns it off */
    unsigned commands;    /* a bit for each Command that takes the flag */
} FlagHelp;

/* Visits the program's own flags, then those of the settings. */
void help_each_flag(void (*visit)(const FlagHelp *flag));

#endif
