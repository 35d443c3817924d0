// One self-contained HTML page about a run, finished or not.
#ifndef HC_APP_REPORT_REPORT_H
#define HC_APP_REPORT_REPORT_H

#include "column/interface/column.h"

// `column` is the one that wrote the folder. A file that cannot be read costs only its own figure,
// in whose place the page says why.
bool hc_write_report(const hc_column *column, const char *folder, const char *path);

#endif
