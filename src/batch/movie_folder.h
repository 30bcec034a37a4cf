/* The folder in which a movie's pictures wait to be encoded, and the lock that keeps two runs from mixing
 * theirs.
 */
#ifndef ORBRAY_BATCH_MOVIE_FOLDER_H
#define ORBRAY_BATCH_MOVIE_FOLDER_H

#include "base/text.h"

/* It starts zeroed. */
typedef struct FolderLock {
    bool is_held;
    int descriptor;
} FolderLock;

Text movie_picture_path(const char *movie, size_t picture);

/* Makes the folder and locks it. Shards share it, and a run that `joins` the movie has it alone. It fails if
 * another run is in the way. The system frees the lock of a killed process. */
bool movie_folder_lock(FolderLock *lock, const char *movie, bool joins, orbray_error *error);

void movie_folder_unlock(FolderLock *lock);

/* Removes the pictures, and the folder if it holds nothing else. */
void movie_pictures_remove(const char *movie);

#endif
