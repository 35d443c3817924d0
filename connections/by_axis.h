// A parameter such as `stride`, with `strideX`, `strideY` and `strideZ` that default to it.
#ifndef HC_CONNECTIONS_BY_AXIS_H
#define HC_CONNECTIONS_BY_AXIS_H

#include "base/tensor.h"
#include "column/interface/param.h"

typedef struct {
    int all;
    hc_point each;
} hc_by_axis;

// The four entries of a table. Their default is `least`.
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): a member and a joined string cannot be parenthesised
#define HC_BY_AXIS(type, name, member, least, most, text)                                          \
    {name, HC_FIELD(type, member.all), .number = least, HC_BETWEEN(least, most), .help = text},    \
    {name "X", HC_FIELD(type, member.each.x), .like = name, HC_BETWEEN(least, most),               \
     .help = "along x"},                                                                           \
    {name "Y", HC_FIELD(type, member.each.y), .like = name, HC_BETWEEN(least, most),               \
     .help = "along y"},                                                                           \
    {name "Z", HC_FIELD(type, member.each.z), .like = name, HC_BETWEEN(least, most),               \
     .help = "along z"}
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

#endif
