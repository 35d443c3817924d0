// The labels of a classifier in a CSV file: which columns it has them in, and which classes.
#ifndef HC_APP_PROJECT_TABLE_H
#define HC_APP_PROJECT_TABLE_H

#include "app/project/survey.h"

// Opens the table at `labels->path`, for these samples. It is read as `like` is, or if that is
// NULL, by the columns that are given or found.
bool hc_open_table(hc_data_set *labels, const hc_data_set *samples, const hc_data_set *like,
                   hc_csv_selection given);
// Writes a table in which each file's class is the subfolder of `folder` that it lies in.
bool hc_tabulate_folders(const hc_data_set *samples, const char *folder, const char *table);

#endif
