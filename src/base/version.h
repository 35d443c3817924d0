#ifndef HC_BASE_VERSION_H
#define HC_BASE_VERSION_H

#define HC_VERSION "0.1.0"

#endif
