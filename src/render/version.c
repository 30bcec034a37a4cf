#include "orbray.h"

#define QUOTE(number) #number
#define DOTTED(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)

const char *orbray_version(void) {
    return DOTTED(ORBRAY_VERSION_MAJOR, ORBRAY_VERSION_MINOR, ORBRAY_VERSION_PATCH);
}
